//! Puts an export's files into the bundle, and reports those that are missing.

use std::collections::HashSet;

use fluentcms_core::item::EntryId;
use fluentcms_core::links::Prose;
use fluentcms_core::media::MEDIA;
use serde_json::Value;

use super::entries::{self, Rendered, Slot};
use super::locales::bit;
use super::targets::{Presence, file_presence};
use super::values::without_tokens;
use super::{Plan, Scene, item_of};
use crate::export::{Asset, Audience};
use crate::marks::hash;
use crate::report::Cause;

const BYTES: &str = "_bytes";

pub(super) fn add(scene: &Scene, used: &HashSet<String>, plan: &mut Plan) {
    let situation = scene.situation;
    for asset in &situation.export.assets {
        let id = EntryId::new(MEDIA, &asset.key);
        let is_carried = match asset.audience {
            Audience::Public => situation.is_main(),
            Audience::Unpublished => !situation.is_main(),
            Audience::WhereUsed if situation.is_main() => used.contains(&asset.key),
            Audience::WhereUsed => !situation.main.marks.contains_key(&item_of(&id)),
        };
        if !is_carried || situation.is_busy(&id) {
            continue;
        }
        match (
            file_presence(situation, asset),
            situation.files.get(&asset.key),
        ) {
            (Presence::There, _) if !situation.omissions.has_entry(&id) => {
                add_one(scene, asset, id, plan)
            }
            (Presence::Gone, _) => plan.skip_gone(&asset.name()),
            (Presence::Missing, Some(Err(cause))) => {
                let message = format!("{cause} It was at {}", asset.address);
                plan.skip(&asset.name(), Cause::FileMissing, message);
            }
            _ => {}
        }
    }
}

fn add_one(scene: &Scene, asset: &Asset, id: EntryId, plan: &mut Plan) {
    let situation = scene.situation;
    let earlier = situation
        .earlier(&item_of(&id))
        .filter(|_| situation.has(&id) && !situation.overwrite);
    let mut rendered = texts(scene, asset, id);
    let mut new_file = None;
    if let Some(Ok(inspected)) = situation.files.get(&asset.key) {
        let sha256 = &inspected.file().sha256;
        if earlier.and_then(|marks| marks.get(BYTES)) != Some(sha256) {
            new_file = Some(inspected.clone());
        }
        rendered.marks.insert(BYTES.to_owned(), sha256.clone());
    }
    let patches = entries::changes(scene, rendered, None, plan);
    if new_file.is_some() || !patches.is_empty() {
        plan.bundle.add_file(&asset.key, new_file, patches);
    }
}

fn texts(scene: &Scene, asset: &Asset, id: EntryId) -> Rendered {
    let mut rendered = Rendered::new(id);
    for rendition in &asset.renditions {
        let Some(locale) = scene.settings.locales.place(rendition.locale.as_deref()) else {
            continue;
        };
        rendered.written |= bit(locale);
        for (field, value) in &rendition.values {
            let value = match value {
                Value::String(text) => without_tokens(text, Prose::Plain).into(),
                other => other.clone(),
            };
            let is_shared = field == "tags";
            rendered.slots.push(Slot {
                field: field.clone(),
                locale: if is_shared { 0 } else { locale },
                is_shared,
                mark: hash(&value),
                value,
            });
        }
    }
    rendered
}
