//! Users' regular expressions.

use regex::{Regex, RegexBuilder};
use regex_syntax::hir::{Class, Hir, HirKind, Repetition};

/// Matching takes time linear in the text, and the size limit bounds the factor.
pub fn compile_pattern(pattern: &str) -> Result<Regex, String> {
    limit_pattern(pattern)?;
    build_pattern(pattern)
}

/// Refuses a pattern that is too long as the user wrote it.
pub(crate) fn limit_pattern(pattern: &str) -> Result<(), String> {
    if pattern.len() > 2_000 {
        return Err("a regular expression of at most 2,000 characters".to_owned());
    }
    Ok(())
}

pub(crate) fn build_pattern(pattern: &str) -> Result<Regex, String> {
    let built = RegexBuilder::new(pattern).size_limit(4 << 20).build();
    built.map_err(|error| {
        let error = error.to_string();
        let last_line = error.lines().last().unwrap_or_default();
        let cause = last_line
            .trim_start_matches("error: ")
            .trim_end_matches('.');
        format!("a regular expression without look-around or backreferences ({cause})")
    })
}

/// Texts that are likely to match `pattern`, shortest first, the last of them `length` characters
/// or more if it can be.
pub(super) fn matching_text(pattern: &str, length: usize) -> Vec<String> {
    let Ok(parsed) = regex_syntax::parse(pattern) else {
        return Vec::new();
    };
    let shortest = spelled_with(&parsed, 0);
    let lacking = length.saturating_sub(shortest.chars().count());
    let padded = format!("{shortest}{}", "x".repeat(lacking));
    vec![shortest, spelled_with(&parsed, lacking), padded]
}

fn spelled_with(pattern: &Hir, mut extra: usize) -> String {
    let mut text = String::new();
    spell(pattern, &mut extra, &mut text);
    text
}

/// Appends a match, repeating what may repeat until `extra` more characters are spent.
fn spell(pattern: &Hir, extra: &mut usize, text: &mut String) {
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(class) => {
            if let Some(c) = member_of(class) {
                text.push(c);
            }
        }
        HirKind::Capture(group) => spell(&group.sub, extra, text),
        HirKind::Concat(parts) => {
            for part in parts {
                spell(part, extra, text);
            }
        }
        HirKind::Alternation(options) => {
            if let Some(first) = options.first() {
                spell(first, extra, text);
            }
        }
        HirKind::Repetition(repeat) => spell_repeatedly(repeat, extra, text),
    }
}

fn spell_repeatedly(repeat: &Repetition, extra: &mut usize, text: &mut String) {
    for round in 0..repeat.max.unwrap_or(u32::MAX) {
        let is_optional = round >= repeat.min;
        if is_optional && *extra == 0 {
            return;
        }
        let before = text.len();
        spell(&repeat.sub, &mut 0, text);
        if text.len() == before {
            return;
        }
        if is_optional {
            *extra = extra.saturating_sub(text[before..].chars().count());
        }
    }
}

/// An ordinary character, where the class has one.
fn member_of(class: &Class) -> Option<char> {
    let ranges = match class {
        Class::Bytes(class) => return Some(class.ranges().first()?.start().into()),
        Class::Unicode(class) => class.ranges(),
    };
    for c in ['a', 'A', '1', ' '] {
        if ranges
            .iter()
            .any(|range| (range.start()..=range.end()).contains(&c))
        {
            return Some(c);
        }
    }
    Some(ranges.first()?.start())
}
