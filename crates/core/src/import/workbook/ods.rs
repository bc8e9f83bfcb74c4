//! Finds the marks of a sheet of an .ods workbook.

use std::collections::HashSet;

use calamine::Dimensions;

use super::marks::{Marks, uncomputed};
use super::xml::{Node, Parts, Tag};
use crate::fault::Fault;
use crate::import::numbers::is_digits;
use crate::import::table::Cell;

pub(super) fn marks(bytes: &[u8], sheet: &str) -> Result<Marks, Fault> {
    let mut scan = Scan::default();
    let mut is_in_sheet = false;
    Parts::of(bytes)?.walk("content.xml", &mut |node| {
        match node {
            Node::Start("table", tag) => is_in_sheet = tag.get("name").as_deref() == Some(sheet),
            node if is_in_sheet => scan.visit(node),
            _ => {}
        }
        scan.marks.within_limits()
    })?;
    Ok(scan.finish())
}

/// Rows or columns that one element stands for.
#[derive(Clone, Copy, Default)]
struct Run {
    first: u32,
    count: u32,
}

impl Run {
    fn next(self, count: Option<u32>) -> Self {
        Self {
            first: self.first.saturating_add(self.count),
            count: count.unwrap_or(1).max(1),
        }
    }

    fn last(self) -> u32 {
        self.reach(Some(self.count))
    }

    fn reach(self, count: Option<u32>) -> u32 {
        self.first
            .saturating_add(count.unwrap_or(1).saturating_sub(1))
    }
}

#[derive(Default)]
struct Scan {
    marks: Marks,
    described_columns: Run,
    rows: Run,
    columns: Run,
    /// The digits of the open cell, if it holds a whole number.
    whole: Option<String>,
    shown: String,
    /// That of the open cell, for as long as it shows no result.
    formula: Option<String>,
    is_in_comment: bool,
    padded_columns: HashSet<u32>,
}

impl Scan {
    fn visit(&mut self, node: Node) {
        match node {
            Node::Start("table-column", tag) => {
                let columns = self
                    .described_columns
                    .next(tag.number("number-columns-repeated"));
                self.described_columns = columns;
                if is_hidden(&tag) {
                    self.marks
                        .hidden_columns
                        .push(columns.first..=columns.last());
                }
            }
            Node::Start("table-row", tag) => {
                self.rows = self.rows.next(tag.number("number-rows-repeated"));
                self.columns = Run::default();
                if is_hidden(&tag) {
                    self.marks
                        .hidden_rows
                        .push(self.rows.first..=self.rows.last());
                }
            }
            Node::Start("table-cell" | "covered-table-cell", tag) => self.start_cell(&tag),
            Node::Start("p", _) if !self.is_in_comment => self.formula = None,
            Node::Start("annotation", _) => self.is_in_comment = true,
            Node::End("annotation") => self.is_in_comment = false,
            Node::Text(text) if self.whole.is_some() && !self.is_in_comment => self.shown += text,
            Node::End("table-cell" | "covered-table-cell") => self.end_cell(),
            _ => {}
        }
    }

    fn area(&self) -> Dimensions {
        let start = (self.rows.first, self.columns.first);
        Dimensions::new(start, (self.rows.last(), self.columns.last()))
    }

    fn start_cell(&mut self, tag: &Tag) {
        self.columns = self.columns.next(tag.number("number-columns-repeated"));
        let area = self.area();
        let last_row = self.rows.reach(tag.number("number-rows-spanned"));
        let last_column = self.columns.reach(tag.number("number-columns-spanned"));
        if (last_row, last_column) != area.start {
            let merged = Dimensions::new(area.start, (last_row, last_column));
            self.marks.merged.push(merged);
        }
        let value_type = tag.get("value-type");
        let value = tag.get("value");
        // LibreOffice gives no type to a formula whose result is an empty text, but a paragraph.
        if let Some(formula) = tag.get("formula")
            && value.is_none()
            && matches!(
                value_type.as_deref(),
                None | Some("float" | "currency" | "percentage")
            )
        {
            self.formula = Some(formula);
        }
        let is_float = value_type.as_deref() == Some("float");
        self.whole = value.filter(|it| is_float && it.len() <= 15 && is_digits(it));
        self.shown.clear();
    }

    fn end_cell(&mut self) {
        let area = self.area();
        if let Some(formula) = self.formula.take() {
            let (_, formula) = formula.split_once('=').unwrap_or(("", &formula));
            self.marks
                .corrections
                .push((area, uncomputed(formula, area.start)));
        }
        let Some(whole) = self.whole.take() else {
            return;
        };
        let shown = self.shown.trim();
        let digits: String = shown.chars().filter(char::is_ascii_digit).collect();
        let is_same_number = digits.trim_start_matches('0') == whole.trim_start_matches('0');
        // Those of `0.00` are not padding.
        let has_fraction = whole == "0" && shown.contains(['.', ',']);
        if shown == whole || digits.is_empty() || !is_same_number || has_fraction {
            return;
        }
        if digits.len() > whole.len() {
            self.padded_columns.insert(area.start.1);
            self.padded_columns.insert(area.end.1);
        }
        self.marks
            .corrections
            .push((area, Cell::Padded(shown.into())));
    }

    /// `1-234` is a code where `0-007` stands in its column, and `1,234` elsewhere is a number.
    fn finish(mut self) -> Marks {
        self.marks.corrections.retain(|(area, cell)| {
            !matches!(cell, Cell::Padded(_)) || self.padded_columns.contains(&area.start.1)
        });
        self.marks
    }
}

fn is_hidden(tag: &Tag) -> bool {
    matches!(
        tag.get("visibility").as_deref(),
        Some("collapse" | "filter")
    )
}
