//! The database's rows hold what the model does, and the diff shows each change to them.

use std::collections::{BTreeMap, BTreeSet};

use fluentcms::engine::SetReview;

use super::content::{BASE, CODES, Field};
use super::driver::Plan;
use super::site::{Site, Slot};
use crate::model::reading::{child, read};
use crate::model::replay::{Change, replay, segments};
use crate::model::rows::Documents;
use crate::model::tally::Tally;
use crate::support::*;

/// A slot's words, and all that is stored for it.
type Stored<'a> = (Value, &'a Value);

/// Also those that nothing reads. `types` has the definition and `site` the names.
fn stored_slots<'a>(
    rows: &'a Documents,
    item: &str,
    types: &Documents,
    site: &Site,
) -> BTreeMap<Slot, Stored<'a>> {
    let mut slots = BTreeMap::new();
    for (key, stored) in rows.get(item)["values"].as_object().into_iter().flatten() {
        let (id, code) = key.split_once('@').unwrap_or((key, BASE));
        let code = *CODES.iter().find(|known| **known == code).unwrap();
        let definition = child(types.type_of(item), id).unwrap();
        let mut fields = Field::all_of(item.trim_start_matches("entries/")).iter();
        let field = fields
            .find(|it| definition["name"] == site.name_of(**it))
            .unwrap();
        let words = read(definition, if code == BASE { stored } else { &stored[0] });
        slots.insert((*field, code), (words, stored));
    }
    slots
}

fn is_content(item: &str) -> bool {
    item.starts_with("entries/tea/") || item.starts_with("entries/story/")
}

/// So no step loses a translation, or changes a locale that it does not name.
pub fn assert_rows_hold(rows: &Documents, site: &Site, steps: &BTreeSet<&str>) {
    let items: Vec<&str> = rows.entries().filter(|item| is_content(item)).collect();
    let expected: Vec<String> = site
        .pages
        .keys()
        .map(|id| format!("entries/{id}"))
        .collect();
    assert_eq!(items, expected, "after {steps:?}");
    for (item, page) in items.into_iter().zip(site.pages.values()) {
        let stored = stored_slots(rows, item, rows, site);
        for slot in stored.keys().chain(page.slots.keys()) {
            let words = stored.get(slot).map_or(&Value::Null, |(words, _)| words);
            assert_eq!(
                words,
                page.words(*slot),
                "{slot:?} of {item}, after {steps:?}"
            );
        }
    }
}

pub fn assert_diff_has_all(
    review: &SetReview,
    before: &Documents,
    after: &Documents,
    plan: &Plan,
    tally: &Tally,
) {
    let site = &plan.after;
    let diff: Value = review.items(0).map(|item| json!(item)).collect();
    for item in before.changed_items(after) {
        let shown = diff.find("item", item);
        if !is_content(item) {
            assert_ne!(shown["changes"], json!([]), "{item} changed unseen");
            continue;
        }
        let old = stored_slots(before, item, after, site);
        let new = stored_slots(after, item, after, site);
        let mut changed: BTreeSet<&Slot> = old.keys().chain(new.keys()).collect();
        changed.retain(|slot| old.get(slot) != new.get(slot));
        for slot in changed {
            if !site.reads(*slot) {
                let may_carry = plan.returns_to.is_some() || before.has(item) != after.has(item);
                assert!(
                    may_carry,
                    "{slot:?} of {item} changed, and nothing reads it"
                );
                continue;
            }
            let name = site.name_of(slot.0);
            let changes = changes_in(shown, &name, slot.1);
            assert!(!changes.is_empty(), "{slot:?} changed unseen in {shown}");
            let [was, now] =
                [&old, &new].map(|side| side.get(slot).map_or(&Value::Null, |(words, _)| words));
            assert_eq!(replay(was, &changes, tally), *now, "{slot:?} in {shown}");
            if was == now {
                let source = site.pages[item.trim_start_matches("entries/")].words((slot.0, BASE));
                let confirmed = shown["still_right"].as_array().into_iter().flatten();
                let mut rows = confirmed.map(|it| it.pick(&["field", "locale", "source", "value"]));
                let expected = json!([name, slot.1, source, now]);
                assert!(
                    rows.any(|row| row == expected),
                    "{expected} is not in {shown}"
                );
            }
        }
    }
}

fn changes_in<'a>(shown: &'a Value, name: &str, code: &str) -> Vec<Change<'a>> {
    let mut changes = Vec::new();
    for change in shown["changes"].list() {
        let path = segments(change["path"].text());
        if path[0] == name && change["locale"].as_str().unwrap_or(BASE) == code {
            changes.push((path[1..].to_vec(), change));
        }
    }
    changes
}
