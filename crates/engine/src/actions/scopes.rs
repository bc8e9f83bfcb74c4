//! An agent's scopes and caps: reading them as an administrator writes them, and changing them.

use fluentcms_core::fault::{child_path, clip};
use fluentcms_core::hidden::REDIRECT;
use fluentcms_core::item::ItemId;
use fluentcms_core::proposal::Proposal;
use fluentcms_core::schema::is_slug;
use fluentcms_core::scope::DeniedField;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use fluentcms_store::Db;
use serde_json::{Map, Value, json};

use super::agents::find_key_holder;
use crate::asking::refuse_downloads;
use crate::audit::Event;
use crate::error::refuse;
use crate::reads::type_not_found;
use crate::type_chain::CurrentTypes;
use crate::writer::Writer;
use crate::{ActorRef, Agent, ConnectionRules, Engine, Limits, Person, Policy, Result, Role};

impl Engine {
    /// Changes an agent's scopes and caps. Running servers follow at once.
    pub async fn set_policy(
        &self,
        by: Option<&Person>,
        name: &str,
        policy: Policy,
    ) -> Result<Agent> {
        self.set_policy_in(by, name, policy, None, None).await
    }

    /// The same, with the only locales that it may write, which are all if the list is empty, and
    /// whether it may upload by URL. `None` leaves either as it is.
    pub async fn set_policy_in(
        &self,
        by: Option<&Person>,
        name: &str,
        policy: Policy,
        locales: Option<&[String]>,
        downloads: Option<bool>,
    ) -> Result<Agent> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let earlier = find_key_holder(&mut writer.tx, name).await?;
        let mut agent = Agent {
            policy,
            downloads: downloads.unwrap_or(earlier.downloads),
            ..earlier.clone()
        };
        refuse_downloads(&agent)?;
        if let Some(codes) = locales {
            agent.locales = self
                .known_locales(&mut writer.tx, codes, earlier.locales())
                .await?;
        }
        if !earlier.policy.scopes.deny_fields.is_empty() {
            let site = self.catch_up(&mut writer.tx).await?;
            let scopes = &mut agent.policy.scopes;
            scopes.keep_former_names(&earlier.policy.scopes, &site);
        }
        writer.tx.save_agent(agent.to_row()?).await?;
        let earlier = self.as_shown(&mut writer.tx, earlier).await?;
        let agent = self.as_shown(&mut writer.tx, agent).await?;
        let event = edited(ActorRef::administrator(by), &earlier, &agent);
        writer.audit(event).await?;
        writer.commit().await?;
        Ok(agent)
    }

    /// In the settings' spelling. A removed locale stays on a list, which must still be possible to
    /// save.
    pub(crate) async fn known_locales(
        &self,
        db: &mut Db,
        codes: &[String],
        earlier: Option<&[String]>,
    ) -> Result<Option<Vec<String>>> {
        let mut known = Vec::new();
        for code in given(codes) {
            let mut code = code.to_owned();
            if !earlier.unwrap_or_default().contains(&code) {
                let site = self.catch_up(db).await?;
                let locale = site
                    .locales()
                    .known(&code)
                    .map_err(|fault| fault.at("locales"))?;
                code = locale.code().to_owned();
            }
            if !known.contains(&code) {
                known.push(code);
            }
        }
        Ok((!known.is_empty()).then_some(known))
    }

    /// The agent with its denied fields under their present names.
    pub(super) async fn as_shown(&self, db: &mut Db, mut agent: Agent) -> Result<Agent> {
        if !agent.policy.scopes.deny_fields.is_empty() {
            let site = self.catch_up(db).await?;
            agent.policy.scopes = agent.policy.scopes.as_named_in(&site);
        }
        Ok(agent)
    }

    /// Reads the lists of a scope as an administrator writes them: type slugs, and fields as
    /// `type.field`.
    pub async fn scope_lists(
        &self,
        slugs: &[String],
        fields: &[String],
    ) -> Result<(Option<Vec<String>>, Vec<DeniedField>)> {
        let slugs: Vec<String> = given(slugs).map(str::to_owned).collect();
        if let Some(bad) = slugs
            .iter()
            .find(|slug| !is_slug(slug) && *slug != REDIRECT)
        {
            let message = format!(
                "`{}` cannot be a type's slug. Give slugs such as product,page.",
                clip(bad, 80)
            );
            return refuse(Code::SlugInvalid, message);
        }
        let mut db = self.0.store.read().await?;
        let site = self.catch_up(&mut db).await?;
        let types = self.current_types(&mut db, &site, None).await?;
        let mut denied = Vec::new();
        for path in given(fields) {
            let (slug, name) = path.split_once('.').unwrap_or((path, ""));
            let field = match present_field(slug, name, &site, &types) {
                Ok(field) => field,
                // A removed field stays on a list, which must still be possible to save.
                Err(fault) => removed_field(&mut db, slug, name).await?.ok_or(fault)?,
            };
            denied.push(field);
        }
        let types = if slugs.is_empty() { None } else { Some(slugs) };
        Ok((types, denied))
    }
}

