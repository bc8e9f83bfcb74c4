//! Turns the links and pictures in Markdown into addresses that a browser can follow.

use std::borrow::Cow;

use super::Resolver;
use super::destination::{Destination, Scheme, destinations, edited};
use crate::media::{self, File};

/// The parameters by which a file's address names its bytes and its focus.
const OWN_PARAMETERS: [&str; 4] = ["v", "expires", "signature", "focus"];

impl Resolver<'_> {
    /// A link that leads nowhere, or to a private file, stays as it is written.
    pub(super) fn with_addresses<'t>(&mut self, markdown: &'t str) -> Cow<'t, str> {
        let mut edits = Vec::new();
        for found in destinations(markdown, self.site.public_url()) {
            let Some(url) = self.address(&found, &markdown[found.suffix.clone()]) else {
                continue;
            };
            if self.spend(url.len()).is_none() {
                break;
            }
            let written = found.address.start..found.suffix.end;
            if found.is_autolink {
                // A path alone is no autolink.
                edits.push((
                    written.start - 1..written.end + 1,
                    format!("[{url}]({url})"),
                ));
            } else {
                edits.push((written, url));
            }
        }
        if edits.is_empty() {
            return markdown.into();
        }
        edited(markdown, edits).into()
    }

    fn address(&mut self, found: &Destination, suffix: &str) -> Option<String> {
        let entry = self.look_up(&found.target)?;
        if media::is_private(entry) {
            return None;
        }
        let url = match found.scheme {
            Scheme::Entry => return Some(format!("{}{suffix}", self.site.url(entry)?)),
            Scheme::Media => self.url(entry, &File::of(entry)?),
            Scheme::Served => self.signed_url(entry, &File::of(entry)?)?,
        };
        Some(with_suffix(url, suffix))
    }
}

/// A file's address has a query already.
fn with_suffix(mut url: String, suffix: &str) -> String {
    let (query, fragment) = split_fragment(suffix);
    for parameter in query.trim_start_matches('?').split('&') {
        let (name, _) = parameter.split_once('=').unwrap_or((parameter, ""));
        if !name.is_empty() && !OWN_PARAMETERS.contains(&name) {
            url.push('&');
            url += parameter;
        }
    }
    url + fragment
}

fn split_fragment(suffix: &str) -> (&str, &str) {
    suffix.split_at(suffix.find('#').unwrap_or(suffix.len()))
}
