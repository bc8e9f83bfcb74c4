//! Reads a cell as a value of the field that its column feeds.

use serde_json::Value;

use super::dates::{self, Known, Order};
use super::numbers::{self, Mark};
use super::options::{Options, invalid_option};
use super::table::Cell;
use crate::fault::{Fault, clip};
use crate::limits;
use crate::schema::{Field, Shape};

/// What the options say about how values are spelled.
#[derive(Clone, Copy)]
pub(super) struct Spelling<'a> {
    pub mark: Option<Mark>,
    pub order: Known,
    list_separator: &'a str,
}

impl<'a> Spelling<'a> {
    pub fn new(options: &'a Options) -> Result<Self, Fault> {
        let mark = match options.decimal.as_deref() {
            None => None,
            Some("." | "point" | "dot") => Some(Mark::Point),
            Some("," | "comma") => Some(Mark::Comma),
            Some(_) => {
                return Err(invalid_option(
                    "decimal",
                    "--decimal must be '.' or ','.".to_owned(),
                ));
            }
        };
        let order = match options.date_format.as_deref().map(Order::from_format) {
            None => Known::Nothing,
            Some(Some(order)) => Known::Stated(order),
            Some(None) => {
                return Err(invalid_option(
                    "date_format",
                    "--date-format must be dmy, mdy or ymd.".into(),
                ));
            }
        };
        match options.list_separator.as_deref().unwrap_or(",") {
            "" => Err(invalid_option(
                "list_separator",
                "--list-separator cannot be empty. Try '|'.".to_owned(),
            )),
            list_separator => Ok(Self {
                mark,
                order,
                list_separator,
            }),
        }
    }

    fn items(self, text: &str) -> impl Iterator<Item = &str> {
        text.split(self.list_separator)
            .map(str::trim)
            .filter(|item| !item.is_empty())
    }
}

pub(super) struct Reader<'a> {
    pub field: &'a Field,
    spelling: Spelling<'a>,
}

impl<'a> Reader<'a> {
    /// Lets the whole column settle what the options leave open.
    pub fn new(
        field: &'a Field,
        cells: impl Iterator<Item = &'a Cell>,
        given: &Spelling<'a>,
    ) -> Self {
        let item = if let Shape::List { of, .. } = &field.shape {
            Some(of.as_ref())
        } else {
            None
        };
        let written = cells
            .filter(|cell| matches!(cell, Cell::Typed(_) | Cell::String(_)))
            .map(Cell::text);
        let texts: Box<dyn Iterator<Item = &str>> = if item.is_some() {
            Box::new(written.flat_map(|text| given.items(text)))
        } else {
            Box::new(written)
        };
        let mut spelling = *given;
        match (
            item.unwrap_or(field).type_name.as_str(),
            given.mark,
            given.order,
        ) {
            ("number" | "decimal", None, _) => spelling.mark = numbers::settle(texts),
            ("date" | "date_time", _, Known::Nothing) => spelling.order = dates::settle(texts),
            _ => {}
        }
        Self { field, spelling }
    }

    /// An `Err` completes a sentence about the cell.
    pub fn read(&self, cell: &Cell) -> Result<Value, String> {
        match cell {
            Cell::Failed(_) => Err("is a formula's error. Fix the formula.".to_owned()),
            _ if !cell.is_filled() => Ok(Value::Null),
            // Generous, since padding and escapes go; the entry's own limit is checked when it is written.
            _ if cell.text().len() > 4 * limits::ITEM_BYTES => {
                Err("is over 1 MB, the limit for an entry.".to_owned())
            }
            _ => self.value(self.field, cell),
        }
    }

    fn value(&self, field: &Field, cell: &Cell) -> Result<Value, String> {
        let text = cell.text().trim();
        let given: Value = match (field.type_name.as_str(), cell) {
            ("json", Cell::String(text)) => (**text).into(),
            ("json", Cell::Typed(_)) if !text.starts_with(['{', '[', '"']) => {
                json(text).unwrap_or(text.into())
            }
            ("json", _) => json(text)?,
            _ if !matches!(field.shape, Shape::Leaf(_)) && field.type_name != "reference" => {
                return self.container(field, cell);
            }
            (_, Cell::Json(_)) if text.starts_with(['{', '[']) => json(text)?,
            ("number" | "decimal", _) => self.number(cell)?.into(),
            ("boolean", _) => boolean(text)
                .ok_or("must be true or false, yes or no, 1 or 0.")?
                .into(),
            ("date", _) => dates::read_date(text, self.spelling.order)?
                .to_string()
                .into(),
            ("date_time", _) => dates::read_time(text, self.spelling.order)?
                .to_string()
                .into(),
            ("enum", _) => choice(field, text).into(),
            ("text" | "markdown", _) => cell.text().into(),
            _ => text.into(),
        };
        match field.leaf() {
            Some(leaf) => leaf
                .accept(&given)
                .map_err(|wanted| format!("must be {wanted}.")),
            None => Ok(given),
        }
    }

    fn number(&self, cell: &Cell) -> Result<String, String> {
        let mark = match cell {
            Cell::Number(_) => Some(Mark::Point),
            // Programs write JSON, and this one writes its decimals as such strings.
            Cell::String(text) if !text.contains(',') => self.spelling.mark.or(Some(Mark::Point)),
            _ => self.spelling.mark,
        };
        numbers::read(cell.text().trim(), mark).map(|number| number.to_string())
    }

    fn container(&self, field: &Field, cell: &Cell) -> Result<Value, String> {
        let text = cell.text().trim();
        let Shape::List { of, .. } = &field.shape else {
            return json(text);
        };
        if !matches!(of.shape, Shape::Leaf(_)) && of.type_name != "reference" {
            return json(text);
        }
        let items: Vec<Cell> = match (cell, json(text)) {
            (_, Ok(Value::Array(items))) if of.type_name == "json" => return Ok(items.into()),
            (_, Ok(Value::Array(items))) => items
                .into_iter()
                .filter(|item| !item.is_null())
                .map(item_cell)
                .collect(),
            (_, Err(problem)) if text.starts_with("[\"") => return Err(problem),
            (Cell::Typed(_) | Cell::String(_), _) => {
                self.spelling.items(text).map(Cell::typed).collect()
            }
            _ => vec![cell.clone()],
        };
        let read = |item: &Cell| {
            self.value(of, item).map_err(|problem| {
                let separator = self.spelling.list_separator;
                format!(
                    "has the item {:?} (--list-separator is '{separator}'), which {problem}",
                    clip(item.text(), 60)
                )
            })
        };
        items.iter().map(read).collect()
    }
}

fn item_cell(item: Value) -> Cell {
    match item {
        Value::String(text) => Cell::String(text.into()),
        Value::Number(number) => Cell::Number(number.to_string().into()),
        other => Cell::Json(other.to_string().into()),
    }
}

fn json(text: &str) -> Result<Value, String> {
    serde_json::from_str(text).map_err(|error| format!("must be JSON: {error} of the cell."))
}

fn boolean(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "y" | "on" | "1" | "1.0" => Some(true),
        "false" | "no" | "n" | "off" | "0" | "0.0" => Some(false),
        _ => None,
    }
}

/// The enum's own spelling, where just one of its values differs from `text` only in case.
fn choice<'a>(field: &'a Field, text: &'a str) -> &'a str {
    let plain = |text: &str| crate::item::normal_key(text).to_lowercase();
    let values = field
        .settings
        .get("values")
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    let wanted = plain(text);
    let mut alike = values.filter(|value| plain(value) == wanted);
    alike
        .next()
        .filter(|_| alike.next().is_none())
        .unwrap_or(text)
}
