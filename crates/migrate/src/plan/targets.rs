//! What each record and file of an export is called here, and whether a link may lead to it.

use std::collections::HashMap;

use fluentcms_core::item::EntryId;
use fluentcms_core::media::MEDIA;

use super::Situation;
use super::constraints::{Constraints, REQUIRED, delivered};
use super::keys::Keys;
use super::locales::{Mask, bit};
use super::settings::Settings;

use crate::export::{Asset, Audience, Destination, Record, Type, names, spelled_path};

pub struct Targets<'a> {
    pub types: HashMap<&'a str, &'a Type>,
    /// By the export's `TYPE/KEY`.
    pub entries: HashMap<String, Target>,
    pub assets: HashMap<&'a str, &'a Asset>,
    /// By the spelling of an old address.
    pub addresses: HashMap<String, Destination>,
}

#[derive(Clone)]
pub struct Target {
    pub id: EntryId,
    pub presence: Presence,

    /// The locales in which it has values of its own.
    pub written: Mask,
    /// Those in which it can be read.
    pub exists: Mask,
    /// By locale, and not percent-encoded.
    pub paths: Vec<Option<String>>,
}

/// Of an entry or a file, once the set is published.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    There,
    /// It was removed here.
    Gone,
    Unpublished,
    /// A file with no bytes.
    Missing,
}

impl<'a> Targets<'a> {
    pub fn of(
        situation: &'a Situation,
        keys: &Keys,
        settings: &Settings,
        constraints: &Constraints,
    ) -> Self {
        let export = &*situation.export;
        let mut targets = Self {
            types: export.types.iter().map(|own| (&*own.slug, own)).collect(),
            entries: HashMap::new(),
            assets: export
                .assets
                .iter()
                .map(|asset| (&*asset.key, asset))
                .collect(),
            addresses: addresses(situation),
        };
        let mut ids = keys.ids.clone();
        let (published, others): (Vec<_>, Vec<_>) = export
            .records
            .iter()
            .partition(|record| record.is_published());
        for record in published.into_iter().chain(others) {
            let name = record.name();
            if let Some(id) = ids.remove(&name) {
                targets
                    .entries
                    .insert(name.clone(), Target::new(id, record, situation, keys));
            } else if situation.is_main() {
                continue;
            }
            if let Some(own) = targets.types.get(&*record.slug)
                && let Some(target) = targets.entries.get_mut(&name)
            {
                target.add_locales(record, own, settings, constraints);
            }
        }
        for id in &keys.absent {
            targets.add_absent(id, situation);
        }
        targets
    }

    /// An export may be partial, and still link to what an earlier one brought.
    fn add_absent(&mut self, id: &EntryId, situation: &Situation) {
        let Some(entry) = situation.site.entry(id) else {
            return;
        };
        let mut target = Target {
            id: id.clone(),
            presence: Presence::There,
            written: 0,
            exists: 0,
            paths: Vec::new(),
        };
        for (place, locale) in situation.site.locales().each().enumerate() {
            let url = locale.map_or(entry.url(), |locale| entry.url_in(locale));
            let path = url.map(|url| spelled_path(&names::decoded(url)));
            if locale.is_none_or(|locale| entry.exists_in(locale)) {
                target.exists |= bit(place);
            }
            if let Some(path) = &path {
                let name = id.to_string();
                let destination = Destination::Entry { name, locale: None };
                self.addresses.entry(path.clone()).or_insert(destination);
            }
            target.paths.push(path);
        }
        // Contentful names an entry that it lacks by its id alone.
        self.entries
            .entry(id.key.to_string())
            .or_insert(target.clone());
        self.entries.entry(id.to_string()).or_insert(target);
    }
}

