//! Rewrites the entries that link to one, each as an ordinary operation.

use std::sync::Arc;

use fluentcms_core::Fault;
use fluentcms_core::entry::EntryDoc;
use fluentcms_core::fault::unless_faults;
use fluentcms_core::item::{Doc, EntryId, ItemId};
use fluentcms_core::links::Relink;
use fluentcms_core::schema::ContentType;
use fluentcms_core::snapshot::Snapshot;

use super::draft::{Draft, Wanted};
use crate::Result;
use crate::stored::StoredNote;

impl Draft {
    /// Points the links to `from` at the key `to`, or takes them out, in the entries that `site`
    /// shows but for those in `except`. Gives the number of entries.
    pub(super) async fn relink(
        &mut self,
        site: &Snapshot,
        from: &EntryId,
        to: Option<&str>,
        except: &[&EntryId],
    ) -> Result<usize> {
        let may_change_media = self.actor.scope().allows_changing_media().is_ok();
        let holders: Vec<ItemId> = site
            .referrers(from)
            .map(|(holder, _)| holder)
            .filter(|holder| !except.contains(holder) && (may_change_media || !holder.is_media()))
            .map(|holder| ItemId::Entry(holder.clone()))
            .collect();
        let pending = self.pending_on_all(&holders).await?;
        let relink = Relink::new(site, from, to);
        let mut count = 0;
        let mut faults = Vec::new();
        for item in holders {
            let pending = pending.get(&item);
            let Some(holder) = item.entry().and_then(|id| site.entry(id)) else {
                continue;
            };
            let content_type = &holder.content_type;
            let Some(start) = self.planner(content_type, &holder.id, pending).caught_up() else {
                continue;
            };
            let doc = start.doc.relinked(content_type, &relink);
            if doc == *start.doc {
                continue;
            }
            count += 1;
            if to.is_none() {
                faults.extend(new_faults(&holder.id, content_type, &start.doc, &doc));
            }
            let note = pending.and_then(|pending| pending.note.clone());
            let wanted = Wanted::new(start.base, Some(Doc::Entry(Arc::new(doc))));
            self.restage(item, pending, wanted.noting(note));
        }
        if let Some(to) = to {
            self.repoint_replacements(from, to).await?;
        }
        Ok(unless_faults(count, faults)?)
    }

    /// What the set has replaced with `from` is replaced with its successor.
    async fn repoint_replacements(&mut self, from: &EntryId, to: &str) -> Result<()> {
        let stale = Some(StoredNote::ReplacedBy(from.key.to_string()));
        let mut items = Vec::new();
        for row in self.writer.tx.noted_operations_in(&self.set.id).await? {
            let item: ItemId = row.item.parse()?;
            let is_same_type = item
                .entry()
                .is_some_and(|id| id.content_type == from.content_type);
            if is_same_type && StoredNote::of(&row)? == stale {
                items.push(item);
            }
        }
        for (item, pending) in self.pending_on_all(&items).await? {
            let wanted = Wanted::new(pending.operation.base.clone(), None);
            let note = StoredNote::ReplacedBy(to.to_owned());
            self.restage(item, Some(&pending), wanted.noting(Some(note)));
        }
        Ok(())
    }
}

/// Such as a required reference that would be empty.
fn new_faults(
    id: &EntryId,
    content_type: &ContentType,
    before: &EntryDoc,
    after: &EntryDoc,
) -> Vec<Fault> {
    if !before.validate(content_type, Vec::new()).is_empty() {
        return Vec::new();
    }
    let mut faults = after.validate(content_type, Vec::new());
    for fault in &mut faults {
        fault.message = format!(
            "`{id}` cannot do without its link. {} Change that entry first, or name a replacement.",
            fault.message
        );
    }
    faults
}
