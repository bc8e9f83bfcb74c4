//! The home page: what needs a person.

use fluentcms_core::state::State;
use fluentcms_engine::{ChangeSet, FactStatus, SetQuery};
use maud::{Markup, html};
use serde_json::json;

use super::{PAGE_SIZE, autosave, first_steps};
use crate::blocking::run_blocking;
use crate::failure::{Failure, PageResult};
use crate::show::{campaigns, text, urls, widgets};
use crate::visit::Visit;

const NOTHING_WAITS: &str =
    "Nothing is waiting for review. What agents and authors submit appears here.";
const TABS: [(&str, &str); 8] = [
    ("", "All"),
    ("open", "Drafts"),
    ("awaiting_review", "Awaiting review"),
    ("checks_failed", "Checks failed"),
    ("approved", "Approved"),
    ("published", "Published"),
    ("rejected", "Rejected"),
    ("reverted", "Reverted"),
];

/// The latest sets in some states.
struct Listing {
    rows: Vec<Row>,
    /// With those that were left out.
    total: usize,
}

struct Row {
    set: ChangeSet,
    is_in_conflict: bool,
    /// It is the draft that the person works in.
    is_current: bool,
    /// For the end of a campaign: why it waits.
    cause: Option<Markup>,
}

pub async fn home(visit: Visit) -> PageResult {
    let waiting = load(&visit, &[State::AwaitingReview], false, 25).await?;
    let approved = load(&visit, &[State::Approved], false, 10).await?;
    let failed = load(&visit, &[State::ChecksFailed], false, 10).await?;
    let drafts = own_drafts(&visit).await?;
    let published = load(&visit, &[State::Published], false, 5).await?;
    let ends = waiting_ends(&visit).await?;
    let running = running_campaigns(&visit).await?;
    let first_steps = first_steps::render(&visit).await?;
    let unsaved = autosave::unsaved_forms(&visit).await?;
    let live = visit.engine.site_view(&visit.actor, None).await?;
    run_blocking(move || {
        let stale = live.facts(FactStatus::Stale, None)?.len();
        let body = html! {
            @if let Some(steps) = &first_steps { (steps) }
            div.tiles {
                (tile("Awaiting review", waiting.total, "/sets?state=awaiting_review"))
                (tile("Checks failed", failed.total, "/sets?state=checks_failed"))
                (tile("Stale facts", stale, "/facts"))
                (tile("Published", published.total, "/sets?state=published"))
            }
            @if waiting.total == 0 && ends.is_empty() && first_steps.is_none() {
                (widgets::empty(NOTHING_WAITS))
            }
            (whole_section("Campaigns that should have ended", &ends))
            (section("Awaiting review", State::AwaitingReview, &waiting))
            (section("Approved, not yet live", State::Approved, &approved))
            (section("Checks failed or sent back", State::ChecksFailed, &failed))
            (whole_section("Running campaigns", &running))
            (section("Your drafts", State::Open, &drafts))
            (unsaved)
            (section("Recently published", State::Published, &published))
        };
        let actions = widgets::button_link("/sets", "All change sets");
        Ok(visit.page("Queue", actions, &[], body))
    })
    .await
}

pub async fn all(visit: Visit) -> PageResult {
    let state: Option<State> = serde_json::from_value(json!(visit.query.get("state"))).ok();
    let rows = load(&visit, state.as_slice(), false, PAGE_SIZE).await?.rows;
    let body = html! {
        (widgets::tabs(&visit, "state", &TABS))
        @if rows.is_empty() {
            (widgets::empty("There are none here. Try another view."))
        } @else {
            (list(&rows))
        }
        @if let Some(last) = rows.get(PAGE_SIZE - 1) {
            (widgets::older(&visit.here(&[("before", &last.set.number.to_string())])))
        }
    };
    Ok(visit.page("Change sets", html! {}, &[], body))
}

