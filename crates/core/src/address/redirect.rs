//! Redirects that someone wrote: the entries of `_redirect`.

use std::sync::Arc;

use serde_json::{Value, json};
use url::Url;

use super::{PATH_BYTES, normal_path, split_suffix, unreachable};
use crate::entry::Entry;
use crate::field_types::ValueType;
use crate::hidden::{self, Class, REDIRECT};
use crate::schema::{ContentType, Shape};

pub(super) const PERMANENT: u16 = 301;
const STATUSES: [u16; 4] = [PERMANENT, 302, 307, 308];

pub(crate) fn content_type() -> ContentType {
    let fields = json!([
        {"name": "from", "type": "text", "required": true,
         "description": "The path that is redirected, such as /old-page."},
        {"name": "to", "type": "text", "required": true,
         "description": "A path of this site, or a whole web address."},
        {"name": "status", "type": "number",
         "description": "301 if left out. 302 and 307 are temporary; 308 is permanent."},
    ]);
    let mut content_type = hidden::built_in(REDIRECT, "Redirect", fields);
    let parts = [Part::From, Part::To, Part::Status];
    for (field, part) in content_type.fields.iter_mut().zip(parts) {
        field.shape = Shape::Leaf(Arc::new(part));
    }
    content_type
}

pub(crate) struct Redirect<'a> {
    pub from: &'a str,
    pub to: &'a str,
    pub status: u16,
}

impl<'a> Redirect<'a> {
    pub fn is_temporary(&self) -> bool {
        matches!(self.status, 302 | 307)
    }

    pub fn of(entry: &'a Entry) -> Option<Self> {
        if entry.id.class() != Class::Redirect {
            return None;
        }
        Some(Self {
            from: entry.values.get("from")?.as_str()?,
            to: entry.values.get("to")?.as_str()?,
            status: entry
                .values
                .get("status")
                .and_then(status)
                .unwrap_or(PERMANENT),
        })
    }
}

enum Part {
    From,
    To,
    Status,
}

impl ValueType for Part {
    fn accept(&self, given: &Value) -> Result<Value, String> {
        let text = given.as_str().unwrap_or_default().trim();
        let accepted = match self {
            Self::From => (is_path(text) && split_suffix(text).1.is_empty()).then(|| text.into()),
            Self::To => (is_path(text) || is_web_address(text)).then(|| text.into()),
            Self::Status => status(given).map(Value::from),
        };
        accepted.ok_or_else(|| self.wanted().to_owned())
    }

    fn json_schema(&self) -> Value {
        match self {
            Self::From | Self::To => json!({"type": "string", "maxLength": PATH_BYTES}),
            Self::Status => json!({"type": "integer", "enum": STATUSES}),
        }
    }

    fn example(&self) -> Option<Value> {
        Some(match self {
            Self::From => json!("/old-page"),
            Self::To => json!("/new-page"),
            Self::Status => json!(PERMANENT),
        })
    }
}

impl Part {
    fn wanted(&self) -> &'static str {
        match self {
            Self::From => "a path of up to 2,000 characters with no `?` or `#`, such as /old-page",
            Self::To => {
                "a path such as /new-page, or an address that starts with https://, of up to 2,000 \
                 characters"
            }
            Self::Status => "301, 302, 307 or 308",
        }
    }
}

fn status(given: &Value) -> Option<u16> {
    let number = given
        .as_u64()
        .or_else(|| given.as_str()?.trim().parse().ok())?;
    STATUSES
        .into_iter()
        .find(|status| u64::from(*status) == number)
}

/// A browser takes `//host` and `/\host` for another site.
fn is_path(text: &str) -> bool {
    let is_local = text.starts_with('/') && !text[1..].starts_with(['/', '\\']);
    is_local && is_one_line(text) && unreachable(&normal_path(split_suffix(text).0)).is_none()
}

fn is_web_address(text: &str) -> bool {
    let has_scheme = text.starts_with("https://") || text.starts_with("http://");
    has_scheme && is_one_line(text) && Url::parse(text).is_ok()
}

fn is_one_line(text: &str) -> bool {
    text.len() <= PATH_BYTES && !text.contains(char::is_control)
}
