//! The people who may sign in, and their roles.

use fluentcms_core::Fault;
use fluentcms_engine::{NewPerson, Person, Result, Role};
use maud::{Markup, html};

use super::unknown_action;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::{text, widgets};
use crate::visit::{Visit, go};

pub async fn list(visit: Visit) -> PageResult {
    page(&visit, &Fields::default(), html! {}, &[]).await
}

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    match perform(&visit, &fields).await {
        Ok(Some(link)) => {
            let heading = "Send them this link. It works once, within 72 hours.";
            let issued = widgets::secret(heading, &link);
            page(&visit, &Fields::default(), issued, &[]).await
        }
        Ok(None) => Ok(go("/people?done=saved")),
        Err(error) => page(&visit, &fields, html! {}, &error.into_faults()).await,
    }
}

/// Gives a link to pass on, if the action makes one.
async fn perform(visit: &Visit, fields: &Fields) -> Result<Option<String>> {
    let engine = &visit.engine;
    let by = Some(&*visit.person);
    let about = fields.raw("about");
    match fields.raw("action") {
        "add" => {
            let person = NewPerson {
                email: fields.raw("email"),
                name: fields.get("name"),
                role: chosen_role(fields)?,
                password: None,
            };
            let added = engine.add_person(by, person).await?;
            Ok(Some(engine.password_link(by, &added.email).await?))
        }
        "link" => Ok(Some(engine.password_link(by, about).await?)),
        "role" => {
            engine.set_role(by, about, chosen_role(fields)?).await?;
            Ok(None)
        }
        action @ ("disable" | "enable") => {
            engine.set_disabled(by, about, action == "disable").await?;
            Ok(None)
        }
        _ => Err(unknown_action().into()),
    }
}

fn chosen_role(fields: &Fields) -> Result<Role> {
    fields
        .raw("role")
        .parse()
        .map_err(|_| unknown_action().into())
}

async fn page(visit: &Visit, typed: &Fields, issued: Markup, faults: &[Fault]) -> PageResult {
    visit.person.require(Role::Admin)?;
    let people = visit.engine.people().await?;
    let rows = html! { @for person in &people { (row(person)) } };
    let body = html! {
        (issued)
        (widgets::table("People", &["Person", "Role", "Access"], rows))
        h2 { "Invite someone" }
        (invitation_form(typed))
    };
    Ok(visit.page("People", html! {}, faults, body))
}

fn row(person: &Person) -> Markup {
    let email = &person.email;
    html! {
        tr {
            td {
                (text::inline(&person.name))
                @if person.name != *email {
                    div.quiet { (text::inline(email)) }
                }
            }
            td {
                form.row.tight method="post" {
                    input type="hidden" name="about" value=(email);
                    select name="role" aria-label={ "Role of " (email) } {
                        (role_options(person.role.name()))
                    }
                    button.small name="action" value="role" { "Change" }
                }
            }
            td { div.row { (access(person)) } }
        }
    }
}

fn access(person: &Person) -> Markup {
    let email = &person.email;
    if person.disabled_at.is_some() {
        return html! {
            span.badge.bad { "Disabled" }
            (widgets::action("enable", email, "Enable", None))
        };
    }
    let link = if person.has_password {
        "Reset link"
    } else {
        "Invitation link"
    };
    let question = "Sign this person out, and keep them out?";
    html! {
        (widgets::action("link", email, link, None))
        (widgets::action("disable", email, "Disable", Some(question)))
    }
}

fn invitation_form(typed: &Fields) -> Markup {
    html! {
        form.card.padded.stack method="post" {
            div.inputs {
                (widgets::input(typed, "email", "Email", "email", true))
                (widgets::input(typed, "name", "Name", "text", false))
                label.field {
                    span { "Role" }
                    select name="role" { (role_options(typed.get("role").unwrap_or("reviewer"))) }
                }
            }
            p.quiet {
                "An author proposes. A reviewer also decides on sets. "
                "An admin also manages people, agents and routing rules."
            }
            div { button.primary name="action" value="add" { "Create an invitation link" } }
        }
    }
}

fn role_options(chosen: &str) -> Markup {
    html! {
        @for role in Role::ALL { (widgets::option(role.name(), &text::label(role.name()), chosen)) }
    }
}
