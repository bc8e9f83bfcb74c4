//! The parameters of a query or a form.

use super::{Reason, Refusal};

pub struct Parameters(Vec<(String, String)>);

impl Parameters {
    /// One with no value counts as absent.
    pub fn parse(encoded: &[u8]) -> Self {
        let pairs = url::form_urlencoded::parse(encoded).into_owned();
        Self(pairs.filter(|(_, value)| !value.is_empty()).collect())
    }

    pub fn all<'a>(&'a self, name: &'static str) -> impl Iterator<Item = &'a str> {
        let named = self.0.iter().filter(move |(given, _)| given == name);
        named.map(|(_, value)| value.as_str())
    }

    pub fn optional(&self, name: &'static str) -> Result<Option<&str>, Refusal> {
        let mut values = self.all(name);
        let first = values.next();
        if values.next().is_some() {
            return Err(Reason::InvalidRequest.because("Send each parameter only once."));
        }
        Ok(first)
    }

    /// `advice` is for the case that it is absent.
    pub fn required(&self, name: &'static str, advice: &'static str) -> Result<&str, Refusal> {
        self.optional(name)?
            .ok_or(Reason::InvalidRequest.because(advice))
    }
}
