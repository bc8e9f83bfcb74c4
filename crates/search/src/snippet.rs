//! Plain text around a match.

use fluentcms_core::fault::clip;

/// In characters.
const BEFORE_MATCH: usize = 60;
const SNIPPET: usize = 200;

/// It begins with a piece of the text, a little before the one that matches.
pub fn around<'a, Piece>(
    pieces: &[Piece],
    first_match: Option<usize>,
    text_of: impl Fn(&Piece) -> &'a str,
) -> String {
    let mut start = first_match.unwrap_or(0);
    let mut before = 0;
    while start > 0 {
        before += characters(text_of(&pieces[start - 1]));
        if before > BEFORE_MATCH {
            break;
        }
        start -= 1;
    }
    // Not in the middle of `l'atelier` or `X-7B`.
    while start > 0 && Some(start) < first_match && is_cut_short(text_of(&pieces[start - 1])) {
        start += 1;
    }
    let mut text = String::with_capacity(2 * SNIPPET);
    let mut length = 0;
    for piece in pieces[start..].iter().map(&text_of) {
        text += piece;
        length += characters(piece);
        if length > SNIPPET {
            text = clip(&text, SNIPPET);
            break;
        }
    }
    let mut snippet = String::with_capacity(text.len() + 4);
    if start > 0 {
        snippet.push('…');
    }
    for word in text.split_whitespace() {
        snippet += word;
        snippet.push(' ');
    }
    snippet.truncate(snippet.trim_end().len());
    snippet
}

fn is_cut_short(piece: &str) -> bool {
    piece.ends_with(|c: char| c.is_ascii_alphanumeric() || "'’_-".contains(c))
}

fn characters(piece: &str) -> usize {
    if piece.is_ascii() {
        piece.len()
    } else {
        piece.chars().count()
    }
}
