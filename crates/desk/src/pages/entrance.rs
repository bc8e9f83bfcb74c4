//! The ways in: a password, the first set-up, an invitation or reset, and the demo.

use axum::response::Response;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Engine, Entrance};
use maud::{Markup, html};

use super::challenge::proof_input;
use crate::cookies::CHALLENGE;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::{frame, text, urls, widgets};
use crate::visit::{Stranger, go, go_with_session};

/// Leads to `next`, by way of the page that asks for a code if one is owed.
pub fn enter(engine: &Engine, entrance: Entrance, next: &str) -> Response {
    match entrance {
        Entrance::Session(session) => go_with_session(engine, &session, next),
        Entrance::Challenge(secret) => {
            CHALLENGE.set(engine, &secret, go(&on_the_way("/sign-in/code", next)))
        }
        _ => go(&on_the_way("/sign-in", next)),
    }
}

fn on_the_way(path: &str, next: &str) -> String {
    urls::with(path, &[("next", if next == "/" { "" } else { next })])
}

/// The page for a step of signing in that has failed.
pub async fn start_again(stranger: &Stranger, next: &str, faults: &[Fault]) -> PageResult {
    let Some(person) = stranger.signed_in().await? else {
        return sign_in_form(&stranger.engine, next, &Fields::default(), faults).await;
    };
    let body = html! {
        p { "You are still signed in as " (text::inline(&person.email)) "." }
        (widgets::button_link("/account", "Go to your account"))
    };
    Ok(frame::bare("That did not work", faults, body))
}

pub async fn sign_in_page(stranger: Stranger) -> PageResult {
    sign_in_form(&stranger.engine, stranger.next(), &Fields::default(), &[]).await
}

pub async fn sign_in(stranger: Stranger, fields: Fields) -> PageResult {
    let engine = &stranger.engine;
    let email = fields.raw("email");
    match engine
        .enter_by_password(email, fields.raw("password"))
        .await
    {
        Ok(entrance) => Ok(enter(engine, entrance, stranger.next())),
        Err(error) => sign_in_form(engine, stranger.next(), &fields, &error.into_faults()).await,
    }
}

async fn sign_in_form(
    engine: &Engine,
    next: &str,
    fields: &Fields,
    faults: &[Fault],
) -> PageResult {
    let is_new = engine.people().await?.is_empty();
    let sends_mail = engine.sends_mail().await?;
    let sso_required = engine.sign_in_rules().await?.sso_required;
    let has_provider = engine.sso_issuer().is_some();
    let sso_url = on_the_way("/sign-in/sso", next);
    // The provider would send the same account back without asking.
    let may_be_wrong_account = faults
        .iter()
        .any(|fault| fault.is(Code::SsoFailed) || fault.is(Code::PersonDisabled));
    let body = html! {
        @if is_new {
            p.notice {
                "Nobody is here yet. Open the set-up link that the server printed when it started."
            }
        }
        @if has_provider {
            a.button.primary[sso_required] href=(sso_url) { "Use single sign-on" }
            @if may_be_wrong_account {
                a.button href=(urls::with(&sso_url, &[("afresh", "yes")])) { "Use another account" }
            }
        } @else if sso_required {
            p.notice.warn {
                "This site requires single sign-on, and this server was started without its "
                "provider. Tell whoever runs it."
            }
        }
        @if !sso_required {
            @if has_provider { p.quiet.or { "or" } }
            (password_form(next, fields, sends_mail))
        }
    };
    Ok(frame::bare("Sign in", faults, body))
}

fn password_form(next: &str, fields: &Fields, sends_mail: bool) -> Markup {
    html! {
        form.stack method="post" action=(on_the_way("/sign-in", next)) {
            label.field {
                span { "Email" }
                input type="email" name="email" value=(fields.raw("email"))
                    required autofocus autocomplete="username";
            }
            (widgets::password("password", "Password", false))
            button.primary { "Sign in" }
            @if sends_mail {
                p { a href="/forgot" { "Forgot my password" } }
            } @else {
                p.quiet { "Forgot it? An admin can give you a reset link." }
            }
        }
    }
}

pub async fn forgot_page(stranger: Stranger) -> PageResult {
    stranger.engine.sign_in_rules().await?.allow_passwords()?;
    if !stranger.query.has("sent") {
        return Ok(forgot_form(&Fields::default(), &[]));
    }
    let body = html! {
        p role="status" {
            "If somebody here has that address, a link is on its way to it. It works for an hour."
        }
        p { a href="/sign-in" { "Back to signing in" } }
    };
    Ok(frame::bare("Look in your mail", &[], body))
}

