//! An entry's values, for reading.

use fluentcms_core::entry::{BLOCK_KEY, Entry, Fact};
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

pub fn value(site: &Snapshot, signer: &Signer, field: &Field, given: &Value) -> Markup {
    let prose = field.leaf().and_then(|leaf| leaf.prose());
    html! { @match (&field.shape, field.reference(), prose, given) {
        (Shape::Object(fields), ..) => dl.facts {
            @if let Some(kind) = given[BLOCK_KEY].as_str() { dt { "Block" } dd { span.badge { (kind) } } }
            @for (field, member) in fields.iter().filter_map(|field| Some((field, given.get(&field.name)?))) {
                dt { (text::label(&field.name)) } dd { (value(site, signer, field, member)) }
            }
        },
        (Shape::List { .. } | Shape::Blocks(_), .., Value::Array(items)) => ol.values {
            @for (field, item) in items.iter().filter_map(|item| Some((field.item_field(item)?, item))) { li { (value(site, signer, field, item)) } }
        },
        (_, Some(reference), _, Value::String(key)) => {
            @let id = EntryId::new(&reference.target, key);
            (picture_of(site, signer, &id))
            a href=(urls::entry(&id)) { (text::inline(&site.entry(&id).filter(|_| reference.target != MEDIA).map_or(key.clone(), |entry| site.title(entry)))) }
            @if let Some(name) = &reference.field { span.quiet { " · its " (name) } }
        }
        (_, _, Some(prose), Value::String(written)) => {
            @let read = Resolver::new(site).text(written, prose).unwrap_or_else(|_| written.clone());
            @if prose == Prose::Markdown { (markdown::render(&read)) } @else { (text::block(&read)) }
        }
        (.., Value::Bool(on)) => @if *on { "Yes" } @else { "No" },
        _ => (text::block(&spelled(given))),
    } }
}

pub fn picture_of(site: &Snapshot, signer: &Signer, id: &EntryId) -> Markup {
    html! { @if let Some(entry) = site.entry(id) { (picture(signer, entry)) } }
}

/// A small picture of a media file, published or not; nothing for any other entry.
pub fn picture(signer: &Signer, entry: &Entry) -> Markup {
    let Some(file) = File::of(entry) else {
        return html! {};
    };
    let (url, alt) = (
        signer.path(&entry.id.key, &file),
        entry
            .values
            .get("alt")
            .and_then(Value::as_str)
            .unwrap_or_default(),
    );
    html! {
        @if file.is_image() { img.picture src={ (url) @if file.width.is_some() { "&w=480&h=320" } } alt=(text::flat(alt)) loading="lazy"; }
        @else { span.picture.document { (file.content_type) } }
    }
}

pub fn file(signer: &Signer, entry: &Entry) -> Markup {
    html! { @if let Some(file) = File::of(entry) { figure {
        (picture(signer, entry))
        figcaption.quiet {
            a href=(signer.path(&entry.id.key, &file)) target="_blank" { (file.content_type) } ", " (file.size.div_ceil(1024)) " KB"
            @if let Some((width, height)) = file.width.zip(file.height) { ", " (width) " × " (height) }
        }
    } } }
}

pub fn fact(fact: Option<&Fact>) -> Markup {
    let fact = fact.cloned().unwrap_or_default();
    let day = |time: &str| time.get(..10).unwrap_or(time).to_owned();
    let times = [
        ("valid from", &fact.valid_from),
        ("valid until", &fact.valid_until),
        ("verified", &fact.verified_at),
    ];
    html! { span.record {
        @match &fact.source { Some(source) => (text::source(source)), None => span.badge.warn { "No source" } }
        @if let Some(owner) = &fact.owner { " · owner " (text::inline(owner)) }
        @for (name, time) in times { @if let Some(time) = time { " · " (name) " " span title=(time) { (day(time)) } } }
    } }
}
