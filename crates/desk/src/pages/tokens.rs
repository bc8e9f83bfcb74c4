//! The tokens with which front ends read what is not public.

use fluentcms_core::Fault;
use fluentcms_engine::{Result, Role, Token};
use maud::{Markup, html};

use super::unknown_action;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::once;
use crate::show::{text, widgets};
use crate::visit::Visit;

pub async fn list(visit: Visit) -> PageResult {
    page(&visit, &Fields::default(), &[]).await
}

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    match perform(&visit, &fields).await {
        Ok(receipt) => Ok(once::go_showing("/tokens", receipt)),
        Err(error) => page(&visit, &fields, &error.into_faults()).await,
    }
}

async fn perform(visit: &Visit, fields: &Fields) -> Result<Markup> {
    let engine = &visit.engine;
    let by = Some(&*visit.person);
    match fields.raw("action") {
        "add" => {
            let name = fields.raw("name");
            let (_, secret) = engine.add_token(by, name, fields.has("preview")).await?;
            let heading = format!("Send it as a bearer token. {}", once::COPY_IT_NOW);
            Ok(widgets::secret(&heading, &secret))
        }
        "revoke" => {
            engine.revoke_token(by, fields.raw("about")).await?;
            Ok(widgets::done("The token no longer works."))
        }
        _ => Err(unknown_action().into()),
    }
}

async fn page(visit: &Visit, typed: &Fields, faults: &[Fault]) -> PageResult {
    visit.person.require(Role::Admin)?;
    let tokens = visit.engine.tokens().await?;
    let preview_label = "It may also read sets that are not published";
    let body = html! {
        (table(&tokens))
        h2 { "Add a token" }
        form.card.padded.stack.narrow method="post" {
            (once::mark())
            (widgets::input(typed, "name", "Name", "text", true))
            (widgets::checkbox("preview", preview_label, typed.has("preview")))
            div { button.primary name="action" value="add" { "Add and show it" } }
        }
    };
    Ok(visit.page("Tokens", html! {}, faults, body))
}

fn table(tokens: &[Token]) -> Markup {
    if tokens.is_empty() {
        return widgets::empty(
            "A front end needs a token only for previews, earlier revisions, or a private site.",
        );
    }
    let question = "The token stops working at once. Go on?";
    let rows = html! {
        @for token in tokens {
            tr {
                th scope="row" { (text::inline(&token.name)) }
                td data-label="Reads" {
                    @if token.preview { "Previews too" } @else { "What is published" }
                }
                td.quiet data-label="Added" { (widgets::time(token.created_at)) }
                td { (widgets::action("revoke", &token.name, "Revoke", Some(question))) }
            }
        }
    };
    widgets::stacking_table("Tokens", &["Name", "Reads", "Added", "Action"], rows)
}
