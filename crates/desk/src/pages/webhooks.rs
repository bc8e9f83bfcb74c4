//! Webhooks, and what was last sent to them.

use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Delivery, Result, Role, Webhook, WebhookFormat, WebhookStatus};
use maud::{Markup, html};

use super::{PAGE_SIZE, unknown_action};
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::once;
use crate::show::{text, widgets};
use crate::visit::Visit;

const FORMATS: [(&str, &str); 2] = [("", "For a program"), ("slack", "For Slack or Mattermost")];

pub async fn list(visit: Visit) -> PageResult {
    page(&visit, &Fields::default(), &[]).await
}

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    visit.person.require(Role::Admin)?;
    match perform(&visit, &fields).await {
        Ok(receipt) => Ok(once::go_showing("/webhooks", receipt)),
        Err(error) => page(&visit, &fields, &error.into_faults()).await,
    }
}

async fn perform(visit: &Visit, fields: &Fields) -> Result<Markup> {
    let engine = &visit.engine;
    let by = Some(&*visit.person);
    match fields.raw("action") {
        "add" => {
            let events: Vec<String> = Webhook::EVENTS
                .iter()
                .filter(|event| fields.has(event))
                .map(ToString::to_string)
                .collect();
            if events.is_empty() {
                let message = "Tick at least one event for the webhook to hear of.";
                return Err(Fault::of(Code::ArgumentMissing, message).into());
            }
            let format = format_in(fields);
            let (_, secret) = engine
                .add_webhook_in(format, by, fields.raw("url"), &events)
                .await?;
            if format == WebhookFormat::Slack {
                return Ok(widgets::done("The chat hears of events from now on."));
            }
            let heading = format!("Verify its signatures with this. {}", once::COPY_IT_NOW);
            Ok(widgets::secret(&heading, &secret))
        }
        "remove" => {
            engine.remove_webhook(by, fields.raw("about")).await?;
            Ok(widgets::done("The webhook is removed."))
        }
        "enable" => {
            engine.enable_webhook(by, fields.raw("about")).await?;
            Ok(widgets::done("The webhook hears of events from now on."))
        }
        _ => Err(unknown_action().into()),
    }
}

async fn page(visit: &Visit, typed: &Fields, faults: &[Fault]) -> PageResult {
    visit.person.require(Role::Admin)?;
    let webhooks = visit.engine.webhook_statuses().await?;
    let deliveries = visit.engine.webhook_deliveries(PAGE_SIZE as u32).await?;
    let body = html! {
        (webhook_table(&webhooks))
        h2 { "Add a webhook" }
        (widgets::tabs(visit, "format", &FORMATS))
        (addition_form(typed, format_in(&visit.query)))
        @if !deliveries.is_empty() {
            h2 { "Latest deliveries" }
            (delivery_table(&deliveries, &webhooks))
        }
    };
    Ok(visit.page("Webhooks", html! {}, faults, body))
}

fn webhook_table(webhooks: &[WebhookStatus]) -> Markup {
    if webhooks.is_empty() {
        return widgets::empty(
            "Add a webhook to rebuild a site on publish, or to hear when a set needs review.",
        );
    }
    let rows = html! { @for status in webhooks { (webhook_row(status)) } };
    widgets::stacking_table("Webhooks", &["Address", "Events", "State", "Action"], rows)
}

fn webhook_row(status: &WebhookStatus) -> Markup {
    let webhook = &status.webhook;
    let events: Vec<String> = webhook.events.iter().map(|it| text::label(it)).collect();
    let question = "Nothing more is sent to it. Go on?";
    html! {
        tr {
            th.path scope="row" {
                (webhook.url)
                @if status.format == WebhookFormat::Slack { " " span.badge { "Chat" } }
            }
            td data-label="Events" { (events.join(", ")) }
            td data-label="State" {
                @if let Some(at) = status.disabled_at {
                    span.badge.bad { "Disabled" }
                    div.quiet { "It answered 410 Gone on " (widgets::time(at)) "." }
                } @else {
                    span.badge.good { "Active" }
                }
            }
            td {
                div.row.actions {
                    @if status.disabled_at.is_some() {
                        (widgets::action("enable", &webhook.id, "Enable", None))
                    }
                    (widgets::action("remove", &webhook.id, "Remove", Some(question)))
                }
            }
        }
    }
}

fn format_in(fields: &Fields) -> WebhookFormat {
    fields.raw("format").parse().unwrap_or_default()
}

fn addition_form(typed: &Fields, format: WebhookFormat) -> Markup {
    let label = match format {
        WebhookFormat::Json => "Add and show its secret",
        _ => "Add",
    };
    let is_new = typed.count() == 0 || typed.has("about");
    html! {
        form.card.padded.stack method="post" {
            (once::mark())
            input type="hidden" name="format" value=(format.name());
            (widgets::input(typed, "url", "Address", "url", true))
            div.row {
                @for event in Webhook::EVENTS {
                    @let is_usual = format.usual_events().contains(event);
                    @let is_ticked = typed.has(event) || (is_new && is_usual);
                    (widgets::checkbox(event, &text::label(event), is_ticked))
                }
            }
            div { button.primary name="action" value="add" { (label) } }
        }
    }
}

fn delivery_table(deliveries: &[Delivery], webhooks: &[WebhookStatus]) -> Markup {
    let rows = html! { @for delivery in deliveries { (delivery_row(delivery, webhooks)) } };
    let headings = ["Time", "To", "Event", "State", "Attempts"];
    widgets::stacking_table("Deliveries", &headings, rows)
}

fn delivery_row(delivery: &Delivery, webhooks: &[WebhookStatus]) -> Markup {
    let webhook = webhooks
        .iter()
        .map(|status| &status.webhook)
        .find(|webhook| webhook.id == delivery.webhook_id);
    let state = delivery.state;
    html! {
        tr {
            td.quiet { (widgets::time(delivery.created_at)) }
            td.path data-label="To" { (webhook.map_or("(removed)", |webhook| &webhook.url)) }
            td data-label="Event" { (delivery.event) }
            td data-label="State" {
                span.badge.good[state == "delivered"].bad[state == "failed"] {
                    (text::label(state))
                }
            }
            td.quiet data-label="Attempts" {
                @for attempt in &delivery.attempts {
                    div { (text::inline(&attempt.outcome)) }
                }
                @if let Some(at) = delivery.next_attempt_at { "Next: " (widgets::time(at)) }
            }
        }
    }
}
