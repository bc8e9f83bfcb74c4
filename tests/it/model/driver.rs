//! Takes each action on a real engine, and tells the model what the engine accepted.

use std::sync::Arc;

use fluentcms::core::state::State as Stage;
use fluentcms::engine::{Actor, Engine, LaterChanges, Person, Policy};
use fluentcms::tools::Toolbox;

use super::Action;
use super::engine::{accepted, add_admin, add_agent, assert_reloads, delivered, open, toolbox};
use super::expected::{Change, Field, Schema, State, Values, merge_values};
use crate::support::*;

/// How many sets are undecided at once.
pub const SETS: usize = 3;

#[derive(Default)]
struct Slot {
    id: String,
    change: Change,
    /// The digest that the reviewer last saw, and the model's diff then.
    read: Option<(String, Vec<String>)>,
    approved: Option<Vec<String>>,
    /// How many publishes there had been when it was submitted.
    checked_after: usize,
}

pub struct Driver {
    pub engine: Engine,
    tools: Toolbox,
    reviewer: Arc<Person>,
    agents: Vec<Actor>,
    slots: [Slot; SETS],
    live: State,
    /// Each published set, and what would undo it.
    history: Vec<(String, Change)>,
}

impl Driver {
    pub async fn start(url: &str) -> Self {
        let engine = open(url).await;
        let reviewer = add_admin(&engine, EDITOR).await;
        let mut agents = Vec::new();
        for name in 0..SETS {
            agents.push(add_agent(&engine, &name.to_string(), Policy::default()).await);
        }
        let mut driver = Self {
            tools: toolbox(&engine),
            engine,
            reviewer,
            agents,
            slots: Default::default(),
            live: State::default(),
            history: Vec::new(),
        };
        for slot in 0..SETS {
            driver.renew(slot).await;
        }
        let node =
            json!({"name": "Node", "slug": "node", "definition": Schema::default().definition()});
        assert!(driver.write(0, false, "create_content_type", node).await);
        for key in 0..2 {
            driver.put(0, key, Field::Size, 0, false).await;
        }
        driver.take(0, Action::Hurry).await;
        driver.take(0, Action::Publish).await;
        driver.history.clear();
        driver
    }

    pub async fn take(&mut self, slot: usize, action: Action) {
        let engine = self.engine.clone();
        let id = self.slots[slot].id.clone();
        match action {
            Action::Write {
                key,
                field,
                value,
                by_reviewer,
            } => self.put(slot, key, field, value, by_reviewer).await,
            Action::Delete { key } => self.delete(slot, key).await,
            Action::Rename => {
                self.revise(slot, |schema| {
                    schema.size_is_renamed = !schema.size_is_renamed
                })
                .await
            }
            Action::TogglePrivacy => {
                self.revise(slot, |schema| {
                    schema.rank_is_private = !schema.rank_is_private
                })
                .await
            }
            Action::Advance => self.advance(slot, true).await,
            Action::Hurry => {
                for _ in 0..3 {
                    self.advance(slot, false).await;
                }
            }
            Action::Read => self.read(slot).await,
            Action::Approve => self.approve(slot).await,
            Action::Publish => self.publish(slot).await,
            Action::Withdraw => {
                accepted(engine.withdraw(&self.agents[slot], &id).await);
            }
            Action::RequestChanges => {
                accepted(
                    engine
                        .request_changes(&self.reviewer, &id, "Not so", &[])
                        .await,
                );
                self.slots[slot].approved = None;
            }
            Action::Reject => {
                engine.reject(&self.reviewer, &id, "No").await.unwrap();
                self.renew(slot).await;
            }
            Action::Revert { back } => self.revert(back).await,
        }
        engine.finish_own_jobs().await.unwrap();
    }

    pub async fn compare(&self, url: &str) {
        let served = delivered(&self.engine).await;
        let values: Value = served
            .iter()
            .map(|entry| (entry["key"].text(), entry["values"].clone()))
            .collect();
        assert_eq!(
            values,
            self.live.delivered(),
            "what is live is not what was approved"
        );
        assert_reloads(&self.engine, url).await;
    }

    /// Gives the number of publishes.
    pub async fn finish(self) -> usize {
        self.engine.close().await.unwrap();
        self.history.len()
    }

    async fn renew(&mut self, slot: usize) {
        let set = self
            .engine
            .open_change_set(&self.agents[slot], "A try".to_owned(), Vec::new())
            .await
            .unwrap();
        self.slots[slot] = Slot {
            id: set.id,
            ..Slot::default()
        };
    }

    async fn write(&self, slot: usize, by_reviewer: bool, tool: &str, arguments: Value) -> bool {
        let actor = if by_reviewer {
            Actor::Person(self.reviewer.clone())
        } else {
            self.agents[slot].clone()
        };
        let arguments = merged(arguments, json!({"change_set_id": self.slots[slot].id}));
        let outcome = self.tools.call(&actor, tool, arguments).await;
        if let Err(error) = &outcome {
            assert!(!error.has_code("internal_error"));
        }
        outcome.is_ok()
    }

