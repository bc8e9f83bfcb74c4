//! Two texts as one, with what goes and what comes marked word by word.

use std::ops::Range;
use std::time::Instant;

use maud::{Markup, html};
use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::{DiffOp, DiffTag};
use unicode_segmentation::UnicodeSegmentation;

use super::text::revealed;

/// Words kept in sight on each side of a change.
const CONTEXT: usize = 40;

/// The most flagged texts that are looked for.
const FLAGS_SOUGHT: usize = 50;

/// What happens, to which old words, giving which new ones.
struct Step {
    tag: DiffTag,
    old: Range<usize>,
    new: Range<usize>,
}

/// The new text, as words.
struct NewText<'a> {
    words: Vec<&'a str>,
    /// For each word, whether it is part of a flagged text.
    flags: Vec<bool>,
}

/// Past `deadline` the marks are coarser, never wrong. Each of `flagged` is highlighted where it
/// stands in `after`.
pub fn render(before: &str, after: &str, flagged: &[&str], deadline: Instant) -> Markup {
    let old = words(before);
    let new = NewText::new(after, flagged);
    let steps = phrases(&operations(&old, &new.words, deadline), &new.words);
    let is_replaced = !before.is_empty() && !after.is_empty() && before != after;
    if is_replaced && !steps.iter().any(|step| new.keeps_a_word(step)) {
        // Each side stands alone, in its own direction.
        return html! {
            div.text.diff dir="auto" { del { (revealed(before, true)) } }
            div.text.diff dir="auto" { ins { (new.marked(0..new.words.len(), true)) } }
        };
    }
    html! {
        div.text.diff dir="auto" {
            @for step in steps {
                @if step.tag == DiffTag::Equal {
                    (new.unchanged(step.new))
                } @else {
                    @if !step.old.is_empty() {
                        del { (revealed(&old[step.old].concat(), true)) }
                    }
                    @if !step.new.is_empty() {
                        ins { (new.marked(step.new, !before.is_empty())) }
                    }
                }
            }
        }
    }
}

impl<'a> NewText<'a> {
    fn new(text: &'a str, flagged: &[&str]) -> Self {
        let words = words(text);
        let flags = flags(text, &words, flagged);
        Self { words, flags }
    }

    fn keeps_a_word(&self, step: &Step) -> bool {
        let mut words = self.words[step.new.clone()].iter();
        step.tag == DiffTag::Equal && words.any(|word| word.contains(char::is_alphanumeric))
    }

    /// These words, with each run of flagged ones highlighted.
    fn marked(&self, range: Range<usize>, is_change: bool) -> Markup {
        let mut runs = Vec::new();
        let mut start = range.start;
        for flags in self.flags[range].chunk_by(|a, b| a == b) {
            let end = start + flags.len();
            let text = revealed(&self.words[start..end].concat(), is_change);
            runs.push(if flags[0] {
                html! { mark { (text) } }
            } else {
                text
            });
            start = end;
        }
        html! { @for run in &runs { (run) } }
    }

    /// The middle of a long stretch is folded away, unless something in the stretch is flagged.
    fn unchanged(&self, range: Range<usize>) -> Markup {
        if range.len() <= 3 * CONTEXT || self.flags[range.clone()].contains(&true) {
            return self.marked(range, false);
        }
        let middle = range.start + CONTEXT..range.end - CONTEXT;
        html! {
            (self.marked(range.start..middle.start, false))
            details.skipped {
                summary { "Unchanged text" }
                (self.marked(middle.clone(), false))
            }
            (self.marked(middle.end..range.end, false))
        }
    }
}

/// `similar::capture_diff` does the same, but would compile every algorithm that it offers.
pub fn operations(old: &[&str], new: &[&str], deadline: Instant) -> Vec<DiffOp> {
    let mut hook = Compact::new(Replace::new(Capture::new()), old, new);
    let deadline = Some(deadline);
    let Ok(()) = myers::diff_deadline(&mut hook, old, 0..old.len(), new, 0..new.len(), deadline);
    hook.into_inner().into_inner().into_ops()
}

/// Joins changes that only a space parts, so that a rewritten phrase reads as one.
fn phrases(operations: &[DiffOp], new: &[&str]) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for operation in operations {
        let tag = operation.tag();
        if tag != DiffTag::Equal
            && let [.., earlier, gap] = steps.as_mut_slice()
            && gap.tag == DiffTag::Equal
            && new[gap.new.clone()] == [" "]
        {
            earlier.tag = DiffTag::Replace;
            earlier.old.end = operation.old_range().end;
            earlier.new.end = operation.new_range().end;
            steps.pop();
        } else {
            steps.push(Step {
                tag,
                old: operation.old_range(),
                new: operation.new_range(),
            });
        }
    }
    steps
}

/// Scripts without spaces go by character. Unicode's rules do so for all but katakana.
pub fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for word in text.split_word_bounds() {
        if word.contains(is_katakana) {
            words.extend(word.graphemes(true));
        } else {
            words.push(word);
        }
    }
    words
}

fn is_katakana(c: char) -> bool {
    matches!(c, '\u{30a0}'..='\u{30ff}')
}

fn flags(text: &str, words: &[&str], flagged: &[&str]) -> Vec<bool> {
    let mut flagged_bytes = vec![false; text.len()];
    let sought_texts = flagged.iter().filter(|sought| !sought.is_empty());
    for sought in sought_texts.take(FLAGS_SOUGHT) {
        for (start, found) in text.match_indices(sought) {
            flagged_bytes[start..start + found.len()].fill(true);
        }
    }
    let mut flags = Vec::new();
    let mut start = 0;
    for word in words {
        let end = start + word.len();
        flags.push(flagged_bytes[start..end].contains(&true));
        start = end;
    }
    flags
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn only_what_changed_is_marked() {
        for (before, after, expected) in [
            (
                "[Shop](https://example.com/old)",
                "[Shop](https://example.com/new)",
                "[Shop](https://example.com/<del>old</del><ins>new</ins>)",
            ),
            (
                "今日は晴れです",
                "明日は晴れです",
                "<del>今</del><ins>明</ins>日は晴れです",
            ),
            ("コーヒー", "コーラー", "コー<del>ヒ</del><ins>ラ</ins>ー"),
            ("a <b>", "a <i>", "a &lt;<del>b</del><ins>i</ins>&gt;"),
            (
                "A miracle",
                "A miracle!",
                "A <mark>miracle</mark><ins>!</ins>",
            ),
        ] {
            let deadline = Instant::now() + Duration::from_secs(60);
            let rendered = render(before, after, &["miracle"], deadline).0;
            assert_eq!(
                rendered,
                format!("<div class=\"text diff\" dir=\"auto\">{expected}</div>")
            );
        }
    }
}
