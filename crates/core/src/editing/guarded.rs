//! The tokens and addresses in a text. A search for a word must not break them.

use std::ops::Range;

use crate::links::{Prose, addresses, tokens};

/// Whoever searches for one of these means an address or a token, and not a word.
const MARKS: [char; 9] = ['/', ':', '#', '@', '=', '{', '}', '[', ']'];

pub(super) struct Guarded<'a> {
    text: &'a str,
    /// In order, and apart.
    parts: Vec<Part>,
}

struct Part {
    whole: Range<usize>,
    /// Or whatever it has before its first mark, such as a file's name.
    host: Range<usize>,
}

/// Those of a search's own characters that tell what it is after.
pub(super) fn marks_among(spelled: &str) -> Vec<char> {
    let all = MARKS.into_iter().chain(['.']);
    all.filter(|mark| spelled.contains(*mark)).collect()
}

impl<'a> Guarded<'a> {
    pub fn of(text: &'a str, prose: Prose) -> Self {
        let mut all = addresses(text, prose);
        let live = tokens(text, prose)
            .into_iter()
            .filter(|token| !token.escaped);
        all.extend(live.map(|token| token.range));
        all.sort_by_key(|part| part.start);
        let mut merged: Vec<Range<usize>> = Vec::new();
        for part in all {
            match merged.last_mut() {
                Some(last) if part.start < last.end => last.end = last.end.max(part.end),
                _ => merged.push(part),
            }
        }
        let parts = merged
            .into_iter()
            .map(|whole| Part::new(text, whole))
            .collect();
        Self { text, parts }
    }

    /// Whether the match touches none of them but those that a search with these `marks` names.
    pub fn allows(&self, found: &Range<usize>, marks: &[char]) -> bool {
        let first = self
            .parts
            .partition_point(|part| part.whole.end <= found.start);
        let later = self.parts[first..].iter();
        let mut touched = later.take_while(|part| part.whole.start < found.end);
        touched.all(|part| self.is_named(part, found, marks))
    }

    fn is_named(&self, part: &Part, found: &Range<usize>, marks: &[char]) -> bool {
        let shared = part.whole.start.max(found.start)..part.whole.end.min(found.end);
        let Some(text) = self.text.get(shared.clone()) else {
            return false;
        };
        // Such as `example.com` in `https://www.example.com/a`.
        let starts_label = shared.start == part.host.start
            || text.starts_with('.')
            || self.text[..shared.start].ends_with('.');
        let ends_host = starts_label && shared.end == part.host.end;
        marks
            .iter()
            .any(|mark| text.contains(*mark) && (*mark != '.' || ends_host))
    }
}

impl Part {
    fn new(text: &str, whole: Range<usize>) -> Self {
        let written = text.get(whole.clone()).unwrap_or_default();
        let split = written.split_once("://").or(written.split_once('@'));
        let rest = split.map_or(written, |(_, rest)| rest);
        let start = whole.start + written.len() - rest.len();
        let length = rest.find(|c| MARKS.contains(&c) || c == '?');
        Self {
            host: start..start + length.unwrap_or(rest.len()),
            whole,
        }
    }
}
