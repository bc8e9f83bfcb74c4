//! The server as clients discover it (RFC 8414 and 9728).

use serde_json::{Value, json};
use url::Url;

use super::{Parameters, Reason, Refusal, Scopes};
use crate::loopback::is_loopback;

pub mod paths {
    pub const RESOURCE: &str = "/mcp";
    pub const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
    pub const SERVER_METADATA: &str = "/.well-known/oauth-authorization-server";
    pub const AUTHORIZE: &str = "/oauth/authorize";
    pub const TOKEN: &str = "/oauth/token";
    pub const REGISTER: &str = "/oauth/register";
    pub const REVOKE: &str = "/oauth/revoke";
}

/// The site's origin, with no slash at the end.
#[derive(Clone, Copy)]
pub struct Issuer<'a>(pub &'a str);

impl Issuer<'_> {
    pub fn metadata(self) -> Value {
        let origin = self.0;
        let methods = ["none", "client_secret_post", "client_secret_basic"];
        let mut scopes = Scopes::ALL.names();
        scopes.push("offline_access");
        json!({
            "issuer": origin,
            "authorization_endpoint": format!("{origin}{}", paths::AUTHORIZE),
            "token_endpoint": format!("{origin}{}", paths::TOKEN),
            "registration_endpoint": format!("{origin}{}", paths::REGISTER),
            "revocation_endpoint": format!("{origin}{}", paths::REVOKE),
            "scopes_supported": scopes,
            "response_types_supported": ["code"],
            "response_modes_supported": ["query"],
            "grant_types_supported": ["authorization_code", "refresh_token"],
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": methods,
            "revocation_endpoint_auth_methods_supported": methods,
            "client_id_metadata_document_supported": true,
            "authorization_response_iss_parameter_supported": true,
        })
    }

    /// `host` is the request's `Host`.
    pub fn resource_metadata(self, host: &str) -> Value {
        json!({
            "resource": format!("{}{}", self.origin_under(host), paths::RESOURCE),
            "resource_name": "fluentcms",
            "authorization_servers": [self.0],
            "scopes_supported": Scopes::ALL.names(),
            "bearer_methods_supported": ["header"],
        })
    }

    /// The parameters of `WWW-Authenticate` that tell a client how to connect.
    pub fn challenge(self, host: &str) -> String {
        let origin = self.origin_under(host);
        let metadata = format!("{origin}{}{}", paths::RESOURCE_METADATA, paths::RESOURCE);
        format!(r#"resource_metadata="{metadata}", scope="{}""#, Scopes::ALL)
    }

    /// Clients from before `resource` send none, and the site has only one.
    pub fn check_resources(self, parameters: &Parameters) -> Result<(), Refusal> {
        for resource in parameters.all("resource") {
            let is_ours = Url::parse(resource).is_ok_and(|url| {
                let path = url.path().trim_end_matches('/');
                self.is_at(&url)
                    && url.fragment().is_none()
                    && ["", paths::RESOURCE].contains(&path)
            });
            if !is_ours {
                let advice = "The resource is not this server's /mcp. Connect to the address that \
                              the desk shows under Connections.";
                return Err(Reason::InvalidTarget.because(advice));
            }
        }
        Ok(())
    }

    /// A client refuses metadata for another address than it was given, and a site on loopback has
    /// several.
    fn origin_under(self, host: &str) -> String {
        match Url::parse(&format!("http://{host}")) {
            Ok(url) if self.is_at(&url) => url.origin().ascii_serialization(),
            _ => self.0.to_owned(),
        }
    }

    fn is_at(self, url: &Url) -> bool {
        let Ok(own) = Url::parse(self.0) else {
            return false;
        };
        let is_same_host = own.host() == url.host() || (is_loopback(&own) && is_loopback(url));
        is_same_host && own.scheme() == url.scheme() && own.port() == url.port()
    }
}
