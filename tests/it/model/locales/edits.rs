//! Writes to single slots, which wait in their author's set while others publish.

use std::collections::{BTreeMap, BTreeSet};

use super::content::{BASE, Code, Field, address, parts};
use super::driver::Driver;
use super::rendering::Piece;
use super::site::{Site, Slot, Text};
use super::steps::{Action, Author, Edit, Pick};
use crate::support::*;

/// With those of the first stories, so that they often meet.
const SLUGS: &[&str] = &["a", "b", "k3", "k4"];

/// An undecided set.
#[derive(Default)]
pub struct Pending {
    pub id: String,
    pub changes: BTreeMap<(String, Slot), Change>,
    /// The site at its first write.
    pub begun_on: Option<Site>,
    /// The site and the digest when it was approved.
    pub approval: Option<(Site, Value)>,
}

pub struct Change {
    was: Option<Text>,
    now: Option<Text>,
    /// Its name in the tally.
    pub step: &'static str,
}

impl Pending {
    pub fn applied_to(&self, site: &Site) -> Site {
        let mut next = site.clone();
        for ((id, slot), change) in &self.changes {
            next.pages
                .get_mut(id)
                .unwrap()
                .put(*slot, change.now.clone());
        }
        next
    }

    /// The slots that another set has given something else meanwhile.
    pub fn contested(&self, site: &Site) -> BTreeSet<(String, Slot)> {
        let mut contested = BTreeSet::new();
        for ((id, slot), change) in &self.changes {
            let live = site.pages[id].slots.get(slot);
            if live != change.was.as_ref() && live != change.now.as_ref() {
                contested.insert((id.clone(), *slot));
            }
        }
        contested
    }

    /// The changes whose entry has gone, or whose slot is no longer read.
    pub fn stranded(&self, site: &Site) -> impl Iterator<Item = &Change> {
        let all = self.changes.iter();
        all.filter(|((id, slot), _)| !site.pages.contains_key(id) || !site.reads(*slot))
            .map(|(_, change)| change)
    }

    /// A write names the present version, so all its entry's changes then build on that.
    fn rebase(&mut self, site: &Site, entry: &str) {
        self.changes.retain(|(id, slot), change| {
            if id == entry {
                change.was = site.pages[id].slots.get(slot).cloned();
            }
            change.was != change.now
        });
    }
}

impl Change {
    pub fn writes_words(&self) -> bool {
        self.now.is_some()
    }
}

/// One call, with what it should put into slots of one entry.
struct Write {
    tool: &'static str,
    arguments: Value,
    texts: BTreeMap<Slot, Option<Text>>,
    step: &'static str,
}

impl Site {
    pub fn ids_of(&self, slug: &str) -> Vec<String> {
        let ids = self.pages.keys().filter(|id| parts(id).0 == slug);
        ids.cloned().collect()
    }

    pub fn new_words(&self, field: Field, serial: usize, pick: Pick) -> Value {
        let tea = pick.of(&self.ids_of("tea"));
        let story = pick.next().of(&self.ids_of("story"));
        let key = |id: &Option<String>| id.as_deref().map(|id| parts(id).1.to_owned());
        let words = format!("Text{serial} {}", ["grey", "gray"][serial % 2]);
        match field {
            Field::Name | Field::Title | Field::Note => json!(words),
            Field::Price => json!(serial),
            Field::Slug => json!(pick.of(SLUGS)),
            Field::Next => json!(key(&story)),
            Field::Seo => match key(&tea).filter(|_| !pick.0.is_multiple_of(3)) {
                Some(tea) => json!({"summary": words, "tea": tea}),
                None => json!({"summary": words}),
            },
            Field::Body => {
                let mut pieces = vec![words];
                if let Some(tea) = &tea {
                    let name = [&*self.name, &self.name, "price"][pick.0 % 3];
                    pieces.push(Piece::Token(tea, name).written());
                }
                if let Some(story) = story.filter(|_| pick.0 % 5 < 2) {
                    pieces.push(Piece::Link(&story).written());
                }
                json!(pieces.join(" "))
            }
        }
    }

    fn translations_in(&self, code: Code) -> Vec<(String, Slot)> {
        let mut found = Vec::new();
        for (id, page) in &self.pages {
            let slots = page
                .slots
                .keys()
                .filter(|it| it.1 == code && self.reads(**it));
            found.extend(slots.map(|slot| (id.clone(), *slot)));
        }
        found.retain(|_| code != BASE);
        found
    }
}

