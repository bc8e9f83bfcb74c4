//! The tokens and addresses in a text. A search for a word must not break them.

use std::ops::Range;

use crate::links::{Prose, addresses, tokens};

/// Whoever searches for one of these means an address or a token, and not a word.
const MARKS: [char; 7] = ['/', ':', '#', '@', '=', '{', '}'];

pub(super) struct Guarded<'a> {
    text: &'a str,
    /// In order, and apart.
    parts: Vec<Range<usize>>,
}

impl<'a> Guarded<'a> {
    pub fn of(text: &'a str, prose: Prose) -> Self {
        let mut all = addresses(text, prose);
        let live = tokens(text, prose)
            .into_iter()
            .filter(|token| !token.escaped);
        all.extend(live.map(|token| token.range));
        all.sort_by_key(|part| part.start);
        let mut parts: Vec<Range<usize>> = Vec::new();
        for part in all {
            match parts.last_mut() {
                Some(last) if part.start < last.end => last.end = last.end.max(part.end),
                _ => parts.push(part),
            }
        }
        Self { text, parts }
    }

    /// Whether the match touches none of them but those that the search names. `spelled` has the
    /// characters that the search spells out.
    pub fn allows(&self, found: &Range<usize>, spelled: &str) -> bool {
        let first = self.parts.partition_point(|part| part.end <= found.start);
        let later = self.parts[first..].iter();
        let mut touched = later.take_while(|part| part.start < found.end);
        touched.all(|part| self.is_named(part, found, spelled))
    }

    fn is_named(&self, part: &Range<usize>, found: &Range<usize>, spelled: &str) -> bool {
        let shared = part.start.max(found.start)..part.end.min(found.end);
        let Some(text) = self.text.get(shared.clone()) else {
            return false;
        };
        let has_both = |mark: char| text.contains(mark) && spelled.contains(mark);
        MARKS.into_iter().any(has_both) || (has_both('.') && self.ends_host(part, &shared))
    }

    /// Such as `example.com` in `https://www.example.com/a`.
    fn ends_host(&self, part: &Range<usize>, shared: &Range<usize>) -> bool {
        let before = self.text.get(part.start..shared.start).unwrap_or_default();
        let after = self.text.get(shared.end..part.end).unwrap_or_default();
        let host_so_far = before.split_once("://").or(before.split_once('@'));
        let host_so_far = host_so_far.map_or(before, |(_, host)| host);
        let starts_label = host_so_far.is_empty() || host_so_far.ends_with('.');
        starts_label
            && !host_so_far.contains(MARKS)
            && (after.is_empty() || after.starts_with(['/', ':', '?', '#']))
    }
}
