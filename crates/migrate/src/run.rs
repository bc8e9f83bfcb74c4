//! One run: read the export, get its files, and write what is new to two sets.
//!
//! The long steps block in place. The allocator keeps freed memory by thread for some seconds, so
//! on one thread each step takes what the one before it gave up.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Actor, Bundled, ChangeSet, Engine, Mode, Person, Result, Role, Target};
use tokio::task::block_in_place;

use crate::export::{Audience, Export, Inclusions, Record};
use crate::fetch::{Downloads, Fetcher, Files};
use crate::input::{Input, Shelf, files_in};
use crate::marks::History;
use crate::plan::{self, Omissions, Part, Situation};
use crate::report::{Cause, Counts, Report, Skipped};
use crate::status::{Stage, Status};
use crate::{System, contentful, strapi, wordpress};

/// Each leaves out more of what the site refuses, and then what links to that.
const ATTEMPTS: usize = 8;

pub struct Order {
    pub system: System,
    pub input: Input,
    pub media_from: Option<PathBuf>,
    pub downloads: Downloads,
    pub inclusions: Inclusions,
    /// Compare the export with the site, and not with earlier exports.
    pub overwrite: bool,
    pub mode: Mode,
}

struct Run<'a> {
    engine: &'a Engine,
    actor: Actor,
    export: Arc<Export>,
    files: Arc<Files>,
    main: Arc<History>,
    drafts: Arc<History>,
    system: System,
    file_name: String,
    overwrite: bool,
    mode: Mode,
    status: &'a Status,
}

struct Written {
    bundled: Bundled,
    changes_structure: bool,
    items: HashSet<String>,
    skipped: Vec<Skipped>,
}

/// It submits the first set, and leaves its checks to whoever does background work.
pub async fn migrate(
    engine: &Engine,
    person: &Arc<Person>,
    order: Order,
    status: &Status,
) -> Result<Report> {
    let run = Run::prepare(engine, person, order, status).await?;
    let mut skipped = run.export.skipped.clone();
    let main = run.write(Part::Published).await?;
    let mut counts = Counts::of(&main.bundled);
    let mut change_set = main.bundled.change_set.or(run.main.waiting.clone());
    skipped.extend(main.skipped);

    let mut drafts = run.drafts.waiting.clone();
    let waits_for_types = run
        .main
        .in_waiting
        .iter()
        .any(|item| plan::is_structure(item));
    if main.changes_structure || waits_for_types {
        skipped.extend(waiting_drafts(&run.export));
    } else {
        let mut busy = main.items;
        busy.extend(run.main.in_waiting.iter().cloned());
        let written = run.write(Part::Drafts { busy }).await?;
        counts.drafts = Counts::of(&written.bundled).entries;
        drafts = written.bundled.change_set.or(drafts);
        skipped.extend(written.skipped);
    }

    let Run { actor, mode, .. } = run;
    if let Some(set) = &change_set
        && mode == Mode::Store
        && set.state == State::Open
        && set.operation_count > 0
    {
        change_set = Some(engine.submit(&actor, &set.id).await?);
    }
    let mut seen = HashSet::new();
    skipped.retain(|one| seen.insert(one.clone()));
    skipped.sort_by_key(|one| one.cause);
    Ok(Report {
        change_set,
        drafts,
        counts,
        skipped,
    })
}

impl<'a> Run<'a> {
    async fn prepare(
        engine: &'a Engine,
        person: &Arc<Person>,
        order: Order,
        status: &'a Status,
    ) -> Result<Self> {
        let Order {
            system,
            downloads,
            overwrite,
            mode,
            ..
        } = order;
        let actor = Actor::Person(person.clone());
        if !actor.area().is_everywhere() {
            let message = "Moving in changes the whole site, so it is for someone with no area.";
            return Err(Fault::of(Code::OutsideArea, message).into());
        }
        let file_name = order.input.name();
        status.begin(Stage::Reading, 0);
        let (export, shelf) = block_in_place(|| read(&order, status))?;
        let fetcher = Fetcher {
            engine,
            person,
            shelf: Arc::new(shelf),
            downloads,
            mode,
            stalls: Default::default(),
        };
        let files = fetcher.fetch_all(&export.assets, status).await?;
        let word = system.word();
        Ok(Self {
            engine,
            actor,
            export: Arc::new(export),
            files: Arc::new(files),
            main: Arc::new(History::load(engine, person, word.to_owned()).await?),
            drafts: Arc::new(History::load(engine, person, format!("{word} drafts")).await?),
            system,
            file_name,
            overwrite,
            mode,
            status,
        })
    }

