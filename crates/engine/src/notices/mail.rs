//! The jobs that send mail. They have a lane of their own, so a dead mail server holds up nothing
//! else.

use std::time::Duration;

use fluentcms_core::{Code, Fault};
use fluentcms_store::Db;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::links::LinkMail;
use super::wording::Told;
use super::{Notice, NoticeChoices, Pace};
use crate::jobs::{Job, JobKind, Payload};
use crate::outbound::{Letter, Mailer, Undelivered};
use crate::writer::Writer;
use crate::{Engine, Person, Result, Role, now, time_of};

/// Seconds to wait after each of the first failures, and after any later one.
const BACK_OFF: [i64; 5] = [5, 15, 30, 60, 300];
const LATER_WAIT: i64 = 900;
const LATER_WAIT_IF_REFUSED: i64 = 6 * 3_600;
const NOTICES_KEPT_FOR: SignedDuration = SignedDuration::from_hours(4 * 24);
const NOTICES_SPELLED_OUT: usize = 50;

#[derive(Serialize, Deserialize)]
pub(crate) struct Mailing {
    pub(super) purpose: Purpose,
    pub(super) failures: usize,
    last_failure: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Purpose {
    /// A person's notices.
    Digest {
        person_id: String,
        pace: Pace,
    },
    Link(LinkMail),
}

impl Payload for Mailing {
    const KIND: JobKind = JobKind::Mail;
}

impl Mailing {
    pub(super) fn job(id: String, purpose: Purpose, now: Timestamp) -> Job<Self> {
        let payload = Self {
            purpose,
            failures: 0,
            last_failure: None,
        };
        Job::apart(id, now, payload)
    }

    pub(super) fn digest_id(person_id: &str, pace: Pace) -> String {
        format!("mail-{}-{person_id}", pace.name())
    }

    pub(super) fn digest(person_id: &str, pace: Pace, now: Timestamp) -> Job<Self> {
        let id = Self::digest_id(person_id, pace);
        let person_id = person_id.to_owned();
        Self::job(id, Purpose::Digest { person_id, pace }, now)
    }
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct MailStatus {
    /// Absent while the site sends no mail.
    pub from: Option<String>,
    /// Messages that have failed, and will be tried again.
    pub delayed: usize,
    pub last_failure: Option<String>,
}

impl Engine {
    /// From here on this process queues mail, and sends it if it is a server.
    pub fn use_mailer(&self, mailer: Mailer) -> Result<()> {
        if let Err(cause) = self.0.outbound.allows(mailer.host()) {
            return Err(Fault::of(Code::OutboundDenied, format!("{cause}.")).into());
        }
        self.0.post.mailer.get_or_init(|| mailer);
        Ok(())
    }

    /// For a server that starts. It lets the site's other processes know whether to queue mail.
    /// `pause` is the quiet after which a burst of notices is sent.
    pub async fn open_post(&self, pause: Duration) -> Result<()> {
        self.0.post.pause.get_or_init(|| pause);
        let sender = self.0.post.mailer.get().map(Mailer::sender);
        if self.0.store.read().await?.mail_sender().await? == sender {
            return Ok(());
        }
        let mut writer = self.writer().await?;
        writer.tx.save_mail_sender(sender).await?;
        writer.watch_facts().await?;
        writer.commit().await
    }

    pub(crate) async fn mail_is_on(&self, db: &mut Db) -> Result<bool> {
        Ok(self.0.post.mailer.get().is_some() || db.mail_sender().await?.is_some())
    }

    pub async fn sends_mail(&self) -> Result<bool> {
        self.mail_is_on(&mut self.0.store.read().await?).await
    }

    pub async fn mail_status(&self) -> Result<MailStatus> {
        let mut db = self.0.store.read().await?;
        let own = self.0.post.mailer.get().map(Mailer::sender);
        let mut status = MailStatus {
            from: own.or(db.mail_sender().await?),
            delayed: 0,
            last_failure: None,
        };
        for row in db.unfinished_jobs(JobKind::Mail.name()).await? {
            if let Some(failure) = Job::<Mailing>::from_row(row)?.payload.last_failure {
                status.delayed += 1;
                status.last_failure = Some(failure);
            }
        }
        Ok(status)
    }

