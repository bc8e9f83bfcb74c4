//! Entries as Markdown. Only a `markdown` field's value is markup; every other value stays text.

use fluentcms_core::Fault;
use fluentcms_core::entry::Entry;
use fluentcms_core::interrupt::checkpoint;
use fluentcms_core::item::EntryId;
use fluentcms_core::links::{Extras, Resolver};
use fluentcms_core::media::{MEDIA, key_in_url};
use fluentcms_core::schema::{Field, Shape};
use fluentcms_core::snapshot::{Purpose, Snapshot};
use serde_json::Value;

pub fn index(site: &Snapshot) -> String {
    let host = match site.public_url().split_once("://") {
        Some((_, host)) => escaped(host),
        None => "Site".to_owned(),
    };
    let mut text = format!(
        "# {host}\n\n> The published content of this site. Each link is one entry, as Markdown.\n"
    );
    for collection in site
        .collections()
        .filter(|collection| collection.settings().listed)
    {
        if site.entries_of(collection).next().is_some() {
            text += &format!("\n## {}\n\n", escaped(&collection.content_type.name));
        }
        for entry in site.entries_of(collection) {
            checkpoint();
            text += &format!("- {}\n", link(site, entry));
        }
    }
    text
}

/// Fails rather than read more than `allowance` bytes.
pub fn entry(
    site: &Snapshot,
    entry: &Entry,
    extras: &dyn Extras,
    allowance: usize,
) -> Result<String, Fault> {
    let delivered = Resolver::new(site)
        .with(extras)
        .within(allowance)
        .entry(entry, 0)?;
    let title = site.title(entry);
    let mut document = Document {
        site,
        list: String::new(),
        prose: String::new(),
    };
    for field in &entry.content_type.fields {
        if let Some(value) = delivered["values"].get(&field.name)
            && *value != *title
        {
            document.add(field, &field.name, value);
        }
    }
    let mut optional = String::new();
    for name in ["url", "locale", "fallbacks"] {
        if let Some(value) = delivered.get(name) {
            optional += &format!("{name}: {value}\n");
        }
    }
    let mut text = format!(
        "---\ntype: {}\nkey: {}\n{optional}version: {}\npublished_at: {}\n---\n\n# {}\n",
        delivered["type"],
        delivered["key"],
        entry.version(),
        delivered["provenance"]["published_at"],
        escaped(&title)
    );
    if !document.list.is_empty() {
        text.push('\n');
    }
    Ok(text + &document.list + &document.prose)
}

/// Short values are listed first, and Markdown follows.
struct Document<'a> {
    site: &'a Snapshot,
    list: String,
    prose: String,
}

impl Document<'_> {
    fn add(&mut self, field: &Field, label: &str, value: &Value) {
        match (&field.shape, value) {
            (Shape::Object(members), _) => {
                for member in members {
                    if let Some(value) = value.get(&member.name) {
                        self.add(member, &format!("{label}.{}", member.name), value);
                    }
                }
            }
            (Shape::List { .. } | Shape::Blocks(_), Value::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    if let Some(field) = field.item_field(item) {
                        self.add(field, &format!("{label}.{}", index + 1), item);
                    }
                }
            }
            (_, Value::String(text)) if field.type_name == "markdown" => {
                self.add_prose(label, text)
            }
            (_, Value::String(text)) => self.add_to_list(label, &escaped(text)),
            _ => {
                let link = self.link_in(field, value);
                self.add_to_list(label, &link.unwrap_or_else(|| escaped(&value.to_string())));
            }
        }
    }

    fn add_prose(&mut self, label: &str, text: &str) {
        let follows_the_title = label == "body" && self.prose.is_empty();
        if !follows_the_title {
            self.prose += &format!("\n## {}\n", escaped(label));
        }
        self.prose += &format!("\n{}\n", text.trim_end());
    }

    fn add_to_list(&mut self, label: &str, markdown: &str) {
        self.list += &format!("- **{}:** {markdown}\n", escaped(label));
    }

    fn link_in(&self, field: &Field, value: &Value) -> Option<String> {
        if field.targets().first()? == MEDIA {
            return link_to_file(value);
        }
        let id = EntryId::new(value["type"].as_str()?, value["key"].as_str()?);
        Some(link(self.site, self.site.entry(&id)?))
    }
}

fn link_to_file(file: &Value) -> Option<String> {
    let is_image = file["content_type"].as_str()?.starts_with("image/");
    let mark = if is_image { "!" } else { "" };
    let alt = escaped(file["alt"].as_str()?);
    Some(format!("{mark}[{alt}]({})", file["url"].as_str()?))
}

fn link(site: &Snapshot, entry: &Entry) -> String {
    let query = match (site.named_locale(), site.purpose()) {
        (Some(locale), Purpose::StrictDelivery) => {
            format!("?locale={}&fallback=none", locale.code())
        }
        (Some(locale), _) => format!("?locale={}", locale.code()),
        (None, _) => String::new(),
    };
    format!(
        "[{}]({}/content/{}/{}.md{query})",
        escaped(&site.title(entry)),
        site.public_url(),
        entry.id.content_type,
        key_in_url(&entry.id.key)
    )
}

fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '~' | '#' => {
                escaped.extend(['\\', c])
            }
            _ => escaped.push(if c.is_control() { ' ' } else { c }),
        }
    }
    escaped
}
