//! Which person an account at the provider is. An address finds them once; from then on the issuer
//! and subject do.

use fluentcms_auth::oidc::Profile;
use fluentcms_core::fault::clip;
use fluentcms_core::invisible::is_invisible;
use fluentcms_core::{Code, Fault};
use fluentcms_store::IdentityRow;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::admission::Proof;
use super::challenge::Task;
use super::refusals::Refusal;
use super::{Entrance, SignInRules};
use crate::actions::{NewPerson, person_row};
use crate::audit::Event;
use crate::secrets::{PASSWORD_LINK, SSO_SESSION};
use crate::writer::Writer;
use crate::{ActorRef, Engine, Person, Result, Role};

#[derive(Serialize, Deserialize)]
pub(super) struct Identity {
    pub issuer: String,
    pub subject: String,
    pub address: Option<String>,
    pub is_by_password: bool,
}

impl Engine {
    /// Ends the person's sessions by single sign-on, and lets their address link them anew. It says
    /// whether they were linked.
    pub async fn unlink(&self, by: Option<&Person>, email: &str) -> Result<bool> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let person = Person::from_row(person_row(&mut writer.tx, email).await?);
        if !writer.drop_links(&person).await? {
            return Ok(false);
        }
        let details = json!({"email": person.email});
        let event = Event::new("user.sso_unlinked", ActorRef::administrator(by), details);
        writer.audit(event).await?;
        writer.commit().await?;
        Ok(true)
    }
}

impl Writer {
    pub(super) async fn enter_by_identity(
        mut self,
        identity: Identity,
        profile: &Profile,
    ) -> Result<Entrance> {
        let links = self.tx.identities(&identity.issuer).await?;
        let link = links.iter().find(|row| row.subject == identity.subject);
        let mut people = self.tx.people().await?.into_iter();
        let known = match link {
            Some(link) => people.find(|row| row.id == link.person_id),
            None => people.find(|row| Some(&*row.email) == profile.verified_email()),
        };
        let Some(person) = known.map(Person::from_row) else {
            return self.join(&identity, profile).await;
        };
        if person.disabled_at.is_some() {
            let message = "Your account here is disabled. Ask an admin to enable it.";
            let refusal = Refusal::new("person_disabled", Fault::of(Code::PersonDisabled, message));
            return Err(self.refuse_sign_in(refusal.of(&person)).await);
        }
        if link.is_none() {
            let is_linked = links.iter().any(|row| row.person_id == person.id);
            // Otherwise their mailbox alone would get past their second factor.
            if !is_linked && self.tx.second_factor(&person.id).await?.is_some() {
                let to_link = Some(identity);
                return self.challenge(&person, Task::GiveCode { to_link }).await;
            }
            self = self.link_by_address(&person, &identity).await?;
        }
        self.enter_by_sso(&person).await
    }

    /// For someone who has proved who they are here. It replaces the link that they had.
    pub(super) async fn enter_linking(
        mut self,
        person: &Person,
        identity: &Identity,
    ) -> Result<Entrance> {
        let person = self.person(person, Role::Author).await?;
        self.drop_links(&person).await?;
        let writer = self.link(&person, identity).await?;
        writer.enter_by_sso(&person).await
    }

    /// An address never moves a link: the provider may have given it to someone else.
    pub(super) async fn link_by_address(
        mut self,
        person: &Person,
        identity: &Identity,
    ) -> Result<Self> {
        let links = self.tx.identities(&identity.issuer).await?;
        if links.iter().any(|row| row.person_id == person.id) {
            let message = "Your address belongs to a person here who is linked to another account \
                           at the provider. If that is you, ask an admin to unlink it.";
            let refusal = Refusal::new("other_subject", Fault::of(Code::SsoFailed, message));
            let refusal = refusal.of(person).detail(&identity.subject);
            return Err(self.refuse_sign_in(refusal).await);
        }
        self.link(person, identity).await
    }

