//! Finds the addresses in a text, which are no words of its own.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Prose;
use super::destination::written_addresses;

/// What most renderers make a link of: a web or mail address in running text.
static BARE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    // Text in a script without spaces may follow at once, so that counts only beside a slash.
    let unspaced = r"\p{Han}\p{scx=Hira}\p{scx=Kana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}";
    let beside_slash = format!(r"/[\w&&[{unspaced}]]+|[^\s\x00-\x7f]{{1,30}}/");
    let last = format!(r"{beside_slash}|[/=#-]|[\w--[{unspaced}]]|\([^\s()]*\)");
    let inner = format!(r"[!$-'*-.:;?@|~]|\[[0-9A-Za-z_]*\]|{last}");
    let web = format!(r"(?i-u:https?://|www\.)(?:{inner})*(?:{last})");
    let mail = r"[0-9A-Za-z._+-]+@[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)+";
    Regex::new(&format!("{web}|{mail}")).ok()
});

/// In no order. They may overlap.
pub(crate) fn addresses(text: &str, prose: Prose) -> Vec<Range<usize>> {
    let mut found = match prose {
        Prose::Markdown => written_addresses(text),
        Prose::Plain => Vec::new(),
    };
    let starts_as_one = ["/", "http://", "https://"]
        .iter()
        .any(|start| text.starts_with(start));
    if starts_as_one && !text.contains(char::is_whitespace) {
        found.push(0..text.len());
    }
    let may_have_bare = ["://", "www.", "WWW.", "@"]
        .iter()
        .any(|mark| text.contains(mark));
    if may_have_bare && let Some(bare) = &*BARE {
        found.extend(bare.find_iter(text).map(|address| address.range()));
    }
    found
}