    async fn put(
        &mut self,
        slot: usize,
        key: usize,
        field: Field,
        value: usize,
        by_reviewer: bool,
    ) {
        let change = &self.slots[slot].change;
        let now = self.live.entries.get(&key).cloned();
        let (before, after) = match change.entries.get(&key) {
            Some(staged) => staged.clone(),
            None => (now.clone(), Some(now.clone().unwrap_or_default())),
        };
        let Some(mut after) = after else {
            return;
        };
        if before.is_some() != now.is_some() {
            return;
        }
        let name = self.live.schema_under(change).name(field);
        let written = if field == Field::Link {
            json!(value.to_string())
        } else {
            json!(value)
        };
        let entry = json!({"key": key.to_string(), "values": {name: written}});
        let entries = json!({"type": "node", "entries": [entry]});
        if !self
            .write(slot, by_reviewer, "write_entries", entries)
            .await
        {
            return;
        }
        // A write starts again from what is published, and settles the field that it names.
        let mut before: Values = before.unwrap_or_default();
        before.remove(&field);
        after.remove(&field);
        let mut after = merge_values(&now.clone().unwrap_or_default(), &before, &after);
        after.insert(field, value);
        let entries = &mut self.slots[slot].change.entries;
        entries.insert(key, (now, Some(after)));
        entries.retain(|_, (before, after)| before != after);
    }

    async fn delete(&mut self, slot: usize, key: usize) {
        let site = self.engine.published().await.unwrap();
        let Ok(entry) = site.known_entry("node", &key.to_string()) else {
            return;
        };
        let arguments =
            json!({"type": "node", "key": key.to_string(), "base_version": entry.version()});
        if self.write(slot, false, "delete_entry", arguments).await {
            self.slots[slot]
                .change
                .entries
                .insert(key, (self.live.entries.get(&key).cloned(), None));
        }
    }

    async fn revise(&mut self, slot: usize, change: impl Fn(&mut Schema)) {
        let old = self.live.schema;
        let mut new = old;
        change(&mut new);
        let mut definition = new.definition();
        if old.size_is_renamed != new.size_is_renamed {
            definition["fields"][0]["renamed_from"] = json!(old.name(Field::Size));
        }
        let site = self.engine.published().await.unwrap();
        let base = site.collection("node").unwrap().published.version.number;
        let arguments = json!({"slug": "node", "base_version": base, "definition": definition});
        if self
            .write(slot, false, "revise_content_type", arguments)
            .await
        {
            self.slots[slot].change.schema = Some((old, new));
        }
    }

    async fn stage(&self, slot: usize) -> Stage {
        self.engine
            .checks(&self.agents[slot], &self.slots[slot].id)
            .await
            .unwrap()
            .change_set
            .state
    }

    async fn advance(&mut self, slot: usize, may_publish: bool) {
        match self.stage(slot).await {
            Stage::Open => {
                accepted(
                    self.engine
                        .submit(&self.agents[slot], &self.slots[slot].id)
                        .await,
                );
                self.slots[slot].checked_after = self.history.len();
            }
            Stage::AwaitingReview if self.slots[slot].read.is_none() => self.read(slot).await,
            Stage::AwaitingReview => self.approve(slot).await,
            Stage::Approved if may_publish => self.publish(slot).await,
            Stage::ChecksFailed if may_publish => {
                self.engine
                    .reopen(&self.agents[slot], &self.slots[slot].id)
                    .await
                    .unwrap();
            }
            Stage::ChecksFailed => self.renew_after_discard(slot).await,
            _ => {}
        }
    }

    async fn renew_after_discard(&mut self, slot: usize) {
        self.engine
            .discard(&self.agents[slot], &self.slots[slot].id)
            .await
            .unwrap();
        self.renew(slot).await;
    }

    async fn read(&mut self, slot: usize) {
        let review = self
            .engine
            .review(&Actor::Person(self.reviewer.clone()), &self.slots[slot].id)
            .await
            .unwrap();
        self.slots[slot].read = Some((
            review.change_set.digest.unwrap(),
            self.live.diff(&self.slots[slot].change),
        ));
    }

    async fn approve(&mut self, slot: usize) {
        let set = &mut self.slots[slot];
        let Some((digest, read)) = set.read.take() else {
            return;
        };
        let outcome = self
            .engine
            .approve(&self.reviewer, &set.id, Some(&digest))
            .await;
        if accepted(outcome).is_some() {
            assert_eq!(
                self.live.diff(&set.change),
                read,
                "a diff was approved that nobody read"
            );
            set.approved = Some(read);
        }
    }

    async fn publish(&mut self, slot: usize) {
        let is_due = self.stage(slot).await == Stage::Approved
            && self.slots[slot].checked_after == self.history.len();
        let set = &self.slots[slot];
        if accepted(self.engine.publish(&self.reviewer, &set.id).await).is_none() {
            assert!(
                !is_due,
                "an approved set was refused, though nothing had been published since its checks"
            );
            return;
        }
        assert_eq!(
            Some(self.live.diff(&set.change)),
            set.approved,
            "a diff was published that nobody approved"
        );
        self.apply(set.id.clone(), &set.change.clone());
        self.renew(slot).await;
    }

    async fn revert(&mut self, back: usize) {
        let Some((id, undoing)) = self.history.iter().rev().nth(back).cloned() else {
            return;
        };
        let reason = format!("Undo {}", self.history.len());
        let outcome = self
            .engine
            .revert(&self.reviewer, &id, &reason, LaterChanges::Refuse)
            .await;
        if let Some(set) = accepted(outcome) {
            self.apply(set.id, &undoing);
        }
    }

    fn apply(&mut self, id: String, change: &Change) {
        let next = self.live.after(change);
        self.history.push((id, self.live.undoing(&next)));
        self.live = next;
    }
}
