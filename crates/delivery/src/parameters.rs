//! A request's query string.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::Arc;

use axum::http::Uri;
use fluentcms_core::fault::{clip, suggest};
use fluentcms_core::{Code, Fault};
use serde_json::Value;

use crate::filter_parameters::WrittenFilter;

const FILTER: &str = "filter";
const PAIRS: usize = 250;

type Pair<'a> = (Cow<'a, str>, Cow<'a, str>);

pub struct Parameters<'a> {
    uri: &'a Uri,
    pairs: Vec<Pair<'a>>,
    pub(crate) ignores_unknown: bool,
}

impl<'a> Parameters<'a> {
    /// For the JSON API, where a parameter that would have no effect is a mistake, and is refused.
    pub fn read(uri: &'a Uri, known: &[&str]) -> Result<Self, Fault> {
        Self::checked(uri, pairs(uri).take(PAIRS + 1).collect(), known)
    }

    /// For an address that people share, to which others add parameters such as `utm_source`.
    pub fn read_ignoring_unknown(uri: &'a Uri, known: &[&str]) -> Result<Self, Fault> {
        let ours = pairs(uri).filter(|(name, _)| known.contains(&name.as_ref()));
        let mut parameters = Self::checked(uri, ours.take(PAIRS + 1).collect(), known)?;
        parameters.ignores_unknown = true;
        Ok(parameters)
    }

    fn checked(uri: &'a Uri, pairs: Vec<Pair<'a>>, known: &[&str]) -> Result<Self, Fault> {
        if pairs.len() > PAIRS {
            let message = format!("Give {PAIRS} parameters at most.");
            return Err(Fault::of(Code::LimitExceeded, message));
        }
        for (index, (name, _)) in pairs.iter().enumerate() {
            check_name(name, known, &pairs[..index])?;
        }
        Ok(Self {
            uri,
            pairs,
            ignores_unknown: false,
        })
    }

    /// The path and the query, less any parameters that are ignored.
    pub(crate) fn address(&self) -> Arc<str> {
        let path = self.uri.path();
        if !self.ignores_unknown {
            let whole = self.uri.path_and_query();
            return whole.map_or(path, |whole| whole.as_str()).into();
        }
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        format!("{path}?{}", query.extend_pairs(&self.pairs).finish()).into()
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.pairs
            .iter()
            .find(|(given, value)| given == name && !value.is_empty())
            .map(|(_, value)| value.as_ref())
    }

    pub fn number(&self, name: &str, range: RangeInclusive<usize>) -> Result<Option<usize>, Fault> {
        let Some(text) = self.text(name) else {
            return Ok(None);
        };
        if let Ok(number) = text.parse()
            && range.contains(&number)
        {
            return Ok(Some(number));
        }
        Err(out_of_range(name, range))
    }

    /// The `filter[…]` parameters, in the form that `list_entries` takes.
    pub(crate) fn filter(&self) -> Result<Value, Fault> {
        let mut filter = WrittenFilter::default();
        for (name, value) in &self.pairs {
            let steps = name.strip_prefix("filter[");
            if let Some(steps) = steps.and_then(|rest| rest.strip_suffix(']')) {
                filter
                    .add(name, steps, value)
                    .map_err(|fault| fault.at(FILTER))?;
            }
        }
        Ok(filter.into())
    }
}

fn pairs(uri: &Uri) -> impl Iterator<Item = Pair<'_>> {
    url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes())
}

fn check_name(name: &str, known: &[&str], earlier: &[Pair]) -> Result<(), Fault> {
    let is_filter = name.starts_with("filter[") && known.contains(&FILTER);
    if !is_filter && !known.contains(&name) {
        let advice = suggest(name, known.iter().copied());
        let name = clip(name, 80);
        let message = format!("Unknown parameter `{name}`. {advice}");
        return Err(Fault::of(Code::ArgumentUnknown, message).at(name));
    }
    if name == FILTER || (is_filter && !name.ends_with(']')) {
        let message = "Write a filter as filter[FIELD]=VALUE or filter[FIELD][OPERATOR]=VALUE.";
        return Err(Fault::of(Code::ArgumentInvalid, message).at(FILTER));
    }
    if !is_filter && earlier.iter().any(|(given, _)| given == name) {
        return Err(repeated(name).at(name));
    }
    Ok(())
}

pub(crate) fn repeated(name: &str) -> Fault {
    let message = format!("Give `{}` only once.", clip(name, 80));
    Fault::of(Code::ArgumentInvalid, message)
}

pub(crate) fn out_of_range(name: &str, range: RangeInclusive<usize>) -> Fault {
    let (least, most) = range.into_inner();
    let message = format!("`{name}` must be a whole number from {least} to {most}.");
    Fault::of(Code::ArgumentInvalid, message).at(name)
}
