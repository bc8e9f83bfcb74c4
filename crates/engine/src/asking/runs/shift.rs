//! A run in progress, as its operator sees it. Every question to the model passes its limits, and
//! is recorded.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fluentcms_core::fault::clip;
use serde_json::Value;

use super::{Brief, Ending, FailureCause, Run, RunState, StepContent};
use crate::asking::Assignment;
use crate::models::{ChatFailure, Dialogue, Failure, Spoken, outcome};
use crate::{Actor, Agent, ChangeSet, Engine, Error, Model, Person, Result, Role};

const REPLY_TOKENS: i64 = 8_000;
/// With less room than this, no reply is worth asking for.
const LEAST_REPLY_TOKENS: i64 = 100;
const RECORDED_INPUT_CHARS: usize = 64_000;
const RECORDED_CHARS: usize = 8_000;
const QUOTED_ERROR_CHARS: usize = 300;
/// The waits after a rate limit, if the provider names none.
const WAITS: [Duration; 3] = [
    Duration::from_secs(1),
    Duration::from_secs(4),
    Duration::from_secs(15),
];
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub struct Shift {
    engine: Engine,
    brief: Brief,
    agent: Agent,
    model: Model,
    steps: u32,
    tokens: i64,
}

impl Shift {
    pub(super) fn new(engine: Engine, brief: Brief, mut agent: Agent, model: Model) -> Self {
        agent.assignment = Some(Assignment::of(&brief.run));
        Self {
            engine,
            brief,
            agent,
            model,
            steps: 0,
            tokens: 0,
        }
    }

    pub fn brief(&self) -> &Brief {
        &self.brief
    }

    /// The agent with the scopes that it has now, and its asker's area. Ask before each call.
    pub async fn actor(&self) -> Result<Actor> {
        let mut db = self.engine.0.store.read().await?;
        let mut agent = self.agent.afresh(&mut db).await?;
        if let Some(request) = &self.brief.request
            && let Some(asker) = Person::with_id(&mut db, &request.asker.id).await?
        {
            if !self.brief.run.trigger.is_follow_up() {
                asker.require(Role::Author)?;
            }
            Arc::make_mut(&mut agent).area = asker.area;
        }
        Ok(Actor::Agent(agent))
    }

    /// The set in which it works, once it has one.
    pub async fn change_set(&self) -> Result<Option<ChangeSet>> {
        let actor = self.actor().await?;
        let Some(id) = actor.assignment().and_then(|it| it.change_set_id.as_ref()) else {
            return Ok(None);
        };
        let set = ChangeSet::load(&mut self.engine.0.store.read().await?, id).await?;
        Ok(Some(set.shown_to(&actor)))
    }

    /// A dialogue that has only these instructions so far.
    pub async fn instruct(&self, text: String) -> Result<Dialogue> {
        let recorded = clip(&text, RECORDED_INPUT_CHARS);
        self.record(StepContent::Instructions { text: recorded })
            .await?;
        Ok(Dialogue::new(text))
    }

    pub async fn say(&self, dialogue: &mut Dialogue, text: String) -> Result<()> {
        let recorded = clip(&text, RECORDED_INPUT_CHARS);
        dialogue.add_input(text);
        self.record(StepContent::Input { text: recorded }).await
    }

    pub async fn record_call(
        &self,
        tool: &str,
        arguments: &Value,
        result: &Value,
        is_error: bool,
    ) -> Result<()> {
        self.record(StepContent::Call {
            tool: clip(tool, 80),
            arguments: clip(&arguments.to_string(), RECORDED_CHARS),
            result: clip(&result.to_string(), RECORDED_CHARS),
            is_error,
        })
        .await
    }

