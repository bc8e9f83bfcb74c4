//! Finds words or a regular expression in one text, within a budget for all texts.

use std::ops::Range;
use std::time::{Duration, Instant};

use regex_syntax::hir::{Hir, HirKind};

use super::TextSearch;
use crate::expression::Pattern;
use crate::{Code, Fault};

const FIND_BYTES: usize = 2_000;
const PATTERN_TIME: Duration = Duration::from_secs(3);
/// One search cannot be stopped, so its worst case is bounded before it starts.
const PATTERN_COST_IN_ONE_TEXT: usize = 100_000_000;

pub(super) enum Matcher {
    Words {
        /// In lower case, unless case matters.
        words: String,
        match_case: bool,
        whole_word: bool,
    },
    Pattern {
        pattern: Pattern,
        time_left: Duration,
    },
}

impl Matcher {
    /// Also gives the characters that the search spells out, as against matching by a wildcard.
    pub fn new(search: &TextSearch) -> Result<(Self, String), Fault> {
        let find = &search.find;
        if find.is_empty() || find.len() > FIND_BYTES {
            return Err(invalid("text of 1 to 2,000 bytes"));
        }
        if !search.regex {
            let words = Self::Words {
                words: if search.match_case {
                    find.clone()
                } else {
                    lowered(find)
                },
                match_case: search.match_case,
                whole_word: search.whole_word,
            };
            return Ok((words, find.clone()));
        }
        Pattern::compile(find).map_err(|wanted| invalid(&wanted))?;
        let parsed = regex_syntax::parse(find).map_err(|_| invalid("a regular expression"))?;
        if parsed.properties().minimum_len() == Some(0) {
            return Err(invalid("a regular expression that cannot match empty text"));
        }
        let mut source = find.clone();
        if search.whole_word {
            source = format!(r"\b{{start-half}}(?:{source})\b{{end-half}}");
        }
        if !search.match_case {
            source.insert_str(0, "(?i)");
        }
        let pattern = Self::Pattern {
            pattern: Pattern::compile(&source).map_err(|wanted| invalid(&wanted))?,
            time_left: PATTERN_TIME,
        };
        let mut spelled = String::new();
        add_literals(&parsed, &mut spelled);
        Ok((pattern, spelled))
    }

    /// In order, and none overlaps another.
    pub fn find(&mut self, text: &str) -> Result<Vec<Range<usize>>, Fault> {
        match self {
            Self::Words {
                words,
                match_case,
                whole_word,
            } => {
                let mut found = if *match_case {
                    places(words, text)
                } else {
                    places(words, &lowered(text))
                };
                found.retain(|range| !*whole_word || stands_alone(text, range));
                Ok(found)
            }
            Self::Pattern { pattern, time_left } => {
                if pattern.cost(text) > PATTERN_COST_IN_ONE_TEXT {
                    return Err(too_costly());
                }
                let started = Instant::now();
                let mut found = Vec::new();
                for place in pattern.regex.find_iter(text) {
                    if started.elapsed() > *time_left {
                        break;
                    }
                    found.push(place.range());
                }
                spend(time_left, started)?;
                Ok(found)
            }
        }
    }

    /// Appends what replaces the match that starts at `start`.
    pub fn push_replacement(
        &mut self,
        text: &str,
        start: usize,
        replacement: &str,
        result: &mut String,
    ) -> Result<(), Fault> {
        if let Self::Pattern { pattern, time_left } = self
            && replacement.contains('$')
        {
            let started = Instant::now();
            if let Some(groups) = pattern.regex.captures_at(text, start) {
                let longest = groups.get_match().len();
                if longest.saturating_mul(replacement.matches('$').count()) > 64 << 20 {
                    return Err(too_costly());
                }
                groups.expand(replacement, result);
            }
            return spend(time_left, started);
        }
        result.push_str(replacement);
        Ok(())
    }

    /// The library would put nothing in place of a group that the pattern lacks, such as the `$5`
    /// of a price.
    pub fn check_replacement(&self, replacement: &str) -> Result<(), Fault> {
        let Self::Pattern { pattern, .. } = self else {
            return Ok(());
        };
        let regex = &pattern.regex;
        let refusal =
            |message: String| Err(Fault::of(Code::ArgumentInvalid, message).at("replace"));
        for after_dollar in replacement.replace("$$", " ").split('$').skip(1) {
            let name = group_name(after_dollar);
            let is_known = match name.parse::<usize>() {
                Ok(number) => number < regex.captures_len(),
                Err(_) => name.is_empty() || regex.capture_names().any(|known| known == Some(name)),
            };
            if !is_known {
                return refusal(format!(
                    "The regular expression has no group `{}`. Write $$ for a dollar sign, and \
                     ${{1}} for a group that a letter or a digit follows.",
                    crate::fault::clip(name, 80)
                ));
            }
        }
        if regex.captures_len() > 1 && replacement.contains(r"\1") {
            return refusal(r"Write $1 for the first group, not \1.".to_owned());
        }
        Ok(())
    }
}

fn group_name(after_dollar: &str) -> &str {
    if let Some(braced) = after_dollar.strip_prefix('{') {
        return braced.split_once('}').map_or("", |(name, _)| name);
    }
    let mut words = after_dollar.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.next().unwrap_or_default()
}

fn spend(time_left: &mut Duration, started: Instant) -> Result<(), Fault> {
    *time_left = time_left.saturating_sub(started.elapsed());
    if time_left.is_zero() {
        return Err(too_costly());
    }
    Ok(())
}

fn places(words: &str, text: &str) -> Vec<Range<usize>> {
    let found = text.match_indices(words);
    found.map(|(start, _)| start..start + words.len()).collect()
}

/// Every character keeps its length, so that a place in the result is a place in the text. A
/// pattern that ignores case would do the same, but not in linear time.
fn lowered(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let lower = |c: char| match c.to_lowercase().next() {
        Some('ς') => 'σ',
        Some(small) if small.len_utf8() == c.len_utf8() => small,
        _ => c,
    };
    text.chars().map(lower).collect()
}

fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    !text[..range.start].ends_with(is_in_word) && !text[range.end..].starts_with(is_in_word)
}

/// An underscore is not, since it marks emphasis in Markdown.
fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c)
}

fn add_literals(pattern: &Hir, spelled: &mut String) {
    if let HirKind::Literal(literal) = pattern.kind() {
        spelled.push_str(&String::from_utf8_lossy(&literal.0));
    }
    for part in pattern.kind().subs() {
        add_literals(part, spelled);
    }
}

fn invalid(wanted: &str) -> Fault {
    let message = format!("What to find must be {wanted}.");
    Fault::of(Code::ArgumentInvalid, message).at("find")
}

fn too_costly() -> Fault {
    let message = "The regular expression takes too much work. Simplify it, or search fewer \
                   entries or fields.";
    Fault::of(Code::LimitExceeded, message).at("find")
}
