//! Rewrites the entries that link to one, each as an ordinary operation.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use fluentcms_core::Fault;
use fluentcms_core::entry::{Entry, EntryDoc};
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
        let except = except.iter().copied().collect();
        self.relink_all(site, &[(from, to)], &except).await
    }

    /// The same for several, with one write to each entry.
    pub(super) async fn relink_all(
        &mut self,
        site: &Snapshot,
        changes: &[(&EntryId, Option<&str>)],
        except: &HashSet<&EntryId>,
    ) -> Result<usize> {
        let may_change_media = self.actor.scope().allows_changing_media().is_ok();
        let mut by_holder = relinks_by_holder(site, changes);
        by_holder.retain(|holder, _| {
            !except.contains(holder) && (may_change_media || !holder.is_media())
        });
        let holders: Vec<ItemId> = by_holder
            .keys()
            .map(|id| ItemId::Entry((*id).clone()))
            .collect();
        let pending = self.pending_on_all(&holders).await?;
        let takes_links_out = changes.iter().any(|(_, to)| to.is_none());
        let mut count = 0;
        let mut faults = Vec::new();
        for (item, relinks) in holders.into_iter().zip(by_holder.values()) {
            let pending = pending.get(&item);
            let Some(holder) = item.entry().and_then(|id| site.entry(id)) else {
                continue;
            };
            let content_type = &holder.content_type;
            let Some(start) = self.planner(content_type, &holder.id, pending).caught_up() else {
                continue;
            };
            let doc = relinked(&start.doc, content_type, relinks);
            if doc == *start.doc {
                continue;
            }
            count += 1;
            if takes_links_out {
                faults.extend(new_faults(holder, &start.doc, &doc));
            }
            let note = pending.and_then(|pending| pending.note.clone());
            let wanted = Wanted::new(start.base, Some(Doc::Entry(Arc::new(doc))));
            self.restage(item, pending, wanted.noting(note));
        }
        self.repoint_replacements(changes, except).await?;
        Ok(unless_faults(count, faults)?)
    }

    /// What the set has replaced with one of them is replaced with its successor.
    async fn repoint_replacements(
        &mut self,
        changes: &[(&EntryId, Option<&str>)],
        except: &HashSet<&EntryId>,
    ) -> Result<()> {
        let successors: HashMap<&EntryId, Option<&str>> = changes.iter().copied().collect();
        let mut heirs = HashMap::new();
        for row in self.writer.tx.noted_operations_in(&self.set.id).await? {
            if let ItemId::Entry(id) = row.item.parse()?
                && let Some(StoredNote::ReplacedBy(key)) = StoredNote::of(&row)?
                && let Some(Some(to)) = successors.get(&EntryId::new(&id.content_type, &key))
                && !except.contains(&id)
            {
                heirs.insert(ItemId::Entry(id), *to);
            }
        }
        let items: Vec<ItemId> = heirs.keys().cloned().collect();
        for (item, pending) in self.pending_on_all(&items).await? {
            let note = heirs
                .get(&item)
                .map(|to| StoredNote::ReplacedBy((*to).to_owned()));
            let wanted = Wanted::new(pending.operation.base.clone(), None);
            self.restage(item, Some(&pending), wanted.noting(note));
        }
        Ok(())
    }
}

pub(super) fn relinks_by_holder<'a>(
    site: &'a Snapshot,
    changes: &[(&'a EntryId, Option<&'a str>)],
) -> BTreeMap<&'a EntryId, Vec<Relink<'a>>> {
    let mut by_holder: BTreeMap<_, Vec<Relink>> = BTreeMap::new();
    for (from, to) in changes {
        for (holder, _) in site.referrers(from) {
            let relink = Relink::new(site, from, *to);
            by_holder.entry(holder).or_default().push(relink);
        }
    }
    by_holder
}

pub(super) fn relinked(doc: &EntryDoc, content_type: &ContentType, relinks: &[Relink]) -> EntryDoc {
    let mut doc = doc.clone();
    for relink in relinks {
        doc = doc.relinked(content_type, relink);
    }
    doc
}

/// Such as a required reference that would be empty.
fn new_faults(holder: &Entry, before: &EntryDoc, after: &EntryDoc) -> Vec<Fault> {
    let id = &holder.id;
    let validate =
        |doc: &EntryDoc| doc.validate_in(&holder.content_type, holder.locales(), None, Vec::new());
    if !validate(before).is_empty() {
        return Vec::new();
    }
    let mut faults = validate(after);
    for fault in &mut faults {
        fault.message = format!(
            "`{id}` cannot do without its link. {} Change that entry first, or name a replacement.",
            fault.message
        );
    }
    faults
}
