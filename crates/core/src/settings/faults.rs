//! Holds settings to the types and fields that they name.

use super::{SiteSettings, TypeSettings};
use crate::fault::{clip, suggest};
use crate::schema::ContentType;
use crate::snapshot::Snapshot;
use crate::{Code, Fault};

impl SiteSettings {
    /// Every stored value that names no locale is in the base, so another base would mislabel them.
    pub fn keeps_base_of(&self, published: &Self) -> Result<(), Fault> {
        let Some(base) = published.locales().base() else {
            return Ok(());
        };
        if self
            .locales()
            .base()
            .is_some_and(|new| new.code() == base.code())
        {
            return Ok(());
        }
        let code = base.code();
        let message = format!("`{code}` is the base locale, for good. Keep it first in `locales`.");
        Err(Fault::of(Code::SettingInvalid, message).at(super::LOCALES))
    }

    /// Whatever they name that `site` lacks, or may not show.
    pub(crate) fn outdated_in(&self, site: &Snapshot) -> Vec<Fault> {
        let mut faults = Vec::new();
        for (slug, own) in &self.types {
            let Some(content_type) = site.content_type(slug) else {
                let message = format!(
                    "The settings name the type `{slug}`, which would not exist. Set \
                     `types.{slug}` to null in this set, or keep the type."
                );
                faults.push(Fault::of(Code::SettingsOutdated, message).at(format!("types.{slug}")));
                continue;
            };
            for fault in own.faults_for(content_type) {
                let message = format!("{} Change the settings in this set.", fault.message);
                faults.push(Fault {
                    path: fault.path,
                    ..Fault::of(Code::SettingsOutdated, message)
                });
            }
        }
        faults
    }
}

impl TypeSettings {
    /// The names of the fields that they use, each after the setting that does.
    pub(crate) fn named_fields(&self) -> Vec<(&'static str, &str)> {
        let mut named = Vec::new();
        for pattern in self.patterns() {
            named.extend(pattern.fields().map(|name| ("url", name)));
        }
        if let Some(name) = &self.title {
            named.push(("title", name.as_str()));
        }
        named
    }

    /// For the patterns that `earlier` lacks. A removed locale's may stay, as its values do.
    pub fn unknown_locales(&self, slug: &str, earlier: &Self) -> Vec<Fault> {
        let new = self
            .urls()
            .keys()
            .filter(|code| !earlier.urls().contains_key(*code));
        let unknown = new.filter_map(|code| self.locales.known(code).err());
        unknown
            .map(|fault| fault.at(format!("types.{slug}.url")))
            .collect()
    }

    pub fn faults_for(&self, content_type: &ContentType) -> Vec<Fault> {
        let mut faults = Vec::new();
        for (setting, name) in self.named_fields() {
            if let Some(cause) = why_unfit(content_type, name) {
                let path = format!("types.{}.{setting}", content_type.slug);
                let message = format!("`{path}` names `{}`, {cause}", clip(name, 80));
                faults.push(Fault::of(Code::SettingInvalid, message).at(path));
            }
        }
        faults
    }
}

fn why_unfit(content_type: &ContentType, name: &str) -> Option<String> {
    let Some(field) = content_type.field(name) else {
        let public = content_type.fields.iter().filter(|field| !field.private);
        let advice = suggest(name, public.map(|field| field.name.as_str()));
        return Some(format!("a field that the type would not have. {advice}"));
    };
    if field.private {
        return Some("which is private. Name a field that may be delivered.".to_owned());
    }
    if !field.is_single_value() {
        let advice = "Name a slug, text, number, date or the like.";
        return Some(format!("which is not a single value. {advice}"));
    }
    None
}
