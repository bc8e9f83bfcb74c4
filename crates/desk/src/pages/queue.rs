//! The home page: what waits for this person, and where everything else stands.

use axum::response::IntoResponse;
use fluentcms_core::state::State;
use fluentcms_engine::{ChangeSet, FactStatus, Queued, SetQuery, Turn};
use maud::{Markup, html};
use serde_json::json;

use super::set_rows::{self, Row};
use super::{PAGE_SIZE, autosave, first_steps};
use crate::blocking::run_blocking;
use crate::failure::{Failure, PageResult};
use crate::show::{text, urls, widgets};
use crate::visit::Visit;

const NOTHING_WAITS: &str =
    "Nothing is waiting for you. What agents and authors submit appears here.";
const TABS: [(&str, &str); 8] = [
    ("", "All"),
    ("open", "Drafts"),
    ("awaiting_review", "Awaiting review"),
    ("checks_failed", "Failed or sent back"),
    ("approved", "Approved"),
    ("published", "Published"),
    ("rejected", "Rejected"),
    ("reverted", "Reverted"),
];

/// One part of the queue.
struct Part {
    turn: Turn,
    /// In an address.
    name: &'static str,
    title: &'static str,
    /// On the home page.
    rows: usize,
}

const fn part(turn: Turn, name: &'static str, title: &'static str, rows: usize) -> Part {
    Part {
        turn,
        name,
        title,
        rows,
    }
}

const PARTS: [Part; 5] = [
    part(Turn::Missed, "missed", "Missed", 25),
    part(Turn::Mine, "mine", "Waiting for you", 25),
    part(Turn::Others, "others", "Waiting for others", 10),
    part(Turn::SentBack, "sent_back", "Sent back", 10),
    part(Turn::Scheduled, "scheduled", "Scheduled", 10),
];

impl Part {
    /// The scheduled ones by their time, and any others newest first.
    fn sets(&self, queue: &[Queued]) -> Vec<ChangeSet> {
        let own = queue.iter().filter(|queued| queued.turn == self.turn);
        let mut sets: Vec<ChangeSet> = own.map(|queued| queued.set.clone()).collect();
        sets.sort_by_key(|set| set.publish_at);
        sets
    }

    fn url(&self) -> String {
        urls::with("/sets", &[("turn", self.name)])
    }
}

pub async fn home(visit: Visit) -> PageResult {
    let Visit { engine, actor, .. } = &visit;
    let queue = engine.queue(&visit.person).await?;
    let mut sections = Vec::new();
    for part in &PARTS {
        let mut sets = part.sets(&queue);
        let total = sets.len();
        sets.truncate(part.rows);
        let rows = set_rows::load(&visit, sets).await?;
        sections.push(section(part.title, &rows, total, &part.url()));
    }
    let running = set_rows::load(&visit, engine.running_campaigns(actor).await?).await?;
    sections.push(section("Running campaigns", &running, running.len(), ""));
    sections.push(own_drafts(&visit, &queue).await?);
    sections.push(autosave::unsaved_forms(&visit).await?);
    let (mut published, published_total) = latest(&visit, &[State::Published], false, 5).await?;
    published.retain(|set| set.until().is_none());
    let published = set_rows::load(&visit, published).await?;
    let all_published = "/sets?state=published";
    sections.push(section(
        "Recently published",
        &published,
        published_total,
        all_published,
    ));

    let first_steps = first_steps::render(&visit).await?;
    let live = engine.site_view(actor, None).await?;
    run_blocking(visit.engine.clone(), move || {
        let stale = live.facts(FactStatus::Stale, None)?.len();
        let count = |turn| queue.iter().filter(|queued| queued.turn == turn).count();
        let body = html! {
            @if let Some(steps) = &first_steps { (steps) }
            @if !visit.person.area.is_everywhere() {
                p.quiet.subtitle {
                    "Your area is " (text::inline(&visit.person.area.to_string())) ". Other "
                    "people’s sets wait here only if they change something in it."
                }
            }
            div.tiles {
                (tile("Waiting for you", count(Turn::Mine), "/sets?turn=mine"))
                (tile("Sent back", count(Turn::SentBack), "/sets?turn=sent_back"))
                (tile("Scheduled", count(Turn::Scheduled), "/calendar"))
                (tile("Stale facts", stale, "/facts"))
            }
            @if visit.waiting == 0 && first_steps.is_none() { (widgets::empty(NOTHING_WAITS)) }
            @for section in sections { (section) }
        };
        let actions = widgets::button_link("/sets", "All change sets");
        Ok(visit.page("Queue", actions, &[], body))
    })
    .await
}

