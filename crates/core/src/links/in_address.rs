//! Places a fact's value in a link's address, where a backslash escapes nothing.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};

use crate::address::PATH_BYTES;

const IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
/// It spares what a host, a path, an email address or a phone number needs.
const IN_PATH: &AsciiSet = &IN_QUERY.remove(b'/').remove(b':').remove(b'@').remove(b'+');
const IN_WHOLE: &AsciiSet = &IN_PATH
    .remove(b'?')
    .remove(b'#')
    .remove(b'&')
    .remove(b'=')
    .remove(b'%')
    .remove(b',')
    .remove(b'~');

#[derive(Clone, Copy)]
pub(super) enum AddressPart {
    /// The value is the address, or all of it after the host, and so brings its own structure.
    Whole,
    Path,
    /// Or the fragment.
    Query,
}

impl AddressPart {
    /// `None` unless `line` ends inside an address, or `value` would start one there. `rest`
    /// follows the value.
    pub fn at_end_of(line: &str, value: &str, rest: &str) -> Option<Self> {
        let written = in_destination(line)
            .or_else(|| in_definition(line, value, rest))
            .or_else(|| in_autolink(line, value, rest))
            .or_else(|| in_bare_address(line))?;
        let starts_path = value.starts_with('/') && is_origin(written);
        Some(if written.is_empty() || starts_path {
            Self::Whole
        } else if written.contains(['?', '#']) {
            Self::Query
        } else {
            Self::Path
        })
    }

    pub fn encoded(self, value: &str) -> PercentEncode<'_> {
        match self {
            Self::Whole => utf8_percent_encode(value.trim(), IN_WHOLE),
            Self::Path => utf8_percent_encode(value, IN_PATH),
            Self::Query => utf8_percent_encode(value, IN_QUERY),
        }
    }
}

/// `[text](…`
fn in_destination(line: &str) -> Option<&str> {
    let (_, after) = line.rsplit_once("](")?;
    unfinished(after)
}

/// `[label]: …`
fn in_definition<'a>(line: &'a str, value: &str, rest: &str) -> Option<&'a str> {
    let (label, after) = line.trim_start().strip_prefix('[')?.split_once("]:")?;
    if label.starts_with('^') || label.contains(']') {
        return None;
    }
    let written = unfinished(after)?;
    if written.is_empty() && !has_scheme(value) && !value.starts_with(['/', '#']) {
        return None;
    }
    // With more words after it than a title, the line is a sentence.
    let rest_of_line = rest[..rest.floor_char_boundary(PATH_BYTES)].lines().next();
    let mut words = rest_of_line.unwrap_or_default().split(' ').skip(1);
    let next_word = words.find(|word| !word.is_empty());
    let is_definition = next_word.is_none_or(|word| word.starts_with(['"', '\'', '(']));
    is_definition.then_some(written)
}

/// The address at the start of `text`, if it has not ended yet.
fn unfinished(text: &str) -> Option<&str> {
    let text = text.trim_start();
    if let Some(inside) = text.strip_prefix('<') {
        return (!inside.contains('>')).then_some(inside);
    }
    let mut depth = 0_usize;
    for c in text.chars() {
        match c {
            '(' => depth += 1,
            ')' => depth = depth.checked_sub(1)?,
            _ if c.is_whitespace() => return None,
            _ => {}
        }
    }
    Some(text)
}

/// `<https://…`, or a `<` before a value that is an address.
fn in_autolink<'a>(line: &'a str, value: &str, rest: &str) -> Option<&'a str> {
    let (_, after) = line.rsplit_once('<')?;
    if after.contains(|c: char| c.is_whitespace() || c == '>') {
        return None;
    }
    let is_whole = after.is_empty() && rest.starts_with('>');
    let start = if is_whole { value } else { after };
    (has_scheme(start) || start.contains('@')).then_some(after)
}

/// `https://…` in running text, which most renderers make a link. Only a part that plainly goes on
/// counts, since nothing marks where such an address ends.
fn in_bare_address(line: &str) -> Option<&str> {
    let is_in_address = |c: char| c.is_ascii_alphanumeric() || "-._~:/?#&=%+@".contains(c);
    let word = line.rsplit(|c| !is_in_address(c)).next()?;
    let goes_on = word.ends_with(['/', '=', '#', '-', '_', '+']);
    (goes_on && (word.contains("://") || word.starts_with("www."))).then_some(word)
}

fn is_origin(address: &str) -> bool {
    let host = address.split_once("://").map(|(_, host)| host);
    host.is_some_and(|host| !host.is_empty() && !host.contains(['/', '?', '#']))
}

fn has_scheme(text: &str) -> bool {
    let (scheme, _) = text.split_once(':').unwrap_or_default();
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "+.-".contains(c);
    scheme.len() > 1 && scheme.starts_with(char::is_alphabetic) && scheme.chars().all(is_allowed)
}
