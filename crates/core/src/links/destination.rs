//! Finds the links and pictures in Markdown that lead to an entry or a file of the site.

use std::collections::HashMap;
use std::ops::Range;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use crate::address::split_suffix;
use crate::html;
use crate::item::{EntryId, normal_key};
use crate::media::MEDIA;

pub(super) const FILES: &str = "/media/";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Scheme {
    /// `entry:TYPE/KEY`
    Entry,
    /// `media:KEY`
    Media,
    /// `/media/KEY`, as the file is served. Nothing promises that it is there.
    Served,
}

pub(super) struct Destination {
    pub target: EntryId,
    pub scheme: Scheme,
    /// Where the address is written, up to its `?` or `#`.
    pub address: Range<usize>,
    /// From there to its end.
    pub suffix: Range<usize>,
    /// It stands between `<` and `>`, with no text of its own.
    pub is_autolink: bool,
    /// What must go to leave only a link's text, or nothing of a picture.
    pub markup: Vec<Range<usize>>,
}

/// Most text has none, and is spared the parsing.
pub(crate) fn may_link(markdown: &str) -> bool {
    ["entry:", "media:", FILES]
        .iter()
        .any(|start| markdown.contains(start))
}

/// In the order in which their addresses are written.
pub(super) fn destinations(markdown: &str, public_url: &str) -> Vec<Destination> {
    if !may_link(markdown) {
        return Vec::new();
    }
    scan(markdown, public_url).found
}

/// Where each link's or picture's address is written, wherever it leads, and each label that
/// stands for one.
pub fn written_addresses(markdown: &str) -> Vec<Range<usize>> {
    if !markdown.contains([']', '<']) {
        return Vec::new();
    }
    scan(markdown, "").written
}

fn scan<'a>(markdown: &'a str, public_url: &'a str) -> Scan<'a> {
    let mut scan = Scan {
        markdown,
        public_url,
        found: Vec::new(),
        written: Vec::new(),
        open: Vec::new(),
        uses: HashMap::new(),
    };
    let mut events = Parser::new_ext(markdown, Options::ENABLE_FOOTNOTES).into_offset_iter();
    while let Some((event, range)) = events.next() {
        if let Event::Start(Tag::Link { id, .. } | Tag::Image { id, .. }) = &event {
            let definition = events.reference_definitions().get(id);
            let defined_at = definition.map(|definition| definition.span.start);
            scan.start(event, range, defined_at);
        } else {
            scan.event(&event, range);
        }
    }
    for (_, definition) in events.reference_definitions().iter() {
        scan.definition(&definition.dest, definition.span.clone());
    }
    scan.found.sort_by_key(|found| found.address.start);
    scan
}

struct Scan<'a> {
    markdown: &'a str,
    public_url: &'a str,
    found: Vec<Destination>,
    /// Those of other sites too.
    written: Vec<Range<usize>>,
    /// The innermost last.
    open: Vec<OpenLink>,
    /// The markup of the links that use a definition, by where that starts.
    uses: HashMap<usize, Vec<Range<usize>>>,
}

struct OpenLink {
    range: Range<usize>,
    link_type: LinkType,
    url: String,
    is_picture: bool,
    defined_at: Option<usize>,
    /// So far.
    text_end: usize,
}

