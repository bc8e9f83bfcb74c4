//! Just enough HTML to read the tags and entities that Markdown lets through.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser};
use regex::{Captures, Regex};

static TAG: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(
        r#"(?s)<!--.*?(?:-->|\z)|<(/?)([A-Za-z][A-Za-z0-9-]*)((?:"[^"]*"|'[^']*'|[^<>"'])*)>"#,
    )
    .ok()
});
static ATTRIBUTE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"([^\s/="']+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?"#).ok());

const INLINE: [&str; 15] = [
    "", "a", "b", "code", "del", "em", "i", "ins", "mark", "s", "small", "span", "strong", "u",
    "wbr",
];
const ENTITY_BYTES: usize = 34;

pub(crate) struct HtmlTag<'a> {
    pub range: Range<usize>,
    /// In lower case; empty for a comment.
    pub name: String,
    pub closes: bool,
    attributes: &'a str,
    attributes_start: usize,
}

pub(crate) fn tags(html: &str) -> impl Iterator<Item = HtmlTag<'_>> {
    TAG.iter()
        .flat_map(|pattern| pattern.captures_iter(html))
        .map(|found| HtmlTag::read(&found))
}

impl<'a> HtmlTag<'a> {
    fn read(found: &Captures<'a>) -> Self {
        let part = |index| found.get(index).map_or("", |part| part.as_str());
        Self {
            range: found.get_match().range(),
            name: part(2).to_ascii_lowercase(),
            closes: part(1) == "/",
            attributes: part(3),
            attributes_start: found.get(3).map_or(0, |part| part.start()),
        }
    }

    pub fn is_code(&self) -> bool {
        ["code", "pre", "script", "style"].contains(&self.name.as_str())
    }

    /// It leaves no gap in the text around it.
    pub fn is_inline(&self) -> bool {
        INLINE.contains(&self.name.as_str())
    }

    pub fn attribute(&self, name: &str) -> Option<String> {
        Some(self.placed_attribute(name)?.value)
    }

    pub fn placed_attribute(&self, name: &str) -> Option<Attribute> {
        let found = ATTRIBUTE
            .as_ref()?
            .captures_iter(self.attributes)
            .find(|found| found[1].eq_ignore_ascii_case(name))?;
        let whole = found.get_match().range();
        let value = (2..=4).find_map(|index| found.get(index));
        let value = value.map_or(whole.end..whole.end, |value| value.range());
        let start = self.attributes_start;
        Some(Attribute {
            value: characters(&self.attributes[value.clone()])
                .map(|(c, _)| c)
                .collect(),
            range: start + whole.start..start + whole.end,
            value_range: start + value.start..start + value.end,
        })
    }
}

/// Its places are in the HTML in which its tag was found.
pub(crate) struct Attribute {
    /// With its entities decoded.
    pub value: String,
    pub range: Range<usize>,
    pub value_range: Range<usize>,
}

/// The characters of a text with its entities decoded, each with its place.
pub(crate) fn characters(text: &str) -> impl Iterator<Item = (char, Range<usize>)> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let rest = &text[position..];
        let first = rest.chars().next()?;
        let (c, length) = entity(rest).unwrap_or((first, first.len_utf8()));
        let start = position;
        position += length;
        Some((c, start..position))
    })
}

/// The Markdown parser knows every entity's name, so it is asked.
fn entity(text: &str) -> Option<(char, usize)> {
    let name = text
        .strip_prefix('&')?
        .bytes()
        .take(ENTITY_BYTES)
        .take_while(|b| b.is_ascii_alphanumeric() || *b == b'#');
    let written = text
        .get(..name.count() + 2)
        .filter(|written| written.ends_with(';'))?;
    Parser::new(written).find_map(|event| match event {
        Event::Text(read) if *read != *written => Some((read.chars().next()?, written.len())),
        _ => None,
    })
}
