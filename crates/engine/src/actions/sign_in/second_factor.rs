//! A person's authenticator app, and their recovery codes.

use fluentcms_auth::recovery;
use fluentcms_auth::totp::{self, Verdict};
use fluentcms_core::{Code, Fault};
use fluentcms_store::SecondFactorRow;
use jiff::Timestamp;
use serde_json::json;

use super::admission::Proof;
use super::challenge::Task;
use super::refusals::Refusal;
use super::{Entrance, SignInRules};
use crate::actions::person_row;
use crate::audit::Event;
use crate::error::refuse;
use crate::gate::new_key;
use crate::secrets::SESSION;
use crate::writer::Writer;
use crate::{ActorRef, Engine, Error, Person, Result, Role};

const MINUTE_MICROS: u64 = 60_000_000;

impl Engine {
    /// Challenges the person to set up an app. One that they have gives `code`, and holds until the
    /// new one has answered.
    pub async fn begin_enrolment(
        &self,
        person: &Person,
        password: &str,
        code: &str,
    ) -> Result<Entrance> {
        let (writer, person) = self.writer_by_proof(person, password, code).await?;
        writer.challenge(&person, Task::enrol()?).await
    }

    /// The earlier ones stop working.
    pub async fn renew_recovery_codes(
        &self,
        person: &Person,
        password: &str,
        code: &str,
    ) -> Result<Vec<String>> {
        let (mut writer, person) = self.writer_by_proof(person, password, code).await?;
        let Some(mut factor) = writer.tx.second_factor(&person.id).await? else {
            let message = "You have no second factor. Set one up first.";
            return refuse(Code::SecondFactorRequired, message);
        };
        let (seed, _) = new_key()?;
        let codes = recovery::codes_from(&seed);
        factor.recovery_hashes = stored_hashes(&person, &codes)?;
        writer.tx.save_second_factor(factor).await?;
        let event = Event::new("user.recovery_codes_renewed", person.reference(), json!({}));
        writer.audit(event).await?;
        writer.commit().await?;
        Ok(codes)
    }

    pub async fn remove_second_factor(
        &self,
        person: &Person,
        password: &str,
        code: &str,
    ) -> Result<()> {
        let (mut writer, person) = self.writer_by_proof(person, password, code).await?;
        let rules = SignInRules::load(&mut writer.tx).await?;
        if rules.factor_required_of.include(person.role) {
            let message = "This site requires a second factor of you. You can move it to another \
                           app instead.";
            return refuse(Code::SecondFactorRequired, message);
        }
        if writer.drop_factor(&person).await? {
            let event = Event::new("user.second_factor_removed", person.reference(), json!({}));
            writer.audit(event).await?;
        }
        writer.commit().await
    }

    /// For someone who has lost their app and their codes. It ends the sessions of their password,
    /// and says whether they had a factor.
    pub async fn reset_second_factor(&self, by: Option<&Person>, email: &str) -> Result<bool> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let person = Person::from_row(person_row(&mut writer.tx, email).await?);
        if !writer.drop_factor(&person).await? {
            return Ok(false);
        }
        writer
            .tx
            .remove_secrets_of(SESSION.name, &person.id)
            .await?;
        let details = json!({"email": person.email});
        let by = ActorRef::administrator(by);
        let event = Event::new("user.second_factor_reset", by, details);
        writer.audit(event).await?;
        writer.commit().await?;
        Ok(true)
    }

    /// A session is not enough to change how someone signs in.
    pub(super) async fn writer_by_proof(
        &self,
        person: &Person,
        password: &str,
        code: &str,
    ) -> Result<(Writer, Person)> {
        let (writer, row) = self.writer_by_password(&person.email, password).await?;
        let person = Person::from_row(row);
        let (writer, _) = writer.take_code_if_owed(&person, code).await?;
        Ok((writer, person))
    }
}

impl Writer {
    /// It must come before any other write, since a wrong code is committed.
    pub(super) async fn take_code_if_owed(
        mut self,
        person: &Person,
        code: &str,
    ) -> Result<(Self, Proof)> {
        let Some(factor) = self.tx.second_factor(&person.id).await? else {
            return Ok((self, Proof::Password));
        };
        let writer = self.take_code(person, factor, code).await?;
        Ok((writer, Proof::SecondFactor))
    }

