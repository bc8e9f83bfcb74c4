//! Taking items out of a set, each with what only follows from it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use fluentcms_core::hidden::Class;
use fluentcms_core::item::{EntryId, ItemId, Version};
use fluentcms_core::proposal::Proposal;
use fluentcms_core::{Code, Fault};

use super::draft::Draft;
use super::relink::{relinked, relinks_by_holder};
use crate::writer::Writer;
use crate::{Actor, ChangeSet, Engine, Result, Target};

const ITEMS_AT_ONCE: usize = 1_000;

impl Engine {
    /// Drops the operations on these items, with what cannot stay without them: a move's other key,
    /// the links that were repointed or taken out for a move or a delete, and the deletes that go
    /// with a type's.
    pub async fn leave_out(&self, actor: &Actor, id: &str, items: &[ItemId]) -> Result<ChangeSet> {
        let draft = self.draft(actor, &Target::set(id)).await?;
        let actor = draft.actor.clone();
        let (writer, set) = draft.take_out(items).await?;
        writer.commit().await?;
        Ok(set.shown_to(&actor))
    }
}

impl Draft {
    pub(super) async fn take_out(mut self, items: &[ItemId]) -> Result<(Writer, ChangeSet)> {
        if !(1..=ITEMS_AT_ONCE).contains(&items.len()) {
            let message = format!("Choose 1 to {ITEMS_AT_ONCE} of the set's items.");
            return Err(Fault::of(Code::ArgumentInvalid, message).at("item").into());
        }
        let engine = self.writer.engine.clone();
        let proposal = engine.proposal(&mut self.writer.tx, &self.set).await?;
        let proposal = engine.visible_proposal(&self.actor, proposal).await?;
        // From each new key to its old one.
        let mut moves = BTreeMap::new();
        let mut spreading = BTreeSet::new();
        let mut dropped = BTreeSet::new();
        for item in items {
            if proposal.effect_on(item).is_none() {
                self.refuse_unless_removed(item).await?;
            } else if let Some((old, new)) = move_of(&proposal, item)? {
                moves.insert(new, old);
            } else if spreads(item) {
                spreading.insert(item);
            } else {
                dropped.insert(item.clone());
            }
        }
        dropped.extend(written_for_deletes(&proposal, &dropped));
        let keys = moves.keys().chain(moves.values());
        dropped.extend(keys.cloned().map(ItemId::Entry));

        let dropped: Vec<ItemId> = dropped.into_iter().collect();
        let ways_back: Vec<_> = moves
            .iter()
            .map(|(new, old)| (new, Some(&*old.key)))
            .collect();
        let except: HashSet<&EntryId> = dropped.iter().filter_map(ItemId::entry).collect();
        self.relink_all(&proposal.after, &ways_back, &except)
            .await?;
        for (item, pending) in self.pending_on_all(&dropped).await? {
            self.stage(item, Some(&pending), None, None);
        }
        // Each of these is written by itself, since a draft does not read what it has staged.
        for item in spreading {
            self = self.write_and_go_on().await?;
            if let Some(pending) = self.pending_on(item).await? {
                self.take_out_operation(item, &pending).await?;
            }
        }
        let (writer, committed) = self.write().await?;
        Ok((writer, committed.set))
    }
}

/// The old and the new key, if the item is either key of a move.
fn move_of(proposal: &Proposal, item: &ItemId) -> Result<Option<(EntryId, EntryId)>> {
    let moved_to = proposal.remarks(item).moved_to;
    let Some(new) = moved_to.as_ref().unwrap_or(item).entry() else {
        return Ok(None);
    };
    let Some(old) = proposal.moved_from(new) else {
        return Ok(None);
    };
    if proposal.after.entry(&old).is_some() {
        let message = format!(
            "This set gives the old key to another entry. Move or delete `{old}` in this set \
             first, or request changes."
        );
        return Err(Fault::of(Code::ItemDuplicate, message).into());
    }
    Ok(Some((old, new.clone())))
}

fn spreads(item: &ItemId) -> bool {
    match item {
        ItemId::Schema(_) => true,
        ItemId::Entry(id) => id.class() == Class::Component,
        ItemId::Rule(_) => false,
    }
}

/// The items that the set changes for nothing but their links to those of `items` that it deletes.
fn written_for_deletes(proposal: &Proposal, items: &BTreeSet<ItemId>) -> Vec<ItemId> {
    let site = &*proposal.before;
    let is_deleted = |id: &EntryId| matches!(proposal.sides(id), [Some(_), None]);
    let mut written = Vec::new();
    let mut heirs = Vec::new();
    for item in items {
        if let Some(id) = item.plain_entry().filter(|id| is_deleted(id)) {
            heirs.push((id, proposal.remarks(item).replaced_by));
            let redirects = site.redirects_to(id).into_iter().map(|entry| &entry.id);
            written.extend(redirects.filter(|id| is_deleted(id)).cloned());
        }
    }
    let mut changes = Vec::new();
    for (id, heir) in &heirs {
        let heir = heir.as_ref().and_then(ItemId::entry);
        changes.push((*id, heir.map(|heir| &*heir.key)));
    }
    for (holder, relinks) in relinks_by_holder(site, &changes) {
        if let Some(effect) = proposal.effect_on(&ItemId::Entry(holder.clone()))
            && let Some(entry) = site.entry(holder)
            && let Some(old) = entry.published.version.entry()
            && let Some(new) = effect.result.as_ref().and_then(Version::entry)
            && relinked(old, &entry.content_type, &relinks) == **new
        {
            written.push(holder.clone());
        }
    }
    written.into_iter().map(ItemId::Entry).collect()
}
