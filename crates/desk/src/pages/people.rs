//! The people who may sign in, with their roles and areas.

use axum::response::Response;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{NewPerson, Person, Result, Role, WaysIn};
use maud::{Markup, html};

use super::{area_form, policy_form, unknown_action};
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::once;
use crate::show::{text, urls, widgets};
use crate::visit::{Visit, go};

/// The address of the person whose area is being changed.
const AREA_OF: &str = "area";

pub async fn list(visit: Visit) -> PageResult {
    if visit.query.has(AREA_OF) {
        return area_page(&visit, None, &[]).await;
    }
    page(&visit, &Fields::default(), &[]).await
}

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    let people = visit.engine.people().await?;
    if let Some(person) = people.iter().find(|it| it.email == fields.raw("about"))
        && let Some(merged) = area_form::overtaken(&fields, &person.area)
    {
        let fault = Fault::of(Code::VersionConflict, policy_form::OVERTAKEN);
        return area_page(&visit, Some(&merged), &[fault]).await;
    }
    match perform(&visit, &fields).await {
        Ok(next) => Ok(next),
        Err(error) if visit.query.has(AREA_OF) => {
            area_page(&visit, Some(&fields), &error.into_faults()).await
        }
        // A role that was chosen in the table is not the invitation's.
        Err(error) if fields.has("about") => {
            page(&visit, &Fields::default(), &error.into_faults()).await
        }
        Err(error) => page(&visit, &fields, &error.into_faults()).await,
    }
}

async fn perform(visit: &Visit, fields: &Fields) -> Result<Response> {
    let Visit { engine, person, .. } = visit;
    let by = Some(&**person);
    let about = fields.raw("about");
    let is_oneself = about.trim().to_lowercase() == person.email;
    match fields.raw("action") {
        "add" => {
            let new = NewPerson {
                email: fields.raw("email"),
                name: fields.get("name"),
                role: chosen_role(fields)?,
                password: None,
            };
            let added = engine
                .add_person_in(by, new, &area_form::read(fields))
                .await?;
            return show_link(visit, &added.email).await;
        }
        "link" => return show_link(visit, about).await,
        "role" if is_oneself && chosen_role(fields)? != Role::Admin => {
            engine.step_down(person, Some(chosen_role(fields)?)).await?;
            return Ok(go("/?done=saved"));
        }
        "role" => engine.set_role(by, about, chosen_role(fields)?).await?,
        "area" => {
            engine
                .edit_person(by, about, None, &area_form::read(fields))
                .await?
        }
        "disable" if is_oneself => {
            engine.step_down(person, None).await?;
            return Ok(go("/sign-in"));
        }
        "disable" => engine.set_disabled(by, about, true).await?,
        "enable" => engine.set_disabled(by, about, false).await?,
        _ => return Err(unknown_action().into()),
    };
    Ok(go("/people?done=saved"))
}

async fn show_link(visit: &Visit, email: &str) -> Result<Response> {
    let by = Some(&*visit.person);
    let Some(link) = visit.engine.invite(by, email).await? else {
        return show_address(visit, email).await;
    };
    let way = if visit.engine.sends_mail().await? {
        format!("A link is being mailed to {email}. If it does not arrive, pass on this one.")
    } else {
        format!("Send this link to {email}.")
    };
    let heading = format!(
        "{way} It works once, within 72 hours. {}",
        once::COPY_IT_NOW
    );
    let receipt = widgets::secret(&heading, &link);
    Ok(once::go_showing("/people", receipt))
}

/// Where single sign-on is required, an invitation holds no secret.
async fn show_address(visit: &Visit, email: &str) -> Result<Response> {
    let way = if visit.engine.sends_mail().await? {
        "This address is being mailed to them."
    } else {
        "Send them this address."
    };
    let heading = format!("{email} gets in by single sign-on. {way}");
    let address = format!("{}/sign-in", visit.engine.settings().public_url);
    let receipt = widgets::secret(&heading, &address);
    Ok(once::go_showing("/people", receipt))
}

fn chosen_role(fields: &Fields) -> Result<Role> {
    fields
        .raw("role")
        .parse()
        .map_err(|_| unknown_action().into())
}

