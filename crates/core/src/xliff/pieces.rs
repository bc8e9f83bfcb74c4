//! A text as words and placeholders, which stand for its tokens and addresses.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::Range;

use super::id::digest;
use crate::fault::clip;
use crate::links::{Prose, marks};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Piece {
    Words(String),
    /// Which of the source's, counted from 0.
    Placeholder(usize),
    /// Markup that the source does not have, as a message quotes it.
    Foreign(String),
}

/// A source, with what must not change in it.
pub(super) struct Protected<'a> {
    text: &'a str,
    prose: Option<Prose>,
    /// Where each placeholder is, and what it means.
    marks: Vec<(Range<usize>, String)>,
}

impl<'a> Protected<'a> {
    pub fn new(text: &'a str, prose: Option<Prose>) -> Self {
        let found = prose.map(|prose| marks(text, prose)).unwrap_or_default();
        let marks = found.into_iter().map(|mark| (mark.range, mark.meaning));
        Self {
            text,
            prose,
            marks: marks.collect(),
        }
    }

    /// What each placeholder stands for.
    pub fn data(&self) -> Vec<&'a str> {
        let ranges = self.marks.iter().map(|(range, _)| range.clone());
        ranges.map(|range| &self.text[range]).collect()
    }

    pub fn pieces(&self) -> Vec<Piece> {
        self.numbered(0..self.marks.len())
    }

    fn numbered(&self, numbers: impl IntoIterator<Item = usize>) -> Vec<Piece> {
        let mut pieces = Vec::new();
        let mut done = 0;
        for ((range, _), number) in self.marks.iter().zip(numbers) {
            push_words(&mut pieces, &self.text[done..range.start]);
            pieces.push(Piece::Placeholder(number));
            done = range.end;
        }
        push_words(&mut pieces, &self.text[done..]);
        pieces
    }

    /// A translation as a target, if it has just this source's placeholders. Strict tools refuse a
    /// whole file for one target that has others.
    pub fn target_from(&self, translation: &str) -> Option<Vec<Piece>> {
        let translation = Protected::new(translation, self.prose);
        if translation.marks.len() != self.marks.len() {
            return None;
        }
        let mut unused: HashMap<&str, VecDeque<usize>> = HashMap::new();
        for (number, (_, meaning)) in self.marks.iter().enumerate() {
            unused.entry(meaning).or_default().push_back(number);
        }
        let mut numbers = Vec::new();
        for (_, meaning) in &translation.marks {
            numbers.push(unused.get_mut(meaning.as_str())?.pop_front()?);
        }
        Some(translation.numbered(numbers))
    }

    /// The text of a target. An `Err` says what to change.
    pub fn text_of(&self, target: &[Piece]) -> Result<String, String> {
        let data = self.data();
        let mut text = String::new();
        let mut placed = Vec::new();
        let mut is_used = vec![false; data.len()];
        for piece in target {
            match piece {
                Piece::Words(words) => text += words,
                Piece::Placeholder(number) => {
                    let Some(datum) = data.get(*number) else {
                        return Err(foreign("a placeholder"));
                    };
                    placed.push(text.len()..text.len() + datum.len());
                    text += datum;
                    is_used[*number] = true;
                }
                Piece::Foreign(markup) => return Err(foreign(markup)),
            }
            // Copies of a long address could otherwise take far more room than the file does.
            if text.len() > crate::limits::ITEM_BYTES {
                return Err("The target is over 1 MB. Shorten it.".to_owned());
            }
        }
        if let Some(number) = is_used.iter().position(|is_used| !is_used) {
            return Err(format!(
                "The target lacks placeholder {}, which stands for `{}`. Copy that tag from the \
                 source; typing its text is not enough.",
                number + 1,
                clip(data[number], 200)
            ));
        }
        self.check_marks(&text, &placed)?;
        Ok(text)
    }

    /// The text's tokens and addresses must be just where its placeholders were put.
    fn check_marks(&self, text: &str, placed: &[Range<usize>]) -> Result<(), String> {
        let found = Protected::new(text, self.prose).marks;
        let expected: HashSet<&Range<usize>> = placed.iter().collect();
        if let Some((range, _)) = found.iter().find(|(range, _)| !expected.contains(range)) {
            let touches = |own: &Range<usize>| own.start < range.end && range.start < own.end;
            let typed = clip(&text[range.clone()], 200);
            return Err(match placed.iter().find(|own| touches(own)) {
                Some(own) => format!(
                    "The text beside a placeholder turns `{}` into `{typed}`. Remove that text, \
                     or put a space between them.",
                    clip(&text[own.clone()], 200)
                ),
                None => format!(
                    "The target has the token or address `{typed}` typed into it. Remove it: only \
                     the source's placeholders may stand for those."
                ),
            });
        }
        let found: HashSet<&Range<usize>> = found.iter().map(|(range, _)| range).collect();
        match placed.iter().find(|own| !found.contains(own)) {
            Some(own) => Err(format!(
                "`{}` is no longer a token or an address where it stands. Give its placeholder \
                 the punctuation that it has in the source, such as `[text](…)`, and keep it out \
                 of code.",
                clip(&text[own.clone()], 200)
            )),
            None => Ok(()),
        }
    }
}

fn foreign(markup: &str) -> String {
    format!("The target has {markup}, which its source does not. Remove that tag.")
}

/// Keeps neighbouring words in one piece, so that equal texts are equal however they were cut.
pub(super) fn push_words(pieces: &mut Vec<Piece>, words: &str) {
    match pieces.last_mut() {
        Some(Piece::Words(last)) => *last += words,
        _ if words.is_empty() => {}
        _ => pieces.push(Piece::Words(words.to_owned())),
    }
}

pub(super) fn has_words(pieces: &[Piece]) -> bool {
    let is_words = |piece: &Piece| matches!(piece, Piece::Words(words) if !words.trim().is_empty());
    pieces.iter().any(is_words)
}

pub(super) fn pieces_digest(pieces: &[Piece]) -> String {
    let mut spelled = String::new();
    for piece in pieces {
        match piece {
            Piece::Words(words) => spelled += &format!("{}:{words}", words.len()),
            Piece::Placeholder(number) => spelled += &format!("{number};"),
            Piece::Foreign(_) => spelled.push('?'),
        }
    }
    digest(&spelled)
}
