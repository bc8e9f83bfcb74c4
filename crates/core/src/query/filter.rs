//! One condition on the values at a path. Where there are several, one that meets it is enough.

use std::cmp::Ordering;

use regex::{Regex, RegexBuilder};
use serde_json::Value;

use super::key::{Key, Kind, SIGNIFICANT, text_of};
use super::path::Path;
use crate::entry::Entry;
use crate::fault::{child_path, clip, quote, suggest};
use crate::schema::ContentType;
use crate::snapshot::Snapshot;
use crate::{Code, Fault};

pub const OPERATORS: [&str; 10] = [
    "eq",
    "ne",
    "lt",
    "lte",
    "gt",
    "gte",
    "in",
    "contains",
    "starts_with",
    "exists",
];
const FILTERS: usize = 20;
const CHOICES: usize = 200;

pub struct Filter {
    pub path: Path,
    test: Test,
}

enum Test {
    OneOf(Vec<Key>),
    Not(Key),
    Compared(Key, fn(Ordering) -> bool),
    Contains(Regex),
    StartsWith(String),
    Exists(bool),
}

pub fn read(
    site: &Snapshot,
    content_type: &ContentType,
    given: &Value,
    faults: &mut Vec<Fault>,
) -> Vec<Filter> {
    let mut pending: Vec<(String, &Value)> = given
        .as_object()
        .into_iter()
        .flatten()
        .rev()
        .map(|(name, value)| (name.clone(), value))
        .collect();
    let mut filters = Vec::new();
    while let Some((name, value)) = pending.pop() {
        if filters.len() + faults.len() >= FILTERS {
            faults.push(
                Fault::of(
                    Code::LimitExceeded,
                    format!("Give {FILTERS} filters at most."),
                )
                .at("filter"),
            );
            break;
        }
        let path = Path::read(site, content_type, &name);
        if let (Value::Object(members), Ok(_)) = (value, &path) {
            pending.extend(
                members
                    .iter()
                    .rev()
                    .map(|(member, value)| (child_path(&name, member), value)),
            );
            continue;
        }
        // A last step that names no field is the operator.
        let filter = match (path, name.rsplit_once('.')) {
            (Ok(path), _) => Filter::new(path, "eq", value),
            (Err(unknown), Some((parent, last))) => match Path::read(site, content_type, parent) {
                Ok(path)
                    if OPERATORS.contains(&last)
                        || !matches!(path.kind, Kind::Opaque | Kind::Name) =>
                {
                    Filter::new(path, last, value)
                }
                Ok(_) => Err(Fault {
                    message: format!(
                        "{} Or give an operator: {}.",
                        unknown.message,
                        OPERATORS.join(", ")
                    ),
                    ..unknown
                }),
                Err(fault) => Err(fault),
            },
            (Err(unknown), None) => Err(unknown),
        };
        filters.extend(
            filter.map_err(|fault| faults.push(fault.at(format!("filter.{}", clip(&name, 200))))),
        );
    }
    filters
}

impl Filter {
    fn new(path: Path, operator: &str, operand: &Value) -> Result<Self, Fault> {
        let (name, kind) = (&path.name, path.kind);
        let invalid = |wanted: &str, value: &Value| {
            Fault::of(
                Code::ArgumentInvalid,
                format!(
                    "`{operator}` on `{name}` takes {wanted}, not {}.",
                    quote(value)
                ),
            )
        };
        let exact = |value: &Value| {
            kind.exact(value)
                .ok_or_else(|| invalid(kind.wanted(), value))
        };
        let compared = |holds| {
            Ok::<_, Fault>(Test::Compared(
                kind.ordered(operand)
                    .ok_or_else(|| invalid(kind.wanted(), operand))?,
                holds,
            ))
        };
        let text = || {
            text_of(operand)
                .filter(|text| text.len() <= 1_000)
                .ok_or_else(|| invalid("text of up to 1,000 bytes", operand))
        };
        let test = match operator {
            _ if !OPERATORS.contains(&operator) => {
                let message = format!(
                    "There is no operator `{}`. {}",
                    clip(operator, 80),
                    suggest(operator, OPERATORS)
                );
                return Err(Fault::of(Code::ArgumentUnknown, message));
            }
            "exists" => Test::Exists(
                Kind::Flag
                    .exact(operand)
                    .ok_or_else(|| invalid("true or false", operand))?
                    == Key::Flag(true),
            ),
            _ if kind == Kind::Opaque => {
                return Err(Fault::of(
                    Code::ArgumentInvalid,
                    format!(
                        "`{name}` is not a single value. Name a field inside it, or use `exists`."
                    ),
                ));
            }
            "eq" => Test::OneOf(vec![exact(operand)?]),
            "ne" => Test::Not(exact(operand)?),
            "lt" => compared(Ordering::is_lt)?,
            "lte" => compared(Ordering::is_le)?,
            "gt" => compared(Ordering::is_gt)?,
            "gte" => compared(Ordering::is_ge)?,
            "in" => {
                let choices = match operand {
                    Value::Array(choices) => choices.clone(),
                    Value::String(list) => list.split(',').map(Value::from).collect(),
                    only => vec![only.clone()],
                };
                if choices.len() > CHOICES {
                    return Err(Fault::of(
                        Code::LimitExceeded,
                        format!("`in` takes {CHOICES} values at most."),
                    ));
                }
                Test::OneOf(choices.iter().map(exact).collect::<Result<_, _>>()?)
            }
            _ if !matches!(kind, Kind::Text | Kind::Name | Kind::Date) => {
                return Err(Fault::of(
                    Code::ArgumentInvalid,
                    format!(
                        "`{operator}` is for text, and `{name}` is not text. Use `eq`, `gte` or the like."
                    ),
                ));
            }
            "starts_with" => Test::StartsWith(text()?.into_owned()),
            _ => Test::Contains(
                RegexBuilder::new(&regex::escape(&text()?))
                    .case_insensitive(true)
                    .build()
                    .map_err(|_| invalid("shorter text", operand))?,
            ),
        };
        Ok(Self { path, test })
    }

    /// The one value that it asks for, if an index can find that.
    pub fn sought(&self) -> Option<Key> {
        let Test::OneOf(choices) = &self.test else {
            return None;
        };
        match choices.as_slice() {
            [Key::Bytes(text)] if text.len() > SIGNIFICANT => None,
            [only] => Some(only.clone()),
            _ => None,
        }
    }

    pub fn passes(&self, site: &Snapshot, entry: &Entry) -> bool {
        let (kind, found) = (self.path.kind, self.path.find(site, entry));
        let mut values = found.values.iter();
        match &self.test {
            Test::Exists(wanted) => values.next().is_some() == *wanted,
            Test::OneOf(choices) => values
                .filter_map(|value| kind.exact(value))
                .any(|key| choices.contains(&key)),
            Test::Not(refused) => values
                .filter_map(|value| kind.exact(value))
                .all(|key| key != *refused),
            Test::Compared(bound, holds) => values
                .filter_map(|value| kind.ordered(value))
                .any(|key| holds(key.cmp(bound))),
            Test::Contains(pattern) => values
                .filter_map(|value| text_of(value))
                .any(|text| pattern.is_match(&text)),
            Test::StartsWith(prefix) => values
                .filter_map(|value| text_of(value))
                .any(|text| text.starts_with(prefix)),
        }
    }
}
