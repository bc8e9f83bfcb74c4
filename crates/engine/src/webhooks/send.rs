//! One attempt at a delivery, signed as the Standard Webhooks specification says.

use std::sync::OnceLock;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use fluentcms_store::{JobRow, WebhookRow};
use hmac::{Hmac, KeyInit, Mac};
use reqwest::{Client, StatusCode};
use sha2::Sha256;

use super::SECRET_PREFIX;
use super::queue::{Attempt, Message};
use crate::{Engine, Result, now};

const TIMEOUT: Duration = Duration::from_secs(15);
/// Seconds to wait after each failure in turn. After the last, the delivery is given up.
const BACK_OFF: [i64; 9] = [5, 30, 300, 1_800, 7_200, 18_000, 36_000, 72_000, 86_400];

/// Its client is made on first use, since that reads the system's certificates.
#[derive(Default)]
pub(crate) struct Sender(OnceLock<std::result::Result<Client, String>>);

impl Sender {
    async fn send(
        &self,
        webhook: &WebhookRow,
        id: &str,
        body: &str,
    ) -> std::result::Result<StatusCode, String> {
        let new_client = || {
            Client::builder()
                .redirect(reqwest::redirect::Policy::none())
                .timeout(TIMEOUT)
                .user_agent("fluentcms")
                .build()
        };
        let client = self.0.get_or_init(|| new_client().map_err(cause)).clone()?;
        let key = BASE64_STANDARD
            .decode(webhook.secret.trim_start_matches(SECRET_PREFIX))
            .map_err(|error| error.to_string())?;
        let (keyed, timestamp) = (
            Hmac::<Sha256>::new_from_slice(&key).map_err(|error| error.to_string())?,
            now().as_second(),
        );
        let signature = BASE64_STANDARD.encode(
            keyed
                .chain_update(format!("{id}.{timestamp}.{body}"))
                .finalize()
                .into_bytes(),
        );
        let request = (client.post(&webhook.url).body(body.to_owned()))
            .header("content-type", "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", timestamp)
            .header("webhook-signature", format!("v1,{signature}"));
        Ok(request.send().await.map_err(cause)?.status())
    }
}

fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    std::iter::successors(Some(&error as &dyn std::error::Error), |error| {
        error.source()
    })
    .last()
    .map(ToString::to_string)
    .unwrap_or_default()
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
            Some(webhook) => self.0.sender.send(webhook, &job.id, &message.body).await,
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