impl Writer {
    /// Keeps every denial in force through a publish that revises types.
    pub(super) async fn follow_denied_fields(&mut self, proposal: &Proposal) -> Result<()> {
        let revises_types = proposal
            .effects
            .iter()
            .any(|effect| matches!(effect.item, ItemId::Schema(_)));
        if !revises_types {
            return Ok(());
        }
        self.follow_fields_denied_to_connections(proposal).await?;
        for mut agent in Agent::all(&mut self.tx).await? {
            let earlier = agent.clone();
            let scopes = &mut agent.policy.scopes;
            let mut has_changed = scopes.follow(&proposal.before, &proposal.after);
            if let Some(client) = &mut agent.client {
                let agreed = &mut client.agreed.policy.scopes;
                has_changed |= agreed.follow(&proposal.before, &proposal.after);
            }
            if has_changed {
                self.tx.save_agent(agent.to_row()?).await?;
                let event = edited(ActorRef::system("scopes"), &earlier, &agent);
                self.audit(event).await?;
            }
        }
        Ok(())
    }
}

pub(super) fn given(list: &[String]) -> impl Iterator<Item = &str> {
    list.iter()
        .map(|text| text.trim())
        .filter(|text| !text.is_empty())
}

fn present_field(
    slug: &str,
    name: &str,
    site: &Snapshot,
    types: &CurrentTypes,
) -> std::result::Result<DeniedField, Fault> {
    let Some(current) = types.get(slug).and_then(|current| current.version.schema()) else {
        return Err(type_not_found(slug, types));
    };
    let published_type = site.content_type(slug);
    let field = match published_type.and_then(|published| published.field(name)) {
        Some(published) => published,
        None => current.known_field(name)?,
    };
    Ok(DeniedField {
        slug: slug.to_owned(),
        id: field.id.clone(),
        name: field.name.clone(),
    })
}

async fn removed_field(db: &mut Db, slug: &str, name: &str) -> Result<Option<DeniedField>> {
    let mut policies = vec![ConnectionRules::load(db).await?.most.policy];
    for agent in Agent::all(db).await? {
        policies.push(agent.policy);
        policies.extend(agent.client.map(|client| client.agreed.policy));
    }
    let mut denials = policies.into_iter().flat_map(|it| it.scopes.deny_fields);
    Ok(denials.find(|denial| denial.slug == slug && denial.name == name))
}

/// Its policy, with its locales and its right to download among its scopes.
pub(crate) fn audited_policy(limits: &Limits) -> Value {
    let mut policy = json!(limits.policy);
    if let Some(codes) = &limits.locales {
        policy["scopes"]["locales"] = json!(codes);
    }
    if limits.downloads {
        policy["scopes"]["downloads"] = json!(true);
    }
    policy
}

pub(crate) fn edited(by: ActorRef, earlier: &Agent, agent: &Agent) -> Event {
    let policy = audited_policy(&Limits::of(agent));
    let mut changes = Map::new();
    compare("", &in_full(earlier), &in_full(agent), &mut changes);
    let details = json!({"agent": agent.name, "changes": changes, "policy": policy});
    Event::new("agent.edited", by, details)
}

/// Its audited policy, with the scopes that are left out of that while they are not set.
fn in_full(agent: &Agent) -> Value {
    let mut policy = audited_policy(&Limits::of(agent));
    policy["scopes"]["locales"] = json!(agent.locales());
    policy["scopes"]["downloads"] = json!(agent.downloads);
    policy
}

fn compare(path: &str, before: &Value, after: &Value, changes: &mut Map<String, Value>) {
    if let Value::Object(members) = after {
        for (name, member) in members {
            compare(&child_path(path, name), &before[name], member, changes);
        }
    } else if before != after {
        changes.insert(path.to_owned(), json!({"before": before, "after": after}));
    }
}
