use axum::response::Response;
use fluentcms_core::Fault;
use maud::html;

use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::{text, widgets};
use crate::visit::{Visit, go_with_session};

fn page(visit: &Visit, faults: &[Fault]) -> Response {
    visit.page("Your account", html! {}, faults, html! {
        p { (text::inline(&visit.person.email)) " " span.badge { (visit.person.role.name()) } }
        @if visit.person.has_password { form.card.padded.stack.narrow method="post" {
            (widgets::password("old", "Current password", false))
            (widgets::password("new", "New password, of 8 characters or more", true))
            div { button.primary { "Change password" } }
        } } @else { (widgets::empty(html! { "You have no password. An admin can give you a link to choose one." })) }
    })
}

pub async fn show(visit: Visit) -> PageResult {
    Ok(page(&visit, &[]))
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    match visit
        .engine
        .change_password(&visit.person, fields.raw("old"), fields.raw("new"))
        .await
    {
        Ok(session) => Ok(go_with_session(
            &visit.engine,
            &session,
            "/account?done=password",
        )),
        Err(error) => Ok(page(&visit, &error.into_faults())),
    }
}

pub async fn sign_out(visit: Visit, _: Fields) -> PageResult {
    visit.engine.sign_out(&visit.person, &visit.session).await?;
    Ok(go_with_session(&visit.engine, "", "/sign-in"))
}
