//! Links and images in Markdown that are broken, unsafe or without alt text.

use std::ops::Range;
use std::sync::Arc;

use pulldown_cmark::{BrokenLink, Event, LinkType, Parser, Tag, TagEnd};
use schemars::JsonSchema;
use serde::Deserialize;
use url::{ParseError, Url};

use super::built_in::{check_type, distinct, quoted, violation_as_read};
use super::letters::MARKDOWN;
use super::{Check, CheckType, Subject, Violation, html};
use crate::links::Prose;

/// How far the end of a mistyped link is looked for.
const LOOK_AHEAD: usize = 500;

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
const MALFORMED: &str = "is not a link, because its destination cannot be read. Write [text](address), with %20 for a space";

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
        for text in subject
            .texts()
            .iter()
            .filter(|text| text.prose == Prose::Markdown)
        {
            let scan = Scan {
                source: &text.read,
                require_alt: self.require_alt.unwrap_or(true),
                ..Scan::default()
            };
            let flaws = scan
                .flaws()
                .into_iter()
                .filter_map(|(range, flaws)| Some((text.read.get(range)?, flaws)));
            violations.extend(distinct(flaws).map(|(found, flaws)| {
                violation_as_read(
                    text,
                    found,
                    format!("{} {}.", quoted(found), flaws.join(". It also ")),
                )
            }));
        }
        violations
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
    /// The images being read: each one's flawed destination, and whether it has alt text so far.
    images: Vec<(Option<&'static str>, bool)>,
    in_code: bool,
}

impl Scan<'_> {
    fn flaws(mut self) -> Flaws {
        let (source, mut undefined) = (self.source, Flaws::new());
        let note_undefined = |link: BrokenLink| {
            if is_meant_as_reference(source, &link) {
                undefined.push((link.span, vec![UNDEFINED]));
            }
            None
        };
        for (event, range) in
            Parser::new_with_broken_link_callback(source, MARKDOWN, Some(note_undefined))
                .into_offset_iter()
        {
            self.event(event, range);
        }
        self.flaws.append(&mut undefined);
        self.flaws.sort_by_key(|(range, _)| range.start);
        self.flaws
    }

    fn event(&mut self, event: Event, range: Range<usize>) {
        if let (Event::Text(text) | Event::Code(text), Some((_, has_alt))) =
            (&event, self.images.last_mut())
        {
            *has_alt |= !text.trim().is_empty();
        }
        match event {
            Event::Start(Tag::Link { dest_url, .. }) => {
                self.note(range, [destination_flaw(&dest_url, false), None])
            }
            Event::Start(Tag::Image { dest_url, .. }) => {
                self.images.push((destination_flaw(&dest_url, true), false))
            }
            Event::End(TagEnd::Image) => {
                let Some((flaw, has_alt)) = self.images.pop() else {
                    return;
                };
                self.note(
                    range,
                    [flaw, (self.require_alt && !has_alt).then_some(NO_ALT)],
                );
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

    fn note(&mut self, range: Range<usize>, flaws: [Option<&'static str>; 2]) {
        if flaws.iter().any(Option::is_some) {
            self.flaws
                .push((range, flaws.into_iter().flatten().collect()));
        }
    }

    fn html(&mut self, range: Range<usize>) {
        for tag in html::tags(self.source.get(range.clone()).unwrap_or_default()) {
            let flaws = match tag.name.as_str() {
                _ if tag.is_code() => {
                    self.in_code = !tag.closes;
                    continue;
                }
                "a" => [
                    tag.attribute("href")
                        .and_then(|address| destination_flaw(&address, false)),
                    None,
                ],
                "img" if !tag.closes => {
                    let lacks_alt = self.require_alt
                        && tag.attribute("alt").is_none_or(|alt| alt.trim().is_empty());
                    [
                        destination_flaw(&tag.attribute("src").unwrap_or_default(), true),
                        lacks_alt.then_some(NO_HTML_ALT),
                    ]
                }
                _ => continue,
            };
            self.note(
                range.start + tag.range.start..range.start + tag.range.end,
                flaws,
            );
        }
    }

    /// Brackets that reach here were not read as a link.
    fn text(&mut self, range: Range<usize>) {
        for (index, bracket) in self
            .source
            .get(range.clone())
            .unwrap_or_default()
            .match_indices(['[', ']'])
        {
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
                self.note(start..before.len() + 1 + length, [Some(flaw), None]);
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
    match inside.split(['(', '[']).next()?.find(')') {
        _ if opening > 1 && !looks_like_address(address) => None,
        Some(end) => Some((
            opening + end + 1,
            if opening > 1 { SPACED } else { MALFORMED },
        )),
        None => Some((opening + address.len(), UNCLOSED)),
    }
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
    match Url::parse(destination) {
        _ if destination.is_empty() => Some(EMPTY),
        Ok(url) if is_image && url.scheme() == "data" && is_bitmap(url.path()) => None,
        Ok(url) => ["javascript", "vbscript", "data", "file"]
            .contains(&url.scheme())
            .then_some(UNSAFE),
        Err(ParseError::RelativeUrlWithoutBase) => ["://", "http//", "https//"]
            .iter()
            .any(|typo| destination.starts_with(typo))
            .then_some(UNPARSABLE),
        Err(_) => Some(UNPARSABLE),
    }
}

/// An SVG can carry scripts.
fn is_bitmap(data: &str) -> bool {
    [
        "image/png",
        "image/jpeg",
        "image/gif",
        "image/webp",
        "image/avif",
    ]
    .iter()
    .any(|kind| data.starts_with(kind))
}
