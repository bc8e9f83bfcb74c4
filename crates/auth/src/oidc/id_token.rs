//! Whether an ID token is the provider's, for this client and this attempt (OpenID Connect Core,
//! 3.1.3.7).

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header, Validation};
use serde::Deserialize;
use serde_json::Value;

use super::{Attempt, Client, Flaw, Profile};

/// How far the provider's clock may be from ours.
const LEEWAY_SECONDS: f64 = 60.0;
const SUBJECT_BYTES: usize = 255;

#[derive(Deserialize)]
struct Claims {
    iss: String,
    sub: String,
    aud: Audience,
    azp: Option<String>,
    exp: f64,
    iat: f64,
    nbf: Option<f64>,
    nonce: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Audience {
    One(String),
    Several(Vec<String>),
}

/// Each key is read by itself, so that one of an unknown kind does not spoil the others.
#[derive(Default, Deserialize)]
struct KeySet {
    keys: Vec<Value>,
}

impl Client {
    /// `keys` is the provider's key set, and `now` is in Unix seconds.
    pub fn read_id_token(
        &self,
        token: &str,
        keys: &[u8],
        attempt: Attempt<'_>,
        now: i64,
    ) -> Result<Profile, Flaw> {
        let payload = signed_payload(token, keys)?;
        let claims = Claims::deserialize(&payload).map_err(|_| Flaw::TokenMalformed)?;
        let now = now as f64;
        let subject = &claims.sub;
        if subject.is_empty() || subject.len() > SUBJECT_BYTES || subject.contains(char::is_control)
        {
            return Err(Flaw::TokenMalformed);
        }
        if claims.iss != self.issuer {
            return Err(Flaw::IssuerWrong);
        }
        if !claims.are_for(&self.id) {
            return Err(Flaw::AudienceWrong);
        }
        if claims.exp + LEEWAY_SECONDS <= now {
            return Err(Flaw::Expired);
        }
        if claims.iat.max(claims.nbf.unwrap_or(0.0)) - LEEWAY_SECONDS > now {
            return Err(Flaw::Early);
        }
        if claims.nonce != Some(attempt.nonce()) {
            return Err(Flaw::NonceWrong);
        }
        Ok(Profile::read(&self.issuer, claims.sub, &payload))
    }
}

impl Claims {
    /// Among several audiences, `azp` must say that this client asked for it.
    fn are_for(&self, client_id: &str) -> bool {
        let audiences = match &self.aud {
            Audience::One(audience) => std::slice::from_ref(audience),
            Audience::Several(audiences) => audiences,
        };
        let was_asked_for = match &self.azp {
            Some(party) => party == client_id,
            None => audiences.len() == 1,
        };
        was_asked_for && audiences.iter().any(|audience| audience == client_id)
    }
}

fn signed_payload(token: &str, keys: &[u8]) -> Result<Value, Flaw> {
    let header = jsonwebtoken::decode_header(token).map_err(|_| Flaw::TokenMalformed)?;
    if header.alg.family() == AlgorithmFamily::Hmac {
        return Err(Flaw::AlgorithmRefused);
    }
    // The library would ask the system's clock, so it checks only the signature.
    let mut signature_only = Validation::new(header.alg);
    signature_only.required_spec_claims.clear();
    signature_only.validate_exp = false;
    signature_only.validate_aud = false;

    let key_set: KeySet = serde_json::from_slice(keys).unwrap_or_default();
    for key in key_set.keys {
        let Some(key) = key_for(&header, key) else {
            continue;
        };
        match jsonwebtoken::decode(token, &key, &signature_only) {
            Ok(decoded) => return Ok(decoded.claims),
            Err(error) if matches!(error.kind(), ErrorKind::Json(_)) => {
                return Err(Flaw::TokenMalformed);
            }
            Err(_) => {}
        }
    }
    Err(Flaw::SignatureWrong)
}

/// The key, if it can have signed a token with this header.
fn key_for(header: &Header, key: Value) -> Option<DecodingKey> {
    let jwk: Jwk = serde_json::from_value(key).ok()?;
    let purpose = jwk.common.public_key_use.as_ref();
    let is_for_signing = purpose.is_none_or(|purpose| *purpose == PublicKeyUse::Signature);
    let is_named = header.kid.is_none() || header.kid == jwk.common.key_id;
    let key = DecodingKey::from_jwk(&jwk).ok()?;
    (is_for_signing && is_named && key.family() == header.alg.family()).then_some(key)
}
