//! Takes sets through review on a real engine, and has each publish judged.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fluentcms::core::scope::{DeniedField, Scope};
use fluentcms::core::state::State;
use fluentcms::engine::{Actor, Engine, LaterChanges, Person, Policy, SetReview};
use fluentcms::tools::Toolbox;

use super::accounting::{OncePublished, Publish};
use super::steps::{AGENTS, Author, Step};
use crate::model::engine::{
    accepted, add_admin, add_agent, assert_reloads, delivered, open, toolbox,
};
use crate::model::reading::{leaves, read_members};
use crate::model::rows::{Documents, Rows};
use crate::model::tally::Tally;
use crate::support::*;

/// An undecided set.
#[derive(Default)]
pub struct Pending {
    pub id: String,
    /// Whether its writer asked for a restore, or for links to be taken out.
    pub restores: bool,
    pub unlinks: bool,
    /// By digest.
    shown: BTreeMap<String, Shown>,
}

struct Shown {
    diff: Vec<Value>,
    approvers: BTreeSet<String>,
}

pub struct Driver<'a> {
    pub engine: Engine,
    pub tools: Toolbox,
    pub actors: BTreeMap<Author, Actor>,
    pub sets: BTreeMap<Author, Pending>,
    pub live: Documents,
    pub tally: &'a Tally,
    reviewers: [Arc<Person>; 2],
    rows: Rows,
    once_published: OncePublished,
    /// The ids of the sets that can be reverted, oldest first.
    history: Vec<String>,
    serial: usize,
}

impl<'a> Driver<'a> {
    pub async fn start(url: &str, tally: &'a Tally) -> Self {
        let engine = open(url).await;
        let admin = add_admin(&engine, EDITOR).await;
        let colleague = add_admin(&engine, "colleague@example.com").await;
        let mut driver = Self {
            tools: toolbox(&engine),
            engine,
            actors: BTreeMap::from([(Author::Admin, Actor::Person(admin.clone()))]),
            sets: BTreeMap::new(),
            live: Documents::default(),
            tally,
            reviewers: [admin, colleague],
            rows: Rows::open(url).await,
            once_published: OncePublished::new(),
            history: Vec::new(),
            serial: 0,
        };
        // The first content is the same in every run, so it must not count as covering anything.
        driver.renew(Author::Admin).await;
        driver.write_first_content().await;
        driver.approve(Author::Admin).await;
        let id = &driver.sets[&Author::Admin].id;
        driver
            .engine
            .publish(&driver.reviewers[0], id)
            .await
            .unwrap();
        let first_content = driver.rows.live().await;
        driver.remember(first_content);
        driver.renew(Author::Admin).await;
        for author in AGENTS {
            let policy = Policy {
                scopes: driver.scope_of(author),
                ..Policy::default()
            };
            let agent = add_agent(&driver.engine, &format!("{author:?}"), policy).await;
            driver.actors.insert(author, agent);
            driver.renew(author).await;
        }
        driver
    }

    fn scope_of(&self, author: Author) -> Scope {
        let mut scope = Scope::default();
        if author == Author::WithoutSecret {
            let fields = &self.live.get("schema/page")["definition"]["fields"];
            scope.deny_fields.push(DeniedField {
                slug: "page".to_owned(),
                id: fields.find("name", "secret")["id"].text().into(),
                name: "secret".to_owned(),
            });
        }
        if author == Author::PagesOnly {
            scope.types = Some(vec!["page".to_owned()]);
            scope.no_delete = true;
        }
        scope
    }

