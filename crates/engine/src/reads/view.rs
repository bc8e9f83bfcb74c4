//! The site as one caller reads it: as published, or as a set would leave it.

use std::sync::Arc;

use fluentcms_core::entry::Entry;
use fluentcms_core::item::{EntryId, Provenance, Published, normal_key};
use fluentcms_core::links::Resolver;
use fluentcms_core::query::Query;
use fluentcms_core::schema::Field;
use fluentcms_core::scope::Scope;
use fluentcms_core::snapshot::{Collection, Purpose, Snapshot};
use fluentcms_core::{Code, Fault};

use crate::line::Line;
use crate::{Actor, ChangeSet, Engine, Result};

pub struct View {
    /// Only what the caller's scope allows.
    pub(crate) site: Arc<Snapshot>,
    /// For telling what is denied from what does not exist.
    pub(crate) whole: Arc<Snapshot>,
    pub(crate) scope: Scope,
}

impl Engine {
    pub async fn site_view(&self, actor: &Actor, change_set_id: Option<&str>) -> Result<View> {
        let scope = actor.scope().clone();
        let Some(id) = change_set_id else {
            let whole = self.published().await?;
            return Ok(View {
                site: self.for_editing(self.visible_site(actor, whole.clone()).await?)?,
                whole,
                scope,
            });
        };
        let mut db = self.0.store.read().await?;
        let set = ChangeSet::load(&mut db, id).await?;
        let proposal = self.proposal(&mut db, &set).await?;
        Ok(View {
            whole: proposal.after.clone(),
            site: self.for_editing(self.visible_proposal(actor, proposal).await?.after.clone())?,
            scope,
        })
    }

    /// Any stored version of an entry, read under the view's schema.
    pub async fn entry_version(
        &self,
        view: &View,
        slug: &str,
        key: &str,
        number: i64,
    ) -> Result<Arc<Entry>> {
        let content_type = view.collection(slug)?.content_type.clone();
        let settings = view.site.settings().of_type(slug);
        let id = EntryId::new(slug, &normal_key(key));
        let mut db = self.0.store.read().await?;
        let line = Line::of(&mut db, &id).await?;
        let Some(version) = self.version_in(&mut db, &line, number).await? else {
            let current = view.entry(slug, key)?.version();
            let message = format!(
                "The entry has no version {number}. Leave out `version` to read version {current}."
            );
            return Err(Fault::of(Code::VersionNotFound, message)
                .at("version")
                .into());
        };
        let published = Published {
            version,
            provenance: Provenance::default(),
        };
        let entry = Entry::new(id.key, content_type, published).under(settings);
        Ok(view.site.as_read(&Arc::new(entry)))
    }
}

impl View {
    pub(crate) fn of_whole(site: Arc<Snapshot>) -> Self {
        Self {
            whole: site.clone(),
            site,
            scope: Scope::UNLIMITED.clone(),
        }
    }

    /// Only what the caller's scope allows.
    pub fn site(&self) -> &Arc<Snapshot> {
        &self.site
    }

    /// Reads a filter and an order over a type's entries. A denied field is unknown to it.
    pub fn query(&self, slug: &str, filter: &serde_json::Value, sort: &str) -> Result<Query<'_>> {
        let collection = self.collection(slug)?;
        Ok(Query::read(&self.site, collection, filter, sort)?)
    }

    /// The entry as delivery would give it.
    pub fn resolve(&self, entry: &Entry) -> Result<serde_json::Value> {
        Ok(Resolver::new(&self.delivered()).entry(entry, 1)?)
    }

    /// The site as delivery gives it, in the locale that the caller names.
    pub fn delivered(&self) -> Arc<Snapshot> {
        match self.site.named_locale() {
            Some(locale) => self.site.seen_in(Some(locale), Purpose::Delivery),
            None => self.site.seen_in(None, Purpose::PlainDelivery),
        }
    }

    pub fn collections(&self) -> impl Iterator<Item = &Collection> {
        self.site.collections()
    }

    pub(crate) fn allows_field(&self, slug: &str, name: &str) -> Result<()> {
        Ok(self.scope.allows_link(&self.whole, slug, Some(name))?)
    }

    pub fn field(&self, slug: &str, name: &str) -> Result<&Field> {
        self.allows_field(slug, name)?;
        Ok(self.collection(slug)?.content_type.known_field(name)?)
    }

    pub fn collection(&self, slug: &str) -> Result<&Collection> {
        self.scope.allows_type(slug)?;
        Ok(self.site.known_collection(slug)?)
    }

    pub fn entry(&self, slug: &str, key: &str) -> Result<Arc<Entry>> {
        self.collection(slug)?;
        Ok(self.site.as_read(self.site.known_entry(slug, key)?))
    }
}
