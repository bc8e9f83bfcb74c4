//! Compares headers with field names, and makes field names from headers.

use std::collections::HashMap;

use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A name without its case, accents, spaces and punctuation.
pub(super) fn folded(name: &str) -> String {
    name.nfkd()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// A distinct snake_case name for each header.
pub(super) fn field_names(headers: &[String]) -> Vec<String> {
    let names: Vec<String> = headers.iter().map(|header| snake_case(header)).collect();
    let mut uses = HashMap::<&str, usize>::new();
    for name in &names {
        *uses.entry(name).or_default() += 1;
    }
    let mut distinct = Vec::new();
    for (name, header) in names.iter().zip(headers) {
        if uses[name.as_str()] == 1 || name == header {
            distinct.push(name.clone());
        } else {
            distinct.push(marked(name, header));
        }
    }
    distinct
}

pub(super) fn snake_case(header: &str) -> String {
    let letters: Vec<char> = header
        .replace('ß', "ss")
        .nfkd()
        .filter(|c| !is_combining_mark(*c))
        .collect();
    let mut spaced = String::new();
    for (index, letter) in letters.iter().enumerate() {
        if letter.is_uppercase() && index > 0 && letters[index - 1].is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_ascii_alphanumeric() {
            letter.to_ascii_lowercase()
        } else {
            ' '
        });
    }
    let mut name = spaced.split_whitespace().collect::<Vec<_>>().join("_");
    let has_no_word = !name.contains(|c: char| c.is_ascii_alphabetic());
    let is_foreign = name.is_empty() || (has_no_word && !header.is_ascii());
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        name.insert_str(0, "field_");
    }
    if is_foreign || name.len() > 64 {
        marked(&name, &header.to_lowercase())
    } else {
        name
    }
}

/// The mark comes from the header, not its position, so a later file finds the field with its
/// columns in any order.
fn marked(name: &str, header: &str) -> String {
    let stem = name.get(..57).unwrap_or(name).trim_end_matches('_');
    let hash = Sha256::digest(header.nfc().collect::<String>());
    format!("{stem}_{}", hex::encode(&hash[..3]))
}