    async fn link(mut self, person: &Person, identity: &Identity) -> Result<Self> {
        let links = self.tx.identities(&identity.issuer).await?;
        if links.iter().any(|row| row.subject == identity.subject) {
            let message = "That account at the provider is linked to someone else here. Sign in \
                           there with your own.";
            let refusal = Refusal::new("subject_taken", Fault::of(Code::SsoFailed, message));
            let refusal = refusal.of(person).detail(&identity.subject);
            return Err(self.refuse_sign_in(refusal).await);
        }
        let row = IdentityRow {
            person_id: person.id.clone(),
            issuer: identity.issuer.clone(),
            subject: identity.subject.clone(),
            address: identity.address.clone(),
            is_by_password: identity.is_by_password,
            linked_at: self.now.as_microsecond(),
        };
        self.tx.add_identity(row).await?;
        // An invitation that they did not need must not open the account to their mailbox.
        self.tx
            .remove_secrets_of(PASSWORD_LINK.name, &person.id)
            .await?;
        let event = Event::new("user.sso_linked", person.reference(), json!(identity));
        self.audit(event).await?;
        Ok(self)
    }

    async fn join(mut self, identity: &Identity, profile: &Profile) -> Result<Entrance> {
        let Some(email) = profile.verified_email() else {
            return Err(self.refuse_sign_in(unverified(profile)).await);
        };
        let rules = SignInRules::load(&mut self.tx).await?;
        // A first person would use up the set-up link, and leave the site with no admin.
        if !rules.let_join(email) || self.tx.people().await?.is_empty() {
            let message = format!(
                "{} has not been invited to this site. Ask an admin for an invitation.",
                clip(email, 80)
            );
            let refusal = Refusal::new("not_invited", Fault::of(Code::SsoFailed, message));
            return Err(self.refuse_sign_in(refusal.detail(email)).await);
        }
        // People choose their names at the provider, and one could pass for a colleague's address.
        let is_plain =
            |name: &&str| !name.contains(|c: char| c == '@' || c.is_control() || is_invisible(c));
        let name = profile
            .name
            .as_deref()
            .filter(is_plain)
            .map(|name| clip(name, 200));
        let new = NewPerson {
            email,
            name: name.as_deref(),
            role: rules.join_as,
            password: None,
        };
        let row = self.engine.new_person_row(new).await?;
        let person = Person::from_row(row.clone());
        self.tx.save_person(row).await?;
        let details = json!({"email": person.email, "role": person.role, "by_domain": true});
        let event = Event::new("user.added", ActorRef::system("sso"), details);
        self.audit(event).await?;
        let writer = self.link(&person, identity).await?;
        writer.enter_by_sso(&person).await
    }

    async fn enter_by_sso(self, person: &Person) -> Result<Entrance> {
        let session = self.start_session(person, Proof::Sso).await?;
        Ok(Entrance::Session(session))
    }

    /// Whoever knew the old password may have made the link.
    pub(super) async fn drop_links_made_by_password(&mut self, person: &Person) -> Result<()> {
        let links = self.tx.identities_of(&person.id).await?;
        if !links.iter().any(|link| link.is_by_password) {
            return Ok(());
        }
        self.drop_links(person).await?;
        let details = json!({"email": person.email});
        self.audit(Event::new("user.sso_unlinked", person.reference(), details))
            .await
    }

    /// Says whether they had any.
    async fn drop_links(&mut self, person: &Person) -> Result<bool> {
        let tx = &mut self.tx;
        tx.remove_secrets_of(SSO_SESSION.name, &person.id).await?;
        tx.remove_unfinished_sign_ins_of(&person.id).await?;
        Ok(tx.remove_identities(&person.id).await? > 0)
    }
}

fn unverified(profile: &Profile) -> Refusal {
    let message = "The provider gives no verified address for you. Verify yours there or, if you \
                   can sign in here with a password, do so and link under Your account.";
    let refusal = Refusal::new("address_unverified", Fault::of(Code::SsoFailed, message));
    refusal.detail(profile.email.as_deref().unwrap_or("no address"))
}
