//! An entry's values, for reading.

use fluentcms_core::entry::{BLOCK_KEY, Entry, Fact};
use fluentcms_core::field_types::Reference;
use fluentcms_core::item::EntryId;
use fluentcms_core::links::{Prose, Resolver};
use fluentcms_core::media::{File, MEDIA};
use fluentcms_core::schema::{Field, Shape};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::Signer;
use maud::{Markup, html};
use serde_json::Value;

use super::{markdown, text, urls};

/// A value as text: a string as it is, and anything else as JSON.
pub fn spelled(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        _ => format!("{value:#}"),
    }
}

/// The same on one line, and with `null` written out.
pub fn compact(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        _ => value.to_string(),
    }
}

pub fn value(site: &Snapshot, signer: &Signer, field: &Field, given: &Value) -> Markup {
    match (&field.shape, given) {
        (Shape::Object(fields), _) => object(site, signer, fields, given),
        (Shape::List { .. } | Shape::Blocks(_), Value::Array(items)) => {
            list(site, signer, field, items)
        }
        (_, Value::String(written)) => string(site, signer, field, written),
        (_, Value::Bool(true)) => html! { "Yes" },
        (_, Value::Bool(false)) => html! { "No" },
        _ => text::block(&spelled(given)),
    }
}

fn object(site: &Snapshot, signer: &Signer, fields: &[Field], given: &Value) -> Markup {
    html! {
        dl.facts {
            @if let Some(block) = given[BLOCK_KEY].as_str() {
                dt { "Block" }
                dd { span.badge { (block) } }
            }
            @for field in fields {
                @if let Some(member) = given.get(&field.name) {
                    dt { (text::label(&field.name)) }
                    dd { (value(site, signer, field, member)) }
                }
            }
        }
    }
}

fn list(site: &Snapshot, signer: &Signer, field: &Field, items: &[Value]) -> Markup {
    html! {
        ol.values {
            @for item in items {
                @if let Some(item_field) = field.item_field(item) {
                    li { (value(site, signer, item_field, item)) }
                }
            }
        }
    }
}

fn string(site: &Snapshot, signer: &Signer, field: &Field, written: &str) -> Markup {
    if let Some(reference) = field.reference() {
        return referred(site, signer, reference, written);
    }
    let Some(prose) = field.leaf().and_then(|leaf| leaf.prose()) else {
        return text::block(written);
    };
    let resolved = Resolver::new(site).text(written, prose);
    let shown = resolved.as_deref().unwrap_or(written);
    if prose == Prose::Markdown {
        markdown::render(shown)
    } else {
        text::block(shown)
    }
}

fn referred(site: &Snapshot, signer: &Signer, reference: &Reference, key: &str) -> Markup {
    let id = EntryId::new(&reference.target, key);
    let entry = site.entry(&id);
    let title = match entry {
        Some(entry) if reference.target != MEDIA => site.title(entry),
        _ => key.to_owned(),
    };
    html! {
        @if let Some(entry) = entry { (picture(signer, entry)) }
        a href=(urls::entry(&id)) { (text::inline(&title)) }
        @if let Some(name) = &reference.field {
            span.quiet { " · its " (name) }
        }
    }
}

/// A small picture of a media file, published or not; nothing for any other entry.
pub fn picture(signer: &Signer, entry: &Entry) -> Markup {
    let Some(file) = File::of(entry) else {
        return html! {};
    };
    if !file.is_image() {
        return html! { span.picture.document { (file.content_type) } };
    }
    let mut url = signer.path(&entry.id.key, &file);
    if file.width.is_some() {
        url.push_str("&w=480&h=320");
    }
    let alt = entry.values.get("alt").and_then(Value::as_str);
    html! { img.picture src=(url) alt=(text::flat(alt.unwrap_or_default())) loading="lazy"; }
}

pub fn file(signer: &Signer, entry: &Entry) -> Markup {
    let Some(file) = File::of(entry) else {
        return html! {};
    };
    html! {
        figure {
            (picture(signer, entry))
            figcaption.quiet {
                a href=(signer.path(&entry.id.key, &file)) target="_blank" { (file.content_type) }
                ", " (file.size.div_ceil(1024)) " KB"
                @if let (Some(width), Some(height)) = (file.width, file.height) {
                    ", " (width) " × " (height)
                }
            }
        }
    }
}

pub fn fact(fact: Option<&Fact>) -> Markup {
    let fact = fact.cloned().unwrap_or_default();
    html! {
        span.record {
            @if let Some(source) = &fact.source {
                (text::source(source))
            } @else {
                span.badge.warn { "No source" }
            }
            @if let Some(owner) = &fact.owner { " · owner " (text::inline(owner)) }
            @if let Some(time) = &fact.valid_from { " · valid from " (day(time)) }
            @if let Some(time) = &fact.valid_until { " · valid until " (day(time)) }
            @if let Some(time) = &fact.verified_at { " · verified " (day(time)) }
        }
    }
}

fn day(time: &str) -> Markup {
    html! { span title=(time) { (time.get(..10).unwrap_or(time)) } }
}
