//! Making an approved diff live: whole or not at all, and checked again under the lock.

use std::collections::HashMap;
use std::sync::Arc;

use fluentcms_core::fault::unless_faults;
use fluentcms_core::item::{ItemId, Provenance, Published};
use fluentcms_core::proposal::{Effect, Proposal};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::state::{State, Step};
use fluentcms_core::{Code, Fault};
use fluentcms_store::{FormerPathRow, PublicationRow, VersionRow};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use jiff::Timestamp;
use serde_json::json;

use crate::asking::Trigger;
use crate::audit::Event;
use crate::examine::{Examined, Ruled, changes_routing, rule_sides};
use crate::notices::Notice;
use crate::sample::Reviewed;
use crate::stored::encode_provenance;
use crate::turns::urgently;
use crate::writer::{Transition, Writer};
use crate::{ActorRef, ChangeSet, Engine, Person, Result, Role, compute, former_paths};

impl Engine {
    pub async fn publish(&self, person: &Person, id: &str) -> Result<ChangeSet> {
        let ruled = self.prepare_publish(person, id).await;
        let mut writer = self.writer_as(Some(person), Role::Reviewer).await?;
        let mut set = ChangeSet::load(&mut writer.tx, id).await?;
        if set.state == State::Published && set.just_took(Step::Publish, &person.id) {
            return Ok(set);
        }
        Step::Publish.allowed_from(set.state)?;
        let refusal = writer.publish_as(person, &mut set, ruled).await?;
        writer.commit().await?;
        Ok(unless_faults(set, refusal)?)
    }

    /// Works out what a waiting set would do before the lock is taken, under which that is then
    /// known unless the site has moved. Whatever fails here is found again there.
    pub(super) async fn prepare_decision(&self, person: &Person, id: &str) {
        let prepare = async {
            let mut db = self.0.store.read().await?;
            let set = ChangeSet::load(&mut db, id).await?;
            if person.is(Role::Reviewer) && set.state.is_waiting() {
                let proposal = self.proposal(&mut db, &set).await?;
                compute(move || {
                    proposal.digest();
                    proposal.plots();
                    proposal.affected();
                })
                .await?;
            }
            Result::Ok(())
        };
        urgently(prepare.boxed()).await.ok();
    }

    /// The same, with what the rules find in an approved set.
    pub(super) async fn prepare_publish(&self, person: &Person, id: &str) -> Option<Ruled> {
        self.prepare_decision(person, id).await;
        let rule = async {
            let mut db = self.0.store.read().await.ok()?;
            let set = ChangeSet::load(&mut db, id).await.ok()?;
            if !person.is(Role::Reviewer) || set.state != State::Approved {
                return None;
            }
            self.apply_rules(&mut db, &set).await.ok()
        };
        urgently(rule.boxed()).await
    }
}

impl Writer {
    pub(super) async fn publish_as(
        &mut self,
        person: &Person,
        set: &mut ChangeSet,
        ruled: Option<Ruled>,
    ) -> Result<Vec<Fault>> {
        let examined = self.engine.examine_after(&mut self.tx, set, ruled).await?;
        examined.require_publisher(&self.person(person, Role::Reviewer).await?)?;
        self.publish_if_unchanged(set, examined, person.reference())
            .await
    }

    /// Makes an approved set live, or else sends it back and says why.
    pub(super) async fn publish_if_unchanged(
        &mut self,
        set: &mut ChangeSet,
        examined: Examined,
        by: ActorRef,
    ) -> Result<Vec<Fault>> {
        let approved_digest = set.digest.clone();
        // Approvals count only for the digest that the set has.
        set.digest = Some(examined.proposal.digest().to_owned());
        set.note_terms(&examined);
        set.last_step = None;
        set.standing.sent_by = None;
        self.keep_report(set, examined.to_keep()).await?;
        let lapsed = self.lapse_approvals(set).await?;
        if examined.report.blocks() {
            self.conclude_checks(set, &examined).await?;
            self.follow_up(set, Trigger::SentBack).await?;
            return Ok(examined.report.blocking_faults());
        }
        if set.approvals_lacking() > 0 {
            self.conclude_checks(set, &examined).await?;
            let (code, cause) = if set.digest != approved_digest {
                (Code::DigestMismatch, "What this set would do has changed")
            } else if let Some(cause) = lapsed.cause() {
                (Code::ApprovalsMissing, cause)
            } else {
                (
                    Code::ApprovalsMissing,
                    "The set's routing has become stricter",
                )
            };
            let message = format!("{cause} since it was approved. It awaits review again.");
            return Ok(Fault::of(code, message).into());
        }
        set.last_step = Some((Step::Publish, by.id.clone()));
        self.make_live(set, examined, by).await?;
        Ok(Vec::new())
    }

