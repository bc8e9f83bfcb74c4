//! Proposes a content type from all of a table's rows. Where another type could lose something, a column is text.

use serde_json::{Value, json};

use super::convert::Spelling;
use super::keys::Keys;
use super::names::{field_names, folded};
use super::numbers::{self, Mark};
use super::table::{Cell, Table};
use super::{Options, columns, dates, markdown};
use crate::fault::{Fault, clip};

/// Words for digits that name something rather than count it.
const CODES: [&str; 10] = [
    "sku", "ean", "upc", "gtin", "isbn", "barcode", "zip", "postcode", "phone", "version",
];
/// Words for money, which is exact even while every amount is whole.
const MONEY: [&str; 4] = ["price", "cost", "amount", "fee"];

impl Table {
    /// A definition for `create_content_type`, with a field for each column that the options let through.
    pub fn infer_definition(&self, options: &Options, entity: bool) -> Result<Value, Vec<Fault>> {
        let spelling = Spelling::new(options)?;
        let key = Keys::choose(self, options)?.column;
        let (inferred, mapped) = (field_names(&self.columns), columns::mapped(self, options)?);
        let names: Vec<_> = mapped
            .iter()
            .zip(&inferred)
            .map(|(given, name)| given.or(Some(name)))
            .collect();
        let selected = columns::selected(self, &names, options)?;
        let field = |index: usize| {
            let (header, name) = (&self.columns[index], names[index]?);
            let is_displaced = mapped[index].is_none() && mapped.contains(&Some(name));
            let mut field = json!({"name": name});
            match self
                .field_type(index, name, &spelling)
                .filter(|_| key != Some(index))
                .unwrap_or("text")
            {
                "list" => {
                    field["type"] = "list".into();
                    field["settings"] = json!({"of": {"type": item_type(self.column(index))}});
                }
                other => field["type"] = other.into(),
            }
            if folded(header) != folded(name) {
                field["description"] = clip(header, 200).into();
            }
            (selected[index] && !is_displaced).then_some(field)
        };
        Ok(
            json!({"entity": entity, "fields": (0..names.len()).filter_map(field).collect::<Vec<_>>()}),
        )
    }

    fn field_type(&self, index: usize, name: &str, spelling: &Spelling) -> Option<&'static str> {
        if self.is_folder && self.columns[index] == markdown::BODY {
            return Some("markdown");
        }
        let cells = self
            .column(index)
            .filter(|cell| !matches!(cell, Cell::Failed(_)));
        let is_money = name
            .split('_')
            .any(|word| MONEY.iter().any(|money| word.ends_with(money)));
        // An empty column proves nothing.
        cells.clone().next()?;
        if cells.clone().any(|cell| is_json(cell, &['[', '{'])) {
            let is_list = cells
                .clone()
                .all(|cell| is_json(cell, &['[']) || matches!(cell, Cell::String(_)));
            return Some(if is_list && item_type(cells).is_some() {
                "list"
            } else {
                "json"
            });
        }
        let is_word = |text: &str| {
            ["true", "false", "yes", "no"]
                .iter()
                .any(|word| text.eq_ignore_ascii_case(word))
        };
        if cells
            .clone()
            .all(|cell| is_word(cell.text()) && !matches!(cell, Cell::String(_)))
        {
            return Some("boolean");
        }
        let times = cells
            .clone()
            .map(|cell| dates::has_time(cell.text(), spelling.order));
        if let Some(times) = times.collect::<Option<Vec<_>>>() {
            return Some(if times.contains(&true) {
                "date_time"
            } else {
                "date"
            });
        }
        if name.split('_').any(|word| CODES.contains(&word))
            || !cells.clone().all(|c| self.is_quantity(c, spelling))
        {
            return None;
        }
        let is_whole = |cell: &Cell| {
            cell.text()
                .bytes()
                .all(|byte| byte.is_ascii_digit() || byte == b'-')
        };
        if is_money || !cells.clone().all(is_whole) {
            return Some("decimal");
        }
        // A JSON number keeps 15 digits, and quoted digits were meant as text.
        cells
            .clone()
            .all(|cell| cell.text().len() <= 15 && !matches!(cell, Cell::String(_)))
            .then_some("number")
    }

    fn is_quantity(&self, cell: &Cell, spelling: &Spelling) -> bool {
        let text = cell.text();
        let with_point = numbers::with_mark(text, Mark::Point).is_some();
        if matches!(cell, Cell::Number(_)) {
            return with_point;
        }
        let has_leading_zero = matches!(
            text.trim_start_matches('-').as_bytes(),
            [b'0', b'0'..=b'9', ..]
        );
        let has_bare_exponent = text.contains(['e', 'E']) && !text.contains(['+', '-']);
        // Where commas part the cells, "44,45" is as likely a list, and 10.100.200.250 an address.
        let may_use_comma =
            spelling.mark == Some(Mark::Comma) || (!self.is_comma_separated && text.contains(','));
        !(has_leading_zero
            || has_bare_exponent
            || text.starts_with('+')
            || text.ends_with(['.', ',']))
            && (with_point || (may_use_comma && numbers::is_number(text)))
    }
}

fn is_json(cell: &Cell, starts: &[char]) -> bool {
    matches!(cell, Cell::Json(text) if text.starts_with(starts))
}

/// The one plain type that the items of a column's lists share.
fn item_type<'a>(cells: impl Iterator<Item = &'a Cell>) -> Option<&'static str> {
    let mut types = cells
        .filter(|cell| is_json(cell, &['[']))
        .flat_map(|cell| serde_json::from_str::<Vec<Value>>(cell.text()).unwrap_or_default())
        .map(|item| match item {
            Value::String(_) => Some("text"),
            Value::Number(_) => Some("number"),
            Value::Bool(_) => Some("boolean"),
            _ => None,
        });
    types
        .next()
        .unwrap_or(Some("text"))
        .filter(|first| types.all(|other| other == Some(first)))
}
