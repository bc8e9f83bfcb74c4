//! The media library. Each file is kept under the name that Strapi stores it by.

use std::collections::{HashMap, HashSet};

use super::Dump;
use crate::export::names::{self, Names};
use crate::export::{Asset, Audience, Export, Rendition};
use crate::json::{text, whole_number};

pub const FILE: &str = "plugin::upload.file";

/// Each file's key, by its row's id.
pub type Files = HashMap<u64, String>;

pub fn add(dump: &Dump, export: &mut Export) -> Files {
    let sides = dump
        .links
        .iter()
        .flat_map(|link| [&link["left"], &link["right"]]);
    let sides = sides.filter(|side| side["type"] == FILE);
    let linked: HashSet<u64> = sides
        .filter_map(|side| whole_number(&side["ref"]))
        .collect();
    let mut keys = Names::of_keys();
    let mut files = Files::new();
    for entity in dump.entities.iter().filter(|entity| entity["type"] == FILE) {
        let data = &entity["data"];
        let key = keys.take(&names::key(&format!(
            "{}{}",
            text(&data["hash"]),
            text(&data["ext"])
        )));
        let copies = data["formats"]
            .as_object()
            .into_iter()
            .flat_map(|formats| formats.values());
        let mut texts = Rendition::default();
        texts.put("alt", text(&data["alternativeText"]).trim());
        texts.put("caption", text(&data["caption"]).trim());
        let id = whole_number(&entity["id"]).unwrap_or_default();
        files.insert(id, key.clone());
        export.assets.push(Asset {
            key,
            address: text(&data["url"]).to_owned(),
            aliases: copies
                .filter_map(|copy| copy["url"].as_str().map(str::to_owned))
                .collect(),
            // What links to it may be a draft, or an account.
            audience: if linked.contains(&id) {
                Audience::WhereUsed
            } else {
                Audience::Public
            },
            renditions: vec![texts],
        });
    }
    files
}
