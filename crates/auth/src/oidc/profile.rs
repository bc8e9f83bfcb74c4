//! Who the provider says that someone is.

use serde_json::Value;

use super::{Client, Flaw};

const GOOGLE: &str = "https://accounts.google.com";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile {
    pub subject: String,
    /// In lower case.
    pub email: Option<String>,
    /// The provider vouches that the address is theirs.
    pub is_verified: bool,
    pub name: Option<String>,
}

impl Profile {
    pub(super) fn read(issuer: &str, subject: String, claims: &Value) -> Self {
        let email = text(claims, "email");
        Self {
            subject,
            is_verified: email.is_some_and(|email| is_vouched_for(email, issuer, claims)),
            email: email.map(str::to_ascii_lowercase),
            name: text(claims, "name").map(str::to_owned),
        }
    }

    pub fn verified_email(&self) -> Option<&str> {
        self.email.as_deref().filter(|_| self.is_verified)
    }
}

impl Client {
    /// Fills in what the ID token left out. An address and its verification come from one source,
    /// so that neither can vouch for the other's.
    pub fn add_userinfo(&self, profile: Profile, json: &[u8]) -> Result<Profile, Flaw> {
        let claims: Value = serde_json::from_slice(json).map_err(|_| Flaw::UserinfoWrong)?;
        if claims["sub"] != profile.subject.as_str() {
            return Err(Flaw::UserinfoWrong);
        }
        let mut told = Profile::read(&self.issuer, profile.subject, &claims);
        if profile.is_verified || told.email.is_none() {
            told.email = profile.email;
            told.is_verified = profile.is_verified;
        }
        told.name = profile.name.or(told.name);
        Ok(told)
    }
}

fn is_vouched_for(email: &str, issuer: &str, claims: &Value) -> bool {
    // Lower case makes a `k` of the Kelvin sign, and so someone else's address.
    if email.to_lowercase() != email.to_ascii_lowercase() {
        return false;
    }
    // Google keeps calling an address verified after its owner has lost it, unless Google hosts it.
    if issuer == GOOGLE && text(claims, "hd").is_none() && !email.ends_with("@gmail.com") {
        return false;
    }
    // Microsoft Entra has a claim of its own, and some providers send either as text.
    let verified = claims.get("email_verified").or(claims.get("xms_edov"));
    verified.is_some_and(|verified| verified == true || verified == "true")
}

fn text<'a>(claims: &'a Value, name: &str) -> Option<&'a str> {
    let text = claims.get(name)?.as_str()?.trim();
    (!text.is_empty()).then_some(text)
}
