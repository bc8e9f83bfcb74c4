//! Reads bytes as elements and text, within limits.

use std::borrow::Cow;
use std::fmt::Display;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::name::ResolveResult;
use quick_xml::{NsReader, Reader, XmlVersion};

use super::NESTING;
use crate::fault::clip;
use crate::import::FILE_BYTES;
use crate::{Code, Fault};

pub(super) struct Xml<'a> {
    text: &'a str,
    reader: NsReader<&'a [u8]>,
    depth: usize,
    /// The root element's, once that is read.
    namespace: Option<String>,
}

pub(super) enum Node<'a> {
    Element(Element<'a>),
    Text(Cow<'a, str>),
}

pub(super) struct Element<'a> {
    start: BytesStart<'a>,
    /// It is of another namespace than the root.
    is_extension: bool,
}

pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Fault> {
    if bytes.len() > FILE_BYTES {
        let message = format!("A file may hold {} MB at most. Split it.", FILE_BYTES >> 20);
        return Err(Fault::of(Code::LimitExceeded, message));
    }
    let expected = match bytes {
        [b'P', b'K', 3, 4, ..] => {
            let message = "This is a zip archive. Unpack it, and import the XLIFF file inside.";
            return Err(Fault::of(Code::FileMalformed, message));
        }
        [b'<', 0, ..] => UTF_16LE,
        [0, b'<', ..] => UTF_16BE,
        _ => declared_encoding(bytes).unwrap_or(UTF_8),
    };
    // A byte order mark wins.
    let (text, encoding, is_damaged) = expected.decode(bytes);
    if is_damaged {
        let message = format!(
            "The file is not valid {}. Save it as UTF-8.",
            encoding.name()
        );
        return Err(Fault::of(Code::EncodingInvalid, message));
    }
    Ok(text)
}

/// A declaration that can be read as ASCII is not in UTF-16, whatever it says.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let Ok(Event::Decl(declaration)) = Reader::from_reader(bytes).read_event() else {
        return None;
    };
    let label = declaration.encoding()?.ok()?;
    Some(Encoding::for_label(label.as_bytes())?.output_encoding())
}

impl Element<'_> {
    /// Without its prefix. That of an extension is empty, so that it is taken for nothing.
    pub fn name(&self) -> &str {
        if self.is_extension {
            return "";
        }
        self.start.local_name().into_inner()
    }

    /// As a message quotes it.
    pub fn tag(&self) -> String {
        format!("`<{}>`", clip(self.start.name().into_inner(), 80))
    }
}

impl<'a> Xml<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut reader = NsReader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        Self {
            text,
            reader,
            depth: 0,
            namespace: None,
        }
    }

    /// What comes next in the open element, or `None` as that ends.
    pub fn node(&mut self) -> Result<Option<Node<'a>>, Fault> {
        loop {
            let event = self.reader.read_event();
            let text = match event.map_err(|error| self.malformed(error))? {
                Event::Start(start) | Event::Empty(start) => {
                    return Ok(Some(Node::Element(self.enter(start)?)));
                }
                Event::End(_) => {
                    self.depth = self.depth.saturating_sub(1);
                    return Ok(None);
                }
                Event::Eof if self.depth == 0 => return Ok(None),
                Event::Eof => return Err(self.malformed("it ends early, as if it were cut off")),
                Event::DocType(_) => {
                    let message = "The file has a DOCTYPE, which XLIFF 2 does not use. Remove it.";
                    return Err(Fault::of(Code::FileMalformed, message));
                }
                Event::Text(text) => text.xml10_content(),
                Event::CData(text) => text.xml10_content(),
                Event::GeneralRef(reference) => self.resolve(&reference)?,
                Event::Comment(_) | Event::Decl(_) | Event::PI(_) => continue,
            };
            return Ok(Some(Node::Text(text)));
        }
    }

    /// The same, passing over text.
    pub fn child(&mut self) -> Result<Option<Element<'a>>, Fault> {
        while let Some(node) = self.node()? {
            if let Node::Element(element) = node {
                return Ok(Some(element));
            }
        }
        Ok(None)
    }

    /// Passes over the rest of the open element.
    pub fn skip(&mut self) -> Result<(), Fault> {
        while self.child()?.is_some() {
            self.skip()?;
        }
        Ok(())
    }

    pub fn attribute(&self, element: &Element, name: &str) -> Result<Option<String>, Fault> {
        let found = element.start.try_get_attribute(name);
        let Some(attribute) = found.map_err(|error| self.malformed(error))? else {
            return Ok(None);
        };
        let value = attribute.normalized_value(XmlVersion::Implicit1_0);
        let value = value.map_err(|error| self.malformed(error))?;
        Ok(Some(value.trim().to_owned()))
    }

    /// It counts the lines read so far, so it is for a fault that ends the reading.
    pub fn malformed(&self, cause: impl Display) -> Fault {
        let read = usize::try_from(self.reader.buffer_position()).unwrap_or(usize::MAX);
        let breaks = self.text.bytes().take(read).filter(|byte| *byte == b'\n');
        let message = format!(
            "The file cannot be read at line {}: {}. Correct it, or have it sent again.",
            breaks.count() + 1,
            clip(&cause.to_string(), 300)
        );
        Fault::of(Code::FileMalformed, message)
    }

    fn enter(&mut self, start: BytesStart<'a>) -> Result<Element<'a>, Fault> {
        self.depth += 1;
        if self.depth > NESTING {
            let message = format!("Elements may nest {NESTING} levels deep at most. Flatten them.");
            return Err(Fault::of(Code::LimitExceeded, message));
        }
        let namespace = match self.reader.resolver().resolve_element(start.name()).0 {
            ResolveResult::Bound(namespace) => namespace.0,
            ResolveResult::Unbound => "",
            ResolveResult::Unknown(prefix) => {
                return Err(self.malformed(format!("the prefix `{prefix}` is not declared")));
            }
        };
        let root = self.namespace.get_or_insert_with(|| namespace.to_owned());
        // A script that adds a target often gives it no namespace.
        let is_extension = !namespace.is_empty() && root != namespace;
        Ok(Element {
            start,
            is_extension,
        })
    }

    fn resolve(&self, reference: &BytesRef) -> Result<Cow<'a, str>, Fault> {
        let character = reference.resolve_char_ref();
        if let Some(character) = character.map_err(|error| self.malformed(error))? {
            return Ok(character.to_string().into());
        }
        let name: &str = reference;
        match resolve_xml_entity(name) {
            Some(text) => Ok(text.into()),
            None => Err(self.malformed(format!(
                "XML has no entity `&{name};`, so write the character itself"
            ))),
        }
    }
}
