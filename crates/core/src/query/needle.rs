//! Text to be found in other text, ignoring case.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};

pub struct Needle {
    text: String,
    /// Compiled only once an entry is read, since an index may have the answer.
    pattern: OnceLock<Option<Regex>>,
}

impl Needle {
    /// So short a text is far within the limit on a compiled pattern.
    pub const BYTES: usize = 1_000;

    pub fn new(text: String) -> Self {
        Self {
            text,
            pattern: OnceLock::new(),
        }
    }

    pub fn is_in(&self, text: &str) -> bool {
        let pattern = self.pattern.get_or_init(|| {
            let mut pattern = RegexBuilder::new(&regex::escape(&self.text));
            pattern.case_insensitive(true).build().ok()
        });
        pattern
            .as_ref()
            .is_some_and(|pattern| pattern.is_match(text))
    }
}

/// A copy is not compiled, so one that is kept as an index's name stays small.
impl Clone for Needle {
    fn clone(&self) -> Self {
        Self::new(self.text.clone())
    }
}

impl PartialEq for Needle {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Needle {}

impl Hash for Needle {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}
