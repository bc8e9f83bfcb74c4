//! Adds what WordPress adds when it shows a body: paragraphs and line breaks for the classic
//! editor's blank and new lines, and an embed for an address on a line of its own.

use crate::html::TAG;

/// A line break beside one of these is only how the HTML was typed.
const BLOCKS: [&str; 36] = [
    "address",
    "article",
    "aside",
    "blockquote",
    "br",
    "caption",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "figcaption",
    "figure",
    "footer",
    "form",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "header",
    "hr",
    "li",
    "ol",
    "p",
    "pre",
    "section",
    "table",
    "tbody",
    "td",
    "tfoot",
    "th",
    "thead",
    "tr",
    "ul",
];
/// Their text stays as it is.
const VERBATIM: [&str; 9] = [
    "pre", "script", "style", "textarea", "svg", "video", "audio", "object", "select",
];

/// What stands around a run of text.
#[derive(Default)]
struct Setting {
    is_classic: bool,
    verbatim: usize,
    /// In a link, or in code.
    unlinkable: usize,
    follows_block: bool,
    follows_break: bool,
}

pub fn marked(html: &str, is_classic: bool) -> String {
    let mut marked = String::with_capacity(html.len() + html.len() / 8);
    let mut setting = Setting {
        is_classic,
        follows_block: true,
        ..Setting::default()
    };
    let mut done = 0;
    for tag in TAG.iter().flat_map(|pattern| pattern.captures_iter(html)) {
        let whole = tag.get_match();
        let name = tag
            .get(2)
            .map_or(String::new(), |name| name.as_str().to_ascii_lowercase());
        let is_block = BLOCKS.contains(&name.as_str());
        setting.push_text(&mut marked, &html[done..whole.start()], is_block);
        marked += whole.as_str();
        done = whole.end();
        setting.follows_block = is_block;
        setting.follows_break = name == "br";
        let closes = whole.as_str().starts_with("</");
        if VERBATIM.contains(&name.as_str()) && !whole.as_str().ends_with("/>") {
            step(&mut setting.verbatim, closes);
        } else if name == "a" || name == "code" {
            step(&mut setting.unlinkable, closes);
        }
    }
    setting.push_text(&mut marked, &html[done..], true);
    marked
}

fn step(depth: &mut usize, closes: bool) {
    *depth = if closes {
        depth.saturating_sub(1)
    } else {
        *depth + 1
    };
}

impl Setting {
    fn push_text(&self, marked: &mut String, text: &str, precedes_block: bool) {
        if self.verbatim > 0 {
            *marked += text;
            return;
        }
        let last = text.matches('\n').count();
        let mut breaks = 0;
        let mut is_at_start = self.follows_block;
        for (number, line) in text.split('\n').enumerate() {
            breaks += usize::from(number > 0);
            // After a line break it would be a space at the start of the next line.
            if number > 0 && !(is_at_start && self.follows_break) {
                marked.push('\n');
            }
            let ends_at_inline_tag = number == last && !precedes_block;
            if line.trim_ascii().is_empty() && !ends_at_inline_tag {
                *marked += line;
                continue;
            }
            if self.is_classic && breaks > 1 && (!is_at_start || self.follows_break) {
                *marked += "<p>";
            } else if self.is_classic && breaks == 1 && !is_at_start {
                *marked += "<br>";
            }
            let stands_alone = (is_at_start || breaks > 0) && !ends_at_inline_tag;
            if stands_alone && self.unlinkable == 0 && is_address(line.trim()) {
                *marked += &format!("<a href=\"{0}\">{0}</a>", line.trim());
            } else {
                *marked += line;
            }
            breaks = 0;
            is_at_start = false;
        }
    }
}

fn is_address(text: &str) -> bool {
    let starts_as_one = text.starts_with("https://") || text.starts_with("http://");
    starts_as_one && !text.contains(|c: char| c.is_whitespace() || "<>\"".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::html::to_markdown;

    #[test]
    fn lines_become_what_wordpress_shows() {
        for (stored, markdown) in [
            (
                "One\ntwo\n\n<em>Three</em>\n\n\nFour",
                "One  \ntwo\n\n*Three*\n\nFour",
            ),
            (
                "<h2>A</h2>\nB\n<ul>\n<li>c</li>\n\n<li>d</li>\n</ul>\nE",
                "## A\n\nB\n\n- c\n- d\n\nE",
            ),
            ("<pre>a\n\nb</pre>", "```\na\n\nb\n```"),
            ("A<br />\nB", "A  \nB"),
            (
                "See\n\nhttps://video.test/a_b_c\n\nhttps://x.test is it",
                "See\n\n<https://video.test/a_b_c>\n\nhttps://x.test is it",
            ),
        ] {
            assert_eq!(to_markdown(&marked(stored, true)).markdown, markdown);
        }
        assert_eq!(
            to_markdown(&marked("<p>One\ntwo</p>", false)).markdown,
            "One two"
        );
    }
}
