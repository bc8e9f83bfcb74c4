//! The step between a password and a session: giving a code, or setting up an app to give them.

use fluentcms_auth::recovery;
use fluentcms_auth::totp::{self, Verdict};
use fluentcms_core::{Code, Fault};
use fluentcms_store::{Db, UnfinishedSignInRow};
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use url::Url;

use super::admission::Proof;
use super::identities::Identity;
use super::refusals::Refusal;
use super::second_factor::unix_seconds;
use super::{Entrance, SignInRules, active_person};
use crate::gate::{hash_key, new_key, random_bytes};
use crate::writer::Writer;
use crate::{Engine, Person, Result, now};

const ANSWERED_WITHIN: SignedDuration = SignedDuration::from_mins(15);
/// A second click makes the browser drop the answer to the first.
const REPEATED_WITHIN: SignedDuration = SignedDuration::from_secs(10);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Task {
    /// With an identity if they come from the provider for the first time.
    GiveCode {
        to_link: Option<Identity>,
    },
    Enrol {
        secret: String,
    },
}

#[derive(Serialize, Deserialize)]
struct Stored {
    task: Task,
    /// A hash of the answer that was taken.
    answer: Option<String>,
}

/// What a person is asked.
#[non_exhaustive]
pub struct Challenge {
    pub person: Person,
    /// Present if they are to set up an app.
    pub enrolment: Option<Enrolment>,
}

#[non_exhaustive]
pub struct Enrolment {
    pub secret: String,
    /// For a QR code.
    pub url: String,
}

#[non_exhaustive]
pub struct Answered {
    pub session: String,
    /// Those of a factor that has just been set up.
    pub recovery_codes: Vec<String>,
}

impl Task {
    pub fn enrol() -> Result<Self> {
        let mut random = [0; 20];
        random.copy_from_slice(&random_bytes()?[..20]);
        let secret = totp::secret_from(random);
        Ok(Self::Enrol { secret })
    }

    fn proof(&self) -> Proof {
        match self {
            Self::GiveCode { to_link: Some(_) } => Proof::Sso,
            _ => Proof::SecondFactor,
        }
    }

    /// They follow from the browser's secret, so that a second click shows the same ones.
    fn recovery_codes(&self, challenge: &str) -> Vec<String> {
        match self {
            Self::Enrol { secret } => recovery::codes_from(&format!("{challenge} {secret}")),
            Self::GiveCode { .. } => Vec::new(),
        }
    }
}

impl Engine {
    pub async fn challenge(&self, challenge: &str) -> Result<Challenge> {
        let found = load(&mut self.0.store.read().await?, challenge).await?;
        let (person, stored) = found.ok_or_else(has_ended)?;
        let mut enrolment = None;
        if let Task::Enrol { secret } = stored.task {
            let site = Url::parse(&self.settings().public_url).ok();
            let host = site.as_ref().and_then(Url::host_str).unwrap_or("fluentcms");
            let url = totp::enrolment_url(&secret, host, &person.email);
            enrolment = Some(Enrolment { secret, url });
        }
        Ok(Challenge { person, enrolment })
    }

    /// `code` is from the person's app or, unless they are setting that up, a recovery code.
    pub async fn answer_challenge(&self, challenge: &str, code: &str) -> Result<Answered> {
        // A stranger's request does not get to take the lock.
        let found = load(&mut self.0.store.read().await?, challenge).await?;
        if found.is_none() {
            let refusal = Refusal::new("challenge_unknown", has_ended());
            return Err(self.refuse_sign_in(refusal).await);
        }
        let mut writer = self.writer().await?;
        let found = load(&mut writer.tx, challenge).await?;
        let (person, mut stored) = found.ok_or_else(has_ended)?;
        let proof = stored.task.proof();
        if proof != Proof::Sso {
            SignInRules::load(&mut writer.tx).await?.allow_passwords()?;
        }
        let recovery_codes = stored.task.recovery_codes(challenge);
        let answer = Some(hash_key(&format!("{challenge} {code}")));
        if stored.answer.is_none() {
            writer = writer
                .perform(&person, &stored.task, code, &recovery_codes)
                .await?;
            stored.answer = answer;
            writer
                .keep_challenge(challenge, &person, &stored, REPEATED_WITHIN)
                .await?;
        } else if stored.answer != answer {
            return Err(has_ended().into());
        }
        Ok(Answered {
            session: writer.start_session(&person, proof).await?,
            recovery_codes,
        })
    }
}

impl Writer {
    pub(super) async fn challenge(mut self, person: &Person, task: Task) -> Result<Entrance> {
        let (challenge, _) = new_key()?;
        let stored = Stored { task, answer: None };
        self.keep_challenge(&challenge, person, &stored, ANSWERED_WITHIN)
            .await?;
        self.commit().await?;
        Ok(Entrance::Challenge(challenge))
    }

    async fn perform(
        mut self,
        person: &Person,
        task: &Task,
        code: &str,
        recovery_codes: &[String],
    ) -> Result<Self> {
        match task {
            Task::GiveCode { to_link } => {
                let factor = self.tx.second_factor(&person.id).await?;
                let factor = factor.ok_or_else(has_ended)?;
                self = self.take_code(person, factor, code).await?;
                if let Some(identity) = to_link {
                    self = self.link_by_address(person, identity).await?;
                }
            }
            Task::Enrol { secret } => {
                let verdict = totp::check(secret, code, unix_seconds(self.now), 0);
                let Verdict::Right { step } = verdict else {
                    let message = "That is not the code for this key. Give your app the key again, \
                                   and check that your phone's clock is right.";
                    let fault = Fault::of(Code::SecondFactorWrong, message);
                    let refusal = Refusal::new("enrolment_code_wrong", fault).of(person);
                    return Err(self.refuse_sign_in(refusal).await);
                };
                self.enrol(person, secret, step, recovery_codes).await?;
            }
        }
        Ok(self)
    }

    async fn keep_challenge(
        &mut self,
        challenge: &str,
        person: &Person,
        stored: &Stored,
        life: SignedDuration,
    ) -> Result<()> {
        let now = self.now.as_microsecond();
        let row = UnfinishedSignInRow {
            hash: hash_key(challenge),
            person_id: Some(person.id.clone()),
            content: serde_json::to_string(stored)?,
            expires_at: now + life.as_micros() as i64,
        };
        Ok(self.tx.save_unfinished_sign_in(row, now).await?)
    }
}

async fn load(db: &mut Db, challenge: &str) -> Result<Option<(Person, Stored)>> {
    let hash = hash_key(challenge);
    let Some(row) = db.unfinished_sign_in(&hash, now().as_microsecond()).await? else {
        return Ok(None);
    };
    let Some(person) = active_person(db, &row.person_id.unwrap_or_default()).await? else {
        return Ok(None);
    };
    let stored = serde_json::from_str(&row.content)?;
    Ok(Some((Person::from_row(person), stored)))
}

fn has_ended() -> Fault {
    Fault::of(
        Code::LinkNotFound,
        "This sign-in is used or expired. Start again.",
    )
}
