//! Parts a Markdown file into its front matter and its text, in the forms that static site
//! generators write. What looks like front matter never stays in the text unremarked.

mod fenced;
mod lines;
mod toml;
pub(super) mod yaml;

use serde_json::value::RawValue;

use self::fenced::Language;
use super::table::Cell;
use crate::limits;

pub(super) struct Page<'a> {
    pub members: Vec<(String, Cell)>,
    pub body: &'a str,
}

/// An `Err` completes a sentence about the file.
pub(super) fn read(text: &str) -> Result<Page<'_>, String> {
    if text.contains('\n') || !text.contains('\r') {
        return read_lines(text);
    }
    // Its lines end as on an old Mac. The text keeps them so.
    let with_line_feeds = text.replace('\r', "\n");
    let Page { members, body } = read_lines(&with_line_feeds)?;
    let body = &text[text.len() - body.len()..];
    Ok(Page { members, body })
}

fn read_lines(text: &str) -> Result<Page<'_>, String> {
    let start = after_blank_lines(text);
    if let Some(page) = fenced::read(text, start)? {
        return Ok(page);
    }
    let rest = &text[start..];
    if starts_an_object(rest) {
        return bare_json(text, start);
    }
    if let Some(page) = lines::read(text, start)? {
        return Ok(page);
    }
    if let Some(form) = unreadable_form(rest) {
        return Err(unreadable(form));
    }
    Ok(Page {
        members: Vec::new(),
        body: text,
    })
}

/// Hugo and Zola allow them before the front matter.
fn after_blank_lines(text: &str) -> usize {
    let lines = text.split_inclusive('\n');
    let blank = lines.take_while(|line| line.trim().is_empty());
    blank.map(str::len).sum()
}

/// As Hugo's JSON does, and a shortcode or an MDX expression does not.
fn starts_an_object(text: &str) -> bool {
    let Some(inside) = text.trim_start().strip_prefix('{') else {
        return false;
    };
    let first_line = inside.lines().next().unwrap_or_default();
    let inside = inside.trim_start();
    inside.starts_with('"') || (first_line.trim().is_empty() && lines::name_of(inside).is_some())
}

fn bare_json(text: &str, start: usize) -> Result<Page<'_>, String> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    // Without a whole object, the parser of its members says what is wrong.
    let end = match values.next() {
        Some(Ok(_)) => values.byte_offset(),
        _ => text.len(),
    };
    let rest = &text[end..];
    let rest_of_line = rest.split_inclusive('\n').next().unwrap_or_default();
    let body = if rest_of_line.trim().is_empty() || rest_of_line.trim() == ";;;" {
        &rest[rest_of_line.len()..]
    } else {
        rest
    };
    let members = Language::Json.members(text, start..end)?;
    Ok(Page { members, body })
}

fn unreadable_form(text: &str) -> Option<&'static str> {
    let text = text.trim_start();
    let after = |opening: &str| text.strip_prefix(opening).map(str::trim_start);
    let exports = ["meta ", "metadata ", "metadata:", "frontmatter "];
    if after("{").is_some_and(is_edn_member) {
        Some("EDN")
    } else if after("export const ").is_some_and(|name| exports.iter().any(|n| name.starts_with(n)))
    {
        Some("JavaScript")
    } else if text.starts_with("@def ") {
        Some("Julia")
    } else if text.starts_with("% ") {
        Some("a title block of `%` lines")
    } else if after("<!--").is_some_and(is_commented_out) {
        Some("a comment")
    } else {
        None
    }
}

/// Cryogen's `:title "Us"`, and not kramdown's `:toc}` or `: .note}`.
fn is_edn_member(text: &str) -> bool {
    let Some(member) = text.strip_prefix(':') else {
        return false;
    };
    let value = member.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '-');
    value.len() < member.len() && value.starts_with(' ')
}

fn is_commented_out(comment: &str) -> bool {
    let first_line = comment.lines().next().unwrap_or_default().trim();
    let is_title =
        lines::name_of(first_line).is_some_and(|name| name.eq_ignore_ascii_case("title"));
    is_title || first_line == "---" || first_line == "+++"
}

fn within_limit(bytes: usize) -> Result<(), String> {
    if bytes > limits::ITEM_BYTES {
        let problem = "the front matter is over 1 MB, the most that an entry may take. Shorten it.";
        return Err(problem.to_owned());
    }
    Ok(())
}

fn unreadable(form: &str) -> String {
    format!(
        "has front matter in {form}, which cannot be read. Write it as YAML, between two lines of \
         `---`."
    )
}
