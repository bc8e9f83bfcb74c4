//! Asking the model once: charged to an agent's cap, recorded, and tried again after a short rate
//! limit.

use std::time::{Duration, Instant};

use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use fluentcms_store::{Db, ModelCallRow};

use super::api::{ModelReply, Prompt};
use super::outcome;
use super::provider::{Failure, Model};
use crate::error::refuse;
use crate::reads::DAY_MICROS;
use crate::writer::Writer;
use crate::{ActorKind, ActorRef, Agent, Engine, Result, new_id, now};

const LONGEST_RETRY_WAIT: Duration = Duration::from_secs(5);
const USUAL_RETRY_WAIT: Duration = Duration::from_secs(1);
const RECORDED_REPLY_CHARS: usize = 32_000;
/// Low for English, so that an estimate errs towards the cap.
pub(super) const BYTES_PER_TOKEN: usize = 3;
/// More than a token holds of any language, on average.
const MOST_BYTES_PER_TOKEN: usize = 10;
/// No server has room for less.
const SMALLEST_CONTEXT_TOKENS: usize = 512;

pub(super) struct Request<'a> {
    pub purpose: &'static str,
    pub on_behalf_of: &'a ActorRef,
    pub change_set_id: Option<&'a str>,
    pub rule_key: Option<&'a str>,
    pub instructions: &'a str,
    /// JSON, so that no content can end its own quotation.
    pub prompt: String,
    pub reply_tokens: u32,
    /// Nothing else would show that the answer rests on a part of the prompt.
    pub must_be_read_whole: bool,
    pub deadline: Instant,
}

impl Request<'_> {
    fn to_prompt(&self) -> Prompt<'_> {
        Prompt {
            instructions: self.instructions,
            text: &self.prompt,
            reply_tokens: self.reply_tokens,
        }
    }
}

pub(super) enum Asked<T> {
    Answered {
        answer: T,
        call_id: String,
    },
    Nonsense,
    /// Why not, in words that the caller may see.
    Unavailable(&'static str),
}

impl Engine {
    /// The tokens spent on an agent's behalf in the last 24 hours.
    pub async fn model_tokens_today(&self, agent_id: &str) -> Result<i64> {
        tokens_today(&mut self.0.store.read().await?, agent_id).await
    }

    /// `read` turns the reply into an answer, if it is one. A spent cap is `Error::Refused`.
    pub(super) async fn call_model<T>(
        &self,
        model: &Model,
        request: &Request<'_>,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<Asked<T>> {
        let mut may_retry = true;
        loop {
            let mut call = self.reserve_call(model, request).await?;
            let started = Instant::now();
            let time_left = request.deadline.saturating_duration_since(started);
            let timeout = model.timeout.min(time_left);
            let prompt = request.to_prompt();
            let mut retry_wait = None;
            let asked = match model.send(&self.0.outbound, &prompt, timeout).await {
                Ok(reply) => note_reply(&mut call, request, &reply, &read),
                Err(failure) => {
                    if let Failure::Busy { retry_after, .. } = &failure {
                        retry_wait = Some(retry_after.unwrap_or(USUAL_RETRY_WAIT));
                    }
                    note_failure(&mut call, failure)
                }
            };
            call.duration_micros = i64::try_from(started.elapsed().as_micros()).unwrap_or(i64::MAX);
            let mut writer = self.writer().await?;
            writer.tx.save_model_call(call).await?;
            writer.commit().await?;

            let Some(wait) = retry_wait else {
                return Ok(asked);
            };
            let is_brief = wait <= LONGEST_RETRY_WAIT && Instant::now() + wait < request.deadline;
            if !may_retry || !is_brief {
                return Ok(asked);
            }
            may_retry = false;
            tokio::time::sleep(wait).await;
        }
    }

    /// Charges an estimate under the lock, so that calls made at once, by any process, cannot each
    /// take what is left.
    async fn reserve_call(&self, model: &Model, request: &Request<'_>) -> Result<ModelCallRow> {
        let prompt_tokens = (request.instructions.len() + request.prompt.len()) / BYTES_PER_TOKEN;
        let estimate = prompt_tokens as i64 + i64::from(request.reply_tokens);
        let call = ModelCallRow {
            change_set_id: request.change_set_id.map(str::to_owned),
            rule_key: request.rule_key.map(str::to_owned),
            instructions: request.instructions.to_owned(),
            prompt: request.prompt.clone(),
            ..unfinished_call(model, request.purpose, request.on_behalf_of, estimate)
        };
        self.reserve(request.on_behalf_of, call).await
    }

    /// The same for a step of a run, whose own record has what was said.
    pub(crate) async fn reserve_step(
        &self,
        model: &Model,
        agent: &ActorRef,
        change_set_id: Option<String>,
        estimate: i64,
    ) -> Result<ModelCallRow> {
        let call = ModelCallRow {
            change_set_id,
            ..unfinished_call(model, "run", agent, estimate)
        };
        self.reserve(agent, call).await
    }

