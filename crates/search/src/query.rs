//! What a search asks of an index.

use crate::Typed;
use crate::segment::Field;
use crate::spelling::Spelling;

const TITLE_WEIGHT: f32 = 3.0;
/// For the start of a longer word, which ranks lower than a whole one in the same field.
const START: f32 = 0.01;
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
    /// It is for the longer words that start with its last term.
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
    /// An entry must have one spelling of each part.
    pub fn of_search(parts: &[Vec<Spelling>], content_type: Option<&'a str>) -> Self {
        let mut clauses = Vec::new();
        for spellings in parts {
            let mut ways = Vec::new();
            for spelling in spellings {
                ways.extend(anywhere(&spelling.terms(), START));
                if let Some(stems) = spelling.stems() {
                    ways.extend(anywhere(&stems, 0.0));
                }
            }
            for (field, base) in [(Field::Title, START * TITLE_WEIGHT), (Field::Body, START)] {
                ways.extend(starts(spellings, field, base));
            }
            clauses.push(Clause {
                ways,
                is_required: true,
            });
        }
        Self {
            clauses,
            content_type,
            takes_unlisted: false,
        }
    }

    pub fn of_typed(typed: &Typed, content_type: Option<&'a str>) -> Self {
        let mut clauses = Vec::new();
        for sought in &typed.sought {
            let mut ways = Vec::new();
            for (field, base, weight) in [
                (Field::Title, START_IN_TITLE, WORD_IN_TITLE),
                (Field::Address, 1.0, 0.0),
                (Field::Body, START, 1.0),
            ] {
                for spelling in &sought.spellings {
                    ways.push(Way::whole(field, &spelling.terms(), base, weight));
                }
                ways.extend(starts(&sought.spellings, field, base));
            }
            clauses.push(Clause {
                ways,
                is_required: true,
            });
        }
        if typed.sought.len() > 1 {
            let as_typed = typed.sought.iter().filter_map(|it| it.spellings.first());
            let terms: Vec<String> = as_typed.flat_map(Spelling::terms).collect();
            let together = |field| Way::whole(field, &terms, 0.0, TITLE_WEIGHT);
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

fn starts(spellings: &[Spelling], field: Field, base: f32) -> impl Iterator<Item = Way> {
    let open = spellings.iter().filter(|spelling| spelling.is_open);
    open.map(move |spelling| Way::start(field, &spelling.terms(), base))
}

fn anywhere(terms: &[String], base: f32) -> Vec<Way> {
    vec![
        Way::whole(Field::Title, terms, base * TITLE_WEIGHT, TITLE_WEIGHT),
        Way::whole(Field::Body, terms, base, 1.0),
    ]
}
