//! The settings that an export asks for, laid over the site's.

use std::collections::HashMap;

use fluentcms_core::settings;
use serde_json::{Map, Value, json};

use super::locales::Locales;
use super::{Plan, Situation};
use crate::export::Type;
use crate::marks::{ItemMarks, hash};

const ITEM: &str = "settings/site";

/// As they will be once the plan is written.
pub struct Settings {
    pub locales: Locales,
    /// The site's own, before that.
    pub present: Value,
    /// By type: one pattern, or one for each locale.
    urls: HashMap<String, Value>,
}

struct Merger<'a> {
    situation: &'a Situation,
    present: Value,
    patch: Value,
    marks: ItemMarks,
}

impl Settings {
    pub fn merge(situation: &Situation, plan: &mut Plan) -> Self {
        let published = situation.site.item(&settings::item());
        let doc = published.and_then(|published| published.version.entry());
        let mut merger = Merger {
            situation,
            present: doc.map_or(json!({}), |doc| settings::to_json(doc)),
            patch: json!({}),
            marks: situation.main.marks.get(ITEM).cloned().unwrap_or_default(),
        };
        let locales = Locales::merge(
            situation,
            &merger.present["locales"],
            &mut merger.marks,
            plan,
        );
        let had = merger.present["locales"].as_array().map_or(0, Vec::len);
        if locales.setting().as_array().map_or(0, Vec::len) > had {
            merger.patch["locales"] = locales.setting();
        }
        if let Some(home) = situation.export.homes.0.first() {
            merger.offer(&["site_url"], home.origin().ascii_serialization().into());
        }
        let mut urls = HashMap::new();
        for own in &situation.export.types {
            if !situation.is_type_gone(&own.slug) {
                urls.insert(own.slug.clone(), merger.offer_type(own, &locales));
            }
        }
        if situation.is_main()
            && let Value::Object(patch) = merger.patch
            && !patch.is_empty()
        {
            plan.bundle.patch_settings(patch);
            plan.marks.insert(ITEM.to_owned(), merger.marks);
        }
        Self {
            locales,
            present: merger.present,
            urls,
        }
    }

    pub fn pattern(&self, slug: &str, place: usize) -> Option<&str> {
        let url = self.urls.get(slug)?;
        let mut places = self.locales.chain(place).iter().chain(&[0]);
        url.as_str()
            .or_else(|| places.find_map(|place| url[self.locales.code(*place)].as_str()))
    }
}

impl Merger<'_> {
    /// Gives its `url`.
    fn offer_type(&mut self, own: &Type, locales: &Locales) -> Value {
        let slug = own.slug.as_str();
        self.offer(&["types", slug, "title"], json!(own.title));
        if own.is_singleton {
            self.offer(&["types", slug, "singleton"], true.into());
        }
        if own.is_unlisted {
            self.offer(&["types", slug, "listed"], false.into());
        }
        let mut url = url_setting(own, locales);
        if url.is_null() && self.marks.contains_key(&format!("types.{slug}.url")) {
            // Its slugs no longer tell its entries apart.
            url = format!("/{slug}/{{key}}").into();
        }
        self.offer(&["types", slug, "url"], url)
    }

    /// A setting is written if the site lacks it, or if the export has changed it. Gives what it
    /// then is.
    fn offer(&mut self, path: &[&str], value: Value) -> Value {
        let present = path
            .iter()
            .fold(&self.present, |inside, step| &inside[step]);
        if value.is_null() || !self.situation.is_main() {
            return present.clone();
        }
        let now = hash(&value);
        let is_wanted = match self.marks.insert(path.join("."), now.clone()) {
            _ if self.situation.overwrite => true,
            Some(earlier) => earlier != now,
            None => present.is_null(),
        };
        if !is_wanted || *present == value {
            return present.clone();
        }
        let place = path
            .iter()
            .fold(&mut self.patch, |inside, step| &mut inside[step]);
        *place = value.clone();
        value
    }
}

fn url_setting(own: &Type, locales: &Locales) -> Value {
    let Some((_, first)) = own.urls.first() else {
        return Value::Null;
    };
    if own.urls.iter().all(|(_, pattern)| pattern == first) {
        return first.as_str().into();
    }
    let mut by_locale = Map::new();
    by_locale.insert(locales.code(0).to_owned(), first.as_str().into());
    for (code, pattern) in &own.urls {
        if let Some(place) = locales.place(code.as_deref()) {
            by_locale.insert(locales.code(place).to_owned(), pattern.as_str().into());
        }
    }
    by_locale.into()
}
