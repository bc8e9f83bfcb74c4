//! Asking the model once: charged to an agent's cap, recorded, and tried again after a short rate limit.

use std::time::{Duration, Instant};

use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use fluentcms_store::{Db, ModelCallRow};

use super::api::{Prompt, Reply};
use super::provider::{Failure, Model};
use crate::{ActorKind, ActorRef, Agent, Engine, Result, new_id, now};

const DAY_MICROS: i64 = 24 * 60 * 60 * 1_000_000;
const LONGEST_RETRY_WAIT: Duration = Duration::from_secs(5);
const USUAL_RETRY_WAIT: Duration = Duration::from_secs(1);
const RECORDED_REPLY_CHARS: usize = 32_000;
/// Low for English, so that an estimate errs towards the cap.
const BYTES_PER_TOKEN: usize = 3;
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
            let timeout = model
                .timeout
                .min(request.deadline.saturating_duration_since(started));
            let prompt = Prompt {
                instructions: request.instructions,
                text: &request.prompt,
                reply_tokens: request.reply_tokens,
            };
            let mut wait = None;
            let (name, said, outcome) = match model.send(&self.0.outbound, &prompt, timeout).await {
                Ok(reply) => {
                    let counted = i64::from(reply.prompt_tokens) + i64::from(reply.reply_tokens);
                    if counted > 0 {
                        call.tokens = counted;
                    }
                    let (name, outcome) = if reply.is_cut_off {
                        (
                            "cut_off",
                            Asked::Unavailable("was cut off at its limit of tokens"),
                        )
                    } else if request.must_be_read_whole && was_truncated(&prompt, &reply) {
                        (
                            "prompt_truncated",
                            Asked::Unavailable("read only a part of its prompt"),
                        )
                    } else if let Some(answer) = read(&reply.text) {
                        let call_id = call.id.clone();
                        ("answered", Asked::Answered { answer, call_id })
                    } else {
                        ("nonsense", Asked::Nonsense)
                    };
                    (name, reply.text, outcome)
                }
                // The provider may bill for it all the same, so the estimate stands.
                Err(Failure::TimedOut) => (
                    "timed_out",
                    String::new(),
                    Asked::Unavailable("did not answer in time"),
                ),
                Err(Failure::Busy {
                    retry_after,
                    detail,
                }) => {
                    call.tokens = 0;
                    wait = Some(retry_after.unwrap_or(USUAL_RETRY_WAIT));
                    (
                        "rate_limited",
                        detail,
                        Asked::Unavailable("is rate limited or overloaded"),
                    )
                }
                Err(Failure::Failed(detail)) => {
                    call.tokens = 0;
                    ("failed", detail, Asked::Unavailable("failed"))
                }
            };
            call.outcome = name.to_owned();
            call.reply = clip(&said, RECORDED_REPLY_CHARS);
            call.duration_micros = i64::try_from(started.elapsed().as_micros()).unwrap_or(i64::MAX);
            let mut writer = self.writer().await?;
            writer.tx.save_model_call(call).await?;
            writer.commit().await?;

            let is_brief = |wait: &Duration| {
                *wait <= LONGEST_RETRY_WAIT && Instant::now() + *wait < request.deadline
            };
            let Some(wait) = wait.filter(|wait| may_retry && is_brief(wait)) else {
                return Ok(outcome);
            };
            may_retry = false;
            tokio::time::sleep(wait).await;
        }
    }

    /// Charges an estimate under the lock, so that calls made at once, by any process, cannot each take what is left.
    async fn reserve_call(&self, model: &Model, request: &Request<'_>) -> Result<ModelCallRow> {
        let prompt_tokens = (request.instructions.len() + request.prompt.len()) / BYTES_PER_TOKEN;
        let estimate = prompt_tokens as i64 + i64::from(request.reply_tokens);
        let (mut writer, actor) = (self.writer().await?, request.on_behalf_of);
        if actor.kind == ActorKind::Agent {
            let row = writer
                .tx
                .agents()
                .await?
                .into_iter()
                .find(|agent| agent.id == actor.id);
            let Some(agent) = row
                .map(Agent::from_row)
                .transpose()?
                .filter(Agent::is_active)
            else {
                return Err(
                    Fault::of(Code::KeyNotAccepted, "This key is expired or revoked.").into(),
                );
            };
            let (cap, spent) = (
                agent.policy.max_model_tokens_per_day,
                tokens_today(&mut writer.tx, &agent.id).await?,
            );
            if spent + estimate > i64::from(cap) {
                let message = format!(
                    "This agent may spend {cap} model tokens in 24 hours. It has spent {spent}, and this call may \
                     take {estimate}. Wait, or go on without the model."
                );
                let (event, fault) = (
                    "agent.model_tokens_per_day_exceeded",
                    Fault::of(Code::AgentCapExceeded, message),
                );
                return Err(writer
                    .refuse_agent(&agent, event, request.change_set_id, fault)
                    .await);
            }
        }
        let call = ModelCallRow {
            id: new_id(),
            called_at: writer.now.as_microsecond(),
            purpose: request.purpose.to_owned(),
            model: model.name.clone(),
            actor_id: actor.id.clone(),
            actor: actor.encode(),
            change_set_id: request.change_set_id.map(str::to_owned),
            rule_key: request.rule_key.map(str::to_owned),
            instructions: request.instructions.to_owned(),
            prompt: request.prompt.clone(),
            reply: String::new(),
            tokens: estimate,
            outcome: "unfinished".to_owned(),
            duration_micros: 0,
        };
        writer.tx.save_model_call(call.clone()).await?;
        writer.commit().await?;
        Ok(call)
    }
}

/// Some servers drop what does not fit their context, and say nothing. Only their count shows it:
/// a word takes a token at least.
fn was_truncated(prompt: &Prompt, reply: &Reply) -> bool {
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
    Ok(db
        .model_tokens_since(agent_id, now().as_microsecond() - DAY_MICROS)
        .await?)
}
