//! The rule book. A rule is an item like any other: versioned, reviewed and published through sets.

mod apply;
mod examples;
mod outdated;
mod risk;
mod routing;

use std::collections::BTreeSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub use self::apply::{Bench, NOT_JUDGED, Outcome};
pub(crate) use self::outdated::outdated;
pub use self::risk::{Record, Risk};
pub use self::routing::{Routing, Then};
use crate::Code;
use crate::check_types::{Check, CheckTypes};
use crate::expression::Expression;
use crate::fault::{Fault, clip, suggest, unless_faults};
use crate::finding::Severity;
use crate::form::{Form, Subject};
use crate::limits;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Definition {
    /// The rule in plain words.
    #[schemars(length(min = 1, max = 2000))]
    pub text: String,
    /// What the rule is about.
    pub kind: RuleKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<RuleScope>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<CheckDefinition>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 20))]
    pub examples: Vec<Example>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub routing: Option<RoutingDefinition>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub retired: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RuleKind {
    Style,
    Fact,
    Structure,
    Routing,
}

/// An empty list means all of them.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct RuleScope {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 200))]
    pub types: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 200))]
    pub fields: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CheckDefinition {
    /// One of the check types that list_rules gives.
    #[serde(rename = "type")]
    pub type_name: String,
    #[serde(default)]
    pub settings: Map<String, Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Example {
    /// An entry's values; only those that matter.
    pub values: Map<String, Value>,
    /// Whether the check lets them through.
    pub passes: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<Map<String, Value>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub facts: Option<Map<String, Value>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 20))]
    pub entries: Vec<ExampleEntry>,
}

/// An entity that an example refers to.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ExampleEntry {
    #[serde(rename = "type")]
    pub slug: String,
    pub key: String,
    pub values: Map<String, Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RoutingDefinition {
    /// A CEL expression over one operation.
    pub when: String,
    /// What an operation that matches needs.
    pub then: Then,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 20))]
    pub approvals: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 100))]
    pub sample_percent: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub not_by_author: Option<bool>,
}

#[derive(Clone)]
pub struct Rule {
    pub key: Arc<str>,
    pub definition: Definition,
    /// Absent for an advisory rule, and for one whose check type has gone with its plugin.
    check: Option<Arc<dyn Check>>,
    when: Option<Arc<Expression>>,
}

impl Rule {
    /// Reads a proposed rule. Its examples are run apart, since they need the site.
    pub fn propose(
        key: &str,
        mut given: Value,
        check_types: &CheckTypes,
    ) -> Result<Self, Vec<Fault>> {
        static FORM: Form<Definition> = Form::new(Subject::document(Code::RuleInvalid.name()));
        // A rule that was read can be sent back as it is.
        for derived in ["key", "version", "enforced"] {
            given.as_object_mut().map(|rule| rule.shift_remove(derived));
        }
        let definition = FORM.read(given, "rule")?;
        let stored = json!(definition);
        if limits::depth(&stored) > limits::NESTING || stored.to_string().len() > limits::RULE_BYTES
        {
            let message = "A rule may take 100 KB and nest 32 levels at most. Shorten it, or split it into several.";
            return Err(Fault::of(Code::LimitExceeded, message).at("rule").into());
        }
        let (rule, mut faults) = Self::compile(key, definition, check_types);
        faults.extend(rule.shape_faults());
        unless_faults(rule, faults)
    }

    pub fn from_stored(key: &str, definition: Definition, check_types: &CheckTypes) -> Self {
        Self::compile(key, definition, check_types).0
    }

