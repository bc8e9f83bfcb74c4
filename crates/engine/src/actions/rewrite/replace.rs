//! Replacing text in the entries that a selection gives.

use fluentcms_core::editing::{Replacer, TextSearch};
use fluentcms_core::entry::Patch;
use fluentcms_core::media::MEDIA;
use serde_json::json;

use super::{Mode, Rewritten};
use crate::{Actor, Engine, Error, Matches, Result, Selection, Target, compute};

#[non_exhaustive]
pub struct Replaced {
    pub rewritten: Rewritten,
    pub matches: Matches,
}

impl Engine {
    pub async fn replace_text(
        &self,
        actor: &Actor,
        target: &Target,
        selection: Selection,
        search: TextSearch,
        replacement: String,
        mode: Mode,
    ) -> Result<Replaced> {
        let mut draft = self.draft(actor, target).await?;
        if let Some(slug) = &selection.slug {
            draft.type_or_media(slug).await?;
        }
        let may_change_media = draft.actor.scope().allows_changing_media().is_ok();
        // Without the selection, so that a second call on more entries spares the first ones.
        let earlier = draft.earlier_runs(&json!([search, replacement])).await?;
        let mut batch = draft.batch(earlier).await?;
        let (planned, matches) = compute(move || {
            let mut replacer =
                Replacer::new(batch.view.finder(&selection, &search)?, &replacement)?;
            for entry in batch.view.select(&selection)? {
                if *entry.id.content_type == *MEDIA && !may_change_media {
                    continue;
                }
                let values = match replacer.values(&entry) {
                    Ok(values) => values,
                    Err(fault) => {
                        batch.rewrite(&entry, Err(fault.into()))?;
                        continue;
                    }
                };
                let names: Vec<String> = values.keys().cloned().collect();
                if names.is_empty() {
                    batch.leave_alone();
                } else if !batch.is_repeat(&entry, &names) {
                    let patch = Patch {
                        values,
                        ..Patch::default()
                    };
                    batch.rewrite(&entry, Ok(patch))?;
                }
            }
            Ok::<_, Error>((batch.finish()?, Matches::of(replacer.finder())))
        })
        .await??;
        Ok(Replaced {
            rewritten: draft.carry_out(planned, mode).await?,
            matches,
        })
    }
}