    /// Uses the code up. The count of wrong ones is in the database, so it holds across servers.
    pub(super) async fn take_code(
        mut self,
        person: &Person,
        mut factor: SecondFactorRow,
        code: &str,
    ) -> Result<Self> {
        if code.trim().is_empty() {
            let message = "Give the code from your authenticator app, or a recovery code.";
            return refuse(Code::SecondFactorRequired, message);
        }
        // No pause holds a recovery code up, so a guesser cannot keep the owner out.
        if !self.take_recovery_code(person, &mut factor, code).await? {
            if let Some(fault) = pause_of(&factor, self.now) {
                let refusal = Refusal::new("codes_paused", fault).of(person);
                return Err(self.refuse_sign_in(refusal).await);
            }
            let last_step = factor.last_step as u64;
            match totp::check(&factor.secret, code, unix_seconds(self.now), last_step) {
                Verdict::Right { step } => factor.last_step = step as i64,
                verdict => return Err(self.count_failure(person, factor, verdict).await?),
            }
        }
        factor.failures = 0;
        factor.paused_until = 0;
        self.tx.save_second_factor(factor).await?;
        Ok(self)
    }

    async fn take_recovery_code(
        &mut self,
        person: &Person,
        factor: &mut SecondFactorRow,
        code: &str,
    ) -> Result<bool> {
        let mut hashes: Vec<String> = serde_json::from_str(&factor.recovery_hashes)?;
        let typed = recovery::hash(&person.id, code);
        let Some(place) = hashes.iter().position(|hash| *hash == typed) else {
            return Ok(false);
        };
        hashes.remove(place);
        factor.recovery_hashes = serde_json::to_string(&hashes)?;
        let details = json!({"left": hashes.len()});
        let event = Event::new("user.recovery_code_used", person.reference(), details);
        self.audit(event).await?;
        Ok(true)
    }

    /// Commits the failure, and gives the error to return.
    async fn count_failure(
        mut self,
        person: &Person,
        mut factor: SecondFactorRow,
        verdict: Verdict,
    ) -> Result<Error> {
        factor.failures += 1;
        let pause = totp::pause_after(factor.failures as u32);
        if !pause.is_zero() {
            factor.paused_until = self.now.as_microsecond() + pause.as_micros() as i64;
        }
        let is_reused = verdict == Verdict::Used;
        let details =
            json!({"email": person.email, "reused": is_reused, "in_a_row": factor.failures});
        let event = Event::new("user.code_refused", ActorRef::system("desk"), details);
        self.tx.save_second_factor(factor).await?;
        self.audit(event).await?;
        self.commit().await?;
        let message = if is_reused {
            "That code has been used. Wait for your app to show the next one."
        } else {
            "That code is not right. Give the one that your app shows now, or a recovery code \
             that you have not used."
        };
        Ok(Fault::of(Code::SecondFactorWrong, message).into())
    }

    /// Whatever was begun without this factor ends.
    pub(super) async fn enrol(
        &mut self,
        person: &Person,
        secret: &str,
        step: u64,
        recovery_codes: &[String],
    ) -> Result<()> {
        let replaces = self.drop_factor(person).await?;
        self.tx.remove_secrets_of(SESSION.name, &person.id).await?;
        let factor = SecondFactorRow {
            person_id: person.id.clone(),
            secret: secret.to_owned(),
            last_step: step as i64,
            recovery_hashes: stored_hashes(person, recovery_codes)?,
            failures: 0,
            paused_until: 0,
            created_at: self.now.as_microsecond(),
        };
        self.tx.save_second_factor(factor).await?;
        let details = json!({"replaces_one": replaces});
        let event = Event::new("user.second_factor_set", person.reference(), details);
        self.audit(event).await
    }

    /// Says whether they had one.
    async fn drop_factor(&mut self, person: &Person) -> Result<bool> {
        self.tx.remove_unfinished_sign_ins_of(&person.id).await?;
        Ok(self.tx.remove_second_factor(&person.id).await? > 0)
    }
}

fn pause_of(factor: &SecondFactorRow, now: Timestamp) -> Option<Fault> {
    let left = factor.paused_until - now.as_microsecond();
    if left <= 0 {
        return None;
    }
    let wait = match left.unsigned_abs().div_ceil(MINUTE_MICROS) {
        1 => "a minute".to_owned(),
        minutes => format!("{minutes} minutes"),
    };
    let message = format!("Too many codes were wrong. Wait {wait}, or give a recovery code.");
    Some(Fault::of(Code::TooManyAttempts, message))
}

fn stored_hashes(person: &Person, codes: &[String]) -> Result<String> {
    let hashes = codes.iter().map(|code| recovery::hash(&person.id, code));
    Ok(serde_json::to_string(&hashes.collect::<Vec<_>>())?)
}

pub(super) fn unix_seconds(time: Timestamp) -> u64 {
    time.as_second().try_into().unwrap_or(0)
}
