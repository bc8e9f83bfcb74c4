//! What the site requires of those who sign in, and how each person does.

use axum::response::Response;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Result, Role, Roles, SignInRules, WaysIn};
use maud::{Markup, html};

use super::unknown_action;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::once;
use crate::show::{text, widgets};
use crate::visit::{Visit, go};

const CHANGED_MEANWHILE: &str = "Someone has changed these rules since the page was loaded. They \
                                 are shown as they are now: make your change again.";
const NOT_ONESELF: &str = "Change your own under Your account, which asks for proof.";
const UNLINK: &str = "Sign them out? Whoever next signs in with their address is linked to them.";
const RESET: &str = "Remove their second factor? Be sure that it is they who ask.";

pub async fn show(visit: Visit) -> PageResult {
    page(&visit, None, &[]).await
}

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    visit.person.require(Role::Admin)?;
    let faults = match perform(&visit, &fields).await {
        Ok(next) => return Ok(next),
        Err(error) => error.into_faults(),
    };
    let is_stale = faults.iter().any(|fault| fault.is(Code::VersionConflict));
    let keeps_typing = fields.has("shown") && !is_stale;
    page(&visit, keeps_typing.then_some(&fields), &faults).await
}

async fn perform(visit: &Visit, fields: &Fields) -> Result<Response> {
    let Visit { engine, person, .. } = visit;
    let by = Some(&**person);
    let about = fields.raw("about");
    if about.trim().to_lowercase() == person.email {
        return Err(Fault::of(Code::ArgumentInvalid, NOT_ONESELF).into());
    }
    let has_changed = match fields.raw("action") {
        "rules" => {
            let change = |rules: &mut SignInRules| Ok(apply(fields, rules)?);
            engine.change_sign_in_rules(by, change).await?;
            true
        }
        "unlink" => engine.unlink(by, about).await?,
        "reset-factor" => engine.reset_second_factor(by, about).await?,
        _ => return Err(unknown_action().into()),
    };
    let done = if has_changed { "saved" } else { "unchanged" };
    Ok(go(&format!("/signing-in?done={done}")))
}

fn apply(fields: &Fields, rules: &mut SignInRules) -> std::result::Result<(), Fault> {
    if fields.raw("shown") != as_fields(rules).raw("shown") {
        return Err(Fault::of(Code::VersionConflict, CHANGED_MEANWHILE));
    }
    let domains = fields.raw("domains").split([',', ' ']);
    rules.sso_required = fields.has("sso_required");
    rules.domains = domains.map(str::to_owned).collect();
    rules.join_as = fields
        .raw("join_as")
        .parse()
        .map_err(|_| unknown_action())?;
    rules.factor_required_of = fields.raw("factor").parse().map_err(|_| unknown_action())?;
    Ok(())
}

/// `shown` stands for all the others, so that a stale page undoes nobody's change.
fn as_fields(rules: &SignInRules) -> Fields {
    let mut fields = Fields::default();
    fields.insert("sso_required", if rules.sso_required { "on" } else { "" });
    fields.insert("domains", &rules.domains.join(", "));
    fields.insert("join_as", rules.join_as.name());
    fields.insert("factor", rules.factor_required_of.name());
    fields.insert("shown", &fields.digest(&[]));
    fields
}

async fn page(visit: &Visit, typed: Option<&Fields>, faults: &[Fault]) -> PageResult {
    visit.person.require(Role::Admin)?;
    let rules = visit.engine.sign_in_rules().await?;
    let mut everyone = visit.engine.ways_in().await?;
    everyone.retain(|ways| ways.person.disabled_at.is_none() || ways.linked_at.is_some());
    let rows = html! { @for ways in &everyone { (row(visit, ways, &rules)) } };
    let headings = ["Person", "Single sign-on", "Second factor"];
    let body = html! {
        (rules_form(visit, typed.unwrap_or(&as_fields(&rules))))
        h2 { "People" }
        (widgets::stacking_table("How people sign in", &headings, rows))
        p { a href="/audit?event=user.sign_in_refused" { "Sign-ins that were refused, and why" } }
    };
    Ok(visit.page("Signing in", html! {}, faults, body))
}

