//! A person's own password and notifications, and signing out.

use fluentcms_core::Fault;
use maud::html;

use super::notice_choices;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::{text, widgets};
use crate::visit::{Visit, go, go_with_session};

pub async fn show(visit: Visit) -> PageResult {
    page(&visit, &[]).await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    if fields.raw("action") == "notify" {
        notice_choices::save(&visit, &fields).await?;
        return Ok(go("/account?done=saved"));
    }
    let Visit { engine, person, .. } = &visit;
    let old = fields.raw("old");
    let new = fields.raw("new");
    let mut changed = engine.change_password(person, old, new).await;
    // A first click has changed it meanwhile, and the browser never took the session of that.
    if changed.is_err() && engine.session_holder(&visit.session).await?.is_none() {
        changed = engine.sign_in(&person.email, new).await;
    }
    match changed {
        Ok(session) => Ok(go_with_session(engine, &session, "/account?done=password")),
        Err(error) => page(&visit, &error.into_faults()).await,
    }
}

pub async fn sign_out(visit: Visit, _: Fields) -> PageResult {
    visit.engine.sign_out(&visit.person, &visit.session).await?;
    Ok(go_with_session(&visit.engine, "", "/sign-in"))
}

async fn page(visit: &Visit, faults: &[Fault]) -> PageResult {
    let choices = notice_choices::form(visit).await?;
    let person = &visit.person;
    let body = html! {
        p { (text::inline(&person.email)) " " span.badge { (person.role.name()) } }
        @if person.has_password {
            form.card.padded.stack.narrow method="post" {
                (widgets::password("old", "Current password", false))
                (widgets::password("new", "New password, of 8 characters or more", true))
                div { button.primary { "Change password" } }
            }
        } @else {
            (widgets::empty("You have no password. An admin can give you a link to choose one."))
        }
        (choices)
    };
    Ok(visit.page("Your account", html! {}, faults, body))
}
