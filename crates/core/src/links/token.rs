//! Finds `{{type/key#field}}` in text.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag};
use regex::Regex;

use crate::item::{EntryId, normal_key};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prose {
    Plain,
    Markdown,
}

#[derive(Debug, PartialEq)]
pub struct Token<'a> {
    /// With the backslash, if it is escaped.
    pub range: Range<usize>,
    pub target: EntryId,
    pub field: &'a str,
    pub escaped: bool,
    /// It stands in raw HTML inside Markdown.
    pub in_html: bool,
}

static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"\{\{ *[a-z][a-z0-9-]*/[^{}#\n]+#[A-Za-z][A-Za-z0-9_.]* *\}\}").ok()
});

static CODE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new("[`\t<]|~~~|    ").ok());

/// The tokens of a text, in order, leaving out those in Markdown code.
pub fn tokens(text: &str, prose: Prose) -> Vec<Token<'_>> {
    if !text.contains("{{") {
        return Vec::new();
    }
    let Some(pattern) = &*TOKEN else {
        return Vec::new();
    };
    let mut found: Vec<Token> = pattern
        .find_iter(text)
        .filter_map(|braces| read(text, braces.range()))
        .collect();
    if prose == Prose::Markdown && !found.is_empty() && may_have_code(text) {
        let (code, html) = verbatim_parts(text);
        found.retain_mut(|token| {
            token.in_html = covers(&html, token.range.start);
            !covers(&code, token.range.start)
        });
    }
    found
}

fn may_have_code(markdown: &str) -> bool {
    CODE.as_ref().is_none_or(|code| code.is_match(markdown))
}

fn read(text: &str, braces: Range<usize>) -> Option<Token<'_>> {
    let inside = text[braces.clone()].trim_matches(['{', '}', ' ']);
    let (entry, field) = inside.split_once('#')?;
    let (slug, key) = entry.split_once('/')?;
    // The backslash is not in the pattern, which can then skip to each `{{`.
    let escaped = text[..braces.start].ends_with('\\');
    Some(Token {
        range: braces.start - usize::from(escaped)..braces.end,
        target: EntryId::new(slug, &normal_key(key)),
        field,
        escaped,
        in_html: false,
    })
}

/// Where the code is, and where the raw HTML is, each in order.
fn verbatim_parts(markdown: &str) -> (Vec<Range<usize>>, Vec<Range<usize>>) {
    let mut code = Vec::new();
    let mut html = Vec::new();
    for (event, range) in Parser::new_ext(markdown, Options::empty()).into_offset_iter() {
        match event {
            Event::Code(_) | Event::Start(Tag::CodeBlock(_)) => code.push(range),
            Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock) => html.push(range),
            _ => {}
        }
    }
    (code, html)
}

fn covers(ranges: &[Range<usize>], position: usize) -> bool {
    ranges
        .get(ranges.partition_point(|range| range.end <= position))
        .is_some_and(|range| range.contains(&position))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_tokens_outside_code_are_found() {
        let cases: &[(&str, Prose, &[&str])] = &[
            (
                "{{product/a b/音#price}} {{ plan/x#name }}",
                Prose::Plain,
                &["product/a b/音#price", "plan/x#name"],
            ),
            (
                "{{name}} {{a/b}} {{ a.b }} {{A/b#c}} {{a/#c}}",
                Prose::Plain,
                &[],
            ),
            ("`{{a/b#c}}`", Prose::Plain, &["a/b#c"]),
            (
                "`{{a/b#c}}` {{a/b#d}}\n\n```\n{{a/b#e}}\n```\n\n    {{a/b#f}}",
                Prose::Markdown,
                &["a/b#d"],
            ),
            ("- one\n    - {{a/b#c}}", Prose::Markdown, &["a/b#c"]),
            (r"\{{a/b#c}} {{{a/b#d}}}", Prose::Markdown, &["a/b#d"]),
        ];
        for (text, prose, expected) in cases {
            let live = tokens(text, *prose)
                .into_iter()
                .filter(|token| !token.escaped);
            assert_eq!(
                live.map(|token| format!("{}#{}", token.target, token.field))
                    .collect::<Vec<_>>(),
                *expected
            );
        }
    }
}
