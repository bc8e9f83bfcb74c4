//! The site's locales with the export's among them. Each is known by its place, the base's being 0.

use std::collections::HashMap;

use fluentcms_core::locale::normal_code;
use serde_json::{Value, json};

use super::{Plan, Situation};
use crate::export::Record;
use crate::marks::ItemMarks;
use crate::report::Cause;

const MOST: usize = 32;

/// Some locales, as a bit for each place.
pub type Mask = u64;

pub struct Locales {
    /// As the settings list them. It is empty for a site with none.
    listed: Vec<Value>,
    /// By the export's code.
    places: HashMap<String, usize>,
    /// The place of the export's base, unless that has none here.
    export_base: Option<usize>,
    chains: Vec<Vec<usize>>,
}

impl Locales {
    /// Adds the export's to those that the site has, but none that was removed here.
    pub fn merge(
        situation: &Situation,
        present: &Value,
        marks: &mut ItemMarks,
        plan: &mut Plan,
    ) -> Self {
        let theirs = &situation.export.locales;
        let mut locales = Self {
            listed: present.as_array().cloned().unwrap_or_default(),
            places: HashMap::new(),
            export_base: Some(0),
            chains: Vec::new(),
        };
        let mut added = Vec::new();
        for (index, locale) in theirs.iter().enumerate() {
            let item = format!("locale {}", locale.code);
            let Some(code) = normal_code(&locale.code) else {
                let message = "It is no language tag, so its values are left out.";
                plan.skip(&item, Cause::FieldDropped, message);
                continue;
            };
            let was_brought = marks
                .insert(format!("locales.{code}"), String::new())
                .is_some();
            let alike = || {
                locales
                    .base_in_language_of(&code, theirs.len())
                    .filter(|_| index == 0)
            };
            if let Some(place) = locales.find(&code).or_else(alike) {
                locales.places.insert(locale.code.clone(), place);
            } else if !situation.is_main() || (was_brought && !situation.overwrite) {
                plan.skip_gone(&item);
            } else if locales.listed.len() == MOST {
                let message =
                    format!("A site has {MOST} locales at most, so its values are left out.");
                plan.skip(&item, Cause::FieldDropped, message);
            } else {
                added.push((locales.listed.len(), locale));
                locales
                    .places
                    .insert(locale.code.clone(), locales.listed.len());
                locales.listed.push(json!({"code": code}));
            }
        }
        for (place, locale) in added {
            if let Some(fallback) = locale.fallback.as_ref().filter(|_| place > 0) {
                let places = fallback.iter().filter_map(|code| locales.places.get(code));
                let others = places.filter(|other| **other != place);
                let codes: Vec<Value> = others.map(|other| locales.code(*other).into()).collect();
                locales.listed[place]["fallback"] = codes.into();
            }
        }
        if let Some(base) = theirs.first() {
            locales.export_base = locales.places.get(&base.code).copied();
        }
        locales.chains = (0..locales.count())
            .map(|place| locales.read_chain(place))
            .collect();
        locales
    }

    fn find(&self, code: &str) -> Option<usize> {
        self.listed.iter().position(|locale| locale["code"] == code)
    }

    /// A site in `en` takes an export in `en-US` as its own, unless that has other locales too.
    fn base_in_language_of(&self, code: &str, export_locales: usize) -> Option<usize> {
        let base = self.listed.first()?["code"].as_str()?;
        let language = code.split('-').next()?;
        (base.split('-').next() == Some(language) && export_locales == 1).then_some(0)
    }

    fn read_chain(&self, place: usize) -> Vec<usize> {
        let mut chain = vec![place];
        match self
            .listed
            .get(place)
            .and_then(|locale| locale["fallback"].as_array())
        {
            Some(codes) => chain.extend(codes.iter().filter_map(|code| self.find(code.as_str()?))),
            None => chain.push(0),
        }
        chain
    }

    pub fn setting(&self) -> Value {
        self.listed.clone().into()
    }

    pub fn count(&self) -> usize {
        self.listed.len().max(1)
    }

    pub fn place(&self, export_code: Option<&str>) -> Option<usize> {
        match export_code {
            Some(code) => self.places.get(code).copied(),
            None => self.export_base,
        }
    }

    pub fn written_in(&self, record: &Record) -> Mask {
        let mut written = 0;
        for rendition in &record.renditions {
            written |= self.place(rendition.locale.as_deref()).map_or(0, bit);
        }
        written
    }

    pub fn code(&self, place: usize) -> &str {
        let code = self
            .listed
            .get(place)
            .and_then(|locale| locale["code"].as_str());
        code.unwrap_or_default()
    }

    /// The locale itself, and then those that it falls back to.
    pub fn chain(&self, place: usize) -> &[usize] {
        self.chains.get(place).map_or(&[], Vec::as_slice)
    }

    /// The name under which a value's mark is kept.
    pub fn slot_name(&self, field: &str, place: usize) -> String {
        match place {
            0 => field.to_owned(),
            _ => format!("{field}@{}", self.code(place)),
        }
    }

    pub fn read_slot_name<'a>(&self, name: &'a str) -> Option<(&'a str, usize)> {
        match name.split_once('@') {
            Some((field, code)) => Some((field, self.find(code)?)),
            None => Some((name, 0)),
        }
    }
}

pub fn bit(place: usize) -> Mask {
    1 << place
}