impl Scan<'_> {
    fn start(&mut self, event: Event, range: Range<usize>, defined_at: Option<usize>) {
        let is_picture = matches!(event, Event::Start(Tag::Image { .. }));
        if let Event::Start(
            Tag::Link {
                link_type,
                dest_url,
                ..
            }
            | Tag::Image {
                link_type,
                dest_url,
                ..
            },
        ) = event
        {
            self.open.push(OpenLink {
                text_end: range.start,
                range,
                link_type,
                url: dest_url.into_string(),
                is_picture,
                defined_at,
            });
        }
    }

    fn event(&mut self, event: &Event, range: Range<usize>) {
        match event {
            Event::End(TagEnd::Link | TagEnd::Image) => {
                if let Some(link) = self.open.pop() {
                    self.link(link);
                }
            }
            Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock) => self.html(range.clone()),
            _ => {}
        }
        if let Some(outer) = self.open.last_mut() {
            outer.text_end = outer.text_end.max(range.end);
        }
    }

    fn link(&mut self, link: OpenLink) {
        let mut whole = link.range.clone();
        if link.link_type == LinkType::Autolink {
            let written = whole.start + 1..whole.end.saturating_sub(1);
            self.add(&link.url, written, vec![whole], true);
            return;
        }
        // The parser leaves the `[]` of `[label][]` out of the link.
        if link.link_type == LinkType::Collapsed && self.text_from(whole.end).starts_with("[]") {
            whole.end += 2;
            if let Some(outer) = self.open.last_mut() {
                outer.text_end = whole.end;
            }
        }
        let Some(offset) = self.text_from(link.text_end).find(']') else {
            return;
        };
        let bracket = link.text_end + offset;
        match link.link_type {
            LinkType::Reference => self.written.push(bracket + 1..whole.end),
            LinkType::Collapsed | LinkType::Shortcut => self.written.push(whole.clone()),
            _ => {}
        }
        let markup = if link.is_picture {
            vec![whole]
        } else {
            vec![whole.start..whole.start + 1, bracket..whole.end]
        };
        if link.link_type == LinkType::Inline {
            let written = self.address_from(bracket + "](".len());
            self.add(&link.url, written, markup, false);
        } else if let Some(start) = link.defined_at {
            self.uses.entry(start).or_default().extend(markup);
        }
    }

    fn definition(&mut self, url: &str, span: Range<usize>) {
        let label_end = span.start + label_length(self.text_from(span.start));
        self.written.push(span.start..label_end);
        let written = self.address_from(label_end);
        let mut markup = self.uses.remove(&span.start).unwrap_or_default();
        markup.push(span);
        self.add(url, written, markup, false);
    }

    fn html(&mut self, range: Range<usize>) {
        let placed = |inner: Range<usize>| range.start + inner.start..range.start + inner.end;
        for tag in html::tags(self.markdown.get(range.clone()).unwrap_or_default()) {
            for name in ["href", "src", "poster", "srcset"] {
                let Some(attribute) = tag.placed_attribute(name) else {
                    continue;
                };
                let markup = if tag.name == "img" {
                    tag.range.clone()
                } else {
                    attribute.range
                };
                let written = placed(attribute.value_range);
                if name == "srcset" {
                    self.candidates(written, placed(markup));
                } else {
                    self.add(&attribute.value, written, vec![placed(markup)], false);
                }
            }
        }
    }

    /// Those of a `srcset`: each an address and a size, with commas between.
    fn candidates(&mut self, list: Range<usize>, markup: Range<usize>) {
        let mut start = list.start;
        for candidate in self.markdown.get(list).unwrap_or_default().split(',') {
            let url = candidate.split_whitespace().next().unwrap_or_default();
            let url_start = start + candidate.len() - candidate.trim_start().len();
            self.add(
                url,
                url_start..url_start + url.len(),
                vec![markup.clone()],
                false,
            );
            start += candidate.len() + 1;
        }
    }

    fn add(
        &mut self,
        url: &str,
        written: Range<usize>,
        markup: Vec<Range<usize>>,
        is_autolink: bool,
    ) {
        self.written.push(written.clone());
        let Some((scheme, target)) = target_of(url, self.public_url) else {
            return;
        };
        let Some(text) = self.markdown.get(written.clone()) else {
            return;
        };
        let address_end = written.start + split_suffix(text).0.len();
        self.found.push(Destination {
            target,
            scheme,
            address: written.start..address_end,
            suffix: address_end..written.end,
            is_autolink,
            markup,
        });
    }

    fn text_from(&self, start: usize) -> &str {
        self.markdown.get(start..).unwrap_or_default()
    }

    /// The parser gives an address's value but not its place. It may start on the next line, which
    /// in a quotation has a `>`.
    fn address_from(&self, position: usize) -> Range<usize> {
        let text = self.text_from(position);
        let rest = text.trim_start_matches(|c: char| c.is_ascii_whitespace() || c == '>');
        let start = position + text.len() - rest.len();
        match rest.strip_prefix('<') {
            Some(inside) => start + 1..start + 1 + address_length(inside, true),
            None => start..start + address_length(rest, false),
        }
    }
}

/// Of `[label]:`.
fn label_length(definition: &str) -> usize {
    let mut is_escaped = false;
    for (index, c) in definition.char_indices() {
        if c == ']' && !is_escaped {
            return index + "]:".len();
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    definition.len()
}

fn address_length(text: &str, is_in_angles: bool) -> usize {
    let mut depth = 0;
    let mut is_escaped = false;
    for (index, c) in text.char_indices() {
        match c {
            _ if c.is_ascii_whitespace() && !is_in_angles => return index,
            _ if is_escaped => {}
            '>' if is_in_angles => return index,
            ')' if depth == 0 && !is_in_angles => return index,
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => {}
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    text.len()
}

fn target_of(url: &str, public_url: &str) -> Option<(Scheme, EntryId)> {
    let (address, suffix) = split_suffix(url);
    let id = |slug, key| {
        let key = percent_decode_str(key).decode_utf8_lossy();
        EntryId::new(slug, &normal_key(&key))
    };
    if let Some(entry) = address.strip_prefix("entry:") {
        let (slug, key) = entry.split_once('/').unwrap_or((entry, ""));
        return Some((Scheme::Entry, id(slug, key)));
    }
    if let Some(key) = address.strip_prefix("media:") {
        return Some((Scheme::Media, id(MEDIA, key)));
    }
    let (origin, key) = address.split_once(FILES)?;
    // A command and a server may not agree on the public URL, but both know a file's `?v=`.
    let is_ours = origin.is_empty() || origin == public_url || names_a_version(suffix);
    (is_ours && !key.is_empty() && !key.contains("{{")).then(|| (Scheme::Served, id(MEDIA, key)))
}

fn names_a_version(suffix: &str) -> bool {
    let version = suffix.strip_prefix("?v=").unwrap_or_default();
    version.bytes().take_while(u8::is_ascii_hexdigit).count() == 16
}

/// `text` with each range replaced. One that starts inside an earlier one is left out.
pub(super) fn edited(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(range, _)| range.start);
    let mut result = String::with_capacity(text.len());
    let mut done = 0;
    for (range, replacement) in edits {
        if let Some(kept) = text.get(done..range.start)
            && text.get(range.clone()).is_some()
        {
            result += kept;
            result += &replacement;
            done = range.end;
        }
    }
    result + &text[done..]
}
