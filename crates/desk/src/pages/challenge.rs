//! The page after a password: it asks for a code, or has an authenticator app set up.

use axum::response::Response;
use fluentcms_core::Fault;
use fluentcms_engine::{Answered, Enrolment};
use maud::{Markup, html};

use super::entrance::start_again;
use crate::cookies::{CHALLENGE, SESSION};
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::{frame, qr, text, widgets};
use crate::visit::{Stranger, go};

pub async fn show(stranger: Stranger) -> PageResult {
    page(&stranger, &[]).await
}

pub async fn answer(stranger: Stranger, fields: Fields) -> PageResult {
    let engine = &stranger.engine;
    let Some(challenge) = stranger.secret(CHALLENGE) else {
        return Ok(go(stranger.next()));
    };
    // The next person at this browser must not be able to finish it.
    if fields.has("cancel") {
        return Ok(CHALLENGE.set(engine, "", go(stranger.next())));
    }
    let answering = engine.answer_challenge(&challenge, fields.raw("code"));
    let answered = match answering.await {
        Ok(answered) => answered,
        Err(error) => return page(&stranger, &error.into_faults()).await,
    };
    let response = SESSION.set(engine, &answered.session, onward(&stranger, &answered));
    Ok(CHALLENGE.set(engine, "", response))
}

fn onward(stranger: &Stranger, answered: &Answered) -> Response {
    if answered.recovery_codes.is_empty() {
        return go(stranger.next());
    }
    let body = html! {
        p { "Your second factor is on. If you lose your phone, each of these signs you in once." }
        (widgets::secret("They are shown only now.", &answered.recovery_codes.join("\n")))
        a.button.primary href=(stranger.next()) { "I have saved them" }
    };
    frame::bare("Save your recovery codes", &[], body)
}

async fn page(stranger: &Stranger, faults: &[Fault]) -> PageResult {
    // It has been answered. If they are not signed in after all, the next page says so.
    let Some(secret) = stranger.secret(CHALLENGE) else {
        return Ok(go(stranger.next()));
    };
    let challenge = match stranger.engine.challenge(&secret).await {
        Ok(challenge) => challenge,
        Err(error) => return start_again(stranger, stranger.next(), &error.into_faults()).await,
    };
    let (title, button) = match challenge.enrolment {
        Some(_) => ("Set up a second factor", "Turn it on"),
        None => ("Enter your code", "Sign in"),
    };
    let rules = stranger.engine.sign_in_rules().await?;
    let is_required = rules.factor_required_of.include(challenge.person.role);
    let body = html! {
        form.stack method="post" {
            p.quiet { "For " (text::inline(&challenge.person.email)) "." }
            @if let Some(enrolment) = &challenge.enrolment {
                @if is_required { p.notice { "This site requires it for your role." } }
                (instructions(enrolment))
                (code_input("Code that the app shows", false))
            } @else {
                (code_input(ANY_CODE, true))
            }
            button.primary { (button) }
            @if challenge.enrolment.is_none() {
                p.quiet { "Lost both? An admin can reset your second factor." }
            }
        }
        form method="post" { button.link name="cancel" value="yes" { "Cancel" } }
    };
    Ok(frame::bare(title, faults, body))
}

fn instructions(enrolment: &Enrolment) -> Markup {
    html! {
        p { "Scan this with an authenticator app. From then on, your password needs its code." }
        (qr::code(&enrolment.url, "QR code of the key"))
        (widgets::secret("Or type this key", &enrolment.secret))
    }
}

const ANY_CODE: &str = "Code from your app, or a recovery code";

/// For a form that someone with a second factor must prove themselves in.
pub fn proof_input() -> Markup {
    code_input(ANY_CODE, false)
}

fn code_input(label: &str, has_focus: bool) -> Markup {
    html! {
        label.field.one-time-code {
            span { (label) }
            input type="text" name="code" required autofocus[has_focus] autocomplete="one-time-code"
                autocapitalize="off" spellcheck="false";
        }
    }
}
