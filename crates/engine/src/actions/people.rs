use argon2::Argon2;
use argon2::password_hash::PasswordHasher;
use fluentcms_core::Fault;
use fluentcms_core::fault::clip;
use fluentcms_store::{PersonRow, SetFilter};
use serde_json::json;

use crate::audit::Event;
use crate::error::{refuse, required_text};
use crate::{ActorRef, Engine, Error, Person, Result, compute, new_id};

impl Engine {
    pub async fn add_person(
        &self,
        by: Option<&Person>,
        email: &str,
        name: Option<&str>,
        password: Option<String>,
    ) -> Result<Person> {
        let email = valid_email(email)?;
        let name = required_text("name", name.unwrap_or(&email), 254)?;
        let password_hash = compute(move || password.as_deref().map(hash_password).transpose()).await??;
        let mut writer = self.writer().await?;
        if writer.tx.people().await?.iter().any(|person| person.email == email) {
            return refuse("email_taken", format!("{email} is on this site already. See `fluentcms user list`."));
        }
        let created_at = writer.now.as_microsecond();
        let row = PersonRow { id: new_id(), email, name, role: "admin".to_owned(), password_hash, created_at };
        let person = Person::from_row(row.clone());
        writer.tx.save_person(row).await?;
        let details = json!({"email": person.email, "role": person.role});
        writer.audit(Event::new("user.added", ActorRef::administrator(by), details)).await?;
        writer.commit().await?;
        Ok(person)
    }

    pub async fn people(&self) -> Result<Vec<Person>> {
        Ok(self.0.store.read().await?.people().await?.into_iter().map(Person::from_row).collect())
    }

    /// The person with this address or, with none given, the site's only person.
    pub async fn person(&self, email: Option<&str>) -> Result<Person> {
        let mut people = self.people().await?;
        if let Some(email) = email {
            people.retain(|person| person.email == email.trim().to_lowercase());
        }
        match (people.pop(), email) {
            (Some(person), _) if people.is_empty() => Ok(person),
            (Some(_), _) => refuse("person_required", "This site has several people. Say who acts with --as EMAIL."),
            (None, None) => refuse("person_required", "This site has no people yet. Run `fluentcms user add EMAIL`."),
            (None, Some(email)) => refuse(
                "person_not_found",
                format!("Nobody here has the address {}. See `fluentcms user list`.", clip(email, 80)),
            ),
        }
    }

    /// Marks an empty site as the demo, and says whether it was empty. A site with other content is refused.
    pub async fn claim_for_demo(&self) -> Result<bool> {
        let mut writer = self.writer().await?;
        let tx = &mut writer.tx;
        if tx.is_demo().await? {
            return Ok(false);
        }
        if !tx.people().await?.is_empty()
            || !tx.agents().await?.is_empty()
            || tx.count_change_sets(&SetFilter::default()).await? > 0
        {
            return refuse(
                "site_not_empty",
                "This database holds another site. Leave out --database, or leave out --demo.",
            );
        }
        tx.mark_as_demo().await?;
        writer.commit().await.map(|()| true)
    }
}

fn valid_email(email: &str) -> Result<String> {
    let email = email.trim().to_lowercase();
    let has_parts =
        email.split_once('@').is_some_and(|(local, host)| !local.is_empty() && !host.is_empty() && !host.contains('@'));
    if has_parts && email.len() <= 254 && !email.contains(|c: char| c.is_whitespace() || c.is_control()) {
        return Ok(email);
    }
    let message = format!("{:?} is not an email address. Give one such as editor@example.com.", clip(&email, 80));
    Err(Fault::new("argument_invalid", message).at("email").into())
}

fn hash_password(password: &str) -> Result<String> {
    if !(8..=1_000).contains(&password.chars().count()) {
        return Err(Fault::new("argument_invalid", "Choose a password of 8 to 1,000 characters.")
            .at("password")
            .into());
    }
    let hash = Argon2::default().hash_password(password.as_bytes());
    hash.map(|hash| hash.to_string()).map_err(|error| Error::Internal(format!("a password cannot be hashed: {error}")))
}
