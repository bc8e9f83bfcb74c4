//! Where an assistant sends a person, to ask whether it may act for them.

mod choices;

use axum::response::Response;
use fluentcms_auth::oauth::Destination;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Authorization, ConsentRequest};
use maud::{Markup, html};
use url::Url;

use super::unknown_action;
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::show::{frame, text, urls};
use crate::visit::Visit;

const SHOWN: &str = "shown";
const OVERTAKEN: &str = "Who is signed in, or what an admin allows, has changed since this page was \
                         loaded. Read it again, then decide.";

pub async fn show(visit: Visit) -> PageResult {
    match read_request(&visit).await? {
        Ok(request) => page(&visit, &request, &choices::offered(&request), &[]).await,
        Err(refusal) => Ok(refusal),
    }
}

/// A second click makes a second code, and only the one that reaches the client is ever used.
pub async fn decide(visit: Visit, fields: Fields) -> PageResult {
    let request = match read_request(&visit).await? {
        Ok(request) => request,
        Err(refusal) => return Ok(refusal),
    };
    match fields.raw("action") {
        "connect" => {}
        "decline" => return Ok(return_to(&request, &request.declined())),
        _ => return Err(unknown_action().into()),
    }
    if fields.raw(SHOWN) != terms(&visit, &request) {
        let fault = Fault::of(Code::VersionConflict, OVERTAKEN);
        return page(&visit, &request, &fields, &[fault]).await;
    }
    let consenting = async {
        let chosen = choices::read(&visit, &fields).await?;
        visit.engine.consent(&visit.person, &request, chosen).await
    };
    match consenting.await {
        Ok(url) => Ok(return_to(&request, &url)),
        Err(error) => page(&visit, &request, &fields, &error.into_faults()).await,
    }
}

/// The inner `Err` is the page that says why the request is refused.
async fn read_request(visit: &Visit) -> Result<Result<Box<ConsentRequest>, Response>, Failure> {
    match visit
        .engine
        .authorization(&visit.person, &visit.raw_query)
        .await?
    {
        Authorization::Asked(request) => Ok(Ok(request)),
        Authorization::Refused { faults, host, back } => {
            let body = html! {
                p { a href=(back) { "Tell the assistant, at " (text::inline(&host)) } }
                p { a href="/connections" { "See your connections" } }
            };
            Ok(Err(frame::bare("It cannot connect", &faults, body)))
        }
    }
}

/// What the person's answer takes for granted.
fn terms(visit: &Visit, request: &ConsentRequest) -> String {
    format!("{} {}", visit.person.id, request.most.summary())
}

fn return_to(request: &ConsentRequest, url: &Url) -> Response {
    let name = text::inline(&request.client_name);
    let body = html! {
        p { "If nothing happens, " a href=(url) { "go back to " (name) } "." }
        p.quiet { "Once you are there, you can close this page." }
    };
    frame::leaving("Returning to your assistant", url, body)
}

async fn page(
    visit: &Visit,
    request: &ConsentRequest,
    typed: &Fields,
    faults: &[Fault],
) -> PageResult {
    let person = &visit.person;
    let name = text::inline(&request.client_name);
    let body = html! {
        p {
            strong { (name) } " asks to work on this site for you, "
            (text::inline(&person.name))
            @if person.name != person.email { " (" (text::inline(&person.email)) ")" }
            ". It can never approve or publish."
        }
        (origin(request))
        form.stack method="post" {
            input type="hidden" name=(SHOWN) value=(terms(visit, request));
            (choices::render(visit, request, typed).await?)
            @if let Some(earlier) = &request.earlier {
                p.quiet {
                    "This goes on from “" (text::inline(&earlier.name)) "”, with its sets, and "
                    "starts from what you chose then."
                    @if earlier.is_active() { " Allowing more signs it out elsewhere." }
                }
            }
            div.row {
                button.primary name="action" value="connect" { "Connect" }
                button name="action" value="decline" { "Cancel" }
            }
        }
        form method="post" action=(urls::with("/sign-out", &[("next", &visit.here(&[]))])) {
            button.small { "Not you? Sign out" }
        }
    };
    let title = format!("Connect {}?", text::flat(&request.client_name));
    Ok(frame::bare(&title, faults, body))
}

/// A client's name proves nothing, so the person is told where the access goes.
fn origin(request: &ConsentRequest) -> Markup {
    let host = html! { strong { (text::inline(&request.redirect.host())) } };
    let destination = request.redirect.destination();
    html! {
        div.notice.warn[destination != Destination::Web] {
            p {
                @match destination {
                    Destination::Web => { "The access goes to " (host) ". " }
                    Destination::Loopback => {
                        "The access goes to a program on this computer, at " (host)
                        ". Any program here could ask under this name. "
                    }
                    Destination::App => {
                        "The access goes to whichever app on this device opens " (host) " links. "
                    }
                }
                @match &request.described_by {
                    Some(site) => { "Its name comes from " strong { (text::inline(site)) } ". " }
                    None => { "It chose its name itself. " }
                }
                "Connect it only if you have just asked it to."
            }
        }
    }
}
