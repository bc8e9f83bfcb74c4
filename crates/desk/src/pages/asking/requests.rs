//! The list of requests.

use fluentcms_engine::{Request, RequestQuery};
use maud::{Markup, html};

use super::what_to_set;
use crate::failure::PageResult;
use crate::pages::PAGE_SIZE;
use crate::show::{asking, text, urls, widgets};
use crate::visit::Visit;

const TABS: [(&str, &str); 2] = [("", "Mine"), ("all", "Everybody's")];

pub async fn list(visit: Visit) -> PageResult {
    let mut query = RequestQuery::default();
    query.mine = visit.query.raw("whose") != "all";
    let start = visit.offset("page", PAGE_SIZE);
    let window = start..start + PAGE_SIZE;
    let (requests, total) = visit.engine.requests(&visit.actor, &query, window).await?;
    let body = html! {
        (what_to_set(&visit, &visit.engine.agents().await?))
        (widgets::tabs(&visit, "whose", &TABS))
        @if requests.is_empty() {
            (widgets::empty(
                "Nothing has been asked. “Ask the agent” is here, and on entries, selections, \
                 drafts, findings, stale facts and outdated translations."
            ))
        } @else {
            div.card.rows { @for request in &requests { (row(&visit, request)) } }
        }
        (widgets::pager(&visit, "page", total.div_ceil(PAGE_SIZE)))
    };
    let actions = html! { a.button.primary href="/ask" { "Ask the agent" } };
    Ok(visit.page("Requests", actions, &[], body))
}

fn row(visit: &Visit, request: &Request) -> Markup {
    let is_news = request.is_unread && request.asker.id == visit.person.id;
    html! {
        a.set href=(urls::request(&request.id)) data-stop {
            span.why { (text::clipped(&request.text, 160)) }
            span.quiet {
                (text::inline(&request.asker.name)) " asked " (asking::agent_of(request))
                " · " (widgets::time(request.created_at))
            }
            span.row {
                @if is_news { span.badge.warn { "New answer" } }
                (asking::status(request))
            }
        }
    }
}
