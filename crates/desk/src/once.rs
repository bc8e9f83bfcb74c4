//! Makes a form act once. A repeat, such as a second click sends, is led where the first was.
//!
//! A form has acted if its answer is a redirect. Any other answer is the form again, and is not
//! remembered.

use axum::http::header::LOCATION;
use axum::response::Response;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Caller, Engine, Error, Sending};
use jiff::{SignedDuration, Timestamp};
use maud::{Markup, PreEscaped, html};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::handler::PageFuture;
use crate::show::urls;
use crate::visit::{Visit, go};

const NAME: &str = "once";
const RECEIPT_SHOWN_FOR: SignedDuration = SignedDuration::from_mins(10);
/// Ends the heading of a secret.
pub const COPY_IT_NOW: &str = "Copy it now: it is shown for 10 minutes, and only to you.";
const UNFINISHED: &str = "This form was sent already, and has not finished. See whether it has \
                          taken effect before you fill it in again.";

#[derive(Serialize, Deserialize)]
struct Outcome {
    location: String,
    receipt: Option<String>,
    at: Timestamp,
}

#[derive(Clone)]
struct Receipt(String);

/// Belongs in every form that changes something.
pub fn mark() -> Markup {
    html! { input type="hidden" name=(NAME) value=(Uuid::new_v4()); }
}

/// Goes to `url`, where this session sees `receipt` for a while. It may hold a secret.
pub fn go_showing(url: &str, receipt: Markup) -> Response {
    let mut response = go(url);
    response.extensions_mut().insert(Receipt(receipt.0));
    response
}

/// Keeps parameters for this session, where an address could not hold them or must not. Gives
/// their name.
pub async fn keep(visit: &Visit, parameters: &str) -> Result<String, Failure> {
    let id = Uuid::new_v4().to_string();
    let outcome = Outcome {
        location: parameters.to_owned(),
        receipt: None,
        at: Timestamp::now(),
    };
    let stored = serde_json::to_string(&outcome).map_err(Error::from)?;
    visit
        .engine
        .finish_form(&visit.session, &id, &stored)
        .await?;
    Ok(id)
}

pub async fn kept(visit: &Visit, id: &str) -> Result<Option<Fields>, Failure> {
    let Some(stored) = visit.engine.form_outcome(&visit.session, id).await? else {
        return Ok(None);
    };
    let outcome: Outcome = serde_json::from_str(&stored).map_err(Error::from)?;
    Ok(Some(Fields::parse(outcome.location.as_bytes())))
}

/// The receipt that the page's address names.
pub async fn receipt(visit: &Visit) -> Result<Option<Markup>, Failure> {
    let Some(id) = visit.query.get("receipt") else {
        return Ok(None);
    };
    let Some(stored) = visit.engine.form_outcome(&visit.session, id).await? else {
        return Ok(None);
    };
    let outcome: Outcome = serde_json::from_str(&stored).map_err(Error::from)?;
    let is_fresh = Timestamp::now().duration_since(outcome.at) < RECEIPT_SHOWN_FOR;
    Ok(outcome.receipt.filter(|_| is_fresh).map(PreEscaped))
}

/// One sending of a form.
pub struct Once {
    engine: Engine,
    caller: Caller,
    session: String,
    id: String,
    is_marked: bool,
}

impl Once {
    /// A form that is changed and sent again from the same page is another form.
    pub fn new(visit: &Visit, fields: &Fields, file: &[u8]) -> Self {
        let is_marked = fields.has(NAME);
        let id = if is_marked {
            fields.digest(&[visit.here(&[]).as_bytes(), file])
        } else {
            Uuid::new_v4().to_string()
        };
        Self {
            engine: visit.engine.clone(),
            caller: Caller::of(&visit.actor),
            session: visit.session.clone(),
            id,
            is_marked,
        }
    }

    /// A second click makes the browser hang up on the first, which must finish all the same.
    pub async fn run(self, act: PageFuture) -> PageResult {
        tokio::spawn(self.claim_and_act(act))
            .await
            .map_err(Error::from)?
    }

    async fn claim_and_act(self, act: PageFuture) -> PageResult {
        if self.is_marked {
            match self.engine.claim_form(&self.session, &self.id).await? {
                Sending::First => {}
                Sending::Repeat(stored) => {
                    let outcome: Outcome = serde_json::from_str(&stored).map_err(Error::from)?;
                    return Ok(go(&outcome.location));
                }
                _ => return Err(Fault::of(Code::VersionConflict, UNFINISHED).into()),
            }
        }
        let answer = self.caller.clone().run(act).await;
        let outcome = answer.as_ref().ok().and_then(|page| self.outcome(page));
        let Some(outcome) = outcome else {
            if self.is_marked {
                self.engine.release_form(&self.session, &self.id).await?;
            }
            return answer;
        };
        if !self.is_marked && outcome.receipt.is_none() {
            return answer;
        }
        let stored = serde_json::to_string(&outcome).map_err(Error::from)?;
        self.engine
            .finish_form(&self.session, &self.id, &stored)
            .await?;
        match outcome.receipt {
            Some(_) => Ok(go(&outcome.location)),
            None => answer,
        }
    }

    fn outcome(&self, answer: &Response) -> Option<Outcome> {
        let location = answer.headers().get(LOCATION)?.to_str().ok()?;
        let receipt = answer.extensions().get::<Receipt>();
        let location = match receipt {
            Some(_) => urls::with(location, &[("receipt", &self.id)]),
            None => location.to_owned(),
        };
        Some(Outcome {
            location,
            receipt: receipt.map(|receipt| receipt.0.clone()),
            at: Timestamp::now(),
        })
    }
}
