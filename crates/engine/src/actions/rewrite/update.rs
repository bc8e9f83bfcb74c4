//! Giving the entries that a selection gives the same values, or values computed from each.

use std::collections::BTreeMap;
use std::sync::Arc;

use fluentcms_core::editing::Update;
use fluentcms_core::entry::Patch;
use fluentcms_core::interrupt::checkpoint;
use fluentcms_core::schema::ContentType;
use fluentcms_core::{Code, Fault};
use serde_json::json;

use super::super::draft::Draft;
use super::batch::Batch;
use super::repeats::EarlierRuns;
use super::unlocked::Rewrite;
use super::{Mode, Planned, Rewritten};
use crate::{Actor, Engine, Result, Selection, Target};

#[derive(Default)]
#[non_exhaustive]
pub struct EntriesUpdate {
    /// What every entry gets.
    pub patch: Patch,
    /// By field name, a CEL expression over `entry` and `key`.
    pub compute: BTreeMap<String, String>,
}

impl Engine {
    /// The selection must name a type.
    pub async fn update_entries(
        &self,
        actor: &Actor,
        target: &Target,
        selection: Selection,
        update: EntriesUpdate,
        mode: Mode,
    ) -> Result<Rewritten> {
        let Some(slug) = &selection.slug else {
            let message = "Say which type's entries change.";
            return Err(Fault::of(Code::ArgumentMissing, message).at("type").into());
        };
        let updating = Updating {
            slug: slug.clone(),
            selection,
            update,
        };
        let (rewritten, ()) = self.rewrite(actor, target, updating, mode).await?;
        Ok(rewritten)
    }
}

struct Updating {
    slug: String,
    selection: Selection,
    update: EntriesUpdate,
}

impl Rewrite for Updating {
    /// The type, as the writer may see it.
    type Context = Arc<ContentType>;
    type Found = ();

    async fn begin(&self, draft: &mut Draft) -> Result<(EarlierRuns, Arc<ContentType>)> {
        let content_type = draft.content_type(&self.slug).await?;
        let EntriesUpdate { patch, compute } = &self.update;
        let scope = draft.actor.scope();
        for name in compute.keys() {
            scope.allows_field(&content_type, name)?;
        }
        scope.allows_patch(&content_type, patch)?;
        let visible = scope.visible_type(&content_type);
        let arguments = json!([self.selection, patch.values, patch.facts, compute]);
        Ok((draft.earlier_runs(&arguments).await?, visible))
    }

    fn plan(&self, mut batch: Batch, visible: Arc<ContentType>) -> Result<(Planned, ())> {
        let mut update = Update::new(&visible, self.update.patch.clone(), &self.update.compute)?;
        let computed: Vec<String> = update.computing_names();
        for entry in batch.view.select(&self.selection)? {
            checkpoint();
            if computed.is_empty() || !batch.is_repeat(&entry, &computed) {
                batch.rewrite(&entry, update.patch(&entry))?;
            }
        }
        Ok((batch.finish()?, ()))
    }
}
