//! A query in the terms of one segment, weighed by the statistics of the whole index.

use std::collections::HashMap;
use std::ops::Range;

use crate::index::{Index, Part};
use crate::query::{Query, Way};
use crate::segment::{Field, Postings, TermNumber};

/// The constants of BM25: how soon repeats stop counting, and how much a text's length matters.
const SATURATION: f32 = 1.2;
const BY_LENGTH: f32 = 0.75;

pub struct Plan<'a> {
    pub part: &'a Part,
    /// The required ones come first, and of those the rarest.
    pub stages: Vec<Stage<'a>>,
    /// The phrases around which a snippet is cut.
    pub marked: Vec<Vec<Range<TermNumber>>>,
}

/// A clause.
pub struct Stage<'a> {
    pub lookups: Vec<Lookup<'a>>,
    pub is_required: bool,
}

/// A way.
pub struct Lookup<'a> {
    pub way: &'a Way,
    pub phrase: Vec<Range<TermNumber>>,
    /// Of the rarest word in the phrase.
    pub postings: Postings<'a>,
    pub formula: Formula,
}

#[derive(Clone, Copy)]
pub struct Formula {
    base: f32,
    most: f32,
    per_word: f32,
}

impl Formula {
    pub fn score(self, count: u8, length: u32) -> f32 {
        let count = f32::from(count);
        let damping = SATURATION * (1.0 - BY_LENGTH) + self.per_word * length as f32;
        self.base + self.most * count / (count + damping)
    }
}

/// For each term of the query: the term itself in one segment, and the longer ones.
type Terms<'a> = HashMap<&'a str, (Range<TermNumber>, Range<TermNumber>)>;

impl<'a> Plan<'a> {
    /// Leaves out the parts in which nothing can match.
    pub fn for_each_part(index: &'a Index, query: &'a Query<'a>) -> Vec<Self> {
        let ways = || query.clauses.iter().flat_map(|clause| &clause.ways);
        let mut parts = Vec::new();
        for part in &index.parts {
            let mut terms = Terms::new();
            for term in ways().flat_map(|way| &way.terms) {
                let found = terms.entry(term);
                found.or_insert_with(|| part.segment.terms_from(term));
            }
            parts.push((part, terms));
        }
        let formulas: Vec<Formula> = ways().map(|way| formula(way, &parts)).collect();
        let plans = parts.iter();
        plans
            .filter_map(|(part, terms)| Self::new(part, terms, query, &formulas))
            .collect()
    }

    fn new(part: &'a Part, terms: &Terms, query: &'a Query, formulas: &[Formula]) -> Option<Self> {
        let mut formulas = formulas.iter();
        let mut stages = Vec::new();
        let mut marked = Vec::new();
        for clause in &query.clauses {
            let mut lookups = Vec::new();
            for (way, formula) in clause.ways.iter().zip(&mut formulas) {
                let lookup = Lookup::new(part, terms, way, *formula)?;
                if !lookup.postings.docs.is_empty() {
                    lookups.push(lookup);
                }
            }
            if lookups.is_empty() && clause.is_required {
                return None;
            }
            let in_body = lookups.iter().filter(|it| it.way.field == Field::Body);
            marked.extend(in_body.map(|lookup| lookup.phrase.clone()));
            stages.push(Stage {
                lookups,
                is_required: clause.is_required,
            });
        }
        stages.sort_by_key(|stage| (!stage.is_required, stage.postings()));
        stages.first()?;
        Some(Self {
            part,
            stages,
            marked,
        })
    }

    pub fn most_steps(&self) -> usize {
        let segment = &self.part.segment;
        let most_candidates = self.stages.first().map_or(0, Stage::postings);
        let mut steps = 0_usize;
        for lookup in self.stages.iter().flat_map(|stage| &stage.lookups) {
            let postings = lookup.postings.docs.len();
            steps = steps.saturating_add(postings);
            if lookup.phrase.len() > 1 {
                let texts = postings.min(most_candidates);
                let words = texts.saturating_mul(segment.longest(lookup.way.field));
                steps = steps.saturating_add(words);
            }
        }
        steps
    }
}

impl Stage<'_> {
    pub fn postings(&self) -> usize {
        self.lookups.iter().map(|it| it.postings.docs.len()).sum()
    }
}

impl<'a> Lookup<'a> {
    fn new(part: &'a Part, terms: &Terms, way: &'a Way, formula: Formula) -> Option<Self> {
        let mut phrase = Vec::new();
        for (place, term) in way.terms.iter().enumerate() {
            let (itself, longer) = terms.get(term.as_str())?;
            let is_start = way.is_start && place + 1 == way.terms.len();
            phrase.push(if is_start { longer } else { itself }.clone());
        }
        let each = phrase.iter().map(|it| part.segment.postings(way.field, it));
        Some(Self {
            postings: each.min_by_key(|postings| postings.docs.len())?,
            way,
            phrase,
            formula,
        })
    }
}

fn formula(way: &Way, parts: &[(&Part, Terms)]) -> Formula {
    let mut docs = 0;
    let mut words = 0_usize;
    for (part, _) in parts {
        docs += part.len();
        words += part.words[way.field as usize];
    }
    let mut rarity = 0.0;
    for term in way.terms.iter().filter(|_| way.weight > 0.0) {
        let each = parts.iter();
        let holders: usize = each
            .map(|(part, terms)| holders(part, terms, way, term))
            .sum();
        let others = docs.saturating_sub(holders);
        rarity += ((others as f32 + 0.5) / (holders as f32 + 0.5)).ln_1p();
    }
    Formula {
        base: way.base,
        most: way.weight * rarity * (SATURATION + 1.0),
        per_word: SATURATION * BY_LENGTH * docs as f32 / words.max(1) as f32,
    }
}

/// How many of the documents that are left have the term.
fn holders(part: &Part, terms: &Terms, way: &Way, term: &str) -> usize {
    let Some((itself, _)) = terms.get(term) else {
        return 0;
    };
    let docs = part.segment.postings(way.field, itself).docs;
    let removed = if docs.len() < part.removed.len() {
        docs.iter().filter(|doc| part.removed.contains(doc)).count()
    } else {
        let removed = part.removed.iter();
        removed
            .filter(|doc| docs.binary_search(doc).is_ok())
            .count()
    };
    docs.len() - removed
}
