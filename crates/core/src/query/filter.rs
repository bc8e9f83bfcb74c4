//! One condition on the values at a path. Where there are several, one that meets it is enough.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::key::{Comparison, Key, KeyKind, SIGNIFICANT, text_of};
use super::needle::Needle;
use super::path::Path;
use super::span::{Side, Span};
use super::values::Trail;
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

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Filter {
    pub path: Path,
    test: Test,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Test {
    OneOf(Vec<Key>),
    Not(Key),
    Compared(Side, Key),
    Contains(Needle),
    StartsWith(String),
    Exists(bool),
}

/// How an index of values answers a filter.
pub struct Seek {
    pub path: Path,
    pub comparison: Comparison,
    /// An entry passes with a value in any of these.
    pub spans: Vec<Span>,
    /// Or it passes with none.
    pub is_negated: bool,
}

pub fn read(
    site: &Snapshot,
    content_type: &ContentType,
    given: &Value,
    faults: &mut Vec<Fault>,
) -> Vec<Filter> {
    let mut pending = Vec::new();
    if let Value::Object(members) = given {
        push_members("", members, &mut pending);
    }
    let mut filters = Vec::new();
    while let Some((name, value)) = pending.pop() {
        if filters.len() + faults.len() >= FILTERS {
            let message = format!("Give {FILTERS} filters at most.");
            faults.push(Fault::of(Code::LimitExceeded, message).at("filter"));
            break;
        }
        let filter = match Path::read(site, content_type, &name) {
            Ok(path) => {
                if let Value::Object(members) = value {
                    push_members(&name, members, &mut pending);
                    continue;
                }
                Filter::new(site, path, "eq", value)
            }
            Err(unknown) => with_operator(site, content_type, &name, value, unknown),
        };
        match filter {
            Ok(filter) => filters.push(filter),
            Err(fault) => faults.push(fault.at(format!("filter.{}", clip(&name, 200)))),
        }
    }
    filters
}

/// Last first, so that they are popped in order.
fn push_members<'a>(
    parent: &str,
    members: &'a Map<String, Value>,
    pending: &mut Vec<(String, &'a Value)>,
) {
    for (name, value) in members.iter().rev() {
        pending.push((child_path(parent, name), value));
    }
}

/// A last step that names no field is the operator. `unknown` says why `name` is not a path.
fn with_operator(
    site: &Snapshot,
    content_type: &ContentType,
    name: &str,
    operand: &Value,
    unknown: Fault,
) -> Result<Filter, Fault> {
    let Some((parent, last)) = name.rsplit_once('.') else {
        return Err(unknown);
    };
    let path = Path::read(site, content_type, parent)?;
    let may_have_fields = matches!(path.kind, KeyKind::Opaque | KeyKind::Name);
    if may_have_fields && !OPERATORS.contains(&last) {
        let advice = format!("Or give an operator: {}.", OPERATORS.join(", "));
        return Err(unknown.advise(&advice));
    }
    Filter::new(site, path, last, operand)
}

/// A filter as it was given.
struct Condition<'a> {
    site: &'a Snapshot,
    path: &'a Path,
    operator: &'a str,
    operand: &'a Value,
}

