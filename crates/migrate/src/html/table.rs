//! Tables, with or without a header and with cells that span others.

use htmd::element_handler::{Context, Element, HandlerResult, Handlers};
use htmd::node::Node;

use super::handlers::block;

/// A wider table is written as its cells, one after another.
const COLUMNS: usize = 100;
/// A table whose cells hold these only lays out a page.
const LAYOUT: [&str; 9] = [
    "table",
    "pre",
    "blockquote",
    "ul",
    "ol",
    "h1",
    "h2",
    "h3",
    "h4",
];

struct Cell {
    markdown: String,
    is_header: bool,
    columns: usize,
    rows: usize,
}

pub(super) fn table(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let mut captions = String::new();
    let mut rows = Vec::new();
    let mut is_layout = false;
    for part in element.node.children().iter() {
        if part.tag_name() == Some("caption") {
            let caption = handlers.handle(&part, Context::BLOCK);
            captions.extend(caption.map(|caption| caption.content));
            continue;
        }
        // The parser puts every row into a section.
        for row in part
            .children()
            .iter()
            .filter(|row| row.tag_name() == Some("tr"))
        {
            let is_block = |node: &Node| LAYOUT.contains(&node.tag_name().unwrap_or_default());
            is_layout = is_layout || row.find(is_block).is_some();
            rows.push(cells(handlers, &row, part.tag_name() == Some("thead")));
        }
    }
    rows.retain(|row| !row.is_empty());
    let body = match grid(&rows).filter(|grid| !is_layout && !grid.is_empty()) {
        Some(grid) => {
            let has_header = rows
                .first()
                .is_some_and(|row| row.iter().all(|cell| cell.is_header));
            written(grid, has_header)
        }
        None => {
            let cells = rows.iter().flatten().map(|cell| cell.markdown.as_str());
            let filled: Vec<&str> = cells.filter(|markdown| !markdown.is_empty()).collect();
            filled.join("\n\n")
        }
    };
    block(&format!("{}\n\n{body}", captions.trim()))
}

fn cells(handlers: &dyn Handlers, row: &Node, is_in_head: bool) -> Vec<Cell> {
    let mut cells = Vec::new();
    for cell in row.children().iter() {
        let Some(tag @ ("td" | "th")) = cell.tag_name() else {
            continue;
        };
        let span = |name| cell.attr(name).and_then(|span| span.trim().parse().ok());
        let markdown = handlers.walk_children_content(&cell, Context::BLOCK);
        cells.push(Cell {
            is_header: is_in_head || tag == "th" || markdown.trim().is_empty(),
            markdown: markdown.trim().to_owned(),
            columns: span("colspan").unwrap_or(1).clamp(1, COLUMNS),
            rows: span("rowspan").unwrap_or(1).max(1),
        });
    }
    cells
}

/// What a cell spans is left empty, so that the others stay in their columns.
fn grid(rows: &[Vec<Cell>]) -> Option<Vec<Vec<String>>> {
    // For each column, the first row in which it is free again.
    let mut free_from = [0; COLUMNS];
    let mut grid = Vec::new();
    for (number, row) in rows.iter().enumerate() {
        let mut line = Vec::new();
        for cell in row {
            while *free_from.get(line.len())? > number {
                line.push(String::new());
            }
            let end = line.len() + cell.columns;
            free_from
                .get_mut(line.len()..end)?
                .fill(number.saturating_add(cell.rows));
            line.push(on_one_line(&cell.markdown));
            line.resize(end, String::new());
        }
        grid.push(line);
    }
    Some(grid)
}

/// Readers take one backslash from before each pipe, even in code, before they parse the cell.
fn on_one_line(markdown: &str) -> String {
    let lines = markdown.lines().map(str::trim);
    let lines: Vec<&str> = lines.filter(|line| !line.is_empty()).collect();
    lines.join("<br>").replace('|', "\\|")
}

/// A table in Markdown must have a header, if only an empty one.
fn written(mut grid: Vec<Vec<String>>, has_header: bool) -> String {
    let width = grid.iter().map(Vec::len).max().unwrap_or(1);
    if !has_header {
        grid.insert(0, Vec::new());
    }
    if let Some(header) = grid.first_mut() {
        header.resize(width, String::new());
    }
    grid.insert(1, vec!["---".to_owned(); width]);
    let lines: Vec<String> = grid
        .iter()
        .map(|row| format!("| {} |", row.join(" | ")))
        .collect();
    lines.join("\n")
}
