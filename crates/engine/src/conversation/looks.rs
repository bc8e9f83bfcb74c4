//! What each person has seen of a set. It is theirs alone, and not audited.

use std::collections::{BTreeMap, HashMap, HashSet};

use fluentcms_core::Code;
use fluentcms_core::item::ItemId;
use fluentcms_core::state::State;
use fluentcms_store::{LookRow, ViewedItemRow};

use super::Earlier;
use crate::error::refuse;
use crate::writer::Writer;
use crate::{ChangeSet, Engine, Person, Result};

const FINGERPRINT_BYTES: usize = 64;
const NOTHING_UNASKED: &str = "{}";

type StoredMarks = BTreeMap<i64, BTreeMap<String, Vec<String>>>;

/// Changes that a person was shown as not asked for.
#[derive(Clone)]
pub struct Marks {
    /// The moment from which they differed.
    pub since: Earlier,
    /// By item. It has none if the mark was on the item as a whole.
    pub paths: HashMap<ItemId, Vec<String>>,
}

#[derive(Default)]
#[non_exhaustive]
pub struct Look {
    /// The set as they saw it last in an earlier round, or else first in this one. Absent unless it
    /// has been written to since.
    pub earlier: Option<Earlier>,
    /// Those of this round, and of earlier ones that they have not settled, oldest first. The set's
    /// initiator can end a round at any time, and must not wipe them by that.
    pub marks: Vec<Marks>,
    /// By item: the fingerprint that it had when they marked it as viewed.
    pub viewed: HashMap<String, String>,
}

impl Engine {
    /// What the person has seen of the set so far.
    pub async fn look_of(&self, person: &Person, set: &ChangeSet) -> Result<Look> {
        if !set.state.is_undecided() || set.round == 0 {
            return Ok(Look::default());
        }
        let mut db = self.0.store.read().await?;
        let last = db.look(&person.id, &set.id).await?;
        let LookRow {
            earlier_edits,
            unasked,
            ..
        } = next_look(last.as_ref(), &person.id, set, false);
        let mut viewed = HashMap::new();
        for row in db.viewed_items(&person.id, &set.id).await? {
            viewed.insert(row.item, row.fingerprint);
        }
        let earlier = (earlier_edits < set.edits).then_some(Earlier::Edit(earlier_edits));
        Ok(Look {
            earlier,
            marks: decode_marks(&unasked)?,
            viewed,
        })
    }

    /// Notes that the person has the set on screen, with these marks. That `settles` it if none is
    /// left to view.
    pub async fn note_look(
        &self,
        person: &Person,
        set: &ChangeSet,
        marks: &[Marks],
        settles: bool,
    ) -> Result<()> {
        if !set.state.is_undecided() || set.round == 0 {
            return Ok(());
        }
        let last = self.0.store.read().await?.look(&person.id, &set.id).await?;
        // A glance at a set that is being mended must not use up the marks of its next round.
        if last.is_some() && !set.state.is_waiting() {
            return Ok(());
        }
        let mut next = next_look(last.as_ref(), &person.id, set, settles);
        if last.is_some_and(|last| {
            next.edits < last.edits
                || (next.edits == last.edits && next.settled_edits <= last.settled_edits)
        }) {
            return Ok(());
        }
        next.unasked = encode_marks(marks)?;
        let undecided = State::UNDECIDED.map(|state| state.name().to_owned());
        Ok(self.0.store.save_look(next, &undecided).await?)
    }

    /// Each item comes with the fingerprint of what was viewed, or an empty one to take the mark
    /// away. Items that the set does not have are passed over.
    pub async fn mark_viewed(
        &self,
        person: &Person,
        id: &str,
        mut marks: HashMap<String, String>,
    ) -> Result<()> {
        if marks.values().any(|mark| mark.len() > FINGERPRINT_BYTES) {
            return refuse(Code::ArgumentInvalid, "That is no fingerprint of an item.");
        }
        let mut db = self.0.store.read().await?;
        let set = ChangeSet::load(&mut db, id).await?;
        let items: Vec<String> = marks.keys().cloned().collect();
        let mut rows = Vec::new();
        for operation in db.operation_rows_on(&set.id, &items).await? {
            rows.push(ViewedItemRow {
                person_id: person.id.clone(),
                change_set_id: set.id.clone(),
                fingerprint: marks.remove(&operation.item).unwrap_or_default(),
                item: operation.item,
            });
        }
        drop(db);
        Ok(self.0.store.save_viewed_items(&rows).await?)
    }
}

impl Writer {
    /// Whoever decides on a set has looked at it, in the desk or not.
    pub(crate) async fn note_look(&mut self, person: &Person, set: &ChangeSet) -> Result<()> {
        if !set.state.is_undecided() {
            return Ok(());
        }
        let last = self.tx.look(&person.id, &set.id).await?;
        Ok(self
            .tx
            .save_look(next_look(last.as_ref(), &person.id, set, true))
            .await?)
    }

    /// Whoever had seen a new part's items, as they are, in the `whole` set has seen the part. To
    /// anybody else all of it is new.
    pub(crate) async fn carry_looks(&mut self, whole: &ChangeSet, part: &ChangeSet) -> Result<()> {
        let items = self.tx.operation_items(&part.id).await?;
        let items: HashSet<String> = items.into_iter().collect();
        let mut amendments = self.tx.amendments(&whole.id).await?;
        amendments.retain(|row| row.edits < whole.edits && items.contains(&row.item));
        let last_written = amendments.last().map(|row| row.edits);
        for look in self.tx.looks_at(&whole.id).await? {
            if last_written.is_none_or(|edits| edits < look.settled_edits) {
                let first = next_look(None, &look.person_id, part, true);
                self.tx.save_look(first).await?;
            }
        }
        Ok(())
    }
}

fn encode_marks(marks: &[Marks]) -> Result<String> {
    let mut stored = StoredMarks::new();
    for Marks { since, paths } in marks {
        if let Earlier::Edit(edits) = since {
            for (item, paths) in paths {
                let by_item = stored.entry(*edits).or_default();
                by_item.insert(item.to_string(), paths.clone());
            }
        }
    }
    Ok(serde_json::to_string(&stored)?)
}

fn decode_marks(stored: &str) -> Result<Vec<Marks>> {
    let mut marks = Vec::new();
    for (edits, by_address) in serde_json::from_str::<StoredMarks>(stored)? {
        let mut paths = HashMap::new();
        for (address, marked) in by_address {
            paths.insert(address.parse()?, marked);
        }
        let since = Earlier::Edit(edits);
        marks.push(Marks { since, paths });
    }
    Ok(marks)
}

/// What is marked stays so for the whole round, however often the page is loaded, so that no item
/// changes its page while they read.
fn next_look(last: Option<&LookRow>, person_id: &str, set: &ChangeSet, settles: bool) -> LookRow {
    let round = set.round.into();
    let is_of_this_round = |look: &LookRow| look.round == round && set.state != State::Open;
    let earlier_edits = match last {
        None => set.edits,
        Some(last) if is_of_this_round(last) => last.earlier_edits,
        Some(last) => last.edits,
    };
    let unasked = match last {
        Some(last) if is_of_this_round(last) || last.settled_edits < last.edits => &last.unasked,
        _ => NOTHING_UNASKED,
    };
    LookRow {
        person_id: person_id.to_owned(),
        change_set_id: set.id.clone(),
        round,
        edits: set.edits,
        earlier_edits,
        settled_edits: last
            .filter(|_| !settles)
            .map_or(set.edits, |last| last.settled_edits),
        unasked: unasked.to_owned(),
    }
}
