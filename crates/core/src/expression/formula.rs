//! Expressions that give fields their values, entry after entry, within one budget.

use std::collections::BTreeMap;

use cel::common::ast::IdedExpr;
use rust_decimal::Decimal;
use serde_json::{Map, Value};

use super::budget::Budget;
use super::datum::{Datum, MapKey};
use super::evaluate::Evaluation;
use super::survey::Survey;
use super::{Role, mentions, parse};
use crate::entry::{BLOCK_KEY, Entry};
use crate::fault::{child_path, clip, unless_faults};
use crate::schema::{ContentType, Field, FieldId, Shape};
use crate::{Code, Fault};

const VARIABLES: [&str; 2] = ["entry", "key"];
const STEPS_IN_ALL: usize = 20_000_000;
const FORMULAS: usize = 50;

pub(crate) struct Formulas {
    all: Vec<Formula>,
    steps_left: usize,
}

struct Formula {
    field: Field,
    /// Where its sender wrote it.
    path: String,
    root: IdedExpr,
    survey: Survey,
}

impl Formulas {
    /// `sources` are by the names of the fields in `written`, and may use those in `read`. Faults
    /// get paths under `path`.
    pub fn compile(
        sources: &BTreeMap<String, String>,
        read: &ContentType,
        written: &ContentType,
        path: &str,
    ) -> Result<Self, Vec<Fault>> {
        if sources.len() > FORMULAS {
            let message = format!("Give expressions for {FORMULAS} fields at most.");
            return Err(Fault::of(Code::LimitExceeded, message).at(path).into());
        }
        let mut all = Vec::new();
        let mut faults = Vec::new();
        for (name, source) in sources {
            let path = child_path(path, &clip(name, 80));
            let field = written.known_field(name);
            match field.and_then(|field| Formula::compile(field, source, read, &path)) {
                Ok(formula) => all.push(formula),
                Err(fault) => faults.push(fault.at(path)),
            }
        }
        let steps_left = STEPS_IN_ALL;
        unless_faults(Self { all, steps_left }, faults)
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.all.iter().map(|formula| &formula.field)
    }

    /// Of the fields that they give values, and of any that they may read.
    pub fn names(&self) -> Vec<String> {
        let read = self.all.iter().flat_map(|formula| &formula.survey.names);
        let written = self.fields().map(|field| &field.name);
        written.chain(read).cloned().collect()
    }

    /// By field name, as a client would write them. A `limit_exceeded` holds for all later entries.
    pub fn values(
        &mut self,
        entry: &Entry,
        except: &[FieldId],
    ) -> Result<Map<String, Value>, Vec<Fault>> {
        let mut values = Map::new();
        if self.all.is_empty() {
            return Ok(values);
        }
        let variables = [
            ("entry", Datum::of_entry(Some(entry))),
            ("key", Datum::text(&entry.id.key)),
        ];
        let mut faults = Vec::new();
        for formula in self
            .all
            .iter()
            .filter(|each| !except.contains(&each.field.id))
        {
            let budget = Budget::new();
            let bound = variables.iter().cloned();
            let value = Evaluation::new(&formula.survey.patterns, bound, &budget)
                .value(&formula.root)
                .and_then(|datum| written(&datum, Some(&formula.field), &budget));
            self.steps_left = self.steps_left.saturating_sub(budget.spent());
            if self.steps_left == 0 {
                let message = "The expressions take too much work for so many entries. Simplify \
                               them, or choose fewer entries.";
                return Err(Fault::of(Code::LimitExceeded, message).into());
            }
            let name = &formula.field.name;
            match value {
                Ok(value) => {
                    values.insert(name.clone(), value);
                }
                Err(cause) => {
                    let message = format!("The expression for `{name}` has no answer: {cause}.");
                    faults.push(Fault::of(Code::ValueInvalid, message).at(&formula.path));
                }
            }
        }
        unless_faults(values, faults)
    }
}

impl Formula {
    fn compile(field: &Field, source: &str, read: &ContentType, path: &str) -> Result<Self, Fault> {
        let invalid = |wanted: String| {
            Fault::of(Code::ArgumentInvalid, format!("`{path}` must be {wanted}."))
        };
        let root = parse(source).map_err(invalid)?;
        let survey = Survey::of(&root, &VARIABLES).map_err(invalid)?;
        // Otherwise `has(entry.prise)` would be false for every entry, and say nothing.
        for (role, name) in mentions::within(&root) {
            if role == Role::Field {
                read.known_field(&name)?;
            }
        }
        Ok(Self {
            field: field.clone(),
            path: path.to_owned(),
            root,
            survey,
        })
    }
}

/// It is paid for, since a list can hold one large value many times over at no cost.
fn written(datum: &Datum, field: Option<&Field>, budget: &Budget) -> Result<Value, String> {
    budget.spend(1)?;
    Ok(match datum {
        Datum::Null => Value::Null,
        Datum::Bool(truth) => Value::Bool(*truth),
        Datum::Number(number) => written_number(*number, field),
        Datum::Oversized => return Err(format!("it gives {}", datum.noun())),
        Datum::Text(text) | Datum::Time(text) => {
            budget.spend_bytes(text.len())?;
            Value::from(&**text)
        }
        Datum::List(items) => {
            let mut list = Vec::with_capacity(items.len());
            for item in items.iter() {
                let item_field = field.and_then(|field| field_of_item(field, item));
                list.push(written(item, item_field, budget)?);
            }
            list.into()
        }
        Datum::Map(members) => {
            let fields = field.map_or(&[][..], Field::children);
            let mut object = Map::new();
            for (key, member) in members.iter() {
                budget.spend_bytes(key.bytes())?;
                let name = key.to_string();
                let member_field = fields.iter().find(|field| field.name == name);
                object.insert(name, written(member, member_field, budget)?);
            }
            object.into()
        }
    })
}

/// Only a string holds all of a decimal's digits.
fn written_number(number: Decimal, field: Option<&Field>) -> Value {
    if field.is_some_and(|field| field.type_name == "decimal") {
        return number.to_string().into();
    }
    let digits = number.normalize().to_string();
    digits.parse().map_or(Value::Null, Value::Number)
}

fn field_of_item<'a>(field: &'a Field, item: &Datum) -> Option<&'a Field> {
    match (&field.shape, item) {
        (Shape::List { of, .. }, _) => Some(of),
        (Shape::Blocks(kinds), Datum::Map(members)) => {
            let name = members.get(&MapKey::text(BLOCK_KEY))?.as_text()?;
            kinds.iter().find(|kind| *kind.name == **name)
        }
        _ => None,
    }
}
