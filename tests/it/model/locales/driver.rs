//! Takes sets through review on a real engine. Each must end as the model says.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fluentcms::core::state::State;
use fluentcms::engine::{Actor, Engine, LaterChanges, Limits, Person, Policy, SetReview};
use fluentcms::tools::Toolbox;

use super::content::{BASE, Field, LOCALE_LISTS, definition, first_settings, rules};
use super::delivery::assert_delivers;
use super::edits::Pending;
use super::faults::Reach;
use super::site::Site;
use super::steps::{Action, Author, Edit, Ending, Pick, Sweep, Turn};
use super::sweeps::Past;
use crate::model::engine::{accepted, add_admin, open, toolbox};
use crate::model::rows::{Documents, Rows};
use crate::model::tally::Tally;
use crate::support::*;

/// What a set should do.
pub struct Plan {
    /// Its slots. Provenance is worked out as it is published.
    pub after: Site,
    /// Its names in the tally.
    pub steps: BTreeSet<&'static str>,
    /// From and to.
    pub moved: Option<(String, String)>,
    /// It is a restore or a revert.
    pub brings_back: bool,
    /// For a revert, the site before the set that it undoes.
    pub returns_to: Option<Site>,
}

impl Plan {
    pub fn new(after: Site, step: &'static str) -> Self {
        Self {
            after,
            steps: BTreeSet::from([step]),
            moved: None,
            brings_back: false,
            returns_to: None,
        }
    }
}

/// A publish.
pub struct Deed {
    pub id: String,
    pub before: Site,
    pub after: Site,
    pub moved: Option<(String, String)>,
    pub is_undone: bool,
}

impl Deed {
    fn keeps_keys_and_names(&self) -> bool {
        self.before.name == self.after.name && self.before.pages.keys().eq(self.after.pages.keys())
    }
}

pub struct Driver<'a> {
    pub engine: Engine,
    /// Another process, which only catches up.
    pub follower: Engine,
    pub tools: Toolbox,
    pub reviewer: Arc<Person>,
    actors: BTreeMap<Author, Actor>,
    pub sets: BTreeMap<Author, Pending>,
    pub site: Site,
    /// One for each revision after the first.
    pub history: Vec<Deed>,
    pub past: Vec<Past>,
    pub moves: Vec<(String, String)>,
    pub rows: Rows,
    pub live: Documents,
    pub serial: usize,
    pub tally: &'a Tally,
}

impl<'a> Driver<'a> {
    /// The first content is the same in every run, so it is counted apart.
    pub async fn start(url: &str, uncounted: &'a Tally) -> Self {
        use Field::*;
        let engine = open(url).await;
        let writer = add_admin(&engine, "writer@example.com").await;
        let mut driver = Self {
            follower: open(url).await,
            tools: toolbox(&engine),
            reviewer: add_admin(&engine, EDITOR).await,
            engine,
            actors: BTreeMap::from([(Author::Person, Actor::Person(writer))]),
            sets: BTreeMap::new(),
            site: Site {
                locales: LOCALE_LISTS[0],
                localized: BTreeSet::from([Name, Title, Slug, Body, Seo]),
                name: "name".to_owned(),
                pages: BTreeMap::new(),
            },
            history: Vec::new(),
            past: Vec::new(),
            moves: Vec::new(),
            rows: Rows::open(url).await,
            live: Documents::default(),
            serial: 0,
            tally: uncounted,
        };
        driver.publish_structure().await;
        for author in Author::ALL {
            if author.is_agent() {
                driver.add_agent(author).await;
            }
            driver.renew(author).await;
        }
        driver.publish_first_entries().await;
        driver
    }

    async fn add_agent(&mut self, author: Author) {
        let name = format!("{author:?}");
        let codes: Vec<String> = author.locales().iter().map(|it| it.to_string()).collect();
        let limits = Limits::new(Policy::default(), codes);
        let added = self.engine.add_agent_in(None, &name, limits, None);
        let agent = Arc::new(added.await.unwrap().agent);
        self.actors.insert(author, Actor::Agent(agent));
    }

