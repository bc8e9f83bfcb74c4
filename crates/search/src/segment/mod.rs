//! The immutable index of some thousands of entries.
//!
//! A text is kept as the numbers of its *pieces*, each a word as it is written with whatever
//! follows it. That takes about two bytes a word, and gives both phrases and snippets.

mod build;
mod neighbours;
mod strings;

use std::ops::Range;

use fluentcms_core::item::EntryId;

pub use self::build::Builder;
use self::strings::Strings;
use crate::phrase::Forms;

/// A document's place in its segment.
pub type DocNumber = u16;
/// A term's place among the segment's sorted terms, so those that start alike are a range.
pub type TermNumber = u32;
pub type PieceNumber = u32;

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    /// With the key, on a second line.
    Title,
    Body,
    Address,
}

pub const FIELDS: [Field; 3] = [Field::Title, Field::Body, Field::Address];

pub struct Doc {
    pub id: EntryId,
    /// Of its text.
    pub fingerprint: u64,
}

pub struct Segment {
    /// In the order of their ids.
    pub docs: Vec<Doc>,
    pub are_listed: Vec<bool>,
    /// It was closed for its size.
    pub is_full: bool,
    terms: Strings,
    pieces: Strings,
    forms: Forms<Form>,
    columns: [Column; FIELDS.len()],
}

/// A word, or a part of one.
#[derive(Clone, Copy)]
struct Form {
    word: TermNumber,
    /// The word again, in a locale that has no stemmer.
    stem: TermNumber,
}

/// One field of every document.
#[derive(Default)]
struct Column {
    /// The numbers of the pieces, seven bits to a byte.
    texts: Vec<u8>,
    text_ends: Vec<usize>,
    /// In words.
    lengths: Vec<u32>,
    /// In words and their parts.
    longest: usize,
    /// Where each term's postings start, and then where the last end.
    starts: Vec<u32>,
    docs: Vec<DocNumber>,
    counts: Vec<u8>,
}

/// The documents that have a term, in order, and how often each has it. For several terms, one's
/// follow another's.
#[derive(Clone, Copy)]
pub struct Postings<'a> {
    pub docs: &'a [DocNumber],
    pub counts: &'a [u8],
}

impl Segment {
    pub fn doc(&self, number: DocNumber) -> &Doc {
        &self.docs[usize::from(number)]
    }

    pub fn number_of(&self, id: &EntryId) -> Option<DocNumber> {
        let place = self.docs.binary_search_by(|doc| doc.id.cmp(id));
        DocNumber::try_from(place.ok()?).ok()
    }

    /// The places of the documents of one type.
    pub fn docs_of(&self, slug: &str) -> Range<usize> {
        let docs = &self.docs;
        let start = docs.partition_point(|doc| &*doc.id.content_type < slug);
        start..docs.partition_point(|doc| &*doc.id.content_type <= slug)
    }

    /// The term itself, if it is there, and the longer ones that start with it.
    pub fn terms_from(&self, start: &str) -> (Range<TermNumber>, Range<TermNumber>) {
        let all = self.terms.len();
        let first = self.terms.partition_point(0..all, |term| term < start);
        let goes_on = |term: &str| term.starts_with(start);
        let end = self.terms.partition_point(first..all, goes_on);
        let is_there = first < end && self.terms.get(first) == start;
        let longer = first + u32::from(is_there);
        (first..longer, longer..end)
    }

    pub fn term(&self, number: TermNumber) -> &str {
        self.terms.get(number)
    }

    pub fn postings(&self, field: Field, terms: &Range<TermNumber>) -> Postings<'_> {
        let column = self.column(field);
        let start = column.starts[terms.start as usize] as usize;
        let end = column.starts[terms.end as usize] as usize;
        Postings {
            docs: &column.docs[start..end],
            counts: &column.counts[start..end],
        }
    }

    pub fn lengths(&self, field: Field) -> &[u32] {
        &self.column(field).lengths
    }

    pub fn length(&self, field: Field, doc: DocNumber) -> usize {
        self.lengths(field)[usize::from(doc)] as usize
    }

    pub fn longest(&self, field: Field) -> usize {
        self.column(field).longest
    }

    pub fn words_in(&self, field: Field) -> usize {
        let lengths = self.lengths(field).iter();
        lengths.map(|length| *length as usize).sum()
    }

    /// Replaces what is in `pieces` with those of one text.
    pub fn read(&self, field: Field, doc: DocNumber, pieces: &mut Vec<PieceNumber>) {
        self.column(field).read(usize::from(doc), pieces);
    }

    pub fn piece(&self, piece: PieceNumber) -> &str {
        self.pieces.get(piece)
    }

    /// Whether the pieces begin with a term of each range in turn.
    pub fn begins_with(&self, pieces: &[PieceNumber], phrase: &[Range<TermNumber>]) -> bool {
        let pieces = pieces.iter().map(|piece| *piece as usize);
        self.forms.begin_with(pieces, phrase.len(), |form, place| {
            phrase[place].contains(&form.word) || phrase[place].contains(&form.stem)
        })
    }

    fn column(&self, field: Field) -> &Column {
        &self.columns[field as usize]
    }
}

const MORE: u8 = 0x80;

impl Column {
    fn push_piece(&mut self, mut piece: PieceNumber) {
        while piece >= u32::from(MORE) {
            self.texts.push(piece as u8 | MORE);
            piece >>= 7;
        }
        self.texts.push(piece as u8);
    }

    fn read(&self, doc: usize, pieces: &mut Vec<PieceNumber>) {
        let start = doc.checked_sub(1).map_or(0, |last| self.text_ends[last]);
        pieces.clear();
        let mut piece = 0;
        let mut shift = 0;
        for byte in &self.texts[start..self.text_ends[doc]] {
            piece |= u32::from(byte & !MORE) << shift;
            shift += 7;
            if byte & MORE == 0 {
                pieces.push(piece);
                piece = 0;
                shift = 0;
            }
        }
    }
}
