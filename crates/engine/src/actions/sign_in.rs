//! How a person gets a session: by password or by a link here, and by single sign-on in `sso`.
//!
//! A function that returns a session's secret refuses someone who owes a second factor. Its `enter`
//! twin gives them a challenge instead.

mod admission;
mod challenge;
mod identities;
mod provider;
mod refusals;
mod rules;
mod second_factor;
mod sso;
mod ways_in;

use std::num::NonZeroU32;

use fluentcms_core::Code;
use fluentcms_store::{Db, PersonRow};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use serde_json::json;

pub use self::admission::Entrance;
use self::admission::{Admission, Proof};
pub use self::challenge::{Answered, Challenge, Enrolment};
use self::refusals::Refusal;
pub use self::rules::{Roles, SignInRules};
pub use self::sso::{Arrival, Departure, SsoReturn};
pub use self::ways_in::WaysIn;
pub(super) use self::ways_in::ways_in;
use super::people::{NewPerson, person_row};
use crate::audit::Event;
use crate::error::refuse;
use crate::gate::hash_key;
use crate::secrets::{DEMO_LINK, PASSWORD_LINK, SESSION, SETUP, SSO_SESSION, SecretKind};
use crate::writer::Writer;
use crate::{ActorRef, Engine, Error, Person, Result, Role};

/// Each is a row for a while, and anyone can ask for one.
const DEPARTURES_A_MINUTE: NonZeroU32 = NonZeroU32::new(600).unwrap();

/// What this process knows of signing in.
pub(crate) struct EntranceState {
    provider: provider::Provider,
    departures: DefaultDirectRateLimiter,
}

impl Default for EntranceState {
    fn default() -> Self {
        Self {
            provider: Default::default(),
            departures: RateLimiter::direct(Quota::per_minute(DEPARTURES_A_MINUTE)),
        }
    }
}

impl Engine {
    /// A link that makes the first admin; absent once the site has people.
    pub async fn setup_link(&self) -> Result<Option<String>> {
        if !self.people().await?.is_empty() {
            return Ok(None);
        }
        let writer = self.writer().await?;
        let link = self.link(writer, SETUP, "", "setup").await?;
        Ok(Some(link))
    }

    pub async fn check_setup_link(&self, secret: &str) -> Result<()> {
        setup_is_open(&mut self.0.store.read().await?, secret).await
    }

    pub async fn set_up(
        &self,
        secret: &str,
        email: &str,
        name: Option<&str>,
        password: &str,
    ) -> Result<String> {
        let admission = self.admit_first_admin(secret, email, name, password);
        admission.await?.session().await
    }

    pub async fn enter_by_setup(
        &self,
        secret: &str,
        email: &str,
        name: Option<&str>,
        password: &str,
    ) -> Result<Entrance> {
        let admission = self.admit_first_admin(secret, email, name, password);
        admission.await?.enter().await
    }

    async fn admit_first_admin(
        &self,
        secret: &str,
        email: &str,
        name: Option<&str>,
        password: &str,
    ) -> Result<Admission> {
        self.check_setup_link(secret).await?;
        let admin = NewPerson {
            email,
            name,
            role: Role::Admin,
            password: Some(password),
        };
        let row = self.new_person_row(admin).await?;
        let mut writer = self.writer().await?;
        setup_is_open(&mut writer.tx, secret).await?;
        let person = writer.add_person(None, row).await?;
        writer.admit(person, Proof::Password).await
    }

    /// The same as `password_link` but, while single sign-on is required, it gives none: the person
    /// is only mailed where to sign in.
    pub async fn invite(&self, by: Option<&Person>, email: &str) -> Result<Option<String>> {
        if !self.sign_in_rules().await?.sso_required {
            return Ok(Some(self.password_link(by, email).await?));
        }
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let row = person_row(&mut writer.tx, email).await?;
        Person::from_row(row.clone()).require(Role::Author)?;
        writer.mail_password_link(&row).await?;
        writer.commit().await?;
        Ok(None)
    }