    async fn publish_structure(&mut self) {
        let id = self.open_set(Author::Person).await;
        let mut calls = Vec::new();
        for slug in ["tea", "story"] {
            let arguments =
                json!({"name": slug, "slug": slug, "definition": definition(&self.site, slug)});
            calls.push(("create_content_type", arguments));
        }
        calls.push(("update_settings", json!({"settings": first_settings()})));
        for (key, rule) in rules() {
            calls.push(("propose_rule", json!({"key": key, "rule": rule})));
        }
        for (tool, arguments) in calls {
            assert_eq!(
                self.call(Author::Person, &id, tool, &arguments).await,
                None,
                "{tool}"
            );
        }
        self.submit(Author::Person, &id).await;
        self.engine
            .approve(&self.reviewer, &id, None)
            .await
            .unwrap();
        self.engine.publish(&self.reviewer, &id).await.unwrap();
        self.live = self.rows.live().await;
    }

    async fn publish_first_entries(&mut self) {
        for (slug, pick) in [("tea", 0), ("tea", 0), ("story", 1), ("story", 6)] {
            self.sweep(Author::Person, Sweep::Create(slug, BASE), Pick(pick))
                .await;
        }
        let mut edits = Vec::new();
        for code in ["fr", "de"] {
            for field in [Field::Name, Field::Title, Field::Body, Field::Seo] {
                let action = Action::NewWords;
                edits.push(Edit {
                    action,
                    field,
                    code,
                    pick: Pick(0),
                });
            }
        }
        self.take(Turn::Work(Author::Person, edits, Ending::Publish))
            .await;
        assert_eq!(self.history.len(), 5);
    }

    pub async fn take(&mut self, turn: Turn) {
        match turn {
            Turn::Work(author, edits, ending) => {
                if self.sets[&author].approval.is_some() {
                    self.send_edits(author, Ending::Publish).await;
                }
                for edit in edits {
                    self.edit(author, edit).await;
                }
                self.send_edits(author, ending).await;
            }
            Turn::Sweep(author, sweep, pick) => self.sweep(author, sweep, pick).await,
            Turn::Revert { back, overwrites } => self.revert(back, overwrites).await,
        }
        self.end_stranded_sets().await;
        assert_eq!(
            self.rows.live().await,
            self.live,
            "what is live changed unforeseen"
        );
    }

    /// A fresh load must deliver the same, now and at earlier revisions.
    pub async fn finish(self, url: &str) {
        let fresh = open(url).await;
        for (index, deed) in self.history.iter().enumerate().rev().step_by(7) {
            let snapshot = fresh.edition_at(index as i64 + 2).await.unwrap();
            assert_delivers(&snapshot, &deed.after);
        }
        fresh.verify_audit(None).await.unwrap();
        for engine in [fresh, self.follower, self.engine] {
            engine.close().await.unwrap();
        }
    }

    /// Gives the code of a refusal.
    pub async fn call(
        &self,
        author: Author,
        set: &str,
        tool: &str,
        arguments: &Value,
    ) -> Option<String> {
        let arguments = merged(arguments.clone(), json!({"change_set_id": set}));
        let error = self
            .tools
            .call(&self.actors[&author], tool, arguments)
            .await
            .err()?;
        assert!(!error.has_code("internal_error"), "{tool} failed");
        let code = error.errors[0].code.to_string();
        self.tally.count(&format!("refused: {code}"));
        Some(code)
    }

    pub async fn read(&self, tool: &str, arguments: Value) -> Value {
        let reviewer = Actor::Person(self.reviewer.clone());
        let reply = self.tools.call(&reviewer, tool, arguments).await;
        reply.unwrap_or_else(|error| panic!("{tool}: {:?}", error.errors))
    }