impl Condition<'_> {
    fn test(&self) -> Result<Test, Fault> {
        let operator = self.operator;
        if !OPERATORS.contains(&operator) {
            let advice = suggest(operator, OPERATORS);
            let message = format!("There is no operator `{}`. {advice}", clip(operator, 80));
            return Err(Fault::of(Code::ArgumentUnknown, message));
        }
        if operator != "exists" && self.path.kind == KeyKind::Opaque {
            let name = &self.path.name;
            let message =
                format!("`{name}` is not a single value. Name a field inside it, or use `exists`.");
            return Err(Fault::of(Code::ArgumentInvalid, message));
        }
        Ok(match operator {
            "exists" => Test::Exists(self.flag()?),
            "eq" => Test::OneOf(vec![self.exact(self.operand)?]),
            "ne" => Test::Not(self.exact(self.operand)?),
            "lt" => Test::Compared(Side::Below, self.bound()?),
            "lte" => Test::Compared(Side::UpTo, self.bound()?),
            "gt" => Test::Compared(Side::Above, self.bound()?),
            "gte" => Test::Compared(Side::From, self.bound()?),
            "in" => Test::OneOf(self.choices()?),
            "starts_with" => Test::StartsWith(self.text()?.into_owned()),
            _ => Test::Contains(Needle::new(self.text()?.into_owned())),
        })
    }

    fn flag(&self) -> Result<bool, Fault> {
        match KeyKind::Flag.exact(self.operand) {
            Some(Key::Flag(flag)) => Ok(flag),
            _ => Err(self.invalid("true or false", self.operand)),
        }
    }

    fn exact(&self, value: &Value) -> Result<Key, Fault> {
        let kind = self.path.kind;
        kind.exact(value)
            .ok_or_else(|| self.invalid(kind.wanted(), value))
    }

    fn bound(&self) -> Result<Key, Fault> {
        let kind = self.path.kind;
        kind.ordered(self.site, self.operand)
            .ok_or_else(|| self.invalid(kind.wanted(), self.operand))
    }

    fn choices(&self) -> Result<Vec<Key>, Fault> {
        let choices = match self.operand {
            Value::Array(choices) => choices.clone(),
            Value::String(list) => list.split(',').map(Value::from).collect(),
            only => vec![only.clone()],
        };
        if choices.len() > CHOICES {
            let message = format!("`in` takes {CHOICES} values at most.");
            return Err(Fault::of(Code::LimitExceeded, message));
        }
        let keys = choices.iter().map(|choice| self.exact(choice));
        let mut keys = keys.collect::<Result<Vec<Key>, Fault>>()?;
        keys.sort_unstable();
        keys.dedup();
        Ok(keys)
    }

    fn text(&self) -> Result<Cow<'_, str>, Fault> {
        if !matches!(
            self.path.kind,
            KeyKind::Text | KeyKind::Name | KeyKind::Date
        ) {
            let message = format!(
                "`{}` is for text, and `{}` is not text. Use `eq`, `gte` or the like.",
                self.operator, self.path.name
            );
            return Err(Fault::of(Code::ArgumentInvalid, message));
        }
        text_of(self.operand)
            .filter(|text| text.len() <= Needle::BYTES)
            .ok_or_else(|| self.invalid("text of up to 1,000 bytes", self.operand))
    }

    fn invalid(&self, wanted: &str, value: &Value) -> Fault {
        let message = format!(
            "`{}` on `{}` takes {wanted}, not {}.",
            self.operator,
            self.path.name,
            quote(value)
        );
        Fault::of(Code::ArgumentInvalid, message)
    }
}

impl Filter {
    fn new(site: &Snapshot, path: Path, operator: &str, operand: &Value) -> Result<Self, Fault> {
        let condition = Condition {
            site,
            path: &path,
            operator,
            operand,
        };
        let test = condition.test()?;
        Ok(Self { path, test })
    }

    /// `None` if entries must be read.
    pub fn seek(&self) -> Option<Seek> {
        let mut path = self.path.clone();
        let mut comparison = Comparison::equality(path.kind);
        let equal = |key: &Key| Span::Equal(comparison.bytes(key));
        let spans = match &self.test {
            Test::OneOf(choices) => choices.iter().map(equal).collect(),
            Test::Not(refused) => vec![equal(refused)],
            Test::Compared(side, bound) => {
                comparison = Comparison::Ordered;
                vec![Span::Beside(*side, comparison.bytes(bound))]
            }
            Test::StartsWith(prefix) if prefix.len() <= SIGNIFICANT => {
                path.kind = KeyKind::Text;
                comparison = Comparison::ExactText;
                vec![Span::Prefixed(prefix.as_bytes().to_vec())]
            }
            Test::StartsWith(_) | Test::Contains(_) | Test::Exists(_) => return None,
        };
        Some(Seek {
            path,
            comparison,
            spans,
            is_negated: matches!(self.test, Test::Not(_)),
        })
    }

    pub fn passes(&self, site: &Snapshot, entry: &Entry, trail: &mut Trail) -> bool {
        let mut is_met = false;
        self.path.visit(site, entry, trail, |value| {
            is_met = is_met || self.is_met_by(site, value);
        });
        let wants_none = matches!(self.test, Test::Not(_) | Test::Exists(false));
        is_met != wants_none
    }

    /// For `ne` and a false `exists`, whether it is a value that must not be there.
    fn is_met_by(&self, site: &Snapshot, value: &Value) -> bool {
        let kind = self.path.kind;
        match &self.test {
            Test::Exists(_) => true,
            Test::OneOf(choices) => kind.exact(value).is_some_and(|key| choices.contains(&key)),
            Test::Not(refused) => kind.exact(value).is_some_and(|key| key == *refused),
            Test::Compared(side, bound) => {
                let key = kind.ordered(site, value);
                key.is_some_and(|key| side.has(&key, bound))
            }
            Test::Contains(needle) => text_of(value).is_some_and(|text| needle.is_in(&text)),
            Test::StartsWith(prefix) => text_of(value).is_some_and(|text| text.starts_with(prefix)),
        }
    }
}
