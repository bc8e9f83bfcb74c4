//! The rule book. A rule is an item like any other: versioned, reviewed and published through
//! sets.

mod apply;
mod audit;
mod edits;
mod examples;
mod locales;
mod outdated;
mod renames;
mod risk;
mod routing;
#[cfg(test)]
mod tests;
mod translated_examples;
mod trial;
mod unforeseen;

use std::collections::BTreeSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub use self::apply::{Bench, NOT_JUDGED, Outcome};
pub use self::audit::{Audit, AuditScope};
pub(crate) use self::outdated::outdated;
pub use self::risk::{Record, Risk};
pub use self::routing::{Assessment, Routing, Then};
pub use self::trial::RoutingTrial;
use crate::Code;
use crate::check_types::{Check, CheckTypes};
use crate::expression::Expression;
use crate::fault::{Fault, clip, suggest, unless_faults};
use crate::finding::Severity;
use crate::form::{Form, Subject};
use crate::hidden::REDIRECT;
use crate::limits;
use crate::schema::ContentType;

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
    /// Its `scope.locales`, for which `RuleScope` has no room. Empty for all of them.
    locales: Vec<String>,
    /// Absent for an advisory rule, and for a stored one whose check cannot be configured.
    check: Option<Arc<dyn Check>>,
    when: Option<Arc<Expression>>,
    /// Why its check or its expression cannot run. A plugin may have gone, or an earlier release
    /// may have accepted what this one refuses.
    faults: Vec<Fault>,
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
        if let Some(members) = given.as_object_mut() {
            for derived in ["key", "version", "enforced"] {
                members.shift_remove(derived);
            }
        }
        let locales = locales::take_from(&mut given)?;
        let definition = FORM.read(given, "rule")?;
        within_limits(&definition)?;
        let mut rule = Self::from_stored(key, definition, check_types);
        rule.locales = locales;
        let mut faults = Vec::new();
        // A stored rule that cannot run must still be able to retire.
        if !rule.definition.retired {
            faults.extend_from_slice(&rule.faults);
        }
        faults.extend(rule.shape_faults());
        unless_faults(rule, faults)
    }

    pub fn from_stored(key: &str, definition: Definition, check_types: &CheckTypes) -> Self {
        let mut rule = Self {
            key: key.into(),
            definition,
            locales: Vec::new(),
            check: None,
            when: None,
            faults: Vec::new(),
        };
        if let Some(check) = &rule.definition.check {
            match configure(check, check_types) {
                Ok(check) => rule.check = Some(check),
                Err(faults) => rule.faults.extend(faults),
            }
        }
        if let Some(routing) = &rule.definition.routing {
            match Expression::compile_routing(&routing.when) {
                Ok(when) => rule.when = Some(Arc::new(when)),
                Err(wanted) => {
                    let message = format!("`rule.routing.when` must be {wanted}.");
                    rule.faults.push(invalid("routing.when", &message));
                }
            }
        }
        rule
    }

    fn shape_faults(&self) -> Vec<Fault> {
        let definition = &self.definition;
        let mut faults = Vec::new();
        if self.is_routing() {
            faults = self.routing_faults();
        } else if definition.routing.is_some() {
            let message = "Only a rule whose `kind` is \"routing\" takes `routing`.";
            faults.push(invalid("kind", message));
        }
        if let Some(routing) = &definition.routing
            && routing.then != Then::Review
            && routing.has_review_terms()
        {
            let message = "Approvals, a sample and not_by_author go only with \"review\".";
            faults.push(invalid("routing.then", message));
        }
        if self.check().is_some_and(Check::needs_fields) && self.fields().is_empty() {
            let message = "This check needs `scope.fields`: the fields that it is about.";
            faults.push(invalid("scope.fields", message));
        }
        faults
    }

    fn routing_faults(&self) -> Vec<Fault> {
        let definition = &self.definition;
        let mut faults = Vec::new();
        if definition.routing.is_none() {
            let message = "A routing rule needs `routing`: {when, then}.";
            faults.push(invalid("routing", message));
        }
        if definition.check.is_some() {
            let message = "A routing rule takes no `check`. Make that a rule of its own.";
            faults.push(invalid("check", message));
        }
        if !self.fields().is_empty() {
            let message = "A routing rule names fields in `when`, not in its scope.";
            faults.push(invalid("scope.fields", message));
        }
        if definition.check.is_none() && !definition.examples.is_empty() {
            faults.push(invalid("examples", "A routing rule takes no `examples`."));
        }
        faults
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
        self.types().is_empty() || self.types().iter().any(|covered| covered == slug)
    }

    /// A rule about content does not foresee redirects, so it reaches them only by name.
    fn checks_type(&self, slug: &str) -> bool {
        self.covers(slug) && !(slug == REDIRECT && self.types().is_empty())
    }

    /// Whether it has anything to say about entries of this type.
    pub fn concerns(&self, content_type: &ContentType) -> bool {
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
        let mut names = BTreeSet::new();
        // Of what cannot run, every word counts, so that a rule about a denied field stays hidden.
        if let Some(check) = &self.check {
            names.extend(check.names());
        } else if let Some(check) = &self.definition.check {
            for setting in check.settings.values() {
                add_words_in(setting, &mut names);
            }
        }
        if let Some(when) = &self.when {
            names.extend(when.names());
        } else if let Some(routing) = &self.definition.routing {
            add_words(&routing.when, &mut names);
        }
        names
    }
}

impl RoutingDefinition {
    fn has_review_terms(&self) -> bool {
        self.approvals.is_some()
            || self.sample_percent.is_some()
            || self.not_by_author == Some(true)
    }
}

fn invalid(path: &str, message: &str) -> Fault {
    Fault::of(Code::RuleInvalid, message).at(format!("rule.{path}"))
}

fn within_limits(definition: &Definition) -> Result<(), Fault> {
    let stored = json!(definition);
    if limits::depth(&stored) > limits::NESTING || stored.to_string().len() > limits::RULE_BYTES {
        let message = "A rule may take 100 KB and nest 32 levels at most. Shorten it, or split it \
                       into several.";
        return Err(Fault::of(Code::LimitExceeded, message).at("rule"));
    }
    Ok(())
}

fn configure(
    check: &CheckDefinition,
    check_types: &CheckTypes,
) -> Result<Arc<dyn Check>, Vec<Fault>> {
    let name = &check.type_name;
    let Some(check_type) = check_types.get(name) else {
        let advice = suggest(name, check_types.all().map(|known| known.name()));
        let message = format!("There is no check type `{}`. {advice}", clip(name, 80));
        let fault = Fault::of(Code::CheckTypeUnknown, message).at("rule.check.type");
        return Err(fault.into());
    };
    check_type.configure(check.settings.clone().into(), "rule.check.settings")
}

fn add_words_in(setting: &Value, words: &mut BTreeSet<String>) {
    match setting {
        Value::String(text) => add_words(text, words),
        Value::Array(items) => {
            for item in items {
                add_words_in(item, words);
            }
        }
        Value::Object(members) => {
            for (name, member) in members {
                add_words(name, words);
                add_words_in(member, words);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// A hyphen may join the parts of a slug, or stand between two fields.
fn add_words(text: &str, words: &mut BTreeSet<String>) {
    for word in text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-') {
        words.insert(word.to_owned());
        words.extend(word.split('-').map(str::to_owned));
    }
}
