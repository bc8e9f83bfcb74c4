//! An entry as delivery should give it in one locale.

use serde_json::Map;

use super::content::{Code, Field, address};
use super::site::Site;
use crate::support::*;

/// The steps put spaces between a body's words, tokens and links, and none inside them.
pub enum Piece<'a> {
    /// The entry, and the field's name.
    Token(&'a str, &'a str),
    Link(&'a str),
    Word(&'a str),
}

impl<'a> Piece<'a> {
    pub fn all(body: &'a str) -> impl Iterator<Item = Self> {
        body.split(' ').map(Self::parse)
    }

    fn parse(piece: &'a str) -> Self {
        if let Some(token) = piece.strip_prefix("{{") {
            let (id, name) = token.trim_end_matches('}').split_once('#').unwrap();
            return Self::Token(id, name);
        }
        match piece.strip_prefix("[See](entry:") {
            Some(link) => Self::Link(link.trim_end_matches(')')),
            None => Self::Word(piece),
        }
    }

    pub fn written(&self) -> String {
        match self {
            Self::Token(id, name) => format!("{{{{{id}#{name}}}}}"),
            Self::Link(id) => format!("[See](entry:{id})"),
            Self::Word(word) => (*word).to_owned(),
        }
    }
}

pub fn quoted_field(name: &str) -> Field {
    if name == "price" {
        Field::Price
    } else {
        Field::Name
    }
}

pub fn as_text(value: &Value) -> String {
    value.as_str().map_or(value.to_string(), str::to_owned)
}

/// The entry that a value of `next` or `seo` refers to.
pub fn referred(field: Field, value: &Value) -> Option<String> {
    match field {
        Field::Next => Some(format!("story/{}", value.as_str()?)),
        Field::Seo => Some(format!("tea/{}", value["tea"].as_str()?)),
        _ => None,
    }
}

struct Reader<'a> {
    site: &'a Site,
    code: Code,
    falls_back: bool,
    ai_involved: bool,
    unreviewed: bool,
}

impl Site {
    /// With references embedded one level, and without `version` and `published_at`.
    pub fn delivered(&self, id: &str, code: Code, falls_back: bool) -> Option<Value> {
        let mut reader = Reader {
            site: self,
            code,
            falls_back,
            ai_involved: false,
            unreviewed: false,
        };
        self.exists(id, code, falls_back)
            .then(|| reader.entry(id, 1))
    }
}

impl Reader<'_> {
    fn entry(&mut self, id: &str, depth: usize) -> Value {
        let site = self.site;
        let mut values = Map::new();
        let mut fallbacks = Map::new();
        for &field in Field::all_of(id) {
            let words = self.read(id, field, self.falls_back);
            if words.is_null() {
                continue;
            }
            values.insert(site.name_of(field), self.resolved(field, words, depth));
            let (_, origin) = site.slot_for(id, field, self.code, self.falls_back);
            if site.localized.contains(&field) && origin != self.code {
                fallbacks.insert(site.name_of(field), origin.into());
            }
        }
        let mut alternates = Map::new();
        for code in site.codes() {
            let url = site.url(id, code);
            if let Some(url) = url.filter(|_| site.exists(id, code, self.falls_back)) {
                alternates.insert(code.to_owned(), url.into());
            }
        }
        let members = json!({
            "values": values,
            "locale": self.code,
            "fallbacks": fallbacks,
            "alternates": alternates,
            "provenance": {"ai_involved": self.ai_involved, "human_reviewed": !self.unreviewed},
        });
        let mut entry = merged(address(id), members);
        if let Some(url) = site.url(id, self.code) {
            entry["url"] = url.into();
        }
        entry
    }

    fn read(&mut self, id: &str, field: Field, falls_back: bool) -> Value {
        let page = &self.site.pages[id];
        let slot = self.site.slot_for(id, field, self.code, falls_back);
        let is_agents = page.slots.get(&slot).is_some_and(|text| text.by_agent);
        self.ai_involved |= page.ai_involved || is_agents;
        self.unreviewed |= page.unreviewed.contains(&slot);
        page.words(slot).clone()
    }

    fn resolved(&mut self, field: Field, mut words: Value, depth: usize) -> Value {
        match (field, referred(field, &words)) {
            (Field::Body, _) => return self.body(words.text()).into(),
            (Field::Seo, Some(tea)) => words["tea"] = self.embedded(&tea, depth),
            (_, Some(story)) => words = self.embedded(&story, depth),
            _ => {}
        }
        words
    }

    fn embedded(&mut self, id: &str, depth: usize) -> Value {
        if depth == 0 || !self.site.exists(id, self.code, self.falls_back) {
            return address(id);
        }
        let mut inner = Reader {
            ai_involved: false,
            unreviewed: false,
            ..*self
        };
        let entry = inner.entry(id, depth - 1);
        self.ai_involved |= inner.ai_involved;
        self.unreviewed |= inner.unreviewed;
        entry
    }

    fn body(&mut self, body: &str) -> String {
        let mut pieces = Vec::new();
        for piece in Piece::all(body) {
            pieces.push(match piece {
                Piece::Token(id, name) => as_text(&self.read(id, quoted_field(name), true)),
                Piece::Link(id) => format!("[See]({})", self.site.url(id, self.code).unwrap()),
                Piece::Word(word) => word.to_owned(),
            });
        }
        pieces.join(" ")
    }
}
