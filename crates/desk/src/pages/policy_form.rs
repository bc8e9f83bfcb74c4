//! The inputs for an agent's scopes and caps.

use fluentcms_core::fault::{clip, suggest};
use fluentcms_core::hidden::REDIRECT;
use fluentcms_core::scope::{DeniedField, Scope};
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Agent, Limits, Policy, Result};
use maud::{Markup, html};

use crate::fields::Fields;
use crate::show::widgets;
use crate::visit::Visit;

const CAPS: [(&str, &str); 4] = [
    ("items", "Items in a set"),
    ("sets", "Sets a day"),
    ("calls", "Calls a minute"),
    ("tokens", "Model tokens a day"),
];
const RESTRICTIONS: [(&str, &str); 3] = [
    ("read_only", "May only read"),
    ("no_schema", "May not change types"),
    ("no_delete", "May not delete"),
];

const LISTS: [&str; 3] = ["types", "denied", LOCALES];
const LOCALES: &str = "locales";
const LOCALES_LABEL: &str = "Writes only these locales, with commas";
/// Only an agent with a key has this input.
pub const DOWNLOADS: &str = "downloads";
const SHOWN: &str = "shown";

pub const OVERTAKEN: &str = "Someone has changed these limits since you opened them. The form now \
                             holds your changes on top of theirs. Check it, and save again.";
const FUTURE_TYPES: &str = "Allow types that do not exist yet";

/// `identity` is what says which agent it is.
pub fn render(visit: &Visit, identity: Markup, typed: &Fields) -> Markup {
    html! {
        (identity)
        div.inputs {
            (widgets::input(typed, "types", "Only these types, with commas", "text", false))
            (widgets::input(typed, "denied", "Hidden fields, such as product.cost", "text", false))
            @if visit.has_translations || typed.has(LOCALES) {
                (widgets::input(typed, LOCALES, LOCALES_LABEL, "text", false))
            }
        }
        div.row {
            @for (name, label) in RESTRICTIONS { (widgets::checkbox(name, label, typed.has(name))) }
            // Only a form that has been refused offers this.
            @if typed.has("action") && typed.has("types") {
                (widgets::checkbox("future_types", FUTURE_TYPES, typed.has("future_types")))
            }
        }
        div.inputs {
            @for (name, label) in CAPS { (widgets::input(typed, name, label, "number", true)) }
        }
    }
}

pub fn downloads_input(typed: &Fields) -> Markup {
    html! {
        div.field {
            (widgets::checkbox(DOWNLOADS, "May upload files by URL", typed.has(DOWNLOADS)))
            span.quiet {
                "The server then fetches addresses that the agent chooses. An address can carry "
                "out anything that the agent can read, before anyone reviews it."
            }
        }
    }
}

/// What the form shows for an agent.
pub fn of_agent(agent: &Agent) -> Fields {
    of_limits(&Limits::of(agent))
}

pub fn of_limits(limits: &Limits) -> Fields {
    let mut fields = typed(&limits.policy);
    if let Some(codes) = &limits.locales {
        fields.insert(LOCALES, &codes.join(", "));
    }
    if limits.downloads {
        fields.insert(DOWNLOADS, "on");
    }
    fields
}

/// Absent if the form had no such input, which leaves the agent's as they are.
pub fn locales(sent: &Fields) -> Option<Vec<String>> {
    let has_input = sent.all().any(|(name, _)| name == LOCALES);
    has_input.then(|| read_list(sent, LOCALES))
}

/// What the form shows for a policy.
pub fn typed(policy: &Policy) -> Fields {
    let scopes = &policy.scopes;
    let mut fields = Fields::default();
    fields.insert("items", &policy.max_items.to_string());
    fields.insert("sets", &policy.max_sets_per_day.to_string());
    fields.insert("calls", &policy.max_calls_per_minute.to_string());
    fields.insert("tokens", &policy.max_model_tokens_per_day.to_string());
    for (name, is_on) in [
        ("read_only", scopes.read_only),
        ("no_schema", scopes.no_schema),
        ("no_delete", scopes.no_delete),
    ] {
        if is_on {
            fields.insert(name, "on");
        }
    }
    if let Some(slugs) = &scopes.types {
        fields.insert("types", &slugs.join(", "));
    }
    let denied: Vec<String> = scopes.deny_fields.iter().map(path_of).collect();
    fields.insert("denied", &denied.join(", "));
    fields
}