fn rules_form(visit: &Visit, fields: &Fields) -> Markup {
    let roles = [("author", "Author"), ("reviewer", "Reviewer")];
    let holders = [
        (Roles::Nobody.name(), "Nobody"),
        (Roles::Admins.name(), "Admins"),
        (Roles::Reviewers.name(), "Reviewers and admins"),
        (Roles::Everyone.name(), "Everyone"),
    ];
    let is_required = fields.has("sso_required");
    html! {
        form.card.padded.stack method="post" {
            (once::mark())
            input type="hidden" name="shown" value=(fields.raw("shown"));
            h2 { "Single sign-on" }
            (provider(visit))
            div.inputs {
                (widgets::input(fields, "domains", "Domains that may join", "text", false))
                (widgets::select(fields, "join_as", "They join as", &roles))
            }
            p.quiet {
                "Anyone with a verified address at one of these, such as example.com, gets in "
                "without an invitation, and can read everything. Put commas between them."
            }
            (widgets::checkbox("sso_required", "Require single sign-on", is_required))
            p.quiet {
                "Passwords, invitation links and reset links stop working, and the sessions that "
                "they began end. You must have used single sign-on here yourself."
            }
            h2 { "Second factor" }
            div.inputs {
                (widgets::select(fields, "factor", "Require it with the passwords of", &holders))
            }
            p.quiet {
                "Those who have none, you too, are signed out, and set one up as they sign in. "
                "With single sign-on, a second factor is the provider's business."
            }
            div { button.primary name="action" value="rules" { "Save" } }
        }
    }
}

fn provider(visit: &Visit) -> Markup {
    html! {
        p.provider {
            @if let Some(issuer) = visit.engine.sso_issuer() {
                "The provider is " code { (issuer) } ". "
            } @else {
                "This server has no provider. Start it with " code { "--oidc-issuer" } ", "
                code { "--oidc-client-id" } " and " code { "FLUENTCMS_OIDC_SECRET" } ". "
            }
            "The redirect URI to register there is " code { (visit.engine.sso_return_url()) } "."
        }
    }
}

fn row(visit: &Visit, ways: &WaysIn, rules: &SignInRules) -> Markup {
    let person = &ways.person;
    let action = |action: &str, label: &str, question: &str| {
        html! {
            @if person.id != visit.person.id {
                (widgets::action(action, &person.email, label, Some(question)))
            }
        }
    };
    let owes_factor =
        person.has_password && !rules.sso_required && rules.factor_required_of.include(person.role);
    html! {
        tr {
            th scope="row" {
                (text::inline(&person.name)) " " span.badge { (person.role.name()) }
                @if person.disabled_at.is_some() { " " span.badge.bad { "Disabled" } }
                @if person.name != person.email { div.quiet { (text::inline(&person.email)) } }
            }
            td data-label="Single sign-on" {
                @if ways.linked_at.is_some() {
                    div.row.actions.beside-label {
                        span.badge.good { "Linked" }
                        (action("unlink", "Unlink", UNLINK))
                    }
                    @if let Some(address) = &ways.linked_as && *address != person.email {
                        div.quiet { "to " (text::inline(address)) }
                    }
                } @else {
                    span.quiet { "Not linked" }
                }
            }
            td data-label="Second factor" {
                @if ways.has_second_factor {
                    div.row.actions.beside-label {
                        span.badge.good { "On" }
                        (action("reset-factor", "Reset", RESET))
                    }
                } @else if owes_factor {
                    span.badge.warn { "Due at their next sign-in" }
                } @else {
                    span.quiet { "None" }
                }
            }
        }
    }
}
