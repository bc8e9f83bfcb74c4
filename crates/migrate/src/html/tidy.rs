//! Takes out the escapes and spaces that change nothing, since people will edit the Markdown.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

pub(super) fn tidied(markdown: &str) -> String {
    let mut tidy = String::with_capacity(markdown.len());
    let mut done = 0;
    for code in code_in(markdown) {
        push_prose(
            &mut tidy,
            markdown.get(done..code.start).unwrap_or_default(),
        );
        done = code.end;
        tidy += &markdown[code];
    }
    push_prose(&mut tidy, &markdown[done..]);
    tidy.trim().to_owned()
}

fn code_in(markdown: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    if markdown.contains('`') || markdown.contains("~~~") {
        for (event, range) in Parser::new(markdown).into_offset_iter() {
            if matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))) {
                found.push(range);
            }
        }
    }
    found
}

fn push_prose(tidy: &mut String, prose: &str) {
    let mut characters = prose.char_indices();
    // After a `<`, a backslash may be all that keeps a mail address from becoming a link.
    let mut is_in_angles = false;
    while let Some((index, character)) = characters.next() {
        if character == '\\'
            && let Some((index, escaped)) = characters.next()
        {
            let after = &prose[index + escaped.len_utf8()..];
            if is_in_angles || needs_escape(escaped, tidy, after) {
                tidy.push('\\');
            }
            tidy.push(escaped);
            continue;
        }
        match character {
            '<' => is_in_angles = true,
            '>' | ' ' | '\n' => is_in_angles = false,
            _ => {}
        }
        // Two spaces are a line break, unless the paragraph ends there.
        if character == '\n' && (!tidy.ends_with("  ") || prose[index..].starts_with("\n\n")) {
            tidy.truncate(tidy.trim_end_matches(' ').len());
        }
        tidy.push(character);
    }
}

fn needs_escape(character: char, before: &str, after: &str) -> bool {
    match character {
        '$' => false,
        '_' => {
            !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric))
        }
        '&' => {
            let mut rest = after
                .chars()
                .skip_while(|c| c.is_ascii_alphanumeric() || *c == '#');
            matches!(rest.next(), Some(';' | '\\'))
        }
        _ => true,
    }
}
