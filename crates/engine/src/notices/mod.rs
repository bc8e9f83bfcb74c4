//! Telling people that they are needed: by mail, and in a chat.
//!
//! A notice is a row, written in the transaction of what it tells of. One job for each recipient
//! gathers them into a message, which only a server sends, since it alone knows the site's address.

mod chat;
mod choices;
mod links;
mod mail;
mod notice;
mod stale_facts;
mod tell;
mod wording;

use std::sync::OnceLock;
use std::time::Duration;

use fluentcms_store::NoticeRow;
use jiff::Timestamp;

pub(crate) use self::chat::ChatDigest;
pub use self::choices::{NoticeChoices, Pace, Topic};
pub use self::mail::MailStatus;
pub(crate) use self::mail::Mailing;
pub(crate) use self::notice::{Notice, cause_to_tell};
use crate::jobs::{Job, Payload};
use crate::outbound::Mailer;
use crate::writer::Writer;
use crate::{Engine, Result, time_of};

/// A burst that never pauses is cut off after this many pauses' time.
const LONGEST_BURST: i64 = 12;

/// What this process knows of sending.
#[derive(Default)]
pub(crate) struct Post {
    pub mailer: OnceLock<Mailer>,
    /// The quiet that ends a burst.
    pub pause: OnceLock<Duration>,
    pub resets: links::ResetLimits,
}

impl Engine {
    /// When a message with these notices is to go out.
    fn end_of_burst(&self, notices: &[NoticeRow]) -> Timestamp {
        let pause = self.0.post.pause.get().copied().unwrap_or_default();
        let pause = pause.as_micros() as i64;
        let first = notices.first().map_or(0, |notice| notice.created_at);
        let last = notices.last().map_or(0, |notice| notice.created_at);
        time_of((last + pause).min(first + pause * LONGEST_BURST))
    }
}

impl Writer {
    /// Commits that these notices are done with. The job stays, due at `next`, if more have come.
    async fn dispose_of<P: Payload>(
        mut self,
        job: Job<P>,
        notices: &[NoticeRow],
        next: Timestamp,
    ) -> Result<()> {
        let ids: Vec<String> = notices.iter().map(|notice| notice.id.clone()).collect();
        self.tx.remove_notices(&ids).await?;
        if !self.tx.notices(&job.id).await?.is_empty() {
            return self.put_off(job, next).await;
        }
        self.tx.remove_job(&job.id).await?;
        self.commit().await
    }
}