async fn load(
    visit: &Visit,
    states: &[State],
    mine: bool,
    limit: usize,
) -> Result<Listing, Failure> {
    let query = SetQuery {
        states: states.to_vec(),
        mine,
        before: visit.query.serial("before"),
        limit: limit as u32,
    };
    let (sets, total) = visit.engine.change_sets(&visit.actor, &query).await?;
    let mut rows = Vec::new();
    for set in sets {
        let is_in_conflict = visit.engine.is_in_conflict(&visit.actor, &set).await?;
        rows.push(Row {
            is_current: visit.draft.as_ref().is_some_and(|draft| draft.id == set.id),
            set,
            is_in_conflict,
            cause: None,
        });
    }
    Ok(Listing {
        rows,
        total: total as usize,
    })
}

/// The current one comes first, however old it is.
async fn own_drafts(visit: &Visit) -> Result<Listing, Failure> {
    let mut drafts = load(visit, &[State::Open, State::ChecksRunning], true, 10).await?;
    if let Some(set) = &visit.draft {
        drafts.rows.retain(|row| !row.is_current);
        let current = Row {
            set: set.clone(),
            is_in_conflict: visit.engine.is_in_conflict(&visit.actor, set).await?,
            is_current: true,
            cause: None,
        };
        drafts.rows.insert(0, current);
    }
    Ok(drafts)
}

async fn waiting_ends(visit: &Visit) -> Result<Vec<Row>, Failure> {
    let Visit { engine, actor, .. } = visit;
    let mut rows = Vec::new();
    for set in engine.waiting_ends(actor).await? {
        let findings = match set.state {
            State::ChecksRunning => Vec::new(),
            _ => engine.checks(actor, &set.id).await?.report.findings,
        };
        rows.push(Row {
            cause: Some(campaigns::why_waiting(&set, &findings)),
            is_in_conflict: false,
            is_current: false,
            set,
        });
    }
    Ok(rows)
}

async fn running_campaigns(visit: &Visit) -> Result<Vec<Row>, Failure> {
    let sets = visit.engine.running_campaigns(&visit.actor).await?;
    let row = |set| Row {
        set,
        is_in_conflict: false,
        is_current: false,
        cause: None,
    };
    Ok(sets.into_iter().map(row).collect())
}

fn tile(label: &str, count: usize, url: &str) -> Markup {
    html! {
        a.card.tile href=(url) {
            strong { (count) }
            span.quiet { (label) }
        }
    }
}

fn whole_section(title: &str, rows: &[Row]) -> Markup {
    html! {
        @if !rows.is_empty() {
            section.stack {
                h2 { (title) }
                (list(rows))
            }
        }
    }
}

/// Without the sets that have a section of their own.
fn section(title: &str, state: State, listing: &Listing) -> Markup {
    let rows: Vec<&Row> = listing
        .rows
        .iter()
        .filter(|row| !is_listed_apart(&row.set))
        .collect();
    if rows.is_empty() && listing.total == listing.rows.len() {
        return html! {};
    }
    let url = urls::with("/sets", &[("state", state.name())]);
    html! {
        section.stack {
            div.row.spread {
                h2 { (title) }
                @if listing.total > listing.rows.len() {
                    a href=(url) { "See all " (listing.total) }
                }
            }
            (list(rows))
        }
    }
}

fn is_listed_apart(set: &ChangeSet) -> bool {
    match set.state {
        State::Published => set.until().is_some(),
        _ => set.is_ending(),
    }
}

fn list<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Markup {
    html! {
        div.card.rows {
            @for Row { set, is_in_conflict, is_current, cause } in rows {
                a.set href=(urls::set(&set.id)) data-stop {
                    span.why { (text::clipped(&set.rationale, 160)) }
                    span.quiet {
                        (widgets::actor(&set.initiator))
                        " · " (text::count(set.operation_count, "item", "items"))
                        " · " (widgets::time(set.created_at))
                        @if let Some(cause) = cause { span.cause { (cause) } }
                    }
                    span.row {
                        @if *is_current { span.badge.warn { "Current" } }
                        @if *is_in_conflict { span.badge.bad { "In conflict" } }
                        @if set.state.is_undecided() && let Some(risk) = &set.risk {
                            (widgets::risk(risk))
                        }
                        (campaigns::end_badge(set))
                        (widgets::state(set))
                    }
                }
            }
        }
    }
}
