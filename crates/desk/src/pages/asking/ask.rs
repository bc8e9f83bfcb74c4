//! The form to which every "Ask the agent" leads.

use fluentcms_core::item::ItemId;
use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Agent, ChangeSet, NewRequest, Request, RequestSubject};
use maud::{Markup, html};

use super::{built_in, subject, what_to_set};
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::once;
use crate::show::asking::{SUBJECT, Wish};
use crate::show::{text, urls, widgets};
use crate::visit::{Visit, go};

/// The id of the asker's set that the form offers to work in.
const SET: &str = "own_set";
const IN_SET: &str = "in_set";
/// Its value when the request is about that set, and so cannot do without it.
const ALWAYS: &str = "always";

pub async fn show(visit: Visit) -> PageResult {
    if let Some(id) = visit.query.get(SUBJECT) {
        let Some(given) = once::kept(&visit, id).await? else {
            let message = "What this was to be about is no longer kept. Go there, and ask again.";
            return Err(Fault::of(Code::LinkNotFound, message).into());
        };
        return page(&visit, given, &[]).await;
    }
    // Only a form of the desk's own puts words on this page.
    let mut given = visit.query.clone();
    for name in ["passage", "finding", "text"] {
        given.insert(name, "");
    }
    page(&visit, given, &[]).await
}

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    if let Some(packed) = fields.get(SUBJECT) {
        // The answer to a POST could not be gone back to.
        let id = once::keep(&visit, packed).await?;
        return Ok(go(&urls::with("/ask", &[(SUBJECT, &id)])));
    }
    match ask(&visit, &fields).await {
        Ok(request) => Ok(go(&urls::request(&request.id))),
        Err(Failure(faults)) => page(&visit, fields, &faults).await,
    }
}

async fn ask(visit: &Visit, fields: &Fields) -> Result<Request, Failure> {
    let Visit { engine, person, .. } = visit;
    let mut new = NewRequest::default();
    new.text = fields.raw("text").to_owned();
    new.subject = subject::read(fields, visit.view().await?.site());
    new.addressee = fields.get("for").map(str::to_owned);
    if fields.has(IN_SET) {
        new.draft = fields.get(SET).map(str::to_owned);
    }
    Ok(engine.add_request(person, new).await?)
}

/// `sent` says what it is about, and holds what was typed if the form was refused.
async fn page(visit: &Visit, mut sent: Fields, faults: &[Fault]) -> PageResult {
    let is_new = !sent.has("action");
    let subject = subject::read(&sent, visit.view().await?.site());
    let set = own_set(visit, &sent).await?;
    if is_new && sent.has(SET) && set.is_none() {
        let message = "That set is no longer a draft of yours, so the agent cannot help with it.";
        return Err(Fault::of(Code::ChangeSetNotOpen, message).into());
    }
    let mut agents = visit.engine.agents().await?;
    let notice = what_to_set(visit, &agents);
    let has_model = visit.engine.settings().model.is_some();
    agents.retain(|it| it.may_be_asked_by(&visit.person) && (has_model || !it.is_built_in()));
    if is_new {
        let first = built_in(&agents).next();
        sent.insert("for", first.map_or("", |agent| &agent.name));
        sent.insert("text", Wish::named(sent.raw("wish")).words());
        let in_set = match &set {
            Some(_) if sent.has(SET) => ALWAYS,
            Some(set) if holds_any(visit, set, &subject).await? => "on",
            _ => "",
        };
        sent.insert(IN_SET, in_set);
    }
    let particulars = subject::particulars(&subject);
    let body = html! {
        (notice)
        @if is_outside_area(visit, &subject) {
            p.notice.warn { "This is outside your area, so the agent can answer but not change it." }
        }
        form.stack.asking method="post" action="/ask" {
            (once::mark())
            (subject::hidden_inputs(&subject))
            @if !particulars.0.is_empty() { dl.card.facts { (particulars) } }
            div.card.padded.stack {
                label.field {
                    span { "What should it do?" }
                    textarea name="text" rows="5" maxlength="4000" required autofocus dir="auto" {
                        (sent.raw("text"))
                    }
                }
                (addressee_input(&agents, &sent))
                @if let Some(set) = &set { (set_input(set, &sent)) }
                p.quiet {
                    "It reads what is saved, and not what is only typed into a form. It proposes "
                    "changes within your area, and you count as one of their authors."
                }
                div.row { button.primary name="action" value="ask" { "Ask" } }
            }
        }
    };
    Ok(visit.page("Ask the agent", html! {}, faults, body))
}

/// The one that is named, or else the draft that the person works in.
async fn own_set(visit: &Visit, sent: &Fields) -> Result<Option<ChangeSet>, Failure> {
    let Some(id) = sent.get(SET) else {
        return Ok(visit.draft.clone());
    };
    let set = visit.engine.change_set(&visit.actor, id).await?;
    Ok(Some(set).filter(|set| set.takes_help_for(&visit.person)))
}

/// The person sees such an item as their draft has it, and so must the agent.
async fn holds_any(
    visit: &Visit,
    set: &ChangeSet,
    subject: &RequestSubject,
) -> Result<bool, Failure> {
    let addresses = subject.about.iter();
    let items: Vec<ItemId> = addresses.filter_map(|it| it.parse().ok()).collect();
    let pending = visit.engine.pending_changes(&visit.person, &items).await?;
    let mut changes = pending.values().flatten();
    Ok(changes.any(|change| change.set.id == set.id))
}

fn is_outside_area(visit: &Visit, subject: &RequestSubject) -> bool {
    let locale = subject.locale.as_ref();
    let locale = locale.and_then(|code| visit.locales.find(code));
    for address in &subject.about {
        let Ok(ItemId::Entry(id)) = address.parse() else {
            continue;
        };
        let may_write = match locale {
            Some(locale) => visit.may_write(&id.content_type, locale.tag()),
            None => visit.locale_to_write(&id.content_type, None).is_some(),
        };
        if !may_write {
            return true;
        }
    }
    false
}

fn addressee_input(agents: &[Agent], sent: &Fields) -> Markup {
    let mut options = Vec::new();
    for agent in agents {
        options.push((agent.name.as_str(), agent.name.as_str()));
    }
    options.push(("", "Any connected assistant"));
    widgets::select(sent, "for", "Ask", &options)
}

fn set_input(set: &ChangeSet, sent: &Fields) -> Markup {
    html! {
        input type="hidden" name=(SET) value=(set.id);
        div.field {
            @let is_about_it = sent.raw(IN_SET) == ALWAYS;
            @if is_about_it {
                input type="hidden" name=(IN_SET) value=(ALWAYS);
                strong { "It reads your draft, and may write in it" }
            } @else {
                (widgets::checkbox(IN_SET, "Let it write in my draft", sent.has(IN_SET)))
            }
            span.quiet {
                "“" (text::clipped(&set.rationale, 80)) "” "
                @if set.state == State::ChecksFailed { "is then reopened, and " }
                "stays yours to submit."
                @if !is_about_it { " Otherwise the agent starts from the live site, in a set of its own." }
            }
        }
    }
}