/// For the script that keeps the count in the frame up to date.
pub async fn count(visit: Visit) -> PageResult {
    let answers = [("unread-answers", visit.answers.to_string())];
    Ok((answers, visit.waiting.to_string()).into_response())
}

pub async fn all(visit: Visit) -> PageResult {
    let turn = visit.query.raw("turn");
    if let Some(part) = PARTS.iter().find(|part| part.name == turn) {
        return whole_part(&visit, part).await;
    }
    let state: Option<State> = serde_json::from_value(json!(visit.query.get("state"))).ok();
    let (sets, _) = latest(&visit, state.as_slice(), false, PAGE_SIZE).await?;
    let rows = set_rows::load(&visit, sets).await?;
    let body = html! {
        (widgets::tabs(&visit, "state", &TABS))
        (listing(&rows))
        @if let Some(last) = rows.get(PAGE_SIZE - 1) {
            (widgets::older(&visit.here(&[("before", &last.set.number.to_string())])))
        }
    };
    Ok(visit.page("Change sets", html! {}, &[], body))
}

async fn whole_part(visit: &Visit, part: &Part) -> PageResult {
    let sets = part.sets(&visit.engine.queue(&visit.person).await?);
    let pages = sets.len().div_ceil(PAGE_SIZE);
    let shown = sets.into_iter().skip(visit.offset("page", PAGE_SIZE));
    let rows = set_rows::load(visit, shown.take(PAGE_SIZE).collect()).await?;
    let body = html! {
        (widgets::tabs(visit, "turn", &PARTS.map(|part| (part.name, part.title))))
        (listing(&rows))
        (widgets::pager(visit, "page", pages))
    };
    Ok(visit.page("Change sets", html! {}, &[], body))
}

fn listing(rows: &[Row]) -> Markup {
    if rows.is_empty() {
        return widgets::empty("There are none here. Try another view.");
    }
    set_rows::list(rows)
}

/// The latest sets in some states, and how many there are.
async fn latest(
    visit: &Visit,
    states: &[State],
    mine: bool,
    limit: usize,
) -> Result<(Vec<ChangeSet>, usize), Failure> {
    let query = SetQuery {
        states: states.to_vec(),
        mine,
        before: visit.query.serial("before"),
        limit: limit as u32,
    };
    let (sets, total) = visit.engine.change_sets(&visit.actor, &query).await?;
    Ok((sets, total as usize))
}

/// The current one comes first, however old it is. Those that the queue has are left to it.
async fn own_drafts(visit: &Visit, queue: &[Queued]) -> Result<Markup, Failure> {
    let (mut drafts, total) = latest(visit, &[State::Open], true, 10).await?;
    let not_loaded = total.saturating_sub(drafts.len());
    if let Some(current) = &visit.draft {
        drafts.retain(|set| set.id != current.id);
        drafts.insert(0, current.clone());
    }
    drafts.retain(|set| queue.iter().all(|queued| queued.set.id != set.id));
    let rows = set_rows::load(visit, drafts).await?;
    let total = if not_loaded > 0 { total } else { rows.len() };
    Ok(section("Your drafts", &rows, total, "/sets?state=open"))
}

fn tile(label: &str, count: usize, url: &str) -> Markup {
    html! {
        a.card.tile href=(url) {
            strong { (count) }
            span.quiet { (label) }
        }
    }
}

fn section(title: &str, rows: &[Row], total: usize, url: &str) -> Markup {
    html! {
        @if !rows.is_empty() {
            section.stack aria-label=(title) {
                div.row.spread {
                    h2 { (title) }
                    @if total > rows.len() { a href=(url) { "See all " (total) } }
                }
                (set_rows::list(rows))
            }
        }
    }
}
