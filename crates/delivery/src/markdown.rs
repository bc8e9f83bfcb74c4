//! Entries as Markdown. Only a `markdown` field's value is markup; every other value stays text.

use fluentcms_core::Fault;
use fluentcms_core::entry::Entry;
use fluentcms_core::item::EntryId;
use fluentcms_core::links::{Extras, Resolver};
use fluentcms_core::media::{MEDIA, key_in_url};
use fluentcms_core::schema::{Field, Shape};
use fluentcms_core::snapshot::Snapshot;
use serde_json::Value;

pub fn index(site: &Snapshot) -> String {
    let host = site
        .public_url()
        .split_once("://")
        .map_or("Site", |(_, host)| host);
    let mut text = format!(
        "# {}\n\n> The published content of this site. Each link is one entry, as Markdown.\n",
        escaped(host)
    );
    for collection in site
        .collections()
        .filter(|collection| collection.entry_count() > 0)
    {
        text += &format!("\n## {}\n\n", escaped(&collection.content_type.name));
        text.extend(
            collection
                .entries()
                .map(|entry| format!("- {}\n", link(site, entry))),
        );
    }
    text
}

pub fn entry(site: &Snapshot, entry: &Entry, extras: &dyn Extras) -> Result<String, Fault> {
    let delivered = Resolver::new(site).with(extras).entry(entry, 0)?;
    let (mut page, title) = (
        Page {
            site,
            list: String::new(),
            prose: String::new(),
        },
        site.title(entry),
    );
    for field in &entry.content_type.fields {
        let value = delivered["values"]
            .get(&field.name)
            .filter(|value| **value != *title);
        value
            .into_iter()
            .for_each(|value| page.add(field, &field.name, value));
    }
    let [key, published_at] = [&delivered["key"], &delivered["provenance"]["published_at"]];
    let head = format!(
        "---\ntype: {}\nkey: {key}\nversion: {}\npublished_at: {published_at}\n---\n",
        delivered["type"],
        entry.version()
    );
    let list = if page.list.is_empty() {
        String::new()
    } else {
        format!("\n{}", page.list)
    };
    Ok(format!(
        "{head}\n# {}\n{list}{}",
        escaped(&title),
        page.prose
    ))
}

/// Short values are listed first, and Markdown follows.
struct Page<'a> {
    site: &'a Snapshot,
    list: String,
    prose: String,
}

impl Page<'_> {
    fn add(&mut self, field: &Field, label: &str, value: &Value) {
        let shown = match (&field.shape, value) {
            (Shape::Object(fields), _) => {
                let members = fields
                    .iter()
                    .filter_map(|member| Some((member, value.get(&member.name)?)));
                return members.for_each(|(member, value)| {
                    self.add(member, &format!("{label}.{}", member.name), value)
                });
            }
            (Shape::List { .. } | Shape::Blocks(_), Value::Array(items)) => {
                let items = items
                    .iter()
                    .enumerate()
                    .filter_map(|(index, item)| Some((index, field.item_field(item)?, item)));
                return items.for_each(|(index, field, item)| {
                    self.add(field, &format!("{label}.{}", index + 1), item)
                });
            }
            (_, Value::String(text)) if field.type_name == "markdown" => {
                let heading = if label == "body" && self.prose.is_empty() {
                    String::new()
                } else {
                    format!("\n## {}\n", escaped(label))
                };
                return self.prose += &format!("{heading}\n{}\n", text.trim_end());
            }
            (_, Value::String(text)) => escaped(text),
            _ => field
                .reference()
                .and_then(|reference| self.linked(&reference.target, value))
                .unwrap_or_else(|| escaped(&value.to_string())),
        };
        self.list += &format!("- **{}:** {shown}\n", escaped(label));
    }

    fn linked(&self, slug: &str, value: &Value) -> Option<String> {
        if slug == MEDIA {
            let mark = if value["content_type"].as_str()?.starts_with("image/") {
                "!"
            } else {
                ""
            };
            return Some(format!(
                "{mark}[{}]({})",
                escaped(value["alt"].as_str()?),
                value["url"].as_str()?
            ));
        }
        Some(link(
            self.site,
            self.site.entry(&EntryId::new(
                value["type"].as_str()?,
                value["key"].as_str()?,
            ))?,
        ))
    }
}

fn link(site: &Snapshot, entry: &Entry) -> String {
    format!(
        "[{}]({}/content/{}/{}.md)",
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
