//! Text as a reader takes it in: without case, markup or invisible characters, and traceable to
//! its source.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};
use unicode_normalization::char::{
    canonical_combining_class, decompose_canonical, decompose_compatible, is_combining_mark,
};

use crate::html;
use crate::links::Prose;

/// Stands where no phrase may continue, such as between two list items.
pub(super) const BARRIER: char = '\u{FFFC}';
pub(super) const MARKDOWN: Options = Options::ENABLE_STRIKETHROUGH.union(Options::ENABLE_TABLES);

/// One folded character. A run of white space is one space.
#[derive(Clone, Copy)]
pub(super) struct Letter {
    pub c: char,
    start: u32,
    end: u32,
    /// A zero-width space came before it, which may or may not part two words.
    pub follows_gap: bool,
    /// It is in code, or in a link that shows its own address.
    pub is_verbatim: bool,
}

impl Letter {
    pub fn source(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Where a run of letters stands in the source.
pub(super) fn source_of(letters: &[Letter]) -> Range<usize> {
    match (letters.first(), letters.last()) {
        (Some(first), Some(last)) => first.source().start..last.source().end,
        _ => 0..0,
    }
}

pub(super) fn letters(source: &str, prose: Prose) -> Vec<Letter> {
    let mut reader = Reader {
        letters: Vec::with_capacity(source.len()),
        ..Reader::default()
    };
    match prose {
        Prose::Plain => reader.text(source, 0),
        Prose::Markdown => reader.markdown(source),
    }
    sort_marks(&mut reader.letters);
    reader.letters
}

/// Marks on one letter may come in any order. The places stay as they are, so that ranges run
/// forwards.
fn sort_marks(letters: &mut [Letter]) {
    let is_mark =
        |letter: &Letter| !letter.c.is_ascii() && canonical_combining_class(letter.c) != 0;
    for marks in letters.chunk_by_mut(|a, b| is_mark(a) && is_mark(b)) {
        if marks.len() < 2 {
            continue;
        }
        let mut sorted: Vec<char> = marks.iter().map(|mark| mark.c).collect();
        sorted.sort_by_key(|c| canonical_combining_class(*c));
        for (mark, c) in marks.iter_mut().zip(sorted) {
            mark.c = c;
        }
    }
}

/// Whether a word can begin or end just before `letters[index]`.
pub(super) fn is_word_edge(letters: &[Letter], index: usize) -> bool {
    if index == 0 || index >= letters.len() {
        return true;
    }
    let before = &letters[index - 1];
    let after = &letters[index];
    let is_one_character =
        before.start == after.start || (!after.c.is_ascii() && is_combining_mark(after.c));
    !is_one_character && (after.follows_gap || !joins_words(before.c) || !joins_words(after.c))
}

/// A letter, digit or mark of a script that puts spaces between its words.
pub(super) fn joins_words(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    (c.is_alphanumeric() || is_combining_mark(c)) && !is_unspaced(c) && !"¹²³".contains(c)
}

/// Thai, Lao, Tibetan, Myanmar and Khmer, besides Chinese and Japanese.
fn is_unspaced(c: char) -> bool {
    is_han_or_kana(c) || matches!(c, '\u{0E00}'..='\u{109F}' | '\u{1780}'..='\u{17FF}')
}

pub(super) fn is_han_or_kana(c: char) -> bool {
    matches!(
        c,
        '\u{3005}'..='\u{312F}'
            | '\u{31F0}'..='\u{31FF}'
            | '\u{3400}'..='\u{9FFF}'
            | '\u{F900}'..='\u{FAFF}'
            | '\u{FF66}'..='\u{FF9F}'
            | '\u{20000}'..='\u{3FFFF}'
    )
}

/// Unicode's default-ignorable characters, controls, and the Arabic letter that only stretches a
/// word.
pub fn is_invisible(c: char) -> bool {
    if c.is_control() {
        return !c.is_whitespace();
    }
    matches!(
        c,
        '\u{AD}'
            | '\u{34F}'
            | '\u{61C}'
            | '\u{640}'
            | '\u{115F}'..='\u{1160}'
            | '\u{17B4}'..='\u{17B5}'
            | '\u{180B}'..='\u{180F}'
            | '\u{200B}'..='\u{200F}'
            | '\u{202A}'..='\u{202E}'
            | '\u{2060}'..='\u{206F}'
            | '\u{3164}'
            | '\u{FE00}'..='\u{FE0F}'
            | '\u{FEFF}'
            | '\u{FFA0}'
            | '\u{1D173}'..='\u{1D17A}'
            | '\u{E0000}'..='\u{E0FFF}'
    )
}

#[derive(Default)]
struct Reader {
    letters: Vec<Letter>,
    follows_gap: bool,
    is_verbatim: bool,
}

impl Reader {
    fn markdown(&mut self, source: &str) {
        for (event, range) in Parser::new_ext(source, MARKDOWN).into_offset_iter() {
            let written = source.get(range.clone()).unwrap_or_default();
            self.event(event, written, range);
        }
    }

    fn event(&mut self, event: Event, written: &str, range: Range<usize>) {
        match event {
            Event::Text(text) if *text == *written => self.text(written, range.start),
            Event::Text(text) => {
                for c in text.chars() {
                    self.character(c, &range);
                }
            }
            Event::Code(_) => {
                let code = written.trim_matches('`');
                self.is_verbatim = true;
                self.text(code, range.start + (written.len() - code.len()) / 2);
                self.is_verbatim = false;
            }
            Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock) => self.html(written, range.start),
            Event::SoftBreak | Event::HardBreak => self.push(' ', &range),
            Event::Start(tag) => self.open(&tag, range.start),
            Event::End(tag) => self.close(tag, range.end),
            _ => {}
        }
    }

    fn open(&mut self, tag: &Tag, at: usize) {
        match tag {
            Tag::CodeBlock(_)
            | Tag::Link {
                link_type: LinkType::Autolink | LinkType::Email,
                ..
            } => self.is_verbatim = true,
            Tag::Image { .. } | Tag::List(_) => self.push(BARRIER, &(at..at)),
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd, at: usize) {
        if matches!(
            tag,
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough
        ) {
            return;
        }
        self.is_verbatim = false;
        match tag {
            TagEnd::Link => {}
            TagEnd::Paragraph => self.push(' ', &(at..at)),
            _ => self.push(BARRIER, &(at..at)),
        }
    }

    fn html(&mut self, source: &str, offset: usize) {
        let mut done = 0;
        for tag in html::tags(source) {
            self.html_text(&source[done..tag.range.start], offset + done);
            done = tag.range.end;
            if tag.is_code() {
                self.is_verbatim = !tag.closes;
            }
            if !tag.is_inline() {
                self.push(' ', &(offset + tag.range.start..offset + done));
            }
        }
        self.html_text(&source[done..], offset + done);
    }

    fn html_text(&mut self, source: &str, offset: usize) {
        for (c, range) in html::characters(source) {
            self.character(c, &(offset + range.start..offset + range.end));
        }
    }

    fn text(&mut self, text: &str, offset: usize) {
        for (index, c) in text.char_indices() {
            let start = offset + index;
            // Most of most texts, and so worth a short way.
            if c.is_ascii_graphic() && !self.follows_gap {
                self.letters.push(Letter {
                    c: c.to_ascii_lowercase(),
                    start: start as u32,
                    end: start as u32 + 1,
                    follows_gap: false,
                    is_verbatim: self.is_verbatim,
                });
            } else {
                self.character(c, &(start..start + c.len_utf8()));
            }
        }
    }

    fn character(&mut self, c: char, source: &Range<usize>) {
        if c.is_whitespace() {
            self.push(' ', source);
        } else if let Some(ascii) = as_ascii(c) {
            self.push(ascii, source);
        } else if is_invisible(c) {
            self.follows_gap |= c == '\u{200B}';
        } else if c.is_alphabetic() || ('！'..='～').contains(&c) {
            // Only letters and full-width forms are spelled out: `™` must not become part of a
            // word.
            decompose_compatible(c, |part| self.fold(part, source));
        } else {
            decompose_canonical(c, |part| self.fold(part, source));
        }
    }

    /// The way through upper case makes `ß` equal `ss`, and `ς` equal `σ`.
    fn fold(&mut self, c: char, source: &Range<usize>) {
        for c in c
            .to_lowercase()
            .flat_map(char::to_uppercase)
            .flat_map(char::to_lowercase)
        {
            self.push(c, source);
        }
    }

    fn push(&mut self, c: char, source: &Range<usize>) {
        let end = source.end as u32;
        // The second case is what is left of the Turkish `İ`.
        if let Some(last) = self.letters.last_mut()
            && matches!((last.c, c), (' ', ' ') | ('i', '\u{307}'))
        {
            last.end = end;
            return;
        }
        self.letters.push(Letter {
            c,
            start: source.start as u32,
            end,
            follows_gap: std::mem::take(&mut self.follows_gap),
            is_verbatim: self.is_verbatim,
        });
    }
}

/// Visible ASCII in lower case, and the typographer's apostrophes and hyphens as the plain ones.
fn as_ascii(c: char) -> Option<char> {
    match c {
        '!'..='~' => Some(c.to_ascii_lowercase()),
        '‘' | '’' | 'ʼ' => Some('\''),
        '‐' | '‑' | '−' => Some('-'),
        _ => None,
    }
}
