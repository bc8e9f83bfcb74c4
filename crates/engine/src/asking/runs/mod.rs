//! One stretch of a built-in agent's work, from the queue to its end.

mod brief;
mod ending;
mod follow_ups;
mod queue;
mod record;
mod shift;
mod worker;

use std::ops::RangeInclusive;

use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use fluentcms_store::Db;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::brief::Brief;
pub use self::ending::{Ending, FailureCause};
pub use self::record::{RunQuery, RunStep, StepContent};
pub use self::shift::Shift;
pub use self::worker::Operator;
use super::{Task, TaskEvent};
use crate::error::refuse;
use crate::{ActorRef, Engine, Result, new_id};

const ITEMS_NAMED: usize = 100;

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Run {
    pub id: String,
    pub state: RunState,
    pub agent: ActorRef,
    pub trigger: Trigger,
    /// Its task's name, as it was then.
    pub task: Option<String>,
    pub task_id: Option<String>,
    pub request_id: Option<String>,
    /// The first few items to which its event happened.
    pub items: Vec<String>,
    /// There were more than those.
    pub has_more_items: bool,
    /// Until it starts, only a task's own.
    pub model: Option<String>,
    /// With none, every tool that its agent may call.
    pub tools: Vec<String>,
    #[serde(flatten)]
    pub limits: RunLimits,
    /// How often the model has been asked.
    pub steps: u32,
    pub tokens: i64,
    pub change_set_id: Option<String>,
    pub cause: Option<FailureCause>,
    /// The model's last words, or why the run ended without them.
    pub outcome: Option<String>,
    pub created_at: Timestamp,
    pub started_at: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
    /// The ids of its task, and of those whose work led to it.
    #[serde(skip)]
    pub(crate) lineage: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RunState {
    Queued,
    Running,
    Done,
    Stopped,
    Failed,
}

impl RunState {
    pub const ALL: &[Self] = &[
        Self::Queued,
        Self::Running,
        Self::Done,
        Self::Stopped,
        Self::Failed,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Done => "done",
            Self::Stopped => "stopped",
            Self::Failed => "failed",
        }
    }

    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }
}

/// Why it was started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Trigger {
    Request,
    Manual,
    Schedule,
    Publish,
    FactsStale,
    TranslationOutdated,
    /// A person has commented on the agent's set.
    Comment,
    /// The set has been sent back, or has failed its checks as it was being published.
    SentBack,
}

impl Trigger {
    pub(super) fn of(event: TaskEvent) -> Self {
        match event {
            TaskEvent::Publish => Self::Publish,
            TaskEvent::FactsStale => Self::FactsStale,
            TaskEvent::TranslationOutdated => Self::TranslationOutdated,
        }
    }

    /// It is about a set that an earlier run has made.
    pub fn is_follow_up(self) -> bool {
        matches!(self, Self::Comment | Self::SentBack)
    }

    /// In a few words, for people.
    pub fn label(self) -> &'static str {
        match self {
            Self::Request => "A request",
            Self::Manual => "By hand",
            Self::Schedule => "Its schedule",
            Self::Publish => "A publish",
            Self::FactsStale => "A stale fact",
            Self::TranslationOutdated => "An outdated translation",
            Self::Comment => "A comment",
            Self::SentBack => "Its set came back",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RunLimits {
    pub max_steps: u32,
    /// Of prompts and replies together. Each step sends all that came before it.
    pub max_tokens: u32,
    pub max_seconds: u32,
}

impl Default for RunLimits {
    fn default() -> Self {
        Self {
            max_steps: 40,
            max_tokens: 500_000,
            max_seconds: 600,
        }
    }
}

impl RunLimits {
    pub const STEPS: RangeInclusive<u32> = 1..=200;
    pub const TOKENS: RangeInclusive<u32> = 1..=20_000_000;
    pub const SECONDS: RangeInclusive<u32> = 1..=3_600;

    pub(super) fn valid(self) -> std::result::Result<Self, Fault> {
        for (name, value, range) in [
            ("steps", self.max_steps, Self::STEPS),
            ("tokens", self.max_tokens, Self::TOKENS),
            ("seconds", self.max_seconds, Self::SECONDS),
        ] {
            if !range.contains(&value) {
                let message = format!("Give a run 1 to {} {name}.", range.end());
                return Err(Fault::of(Code::ArgumentInvalid, message).at(format!("max_{name}")));
            }
        }
        Ok(self)
    }
}

impl Run {
    pub(super) fn new(agent: ActorRef, trigger: Trigger, now: Timestamp) -> Self {
        Self {
            id: new_id(),
            state: RunState::Queued,
            agent,
            trigger,
            task: None,
            task_id: None,
            request_id: None,
            items: Vec::new(),
            has_more_items: false,
            model: None,
            tools: Vec::new(),
            limits: RunLimits::default(),
            steps: 0,
            tokens: 0,
            change_set_id: None,
            cause: None,
            outcome: None,
            created_at: now,
            started_at: None,
            ended_at: None,
            lineage: Vec::new(),
        }
    }

    pub(super) fn of_task(task: &Task, trigger: Trigger, now: Timestamp) -> Self {
        let mut run = Self::new(task.agent.clone(), trigger, now);
        run.task_id = Some(task.id.clone());
        run.lineage.push(task.id.clone());
        run.follow(task);
        run
    }

    /// Takes the task's terms as they are now. A set stays with the agent that wrote it.
    fn follow(&mut self, task: &Task) {
        let definition = &task.definition;
        self.task = Some(definition.name.clone());
        self.model = definition.model.clone();
        self.tools = definition.tools.clone();
        self.limits = definition.limits;
        if !self.trigger.is_follow_up() {
            self.agent = task.agent.clone();
        }
    }

    pub(super) fn add_item(&mut self, item: String) {
        if self.items.len() == ITEMS_NAMED {
            self.has_more_items = self.has_more_items || !self.items.contains(&item);
        } else if !self.items.contains(&item) {
            self.items.push(item);
        }
    }

    pub(super) fn add_lineage(&mut self, task_ids: &[String]) {
        self.lineage.extend_from_slice(task_ids);
        self.lineage.sort_unstable();
        self.lineage.dedup();
    }

    pub(crate) async fn load(db: &mut Db, id: &str) -> Result<Self> {
        match db.run(&id.trim().to_lowercase()).await? {
            Some(row) => Self::from_row(row),
            None => refuse(
                Code::RunNotFound,
                format!("There is no run `{}`.", clip(id, 80)),
            ),
        }
    }

    /// Its page in the desk.
    pub fn url(&self, engine: &Engine) -> String {
        format!("{}/runs/{}", engine.settings().public_url, self.id)
    }
}
