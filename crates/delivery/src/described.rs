//! The types as the public may know them.

use fluentcms_core::locale::{Locale, Locales};
use fluentcms_core::schema::{Field, Shape};
use fluentcms_core::snapshot::Collection;
use serde_json::{Value, json};

pub fn described(collection: &Collection) -> Value {
    let content_type = &collection.content_type;
    let mut described = json!({
        "slug": content_type.slug,
        "name": content_type.name,
        "version": collection.published.version.number,
        "entity": content_type.entity,
        "description": content_type.description,
        "fields": public_fields(&content_type.fields),
    });
    let settings = collection.settings();
    if let Some(pattern) = &settings.url {
        described["url"] = pattern.as_str().into();
    }
    if !settings.urls().is_empty() {
        let patterns = settings.urls().iter();
        described["urls"] = patterns
            .map(|(code, pattern)| (code, pattern.as_str()))
            .collect();
    }
    if let Some(title) = &settings.title {
        described["title"] = title.as_str().into();
    }
    if settings.singleton {
        described["singleton"] = true.into();
    }
    if !settings.listed {
        described["listed"] = false.into();
    }
    described
}

/// The base first.
pub fn described_locales(locales: &Locales) -> Value {
    let described = locales.all().iter().map(|locale| {
        let fallback: Vec<&str> = locales.chain(locale).skip(1).map(Locale::code).collect();
        let direction = if locale.is_right_to_left() {
            "rtl"
        } else {
            "ltr"
        };
        json!({"code": locale.code(), "fallback": fallback, "direction": direction})
    });
    described.collect()
}

fn public_fields(fields: &[Field]) -> Value {
    fields
        .iter()
        .filter(|field| !field.private)
        .map(public_field)
        .collect()
}

/// Without its default and example, which could hold the values of private fields inside it.
fn public_field(field: &Field) -> Value {
    let mut settings = field.own_settings();
    match &field.shape {
        Shape::Leaf(_) => {}
        Shape::List { of, .. } => {
            settings.insert("of".to_owned(), public_field(of));
        }
        Shape::Object(fields) => {
            settings.insert("fields".to_owned(), public_fields(fields));
        }
        Shape::Blocks(blocks) => {
            let blocks = blocks.iter().map(public_block).collect();
            settings.insert("blocks".to_owned(), blocks);
        }
    }
    // A list's item has no name.
    let name = (!field.name.is_empty()).then_some(&field.name);
    let mut described = json!({
        "name": name,
        "type": field.type_name,
        "required": field.required,
        "description": field.description,
        "settings": settings,
    });
    if field.is_localized() {
        described["localized"] = true.into();
    }
    labelled(described, field)
}

fn public_block(block: &Field) -> Value {
    let mut described = json!({"name": block.name, "fields": public_fields(block.children())});
    if let Some(component) = block.component() {
        described["use"] = component.into();
    }
    labelled(described, block)
}

fn labelled(mut described: Value, field: &Field) -> Value {
    for (key, text) in [("label", field.label()), ("group", field.group())] {
        if let Some(text) = text {
            described[key] = text.into();
        }
    }
    described
}
