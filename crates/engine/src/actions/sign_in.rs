//! How a person gets a session: by password, or by a link. Each function that starts one returns
//! its secret.

use fluentcms_core::Code;
use fluentcms_store::{Db, PersonRow};
use serde_json::json;

use super::people::{NewPerson, person_row};
use crate::audit::Event;
use crate::error::refuse;
use crate::gate::hash_key;
use crate::secrets::{DEMO_LINK, PASSWORD_LINK, SESSION, SETUP, SecretKind};
use crate::writer::Writer;
use crate::{ActorRef, Engine, Person, Result, Role};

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
        writer.start_session(&person).await
    }

    /// A link by which the person chooses a password, as an invitation or a reset. It replaces any
    /// earlier one. If the site sends mail, they are mailed one too.
    pub async fn password_link(&self, by: Option<&Person>, email: &str) -> Result<String> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let row = person_row(&mut writer.tx, email).await?;
        let person = Person::from_row(row.clone());
        person.require(Role::Author)?;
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
        let row = link_holder(&mut self.0.store.read().await?, PASSWORD_LINK, secret).await?;
        Ok(Person::from_row(row))
    }

    pub async fn choose_password(&self, secret: &str, password: &str) -> Result<String> {
        self.password_link_holder(secret).await?;
        let hash = self.0.passwords.hash(password).await?;
        let mut writer = self.writer().await?;
        let row = link_holder(&mut writer.tx, PASSWORD_LINK, secret).await?;
        writer.replace_password(row, hash).await
    }

    pub async fn change_password(&self, person: &Person, old: &str, new: &str) -> Result<String> {
        let hash = self.0.passwords.hash(new).await?;
        let (writer, row) = self.writer_by_password(&person.email, old).await?;
        writer.replace_password(row, hash).await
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
        let row = link_holder(&mut self.0.store.read().await?, DEMO_LINK, secret).await?;
        let writer = self.writer().await?;
        writer.start_session(&Person::from_row(row)).await
    }

    pub async fn sign_in(&self, email: &str, password: &str) -> Result<String> {
        let (writer, row) = self.writer_by_password(email, password).await?;
        writer.start_session(&Person::from_row(row)).await
    }

    pub async fn session_holder(&self, session: &str) -> Result<Option<Person>> {
        let row = active_holder(&mut self.0.store.read().await?, SESSION, session).await?;
        Ok(row.map(Person::from_row))
    }

    pub async fn sign_out(&self, person: &Person, session: &str) -> Result<()> {
        let mut writer = self.writer().await?;
        writer.tx.remove_secret(&hash_key(session)).await?;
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
    let mut people = db.people().await?.into_iter();
    Ok(people.find(|row| row.id == id && row.disabled_at.is_none()))
}

async fn link_holder(db: &mut Db, kind: SecretKind, secret: &str) -> Result<PersonRow> {
    let Some(row) = active_holder(db, kind, secret).await? else {
        let message = "This link is used or expired. Ask for a new one.";
        return refuse(Code::LinkNotFound, message);
    };
    Ok(row)
}

impl Writer {
    async fn start_session(mut self, person: &Person) -> Result<String> {
        let session = self.issue(SESSION, &person.id).await?;
        let event = Event::new("user.signed_in", person.reference(), json!({}));
        self.audit(event).await?;
        self.commit().await?;
        Ok(session)
    }

    async fn replace_password(mut self, row: PersonRow, hash: String) -> Result<String> {
        let person = Person::from_row(row.clone());
        let row = PersonRow {
            password_hash: Some(hash),
            ..row
        };
        self.tx.save_person(row).await?;
        self.end_access(&person.id).await?;
        let event = Event::new("user.password_set", person.reference(), json!({}));
        self.audit(event).await?;
        self.start_session(&person).await
    }

    pub(super) async fn end_access(&mut self, person_id: &str) -> Result<()> {
        for kind in [SESSION, PASSWORD_LINK, DEMO_LINK] {
            self.tx.remove_secrets_of(kind.name, person_id).await?;
        }
        Ok(())
    }
}
