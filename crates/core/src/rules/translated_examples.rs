//! A rule's example may give translations, under names such as `title@fr`. It is then run in that
//! locale, whether or not the site has it.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::Example;
use crate::Fault;
use crate::entry::{Entry, Fallback, Patch, Stamp, Writing};
use crate::fault::unless_faults;
use crate::item::{Doc, Published};
use crate::locale::{Locales, split_path};
use crate::schema::{ContentType, Field};
use crate::settings::TypeSettings;

type Values = Map<String, Value>;

/// By field name.
pub(super) struct Translated {
    code: String,
    before: Values,
    after: Values,
}

impl Translated {
    /// The example with only its sources, and its translations into the first locale that it names.
    pub fn split(example: &Example) -> (Example, Option<Self>) {
        let mut sources = example.clone();
        let mut names = example
            .values
            .keys()
            .chain(example.before.iter().flat_map(Map::keys));
        let Some(code) = names.find_map(|name| split_path(name).1) else {
            return (sources, None);
        };
        let translated = Self {
            code: code.to_owned(),
            before: sources
                .before
                .as_mut()
                .map(|all| take(all, code))
                .unwrap_or_default(),
            after: take(&mut sources.values, code),
        };
        (sources, Some(translated))
    }

    pub fn all(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.before.iter().chain(&self.after)
    }

    /// The two entries with their translations, as they read in the locale.
    pub fn sides(
        &self,
        before: Option<Entry>,
        after: Entry,
        stamp: &Stamp,
    ) -> Result<(Option<Entry>, Entry), Vec<Fault>> {
        let before = match before {
            Some(before) => Some(self.translate(&before, None, &self.before, stamp)?),
            None => None,
        };
        let after = self.translate(&after, before.as_ref(), &self.after, stamp)?;
        Ok((before, after))
    }

    fn translate(
        &self,
        source: &Entry,
        earlier: Option<&Entry>,
        values: &Values,
        stamp: &Stamp,
    ) -> Result<Entry, Vec<Fault>> {
        let locales = Arc::new(Locales::from_stored(
            &json!([{"code": "und"}, {"code": self.code}]),
        ));
        let content_type = self.localizing(&source.content_type);
        let mut start = source.doc().cloned().unwrap_or_default();
        if let Some(earlier) = earlier.and_then(Entry::doc) {
            start.take_translations(earlier);
        }
        let patch = Patch {
            values: values.clone(),
            ..Patch::default()
        };
        let writing = Writing::new(locales.clone(), locales.others().first().cloned());
        let (doc, faults) = writing.attempt_on(&patch, &content_type, &start, stamp);
        let published = Published::draft(Doc::Entry(Arc::new(doc)));
        let mut entry = Entry::new(source.id.key.clone(), Arc::new(content_type), published)
            .under(&TypeSettings::with_locales(locales.clone()));
        if let Some(locale) = writing.target() {
            entry = entry.in_locale(locale, Fallback::Used);
        }
        unless_faults(entry, faults)
    }

    fn localizing(&self, content_type: &ContentType) -> ContentType {
        let mut content_type = content_type.clone();
        let is_named = |field: &&mut Field| self.all().any(|(name, _)| *name == field.name);
        for field in content_type.fields.iter_mut().filter(is_named) {
            field.localize();
        }
        content_type
    }
}

fn take(values: &mut Values, code: &str) -> Values {
    let mut taken = Values::new();
    values.retain(|name, value| {
        let (name, tag) = split_path(name);
        if tag == Some(code) {
            taken.insert(name.into_owned(), value.take());
        }
        tag != Some(code)
    });
    taken
}
