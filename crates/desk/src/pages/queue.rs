//! The home page: what needs a person.

use fluentcms_core::fault::clip;
use fluentcms_core::state::State;
use fluentcms_engine::{ChangeSet, FactStatus, Role, SetQuery};
use maud::{Markup, html};
use serde_json::json;

use super::PAGE_SIZE;
use crate::blocking::run_blocking;
use crate::failure::{Failure, PageResult};
use crate::show::{text, urls, widgets};
use crate::visit::Visit;

async fn load(
    visit: &Visit,
    states: &[State],
    mine: bool,
    limit: usize,
) -> Result<(Vec<ChangeSet>, usize), Failure> {
    let before = visit.query.number("before").map(|number| number as i64);
    let (sets, total) = visit
        .engine
        .change_sets(
            &visit.actor,
            &SetQuery {
                states: states.to_vec(),
                mine,
                before,
                limit: limit as u32,
            },
        )
        .await?;
    Ok((sets, total as usize))
}

fn rows(sets: &[ChangeSet]) -> Markup {
    html! { div.card.rows { @for set in sets {
        a.set href=(urls::set(&set.id)) data-stop {
            span.why { (text::inline(&clip(&set.rationale, 160))) }
            span.quiet { (widgets::actor(&set.initiator)) " · " (text::count(set.operation_count, "item", "items")) " · " (widgets::time(set.created_at)) }
            span.row { @if set.state.is_undecided() { (widgets::risk(set)) } (widgets::state(set)) }
        }
    } } }
}

fn section(title: &str, state: State, (sets, total): &(Vec<ChangeSet>, usize)) -> Markup {
    html! { @if *total > 0 { section.stack {
        div.row.spread {
            h2 { (title) }
            @if *total > sets.len() { a href=(urls::with("/sets", &[("state", state.name())])) { "See all " (total) } }
        }
        (rows(sets))
    } } }
}

pub async fn home(visit: Visit) -> PageResult {
    let waiting = load(&visit, &[State::AwaitingReview], false, 25).await?;
    let approved = load(&visit, &[State::Approved], false, 10).await?;
    let failed = load(&visit, &[State::ChecksFailed], false, 10).await?;
    let drafts = load(&visit, &[State::Open, State::ChecksRunning], true, 10).await?;
    let published = load(&visit, &[State::Published], false, 5).await?;
    let view = visit.view().await?;
    let is_new = view.collections().next().is_none();
    let stale = run_blocking(move || Ok(view.facts(FactStatus::Stale, None)?.len())).await?;
    let tiles = [
        ("Awaiting review", waiting.1, "/sets?state=awaiting_review"),
        ("Checks failed", failed.1, "/sets?state=checks_failed"),
        ("Stale facts", stale, "/facts"),
        ("Published", published.1, "/sets?state=published"),
    ];
    Ok(visit.page("Queue", widgets::button_link("/sets", "All change sets"), &[], html! {
        div.tiles { @for (label, count, url) in tiles { a.card.tile href=(url) { strong { (count) } span.quiet { (label) } } } }
        @if waiting.1 == 0 { (widgets::empty(html! {
            @if !is_new { "Nothing is waiting for review. What agents and authors submit appears here." }
            @else { "This site is empty. " @if visit.person.is(Role::Admin) { a href="/agents" { "Connect an agent" } " and ask it for content, " }
                a href="/type-editor" { "create a content type" } ", or " a href="/import" { "import a file" } "." }
        })) }
        (section("Awaiting review", State::AwaitingReview, &waiting))
        (section("Approved, not yet live", State::Approved, &approved))
        (section("Checks failed or sent back", State::ChecksFailed, &failed))
        (section("Your drafts", State::Open, &drafts))
        (section("Recently published", State::Published, &published))
    }))
}

pub async fn all(visit: Visit) -> PageResult {
    let state: Option<State> =
        serde_json::from_value(json!(visit.query.get("state"))).unwrap_or_default();
    let (sets, _) = load(&visit, state.as_slice(), false, PAGE_SIZE).await?;
    let views = [
        ("", "All"),
        ("open", "Drafts"),
        ("awaiting_review", "Awaiting review"),
        ("checks_failed", "Checks failed"),
        ("approved", "Approved"),
        ("published", "Published"),
        ("rejected", "Rejected"),
        ("reverted", "Reverted"),
    ];
    Ok(visit.page("Change sets", html! {}, &[], html! {
        (widgets::tabs(&visit, "state", &views))
        @if sets.is_empty() { (widgets::empty(html! { "There are none here. Try another view." })) } @else { (rows(&sets)) }
        @if let Some(last) = sets.get(PAGE_SIZE - 1) { div.pager { (widgets::button_link(&visit.here(&[("before", &last.number.to_string())]), "Older")) } }
    }))
}
