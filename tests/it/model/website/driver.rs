//! Takes sets through review on a real engine, and has each publish judged.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use fluentcms::core::state::State;
use fluentcms::engine::{Actor, Engine, LaterChanges, Person, Policy, SetReview};
use fluentcms::tools::Toolbox;
use jiff::Timestamp;

use super::atlas::Atlas;
use super::content::{TYPES, content};
use super::intent::{Deed, Fate, Fates, Intent, whereabouts};
use super::links::{Delivery, assert_plain_addresses_hold};
use super::steps::{AUTHORS, Ending, Turn};
use crate::model::engine::{accepted, add_admin, add_agent, open_with_media, toolbox};
use crate::model::reading::children;
use crate::model::rows::{Documents, Rows};
use crate::model::tally::Tally;
use crate::support::*;

/// An undecided set.
pub struct Pending {
    pub agent: Actor,
    pub id: String,
    pub intent: Intent,
    /// The site's revision at its first write, and when it was approved.
    begun_at: Option<i64>,
    approved_at: Option<i64>,
}

pub struct Driver<'a> {
    pub tools: Toolbox,
    pub sets: Vec<Pending>,
    pub atlas: Atlas,
    /// The articles, pages and files.
    pub once_live: BTreeSet<String>,
    pub serial: usize,
    pub tally: &'a Tally,
    database: &'a Database,
    engine: Engine,
    /// Another process, which only catches up.
    follower: Engine,
    reviewer: Arc<Person>,
    rows: Rows,
    live: Documents,
    /// One for each revision, with the atlas that it left.
    history: Vec<(Deed, Atlas)>,
    /// The ids of those that have not been ended, oldest first.
    campaigns: Vec<String>,
}

async fn open(database: &Database) -> Engine {
    open_with_media(&database.url, &database.folder().join("media")).await
}

impl<'a> Driver<'a> {
    pub async fn start(database: &'a Database, tally: &'a Tally) -> Self {
        let engine = open(database).await;
        let mut driver = Self {
            tools: toolbox(&engine),
            sets: Vec::new(),
            atlas: Atlas::default(),
            once_live: BTreeSet::new(),
            serial: 0,
            tally,
            database,
            follower: open(database).await,
            reviewer: add_admin(&engine, EDITOR).await,
            engine,
            rows: Rows::open(&database.url).await,
            live: Documents::default(),
            history: Vec::new(),
            campaigns: Vec::new(),
        };
        for author in 0..AUTHORS {
            let name = format!("agent-{author}");
            let agent = add_agent(&driver.engine, &name, Policy::default()).await;
            let set = driver.new_set(agent).await;
            driver.sets.push(set);
        }
        driver.write_first_content().await;
        driver.publish(0, Ending::Publish).await;
        assert_eq!(content(&driver.live).count(), 5);
        driver
    }

    pub async fn take(&mut self, turn: Turn) {
        match turn {
            Turn::Work(author, writes, ending) => {
                if self.sets[author].approved_at.is_some() {
                    self.publish(author, Ending::Publish).await;
                }
                let revision = self.revision();
                self.sets[author].begun_at.get_or_insert(revision);
                for write in writes {
                    self.write(author, write).await;
                }
                match ending {
                    Ending::LeaveOpen => {}
                    Ending::Approve => self.approve(author).await,
                    Ending::Publish | Ending::StartCampaign => self.publish(author, ending).await,
                }
            }
            Turn::Revert { back, overwrites } => self.revert(back, overwrites).await,
            Turn::EndCampaign => self.end_campaign().await,
        }
        let live = self.rows.live().await;
        assert_eq!(live, self.live, "what is live changed without a publish");
    }

    /// An earlier revision must still answer as it did.
    pub async fn finish(self) {
        for (revision, (deed, atlas)) in (1..).zip(&self.history).step_by(5) {
            let site = self.engine.edition_at(revision).await.unwrap();
            let delivery = Delivery {
                site: &site,
                live: &deed.after,
                atlas,
            };
            delivery.assert_is_whole();
        }
        self.engine.verify_audit(None).await.unwrap();
        self.follower.close().await.unwrap();
        self.engine.close().await.unwrap();
    }

    fn revision(&self) -> i64 {
        self.history.len() as i64
    }

    pub async fn review(&self, id: &str) -> SetReview {
        let reviewer = Actor::Person(self.reviewer.clone());
        self.engine.review(&reviewer, id).await.unwrap()
    }

