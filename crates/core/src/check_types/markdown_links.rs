//! Links and images in Markdown that are broken, unsafe or without alt text.

use std::ops::Range;
use std::sync::Arc;

use pulldown_cmark::{BrokenLink, Event, LinkType, Parser, Tag, TagEnd};
use schemars::JsonSchema;
use serde::Deserialize;
use url::{ParseError, Url};

use super::built_in::{check_type, distinct, quoted, violation_as_read};
use super::letters::MARKDOWN;
use super::{Check, CheckType, Subject, Violation};
use crate::html;
use crate::links::Prose;

/// How far the end of a mistyped link is looked for.
const LOOK_AHEAD: usize = 500;

const UNSAFE_SCHEMES: [&str; 4] = ["javascript", "vbscript", "data", "file"];
const MISTYPED_SCHEMES: [&str; 3] = ["://", "http//", "https//"];
/// The images that a `data:` address may hold. An SVG can carry scripts.
const BITMAPS: [&str; 5] = [
    "image/png",
    "image/jpeg",
    "image/gif",
    "image/webp",
    "image/avif",
];

const NO_ALT: &str =
    "has no alt text. Describe the image between the brackets: ![description](address)";
const NO_HTML_ALT: &str = "has no alt text. Describe the image in an `alt` attribute";
const EMPTY: &str = "has no destination. Give it one, or remove it";
const UNPARSABLE: &str = "has a destination that is not a valid URL. Correct it";
const UNSAFE: &str =
    "has a destination with an unsafe scheme. Use https:, mailto: or a relative address";
const UNDEFINED: &str =
    "uses a reference that is not defined. Add a line `[label]: address`, or write [text](address)";
const SPACED: &str = "is not a link, because of the space between `]` and `(`. Remove the space";
const UNCLOSED: &str = "is not a link, because its `)` is missing. Close it";
const MALFORMED: &str = "is not a link, because its destination cannot be read. Write \
                         [text](address), with %20 for a space";

pub(super) fn markdown_links() -> Arc<dyn CheckType> {
    let summary = "Finds Markdown links that are malformed or unsafe, and images without alt text.";
    check_type("markdown_links", summary, |links: MarkdownLinks| {
        Ok(Arc::new(links))
    })
}

#[derive(Deserialize, JsonSchema)]
struct MarkdownLinks {
    /// Whether images need alt text; true by default.
    require_alt: Option<bool>,
}

impl Check for MarkdownLinks {
    fn run(&self, subject: &Subject) -> Vec<Violation> {
        let mut violations = Vec::new();
        for text in subject.texts() {
            if text.prose != Prose::Markdown {
                continue;
            }
            let scan = Scan {
                source: &text.read,
                require_alt: self.require_alt.unwrap_or(true),
                ..Scan::default()
            };
            let flaws = scan
                .flaws()
                .into_iter()
                .filter_map(|(range, flaws)| Some((text.read.get(range)?, flaws)));
            for (found, flaws) in distinct(flaws) {
                let message = format!("{} {}.", quoted(found), flaws.join(". It also "));
                violations.push(violation_as_read(&text, found, message));
            }
        }
        violations
    }

    fn reads_only_values(&self) -> bool {
        true
    }
}

type Flaws = Vec<(Range<usize>, Vec<&'static str>)>;

#[derive(Default)]
struct Scan<'a> {
    source: &'a str,
    require_alt: bool,
    flaws: Flaws,
    /// Where the `[` stand that the parser took as text, and that are still open in this block.
    brackets: Vec<usize>,
    /// The images being read, the innermost last.
    images: Vec<Image>,
    in_code: bool,
}

struct Image {
    destination_flaw: Option<&'static str>,
    /// So far.
    has_alt: bool,
}

