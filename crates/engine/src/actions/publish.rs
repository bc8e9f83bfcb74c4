//! Making an approved diff live: whole or not at all, and checked again under the lock.

use std::sync::Arc;

use fluentcms_core::fault::unless_faults;
use fluentcms_core::item::{Provenance, Published, Version};
use fluentcms_core::state::{State, Step};
use fluentcms_core::{Code, Fault};
use fluentcms_store::{PublicationRow, VersionRow};
use serde_json::json;

use crate::webhooks::{PUBLISH, REVERT};

use crate::examine::Examined;
use crate::writer::Writer;
use crate::{ActorRef, ChangeSet, Engine, Person, Result, Role, compute};

impl Engine {
    pub async fn publish(&self, person: &Person, id: &str) -> Result<ChangeSet> {
        let mut writer = self.writer_as(Some(person), Role::Reviewer).await?;
        let mut set = ChangeSet::load(&mut writer.tx, id).await?;
        if set.state == State::Published && set.just_took(Step::Publish, &person.id) {
            return Ok(set);
        }
        Step::Publish.allowed_from(set.state)?;
        let examined = self.examine(&mut writer.tx, &set).await?;
        writer.person(person, examined.publisher()).await?;
        let refusal = writer
            .publish_if_unchanged(&mut set, examined, person.reference())
            .await?;
        writer.commit().await?;
        Ok(unless_faults(set, refusal)?)
    }
}

impl Writer {
    /// Makes an approved set live, or else sends it back and says why.
    pub(super) async fn publish_if_unchanged(
        &mut self,
        set: &mut ChangeSet,
        examined: Examined,
        by: ActorRef,
    ) -> Result<Vec<Fault>> {
        let is_same_diff = set.digest.replace(examined.proposal.digest().to_owned()) == set.digest;
        set.last_step = None;
        self.keep_report(set, &examined.report).await?;
        if examined.report.blocks() || set.approvals_lacking() > 0 {
            self.conclude_checks(set, &examined.report).await?;
            let (code, cause) = match is_same_diff {
                _ if examined.report.blocks() => return Ok(examined.report.blocking_faults()),
                true => (
                    Code::ApprovalsMissing,
                    "The set's routing has become stricter",
                ),
                false => (Code::DigestMismatch, "What this set would do has changed"),
            };
            return Ok(Fault::of(
                code,
                format!("{cause} since it was approved. It awaits review again."),
            )
            .into());
        }
        set.last_step = Some((Step::Publish, by.id.clone()));
        self.make_live(set, examined, by).await.map(|()| Vec::new())
    }

    pub(super) async fn make_live(
        &mut self,
        set: &mut ChangeSet,
        examined: Examined,
        by: ActorRef,
    ) -> Result<()> {
        let (proposal, routing) = (examined.proposal.clone(), examined.routing());
        // What a person read: nothing without an approval, and only the sample if every approval was of one.
        let approvals = set.approvals();
        let is_sampled = approvals
            .iter()
            .all(|approval| approval.sample_percent.is_some());
        let read = if approvals.is_empty() {
            Some(Default::default())
        } else {
            set.sample(&proposal, &routing).filter(|_| is_sampled)
        };
        let revision = proposal.before.revision + 1;
        let merged: Vec<String> = proposal
            .effects
            .iter()
            .filter(|each| each.merged)
            .map(|each| each.item.to_string())
            .collect();
        let last_numbers = self.tx.last_version_numbers(&merged).await?;
        let (now, set_id, merger) = (
            self.now,
            set.id.clone(),
            serde_json::to_string(&ActorRef::system("merge"))?,
        );
        let prepared = compute(move || -> Result<_> {
            let (mut versions, mut publications, mut updates) =
                (Vec::new(), Vec::new(), Vec::new());
            for effect in proposal
                .effects
                .iter()
                .filter(|each| each.current.is_some() || each.result.is_some())
            {
                let (item, mut result) = (effect.item.to_string(), effect.result.clone());
                if let Some(Version { number, doc, .. }) = result.as_mut().filter(|_| effect.merged)
                {
                    *number = last_numbers.get(&item).unwrap_or(&0) + 1;
                    let (item, number, change_set_id, author) =
                        (item.clone(), *number, set_id.clone(), merger.clone());
                    versions.push(VersionRow {
                        item,
                        number,
                        change_set_id,
                        author,
                        doc: doc.encode()?,
                        created_at: now.as_microsecond(),
                    });
                }
                let provenance = Provenance {
                    published_at: Some(now),
                    ..effect
                        .provenance(read.as_ref().is_none_or(|read| read.contains(&effect.item)))
                };
                publications.push(PublicationRow {
                    item,
                    revision,
                    version: result.as_ref().map(|result| result.number),
                    previous_version: effect
                        .current
                        .as_ref()
                        .map(|current| current.version.number),
                    change_set_id: set_id.clone(),
                    provenance: serde_json::to_string(&provenance)?,
                });
                updates.push((
                    effect.item.clone(),
                    result.map(|version| Published {
                        version,
                        provenance,
                    }),
                ));
            }
            Ok((
                versions,
                publications,
                proposal.before.with(revision, updates),
            ))
        });
        let (versions, publications, site) = prepared.await??;
        self.tx.add_versions(&versions).await?;
        self.tx.publish(revision, &publications).await?;
        let sites = [examined.proposal.before.clone(), Arc::new(site)];
        (self.publishes, self.checked) = (Some(sites[1].clone()), None);
        set.revision = Some(revision);
        set.enter(State::Published);
        self.mark_undone(set, &by).await?;
        self.notify(
            if set.reverts.is_some() {
                REVERT
            } else {
                PUBLISH
            },
            set,
            Some(sites),
        )
        .await?;
        self.save(
            set,
            "change_set.published",
            by,
            json!({"revision": revision, "digest": set.digest, "routing": routing}),
        )
        .await
    }
}
