//! What a site requires of those who sign in, and who may join it.

use std::str::FromStr;

use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use fluentcms_store::{Db, SignInRulesRow};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Host;

use super::ways_in::ways_in;
use crate::audit::Event;
use crate::error::refuse;
use crate::secrets::{DEMO_LINK, PASSWORD_LINK, SESSION};
use crate::writer::Writer;
use crate::{ActorRef, Engine, Person, Result, Role};

const MOST_DOMAINS: usize = 50;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SignInRules {
    /// No password or link signs anybody in.
    pub sso_required: bool,
    /// Whoever has a verified address at one of these may join without an invitation.
    pub domains: Vec<String>,
    /// The role of those who join so.
    pub join_as: Role,
    pub factor_required_of: Roles,
}

/// A role, with those above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Roles {
    Nobody,
    Admins,
    Reviewers,
    Everyone,
}

impl Roles {
    pub const ALL: &[Self] = &[Self::Nobody, Self::Admins, Self::Reviewers, Self::Everyone];

    pub fn name(self) -> &'static str {
        match self {
            Self::Nobody => "nobody",
            Self::Admins => "admins",
            Self::Reviewers => "reviewers",
            Self::Everyone => "everyone",
        }
    }

    pub fn include(self, role: Role) -> bool {
        match self {
            Self::Nobody => false,
            Self::Admins => role >= Role::Admin,
            Self::Reviewers => role >= Role::Reviewer,
            Self::Everyone => true,
        }
    }
}

impl FromStr for Roles {
    type Err = &'static str;

    fn from_str(name: &str) -> std::result::Result<Self, Self::Err> {
        let named = Self::ALL.iter().find(|roles| roles.name() == name);
        named
            .copied()
            .ok_or("use nobody, admins, reviewers or everyone")
    }
}

impl SignInRules {
    pub(crate) async fn load(db: &mut Db) -> Result<Self> {
        let Some(row) = db.sign_in_rules().await? else {
            return Ok(Self {
                sso_required: false,
                domains: Vec::new(),
                join_as: Role::Author,
                factor_required_of: Roles::Nobody,
            });
        };
        Ok(Self {
            sso_required: row.sso_required,
            domains: serde_json::from_str(&row.domains)?,
            join_as: row.join_as.parse().unwrap_or(Role::Author),
            factor_required_of: row.factor_required_of.parse().unwrap_or(Roles::Everyone),
        })
    }

    fn to_row(&self) -> Result<SignInRulesRow> {
        Ok(SignInRulesRow {
            sso_required: self.sso_required,
            domains: serde_json::to_string(&self.domains)?,
            join_as: self.join_as.name().to_owned(),
            factor_required_of: self.factor_required_of.name().to_owned(),
        })
    }

    pub fn allow_passwords(&self) -> std::result::Result<(), Fault> {
        if !self.sso_required {
            return Ok(());
        }
        let message = "This site requires single sign-on, so it takes no password and has no link \
                       for one. People sign in with their company's account.";
        Err(Fault::of(Code::SsoRequired, message))
    }

    pub(super) fn let_join(&self, email: &str) -> bool {
        let domain = email.rsplit_once('@').map(|(_, domain)| domain);
        self.domains.iter().any(|listed| Some(&**listed) == domain)
    }

    fn validated(mut self) -> Result<Self> {
        if self.join_as == Role::Admin {
            let message = "Nobody can become an admin by their address alone. Let them join as an \
                           author or a reviewer.";
            return refuse(Code::ArgumentInvalid, message);
        }
        self.domains.retain(|domain| !domain.trim().is_empty());
        if self.domains.len() > MOST_DOMAINS {
            let message = format!("Give {MOST_DOMAINS} domains at most.");
            return refuse(Code::LimitExceeded, message);
        }
        for domain in &mut self.domains {
            *domain = valid_domain(domain)?;
        }
        self.domains.sort();
        self.domains.dedup();
        Ok(self)
    }
}

fn valid_domain(text: &str) -> Result<String> {
    let text = text.trim();
    let is_label = |label: &str| {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
        !label.is_empty() && label.bytes().all(is_plain)
    };
    if text.len() <= 253
        && let Ok(Host::Domain(domain)) = Host::parse(text.trim_start_matches('@'))
        && domain.contains('.')
        && domain.split('.').all(is_label)
    {
        return Ok(domain);
    }
    let message = format!(
        "{:?} is not a domain. Give the part of an address after the @, such as example.com, with \
         no wildcard.",
        clip(text, 80)
    );
    refuse(Code::ArgumentInvalid, message)
}

impl Engine {
    pub async fn sign_in_rules(&self) -> Result<SignInRules> {
        SignInRules::load(&mut self.0.store.read().await?).await
    }

    /// `change` gets the rules as they are under the lock.
    pub async fn change_sign_in_rules(
        &self,
        by: Option<&Person>,
        change: impl FnOnce(&mut SignInRules) -> Result<()>,
    ) -> Result<SignInRules> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let before = SignInRules::load(&mut writer.tx).await?;
        let mut after = before.clone();
        change(&mut after)?;
        let after = after.validated()?;
        if after == before {
            return Ok(after);
        }
        if after.sso_required && !before.sso_required {
            writer.shut_passwords(by).await?;
        }
        writer.tx.save_sign_in_rules(after.to_row()?).await?;
        writer.end_sessions_that_lack_a_factor().await?;
        let details = json!({"before": before, "after": after});
        let by = ActorRef::administrator(by);
        let event = Event::new("site.sign_in_rules_changed", by, details);
        writer.audit(event).await?;
        writer.commit().await?;
        Ok(after)
    }
}

impl Writer {
    /// For good, so that lifting the rule or a demotion brings none back.
    pub(crate) async fn end_sessions_that_lack_a_factor(&mut self) -> Result<()> {
        let roles = SignInRules::load(&mut self.tx).await?.factor_required_of;
        for ways in ways_in(&mut self.tx, None).await? {
            if roles.include(ways.person.role) && !ways.has_second_factor {
                self.tx
                    .remove_secrets_of(SESSION.name, &ways.person.id)
                    .await?;
            }
        }
        Ok(())
    }

    /// Whoever asks for it must have come in through the provider before, or nobody might get in.
    async fn shut_passwords(&mut self, by: Option<&Person>) -> Result<()> {
        let issuer = self.engine.provider()?.issuer();
        let everyone = ways_in(&mut self.tx, Some(issuer)).await?;
        let has_way_in = everyone.iter().any(|ways| {
            let is_asking = by.is_none_or(|by| by.id == ways.person.id);
            is_asking && ways.person.is(Role::Admin) && ways.linked_at.is_some()
        });
        if !has_way_in {
            let message = "Only an admin who has used single sign-on here can require it, so that \
                           the site cannot be locked. Sign in with it first.";
            return refuse(Code::LastAdmin, message);
        }
        for kind in [SESSION, PASSWORD_LINK, DEMO_LINK] {
            self.tx.remove_every_secret(kind.name).await?;
        }
        // Their assistants would outlast their own way in.
        let by = ActorRef::administrator(by);
        for ways in everyone.iter().filter(|ways| ways.linked_at.is_none()) {
            let cause = "Single sign-on is now required, and its sponsor has not used it.";
            self.end_connections_of(&ways.person, &by, cause).await?;
        }
        Ok(())
    }
}
