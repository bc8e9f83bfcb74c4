//! Proposes a content type from all of a table's rows. Where another type could lose something, a
//! column is text.

use serde_json::{Value, json};

use super::convert::Spelling;
use super::currency::{Amount, Currencies};
use super::keys::Keys;
use super::names::{field_names, folded};
use super::numbers::{self, Mark};
use super::table::{Cell, Table};
use super::{Options, codes, columns, dates, group, markdown, rows};
use crate::fault::{Fault, clip};

/// Words for money, which is exact even while every amount is whole.
const MONEY: [&str; 4] = ["price", "cost", "amount", "fee"];

impl Table {
    /// A definition for `create_content_type`, with a field for each column that the options let
    /// through.
    pub fn infer_definition(&self, options: &Options, entity: bool) -> Result<Value, Vec<Fault>> {
        let spelling = Spelling::new(options)?;
        let key = Keys::choose(self, options)?.columns;
        let mapped = columns::mapped(self, options)?;
        let paths = self.field_paths(&mapped);
        let fed: Vec<_> = paths.iter().map(|path| Some(path.as_str())).collect();
        let selected = columns::selected(self, &fed, options)?;
        let mut fields = Vec::new();
        let mut members = Vec::new();
        for (index, path) in paths.iter().enumerate() {
            let is_displaced = mapped[index].is_none() && mapped.contains(&Some(path));
            if is_displaced || !selected[index] {
                continue;
            }
            let member = self.member_in(path);
            let name = member.unwrap_or(path);
            let type_name = if key == [index] {
                "text"
            } else {
                self.field_type(index, name, &spelling)
            };
            match member {
                Some(_) => members.push(self.field(index, name, type_name)),
                None => fields.push(self.field(index, name, type_name)),
            }
        }
        if let Some(grouping) = &self.grouping {
            if members.is_empty() {
                return Err(rows::no_items(grouping).into());
            }
            let item = json!({"type": "object", "settings": {"fields": members}});
            fields.push(json!({"name": grouping.list, "type": "list", "settings": {"of": item}}));
        }
        Ok(json!({"entity": entity, "fields": fields}))
    }

    /// The name of each column's field; or its path, for a field of the items that rows are
    /// grouped into. A column that is mapped to a plain name goes where its values put it.
    fn field_paths(&self, mapped: &[Option<&str>]) -> Vec<String> {
        let mut paths = field_names(&self.columns);
        for (path, given) in paths.iter_mut().zip(mapped) {
            if let Some(given) = given {
                *path = (*given).to_owned();
            }
        }
        let Some(grouping) = &self.grouping else {
            return paths;
        };
        for (path, is_of_items) in paths.iter_mut().zip(grouping.columns_of_items(self)) {
            if is_of_items && self.member_in(path).is_none() {
                *path = grouping.path_of(path);
            }
        }
        paths
    }

    fn member_in<'a>(&self, path: &'a str) -> Option<&'a str> {
        let (list, member) = group::split_path(path)?;
        (list == self.grouping.as_ref()?.list).then_some(member)
    }

    /// The currencies that a column names.
    fn currencies(&self, index: usize) -> Currencies {
        let mut currencies = Currencies::default();
        for cell in self.column(index) {
            currencies.take_off(cell.text().into());
        }
        currencies
    }

    fn field(&self, index: usize, name: &str, type_name: &str) -> Value {
        let mut field = json!({"name": name, "type": type_name});
        if type_name == "list" {
            let cells: Vec<&Cell> = self.column(index).collect();
            field["settings"] = json!({"of": {"type": item_type(&cells)}});
        }
        let header = &self.columns[index];
        if type_name == "decimal"
            && let Ok(Some(currency)) = self.currencies(index).at_most_one()
        {
            field["description"] = format!("{}, in {currency}", clip(header, 200)).into();
        } else if folded(header) != folded(name) {
            field["description"] = clip(header, 200).into();
        }
        field
    }

    fn field_type(&self, index: usize, name: &str, spelling: &Spelling) -> &'static str {
        if self.is_folder && self.columns[index] == markdown::BODY {
            return "markdown";
        }
        let cells: Vec<&Cell> = self
            .column(index)
            .filter(|cell| !matches!(cell, Cell::Flawed(_)))
            .collect();
        // An empty column proves nothing.
        if cells.is_empty() {
            return "text";
        }
        if cells.iter().any(|cell| is_json(cell, &['[', '{'])) {
            return container_type(&cells);
        }
        if cells.iter().all(|cell| is_boolean(cell)) {
            return "boolean";
        }
        if let Some(type_name) = date_type(&cells, spelling) {
            return type_name;
        }
        if codes::are_named_by(name)
            || cells
                .iter()
                .any(|cell| codes::is_mangled_in(name, cell.text()))
            || !cells
                .iter()
                .all(|cell| self.is_quantity(cell, name, spelling))
        {
            return "text";
        }
        match self.currencies(index).at_most_one() {
            Ok(None) => quantity_type(&cells, name),
            Ok(Some(_)) => "decimal",
            Err(_) => "text",
        }
    }

    fn is_quantity(&self, cell: &Cell, name: &str, spelling: &Spelling) -> bool {
        let text = cell.text();
        if matches!(cell, Cell::Padded(_)) {
            return false;
        }
        if let Some(amount) = Amount::read(text) {
            // `PEN001`, `RM101` and `PHP 7.4` are no money, unless the column says so.
            return (amount.has_sign() || is_money(name)) && !looks_like_code(&amount.number);
        }
        let with_point = numbers::with_mark(text, Mark::Point).is_some();
        if matches!(cell, Cell::Number(_)) {
            return with_point;
        }
        if looks_like_code(text) {
            return false;
        }
        // Where commas part the cells, "44,45" is as likely a list, and 10.100.200.250 an address.
        let may_use_comma =
            spelling.mark == Some(Mark::Comma) || (!self.is_comma_separated && text.contains(','));
        with_point || (may_use_comma && numbers::is_number(text))
    }
}

