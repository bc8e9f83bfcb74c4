//! A person's own ways of signing in, their notifications, and signing out.

use fluentcms_core::Fault;
use maud::html;

use super::challenge::proof_input;
use super::entrance::enter;
use super::{notice_choices, own_sign_in};
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::{text, urls, widgets};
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
    let code = fields.raw("code");
    let mut changed = engine.enter_by_new_password(person, old, new, code).await;
    // A first click has changed it meanwhile, and the browser never took the session of that.
    if changed.is_err() && engine.session_holder(&visit.session).await?.is_none() {
        changed = engine.enter_by_password(&person.email, new).await;
    }
    match changed {
        Ok(entrance) => Ok(enter(engine, entrance, "/account?done=password")),
        Err(error) => page(&visit, &error.into_faults()).await,
    }
}

pub async fn sign_out(visit: Visit, _: Fields) -> PageResult {
    visit.engine.sign_out(&visit.person, &visit.session).await?;
    let next = urls::with("/sign-in", &[("next", visit.query.raw("next"))]);
    Ok(go_with_session(&visit.engine, "", &next))
}

async fn page(visit: &Visit, faults: &[Fault]) -> PageResult {
    let choices = notice_choices::form(visit).await?;
    let person = &visit.person;
    let ways = visit.engine.ways_in_of(person).await?;
    let rules = visit.engine.sign_in_rules().await?;
    let body = html! {
        p { (text::inline(&person.email)) " " span.badge { (person.role.name()) } }
        @if rules.sso_required {
            p.quiet { "This site requires single sign-on, and takes no passwords." }
        } @else if person.has_password {
            form.card.padded.stack.narrow method="post" {
                (widgets::password("old", "Current password", false))
                (widgets::password("new", "New password, of 8 characters or more", true))
                @if ways.has_second_factor { (proof_input()) }
                div { button.primary { "Change password" } }
            }
        } @else {
            (widgets::empty("You have no password. An admin can give you a link to choose one."))
        }
        (own_sign_in::summary(visit, &ways, &rules))
        (choices)
    };
    Ok(visit.page("Your account", html! {}, faults, body))
}
