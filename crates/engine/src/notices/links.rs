//! Invitations and password resets by mail. The link is made as the mail is sent, so that no job
//! holds a secret.

use std::num::NonZeroU32;

use fluentcms_core::Code;
use fluentcms_store::PersonRow;
use governor::{DefaultDirectRateLimiter, DefaultKeyedRateLimiter, Quota, RateLimiter};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Mailing;
use super::mail::Purpose;
use super::wording::one_line;
use crate::audit::Event;
use crate::error::refuse;
use crate::gate::hash_key;
use crate::jobs::Job;
use crate::outbound::Letter;
use crate::secrets::{PASSWORD_LINK, REQUESTED_LINK, SecretKind};
use crate::writer::Writer;
use crate::{ActorRef, Engine, Result, SignInRules};

const REQUESTS_AN_HOUR: NonZeroU32 = NonZeroU32::new(3).unwrap();
const REQUESTS_A_MINUTE_IN_ALL: NonZeroU32 = NonZeroU32::new(30).unwrap();

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct LinkMail {
    /// A stranger may have typed it, so it is not kept as it is.
    address_hash: String,
    /// Absent if whoever asked was not signed in.
    grant: Option<Grant>,
}

/// An admin's invitation or reset.
#[derive(Clone, Serialize, Deserialize)]
struct Grant {
    /// Of the password as it was then. Once that has changed, no link is needed any more.
    password_print: String,
}

/// They count addresses that nobody has too, or the refusal would tell which are known.
pub(crate) struct ResetLimits {
    by_address: DefaultKeyedRateLimiter<String>,
    in_all: DefaultDirectRateLimiter,
}

impl Default for ResetLimits {
    fn default() -> Self {
        Self {
            by_address: RateLimiter::keyed(Quota::per_hour(REQUESTS_AN_HOUR)),
            in_all: RateLimiter::direct(Quota::per_minute(REQUESTS_A_MINUTE_IN_ALL)),
        }
    }
}

impl LinkMail {
    fn kind(&self) -> SecretKind {
        match self.grant {
            Some(_) => PASSWORD_LINK,
            None => REQUESTED_LINK,
        }
    }

    fn is_for(&self, person: &PersonRow) -> bool {
        let grant = self.grant.as_ref();
        hash_key(&person.email) == self.address_hash
            && person.disabled_at.is_none()
            && grant.is_none_or(|grant| grant.password_print == password_print(person))
    }
}

fn password_print(person: &PersonRow) -> String {
    hash_key(person.password_hash.as_deref().unwrap_or_default())
}

impl Engine {
    /// Mails a link to the address, if it is somebody's. The work and the answer are the same if it
    /// is not.
    pub async fn forgot_password(&self, email: &str) -> Result<()> {
        self.sign_in_rules().await?.allow_passwords()?;
        if !self.sends_mail().await? {
            let message = "This site sends no mail. Ask an admin for a reset link.";
            return refuse(Code::MailNotSetUp, message);
        }
        let address_hash = hash_key(&email.trim().to_lowercase());
        let limits = &self.0.post.resets;
        limits.by_address.retain_recent();
        if limits.in_all.check().is_err() || limits.by_address.check_key(&address_hash).is_err() {
            let message = "Too many links have been asked for. Look for the last one in your mail, \
                           or try again in 20 minutes.";
            return refuse(Code::TooManyAttempts, message);
        }
        let mut writer = self.writer().await?;
        let link = LinkMail {
            address_hash,
            grant: None,
        };
        writer.queue_link(link).await?;
        writer.commit().await
    }

