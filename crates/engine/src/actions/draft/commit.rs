//! Holds an agent to its caps, and stores a draft's versions and operations together.

use std::collections::HashMap;

use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault, limits};
use fluentcms_store::{AuditFilter, OperationRow, SetFilter, VersionRow};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Deserialize;
use serde_json::json;

use super::{Draft, Staged};
use crate::asking::Wish;
use crate::audit::Event;
use crate::error::refuse;
use crate::reads::DAY_MICROS;
use crate::writer::Writer;
use crate::{ChangeSet, Result};

/// How many removals are searched for one that took several items.
const RECENT_REMOVALS: i64 = 50;

pub(crate) struct Committed {
    pub set: ChangeSet,
    /// The number of each version stored.
    versions: HashMap<ItemId, i64>,
}

impl Committed {
    /// The number of the version stored for the item, if one was.
    pub fn version_of(&self, item: &ItemId) -> Option<i64> {
        self.versions.get(item).copied()
    }
}

/// The details of the event `operation.removed`.
#[derive(Deserialize)]
pub(crate) struct Removal {
    pub items: Vec<String>,
}

struct ExceededCap {
    event: &'static str,
    message: String,
}

impl Draft {
    /// The set comes back as its writer may see it.
    pub async fn commit(self) -> Result<Committed> {
        let actor = self.actor.clone();
        let (writer, committed) = self.write().await?;
        writer.commit_with_call().await?;
        Ok(Committed {
            set: committed.set.shown_to(&actor),
            ..committed
        })
    }

