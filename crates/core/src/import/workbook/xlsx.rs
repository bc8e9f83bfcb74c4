//! Finds the marks of a sheet of an .xlsx workbook.

use calamine::Dimensions;

use super::marks::{Marks, uncomputed};
use super::unreadable;
use super::xml::{Node, Parts, Tag};
use crate::fault::Fault;
use crate::import::table::{CELLS, too_many_cells};

pub(super) fn marks(bytes: &[u8], sheet: &str) -> Result<Marks, Fault> {
    let mut parts = Parts::of(bytes)?;
    let is_workbook = |link: &Tag| {
        link.get("Type")
            .is_some_and(|it| it.ends_with("/officeDocument"))
    };
    let workbook = linked(&mut parts, "", &is_workbook)?;
    let mut id = None;
    let mut scan = Scan::default();
    parts.walk(&workbook, &mut |node| {
        match node {
            Node::Start("sheet", tag)
                if id.is_none() && tag.get("name").as_deref() == Some(sheet) =>
            {
                id = tag.get("id");
            }
            Node::Start("calcPr", tag) => scan.awaits_computing = tag.is_on("fullCalcOnLoad"),
            _ => {}
        }
        Ok(())
    })?;
    let path = linked(&mut parts, &workbook, &|link| link.get("Id") == id)?;
    parts.walk(&path, &mut |node| scan.visit(node))?;
    Ok(scan.finish())
}

/// The path of the part that a link of `part` leads to.
fn linked(
    parts: &mut Parts,
    part: &str,
    is_wanted: &dyn Fn(&Tag) -> bool,
) -> Result<String, Fault> {
    let (folder, name) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
    let mut target = None;
    parts.walk(&format!("{folder}_rels/{name}.rels"), &mut |node| {
        if let Node::Start("Relationship", link) = node
            && is_wanted(&link)
        {
            target = link.get("Target");
        }
        Ok(())
    })?;
    let target = target.ok_or_else(|| unreadable("a link between its parts is missing"))?;
    Ok(match target.strip_prefix('/') {
        Some(from_root) => from_root.to_owned(),
        None if target.starts_with(folder) => target,
        None => format!("{folder}{target}"),
    })
}

#[derive(Default)]
struct Scan {
    marks: Marks,
    row: u32,
    column: u32,
    cell: StoredCell,
    /// The workbook asks to be computed when it is opened.
    awaits_computing: bool,
    /// The formulas whose result is 0, for as long as none has another.
    zeros: Vec<((u32, u32), String)>,
    has_other_results: bool,
}

#[derive(Default)]
struct StoredCell {
    is_text: bool,
    formula: Option<String>,
    value: Option<String>,
    open: Open,
}

/// The element whose text is being read.
#[derive(Default)]
enum Open {
    #[default]
    Neither,
    Formula,
    Value,
}

impl Scan {
    fn visit(&mut self, node: Node) -> Result<(), Fault> {
        match node {
            Node::Start(name, tag) => self.start(name, &tag),
            Node::Text(text) => self.cell.add(text),
            Node::End("f" | "v" | "is") => self.cell.open = Open::Neither,
            Node::End("c") => self.end_cell(),
            Node::End("row") => {
                self.row = self.row.saturating_add(1);
                self.column = 0;
            }
            Node::End(_) => {}
        }
        if self.zeros.len() > CELLS {
            return Err(too_many_cells());
        }
        self.marks.within_limits()
    }

    fn start(&mut self, name: &str, tag: &Tag) {
        let index = |name| tag.number(name)?.checked_sub(1);
        match name {
            "col" if tag.is_on("hidden") => {
                if let (Some(first), Some(last)) = (index("min"), index("max")) {
                    self.marks.hidden_columns.push(first..=last);
                }
            }
            "row" => {
                self.row = index("r").unwrap_or(self.row);
                if tag.is_on("hidden") {
                    self.marks.hidden_rows.push(self.row..=self.row);
                }
            }
            "c" => {
                if let Some(position) = tag.get("r").as_deref().and_then(position) {
                    (self.row, self.column) = position;
                }
                self.cell = StoredCell::default();
                self.cell.is_text = matches!(tag.get("t").as_deref(), Some("str" | "inlineStr"));
            }
            "f" => {
                self.cell.formula = Some(String::new());
                self.cell.open = Open::Formula;
            }
            "v" | "is" => {
                self.cell.value.get_or_insert_default();
                self.cell.open = Open::Value;
            }
            "mergeCell" => self
                .marks
                .merged
                .extend(tag.get("ref").as_deref().and_then(area)),
            _ => {}
        }
    }

    fn end_cell(&mut self) {
        let position = (self.row, self.column);
        self.column = self.column.saturating_add(1);
        let Some(formula) = self.cell.formula.take() else {
            return;
        };
        match self.cell.value.as_deref().map(str::trim) {
            // Only a text can be empty.
            Some("") if !self.cell.is_text => self.refuse(position, &formula),
            None => self.refuse(position, &formula),
            Some("0") if self.awaits_computing && !self.has_other_results => {
                self.zeros.push((position, formula));
            }
            Some(_) => self.has_other_results = true,
        }
    }

    fn refuse(&mut self, position: (u32, u32), formula: &str) {
        let area = Dimensions::new(position, position);
        let cell = uncomputed(formula, position);
        self.marks.corrections.push((area, cell));
    }

    /// Some libraries store 0 for every formula, and ask for them to be computed.
    fn finish(mut self) -> Marks {
        if !self.has_other_results {
            for (position, formula) in std::mem::take(&mut self.zeros) {
                self.refuse(position, &formula);
            }
        }
        self.marks
    }
}

impl StoredCell {
    fn add(&mut self, text: &str) {
        let open = match self.open {
            Open::Neither => None,
            Open::Formula => self.formula.as_mut(),
            Open::Value => self.value.as_mut(),
        };
        if let Some(open) = open {
            open.push_str(text);
        }
    }
}

/// Of `C2:C3`.
fn area(reference: &str) -> Option<Dimensions> {
    let (start, end) = reference.split_once(':')?;
    Some(Dimensions::new(position(start)?, position(end)?))
}

/// The row and the column of `C2`.
fn position(address: &str) -> Option<(u32, u32)> {
    let (letters, row) = address.split_at(address.find(|c: char| c.is_ascii_digit())?);
    let mut column: u32 = 0;
    for letter in letters.chars() {
        let place = letter.to_digit(36)? - 9;
        column = column.checked_mul(26)?.checked_add(place)?;
    }
    let row: u32 = row.parse().ok()?;
    Some((row.checked_sub(1)?, column.checked_sub(1)?))
}
