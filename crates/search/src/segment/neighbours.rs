//! The terms that are one slip from a word.
//!
//! Sorted terms are a trie: those that start alike are a range. So this looks only at the letters
//! that do follow each start of the word, and its cost grows with the logarithm of the vocabulary.

use std::ops::Range;

use super::{Segment, Strings, TermNumber};
use crate::stems;

/// From here on come the thousands of characters that are each a word.
const FIRST_IDEOGRAPH: char = '\u{2e80}';

/// The terms whose first `depth` bytes are the same.
#[derive(Clone)]
struct Branch<'a> {
    terms: &'a Strings,
    range: Range<TermNumber>,
    depth: usize,
}

impl Segment {
    /// With a letter more, fewer or other, or with two swapped. Some may come twice.
    pub fn neighbours(&self, word: &str) -> Vec<TermNumber> {
        let mut found = Vec::new();
        let mut branch = Branch {
            terms: &self.terms,
            range: 0..self.terms.len(),
            depth: 0,
        };
        while !branch.range.is_empty() {
            let rest = &word[branch.depth..];
            let (letter, after) = first_letter(rest);
            let (next, after_next) = first_letter(after);
            for (other, child) in branch.children() {
                found.extend(child.ending_in(rest));
                if !letter.is_empty() && other != letter {
                    found.extend(child.ending_in(after));
                }
                if other == next && other != letter {
                    found.extend(child.after(letter).ending_in(after_next));
                }
            }
            if letter.is_empty() {
                break;
            }
            found.extend(branch.ending_in(after));
            branch = branch.after(letter);
        }
        found
    }
}

impl<'a> Branch<'a> {
    fn rest_of(&self, number: TermNumber) -> &'a str {
        &self.terms.get(number)[self.depth..]
    }

    fn first_from(&self, text: &str) -> TermNumber {
        let is_before = |term: &str| &term[self.depth..] < text;
        self.terms.partition_point(self.range.clone(), is_before)
    }

    fn ending_in(&self, rest: &str) -> Option<TermNumber> {
        let first = self.first_from(rest);
        (first < self.range.end && self.rest_of(first) == rest).then_some(first)
    }

    fn after(&self, letter: &str) -> Self {
        let start = self.first_from(letter);
        let goes_on = |term: &str| term[self.depth..].starts_with(letter);
        Self {
            terms: self.terms,
            range: start..self.terms.partition_point(start..self.range.end, goes_on),
            depth: self.depth + letter.len(),
        }
    }

    /// Each letter that comes next in some word, with the terms in which it does.
    fn children(&self) -> Vec<(&'a str, Self)> {
        let mut children = Vec::new();
        let mut left = self.clone();
        while !left.range.is_empty() {
            let (letter, _) = first_letter(self.rest_of(left.range.start));
            if letter.is_empty() {
                left.range.start += 1;
                continue;
            }
            if letter.starts_with(|c| c >= FIRST_IDEOGRAPH) {
                break;
            }
            let child = left.after(letter);
            left.range.start = child.range.end;
            if !letter.starts_with(|c: char| c == stems::MARK || c.is_numeric()) {
                children.push((letter, child));
            }
        }
        children
    }
}

/// And what follows it. Both are empty for an empty text.
fn first_letter(text: &str) -> (&str, &str) {
    text.split_at(text.chars().next().map_or(0, char::len_utf8))
}
