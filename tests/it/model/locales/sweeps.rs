//! The steps that take a set of their own: each is a call, and the site that it should leave.

use super::content::{
    BASE, Code, Field, LOCALE_LISTS, address, definition, locales_setting, parts,
};
use super::driver::{Driver, Plan};
use super::effects::repointed;
use super::site::{Page, Site, Text};
use super::steps::{Author, Pick, Sweep};
use crate::support::*;

const MOST_PAGES: usize = 8;

pub struct Call {
    pub tool: &'static str,
    pub arguments: Value,
    pub plan: Plan,
}

impl Call {
    fn new(tool: &'static str, arguments: Value, after: Site, step: &'static str) -> Self {
        Self {
            tool,
            arguments,
            plan: Plan::new(after, step),
        }
    }
}

/// A version that was once live.
#[derive(Clone)]
pub struct Past {
    pub id: String,
    pub version: i64,
    pub page: Page,
    /// How many moves there had been.
    pub moves: usize,
}

impl Driver<'_> {
    /// Nothing if there is nothing to choose.
    pub async fn call_for(&mut self, author: Author, sweep: Sweep, pick: Pick) -> Option<Call> {
        self.serial += 1;
        let site = &self.site;
        let id = pick.of(&site.pages.keys().collect::<Vec<_>>());
        match sweep {
            Sweep::Create(slug, code) => self.creation(author, slug, code, pick),
            Sweep::ToggleLocalized(field) => Some(self.toggle(field).await),
            Sweep::SetLocales(list) => Some(self.change_of_locales(list)),
            Sweep::Move => Some(self.move_of(id?)),
            Sweep::Delete | Sweep::Replace | Sweep::Unlink => self.delete(id?, sweep, pick).await,
            Sweep::Rename => {
                let after = site.renamed(&format!("name_{}", self.serial));
                let mut call = self.revision_to("tea", after, "a rename").await;
                call.arguments["definition"]["fields"][0]["renamed_from"] = json!(site.name);
                Some(call)
            }
            Sweep::Restore(only) => self.restore(only, pick),
            Sweep::Respell(code) => {
                let words = [["grey", "gray"], ["gray", "grey"]][pick.0 % 2];
                let arguments =
                    json!({"type": "story", "find": words[0], "replace": words[1], "locale": code});
                let after = site.respelled(code, words, author.is_agent());
                let step = match code {
                    BASE => "replaced text in the base",
                    _ => "replaced text in a translation",
                };
                Some(Call::new("replace_text", arguments, after, step))
            }
        }
    }

    pub fn creation(&self, author: Author, slug: &str, code: Code, pick: Pick) -> Option<Call> {
        let site = &self.site;
        if site.pages.len() >= MOST_PAGES || !site.codes().contains(&code) {
            return None;
        }
        let key = format!("k{}", self.serial);
        let mut page = Page::default();
        let mut values = json!({});
        for &field in Field::all_of(slug) {
            let words = match field {
                Field::Slug => json!(key),
                Field::Next | Field::Note if !pick.0.is_multiple_of(3) => continue,
                _ => site.new_words(field, self.serial, pick),
            };
            if words.is_null() {
                continue;
            }
            values[site.name_of(field)] = words.clone();
            let mut text = Text::source(words);
            let is_translation = code != BASE && site.localized.contains(&field);
            text.by_agent = is_translation && author.is_agent();
            page.put(
                (field, if is_translation { code } else { BASE }),
                Some(text),
            );
        }
        let mut after = site.clone();
        after.pages.insert(format!("{slug}/{key}"), page);
        let arguments = json!({"type": slug, "key": key, "values": values, "locale": code});
        let step = match code {
            BASE => "an entry in the base",
            _ => "an entry outside the base",
        };
        Some(Call::new("create_entry", arguments, after, step))
    }

    async fn revision_to(&self, slug: &str, after: Site, step: &'static str) -> Call {
        let arguments = json!({
            "slug": slug,
            "base_version": self.version(&format!("schema/{slug}")).await,
            "definition": definition(&after, slug),
        });
        Call::new("revise_content_type", arguments, after, step)
    }

    async fn toggle(&self, field: Field) -> Call {
        let mut after = self.site.clone();
        let mut step = "a field made shared";
        if !after.localized.remove(&field) {
            after.localized.insert(field);
            step = "a field made localised";
        }
        self.revision_to(field.type_slug(), after, step).await
    }

    fn change_of_locales(&self, list: usize) -> Call {
        let mut after = self.site.clone();
        after.locales = LOCALE_LISTS[list];
        let step = match after.locales.len().cmp(&self.site.locales.len()) {
            std::cmp::Ordering::Greater => "an added locale",
            std::cmp::Ordering::Less => "a removed locale",
            std::cmp::Ordering::Equal => "other fallbacks or another order",
        };
        let arguments = json!({"settings": {"locales": locales_setting(after.locales)}});
        Call::new("update_settings", arguments, after, step)
    }

    fn move_of(&self, from: &str) -> Call {
        let to = format!("{}/k{}", parts(from).0, self.serial);
        let arguments = merged(address(from), json!({"new_key": parts(&to).1}));
        let mut call = Call::new(
            "move_entry",
            arguments,
            self.site.moved(from, &to),
            "a move",
        );
        call.plan.moved = Some((from.to_owned(), to));
        call
    }

    async fn delete(&self, id: &str, sweep: Sweep, pick: Pick) -> Option<Call> {
        let mut others = self.site.ids_of(parts(id).0);
        others.retain(|other| other != id);
        // The last of a type stays, for the steps that follow.
        let heir = pick.next().of(&others)?;
        let mut arguments = address(id);
        arguments["base_version"] = json!(self.version(&format!("entries/{id}")).await);
        let (after, step) = match sweep {
            Sweep::Replace => {
                arguments["replace_with"] = json!(parts(&heir).1);
                (self.site.replaced(id, &heir), "a replacement")
            }
            Sweep::Unlink => {
                arguments["unlink"] = json!(true);
                (self.site.unlinked(id), "an unlinking")
            }
            _ => {
                let mut after = self.site.clone();
                after.pages.remove(id);
                (after, "a delete")
            }
        };
        Some(Call::new("delete_entry", arguments, after, step))
    }

    fn restore(&self, only: Option<Code>, pick: Pick) -> Option<Call> {
        if only.is_some_and(|code| !self.site.codes().contains(&code)) {
            return None;
        }
        let past = pick.of(&self.past)?;
        let last = self.past.iter().rfind(|other| other.id == past.id)?;
        let standing = match self.site.pages.get(&past.id) {
            Some(live) => live.clone(),
            None => self.after_later_moves(last),
        };
        let earlier = self.after_later_moves(&past);
        let after = self.site.restored(&past.id, &standing, &earlier, only);
        let arguments = merged(
            address(&past.id),
            json!({"version": past.version, "locale": only}),
        );
        let step = only.map_or("a whole restore", |_| "a restore of one locale");
        let mut call = Call::new("restore_entry", arguments, after, step);
        call.plan.brings_back = true;
        Some(call)
    }

    fn after_later_moves(&self, past: &Past) -> Page {
        let mut page = past.page.clone();
        for (from, to) in &self.moves[past.moves..] {
            let follow = |slot, words: &Value| repointed(slot, words, from, to);
            page = self.site.rewritten_page(&page, follow);
        }
        page
    }
}
