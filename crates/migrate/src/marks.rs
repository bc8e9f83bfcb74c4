//! Hashes of what earlier exports said. A value is proposed only if its hash is new, so an edit
//! made here stays until the same value changes there.

use std::collections::{BTreeMap, HashSet};

use fluentcms_core::state::State;
use fluentcms_engine::{ChangeSet, Engine, Person, Result};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

/// By the name of a field, with `@` and its locale unless that is the base. A name that starts with
/// `_` is no field's.
pub type ItemMarks = BTreeMap<String, String>;

/// By item. An item with no marks is forgotten.
pub type Marks = BTreeMap<String, ItemMarks>;

/// The hashes of its origins, with spaces between.
pub const ORIGINS: &str = "_origins";
pub const PERMALINK: &str = "_permalink";
/// Every item has it, so that one with no values is known too.
pub const BROUGHT: &str = "_";

pub fn hash(value: &Value) -> String {
    match value {
        Value::String(text) => hash_text(text),
        other => hash_text(&other.to_string()),
    }
}

pub fn hash_text(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))
}

/// The runs of one source whose sets are published or still wait.
#[derive(Default)]
pub struct History {
    pub source: String,
    /// Of all runs, whatever became of them.
    pub runs: usize,
    pub marks: Marks,
    pub waiting: Option<ChangeSet>,
    /// The items that the waiting set was given.
    pub in_waiting: HashSet<String>,
}

impl History {
    pub async fn load(engine: &Engine, person: &Person, source: String) -> Result<Self> {
        let past = engine.past_marks(person, &source).await?;
        let mut sets = past.iter().rev().map(|run| &run.change_set);
        let mut history = Self {
            source,
            runs: past.len(),
            waiting: sets.find(|set| set.state.is_undecided()).cloned(),
            ..Self::default()
        };
        for run in past {
            let waiting = history.waiting.as_ref();
            let waits = waiting.is_some_and(|set| set.id == run.change_set.id);
            if !waits && run.change_set.state != State::Published {
                continue;
            }
            let marks: Marks = serde_json::from_str(&run.marks)?;
            if waits {
                history.in_waiting.extend(marks.keys().cloned());
            }
            history.marks.extend(marks);
        }
        history.marks.retain(|_, marks| !marks.is_empty());
        Ok(history)
    }
}
