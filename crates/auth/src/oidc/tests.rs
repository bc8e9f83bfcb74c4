use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};

use super::Flaw::*;
use super::*;

const ISSUER: &str = "https://id.example.com";
const NOW: i64 = 2_000_000_000;
const ATTEMPT: Attempt = Attempt {
    browser: "cookie",
    state: "state",
};

fn client_of(issuer: &str) -> Result<Client, Flaw> {
    Client::new(issuer, "cms", Some("a b:c"), "https://cms.example.com/back")
}

fn client() -> Client {
    client_of(ISSUER).unwrap()
}

/// A null takes a member out.
fn changed(mut object: Value, changes: &Value) -> Value {
    let members = object.as_object_mut().unwrap();
    members.extend(changes.as_object().unwrap().clone());
    members.retain(|_, value| !value.is_null());
    object
}

fn metadata(changes: &Value) -> Result<Metadata, Flaw> {
    let document = json!({
        "issuer": ISSUER,
        "authorization_endpoint": "https://id.example.com/auth?tenant=1",
        "token_endpoint": "https://api.example.com/token",
        "jwks_uri": "https://id.example.com/keys",
    });
    client().read_metadata(changed(document, changes).to_string().as_bytes())
}

fn claims(changes: &Value) -> Value {
    let claims = json!({
        "iss": ISSUER, "sub": "7", "aud": "cms", "iat": NOW, "exp": NOW + 300,
        "nonce": ATTEMPT.nonce(),
    });
    changed(claims, changes)
}

struct Key(EncodingKey);

impl Key {
    fn new() -> Self {
        let curve = &ECDSA_P256_SHA256_FIXED_SIGNING;
        let pair = EcdsaKeyPair::generate_pkcs8(curve, &SystemRandom::new()).unwrap();
        Self(EncodingKey::from_ec_der(pair.as_ref()))
    }

    fn public(&self, changes: &Value) -> Value {
        let jwk = Jwk::from_encoding_key(&self.0, Algorithm::ES256).unwrap();
        changed(json!(jwk), changes)
    }

    fn sign(&self, id: Option<&str>, claims: &Value) -> String {
        let mut header = Header::new(Algorithm::ES256);
        header.kid = id.map(str::to_owned);
        jsonwebtoken::encode(&header, claims, &self.0).unwrap()
    }
}

fn flaw_of(token: &str, keys: &[Value]) -> Option<Flaw> {
    let keys = json!({"keys": keys}).to_string();
    let read = client().read_id_token(token, keys.as_bytes(), ATTEMPT, NOW);
    read.err()
}

#[test]
fn an_issuer_needs_tls_unless_it_is_on_this_machine() {
    for (issuer, is_taken) in [
        ("https://id.example.com/realms/staff/", true),
        ("http://localhost:9000", true),
        ("http://[::1]:9000", true),
        ("http://id.example.com", false),
        ("https://id.example.com?tenant=1", false),
        ("https://id.example.com#top", false),
        ("https://me:secret@id.example.com", false),
        ("id.example.com", false),
        ("https://", false),
        ("", false),
    ] {
        assert_eq!(client_of(issuer).is_ok(), is_taken, "{issuer}");
    }
    let client = client_of("https://id.example.com/staff/").unwrap();
    let path = client.discovery_url().path();
    assert_eq!(path, "/staff/.well-known/openid-configuration");
}

#[test]
fn metadata_must_be_the_issuers_own_and_keep_to_tls() {
    for (changes, flaw) in [
        (json!({}), None),
        (
            json!({"issuer": "https://id.example.com/"}),
            Some(MetadataOfAnotherIssuer),
        ),
        (json!({"jwks_uri": null}), Some(MetadataMalformed)),
        (json!({"jwks_uri": "/keys"}), Some(MetadataMalformed)),
        (
            json!({"token_endpoint": "http://id.example.com/"}),
            Some(EndpointInsecure),
        ),
        (
            json!({"userinfo_endpoint": "http://localhost/"}),
            Some(EndpointInsecure),
        ),
        (
            json!({"authorization_endpoint": "javascript:1"}),
            Some(EndpointInsecure),
        ),
    ] {
        assert_eq!(metadata(&changes).err(), flaw, "{changes}");
    }
}

