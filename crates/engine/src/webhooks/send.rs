//! One attempt at a delivery, signed as the Standard Webhooks specification says.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use fluentcms_store::{JobRow, WebhookRow};
use hmac::{Hmac, KeyInit, Mac};
use reqwest::StatusCode;
use sha2::Sha256;

use super::SECRET_PREFIX;
use super::queue::{Attempt, Message};
use crate::outbound::{Outbound, Post};
use crate::{Engine, Result, now};

const TIMEOUT: Duration = Duration::from_secs(15);
/// Seconds to wait after each failure in turn. After the last, the delivery is given up.
const BACK_OFF: [i64; 9] = [5, 30, 300, 1_800, 7_200, 18_000, 36_000, 72_000, 86_400];

async fn send(
    outbound: &Outbound,
    webhook: &WebhookRow,
    id: &str,
    body: &str,
) -> std::result::Result<StatusCode, String> {
    let url = webhook
        .url
        .parse()
        .map_err(|_| "its address cannot be read")?;
    let timestamp = now().as_second();
    let signature = sign(&webhook.secret, &format!("{id}.{timestamp}.{body}"))
        .ok_or("its secret cannot be read")?;
    let post = Post {
        url: &url,
        headers: vec![
            ("webhook-id", id.to_owned()),
            ("webhook-timestamp", timestamp.to_string()),
            ("webhook-signature", format!("v1,{signature}")),
        ],
        body: body.to_owned(),
        timeout: TIMEOUT,
        reply_bytes: None,
    };
    let answer = outbound
        .post(post)
        .await
        .map_err(|cause| cause.to_string())?;
    Ok(answer.status)
}

fn sign(secret: &str, content: &str) -> Option<String> {
    let key = BASE64_STANDARD
        .decode(secret.trim_start_matches(SECRET_PREFIX))
        .ok()?;
    let keyed = Hmac::<Sha256>::new_from_slice(&key).ok()?;
    Some(BASE64_STANDARD.encode(keyed.chain_update(content).finalize().into_bytes()))
}

impl Engine {
    pub(crate) async fn run_webhook(&self, job: JobRow) -> Result<()> {
        let mut message: Message = serde_json::from_str(&job.status)?;
        let webhook = self
            .0
            .store
            .read()
            .await?
            .webhooks()
            .await?
            .into_iter()
            .find(|row| row.id == message.webhook_id);
        let reply = match &webhook {
            Some(webhook) => send(&self.0.outbound, webhook, &job.id, &message.body).await,
            None => Err("the webhook was removed".to_owned()),
        };
        let succeeded = reply.as_ref().is_ok_and(StatusCode::is_success);
        let is_over = succeeded || webhook.is_none() || reply == Ok(StatusCode::GONE);
        let wait = BACK_OFF.get(message.attempts.len()).filter(|_| !is_over);
        message.attempts.push(Attempt {
            at: now(),
            succeeded,
            outcome: reply.map_or_else(|cause| cause, |status| status.to_string()),
        });

        let mut writer = self.writer().await?;
        let due_at = wait.map(|seconds| writer.now.as_microsecond() + seconds * 1_000_000);
        // Counted again, so that a late renewal of this attempt's lease cannot bring the next one forward.
        let attempts = job.attempts + 1;
        writer
            .tx
            .save_job(JobRow {
                due_at,
                attempts,
                status: serde_json::to_string(&message)?,
                ..job
            })
            .await?;
        writer.commit().await
    }
}