    /// A link by which the person chooses a password, as an invitation or a reset. It replaces any
    /// earlier one. If the site sends mail, they are mailed one too.
    pub async fn password_link(&self, by: Option<&Person>, email: &str) -> Result<String> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let row = person_row(&mut writer.tx, email).await?;
        let person = Person::from_row(row.clone());
        person.require(Role::Author)?;
        SignInRules::load(&mut writer.tx).await?.allow_passwords()?;
        writer.mail_password_link(&row).await?;
        writer
            .tx
            .remove_secrets_of(PASSWORD_LINK.name, &person.id)
            .await?;
        let details = json!({"email": person.email});
        let event = Event::new("user.link_issued", ActorRef::administrator(by), details);
        writer.audit(event).await?;
        self.link(writer, PASSWORD_LINK, &person.id, "welcome")
            .await
    }

    pub async fn password_link_holder(&self, secret: &str) -> Result<Person> {
        let found = link_holder(&mut self.0.store.read().await?, PASSWORD_LINK, secret).await;
        if let Err(Error::Refused(faults)) = &found
            && let Some(fault) = faults.iter().find(|fault| fault.is(Code::LinkNotFound))
        {
            return Err(self
                .refuse_sign_in(Refusal::new("link_unknown", fault.clone()))
                .await);
        }
        Ok(Person::from_row(found?))
    }

    pub async fn choose_password(&self, secret: &str, password: &str) -> Result<String> {
        let admission = self.admit_by_link(secret, password, "").await?;
        admission.session().await
    }

    /// Someone with a second factor gives `code`. Without it the link changes nothing.
    pub async fn enter_by_link(
        &self,
        secret: &str,
        password: &str,
        code: &str,
    ) -> Result<Entrance> {
        let admission = self.admit_by_link(secret, password, code).await?;
        admission.enter().await
    }

    async fn admit_by_link(&self, secret: &str, password: &str, code: &str) -> Result<Admission> {
        self.password_link_holder(secret).await?;
        let hash = self.0.passwords.hash(password).await?;
        let mut writer = self.writer().await?;
        let row = link_holder(&mut writer.tx, PASSWORD_LINK, secret).await?;
        let is_reset = row.password_hash.is_some();
        let person = Person::from_row(row.clone());
        let (mut writer, proof) = writer.take_code_if_owed(&person, code).await?;
        // A reset takes an account back, with whatever its old password could have set up.
        if is_reset {
            writer.drop_links_made_by_password(&person).await?;
            let cause = "Its sponsor's password was reset.";
            writer
                .end_connections_of(&person, &person.reference(), cause)
                .await?;
        }
        writer.replace_password(row, hash, proof).await
    }

    pub async fn change_password(&self, person: &Person, old: &str, new: &str) -> Result<String> {
        let admission = self.admit_by_new_password(person, old, new, "").await?;
        admission.session().await
    }

    /// Someone with a second factor gives `code`.
    pub async fn enter_by_new_password(
        &self,
        person: &Person,
        old: &str,
        new: &str,
        code: &str,
    ) -> Result<Entrance> {
        let admission = self.admit_by_new_password(person, old, new, code).await?;
        admission.enter().await
    }

    async fn admit_by_new_password(
        &self,
        person: &Person,
        old: &str,
        new: &str,
        code: &str,
    ) -> Result<Admission> {
        let hash = self.0.passwords.hash(new).await?;
        let (writer, row) = self.writer_by_password(&person.email, old).await?;
        let (writer, proof) = writer.take_code_if_owed(person, code).await?;
        writer.replace_password(row, hash, proof).await
    }

    /// A link that signs in without a password. Only the demo has them.
    pub async fn demo_link(&self, person: &Person) -> Result<String> {
        let mut writer = self.writer().await?;
        if !writer.tx.site().await?.demo {
            return refuse(
                Code::SiteNotDemo,
                "Only the demo can be entered without a password.",
            );
        }
        self.link(writer, DEMO_LINK, &person.id, "demo").await
    }

    pub async fn enter_demo(&self, secret: &str) -> Result<String> {
        self.admit_to_demo(secret).await?.session().await
    }

    pub async fn enter_by_demo_link(&self, secret: &str) -> Result<Entrance> {
        self.admit_to_demo(secret).await?.enter().await
    }

    async fn admit_to_demo(&self, secret: &str) -> Result<Admission> {
        let row = link_holder(&mut self.0.store.read().await?, DEMO_LINK, secret).await?;
        let writer = self.writer().await?;
        writer.admit(Person::from_row(row), Proof::Password).await
    }

    pub async fn sign_in(&self, email: &str, password: &str) -> Result<String> {
        let admission = self.admit_by_password(email, password).await?;
        admission.session().await
    }

    pub async fn enter_by_password(&self, email: &str, password: &str) -> Result<Entrance> {
        let admission = self.admit_by_password(email, password).await?;
        admission.enter().await
    }

    async fn admit_by_password(&self, email: &str, password: &str) -> Result<Admission> {
        let (writer, row) = self.writer_by_password(email, password).await?;
        writer.admit(Person::from_row(row), Proof::Password).await
    }

    pub async fn session_holder(&self, session: &str) -> Result<Option<Person>> {
        let mut db = self.0.store.read().await?;
        let mut row = active_holder(&mut db, SESSION, session).await?;
        if row.is_none() {
            row = active_holder(&mut db, SSO_SESSION, session).await?;
        }
        Ok(row.map(Person::from_row))
    }

    pub async fn sign_out(&self, person: &Person, session: &str) -> Result<()> {
        let mut writer = self.writer().await?;
        writer.tx.remove_secret(&hash_key(session)).await?;
        writer.tx.remove_unfinished_sign_ins_of(&person.id).await?;
        let event = Event::new("user.signed_out", person.reference(), json!({}));
        writer.audit(event).await?;
        writer.commit().await
    }

    async fn link(
        &self,
        mut writer: Writer,
        kind: SecretKind,
        holder: &str,
        page: &str,
    ) -> Result<String> {
        let secret = writer.issue(kind, holder).await?;
        writer.commit().await?;
        Ok(format!("{}/{page}/{secret}", self.settings().public_url))
    }

    /// The slow check comes before the lock, so the row is read again under it.
    async fn writer_by_password(&self, email: &str, password: &str) -> Result<(Writer, PersonRow)> {
        if let Err(fault) = self.sign_in_rules().await?.allow_passwords() {
            let refusal = Refusal::new("sso_required", fault);
            return Err(self.refuse_sign_in(refusal).await);
        }
        let email = email.trim().to_lowercase();
        let people = self.0.store.read().await?.people().await?;
        let known = people.into_iter().find(|row| row.email == email);
        let checked = known.as_ref().and_then(|row| row.password_hash.clone());
        let passwords = &self.0.passwords;
        let matches = passwords.matches(&email, password, checked.clone()).await?;
        if known.is_some() {
            let mut writer = self.writer().await?;
            let row = person_row(&mut writer.tx, &email).await?;
            if matches && row.password_hash == checked && row.disabled_at.is_none() {
                return Ok((writer, row));
            }
            let details = json!({"email": email});
            let event = Event::new("user.sign_in_failed", ActorRef::system("desk"), details);
            writer.audit(event).await?;
            writer.commit().await?;
        }
        refuse(
            Code::SignInFailed,
            "That address and password do not match.",
        )
    }
}

