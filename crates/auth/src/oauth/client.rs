//! What a client says of itself: in a registration (RFC 7591), or in a document at its id.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::{Reason, Redirect, Refusal};
use crate::loopback::is_http_on_loopback;

const MOST_REDIRECTS: usize = 20;
const LONGEST_NAME: usize = 200;
const LONGEST_ID: usize = 1_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Client {
    pub id: String,
    /// Nobody has checked it. It may be empty.
    pub name: String,
    pub authentication: Authentication,
    redirect_uris: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Authentication {
    None,
    ClientSecretPost,
    ClientSecretBasic,
}

/// The members that we read. Clients send `null` for those that they leave out.
#[derive(Deserialize)]
struct Metadata {
    client_id: Option<String>,
    client_name: Option<String>,
    redirect_uris: Option<Vec<String>>,
    grant_types: Option<Vec<String>>,
    token_endpoint_auth_method: Option<String>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

impl Client {
    /// What we do not offer is left out and not refused, as RFC 7591 allows.
    pub fn registering(id: String, json: &[u8]) -> Result<Self, Refusal> {
        let metadata = Metadata::parse(json)?;
        let authentication = match metadata.token_endpoint_auth_method.as_deref() {
            Some("client_secret_post") => Authentication::ClientSecretPost,
            Some("client_secret_basic") => Authentication::ClientSecretBasic,
            _ => Authentication::None,
        };
        metadata.into_client(id, authentication)
    }

    /// `json` is what was fetched from `id`.
    pub fn from_document(id: &str, json: &[u8]) -> Result<Self, Refusal> {
        let metadata = Metadata::parse(json)?;
        let unfit = |description| Err(Reason::InvalidClientMetadata.because(description));
        if metadata.client_id.as_deref() != Some(id) {
            return unfit("The client_id in the document must be the document's own address.");
        }
        if metadata.client_name.is_none() {
            return unfit("The document must have a client_name.");
        }
        if !metadata.can_be_public() {
            return unfit("The document must offer none among its ways to authenticate.");
        }
        metadata.into_client(id.to_owned(), Authentication::None)
    }

    /// The address that a request names, if it is this client's. One that has only one need not
    /// name it.
    pub fn redirect(&self, asked: Option<&str>) -> Option<Redirect> {
        let asked = match (asked, self.redirect_uris.as_slice()) {
            (Some(asked), _) => Redirect::parse(asked)?,
            (None, [only]) => Redirect::parse(only)?,
            (None, _) => return None,
        };
        let mut own = self
            .redirect_uris
            .iter()
            .flat_map(|uri| Redirect::parse(uri));
        own.any(|own| own.admits(&asked)).then_some(asked)
    }

    /// The answer to its registration.
    pub fn registered(&self, issued_at: i64, secret: Option<&str>) -> Value {
        let mut answer = json!({
            "client_id": self.id,
            "client_id_issued_at": issued_at,
            "client_name": self.name,
            "redirect_uris": self.redirect_uris,
            "grant_types": ["authorization_code", "refresh_token"],
            "response_types": ["code"],
            "token_endpoint_auth_method": self.authentication,
        });
        if let Some(secret) = secret {
            answer["client_secret"] = secret.into();
            answer["client_secret_expires_at"] = 0.into();
        }
        answer
    }
}

impl Metadata {
    fn parse(json: &[u8]) -> Result<Self, Refusal> {
        let advice = "Client metadata is a JSON object, with redirect_uris as a list of strings.";
        serde_json::from_slice(json).map_err(|_| Reason::InvalidClientMetadata.because(advice))
    }

    /// A client may prefer a way that we lack, and list `none` among its others.
    fn can_be_public(&self) -> bool {
        let preferred = self.token_endpoint_auth_method.as_deref();
        let mut others = self.token_endpoint_auth_methods_supported.iter().flatten();
        preferred.is_none_or(|method| method == "none") || others.any(|method| method == "none")
    }

    fn into_client(self, id: String, authentication: Authentication) -> Result<Client, Refusal> {
        if let Some(grants) = &self.grant_types
            && grants.iter().all(|grant| grant != "authorization_code")
        {
            let advice = "List authorization_code among the grant_types.";
            return Err(Reason::InvalidClientMetadata.because(advice));
        }
        let mut redirect_uris = self.redirect_uris.unwrap_or_default();
        redirect_uris.retain(|uri| Redirect::parse(uri).is_some());
        if !(1..=MOST_REDIRECTS).contains(&redirect_uris.len()) {
            let advice = "Give 1 to 20 redirect_uris with no fragment: on HTTPS, on loopback, or \
                          with an app's own scheme.";
            return Err(Reason::InvalidRedirectUri.because(advice));
        }
        let name = self.client_name.unwrap_or_default();
        Ok(Client {
            id,
            name: name.chars().take(LONGEST_NAME).collect(),
            authentication,
            redirect_uris,
        })
    }
}

/// Where the client's document is, if its id is an address. Plain HTTP is for a client that is
/// being written on loopback, which the server reaches only where an administrator has opened it.
pub fn document_url(client_id: &str) -> Result<Option<Url>, Refusal> {
    let Ok(url) = Url::parse(client_id) else {
        return Ok(None);
    };
    let is_secure = url.scheme() == "https" || is_http_on_loopback(&url);
    // Parsing resolves dot segments, which the id may not have.
    let has_dots = client_id.split('/').any(|part| part == "." || part == "..");
    let is_plain =
        url.username().is_empty() && url.password().is_none() && url.fragment().is_none();
    if !is_secure || has_dots || !is_plain || url.path() == "/" || client_id.len() > LONGEST_ID {
        let advice = "A client_id that is an address must be on HTTPS and have a plain path.";
        return Err(Reason::InvalidClient.because(advice));
    }
    Ok(Some(url))
}
