//! The text of an entry as the public reads it.

use fluentcms_core::entry::Entry;
use fluentcms_core::item::EntryId;
use fluentcms_core::links::Resolver;
use fluentcms_core::schema::Field;
use fluentcms_core::snapshot::Snapshot;
use percent_encoding::percent_decode_str;

#[derive(Hash)]
pub struct Text {
    pub title: String,
    pub body: String,
    /// Its path in the site, in its own script.
    pub address: String,
    pub is_listed: bool,
}

impl Text {
    pub fn of(site: &Snapshot, id: &EntryId) -> Option<Self> {
        Some(Self::read(site, site.entry(id)?))
    }

    pub fn read(site: &Snapshot, entry: &Entry) -> Self {
        let mut resolver = Resolver::new(site);
        let mut body = String::new();
        for field in &entry.content_type.fields {
            let Some(value) = site.value(entry, field) else {
                continue;
            };
            field.walk(&value, "", &mut |field, value, _| {
                if field.private {
                    return false;
                }
                if let Some(text) = value.as_str()
                    && let Some(words) = words_in(field, text, &mut resolver)
                {
                    body += &words;
                    body.push('\n');
                }
                true
            });
        }
        Self {
            title: site.title(entry),
            body,
            address: address(site, entry),
            is_listed: entry.is_listed(),
        }
    }

    /// The key counts as a second line of the title.
    pub fn title_with(&self, key: &str) -> String {
        format!("{}\n{key}", self.title)
    }
}

pub fn address(site: &Snapshot, entry: &Entry) -> String {
    let encoded = site.url(entry).unwrap_or_default();
    percent_decode_str(encoded).decode_utf8_lossy().into_owned()
}

/// Only prose and an enum's choice are searched.
fn words_in(field: &Field, text: &str, resolver: &mut Resolver) -> Option<String> {
    if let Some(prose) = field.leaf()?.prose() {
        let read = resolver.text(text, prose).unwrap_or_default();
        return Some(prose.words(&read));
    }
    (field.type_name == "enum").then(|| text.to_owned())
}
