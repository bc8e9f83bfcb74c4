//! One attempt at a delivery, signed as the Standard Webhooks specification says.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use fluentcms_store::{Db, WebhookRow};
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use reqwest::StatusCode;
use sha2::Sha256;

use super::queue::{Attempt, Message};
use super::{PUBLISH, REVERT, SECRET_PREFIX, Webhook};
use crate::gate::random_bytes;
use crate::jobs::Job;
use crate::outbound::{Answer, Post};
use crate::watch::PROPAGATION;
use crate::writer::Writer;
use crate::{ActorRef, Engine, Result, now, time_of};

const TIMEOUT: Duration = Duration::from_secs(15);
/// Seconds to wait after each failure in turn. After the last, the delivery is given up.
const BACK_OFF: [u64; 9] = [5, 30, 300, 1_800, 7_200, 18_000, 36_000, 72_000, 86_400];
const LONGEST_PAUSE: Duration = Duration::from_secs(86_400);

impl Engine {
    pub(crate) async fn run_webhook(&self, mut job: Job<Message>) -> Result<()> {
        let webhook = find(&mut self.0.store.read().await?, &job.payload.webhook_id).await?;
        let webhook = match webhook {
            Some(webhook) if webhook.disabled_at.is_none() => webhook,
            Some(_) => return self.give_up(job, "the webhook is disabled").await,
            None => return self.give_up(job, "the webhook was removed").await,
        };
        if let Some(until) = webhook.paused_until.map(time_of)
            && until > now()
        {
            let wait = until.duration_since(now()).unsigned_abs();
            return self.writer().await?.reschedule(job, Some(wait)).await;
        }
        self.let_servers_catch_up(&job).await?;
        let answer = match self.send(&webhook, &job).await {
            Ok(answer) => answer,
            Err(cause) => {
                let wait = record(&mut job, false, cause);
                return self.writer().await?.reschedule(job, wait).await;
            }
        };

        let succeeded = answer.status.is_success();
        let mut wait = record(&mut job, succeeded, answer.status.to_string());
        let mut writer = self.writer().await?;
        if answer.status == StatusCode::GONE {
            writer.disable_webhook(&webhook.id).await?;
            wait = None;
        } else if !succeeded && let Some(pause) = answer.retry_after {
            let pause = pause.min(LONGEST_PAUSE);
            writer.pause_webhook(&webhook.id, pause).await?;
            wait = wait.map(|wait| wait.max(pause));
        }
        writer.reschedule(job, wait).await
    }

    async fn give_up(&self, mut job: Job<Message>, cause: &str) -> Result<()> {
        record(&mut job, false, cause.to_owned());
        self.writer().await?.reschedule(job, None).await
    }

    /// A receiver reads the site at once, from this server or another, and must find the publish.
    async fn let_servers_catch_up(&self, job: &Job<Message>) -> Result<()> {
        if ![PUBLISH, REVERT].contains(&job.payload.event.as_str()) {
            return Ok(());
        }
        let age = Duration::try_from(now().duration_since(job.created_at)).unwrap_or_default();
        tokio::time::sleep(PROPAGATION.saturating_sub(age)).await;
        if self.snapshot().is_some() {
            self.catch_up(&mut self.0.store.read().await?).await?;
        }
        Ok(())
    }

    async fn send(
        &self,
        webhook: &WebhookRow,
        job: &Job<Message>,
    ) -> std::result::Result<Answer, String> {
        let url = webhook
            .url
            .parse()
            .map_err(|_| "its address cannot be read")?;
        let timestamp = now().as_second();
        let signed = format!("{}.{timestamp}.{}", job.id, job.payload.body);
        let signature = sign(&webhook.secret, &signed).ok_or("its secret cannot be read")?;
        let post = Post {
            url: &url,
            headers: vec![
                ("webhook-id", job.id.clone()),
                ("webhook-timestamp", timestamp.to_string()),
                ("webhook-signature", format!("v1,{signature}")),
            ],
            body: job.payload.body.clone(),
            timeout: TIMEOUT,
            reply_bytes: None,
        };
        let answer = self.0.outbound.post(post).await;
        answer.map_err(|cause| cause.to_string())
    }
}

impl Writer {
    /// Commits the delivery as due after `wait`, or with none as finished.
    async fn reschedule(self, job: Job<Message>, wait: Option<Duration>) -> Result<()> {
        let due_at = match wait {
            Some(wait) => Some(self.after(with_jitter(wait)?)),
            None => None,
        };
        self.end_attempt(job, due_at).await
    }

    async fn disable_webhook(&mut self, id: &str) -> Result<()> {
        if let Some(mut row) = find(&mut self.tx, id).await?
            && row.disabled_at.is_none()
        {
            row.disabled_at = Some(self.now.as_microsecond());
            let event =
                Webhook::from_row(&row)?.event("webhook.disabled", ActorRef::system("webhooks"));
            self.tx.save_webhook(row).await?;
            self.audit(event).await?;
        }
        Ok(())
    }

    /// Holds back the webhook's other deliveries too.
    async fn pause_webhook(&mut self, id: &str, pause: Duration) -> Result<()> {
        if let Some(mut row) = find(&mut self.tx, id).await? {
            let until = self.after(pause).as_microsecond();
            row.paused_until = row.paused_until.max(Some(until));
            self.tx.save_webhook(row).await?;
        }
        Ok(())
    }

    fn after(&self, wait: Duration) -> Timestamp {
        self.now.checked_add(wait).unwrap_or(Timestamp::MAX)
    }
}

async fn find(db: &mut Db, id: &str) -> Result<Option<WebhookRow>> {
    Ok(db.webhooks().await?.into_iter().find(|row| row.id == id))
}

/// Notes an attempt, and gives the wait before the next, if there is to be one.
fn record(job: &mut Job<Message>, succeeded: bool, outcome: String) -> Option<Duration> {
    let attempts = &mut job.payload.attempts;
    let wait = BACK_OFF
        .get(attempts.len())
        .copied()
        .map(Duration::from_secs);
    attempts.push(Attempt {
        at: now(),
        succeeded,
        outcome,
    });
    if succeeded { None } else { wait }
}

/// Up to a tenth more, so that deliveries that failed together do not return together.
fn with_jitter(wait: Duration) -> Result<Duration> {
    let [share, ..] = random_bytes()?;
    Ok(wait + wait * u32::from(share) / 2_550)
}

fn sign(secret: &str, content: &str) -> Option<String> {
    let key = BASE64_STANDARD
        .decode(secret.trim_start_matches(SECRET_PREFIX))
        .ok()?;
    let keyed = Hmac::<Sha256>::new_from_slice(&key).ok()?;
    Some(BASE64_STANDARD.encode(keyed.chain_update(content).finalize().into_bytes()))
}
