//! Each locale delivers, resolves and reports as changed what the model says.

use std::collections::BTreeSet;
use std::sync::Arc;

use fluentcms::core::address::Resolved;
use fluentcms::core::changes::LocaleChanges;
use fluentcms::core::snapshot::{Purpose, Snapshot};

use super::content::{BASE, Code, Field, parts};
use super::driver::Deed;
use super::site::Site;
use crate::model::tally::Tally;
use crate::support::*;

fn reader(snapshot: &Arc<Snapshot>, code: Code, purpose: Purpose) -> Arc<Snapshot> {
    snapshot.seen_in(Some(snapshot.locales().find(code).unwrap()), purpose)
}

/// At any depth.
fn without(mut value: Value, names: &[&str]) -> Value {
    if let Some(members) = value.as_object_mut() {
        members.retain(|name, _| !names.contains(&name.as_str()));
        for member in members.values_mut() {
            *member = without(member.take(), names);
        }
    }
    value
}

fn delivered(reader: &Snapshot, id: &str) -> Option<Value> {
    let (slug, key) = parts(id);
    let mut entries = reader.entries_of(reader.collection(slug).unwrap());
    let entry = entries.find(|entry| *entry.id.key == *key)?;
    let rendered = reader.rendered(entry).unwrap();
    let delivered = serde_json::from_slice(&rendered.json).unwrap();
    Some(without(delivered, &["version", "published_at"]))
}

fn answer(reader: &Snapshot, path: &str) -> Value {
    match reader.resolve(path) {
        Some(Resolved::Entry(entry, locale)) => {
            json!([entry.id.to_string(), locale.map(|locale| locale.code())])
        }
        Some(Resolved::Redirect { to, .. }) => json!(to),
        _ => Value::Null,
    }
}

/// The entry at a path and its locale, among these locales in order.
fn owner(site: &Site, path: &str, codes: &[Code]) -> Option<Value> {
    codes.iter().find_map(|code| {
        let mut ids = site.pages.keys();
        let id = ids.find(|id| site.url(id, code).as_deref() == Some(path))?;
        Some(json!([id, code]))
    })
}

pub fn assert_delivers(snapshot: &Arc<Snapshot>, site: &Site) {
    let plain = snapshot.seen_in(None, Purpose::PlainDelivery);
    for (id, page) in &site.pages {
        let expected = site.delivered(id, BASE, true);
        let expected = expected.map(|it| without(it, &["locale", "fallbacks", "alternates"]));
        assert_eq!(delivered(&plain, id), expected, "{id} with no locale");
        let (slug, key) = parts(id);
        let entry = snapshot.known_entry(slug, key).unwrap();
        for code in site.codes() {
            let lenient = reader(snapshot, code, Purpose::Delivery);
            let strict = reader(snapshot, code, Purpose::StrictDelivery);
            assert_eq!(
                delivered(&lenient, id),
                site.delivered(id, code, true),
                "{id} in {code}"
            );
            let own = site.delivered(id, code, false);
            assert_eq!(delivered(&strict, id), own, "{id} in {code} alone");
            if let Some(url) = site.url(id, code) {
                assert_eq!(answer(&lenient, &url), json!([id, code]), "{url} in {code}");
                let first = owner(site, &url, &site.codes());
                assert_eq!(answer(&plain, &url), json!(first), "{url}");
            }
            for &field in Field::all_of(id) {
                let slot = (field, code);
                let expected = page
                    .status(slot)
                    .filter(|_| code != BASE && site.reads(slot));
                let field = entry.content_type.field(&site.name_of(field)).unwrap();
                let status = entry.translation_status(field, lenient.locale().unwrap());
                assert_eq!(json!(status), json!(expected), "{slot:?} of {id}");
            }
        }
    }
}

/// A path that changes redirects within its locale, and a removed locale's lead to the base's.
pub fn assert_former_paths(snapshot: &Arc<Snapshot>, deed: &Deed, tally: &Tally) {
    let Deed { before, after, .. } = deed;
    for id in before.pages.keys() {
        let present = match &deed.moved {
            Some((from, to)) if from == id => to,
            _ => id,
        };
        for code in before.codes() {
            let Some(old) = before.url(id, code) else {
                continue;
            };
            if after.codes().contains(&code) {
                if let Some(new) = after.url(present, code)
                    && owner(after, &old, &[code]).is_none()
                {
                    let reader = reader(snapshot, code, Purpose::Delivery);
                    assert_eq!(answer(&reader, &old), new, "{old} in {code}");
                    if code != BASE {
                        tally.count("path: a former one in a translation");
                    }
                }
            } else if after.url(present, BASE).is_some() {
                // Another locale may have had the same path, for another entry.
                let plain = snapshot.seen_in(None, Purpose::PlainDelivery);
                assert_ne!(answer(&plain, &old), Value::Null, "{old} of {code}");
            }
        }
    }
}

/// The stored values that a locale's page is made of, with its tokens.
fn written<'a>(site: &'a Site, id: &str, code: Code) -> Vec<&'a Value> {
    let fields = Field::all_of(id)
        .iter()
        .filter(|_| site.exists(id, code, true));
    fields.map(|field| site.value(id, *field, code)).collect()
}

/// A locale must be named if its page reads differently, and may be if it is only made of other
/// words, as when a token follows a move.
pub fn assert_changes(changes: &[LocaleChanges], deed: &Deed, tally: &Tally) {
    let sides = [&deed.before, &deed.after];
    let ids: BTreeSet<&String> = sides.iter().flat_map(|site| site.pages.keys()).collect();
    let codes: BTreeSet<Code> = sides.iter().flat_map(|site| site.codes()).collect();
    for id in ids {
        let change = changes
            .iter()
            .find(|it| (&*it.changed.content_type, &*it.changed.key) == parts(id));
        let named = change.and_then(|it| it.locales.clone()).unwrap_or_default();
        for &code in &codes {
            let [old, new] = sides.map(|site| {
                let page = site.delivered(id, code, true)?;
                let own_fallbacks = page["fallbacks"].clone();
                Some((
                    without(page, &["provenance", "alternates", "fallbacks"]),
                    own_fallbacks,
                ))
            });
            let is_named = named.iter().any(|own| own == code);
            assert!(
                is_named || old == new,
                "{id} in {code} went from {old:?} to {new:?}"
            );
            let is_rewritten = written(sides[0], id, code) != written(sides[1], id, code);
            assert!(
                !is_named || old != new || is_rewritten,
                "{id} reads as before in {code}"
            );
        }
        if !named.is_empty() && named.len() < codes.len() {
            tally.count("changes: in only some locales");
        }
    }
}

pub fn count_cases(site: &Site, tally: &Tally) {
    for (id, page) in &site.pages {
        for code in site.codes() {
            if !site.exists(id, code, true) {
                tally.count("delivered: nothing in some locale");
                continue;
            }
            for &field in Field::all_of(id)
                .iter()
                .filter(|it| site.localized.contains(it))
            {
                let slot = site.slot_for(id, field, code, true);
                if slot.1 != code && slot.1 != BASE {
                    tally.count("delivered: a fallback that is not the base");
                }
                if slot.1 != code && page.unreviewed.contains(&slot) {
                    tally.count("delivered: an unreviewed fallback");
                }
                if !page.ai_involved && page.slots.get(&slot).is_some_and(|text| text.by_agent) {
                    tally.count("delivered: an agent's translation of a person's page");
                }
            }
        }
    }
}