pub async fn forgot(stranger: Stranger, fields: Fields) -> PageResult {
    match stranger.engine.forgot_password(fields.raw("email")).await {
        Ok(()) => Ok(go("/forgot?sent=yes")),
        Err(error) => Ok(forgot_form(&fields, &error.into_faults())),
    }
}

fn forgot_form(fields: &Fields, faults: &[Fault]) -> Response {
    let body = html! {
        form.stack method="post" {
            (widgets::input(fields, "email", "Email", "email", true))
            button.primary { "Mail me a link" }
            p { a href="/sign-in" { "Back to signing in" } }
        }
    };
    frame::bare("Forgot my password", faults, body)
}

pub async fn setup_page(stranger: Stranger) -> PageResult {
    let secret = stranger.segments.get("secret");
    stranger.engine.check_setup_link(secret).await?;
    Ok(setup_form(&Fields::default(), &[]))
}

pub async fn set_up(stranger: Stranger, fields: Fields) -> PageResult {
    let engine = &stranger.engine;
    let secret = stranger.segments.get("secret");
    let email = fields.raw("email");
    let name = fields.get("name");
    let password = fields.raw("password");
    match engine.enter_by_setup(secret, email, name, password).await {
        Ok(entrance) => Ok(enter(engine, entrance, "/")),
        Err(error) => {
            let faults = error.into_faults();
            let repeat = sign_in_if_repeated(engine, &fields, &faults).await;
            Ok(repeat.unwrap_or_else(|| setup_form(&fields, &faults)))
        }
    }
}

/// A second click finds its link used by the first, whose session the browser never took.
async fn sign_in_if_repeated(
    engine: &Engine,
    fields: &Fields,
    faults: &[Fault],
) -> Option<Response> {
    if !faults.iter().any(|fault| fault.is(Code::LinkNotFound)) {
        return None;
    }
    let signing_in = engine.enter_by_password(fields.get("email")?, fields.raw("password"));
    Some(enter(engine, signing_in.await.ok()?, "/"))
}

fn setup_form(fields: &Fields, faults: &[Fault]) -> Response {
    let body = html! {
        form.stack method="post" {
            p.quiet { "You will be its first admin." }
            (widgets::input(fields, "name", "Name", "text", false))
            (widgets::input(fields, "email", "Email", "email", true))
            (widgets::password("password", "Password, of 8 characters or more", true))
            button.primary { "Create my account" }
        }
    };
    frame::bare("Set up your desk", faults, body)
}

pub async fn welcome_page(stranger: Stranger) -> PageResult {
    welcome_form(&stranger.engine, stranger.segments.get("secret"), &[]).await
}

pub async fn welcome(stranger: Stranger, fields: Fields) -> PageResult {
    let engine = &stranger.engine;
    let secret = stranger.segments.get("secret");
    let password = fields.raw("password");
    match engine
        .enter_by_link(secret, password, fields.raw("code"))
        .await
    {
        Ok(entrance) => Ok(enter(engine, entrance, "/")),
        Err(error) => {
            let faults = error.into_faults();
            match sign_in_if_repeated(engine, &fields, &faults).await {
                Some(signed_in) => Ok(signed_in),
                None => welcome_form(engine, secret, &faults).await,
            }
        }
    }
}

async fn welcome_form(engine: &Engine, secret: &str, faults: &[Fault]) -> PageResult {
    let person = engine.password_link_holder(secret).await?;
    let has_second_factor = engine.ways_in_of(&person).await?.has_second_factor;
    let body = html! {
        form.stack method="post" {
            p.quiet { "For " (text::inline(&person.email)) "." }
            input type="hidden" name="email" value=(person.email);
            (widgets::password("password", "Password, of 8 characters or more", true))
            @if has_second_factor { (proof_input()) }
            button.primary { "Save and sign in" }
            @if engine.sso_issuer().is_some() {
                p { a href="/sign-in/sso" { "Use single sign-on instead" } }
            }
        }
    };
    Ok(frame::bare("Choose a password", faults, body))
}

pub async fn demo(stranger: Stranger) -> PageResult {
    let engine = &stranger.engine;
    let secret = stranger.segments.get("secret");
    Ok(enter(engine, engine.enter_by_demo_link(secret).await?, "/"))
}
