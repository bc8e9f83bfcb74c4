//! The locale of one request.

use std::sync::Arc;

use fluentcms_core::entry::Writing;
use fluentcms_core::item::EntryId;
use fluentcms_core::locale::{Locale, Locales};
use fluentcms_core::schema::{Field, FieldId};
use fluentcms_core::snapshot::{Purpose, Snapshot};
use serde_json::Value;

use crate::{Actor, Engine, Result};

#[derive(Clone, Default)]
pub(crate) struct LocaleTerms {
    pub code: Option<String>,
    pub still_right: Vec<String>,
    pub sources: Vec<(FieldId, String)>,
}

impl Engine {
    /// The same engine, but the entries that it reads and writes have this locale's values in their
    /// localised fields. A call fails with `locale_unknown` if the site lacks it.
    pub fn in_locale(&self, code: Option<&str>) -> Self {
        let mut engine = self.clone();
        engine.1.locale.code = code.map(|code| code.trim().to_owned());
        engine
    }

    /// The same engine, but its update also says that these fields' translations are still right.
    pub fn confirming(&self, fields: Vec<String>) -> Self {
        let mut engine = self.clone();
        engine.1.locale.still_right = fields;
        engine
    }

    /// The same engine, but its translations and confirmations of these fields record these hashes:
    /// those of the sources that the writer was shown, whatever the entry has by now.
    pub fn translating_from(&self, sources: Vec<(FieldId, String)>) -> Self {
        let mut engine = self.clone();
        engine.1.locale.sources = sources;
        engine
    }

    /// The base value that the field has had with this hash, if it is on record and was not empty.
    pub async fn source_by_hash(
        &self,
        id: &EntryId,
        field: &Field,
        hash: &str,
    ) -> Result<Option<Value>> {
        let mut db = self.0.store.read().await?;
        self.source_with_hash(&mut db, id, field, hash).await
    }

    /// The one that the request names, if any.
    pub(crate) fn locale_among<'a>(&self, locales: &'a Locales) -> Result<Option<&'a Locale>> {
        let code = self.1.locale.code.as_deref();
        Ok(code.map(|code| locales.known(code)).transpose()?)
    }

    pub(crate) fn for_editing(&self, site: Arc<Snapshot>) -> Result<Arc<Snapshot>> {
        let locale = self.locale_among(site.locales())?;
        Ok(site.seen_in(locale, Purpose::Editing))
    }

    pub(crate) fn writing(&self, actor: &Actor, locales: &Arc<Locales>) -> Result<Writing> {
        let mut writing = Writing::new(locales.clone(), self.locale_among(locales)?.cloned());
        writing.by_agent = actor.agent().is_some();
        writing.still_right = self.1.locale.still_right.clone();
        writing.sources = self.1.locale.sources.clone();
        Ok(writing)
    }
}
