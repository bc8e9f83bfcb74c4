//! What stands before every call by an agent: its key, and its cap on calls.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fluentcms_core::{Code, Fault};
use fluentcms_store::Db;
use governor::middleware::StateInformationMiddleware;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::connections::{holder_of_token, is_token, refuse_unknown_token};
use crate::error::refuse;
use crate::{Actor, Agent, Engine, Error, Result};

/// How long a key is trusted without asking the database, and so how long a revoked one can still
/// read.
const KEY_TRUSTED_FOR: Duration = Duration::from_millis(50);
/// For this long, a key that has worked is not held up by a flood of unknown ones.
const KEY_FAMILIAR_FOR: Duration = Duration::from_secs(600);
const REFUSAL_LOGGED_EVERY: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct Gate {
    keys: Mutex<HashMap<String, (Instant, Arc<Agent>)>>,
    limiters: Mutex<HashMap<(String, u32), Limiter>>,
    refusals: Mutex<HashMap<(String, String), Instant>>,
}

struct Limiter {
    bucket: DefaultDirectRateLimiter<StateInformationMiddleware>,
    /// As of the latest call.
    left: u32,
}

impl Gate {
    fn take_call(&self, agent: &Agent) -> bool {
        let cap = agent.policy.max_calls_per_minute;
        let quota = Quota::per_minute(NonZeroU32::new(cap).unwrap_or(NonZeroU32::MIN));
        let mut limiters = self.limiters.lock();
        let key = (agent.account().to_owned(), cap);
        let limiter = limiters.entry(key).or_insert_with(|| Limiter {
            bucket: RateLimiter::direct(quota).with_middleware(),
            left: cap,
        });
        let Ok(state) = limiter.bucket.check() else {
            limiter.left = 0;
            return false;
        };
        limiter.left = state.remaining_burst_capacity();
        true
    }

    pub fn calls_left(&self, agent: &Agent) -> Option<u32> {
        let key = (
            agent.account().to_owned(),
            agent.policy.max_calls_per_minute,
        );
        self.limiters.lock().get(&key).map(|limiter| limiter.left)
    }

    /// Whether this refusal is the agent's first of its kind in a minute, so that a loop cannot
    /// flood the log.
    pub fn is_news(&self, agent: &Agent, event: &str) -> bool {
        self.is_news_of(&agent.id, event)
    }

    pub fn is_news_of(&self, actor_id: &str, event: &str) -> bool {
        let mut refusals = self.refusals.lock();
        let key = (actor_id.to_owned(), event.to_owned());
        let is_news = refusals
            .get(&key)
            .is_none_or(|last| last.elapsed() >= REFUSAL_LOGGED_EVERY);
        if is_news {
            refusals.insert(key, Instant::now());
        }
        is_news
    }
}

/// A new key, and the hash that is stored. It has 256 random bits, so a fast hash is enough.
pub(crate) fn new_key() -> Result<(String, String)> {
    new_secret("fcms_")
}

pub(crate) fn new_secret(prefix: &str) -> Result<(String, String)> {
    let key = format!("{prefix}{}", hex::encode(random_bytes()?));
    let hash = hash_key(&key);
    Ok((key, hash))
}

pub(crate) fn random_bytes() -> Result<[u8; 32]> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret)
        .map_err(|error| Error::Internal(format!("no randomness for a key: {error}")))?;
    Ok(secret)
}

pub(crate) fn hash_key(key: &str) -> String {
    hex::encode(Sha256::digest(key.trim()))
}

pub(crate) async fn active_agent(db: &mut Db, key_hash: &str) -> Result<Arc<Agent>> {
    if let Some(row) = db.agent_by_key_hash(key_hash).await? {
        let agent = Agent::load(db, row).await?;
        if agent.is_active() {
            return Ok(Arc::new(agent));
        }
    }
    refuse_key()
}

fn refuse_key<T>() -> Result<T> {
    let message = "This key is unknown, expired or revoked.";
    refuse(Code::KeyNotAccepted, message)
}

impl Engine {
    /// By an agent's key, or by a connection's access token.
    pub async fn authenticate(&self, key: &str) -> Result<Actor> {
        let hash = hash_key(key);
        let keys = &self.0.gate.keys;
        let known = keys.lock().get(&hash).cloned();
        if let Some((seen, agent)) = &known
            && seen.elapsed() < KEY_TRUSTED_FOR
            && agent.is_active()
        {
            return Ok(Actor::Agent(agent.clone()));
        }
        let asked = Instant::now();
        let may_exist = known.is_some() || self.may_be_issued(&hash).await?;
        let found = match (may_exist, is_token(key)) {
            (true, true) => holder_of_token(self, &hash).await,
            (true, false) => self.holder_of_key(&hash).await,
            (false, true) => refuse_unknown_token(self).await,
            (false, false) => refuse_key(),
        };
        if let Err(Error::Refused(_)) = &found {
            self.0.strangers.note_one();
            keys.lock().remove(&hash);
        }
        let agent = found?;
        let mut keys = keys.lock();
        if known.is_none() {
            // Tokens come and go.
            keys.retain(|_, (seen, _)| seen.elapsed() < KEY_FAMILIAR_FOR);
        }
        keys.insert(hash, (asked, agent.clone()));
        Ok(Actor::Agent(agent))
    }

    async fn holder_of_key(&self, hash: &str) -> Result<Arc<Agent>> {
        let found = active_agent(&mut self.0.store.read().await?, hash).await;
        if let Err(Error::Refused(_)) = &found
            && let Err(error) = self.note_dead_key(hash).await
        {
            tracing::error!("a refused key is not in the audit log, since {error}");
        }
        found
    }

    /// Counts a call against the agent's calls a minute, in this process.
    pub async fn admit_call(&self, actor: &Actor) -> Result<()> {
        let Some(agent) = actor.agent() else {
            return Ok(());
        };
        let cap = agent.policy.max_calls_per_minute;
        if self.0.gate.take_call(agent) {
            return Ok(());
        }
        let wait = 60_u32.div_ceil(cap.max(1));
        let message = format!(
            "This agent may make {cap} calls a minute. Wait {wait} s, and then call less often."
        );
        let fault = Fault::of(Code::AgentCapExceeded, message);
        let event = "agent.calls_per_period_exceeded";
        Err(self.refuse_agent(agent, event, fault).await)
    }
}
