//! Turns what a post stores into the HTML that WordPress would show, and that into Markdown.

mod blocks;
mod paragraphs;
mod shortcodes;

use std::collections::BTreeSet;

use serde_json::Value;

use super::attachments::Library;
use super::catalogue::Catalogue;
use super::restrictions::JETPACK_ACCESS;
use super::wxr::Post;
use crate::export::Export;
use crate::html;
use crate::report::Cause;

/// An entry holds 1 MB, and markup is seldom more than this many times its text.
const HTML_BYTES: usize = 8 << 20;

/// Converts the texts of one post or term.
pub struct Bodies<'a, 'b> {
    catalogue: &'b Catalogue<'a>,
    library: &'b mut Library<'a>,
    /// The path of the page that shows them.
    page: Option<String>,
    /// A paywall in the body stops nobody.
    is_for_everybody: bool,
    /// What may still be put in for reusable blocks and galleries.
    room: usize,
    /// Each completes the sentence "It had …".
    dropped: BTreeSet<String>,
}

impl<'a, 'b> Bodies<'a, 'b> {
    pub fn new(
        catalogue: &'b Catalogue<'a>,
        library: &'b mut Library<'a>,
        page: Option<String>,
    ) -> Self {
        Self {
            catalogue,
            library,
            page,
            is_for_everybody: false,
            room: 1 << 20,
            dropped: BTreeSet::new(),
        }
    }

    pub fn of_post(&mut self, post: &Post) -> String {
        self.is_for_everybody = post.meta(JETPACK_ACCESS) == "everybody";
        let notes = footnotes(post.meta("footnotes"));
        self.convert(&format!("{}{notes}", post.content), &post.id)
    }

    pub fn of_html(&mut self, stored: &str) -> String {
        self.convert(stored, "")
    }

    fn convert(&mut self, stored: &str, post_id: &str) -> String {
        if stored.trim().is_empty() {
            return String::new();
        }
        if stored.len() > HTML_BYTES {
            self.note("a text of over 8 MB, all of which is left out");
            return String::new();
        }
        let is_classic = !stored.contains("<!-- wp:");
        let shown = self.without_comments(stored);
        let shown = self.with_shortcodes_expanded(&shown, post_id);
        let converted = html::to_markdown(&paragraphs::marked(&shown, is_classic));
        self.dropped.extend(converted.dropped);
        self.library
            .note_uses(&converted.markdown, self.page.as_deref());
        converted.markdown
    }

    fn note(&mut self, lost: impl Into<String>) {
        self.dropped.insert(lost.into());
    }

    /// Whether there is room for so much more, which it then takes.
    fn has_room_for(&mut self, bytes: usize) -> bool {
        let left = self.room.checked_sub(bytes);
        self.room = left.unwrap_or(0);
        if left.is_none() {
            self.note("over 1 MB of reusable blocks and galleries");
        }
        left.is_some()
    }

    pub fn report(self, item: &str, export: &mut Export) {
        if !self.dropped.is_empty() {
            let message = format!("It had {}.", Vec::from_iter(self.dropped).join("; "));
            export.skip(item, Cause::MarkupDropped, message);
        }
    }
}

/// The block editor keeps them in a custom field.
fn footnotes(stored: &str) -> String {
    let notes: Vec<Value> = serde_json::from_str(stored).unwrap_or_default();
    let notes = notes.iter().filter_map(|note| note["content"].as_str());
    let items: String = notes.map(|note| format!("<li>{note}</li>")).collect();
    if items.is_empty() {
        return items;
    }
    format!("<ol>{items}</ol>")
}