    async fn state(&self, id: &str) -> State {
        self.review(id).await.change_set.state
    }

    async fn new_set(&self, agent: Actor) -> Pending {
        let opened = self
            .engine
            .open_change_set(&agent, "A try".to_owned(), Vec::new());
        Pending {
            id: opened.await.unwrap().id,
            agent,
            intent: Intent::default(),
            begun_at: None,
            approved_at: None,
        }
    }

    async fn approve(&mut self, author: usize) {
        let revision = self.revision();
        let set = &mut self.sets[author];
        if set.approved_at.is_none() {
            set.approved_at = Some(revision);
            accepted(self.engine.submit(&set.agent, &set.id).await);
            self.engine.finish_own_jobs().await.unwrap();
        }
        accepted(self.engine.approve(&self.reviewer, &set.id, None).await);
    }

    /// Takes the set all the way, or gives it up. Either way the author gets a new one.
    async fn publish(&mut self, author: usize, ending: Ending) {
        self.approve(author).await;
        let next = self.new_set(self.sets[author].agent.clone()).await;
        let mut set = std::mem::replace(&mut self.sets[author], next);
        self.sets[author].intent.latest = set.intent.latest.clone();
        let outcome = if ending == Ending::StartCampaign {
            let until = Timestamp::now() + Duration::from_secs(3_600);
            self.engine
                .publish_until(&self.reviewer, &set.id, None, until)
                .await
        } else {
            self.engine.publish(&self.reviewer, &set.id).await
        };
        if accepted(outcome).is_none() {
            self.judge_failure(&set).await;
            accepted(self.engine.discard(&set.agent, &set.id).await);
            return;
        }
        if ending == Ending::StartCampaign {
            self.campaigns.push(set.id.clone());
        }
        if set.approved_at < Some(self.revision()) {
            set.intent.steps.insert("after a later set".into());
        }
        self.judge(&set.id, set.intent, Fates::new()).await;
    }

    /// Failing every set would break nothing either. So a step that sees to its own links must
    /// pass, unless it was overtaken or runs into a path or a redirect.
    async fn judge_failure(&self, set: &Pending) {
        if self.state(&set.id).await != State::ChecksFailed {
            return;
        }
        let checked = self.engine.checks(&set.agent, &set.id).await.unwrap();
        let must_pass = set.begun_at == Some(self.revision()) && set.intent.sees_to_its_links();
        let mut codes = BTreeSet::new();
        for finding in checked.report.findings.iter().filter(|it| it.blocks()) {
            let shown = json!(finding);
            let is_excused =
                finding.code == "url_taken" || shown["item"].text().contains("/_redirect/");
            assert!(is_excused || !must_pass, "a sound set failed: {shown}");
            codes.insert(&finding.code);
        }
        for code in codes {
            self.tally.count(&format!("failed: {code}"));
        }
    }

    async fn revert(&mut self, back: usize, overwrites: bool) {
        // The first publish made the types, which the steps need.
        let Some((deed, _)) = self.history[1..].iter().rev().nth(back) else {
            return;
        };
        let (later, step) = if overwrites {
            (LaterChanges::Overwrite, "a revert that overwrites")
        } else {
            (LaterChanges::Keep, "a revert that keeps later changes")
        };
        let id = deed.id.clone();
        self.serial += 1;
        let reason = format!("Undo {}", self.serial);
        let outcome = self
            .engine
            .revert(&self.reviewer, &id, &reason, later)
            .await;
        match accepted(outcome) {
            Some(set) if set.state == State::Published => self.judge_undo(&id, &set.id, step).await,
            _ => self.tally.count("refused: a revert"),
        }
    }

    /// A set's publish, and those since.
    fn deeds_from(&self, id: &str) -> (&Deed, Vec<&Deed>) {
        let deeds = self.history.iter().map(|(deed, _)| deed);
        let mut deeds = deeds.skip_while(|deed| deed.id != id);
        (deeds.next().unwrap(), deeds.collect())
    }

