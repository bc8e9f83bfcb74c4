//! Reads the units of an XLIFF 2 document, however a tool has cut and annotated them.

use std::collections::HashMap;

use super::id::UnitId;
use super::pieces::{Piece, has_words, push_words};
use super::xml::{Element, Node, Xml, decode};
use crate::fault::clip;
use crate::{Code, Fault};

pub(super) struct Document {
    pub target_language: Option<String>,
    pub units: Vec<Unit>,
}

pub(super) struct Unit {
    pub id: UnitId,
    pub name: Option<String>,
    /// How many its source has.
    pub placeholders: usize,
    pub target: Target,
    /// The lowest of its segments'.
    pub state: State,
}

#[derive(Debug, PartialEq)]
pub(super) enum Target {
    Empty,
    /// Only some segments have one.
    Partial,
    Whole(Vec<Piece>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum State {
    Initial,
    Unstated,
    /// Translated, reviewed or final.
    Done,
}

/// A `<segment>` or an `<ignorable>`.
struct Part {
    is_segment: bool,
    source: Vec<Inline>,
    target: Vec<Inline>,
    order: Option<usize>,
    state: State,
}

enum Inline {
    Words(String),
    Placeholder {
        id: Option<String>,
        copy_of: Option<String>,
        data: Option<String>,
    },
    Foreign(String),
}

/// The position of each placeholder in a unit's source, since some tools number them anew.
#[derive(Default)]
struct Numbers<'a> {
    by_id: HashMap<&'a str, usize>,
    by_data: HashMap<&'a str, usize>,
    count: usize,
}

pub(super) fn read(bytes: &[u8]) -> Result<Document, Fault> {
    let text = decode(bytes)?;
    let mut xml = Xml::new(&text);
    let Some(root) = xml.child()?.filter(|root| root.name() == "xliff") else {
        let message = "This is not an XLIFF file: it has no `<xliff>` at its root.";
        return Err(Fault::of(Code::FileMalformed, message));
    };
    let version = xml.attribute(&root, "version")?.unwrap_or_default();
    if !version.starts_with("2.") {
        let message = format!(
            "This is XLIFF version `{}`, and only 2.0, 2.1 and 2.2 are read. Ask for the file in \
             the format that it was sent in, not the translation tool's own.",
            clip(&version, 20)
        );
        return Err(Fault::of(Code::FileMalformed, message));
    }
    let mut document = Document {
        target_language: xml.attribute(&root, "trgLang")?,
        units: Vec::new(),
    };
    read_units(&mut xml, &mut document.units)?;
    if xml.child()?.is_some() {
        return Err(xml.malformed("a second document follows the first"));
    }
    Ok(document)
}

fn read_units(xml: &mut Xml, units: &mut Vec<Unit>) -> Result<(), Fault> {
    while let Some(element) = xml.child()? {
        match element.name() {
            "file" | "group" => read_units(xml, units)?,
            "unit" => units.push(read_unit(xml, &element)?),
            "trans-unit" => return Err(xml.malformed("`<trans-unit>` belongs to XLIFF 1.2")),
            _ => xml.skip()?,
        }
    }
    Ok(())
}

fn read_unit(xml: &mut Xml, element: &Element) -> Result<Unit, Fault> {
    let given = xml.attribute(element, "id")?.unwrap_or_default();
    let Some(id) = UnitId::parse(&given) else {
        return Err(xml.malformed(format!(
            "no export gave a unit the id `{}`, and ids must come back unchanged",
            clip(&given, 120)
        )));
    };
    let name = xml.attribute(element, "name")?;
    let mut parts = Vec::new();
    while let Some(child) = xml.child()? {
        match child.name() {
            "segment" | "ignorable" => parts.push(read_part(xml, &child)?),
            "target" => return Err(xml.malformed("a `<target>` stands outside its `<segment>`")),
            _ => xml.skip()?,
        }
    }
    let numbers = Numbers::of(&parts);
    let Some(ordered) = in_target_order(&parts) else {
        return Err(xml.malformed("the `order` of a unit's targets gives two the same place"));
    };
    let worded = parts.iter().filter(|part| part.needs_target());
    Ok(Unit {
        id,
        name,
        placeholders: numbers.count,
        target: joined(&ordered, &numbers),
        state: worded
            .map(|part| part.state)
            .min()
            .unwrap_or(State::Unstated),
    })
}

fn read_part(xml: &mut Xml, element: &Element) -> Result<Part, Fault> {
    let mut state = xml.attribute(element, "state")?;
    let mut source = Vec::new();
    let mut target = Vec::new();
    let mut order = None;
    let mut has_target = false;
    while let Some(child) = xml.child()? {
        match child.name() {
            "source" => read_inline(xml, &mut source)?,
            "target" if has_target => return Err(xml.malformed("a segment has two targets")),
            "target" => {
                has_target = true;
                // Some tools put it where XLIFF 1.2 had it.
                state = xml.attribute(&child, "state")?.or(state);
                if let Some(given) = xml.attribute(&child, "order")? {
                    let number = given.parse();
                    order = Some(number.map_err(|_| xml.malformed("an `order` is no number"))?);
                }
                read_inline(xml, &mut target)?;
            }
            _ => xml.skip()?,
        }
    }
    let state = match state.as_deref() {
        None => State::Unstated,
        Some("translated" | "reviewed" | "final") => State::Done,
        Some(_) => State::Initial,
    };
    Ok(Part {
        is_segment: element.name() == "segment",
        source,
        target,
        order,
        state,
    })
}

fn read_inline(xml: &mut Xml, content: &mut Vec<Inline>) -> Result<(), Fault> {
    while let Some(node) = xml.node()? {
        let element = match node {
            Node::Element(element) => element,
            Node::Text(text) => {
                push_inline_words(content, &text);
                continue;
            }
        };
        match element.name() {
            "mrk" => {
                read_inline(xml, content)?;
                continue;
            }
            "sm" | "em" => {}
            "cp" => push_inline_words(content, &code_point(xml, &element)?.to_string()),
            "ph" => content.push(Inline::Placeholder {
                id: xml.attribute(&element, "id")?,
                copy_of: xml.attribute(&element, "copyOf")?,
                data: xml.attribute(&element, "dataRef")?,
            }),
            _ => content.push(Inline::Foreign(element.tag())),
        }
        xml.skip()?;
    }
    Ok(())
}

fn push_inline_words(content: &mut Vec<Inline>, words: &str) {
    match content.last_mut() {
        Some(Inline::Words(last)) => *last += words,
        _ => content.push(Inline::Words(words.to_owned())),
    }
}

fn code_point(xml: &Xml, element: &Element) -> Result<char, Fault> {
    let hex = xml.attribute(element, "hex")?.unwrap_or_default();
    let code = u32::from_str_radix(&hex, 16).ok();
    code.and_then(char::from_u32)
        .ok_or_else(|| xml.malformed(format!("`<cp hex=\"{hex}\">` is no character")))
}

/// `None` if two claim one place.
fn in_target_order(parts: &[Part]) -> Option<Vec<&Part>> {
    let mut placed = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        placed.push((part.order.unwrap_or(index + 1), part));
    }
    placed.sort_by_key(|(place, _)| *place);
    placed.dedup_by_key(|(place, _)| *place);
    let ordered: Vec<&Part> = placed.into_iter().map(|(_, part)| part).collect();
    (ordered.len() == parts.len()).then_some(ordered)
}

