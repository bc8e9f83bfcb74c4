//! The stored form of a request's subject, a task and a run.

use fluentcms_store::{Db, RequestRow, RunRow, TaskRow};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::actors::StoredActor;
use crate::{
    ActorKind, ActorRef, Error, FailureCause, Person, Request, RequestSubject, Result, Run,
    RunLimits, RunState, Task, TaskDefinition, TaskEvent, Trigger, time_of,
};

fn missing(what: &str, id: &str) -> Error {
    Error::Internal(format!("the {what} {id} is not stored"))
}

async fn agent_named(db: &mut Db, id: String) -> Result<ActorRef> {
    let row = db.agent(&id).await?.ok_or_else(|| missing("agent", &id))?;
    Ok(ActorRef {
        kind: ActorKind::Agent,
        id,
        name: row.name,
    })
}

#[derive(Serialize, Deserialize)]
struct StoredSubject {
    about: Vec<String>,
    path: Option<String>,
    locale: Option<String>,
    passage: Option<String>,
    finding: Option<String>,
}

impl Request {
    pub(crate) async fn from_row(db: &mut Db, row: RequestRow) -> Result<Self> {
        let asker = Person::with_id(db, &row.asker_id).await?;
        let asker = asker.ok_or_else(|| missing("asker", &row.asker_id))?;
        let subject: StoredSubject = serde_json::from_str(&row.subject)?;
        let status = row.status.parse();
        let mut request = Self {
            status: status.map_err(|_| missing("status", &row.status))?,
            id: row.id,
            number: row.number,
            text: row.text,
            asker: asker.as_sponsor(),
            subject: RequestSubject {
                about: subject.about,
                path: subject.path,
                locale: subject.locale,
                passage: subject.passage,
                finding: subject.finding,
            },
            draft: row.draft_id,
            addressee: None,
            taken_by: None,
            reply: row.reply,
            change_set_id: row.change_set_id,
            created_at: time_of(row.created_at),
            changed_at: time_of(row.changed_at),
            is_unread: row.is_unread,
        };
        if let Some(id) = row.addressee_id {
            request.addressee = Some(agent_named(db, id).await?);
        }
        if let Some(id) = row.taker_id {
            request.taken_by = Some(agent_named(db, id).await?);
        }
        Ok(request)
    }

    pub(crate) fn to_row(&self) -> Result<RequestRow> {
        let subject = self.subject.clone();
        let subject = StoredSubject {
            about: subject.about,
            path: subject.path,
            locale: subject.locale,
            passage: subject.passage,
            finding: subject.finding,
        };
        Ok(RequestRow {
            id: self.id.clone(),
            number: self.number,
            status: self.status.name().to_owned(),
            asker_id: self.asker.id.clone(),
            text: self.text.clone(),
            subject: serde_json::to_string(&subject)?,
            draft_id: self.draft.clone(),
            addressee_id: self.addressee.as_ref().map(|agent| agent.id.clone()),
            taker_id: self.taken_by.as_ref().map(|agent| agent.id.clone()),
            reply: self.reply.clone(),
            change_set_id: self.change_set_id.clone(),
            is_unread: self.is_unread,
            created_at: self.created_at.as_microsecond(),
            changed_at: self.changed_at.as_microsecond(),
        })
    }
}

#[derive(Serialize, Deserialize)]
struct StoredLimits {
    steps: u32,
    tokens: u32,
    seconds: u32,
}

impl From<RunLimits> for StoredLimits {
    fn from(limits: RunLimits) -> Self {
        Self {
            steps: limits.max_steps,
            tokens: limits.max_tokens,
            seconds: limits.max_seconds,
        }
    }
}

