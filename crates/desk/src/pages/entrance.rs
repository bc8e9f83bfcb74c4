//! The ways in: a password, the first set-up, an invitation or reset, and the demo.

use axum::extract::{Path, State};
use axum::http::Uri;
use axum::response::Response;
use fluentcms_core::Fault;
use fluentcms_engine::Engine;
use maud::html;

use crate::failure::Page;
use crate::fields::Fields;
use crate::show::{frame, text, widgets};
use crate::visit::go_with_session;

async fn sign_in_form(engine: &Engine, fields: &Fields, faults: &[Fault]) -> Page {
    let is_new = engine.people().await?.is_empty();
    Ok(frame::bare(
        "Sign in",
        faults,
        html! {
            @if is_new { p.notice { "Nobody is here yet. Open the set-up link that the server printed when it started." } }
            form.stack method="post" {
                label.field { span { "Email" } input type="email" name="email" value=(fields.raw("email")) required autofocus autocomplete="username"; }
                (widgets::password("password", "Password", false))
                button.primary { "Sign in" }
                p.quiet { "Forgot it? An admin can give you a reset link." }
            }
        },
    ))
}

pub async fn sign_in_page(State(engine): State<Engine>) -> Page {
    sign_in_form(&engine, &Fields::default(), &[]).await
}

pub async fn sign_in(State(engine): State<Engine>, uri: Uri, fields: Fields) -> Page {
    let query = Fields::parse(uri.query().unwrap_or_default().as_bytes());
    let is_ours = |path: &&str| {
        path.starts_with('/')
            && !path.starts_with("//")
            && path
                .bytes()
                .all(|byte| byte.is_ascii_graphic() && byte != b'\\')
    };
    match engine
        .sign_in(fields.raw("email"), fields.raw("password"))
        .await
    {
        Ok(session) => Ok(go_with_session(
            &engine,
            &session,
            query.get("next").filter(is_ours).unwrap_or("/"),
        )),
        Err(error) => sign_in_form(&engine, &fields, &error.into_faults()).await,
    }
}

fn setup_form(fields: &Fields, faults: &[Fault]) -> Response {
    frame::bare(
        "Set up your desk",
        faults,
        html! { form.stack method="post" {
            p.quiet { "You will be its first admin." }
            (widgets::input(fields, "name", "Name", "text", false))
            (widgets::input(fields, "email", "Email", "email", true))
            (widgets::password("password", "Password, of 8 characters or more", true))
            button.primary { "Create my account" }
        } },
    )
}

pub async fn setup_page(State(engine): State<Engine>, Path(secret): Path<String>) -> Page {
    engine.check_setup_link(&secret).await?;
    Ok(setup_form(&Fields::default(), &[]))
}

pub async fn set_up(
    State(engine): State<Engine>,
    Path(secret): Path<String>,
    fields: Fields,
) -> Response {
    match engine
        .set_up(
            &secret,
            fields.raw("email"),
            fields.get("name"),
            fields.raw("password"),
        )
        .await
    {
        Ok(session) => go_with_session(&engine, &session, "/"),
        Err(error) => setup_form(&fields, &error.into_faults()),
    }
}

async fn welcome_form(engine: &Engine, secret: &str, faults: &[Fault]) -> Page {
    let person = engine.password_link_holder(secret).await?;
    Ok(frame::bare(
        "Choose a password",
        faults,
        html! { form.stack method="post" {
            p.quiet { "For " (text::inline(&person.email)) "." }
            (widgets::password("password", "Password, of 8 characters or more", true))
            button.primary { "Save and sign in" }
        } },
    ))
}

pub async fn welcome_page(State(engine): State<Engine>, Path(secret): Path<String>) -> Page {
    welcome_form(&engine, &secret, &[]).await
}

pub async fn welcome(
    State(engine): State<Engine>,
    Path(secret): Path<String>,
    fields: Fields,
) -> Page {
    match engine
        .choose_password(&secret, fields.raw("password"))
        .await
    {
        Ok(session) => Ok(go_with_session(&engine, &session, "/")),
        Err(error) => welcome_form(&engine, &secret, &error.into_faults()).await,
    }
}

pub async fn demo(State(engine): State<Engine>, Path(secret): Path<String>) -> Page {
    Ok(go_with_session(
        &engine,
        &engine.enter_demo(&secret).await?,
        "/",
    ))
}
