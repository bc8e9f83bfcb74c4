//! CEL expressions over one operation.

mod budget;
mod compare;
mod datum;
mod evaluate;
mod functions;
mod mentions;
mod pattern;
mod re2;
mod survey;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use cel::common::ast::IdedExpr;
use cel::parser::{ParseError, PrattParser};

use self::datum::Datum;
pub(crate) use self::datum::decimal_of;
use self::evaluate::Evaluation;
pub(crate) use self::mentions::{Mention, Role};
pub(crate) use self::pattern::Pattern;
use self::survey::Survey;
use crate::check_types::Edit;
use crate::fault::clip;

const VARIABLES: [&str; 9] = [
    "kind",
    "content_type",
    "key",
    "fields",
    "before",
    "after",
    "initiator",
    "blast_radius",
    "set_size",
];
const SOURCE_BYTES: usize = 4_000;
const PARSER_DEPTH: u16 = 32;

pub struct Expression {
    root: IdedExpr,
    survey: Survey,
}

impl Expression {
    /// An `Err` completes the sentence "It must be …".
    pub fn compile(source: &str) -> Result<Self, String> {
        if source.len() > SOURCE_BYTES {
            return Err("an expression of at most 4,000 bytes".to_owned());
        }
        let root = PrattParser::new()
            .max_recursion_depth(PARSER_DEPTH)
            .parse(source)
            .map_err(|failure| malformed(failure.errors.first()))?;
        Ok(Self {
            survey: Survey::of(&root)?,
            root,
        })
    }

    /// An `Err` says why there is no answer.
    pub fn test(&self, edit: &Edit) -> Result<bool, String> {
        let variables = self
            .survey
            .variables
            .iter()
            .map(|name| (name.as_str(), variable(name, edit)));
        Evaluation::new(&self.survey.patterns, variables).truth(&self.root)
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

fn malformed(first_error: Option<&ParseError>) -> String {
    let Some(error) = first_error else {
        return "valid CEL".to_owned();
    };
    let (_, column) = error.pos;
    format!("valid CEL ({} at column {column})", clip(&error.msg, 200))
}

fn variable(name: &str, edit: &Edit) -> Datum {
    match name {
        "kind" => Datum::text(edit.kind.name()),
        "content_type" => Datum::text(edit.content_type),
        "key" => Datum::text(edit.key),
        "fields" => Datum::list(edit.fields.iter().map(|field| Datum::text(field))),
        "before" => Datum::of_entry(edit.before),
        "after" => Datum::of_entry(edit.after),
        "initiator" => Datum::of_json(edit.initiator),
        "blast_radius" => Datum::Number((edit.blast_radius)().into()),
        "set_size" => Datum::Number(edit.set_size.into()),
        _ => Datum::Null,
    }
}
