//! The sides of a conflict between a set and what has been published since it was written.

use fluentcms_core::Code;
use fluentcms_core::item::{ItemId, Version};

use crate::{ChangeSet, Engine, Person, Result, Role};

#[non_exhaustive]
pub struct Contest {
    /// What the set's change was made to.
    pub base: Version,
    pub published: Version,
}

impl Engine {
    /// It takes a person, since the versions are not masked.
    pub async fn contest_on(
        &self,
        person: &Person,
        id: &str,
        item: &ItemId,
    ) -> Result<Option<Contest>> {
        person.require(Role::Author)?;
        let mut db = self.0.store.read().await?;
        let set = ChangeSet::load(&mut db, id).await?;
        let proposal = self.proposal(&mut db, &set).await?;
        let address = Some(item.to_string());
        let mut conflicts = proposal.conflicts().iter();
        if !conflicts.any(|found| found.item == address && found.is(Code::BaseVersionStale)) {
            return Ok(None);
        }
        let mut operations = proposal.operations().iter();
        let operation = operations.find(|operation| operation.item == *item);
        let base = operation.and_then(|operation| operation.base.clone());
        let published = proposal.before.item(item);
        Ok(base.zip(published).map(|(base, published)| Contest {
            base,
            published: published.version.clone(),
        }))
    }
}
