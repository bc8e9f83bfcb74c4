//! What the Markdown editor shows for the facts, entries and files that a text names.

use std::collections::BTreeMap;

use axum::Json;
use axum::response::IntoResponse;
use fluentcms_core::entry::Entry;
use fluentcms_core::fault::clip;
use fluentcms_core::item::{EntryId, normal_key};
use fluentcms_core::links::{Prose, Resolver, tokens};
use fluentcms_core::media::{File, MEDIA};
use fluentcms_core::schema::Field;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::Signer;
use percent_encoding::percent_decode_str;
use serde::Serialize;

use crate::blocking::run_blocking;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::{addresses, text, urls};
use crate::visit::Visit;

/// As in editor/src/descriptions.ts.
const NAMES_AT_ONCE: usize = 200;
const NAME_CHARACTERS: usize = 3000;
const VALUE_CHARACTERS: usize = 200;
/// Twice what the editor shows, for dense screens.
const PICTURE_BOX: &str = "&w=1600&h=768";

#[derive(Default, Serialize)]
struct Description {
    title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    /// Where a person can open it.
    #[serde(skip_serializing_if = "Option::is_none")]
    address: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    picture: Option<Picture>,
    /// Why it could not be published.
    #[serde(skip_serializing_if = "Option::is_none")]
    problem: Option<String>,
}

#[derive(Serialize)]
struct Picture {
    address: String,
    width: Option<u32>,
    height: Option<u32>,
}

/// Each field's name is one to describe: `fact:TYPE/KEY#FIELD`, `entry:TYPE/KEY`, `media:KEY`, or
/// `served:KEY` for a file's own address. All but a fact's key are percent-encoded.
pub async fn describe(visit: Visit, fields: Fields) -> PageResult {
    let is_too_long = |name: &str| name.chars().nth(NAME_CHARACTERS).is_some();
    if fields.count() > NAMES_AT_ONCE || fields.all().any(|(name, _)| is_too_long(name)) {
        let message = format!(
            "Ask about at most {NAMES_AT_ONCE} names at once, of at most {NAME_CHARACTERS} \
             characters each."
        );
        return Err(Fault::of(Code::LimitExceeded, message).into());
    }
    let view = visit.view().await?;
    let signer = visit.engine.signer().await?.clone();
    run_blocking(visit.engine.clone(), move || {
        let site = addresses::site_in(view.site(), visit.query.get("locale"));
        let mut describer = Describer {
            site,
            signer: &signer,
            resolver: Resolver::new(site),
        };
        let mut descriptions = BTreeMap::new();
        for (name, _) in fields.all() {
            descriptions.insert(name, describer.describe(name));
        }
        Ok(Json(descriptions).into_response())
    })
    .await
}

struct Describer<'a> {
    site: &'a Snapshot,
    signer: &'a Signer,
    /// One for the whole request, so that its limit bounds the work.
    resolver: Resolver<'a>,
}

impl Describer<'_> {
    fn describe(&mut self, name: &str) -> Description {
        let (kind, rest) = name.split_once(':').unwrap_or(("", name));
        let decoded = percent_decode_str(rest).decode_utf8_lossy();
        let described = match kind {
            "fact" => self.fact(rest),
            "entry" => self.entry(&decoded),
            "media" | "served" => self.file(&decoded),
            _ => Err("This names no fact, entry or file.".to_owned()),
        };
        described.unwrap_or_else(|problem| Description {
            title: clip(&decoded, VALUE_CHARACTERS),
            // A plain address may be that of one of the front end's own files.
            problem: (kind != "served").then_some(problem),
            ..Description::default()
        })
    }

    fn fact(&mut self, name: &str) -> Result<Description, String> {
        let written = format!("{{{{{name}}}}}");
        let found = tokens(&written, Prose::Plain);
        let [token] = found.as_slice() else {
            return Err("This names no fact.".to_owned());
        };
        let entry = existing(self.site, &token.target)?;
        let owner = self.site.title(entry);
        let field = quotable(self.site, entry, token.field, &owner)?;
        let value = self.resolver.text(&written, Prose::Plain).map_err(|_| {
            "Its value cannot be shown: it is too long, or facts quote one another in a circle."
        })?;
        Ok(Description {
            title: format!("{} of {owner}", text::field_label(field)),
            value: Some(clip(&value, VALUE_CHARACTERS)),
            address: Some(urls::entry(&entry.id)),
            ..Description::default()
        })
    }

    fn entry(&self, name: &str) -> Result<Description, String> {
        let (slug, key) = name.split_once('/').unwrap_or((name, ""));
        let entry = existing(self.site, &EntryId::new(slug, &normal_key(key)))?;
        let title = self.site.title(entry);
        if self.site.url(entry).is_none() {
            return Err(format!(
                "“{title}” has no address on the site, so nothing can link to it."
            ));
        }
        Ok(Description {
            title,
            address: Some(urls::entry(&entry.id)),
            ..Description::default()
        })
    }

    fn file(&self, key: &str) -> Result<Description, String> {
        let id = EntryId::new(MEDIA, &normal_key(key));
        let Some(file) = self.site.entry(&id).and_then(|entry| File::of(entry)) else {
            let key = clip(key, VALUE_CHARACTERS);
            return Err(format!("There is no file “{key}”."));
        };
        let address = self.signer.path(&id.key, &file);
        let picture = file.is_image().then(|| Picture {
            address: format!("{address}{PICTURE_BOX}"),
            width: file.width,
            height: file.height,
        });
        Ok(Description {
            title: id.key.to_string(),
            address: Some(address),
            picture,
            ..Description::default()
        })
    }
}

fn existing<'a>(site: &'a Snapshot, id: &EntryId) -> Result<&'a Entry, String> {
    match site.entry(id) {
        Some(entry) if id.is_content() => Ok(entry),
        _ => {
            let name = clip(&id.to_string(), VALUE_CHARACTERS);
            Err(format!("There is no entry “{name}”."))
        }
    }
}

/// The field, if a token may quote it. The set's checks ask the same, in words for an agent.
fn quotable<'a>(
    site: &Snapshot,
    entry: &'a Entry,
    name: &str,
    owner: &str,
) -> Result<&'a Field, String> {
    if !entry.content_type.entity {
        return Err(format!("“{owner}” is not of a type that holds facts."));
    }
    let Some(field) = entry.content_type.field(name) else {
        return Err(format!("“{owner}” has no field “{name}”."));
    };
    let subject = format!("{} of “{owner}”", text::field_label(field));
    if field.private {
        return Err(format!("{subject} is private."));
    }
    let Some(value) = site.value(entry, field) else {
        return Err(format!("{subject} is empty."));
    };
    let quotes_a_field = field.reference().is_some_and(|to| to.field.is_some());
    let is_an_entry = !field.targets().is_empty() && !quotes_a_field;
    if is_an_entry || value.is_array() || value.is_object() {
        return Err(format!("{subject} is not a single value."));
    }
    Ok(field)
}
