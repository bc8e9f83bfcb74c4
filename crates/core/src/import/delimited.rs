//! Splits CSV and TSV into cells.
//!
//! The `csv` crate does not fit: it lets an unclosed quote swallow the following rows without a word, and it does
//! not see a quote that follows padding.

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
    let declared = SEPARATORS.into_iter().find_map(|separator| {
        let rest = text.strip_prefix("sep=")?.strip_prefix(separator)?;
        rest.starts_with(['\r', '\n']).then_some((separator, rest))
    });
    let (separator, rest) = declared.unwrap_or_else(|| (likeliest_separator(text, format), text));
    let mut table = grid::read(
        Lines {
            rest,
            separator,
            number: 1,
        },
        ShortRow::IsBad,
        options,
    )?;
    table.is_comma_separated = separator == ',';
    Ok(table)
}

/// The one that splits the most of the first lines, and the most evenly.
fn likeliest_separator(text: &str, format: Format) -> char {
    if format == Format::Tsv && text.contains('\t') {
        return '\t';
    }
    let text = &outline(text);
    let score = |separator: &char| {
        let mut lines_by_width = HashMap::<usize, usize>::new();
        let lines = Lines {
            rest: text,
            separator: *separator,
            number: 1,
        };
        let sample: Vec<_> = lines.take(grid::SAMPLE).map_while(Result::ok).collect();
        for line in sample.iter().filter(|line| line.cells.len() > 1) {
            *lines_by_width.entry(line.cells.len()).or_default() += 1;
        }
        (
            lines_by_width.values().sum::<usize>(),
            lines_by_width
                .into_iter()
                .map(|(width, lines)| (lines, width))
                .max(),
        )
    };
    SEPARATORS.into_iter().max_by_key(score).unwrap_or(',')
}

/// The start of the text with each quoted cell as one letter, so that what is inside has no say in the separator.
fn outline(mut rest: &str) -> String {
    let mut outline = String::new();
    while let Some((before, opened)) = rest
        .split_once('"')
        .filter(|_| outline.len() < OUTLINE_BYTES)
    {
        outline += &before[..before.floor_char_boundary(OUTLINE_BYTES)];
        let last = outline.chars().rev().find(|c| *c != ' ');
        let starts_a_cell =
            last.is_none_or(|last| SEPARATORS.contains(&last) || last == '\n' || last == '\r');
        rest = starts_a_cell
            .then(|| closing_quote(opened))
            .flatten()
            .map_or(opened, |end| &opened[end + 1..]);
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

impl Lines<'_> {
    fn line(&mut self) -> Result<Line, Fault> {
        let mut line = Line {
            number: self.number,
            cells: Vec::new(),
        };
        while line.cells.len() < CELLS_IN_A_LINE {
            line.cells.push(self.cell()?);
            let Some(rest) = self.rest.strip_prefix(self.separator) else {
                self.rest = self
                    .rest
                    .strip_prefix("\r\n")
                    .or(self.rest.get(1..))
                    .unwrap_or_default();
                self.number += 1;
                return Ok(line);
            };
            self.rest = rest;
        }
        Err(too_large("1,000 columns"))
    }

    /// Stops before the separator or the line end that follows the cell.
    fn cell(&mut self) -> Result<Cell, Fault> {
        let ends = [self.separator, '\n', '\r'];
        let is_padding = |c: char| c.is_whitespace() && !ends.contains(&c);
        if let Some(opened) = self.rest.trim_start_matches(is_padding).strip_prefix('"') {
            let (inside, after) =
                opened.split_at(closing_quote(opened).ok_or_else(|| self.unclosed())?);
            let after = after[1..].trim_start_matches(is_padding);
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
        let (text, rest) = self
            .rest
            .split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        self.rest = rest;
        Ok(Cell::typed(text))
    }

    fn unclosed(&self) -> Fault {
        malformed(format!(
            "line {}: a quote opens a cell and does not close it. Close it, and double each quote inside (\"\").",
            self.number
        ))
    }
}

fn closing_quote(text: &str) -> Option<usize> {
    let mut from = 0;
    loop {
        let at = from + text[from..].find('"')?;
        if !text[at + 1..].starts_with('"') {
            return Some(at);
        }
        from = at + 2;
    }
}
