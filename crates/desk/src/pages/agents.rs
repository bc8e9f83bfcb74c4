use fluentcms_core::scope::Scope;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Agent, Engine, IssuedKey, Policy, Result, Role};
use maud::{Markup, html};
use serde_json::json;

use super::unknown_action;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::{text, urls, widgets};
use crate::visit::{Visit, go};

const CAPS: [(&str, &str); 4] = [
    ("items", "Items in a set"),
    ("sets", "Sets a day"),
    ("calls", "Calls a minute"),
    ("tokens", "Model tokens a day"),
];
const LIMITS: [(&str, &str); 3] = [
    ("read_only", "May only read"),
    ("no_schema", "May not change types"),
    ("no_delete", "May not delete"),
];

fn typed(policy: &Policy) -> Fields {
    let Scope {
        read_only,
        types,
        deny_fields,
        no_schema,
        no_delete,
    } = &policy.scopes;
    let caps = [
        policy.max_items,
        policy.max_sets_per_day,
        policy.max_calls_per_minute,
        policy.max_model_tokens_per_day,
    ];
    let denied: Vec<String> = deny_fields
        .iter()
        .map(|field| format!("{}.{}", field.slug, field.name))
        .collect();
    let limits = LIMITS
        .iter()
        .zip([read_only, no_schema, no_delete])
        .filter(|(_, on)| **on)
        .map(|((name, _), _)| (*name, "on".to_owned()));
    let lists = [
        ("types", types.clone().unwrap_or_default().join(", ")),
        ("denied", denied.join(", ")),
    ];
    CAPS.iter()
        .zip(caps)
        .map(|((name, _), cap)| (*name, cap.to_string()))
        .chain(limits)
        .chain(lists)
        .collect()
}

async fn policy(engine: &Engine, fields: &Fields, old: &Policy) -> Result<Policy> {
    let [slugs, denied] = ["types", "denied"].map(|name| {
        fields
            .raw(name)
            .split(',')
            .map(str::to_owned)
            .collect::<Vec<_>>()
    });
    // A denied field is held by its id. Its name may have changed, or passed to another field.
    let (kept, added): (Vec<_>, Vec<_>) = denied.into_iter().partition(|path| {
        typed(old)
            .raw("denied")
            .split(", ")
            .any(|known| known == path.trim())
    });
    let (types, mut deny_fields) = engine.scope_lists(&slugs, &added).await?;
    deny_fields.extend(
        old.scopes
            .deny_fields
            .iter()
            .filter(|field| {
                kept.iter()
                    .any(|path| path.trim() == format!("{}.{}", field.slug, field.name))
            })
            .cloned(),
    );
    let [read_only, no_schema, no_delete] = LIMITS.map(|(name, _)| fields.get(name).is_some());
    let cap = |name: &str, least: usize| {
        let cap = fields
            .number(name)
            .filter(|cap| *cap >= least)
            .map(|cap| cap as u32);
        cap.ok_or_else(|| {
            Fault::of(
                Code::ArgumentInvalid,
                format!("Give each cap as a whole number; {name} must be {least} or more."),
            )
        })
    };
    Ok(Policy {
        scopes: Scope {
            read_only,
            types,
            deny_fields,
            no_schema,
            no_delete,
        },
        max_items: cap("items", 1)?,
        max_sets_per_day: cap("sets", 1)?,
        max_calls_per_minute: cap("calls", 1)?,
        max_model_tokens_per_day: cap("tokens", 0)?,
    })
}

async fn row(engine: &Engine, agent: &Agent) -> Result<Markup> {
    let (left, policy) = (engine.remaining(agent).await?, &agent.policy);
    Ok(html! { tr {
        th scope="row" { (text::inline(&agent.name)) }
        td { @if agent.revoked_at.is_some() { span.badge.bad { "Revoked" } } @else if agent.is_active() { span.badge.good { "Until " (agent.expires_at.strftime("%-d %b %Y")) } } @else { span.badge.warn { "Expired" } } }
        td { (policy.scopes) }
        td.quiet { (i64::from(policy.max_sets_per_day) - left.sets_today) " of " (policy.max_sets_per_day) " sets, " (i64::from(policy.max_model_tokens_per_day) - left.model_tokens_today) " model tokens" }
        td { div.row {
            a.button.small href={ (urls::with("/agents", &[("edit", &agent.name)])) "#policy" } { "Limits" }
            (widgets::action("rotate", &agent.name, "New key", Some("Its present key stops working. Go on?")))
            @if agent.revoked_at.is_none() { (widgets::action("revoke", &agent.name, "Revoke", Some("Its key stops working at once. Go on?"))) }
        } }
    } })
}