    pub async fn digest(&self, id: &str) -> Value {
        self.read("get_change_set_diff", json!({"id": id})).await["digest"].take()
    }

    pub async fn review(&self, id: &str) -> SetReview {
        let reviewer = Actor::Person(self.reviewer.clone());
        self.engine.review(&reviewer, id).await.unwrap()
    }

    pub async fn version(&self, item: &str) -> i64 {
        let site = self.engine.published().await.unwrap();
        site.item(&item.parse().unwrap()).unwrap().version.number
    }

    async fn open_set(&self, author: Author) -> String {
        let actor = &self.actors[&author];
        let opened = self
            .engine
            .open_change_set(actor, "A try".to_owned(), Vec::new());
        opened.await.unwrap().id
    }

    /// Gives the author a new set, and returns the old one.
    async fn renew(&mut self, author: Author) -> Pending {
        let id = self.open_set(author).await;
        let next = Pending {
            id,
            ..Pending::default()
        };
        self.sets.insert(author, next).unwrap_or_default()
    }

    async fn discard(&self, author: Author, id: &str) {
        accepted(self.engine.discard(&self.actors[&author], id).await);
    }

    /// Whether a rule has published it.
    async fn submit(&self, author: Author, id: &str) -> bool {
        accepted(self.engine.submit(&self.actors[&author], id).await);
        self.engine.finish_own_jobs().await.unwrap();
        self.review(id).await.change_set.state == State::Published
    }

    async fn approve_and_publish(&self, id: &str) -> bool {
        accepted(self.engine.approve(&self.reviewer, id, None).await);
        accepted(self.engine.publish(&self.reviewer, id).await).is_some()
    }

    async fn send_edits(&mut self, author: Author, ending: Ending) {
        let set = &self.sets[&author];
        let id = set.id.clone();
        let after = set.applied_to(&self.site);
        if ending == Ending::LeaveOpen || set.changes.is_empty() {
            return;
        }
        let is_contested = !set.contested(&self.site).is_empty();
        let changed = self.site.changed_slots(&after);
        if changed.is_empty() {
            self.renew(author).await;
            return self.discard(author, &id).await;
        }
        let mut plan = Plan::new(after, "edits");
        plan.steps
            .extend(set.changes.values().map(|change| change.step));
        let since = set.begun_on.as_ref().unwrap().changed_slots(&self.site);
        for (entry, (_, code)) in &changed {
            if since
                .iter()
                .any(|(other, slot)| other == entry && slot.1 != *code)
            {
                plan.steps.insert("after another locale of its entry");
            }
        }
        let mut is_automatic = false;
        if let Some((then, digest)) = &set.approval {
            let since = then.changed_slots(&self.site);
            let is_untouched = set.changes.keys().all(|place| !since.contains(place));
            if is_untouched && !since.is_empty() && then.has_structure_of(&self.site) {
                assert_eq!(self.digest(&id).await, *digest, "an approval was lost");
                plan.steps
                    .insert("on an approval that outlived another set");
            }
        } else {
            is_automatic = self.submit(author, &id).await;
        }
        if ending == Ending::Approve
            && accepted(self.engine.approve(&self.reviewer, &id, None).await).is_some()
        {
            let approval = (self.site.clone(), self.digest(&id).await);
            self.sets.get_mut(&author).unwrap().approval = Some(approval);
            return;
        }
        self.renew(author).await;
        if is_automatic || self.approve_and_publish(&id).await {
            assert!(!is_contested, "a set overwrote what it had not seen");
            self.judge(author, &id, plan, !is_automatic).await;
        } else {
            self.judge_failure(author, &id, &plan, is_contested).await;
        }
    }

