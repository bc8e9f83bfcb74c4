//! The site as a draft's set would leave it so far.

use std::collections::HashMap;
use std::sync::Arc;

use fluentcms_core::component::{self, Component, Components};
use fluentcms_core::entry::Entry;
use fluentcms_core::hidden::Class;
use fluentcms_core::item::{Doc, ItemId, Published, Version};
use fluentcms_core::media::{self, MEDIA};
use fluentcms_core::proposal::Operation;
use fluentcms_core::schema::ContentType;
use fluentcms_core::settings::{self, SettingsWrite, SiteSettings};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_store::Db;

use super::Draft;
use crate::{Actor, ChangeSet, Engine, Result, View};

impl Engine {
    /// `site` as the set would leave it and the actor may see it, with the set's operations.
    pub(crate) async fn view_and_operations(
        &self,
        db: &mut Db,
        actor: &Actor,
        set: &ChangeSet,
        site: Arc<Snapshot>,
    ) -> Result<(View, HashMap<ItemId, Operation>)> {
        let mut view = View {
            site: self.visible_site(actor, site.clone()).await?,
            whole: site.clone(),
            scope: actor.scope().clone(),
        };
        let mut pending = HashMap::new();
        if set.operation_count == 0 {
            return Ok((view, pending));
        }
        let proposal = self.laid_over(db, set, site).await?;
        for operation in proposal.operations() {
            pending.insert(operation.item.clone(), operation.clone());
        }
        view.whole = proposal.after.clone();
        view.site = self.visible_proposal(actor, proposal).await?.after.clone();
        Ok((view, pending))
    }
}

impl Draft {
    /// As far as the writer may see it. This takes time in proportion to the set.
    pub async fn visible_site(&mut self) -> Result<Arc<Snapshot>> {
        let engine = self.writer.engine.clone();
        if self.set.operation_count == 0 {
            return engine.visible_site(&self.actor, self.site.clone()).await;
        }
        let whole = engine.proposal(&mut self.writer.tx, &self.set).await?;
        let visible = engine.visible_proposal(&self.actor, whole).await?;
        Ok(visible.after.clone())
    }

    /// The same as a view, with the set's operations. Nothing is remembered, so it may follow
    /// `write_and_go_on`.
    pub async fn view_and_operations(&mut self) -> Result<(View, HashMap<ItemId, Operation>)> {
        let engine = self.writer.engine.clone();
        let site = self.site.clone();
        let db = &mut self.writer.tx;
        engine
            .view_and_operations(db, &self.actor, &self.set, site)
            .await
    }

    /// The type, for a write that treats a file as it does any entry.
    pub async fn type_or_media(&mut self, slug: &str) -> Result<Arc<ContentType>> {
        if slug != MEDIA {
            return self.content_type(slug).await;
        }
        self.actor.scope().allows_changing_media()?;
        Ok(media::content_type())
    }

    pub fn published(&self, item: &ItemId) -> Option<Version> {
        self.site
            .item(item)
            .map(|published| published.version.clone())
    }

    pub(super) async fn take_own_settings(&mut self) -> Result<()> {
        let item = settings::item();
        if let Some(pending) = self.pending_on(&item).await? {
            let published = self.published(&item);
            let write = SettingsWrite::new(published.as_ref(), Some(&pending.operation));
            self.settings = Arc::new(SiteSettings::read(&write.standing().0));
        }
        Ok(())
    }

    /// A version that is not stored, with its paths and its translations.
    pub fn read(&self, key: &Arc<str>, content_type: &Arc<ContentType>, doc: Doc) -> Entry {
        let entry = Entry::new(key.clone(), content_type.clone(), Published::draft(doc));
        entry.under(self.settings.of_type(&content_type.slug))
    }

    /// Those that the writer may know of, each whole.
    pub async fn components(&mut self) -> Result<Components> {
        let mut components = self.published_components();
        for (item, pending) in self.pending_on_structure().await? {
            if let Some(id) = item.entry()
                && id.class() == Class::Component
                && let Some(version) = &pending.operation.proposed
                && let Some(component) = Component::of(&id.key, version)
            {
                components.put(component);
            }
        }
        Ok(components)
    }

    fn published_components(&self) -> Components {
        let mut components = self.site.components();
        let scope = self.actor.scope();
        components.retain(|name| {
            let item = component::item(name);
            let version = self.published(&item);
            version
                .is_some_and(|version| scope.mask_version(&item, &version, &[&self.site]).is_some())
        });
        components
    }
}