    pub(super) fn make_live<'a>(
        &'a mut self,
        set: &'a mut ChangeSet,
        examined: Examined,
        by: ActorRef,
    ) -> BoxFuture<'a, Result<()>> {
        async move {
            let transition = self.store_publication(set, &examined.proposal).await?;
            let revision = transition.after.revision;
            self.start_tasks_after(set, &examined.proposal, &transition.after)
                .await?;
            self.publishes = Some(transition);
            self.checked = None;
            set.revision = Some(revision);
            set.enter(State::Published);
            self.mark_undone(set, &by).await?;
            self.follow_denied_fields(&examined.proposal).await?;
            self.audit_routing_changes(set, &examined.proposal, &by)
                .await?;
            let notice = Notice::Published {
                by: by.clone().into(),
                is_revert: set.reverts.is_some(),
            };
            self.tell(notice, set).await?;
            self.look_at_facts_soon().await?;
            let details =
                json!({"revision": revision, "digest": set.digest, "routing": examined.routing()});
            self.save(set, "change_set.published", by, details).await
        }
        .boxed()
    }

    async fn store_publication(
        &mut self,
        set: &ChangeSet,
        proposal: &Arc<Proposal>,
    ) -> Result<Transition> {
        let mut merged = Vec::new();
        for effect in &proposal.effects {
            if effect.merged {
                merged.push(effect.item.to_string());
            }
        }
        let publication = Publication {
            proposal: proposal.clone(),
            change_set_id: set.id.clone(),
            reviewed: set.reviewed(proposal.effects.iter().map(|effect| &effect.item)),
            restored: self.restored_items(&proposal.before, set).await?,
            is_ending: set.is_ending,
            last_numbers: self.tx.last_version_numbers(&merged).await?,
            at: self.now,
        };
        let rows = compute(move || publication.rows()).await??;
        self.tx.add_versions(&rows.versions).await?;
        self.tx.add_former_paths(&rows.former_paths).await?;
        self.tx
            .publish(rows.site.revision, &rows.publications)
            .await?;
        Ok(Transition {
            before: proposal.before.clone(),
            after: Arc::new(rows.site),
        })
    }

    /// Routing rules decide what skips review, so a change to one is a security event.
    async fn audit_routing_changes(
        &mut self,
        set: &ChangeSet,
        proposal: &Proposal,
        by: &ActorRef,
    ) -> Result<()> {
        for effect in &proposal.effects {
            if !changes_routing(effect) {
                continue;
            }
            let [before, after] = rule_sides(effect);
            let details = json!({
                "before": before.map(|rule| rule.to_json()),
                "after": after.map(|rule| rule.to_json()),
            });
            let event = Event::new("rule.routing_changed", by.clone(), details)
                .in_set(Some(&set.id))
                .on_item(Some(effect.item.to_string()));
            self.audit(event).await?;
        }
        Ok(())
    }
}

struct Publication {
    proposal: Arc<Proposal>,
    change_set_id: String,
    reviewed: Reviewed,
    /// What a revert brings back, as it was once published.
    restored: HashMap<ItemId, Published>,
    is_ending: bool,
    /// Of the items whose result is a merge, and so needs a version of its own.
    last_numbers: HashMap<String, i64>,
    at: Timestamp,
}

struct Rows {
    versions: Vec<VersionRow>,
    publications: Vec<PublicationRow>,
    former_paths: Vec<FormerPathRow>,
    site: Snapshot,
}

impl Publication {
    fn rows(self) -> Result<Rows> {
        let revision = self.proposal.before.revision + 1;
        let mut versions = Vec::new();
        let mut publications = Vec::new();
        let mut updates = Vec::new();
        for effect in &self.proposal.effects {
            if effect.current.is_none() && effect.result.is_none() {
                continue;
            }
            let item = effect.item.to_string();
            let mut result = effect.result.clone();
            if effect.merged
                && let Some(version) = &mut result
            {
                version.number = self.last_numbers.get(&item).unwrap_or(&0) + 1;
                versions.push(VersionRow {
                    item: item.clone(),
                    number: version.number,
                    change_set_id: self.change_set_id.clone(),
                    author: ActorRef::system("merge").encode(),
                    doc: version.doc.encode()?,
                    created_at: self.at.as_microsecond(),
                });
            }
            let provenance = self.provenance(effect);
            let current = effect.current.as_ref();
            publications.push(PublicationRow {
                item,
                revision,
                version: result.as_ref().map(|result| result.number),
                previous_version: current.map(|current| current.version.number),
                change_set_id: self.change_set_id.clone(),
                provenance: encode_provenance(&provenance)?,
            });
            let published = result.map(|version| Published {
                version,
                provenance,
            });
            updates.push((effect.item.clone(), published));
        }
        let retired = self.proposal.retired_paths();
        // The proposal has read a revised type's entries already, and the site shares them.
        let site = if self.proposal.revised_types().is_empty() {
            self.proposal.before.with(revision, updates)
        } else {
            self.proposal.after.with(revision, updates)
        };
        Ok(Rows {
            versions,
            publications,
            former_paths: retired
                .iter()
                .map(|former| former_paths::to_row(former, revision))
                .collect(),
            site: site.with_former_paths(retired.iter().cloned()),
        })
    }

    fn provenance(&self, effect: &Effect) -> Provenance {
        let reviewed = self.reviewed.covers(&effect.item);
        let mut provenance = self.proposal.provenance(effect, reviewed);
        if let Some(earlier) = self.restored.get(&effect.item) {
            // Bringing a value back is no review of it.
            let changed = effect.changed_fields();
            provenance
                .unreviewed
                .extend(&earlier.provenance.unreviewed & &changed);
            let result = effect.result.as_ref();
            if self.is_ending && result.is_some_and(|result| result.doc == earlier.version.doc) {
                provenance.ai_involved = earlier.provenance.ai_involved;
            }
        }
        provenance.published_at = Some(self.at);
        provenance
    }
}
