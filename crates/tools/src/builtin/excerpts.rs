//! Long changes, cut down to the words that differ.

use std::ops::Range;
use std::time::{Duration, Instant};

use serde_json::Value;
use similar::DiffTag;
use similar::algorithms::{Capture, Replace, myers};
use unicode_segmentation::UnicodeSegmentation;

/// A shorter text is given whole.
const LONG_BYTES: usize = 120;
/// Words and spaces kept on each side of a difference.
const CONTEXT: usize = 6;
/// Past it the excerpts are longer, never wrong.
const COMPARING_TIME: Duration = Duration::from_millis(200);

pub(super) struct Excerpts {
    /// Absent if changes are wanted whole.
    deadline: Option<Instant>,
}

impl Excerpts {
    pub fn wanted(brief: Option<bool>) -> Self {
        Self {
            deadline: (brief == Some(true)).then(|| Instant::now() + COMPARING_TIME),
        }
    }

    /// Cuts each of an item's `changes`.
    pub fn cut_item(&self, mut item: Value) -> Value {
        if let Some(Value::Array(changes)) = item.get_mut("changes") {
            for change in changes {
                self.cut(change);
            }
        }
        item
    }

    /// Where a change's `before` and `after` are long texts, keeps only what differs, with a few
    /// words around it, and says so in `excerpt`.
    pub fn cut(&self, change: &mut Value) {
        let (Some(before), Some(after)) = (change["before"].as_str(), change["after"].as_str())
        else {
            return;
        };
        if self.deadline.is_none() || before.len().max(after.len()) <= LONG_BYTES {
            return;
        }
        let old: Vec<&str> = before.split_word_bounds().collect();
        let new: Vec<&str> = after.split_word_bounds().collect();
        let mut hook = Replace::new(Capture::new());
        let deadline = self.deadline;
        let Ok(()) =
            myers::diff_deadline(&mut hook, &old, 0..old.len(), &new, 0..new.len(), deadline);
        let mut steps = hook.into_inner().into_ops();
        steps.retain(|step| step.tag() != DiffTag::Equal);
        let before = excerpt(&old, steps.iter().map(|step| step.old_range()).collect());
        let after = excerpt(&new, steps.iter().map(|step| step.new_range()).collect());
        change["before"] = before.into();
        change["after"] = after.into();
        change["excerpt"] = true.into();
    }
}

fn excerpt(words: &[&str], differing: Vec<Range<usize>>) -> String {
    let mut text = String::new();
    let mut done = 0;
    for range in differing {
        let start = range.start.saturating_sub(CONTEXT).clamp(done, words.len());
        let end = (range.end + CONTEXT).clamp(start, words.len());
        if start > done {
            text.push('…');
        }
        text.extend(words[start..end].iter().copied());
        done = end;
    }
    if done < words.len() {
        text.push('…');
    }
    text
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_words_that_differ_stay_with_their_neighbours() {
        let filler = "one two three four five six seven eight ".repeat(4);
        let text = |first, second| format!("{first} {filler}{second} {filler}end");
        let mut change = json!({"before": text("Colour", "grey"), "after": text("Color", "gray")});
        Excerpts::wanted(Some(true)).cut(&mut change);
        let expected = json!({
            "before": "Colour one two three…six seven eight grey one two three…",
            "after": "Color one two three…six seven eight gray one two three…",
            "excerpt": true,
        });
        assert_eq!(change, expected);

        let short = json!({"before": "a b", "after": "a c"});
        let mut change = short.clone();
        Excerpts::wanted(Some(true)).cut(&mut change);
        assert_eq!(change, short);
    }
}