    async fn sweep(&mut self, author: Author, sweep: Sweep, pick: Pick) {
        let Some(call) = self.call_for(author, sweep, pick).await else {
            return;
        };
        let after = &call.plan.after;
        if *after == self.site {
            return;
        }
        let changed = self.site.changed_slots(after);
        let is_allowed = changed.iter().all(|(_, slot)| author.may_write(slot.1))
            && (author.locales().is_empty() || after.has_structure_of(&self.site));
        let id = self.open_set(author).await;
        let arguments = &call.arguments;
        if let Some(code) = self.call(author, &id, call.tool, arguments).await {
            let is_excused = match &*code {
                "agent_scope_denied" => !is_allowed,
                _ => !after.faults(Reach::Written).is_empty(),
            };
            assert!(is_excused, "{} {arguments} gave {code}", call.tool);
            return self.discard(author, &id).await;
        }
        assert!(is_allowed, "{author:?} could {} {arguments}", call.tool);
        let is_automatic = self.submit(author, &id).await;
        if is_automatic || self.approve_and_publish(&id).await {
            self.judge(author, &id, call.plan, !is_automatic).await;
        } else {
            self.judge_failure(author, &id, &call.plan, false).await;
        }
    }

    /// Failing every set would break nothing either, so one that the model finds sound must pass.
    async fn judge_failure(&self, author: Author, id: &str, plan: &Plan, is_contested: bool) {
        let checked = self.read("get_change_set_checks", json!({"id": id})).await;
        let is_sound = !is_contested && plan.after.faults(Reach::Written).is_empty();
        assert!(!is_sound, "a sound set failed: {:?} {checked}", plan.steps);
        for finding in checked["findings"].list() {
            self.tally
                .count(&format!("failed: {}", finding["code"].text()));
        }
        self.discard(author, id).await;
    }

    /// Words for a slot that nothing reads would be in no diff.
    async fn end_stranded_sets(&mut self) {
        for author in Author::ALL {
            if self.sets[&author].stranded(&self.site).next().is_none() {
                continue;
            }
            let set = self.renew(author).await;
            if set.stranded(&self.site).any(|change| change.writes_words()) {
                if !self.submit(author, &set.id).await {
                    self.approve_and_publish(&set.id).await;
                }
                assert_eq!(
                    self.rows.live().await,
                    self.live,
                    "unread words were published"
                );
                self.tally
                    .count("failed: a set whose slot or entry has gone");
            }
            self.discard(author, &set.id).await;
        }
    }

    /// The `website` model follows reverts past later moves and deletes.
    fn plan_revert(&self, back: usize, overwrites: bool) -> Option<(usize, Plan)> {
        let index = self.history.len().checked_sub(back + 1)?;
        let deed = &self.history[index];
        let mut plan = Plan::new(deed.before.clone(), "a revert");
        if back > 0 {
            if !self.history[index..].iter().all(Deed::keeps_keys_and_names) {
                return None;
            }
            plan.after = self.site.undone(&deed.before, &deed.after, overwrites);
            plan.steps.insert("a revert past later sets");
        }
        if plan.after.locales != self.site.locales {
            plan.steps.insert("a revert of the locales");
        }
        plan.moved = deed.moved.clone().map(|(from, to)| (to, from));
        plan.brings_back = true;
        plan.returns_to = Some(deed.before.clone());
        (!deed.is_undone && plan.after != self.site).then_some((index, plan))
    }

    async fn revert(&mut self, back: usize, overwrites: bool) {
        let Some((index, plan)) = self.plan_revert(back, overwrites) else {
            return;
        };
        let later = if overwrites {
            LaterChanges::Overwrite
        } else {
            LaterChanges::Keep
        };
        let id = &self.history[index].id;
        let outcome = self.engine.revert(&self.reviewer, id, "Undo", later).await;
        if let Err(error) = &outcome {
            let is_sound = plan.after.faults(Reach::Written).is_empty();
            assert!(!is_sound, "a sound revert was refused: {error:?}");
        }
        if let Some(set) = accepted(outcome) {
            self.history[index].is_undone = true;
            self.judge(Author::Person, &set.id, plan, true).await;
        }
    }
}
