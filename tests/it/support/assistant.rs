//! An OAuth client, and a person who consents to it, without a browser.

use std::collections::BTreeMap;

use reqwest::blocking::Response;
use serde_json::{Value, json};
use url::Url;
use url::form_urlencoded::Serializer;

use super::{Agent, Json, Server, Site, Visitor, http_client};

// The example of RFC 7636, appendix B.
pub const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";
/// It is only ever read from a page. Nothing is sent there.
pub const CALLBACK: &str = "https://assistant.example/callback";
pub const EVERY_POWER: &[(&str, &str)] = &[("propose", "on"), ("delete", "on"), ("schema", "on")];

pub struct Assistant {
    pub server_url: String,
    pub client_id: String,
    pub redirect_uri: String,
}

#[derive(Debug)]
pub struct Tokens(pub Value);

impl Tokens {
    pub fn access(&self) -> &str {
        self.0["access_token"].text()
    }

    pub fn refresh(&self) -> &str {
        self.0["refresh_token"].text()
    }
}

impl Server {
    pub fn register(&self, metadata: &Value) -> Response {
        let url = format!("{}/oauth/register", self.url);
        http_client().post(url).json(metadata).send().unwrap()
    }

    /// Registers a client of this name.
    pub fn assistant(&self, name: &str) -> Assistant {
        let metadata = json!({"client_name": name, "redirect_uris": [CALLBACK]});
        let registered: Value = self.register(&metadata).json().unwrap();
        self.assistant_as(registered["client_id"].text(), CALLBACK)
    }

    pub fn assistant_as(&self, client_id: &str, redirect_uri: &str) -> Assistant {
        Assistant {
            server_url: self.url.clone(),
            client_id: client_id.to_owned(),
            redirect_uri: redirect_uri.to_owned(),
        }
    }
}

impl Site {
    /// A new client, which the person connects with all that it asks for.
    #[track_caller]
    pub fn connected(&self, name: &str, person: &Visitor) -> Agent {
        let tokens = self.server().assistant(name).connect(person);
        self.server().connect(tokens.access())
    }
}

impl Assistant {
    /// The consent page, with these parameters changed. An empty one counts as absent.
    pub fn request(&self, changes: &[(&str, &str)]) -> String {
        let mut parameters = BTreeMap::from([
            ("response_type", "code"),
            ("client_id", &self.client_id),
            ("redirect_uri", &self.redirect_uri),
            ("state", "a b&c"),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
        ]);
        parameters.extend(changes.iter().copied());
        let mut query = Serializer::new(String::new());
        format!(
            "/oauth/authorize?{}",
            query.extend_pairs(parameters).finish()
        )
    }

    /// A code for what the person ticks.
    #[track_caller]
    pub fn code(&self, person: &Visitor, ticked: &[(&str, &str)]) -> String {
        let back = person.consent(&self.request(&[]), "connect", ticked);
        parameter(&back, "code").expect("a code")
    }

    #[track_caller]
    pub fn connect(&self, person: &Visitor) -> Tokens {
        self.connect_with(person, EVERY_POWER)
    }

    #[track_caller]
    pub fn connect_with(&self, person: &Visitor, ticked: &[(&str, &str)]) -> Tokens {
        self.exchange(&self.code(person, ticked), &[]).unwrap()
    }

    /// An `Err` is the OAuth error's code.
    pub fn exchange(&self, code: &str, changes: &[(&str, &str)]) -> Result<Tokens, String> {
        let form = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", VERIFIER),
            ("redirect_uri", &self.redirect_uri),
        ];
        self.post("token", &[&form, changes].concat()).map(Tokens)
    }

    pub fn refresh(&self, token: &str) -> Result<Tokens, String> {
        let form = [("grant_type", "refresh_token"), ("refresh_token", token)];
        self.post("token", &form).map(Tokens)
    }

    pub fn post(&self, endpoint: &str, form: &[(&str, &str)]) -> Result<Value, String> {
        let mut fields = BTreeMap::from([("client_id", self.client_id.as_str())]);
        fields.extend(form.iter().copied());
        let response = http_client()
            .post(format!("{}/oauth/{endpoint}", self.server_url))
            .header("Content-Type", "application/x-www-form-urlencoded")
            .body(Serializer::new(String::new()).extend_pairs(fields).finish())
            .send()
            .unwrap();
        assert_eq!(response.headers()["cache-control"], "no-store");
        let is_done = response.status() == 200;
        let answer: Value = response.json().unwrap();
        if is_done {
            Ok(answer)
        } else {
            Err(answer["error"].text().to_owned())
        }
    }
}

impl Visitor {
    /// Presses a button of the consent page, and gives the address to which the answer goes on.
    #[track_caller]
    pub fn consent(&self, path: &str, action: &str, ticked: &[(&str, &str)]) -> Url {
        let shown = attribute_after(&self.page(path), r#"name="shown" value=""#);
        let form = [&[("action", action), ("shown", &shown)], ticked].concat();
        let response = self.post(path, &form);
        let status = response.status();
        let page = response.text().unwrap();
        assert_eq!(status, 200, "{page}");
        let onward = attribute_after(&page, r#"http-equiv="refresh" content="0; url="#);
        onward.parse().unwrap()
    }
}

#[track_caller]
pub fn attribute_after(page: &str, start: &str) -> String {
    let (_, rest) = page.split_once(start).expect(start);
    rest.split('"').next().unwrap().replace("&amp;", "&")
}

pub fn parameter(url: &Url, name: &str) -> Option<String> {
    let mut pairs = url.query_pairs();
    let found = pairs.find(|(given, _)| given == name);
    found.map(|(_, value)| value.into_owned())
}
