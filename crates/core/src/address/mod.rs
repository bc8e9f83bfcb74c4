//! Where entries stand in the site. A path is derived from its type's pattern, and never stored
//! with the entry.

mod claims;
mod former;
mod index;
mod pattern;
pub(crate) mod redirect;
#[cfg(test)]
mod tests;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

pub use self::former::FormerPath;
pub(crate) use self::former::Succession;
pub use self::index::Resolved;
pub(crate) use self::index::{Addresses, Ending, HOPS};
pub use self::pattern::Pattern;
use crate::item::normal_key;

/// For a path once it is percent-encoded. A sitemap takes none much longer.
pub const PATH_BYTES: usize = 2_000;

/// What is left means the same in a URL, in Markdown, in HTML and in XML.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'@')
    .remove(b':')
    .remove(b',')
    .remove(b'=');

/// The one spelling of a path that is not percent-encoded yet: composed, encoded, with no empty
/// part and no slash at its end.
pub(crate) fn encoded(path: &str) -> String {
    let mut normal = String::with_capacity(path.len() + 1);
    for part in normal_key(path).split('/') {
        if !part.is_empty() {
            normal.push('/');
            normal.extend(utf8_percent_encode(part, ESCAPED));
        }
    }
    if normal.is_empty() {
        normal.push('/');
    }
    normal
}

/// The same spelling of a path that may be percent-encoded already.
pub(crate) fn normal_path(path: &str) -> String {
    encoded(&percent_decode_str(path).decode_utf8_lossy())
}

/// An address before its `?` or `#`, and from there on.
pub(crate) fn split_suffix(address: &str) -> (&str, &str) {
    address.split_at(address.find(['?', '#']).unwrap_or(address.len()))
}

/// What a path must be, if this encoded one cannot be reached.
pub(crate) fn unreachable(path: &str) -> Option<&'static str> {
    if path.len() > PATH_BYTES {
        return Some("a path of up to 2,000 characters, once it is percent-encoded");
    }
    if path.split('/').any(|part| part == "." || part == "..") {
        return Some("a path with no part that is `.` or `..`");
    }
    None
}
