//! Reads the JSON that `contentful space export` writes.

mod assets;
mod entries;
mod model;
mod rich_text;

use std::collections::{BTreeSet, HashMap};

use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use serde_json::Value;

use crate::export::{Export, Locale, Standing};
use crate::input::{Input, Shelf, Text, Wanted};
use crate::json::{items, text, whole_number};
use crate::report::Cause;
use crate::status::Status;

const WANTED: Wanted = Wanted {
    // Downloaded assets lie in folders that are named after their hosts.
    is_text: |name| {
        name.to_lowercase().ends_with(".json")
            && !name.contains("ctfassets.net/")
            && !name.contains("contentful.com/")
    },
    text_bytes: 200 << 20,
};

pub fn read(input: &Input, status: &Status) -> Result<(Export, Shelf), Fault> {
    let contents = input.open(WANTED)?;
    let mut space = space(contents.texts)?;
    let mut export = Export::default();
    remove_hidden_locales(&mut space, &mut export);
    export.locales = locales(&space);
    remove_private_tags(&mut space, &mut export);
    let model = model::read(&space, &mut export);
    let files = assets::add(&space, &mut export);
    entries::add(&space, &model, &files, &mut export, status);
    for (list, cause) in [("roles", Cause::Accounts), ("webhooks", Cause::NotContent)] {
        let count = items(&space[list]).len();
        if count > 0 {
            export.skip(list, cause, format!("The space had {count}."));
        }
    }
    Ok((export, contents.shelf))
}

fn space(texts: Vec<Text>) -> Result<Value, Fault> {
    let mut spaces = Vec::new();
    let is_alone = texts.len() == 1;
    for file in texts {
        let decoded = file.decoded()?;
        if !decoded.trim_start().starts_with('{') {
            continue;
        }
        match serde_json::from_str::<Value>(&decoded) {
            Ok(space) if space["contentTypes"].is_array() || space["entries"].is_array() => {
                spaces.push(space)
            }
            Err(error) if is_alone => {
                let name = clip(&file.name, 200);
                let message = format!("`{name}` cannot be read: {error}. Export it again.");
                return Err(Fault::of(Code::FileMalformed, message));
            }
            _ => {}
        }
    }
    let message = match spaces.pop() {
        Some(_) if !spaces.is_empty() => "There are several exports here. Give the file of one.",
        Some(space) if !items(&space["contentTypes"]).is_empty() => return Ok(space),
        Some(_) => "The export has no content model. Make it again without `--skip-content-model`.",
        None => {
            "This is no Contentful export. Make one with `contentful space export`, and give \
             its JSON file."
        }
    };
    Err(Fault::of(Code::FileMalformed, message))
}

fn locales(space: &Value) -> Vec<Locale> {
    let mut listed: Vec<&Value> = items(&space["locales"]).iter().collect();
    listed.sort_by_key(|locale| locale["default"] != true);
    let next: HashMap<&str, &str> = listed
        .iter()
        .map(|own| (text(&own["code"]), text(&own["fallbackCode"])))
        .collect();
    let mut locales = Vec::new();
    for code in listed.iter().map(|own| text(&own["code"])).take(1_000) {
        // There a fallback's own fallback is followed, and here each is listed.
        let mut chain = vec![code];
        while let Some(other) = chain.last().and_then(|last| next.get(last))
            && next.contains_key(other)
            && !chain.contains(other)
            && chain.len() < 32
        {
            chain.push(other);
        }
        locales.push(Locale {
            code: code.to_owned(),
            fallback: Some(chain.into_iter().skip(1).map(str::to_owned).collect()),
        });
    }
    if locales.is_empty() {
        // Each value still stands under its locale's code.
        let fields = items(&space["entries"])
            .iter()
            .filter_map(|entry| entry["fields"].as_object());
        let codes = fields
            .flat_map(|fields| fields.values())
            .filter_map(Value::as_object);
        for code in codes.flat_map(|by_locale| by_locale.keys()) {
            if locales.len() < 100 && locales.iter().all(|own| own.code != *code) {
                locales.push(Locale {
                    code: code.clone(),
                    fallback: None,
                });
            }
        }
    }
    locales
}

/// Of an entry or an asset. Absent if it is archived.
fn standing(sys: &Value) -> Option<Standing> {
    if !sys["archivedVersion"].is_null() {
        return None;
    }
    // Publishing adds one to the version, and so does each edit since.
    Some(
        match (
            whole_number(&sys["publishedVersion"]),
            whole_number(&sys["version"]),
        ) {
            (Some(published), Some(version)) if version > published.saturating_add(1) => {
                Standing::Revised
            }
            (Some(_), _) => Standing::Published,
            // The delivery API gives only what is published, with a revision in place of a version.
            (None, None) if whole_number(&sys["revision"]) > Some(0) => Standing::Published,
            (None, _) => Standing::Unpublished,
        },
    )
}

fn report_revised(item: &str, export: &mut Export) {
    let message = "The export has only its latest edit, which counts as a draft. For what is live, \
                   export again with `--delivery-token`.";
    export.skip(item, Cause::UnpublishedChanges, message);
}

/// A locale that is being prepared is edited there, and not delivered.
fn remove_hidden_locales(space: &mut Value, export: &mut Export) {
    let Value::Array(locales) = &mut space["locales"] else {
        return;
    };
    let is_hidden = |own: &mut Value| own["contentDeliveryApi"] == false && own["default"] != true;
    for locale in locales.extract_if(.., is_hidden) {
        let item = format!("locale {}", text(&locale["code"]));
        let message = "It is not delivered there, so its values are left out.";
        export.skip(&item, Cause::FieldDropped, message);
    }
}

/// Contentful never delivers these.
fn remove_private_tags(space: &mut Value, export: &mut Export) {
    let all = items(&space["tags"]).iter();
    let private = all.filter(|tag| tag["sys"]["visibility"] != "public");
    let private: BTreeSet<String> = private.map(|tag| id(tag).to_owned()).collect();
    for list in ["entries", "assets"] {
        for owner in space[list].as_array_mut().into_iter().flatten() {
            if let Some(Value::Array(own)) = owner.pointer_mut("/metadata/tags") {
                own.retain(|tag| !private.contains(id(tag)));
            }
        }
    }
    for tag in private {
        export.skip(
            &format!("tag {tag}"),
            Cause::FieldDropped,
            "It is private there.",
        );
    }
}

fn tags(owner: &Value) -> Vec<&str> {
    items(&owner["metadata"]["tags"]).iter().map(id).collect()
}

fn id(owner: &Value) -> &str {
    text(&owner["sys"]["id"])
}
