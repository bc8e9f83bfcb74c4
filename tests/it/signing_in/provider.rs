//! A stand-in for an OpenID Connect provider, which signs whatever a test tells it to.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use aws_lc_rs::digest::{SHA256, digest};
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use url::{Url, form_urlencoded};

use super::browser::{Browser, Reply};
use crate::support::*;

const CLIENT_ID: &str = "cms";
const SECRET: &str = "made-up";

pub struct Provider {
    pub stand_in: StandIn,
    state: Arc<Mutex<State>>,
}

struct State {
    key: EncodingKey,
    /// By their codes.
    grants: HashMap<String, Grant>,
    userinfo: Value,
    /// The path that fails, and how.
    fault: Option<(&'static str, Answer)>,
}

struct Grant {
    request: HashMap<String, String>,
    id_token: String,
}

/// The claims of someone with a verified address.
pub fn account(subject: &str, email: &str) -> Value {
    json!({"sub": subject, "email": email, "email_verified": true})
}

impl Provider {
    /// Every later command of the site is told of it.
    pub fn for_site(site: &Database) -> Self {
        let state = Arc::new(Mutex::new(State {
            key: new_key(),
            grants: HashMap::new(),
            userinfo: Value::Null,
            fault: None,
        }));
        let shared = state.clone();
        let stand_in = StandIn::start(move |request, _| shared.lock().unwrap().answer(request));
        site.set_variable("FLUENTCMS_OIDC_ISSUER", &stand_in.url);
        site.set_variable("FLUENTCMS_OIDC_CLIENT_ID", CLIENT_ID);
        site.set_variable("FLUENTCMS_OIDC_SECRET", SECRET);
        Self { stand_in, state }
    }

    pub fn rotate_key(&self) {
        self.state.lock().unwrap().key = new_key();
    }

    pub fn tell_as_userinfo(&self, claims: Value) {
        self.state.lock().unwrap().userinfo = claims;
    }

    pub fn fail(&self, fault: Option<(&'static str, Answer)>) {
        self.state.lock().unwrap().fault = fault;
    }

    /// Signs in whoever was sent here by `departure`, and gives the path that they come back to.
    pub fn approve(&self, departure: &Reply, claims: Value) -> String {
        let url = Url::parse(departure.leads_to()).unwrap();
        let request: HashMap<String, String> = url.query_pairs().into_owned().collect();
        let now = jiff::Timestamp::now().as_second();
        let usual = json!({
            "iss": self.stand_in.url, "aud": CLIENT_ID, "iat": now, "exp": now + 300,
            "nonce": request["nonce"],
        });
        let code = uuid::Uuid::new_v4().to_string();
        let back = Url::parse(&request["redirect_uri"]).unwrap();
        let path = format!("{}?code={code}&state={}", back.path(), request["state"]);

        let mut state = self.state.lock().unwrap();
        state.userinfo = json!({"sub": claims["sub"]});
        let header = Header::new(Algorithm::ES256);
        let id_token = jsonwebtoken::encode(&header, &merged(usual, claims), &state.key).unwrap();
        state.grants.insert(code, Grant { request, id_token });
        path
    }

    /// The whole trip.
    pub fn sign_in(&self, browser: &Browser, claims: Value) -> Reply {
        browser.get(&self.approve(&browser.get("/sign-in/sso"), claims))
    }

    /// The whole trip in a new browser, which must end in a session.
    #[track_caller]
    pub fn signed_in(&self, site: &Site, claims: Value) -> Browser {
        let browser = Browser::new(site.server());
        assert_eq!(self.sign_in(&browser, claims).leads_to(), "/");
        browser
    }
}

impl State {
    fn answer(&mut self, request: &Received) -> Answer {
        if let Some((path, answer)) = &self.fault
            && request.path.ends_with(path)
        {
            return answer.clone();
        }
        let header = |name| request.headers.get(name).map(|it| it.to_str().unwrap());
        let issuer = format!("http://{}", header("host").unwrap());
        let basic = BASE64_STANDARD.encode(format!("{CLIENT_ID}:{SECRET}"));
        let body = match (&*request.path, header("authorization")) {
            ("/.well-known/openid-configuration", None) => json!({
                "issuer": issuer,
                "authorization_endpoint": format!("{issuer}/authorize"),
                "token_endpoint": format!("{issuer}/token"),
                "userinfo_endpoint": format!("{issuer}/userinfo"),
                "jwks_uri": format!("{issuer}/keys"),
            }),
            ("/keys", None) => {
                json!({"keys": [Jwk::from_encoding_key(&self.key, Algorithm::ES256).unwrap()]})
            }
            ("/userinfo", Some("Bearer access")) => self.userinfo.clone(),
            ("/token", Some(credentials)) if credentials == format!("Basic {basic}") => {
                return self.redeem(&request.body);
            }
            _ => return Answer::new(401, json!({"error": "invalid_client"})),
        };
        Answer::new(200, body)
    }

    /// It lets a code be used again, so that only the site can refuse that.
    fn redeem(&self, form: &str) -> Answer {
        let form: HashMap<_, _> = form_urlencoded::parse(form.as_bytes()).collect();
        let verifier = form["code_verifier"].as_bytes();
        let challenge = BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, verifier));
        match self.grants.get(&*form["code"]) {
            Some(Grant { request, id_token })
                if request["code_challenge"] == challenge
                    && request["redirect_uri"] == form["redirect_uri"] =>
            {
                Answer::new(200, json!({"id_token": id_token, "access_token": "access"}))
            }
            _ => Answer::new(400, json!({"error": "invalid_grant"})),
        }
    }
}

fn new_key() -> EncodingKey {
    let curve = &ECDSA_P256_SHA256_FIXED_SIGNING;
    let pair = EcdsaKeyPair::generate_pkcs8(curve, &SystemRandom::new()).unwrap();
    EncodingKey::from_ec_der(pair.as_ref())
}