/// Tells the server which policy the page showed.
pub fn mark(stored: &Fields) -> Markup {
    html! { input type="hidden" name=(SHOWN) value=(stored.encode()); }
}

/// If the policy is no longer what the form showed: the form's changes, laid over it as it is now.
/// `others` are the form's inputs besides those of the policy.
pub fn overtaken(sent: &Fields, stored: Fields, others: &[&str]) -> Option<Fields> {
    let shown = Fields::parse(sent.get(SHOWN)?.as_bytes());
    let mut merged = stored;
    if merged.all().eq(shown.all()) {
        return None;
    }
    let labelled = CAPS.iter().chain(&RESTRICTIONS).map(|(name, _)| *name);
    for name in labelled.chain(LISTS).chain(others.iter().copied()) {
        if sent.get(name) != shown.get(name) {
            merged.insert(name, sent.raw(name));
        }
    }
    Some(merged)
}

/// The policy that was typed, in place of `old`.
pub async fn read(visit: &Visit, fields: &Fields, old: &Policy) -> Result<Policy> {
    Ok(Policy {
        scopes: read_scopes(visit, fields, &old.scopes).await?,
        max_items: read_cap(fields, "items", 1)?,
        max_sets_per_day: read_cap(fields, "sets", 1)?,
        max_calls_per_minute: read_cap(fields, "calls", 1)?,
        max_model_tokens_per_day: read_cap(fields, "tokens", 0)?,
    })
}

async fn read_scopes(visit: &Visit, fields: &Fields, old: &Scope) -> Result<Scope> {
    let slugs = read_list(fields, "types");
    let mut paths = read_list(fields, "denied");
    // A denied field is held by its id. Its name may have changed, or passed to another field.
    let kept: Vec<DeniedField> = old
        .deny_fields
        .iter()
        .filter(|field| paths.iter().any(|path| path.trim() == path_of(field)))
        .cloned()
        .collect();
    paths.retain(|path| kept.iter().all(|field| path.trim() != path_of(field)));
    let (types, mut deny_fields) = visit.engine.scope_lists(&slugs, &paths).await?;
    if !fields.has("future_types") {
        refuse_unknown_types(visit, types.as_deref().unwrap_or_default(), old).await?;
    }
    deny_fields.extend(kept);
    Ok(Scope {
        read_only: fields.has("read_only"),
        types,
        deny_fields,
        no_schema: fields.has("no_schema"),
        no_delete: fields.has("no_delete"),
    })
}

/// One that the agent has already may stay, so that the rest of its form can be saved.
async fn refuse_unknown_types(visit: &Visit, slugs: &[String], old: &Scope) -> Result<()> {
    let known = visit.engine.content_types(&visit.actor).await?;
    for slug in slugs {
        let is_kept = old.types.iter().flatten().any(|kept| kept == slug);
        if is_kept || slug == REDIRECT || known.contains_key(slug.as_str()) {
            continue;
        }
        let advice = suggest(slug, known.keys().map(|slug| &**slug));
        let message = format!(
            "There is no type `{}`. {advice} If the agent is to create it, tick “{FUTURE_TYPES}”.",
            clip(slug, 80)
        );
        return Err(Fault::of(Code::ArgumentInvalid, message).into());
    }
    Ok(())
}

fn read_list(fields: &Fields, name: &str) -> Vec<String> {
    fields.raw(name).split(',').map(str::to_owned).collect()
}

fn read_cap(fields: &Fields, name: &str, least: u32) -> Result<u32> {
    if let Some(cap) = fields.number(name)
        && cap >= least
    {
        return Ok(cap);
    }
    let cap = CAPS.iter().find(|(known, _)| *known == name);
    let label = cap.map_or(name, |(_, label)| label);
    let message = format!("“{label}” must be a whole number of {least} or more.");
    Err(Fault::of(Code::ArgumentInvalid, message).into())
}

fn path_of(field: &DeniedField) -> String {
    format!("{}.{}", field.slug, field.name)
}
