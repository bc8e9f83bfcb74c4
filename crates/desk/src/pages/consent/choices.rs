//! The inputs with which a person narrows what their assistant may do.

use fluentcms_core::hidden::REDIRECT;
use fluentcms_core::scope::Scope;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::{Agent, ConsentRequest, Limits, Policy, Result};
use maud::{Markup, html};

use crate::fields::Fields;
use crate::show::{text, widgets};
use crate::visit::Visit;

const PROPOSE: &str = "propose";
const DELETE: &str = "delete";
const SCHEMA: &str = "schema";
const TYPE: &str = "type.";
const LOCALE: &str = "locale.";
const DENIED: &str = "denied";

/// What the form shows at first. A client that was connected before starts as it was, so that
/// connecting it again widens nothing unnoticed.
pub fn offered(request: &ConsentRequest) -> Fields {
    let earlier = request.earlier.as_ref().and_then(Agent::client);
    let agreed = earlier.map(|client| &client.agreed);
    let scopes = agreed.unwrap_or(&request.most).scopes();
    let mut fields = Fields::default();
    for (name, is_held) in [
        (PROPOSE, scopes.propose),
        (DELETE, scopes.delete),
        (SCHEMA, scopes.schema),
    ] {
        if is_held {
            fields.insert(name, "on");
        }
    }
    if let Some(agreed) = agreed {
        let scope = &agreed.policy.scopes;
        for slug in scope.types.iter().flatten() {
            fields.insert(&format!("{TYPE}{slug}"), "on");
        }
        for code in agreed.locales.iter().flatten() {
            fields.insert(&format!("{LOCALE}{code}"), "on");
        }
        fields.insert(DENIED, &denied_paths(scope));
    }
    fields
}

pub async fn render(visit: &Visit, request: &ConsentRequest, typed: &Fields) -> Result<Markup> {
    let site = visit.engine.published().await?;
    let most = &request.most;
    let allowed = most.scopes();
    let scope = &most.policy.scopes;
    let locales = locales(&site, most);
    let asks_locales = allowed.propose && (locales.len() > 1 || !typed.under(LOCALE).is_empty());
    let checkbox = |name: &str, label: &str| widgets::checkbox(name, label, typed.has(name));
    let is_narrowed =
        typed.has(DENIED) || !typed.under(TYPE).is_empty() || !typed.under(LOCALE).is_empty();
    Ok(html! {
        fieldset {
            legend { "It may" }
            label.check {
                input type="checkbox" checked disabled;
                " Read " (readable(scope))
            }
            @if allowed.propose { (checkbox(PROPOSE, "Propose changes for review")) }
            @if allowed.delete { (checkbox(DELETE, "Among them, deletions and moves")) }
            @if allowed.schema { (checkbox(SCHEMA, "Among them, types and settings")) }
            @if allowed.propose && !visit.person.area.is_everywhere() {
                p.quiet { "It writes only in your area: " (visit.person.area) "." }
            }
            @if allowed.propose && let Some(codes) = &most.locales {
                p.quiet { "An admin lets it write only in " (codes.join(", ")) "." }
            }
        }
        details open[is_narrowed] {
            summary { "Narrow it further" }
            div.stack {
                (list("Only these types, if you tick any", TYPE, types(&site, scope), typed))
                @if asks_locales {
                    (list("Only these locales to write, if any", LOCALE, locales, typed))
                }
                (widgets::input(typed, DENIED, "Hidden fields, such as product.cost", "text", false))
            }
        }
    })
}

/// What is ticked stays though it is no longer on offer, since a list with no tick allows all.
fn list(legend: &str, prefix: &str, mut options: Vec<(String, String)>, typed: &Fields) -> Markup {
    for ticked in typed.under(prefix).into_keys() {
        if options.iter().all(|(value, _)| value != ticked) {
            options.push((ticked.to_owned(), format!("{ticked} (not available now)")));
        }
    }
    html! {
        fieldset {
            legend { (legend) }
            @for (value, label) in &options {
                @let name = format!("{prefix}{value}");
                (widgets::checkbox(&name, &text::flat(label), typed.has(&name)))
            }
        }
    }
}

pub async fn read(visit: &Visit, sent: &Fields) -> Result<Limits> {
    let ticked =
        |prefix| -> Vec<String> { sent.under(prefix).into_keys().map(Into::into).collect() };
    let paths: Vec<String> = sent.raw(DENIED).split(',').map(str::to_owned).collect();
    let (types, deny_fields) = visit.engine.scope_lists(&ticked(TYPE), &paths).await?;
    let scopes = Scope {
        read_only: !sent.has(PROPOSE),
        types,
        deny_fields,
        no_schema: !sent.has(SCHEMA),
        no_delete: !sent.has(DELETE),
    };
    let policy = Policy {
        scopes,
        ..Policy::default()
    };
    Ok(Limits::new(policy, ticked(LOCALE)))
}

fn readable(scope: &Scope) -> String {
    let what = match &scope.types {
        Some(slugs) => slugs.join(", "),
        None => "everything".to_owned(),
    };
    if scope.deny_fields.is_empty() {
        return format!("{what}, with drafts and private fields");
    }
    let hidden = denied_paths(scope);
    format!("{what}, with drafts and private fields, but not {hidden}")
}

fn denied_paths(scope: &Scope) -> String {
    let fields = scope.deny_fields.iter();
    let paths: Vec<String> = fields
        .map(|it| format!("{}.{}", it.slug, it.name))
        .collect();
    paths.join(", ")
}

/// Slugs with their names.
fn types(site: &Snapshot, scope: &Scope) -> Vec<(String, String)> {
    let mut types = Vec::new();
    for collection in site.collections() {
        let content_type = &collection.content_type;
        types.push((content_type.slug.to_string(), content_type.name.clone()));
    }
    types.push(("media".to_owned(), "Changing media files".to_owned()));
    types.push((REDIRECT.to_owned(), "Redirects".to_owned()));
    if let Some(allowed) = &scope.types {
        types.retain(|(slug, _)| allowed.contains(slug));
    }
    types
}

fn locales(site: &Snapshot, most: &Limits) -> Vec<(String, String)> {
    let mut locales = Vec::new();
    for locale in site.locales().all() {
        let code = locale.code().to_owned();
        if most
            .locales
            .as_ref()
            .is_none_or(|codes| codes.contains(&code))
        {
            locales.push((code.clone(), code));
        }
    }
    locales
}
