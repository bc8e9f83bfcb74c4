//! The JSON forms that several tools, plugins and the command line share.

use fluentcms_core::entry::Entry;
use fluentcms_core::finding::Finding;
use fluentcms_core::rules::Rule;
use fluentcms_engine::{Actor, ChangeSet, Engine};
use serde_json::{Value, json};

pub use super::views::InLocales;
use super::views::{Backtest, EntryView, RuleView, SetView, Written};

/// A set in short form, without its operations.
pub fn change_set(engine: &Engine, actor: &Actor, set: &ChangeSet) -> Value {
    json!(SetView::new(engine, actor, set))
}

/// What every write returns: the set, whatever `about` holds, and what to do now.
pub fn written(engine: &Engine, actor: &Actor, set: &ChangeSet, about: Value) -> Value {
    let mut reply = json!(Written::new(engine, actor, set));
    extend(&mut reply, about);
    reply
}

/// `total` counts the entries that would fail, and `items` are the first findings.
pub fn backtest(findings: &[Finding]) -> Value {
    json!(Backtest::new(findings))
}

pub fn rule(rule: &Rule, version: i64) -> Value {
    json!(RuleView::new(rule, version))
}

pub fn entry(entry: &Entry) -> Value {
    json!(EntryView::new(entry))
}

/// Adds the members of one object to another.
pub fn extend(object: &mut Value, more: Value) {
    if let Value::Object(object) = object
        && let Value::Object(more) = more
    {
        object.extend(more);
    }
}
