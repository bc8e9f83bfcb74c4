//! An entry's publishes, followed back through every key that it has had.

use std::collections::HashMap;

use fluentcms_core::item::{EntryId, ItemId, Version};
use fluentcms_store::{Db, PublicationRow};

use crate::stored::{StoredNote, decode_provenance};
use crate::{ActorKind, ActorRef, Engine, Result};

pub(crate) struct Line {
    id: EntryId,
    /// Newest first.
    pub steps: Vec<Step>,
}

pub(crate) struct Step {
    pub id: EntryId,
    pub row: PublicationRow,
    /// The entry before this publish: under another key, if this moved it.
    pub previous: (EntryId, Option<i64>),
}

impl Line {
    pub async fn of(db: &mut Db, id: &EntryId) -> Result<Self> {
        let mut steps = Vec::new();
        let mut current = id.clone();
        let mut rows = db.publications_of(&address(id)).await?;
        let mut moves = moves_to(db, id).await?;
        while let Some(row) = rows.pop() {
            let mut step = Step {
                id: current.clone(),
                previous: (current.clone(), row.previous_version),
                row,
            };
            if let Some(origin) = moves.remove(&step.row.change_set_id) {
                let mut earlier = db.publications_of(&address(&origin)).await?;
                earlier.retain(|row| row.revision <= step.row.revision);
                // Without a change to the old key in the same publish, it was a copy.
                if let Some(left) = earlier.pop_if(|left| left.revision == step.row.revision) {
                    step.previous = (origin.clone(), left.previous_version);
                    rows = earlier;
                    moves = moves_to(db, &origin).await?;
                    current = origin;
                }
            }
            steps.push(step);
        }
        Ok(Self {
            id: id.clone(),
            steps,
        })
    }

    pub fn last_published(&self) -> Option<i64> {
        self.steps.iter().find_map(|step| step.row.version)
    }

    pub fn publish_of(&self, number: i64) -> Option<&Step> {
        self.steps
            .iter()
            .find(|step| step.row.version == Some(number))
    }

    pub async fn is_ai_involved(&self, db: &mut Db, number: i64) -> Result<bool> {
        if let Some(step) = self.publish_of(number) {
            return Ok(decode_provenance(&step.row.provenance)?.ai_involved);
        }
        let Some(row) = db.version(&address(&self.id), number).await? else {
            return Ok(false);
        };
        let operations = db.operations_on(&row.change_set_id, &[row.item]).await?;
        let is_agents = ActorRef::decode(&row.author)?.kind == ActorKind::Agent;
        Ok(is_agents || operations.iter().any(|loaded| loaded.row.ai_involved))
    }
}

impl Engine {
    /// A version that the entry was published with under any key, or else one that was only
    /// proposed under its present key.
    pub(crate) async fn version_in(
        &self,
        db: &mut Db,
        line: &Line,
        number: i64,
    ) -> Result<Option<Version>> {
        let id = line.publish_of(number).map_or(&line.id, |step| &step.id);
        self.stored_version(db, &ItemId::Entry(id.clone()), number)
            .await
    }
}

/// Where the entry came from, by the set that moved it to this key.
async fn moves_to(db: &mut Db, id: &EntryId) -> Result<HashMap<String, EntryId>> {
    let mut moves = HashMap::new();
    for row in db.noted_operations_on(&address(id)).await? {
        if let Some(StoredNote::MovedFrom(key)) = StoredNote::of(&row)? {
            moves.insert(row.change_set_id, EntryId::new(&id.content_type, &key));
        }
    }
    Ok(moves)
}

fn address(id: &EntryId) -> String {
    ItemId::Entry(id.clone()).to_string()
}
