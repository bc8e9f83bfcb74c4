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
/// These leave no gap in what is shown either, though a rule takes them to end a word.
const ALSO_INLINE: [&str; 12] = [
    "abbr", "bdi", "cite", "dfn", "font", "kbd", "q", "samp", "sub", "sup", "time", "var",
];
const UNSEEN: [&str; 3] = ["script", "style", "template"];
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

/// Gathers the text that a browser would show, with the alt text of pictures.
#[derive(Default)]
pub(crate) struct Shown {
    text: String,
    /// The element that is open, and whose content is not shown.
    unseen: Option<String>,
}

impl Shown {
    pub fn text(&mut self, text: &str) {
        if self.unseen.is_none() {
            self.text += text;
        }
    }

    pub fn gap(&mut self) {
        if self.text.ends_with(|c: char| !c.is_whitespace()) {
            self.text("\n");
        }
    }

    pub fn html(&mut self, html: &str) {
        let mut done = 0;
        for tag in tags(html) {
            self.between_tags(&html[done..tag.range.start]);
            done = tag.range.end;
            self.tag(tag);
        }
        self.between_tags(&html[done..]);
    }

    /// A `<script>` that a sentence names and does not close must not hide all that follows.
    pub fn close_all(&mut self) {
        self.unseen = None;
    }

    pub fn into_text(self) -> String {
        self.text
    }

    fn tag(&mut self, tag: HtmlTag) {
        let name = tag.name.as_str();
        if self.unseen.is_some() {
            self.unseen.take_if(|open| tag.closes && open == name);
        } else if UNSEEN.contains(&name) && !tag.closes {
            self.unseen = Some(tag.name);
        } else if !tag.is_inline() && !ALSO_INLINE.contains(&name) {
            self.gap();
            if name == "img" {
                self.text(&tag.attribute("alt").unwrap_or_default());
                self.gap();
            }
        }
    }

    /// Declarations and instructions, such as `<!DOCTYPE html>`, are left out.
    fn between_tags(&mut self, html: &str) {
        if self.unseen.is_some() {
            return;
        }
        for run in html.split_inclusive('>') {
            let start = ["<!", "<?"].iter().filter_map(|mark| run.find(mark)).min();
            let text = &run[..start.unwrap_or(run.len())];
            self.text.extend(characters(text).map(|(c, _)| c));
        }
    }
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
