//! Checks on the records behind an entity's values.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::Deserialize;

use super::built_in::{NoSettings, check_type, violation};
use super::{Check, CheckType, Subject, Violation};
use crate::entry::Fact;

pub(super) fn source_required() -> Arc<dyn CheckType> {
    let summary = "Finds an entity's values that have no source.";
    check_type("source_required", summary, |NoSettings {}| {
        Ok(Arc::new(SourceRequired))
    })
}

pub(super) fn staleness() -> Arc<dyn CheckType> {
    let summary =
        "Finds an entity's values that were not verified recently, or are past their valid_until.";
    check_type("staleness", summary, |staleness: Staleness| {
        Ok(Arc::new(staleness))
    })
}

/// Asks `complaint` about each value in scope, by its field's name and its record.
fn inspect_facts(
    subject: &Subject,
    complaint: &dyn Fn(&str, &Fact) -> Option<String>,
) -> Vec<Violation> {
    let entry = subject.entry;
    if !entry.content_type.entity {
        return Vec::new();
    }
    let unrecorded = Fact::default();
    let mut violations = Vec::new();
    for field in &subject.fields {
        let fact = entry.fact(field).unwrap_or(&unrecorded);
        if entry.values.contains_key(&field.name)
            && !entry.is_translated(field)
            && let Some(message) = complaint(&field.name, fact)
        {
            violations.push(violation(&field.name, None, message));
        }
    }
    violations
}

struct SourceRequired;

impl Check for SourceRequired {
    fn run(&self, subject: &Subject) -> Vec<Violation> {
        inspect_facts(subject, &|name, fact| {
            fact.source.is_none().then(|| {
                format!("`{name}` has no source. Say where it came from in `facts.{name}.source`.")
            })
        })
    }
}

#[derive(Deserialize, JsonSchema)]
struct Staleness {
    /// How many days a fact stays fresh after it was verified.
    #[schemars(range(min = 1, max = 36500))]
    max_age_days: u32,
}

impl Staleness {
    fn age_limit(&self) -> SignedDuration {
        SignedDuration::from_hours(24 * i64::from(self.max_age_days))
    }

    fn complaint(&self, name: &str, fact: &Fact, now: Timestamp) -> Option<String> {
        if let Some(end) = &fact.valid_until
            && fact.has_expired(now)
        {
            return Some(format!(
                "`{name}` was valid until {end}. Update it, or set a later \
                 `facts.{name}.valid_until`."
            ));
        }
        let cause = match fact.verified() {
            Some(verified) if now.duration_since(verified) <= self.age_limit() => return None,
            Some(verified) => {
                format!(
                    "was last verified on {}, over {} days ago",
                    verified.strftime("%F"),
                    self.max_age_days
                )
            }
            None => "has never been verified".to_owned(),
        };
        Some(format!(
            "`{name}` {cause}. Check it against its source, then set `facts.{name}.verified_at` \
             to \"now\"."
        ))
    }
}

impl Check for Staleness {
    fn run(&self, subject: &Subject) -> Vec<Violation> {
        inspect_facts(subject, &|name, fact| {
            self.complaint(name, fact, subject.now)
        })
    }

    fn max_age(&self) -> Option<SignedDuration> {
        Some(self.age_limit())
    }
}
