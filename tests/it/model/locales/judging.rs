//! Holds a set that has just gone live to the promises.

use std::collections::{BTreeMap, BTreeSet};

use super::accounting::{assert_diff_has_all, assert_rows_hold};
use super::content::{BASE, Code, Field};
use super::delivery::{assert_changes, assert_delivers, assert_former_paths, count_cases};
use super::driver::{Deed, Driver, Plan};
use super::faults::Reach;
use super::site::Site;
use super::steps::{Author, Pick};
use super::sweeps::Past;
use crate::support::*;

impl Driver<'_> {
    pub async fn judge(&mut self, author: Author, id: &str, plan: Plan, is_reviewed: bool) {
        let steps = &plan.steps;
        let earlier_rows = std::mem::replace(&mut self.live, self.rows.live().await);
        assert_rows_hold(&self.live, &plan.after, steps);
        assert_eq!(
            plan.after.faults(Reach::Delivered),
            [""; 0],
            "after {steps:?}"
        );
        let review = self.review(id).await;
        assert_diff_has_all(&review, &earlier_rows, &self.live, &plan, self.tally);
        self.assert_routed(author, &plan.after, is_reviewed);

        let deed = Deed {
            id: id.to_owned(),
            before: self.site.clone(),
            after: self.with_provenance(author, &plan, is_reviewed).await,
            moved: plan.moved.clone(),
            is_undone: false,
        };
        let revision = self.history.len() as i64 + 2;
        for engine in [&self.engine, &self.follower] {
            let snapshot = engine.edition_at(revision).await.unwrap();
            assert_delivers(&snapshot, &deed.after);
            assert_former_paths(&snapshot, &deed, self.tally);
        }
        let (_, changes) = self
            .engine
            .locale_changes_since(revision - 1)
            .await
            .unwrap();
        assert_changes(&changes, &deed, self.tally);
        self.assert_lists_translations(&deed.after).await;

        count_cases(&deed.after, self.tally);
        self.count_statuses(&deed, &plan);
        for step in steps {
            self.tally.count(&format!("published: {step}"));
        }
        if !author.locales().is_empty() {
            self.tally
                .count("published: by an agent that is held to locales");
        }
        self.remember(deed).await;
    }

    /// By the site's rules, a title in the base and anything in German need no review.
    fn assert_routed(&self, author: Author, after: &Site, is_reviewed: bool) {
        let mut changed = BTreeMap::<(String, Code), Vec<Field>>::new();
        for (id, (field, code)) in self.site.changed_slots(after) {
            changed.entry((id, code)).or_default().push(field);
        }
        let only_updates =
            after.has_structure_of(&self.site) && after.pages.keys().eq(self.site.pages.keys());
        let needs_none = only_updates
            && changed.iter().all(|((_, code), fields)| {
                *code == "de" || (*code == BASE && *fields == [Field::Title])
            });
        assert!(is_reviewed || needs_none, "nobody reviewed {changed:?}");
        if !is_reviewed {
            let has_base = changed.keys().any(|(_, code)| *code == BASE);
            let place = if has_base {
                "the base"
            } else {
                "a translation"
            };
            self.tally
                .count(&format!("published: unreviewed, in {place}"));
        } else if author.is_agent()
            && only_updates
            && changed.values().all(|fields| *fields == [Field::Title])
        {
            self.tally
                .count("reviewed: a translation that a rule for the base would match");
        }
    }

    async fn with_provenance(&self, author: Author, plan: &Plan, is_reviewed: bool) -> Site {
        let snapshot = self.engine.published().await.unwrap();
        let mut after = plan.after.clone();
        for (id, page) in &mut after.pages {
            let origin = match &plan.moved {
                Some((from, to)) if to == id => from,
                _ => id,
            };
            let earlier = self.site.page(origin);
            let changed = earlier.changed_slots(page);
            page.unreviewed = if is_reviewed {
                &earlier.unreviewed - &changed
            } else {
                &earlier.unreviewed | &changed
            };
            if let Some(then) = &plan.returns_to {
                page.unreviewed.extend(&then.page(id).unreviewed & &changed);
            }
            let is_new = !self.site.pages.contains_key(origin);
            let is_more_than_translated = is_new || changed.iter().any(|slot| slot.1 == BASE);
            page.ai_involved =
                earlier.ai_involved || (author.is_agent() && is_more_than_translated);
            // What comes back may be an agent's, and the model does not keep who wrote a source.
            if plan.brings_back && is_more_than_translated {
                let stored = snapshot.item(&format!("entries/{id}").parse().unwrap());
                page.ai_involved |= stored.unwrap().provenance.ai_involved;
            }
        }
        after
    }

    /// In one locale after each publish, since earlier sources are slow to find.
    async fn assert_lists_translations(&self, site: &Site) {
        let code = Pick(self.history.len()).of(&site.codes()[1..]).unwrap();
        let mut expected = Vec::new();
        for (id, page) in &site.pages {
            for &field in Field::all_of(id)
                .iter()
                .filter(|it| site.localized.contains(it))
            {
                let slot = (field, code);
                let Some(status) = page.status(slot) else {
                    continue;
                };
                let before = (status == "outdated").then(|| &page.slots[&slot].made_from);
                let source = page.words((field, BASE));
                let name = site.name_of(field);
                expected.push(json!([id, name, status, source, before, page.words(slot)]));
            }
        }
        let listed = self
            .read("list_translations", json!({"locale": code, "limit": 200}))
            .await;
        assert_eq!(listed["total"], expected.len(), "translations into {code}");
        for (item, expected) in listed["items"].list().iter().zip(expected) {
            let id = format!("{}/{}", item["type"].text(), item["key"].text());
            let item = merged(item.clone(), json!({"id": id}));
            let members = ["id", "field", "status", "source", "source_before", "value"];
            assert_eq!(item.pick(&members), expected, "a translation into {code}");
        }
    }

    fn count_statuses(&self, deed: &Deed, plan: &Plan) {
        for (id, after) in &deed.after.pages {
            let before = deed.before.page(id);
            for &slot in after
                .slots
                .keys()
                .filter(|it| it.1 != BASE && deed.after.reads(**it))
            {
                let source = (slot.0, BASE);
                if before.slots.contains_key(&slot) && !deed.before.reads(slot) {
                    self.tally
                        .count("stored: a translation that came back to light");
                }
                if before.words(source) == after.words(source) {
                    continue;
                }
                let is_kept = before.slots.get(&slot) == after.slots.get(&slot);
                let is_rewrite = !plan.steps.contains("edits") && !plan.brings_back;
                let event = match (before.status(slot), after.status(slot)) {
                    (Some("current"), Some("outdated")) => "outdated by a source",
                    (Some("outdated"), Some("current")) if is_kept && plan.returns_to.is_some() => {
                        "current again by a revert"
                    }
                    (Some("current"), Some("current")) if is_rewrite => "kept current by a rewrite",
                    _ => continue,
                };
                self.tally.count(&format!("status: {event}"));
            }
        }
    }

    async fn remember(&mut self, deed: Deed) {
        if let Some((from, to)) = &deed.moved {
            self.past.retain(|past| past.id != *from);
            self.moves.push((from.clone(), to.clone()));
        }
        let changed = deed.before.changed_slots(&deed.after);
        for id in changed
            .into_iter()
            .map(|(id, _)| id)
            .collect::<BTreeSet<_>>()
        {
            if let Some(page) = deed.after.pages.get(&id) {
                self.past.push(Past {
                    version: self.version(&format!("entries/{id}")).await,
                    page: page.clone(),
                    moves: self.moves.len(),
                    id,
                });
            }
        }
        self.site = deed.after.clone();
        self.history.push(deed);
    }
}
