//! What a search asks of an index.

use std::collections::HashSet;

use frostem::Stemmer;

use crate::segment::Field;
use crate::stems::{self, Language};
use crate::{Search, Typed, words};

const TITLE_WEIGHT: f32 = 3.0;
/// For the start of a longer word, which ranks lower than a whole one in the same field.
const START: f32 = 0.01;
const SHORTEST_START: usize = 3;
/// With these, the start of a word in a title ranks above a whole word in the text.
const START_IN_TITLE: f32 = 20.0;
const WORD_IN_TITLE: f32 = 2.0;

pub struct Query<'a> {
    pub clauses: Vec<Clause>,
    pub content_type: Option<&'a str>,
    pub takes_unlisted: bool,
}

/// Ways in which to have one part of the query.
pub struct Clause {
    /// Their scores add up, but the start of a word counts only where no earlier way has.
    pub ways: Vec<Way>,
    /// Otherwise it only adds to the score.
    pub is_required: bool,
}

pub struct Way {
    pub field: Field,
    /// Several must stand together.
    pub terms: Vec<String>,
    /// It is for the longer words that start with its one term.
    pub is_start: bool,
    /// The score is this, and `weight` times that of BM25.
    pub base: f32,
    pub weight: f32,
}

impl Way {
    fn whole(field: Field, terms: &[String], base: f32, weight: f32) -> Self {
        Self {
            field,
            terms: terms.to_vec(),
            is_start: false,
            base,
            weight,
        }
    }

    fn start(field: Field, terms: &[String], base: f32) -> Self {
        Self {
            is_start: true,
            ..Self::whole(field, terms, base, 0.0)
        }
    }
}

impl<'a> Query<'a> {
    pub fn of_search(search: &'a Search, language: Option<Language>) -> Self {
        let stemmer = language.map(Stemmer::new);
        let mut clauses = Vec::new();
        let mut seen = HashSet::new();
        for part in search.query.split_whitespace() {
            let words: Vec<String> = words::of(part).collect();
            if words.is_empty() || !seen.insert(words.clone()) {
                continue;
            }
            let mut ways = anywhere(&words, START);
            if let Some(stemmer) = &stemmer {
                ways.extend(anywhere(&stems::terms(part, stemmer), 0.0));
            }
            if let [word] = &words[..]
                && word.chars().count() >= SHORTEST_START
            {
                ways.push(Way::start(Field::Title, &words, START * TITLE_WEIGHT));
                ways.push(Way::start(Field::Body, &words, START));
            }
            clauses.push(Clause {
                ways,
                is_required: true,
            });
        }
        Self {
            clauses,
            content_type: search.content_type.as_deref(),
            takes_unlisted: false,
        }
    }

    pub fn of_typed(typed: &Typed, content_type: Option<&'a str>) -> Self {
        let mut clauses = Vec::new();
        for word in typed.words().chunks(1) {
            let ways = vec![
                Way::whole(Field::Title, word, START_IN_TITLE, WORD_IN_TITLE),
                Way::start(Field::Title, word, START_IN_TITLE),
                Way::whole(Field::Address, word, 1.0, 0.0),
                Way::start(Field::Address, word, 1.0),
                Way::whole(Field::Body, word, START, 1.0),
                Way::start(Field::Body, word, START),
            ];
            clauses.push(Clause {
                ways,
                is_required: true,
            });
        }
        if typed.words().len() > 1 {
            let together = |field| Way::whole(field, typed.words(), 0.0, TITLE_WEIGHT);
            clauses.push(Clause {
                ways: vec![together(Field::Title), together(Field::Body)],
                is_required: false,
            });
        }
        Self {
            clauses,
            content_type,
            takes_unlisted: true,
        }
    }
}

fn anywhere(terms: &[String], base: f32) -> Vec<Way> {
    vec![
        Way::whole(Field::Title, terms, base * TITLE_WEIGHT, TITLE_WEIGHT),
        Way::whole(Field::Body, terms, base, 1.0),
    ]
}
