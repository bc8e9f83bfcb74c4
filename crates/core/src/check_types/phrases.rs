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
    letters(phrase, Prose::Plain)
        .iter()
        .map(|letter| letter.c)
        .collect::<String>()
        .trim()
        .to_owned()
}

impl<T> Phrases<T> {
    pub fn new() -> Self {
        Self {
            edges: HashMap::new(),
            ends: HashMap::new(),
            firsts: 0,
        }
    }

    /// Gives false for a phrase that is blank or too long. Of phrases that read alike, the first counts.
    pub fn add(&mut self, phrase: &str, meaning: T) -> bool {
        let phrase = if phrase.chars().nth(PHRASE_CHARACTERS).is_none() {
            folded(phrase)
        } else {
            String::new()
        };
        if phrase.is_empty() {
            return false;
        }
        self.firsts |= phrase.chars().next().map_or(0, bit);
        let end = phrase.chars().fold(0, |node, c| {
            let fresh = self.edges.len() + 1;
            *self.edges.entry((node, c)).or_insert(fresh)
        });
        self.ends.entry(end).or_insert(meaning);
        true
    }

    /// The longest phrase at each place, as it stands in `source`, from which `letters` were read.
    pub fn find<'a>(
        &'a self,
        source: &'a str,
        letters: &'a [Letter],
    ) -> impl Iterator<Item = (&'a str, &'a T)> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let mut starts = (next..letters.len()).filter(|start| {
                self.firsts & bit(letters[*start].c) != 0 && is_word_edge(letters, *start)
            });
            let (start, (end, meaning)) =
                starts.find_map(|start| Some((start, self.longest_at(letters, start)?)))?;
            next = end;
            Some((
                with_paired_emphasis(source, source_of(&letters[start..end])),
                meaning,
            ))
        })
    }

    fn longest_at(&self, letters: &[Letter], start: usize) -> Option<(usize, &T)> {
        let mut pending = vec![(*self.edges.get(&(0, letters.get(start)?.c))?, start + 1)];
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
            pending.extend(
                self.edges
                    .get(&(node, letter.c))
                    .map(|next| (*next, index + 1)),
            );
            let gap = letters[index..]
                .iter()
                .take(GAP)
                .take_while(|each| each.c == ' ' || EMPHASIS.contains(&each.c))
                .count();
            let is_plain_space = gap == 1 && letter.c == ' ';
            if (gap > 0 || letter.follows_gap) && !is_plain_space {
                pending.extend(
                    self.edges
                        .get(&(node, ' '))
                        .map(|next| (*next, index + gap)),
                );
            }
        }
        longest
    }
}

fn bit(c: char) -> u128 {
    1 << (u32::from(c) % 128)
}

/// Takes in the partner of an emphasis mark inside the range, so that replacing the text leaves no stray one.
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
        if runs % 2 == 1 {
            match source[range.end..]
                .chars()
                .take(3)
                .take_while(|c| *c == mark)
                .count()
            {
                0 => {
                    range.start -= source[..range.start]
                        .chars()
                        .rev()
                        .take(3)
                        .take_while(|c| *c == mark)
                        .count()
                }
                after => range.end += after,
            }
        }
    }
    &source[range]
}
