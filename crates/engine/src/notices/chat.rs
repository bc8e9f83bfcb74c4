//! Notices as one message in the form that Slack's and Mattermost's incoming webhooks take.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::notice::StoredNotice;
use super::wording::Told;
use crate::jobs::{Job, JobKind, Payload};
use crate::{Engine, Result, now};

/// Slack splits or cuts a longer text.
const TEXT_BYTES: usize = 3_500;

#[derive(Serialize, Deserialize)]
pub(crate) struct ChatDigest {
    webhook_id: String,
}

impl Payload for ChatDigest {
    const KIND: JobKind = JobKind::Chat;
}

impl ChatDigest {
    pub(super) fn job(webhook_id: &str, now: Timestamp) -> Job<Self> {
        let webhook_id = webhook_id.to_owned();
        Job::apart(format!("chat-{webhook_id}"), now, Self { webhook_id })
    }
}

impl Engine {
    /// Makes the message, and hands it to an ordinary delivery.
    pub(crate) async fn run_chat(&self, job: Job<ChatDigest>) -> Result<()> {
        let mut writer = self.writer().await?;
        let notices = writer.tx.notices(&job.id).await?;
        let due_at = self.end_of_burst(&notices);
        if due_at > now() {
            return writer.put_off(job, due_at).await;
        }
        let told = self
            .in_words(&mut writer.tx, &notices, |_| true, None)
            .await?;
        if let Some(last) = notices.last()
            && !told.is_empty()
        {
            let last: StoredNotice = serde_json::from_str(&last.content)?;
            let text = text(&told, &self.settings().public_url);
            let body = json!({"text": text, "unfurl_links": false, "unfurl_media": false});
            let webhook_id = &job.payload.webhook_id;
            writer
                .deliver(webhook_id, last.notice.event(), body.to_string())
                .await?;
        }
        writer.dispose_of(job, &notices, now()).await
    }
}

fn text(told: &[Told], public_url: &str) -> String {
    let mut lines = Vec::new();
    let mut bytes = 0;
    for notice in told {
        let line = line(notice);
        bytes += line.len();
        if bytes > TEXT_BYTES && !lines.is_empty() {
            let more = told.len() - lines.len();
            lines.push(format!("<{public_url}/|And {more} more>"));
            break;
        }
        lines.push(line);
    }
    lines.join("\n")
}

fn line(told: &Told) -> String {
    let mut line = format!("<{}|{}>: {}", told.url, told.heading, inert(&told.title));
    if let Some(by) = &told.by {
        line += &format!(" by {}", inert(by));
    }
    if let Some(quote) = &told.quote {
        line += &format!(" – {}", inert(quote));
    }
    line
}

/// Slack reads links and mentions between angle brackets, which its three entities prevent.
/// Mattermost also reads Markdown and bare `@channel`, but neither inside code.
fn inert(text: &str) -> String {
    let escaped = text
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('`', "'");
    format!("`{escaped}`")
}
