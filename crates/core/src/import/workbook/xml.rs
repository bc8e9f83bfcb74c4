//! Walks the XML parts of a zipped workbook.

use std::io::{BufReader, Cursor};

use quick_xml::XmlVersion;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::unreadable;
use crate::fault::Fault;

/// Elements are named without their prefixes.
pub(super) enum Node<'a> {
    Start(&'a str, Tag<'a>),
    Text(&'a str),
    End(&'a str),
}

pub(super) struct Tag<'a>(&'a BytesStart<'a>);

impl Tag<'_> {
    /// The attribute of this name, whatever its prefix.
    pub fn get(&self, name: &str) -> Option<String> {
        let mut attributes = self.0.attributes();
        // That check is quadratic.
        attributes.with_checks(false);
        let mut attributes = attributes.map_while(Result::ok);
        let attribute = attributes.find(|it| it.key.local_name().into_inner() == name)?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0).ok()?;
        Some(value.into_owned())
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        self.get(name)?.parse().ok()
    }

    pub fn is_on(&self, name: &str) -> bool {
        matches!(self.get(name).as_deref(), Some("1" | "true"))
    }
}

pub(super) struct Parts<'a>(ZipArchive<Cursor<&'a [u8]>>);

impl<'a> Parts<'a> {
    pub fn of(bytes: &'a [u8]) -> Result<Self, Fault> {
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
        Ok(Self(archive))
    }

    /// Some programs write a part's name in another case, or with backslashes.
    fn index_of(&self, path: &str) -> Option<usize> {
        let plain = |name: &str| name.replace('\\', "/").to_lowercase();
        let wanted = plain(path);
        let mut names = self.0.file_names();
        names.position(|name| name.is_ok_and(|name| plain(&name) == wanted))
    }

    pub fn walk(
        &mut self,
        path: &str,
        visit: &mut dyn FnMut(Node) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let Some(index) = self.index_of(path) else {
            return Err(unreadable(format!("it lacks {path}")));
        };
        let part = self.0.by_index(index).map_err(unreadable)?;
        let mut reader = quick_xml::Reader::from_reader(BufReader::new(part));
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().check_end_names = false;
        let mut buffer = Vec::new();
        loop {
            buffer.clear();
            match reader.read_event_into(&mut buffer).map_err(unreadable)? {
                Event::Eof => return Ok(()),
                Event::Start(tag) => visit(Node::Start(tag.local_name().into_inner(), Tag(&tag)))?,
                Event::End(tag) => visit(Node::End(tag.local_name().into_inner()))?,
                Event::Text(text) => visit(Node::Text(&text.xml10_content()))?,
                Event::GeneralRef(name) => {
                    visit(Node::Text(resolve_xml_entity(&name).unwrap_or_default()))?;
                }
                _ => {}
            }
        }
    }
}
