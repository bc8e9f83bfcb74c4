//! Words and phrases that must not appear.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::built_in::{Built, check_type, distinct, quoted, violation_as_read};
use super::letters::letters;
use super::phrases::{PHRASE_CHARACTERS, Phrases, folded};
use super::{Check, CheckType, Subject, Text, Violation};

pub(super) fn banned_terms() -> Arc<dyn CheckType> {
    check_type(
        "banned_terms",
        "Finds whole words or phrases, in any script, ignoring case.",
        build,
    )
}

#[derive(Deserialize, JsonSchema)]
struct Settings {
    /// The words and phrases to refuse.
    #[schemars(length(min = 1, max = 5000))]
    terms: Vec<String>,
    /// What to write in place of any of them.
    replacement: Option<String>,
    /// What to write in place of particular terms, by term.
    #[serde(default)]
    replacements: BTreeMap<String, String>,
}

/// Each term with its replacement.
struct BannedTerms(Phrases<Option<Arc<str>>>);

fn build(settings: Settings) -> Built {
    let known: HashSet<String> = settings.terms.iter().map(|term| folded(term)).collect();
    let mut particular: HashMap<String, Arc<str>> = HashMap::new();
    for (term, replacement) in settings.replacements {
        let key = folded(&term);
        if !known.contains(&key) {
            let stray = quoted(&term);
            let wanted = format!("keyed by terms that are in `terms`, which {stray} is not");
            return Err(("replacements", wanted));
        }
        particular.insert(key, replacement.into());
    }
    let general: Option<Arc<str>> = settings.replacement.map(Arc::from);
    let mut phrases = Phrases::new();
    for term in &settings.terms {
        let replacement = particular.get(&folded(term)).or(general.as_ref());
        if !phrases.add(term, replacement.cloned()) {
            let wanted = format!("a list of terms of 1 to {PHRASE_CHARACTERS} visible characters");
            return Err(("terms", wanted));
        }
    }
    Ok(Arc::new(BannedTerms(phrases)))
}

impl Check for BannedTerms {
    fn run(&self, subject: &Subject) -> Vec<Violation> {
        let mut violations = Vec::new();
        for text in subject.texts() {
            let letters = letters(&text.read, text.prose);
            for (found, replacement) in distinct(self.0.find(&text.read, &letters)) {
                violations.push(banned(&text, found, replacement.as_deref()));
            }
        }
        violations
    }

    fn reads_only_values(&self) -> bool {
        true
    }
}

fn banned(text: &Text, found: &str, replacement: Option<&str>) -> Violation {
    let advice = match replacement {
        None | Some("") => "Remove it, or say it another way.".to_owned(),
        Some(replacement) => format!("Write {} instead.", quoted(replacement)),
    };
    let message = format!("{} is a banned term. {advice}", quoted(found));
    Violation {
        replacement: replacement.map(str::to_owned),
        ..violation_as_read(text, found, message)
    }
}
