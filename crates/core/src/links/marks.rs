//! The parts of a text that a translation must keep as they are: tokens and addresses.

use std::ops::Range;

use super::{Prose, addresses, tokens};

pub(crate) struct Mark {
    pub range: Range<usize>,
    /// The same for two spellings of one token.
    pub meaning: String,
}

/// In order, and none inside another.
pub(crate) fn marks(text: &str, prose: Prose) -> Vec<Mark> {
    let mut found = Vec::new();
    for token in tokens(text, prose) {
        let backslash = if token.escaped { "\\" } else { "" };
        found.push(Mark {
            meaning: format!("{backslash}{{{{{}#{}}}}}", token.target, token.field),
            range: token.range,
        });
    }
    for range in addresses(text, prose) {
        if let Some(address) = text
            .get(range.clone())
            .filter(|address| !address.is_empty())
        {
            let meaning = address.to_owned();
            found.push(Mark { range, meaning });
        }
    }
    found.sort_by_key(|mark| (mark.range.start, usize::MAX - mark.range.end));
    let mut done = 0;
    found.retain(|mark| {
        let is_apart = mark.range.start >= done;
        if is_apart {
            done = mark.range.end;
        }
        is_apart
    });
    found
}