    /// Writes everything staged, and hands back the transaction for whatever must commit with it.
    pub fn write(self) -> BoxFuture<'static, Result<(Writer, Committed)>> {
        self.write_staged().boxed()
    }

    /// Writes what is staged, so that what is staged next builds on it. That must not ask for the
    /// set's proposal, which would be remembered though the transaction may yet be rolled back.
    pub async fn write_and_go_on(self) -> Result<Self> {
        if self.changes_nothing() {
            return Ok(self);
        }
        let actor = self.actor.clone();
        let (writer, committed) = self.write().await?;
        Self::new(writer, actor, committed.set).await
    }

    /// Refuses what is staged if it is more than the writer or a set may have. Otherwise gives the
    /// number of the set's operations with it.
    pub async fn within_caps(mut self) -> Result<(Self, usize)> {
        if let Some(denial) = self.denial.take() {
            return Err(denial.into());
        }
        let added = self
            .staged
            .iter()
            .filter(|staged| staged.position.is_none())
            .count();
        let count = (self.set.operation_count + added).saturating_sub(self.removed.len());
        if let Some(ExceededCap { event, message }) = self.exceeded_cap(added, count).await?
            && let Some(agent) = self.actor.agent()
        {
            let set = if self.is_new {
                None
            } else {
                Some(self.set.id.as_str())
            };
            let fault = Fault::of(Code::AgentCapExceeded, message);
            return Err(self.writer.refuse_agent(agent, event, set, fault).await);
        }
        if count > limits::OPERATIONS_PER_SET {
            let limit = limits::OPERATIONS_PER_SET;
            let message =
                format!("A set holds {limit} operations at most, not {count}. Use several sets.");
            return refuse(Code::LimitExceeded, message);
        }
        if let Some(task_id) = self.actor.task_id() {
            let mut wishes = HashMap::new();
            for staged in &self.staged {
                let wish = Wish {
                    doc: staged.doc.as_ref(),
                    is_new: staged.position.is_none(),
                };
                wishes.insert(staged.item.to_string(), wish);
            }
            self.writer
                .refuse_repeats(task_id, &self.set, &self.site, &wishes)
                .await?;
        }
        Ok((self, count))
    }

    async fn write_staged(self) -> Result<(Writer, Committed)> {
        let (draft, count) = self.within_caps().await?;
        draft.store(count).await
    }

    async fn store(mut self, count: usize) -> Result<(Writer, Committed)> {
        if self.is_new {
            self.set.number = self.writer.tx.last_change_set_number().await? + 1;
            let mut details = json!(self.set.declaration());
            details["rationale"] = json!(self.set.rationale);
            details["sources"] = json!(self.set.sources);
            let by = self.by.clone();
            self.writer
                .save(&self.set, "change_set.opened", by, details)
                .await?;
            self.writer.link_new_set(&self.actor, &self.set).await?;
        } else if self.has_new_declaration {
            let details = json!(self.set.declaration());
            let by = self.by.clone();
            self.writer
                .save(&self.set, "change_set.declared", by, details)
                .await?;
        }
        if let Some(file) = self.file.take() {
            self.writer.tx.save_media_file(file).await?;
        }
        let mut versions = HashMap::new();
        if !self.changes_nothing() {
            versions = self.store_operations().await?;
            self.set.operation_count = count;
            self.after_edit().await?;
        } else if self.has_new_sources && !self.is_new {
            let details = json!({"sources": self.set.sources});
            let by = self.by.clone();
            self.writer
                .save(&self.set, "change_set.sources_added", by, details)
                .await?;
        }
        let committed = Committed {
            set: self.set,
            versions,
        };
        Ok((self.writer, committed))
    }

    async fn exceeded_cap(&mut self, added: usize, count: usize) -> Result<Option<ExceededCap>> {
        let Some(policy) = self.actor.agent().map(|agent| &agent.policy) else {
            return Ok(None);
        };
        if added > 0 && count > policy.max_items as usize {
            let remedy = if added > policy.max_items as usize {
                "Send fewer at once"
            } else {
                "Use another set"
            };
            let message = format!(
                "This agent may put {} items in a set, and this would make {count}. {remedy}, or \
                 ask an administrator to raise the cap.",
                policy.max_items
            );
            let event = "agent.items_per_change_set_exceeded";
            return Ok(Some(ExceededCap { event, message }));
        }
        let created_since = Some(self.writer.now.as_microsecond() - DAY_MICROS);
        let initiator = self.actor.as_initiator();
        let today = SetFilter {
            created_since,
            ..initiator.sets()
        };
        let cap = policy.max_sets_per_day;
        if self.is_new && self.writer.tx.has_change_sets(&today, cap.into()).await? {
            let message = format!(
                "This agent may open {cap} sets in 24 hours. Write to one that is still open, or \
                 wait."
            );
            let event = "agent.change_sets_per_day_exceeded";
            return Ok(Some(ExceededCap { event, message }));
        }
        Ok(None)
    }

    async fn store_operations(&mut self) -> Result<HashMap<ItemId, i64>> {
        let staged = std::mem::take(&mut self.staged);
        let addresses: Vec<String> = staged
            .iter()
            .map(|staged| staged.item.to_string())
            .collect();
        let mut numbered = addresses.clone();
        numbered.extend(staged.iter().filter_map(origin_of));
        let last_numbers = self.writer.tx.last_version_numbers(&numbered).await?;
        let author = self.by.encode();
        let mut versions = Vec::new();
        let mut operations = Vec::new();
        let mut numbers = HashMap::new();
        for (staged, address) in staged.into_iter().zip(&addresses) {
            // A moved entry counts on, so that a number names one version in all its history.
            let before_move = origin_of(&staged).and_then(|origin| last_numbers.get(&origin));
            let number = last_numbers.get(address).max(before_move).unwrap_or(&0) + 1;
            let position = match staged.position {
                Some(position) => position,
                None => {
                    self.set.next_position += 1;
                    self.set.next_position
                }
            };
            operations.push(OperationRow {
                change_set_id: self.set.id.clone(),
                item: address.clone(),
                is_schema: staged.item.is_structure(),
                position,
                base_version: staged.base,
                proposed_version: staged.doc.is_some().then_some(number),
                ai_involved: staged.ai_involved,
                note: staged
                    .note
                    .as_ref()
                    .map(serde_json::to_string)
                    .transpose()?,
            });
            if let Some(doc) = staged.doc {
                versions.push(VersionRow {
                    item: address.clone(),
                    number,
                    change_set_id: self.set.id.clone(),
                    author: staged.author.unwrap_or_else(|| author.clone()),
                    doc: doc.encode()?,
                    created_at: self.writer.now.as_microsecond(),
                });
                numbers.insert(staged.item, number);
            }
        }
        let removed = std::mem::take(&mut self.removed);
        let amended = [addresses.as_slice(), &removed].concat();
        self.writer
            .keep_replaced(&self.set, &self.by, &amended)
            .await?;
        self.writer.tx.add_versions(&versions).await?;
        self.writer.tx.save_operations(&operations).await?;
        self.writer
            .tx
            .remove_operations(&self.set.id, &removed)
            .await?;
        if let Some(task_id) = self.actor.task_id() {
            self.writer
                .remember_proposals(task_id, &self.set, &operations, &removed)
                .await?;
        }
        self.audit_items("operation.written", addresses).await?;
        self.audit_items("operation.removed", removed).await?;
        Ok(numbers)
    }

    /// One event for the call. Each version records its own author.
    async fn audit_items(&mut self, event: &'static str, items: Vec<String>) -> Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        let event = Event::about_items(event, self.by.clone(), items);
        self.writer.audit(event.in_set(Some(&self.set.id))).await
    }

    async fn after_edit(&mut self) -> Result<()> {
        self.writer.keep_old_comments(&self.set).await?;
        // An approval that the edit voids must be asked for again.
        if self.set.state == State::AwaitingReview {
            self.set.standing.was_waiting = self.set.approvals().is_empty();
        }
        self.set.edits += 1;
        self.set.last_step = None;
        let is_own = self.set.initiator.id == self.actor.id();
        if let Some(agent) = self.actor.agent().filter(|_| !is_own) {
            self.set.note_helper(agent.sponsor());
        } else if self.set.state != State::Open || !is_own {
            self.set.reviewer_stepped_in = true;
        }
        if !self.set.is_written_by(self.actor.id()) {
            self.set.editors.push(self.actor.id().to_owned());
        }
        if self.set.state == State::Open {
            return Ok(self.writer.tx.save_details(self.set.to_row()?).await?);
        }
        self.writer
            .start_checks(&mut self.set, "change_set.edited", self.actor.reference())
            .await
    }
}

impl Writer {
    /// Whether an operation on the item has ever been taken out of the set.
    pub(crate) async fn has_removed(&mut self, set: &ChangeSet, item: &ItemId) -> Result<bool> {
        let address = item.to_string();
        let removals = AuditFilter {
            event: Some("operation.removed"),
            change_set_id: Some(&set.id),
            ..AuditFilter::default()
        };
        // An event is filed under only the first of its items.
        let filed_under_it = AuditFilter {
            item: Some(&address),
            ..removals
        };
        if !self.tx.audit_events(&filed_under_it, 1).await?.is_empty() {
            return Ok(true);
        }
        for event in self.tx.audit_events(&removals, RECENT_REMOVALS).await? {
            let removal: Removal = serde_json::from_str(&event.details)?;
            if removal.items.contains(&address) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The address from which the item is moved, if it is.
fn origin_of(staged: &Staged) -> Option<String> {
    let key = staged.note.as_ref()?.moved_from()?;
    let origin = EntryId::new(&staged.item.entry()?.content_type, key);
    Some(ItemId::Entry(origin).to_string())
}
