//! A request's query string. A parameter that would have no effect is refused, never ignored.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use axum::http::Uri;
use fluentcms_core::fault::{clip, suggest};
use fluentcms_core::{Code, Fault};
use serde_json::{Map, Value};

const FILTER: &str = "filter";
const PAIRS: usize = 250;

pub struct Parameters<'a>(Vec<(Cow<'a, str>, Cow<'a, str>)>);

impl<'a> Parameters<'a> {
    pub fn read(uri: &'a Uri, known: &[&str]) -> Result<Self, Fault> {
        let pairs: Vec<_> = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes())
            .take(PAIRS + 1)
            .collect();
        if pairs.len() > PAIRS {
            return Err(Fault::of(
                Code::LimitExceeded,
                format!("Give {PAIRS} parameters at most."),
            ));
        }
        for (index, (name, _)) in pairs.iter().enumerate() {
            let is_filter = name.starts_with("filter[") && known.contains(&FILTER);
            if !is_filter && !known.contains(&name.as_ref()) {
                let (name, advice) = (clip(name, 80), suggest(name, known.iter().copied()));
                return Err(Fault::of(
                    Code::ArgumentUnknown,
                    format!("Unknown parameter `{name}`. {advice}"),
                )
                .at(name));
            }
            if name == FILTER || (is_filter && !name.ends_with(']')) {
                return Err(Fault::of(
                    Code::ArgumentInvalid,
                    "Write a filter as filter[FIELD]=VALUE or filter[FIELD][OPERATOR]=VALUE.",
                )
                .at(FILTER));
            }
            if !is_filter && pairs[..index].iter().any(|(earlier, _)| earlier == name) {
                return Err(
                    Fault::of(Code::ArgumentInvalid, format!("Give `{name}` only once."))
                        .at(name.as_ref()),
                );
            }
        }
        Ok(Self(pairs))
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0
            .iter()
            .find(|(each, value)| each == name && !value.is_empty())
            .map(|(_, value)| value.as_ref())
    }

    pub fn number(&self, name: &str, range: RangeInclusive<usize>) -> Result<Option<usize>, Fault> {
        let read = |text: &str| {
            text.parse()
                .ok()
                .filter(|number| range.contains(number))
                .ok_or_else(|| {
                    let message = format!(
                        "`{name}` must be a whole number from {} to {}.",
                        range.start(),
                        range.end()
                    );
                    Fault::of(Code::ArgumentInvalid, message).at(name)
                })
        };
        self.text(name).map(read).transpose()
    }

    /// `filter[a][b]=c` as `{"a.b": "c"}`. `[in][]=` and `[in][0]=` give a list, whose items may hold commas.
    pub(crate) fn filter(&self) -> Result<Value, Fault> {
        let mut filter = Map::new();
        for (name, value) in &self.0 {
            let Some(steps) = name
                .strip_prefix("filter[")
                .and_then(|rest| rest.strip_suffix(']'))
            else {
                continue;
            };
            let listed = steps.rsplit_once("][").filter(|(path, last)| {
                path.ends_with("][in") && last.bytes().all(|byte| byte.is_ascii_digit())
            });
            let path = listed.map_or(steps, |(path, _)| path).replace("][", ".");
            match filter.entry(path).or_insert(if listed.is_some() {
                Value::Array(Vec::new())
            } else {
                Value::Null
            }) {
                Value::Array(items) if listed.is_some() => items.push(value.as_ref().into()),
                slot @ Value::Null => *slot = value.as_ref().into(),
                _ => {
                    return Err(Fault::of(
                        Code::ArgumentInvalid,
                        format!("Give `{}` only once.", clip(name, 80)),
                    )
                    .at(FILTER));
                }
            }
        }
        Ok(filter.into())
    }
}
