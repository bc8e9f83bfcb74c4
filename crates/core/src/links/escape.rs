//! Places a fact's value in Markdown so that it stays text, escaping no more than its place calls
//! for.

use super::in_address::AddressPart;

/// How far back a link's opening or a line's start is looked for.
const LOOK_BACK: usize = 2_000;

/// Appends `value` to `markdown`. `rest` is the text that will follow it.
pub(super) fn push_as_text(markdown: &mut String, value: &str, rest: &str, in_html: bool) {
    let line = last_line(markdown);
    if let Some(part) = AddressPart::at_end_of(line, value, rest) {
        markdown.extend(part.encoded(value));
        return;
    }
    let spot = Spot::at_end_of(line, in_html);
    let value = if spot.starts_block {
        value.trim_start()
    } else {
        value
    };
    let digits = value.bytes().take_while(u8::is_ascii_digit).count();
    for (index, c) in value.char_indices() {
        let following = &value[index + c.len_utf8()..];
        let character = Character {
            c,
            next: following.chars().chain(rest.chars()).next(),
            is_first: index == 0,
            is_last: following.is_empty(),
            follows_opening_number: digits > 0 && index == digits,
        };
        if let Some(entity) = spot.entity(&character) {
            markdown.push_str(entity);
            continue;
        }
        if !in_html && spot.is_syntax(&character) {
            markdown.push('\\');
        }
        markdown.push(c);
    }
}

fn last_line(markdown: &str) -> &str {
    let start = markdown.ceil_char_boundary(markdown.len().saturating_sub(LOOK_BACK));
    markdown[start..].rsplit('\n').next().unwrap_or_default()
}

/// Where in the Markdown a value is put.
struct Spot {
    starts_block: bool,
    in_link: bool,
    in_heading: bool,
    in_html: bool,
}

/// One character of the value, and what stands around it.
struct Character {
    c: char,
    next: Option<char>,
    is_first: bool,
    is_last: bool,
    follows_opening_number: bool,
}

impl Character {
    fn ends_word(&self) -> bool {
        self.next.is_none_or(char::is_whitespace)
    }
}

impl Spot {
    fn at_end_of(line: &str, in_html: bool) -> Self {
        let in_destination = line
            .rsplit_once("](")
            .is_some_and(|(_, after)| !after.contains(')'));
        Self {
            starts_block: line
                .chars()
                .all(|c| c.is_ascii_digit() || " \t>-+*.)".contains(c)),
            in_link: in_destination || line.ends_with(']'),
            in_heading: line.trim_start().starts_with('#'),
            in_html,
        }
    }

    fn entity(&self, character: &Character) -> Option<&'static str> {
        match character.c {
            '\n' | '\r' => Some(" "),
            '<' => Some("&lt;"),
            '>' => Some("&gt;"),
            '&' if !character.ends_word() => Some("&amp;"),
            '"' if self.in_html || self.in_link => Some("&quot;"),
            '\'' if self.in_html || self.in_link => Some("&#39;"),
            _ => None,
        }
    }

    fn is_syntax(&self, character: &Character) -> bool {
        let opens_block = self.starts_block && character.is_first;
        match character.c {
            '\\' | '`' | '*' | '_' | '[' | ']' | '~' | '|' => true,
            '(' | ')' if self.in_link => true,
            '!' => character.is_last && character.next == Some('['),
            '#' => self.in_heading || opens_block,
            '-' | '+' | '=' => opens_block && !character.next.is_some_and(char::is_alphanumeric),
            '.' | ')' => {
                self.starts_block && character.follows_opening_number && character.ends_word()
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;

    #[test]
    fn a_parser_reads_back_the_value_and_no_markup() {
        let values = [
            "19.90",
            "-5",
            "**a** _b_",
            "[x](javascript:1)",
            "<script>",
            "# h",
            "1. a",
            "- a",
            "---",
            "a &lt; b",
            "`c`",
            r"a\*",
        ];
        for value in values {
            for before in ["", "Now "] {
                let mut markdown = before.to_owned();
                push_as_text(&mut markdown, value, "", false);
                let read: String = Parser::new_ext(&markdown, Options::ENABLE_STRIKETHROUGH)
                    .map(|event| match event {
                        Event::Text(text) => text.to_string(),
                        Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => {
                            String::new()
                        }
                        other => panic!("{value} became {other:?}"),
                    })
                    .collect();
                assert_eq!(read, format!("{before}{value}"));
            }
        }
    }

    #[test]
    fn ordinary_values_are_left_as_they_are() {
        for value in [
            "19.90",
            "-5",
            "Salt & Pepper (100 g)",
            "2030-01-31",
            "No. 5!",
        ] {
            let mut markdown = String::new();
            push_as_text(&mut markdown, value, " each", false);
            assert_eq!(markdown, value);
        }
    }
}
