//! The runs of words that one part of a query may stand for.

use frostem::Stemmer;
use unicode_segmentation::UnicodeSegmentation;

use crate::folding::folded;
use crate::{stems, words};

const SHORTEST_START: usize = 3;
/// What French, Italian and Catalan shorten before a vowel.
const ELIDED: [&str; 23] = [
    "c", "d", "j", "l", "m", "n", "s", "t", "qu", "jusqu", "lorsqu", "puisqu", "quoiqu", "all",
    "coll", "dall", "dell", "nell", "sull", "un", "quell", "quest", "gl",
];

/// Words that must stand together.
#[derive(Clone, PartialEq)]
pub struct Spelling {
    pub words: Vec<Word>,
    /// Its last word may be the start of a longer one.
    pub is_open: bool,
}

#[derive(Clone, PartialEq)]
pub struct Word {
    pub term: String,
    pub stem: Option<String>,
}

impl Word {
    pub fn new(written: &str, stemmer: Option<&Stemmer>) -> Self {
        Self {
            term: folded(written),
            stem: stemmer.map(|stemmer| stems::term(written, stemmer)),
        }
    }

    pub fn is_number(&self) -> bool {
        self.term.starts_with(char::is_numeric)
    }
}

impl Spelling {
    /// For text with no space in it: its words, their parts, and all its letters as one word. So
    /// `orderSaved` and `order_saved` find each other. There are none if it has no word.
    pub fn all_of(text: &str, stemmer: Option<&Stemmer>) -> Vec<Self> {
        let written = words::written(without_elision(text));
        let mut parts = Vec::new();
        for word in &written {
            match words::parts(word) {
                none if none.is_empty() => parts.push(*word),
                several => parts.extend(several),
            }
        }
        let joined = written.concat();
        let mut runs = vec![written, parts];
        if !joined.contains(char::is_numeric) {
            runs.push(vec![&joined]);
        }
        let mut spellings = Vec::new();
        for (place, run) in runs.iter().enumerate() {
            if joined.is_empty() || runs[..place].contains(run) {
                continue;
            }
            let words: Vec<Word> = run.iter().map(|word| Word::new(word, stemmer)).collect();
            let is_open = words.last().is_some_and(|last| may_go_on(last, text));
            spellings.push(Self { words, is_open });
        }
        spellings
    }

    pub fn terms(&self) -> Vec<String> {
        self.words.iter().map(|word| word.term.clone()).collect()
    }

    pub fn stems(&self) -> Option<Vec<String>> {
        self.words.iter().map(|word| word.stem.clone()).collect()
    }

    pub fn is_open_at(&self, place: usize) -> bool {
        self.is_open && place + 1 == self.words.len()
    }
}

/// A short last word is measured with what it is joined to, so that `AB1` finds `AB12`, and `l'us`
/// finds `l'usine`. But `cat's` is whole, and must not find `cat sat`.
fn may_go_on(last: &Word, typed: &str) -> bool {
    let compound = typed.unicode_words().next_back().unwrap_or_default();
    let before_s = compound.strip_suffix(['s', 'S']);
    if before_s.is_some_and(|before| before.ends_with(words::is_apostrophe)) {
        return false;
    }
    [&*last.term, compound]
        .iter()
        .any(|word| word.chars().count() >= SHORTEST_START)
}

/// `l'atelier` is sought as `atelier`, and so also finds `d'atelier`.
fn without_elision(text: &str) -> &str {
    let bare = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let Some((article, rest)) = bare.split_once(words::is_apostrophe) else {
        return text;
    };
    let is_elided = ELIDED
        .iter()
        .any(|known| known.eq_ignore_ascii_case(article));
    if is_elided && folded(rest).starts_with(['a', 'e', 'i', 'o', 'u', 'y', 'h']) {
        return rest;
    }
    text
}