impl From<StoredLimits> for RunLimits {
    fn from(stored: StoredLimits) -> Self {
        Self {
            max_steps: stored.steps,
            max_tokens: stored.tokens,
            max_seconds: stored.seconds,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct StoredTask {
    name: String,
    prompt: String,
    tools: Vec<String>,
    model: Option<String>,
    cron: Option<String>,
    zone: Option<String>,
    on: Vec<TaskEvent>,
    paused: bool,
    limits: StoredLimits,
}

impl Task {
    pub(crate) async fn from_row(db: &mut Db, row: TaskRow) -> Result<Self> {
        let stored: StoredTask = serde_json::from_str(&row.definition)?;
        let mut next_run_at = None;
        if stored.cron.is_some() {
            let timer = db.job(&Self::timer_id(&row.id)).await?;
            next_run_at = timer.and_then(|timer| timer.due_at).map(time_of);
        }
        Ok(Self {
            agent: agent_named(db, row.agent_id).await?,
            id: row.id,
            definition: TaskDefinition {
                name: stored.name,
                prompt: stored.prompt,
                tools: stored.tools,
                model: stored.model,
                cron: stored.cron,
                zone: stored.zone,
                on: stored.on,
                paused: stored.paused,
                limits: stored.limits.into(),
            },
            next_run_at,
            created_at: time_of(row.created_at),
        })
    }

    pub(crate) fn to_row(&self) -> Result<TaskRow> {
        let definition = self.definition.clone();
        let stored = StoredTask {
            name: definition.name,
            prompt: definition.prompt,
            tools: definition.tools,
            model: definition.model,
            cron: definition.cron,
            zone: definition.zone,
            on: definition.on,
            paused: definition.paused,
            limits: definition.limits.into(),
        };
        Ok(TaskRow {
            id: self.id.clone(),
            agent_id: self.agent.id.clone(),
            definition: serde_json::to_string(&stored)?,
            created_at: self.created_at.as_microsecond(),
        })
    }
}

#[derive(Serialize, Deserialize)]
struct StoredRun {
    agent: StoredActor,
    trigger: Trigger,
    task: Option<String>,
    items: Vec<String>,
    has_more_items: bool,
    model: Option<String>,
    tools: Vec<String>,
    limits: StoredLimits,
    steps: u32,
    tokens: i64,
    cause: Option<FailureCause>,
    outcome: Option<String>,
    started_at: Option<Timestamp>,
    ended_at: Option<Timestamp>,
    lineage: Vec<String>,
}

impl Run {
    pub(crate) fn from_row(row: RunRow) -> Result<Self> {
        let stored: StoredRun = serde_json::from_str(&row.details)?;
        let state = RunState::ALL.iter().find(|it| it.name() == row.state);
        Ok(Self {
            state: *state.ok_or_else(|| missing("state", &row.state))?,
            id: row.id,
            agent: stored.agent.into(),
            trigger: stored.trigger,
            task: stored.task,
            task_id: row.task_id,
            request_id: row.request_id,
            items: stored.items,
            has_more_items: stored.has_more_items,
            model: stored.model,
            tools: stored.tools,
            limits: stored.limits.into(),
            steps: stored.steps,
            tokens: stored.tokens,
            change_set_id: row.change_set_id,
            cause: stored.cause,
            outcome: stored.outcome,
            created_at: time_of(row.created_at),
            started_at: stored.started_at,
            ended_at: stored.ended_at,
            lineage: stored.lineage,
        })
    }

    pub(crate) fn to_row(&self) -> Result<RunRow> {
        let run = self.clone();
        let stored = StoredRun {
            agent: run.agent.into(),
            trigger: run.trigger,
            task: run.task,
            items: run.items,
            has_more_items: run.has_more_items,
            model: run.model,
            tools: run.tools,
            limits: run.limits.into(),
            steps: run.steps,
            tokens: run.tokens,
            cause: run.cause,
            outcome: run.outcome,
            started_at: run.started_at,
            ended_at: run.ended_at,
            lineage: run.lineage,
        };
        Ok(RunRow {
            id: run.id,
            state: run.state.name().to_owned(),
            task_id: run.task_id,
            request_id: run.request_id,
            change_set_id: run.change_set_id,
            details: serde_json::to_string(&stored)?,
            created_at: run.created_at.as_microsecond(),
        })
    }
}