#[test]
fn a_return_names_the_issuer_if_the_provider_says_that_it_does() {
    for (promises, named, is_taken) in [
        (false, None, true),
        (false, Some("https://other.example.com"), false),
        (true, Some(ISSUER), true),
        (true, None, false),
    ] {
        let changes = json!({"authorization_response_iss_parameter_supported": promises});
        let checked = client().check_return(&metadata(&changes).unwrap(), named);
        assert_eq!(checked.is_ok(), is_taken, "{promises} {named:?}");
    }
}

#[test]
fn the_secret_goes_where_the_provider_takes_it() {
    let request = |client: &Client, methods: Value| {
        let changes = json!({"token_endpoint_auth_methods_supported": methods});
        client.token_request(&metadata(&changes).unwrap(), ATTEMPT, "code")
    };
    let basic = format!("Basic {}", BASE64_STANDARD.encode("cms:a+b%3Ac"));
    for methods in [
        json!(null),
        json!(["client_secret_post", "client_secret_basic"]),
    ] {
        let request = request(&client(), methods);
        assert_eq!(request.authorization.as_ref(), Some(&basic));
        assert!(!request.form.contains("client_secret"));
    }
    let posted = request(&client(), json!(["client_secret_post"]));
    assert_eq!(posted.authorization, None);
    assert!(
        posted
            .form
            .ends_with("&client_id=cms&client_secret=a+b%3Ac")
    );

    let public = request(&Client::new(ISSUER, "cms", None, "").unwrap(), json!(null));
    assert_eq!(public.authorization, None);
    assert!(public.form.ends_with("&client_id=cms"));
}

#[test]
fn the_address_of_the_provider_keeps_its_query_and_gives_no_secret_away() {
    let metadata = metadata(&json!({})).unwrap();
    let url = client()
        .authorization_url(&metadata, ATTEMPT, false)
        .to_string();
    assert!(url.starts_with("https://id.example.com/auth?tenant=1&response_type=code&"));
    let form = client().token_request(&metadata, ATTEMPT, "code").form;
    let (_, verifier) = form.split_once("code_verifier=").unwrap();
    assert_eq!(verifier.len(), 43);
    for secret in [verifier, ATTEMPT.browser, &ATTEMPT.id()] {
        assert!(!url.contains(secret), "{secret}");
    }
}

#[test]
fn a_token_must_be_for_this_client_and_attempt_and_in_date() {
    let key = Key::new();
    let elsewhere = Attempt {
        browser: "another cookie",
        ..ATTEMPT
    };
    for (changes, flaw) in [
        (json!({}), None),
        (json!({"aud": ["cms"], "exp": NOW as f64 + 0.5}), None),
        (json!({"aud": ["api", "cms"], "azp": "cms"}), None),
        (json!({"exp": NOW - 59, "iat": NOW + 60}), None),
        (json!({"iss": "https://id.example.com/"}), Some(IssuerWrong)),
        (json!({"aud": "other"}), Some(AudienceWrong)),
        (json!({"aud": [], "azp": "cms"}), Some(AudienceWrong)),
        (json!({"aud": ["api", "cms"]}), Some(AudienceWrong)),
        (json!({"azp": "other"}), Some(AudienceWrong)),
        (json!({"exp": NOW - 60}), Some(Expired)),
        (json!({"iat": NOW + 61}), Some(Early)),
        (json!({"nbf": NOW + 61}), Some(Early)),
        (json!({"nonce": null}), Some(NonceWrong)),
        (json!({"nonce": elsewhere.nonce()}), Some(NonceWrong)),
        (json!({"exp": null}), Some(TokenMalformed)),
        (json!({"iss": [ISSUER]}), Some(TokenMalformed)),
        (json!({"sub": 7}), Some(TokenMalformed)),
        (json!({"sub": ""}), Some(TokenMalformed)),
        (json!({"sub": "7\u{0}"}), Some(TokenMalformed)),
        (json!({"sub": "7".repeat(256)}), Some(TokenMalformed)),
    ] {
        let token = key.sign(None, &claims(&changes));
        assert_eq!(
            flaw_of(&token, &[key.public(&json!({}))]),
            flaw,
            "{changes}"
        );
    }
}