    /// One step. A rate limit is waited out three times; the inner error is a reply that cannot be
    /// used, in words for the model.
    pub async fn ask(
        &mut self,
        dialogue: &mut Dialogue,
    ) -> std::result::Result<std::result::Result<Spoken, &'static str>, Ending> {
        let limit = self.brief.run.limits.max_steps;
        if self.steps >= limit {
            let message = format!("The run reached its limit of {limit} steps.");
            return Err(Ending::Failed(FailureCause::StepLimit, message));
        }
        self.steps += 1;
        let mut waits = WAITS.into_iter();
        loop {
            let failure = match self.send(dialogue).await? {
                Ok(spoken) => return Ok(Ok(spoken)),
                Err(ChatFailure::Unusable { problem, .. }) => return Ok(Err(problem)),
                Err(ChatFailure::Unanswered(failure)) => failure,
            };
            let Failure::Busy { retry_after, .. } = failure else {
                return Err(Ending::Failed(
                    FailureCause::ModelFailed,
                    in_words(&failure),
                ));
            };
            let wait = waits.next().map(|usual| retry_after.unwrap_or(usual));
            let Some(wait) = wait.filter(|wait| *wait <= LONGEST_WAIT) else {
                return Err(Ending::Failed(
                    FailureCause::RateLimited,
                    in_words(&failure),
                ));
            };
            tokio::time::sleep(wait).await;
        }
    }

    /// One request, charged to the run and to its agent's daily cap.
    async fn send(
        &mut self,
        dialogue: &mut Dialogue,
    ) -> std::result::Result<std::result::Result<Spoken, ChatFailure>, Ending> {
        let limit = self.brief.run.limits.max_tokens;
        let prompt_tokens = dialogue.estimated_tokens();
        let reply_tokens = REPLY_TOKENS.min(i64::from(limit) - self.tokens - prompt_tokens);
        if reply_tokens < LEAST_REPLY_TOKENS {
            let message = format!("Another step would pass the run's limit of {limit} tokens.");
            return Err(Ending::Failed(FailureCause::TokenLimit, message));
        }
        let actor = self.actor().await?;
        let set = actor.assignment().and_then(|it| it.change_set_id.clone());
        let estimate = prompt_tokens + reply_tokens;
        let reserving = self
            .engine
            .reserve_step(&self.model, &actor.reference(), set, estimate)
            .await;
        let mut call = reserving.map_err(spent_or_failed)?;

        let started = Instant::now();
        let outbound = &self.engine.0.outbound;
        let answer = self.model.chat(outbound, dialogue, reply_tokens).await;
        call.duration_micros = i64::try_from(started.elapsed().as_micros()).unwrap_or(i64::MAX);
        let (outcome, tokens, step) = match &answer {
            Ok(spoken) => {
                let text = clip(&spoken.text, RECORDED_CHARS);
                let tokens = spoken.tokens;
                (
                    outcome::ANSWERED,
                    tokens,
                    StepContent::Reply { text, tokens },
                )
            }
            Err(ChatFailure::Unusable { problem, tokens }) => {
                let text = format!("The model's reply {problem}.");
                let tokens = tokens.unwrap_or(prompt_tokens);
                (outcome::NONSENSE, tokens, StepContent::Trouble { text })
            }
            Err(ChatFailure::Unanswered(failure)) => {
                let text = in_words(failure);
                // A provider may bill for a reply that came too late.
                let tokens = match failure {
                    Failure::TimedOut => estimate,
                    Failure::Busy { .. } | Failure::Failed(_) => 0,
                };
                (failure.outcome(), tokens, StepContent::Trouble { text })
            }
        };
        call.outcome = outcome.to_owned();
        call.tokens = tokens;
        self.tokens += tokens;
        self.record_with(step, Some(call)).await?;
        Ok(answer)
    }

    async fn record(&self, step: StepContent) -> Result<()> {
        self.record_with(step, None).await
    }

    async fn record_with(
        &self,
        step: StepContent,
        call: Option<fluentcms_store::ModelCallRow>,
    ) -> Result<()> {
        let mut writer = self.engine.writer().await?;
        let mut run = Run::load(&mut writer.tx, &self.brief.run.id).await?;
        if let Some(call) = call {
            writer.tx.save_model_call(call).await?;
            run.steps = self.steps;
            run.tokens = self.tokens;
            writer.tx.save_run(run.to_row()?).await?;
        }
        // A call that was under way when its run was stopped may have written, so it is kept.
        if run.state == RunState::Running || matches!(step, StepContent::Call { .. }) {
            let content = serde_json::to_string(&step)?;
            let now = writer.now.as_microsecond();
            writer.tx.add_run_step(&run.id, content, now).await?;
        }
        writer.commit().await
    }
}

fn spent_or_failed(error: Error) -> Ending {
    match &error {
        Error::Refused(faults)
            if faults
                .iter()
                .any(|fault| fault.is(fluentcms_core::Code::AgentCapExceeded)) =>
        {
            let message = "The agent has spent its model tokens for these 24 hours.";
            Ending::Failed(FailureCause::TokenLimit, message.to_owned())
        }
        _ => error.into(),
    }
}

fn in_words(failure: &Failure) -> String {
    match failure {
        Failure::TimedOut => "The model did not answer in time.".to_owned(),
        Failure::Busy { .. } => "The model is rate limited or overloaded.".to_owned(),
        Failure::Failed(detail) => {
            format!("The model failed: {}", clip(detail, QUOTED_ERROR_CHARS))
        }
    }
}
