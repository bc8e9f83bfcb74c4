//! Finds the addresses in a text, which are no words of its own.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Prose;
use super::destination::written_addresses;

/// What most renderers make a link of: a web or mail address in running text.
static BARE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    // In a script without spaces, nothing would show where the address ends.
    let letters = r"\p{Latin}\p{Greek}\p{Cyrillic}";
    let web = format!(r"(?:[Hh]ttps?://|www\.)[!#-'*-;=?@_|~{letters}]*[0-9/=_#{letters}-]");
    let mail = r"[0-9A-Za-z._+-]+@[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)+";
    Regex::new(&format!("{web}|{mail}")).ok()
});

/// In no order. They may overlap.
pub(crate) fn addresses(text: &str, prose: Prose) -> Vec<Range<usize>> {
    let mut found = match prose {
        Prose::Markdown => written_addresses(text),
        Prose::Plain => Vec::new(),
    };
    let is_only_a_path = text.starts_with('/') && !text.contains(char::is_whitespace);
    if is_only_a_path {
        found.push(0..text.len());
    }
    let may_have_bare = ["://", "www.", "@"].iter().any(|mark| text.contains(mark));
    if may_have_bare && let Some(bare) = &*BARE {
        found.extend(bare.find_iter(text).map(|address| address.range()));
    }
    found
}
