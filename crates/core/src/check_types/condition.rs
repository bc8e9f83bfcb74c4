//! A CEL expression that must be true.

use std::collections::BTreeSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::built_in::{Built, check_type, violation};
use super::{Check, CheckType, Subject, Violation};
use crate::expression::Expression;
use crate::fault::clip;

pub(super) fn expression() -> Arc<dyn CheckType> {
    check_type(
        "expression",
        "Finds changes for which a CEL expression is not true.",
        build,
    )
}

#[derive(Deserialize, JsonSchema)]
struct Settings {
    /// CEL over kind, content_type, key, fields, before, after, initiator, sponsor, blast_radius,
    /// set_size and locales.
    expression: String,
}

struct Condition {
    expression: Expression,
    shown: String,
}

fn build(settings: Settings) -> Built {
    let expression =
        Expression::compile(&settings.expression).map_err(|wanted| ("expression", wanted))?;
    Ok(Arc::new(Condition {
        expression,
        shown: clip(&settings.expression, 300),
    }))
}

impl Check for Condition {
    fn run(&self, subject: &Subject) -> Vec<Violation> {
        let outcome = match self.expression.test(subject.edit) {
            Ok(true) => return Vec::new(),
            Ok(false) => "is false".to_owned(),
            Err(cause) => format!("could not be evaluated: {cause}"),
        };
        let path = match subject.fields.as_slice() {
            [only] if subject.is_narrowed => only.name.as_str(),
            _ => "",
        };
        let shown = &self.shown;
        let message =
            format!("The expression `{shown}` {outcome}. Change the entry so that it is true.");
        vec![violation(path, None, message)]
    }

    fn names(&self) -> BTreeSet<String> {
        self.expression.names()
    }
}
