//! Front matter that no fence opens: the `name: value` lines of Hexo, Pelican, Nikola and Org.

use serde_json::json;

use super::fenced::Language;
use super::{Page, within_limit};
use crate::import::table::Cell;
use crate::limits;

/// A first line with one of these names is unlikely to be prose, as `Note: …` is.
const USUAL_NAMES: [&str; 12] = [
    "author",
    "authors",
    "category",
    "date",
    "description",
    "draft",
    "layout",
    "permalink",
    "slug",
    "status",
    "tags",
    "template",
];

/// Of a line such as `title: Us`.
pub(super) fn name_of(line: &str) -> Option<&str> {
    let (name, value) = line.split_once(':')?;
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let is_name =
        name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.chars().all(is_in_name);
    (is_name && !value.starts_with("//")).then_some(name)
}

/// `None` unless such lines begin at `start`.
pub(super) fn read(text: &str, start: usize) -> Result<Option<Page<'_>>, String> {
    if let Some(page) = hexo(text, start)? {
        return Ok(Some(page));
    }
    let rest = &text[start..];
    if let Some(page) = org(rest).or_else(|| nikola(rest)) {
        return Ok(Some(page));
    }
    pelican(rest)
}

/// YAML or JSON with only its closing fence. A `---` also underlines a heading, so YAML needs a
/// usual name.
fn hexo(text: &str, start: usize) -> Result<Option<Page<'_>>, String> {
    let rest = &text[start..];
    let is_json = rest.starts_with('"');
    let mut has_usual_name = false;
    let mut has_title = false;
    let mut end = start;
    let mut follows_blank = false;
    for line in rest.split_inclusive('\n') {
        let language = if is_json && is_fence(line, ';') {
            Some(Language::Json)
        } else if is_fence(line, '-') && has_usual_name {
            Some(Language::Yaml)
        } else {
            None
        };
        if let Some(language) = language {
            return Ok(Some(Page {
                members: language.members(text, start..end)?,
                body: &text[end + line.len()..],
            }));
        }
        let is_blank = line.trim().is_empty();
        let continues = end > start && !follows_blank && continues_yaml(line);
        match name_of(line) {
            _ if is_json => {}
            Some(name) => {
                has_usual_name |= is_usual(name);
                has_title |= name.eq_ignore_ascii_case("title");
            }
            // Without a title, what follows a blank line is taken for paragraphs.
            None if is_blank && !has_title => break,
            None if is_blank || continues => {}
            None => break,
        }
        follows_blank = is_blank;
        end += line.len();
    }
    Ok(None)
}

fn is_fence(line: &str, mark: char) -> bool {
    let line = line.trim_end();
    line.len() >= 3 && line.chars().all(|c| c == mark)
}

fn continues_yaml(line: &str) -> bool {
    line.starts_with([' ', '\t', '#']) || line.starts_with("- ")
}

fn is_usual(name: &str) -> bool {
    let name = name.to_lowercase();
    name == "title" || USUAL_NAMES.contains(&name.as_str())
}

/// Also MkDocs and MultiMarkdown. An indented line continues a value, and a blank one ends them.
fn pelican(text: &str) -> Result<Option<Page<'_>>, String> {
    let mut members: Vec<(String, Vec<&str>)> = Vec::new();
    let mut body = text;
    for line in text.split_inclusive('\n') {
        if line.trim().is_empty() {
            body = &body[line.len()..];
            break;
        }
        if let Some(name) = name_of(line) {
            members.push((name.to_lowercase(), vec![line[name.len() + 1..].trim()]));
        } else if let Some((_, value)) = members.last_mut()
            && line.starts_with([' ', '\t'])
        {
            value.push(line.trim());
        } else {
            break;
        }
        body = &body[line.len()..];
        within_limit(text.len() - body.len())?;
    }
    let mut names = members.iter().map(|(name, _)| name.as_str());
    if names.clone().any(|name| name == "title") {
        let members = members.into_iter().map(header_cell).collect();
        return Ok(Some(Page { members, body }));
    }
    // A decision record opens with its status, and maybe its date.
    let is_record = members.first().is_some_and(|(name, _)| name == "status");
    if names.any(is_usual) && !is_record {
        let problem = "starts with lines like `name: value`, which could be front matter or text. \
                       Put front matter between two lines of `---`, and text after them.";
        return Err(problem.to_owned());
    }
    Ok(None)
}

/// Tags and authors are lists, parted by semicolons where an item holds a comma.
fn header_cell((name, lines): (String, Vec<&str>)) -> (String, Cell) {
    if name != "tags" && name != "authors" {
        return (name, Cell::typed(&lines.join("\n")));
    }
    let items: Vec<&str> = match lines[..] {
        [only] if only.contains(';') => only.split(';').collect(),
        [only] => only.split(',').collect(),
        _ => lines,
    };
    (name, list(items.into_iter()))
}

fn list<'a>(items: impl Iterator<Item = &'a str>) -> Cell {
    let items = items.map(str::trim).filter(|item| !item.is_empty());
    Cell::of_json(json!(items.collect::<Vec<_>>()))
}

/// Hugo's `#+title: Us`, `#+tags[]: a b` and `#+date: <2030-01-31 Thu>`.
fn org(text: &str) -> Option<Page<'_>> {
    let mut page = Page {
        members: Vec::new(),
        body: text,
    };
    for line in text.split_inclusive('\n').take(limits::FIELDS + 1) {
        let member = line
            .strip_prefix("#+")
            .and_then(|line| line.split_once(':'));
        let Some((name, value)) = member else { break };
        let name = name.to_lowercase();
        let value = value.trim();
        page.members.push(match name.strip_suffix("[]") {
            Some(name) => (name.to_owned(), list(value.split_whitespace())),
            None if name.ends_with("date") || name == "lastmod" => {
                (name, Cell::typed(value.trim_matches(['<', '>', '[', ']'])))
            }
            None => (name, Cell::typed(value)),
        });
        page.body = &page.body[line.len()..];
    }
    (!page.members.is_empty()).then_some(page)
}

/// Lines such as `.. title: Us`, in a comment.
fn nikola(text: &str) -> Option<Page<'_>> {
    let (comment, after) = text.strip_prefix("<!--")?.split_once("-->")?;
    let mut members = Vec::new();
    let lines = comment.lines().filter(|line| !line.trim().is_empty());
    for line in lines.take(limits::FIELDS + 1) {
        let (name, value) = line.trim().strip_prefix(".. ")?.split_once(':')?;
        members.push(header_cell((name.to_lowercase(), vec![value.trim()])));
    }
    let body = after.strip_prefix('\r').unwrap_or(after);
    let body = body.strip_prefix('\n').unwrap_or(body);
    (!members.is_empty()).then_some(Page { members, body })
}
