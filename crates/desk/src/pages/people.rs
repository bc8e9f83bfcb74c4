use fluentcms_core::Fault;
use fluentcms_engine::{NewPerson, Result, Role};
use maud::{Markup, html};

use super::unknown_action;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::{text, widgets};
use crate::visit::{Visit, go};

fn roles(chosen: &str) -> Markup {
    widgets::options(
        Role::ALL.map(|role| (role.name(), text::label(role.name()))),
        chosen,
    )
}

async fn page(visit: &Visit, typed: &Fields, issued: Markup, faults: &[Fault]) -> PageResult {
    visit.person.require(Role::Admin)?;
    let people = visit.engine.people().await?;
    Ok(visit.page("People", html! {}, faults, html! {
        (issued)
        (widgets::table("People", &["Person", "Role", "Access"], html! { @for person in &people { tr {
            td { (text::inline(&person.name)) @if person.name != person.email { div.quiet { (text::inline(&person.email)) } } }
            td { form.row.tight method="post" {
                input type="hidden" name="about" value=(person.email);
                select name="role" aria-label={ "Role of " (person.email) } { (roles(person.role.name())) }
                button.small name="action" value="role" { "Change" }
            } }
            td { div.row {
                @if person.disabled_at.is_some() { span.badge.bad { "Disabled" } (widgets::action("enable", &person.email, "Enable", None)) } @else {
                    (widgets::action("link", &person.email, if person.has_password { "Reset link" } else { "Invitation link" }, None))
                    (widgets::action("disable", &person.email, "Disable", Some("Sign this person out, and keep them out?")))
                }
            } }
        } } }))
        h2 { "Invite someone" }
        form.card.padded.stack method="post" {
            div.inputs {
                (widgets::input(typed, "email", "Email", "email", true))
                (widgets::input(typed, "name", "Name", "text", false))
                label.field { span { "Role" } select name="role" { (roles(typed.get("role").unwrap_or("reviewer"))) } }
            }
            p.quiet { "An author proposes. A reviewer also decides on sets. An admin also manages people, agents and routing rules." }
            div { button.primary name="action" value="add" { "Create an invitation link" } }
        }
    }))
}

pub async fn list(visit: Visit) -> PageResult {
    page(&visit, &Fields::default(), html! {}, &[]).await
}

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    match perform(&visit, &fields).await {
        Ok(Some(link)) => {
            page(
                &visit,
                &Fields::default(),
                widgets::secret(
                    "Send them this link. It works once, within 72 hours.",
                    &link,
                ),
                &[],
            )
            .await
        }
        Ok(None) => Ok(go("/people?done=saved")),
        Err(error) => page(&visit, &fields, html! {}, &error.into_faults()).await,
    }
}

/// Gives a link to pass on, if the action makes one.
async fn perform(Visit { engine, person, .. }: &Visit, fields: &Fields) -> Result<Option<String>> {
    let (by, about, role) = (
        Some(&**person),
        fields.raw("about"),
        fields.raw("role").parse::<Role>(),
    );
    match (fields.raw("action"), role) {
        ("add", Ok(role)) => {
            let added = engine
                .add_person(
                    by,
                    NewPerson {
                        email: fields.raw("email"),
                        name: fields.get("name"),
                        role,
                        password: None,
                    },
                )
                .await?;
            engine.password_link(by, &added.email).await.map(Some)
        }
        ("link", _) => engine.password_link(by, about).await.map(Some),
        ("role", Ok(role)) => engine.set_role(by, about, role).await.map(|_| None),
        (action @ ("disable" | "enable"), _) => engine
            .set_disabled(by, about, action == "disable")
            .await
            .map(|_| None),
        _ => Err(unknown_action().into()),
    }
}
