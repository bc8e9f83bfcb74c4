//! Takes a word that no entry has for the words that are one slip from it.
//!
//! A word that some entry has is never corrected, so a guess cannot stand beside an exact match.
//! Only the entries that the reader could find count, and not what else a segment has held.

use std::collections::BTreeSet;
use std::ops::Range;

use fluentcms_core::interrupt::checkpoint;
use frostem::Stemmer;

use crate::index::{Index, Part};
use crate::segment::{FIELDS, Field, TermNumber};
use crate::spelling::{Spelling, Word};

/// A shorter word is one letter from too many others.
const SHORTEST_MISTYPED: usize = 5;
/// For two words that are typed as one, such as `wifi`.
const SHORTEST_JOINED: usize = 4;
const MOST_GUESSES: usize = 20;

/// The words of the entries that one kind of reader can find.
pub struct Vocabulary<'a> {
    index: &'a Index,
    fields: &'static [Field],
    takes_unlisted: bool,
}

/// A spelling, and the place in it of the one word that no entry has.
#[derive(Clone)]
pub struct Doubt {
    pub spelling: Spelling,
    pub place: usize,
}

impl<'a> Vocabulary<'a> {
    pub fn of_search(index: &'a Index) -> Self {
        Self {
            index,
            fields: &[Field::Title, Field::Body],
            takes_unlisted: false,
        }
    }

    pub fn of_typed(index: &'a Index) -> Self {
        Self {
            index,
            fields: &FIELDS,
            takes_unlisted: true,
        }
    }

    /// Of the spellings of one part of a query. There are none if any of them might be found.
    pub fn doubts(&self, spellings: &[Spelling]) -> Vec<Doubt> {
        let mut doubts = Vec::new();
        for spelling in spellings {
            // A code that differs by a letter is another code.
            if spelling.words.iter().any(Word::is_number) {
                return Vec::new();
            }
            let places = 0..spelling.words.len();
            let mut unknown = places.filter(|place| !self.knows(spelling, *place));
            let Some(place) = unknown.next() else {
                return Vec::new();
            };
            let letters = spelling.words[place].term.chars().count();
            if letters >= SHORTEST_JOINED && unknown.next().is_none() {
                let spelling = spelling.clone();
                doubts.push(Doubt { spelling, place });
            }
        }
        doubts
    }

    /// The spellings that may have been meant.
    pub fn guesses(&self, doubt: &Doubt, stemmer: Option<&Stemmer>) -> Vec<Spelling> {
        let term = doubt.term();
        let near = self.neighbours(term);
        let mut runs: Vec<Vec<&str>> = near.iter().map(|word| vec![*word]).collect();
        for (middle, _) in term.char_indices().skip(1) {
            let (first, second) = term.split_at(middle);
            if self.has(first, false) && self.has(second, false) {
                runs.push(vec![first, second]);
            }
        }
        let mut guesses = Vec::new();
        for run in runs.into_iter().take(MOST_GUESSES) {
            let mut guess = doubt.spelling.clone();
            guess.is_open &= run.len() == 1;
            let words = run.iter().map(|word| Word::new(word, stemmer));
            guess.words.splice(doubt.place..=doubt.place, words);
            guesses.push(guess);
        }
        guesses
    }

    fn neighbours(&self, term: &str) -> BTreeSet<&'a str> {
        let mut near = BTreeSet::new();
        if term.chars().count() < SHORTEST_MISTYPED {
            return near;
        }
        for part in &self.index.parts {
            checkpoint();
            for number in part.segment.neighbours(term) {
                if self.is_in(part, number..number + 1) {
                    near.insert(part.segment.term(number));
                }
            }
        }
        near
    }

    fn knows(&self, spelling: &Spelling, place: usize) -> bool {
        let word = &spelling.words[place];
        self.has(&word.term, spelling.is_open_at(place))
            || word.stem.as_ref().is_some_and(|stem| self.has(stem, false))
    }

    fn has(&self, term: &str, or_longer: bool) -> bool {
        self.index.parts.iter().any(|part| {
            let (itself, longer) = part.segment.terms_from(term);
            self.is_in(part, itself) || (or_longer && self.is_in(part, longer))
        })
    }

    fn is_in(&self, part: &Part, terms: Range<TermNumber>) -> bool {
        let fields = self.fields.iter();
        let mut docs = fields.flat_map(|field| part.segment.postings(*field, &terms).docs);
        docs.any(|doc| {
            (self.takes_unlisted || part.segment.are_listed[usize::from(*doc)])
                && !part.removed.contains(doc)
        })
    }
}

impl Doubt {
    fn term(&self) -> &str {
        &self.spelling.words[self.place].term
    }

    /// For a text that is in no index: whether this word of it may be the one that was meant.
    pub fn may_mean(&self, word: &str) -> bool {
        let term = self.term();
        term.len().abs_diff(word.len()) <= size_of::<char>()
            && term.chars().count() >= SHORTEST_MISTYPED
            && strsim::osa_distance(term, word) == 1
    }
}