    async fn reserve(&self, actor: &ActorRef, mut call: ModelCallRow) -> Result<ModelCallRow> {
        let estimate = call.tokens;
        let mut writer = self.writer().await?;
        if actor.kind == ActorKind::Agent {
            let agent = active_agent(&mut writer, &actor.id).await?;
            let cap = agent.policy.max_model_tokens_per_day;
            let spent = tokens_today(&mut writer.tx, &agent.id).await?;
            if spent + estimate > i64::from(cap) {
                let message = format!(
                    "This agent may spend {cap} model tokens in 24 hours. It has spent {spent}, \
                     and this call may take {estimate}. Wait, or go on without the model."
                );
                let event = "agent.model_tokens_per_day_exceeded";
                let fault = Fault::of(Code::AgentCapExceeded, message);
                return Err(writer
                    .refuse_agent(&agent, event, call.change_set_id.as_deref(), fault)
                    .await);
            }
        }
        call.called_at = writer.now.as_microsecond();
        writer.tx.save_model_call(call.clone()).await?;
        writer.commit().await?;
        Ok(call)
    }
}

fn unfinished_call(model: &Model, purpose: &str, actor: &ActorRef, tokens: i64) -> ModelCallRow {
    ModelCallRow {
        id: new_id(),
        called_at: 0,
        purpose: purpose.to_owned(),
        model: model.name.clone(),
        actor_id: actor.id.clone(),
        actor: actor.encode(),
        change_set_id: None,
        rule_key: None,
        instructions: String::new(),
        prompt: String::new(),
        reply: String::new(),
        tokens,
        outcome: "unfinished".to_owned(),
        duration_micros: 0,
    }
}

async fn active_agent(writer: &mut Writer, id: &str) -> Result<Agent> {
    match Agent::with_id(&mut writer.tx, id).await? {
        Some(agent) if agent.is_active() => Ok(agent),
        _ => refuse(Code::KeyNotAccepted, "This key is expired or revoked."),
    }
}

/// Puts the reply in the call's record, and gives what it comes to.
fn note_reply<T>(
    call: &mut ModelCallRow,
    request: &Request<'_>,
    reply: &ModelReply,
    read: impl Fn(&str) -> Option<T>,
) -> Asked<T> {
    let counted = i64::from(reply.prompt_tokens) + i64::from(reply.reply_tokens);
    if counted > 0 {
        call.tokens = counted;
    }
    call.reply = clip(&reply.text, RECORDED_REPLY_CHARS);
    if reply.is_cut_off {
        call.outcome = outcome::CUT_OFF.to_owned();
        return Asked::Unavailable("was cut off at its limit of tokens");
    }
    if request.must_be_read_whole && was_truncated(&request.to_prompt(), reply) {
        call.outcome = outcome::PROMPT_TRUNCATED.to_owned();
        return Asked::Unavailable("read only a part of its prompt");
    }
    let Some(answer) = read(&reply.text) else {
        call.outcome = outcome::NONSENSE.to_owned();
        return Asked::Nonsense;
    };
    call.outcome = outcome::ANSWERED.to_owned();
    Asked::Answered {
        answer,
        call_id: call.id.clone(),
    }
}

/// Puts the failure in the call's record, and gives what it comes to.
fn note_failure<T>(call: &mut ModelCallRow, failure: Failure) -> Asked<T> {
    call.outcome = failure.outcome().to_owned();
    match failure {
        // The provider may bill for it all the same, so the estimate stands.
        Failure::TimedOut => Asked::Unavailable("did not answer in time"),
        Failure::Busy { detail, .. } => {
            call.reply = clip(&detail, RECORDED_REPLY_CHARS);
            call.tokens = 0;
            Asked::Unavailable("is rate limited or overloaded")
        }
        Failure::Failed(detail) => {
            call.reply = clip(&detail, RECORDED_REPLY_CHARS);
            call.tokens = 0;
            Asked::Unavailable("failed")
        }
    }
}

/// Some servers drop what does not fit their context, and say nothing. Only their count shows it:
/// a word takes a token at least.
fn was_truncated(prompt: &Prompt, reply: &ModelReply) -> bool {
    let words = prompt
        .instructions
        .split_whitespace()
        .chain(prompt.text.split_whitespace());
    let fewest_tokens: usize = words
        .map(|word| word.len().div_ceil(MOST_BYTES_PER_TOKEN))
        .sum();
    let counted = reply.prompt_tokens as usize;
    fewest_tokens > SMALLEST_CONTEXT_TOKENS && (1..fewest_tokens).contains(&counted)
}

async fn tokens_today(db: &mut Db, agent_id: &str) -> Result<i64> {
    let since = now().as_microsecond() - DAY_MICROS;
    Ok(db.model_tokens_since(agent_id, since).await?)
}
