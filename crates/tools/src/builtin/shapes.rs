//! The JSON forms that several tools, and the command line, share.

use fluentcms_core::entry::Entry;
use fluentcms_core::finding::Finding;
use fluentcms_core::rules::Rule;
use fluentcms_engine::{Actor, ChangeSet, CurrentType, Decision, Engine};
use serde_json::{Value, json};

use super::paging::{PAGE_BYTES, Paging, shorten};

/// A set in short form, without its operations.
pub fn change_set(engine: &Engine, actor: &Actor, set: &ChangeSet) -> Value {
    let decision = |each: &Decision| json!({"by": each.by, "decision": each.decision, "reason": each.reason, "at": each.at});
    let set = set.shown_to(actor);
    json!({
        "id": set.id,
        "url": set.url(engine),
        "state": set.state,
        "rationale": set.rationale,
        "sources": set.sources,
        "session_id": set.session_id,
        "initiator": set.initiator,
        "created_at": set.created_at,
        "digest": set.digest,
        "decisions": set.decisions.iter().map(decision).collect::<Value>(),
        "operation_count": set.operation_count,
        "reverts": set.reverts,
        "publish_at": set.publish_at,
    })
}

/// A set as it stands beside other things in a reply.
pub(super) fn brief_change_set(engine: &Engine, actor: &Actor, set: &ChangeSet) -> Value {
    shorten(
        change_set(engine, actor, set),
        PAGE_BYTES / 2,
        "get_change_set gives it whole.",
    )
}

/// What every write returns: the set, whatever `about` holds, and what to do now.
pub fn written(engine: &Engine, actor: &Actor, set: &ChangeSet, about: Value) -> Value {
    let mut reply = json!({"change_set": brief_change_set(engine, actor, set), "warnings": [], "next": set.state.advice()});
    extend(&mut reply, about);
    reply
}

/// Puts what the rules say of a write into its reply.
pub(super) fn warn(reply: &mut Value, findings: &[Finding]) {
    reply["warnings"] = first_findings(findings, PAGE_BYTES / 4);
    let blocking = findings.iter().filter(|finding| finding.blocks()).count();
    if blocking > 0 {
        reply["next"] = json!(format!(
            "Stored, but the set's checks will fail: fix the {blocking} `warnings` whose severity is `block` by writing again. \
             get_change_set_checks lists them all."
        ));
    }
}

/// As many findings as fit, and at least one.
pub(super) fn first_findings(findings: &[Finding], bytes: usize) -> Value {
    Paging::default()
        .take_from(0, bytes, findings.iter().map(|finding| json!(finding)))
        .items
        .into()
}

/// `total` counts the entries that would fail, and `items` are the first findings.
pub fn backtest(findings: &[Finding]) -> Value {
    let total = findings.chunk_by(|a, b| a.item == b.item).count();
    json!({"total": total, "items": first_findings(findings, PAGE_BYTES / 2)})
}

pub fn rule(rule: &Rule, version: i64) -> Value {
    let mut shape = json!({"key": rule.key, "version": version, "enforced": rule.is_enforced()});
    extend(&mut shape, json!(rule.definition));
    shape
}

/// Adds the members of one object to another.
pub fn extend(object: &mut Value, more: Value) {
    if let (Value::Object(object), Value::Object(more)) = (object, more) {
        object.extend(more);
    }
}

pub fn entry(entry: &Entry) -> Value {
    let mut shape = json!({"type": entry.id.content_type, "key": entry.id.key, "version": entry.version(), "values": entry.values});
    if entry.content_type.entity {
        let facts = entry
            .content_type
            .fields
            .iter()
            .filter_map(|field| Some((field.name.clone(), json!(entry.fact(field)?))));
        shape["facts"] = facts.collect::<serde_json::Map<_, _>>().into();
    }
    shape
}

pub(super) fn type_summary(current: &CurrentType) -> Value {
    let Some(content_type) = current.version.schema() else {
        return Value::Null;
    };
    json!({
        "id": content_type.id,
        "slug": content_type.slug,
        "name": content_type.name,
        "version": current.version.number,
        "entity": content_type.entity,
        "published_version": current.published_version,
        "proposed_in": current.proposed_in,
    })
}

pub(super) fn content_type(current: &CurrentType) -> Value {
    let definition = current
        .version
        .schema()
        .map(|content_type| content_type.definition())
        .unwrap_or_default();
    let mut whole = type_summary(current);
    extend(
        &mut whole,
        json!({"fields": definition["fields"], "definition": definition}),
    );
    whole
}
