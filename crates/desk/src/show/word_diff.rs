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

/// What happens, to which old words, giving which new ones.
type Step = (DiffTag, Range<usize>, Range<usize>);

/// Past `deadline` the marks are coarser, never wrong. Each of `flagged` is highlighted where it stands in `after`.
pub fn render(before: &str, after: &str, flagged: &[&str], deadline: Instant) -> Markup {
    let (old, new) = (words(before), words(after));
    let steps = phrases(&operations(&old, &new, deadline), &new);
    let flags = flags(after, &new, flagged);
    let marked = |range: Range<usize>, is_change: bool| {
        let runs = new[range.clone()]
            .iter()
            .zip(&flags[range])
            .collect::<Vec<_>>();
        html! { @for run in runs.chunk_by(|a, b| a.1 == b.1) {
            @let text = revealed(&run.iter().map(|(word, _)| **word).collect::<String>(), is_change);
            @if *run[0].1 { mark { (text) } } @else { (text) }
        } }
    };
    let keeps_a_word = |(tag, _, come): &Step| {
        *tag == DiffTag::Equal && new[come.clone()].concat().contains(char::is_alphanumeric)
    };
    if !before.is_empty() && !after.is_empty() && before != after && !steps.iter().any(keeps_a_word)
    {
        // Each side stands alone, in its own direction.
        return html! {
            div.text.diff dir="auto" { del { (revealed(before, true)) } }
            div.text.diff dir="auto" { ins { (marked(0..new.len(), true)) } }
        };
    }
    html! { div.text.diff dir="auto" {
        @for (tag, gone, come) in steps {
            @if tag != DiffTag::Equal {
                @if !gone.is_empty() { del { (revealed(&old[gone].concat(), true)) } }
                @if !come.is_empty() { ins { (marked(come, !before.is_empty())) } }
            } @else if come.len() > 3 * CONTEXT && !flags[come.clone()].contains(&true) {
                (marked(come.start..come.start + CONTEXT, false))
                details.skipped { summary { "Unchanged text" } (marked(come.start + CONTEXT..come.end - CONTEXT, false)) }
                (marked(come.end - CONTEXT..come.end, false))
            } @else { (marked(come, false)) }
        }
    } }
}

/// `similar::capture_diff` does the same, but would compile every algorithm that it offers.
fn operations(old: &[&str], new: &[&str], deadline: Instant) -> Vec<DiffOp> {
    let mut hook = Compact::new(Replace::new(Capture::new()), old, new);
    let deadline = Some(deadline);
    let Ok(()) = myers::diff_deadline(&mut hook, old, 0..old.len(), new, 0..new.len(), deadline);
    hook.into_inner().into_inner().into_ops()
}

/// Joins changes that only a space parts, so that a rewritten phrase reads as one.
fn phrases(operations: &[DiffOp], new: &[&str]) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for (tag, gone, come) in operations.iter().map(DiffOp::as_tag_tuple) {
        match steps.as_mut_slice() {
            [.., earlier, (DiffTag::Equal, _, gap)]
                if tag != DiffTag::Equal && new[gap.clone()] == [" "] =>
            {
                *earlier = (
                    DiffTag::Replace,
                    earlier.1.start..gone.end,
                    earlier.2.start..come.end,
                );
                steps.pop();
            }
            _ => steps.push((tag, gone, come)),
        }
    }
    steps
}

/// Scripts without spaces go by character. Unicode's rules do so for all but katakana.
fn words(text: &str) -> Vec<&str> {
    let is_katakana = |word: &str| word.contains(|c| matches!(c, '\u{30a0}'..='\u{30ff}'));
    text.split_word_bounds()
        .flat_map(|word| {
            if is_katakana(word) {
                word.graphemes(true).collect()
            } else {
                vec![word]
            }
        })
        .collect()
}

/// For each word, whether it is part of a flagged text.
fn flags(text: &str, words: &[&str], flagged: &[&str]) -> Vec<bool> {
    let mut bytes = vec![false; text.len()];
    for (start, found) in flagged
        .iter()
        .filter(|sought| !sought.is_empty())
        .take(50)
        .flat_map(|sought| text.match_indices(sought))
    {
        bytes[start..start + found.len()].fill(true);
    }
    let mut end = 0;
    words
        .iter()
        .map(|word| {
            end += word.len();
            bytes[end - word.len()..end].contains(&true)
        })
        .collect()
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
            let rendered = render(
                before,
                after,
                &["miracle"],
                Instant::now() + Duration::from_secs(60),
            )
            .0;
            assert_eq!(
                rendered,
                format!("<div class=\"text diff\" dir=\"auto\">{expected}</div>")
            );
        }
    }
}
