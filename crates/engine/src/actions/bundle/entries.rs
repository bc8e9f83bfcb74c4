//! A bundle's entries and files. All of an entry's locales become one version.

use std::collections::HashMap;
use std::sync::Arc;

use fluentcms_core::entry::Patch;
use fluentcms_core::item::{Doc, EntryId, ItemId, Version};
use fluentcms_core::merge::{Plan, Planner};
use fluentcms_core::proposal::Operation;
use fluentcms_core::schema::ContentType;

use fluentcms_core::{Code, Fault, limits};
use serde_json::json;

use super::{Bundled, BundledEntry, LocalValues};
use crate::actions::draft::{Draft, Pending};
use crate::error::refuse;
use crate::{Progress, Result};

/// Entries planned before other tasks get a turn.
const BATCH: usize = 64;

impl Draft {
    pub(super) async fn put_entries(
        &mut self,
        entries: Vec<BundledEntry>,
        bundled: &mut Bundled,
        progress: &Progress,
    ) -> Result<()> {
        let items: Vec<ItemId> = entries
            .iter()
            .map(|entry| ItemId::Entry(entry.id.clone()))
            .collect();
        let mut pending = self.pending_on_all(&items).await?;
        let mut types: HashMap<Arc<str>, Arc<ContentType>> = HashMap::new();
        progress.expect(entries.len());
        for (done, (entry, item)) in entries.into_iter().zip(items).enumerate() {
            let slug = entry.id.content_type.clone();
            let content_type = match types.get(&slug) {
                Some(known) => known.clone(),
                None => self.type_or_media(&slug).await?,
            };
            let pending = pending.remove(&item);
            self.put_bundled(&content_type, entry, pending.as_ref(), bundled)
                .await?;
            types.insert(slug, content_type);
            if bundled.created.len() + bundled.updated.len() > limits::OPERATIONS_PER_SET {
                let limit = limits::OPERATIONS_PER_SET;
                let message = format!("A set holds {limit} operations at most. Send it in parts.");
                return refuse(Code::LimitExceeded, message);
            }
            progress.reach(done + 1);
            if done % BATCH == 0 {
                tokio::task::yield_now().await;
            }
        }
        Ok(())
    }

    async fn put_bundled(
        &mut self,
        content_type: &Arc<ContentType>,
        entry: BundledEntry,
        pending: Option<&Pending>,
        bundled: &mut Bundled,
    ) -> Result<()> {
        let id = entry.id;
        let mut patches = entry.patches;
        if id.is_media() {
            for (_, values) in &mut patches {
                // Only bytes can say what a file is.
                values.remove("file");
            }
        }
        if let Some(file) = &entry.file {
            let values = [("file".to_owned(), json!(file.0))].into_iter().collect();
            patches.insert(0, (None, values));
        }
        let plan = match self.plan_patches(content_type, &id, pending, patches) {
            Ok(Some(plan)) => plan,
            Ok(None) => return Ok(()),
            Err(faults) => {
                bundled.refused.push((id, faults));
                return Ok(());
            }
        };
        let standing = self.planner(content_type, &id, pending).standing();
        let before = standing.map(|version| version.number);
        let item = ItemId::Entry(id);
        let after = self.stage_plan(item.clone(), pending, plan);
        if before.is_some() && after == before {
            return Ok(());
        }
        bundled.note(item, before.is_some());
        if let Some(file) = entry.file {
            self.writer.tx.save_media_file(file.into_row()).await?;
        }
        Ok(())
    }

    /// Each patch builds on the one before, as if that were in the set already.
    fn plan_patches(
        &self,
        content_type: &Arc<ContentType>,
        id: &EntryId,
        pending: Option<&Pending>,
        patches: Vec<LocalValues>,
    ) -> std::result::Result<Option<Plan>, Vec<Fault>> {
        let stamp = self.stamp();
        let scope = self.actor.scope();
        let mut operation = pending.map(|pending| pending.operation.clone());
        let mut last = None;
        for (code, values) in patches {
            let mut writing = self.writing.clone();
            if let Some(code) = code {
                let locale = self.writing.locales.known(&code);
                writing.locale = Some(locale.map_err(|fault| vec![fault])?.clone());
            }
            let patch = Patch {
                values,
                ..Patch::default()
            };
            let planner = Planner::new(&self.site, content_type, id, operation.as_ref(), scope);
            let planner = planner.writing(&writing);
            let plan = match planner.standing().and(planner.seen(None)) {
                Some(seen) => planner.update(&seen, &patch, &stamp)?,
                None => planner.create(&patch, &stamp)?,
            };
            operation = Some(Operation {
                item: ItemId::Entry(id.clone()),
                base: plan.base.clone(),
                proposed: Some(Version {
                    number: 0,
                    change_set: self.set.id.as_str().into(),
                    doc: Doc::Entry(plan.doc.clone()),
                }),
                ai_involved: false,
            });
            last = Some(plan);
        }
        Ok(last)
    }
}