    /// Brings the oldest campaign's end forward, and has a server that starts later find it due.
    async fn end_campaign(&mut self) {
        if self.campaigns.is_empty() {
            return;
        }
        let id = self.campaigns.remove(0);
        if self.state(&id).await != State::Published {
            return;
        }
        // An end must lie ahead, and a busy machine may be past it before it is stored.
        for milliseconds in [10, 100, 1_000, 10_000] {
            let wait = Duration::from_millis(milliseconds);
            let until = Timestamp::now() + wait;
            let outcome = self.engine.publish_until(&self.reviewer, &id, None, until);
            if accepted(outcome.await).is_some() {
                tokio::time::sleep(wait).await;
                break;
            }
        }
        let server = open(self.database).await;
        tokio::select! {
            () = server.work() => {}
            () = self.wait_for_end(&id) => {}
        }
        server.close().await.unwrap();

        let campaign = self.review(&id).await.change_set;
        if campaign.state != State::Reverted {
            return self.tally.count("waiting or void: a campaign's end");
        }
        let ending = campaign.undone_by.unwrap();
        self.judge_undo(&id, &ending, "a campaign's end").await;
        let (deed, since) = self.deeds_from(&id);
        for item in deed.created().filter_map(|item| whereabouts(item, &since)) {
            assert!(!self.live.has(item), "{item} outlived its campaign");
        }
    }

    async fn wait_for_end(&self, id: &str) {
        let deadline = Timestamp::now() + Duration::from_secs(60);
        while self.review(id).await.change_set.until().is_some() {
            assert!(Timestamp::now() < deadline, "a campaign did not end");
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }

    async fn judge_undo(&mut self, undone: &str, id: &str, step: &str) {
        let (deed, since) = self.deeds_from(undone);
        let mut intent = deed.undoing(&since);
        intent.steps.insert(step.into());
        self.judge(id, intent, deed.fates.clone()).await;
        let (deed, mut since) = self.deeds_from(undone);
        let undoing = since.pop().unwrap();
        deed.assert_nothing_moved_is_lost(&since, undoing);
    }

    /// Holds a set that has just gone live to the promises.
    async fn judge(&mut self, id: &str, intent: Intent, undone: Fates) {
        let before = std::mem::replace(&mut self.live, self.rows.live().await);
        let shown = self.shown_fates(id).await;
        let mut fates = intent.fates(&before, &self.live);
        // Whether a move can be undone when its old key is taken depends on who took it.
        fates.retain(|item, fate| match fate {
            Fate::Moved(to) if intent.is_revert && before.has(to) => shown.contains_key(item),
            _ => true,
        });
        assert_eq!(shown, fates, "the diff has other moves or replacements");
        let deed = Deed {
            id: id.to_owned(),
            fates,
            before,
            after: self.live.clone(),
            undone,
        };
        deed.assert_the_rest_survived(&intent, self.tally);
        assert_plain_addresses_hold(&deed.before, &deed.after, self.tally);
        self.assert_copies_match_the_component();
        self.atlas = self.atlas.next(&self.live, &deed.fates, intent.is_revert);
        self.history.push((deed, self.atlas.clone()));

        let fresh = open(self.database).await;
        for engine in [&self.engine, &self.follower, &fresh] {
            let site = engine.edition_at(self.revision()).await.unwrap();
            let delivery = Delivery {
                site: &site,
                live: &self.live,
                atlas: &self.atlas,
            };
            delivery.assert_is_whole();
        }
        fresh.close().await.unwrap();

        let files = self.live.under("media/");
        self.once_live
            .extend(content(&self.live).chain(files).map(str::to_owned));
        self.atlas.count_cases(self.tally);
        self.tally.count("published");
        for step in intent.steps {
            self.tally.count(&format!("published: {step}"));
        }
    }

    async fn shown_fates(&self, id: &str) -> Fates {
        let mut shown = Fates::new();
        for reviewed in self.review(id).await.items(0) {
            let item = reviewed.diff.item.to_string();
            if let Some(origin) = reviewed.remarks.moved_from {
                shown.insert(origin.to_string(), Fate::Moved(item));
            } else if let Some(heir) = reviewed.remarks.replaced_by {
                shown.insert(item, Fate::Replaced(heir.to_string()));
            }
        }
        shown
    }

    fn assert_copies_match_the_component(&self) {
        let component = &self.live.get("components/seo")["values"]["fields"]["json"];
        for slug in TYPES {
            let fields = &self.live.get(&format!("schema/{slug}"))["definition"]["fields"];
            let copy = json!(children(fields.find("name", "seo")));
            assert_eq!(copy.pluck("name"), component.pluck("name"), "in {slug}");
        }
    }
}
