//! Places a fact's value in Markdown so that it stays text, escaping no more than its place calls for.

/// How far back a link's opening or a line's start is looked for.
const LOOK_BACK: usize = 2_000;

/// Appends `value` to `markdown`. `rest` is the text that will follow it.
pub(super) fn push_as_text(markdown: &mut String, value: &str, rest: &str, in_html: bool) {
    let recent = &markdown[markdown.ceil_char_boundary(markdown.len().saturating_sub(LOOK_BACK))..];
    let line = recent.rsplit('\n').next().unwrap_or_default();
    let starts_block = line
        .chars()
        .all(|c| c.is_ascii_digit() || " \t>-+*.)".contains(c));
    let in_link = line.ends_with(']')
        || line
            .rsplit_once("](")
            .is_some_and(|(_, after)| !after.contains(')'));
    let in_heading = line.trim_start().starts_with('#');
    let value = if starts_block {
        value.trim_start()
    } else {
        value
    };
    let digits = value.bytes().take_while(u8::is_ascii_digit).count();
    for (index, c) in value.char_indices() {
        let following = &value[index + c.len_utf8()..];
        let next = following.chars().chain(rest.chars()).next();
        let ends_word = next.is_none_or(char::is_whitespace);
        let entity = match c {
            '\n' | '\r' => Some(" "),
            '<' => Some("&lt;"),
            '>' => Some("&gt;"),
            '&' if !ends_word => Some("&amp;"),
            '"' if in_html || in_link => Some("&quot;"),
            '\'' if in_html || in_link => Some("&#39;"),
            _ => None,
        };
        let is_syntax = match c {
            '\\' | '`' | '*' | '_' | '[' | ']' | '~' | '|' => true,
            '(' | ')' if in_link => true,
            '!' => following.is_empty() && next == Some('['),
            '#' => in_heading || (starts_block && index == 0),
            '-' | '+' | '=' => {
                starts_block && index == 0 && !next.is_some_and(|next| next.is_alphanumeric())
            }
            '.' | ')' => starts_block && digits > 0 && index == digits && ends_word,
            _ => false,
        };
        match entity {
            Some(entity) => markdown.push_str(entity),
            None if is_syntax && !in_html => markdown.extend(['\\', c]),
            None => markdown.push(c),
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
