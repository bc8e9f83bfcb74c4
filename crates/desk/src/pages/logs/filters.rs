//! The filters of both logs: their forms, and what those ask for.

use fluentcms_core::fault::clip;
use fluentcms_core::item::ItemId;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{ActorKind, ActorRef, AuditSearch, CallSearch, Error, LogChoices};
use maud::{Markup, html};

use crate::show::{text, urls, widgets};
use crate::visit::Visit;

const OUTCOMES: [(&str, &str); 3] = [("", "Any"), ("done", "Done"), ("refused", "Refused")];

pub fn audit_form(visit: &Visit, choices: &LogChoices) -> Markup {
    let query = &visit.query;
    html! {
        form.log-filter role="search" aria-label="Events" {
            @if let Some(view) = query.get("view") { input type="hidden" name="view" value=(view); }
            (name_choice(visit, "event", "Event", choices))
            (actor_choice(visit, choices))
            label.field {
                span { "Set or item" }
                input name="about" value=(query.raw("about")) placeholder="page/home" dir="auto";
            }
            (widgets::days(visit))
            div.row.wide {
                (buttons(visit, &["event", "by", "about", "from", "to"]))
                span.quiet { "Days are in " (visit.zone.name()) "." }
            }
        }
    }
}

pub async fn audit_search(visit: &Visit, choices: &LogChoices) -> Result<AuditSearch, Error> {
    let query = &visit.query;
    let mut search = AuditSearch::default();
    search.security_only = query.raw("view") == "security";
    search.event = query.get("event").map(str::to_owned);
    search.actor = chosen_actor(visit, choices)?;
    [search.from, search.until] = visit.zone.days(query)?;
    search.before = query.serial("before");
    match query.get("about") {
        Some(about) if about.contains('/') => search.item = Some(item_named(about)?),
        Some(about) => {
            let id = about.strip_prefix("Set ").unwrap_or(about);
            let id = visit.engine.complete_set_id(id).await;
            let hint = "For an entry, give its type and its key, such as page/home.";
            search.change_set_id = Some(id.map_err(|error| hinted(error.into_faults(), hint))?);
        }
        None => {}
    }
    Ok(search)
}

fn hinted(faults: Vec<Fault>, hint: &str) -> Vec<Fault> {
    let advise = |fault: Fault| Fault::of(Code::ArgumentInvalid, fault.message).advise(hint);
    faults.into_iter().map(advise).collect()
}

/// The log names an entry with `entries/` before it, and every other page without.
fn item_named(name: &str) -> Result<ItemId, Fault> {
    name.parse().or_else(|_| format!("entries/{name}").parse())
}

pub fn call_form(visit: &Visit, choices: &LogChoices) -> Markup {
    html! {
        form.log-filter role="search" aria-label="Calls" {
            (name_choice(visit, "tool", "Tool", choices))
            (actor_choice(visit, choices))
            (widgets::select(&visit.query, "outcome", "Outcome", &OUTCOMES))
            div.row.wide { (buttons(visit, &["tool", "by", "outcome"])) }
        }
    }
}

pub fn call_search(visit: &Visit, choices: &LogChoices) -> Result<CallSearch, Fault> {
    let mut search = CallSearch::default();
    search.tool = visit.query.get("tool").map(str::to_owned);
    search.actor = chosen_actor(visit, choices)?;
    search.succeeded = match visit.query.raw("outcome") {
        "done" => Some(true),
        "refused" => Some(false),
        _ => None,
    };
    Ok(search)
}

fn name_choice(visit: &Visit, name: &str, label: &str, choices: &LogChoices) -> Markup {
    let mut options = vec![("", "Any")];
    options.extend(choices.names.iter().map(|name| (&**name, &**name)));
    if let Some(chosen) = visit.query.get(name)
        && !options.contains(&(chosen, chosen))
    {
        options.push((chosen, chosen));
    }
    widgets::select(&visit.query, name, label, &options)
}

fn actor_choice(visit: &Visit, choices: &LogChoices) -> Markup {
    let chosen = visit.query.raw("by");
    let groups = [
        (ActorKind::Person, "People"),
        (ActorKind::Agent, "Agents"),
        (ActorKind::System, "The server"),
    ];
    html! {
        label.field {
            span { "By" }
            select name="by" {
                (widgets::option("", "Anyone", chosen))
                @for (kind, label) in groups {
                    @let mut actors = choices.actors.iter().filter(|it| it.kind == kind).peekable();
                    @if actors.peek().is_some() {
                        optgroup label=(label) {
                            @for actor in actors {
                                (widgets::option(&actor.id, &actor.name, chosen))
                            }
                        }
                    }
                }
            }
        }
    }
}

fn chosen_actor(visit: &Visit, choices: &LogChoices) -> Result<Option<ActorRef>, Fault> {
    let Some(id) = visit.query.get("by") else {
        return Ok(None);
    };
    if let Some(actor) = choices.actors.iter().find(|actor| actor.id == id) {
        return Ok(Some(actor.clone()));
    }
    let id = text::flat(&clip(id, 80));
    let message = format!("This log holds nothing by `{id}`. Choose someone else.");
    Err(Fault::of(Code::ArgumentInvalid, message))
}

fn buttons(visit: &Visit, filters: &[&str]) -> Markup {
    let unfiltered = urls::with(&visit.path, &[("view", visit.query.raw("view"))]);
    html! {
        button { "Filter" }
        @if filters.iter().any(|name| visit.query.has(name)) { a href=(unfiltered) { "Clear" } }
    }
}