    fn compile(key: &str, definition: Definition, check_types: &CheckTypes) -> (Self, Vec<Fault>) {
        let mut faults = Vec::new();
        let check = definition.check.as_ref().and_then(|check| {
            let configured = match check_types.get(&check.type_name) {
                Some(check_type) => {
                    check_type.configure(check.settings.clone().into(), "rule.check.settings")
                }
                None => {
                    let advice =
                        suggest(&check.type_name, check_types.all().map(|each| each.name()));
                    let message = format!(
                        "There is no check type `{}`. {advice}",
                        clip(&check.type_name, 80)
                    );
                    Err(Fault::of(Code::CheckTypeUnknown, message)
                        .at("rule.check.type")
                        .into())
                }
            };
            configured.map_err(|found| faults.extend(found)).ok()
        });
        let when = definition.routing.as_ref().and_then(|routing| {
            let fault = |wanted| {
                Fault::of(
                    Code::RuleInvalid,
                    format!("`rule.routing.when` must be {wanted}."),
                )
                .at("rule.routing.when")
            };
            Expression::compile(&routing.when)
                .map_err(|wanted| faults.push(fault(wanted)))
                .ok()
                .map(Arc::new)
        });
        (
            Self {
                key: key.into(),
                definition,
                check,
                when,
            },
            faults,
        )
    }

    fn shape_faults(&self) -> Vec<Fault> {
        let Definition {
            kind,
            check,
            examples,
            routing,
            ..
        } = &self.definition;
        let is_routing = *kind == RuleKind::Routing;
        let has_review_terms = |routing: &RoutingDefinition| {
            routing.then != Then::Review
                && (routing.approvals.or(routing.sample_percent).is_some()
                    || routing.not_by_author == Some(true))
        };
        let needs_fields = self
            .check
            .as_ref()
            .is_some_and(|check| check.needs_fields());
        [
            (
                is_routing && routing.is_none(),
                "routing",
                "A routing rule needs `routing`: {when, then}.",
            ),
            (
                !is_routing && routing.is_some(),
                "kind",
                "Only a rule whose `kind` is \"routing\" takes `routing`.",
            ),
            (
                is_routing && check.is_some(),
                "check",
                "A routing rule takes no `check`. Make that a rule of its own.",
            ),
            (
                is_routing && !self.fields().is_empty(),
                "scope.fields",
                "A routing rule names fields in `when`, not in its scope.",
            ),
            (
                check.is_none() && is_routing && !examples.is_empty(),
                "examples",
                "A routing rule takes no `examples`.",
            ),
            (
                routing.as_ref().is_some_and(has_review_terms),
                "routing.then",
                "Approvals, a sample and not_by_author go only with \"review\".",
            ),
            (
                needs_fields && self.fields().is_empty(),
                "scope.fields",
                "This check needs `scope.fields`: the fields that it is about.",
            ),
        ]
        .into_iter()
        .filter(|(is_wrong, ..)| *is_wrong)
        .map(|(_, path, message)| Fault::of(Code::RuleInvalid, message).at(format!("rule.{path}")))
        .collect()
    }

    pub fn types(&self) -> &[String] {
        self.definition
            .scope
            .as_ref()
            .map_or(&[], |scope| &scope.types)
    }

    pub fn fields(&self) -> &[String] {
        self.definition
            .scope
            .as_ref()
            .map_or(&[], |scope| &scope.fields)
    }

    pub fn covers(&self, slug: &str) -> bool {
        self.types().is_empty() || self.types().iter().any(|each| each == slug)
    }

    /// Whether it has anything to say about entries of this type.
    pub fn concerns(&self, content_type: &crate::schema::ContentType) -> bool {
        let has_field = self.fields().is_empty()
            || self
                .fields()
                .iter()
                .any(|name| content_type.field(name).is_some());
        self.covers(&content_type.slug) && has_field
    }

    pub fn is_routing(&self) -> bool {
        self.definition.kind == RuleKind::Routing
    }

    /// A rule with neither a check nor routing is only advice.
    pub fn is_enforced(&self) -> bool {
        !self.definition.retired && (self.definition.check.is_some() || self.is_routing())
    }

    pub fn check(&self) -> Option<&dyn Check> {
        self.check.as_deref()
    }

    /// The words in its check or expression that may name fields or types.
    pub(crate) fn names(&self) -> BTreeSet<String> {
        self.check
            .iter()
            .flat_map(|check| check.names())
            .chain(self.when.iter().flat_map(|when| when.names()))
            .collect()
    }
}