fn joined(parts: &[&Part], numbers: &Numbers) -> Target {
    let mut pieces = Vec::new();
    let mut is_started = false;
    let mut is_whole = true;
    for part in parts {
        if part.needs_target() {
            let has_target = !part.target.iter().all(Inline::is_blank);
            is_started |= has_target;
            is_whole &= has_target;
        }
        let content = if part.target.is_empty() {
            &part.source
        } else {
            &part.target
        };
        for inline in content {
            match inline {
                Inline::Words(words) => push_words(&mut pieces, words),
                Inline::Foreign(tag) => pieces.push(Piece::Foreign(tag.clone())),
                Inline::Placeholder { id, copy_of, data } => {
                    pieces.push(numbers.piece(id.as_deref(), copy_of.as_deref(), data.as_deref()));
                }
            }
        }
    }
    // Some tools put the tags into a target that nobody has begun.
    let is_foreign = |piece: &Piece| matches!(piece, Piece::Foreign(_));
    if !is_started || !(has_words(&pieces) || pieces.iter().any(is_foreign)) {
        Target::Empty
    } else if is_whole {
        Target::Whole(pieces)
    } else {
        Target::Partial
    }
}

impl Part {
    fn needs_target(&self) -> bool {
        let is_words = |inline: &Inline| matches!(inline, Inline::Words(_)) && !inline.is_blank();
        self.is_segment && self.source.iter().any(is_words)
    }
}

impl Inline {
    fn is_blank(&self) -> bool {
        matches!(self, Self::Words(words) if words.trim().is_empty())
    }
}

impl<'a> Numbers<'a> {
    fn of(parts: &'a [Part]) -> Self {
        let mut numbers = Self::default();
        for inline in parts.iter().flat_map(|part| &part.source) {
            let Inline::Placeholder { id, data, .. } = inline else {
                continue;
            };
            if let Some(id) = id {
                numbers.by_id.insert(id, numbers.count);
            }
            if let Some(data) = data {
                numbers.by_data.insert(data, numbers.count);
            }
            numbers.count += 1;
        }
        numbers
    }

    /// A copy has an id of its own, and names its original or that one's data.
    fn piece(&self, id: Option<&str>, copy_of: Option<&str>, data: Option<&str>) -> Piece {
        let by_id = |id: Option<&str>| self.by_id.get(id?);
        let by_data = data.and_then(|data| self.by_data.get(data));
        match by_id(id).or(by_id(copy_of)).or(by_data) {
            Some(number) => Piece::Placeholder(*number),
            None => {
                let id = clip(id.unwrap_or_default(), 80);
                Piece::Foreign(format!("`<ph id=\"{id}\">`"))
            }
        }
    }
}