impl Driver<'_> {
    pub async fn edit(&mut self, author: Author, edit: Edit) {
        let view = self.sets[&author].applied_to(&self.site);
        self.serial += 1;
        let Some((id, write)) = self.write_for(author, edit, &view) else {
            return;
        };
        let mut next = view.clone();
        for (slot, text) in &write.texts {
            next.pages.get_mut(&id).unwrap().put(*slot, text.clone());
        }
        let is_idle = next == view;
        if is_idle && !author.may_write(edit.code) {
            return;
        }
        let mut contested = self.sets[&author].contested(&self.site);
        contested.retain(|(own, slot)| *own == id && !write.texts.contains_key(slot));
        let reasons = [
            ("locale_unknown", !view.codes().contains(&edit.code)),
            (
                "field_not_localized",
                write.texts.keys().any(|it| !view.reads(*it)),
            ),
            ("value_missing", !next.exists_somewhere(&id)),
            ("version_conflict", !contested.is_empty()),
            ("agent_scope_denied", !author.may_write(edit.code)),
        ];

        let set_id = self.sets[&author].id.clone();
        let digest = self.digest(&set_id).await;
        let version = self.version(&format!("entries/{id}")).await;
        let place = merged(address(&id), json!({"base_version": version}));
        let mut arguments = merged(place, write.arguments);
        // The base may be named or left out.
        if edit.code != BASE || edit.pick.0.is_multiple_of(2) {
            arguments["locale"] = json!(edit.code);
        }
        let refusal = self.call(author, &set_id, write.tool, &arguments).await;
        let is_expected = match &refusal {
            Some(code) => reasons.contains(&(code, true)),
            None => reasons.iter().all(|(_, holds)| !holds),
        };
        assert!(
            is_expected,
            "{arguments} gave {refusal:?}, with {reasons:?}"
        );
        if let Some(code) = refusal {
            if code == "agent_scope_denied" && edit.code != BASE {
                self.tally
                    .count("refused: a translation outside the agent's locales");
            }
            return;
        }
        if !is_idle {
            assert_ne!(
                self.digest(&set_id).await,
                digest,
                "{arguments} left the digest"
            );
        }
        let set = self.sets.get_mut(&author).unwrap();
        set.begun_on.get_or_insert(self.site.clone());
        for (slot, now) in write.texts {
            let step = write.step;
            set.changes.insert(
                (id.clone(), slot),
                Change {
                    was: None,
                    now,
                    step,
                },
            );
        }
        set.rebase(&self.site, &id);
    }

    fn write_for(&self, author: Author, edit: Edit, view: &Site) -> Option<(String, Write)> {
        match edit.action {
            Action::Confirm => return confirmation(view, edit),
            Action::ClearLocale => return clearing_of_locale(view, edit),
            _ => {}
        }
        // Few entries, so that sets often meet in one.
        let ids = view.ids_of(edit.field.type_slug());
        let id = edit.pick.of(&ids[..ids.len().min(1 + edit.pick.0 / 100)])?;
        let slot = (edit.field, edit.code);
        let page = &view.pages[&id];
        let source = page.words((edit.field, BASE));
        let standing = page.slots.get(&slot);
        let words = match edit.action {
            Action::SameWords if edit.code == BASE => return None,
            Action::SameWords => standing.map_or(source, |text| &text.words).clone(),
            Action::Clear if edit.field == Field::Price => return None,
            Action::Clear => Value::Null,
            _ => view.new_words(edit.field, self.serial, edit.pick.next()),
        };
        // A shared value may be repeated in any locale, as long as it does not change.
        if !view.reads(slot) && (words == *source || words.is_null()) {
            return None;
        }
        let mut earlier = standing
            .into_iter()
            .chain(self.site.pages[&id].slots.get(&slot));
        let text = match earlier.find(|text| text.words == words) {
            _ if words.is_null() => None,
            Some(same) => Some(same.clone()),
            None if edit.code == BASE => Some(Text::source(words.clone())),
            None => Some(Text {
                words: words.clone(),
                made_from: source.clone(),
                by_agent: author.is_agent() || standing.is_some_and(|text| text.by_agent),
            }),
        };
        let step = match (edit.field, edit.code) {
            _ if words.is_null() => "a clear",
            (Field::Price, _) => "a fact",
            (field, _) if !view.localized.contains(&field) => "a shared value",
            (_, BASE) => "a source",
            (Field::Seo, _) => "a nested translation",
            _ => "a translation",
        };
        let write = Write {
            tool: "update_entry",
            arguments: json!({"values": {view.name_of(edit.field): words}}),
            texts: BTreeMap::from([(slot, text)]),
            step,
        };
        Some((id, write))
    }
}

fn confirmation(view: &Site, edit: Edit) -> Option<(String, Write)> {
    let mut outdated = view.translations_in(edit.code);
    outdated.retain(|(id, slot)| view.pages[id].status(*slot) == Some("outdated"));
    let (id, slot) = edit.pick.of(&outdated)?;
    let mut text = view.pages[&id].slots[&slot].clone();
    text.made_from = view.pages[&id].words((slot.0, BASE)).clone();
    let write = Write {
        tool: "update_entry",
        arguments: json!({"still_right": [view.name_of(slot.0)]}),
        texts: BTreeMap::from([(slot, Some(text))]),
        step: "a confirmation",
    };
    Some((id, write))
}

fn clearing_of_locale(view: &Site, edit: Edit) -> Option<(String, Write)> {
    let (id, _) = edit.pick.of(&view.translations_in(edit.code))?;
    let slots = Field::all_of(&id).iter().map(|field| (*field, edit.code));
    let write = Write {
        tool: "delete_entry",
        arguments: json!({}),
        texts: slots
            .filter(|it| view.reads(*it))
            .map(|it| (it, None))
            .collect(),
        step: "a locale's values taken away",
    };
    Some((id, write))
}
