//! A request's query string. A parameter that would have no effect is refused, never ignored.

use std::ops::RangeInclusive;

use axum::extract::Query;
use axum::http::Uri;
use fluentcms_core::Fault;
use fluentcms_core::fault::{clip, suggest};

pub struct Parameters(Vec<(String, String)>);

impl Parameters {
    pub fn read(uri: &Uri, known: &[&str]) -> Result<Self, Fault> {
        let Query(pairs) = Query::<Vec<(String, String)>>::try_from_uri(uri)
            .map_err(|_| Fault::new("argument_invalid", "The query string must be URL-encoded."))?;
        for (index, (name, _)) in pairs.iter().enumerate() {
            if !known.contains(&name.as_str()) {
                let (name, advice) = (clip(name, 80), suggest(name, known.iter().copied()));
                return Err(Fault::new("argument_unknown", format!("Unknown parameter `{name}`. {advice}")).at(name));
            }
            if pairs[..index].iter().any(|(earlier, _)| earlier == name) {
                return Err(Fault::new("argument_invalid", format!("Give `{name}` only once.")).at(name));
            }
        }
        Ok(Self(pairs))
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(each, value)| each == name && !value.is_empty()).map(|(_, value)| value.as_str())
    }

    pub fn number(&self, name: &str, range: RangeInclusive<usize>, default: usize) -> Result<usize, Fault> {
        let Some(text) = self.text(name) else { return Ok(default) };
        text.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
            let message = format!("`{name}` must be a whole number from {} to {}.", range.start(), range.end());
            Fault::new("argument_invalid", message).at(name)
        })
    }
}
