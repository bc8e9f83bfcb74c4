//! Finding and replacing in the stored text of entries, at any depth.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use serde::Serialize;
use serde_json::{Map, Value};

use super::guarded::{Guarded, marks_among};
use super::matcher::Matcher;
use super::spell_out_empties;
use crate::entry::Entry;
use crate::fault::{child_path, clip, suggest, top_field};
use crate::links::Prose;
use crate::schema::{ContentType, Field, Shape};
use crate::{Code, Fault, limits};

/// Characters shown on each side of a match.
const CONTEXT: usize = 30;
const SPELLINGS_COUNTED: usize = 1_000;

#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct TextSearch {
    pub find: String,
    pub regex: bool,
    pub match_case: bool,
    pub whole_word: bool,
    /// Names, with dots for what lies inside. With none, every text is searched.
    pub fields: Vec<String>,
}

/// One match.
pub struct Occurrence<'a> {
    pub path: &'a str,
    text: &'a str,
    range: Range<usize>,
}

impl Occurrence<'_> {
    /// The words before it, itself, and the words after it.
    pub fn context(&self) -> [String; 3] {
        let before = &self.text[..self.range.start];
        let before = match before.char_indices().rev().nth(CONTEXT) {
            Some((cut, c)) => format!("…{}", &before[cut + c.len_utf8()..]),
            None => before.to_owned(),
        };
        let found = clip(&self.text[self.range.clone()], 200);
        [before, found, clip(&self.text[self.range.end..], CONTEXT)]
    }
}

pub struct Finder {
    matcher: Matcher,
    marks: Vec<char>,
    fields: BTreeSet<String>,
    total: usize,
    skipped: usize,
    spellings: HashMap<String, usize>,
}

/// One `text` or `markdown` value.
struct Text<'a> {
    path: String,
    prose: Prose,
    text: &'a str,
}

impl Finder {
    /// `types` are those whose entries it will be given.
    pub fn new(search: &TextSearch, types: &[&ContentType]) -> Result<Self, Fault> {
        let (matcher, spelled) = Matcher::new(search)?;
        let mut known = BTreeSet::new();
        for content_type in types {
            add_text_names(&content_type.fields, "", &mut known);
        }
        if let Some(name) = search.fields.iter().find(|name| !known.contains(*name)) {
            let advice = suggest(name, known.iter().map(String::as_str));
            let message = format!("There is no text in a field `{}`. {advice}", clip(name, 80));
            return Err(Fault::of(Code::FieldUnknown, message).at("fields"));
        }
        Ok(Self {
            matcher,
            marks: marks_among(&spelled),
            fields: search.fields.iter().cloned().collect(),
            total: 0,
            skipped: 0,
            spellings: HashMap::new(),
        })
    }

    pub fn search(
        &mut self,
        entry: &Entry,
        visit: &mut dyn FnMut(Occurrence),
    ) -> Result<(), Fault> {
        for text in self.texts(entry) {
            for range in self.matches(&text)? {
                visit(Occurrence {
                    path: &text.path,
                    text: text.text,
                    range,
                });
            }
        }
        Ok(())
    }

    /// How many matches there have been so far.
    pub fn total(&self) -> usize {
        self.total
    }

    /// How many more lay in tokens and addresses that the search does not name.
    pub fn skipped(&self) -> usize {
        self.skipped
    }

