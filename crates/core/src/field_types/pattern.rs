//! Users' regular expressions.

use regex::{Regex, RegexBuilder};
use regex_syntax::hir::{Class, Hir, HirKind};

/// Matching takes time linear in the text, and the size limit bounds the factor.
pub fn compile_pattern(pattern: &str) -> Result<Regex, String> {
    if pattern.len() > 2_000 {
        return Err("a regular expression of at most 2,000 characters".to_owned());
    }
    RegexBuilder::new(pattern)
        .size_limit(4 << 20)
        .build()
        .map_err(|error| {
            let error = error.to_string();
            let cause = error
                .lines()
                .last()
                .unwrap_or_default()
                .trim_start_matches("error: ")
                .trim_end_matches('.');
            format!("a regular expression without look-around or backreferences ({cause})")
        })
}

/// Texts that are likely to match `pattern`, shortest first, the last of them `length` characters or more if it can be.
pub(super) fn matching_text(pattern: &str, length: usize) -> Vec<String> {
    let Ok(parsed) = regex_syntax::parse(pattern) else {
        return Vec::new();
    };
    let spell_with = |mut extra: usize| {
        let mut text = String::new();
        spell(&parsed, &mut extra, &mut text);
        text
    };
    let shortest = spell_with(0);
    let lacking = length.saturating_sub(shortest.chars().count());
    let padded = format!("{shortest}{}", "x".repeat(lacking));
    vec![shortest, spell_with(lacking), padded]
}

/// Appends a match, repeating what may repeat until `extra` more characters are spent.
fn spell(pattern: &Hir, extra: &mut usize, text: &mut String) {
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(Class::Bytes(class)) => {
            text.extend(class.iter().next().map(|range| char::from(range.start())))
        }
        HirKind::Class(Class::Unicode(class)) => {
            let allowed = |c: &char| {
                class
                    .iter()
                    .any(|range| (range.start()..=range.end()).contains(c))
            };
            text.extend(
                ['a', 'A', '1', ' ']
                    .into_iter()
                    .find(allowed)
                    .or(class.iter().next().map(|r| r.start())),
            );
        }
        HirKind::Capture(group) => spell(&group.sub, extra, text),
        HirKind::Concat(parts) => parts.iter().for_each(|part| spell(part, extra, text)),
        HirKind::Alternation(options) => options
            .iter()
            .take(1)
            .for_each(|first| spell(first, extra, text)),
        HirKind::Repetition(repeat) => {
            for round in 0..repeat.max.unwrap_or(u32::MAX) {
                let optional = round >= repeat.min;
                if optional && *extra == 0 {
                    break;
                }
                let before = text.len();
                spell(&repeat.sub, &mut 0, text);
                if text.len() == before {
                    break;
                } else if optional {
                    *extra = extra.saturating_sub(text[before..].chars().count());
                }
            }
        }
    }
}