/// Whether reading it as a number would lose a part of its spelling.
fn looks_like_code(text: &str) -> bool {
    let unsigned = text.trim_start_matches('-');
    let has_leading_zero = matches!(unsigned.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let has_bare_exponent = text.contains(['e', 'E']) && !text.contains(['+', '-']);
    has_leading_zero || has_bare_exponent || text.starts_with('+') || text.ends_with(['.', ','])
}

fn is_quoted(cell: &Cell) -> bool {
    matches!(cell, Cell::String(_))
}

fn is_json(cell: &Cell, starts: &[char]) -> bool {
    matches!(cell, Cell::Json(text) if text.starts_with(starts))
}

fn is_boolean(cell: &Cell) -> bool {
    let mut words = ["true", "false", "yes", "no", "checked", "unchecked"].into_iter();
    !is_quoted(cell) && words.any(|word| cell.text().eq_ignore_ascii_case(word))
}

/// Of a cell that is a number. Spaces or apostrophes may part its thousands.
fn is_whole(cell: &Cell) -> bool {
    !cell.text().contains(['.', ',', 'e', 'E'])
}

fn digit_count(cell: &Cell) -> usize {
    cell.text().bytes().filter(u8::is_ascii_digit).count()
}

fn container_type(cells: &[&Cell]) -> &'static str {
    let are_lists = cells
        .iter()
        .all(|cell| is_json(cell, &['[']) || is_quoted(cell));
    if are_lists && item_type(cells).is_some() {
        "list"
    } else {
        "json"
    }
}

fn date_type(cells: &[&Cell], spelling: &Spelling) -> Option<&'static str> {
    let mut has_time = false;
    for cell in cells {
        has_time |= dates::has_time(cell.text(), spelling.order)?;
    }
    Some(if has_time { "date_time" } else { "date" })
}

fn is_money(name: &str) -> bool {
    name.split('_')
        .any(|word| MONEY.iter().any(|money| word.ends_with(money)))
}

fn quantity_type(cells: &[&Cell], name: &str) -> &'static str {
    if is_money(name) || !cells.iter().all(|cell| is_whole(cell)) {
        return "decimal";
    }
    // A JSON number keeps 15 digits, and quoted digits were meant as text.
    let is_lossy = cells
        .iter()
        .any(|cell| digit_count(cell) > 15 || is_quoted(cell));
    if is_lossy { "text" } else { "number" }
}

/// The one plain type that the items of a column's lists share.
fn item_type(cells: &[&Cell]) -> Option<&'static str> {
    let mut shared = None;
    for cell in cells.iter().filter(|cell| is_json(cell, &['['])) {
        let items: Vec<Value> = serde_json::from_str(cell.text()).unwrap_or_default();
        for item in items {
            let type_name = match item {
                Value::String(_) => "text",
                Value::Number(_) => "number",
                Value::Bool(_) => "boolean",
                _ => return None,
            };
            if shared.is_some_and(|shared| shared != type_name) {
                return None;
            }
            shared = Some(type_name);
        }
    }
    Some(shared.unwrap_or("text"))
}