async fn page(
    visit: &Visit,
    refused: Option<&Fields>,
    issued: Markup,
    faults: &[Fault],
) -> PageResult {
    visit.person.require(Role::Admin)?;
    let (agents, mut rows) = (visit.engine.agents().await?, Vec::new());
    for agent in &agents {
        rows.push(row(&visit.engine, agent).await?);
    }
    let edited = agents
        .iter()
        .find(|agent| agent.name == visit.query.raw("edit"));
    let fields = refused
        .cloned()
        .unwrap_or_else(|| typed(&edited.map(|agent| agent.policy.clone()).unwrap_or_default()));
    Ok(visit.page("Agents", html! {}, faults, html! {
        (issued)
        @if rows.is_empty() { (widgets::empty(html! { "No agent is connected. Add one below, and paste its settings into an MCP client." })) }
        @else { (widgets::table("Agents", &["Name", "Key", "Scope", "Last 24 hours", "Actions"], html! { @for row in rows { (row) } })) }
        h2 #policy { @match edited { Some(agent) => { "Limits of " (text::inline(&agent.name)) }, None => "Add an agent" } }
        form.card.padded.stack method="post" {
            div.inputs {
                @match edited { Some(agent) => input type="hidden" name="about" value=(agent.name);, None => (widgets::input(&fields, "name", "Name", "text", true)) }
                (widgets::input(&fields, "types", "Only these types, with commas", "text", false))
                (widgets::input(&fields, "denied", "Hidden fields, such as product.cost", "text", false))
            }
            div.row { @for (name, label) in LIMITS { (widgets::checkbox(name, label, fields.get(name).is_some())) } }
            div.inputs { @for (name, label) in CAPS { (widgets::input(&fields, name, label, "number", true)) } }
            div { @if edited.is_some() { button.primary name="action" value="edit" { "Save" } } @else { button.primary name="action" value="add" { "Add and show its key" } } }
        }
    }))
}

fn settings(engine: &Engine, IssuedKey { agent, key }: &IssuedKey) -> Markup {
    let url = format!("{}/mcp", engine.settings().public_url);
    let server = json!({"fluentcms": {"type": "http", "url": url, "headers": {"Authorization": format!("Bearer {key}")}}});
    html! {
        (widgets::secret(&format!("The key of {}. It is shown only now.", agent.name), key))
        (widgets::secret("For Claude Code (.mcp.json) and Cursor (.cursor/mcp.json)", &format!("{:#}", json!({"mcpServers": server}))))
        (widgets::secret("For VS Code (.vscode/mcp.json)", &format!("{:#}", json!({"servers": server}))))
    }
}

pub async fn list(visit: Visit) -> PageResult {
    page(&visit, None, html! {}, &[]).await
}

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    match perform(&visit, &fields).await {
        Ok(Some(issued)) => page(&visit, None, settings(&visit.engine, &issued), &[]).await,
        Ok(None) => Ok(go("/agents?done=saved")),
        Err(error) => {
            page(
                &visit,
                fields.get("items").map(|_| &fields),
                html! {},
                &error.into_faults(),
            )
            .await
        }
    }
}

async fn perform(
    Visit { engine, person, .. }: &Visit,
    fields: &Fields,
) -> Result<Option<IssuedKey>> {
    let (by, about) = (Some(&**person), fields.raw("about"));
    match fields.raw("action") {
        "add" => engine
            .add_agent(
                by,
                fields.raw("name"),
                policy(engine, fields, &Policy::default()).await?,
                None,
            )
            .await
            .map(Some),
        "edit" => engine
            .set_policy(
                by,
                about,
                policy(engine, fields, &engine.agent(about).await?.policy).await?,
            )
            .await
            .map(|_| None),
        "rotate" => engine.rotate_key(by, about, None).await.map(Some),
        "revoke" => engine.revoke_key(by, about).await.map(|_| None),
        _ => Err(unknown_action().into()),
    }
}
