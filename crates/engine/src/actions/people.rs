//! Adding people, and changing their accounts.

use fluentcms_core::fault::clip;
use fluentcms_core::scope::Area;
use fluentcms_core::{Code, Fault};
use fluentcms_store::{Db, PersonRow, SiteRow};
use serde_json::json;

use super::AreaChoice;
use super::sign_in::ways_in;
use crate::audit::Event;
use crate::error::{refuse, required_text};
use crate::stored::encode_area;
use crate::writer::Writer;
use crate::{ActorRef, Engine, Person, Result, Role, new_id, now};

pub struct NewPerson<'a> {
    pub email: &'a str,
    /// The address, if absent.
    pub name: Option<&'a str>,
    pub role: Role,
    pub password: Option<&'a str>,
}

impl Engine {
    pub async fn add_person(&self, by: Option<&Person>, new: NewPerson<'_>) -> Result<Person> {
        self.add_person_in(by, new, &AreaChoice::default()).await
    }

    /// The same, with the area in which they may write and approve.
    pub async fn add_person_in(
        &self,
        by: Option<&Person>,
        new: NewPerson<'_>,
        area: &AreaChoice,
    ) -> Result<Person> {
        let role = new.role;
        let mut row = self.new_person_row(new).await?;
        let mut writer = self.writer_as(by, Role::Admin).await?;
        row.area = encode_area(&writer.chosen_area(area, role, Area::EVERYWHERE).await?);
        let person = writer.add_person(by, row).await?;
        writer.commit().await?;
        Ok(person)
    }

    pub(super) async fn new_person_row(&self, new: NewPerson<'_>) -> Result<PersonRow> {
        let email = valid_email(new.email)?;
        let name = required_text("name", new.name.unwrap_or(&email), 254)?;
        let password_hash = match new.password {
            Some(password) => Some(self.0.passwords.hash(password).await?),
            None => None,
        };
        Ok(PersonRow {
            id: new_id(),
            email,
            name,
            role: new.role.name().to_owned(),
            password_hash,
            disabled_at: None,
            created_at: now().as_microsecond(),
            area: None,
        })
    }

    /// Whoever becomes an admin loses their area.
    pub async fn set_role(&self, by: Option<&Person>, email: &str, role: Role) -> Result<Person> {
        self.edit_person(by, email, Some(role), &AreaChoice::default())
            .await
    }

    /// Changes their role, their area, or both at once.
    pub async fn edit_person(
        &self,
        by: Option<&Person>,
        email: &str,
        role: Option<Role>,
        choice: &AreaChoice,
    ) -> Result<Person> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let mut row = person_row(&mut writer.tx, email).await?;
        let earlier = Person::from_row(row.clone());
        let event = role.map(|_| "user.role_changed");
        let role = role.unwrap_or(earlier.role);
        let area = writer.chosen_area(choice, role, &earlier.area).await?;
        row.role = role.name().to_owned();
        row.area = encode_area(&area).filter(|_| role != Role::Admin);
        writer
            .amend_person(by, &earlier, row, event, Heir::Any)
            .await
    }

    /// Disabling a person also ends their sessions and links.
    pub async fn set_disabled(
        &self,
        by: Option<&Person>,
        email: &str,
        disabled: bool,
    ) -> Result<Person> {
        let event = if disabled {
            "user.disabled"
        } else {
            "user.enabled"
        };
        self.amend_person(by, email, event, Heir::Any, |row| {
            row.disabled_at = disabled.then(|| now().as_microsecond())
        })
        .await
    }

    /// An admin takes this role or, with none, disables themselves. It is refused unless another
    /// admin can sign in.
    pub async fn step_down(&self, admin: &Person, role: Option<Role>) -> Result<Person> {
        let event = match role {
            Some(_) => "user.role_changed",
            None => "user.disabled",
        };
        let amend = |row: &mut PersonRow| match role {
            Some(role) => row.role = role.name().to_owned(),
            None => row.disabled_at = Some(now().as_microsecond()),
        };
        self.amend_person(Some(admin), &admin.email, event, Heir::WithWayIn, amend)
            .await
    }

    async fn amend_person(
        &self,
        by: Option<&Person>,
        email: &str,
        event: &'static str,
        heir: Heir,
        amend: impl FnOnce(&mut PersonRow),
    ) -> Result<Person> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let mut row = person_row(&mut writer.tx, email).await?;
        let earlier = Person::from_row(row.clone());
        amend(&mut row);
        writer
            .amend_person(by, &earlier, row, Some(event), heir)
            .await
    }

    pub async fn people(&self) -> Result<Vec<Person>> {
        Person::all(&mut self.0.store.read().await?).await
    }

    /// The person with this address or, with none given, the site's only person.
    pub async fn person(&self, email: Option<&str>) -> Result<Person> {
        if let Some(email) = email {
            let row = person_row(&mut self.0.store.read().await?, email).await?;
            let person = Person::from_row(row);
            person.require(Role::Author)?;
            return Ok(person);
        }
        let mut people = self.people().await?;
        people.retain(|person| person.is(Role::Author));
        let Some(person) = people.pop() else {
            return refuse(Code::PersonRequired, "This site has no people yet.");
        };
        if !people.is_empty() {
            let message = "This site has several people. Say who acts.";
            return refuse(Code::PersonRequired, message);
        }
        Ok(person)
    }

    /// Marks an empty site as the demo, and says whether it was empty. A site with other content is
    /// refused.
    pub async fn claim_for_demo(&self) -> Result<bool> {
        let mut writer = self.writer().await?;
        let site = writer.tx.site().await?;
        if site.demo {
            return Ok(false);
        }
        if !writer.is_empty().await? {
            return refuse(
                Code::SiteNotEmpty,
                "This database holds another site than the demo.",
            );
        }
        writer.tx.save_site(&SiteRow { demo: true, ..site }).await?;
        writer.commit().await?;
        Ok(true)
    }
}

