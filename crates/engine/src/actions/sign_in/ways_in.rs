//! How each person can sign in.

use std::collections::HashMap;

use fluentcms_core::Code;
use fluentcms_store::Db;
use jiff::Timestamp;
use serde::Serialize;

use super::SignInRules;
use crate::error::refuse;
use crate::{Engine, Person, Result, time_of};

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WaysIn {
    #[serde(flatten)]
    pub person: Person,
    /// When they were linked to this process's provider.
    pub linked_at: Option<Timestamp>,
    /// The address that the provider gave then, verified or not.
    pub linked_as: Option<String>,
    pub has_second_factor: bool,
    pub recovery_codes_left: usize,
    /// With no invitation or reset, under the site's rules.
    pub can_sign_in: bool,
}

impl Engine {
    pub async fn ways_in(&self) -> Result<Vec<WaysIn>> {
        ways_in(&mut self.0.store.read().await?, self.sso_issuer()).await
    }

    pub async fn ways_in_of(&self, person: &Person) -> Result<WaysIn> {
        let mut everyone = self.ways_in().await?.into_iter();
        match everyone.find(|ways| ways.person.id == person.id) {
            Some(ways) => Ok(ways),
            None => refuse(Code::PersonNotFound, "This person is not on this site."),
        }
    }
}

pub(crate) async fn ways_in(db: &mut Db, issuer: Option<&str>) -> Result<Vec<WaysIn>> {
    let rules = SignInRules::load(db).await?;
    let mut links = HashMap::new();
    if let Some(issuer) = issuer {
        for identity in db.identities(issuer).await? {
            links.insert(identity.person_id.clone(), identity);
        }
    }
    let mut codes_left = HashMap::new();
    for factor in db.second_factors().await? {
        let hashes: Vec<String> = serde_json::from_str(&factor.recovery_hashes)?;
        codes_left.insert(factor.person_id, hashes.len());
    }
    let mut everyone = Vec::new();
    for row in db.people().await? {
        let person = Person::from_row(row);
        let link = links.remove(&person.id);
        let linked_at = link.as_ref().map(|link| time_of(link.linked_at));
        let recovery_codes_left = codes_left.get(&person.id).copied();
        let has_way = linked_at.is_some() || (person.has_password && !rules.sso_required);
        everyone.push(WaysIn {
            linked_at,
            linked_as: link.and_then(|link| link.address),
            has_second_factor: recovery_codes_left.is_some(),
            recovery_codes_left: recovery_codes_left.unwrap_or(0),
            can_sign_in: has_way && person.disabled_at.is_none(),
            person,
        });
    }
    Ok(everyone)
}