    pub(crate) async fn run_mailing(&self, job: Job<Mailing>) -> Result<()> {
        match job.payload.purpose.clone() {
            Purpose::Digest { person_id, pace } => self.mail_digest(job, &person_id, pace).await,
            Purpose::Link(link) => self.mail_link(job, &link).await,
        }
    }

    async fn mail_digest(&self, mut job: Job<Mailing>, person_id: &str, pace: Pace) -> Result<()> {
        let mut db = self.0.store.read().await?;
        let notices = db.notices(&job.id).await?;
        let due_at = self.end_of_burst(&notices);
        if pace == Pace::AtOnce && due_at > now() {
            drop(db);
            return self.writer().await?.put_off(job, due_at).await;
        }
        let choices = NoticeChoices::of(&mut db, person_id).await?;
        let mut people = db.people().await?.into_iter().map(Person::from_row);
        let person = people.find(|person| person.id == person_id && person.is(Role::Author));
        let is_wanted = |notice: &Notice| {
            let topic = notice.topic();
            topic.is_some_and(|topic| choices.pace(topic) != Pace::Never)
        };
        let told = self
            .in_words(&mut db, &notices, is_wanted, person.as_ref())
            .await?;
        drop(db);

        let mut outcome = Ok(());
        if let Some(person) = person.filter(|_| !told.is_empty()) {
            outcome = self.send_letter(self.digest_letter(&person, &told)).await;
        }
        let writer = self.writer().await?;
        let newest = notices.last().map_or(0, |notice| notice.created_at);
        let is_recent = writer.now.duration_since(time_of(newest)) < NOTICES_KEPT_FOR;
        if let Err(failure) = outcome
            && is_recent
        {
            return writer.retry_mailing(job, failure).await;
        }
        job.payload.failures = 0;
        job.payload.last_failure = None;
        let next = choices.next_time(pace, writer.now);
        writer.dispose_of(job, &notices, next).await
    }

    fn digest_letter(&self, person: &Person, told: &[Told]) -> Letter {
        let public_url = &self.settings().public_url;
        let mut subject = String::new();
        if let Some(first) = told.first() {
            subject = format!("{}: {}", first.heading, first.title);
        }
        if told.len() > 1 {
            subject += &format!(" (and {} more)", told.len() - 1);
        }
        let mut parts: Vec<String> = told
            .iter()
            .take(NOTICES_SPELLED_OUT)
            .map(paragraph)
            .collect();
        if told.len() > parts.len() {
            let more = told.len() - parts.len();
            parts.push(format!("And {more} more.\n{public_url}/"));
        }
        parts.push(format!(
            "-- \nChoose what you are told of, and how soon: {public_url}/account"
        ));
        Letter {
            to: person.email.clone(),
            subject,
            body: parts.join("\n\n"),
        }
    }

    pub(super) async fn send_letter(&self, letter: Letter) -> std::result::Result<(), Undelivered> {
        let to = letter.to.clone();
        let mut outcome = match self.0.post.mailer.get() {
            Some(mailer) => mailer.send(letter).await,
            None => Err(Undelivered::for_now(
                "this server has no mail server to use",
            )),
        };
        if let Err(failure) = &mut outcome {
            failure.cause += &format!(" (to {to})");
            tracing::warn!("a mail was not sent: {}", failure.cause);
        }
        outcome
    }
}

fn paragraph(told: &Told) -> String {
    let mut lines = vec![format!("{}: {}", told.heading, told.title)];
    lines.extend(told.by.iter().map(|by| format!("By {by}")));
    lines.extend(told.quote.iter().map(|quote| format!("> {quote}")));
    lines.push(told.url.clone());
    lines.join("\n")
}

impl Writer {
    pub(super) async fn retry_mailing(
        self,
        mut job: Job<Mailing>,
        failure: Undelivered,
    ) -> Result<()> {
        let seconds = match BACK_OFF.get(job.payload.failures) {
            Some(seconds) => *seconds,
            None if failure.is_refusal => LATER_WAIT_IF_REFUSED,
            None => LATER_WAIT,
        };
        job.payload.failures += 1;
        job.payload.last_failure = Some(failure.cause);
        let until = time_of(self.now.as_microsecond() + seconds * 1_000_000);
        self.put_off(job, until).await
    }
}