#[test]
fn a_token_must_be_signed_with_a_published_key_pair() {
    let key = Key::new();
    let claims = claims(&json!({}));
    let published = [
        json!({"kty": "unheard of"}),
        json!({"kty": "RSA", "n": "", "e": ""}),
        json!({"kty": "oct", "k": BASE64_URL_SAFE_NO_PAD.encode("shared")}),
        Key::new().public(&json!({"kid": "old"})),
        key.public(&json!({"kid": "new", "use": "sig"})),
        key.public(&json!({"kid": "sealing", "use": "enc"})),
    ];
    let shared = EncodingKey::from_secret(b"shared").unwrap();
    let with_secret = jsonwebtoken::encode(&Header::default(), &claims, &shared).unwrap();
    let forged = |header: &str, signature: &str| {
        let parts = [header, &claims.to_string(), signature];
        parts
            .map(|part| BASE64_URL_SAFE_NO_PAD.encode(part))
            .join(".")
    };
    for (token, flaw) in [
        (key.sign(Some("new"), &claims), None),
        (key.sign(None, &claims), None),
        (key.sign(Some("old"), &claims), Some(SignatureWrong)),
        (key.sign(Some("sealing"), &claims), Some(SignatureWrong)),
        (Key::new().sign(Some("new"), &claims), Some(SignatureWrong)),
        (forged(r#"{"alg":"RS256"}"#, "x"), Some(SignatureWrong)),
        (forged(r#"{"alg":"ES384"}"#, ""), Some(SignatureWrong)),
        (forged(r#"{"alg":"none"}"#, ""), Some(TokenMalformed)),
        (with_secret, Some(AlgorithmRefused)),
        ("a.b.c.d.e".to_owned(), Some(TokenMalformed)),
        (String::new(), Some(TokenMalformed)),
    ] {
        assert_eq!(flaw_of(&token, &published), flaw, "{token}");
    }
}

#[test]
fn an_address_counts_only_if_the_provider_vouches_for_it() {
    let google = "https://accounts.google.com";
    for (issuer, changes, counts) in [
        (ISSUER, json!({}), true),
        (ISSUER, json!({"email_verified": "true"}), true),
        (
            ISSUER,
            json!({"email_verified": null, "xms_edov": true}),
            true,
        ),
        (
            ISSUER,
            json!({"email_verified": false, "xms_edov": true}),
            false,
        ),
        (ISSUER, json!({"email_verified": null}), false),
        (ISSUER, json!({"email_verified": "false"}), false),
        (ISSUER, json!({"email_verified": 1}), false),
        (ISSUER, json!({"email": ["kim@example.com"]}), false),
        (ISSUER, json!({"email": "\u{212a}im@example.com"}), false),
        (google, json!({}), false),
        (google, json!({"hd": "example.com"}), true),
    ] {
        let claims = json!({"email": "Kim@Example.com", "email_verified": true});
        let profile = Profile::read(issuer, "7".to_owned(), &changed(claims, &changes));
        let expected = counts.then_some("kim@example.com");
        assert_eq!(profile.verified_email(), expected, "{issuer} {changes}");
    }
}

#[test]
fn userinfo_is_about_the_same_subject_and_vouches_only_for_its_own_address() {
    let claims = json!({"email": "kim@example.com"});
    let profile = Profile::read(ISSUER, "7".to_owned(), &claims);
    for (userinfo, expected) in [
        (
            json!({"sub": "7", "email": "lee@example.com", "email_verified": true}),
            Ok(Some("lee@example.com".to_owned())),
        ),
        (json!({"sub": "7", "email_verified": true}), Ok(None)),
        (json!({"sub": "8"}), Err(UserinfoWrong)),
        (json!(["7"]), Err(UserinfoWrong)),
    ] {
        let filled = client().add_userinfo(profile.clone(), userinfo.to_string().as_bytes());
        let email = filled.map(|profile| profile.verified_email().map(str::to_owned));
        assert_eq!(email, expected, "{userinfo}");
    }
}
