//! An agent's key: how long it lasts, replacing it, and showing it.

use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Agent, Engine, IssuedKey};
use jiff::{SignedDuration, Timestamp};
use maud::{Markup, html};
use serde_json::json;

use crate::fields::Fields;
use crate::once;
use crate::show::{text, widgets};
use crate::visit::Visit;

pub const EXPIRY: &str = "expires";
/// The day that the form showed, which stands for the present key's exact expiry.
const SHOWN_EXPIRY: &str = "shown_expiry";

pub fn expiry_input(visit: &Visit, day: &str, help: &str) -> Markup {
    html! {
        div.field {
            label for="expires" { "Last day of its key, in " (visit.zone.name()) }
            input #expires type="date" name=(EXPIRY) value=(day) aria-describedby="expires-help";
            span.quiet #expires-help { (help) }
            (visit.zone.mark())
        }
    }
}

/// The last second of the day that was chosen. Absent if the input was left as it was.
pub fn typed_expiry(visit: &Visit, fields: &Fields) -> Result<Option<Timestamp>, Fault> {
    let day = fields.get(EXPIRY);
    let Some(day) = day.filter(|_| day != fields.get(SHOWN_EXPIRY)) else {
        return Ok(None);
    };
    let end = visit.zone.end_of_day(day);
    match end.and_then(|end| end.checked_sub(SignedDuration::from_secs(1)).ok()) {
        Some(expiry) if expiry > Timestamp::now() => Ok(Some(expiry)),
        _ => {
            let message = "Choose a last day for the key that has not passed.";
            Err(Fault::of(Code::ArgumentInvalid, message))
        }
    }
}

pub fn renewal_form(visit: &Visit, agent: &Agent, sent: &Fields) -> Markup {
    let is_active = agent.is_active();
    let shown = is_active.then(|| visit.zone.day_of(agent.expires_at));
    let day = sent.get(EXPIRY).or(shown.as_deref()).unwrap_or_default();
    let (action, effect, help) = if is_active {
        (
            "rotate",
            "Its present key stops working at once.",
            "Left as it is, the new key ends when the present one would.",
        )
    } else {
        (
            "revive",
            "Its key no longer works. A new one lets this agent in again.",
            "Left empty, it lasts a year.",
        )
    };
    html! {
        h2 #new-key { "A new key for " (text::inline(&agent.name)) }
        form.card.padded.stack.narrow method="post" {
            (once::mark())
            input type="hidden" name="about" value=(agent.name);
            input type="hidden" name=(SHOWN_EXPIRY) value=[&shown];
            p { (effect) }
            (expiry_input(visit, day, help))
            div.row {
                button.primary name="action" value=(action) { "Show the new key" }
                (widgets::button_link("/agents", "Cancel"))
            }
        }
    }
}

pub fn client_settings(engine: &Engine, issued: &IssuedKey) -> Markup {
    let servers = json!({
        "fluentcms": {
            "type": "http",
            "url": format!("{}/mcp", engine.settings().public_url),
            "headers": {"Authorization": format!("Bearer {}", issued.key)},
        },
    });
    let heading = format!("The key of {}. {}", issued.agent.name, once::COPY_IT_NOW);
    let for_most = format!("{:#}", json!({"mcpServers": servers}));
    let for_vs_code = format!("{:#}", json!({"servers": servers}));
    html! {
        (widgets::secret(&heading, &issued.key))
        (widgets::secret("For Claude Code (.mcp.json) and Cursor (.cursor/mcp.json)", &for_most))
        (widgets::secret("For VS Code (.vscode/mcp.json)", &for_vs_code))
    }
}
