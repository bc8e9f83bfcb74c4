//! Words that a person may still be typing, so that each also matches the start of a longer one.

use std::cell::LazyCell;

use fluentcms_core::entry::Entry;
use fluentcms_core::snapshot::Snapshot;
use unicode_segmentation::UnicodeSegmentation;

use crate::folding::folded;
use crate::phrase::Forms;
use crate::spelling::Spelling;
use crate::text::{self, Text};
use crate::typos::{Doubt, Vocabulary};
use crate::{snippet, words};

#[derive(Clone)]
pub struct Typed {
    pub(crate) sought: Vec<Sought>,
}

/// One word, code or identifier.
#[derive(Clone)]
pub(crate) struct Sought {
    pub spellings: Vec<Spelling>,
    doubts: Vec<Doubt>,
}

impl Typed {
    pub fn new(query: &str) -> Self {
        let mut sought = Vec::new();
        for compound in query.unicode_words() {
            let mut spellings = Spelling::all_of(compound, None);
            for spelling in &mut spellings {
                spelling.is_open = true;
            }
            if !spellings.is_empty() {
                let doubts = Vec::new();
                sought.push(Sought { spellings, doubts });
            }
        }
        Self { sought }
    }

    pub(crate) fn forgiving(&self, vocabulary: &Vocabulary) -> Option<Self> {
        let mut forgiving = self.clone();
        for sought in &mut forgiving.sought {
            sought.doubts = vocabulary.doubts(&sought.spellings);
            for doubt in &mut sought.doubts {
                doubt.spelling.is_open = false;
                sought.spellings.extend(vocabulary.guesses(doubt, None));
            }
        }
        let has_doubts = forgiving.sought.iter().any(|it| !it.doubts.is_empty());
        has_doubts.then_some(forgiving)
    }

    /// Whether each word is somewhere in the name, even inside one of its words.
    pub fn is_in_name(&self, name: &str) -> bool {
        let lower = name.is_ascii().then(|| name.to_ascii_lowercase());
        let spaced = LazyCell::new(|| {
            let words: Vec<String> = words::written(name).into_iter().map(folded).collect();
            words.join(" ")
        });
        let has = |spelling: &Spelling| match (&lower, &spelling.words[..]) {
            (Some(lower), [only]) => lower.contains(&only.term),
            _ => spaced.contains(&spelling.terms().join(" ")),
        };
        let is_in = |sought: &Sought| {
            sought.spellings.iter().any(has)
                || (!sought.doubts.is_empty() && sought.is_in(&forms_of(name)))
        };
        !self.sought.is_empty() && self.sought.iter().all(is_in)
    }

    /// Whether the entry's title, key and address have every word.
    pub fn names(&self, site: &Snapshot, entry: &Entry) -> bool {
        self.starts_words_of(&[
            &site.title(entry),
            &entry.id.key,
            &text::address(site, entry),
        ])
    }

    /// Whether an index would find the entry.
    pub fn finds(&self, site: &Snapshot, entry: &Entry) -> bool {
        let text = Text::read(site, entry);
        self.starts_words_of(&[&text.title_with(&entry.id.key), &text.address, &text.body])
    }

    /// Plain text around the first match.
    pub fn snippet(&self, site: &Snapshot, entry: &Entry) -> String {
        let body = Text::read(site, entry).body;
        let forms = forms_of(&body);
        let first_match =
            (0..forms.pieces()).find(|place| self.sought.iter().any(|it| it.is_at(&forms, *place)));
        snippet::around(&words::pieces(&body), first_match, |piece| piece.text)
    }

    /// Whether each word starts a word of these texts.
    pub fn starts_words_of(&self, texts: &[&str]) -> bool {
        let mut missing: Vec<&Sought> = self.sought.iter().collect();
        for text in texts {
            let forms = forms_of(text);
            missing.retain(|sought| !sought.is_in(&forms));
            if missing.is_empty() {
                return !self.sought.is_empty();
            }
        }
        false
    }
}

impl Sought {
    fn is_in(&self, forms: &Forms<String>) -> bool {
        (0..forms.pieces()).any(|place| self.is_at(forms, place))
    }

    fn is_at(&self, forms: &Forms<String>, place: usize) -> bool {
        let pieces = place..forms.pieces();
        let is_spelled = |spelling: &Spelling| {
            forms.begin_with(pieces.clone(), spelling.words.len(), |form, at| {
                let term = &spelling.words[at].term;
                form == term || (spelling.is_open_at(at) && form.starts_with(term))
            })
        };
        let is_meant = |doubt: &Doubt| {
            let words = &doubt.spelling.words;
            forms.begin_with(pieces.clone(), words.len(), |form, at| {
                *form == words[at].term || (at == doubt.place && doubt.may_mean(form))
            })
        };
        self.spellings.iter().any(is_spelled) || self.doubts.iter().any(is_meant)
    }
}

fn forms_of(text: &str) -> Forms<String> {
    let mut forms = Forms::default();
    for piece in words::pieces(text) {
        forms.push(words::with_parts(piece.word).map(folded));
    }
    forms
}
