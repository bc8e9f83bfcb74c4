use fluentcms_core::Fault;
use fluentcms_engine::{Role, WEBHOOK_EVENTS};
use maud::{Markup, html};

use super::{PAGE_SIZE, unknown_action};
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::{text, widgets};
use crate::visit::Visit;

async fn page(visit: &Visit, typed: &Fields, outcome: Markup, faults: &[Fault]) -> PageResult {
    visit.person.require(Role::Admin)?;
    let (webhooks, deliveries) = (
        visit.engine.webhooks().await?,
        visit.engine.webhook_deliveries(PAGE_SIZE as u32).await?,
    );
    let is_ticked = |index: usize, event: &str| {
        if typed.count() == 0 {
            index < 2
        } else {
            typed.get(event).is_some()
        }
    };
    Ok(visit.page("Webhooks", html! {}, faults, html! {
        (outcome)
        @if webhooks.is_empty() { (widgets::empty(html! { "Add a webhook to rebuild a site on publish, or to hear when a set needs review." })) } @else {
            (widgets::table("Webhooks", &["Address", "Events", "Action"], html! { @for webhook in &webhooks { tr {
                td { (webhook.url) } td { (webhook.events.join(", ")) }
                td { (widgets::action("remove", &webhook.id, "Remove", Some("Nothing more is sent to it. Go on?"))) }
            } } }))
        }
        h2 { "Add a webhook" }
        form.card.padded.stack method="post" {
            (widgets::input(typed, "url", "Address", "url", true))
            div.row { @for (index, event) in WEBHOOK_EVENTS.iter().enumerate() { (widgets::checkbox(event, &text::label(event), is_ticked(index, event))) } }
            div { button.primary name="action" value="add" { "Add and show its secret" } }
        }
        @if !deliveries.is_empty() {
            h2 { "Latest deliveries" }
            (widgets::table("Deliveries", &["Time", "To", "Event", "State", "Attempts"], html! { @for delivery in &deliveries { tr {
                td.quiet { (widgets::time(delivery.created_at)) }
                td { (webhooks.iter().find(|webhook| webhook.id == delivery.webhook_id).map_or("(removed)", |webhook| &webhook.url)) }
                td { (delivery.event) }
                td { span.badge.good[delivery.state == "delivered"].bad[delivery.state == "failed"] { (text::label(delivery.state)) } }
                td.quiet {
                    @for attempt in &delivery.attempts { div { (text::inline(&attempt.outcome)) } }
                    @if let Some(at) = delivery.next_attempt_at { "Next: " (widgets::time(at)) }
                }
            } } }))
        }
    }))
}

pub async fn list(visit: Visit) -> PageResult {
    page(&visit, &Fields::default(), html! {}, &[]).await
}

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    let (engine, by) = (&visit.engine, Some(&*visit.person));
    let events: Vec<String> = WEBHOOK_EVENTS
        .into_iter()
        .filter(|event| fields.get(event).is_some())
        .map(str::to_owned)
        .collect();
    let outcome = match fields.raw("action") {
        "add" => engine
            .add_webhook(by, fields.raw("url"), &events)
            .await
            .map(|(_, secret)| {
                widgets::secret(
                    "Verify its signatures with this. It is shown only now.",
                    &secret,
                )
            }),
        "remove" => engine
            .remove_webhook(by, fields.raw("about"))
            .await
            .map(|_| html! { p.notice.good role="status" { "The webhook is removed." } }),
        _ => Err(unknown_action().into()),
    };
    match outcome {
        Ok(outcome) => page(&visit, &Fields::default(), outcome, &[]).await,
        Err(error) => page(&visit, &fields, html! {}, &error.into_faults()).await,
    }
}