    /// The commonest of the texts matched so far, each with its count.
    pub fn spellings(&self, limit: usize) -> Vec<(String, usize)> {
        let mut spellings: Vec<_> = self.spellings.clone().into_iter().collect();
        spellings.sort_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(&b.0)));
        spellings.truncate(limit);
        spellings
    }

    fn matches(&mut self, text: &Text) -> Result<Vec<Range<usize>>, Fault> {
        let mut found = self.matcher.find(text.text)?;
        if found.is_empty() {
            return Ok(found);
        }
        let guarded = Guarded::of(text.text, text.prose);
        let all = found.len();
        found.retain(|range| guarded.allows(range, &self.marks));
        self.total += found.len();
        self.skipped += all - found.len();
        for range in &found {
            let spelling = clip(&text.text[range.clone()], 60);
            if self.spellings.len() < SPELLINGS_COUNTED || self.spellings.contains_key(&spelling) {
                *self.spellings.entry(spelling).or_default() += 1;
            }
        }
        Ok(found)
    }

    fn texts<'a>(&self, entry: &'a Entry) -> Vec<Text<'a>> {
        let mut texts = Vec::new();
        for top in &entry.content_type.fields {
            // A shared text is the base locale's to change.
            let is_own = entry.tag().is_none() || top.is_localized();
            let Some(value) = entry.values.get(&top.name).filter(|_| is_own) else {
                continue;
            };
            top.walk(value, &top.name, &mut |field, value, path| {
                if let Some(prose) = field.leaf().and_then(|leaf| leaf.prose())
                    && let Some(text) = value.as_str()
                    && self.is_chosen(path)
                {
                    let path = path.to_owned();
                    texts.push(Text { path, prose, text });
                }
                true
            });
        }
        texts
    }

    fn is_chosen(&self, path: &str) -> bool {
        if self.fields.is_empty() {
            return true;
        }
        let mut name = String::new();
        for step in path.split('.') {
            name = child_path(&name, top_field(step));
            if self.fields.contains(&name) {
                return true;
            }
        }
        false
    }
}

/// The dotted names of the fields that hold text, at any depth. Says whether there are any.
fn add_text_names(fields: &[Field], parent: &str, names: &mut BTreeSet<String>) -> bool {
    let mut has_text = false;
    for field in fields {
        let name = child_path(parent, &field.name);
        let mut holds_text = false;
        match &field.innermost().shape {
            Shape::Leaf(leaf) => holds_text = leaf.prose().is_some(),
            Shape::Blocks(kinds) => {
                for kind in kinds {
                    holds_text |= add_text_names(kind.children(), &name, names);
                }
            }
            _ => holds_text = add_text_names(field.children(), &name, names),
        }
        if holds_text {
            names.insert(name);
        }
        has_text |= holds_text;
    }
    has_text
}

pub struct Replacer {
    finder: Finder,
    replacement: String,
}

impl Replacer {
    pub fn new(finder: Finder, replacement: &str) -> Result<Self, Fault> {
        if replacement.len() > limits::ITEM_BYTES {
            return Err(too_long().at("replace"));
        }
        finder.matcher.check_replacement(replacement)?;
        Ok(Self {
            finder,
            replacement: replacement.to_owned(),
        })
    }

    pub fn finder(&self) -> &Finder {
        &self.finder
    }

    /// The top-level fields that change, each whole, as a client would write them.
    pub fn values(&mut self, entry: &Entry) -> Result<Map<String, Value>, Fault> {
        let mut values = Value::Object(Map::new());
        let mut room = limits::ITEM_BYTES;
        for text in self.finder.texts(entry) {
            let Some(new) = self.replaced(&text, room)? else {
                continue;
            };
            room = room.saturating_sub(new.len());
            let name = top_field(&text.path);
            if values.get(name).is_none()
                && let Some(field) = entry.content_type.field(name)
                && let Some(value) = entry.values.get(name)
            {
                values[name] = value.clone();
                spell_out_empties(field, &mut values[name]);
            }
            let pointer = format!("/{}", text.path.replace(['.', '['], "/").replace(']', ""));
            if let Some(place) = values.pointer_mut(&pointer) {
                *place = new.into();
            }
        }
        match values {
            Value::Object(values) => Ok(values),
            _ => Ok(Map::new()),
        }
    }

    /// `None` if the text stays as it is.
    fn replaced(&mut self, text: &Text, room: usize) -> Result<Option<String>, Fault> {
        let old = text.text;
        let matches = self.finder.matches(text)?;
        if matches.is_empty() {
            return Ok(None);
        }
        let mut new = String::with_capacity(old.len());
        let mut done = 0;
        for range in matches {
            new += &old[done..range.start];
            let matcher = &mut self.finder.matcher;
            matcher.push_replacement(old, range.start, &self.replacement, &mut new)?;
            if new.len() > room {
                return Err(too_long().at(&text.path));
            }
            done = range.end;
        }
        new += &old[done..];
        Ok((new != old).then_some(new))
    }
}

fn too_long() -> Fault {
    let message = "An entry may take 1 MB at most. Replace with less.";
    Fault::of(Code::LimitExceeded, message)
}
