//! Finds any of many phrases, as whole words, in one pass over a text.

use std::collections::HashMap;
use std::ops::Range;

use super::letters::{Letter, is_word_edge, letters, source_of};
use crate::links::Prose;

pub(super) const PHRASE_CHARACTERS: usize = 200;
const EMPHASIS: [char; 3] = ['*', '_', '~'];
/// How many spaces and emphasis marks may part two words. A run of white space counts as one.
const GAP: usize = 16;

/// A trie whose root is node 0.
pub(super) struct Phrases<T> {
    edges: HashMap<(usize, char), usize>,
    ends: HashMap<usize, T>,
    /// A bit for the first character of each phrase, which rules out most places at once.
    firsts: u128,
}

/// The form in which phrases that read alike are equal.
pub(super) fn folded(phrase: &str) -> String {
    let letters = letters(phrase, Prose::Plain);
    let folded: String = letters.iter().map(|letter| letter.c).collect();
    folded.trim().to_owned()
}

impl<T> Phrases<T> {
    pub fn new() -> Self {
        Self {
            edges: HashMap::new(),
            ends: HashMap::new(),
            firsts: 0,
        }
    }

    /// Gives false for a phrase that is blank or too long. Of phrases that read alike, the first
    /// counts.
    pub fn add(&mut self, phrase: &str, meaning: T) -> bool {
        if phrase.chars().nth(PHRASE_CHARACTERS).is_some() {
            return false;
        }
        let phrase = folded(phrase);
        let Some(first) = phrase.chars().next() else {
            return false;
        };
        self.firsts |= bit(first);
        let mut node = 0;
        for c in phrase.chars() {
            let fresh = self.edges.len() + 1;
            node = *self.edges.entry((node, c)).or_insert(fresh);
        }
        self.ends.entry(node).or_insert(meaning);
        true
    }

    /// The longest phrase at each place, as it stands in `source`, from which `letters` were
    /// read.
    pub fn find<'a>(
        &'a self,
        source: &'a str,
        letters: &'a [Letter],
    ) -> impl Iterator<Item = (&'a str, &'a T)> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let (range, meaning) = self.first_from(letters, next)?;
            next = range.end;
            let found = with_paired_emphasis(source, source_of(&letters[range]));
            Some((found, meaning))
        })
    }

    fn first_from(&self, letters: &[Letter], from: usize) -> Option<(Range<usize>, &T)> {
        for (start, letter) in letters.iter().enumerate().skip(from) {
            if self.firsts & bit(letter.c) != 0
                && is_word_edge(letters, start)
                && let Some((end, meaning)) = self.longest_at(letters, start)
            {
                return Some((start..end, meaning));
            }
        }
        None
    }

    fn longest_at(&self, letters: &[Letter], start: usize) -> Option<(usize, &T)> {
        let first = *self.edges.get(&(0, letters.get(start)?.c))?;
        let mut pending = vec![(first, start + 1)];
        let mut longest: Option<(usize, &T)> = None;
        while let Some((node, index)) = pending.pop() {
            if let Some(meaning) = self.ends.get(&node)
                && is_word_edge(letters, index)
                && longest.is_none_or(|(end, _)| end < index)
            {
                longest = Some((index, meaning));
            }
            let Some(letter) = letters.get(index) else {
                continue;
            };
            if let Some(&next) = self.edges.get(&(node, letter.c)) {
                pending.push((next, index + 1));
            }
            let gap = letters[index..]
                .iter()
                .take(GAP)
                .take_while(|letter| letter.c == ' ' || EMPHASIS.contains(&letter.c))
                .count();
            let is_plain_space = gap == 1 && letter.c == ' ';
            if (gap > 0 || letter.follows_gap)
                && !is_plain_space
                && let Some(&next) = self.edges.get(&(node, ' '))
            {
                pending.push((next, index + gap));
            }
        }
        longest
    }
}

fn bit(c: char) -> u128 {
    1 << (u32::from(c) % 128)
}

/// Takes in the partner of an emphasis mark inside the range, so that replacing the text leaves no
/// stray one.
fn with_paired_emphasis(source: &str, mut range: Range<usize>) -> &str {
    for mark in EMPHASIS {
        let Some(found) = source.get(range.clone()) else {
            return "";
        };
        let runs = found
            .as_bytes()
            .chunk_by(|a, b| a == b)
            .filter(|run| run.first() == Some(&(mark as u8)))
            .count();
        if runs % 2 == 0 {
            continue;
        }
        let after = run_length(source[range.end..].chars(), mark);
        if after > 0 {
            range.end += after;
        } else {
            range.start -= run_length(source[..range.start].chars().rev(), mark);
        }
    }
    &source[range]
}

/// Emphasis takes three marks at most.
fn run_length(text: impl Iterator<Item = char>, mark: char) -> usize {
    text.take(3).take_while(|c| *c == mark).count()
}