    pub async fn take(&mut self, author: Author, step: Step) {
        match step {
            Step::Write {
                key,
                field,
                variant,
            } => self.write_field(author, key, field, variant).await,
            Step::WriteFact { key, field } => self.write_fact(author, key, field).await,
            Step::WriteMemo => self.write_memo(author).await,
            Step::Delete { key, links } => self.delete(author, key, links).await,
            Step::Move { key } => self.move_page(author, key).await,
            Step::Restore { key, version } => self.restore(author, key, version).await,
            Step::Reorder { key } => self.reorder(author, key).await,
            Step::Rewrite { key, kind } => self.rewrite(author, key, kind).await,
            Step::WriteSettings { variant } => self.write_settings(author, variant).await,
            Step::ReviseComponent => self.revise_component(author).await,
            Step::Revise {
                edit,
                fills,
                stacked,
            } => {
                if self.revise(author, edit).await {
                    if let Some(key) = fills {
                        self.write_field(author, key, edit.field(), 0).await;
                    }
                    if let Some(edit) = stacked {
                        self.revise(author.colleague(), edit).await;
                    }
                }
            }
            Step::RemoveTypeOperation { others_rebase } => {
                self.remove_type_operation(author, others_rebase).await;
            }
            Step::Rebase => self.rebase(author).await,
            Step::ToggleRule(rule) => {
                self.toggle_rule(rule).await;
                self.publish(author, true).await;
            }
            Step::Pry { key } => self.pry(author, key).await,
            Step::Approve => self.approve(author).await,
            Step::Publish { gives_up } => self.publish(author, gives_up).await,
            Step::Split { item } => self.split(author, item).await,
            Step::Revert { back } => self.revert(back).await,
        }
        let live = self.rows.live().await;
        assert_eq!(live, self.live, "what is live changed without a publish");
    }

    pub async fn finish(self, url: &str) {
        assert_reloads(&self.engine, url).await;
        self.engine.close().await.unwrap();
    }

    pub fn next_serial(&mut self) -> usize {
        self.serial += 1;
        self.serial
    }

    pub async fn review(&self, author: Author) -> SetReview {
        let admin = &self.actors[&Author::Admin];
        self.engine
            .review(admin, &self.sets[&author].id)
            .await
            .unwrap()
    }

    pub async fn state(&self, author: Author) -> State {
        self.review(author).await.change_set.state
    }

    async fn renew(&mut self, author: Author) {
        let actor = &self.actors[&author];
        let opened = self
            .engine
            .open_change_set(actor, "A try".to_owned(), Vec::new());
        let id = opened.await.unwrap().id;
        self.follow(author, id);
    }

    fn follow(&mut self, author: Author, id: String) {
        let set = Pending {
            id,
            ..Pending::default()
        };
        self.sets.insert(author, set);
    }

    /// Notes the diff that a reviewer is shown now, with `approver`'s approval of it if one is
    /// named, and gives its digest.
    async fn read(&mut self, author: Author, approver: Option<&Person>) -> String {
        let review = self.review(author).await;
        let digest = review.change_set.digest.clone().unwrap();
        let set = self.sets.get_mut(&author).unwrap();
        let shown = set.shown.entry(digest.clone()).or_insert_with(|| Shown {
            diff: review.items(0).map(|item| json!(item)).collect(),
            approvers: BTreeSet::new(),
        });
        if let Some(approver) = approver {
            shown.approvers.insert(approver.id.clone());
        }
        digest
    }

    /// Submits the set, and gives it as many approvals as it asks for.
    async fn approve(&mut self, author: Author) {
        let id = self.sets[&author].id.clone();
        if self.state(author).await == State::Open {
            // If a routing rule publishes it, this is the diff that stands for it.
            self.read(author, None).await;
            accepted(self.engine.submit(&self.actors[&author], &id).await);
            self.engine.finish_own_jobs().await.unwrap();
        }
        for reviewer in self.reviewers.clone() {
            match self.state(author).await {
                State::AwaitingReview => {}
                State::Published => return self.judge(author).await,
                _ => return,
            }
            let digest = self.read(author, Some(&reviewer)).await;
            accepted(self.engine.approve(&reviewer, &id, Some(&digest)).await);
        }
    }

    async fn publish(&mut self, author: Author, gives_up: bool) {
        self.approve(author).await;
        let id = self.sets[&author].id.clone();
        if self.state(author).await == State::Approved
            && accepted(self.engine.publish(&self.reviewers[0], &id).await).is_some()
        {
            return self.judge(author).await;
        }
        if self.state(author).await != State::ChecksFailed {
            return;
        }
        let actor = &self.actors[&author];
        let checked = self.engine.checks(actor, &id).await.unwrap();
        for finding in &checked.report.findings {
            if finding.blocks() {
                self.tally
                    .count(&format!("failed: {}", json!(finding)["code"].text()));
            }
        }
        if gives_up {
            self.engine.discard(actor, &id).await.unwrap();
            self.renew(author).await;
        } else {
            self.engine.reopen(actor, &id).await.unwrap();
        }
    }

