//! Entries and Markdown as plain words.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::Value;

use super::{Prose, Resolver};
use crate::entry::Entry;
use crate::fault::clip;
use crate::html::Shown;
use crate::schema::Field;
use crate::snapshot::{Purpose, Snapshot};

impl Prose {
    /// The text without its markup, be that Markdown or HTML.
    pub fn words(self, text: &str) -> String {
        if self == Self::Plain {
            return text.to_owned();
        }
        let mut shown = Shown::default();
        // A block's tags may go over several lines, each of which is an event.
        let mut block = String::new();
        let mut has_inline_html = false;
        for event in Parser::new_ext(text, Options::ENABLE_TABLES) {
            match event {
                Event::Text(text) | Event::Code(text) => shown.text(&text),
                Event::InlineHtml(html) => {
                    shown.html(&html);
                    has_inline_html = true;
                }
                Event::Html(line) => block += &line,
                Event::End(TagEnd::HtmlBlock) => {
                    shown.html(&std::mem::take(&mut block));
                    shown.gap();
                }
                Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. })
                | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {}
                Event::End(_) => {
                    if std::mem::take(&mut has_inline_html) {
                        shown.close_all();
                    }
                    shown.text("\n");
                }
                Event::SoftBreak | Event::HardBreak => shown.text("\n"),
                _ => shown.gap(),
            }
        }
        shown.into_text()
    }
}

impl Entry {
    /// The field that the settings name. Otherwise its public text called `title` or `name`, or
    /// else its first.
    pub fn title_field(&self) -> Option<&Field> {
        if let Some(name) = &self.settings.title {
            return self.content_type.field(name).filter(|field| !field.private);
        }
        let mut texts = self.content_type.fields.iter().filter(|field| {
            field.type_name == "text" && !field.private && self.has_value_somewhere(field)
        });
        let first = texts.clone().next();
        texts.find(|field| is_title(&field.name)).or(first)
    }

    fn has_value_somewhere(&self, field: &Field) -> bool {
        let mut others = self.locales().others().iter();
        self.values.contains_key(&field.name)
            || (field.is_localized() && others.any(|locale| self.origin(field, locale).is_some()))
    }
}

fn is_title(name: &str) -> bool {
    name.eq_ignore_ascii_case("title") || name.eq_ignore_ascii_case("name")
}

impl Snapshot {
    /// What to call an entry, on one line. It is the key where there is nothing better.
    pub fn title(&self, entry: &Entry) -> String {
        let read = self.read_title(entry);
        let title = clip(read.as_deref().unwrap_or(&entry.id.key), 200);
        let words: Vec<&str> = title.split_whitespace().collect();
        words.join(" ")
    }

    fn read_title(&self, entry: &Entry) -> Option<String> {
        let field = entry.title_field()?;
        let mut site = self;
        // An editor needs a name for an entry that has none in this locale.
        if self.purpose() == Purpose::Editing && self.value(entry, field).is_none() {
            let mut all = self.locales().all().iter();
            site = self.delivered_in(all.find(|locale| entry.origin(field, locale).is_some()));
        }
        match Resolver::new(site).field(entry, field, 0) {
            Ok(Some(Value::String(title))) if !title.trim().is_empty() => Some(title),
            Ok(Some(Value::Number(number))) => Some(number.to_string()),
            _ => None,
        }
    }
}
