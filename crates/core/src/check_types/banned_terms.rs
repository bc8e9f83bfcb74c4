//! Words and phrases that must not appear.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::built_in::{Built, check_type, distinct, quoted, violation_as_read};
use super::letters::letters;
use super::phrases::{PHRASE_CHARACTERS, Phrases, folded};
use super::{Check, CheckType, Subject, Violation};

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

fn build(
    Settings {
        terms,
        replacement,
        replacements,
    }: Settings,
) -> Built {
    let known: HashSet<String> = terms.iter().map(|term| folded(term)).collect();
    if let Some(stray) = replacements
        .keys()
        .find(|term| !known.contains(&folded(term)))
    {
        return Err((
            "replacements",
            format!(
                "keyed by terms that are in `terms`, which {} is not",
                quoted(stray)
            ),
        ));
    }
    let general: Option<Arc<str>> = replacement.map(Arc::from);
    let particular: HashMap<String, Arc<str>> = replacements
        .into_iter()
        .map(|(term, with)| (folded(&term), with.into()))
        .collect();
    let mut phrases = Phrases::new();
    for term in &terms {
        if !phrases.add(
            term,
            particular.get(&folded(term)).or(general.as_ref()).cloned(),
        ) {
            return Err((
                "terms",
                format!("a list of terms of 1 to {PHRASE_CHARACTERS} visible characters"),
            ));
        }
    }
    Ok(Arc::new(BannedTerms(phrases)))
}

impl Check for BannedTerms {
    fn run(&self, subject: &Subject) -> Vec<Violation> {
        let mut violations = Vec::new();
        for text in subject.texts() {
            let letters = letters(&text.read, text.prose);
            violations.extend(distinct(self.0.find(&text.read, &letters)).map(
                |(found, replacement)| {
                    let advice = match replacement.as_deref() {
                        None | Some("") => "Remove it, or say it another way.".to_owned(),
                        Some(replacement) => format!("Write {} instead.", quoted(replacement)),
                    };
                    let message = format!("{} is a banned term. {advice}", quoted(found));
                    Violation {
                        replacement: replacement.as_deref().map(str::to_owned),
                        ..violation_as_read(&text, found, message)
                    }
                },
            ));
        }
        violations
    }
}