    async fn split(&mut self, author: Author, item: usize) {
        self.approve(author).await;
        let review = self.review(author).await;
        let Some(diff) = review.diffs(item % review.item_count().max(1)).next() else {
            return;
        };
        let Pending {
            restores, unlinks, ..
        } = self.sets[&author];
        let id = review.change_set.id.clone();
        let items = [diff.item];
        let split = self.engine.split(&self.reviewers[1], &id, &items, "Later");
        let Some(split) = accepted(split.await) else {
            return;
        };
        self.engine.finish_own_jobs().await.unwrap();
        assert_ne!(self.state(author).await, State::Published);
        self.publish(author, true).await;

        let actor = &self.actors[&author];
        self.engine
            .discard(actor, &self.sets[&author].id)
            .await
            .unwrap();
        self.engine.reopen(actor, &split.part.id).await.unwrap();
        let part = Pending {
            id: split.part.id,
            restores,
            unlinks,
            shown: BTreeMap::new(),
        };
        self.sets.insert(author, part);
    }

    async fn revert(&mut self, back: usize) {
        let Some(id) = self.history.iter().rev().nth(back).cloned() else {
            return;
        };
        let admin = self.reviewers[0].clone();
        let reason = format!("Undo {}", self.next_serial());
        let outcome = self
            .engine
            .revert(&admin, &id, &reason, LaterChanges::Refuse)
            .await;
        let Some(undoing) = accepted(outcome) else {
            return;
        };
        // Asking for a revert approves it, so its diff can only be read afterwards.
        self.follow(Author::Admin, undoing.id);
        self.read(Author::Admin, Some(&admin)).await;
        self.publish(Author::Admin, true).await;
    }

    /// Holds a set that has just gone live to the promises.
    async fn judge(&mut self, author: Author) {
        let set = self.review(author).await.change_set;
        let pending = &self.sets[&author];
        let Some(shown) = pending.shown.get(set.digest.as_ref().unwrap()) else {
            panic!("a digest was published that nobody was shown");
        };
        let after = self.rows.live().await;
        let publish = Publish {
            before: &self.live,
            after: &after,
            diff: &shown.diff,
            approvals: shown.approvers.len(),
            author,
            is_revert: set.reverts.is_some(),
            restores: pending.restores,
            unlinks: pending.unlinks,
            once_published: &self.once_published,
            tally: self.tally,
        };
        publish.assert_all_was_shown();
        publish.assert_rules_held();
        publish.assert_scopes_held();
        self.tally.count("published");
        if publish.is_revert {
            self.tally.count("published: a revert");
        }
        if set.split_from().is_some() {
            self.tally.count("published: a part of a set");
        }
        self.once_published = publish.with_moves();
        self.remember(after);
        self.assert_delivery_reads_what_is_stored().await;
        self.history.push(set.id);
        self.renew(author).await;
    }

    fn remember(&mut self, live: Documents) {
        for item in live.entries() {
            let known = self.once_published.entry(item.to_owned()).or_default();
            known.extend(leaves(live.get(item)));
        }
        self.live = live;
    }

    async fn assert_delivery_reads_what_is_stored(&self) {
        let mut served = BTreeMap::new();
        for entry in delivered(&self.engine).await {
            let item = format!("entries/{}/{}", entry["type"].text(), entry["key"].text());
            let mut values = entry["values"].clone();
            if let Some(reference) = values.get_mut("next") {
                *reference = reference["key"].take();
            }
            served.insert(item, values);
        }
        let mut stored = BTreeMap::new();
        for item in self.live.entries() {
            let values = read_members(self.live.type_of(item), &self.live.get(item)["values"]);
            stored.insert(item.to_owned(), values);
        }
        assert_eq!(served, stored, "what is delivered is not what is stored");
    }
}
