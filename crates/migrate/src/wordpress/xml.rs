//! Reads the children of an RSS channel one at a time, within limits.

use std::fmt::Display;

use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::name::ResolveResult;
use quick_xml::{NsReader, XmlVersion};

const NESTING: usize = 16;
/// In one post, with its fields and terms but not its comments.
const ELEMENTS: usize = 200_000;

#[derive(Default)]
pub struct Element {
    /// With the prefix that WordPress gives its namespace, whatever the file's is.
    pub name: String,
    pub text: String,
    pub domain: String,
    pub nicename: String,
    pub children: Vec<Element>,
}

pub struct Channel<'a> {
    file: &'a str,
    text: &'a str,
    /// Where in the text the reader began.
    start: usize,
    reader: NsReader<&'a [u8]>,
    /// From the root inwards.
    open: Vec<Element>,
}

impl Element {
    /// The text of its first child of that name.
    pub fn take(&mut self, name: &str) -> String {
        let child = self.children.iter_mut().find(|child| child.name == name);
        child
            .map(|child| std::mem::take(&mut child.text))
            .unwrap_or_default()
    }

    /// The same, without spaces around it.
    pub fn word(&mut self, name: &str) -> String {
        self.take(name).trim().to_owned()
    }
}

impl<'a> Channel<'a> {
    /// Absent if the text is no RSS. A plugin's warnings may stand before it.
    pub fn of(file: &'a str, text: &'a str) -> Result<Option<Self>, Fault> {
        let Some(start) = text.find("<rss") else {
            return Ok(None);
        };
        if text[..start].contains("<!ENTITY") {
            let message =
                "The file declares entities, which WordPress never does. Export it again.";
            return Err(Fault::of(Code::FileMalformed, message));
        }
        let mut reader = NsReader::from_str(&text[start..]);
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().allow_dangling_amp = true;
        Ok(Some(Self {
            file,
            text,
            start,
            reader,
            open: Vec::new(),
        }))
    }

    pub fn next_child(&mut self) -> Result<Option<Element>, Fault> {
        let mut elements = 0;
        loop {
            let event = self.reader.read_event();
            let text = match event.map_err(|error| self.malformed(error))? {
                Event::Start(start) | Event::Empty(start) => {
                    self.enter(&start)?;
                    continue;
                }
                Event::End(_) => {
                    let Some(element) = self.open.pop().filter(|_| !self.open.is_empty()) else {
                        return Ok(None);
                    };
                    if self.open.len() == 2 {
                        return Ok(Some(element));
                    }
                    elements += self.attach(element);
                    if elements > ELEMENTS {
                        return Err(too_much(format!("A post may hold {ELEMENTS} elements")));
                    }
                    continue;
                }
                Event::Eof => return Err(self.malformed("it ends early, as if it were cut off")),
                Event::Text(text) => text.xml10_content(),
                Event::CData(text) => text.xml10_content(),
                Event::GeneralRef(reference) => resolved(&reference).into(),
                _ => continue,
            };
            if self.keeps_content()
                && let Some(element) = self.open.last_mut()
            {
                element.text += &text;
            }
        }
    }

    /// Nothing inside a comment is kept, so no commenter's name or address can go further.
    fn keeps_content(&self) -> bool {
        self.open.len() > 2 && self.open.iter().all(|open| open.name != "wp:comment")
    }

    /// Gives how many elements that adds to the post.
    fn attach(&mut self, element: Element) -> usize {
        let counts = usize::from(element.name != "wp:comment");
        let is_kept = self.keeps_content();
        match self.open.last_mut().filter(|_| is_kept) {
            Some(parent) => parent.children.push(element),
            None => return 0,
        }
        counts
    }

    fn enter(&mut self, start: &BytesStart) -> Result<(), Fault> {
        if self.open.len() == NESTING {
            return Err(too_much(format!("Elements may nest {NESTING} levels deep")));
        }
        let (namespace, local) = self.reader.resolver().resolve_element(start.name());
        let name = match namespace {
            ResolveResult::Bound(namespace) => {
                format!("{}:{}", prefix(namespace.0), local.into_inner())
            }
            _ => start.name().into_inner().to_owned(),
        };
        let mut element = Element {
            name,
            ..Element::default()
        };
        if element.name == "category" {
            element.domain = self.attribute(start, "domain")?;
            element.nicename = self.attribute(start, "nicename")?;
        }
        self.open.push(element);
        Ok(())
    }

    fn attribute(&self, start: &BytesStart, name: &str) -> Result<String, Fault> {
        let found = start.try_get_attribute(name);
        let Some(found) = found.map_err(|error| self.malformed(error))? else {
            return Ok(String::new());
        };
        let value = found.normalized_value(XmlVersion::Implicit1_0);
        Ok(value
            .map_err(|error| self.malformed(error))?
            .trim()
            .to_owned())
    }

    fn malformed(&self, cause: impl Display) -> Fault {
        let read = self.start + self.reader.buffer_position() as usize;
        let breaks = self.text.bytes().take(read).filter(|byte| *byte == b'\n');
        let message = format!(
            "`{}` cannot be read at line {}: {}. Export it again.",
            clip(self.file, 200),
            breaks.count() + 1,
            clip(&cause.to_string(), 300)
        );
        Fault::of(Code::FileMalformed, message)
    }
}

fn prefix(namespace: &str) -> &'static str {
    let has = |part| namespace.contains(part);
    if has("wordpress.org/export") {
        return if has("/excerpt") { "excerpt" } else { "wp" };
    }
    if has("/modules/content") {
        return "content";
    }
    if has("/dc/elements") { "dc" } else { "other" }
}

/// One of HTML's stays as it is written, since the text is read as HTML next.
fn resolved(reference: &BytesRef) -> String {
    let name: &str = reference;
    match reference.resolve_char_ref() {
        Ok(Some(character)) => character.to_string(),
        _ => resolve_xml_entity(name).map_or_else(|| format!("&{name};"), str::to_owned),
    }
}

pub fn too_much(limit: String) -> Fault {
    let message = format!("{limit} at most. Export it again, in parts if need be.");
    Fault::of(Code::LimitExceeded, message)
}
