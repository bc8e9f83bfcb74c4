//! Reads a cell as a value of the field that its column feeds.

use serde_json::Value;

use super::dates::{self, Known, Order};
use super::numbers::{self, Mark};
use super::options::{Options, invalid_option};
use super::table::Cell;
use crate::fault::{Fault, clip};
use crate::item::normal_key;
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
        Ok(Self {
            mark: stated_mark(options)?,
            order: stated_order(options)?,
            list_separator: list_separator(options)?,
        })
    }

    fn items(self, text: &str) -> impl Iterator<Item = &str> {
        text.split(self.list_separator)
            .map(str::trim)
            .filter(|item| !item.is_empty())
    }
}

fn stated_mark(options: &Options) -> Result<Option<Mark>, Fault> {
    match options.decimal.as_deref() {
        None => Ok(None),
        Some("." | "point" | "dot") => Ok(Some(Mark::Point)),
        Some("," | "comma") => Ok(Some(Mark::Comma)),
        Some(_) => {
            let message = "--decimal must be '.' or ','.";
            Err(invalid_option("decimal", message.to_owned()))
        }
    }
}

fn stated_order(options: &Options) -> Result<Known, Fault> {
    let Some(format) = &options.date_format else {
        return Ok(Known::Nothing);
    };
    let Some(order) = Order::from_format(format) else {
        let message = "--date-format must be dmy, mdy or ymd.";
        return Err(invalid_option("date_format", message.to_owned()));
    };
    Ok(Known::Stated(order))
}

fn list_separator(options: &Options) -> Result<&str, Fault> {
    let separator = options.list_separator.as_deref().unwrap_or(",");
    if separator.is_empty() {
        let message = "--list-separator cannot be empty. Try '|'.";
        return Err(invalid_option("list_separator", message.to_owned()));
    }
    Ok(separator)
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
        let item = match &field.shape {
            Shape::List { of, .. } => Some(of.as_ref()),
            _ => None,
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
        match item.unwrap_or(field).type_name.as_str() {
            "number" | "decimal" if given.mark.is_none() => spelling.mark = numbers::settle(texts),
            "date" | "date_time" if matches!(given.order, Known::Nothing) => {
                spelling.order = dates::settle(texts);
            }
            _ => {}
        }
        Self { field, spelling }
    }

    /// An `Err` completes a sentence about the cell.
    pub fn read(&self, cell: &Cell) -> Result<Value, String> {
        if let Cell::Failed(_) = cell {
            return Err("is a formula's error. Fix the formula.".to_owned());
        }
        if !cell.is_filled() {
            return Ok(Value::Null);
        }
        // Generous, since padding and escapes go; the entry's own limit is checked when it is
        // written.
        if cell.text().len() > 4 * limits::ITEM_BYTES {
            return Err("is over 1 MB, the limit for an entry.".to_owned());
        }
        self.value(self.field, cell)
    }

    fn value(&self, field: &Field, cell: &Cell) -> Result<Value, String> {
        let Some(leaf) = field.leaf() else {
            return self.container(field, cell);
        };
        let given = self.single(field, cell)?;
        leaf.accept(&given)
            .map_err(|wanted| format!("must be {wanted}."))
    }

    /// The value as a client would write it.
    fn single(&self, field: &Field, cell: &Cell) -> Result<Value, String> {
        if field.type_name == "json" {
            return any_json(cell);
        }
        let text = cell.text().trim();
        if matches!(cell, Cell::Json(_)) && text.starts_with(['{', '[']) {
            return json(text);
        }
        let order = self.spelling.order;
        Ok(match field.type_name.as_str() {
            "number" | "decimal" => self.number(cell)?.into(),
            "boolean" => boolean(text)?.into(),
            "date" => dates::read_date(text, order)?.to_string().into(),
            "date_time" => dates::read_time(text, order)?.to_string().into(),
            "enum" => choice(field, text).into(),
            "text" | "markdown" => cell.text().into(),
            _ => text.into(),
        })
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
        if of.leaf().is_none() {
            return json(text);
        }
        let items: Vec<Cell> = match json(text) {
            Ok(Value::Array(items)) if of.type_name == "json" => return Ok(items.into()),
            Ok(Value::Array(items)) => items
                .into_iter()
                .filter(|item| !item.is_null())
                .map(Cell::of_json)
                .collect(),
            Err(problem) if text.starts_with("[\"") => return Err(problem),
            _ => self.split(cell),
        };
        items.iter().map(|item| self.item(of, item)).collect()
    }

    fn split(&self, cell: &Cell) -> Vec<Cell> {
        match cell {
            Cell::Typed(text) | Cell::String(text) => {
                self.spelling.items(text.trim()).map(Cell::typed).collect()
            }
            only => vec![only.clone()],
        }
    }

    fn item(&self, field: &Field, item: &Cell) -> Result<Value, String> {
        self.value(field, item).map_err(|problem| {
            let text = clip(item.text(), 60);
            let separator = self.spelling.list_separator;
            format!("has the item {text:?} (--list-separator is '{separator}'), which {problem}")
        })
    }
}

/// For a `json` field, which takes a person's plain words as a string.
fn any_json(cell: &Cell) -> Result<Value, String> {
    let text = cell.text().trim();
    match cell {
        Cell::String(string) => Ok((**string).into()),
        Cell::Typed(_) if !text.starts_with(['{', '[', '"']) => {
            Ok(json(text).unwrap_or(text.into()))
        }
        _ => json(text),
    }
}

fn json(text: &str) -> Result<Value, String> {
    serde_json::from_str(text).map_err(|error| format!("must be JSON: {error} of the cell."))
}

fn boolean(text: &str) -> Result<bool, String> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "y" | "on" | "1" | "1.0" => Ok(true),
        "false" | "no" | "n" | "off" | "0" | "0.0" => Ok(false),
        _ => Err("must be true or false, yes or no, 1 or 0.".to_owned()),
    }
}

/// The enum's own spelling, where just one of its values differs from `text` only in case.
fn choice<'a>(field: &'a Field, text: &'a str) -> &'a str {
    let Some(Value::Array(values)) = field.settings.get("values") else {
        return text;
    };
    let wanted = normal_key(text).to_lowercase();
    let alike: Vec<&str> = values
        .iter()
        .filter_map(Value::as_str)
        .filter(|value| normal_key(value).to_lowercase() == wanted)
        .collect();
    match alike[..] {
        [only] => only,
        _ => text,
    }
}
