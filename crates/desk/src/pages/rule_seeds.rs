//! What the form for a new rule starts with.

use fluentcms_core::entry::{Entry, Fallback};
use fluentcms_core::fault::top_field;
use fluentcms_core::field_types::parse_decimal;
use fluentcms_core::locale::{Locale, path_in};
use fluentcms_core::proposal::ItemDiff;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::{ChangeSet, View};
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::visit::Visit;

pub fn routing_rule() -> Value {
    json!({"kind": "routing", "routing": {"then": "review"}})
}

/// Its two blank examples name a field of prose, one of Markdown if there is any.
pub fn content_rule(view: &View) -> Value {
    let prose_field = view
        .collections()
        .flat_map(|collection| &collection.content_type.fields)
        .filter(|field| field.leaf().is_some_and(|leaf| leaf.prose().is_some()))
        .min_by_key(|field| field.type_name != "markdown");
    let values = prose_field.map(|field| json!({&field.name: null}));
    json!({
        "kind": "style",
        "severity": "block",
        "examples": [{"passes": false, "values": values}, {"passes": true, "values": values}],
    })
}

/// A rule in the reviewer's words, whose failing example is what the set wrote and whose passing
/// one is what it replaced.
pub async fn lesson_of(visit: &Visit, set_id: &str) -> Result<Value, Failure> {
    let review = visit.engine.review(&visit.actor, set_id).await?;
    let reason = objection_to(visit, &review.change_set).await?;
    let mut rule = json!({"text": reason, "kind": "style", "severity": "block"});
    let [before, after] = review.sites();
    let Some((entry, field, locale)) = review
        .diffs(0)
        .find_map(|diff| longest_change(after, &diff))
    else {
        return Ok(rule);
    };
    let new = value_of(entry, &field, locale);
    let old = before
        .entry(&entry.id)
        .and_then(|old| value_of(old, &field, locale));
    let name = path_in(&field, locale.map(Locale::code));
    let published = match &old {
        Some(old) if parse_decimal(old).is_some() => json!({&name: old}),
        _ => Value::Null,
    };
    rule["scope"] = json!({"types": [entry.id.content_type], "fields": [field]});
    rule["examples"] = json!([
        {"passes": false, "values": {&name: new}, "before": published},
        {"passes": true, "values": {&name: old}, "before": published},
    ]);
    Ok(rule)
}

fn value_of(entry: &Entry, name: &str, locale: Option<&Locale>) -> Option<Value> {
    let Some(locale) = locale else {
        return entry.values.get(name).cloned();
    };
    let value = entry.value_in(entry.content_type.field(name)?, locale, Fallback::None)?;
    Some(value.into_owned())
}

/// Why the set was reverted, or else the last reason that a reviewer gave.
async fn objection_to(visit: &Visit, set: &ChangeSet) -> Result<Option<String>, Failure> {
    if let Some(undoing) = &set.undone_by {
        let revert = visit.engine.change_set(&visit.actor, undoing).await?;
        return Ok(Some(revert.rationale));
    }
    Ok(set
        .decisions
        .iter()
        .rev()
        .find_map(|decision| decision.reason.clone()))
}

/// The entry that a diff writes, and the field and locale that get the longest value.
fn longest_change<'a>(
    after: &'a Snapshot,
    diff: &ItemDiff,
) -> Option<(&'a Entry, String, Option<&'a Locale>)> {
    let id = diff.item.entry().filter(|id| id.is_content())?;
    let entry = after.entry(id)?;
    let longest = diff
        .changes
        .iter()
        .max_by_key(|change| change.after.to_string().len())?;
    let locale = longest.locale().and_then(|code| entry.locales().find(code));
    Some((entry, top_field(&longest.path).to_owned(), locale))
}
