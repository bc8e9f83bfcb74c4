//! Confirming a fact, or giving it a source, in its row of the list.

use fluentcms_core::entry::{Fact, Patch};
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{ChangeSet, EntryWrite, Expected, FactStatus, ListedFact};
use jiff::Timestamp;
use maud::{Markup, html};
use serde_json::{Map, Value, json};

use crate::failure::Failure;
use crate::fields::Fields;
use crate::once;
use crate::show::text;
use crate::visit::Visit;

/// Not `source`, which would become the source of the whole draft.
const SOURCE: &str = "fact_source";
const UNTIL: &str = "valid_until";

pub fn form(visit: &Visit, listed: &ListedFact, status: FactStatus, sent: &Fields) -> Markup {
    let address = [
        ("type", listed.content_type),
        ("key", listed.key),
        ("field", listed.field),
    ];
    let is_sent = address.iter().all(|(name, part)| sent.raw(name) == *part);
    let typed = |name: &str| sent.get(name).filter(|_| is_sent);
    let name = text::flat(&format!("{} of {}", listed.field, listed.key));
    html! {
        form.row.tight.bottom method="post" {
            (once::mark())
            @for (name, part) in address { input type="hidden" name=(name) value=(part); }
            input type="hidden" name="seen" value=(digest(listed.value, listed.fact));
            @if let Some(draft) = &visit.draft { input type="hidden" name="draft" value=(draft.id); }
            @if status == FactStatus::Unsourced {
                input.source name=(SOURCE) value=[typed(SOURCE)] required maxlength="2000"
                    dir="auto" placeholder="Where is it from?" aria-label={ "Source for " (name) };
                button { "Save" }
            } @else {
                @if has_expired(listed.fact) {
                    label.field {
                        span { "Valid until" span.offscreen { ", for " (name) } }
                        input type="date" name=(UNTIL) value=[typed(UNTIL)] required
                            max="9999-01-01";
                    }
                }
                button { "Confirm" }
            }
        }
    }
}

pub async fn save(
    visit: &Visit,
    fields: &Fields,
    status: FactStatus,
) -> Result<ChangeSet, Failure> {
    let slug = fields.raw("type");
    let name = fields.raw("field");
    let view = visit.view().await?;
    let entry = view.entry(slug, fields.raw("key")).map_err(|_| stale())?;
    let field = view.field(slug, name).map_err(|_| stale())?;
    let value = entry.values.get(name).ok_or_else(stale)?;
    let fact = entry.fact(field);
    if digest(value, fact) != fields.raw("seen") {
        return Err(stale().into());
    }
    let (record, purpose) = match status {
        FactStatus::Stale => (confirmed(fact, fields)?, "Confirm facts"),
        FactStatus::Unsourced => (sourced(fields)?, "Give facts their sources"),
    };
    let write = EntryWrite {
        key: entry.id.key.to_string(),
        expected: Expected::Version(entry.version()),
        patch: Patch {
            facts: Map::from_iter([(name.to_owned(), record)]),
            ..Patch::default()
        },
    };
    let target = visit.target(fields, purpose);
    let writing = visit.engine.write_entry(&visit.actor, &target, slug, write);
    Ok(writing.await?.change_set)
}

/// It names the time and the source, or they would be those of the draft, however old that is.
fn confirmed(fact: Option<&Fact>, fields: &Fields) -> Result<Value, Fault> {
    let source = fact.and_then(|fact| fact.source.as_deref());
    let mut record = json!({"verified_at": format!("{:.0}", Timestamp::now()), "source": source});
    if !has_expired(fact) {
        return Ok(record);
    }
    let renewed = Fact {
        valid_until: fields.get(UNTIL).map(str::to_owned),
        ..Fact::default()
    };
    if renewed.valid_until.is_none() || has_expired(Some(&renewed)) {
        let message = "This fact is past its date, so it stays stale until it has a later one. \
                       Choose a day that has not passed.";
        return Err(Fault::of(Code::ArgumentInvalid, message));
    }
    record[UNTIL] = json!(renewed.valid_until);
    Ok(record)
}

fn sourced(fields: &Fields) -> Result<Value, Fault> {
    match fields.get(SOURCE) {
        Some(source) => Ok(json!({"source": source})),
        None => Err(Fault::of(Code::ArgumentMissing, "Say where it is from.")),
    }
}

fn has_expired(fact: Option<&Fact>) -> bool {
    fact.is_some_and(|fact| fact.has_expired(Timestamp::now()))
}

/// Nobody vouches for a value that they have not seen.
fn digest(value: &Value, fact: Option<&Fact>) -> String {
    Fields::default().digest(&[json!([value, fact]).to_string().as_bytes()])
}

fn stale() -> Fault {
    let message = "That fact has changed since the list was loaded, so nothing was saved. This is \
                   the list as it is now.";
    Fault::of(Code::VersionConflict, message)
}
