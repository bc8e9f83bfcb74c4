//! Redirects from the old addresses at which nothing will be.

use std::collections::HashSet;

use fluentcms_core::hidden::REDIRECT;
use fluentcms_core::item::EntryId;
use fluentcms_core::limits::OPERATIONS_PER_SET;
use fluentcms_core::media::key_in_url;

use super::entries::{self, Rendered, Slot};
use super::targets::{Presence, Target, file_presence};
use super::{Plan, Scene, item_of};
use crate::export::{Destination, names, spelled_path};
use crate::marks::{PERMALINK, hash_text};
use crate::report::Cause;

pub(super) fn add(scene: &Scene, plan: &mut Plan) {
    let export = &scene.situation.export;
    let present = scene.targets.entries.values();
    let present = present.filter(|target| target.presence == Presence::There);
    let mut taken: HashSet<String> = present
        .flat_map(|target| target.paths.iter().flatten().cloned())
        .collect();
    let mut wanted = Vec::new();
    for record in export.published() {
        let name = record.name();
        let target = scene.targets.entries.get(&name);
        if !target.is_some_and(|target| has_new_permalink(scene, target, plan)) {
            continue;
        }
        for rendition in &record.renditions {
            let to = Destination::Entry {
                name: name.clone(),
                locale: rendition.locale.clone(),
            };
            wanted.extend(rendition.permalink.as_ref().map(|from| (from, to)));
        }
    }
    wanted.extend(
        export
            .redirects
            .iter()
            .map(|own| (&own.from, own.to.clone())),
    );
    for (from, to) in wanted {
        let from = spelled_path(from);
        if let Some(to) = address_of(scene, &to)
            && taken.insert(from.clone())
        {
            add_one(scene, &from, to, plan);
        }
    }
}

/// An older one was live here, so it redirects by itself wherever its entry has moved.
fn has_new_permalink(scene: &Scene, target: &Target, plan: &Plan) -> bool {
    let item = item_of(&target.id);
    let earlier = scene.situation.earlier(&item);
    let now = plan.marks.get(&item).and_then(|marks| marks.get(PERMALINK));
    now.is_some() && now != earlier.and_then(|marks| marks.get(PERMALINK))
}

fn address_of(scene: &Scene, destination: &Destination) -> Option<String> {
    match destination {
        Destination::Entry { name, locale } => {
            let target = scene.targets.entries.get(name)?;
            let place = scene.settings.locales.place(locale.as_deref())?;
            let path = target.paths.get(place)?.as_ref()?;
            (target.presence == Presence::There).then(|| names::encoded(path))
        }
        Destination::File(key) => {
            let asset = scene.targets.assets.get(key.as_str())?;
            match file_presence(scene.situation, asset) {
                Presence::There => Some(format!("/media/{}", key_in_url(key))),
                Presence::Missing => {
                    // A whole address on this site's own host must lead to an entry.
                    let homes = &scene.situation.export.homes;
                    let url = homes.resolve(&asset.address, None)?;
                    let own = if homes.has_host_of(&url) {
                        url.path()
                    } else {
                        url.as_str()
                    };
                    Some(own.to_owned())
                }
                Presence::Gone | Presence::Unpublished => None,
            }
        }
    }
}

fn add_one(scene: &Scene, from: &str, to: String, plan: &mut Plan) {
    let id = EntryId::new(REDIRECT, &names::key(from.trim_start_matches('/')));
    if scene.situation.is_gone(&id) || scene.situation.omissions.has_entry(&id) {
        return;
    }
    let held = scene
        .situation
        .main
        .waiting
        .as_ref()
        .map_or(0, |set| set.operation_count);
    if held + plan.bundle.item_count() >= OPERATIONS_PER_SET && !scene.situation.has(&id) {
        let message = "The set is full. Publish it, and run this again for its redirect.";
        plan.skip(from, Cause::AddressChanged, message);
        return;
    }
    let mut rendered = Rendered::new(id);
    for (field, text) in [("from", names::encoded(from)), ("to", to)] {
        rendered.slots.push(Slot {
            field: field.to_owned(),
            locale: 0,
            is_shared: true,
            mark: hash_text(&text),
            value: text.into(),
        });
    }
    entries::add(scene, rendered, None, plan);
}
