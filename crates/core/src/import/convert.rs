//! Reads a cell as a value of the field that its column feeds.

use std::borrow::Cow;

use serde_json::Value;

use super::currency::{Amount, Currencies};
use super::dates::{self, Known, Order};
use super::front_matter::yaml;
use super::numbers::{self, Mark};
use super::options::{Options, invalid_option};
use super::table::Cell;
use super::{codes, lists};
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
    currencies: Currencies,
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
        let texts: Box<dyn Iterator<Item = Cow<str>>> = if item.is_some() {
            let items = |text| lists::items(text, given.list_separator).unwrap_or_default();
            Box::new(written.flat_map(items))
        } else {
            Box::new(written.map(Cow::from))
        };
        let mut spelling = *given;
        let mut currencies = Currencies::default();
        match item.unwrap_or(field).type_name.as_str() {
            "number" | "decimal" => {
                let bare: Vec<_> = texts.map(|text| currencies.take_off(text)).collect();
                spelling.mark = given.mark.or_else(|| numbers::settle(bare.iter()));
            }
            "date" | "date_time" if matches!(given.order, Known::Nothing) => {
                spelling.order = dates::settle(texts);
            }
            _ => {}
        }
        Self {
            field,
            spelling,
            currencies,
        }
    }

    /// An `Err` completes a sentence about the cell.
    pub fn read(&self, cell: &Cell) -> Result<Value, String> {
        if let Cell::Flawed(flaw) = cell {
            return Err(flaw.problem.to_string());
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
        if self.has_lost_digits(field, text) {
            return Err(codes::MANGLED.to_owned());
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

    fn has_lost_digits(&self, field: &Field, text: &str) -> bool {
        if field.reference().is_some() {
            return codes::is_mangled(text);
        }
        field.type_name == "text" && codes::is_mangled_in(&self.field.name, text)
    }

    fn number(&self, cell: &Cell) -> Result<String, String> {
        let mark = match cell {
            Cell::Number(_) => Some(Mark::Point),
            // Programs write JSON, and this one writes its decimals as such strings.
            Cell::String(text) if !text.contains(',') => self.spelling.mark.or(Some(Mark::Point)),
            _ => self.spelling.mark,
        };
        let text = match cell {
            Cell::Padded(shown) => without_unit(shown),
            _ => cell.text().trim(),
        };
        let number = match Amount::read(text) {
            Some(amount) => {
                self.currencies.at_most_one()?;
                numbers::read(&amount.number, mark)?
            }
            None => numbers::read(text, mark)?,
        };
        Ok(number.to_string())
    }

    fn container(&self, field: &Field, cell: &Cell) -> Result<Value, String> {
        let text = cell.text().trim();
        let Shape::List { of, .. } = &field.shape else {
            return json(text);
        };
        if of.leaf().is_none() {
            return json(text);
        }
        let items: Vec<Cell> = match json_list(text) {
            Ok(Value::Array(items)) if of.type_name == "json" => return Ok(items.into()),
            Ok(Value::Array(items)) => items
                .into_iter()
                .filter(|item| !item.is_null())
                .map(Cell::of_json)
                .collect(),
            Err(problem) if text.starts_with("[\"") => return Err(problem),
            Err(_) if text.starts_with("['") && text.ends_with("']") => {
                return Err("is a Python list that cannot be read. Write it as JSON.".to_owned());
            }
            _ => self.split(cell)?,
        };
        items.iter().map(|item| self.item(of, item)).collect()
    }

    fn split(&self, cell: &Cell) -> Result<Vec<Cell>, String> {
        let (Cell::Typed(text) | Cell::String(text)) = cell else {
            return Ok(vec![cell.clone()]);
        };
        let items = lists::items(text, self.spelling.list_separator)?;
        Ok(items.iter().map(|item| Cell::typed(item)).collect())
    }

    fn item(&self, field: &Field, item: &Cell) -> Result<Value, String> {
        self.value(field, item).map_err(|problem| {
            let text = clip(item.text(), 60);
            let separator = self.spelling.list_separator;
            format!("has the item {text:?} (--list-separator is '{separator}'), which {problem}")
        })
    }
}

/// A format such as `00" kg"` only shows its words; the cell holds the number.
fn without_unit(shown: &str) -> &str {
    let is_word = |c: char| !c.is_ascii_digit();
    let number = shown.trim_end_matches(is_word);
    if number.starts_with('-') {
        return number;
    }
    number.trim_start_matches(is_word)
}

/// For a `json` field, which takes a person's plain words as a string.
fn any_json(cell: &Cell) -> Result<Value, String> {
    let text = cell.text().trim();
    match cell {
        Cell::String(string) | Cell::Padded(string) => Ok((**string).into()),
        Cell::Typed(_) if !text.starts_with(['{', '[', '"']) => {
            Ok(json(text).unwrap_or(text.into()))
        }
        _ => json(text),
    }
}

fn json(text: &str) -> Result<Value, String> {
    serde_json::from_str(text).map_err(|error| format!("must be JSON: {error} of the cell."))
}

/// Also as Python writes one, with single quotes, which YAML reads.
fn json_list(text: &str) -> Result<Value, String> {
    if text.starts_with("['") && text.ends_with(']') && !text.contains('\\') {
        return yaml::parse(text);
    }
    json(text)
}

fn boolean(text: &str) -> Result<bool, String> {
    // An emoji may be followed by a selector of its look.
    match text.to_lowercase().trim_end_matches('\u{fe0f}') {
        "true" | "yes" | "y" | "on" | "1" | "1.0" => Ok(true),
        "checked" | "✓" | "✔" | "☑" | "✅" => Ok(true),
        "false" | "no" | "n" | "off" | "0" | "0.0" => Ok(false),
        "unchecked" | "✗" | "✘" | "☐" | "❌" => Ok(false),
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