async fn page(visit: &Visit, typed: &Fields, faults: &[Fault]) -> PageResult {
    visit.person.require(Role::Admin)?;
    let everyone = visit.engine.ways_in().await?;
    let sso_required = visit.engine.sign_in_rules().await?.sso_required;
    let rows = html! { @for ways in &everyone { (row(visit, ways, sso_required)) } };
    let mail = visit.engine.mail_status().await?;
    let area_inputs = area_form::inputs(visit, typed).await?;
    let body = html! {
        @if let Some(failure) = &mail.last_failure {
            p.notice.warn {
                (text::count(mail.delayed, "mail is", "mails are")) " delayed, and will be tried "
                "again: " (text::inline(failure))
            }
        }
        (widgets::stacking_table("People", &["Person", "Role", "Area", "Access"], rows))
        h2 { "Invite someone" }
        (invitation_form(typed, area_inputs, mail.from.is_some()))
    };
    Ok(visit.page("People", html! {}, faults, body))
}

/// `typed` is a form that was refused.
async fn area_page(visit: &Visit, typed: Option<&Fields>, faults: &[Fault]) -> PageResult {
    visit.person.require(Role::Admin)?;
    let people = visit.engine.people().await?;
    let email = visit.query.raw(AREA_OF);
    let Some(person) = people.iter().find(|person| person.email == email) else {
        return Err(Fault::of(Code::PersonNotFound, "Nobody here has that address.").into());
    };
    let present = area_form::filled(&person.area);
    let inputs = area_form::inputs(visit, typed.unwrap_or(&present)).await?;
    let body = html! {
        form.card.padded.stack method="post" {
            (once::mark())
            input type="hidden" name="about" value=(person.email);
            (area_form::mark(&person.area))
            (inputs)
            p.quiet { "Their approvals of waiting sets stop counting for whatever they lose." }
            div.row {
                button.primary name="action" value="area" { "Save" }
                (widgets::button_link("/people", "Cancel"))
            }
        }
    };
    let title = format!("The area of {}", person.name);
    Ok(visit.page(&title, html! {}, faults, body))
}

fn row(visit: &Visit, ways: &WaysIn, sso_required: bool) -> Markup {
    let person = &ways.person;
    let is_linked = ways.linked_at.is_some();
    let link = match (sso_required, is_linked) {
        (true, true) => None,
        (false, _) if person.has_password || is_linked => Some("Reset link"),
        _ => Some("Invitation link"),
    };
    let email = &person.email;
    html! {
        tr {
            th scope="row" {
                (text::inline(&person.name))
                @if !person.has_password && !is_linked && person.id != visit.person.id {
                    " " span.badge { "Has not signed in" }
                }
                @if person.name != *email {
                    div.quiet { (text::inline(email)) }
                }
            }
            td {
                form.row.tight method="post" {
                    (once::mark())
                    input type="hidden" name="about" value=(email);
                    select name="role" aria-label={ "Role of " (email) } {
                        (role_options(person.role.name()))
                    }
                    button.small name="action" value="role" { "Change" }
                }
            }
            td data-label="Area" {
                @if person.area.is_everywhere() {
                    span.quiet { "Everywhere" }
                } @else {
                    (text::inline(&person.area.to_string()))
                }
                @if person.role != Role::Admin {
                    " "
                    a href=(urls::with("/people", &[(AREA_OF, email)]))
                        aria-label={ "Edit the area of " (email) } { "Edit" }
                }
            }
            td { div.row.actions { (access(visit, person, link)) } }
        }
    }
}

/// `link` is the label of the button that gives them one.
fn access(visit: &Visit, person: &Person, link: Option<&str>) -> Markup {
    let email = &person.email;
    if person.disabled_at.is_some() {
        return html! {
            span.badge.bad { "Disabled" }
            (widgets::action("enable", email, "Enable", None))
        };
    }
    let question = if person.id == visit.person.id {
        "Sign yourself out, and stay out until another admin enables you?"
    } else {
        "Sign this person out, and keep them out?"
    };
    html! {
        @if let Some(label) = link { (widgets::action("link", email, label, None)) }
        (widgets::action("disable", email, "Disable", Some(question)))
    }
}

fn invitation_form(typed: &Fields, area_inputs: Markup, sends_mail: bool) -> Markup {
    let label = if sends_mail {
        "Send an invitation"
    } else {
        "Create an invitation link"
    };
    html! {
        form.card.padded.stack method="post" {
            (once::mark())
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
                "An admin also manages people, agents and routing rules, and has no area."
            }
            details open[area_form::has_ticks(typed)] {
                summary { "Limit them to an area" }
                div.stack { (area_inputs) }
            }
            div { button.primary name="action" value="add" { (label) } }
        }
    }
}

fn role_options(chosen: &str) -> Markup {
    html! {
        @for role in Role::ALL { (widgets::option(role.name(), &text::label(role.name()), chosen)) }
    }
}
