//! What to do first with an empty site. Each step ticks itself off.

use fluentcms_core::snapshot::{Collection, Snapshot};
use fluentcms_engine::Role;
use maud::{Markup, html};

use super::moving_in;
use crate::failure::Failure;
use crate::show::{text, urls};
use crate::visit::Visit;

/// A site with this many live entries is under way, whichever steps it has skipped.
const ENTRIES_OF_A_GROWN_SITE: usize = 5;

struct Step {
    title: &'static str,
    is_done: bool,
    advice: Markup,
}

/// Nothing once the site is under way, or for someone whose area keeps them from setting it up.
pub async fn render(visit: &Visit) -> Result<Option<Markup>, Failure> {
    let live = visit.engine.published().await?;
    if entry_count(&live) >= ENTRIES_OF_A_GROWN_SITE || !visit.may_change_structure() {
        return Ok(None);
    }
    let view = visit.view().await?;
    let drafted = view.site();
    let mut steps = vec![
        first_type(drafted),
        first_entry(drafted),
        first_publish(visit, &live),
    ];
    if visit.person.is(Role::Admin) {
        steps.push(first_agent(visit).await?);
        steps.push(front_end(visit, &live).await?);
    }
    let Some(next) = steps.iter().position(|step| !step.is_done) else {
        return Ok(None);
    };
    Ok(Some(html! {
        section.card.padded.stack aria-label="First steps" {
            h2 { "First steps" }
            @if entry_count(&live) == 0 { p { (moving_in::offer()) } }
            ol.first-steps {
                @for (index, step) in steps.iter().enumerate() {
                    li.done[step.is_done] aria-current=[(index == next).then_some("step")] {
                        span.why { (step.title) }
                        @if step.is_done {
                            span.offscreen { " (done)" }
                        } @else {
                            div.quiet { (step.advice) }
                        }
                    }
                }
            }
        }
    }))
}

fn entry_count(site: &Snapshot) -> usize {
    site.collections().map(Collection::entry_count).sum()
}

fn first_type(site: &Snapshot) -> Step {
    Step {
        title: "Create a type",
        is_done: site.collections().next().is_some(),
        advice: html! {
            "A type says which fields an entry has, such as an article's title and text. "
            a href="/type-editor" { "Create a content type" }
            ", or " a href="/import" { "import a file" } " and let it suggest one."
        },
    }
}

fn first_entry(site: &Snapshot) -> Step {
    Step {
        title: "Write an entry",
        is_done: entry_count(site) > 0,
        advice: match site.collections().next() {
            Some(collection) => html! {
                a href={ "/edit/" (collection.content_type.slug) } {
                    "Write the first " (text::inline(&collection.content_type.name))
                }
                ". Its type need not be live yet: both go into your draft."
            },
            None => html! { "What you save goes into a draft, and is not live yet." },
        },
    }
}

fn first_publish(visit: &Visit, live: &Snapshot) -> Step {
    let (title, advice) = if visit.person.is(Role::Reviewer) {
        (
            "Publish",
            "Publishing runs the checks, and puts the draft live.",
        )
    } else {
        (
            "Submit it for review",
            "It goes live once a reviewer approves it.",
        )
    };
    let draft = visit.draft.iter().find(|draft| draft.operation_count > 0);
    Step {
        title,
        is_done: entry_count(live) > 0,
        advice: html! {
            @if let Some(draft) = draft { a href=(urls::set(&draft.id)) { "Open your draft" } ". " }
            (advice)
        },
    }
}

async fn first_agent(visit: &Visit) -> Result<Step, Failure> {
    Ok(Step {
        title: "Connect an agent",
        is_done: !visit.engine.agents().await?.is_empty(),
        advice: html! {
            a href="/connections" { "Connect your assistant" } " or "
            a href="/agents" { "give an agent a key" }
            ", and it can propose types and entries for you to review."
        },
    })
}

async fn front_end(visit: &Visit, live: &Snapshot) -> Result<Step, Failure> {
    let engine = &visit.engine;
    let slug = live.collections().next().map(|own| &*own.content_type.slug);
    let address = format!("/api/v1/entries/{}", slug.unwrap_or("TYPE"));
    Ok(Step {
        title: "Connect a front end",
        is_done: live.settings().site_url().is_some()
            || !engine.tokens().await?.is_empty()
            || !engine.webhooks().await?.is_empty(),
        advice: html! {
            "It reads what is live from " code.path { (engine.settings().public_url) (address) }
            ". Then " a href="/settings-editor" { "set the site's address" }
            ", " a href="/tokens" { "add a token" } " for previews, or "
            a href="/webhooks" { "add a webhook" } " that rebuilds it."
        },
    })
}
