//! An entry's values, for reading.

use fluentcms_core::entry::{Entry, Fact};
use fluentcms_core::item::EntryId;
use fluentcms_core::links::{Prose, Resolver};
use fluentcms_core::media::{self, File, Focus};
use fluentcms_core::schema::{Field, Shape};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::Signer;
use jiff::civil::Date;
use maud::{Markup, html};
use serde_json::Value;

use super::{focus, markdown, places, text, urls, widgets};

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
        (Shape::Object(_), _) => object(site, signer, field, given),
        (Shape::List { .. } | Shape::Blocks(_), Value::Array(items)) => {
            list(site, signer, field, items)
        }
        (_, Value::String(written)) => string(site, signer, field, written),
        (_, Value::Bool(true)) => html! { "Yes" },
        (_, Value::Bool(false)) => html! { "No" },
        _ => text::block(&spelled(given)),
    }
}

fn object(site: &Snapshot, signer: &Signer, holder: &Field, given: &Value) -> Markup {
    html! {
        dl.facts {
            @if let Some(block) = places::block_name(Some(holder), given) {
                dt { "Block" }
                dd { span.badge { (text::inline(&block)) } }
            }
            @for field in holder.children() {
                @if let Some(member) = given.get(&field.name) {
                    dt { (text::inline(&text::field_label(field))) }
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
    let Some(leaf) = field.leaf() else {
        return text::block(written);
    };
    if let Some(id) = leaf.referred(written) {
        return referred(site, signer, field, &id);
    }
    if let Some(date) = date_in_words(field, written) {
        return date;
    }
    let Some(prose) = leaf.prose() else {
        return text::block(written);
    };
    let resolved = Resolver::new(site).text(written, prose);
    let shown = resolved.as_deref().unwrap_or(written);
    if prose == Prose::Markdown {
        markdown::render(site, signer, shown)
    } else {
        text::block(shown)
    }
}

/// Nothing, unless the field holds a date or a time.
pub fn date_in_words(field: &Field, written: &str) -> Option<Markup> {
    match field.type_name.as_str() {
        "date" => {
            let day: Date = written.parse().ok()?;
            Some(html! { span.unbroken { (day.strftime("%-d %b %Y")) } })
        }
        "date_time" => Some(widgets::time(written.parse().ok()?)),
        _ => None,
    }
}

fn referred(site: &Snapshot, signer: &Signer, field: &Field, id: &EntryId) -> Markup {
    let entry = site.entry(id);
    let title = match entry {
        Some(entry) if !id.is_media() => site.title(entry),
        _ => id.key.to_string(),
    };
    html! {
        @if let Some(entry) = entry { (picture(signer, entry)) }
        a href=(urls::entry(id)) { (text::inline(&title)) }
        @match field.reference() {
            Some(reference) => @if let Some(name) = &reference.field {
                span.quiet { " · its " (name) }
            },
            None => span.quiet { " · " (id.content_type) },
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
    let url = signer.path(&entry.id.key, &file) + "&w=480&h=320";
    let alt = entry.values.get("alt").and_then(Value::as_str);
    html! { img.picture src=(url) alt=(text::flat(alt.unwrap_or_default())) loading="lazy"; }
}

pub fn file(signer: &Signer, entry: &Entry) -> Markup {
    let Some(file) = File::of(entry) else {
        return html! {};
    };
    html! {
        figure {
            (focus::marked(picture(signer, entry), Focus::of(entry).filter(|_| file.is_image())))
            figcaption.quiet {
                a href=(signer.path(&entry.id.key, &file)) target="_blank" { (file.content_type) }
                ", " (file.size.div_ceil(1024)) " KB"
                @if let (Some(width), Some(height)) = (file.width, file.height) {
                    ", " (width) " × " (height)
                }
                (private_badge(entry))
            }
        }
    }
}

pub fn privacy_in_words(is_private: &Value) -> &'static str {
    if *is_private == true {
        "Yes: it is neither served nor delivered"
    } else {
        "No: anyone with its address can read it"
    }
}

pub fn private_badge(entry: &Entry) -> Markup {
    html! { @if media::is_private(entry) { " " span.badge.info { "Private" } } }
}

/// Suggests making a file private, if only private fields name it.
pub fn privacy_advice(site: &Snapshot, entry: &Entry, action: Markup) -> Markup {
    html! {
        @if site.is_needlessly_public(entry) {
            p.notice {
                "Only private fields name this file, yet anyone with its address can read it. "
                (action)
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

/// An entry or a file in a line, as it is chosen and as a reference shows it.
pub fn card(site: &Snapshot, signer: &Signer, entry: &Entry) -> Markup {
    let (title, detail) = if entry.id.is_media() {
        let alt = entry.values.get("alt").map(spelled);
        (entry.id.key.to_string(), alt.unwrap_or_default())
    } else {
        let name = &entry.content_type.name;
        (site.title(entry), format!("{name} · {}", entry.id.key))
    };
    html! {
        (picture(signer, entry))
        span.names {
            span.why { (text::clipped(&title, 100)) (private_badge(entry)) }
            " "
            span.quiet { (text::clipped(&detail, 100)) }
        }
    }
}
