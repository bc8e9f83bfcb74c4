//! A bundle's components, types and settings. Each is written before the next is read, since that
//! may build on it.

use std::sync::Arc;

use fluentcms_core::item::ItemId;
use fluentcms_core::{component, settings};
use serde_json::{Map, Value};

use super::{Bundled, BundledType};
use crate::actions::draft::Draft;
use crate::actions::write_entry::number;
use crate::{ComponentWrite, Error, Result, TypeRevision};

impl Draft {
    pub(super) async fn put_component(
        mut self,
        name: &str,
        fields: Value,
        bundled: &mut Bundled,
    ) -> Result<Self> {
        let item = component::item(name);
        let standing = self.standing_number(&item).await?;
        let write = ComponentWrite {
            fields: Some(fields),
            base_version: standing,
            retired: false,
        };
        let staged = self.stage_component(name, write).await;
        staged.map_err(|error| about(&item, error))?;
        self.write_item(item, standing.is_some(), bundled).await
    }

    pub(super) async fn put_type(
        mut self,
        wanted: BundledType,
        bundled: &mut Bundled,
    ) -> Result<Self> {
        let item = ItemId::Schema(wanted.slug.as_str().into());
        let standing = self.standing_number(&item).await?;
        let staged = self.stage_bundled_type(&item, wanted, standing).await;
        staged.map_err(|error| about(&item, error))?;
        self.write_item(item, standing.is_some(), bundled).await
    }

    async fn stage_bundled_type(
        &mut self,
        item: &ItemId,
        wanted: BundledType,
        standing: Option<i64>,
    ) -> Result<()> {
        let pending = self.pending_on(item).await?;
        let pending = pending.as_ref();
        let Some(base_version) = standing else {
            let created = self.new_type(&wanted.slug, &wanted.name, wanted.definition, pending);
            let created = Arc::new(created.await?);
            self.stage_definition(pending, None, created)?;
            return Ok(());
        };
        let revision = TypeRevision {
            base_version,
            definition: wanted.definition,
            name: Some(wanted.name),
            amend: true,
        };
        let (base, revised) = self.read_revision(&wanted.slug, revision, pending).await?;
        self.stage_definition(pending, base, revised)?;
        Ok(())
    }

    pub(super) async fn put_settings(
        mut self,
        patch: Map<String, Value>,
        bundled: &mut Bundled,
    ) -> Result<Self> {
        if patch.is_empty() {
            return Ok(self);
        }
        let item = settings::item();
        let staged = self.stage_settings(&Value::Object(patch), None).await;
        staged.map_err(|error| about(&item, error))?;
        self.write_item(item, true, bundled).await
    }

    async fn standing_number(&mut self, item: &ItemId) -> Result<Option<i64>> {
        Ok(match self.pending_on(item).await? {
            Some(pending) => number(&pending.operation.proposed),
            None => number(&self.published(item)),
        })
    }

    async fn write_item(self, item: ItemId, existed: bool, bundled: &mut Bundled) -> Result<Self> {
        if !self.changes_nothing() {
            bundled.note(item, existed);
        }
        self.write_and_go_on().await
    }
}

fn about(item: &ItemId, error: Error) -> Error {
    let Error::Refused(mut faults) = error else {
        return error;
    };
    for fault in &mut faults {
        fault.message = format!("In `{item}`: {}", fault.message);
    }
    faults.into()
}
