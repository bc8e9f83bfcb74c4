//! Makes a segment. Each distinct piece is folded and stemmed once.

use std::collections::HashMap;

use fluentcms_core::item::EntryId;
use frostem::Stemmer;

use super::{
    Column, Doc, DocNumber, FIELDS, Field, Form, PieceNumber, Segment, Strings, TermNumber,
};
use crate::folding::folded;
use crate::phrase::Forms;
use crate::stems::{self, Language};
use crate::text::Text;
use crate::words;

/// These bound what a build holds, and what is indexed again when a segment is dissolved.
const MOST_DOCS: usize = if cfg!(test) { 5 } else { 16_384 };
const MOST_BYTES: usize = 24 << 20;

pub struct Builder {
    stemmer: Option<Stemmer>,
    docs: Vec<Doc>,
    are_listed: Vec<bool>,
    bytes: usize,
    pieces: Strings,
    piece_numbers: HashMap<Box<str>, PieceNumber>,
    /// Numbered as they come, until they are sorted.
    terms: HashMap<String, TermNumber>,
    forms: Forms<Form>,
    columns: [Column; FIELDS.len()],
}

impl Builder {
    pub fn new(language: Option<Language>) -> Self {
        Self {
            stemmer: language.map(Stemmer::new),
            docs: Vec::new(),
            are_listed: Vec::new(),
            bytes: 0,
            pieces: Strings::default(),
            piece_numbers: HashMap::new(),
            terms: HashMap::new(),
            forms: Forms::default(),
            columns: Default::default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.docs.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.docs.len() >= MOST_DOCS || self.bytes >= MOST_BYTES
    }

    /// Ids must come in their order.
    pub fn add(&mut self, id: EntryId, text: &Text, fingerprint: u64) {
        self.add_text(Field::Title, &text.title_with(&id.key));
        self.add_text(Field::Body, &text.body);
        self.add_text(Field::Address, &text.address);
        self.docs.push(Doc { id, fingerprint });
        self.are_listed.push(text.is_listed);
    }

    fn add_text(&mut self, field: Field, text: &str) {
        self.bytes += text.len();
        let pieces = words::pieces(text);
        let mut forms = 0;
        for piece in &pieces {
            let number = self.number_of(piece);
            forms += self.forms.of(number as usize).len();
            self.columns[field as usize].push_piece(number);
        }
        let column = &mut self.columns[field as usize];
        column.text_ends.push(column.texts.len());
        column.lengths.push(pieces.len() as u32);
        column.longest = column.longest.max(forms);
    }

    fn number_of(&mut self, piece: &words::Piece) -> PieceNumber {
        if let Some(number) = self.piece_numbers.get(piece.text) {
            return *number;
        }
        let mut number = |term: String| {
            let next = self.terms.len() as TermNumber;
            *self.terms.entry(term).or_insert(next)
        };
        let stemmer = self.stemmer.as_ref();
        self.forms
            .push(words::with_parts(piece.word).map(|written| {
                let word = number(folded(written));
                let stem = stemmer.map_or(word, |stemmer| number(stems::term(written, stemmer)));
                Form { word, stem }
            }));
        let number = self.pieces.push(piece.text);
        self.piece_numbers.insert(piece.text.into(), number);
        number
    }

    pub fn finish(mut self) -> Segment {
        let is_full = self.is_full();
        self.piece_numbers = HashMap::new();
        let terms = self.sort_terms();
        for column in &mut self.columns {
            column.invert(&self.forms, terms.len() as usize);
        }
        self.docs.shrink_to_fit();
        self.pieces.shrink_to_fit();
        self.forms.shrink_to_fit();
        Segment {
            docs: self.docs,
            are_listed: self.are_listed,
            is_full,
            terms,
            pieces: self.pieces,
            forms: self.forms,
            columns: self.columns,
        }
    }

    fn sort_terms(&mut self) -> Strings {
        let mut in_order: Vec<_> = std::mem::take(&mut self.terms).into_iter().collect();
        in_order.sort_unstable();
        let mut terms = Strings::default();
        let mut renumbered = vec![0; in_order.len()];
        for (term, number) in in_order {
            renumbered[number as usize] = terms.push(&term);
        }
        for form in self.forms.all_mut() {
            form.word = renumbered[form.word as usize];
            form.stem = renumbered[form.stem as usize];
        }
        terms.shrink_to_fit();
        terms
    }
}

impl Column {
    /// Reads the texts twice: to measure each term's postings, and then to fill them.
    fn invert(&mut self, forms: &Forms<Form>, terms: usize) {
        self.texts.shrink_to_fit();
        let mut starts = vec![0; terms + 1];
        self.each_posting(forms, terms, |term, _, _| starts[term + 1] += 1);
        for term in 0..terms {
            starts[term + 1] += starts[term];
        }
        let mut next = starts.clone();
        let mut docs = vec![0; starts[terms] as usize];
        let mut counts = vec![0; docs.len()];
        self.each_posting(forms, terms, |term, doc, count| {
            docs[next[term] as usize] = doc;
            counts[next[term] as usize] = count;
            next[term] += 1;
        });
        self.starts = starts;
        self.docs = docs;
        self.counts = counts;
    }

    fn each_posting(
        &self,
        forms: &Forms<Form>,
        terms: usize,
        mut visit: impl FnMut(usize, DocNumber, u8),
    ) {
        let mut pieces = Vec::new();
        let mut counts = vec![0_u8; terms];
        let mut seen = Vec::new();
        for doc in 0..self.lengths.len() {
            self.read(doc, &mut pieces);
            for form in pieces.iter().flat_map(|piece| forms.of(*piece as usize)) {
                let stem = (form.stem != form.word).then_some(form.stem);
                for term in [form.word].into_iter().chain(stem) {
                    let count = &mut counts[term as usize];
                    if *count == 0 {
                        seen.push(term as usize);
                    }
                    *count = count.saturating_add(1);
                }
            }
            for term in seen.drain(..) {
                visit(term, doc as DocNumber, std::mem::take(&mut counts[term]));
            }
        }
    }
}
