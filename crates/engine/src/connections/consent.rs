//! A person is asked whether a client may act for them, and answers.

use fluentcms_auth::oauth::{
    AuthorizationRequest, Callback, Client, Parameters, Reason, Redirect, Refusal,
};
use fluentcms_core::{Code, Fault};
use url::Url;

use super::codes::Consent;
use super::grants::{client_name, predecessor, require_room};
use super::refusals::OAuthResult;
use super::{ConnectionRules, Limits, OAuthError};
use crate::error::refuse;
use crate::{Agent, Engine, Person, Result, Role};

/// What has come of a client's request.
pub enum Authorization {
    Asked(Box<ConsentRequest>),
    /// Anyone can register a redirect, so it is for the person to follow `back`.
    Refused {
        faults: Vec<Fault>,
        host: String,
        back: Url,
    },
}

impl Authorization {
    fn refused(faults: Vec<Fault>, callback: &Callback, refusal: Refusal) -> Self {
        Self::Refused {
            faults,
            host: callback.redirect.host(),
            back: callback.with_refusal(refusal),
        }
    }
}

#[non_exhaustive]
pub struct ConsentRequest {
    /// The client's own claim, made fit to show.
    pub client_name: String,
    /// The host whose document describes it. A client that registered itself has none.
    pub described_by: Option<String>,
    pub redirect: Redirect,
    /// What it asks for, as far as an admin allows.
    pub most: Limits,
    /// The person's connection that this one takes up. It may have ended.
    pub earlier: Option<Agent>,
    client: Client,
    callback: Callback,
    asked: AuthorizationRequest,
}

impl ConsentRequest {
    /// Where the person's browser tells the client that they said no.
    pub fn declined(&self) -> Url {
        let refusal = Reason::AccessDenied.because("The person did not connect this client.");
        self.callback.with_refusal(refusal)
    }
}

impl Engine {
    /// Reads the query with which a client sent the person here. An `Err` may not be sent to the
    /// client, which is unknown or does not own the redirect.
    pub async fn authorization(&self, person: &Person, query: &str) -> Result<Authorization> {
        let query = Parameters::parse(query.as_bytes());
        let (client, callback) = match self.client_and_callback(&query).await {
            Ok(found) => found,
            Err(OAuthError::Refused(refusal)) => {
                return Err(self.refuse_request(person, refusal).await.into());
            }
            Err(OAuthError::Failed(error)) => return Err(error),
        };
        let asked = match AuthorizationRequest::of(&query, self.issuer()) {
            Ok(asked) => asked,
            Err(refusal) => {
                let faults = self.refuse_request(person, refusal).await.into();
                return Ok(Authorization::refused(faults, &callback, refusal));
            }
        };
        let rules = self.connection_rules().await?;
        let own = Agent::sponsored_by(&mut self.0.store.read().await?, person).await?;
        let admitted = rules.require_admitted(person);
        if let Err(error) = admitted.and_then(|()| require_room(&own, &client.id)) {
            let refusal = Reason::AccessDenied.because("This person may not connect this client.");
            self.note_refused(Some(person.reference()), refusal.description)
                .await;
            let faults = error.into_faults();
            return Ok(Authorization::refused(faults, &callback, refusal));
        }
        let client_name = client_name(&client.name, &callback.redirect);
        let mut earlier = predecessor(own, &client.id, &client_name, &callback.redirect.host());
        if let Some(client) = earlier.as_mut().and_then(|agent| agent.client.as_mut()) {
            let scopes = &mut client.agreed.policy.scopes;
            *scopes = scopes.as_named_in(&*self.published().await?);
        }
        let document = Url::parse(&client.id).ok();
        Ok(Authorization::Asked(Box::new(ConsentRequest {
            client_name,
            described_by: document.and_then(|url| url.host_str().map(str::to_owned)),
            redirect: callback.redirect.clone(),
            most: rules.most.within_asked(asked.scopes),
            earlier,
            client,
            callback,
            asked,
        })))
    }

    async fn client_and_callback(&self, query: &Parameters) -> OAuthResult<(Client, Callback)> {
        let id = query.required("client_id", "It names no client.")?;
        let client = self.client(id).await?;
        let callback = Callback::of(query, &client, self.issuer())?;
        Ok((client, callback))
    }

    async fn refuse_request(&self, person: &Person, refusal: Refusal) -> Fault {
        let cause = refusal.description;
        self.note_refused(Some(person.reference()), cause).await;
        let message = format!("The assistant's request cannot be granted. {cause}");
        Fault::of(Code::ConnectionRefused, message)
    }

    /// Gives the address at which the person's browser hands the client its code. The connection
    /// is made when the client comes back with that, so a consent that is never used leaves none.
    pub async fn consent(
        &self,
        person: &Person,
        request: &ConsentRequest,
        mut chosen: Limits,
    ) -> Result<Url> {
        let mut writer = self.writer().await?;
        let person = writer.person(person, Role::Author).await?;
        let rules = ConnectionRules::load(&mut writer.tx).await?;
        rules.require_admitted(&person)?;
        let codes = chosen.locales.take().unwrap_or_default();
        let allowed = request.most.locales.as_deref();
        chosen.locales = self.known_locales(&mut writer.tx, &codes, allowed).await?;
        let agreed = chosen.within(&request.most);
        if agreed
            .policy
            .scopes
            .types
            .as_ref()
            .is_some_and(Vec::is_empty)
        {
            let message = "An admin allows none of the types that you ticked. Tick others.";
            return refuse(Code::ArgumentInvalid, message);
        }
        let consent = Consent {
            client_id: request.client.id.clone(),
            client_name: request.client_name.clone(),
            redirect_uri: request.redirect.as_str().to_owned(),
            host: request.redirect.host(),
            challenge: request.asked.challenge.clone(),
            limits: agreed.into(),
        };
        let code = writer.issue_code(&person, &consent).await?;
        writer.commit().await?;
        Ok(request.callback.with_code(&code))
    }
}
