//! What a connection may do: the least of what its sponsor chose and what an admin allows.

use fluentcms_auth::oauth::Scopes;
use fluentcms_core::scope::{in_both, is_among};

use crate::{Agent, Policy};

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Limits {
    pub policy: Policy,
    /// The only locales that may be written; `None` for all.
    pub locales: Option<Vec<String>>,
    /// Whether files may be uploaded by URL. A connection never gets this.
    pub downloads: bool,
}

impl Limits {
    /// An empty list of locales allows all.
    pub fn new(policy: Policy, locales: Vec<String>) -> Self {
        Self {
            policy,
            locales: (!locales.is_empty()).then_some(locales),
            downloads: false,
        }
    }

    pub fn of(agent: &Agent) -> Self {
        Self {
            policy: agent.policy.clone(),
            locales: agent.locales.clone(),
            downloads: agent.downloads,
        }
    }

    /// The caps are always those of `most`, since a sponsor chooses none.
    pub(super) fn within(&self, most: &Self) -> Self {
        let mut scopes = self.policy.scopes.within(&most.policy.scopes);
        let mut locales = in_both(self.locales.as_deref(), most.locales.as_deref());
        if locales.as_ref().is_some_and(Vec::is_empty) {
            scopes.read_only = true;
            locales = None;
        }
        let policy = Policy {
            scopes,
            ..most.policy.clone()
        };
        Self {
            policy,
            locales,
            downloads: false,
        }
    }

    pub(super) fn within_asked(mut self, asked: Scopes) -> Self {
        let scopes = &mut self.policy.scopes;
        scopes.read_only |= !asked.propose;
        scopes.no_delete |= !asked.delete;
        scopes.no_schema |= !asked.schema;
        self
    }

    pub(super) fn allows_no_more_than(&self, other: &Self) -> bool {
        let writes_no_more = self.policy.scopes.read_only
            || is_among(self.locales.as_deref(), other.locales.as_deref());
        writes_no_more && self.policy.scopes.allows_no_more_than(&other.policy.scopes)
    }

    pub(super) fn apply_to(self, agent: &mut Agent) {
        agent.policy = self.policy;
        agent.locales = self.locales;
    }

    /// As OAuth names them.
    pub fn scopes(&self) -> Scopes {
        let scopes = &self.policy.scopes;
        Scopes {
            propose: !scopes.read_only,
            delete: !scopes.read_only && !scopes.no_delete,
            schema: !scopes.read_only && !scopes.no_schema,
        }
    }

    /// Its scopes in a few words.
    pub fn summary(&self) -> String {
        let mut summary = self.policy.scopes.to_string();
        if let Some(codes) = &self.locales {
            summary += &format!("; writes only {}", codes.join(", "));
        }
        if self.downloads {
            summary += "; downloads from URLs";
        }
        summary
    }
}