/// The admin who must be left.
#[derive(Clone, Copy, PartialEq)]
enum Heir {
    Any,
    WithWayIn,
}

async fn require_admin(db: &mut Db, heir: Heir, issuer: Option<&str>) -> Result<()> {
    let mut admins = ways_in(db, issuer).await?;
    admins.retain(|ways| ways.person.is(Role::Admin));
    if admins.is_empty() {
        let message = "This is the only admin. Make someone else an admin first.";
        return refuse(Code::LastAdmin, message);
    }
    if heir == Heir::WithWayIn && !admins.iter().any(|admin| admin.can_sign_in) {
        let message = "No other admin has signed in yet, so nobody could manage the site. Wait \
                       until one has used their invitation.";
        return refuse(Code::LastAdmin, message);
    }
    Ok(())
}

fn valid_email(email: &str) -> Result<String> {
    let email = email.trim().to_lowercase();
    let has_parts = email
        .split_once('@')
        .is_some_and(|(local, host)| !local.is_empty() && !host.is_empty() && !host.contains('@'));
    if has_parts
        && email.len() <= 254
        && !email.contains(|c: char| c.is_whitespace() || c.is_control())
    {
        return Ok(email);
    }
    let message = format!(
        "{:?} is not an email address. Give one such as editor@example.com.",
        clip(&email, 80)
    );
    Err(Fault::of(Code::ArgumentInvalid, message).at("email").into())
}

pub(crate) async fn person_row(db: &mut Db, email: &str) -> Result<PersonRow> {
    let wanted = email.trim().to_lowercase();
    let people = db.people().await?;
    let Some(row) = people.into_iter().find(|row| row.email == wanted) else {
        let message = format!("Nobody here has the address {}.", clip(email, 80));
        return refuse(Code::PersonNotFound, message);
    };
    Ok(row)
}

impl Writer {
    /// Stores the row with what follows from it, and commits.
    async fn amend_person(
        mut self,
        by: Option<&Person>,
        earlier: &Person,
        row: PersonRow,
        event: Option<&'static str>,
        heir: Heir,
    ) -> Result<Person> {
        let person = Person::from_row(row.clone());
        self.tx.save_person(row).await?;
        if earlier.is(Role::Admin) {
            require_admin(&mut self.tx, heir, self.engine.sso_issuer()).await?;
        }
        if person.disabled_at.is_some() {
            self.end_access(&person.id).await?;
        }
        let by = ActorRef::administrator(by);
        if let Some(event) = event {
            let details =
                json!({"email": person.email, "role": person.role, "role_before": earlier.role});
            self.audit(Event::new(event, by.clone(), details)).await?;
        }
        let has_other_area = person.area != earlier.area;
        if has_other_area {
            let details =
                json!({"email": person.email, "area": person.area, "area_before": earlier.area});
            self.audit(Event::new("user.area_changed", by.clone(), details))
                .await?;
        }
        self.end_barred_connections(&by).await?;
        self.end_sessions_that_lack_a_factor().await?;
        if !person.is(Role::Reviewer) || has_other_area {
            self.lapse_approvals_everywhere(&by).await?;
        }
        self.commit().await?;
        Ok(person)
    }

    pub(super) async fn add_person(
        &mut self,
        by: Option<&Person>,
        row: PersonRow,
    ) -> Result<Person> {
        let people = self.tx.people().await?;
        if people.iter().any(|person| person.email == row.email) {
            let email = &row.email;
            let message = format!("{email} is on this site already. Give another address.");
            return Err(Fault::of(Code::EmailTaken, message).at("email").into());
        }
        let person = Person::from_row(row.clone());
        self.tx.save_person(row).await?;
        let mut details = json!({"email": person.email, "role": person.role});
        if !person.area.is_everywhere() {
            details["area"] = json!(person.area);
        }
        let event = Event::new("user.added", ActorRef::administrator(by), details);
        self.audit(event).await?;
        Ok(person)
    }
}