    pub(super) async fn mail_link(&self, job: Job<Mailing>, link: &LinkMail) -> Result<()> {
        let mut writer = self.writer().await?;
        let people = writer.tx.people().await?;
        let age = writer.now.duration_since(job.created_at);
        let is_recent = link.kind().life.is_none_or(|life| age < life);
        let sso_required = SignInRules::load(&mut writer.tx).await?.sso_required;
        let is_wanted = is_recent && (link.grant.is_some() || !sso_required);
        let Some(person) = people
            .iter()
            .find(|person| is_wanted && link.is_for(person))
        else {
            writer.tx.remove_job(&job.id).await?;
            return writer.commit().await;
        };
        let mut secret = None;
        if !sso_required && !writer.would_skip_provider(person, link).await? {
            // Earlier links stay: a stranger's request must not undo an invitation.
            secret = Some(writer.issue(link.kind(), &person.id).await?);
            let details = json!({"email": person.email, "requested": link.grant.is_none()});
            let event = Event::new("user.link_issued", ActorRef::system("mail"), details);
            // A later try only replaces the link that was not delivered.
            if job.payload.failures == 0 {
                writer.audit(event).await?;
            }
        }
        writer.commit().await?;

        let letter = match &secret {
            Some(secret) => self.link_letter(person, link, secret),
            None => self.sso_letter(person, link),
        };
        let outcome = self.send_letter(letter).await;
        let mut writer = self.writer().await?;
        if outcome.is_err()
            && let Some(secret) = secret
        {
            writer.tx.remove_secret(&hash_key(&secret)).await?;
        }
        let stored = Job::<Mailing>::load(&mut writer.tx, &job.id).await?;
        if stored.is_none_or(|stored| stored.created_at != job.created_at) {
            // It has been asked for again meanwhile.
            return writer.commit().await;
        }
        if let Err(failure) = outcome {
            return writer.retry_mailing(job, failure).await;
        }
        writer.tx.remove_job(&job.id).await?;
        writer.commit().await
    }

    fn sso_letter(&self, person: &PersonRow, link: &LinkMail) -> Letter {
        let site = &self.settings().public_url;
        let (subject, occasion) = match link.grant {
            Some(_) => ("You are invited to the desk", "You are invited to"),
            None => (
                "You need no password",
                "Somebody has asked for a new password for you, but you have none at",
            ),
        };
        let name = one_line(&person.name, 254);
        let body = format!(
            "Hello {name},\n\n{occasion} {site}\n\nSign in here, with your company's \
             account:\n{site}/sign-in"
        );
        Letter {
            to: person.email.clone(),
            subject: subject.to_owned(),
            body,
        }
    }

    fn link_letter(&self, person: &PersonRow, link: &LinkMail, secret: &str) -> Letter {
        let site = &self.settings().public_url;
        let (subject, occasion, life) = match (&link.grant, &person.password_hash) {
            (Some(_), None) => (
                "You are invited to the desk",
                "You are invited to",
                "72 hours",
            ),
            (Some(_), Some(_)) => (
                "Choose a new password",
                "An admin has sent you a link for a new password at",
                "72 hours",
            ),
            (None, _) => (
                "Choose a new password",
                "Somebody has asked for a new password for you at",
                "an hour",
            ),
        };
        let name = one_line(&person.name, 254);
        let body = format!(
            "Hello {name},\n\n{occasion} {site}\n\nChoose your password here. The link works once, \
             within {life}:\n{site}/welcome/{secret}\n\nIf you did not expect this, ignore it: \
             nothing changes."
        );
        Letter {
            to: person.email.clone(),
            subject: subject.to_owned(),
            body,
        }
    }
}

impl Writer {
    /// Has an invitation or a reset mailed, if the site sends mail.
    pub(crate) async fn mail_password_link(&mut self, person: &PersonRow) -> Result<()> {
        if !self.engine.mail_is_on(&mut self.tx).await? {
            return Ok(());
        }
        let grant = Grant {
            password_print: password_print(person),
        };
        let link = LinkMail {
            address_hash: hash_key(&person.email),
            grant: Some(grant),
        };
        self.queue_link(link).await
    }

    /// Someone who has only ever come through the provider gets a password from an admin alone.
    /// Otherwise their mailbox would get past whatever the provider asks of them.
    async fn would_skip_provider(&mut self, person: &PersonRow, link: &LinkMail) -> Result<bool> {
        let is_linked = !self.tx.identities_of(&person.id).await?.is_empty();
        Ok(is_linked && person.password_hash.is_none() && link.grant.is_none())
    }

    /// It replaces one of its kind that is still waiting.
    async fn queue_link(&mut self, link: LinkMail) -> Result<()> {
        let kind = if link.grant.is_some() {
            "granted"
        } else {
            "requested"
        };
        let id = format!("mail-{kind}-{}", link.address_hash);
        let job = Mailing::job(id, Purpose::Link(link), self.now);
        self.save_job(&job).await
    }
}