impl Scan<'_> {
    fn flaws(mut self) -> Flaws {
        let source = self.source;
        let mut undefined = Flaws::new();
        let note_undefined = |link: BrokenLink| {
            if is_meant_as_reference(source, &link) {
                undefined.push((link.span, vec![UNDEFINED]));
            }
            None
        };
        let parser = Parser::new_with_broken_link_callback(source, MARKDOWN, Some(note_undefined));
        for (event, range) in parser.into_offset_iter() {
            self.event(event, range);
        }
        self.flaws.append(&mut undefined);
        self.flaws.sort_by_key(|(range, _)| range.start);
        self.flaws
    }

    fn event(&mut self, event: Event, range: Range<usize>) {
        if let Event::Text(text) | Event::Code(text) = &event
            && let Some(image) = self.images.last_mut()
        {
            image.has_alt |= !text.trim().is_empty();
        }
        match event {
            Event::Start(Tag::Link { dest_url, .. }) => {
                self.note(range, &[destination_flaw(&dest_url, false)]);
            }
            Event::Start(Tag::Image { dest_url, .. }) => self.images.push(Image {
                destination_flaw: destination_flaw(&dest_url, true),
                has_alt: false,
            }),
            Event::End(TagEnd::Image) => {
                if let Some(image) = self.images.pop() {
                    let lacks_alt = self.require_alt && !image.has_alt;
                    self.note(
                        range,
                        &[image.destination_flaw, lacks_alt.then_some(NO_ALT)],
                    );
                }
            }
            Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock) => self.html(range),
            Event::Start(Tag::CodeBlock(_)) => self.in_code = true,
            Event::Text(_) if !self.in_code => self.text(range),
            Event::End(
                TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link,
            ) => {}
            Event::End(_) => {
                self.in_code = false;
                self.brackets.clear();
            }
            _ => {}
        }
    }

    fn note(&mut self, range: Range<usize>, possible: &[Option<&'static str>]) {
        let flaws: Vec<&str> = possible.iter().flatten().copied().collect();
        if !flaws.is_empty() {
            self.flaws.push((range, flaws));
        }
    }

    fn html(&mut self, range: Range<usize>) {
        for tag in html::tags(self.source.get(range.clone()).unwrap_or_default()) {
            let place = range.start + tag.range.start..range.start + tag.range.end;
            if tag.is_code() {
                self.in_code = !tag.closes;
            } else if tag.name == "a"
                && let Some(address) = tag.attribute("href")
            {
                self.note(place, &[destination_flaw(&address, false)]);
            } else if tag.name == "img" && !tag.closes {
                let flaw = destination_flaw(&tag.attribute("src").unwrap_or_default(), true);
                let alt = tag.attribute("alt").unwrap_or_default();
                let lacks_alt = self.require_alt && alt.trim().is_empty();
                self.note(place, &[flaw, lacks_alt.then_some(NO_HTML_ALT)]);
            }
        }
    }

    /// Brackets that reach here were not read as a link.
    fn text(&mut self, range: Range<usize>) {
        let text = self.source.get(range.clone()).unwrap_or_default();
        for (index, bracket) in text.match_indices(['[', ']']) {
            let (before, after) = self.source.split_at(range.start + index);
            if before.ends_with('\\') {
                continue;
            }
            if bracket == "[" {
                self.brackets
                    .push(before.strip_suffix('!').unwrap_or(before).len());
            } else if let Some(start) = self.brackets.pop()
                && let Some((length, flaw)) = mistyped_destination(&after[1..])
            {
                self.note(start..before.len() + 1 + length, &[Some(flaw)]);
            }
        }
    }
}

/// `[sic]`, `grid[0][1]` and the citations `[1][2]` are ordinary text.
fn is_meant_as_reference(source: &str, link: &BrokenLink) -> bool {
    let follows_name = source
        .get(..link.span.start)
        .is_some_and(|before| before.ends_with(|c: char| c.is_ascii_alphanumeric()));
    let has_words = source
        .get(link.span.clone())
        .is_some_and(|written| written.contains(char::is_alphabetic));
    matches!(link.link_type, LinkType::Reference | LinkType::Collapsed)
        && has_words
        && !follows_name
        && !link.reference.starts_with('^')
}

/// The length and the flaw of what follows a `]`, if it was meant as a destination.
fn mistyped_destination(after: &str) -> Option<(usize, &'static str)> {
    let line = after[..after.floor_char_boundary(LOOK_AHEAD)]
        .lines()
        .next()?;
    let inside = line.trim_start().strip_prefix('(')?;
    let opening = line.len() - inside.len();
    let address = inside.split([' ', ')']).next()?;
    let is_spaced = opening > 1;
    if is_spaced && !looks_like_address(address) {
        return None;
    }
    let Some(end) = inside.split(['(', '[']).next()?.find(')') else {
        return Some((opening + address.len(), UNCLOSED));
    };
    let flaw = if is_spaced { SPACED } else { MALFORMED };
    Some((opening + end + 1, flaw))
}

fn looks_like_address(text: &str) -> bool {
    let has_extension = text.rsplit_once('.').is_some_and(|(name, extension)| {
        !name.is_empty()
            && (2..=4).contains(&extension.len())
            && extension.bytes().all(|b| b.is_ascii_lowercase())
    });
    let is_anchor = text
        .strip_prefix('#')
        .is_some_and(|name| name.starts_with(char::is_alphabetic));
    let has_prefix = ["/", "./", "../", "www.", "mailto:", "tel:"]
        .iter()
        .any(|prefix| text.starts_with(prefix));
    has_extension || is_anchor || has_prefix || text.contains("://") || text == "url"
}

fn destination_flaw(destination: &str, is_image: bool) -> Option<&'static str> {
    let destination = destination.trim();
    if destination.is_empty() {
        return Some(EMPTY);
    }
    match Url::parse(destination) {
        Ok(url) if is_image && url.scheme() == "data" && is_bitmap(url.path()) => None,
        Ok(url) => UNSAFE_SCHEMES.contains(&url.scheme()).then_some(UNSAFE),
        Err(ParseError::RelativeUrlWithoutBase) => {
            let is_mistyped = MISTYPED_SCHEMES
                .iter()
                .any(|typo| destination.starts_with(typo));
            is_mistyped.then_some(UNPARSABLE)
        }
        Err(_) => Some(UNPARSABLE),
    }
}

fn is_bitmap(data: &str) -> bool {
    BITMAPS.iter().any(|kind| data.starts_with(kind))
}
