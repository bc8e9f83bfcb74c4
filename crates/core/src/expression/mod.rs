//! CEL expressions: conditions on one operation, and formulas over one entry.

mod budget;
mod compare;
mod datum;
mod evaluate;
mod formula;
mod functions;
mod mentions;
mod pattern;
mod re2;
mod rename;
mod strings;
mod survey;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::rc::Rc;

use cel::common::ast::IdedExpr;
use cel::parser::{ParseError, PrattParser};
use serde_json::json;

use self::budget::Budget;
pub(crate) use self::datum::decimal_of;
use self::datum::{Datum, MapKey, Members};
use self::evaluate::Evaluation;
pub(crate) use self::formula::Formulas;
pub(crate) use self::mentions::{Mention, Role};
pub(crate) use self::pattern::Pattern;
pub(crate) use self::rename::with_renamed_fields;
use self::survey::{Survey, may_be_boolean};
use crate::check_types::Edit;
use crate::fault::clip;
use crate::proposal::field_changes;
use crate::rules::Assessment;

const VARIABLES: [&str; 11] = [
    "kind",
    "content_type",
    "key",
    "fields",
    "before",
    "after",
    "initiator",
    "sponsor",
    "blast_radius",
    "set_size",
    "locales",
];
const ROUTING_VARIABLES: [&str; 3] = ["risk", "warnings", "facts"];
const SOURCE_BYTES: usize = 4_000;
const PARSER_DEPTH: u16 = 32;

pub struct Expression {
    root: IdedExpr,
    survey: Survey,
}

impl Expression {
    /// An `Err` completes the sentence "It must be …".
    pub fn compile(source: &str) -> Result<Self, String> {
        Self::over(source, &VARIABLES)
    }

    /// The same for a routing rule, which runs after the checks and so knows more.
    pub(crate) fn compile_routing(source: &str) -> Result<Self, String> {
        Self::over(source, &[VARIABLES.as_slice(), &ROUTING_VARIABLES].concat())
    }

    fn over(source: &str, variables: &[&'static str]) -> Result<Self, String> {
        let root = parse(source)?;
        let survey = Survey::of(&root, variables)?;
        if !may_be_boolean(&root.expr) {
            let wanted = "an expression that is true or false, such as `after.stock >= 0`";
            return Err(wanted.to_owned());
        }
        Ok(Self { root, survey })
    }

    /// An `Err` says why there is no answer.
    pub fn test(&self, edit: &Edit) -> Result<bool, String> {
        self.test_in(edit, &Assessment::default())
    }

    /// The same for an operation in a set that has been so assessed.
    pub(crate) fn test_in(&self, edit: &Edit, set: &Assessment) -> Result<bool, String> {
        let variables = self
            .survey
            .variables
            .iter()
            .map(|name| (name.as_str(), variable(name, edit, set)));
        Evaluation::new(&self.survey.patterns, variables, &Budget::new()).truth(&self.root)
    }

    pub(crate) fn reads_locales(&self) -> bool {
        self.survey.variables.iter().any(|name| name == "locales")
    }

    /// As `sponsor` or `initiator.sponsor`. A field of that name does not count.
    pub(crate) fn reads_sponsor(&self) -> bool {
        self.survey.variables.contains("sponsor")
    }

    /// The member names and string literals in it, any of which may name a field or a type.
    pub fn names(&self) -> BTreeSet<String> {
        self.survey.names.clone()
    }

    /// The names whose place in it shows what they must name.
    pub(crate) fn mentions(&self) -> BTreeSet<Mention> {
        mentions::within(&self.root)
    }
}

fn parse(source: &str) -> Result<IdedExpr, String> {
    if source.len() > SOURCE_BYTES {
        return Err("an expression of at most 4,000 bytes".to_owned());
    }
    PrattParser::new()
        .max_recursion_depth(PARSER_DEPTH)
        .parse(source)
        .map_err(|failure| malformed(failure.errors.first()))
}

fn malformed(first_error: Option<&ParseError>) -> String {
    let Some(error) = first_error else {
        return "valid CEL".to_owned();
    };
    let (_, column) = error.pos;
    format!("valid CEL ({} at column {column})", clip(&error.msg, 200))
}

fn variable(name: &str, edit: &Edit, set: &Assessment) -> Datum {
    match name {
        "kind" => Datum::text(edit.kind.name()),
        "content_type" => Datum::text(edit.content_type),
        "key" => Datum::text(edit.key),
        "fields" => Datum::list(edit.fields.iter().map(|field| Datum::text(field))),
        "before" => Datum::of_entry(edit.before),
        "after" => Datum::of_entry(edit.after),
        "initiator" => Datum::of_json(edit.initiator),
        "sponsor" => Datum::of_json(&edit.initiator["sponsor"]),
        "blast_radius" => Datum::Number((edit.blast_radius)().into()),
        "set_size" => Datum::Number(edit.set_size.into()),
        "locales" => Datum::list(edit.locale().map(|locale| Datum::text(locale.code()))),
        "risk" => Datum::of_json(&json!({"score": set.risk.score, "level": set.risk.level})),
        "warnings" => Datum::Number(set.warnings.into()),
        "facts" => changed_facts(edit),
        _ => Datum::Null,
    }
}

/// By field name. A value with no record has an empty one, so that it counts as unsourced.
fn changed_facts(edit: &Edit) -> Datum {
    let mut records = Members::new();
    if edit
        .after
        .is_some_and(|after| after.content_type.entity && after.tag().is_none())
    {
        for change in field_changes(edit.before, edit.after) {
            if change.after.is_null() || change.locale.is_some() {
                continue;
            }
            let [_, fact] = change.facts;
            let record = json!(fact.cloned().unwrap_or_default());
            records.insert(MapKey::text(&change.field.name), Datum::of_json(&record));
        }
    }
    Datum::Map(Rc::new(records))
}
