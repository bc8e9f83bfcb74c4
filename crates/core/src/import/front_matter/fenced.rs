//! Front matter between two fences, such as `---`, `+++` or `---json`.

use std::ops::Range;

use serde_json::Value;

use super::{Page, lines, toml, unreadable, within_limit, yaml};
use crate::fault::clip;
use crate::import::json;
use crate::import::table::{Cell, line_ends};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Language {
    Yaml,
    Toml,
    Json,
}

impl Language {
    fn named(name: &str) -> Result<Self, String> {
        match name.to_lowercase().as_str() {
            "yaml" | "yml" => Ok(Self::Yaml),
            "toml" => Ok(Self::Toml),
            "json" => Ok(Self::Json),
            _ => Err(unreadable(&format!("`{}`", clip(name, 40)))),
        }
    }

    /// Of the front matter that lies in this part of the file.
    pub fn members(self, file: &str, part: Range<usize>) -> Result<Vec<(String, Cell)>, String> {
        within_limit(part.len())?;
        // With these, a parser's line numbers are the file's.
        let above = "\n".repeat(line_ends(&file[..part.start]));
        let text = &file[part];
        match self {
            Self::Yaml => yaml_members(&format!("{above}{text}")),
            Self::Toml => toml::members(&format!("{above}{text}")),
            Self::Json if text.trim_start().starts_with('{') => {
                json_members(&format!("{above}{text}"))
            }
            // Hexo leaves out the braces.
            Self::Json => json_members(&format!("{above}{{{text}}}")),
        }
    }
}

fn yaml_members(text: &str) -> Result<Vec<(String, Cell)>, String> {
    match yaml::parse(text)? {
        Value::Null => Ok(Vec::new()),
        Value::Object(members) => Ok(members
            .into_iter()
            .map(|(name, value)| (name, Cell::of_json(value)))
            .collect()),
        _ => Err("the front matter must be lines such as `title: About us`.".to_owned()),
    }
}

fn json_members(text: &str) -> Result<Vec<(String, Cell)>, String> {
    if let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(text) {
        let cause = json::cause(&error);
        let line = error.line();
        return Err(format!("line {line} of the front matter's JSON: {cause}."));
    }
    json::cells(text).map_err(|problem| format!("the front matter {problem}"))
}

struct Fence<'a> {
    closing: &'a str,
    /// As the opening line names it, or its marks imply.
    language: &'a str,
}

impl<'a> Fence<'a> {
    fn opened_by(line: &'a str) -> Option<Self> {
        let line = line.trim();
        if let Some(language @ ("yaml" | "toml" | "json")) = between_equals_signs(line) {
            return Some(Self {
                closing: line,
                language,
            });
        }
        let (mark, implied) = match line.get(..3)? {
            "---" => ('-', "yaml"),
            "+++" => ('+', "toml"),
            ";;;" => (';', "json"),
            _ => return None,
        };
        let after_marks = line.trim_start_matches(mark);
        let closing = &line[..line.len() - after_marks.len()];
        let named = after_marks.split('#').next().unwrap_or_default().trim();
        if !named.chars().all(|c| c.is_ascii_alphanumeric()) {
            return None;
        }
        let language = if named.is_empty() { implied } else { named };
        Some(Self { closing, language })
    }
}

fn between_equals_signs(line: &str) -> Option<&str> {
    line.strip_prefix("= ")?.strip_suffix(" =")
}

/// `None` unless a fence opens at `start`.
pub(super) fn read(text: &str, start: usize) -> Result<Option<Page<'_>>, String> {
    let opening = text[start..].split_inclusive('\n').next();
    let opening = opening.unwrap_or_default();
    let Some(fence) = Fence::opened_by(opening) else {
        return Ok(None);
    };
    let inside = start + opening.len();
    let is_usual = start == 0 && opening.trim_end() == "---";
    let may_be_rule = !is_usual && opening.trim().bytes().all(|byte| byte == b'-');
    if may_be_rule && !starts_with_member(&text[inside..]) {
        return Ok(None);
    }
    let language = Language::named(fence.language)?;
    let mut end = inside;
    for line in text[inside..].split_inclusive('\n') {
        let mark = line.trim_end();
        if mark == fence.closing || (language == Language::Yaml && mark == "...") {
            return Ok(Some(Page {
                members: language.members(text, inside..end)?,
                body: &text[end + line.len()..],
            }));
        }
        end += line.len();
    }
    Err(format!(
        "the front matter that opens on line {} is not closed. End it with a line of `{}`.",
        1 + line_ends(&text[..start]),
        clip(fence.closing, 20)
    ))
}

fn starts_with_member(yaml: &str) -> bool {
    let mut lines = yaml.lines().map(str::trim);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with('#'));
    first.and_then(lines::name_of).is_some()
}
