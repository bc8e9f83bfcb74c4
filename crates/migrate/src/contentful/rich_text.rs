//! Rich text as Markdown, by way of HTML. An embedded entry becomes a link with the title `embed`.

use std::collections::HashSet;

use serde_json::Value;

use super::entries::{Entry, Space};
use super::id;
use crate::export::{Export, Standing, names};
use crate::html;
use crate::json::{items, text};
use crate::report::Cause;

pub struct RichText<'a> {
    space: &'a Space<'a>,
    holder: &'a Entry<'a>,
    code: &'a str,
    linked: &'a mut HashSet<String>,
    losses: Vec<(Cause, String)>,
}

impl<'a> RichText<'a> {
    pub fn new(
        space: &'a Space,
        holder: &'a Entry,
        code: &'a str,
        linked: &'a mut HashSet<String>,
    ) -> Self {
        Self {
            space,
            holder,
            code,
            linked,
            losses: Vec::new(),
        }
    }

    pub fn convert(mut self, document: &Value, export: &mut Export) -> String {
        let converted = html::to_markdown(&self.node(document));
        for lost in converted.dropped {
            self.losses
                .push((Cause::MarkupDropped, format!("It had {lost}.")));
        }
        for (cause, message) in self.losses {
            export.skip(&self.holder.name(), cause, message);
        }
        converted.markdown
    }

    fn node(&mut self, node: &Value) -> String {
        let inner: String = items(&node["content"])
            .iter()
            .map(|child| self.node(child))
            .collect();
        let target = id(&node["data"]["target"]);
        let kind = text(&node["nodeType"]);
        let tag = match kind {
            "document" => return inner,
            "text" => return marked_text(node),
            "hr" => return "<hr>".to_owned(),
            "hyperlink" => return html::link(text(&node["data"]["uri"]), &inner),
            "entry-hyperlink" => return self.entry_link(target, Some(&inner)).unwrap_or(inner),
            "embedded-entry-inline" => return self.entry_link(target, None).unwrap_or_default(),
            "embedded-entry-block" => return paragraph(self.entry_link(target, None)),
            "asset-hyperlink" => return self.asset(target, Some(&inner)).unwrap_or(inner),
            "embedded-asset-block" => return paragraph(self.asset(target, None)),
            "paragraph" => "p",
            "blockquote" | "table" => kind,
            "ordered-list" => "ol",
            "unordered-list" => "ul",
            "list-item" => return format!("<li>{}</li>", tight(&inner)),
            "table-row" => "tr",
            "table-cell" => "td",
            "table-header-cell" => "th",
            "heading-1" | "heading-2" | "heading-3" | "heading-4" | "heading-5" | "heading-6" => {
                &kind.replace("eading-", "")
            }
            _ => {
                self.losses.push((
                    Cause::MarkupDropped,
                    format!("It had a node `{kind}`, whose text is kept."),
                ));
                return inner;
            }
        };
        format!("<{tag}>{inner}</{tag}>")
    }

    /// Nothing of an unpublished entry, not even its title, is written into a published one.
    fn may_show(&mut self, id: &str, is_published: Option<bool>) -> Option<()> {
        let problem = match is_published {
            None => "not in the export",
            Some(false) if self.holder.standing == Standing::Published => "not published",
            Some(_) => return Some(()),
        };
        let message = format!("Its rich text embeds or links to `{id}`, which is {problem}.");
        self.losses.push((Cause::LinkUnresolved, message));
        None
    }

    fn entry_link(&mut self, id: &str, words: Option<&str>) -> Option<String> {
        let space = self.space;
        let target = space.entries.get(id);
        self.may_show(
            id,
            target.map(|target| target.standing == Standing::Published),
        )?;
        let target = target?;
        self.linked.insert(target.content_type.slug.clone());
        let address = format!("entry:{}", names::encoded(&target.name()));
        if let Some(words) = words {
            return Some(html::link(&address, words));
        }
        let own = target.content_type;
        let is_shown = own
            .fields
            .iter()
            .any(|source| source.id == own.display_field && !source.field.private);
        let title = space
            .words(&target.source["fields"][own.display_field], self.code)
            .filter(|_| is_shown);
        let title = title.unwrap_or(html::escaped(id));
        Some(format!("<a href=\"{address}\" title=\"embed\">{title}</a>"))
    }

    fn asset(&mut self, id: &str, words: Option<&str>) -> Option<String> {
        let space = self.space;
        let file = space.files.get(id);
        self.may_show(id, file.map(|file| file.is_published))?;
        let file = file?;
        let address = format!("media:{}", names::encoded(&file.key));
        let title = space.words(&file.fields["title"], self.code);
        if words.is_some() || !file.is_image {
            let own = title.unwrap_or(html::escaped(&file.key));
            return Some(html::link(&address, words.unwrap_or(&own)));
        }
        let alt = space
            .words(&file.fields["description"], self.code)
            .or(title);
        Some(format!(
            "<img src=\"{address}\" alt=\"{}\">",
            alt.unwrap_or_default()
        ))
    }
}

fn paragraph(inner: Option<String>) -> String {
    inner
        .map(|inner| format!("<p>{inner}</p>"))
        .unwrap_or_default()
}

/// An item's text is always a paragraph there, which would put blank lines between items.
fn tight(item: &str) -> String {
    match item.strip_prefix("<p>") {
        Some(rest) if !rest.contains("</p><p>") => rest.replacen("</p>", "", 1),
        _ => item.to_owned(),
    }
}

fn marked_text(node: &Value) -> String {
    let marks = items(&node["marks"]);
    html::marked(text(&node["value"]), |name| {
        marks.iter().any(|mark| mark["type"] == name)
    })
}
