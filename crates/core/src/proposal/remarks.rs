//! What a reviewer is told of an item besides its changed values.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::diff::changes_for_review;
use super::{Change, Effect, ItemDiff, Proposal, field_changes};
use crate::entry::{Entry, TranslationStatus};
use crate::item::{EntryId, ItemId};
use crate::locale::Locale;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ReviewedItem {
    #[serde(flatten)]
    pub diff: ItemDiff,
    #[serde(flatten)]
    pub remarks: Remarks,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Remarks {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<ItemId>,
    /// How a moved entry differs from what it was under its old key.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Change>,
    /// Only on a delete, whose values the new key has but for its `edits`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<ItemId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced_by: Option<ItemId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<UrlChange>,
    /// For a type: the components whose changes are all that it has.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub follows: Vec<ItemId>,
    /// The same as `url`, by the code of each other locale than the base.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub urls: BTreeMap<String, UrlChange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub still_right: Vec<Confirmation>,
}

/// A translation that keeps its words, and is said to fit another source.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Confirmation {
    pub field: String,
    pub locale: String,
    /// As the set leaves it.
    pub source: Value,
    pub value: Value,
    /// `outdated` if the source has changed again since.
    pub status: Option<TranslationStatus>,
}

/// Where there are both, the first redirects to the second.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct UrlChange {
    pub before: Option<String>,
    pub after: Option<String>,
}

impl UrlChange {
    fn between(sides: [Option<&Entry>; 2], locale: Option<&Locale>) -> Option<Self> {
        let [before, after] = sides.map(|side| match locale {
            Some(locale) => side?.url_in(locale).map(str::to_owned),
            None => side?.url().map(str::to_owned),
        });
        (before != after).then_some(Self { before, after })
    }
}

impl Proposal {
    pub fn reviewed_item(&self, effect: &Effect) -> ReviewedItem {
        ReviewedItem {
            diff: self.diff(effect),
            remarks: self.remarks(&effect.item),
        }
    }

    pub fn remarks(&self, item: &ItemId) -> Remarks {
        match item {
            ItemId::Entry(id) => self.entry_remarks(id),
            ItemId::Schema(slug) => Remarks {
                follows: self.followed_components(slug),
                ..Remarks::default()
            },
            ItemId::Rule(_) => Remarks::default(),
        }
    }

    fn edits_in_move(&self, id: &EntryId) -> Vec<Change> {
        if self.moved_from(id).is_none() {
            return Vec::new();
        }
        let [before, after] = self.sides_across_move(id);
        changes_for_review(before, after)
    }

    fn entry_remarks(&self, id: &EntryId) -> Remarks {
        let moved_from = self.moved_from(id);
        let moved_to = self.succession.moves.get(id);
        let replaced_by = self.succession.replacement(id);
        // A move's change of address is told once, with the new key.
        let before = match moved_to {
            Some(_) => None,
            None => self.before.entry(moved_from.as_ref().unwrap_or(id)),
        };
        let after = self.after.entry(replaced_by.unwrap_or(id));
        let is_gone = self.after.entry(id).is_none();
        let sides = [before, after].map(|side| side.map(Arc::as_ref));
        let mut urls = BTreeMap::new();
        for locale in self.after.locales().others() {
            let change = UrlChange::between(sides, Some(locale));
            urls.extend(change.map(|change| (locale.code().to_owned(), change)));
        }
        Remarks {
            edits: self.edits_in_move(id),
            moved_from: moved_from.map(ItemId::Entry),
            moved_to: moved_to.filter(|_| is_gone).cloned().map(ItemId::Entry),
            replaced_by: replaced_by.cloned().map(ItemId::Entry),
            url: UrlChange::between(sides, None),
            follows: Vec::new(),
            urls,
            still_right: self.confirmations(id),
        }
    }

    fn confirmations(&self, id: &EntryId) -> Vec<Confirmation> {
        let [before, after] = self.sides_across_move(id);
        let Some(entry) = after.filter(|entry| !entry.locales().is_empty()) else {
            return Vec::new();
        };
        let mut confirmations = Vec::new();
        for change in field_changes(before, after) {
            if let Some(locale) = change.locale
                && change.before == change.after
                && !change.after.is_null()
            {
                confirmations.push(Confirmation {
                    field: change.field.name.clone(),
                    locale: locale.code().to_owned(),
                    source: entry
                        .values
                        .get(&change.field.name)
                        .cloned()
                        .unwrap_or_default(),
                    status: entry.translation_status(change.field, locale),
                    value: change.after.into_owned(),
                });
            }
        }
        confirmations
    }
}
