//! Splits CSV and TSV into cells.
//!
//! The `csv` crate does not fit: it lets an unclosed quote swallow the following rows without a
//! word, and it does not see a quote that follows padding.

use std::collections::HashMap;

use super::grid::{self, Line, ShortRow};
use super::table::{Cell, Table, line_ends, malformed, too_large};
use super::{Format, Options};
use crate::fault::Fault;

const SEPARATORS: [char; 4] = ['|', '\t', ';', ','];
/// A spreadsheet's width. Some pad every row to it.
const CELLS_IN_A_LINE: usize = 16_384;
const OUTLINE_BYTES: usize = 1 << 20;

pub(super) fn read(text: &str, format: Format, options: &Options) -> Result<Table, Fault> {
    let (separator, rest) = match declared_separator(text) {
        Some(declared) => declared,
        None => (likeliest_separator(text, format), text),
    };
    let mut table = grid::read(&mut Lines::new(rest, separator), ShortRow::IsBad, options)?;
    table.is_comma_separated = separator == ',';
    Ok(table)
}

/// The separator that a first line such as `sep=;` names, and the text after it.
fn declared_separator(text: &str) -> Option<(char, &str)> {
    let mut declared = text.strip_prefix("sep=")?.chars();
    let separator = declared.next()?;
    let rest = declared.as_str();
    let is_declared = SEPARATORS.contains(&separator) && rest.starts_with(['\r', '\n']);
    is_declared.then_some((separator, rest))
}

/// The one that splits the most of the first lines, and the most evenly.
fn likeliest_separator(text: &str, format: Format) -> char {
    if format == Format::Tsv && text.contains('\t') {
        return '\t';
    }
    let outline = outline(text);
    let best = SEPARATORS
        .into_iter()
        .max_by_key(|separator| Fit::of(&outline, *separator));
    best.unwrap_or(',')
}

/// How well a separator suits a text. The earlier fields count for more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    lines_split: usize,
    lines_of_usual_width: usize,
    usual_width: usize,
}

impl Fit {
    fn of(text: &str, separator: char) -> Self {
        let mut lines_by_width = HashMap::<usize, usize>::new();
        let sample = Lines::new(text, separator).take(grid::SAMPLE);
        for line in sample.map_while(Result::ok) {
            if line.cells.len() > 1 {
                *lines_by_width.entry(line.cells.len()).or_default() += 1;
            }
        }
        let counts = lines_by_width.iter().map(|(width, lines)| (*lines, *width));
        let (lines_of_usual_width, usual_width) = counts.max().unwrap_or_default();
        Self {
            lines_split: lines_by_width.values().sum(),
            lines_of_usual_width,
            usual_width,
        }
    }
}

/// The start of the text with each quoted cell as one letter, so that what is inside has no say in
/// the separator.
fn outline(mut rest: &str) -> String {
    let mut outline = String::new();
    while outline.len() < OUTLINE_BYTES
        && let Some((before, opened)) = rest.split_once('"')
    {
        outline += &before[..before.floor_char_boundary(OUTLINE_BYTES)];
        let last = outline.chars().rev().find(|c| *c != ' ');
        let starts_a_cell =
            last.is_none_or(|last| SEPARATORS.contains(&last) || last == '\n' || last == '\r');
        rest = opened;
        if starts_a_cell && let Some(end) = closing_quote(opened) {
            rest = &opened[end + 1..];
        }
        outline.push('q');
    }
    outline + &rest[..rest.floor_char_boundary(OUTLINE_BYTES)]
}

/// The lines that hold something.
struct Lines<'a> {
    rest: &'a str,
    separator: char,
    number: usize,
}

impl Iterator for Lines<'_> {
    type Item = Result<Line, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.rest.is_empty() {
            match self.line() {
                Ok(line) if !line.cells.iter().any(Cell::is_filled) => {}
                line => return Some(line),
            }
        }
        None
    }
}

impl<'a> Lines<'a> {
    fn new(text: &'a str, separator: char) -> Self {
        Self {
            rest: text,
            separator,
            number: 1,
        }
    }

    fn line(&mut self) -> Result<Line, Fault> {
        let mut line = Line {
            number: self.number,
            cells: Vec::new(),
        };
        while line.cells.len() < CELLS_IN_A_LINE {
            line.cells.push(self.cell()?);
            let Some(rest) = self.rest.strip_prefix(self.separator) else {
                self.end_line();
                return Ok(line);
            };
            self.rest = rest;
        }
        Err(too_large("1,000 columns"))
    }

    fn end_line(&mut self) {
        let length = if self.rest.starts_with("\r\n") { 2 } else { 1 };
        self.rest = self.rest.get(length..).unwrap_or_default();
        self.number += 1;
    }

    /// Stops before the separator or the line end that follows the cell.
    fn cell(&mut self) -> Result<Cell, Fault> {
        let ends = [self.separator, '\n', '\r'];
        let is_padding = |c: char| c.is_whitespace() && !ends.contains(&c);
        if let Some(opened) = self.rest.trim_start_matches(is_padding).strip_prefix('"') {
            let end = closing_quote(opened).ok_or_else(|| self.unclosed())?;
            let inside = &opened[..end];
            let after = opened[end + 1..].trim_start_matches(is_padding);
            if after.is_empty() || after.starts_with(ends) {
                self.number += line_ends(inside);
                self.rest = after;
                return Ok(Cell::typed(&inside.replace("\"\"", "\"")));
            }
            // Within one cell, as in `"Big" belt`, the quotes are part of the text.
            if inside.contains(ends) {
                return Err(self.unclosed());
            }
        }
        let end = self.rest.find(ends).unwrap_or(self.rest.len());
        let (text, rest) = self.rest.split_at(end);
        self.rest = rest;
        Ok(Cell::typed(text))
    }

    fn unclosed(&self) -> Fault {
        malformed(format!(
            "line {}: a quote opens a cell and does not close it. Close it, and double each quote \
             inside (\"\").",
            self.number
        ))
    }
}

pub(super) fn closing_quote(text: &str) -> Option<usize> {
    let mut from = 0;
    loop {
        let at = from + text[from..].find('"')?;
        if !text[at + 1..].starts_with('"') {
            return Some(at);
        }
        from = at + 2;
    }
}