impl Target {
    fn new(id: EntryId, record: &Record, situation: &Situation, keys: &Keys) -> Self {
        let is_withdrawn = situation.is_main() && keys.withdrawn.contains(&id);
        let is_carried = situation.carries(record);
        let arrives = is_carried && !situation.omissions.has_entry(&id) && !situation.is_busy(&id);
        let presence = if is_carried && situation.is_gone(&id) {
            Presence::Gone
        } else if situation.is_someone_elses(&id) {
            Presence::Unpublished
        } else if arrives || (situation.has(&id) && !is_withdrawn) {
            Presence::There
        } else {
            Presence::Unpublished
        };
        Self {
            id,
            presence,
            written: 0,
            exists: 0,
            paths: Vec::new(),
        }
    }

    fn add_locales(
        &mut self,
        record: &Record,
        own: &Type,
        settings: &Settings,
        constraints: &Constraints,
    ) {
        let locales = &settings.locales;
        let owner = format!("schema/{}", own.slug);
        let mut needed = Vec::new();
        for field in own
            .fields
            .iter()
            .filter(|field| field.required && field.localized)
        {
            if !constraints.is_broken(&owner, &field.name, REQUIRED) {
                needed.push(field);
            }
        }
        self.written |= locales.written_in(record);
        self.paths.resize(locales.count(), None);
        for place in 0..locales.count() {
            let value = |field| delivered(&record.renditions, field, place, locales);
            if !needed.iter().all(|field| value(field).is_some()) {
                continue;
            }
            self.exists |= bit(place);
            let part = |name: &str| match name {
                "key" => Some(&*self.id.key),
                _ => value(own.field(name)?)?.0.as_str(),
            };
            let path = settings
                .pattern(&own.slug, place)
                .and_then(|pattern| filled(pattern, part));
            if self.paths[place].is_none() {
                self.paths[place] = path;
            }
        }
    }

    pub fn has_paths_in(&self, locales: Mask) -> bool {
        let places = self
            .paths
            .iter()
            .enumerate()
            .filter(|(_, path)| path.is_some());
        locales & !places.fold(0, |mask, (place, _)| mask | bit(place)) == 0
    }
}

fn filled<'v>(pattern: &str, part: impl Fn(&str) -> Option<&'v str>) -> Option<String> {
    let mut pieces = pattern.split('{');
    let mut path = pieces.next()?.to_owned();
    for piece in pieces {
        let (name, fixed) = piece.split_once('}')?;
        path += part(name)?;
        path += fixed;
    }
    Some(spelled_path(&path))
}

/// Where two things had one address, a page wins, and then a file.
fn addresses(situation: &Situation) -> HashMap<String, Destination> {
    let export = &situation.export;
    let mut addresses = HashMap::new();
    for record in &export.records {
        for rendition in &record.renditions {
            let destination = Destination::Entry {
                name: record.name(),
                locale: rendition.locale.clone(),
            };
            if let Some(path) = &rendition.permalink {
                addresses.insert(spelled_path(path), destination.clone());
            }
            let aliases = rendition.aliases.iter();
            for spelling in aliases.filter_map(|alias| export.homes.spelling_of(alias)) {
                addresses.entry(spelling).or_insert(destination.clone());
            }
        }
    }
    for asset in &export.assets {
        let all = asset.aliases.iter().chain([&asset.address]);
        for spelling in all.filter_map(|address| export.homes.spelling_of(address)) {
            addresses
                .entry(spelling)
                .or_insert(Destination::File(asset.key.clone()));
        }
    }
    for redirect in &export.redirects {
        addresses
            .entry(spelled_path(&redirect.from))
            .or_insert(redirect.to.clone());
    }
    addresses
}

pub fn file_presence(situation: &Situation, asset: &Asset) -> Presence {
    let id = EntryId::new(MEDIA, &asset.key);
    let has_bytes = situation.files.get(&asset.key).is_some_and(Result::is_ok);
    let is_for_other_set = match asset.audience {
        Audience::Unpublished => situation.is_main(),
        Audience::Public | Audience::WhereUsed => situation.is_busy(&id),
    };
    if situation.has(&id) {
        Presence::There
    } else if !has_bytes || situation.omissions.has_entry(&id) {
        Presence::Missing
    } else if is_for_other_set {
        Presence::Unpublished
    } else if situation.is_gone(&id) {
        Presence::Gone
    } else {
        Presence::There
    }
}
