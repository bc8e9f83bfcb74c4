//! One condition on the values at a path. Where there are several, one that meets it is enough.

use std::borrow::Cow;

use serde_json::Value;

use super::key::{Comparison, Key, KeyKind, SIGNIFICANT, text_of};
use super::needle::Needle;
use super::operand::{Operands, Stretch};
use super::path::Path;
use super::span::{Side, Span};
use super::values::Trail;
use crate::entry::Entry;
use crate::fault::{clip, quote, suggest};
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
const CHOICES: usize = 200;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Filter {
    pub path: Path,
    test: Test,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Test {
    OneOf(Vec<Stretch>),
    Not(Stretch),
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

/// A filter as it was given.
struct Condition<'a> {
    operands: &'a Operands<'a>,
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
            "lt" => Test::Compared(Side::Below, self.bound()?.first),
            "lte" => Test::Compared(Side::UpTo, self.bound()?.last),
            "gt" => Test::Compared(Side::Above, self.bound()?.last),
            "gte" => Test::Compared(Side::From, self.bound()?.first),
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

    fn exact(&self, value: &Value) -> Result<Stretch, Fault> {
        let kind = self.path.kind;
        self.operands
            .exact(kind, value)
            .ok_or_else(|| self.invalid(kind.wanted(), value))
    }

    fn bound(&self) -> Result<Stretch, Fault> {
        let kind = self.path.kind;
        self.operands
            .ordered(kind, self.operand)
            .ok_or_else(|| self.invalid(kind.wanted(), self.operand))
    }

    fn choices(&self) -> Result<Vec<Stretch>, Fault> {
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
        let mut keys = keys.collect::<Result<Vec<Stretch>, Fault>>()?;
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
    pub fn new(
        operands: &Operands,
        path: Path,
        operator: &str,
        operand: &Value,
    ) -> Result<Self, Fault> {
        let condition = Condition {
            operands,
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
        let equal = |keys: &Stretch| {
            Span::Between(comparison.bytes(&keys.first), comparison.bytes(&keys.last))
        };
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
            Test::OneOf(choices) => kind
                .exact(value)
                .is_some_and(|key| choices.iter().any(|choice| choice.has(&key))),
            Test::Not(refused) => kind.exact(value).is_some_and(|key| refused.has(&key)),
            Test::Compared(side, bound) => {
                let key = kind.ordered(site, value);
                key.is_some_and(|key| side.has(&key, bound))
            }
            Test::Contains(needle) => text_of(value).is_some_and(|text| needle.is_in(&text)),
            Test::StartsWith(prefix) => text_of(value).is_some_and(|text| text.starts_with(prefix)),
        }
    }
}
