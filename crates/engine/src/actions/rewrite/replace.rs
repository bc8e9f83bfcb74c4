//! Replacing text in the entries that a selection gives.

use fluentcms_core::editing::{Replacer, TextSearch};
use fluentcms_core::entry::Patch;
use fluentcms_core::interrupt::checkpoint;
use fluentcms_core::media::MEDIA;
use serde_json::json;

use super::super::draft::Draft;
use super::batch::Batch;
use super::repeats::EarlierRuns;
use super::unlocked::Rewrite;
use super::{Mode, Planned, Rewritten};
use crate::{Actor, Engine, Matches, Result, Selection, Target};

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
        let replacing = Replacing {
            selection,
            search,
            replacement,
        };
        let (rewritten, matches) = self.rewrite(actor, target, replacing, mode).await?;
        Ok(Replaced { rewritten, matches })
    }
}

struct Replacing {
    selection: Selection,
    search: TextSearch,
    replacement: String,
}

impl Rewrite for Replacing {
    /// Whether the writer may change media.
    type Context = bool;
    type Found = Matches;

    async fn begin(&self, draft: &mut Draft) -> Result<(EarlierRuns, bool)> {
        if let Some(slug) = &self.selection.slug {
            draft.type_or_media(slug).await?;
        }
        let may_change_media = draft.actor.scope().allows_changing_media().is_ok();
        // Without the selection, so that a second call on more entries spares the first ones.
        let arguments = json!([self.search, self.replacement]);
        Ok((draft.earlier_runs(&arguments).await?, may_change_media))
    }

    fn plan(&self, mut batch: Batch, may_change_media: bool) -> Result<(Planned, Matches)> {
        let mut replacer = Replacer::new(
            batch.view.finder(&self.selection, &self.search)?,
            &self.replacement,
        )?;
        for entry in batch.view.select(&self.selection)? {
            checkpoint();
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
        Ok((batch.finish()?, Matches::of(replacer.finder())))
    }
}
