//! A person's own second factor and link to the provider. Each change asks for their password and
//! their code.

use axum::response::Response;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Result, SignInRules, WaysIn};
use maud::{Markup, html};

use super::challenge::proof_input;
use super::entrance::enter;
use super::sso::leave_after_form;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::once;
use crate::show::{text, widgets};
use crate::visit::{Visit, go};

const FEW_CODES: usize = 3;

#[derive(Clone, Copy)]
enum Change {
    Enrol,
    RenewCodes,
    TurnOff,
    Link,
}

impl Change {
    fn asked_for(visit: &Visit) -> std::result::Result<Self, Fault> {
        match visit.segments.get("change") {
            "second-factor" => Ok(Self::Enrol),
            "recovery-codes" => Ok(Self::RenewCodes),
            "no-second-factor" => Ok(Self::TurnOff),
            "link" => Ok(Self::Link),
            _ => Err(Fault::of(Code::RouteNotFound, "There is no such page.")),
        }
    }

    /// Its title, and what comes of it.
    fn wording(self, ways: &WaysIn) -> (&'static str, &'static str) {
        match self {
            Self::Enrol if ways.has_second_factor => (
                "Move to another app",
                "Your present app and recovery codes work until the new app has given a code.",
            ),
            Self::Enrol => (
                "Set up a second factor",
                "You need an authenticator app. Other sessions that your password began will end.",
            ),
            Self::RenewCodes => ("New recovery codes", "Your present ones will stop working."),
            Self::TurnOff => (
                "Turn off the second factor",
                "Your password alone will sign you in.",
            ),
            Self::Link => (
                "Link single sign-on",
                "The account that you sign in with at the provider will open this one, whatever \
                 its address.",
            ),
        }
    }
}

pub async fn show(visit: Visit) -> PageResult {
    page(&visit, Change::asked_for(&visit)?, &[]).await
}

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    let change = Change::asked_for(&visit)?;
    match perform(&visit, change, &fields).await {
        Ok(next) => Ok(next),
        Err(error) => page(&visit, change, &error.into_faults()).await,
    }
}

async fn perform(visit: &Visit, change: Change, fields: &Fields) -> Result<Response> {
    let Visit { engine, person, .. } = visit;
    let password = fields.raw("password");
    let code = fields.raw("code");
    match change {
        Change::Enrol => {
            let entrance = engine.begin_enrolment(person, password, code).await?;
            Ok(enter(engine, entrance, "/account"))
        }
        Change::RenewCodes => {
            let codes = engine.renew_recovery_codes(person, password, code).await?;
            let heading = format!("Your new set of recovery codes. {}", once::COPY_IT_NOW);
            let receipt = widgets::secret(&heading, &codes.join("\n"));
            Ok(once::go_showing("/account", receipt))
        }
        Change::TurnOff => {
            engine.remove_second_factor(person, password, code).await?;
            Ok(go("/account?done=saved"))
        }
        Change::Link => {
            let linking = engine.begin_linking(person, password, code, "/account?done=saved");
            Ok(leave_after_form(engine, &linking.await?))
        }
    }
}

async fn page(visit: &Visit, change: Change, faults: &[Fault]) -> PageResult {
    visit.engine.sign_in_rules().await?.allow_passwords()?;
    let ways = visit.engine.ways_in_of(&visit.person).await?;
    let (title, consequence) = change.wording(&ways);
    let body = html! {
        form.card.padded.stack.narrow method="post" {
            // The others answer with a cookie, which a repeat would not get.
            @if matches!(change, Change::RenewCodes | Change::TurnOff) { (once::mark()) }
            p { (consequence) }
            (widgets::password("password", "Password", false))
            @if ways.has_second_factor { (proof_input()) }
            div.row {
                button.primary { "Continue" }
                a href="/account" { "Cancel" }
            }
        }
    };
    Ok(visit.page(title, html! {}, faults, body))
}

/// The part of the account's page that says where the person stands.
pub fn summary(visit: &Visit, ways: &WaysIn, rules: &SignInRules) -> Markup {
    let uses_password = ways.person.has_password && !rules.sso_required;
    html! {
        @if uses_password {
            h2 { "Second factor" }
            div.card.padded.stack.narrow { (factor_summary(ways, rules)) }
        }
        @if visit.engine.sso_issuer().is_some() {
            h2 { "Single sign-on" }
            div.card.padded.stack.narrow {
                @if let Some(time) = ways.linked_at {
                    p {
                        "Linked since " (widgets::time(time))
                        @if let Some(address) = &ways.linked_as { ", to " (text::inline(address)) }
                        "."
                    }
                } @else {
                    p { "Not linked. Signing in with it links you, if it has your address." }
                }
                @if uses_password {
                    @let what = if ways.linked_at.is_some() { "another" } else { "an" };
                    div { (widgets::button_link("/account/link", &format!("Link {what} account"))) }
                }
            }
        }
    }
}

fn factor_summary(ways: &WaysIn, rules: &SignInRules) -> Markup {
    let is_required = rules.factor_required_of.include(ways.person.role);
    if !ways.has_second_factor {
        return html! {
            @if is_required {
                p { "You have none, and will set one up when you next use your password." }
            } @else {
                p { "You have none, so your password alone signs you in." }
            }
            div { (widgets::button_link("/account/second-factor", "Set up a second factor")) }
        };
    }
    let left = ways.recovery_codes_left;
    let is_short = left <= FEW_CODES;
    html! {
        p.notice[is_short].warn[is_short] {
            "It is on. You have " (text::count(left, "recovery code", "recovery codes")) " left."
        }
        div.row {
            (widgets::button_link("/account/recovery-codes", "New recovery codes"))
            (widgets::button_link("/account/second-factor", "Move to another app"))
            @if !is_required { (widgets::button_link("/account/no-second-factor", "Turn off")) }
        }
    }
}
