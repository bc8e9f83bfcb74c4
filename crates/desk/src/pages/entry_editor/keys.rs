//! The key of a new entry: the one that was typed, or a free one made from its title.

use fluentcms_core::fault::clip;
use fluentcms_core::field_types::slug_of;
use fluentcms_core::hidden::REDIRECT;
use fluentcms_core::item::{EntryId, normal_key};
use fluentcms_core::schema::ContentType;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use serde_json::Value;

use crate::pages::entry_form::KEY;
use crate::pages::redirects;

const MADE_KEY_CHARACTERS: usize = 80;

/// `site` is as the draft would leave it. A key that the draft frees is still taken, or the new entry
/// would inherit the old one's links and history.
pub fn for_new_entry(
    [site, live]: [&Snapshot; 2],
    content_type: &ContentType,
    value: &Value,
) -> Result<String, Fault> {
    let slug = &content_type.slug;
    let holder = |key: &str| {
        let id = EntryId::new(slug, &normal_key(key));
        site.entry(&id).or(live.entry(&id))
    };
    if let Some(key) = value[KEY].as_str() {
        let Some(holder) = holder(key) else {
            return Ok(key.to_owned());
        };
        let title = clip(&site.title(holder), 80);
        let message = format!("“{title}” has this key already. Choose another key.");
        return Err(Fault::of(Code::KeyTaken, message).at(KEY));
    }

    let made = if **slug == *REDIRECT {
        Some(redirects::key_for(
            value["from"].as_str().unwrap_or_default(),
        ))
    } else if site.settings().of_type(slug).singleton {
        None
    } else {
        title_in(site, content_type, value).and_then(slug_of)
    };
    let made = made.unwrap_or_else(|| slug.to_string());
    let made: String = made.chars().take(MADE_KEY_CHARACTERS).collect();
    let stem = made.trim_end_matches('-');
    let mut key = stem.to_owned();
    let mut number = 1;
    while holder(&key).is_some() {
        number += 1;
        key = format!("{stem}-{number}");
    }
    Ok(key)
}

/// What the entry will be called, as far as the form's value tells.
pub fn title_in<'a>(
    site: &Snapshot,
    content_type: &ContentType,
    value: &'a Value,
) -> Option<&'a str> {
    let chosen = site.settings().of_type(&content_type.slug).title.as_deref();
    let texts = content_type
        .fields
        .iter()
        .filter(|field| field.type_name == "text");
    let names = chosen.into_iter().chain(["title", "name"]);
    let mut names = names.chain(texts.map(|field| field.name.as_str()));
    // A key is public.
    let is_public = |name: &str| content_type.field(name).is_some_and(|field| !field.private);
    names.find_map(|name| value[name].as_str().filter(|_| is_public(name)))
}