async fn setup_is_open(db: &mut Db, secret: &str) -> Result<()> {
    if SETUP.holder(db, secret).await?.is_some() && db.people().await?.is_empty() {
        return Ok(());
    }
    refuse(
        Code::LinkNotFound,
        "This set-up link is used or expired. Sign in, or restart the server for a new link.",
    )
}

async fn active_holder(db: &mut Db, kind: SecretKind, secret: &str) -> Result<Option<PersonRow>> {
    let Some(id) = kind.holder(db, secret).await? else {
        return Ok(None);
    };
    active_person(db, &id).await
}

async fn active_person(db: &mut Db, id: &str) -> Result<Option<PersonRow>> {
    Ok(db.person(id).await?.filter(|row| row.disabled_at.is_none()))
}

async fn link_holder(db: &mut Db, kind: SecretKind, secret: &str) -> Result<PersonRow> {
    SignInRules::load(db).await?.allow_passwords()?;
    let Some(row) = active_holder(db, kind, secret).await? else {
        let message = "This link is used or expired. Ask for a new one.";
        return refuse(Code::LinkNotFound, message);
    };
    Ok(row)
}

impl Writer {
    async fn replace_password(
        mut self,
        row: PersonRow,
        hash: String,
        proof: Proof,
    ) -> Result<Admission> {
        let person = Person::from_row(row.clone());
        let row = PersonRow {
            password_hash: Some(hash),
            ..row
        };
        self.tx.save_person(row).await?;
        self.end_access(&person.id).await?;
        let event = Event::new("user.password_set", person.reference(), json!({}));
        self.audit(event).await?;
        self.admit(person, proof).await
    }

    pub(super) async fn end_access(&mut self, person_id: &str) -> Result<()> {
        for kind in [SESSION, SSO_SESSION, PASSWORD_LINK, DEMO_LINK] {
            self.tx.remove_secrets_of(kind.name, person_id).await?;
        }
        Ok(self.tx.remove_unfinished_sign_ins_of(person_id).await?)
    }
}
