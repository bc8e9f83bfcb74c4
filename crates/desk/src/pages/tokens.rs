use fluentcms_core::Fault;
use fluentcms_engine::Role;
use maud::{Markup, html};

use super::unknown_action;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::{text, widgets};
use crate::visit::Visit;

async fn page(visit: &Visit, typed: &Fields, outcome: Markup, faults: &[Fault]) -> PageResult {
    visit.person.require(Role::Admin)?;
    let tokens = visit.engine.tokens().await?;
    Ok(visit.page("Tokens", html! {}, faults, html! {
        (outcome)
        @if tokens.is_empty() { (widgets::empty(html! { "A front end needs a token only for previews, earlier revisions, or a private site." })) } @else {
            (widgets::table("Tokens", &["Name", "Reads", "Added", "Action"], html! { @for token in &tokens { tr {
                th scope="row" { (text::inline(&token.name)) }
                td { @if token.preview { "Previews too" } @else { "What is published" } }
                td.quiet { (widgets::time(token.created_at)) }
                td { (widgets::action("revoke", &token.name, "Revoke", Some("The token stops working at once. Go on?"))) }
            } } }))
        }
        h2 { "Add a token" }
        form.card.padded.stack.narrow method="post" {
            (widgets::input(typed, "name", "Name", "text", true))
            (widgets::checkbox("preview", "It may also read sets that are not published", typed.get("preview").is_some()))
            div { button.primary name="action" value="add" { "Add and show it" } }
        }
    }))
}

pub async fn list(visit: Visit) -> PageResult {
    page(&visit, &Fields::default(), html! {}, &[]).await
}

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    let (engine, by) = (&visit.engine, Some(&*visit.person));
    let outcome = match fields.raw("action") {
        "add" => engine
            .add_token(by, fields.raw("name"), fields.get("preview").is_some())
            .await
            .map(|(_, secret)| {
                widgets::secret("Send it as a bearer token. It is shown only now.", &secret)
            }),
        "revoke" => engine
            .revoke_token(by, fields.raw("about"))
            .await
            .map(|_| html! { p.notice.good role="status" { "The token no longer works." } }),
        _ => Err(unknown_action().into()),
    };
    match outcome {
        Ok(outcome) => page(&visit, &Fields::default(), outcome, &[]).await,
        Err(error) => page(&visit, &fields, html! {}, &error.into_faults()).await,
    }
}