    async fn write(&self, part: Part) -> Result<Written> {
        let history = match part {
            Part::Published => &self.main,
            Part::Drafts { .. } => &self.drafts,
        };
        let target = self.target(&part, history);
        let mut situation = Situation {
            export: self.export.clone(),
            files: self.files.clone(),
            site: self.site_with(history.waiting.as_ref()).await?,
            main: self.main.clone(),
            drafts: self.drafts.clone(),
            overwrite: self.overwrite,
            omissions: Omissions::default(),
            part,
        };
        let mut refusals = Vec::new();
        for _ in 0..ATTEMPTS {
            self.status.begin(Stage::Comparing, 0);
            let mut plan = block_in_place(|| plan::plan(&situation));
            let mut written = Written {
                bundled: Bundled::default(),
                changes_structure: plan.bundle.changes_structure(),
                items: plan.marks.keys().cloned().collect(),
                skipped: plan.skipped,
            };
            if plan.bundle.item_count() > 0 {
                let marks = serde_json::to_string(&plan.marks)?;
                plan.bundle.mark(&history.source, history.runs, marks);
                self.make_editable(history.waiting.as_ref()).await?;
                self.status.begin(Stage::Writing, 0);
                let progress = &self.status.count;
                let engine = self.engine;
                let writing =
                    engine.write_bundle(&self.actor, &target, plan.bundle, self.mode, progress);
                written.bundled = writing.await?;
            }
            if written.bundled.refused.is_empty() {
                written.skipped.extend(situation.omissions.skipped);
                return Ok(written);
            }
            refusals = written.bundled.refused;
            situation.omissions.add(&refusals);
        }
        let faults = refusals.into_iter().flat_map(|(_, faults)| faults);
        Err(faults.take(20).collect::<Vec<_>>().into())
    }

    fn target(&self, part: &Part, history: &History) -> Target {
        let sources = vec![self.file_name.clone()];
        if let Some(set) = &history.waiting {
            let id = set.id.clone();
            return Target::Set { id, sources };
        }
        let system = self.system.name();
        let rationale = match part {
            Part::Published if history.marks.is_empty() => format!("Move in from {system}"),
            Part::Published => format!("Catch up with {system}"),
            Part::Drafts { .. } => format!("What was not published in {system}"),
        };
        Target::New { rationale, sources }
    }

    async fn site_with(&self, set: Option<&ChangeSet>) -> Result<Arc<Snapshot>> {
        let id = set.map(|set| set.id.as_str());
        Ok(self.engine.site_view(&self.actor, id).await?.site().clone())
    }

    /// A reviewer may write to a submitted set, and anyone else takes it back first.
    async fn make_editable(&self, waiting: Option<&ChangeSet>) -> Result<()> {
        let Some(set) = waiting else {
            return Ok(());
        };
        if self.mode == Mode::DryRun || self.actor.is(Role::Reviewer) {
            return Ok(());
        }
        match self.engine.change_set(&self.actor, &set.id).await?.state {
            State::AwaitingReview => self.engine.withdraw(&self.actor, &set.id).await?,
            State::ChecksFailed => self.engine.reopen(&self.actor, &set.id).await?,
            _ => return Ok(()),
        };
        Ok(())
    }
}

fn read(order: &Order, status: &Status) -> std::result::Result<(Export, Shelf), Fault> {
    // First, so that a mistyped folder is refused before the long part.
    let beside = order.media_from.as_deref().map(files_in).transpose()?;
    let (export, mut shelf) = match order.system {
        System::WordPress => wordpress::read(&order.input, &order.inclusions, status)?,
        System::Contentful => contentful::read(&order.input, status)?,
        System::Strapi => strapi::read(&order.input, &order.inclusions, status)?,
    };
    for found in beside.unwrap_or_default() {
        shelf.add_found(found);
    }
    Ok((export, shelf))
}

fn waiting_drafts(export: &Export) -> Vec<Skipped> {
    let message = "It was not published there. Publish the set with the types, and run this again \
                   to get it in a set of drafts.";
    let mut items: Vec<String> = export.drafts().map(Record::name).collect();
    for asset in &export.assets {
        if asset.audience == Audience::Unpublished {
            items.push(asset.name());
        }
    }
    let skipped = |item: String| Skipped::new(&item, Cause::DraftWaiting, message);
    items.into_iter().map(skipped).collect()
}
