//! The server's side of the dialog that uploads many files. Its answers are JSON.

use std::collections::HashSet;
use std::sync::Arc;

use axum::Json;
use axum::response::{IntoResponse, Response};
use fluentcms_core::entry::Patch;
use fluentcms_core::item::{EntryId, normal_key};
use fluentcms_core::media::{File, MEDIA};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{EntryWrite, Expected};
use serde::Serialize;
use serde_json::json;

use super::history;
use crate::body::FileLimit;
use crate::failure::{self, Failure, PageResult};
use crate::fields::{Fields, Upload};
use crate::show::{faults, urls, values};
use crate::visit::{Visit, go};

const FILES_AT_ONCE: usize = 500;
/// Of the 200 characters of a key, the rest is for a number and the extension.
const STEM_CHARACTERS: usize = 170;

#[derive(Serialize)]
struct Offer {
    keys: Vec<String>,
    megabytes: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Arrival {
    key: String,
    alt: String,
    is_image: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Refusal {
    message: String,
    free_key: Option<String>,
}

/// A free key for each of the files whose names are sent as `name.0`, `name.1` and so on.
pub async fn offer_keys(mut visit: Visit, fields: Fields) -> PageResult {
    visit.follow(&fields).await?;
    let count = fields.number("count").unwrap_or(0) as usize;
    if count > FILES_AT_ONCE {
        let message = format!("Up to {FILES_AT_ONCE} files can be uploaded at once. Choose fewer.");
        return Err(Fault::of(Code::ArgumentInvalid, message).into());
    }
    let mut keys = Keys::of(&visit).await?;
    let mut offer = Offer {
        keys: Vec::new(),
        megabytes: FileLimit::MEDIA.megabytes(),
    };
    for index in 0..count {
        let name = fields.raw(&format!("name.{index}"));
        offer.keys.push(keys.take_like(&visit, name).await?);
    }
    Ok(Json(offer).into_response())
}

/// Adds one file. It leads to `arrival`, so that a retry after a lost answer adds nothing.
pub async fn save(visit: Visit, upload: Upload) -> PageResult {
    let Upload { fields, file } = upload;
    let key = normal_key(fields.raw("key").trim());
    let mut keys = Keys::of(&visit).await?;
    if keys.is_taken(&key) {
        let fault = Fault::of(Code::KeyTaken, format!("The key “{key}” is taken."));
        return Ok(refusal(&[fault], Some(keys.take_like(&visit, &key).await?)));
    }
    let mut patch = Patch::default();
    if let Some(alt) = fields.get("alt") {
        patch.values.insert("alt".to_owned(), json!(alt));
    }
    let write = EntryWrite {
        key: key.clone(),
        expected: Expected::Nothing,
        patch,
    };
    let bytes = file.map(|file| file.bytes).unwrap_or_default();
    let target = visit.target(&fields, &format!("Upload {key}"));
    let Visit { engine, actor, .. } = &visit;
    let set = match engine.write_media(actor, &target, write, Some(bytes)).await {
        Ok(written) => written.change_set,
        Err(error) => return Ok(refusal(&error.into_faults(), None)),
    };
    if visit.set_id().is_none() {
        engine.choose_draft(&visit.person, Some(&set.id)).await?;
    }
    Ok(go(&urls::with(
        "/upload",
        &[("key", &key), ("set", &set.id)],
    )))
}

pub async fn arrival(visit: Visit) -> PageResult {
    let entry = visit.view().await?.entry(MEDIA, visit.query.raw("key"))?;
    let alt = entry.values.get("alt").map(values::spelled);
    let arrival = Arrival {
        key: entry.id.key.to_string(),
        alt: alt.unwrap_or_default(),
        is_image: File::of(&entry).is_some_and(|file| file.is_image()),
    };
    Ok(Json(arrival).into_response())
}

fn refusal(causes: &[Fault], free_key: Option<String>) -> Response {
    let messages: Vec<String> = causes.iter().map(faults::plain).collect();
    let refusal = Refusal {
        message: messages.join(" ").replace('`', ""),
        free_key,
    };
    (failure::status(causes), Json(refusal)).into_response()
}

/// Which keys a new file cannot have.
struct Keys {
    live: Arc<Snapshot>,
    drafted: Arc<Snapshot>,
    spoken_for: HashSet<String>,
}

impl Keys {
    async fn of(visit: &Visit) -> Result<Self, Failure> {
        Ok(Self {
            live: visit.engine.published().await?,
            drafted: visit.view().await?.site().clone(),
            spoken_for: HashSet::new(),
        })
    }

    fn is_taken(&self, key: &str) -> bool {
        let id = EntryId::new(MEDIA, key);
        self.live.entry(&id).is_some() || self.drafted.entry(&id).is_some()
    }

    /// The name if it is free, or else `name-2.png`, `name-3.png` and so on.
    async fn take_like(&mut self, visit: &Visit, name: &str) -> Result<String, Failure> {
        let (stem, extension) = stem_and_extension(name);
        let mut number = 0;
        loop {
            number += 1;
            let key = match number {
                1 => format!("{stem}{extension}"),
                _ => format!("{stem}-{number}{extension}"),
            };
            if self.is_taken(&key) || !self.spoken_for.insert(key.clone()) {
                continue;
            }
            if !history::is_spoken_for(visit, &EntryId::new(MEDIA, &key)).await? {
                return Ok(key);
            }
        }
    }
}

/// Both without what a key cannot hold. The extension has its dot.
fn stem_and_extension(name: &str) -> (String, String) {
    let is_reserved = |c: char| c.is_control() || matches!(c, '{' | '}' | '#');
    let name = normal_key(name.replace(is_reserved, "-").trim());
    let (stem, extension) = match name.rsplit_once('.') {
        Some((stem, extension)) if extension.len() <= 10 => (stem, format!(".{extension}")),
        _ => (name.as_str(), String::new()),
    };
    let stem = if stem.is_empty() { "file" } else { stem };
    (stem.chars().take(STEM_CHARACTERS).collect(), extension)
}

#[cfg(test)]
mod tests {
    use fluentcms_core::item::valid_key;

    use super::stem_and_extension;

    #[test]
    fn any_file_name_gives_a_key() {
        let long = format!("{}.png", "é".repeat(300));
        for name in ["", ".png", "..", "a #1 {x}.png", " a.png ", "\u{7}", &long] {
            let (stem, extension) = stem_and_extension(name);
            let key = format!("{stem}-99999{extension}");
            assert!(valid_key(&key).is_ok(), "{key}");
        }
    }
}
