//! An address that an agent or a stranger chose, and how it is shown to others.

use fluentcms_core::{Code, Fault};
use url::Url;

const LONGEST: usize = 8_000;
/// How the names of a query's secrets end, as in `access_token` and `X-Amz-Signature`.
const SECRET_ENDINGS: [&str; 12] = [
    "auth",
    "credential",
    "jwt",
    "key",
    "pass",
    "passwd",
    "password",
    "pwd",
    "secret",
    "sig",
    "signature",
    "token",
];

pub(crate) struct Address(pub(super) Url);

impl Address {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let Some(url) = Url::parse(text).ok().filter(is_web_address) else {
            let message = "Give an address that starts with http:// or https://.";
            return Err(Fault::of(Code::ArgumentInvalid, message).at("url"));
        };
        if url.as_str().len() > LONGEST {
            let message = format!("An address may have {LONGEST} characters. Give a shorter one.");
            return Err(Fault::of(Code::LimitExceeded, message).at("url"));
        }
        Ok(Self(url))
    }

    /// The rest of the query stays, since it may be all that tells one file from another.
    pub fn without_secrets(&self) -> String {
        let mut url = self.0.clone();
        // These fail only for an address without a host. A user's name is often a token.
        url.set_username("").ok();
        url.set_password(None).ok();
        url.set_fragment(None);
        if let Some(query) = self.0.query() {
            let parameters: Vec<String> = query.split('&').map(without_secret).collect();
            url.set_query(Some(&parameters.join("&")));
        }
        url.into()
    }
}

pub(super) fn is_web_address(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

fn without_secret(parameter: &str) -> String {
    if let Some((name, _)) = parameter.split_once('=') {
        let lowered = name.to_ascii_lowercase();
        if SECRET_ENDINGS.iter().any(|end| lowered.ends_with(end)) {
            return format!("{name}=HIDDEN");
        }
    }
    parameter.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// These are only parsed. Nothing is sent to them.
    #[test]
    fn secrets_are_left_out_and_the_rest_is_kept() {
        for (given, shown) in [
            ("https://a.test/b%20c.png", "https://a.test/b%20c.png"),
            ("https://ann:p%40ss@a.test:81/b", "https://a.test:81/b"),
            ("https://token@a.test/b#token=1", "https://a.test/b"),
            ("https://:pass@a.test/b", "https://a.test/b"),
            (
                "https://a.test/b?id=a+b&X-Amz-Signature=1=&design=2&raw&apiKey=3",
                "https://a.test/b?id=a+b&X-Amz-Signature=HIDDEN&design=2&raw&apiKey=HIDDEN",
            ),
        ] {
            assert_eq!(Address::parse(given).unwrap().without_secrets(), shown);
        }
    }
}
