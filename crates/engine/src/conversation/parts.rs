//! How the sets that splits have made of one stand to each other.

use fluentcms_core::Code;
use fluentcms_core::state::State;
use fluentcms_store::Db;

use crate::stored::KeptReport;
use crate::{ChangeSet, Engine, Result};

impl Engine {
    /// The id of the set that has this comment, if that is a part of set `id`.
    pub async fn part_with_comment(&self, id: &str, comment_id: &str) -> Result<Option<String>> {
        let mut db = self.0.store.read().await?;
        let set = ChangeSet::load(&mut db, id).await?;
        let Some(comment) = db.comment(comment_id).await? else {
            return Ok(None);
        };
        let parts = all_parts_of(&mut db, &set).await?;
        let mut ids = parts.into_iter().map(|part| part.id);
        Ok(ids.find(|id| *id == comment.change_set_id))
    }

    /// If the set has failed its checks: the ids of the others that come from the same whole, and
    /// are undecided. One of them may have what it lacks.
    pub async fn parts_maybe_needed_by(&self, set: &ChangeSet) -> Result<Vec<String>> {
        let is_split = set.split_from().is_some() || !set.parts().is_empty();
        if !is_split || !matches!(set.state, State::ChecksFailed | State::Open) {
            return Ok(Vec::new());
        }
        let mut db = self.0.store.read().await?;
        let report = KeptReport::load(&mut db, &set.id).await?.report;
        let mut blocking = report.findings.iter().filter(|found| found.blocks());
        if blocking.all(|finding| finding.is(Code::ChangesRequested)) {
            return Ok(Vec::new());
        }
        let mut whole = set.clone();
        while let Some(id) = whole.split_from() {
            whole = ChangeSet::load(&mut db, id).await?;
        }
        let mut others = all_parts_of(&mut db, &whole).await?;
        others.push(whole);
        others.retain(|other| other.id != set.id && other.state.is_undecided());
        Ok(others.into_iter().map(|other| other.id).collect())
    }
}

/// With the parts of its parts.
pub(super) async fn all_parts_of(db: &mut Db, set: &ChangeSet) -> Result<Vec<ChangeSet>> {
    let mut parts = Vec::new();
    let mut unread = set.parts().to_vec();
    while let Some(id) = unread.pop() {
        let part = ChangeSet::load(db, &id).await?;
        unread.extend_from_slice(part.parts());
        parts.push(part);
    }
    Ok(parts)
}
