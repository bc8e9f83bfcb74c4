//! A space's assets. Each is kept under its id and its file's name.

use std::collections::HashMap;

use serde_json::Value;

use super::{id, report_revised, standing, tags};
use crate::export::{Asset, Audience, Export, Rendition, Standing, names};
use crate::json::{items, text};
use crate::report::Cause;

/// By an asset's id.
pub type Files<'a> = HashMap<&'a str, File<'a>>;

pub struct File<'a> {
    pub key: String,
    pub is_image: bool,
    pub is_published: bool,
    /// Its `fields`.
    pub fields: &'a Value,
}

pub fn add<'a>(space: &'a Value, export: &mut Export) -> Files<'a> {
    let codes = export.locale_codes();
    let mut files = Files::new();
    for source in items(&space["assets"]) {
        let fields = &source["fields"];
        let by_locale = codes.iter().map(|code| (code, &fields["file"][code]));
        let mut by_locale = by_locale.filter(|(_, file)| !address(file).is_empty());
        let first = by_locale.next().filter(|_| !files.contains_key(id(source)));
        let Some(((_, file), standing)) = first.zip(standing(&source["sys"])) else {
            let message = "It is archived, or has no file.";
            export.skip(&format!("asset {}", id(source)), Cause::NotContent, message);
            continue;
        };
        let is_published = standing == Standing::Published;
        let mut asset = Asset {
            key: names::key(&format!("{}/{}", id(source), text(&file["fileName"]))),
            address: address(file),
            aliases: Vec::new(),
            audience: if is_published {
                Audience::Public
            } else {
                Audience::Unpublished
            },
            renditions: codes.iter().map(|code| texts(fields, code)).collect(),
        };
        if let Some(base) = asset.renditions.first_mut() {
            base.put("tags", tags(source));
        }
        if standing == Standing::Revised {
            report_revised(&asset.name(), export);
        }
        for (code, other) in by_locale.filter(|(_, other)| address(other) != asset.address) {
            let message = format!(
                "A file is the same in every locale. That for {code} was {}",
                address(other)
            );
            export.skip(&asset.name(), Cause::FieldDropped, message);
        }
        let known = File {
            key: asset.key.clone(),
            is_image: text(&file["contentType"]).starts_with("image/"),
            is_published,
            fields,
        };
        files.insert(id(source), known);
        export.assets.push(asset);
    }
    files
}

/// One that was never processed has only the address that it was uploaded from.
fn address(file: &Value) -> String {
    let url = file["url"].as_str().unwrap_or(text(&file["upload"]));
    match url.strip_prefix("//") {
        Some(rest) => format!("https://{rest}"),
        None => url.to_owned(),
    }
}

fn texts(fields: &Value, code: &str) -> Rendition {
    let title = text(&fields["title"][code]).trim();
    let description = text(&fields["description"][code]).trim();
    let mut rendition = Rendition::in_locale(Some(code));
    rendition.put(
        "alt",
        if description.is_empty() {
            title
        } else {
            description
        },
    );
    if !description.is_empty() {
        rendition.put("caption", title);
    }
    rendition
}
