//! Giving the entries that a selection gives the same values, or values computed from each.

use std::collections::BTreeMap;

use fluentcms_core::editing::Update;
use fluentcms_core::entry::Patch;
use fluentcms_core::{Code, Fault};
use serde_json::json;

use super::{Mode, Rewritten};
use crate::{Actor, Engine, Result, Selection, Target, compute};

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
        let mut draft = self.draft(actor, target).await?;
        let content_type = draft.content_type(slug).await?;
        let EntriesUpdate {
            patch,
            compute: formulas,
        } = update;
        let scope = draft.actor.scope();
        for name in formulas.keys() {
            scope.allows_field(&content_type, name)?;
        }
        scope.allows_patch(&content_type, &patch)?;
        let visible = scope.visible_type(&content_type);
        let arguments = json!([selection, patch.values, patch.facts, formulas]);
        let earlier = draft.earlier_runs(&arguments).await?;
        let mut batch = draft.batch(earlier).await?;
        let planned = compute(move || {
            let mut update = Update::new(&visible, patch, &formulas)?;
            let computed: Vec<String> = update.computing_names();
            for entry in batch.view.select(&selection)? {
                if computed.is_empty() || !batch.is_repeat(&entry, &computed) {
                    batch.rewrite(&entry, update.patch(&entry))?;
                }
            }
            batch.finish()
        })
        .await??;
        draft.carry_out(planned, mode).await
    }
}
