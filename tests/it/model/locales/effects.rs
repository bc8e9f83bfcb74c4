//! What a move, an unlinking, a rename, a replacement of text, a restore and a revert should do.

use super::content::{BASE, Code, Field, parts};
use super::rendering::{Piece, as_text, quoted_field, referred};
use super::site::{Page, Site, Slot, Text};
use crate::support::*;

fn with_pieces(body: &Value, rewrite: impl Fn(&Piece) -> Option<String>) -> Value {
    let pieces = Piece::all(body.text()).map(|it| rewrite(&it).unwrap_or_else(|| it.written()));
    pieces.collect::<Vec<_>>().join(" ").into()
}

/// A value of `next` or `seo` with another key, or with none.
fn with_reference(words: &Value, key: Option<&str>) -> Value {
    let Some(mut members) = words.as_object().cloned() else {
        return json!(key);
    };
    match key {
        Some(key) => members.insert("tea".to_owned(), key.into()),
        None => members.remove("tea"),
    };
    members.into()
}

pub fn repointed((field, _): Slot, words: &Value, from: &str, to: &str) -> Value {
    if referred(field, words).as_deref() == Some(from) {
        return with_reference(words, Some(parts(to).1));
    }
    if field != Field::Body {
        return words.clone();
    }
    with_pieces(words, |piece| match *piece {
        Piece::Token(id, name) if id == from => Some(Piece::Token(to, name).written()),
        Piece::Link(id) if id == from => Some(Piece::Link(to).written()),
        _ => None,
    })
}

impl Site {
    /// Rewrites source and translations alike, so that each stays as current as it was.
    pub fn rewritten_page(&self, page: &Page, rewrite: impl Fn(Slot, &Value) -> Value) -> Page {
        let mut next = page.clone();
        for (&slot, text) in page.slots.iter().filter(|(slot, _)| self.reads(**slot)) {
            let mut text = text.clone();
            text.words = rewrite(slot, &text.words);
            let source = page.words((slot.0, BASE));
            if slot.1 != BASE && !source.is_null() && text.made_from == *source {
                text.made_from = rewrite((slot.0, BASE), source);
            }
            next.put(slot, Some(text).filter(|text| !text.words.is_null()));
        }
        next
    }

    fn rewritten(&self, rewrite: impl Fn(Slot, &Value) -> Value) -> Self {
        let mut next = self.clone();
        for page in next.pages.values_mut() {
            *page = self.rewritten_page(page, &rewrite);
        }
        next
    }

    pub fn moved(&self, from: &str, to: &str) -> Self {
        let mut next = self.rewritten(|slot, words| repointed(slot, words, from, to));
        let page = next.pages.remove(from).unwrap();
        next.pages.insert(to.to_owned(), page);
        next
    }

    pub fn replaced(&self, gone: &str, heir: &str) -> Self {
        let mut next = self.rewritten(|slot, words| repointed(slot, words, gone, heir));
        next.pages.remove(gone);
        next
    }

    /// A token becomes what it read as in its own slot's locale.
    pub fn unlinked(&self, gone: &str) -> Self {
        let mut next = self.rewritten(|(field, code), words| {
            if referred(field, words).as_deref() == Some(gone) {
                return with_reference(words, None);
            }
            if field != Field::Body {
                return words.clone();
            }
            with_pieces(words, |piece| match *piece {
                Piece::Token(id, name) if id == gone => {
                    Some(as_text(self.value(id, quoted_field(name), code)))
                }
                Piece::Link(id) if id == gone => Some("See".to_owned()),
                _ => None,
            })
        });
        next.pages.remove(gone);
        next
    }

    pub fn renamed(&self, new: &str) -> Self {
        let mut next = self.rewritten(|(field, _), words| match field {
            Field::Body => with_pieces(words, |piece| match *piece {
                Piece::Token(id, old) if old == self.name => Some(Piece::Token(id, new).written()),
                _ => None,
            }),
            _ => words.clone(),
        });
        next.name = new.to_owned();
        next
    }

    /// In the stories' own text of one locale. Nobody has read a source, so none is recorded.
    pub fn respelled(&self, code: Code, [old, new]: [&str; 2], by_agent: bool) -> Self {
        let mut next = self.clone();
        let stories = next
            .pages
            .iter_mut()
            .filter(|(id, _)| parts(id).0 == "story");
        for (&slot, text) in stories.flat_map(|(_, page)| &mut page.slots) {
            let written = text.words.to_string();
            if slot.1 == code && self.reads(slot) && written.contains(old) {
                text.words = written.replace(old, new).parse().unwrap();
                text.by_agent |= by_agent && code != BASE;
            }
        }
        next
    }

    /// `standing` is how the entry is, or last was.
    pub fn restored(&self, id: &str, standing: &Page, earlier: &Page, only: Option<Code>) -> Self {
        let mut page = standing.clone();
        for slot in standing.changed_slots(earlier) {
            if self.reads(slot) && only.is_none_or(|code| code == slot.1) {
                page.put(slot, earlier.slots.get(&slot).cloned());
            }
        }
        let mut next = self.clone();
        next.pages.insert(id.to_owned(), page.clone());
        if !next.exists_somewhere(id) {
            // A field that is required, and empty in that version, keeps its present value.
            let slot = (Field::all_of(id)[0], BASE);
            if !page.slots.contains_key(&slot) {
                page.put(slot, standing.slots.get(&slot).cloned());
            }
            next.pages.insert(id.to_owned(), page);
        }
        next
    }

    /// Undoes the step from `before` to `after`, which created, deleted and renamed nothing.
    pub fn undone(&self, before: &Self, after: &Self, overwrites: bool) -> Self {
        let mut next = self.clone();
        if before.locales != after.locales && (overwrites || self.locales == after.locales) {
            next.locales = before.locales;
        }
        next.localized.extend(&before.localized - &after.localized);
        next.localized = &next.localized - &(&after.localized - &before.localized);
        for (id, slot) in before.changed_slots(after) {
            let text_in =
                |site: &Self| -> Option<Text> { site.pages[&id].slots.get(&slot).cloned() };
            if overwrites || text_in(self) == text_in(after) {
                next.pages.get_mut(&id).unwrap().put(slot, text_in(before));
            }
        }
        next
    }
}
