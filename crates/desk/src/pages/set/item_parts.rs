//! What an item has on a card and in a table alike: its title, its preview and its anchor.

use fluentcms_core::hidden::Class;
use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::media::key_in_url;
use maud::{Markup, html};
use sha2::{Digest, Sha256};

use super::Reading;
use crate::show::{text, urls};

impl Reading<'_> {
    pub(super) fn title(&self, item: &ItemId) -> Markup {
        match item {
            ItemId::Schema(slug) => html! { "Content type " (slug) },
            ItemId::Rule(key) => html! { "Rule " (text::inline(key)) },
            ItemId::Entry(id) if id.class() == Class::Settings => html! { "Site settings" },
            ItemId::Entry(id) if id.class() == Class::Component => {
                html! { "Component " (text::inline(&id.key)) }
            }
            ItemId::Entry(id) if id.class() == Class::Redirect => html! {
                "Redirect from " (text::inline(self.entry_title(id).as_deref().unwrap_or(&id.key)))
            },
            ItemId::Entry(id) => html! {
                @if let Some(title) = self.entry_title(id) { (text::inline(&title)) " " }
                span.address { (text::inline(&id.to_string())) }
            },
        }
    }

    /// Absent where the address says as much.
    fn entry_title(&self, id: &EntryId) -> Option<String> {
        if id.is_media() {
            return None;
        }
        let [before, after] = self.review.sites();
        let title = match after.entry(id) {
            Some(entry) => after.title(entry),
            None => before.title(before.entry(id)?),
        };
        (title != *id.key).then_some(title)
    }

    /// `code` is that of the locale to see it in, unless that is the base.
    pub(super) fn preview_link(&self, item: &ItemId, code: Option<&str>) -> Markup {
        let mut url = self.preview_url(item);
        if let Some(code) = code {
            url = url.and_then(|url| urls::web_in(&url, code));
        }
        let Some(url) = url else {
            return html! {};
        };
        html! {
            a href=(url) target="_blank" rel="noopener noreferrer" data-item-key="p" { "Preview" }
        }
    }

    /// From the type as published, so that a set cannot choose where its reviewer is sent.
    fn preview_url(&self, item: &ItemId) -> Option<String> {
        let id = item.entry()?;
        let [before, after] = self.review.sites();
        if !self.set.state.is_undecided() || after.entry(id).is_none() {
            return None;
        }
        let pattern = before
            .content_type(&id.content_type)?
            .preview_url
            .as_ref()?;
        let url = pattern
            .replace("{key}", &key_in_url(&id.key))
            .replace("{change_set}", &self.set.id);
        urls::web(&url)
    }
}

/// The id of the item's card or row.
pub fn anchor(item: &ItemId) -> String {
    let hash = Sha256::digest(item.to_string());
    format!("item-{}", hex::encode(&hash[..6]))
}
