//! Turns other systems' names into valid ones, no two alike.

use std::collections::HashMap;

use fluentcms_core::item::valid_key;
use fluentcms_core::schema::is_field_name;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::marks::hash_text;

/// It leaves room for a number after it.
const NAME_BYTES: usize = 56;
const KEY_CHARS: usize = 170;
const LABEL_CHARS: usize = 100;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// The names that are taken among some that must differ.
pub struct Names {
    /// With the last number that was tried after each.
    taken: HashMap<String, usize>,
    joint: char,
    comparable: fn(&str) -> String,
}

impl Names {
    pub fn of_types() -> Self {
        Self::new('-', |slug| slug.replace('-', ""))
    }

    pub fn of_fields() -> Self {
        Self::new('_', str::to_ascii_lowercase)
    }

    pub fn of_components() -> Self {
        Self::new('-', |name| name.replace(['-', '.', '_'], "").to_lowercase())
    }

    pub fn of_keys() -> Self {
        Self::new('-', str::to_owned)
    }

    fn new(joint: char, comparable: fn(&str) -> String) -> Self {
        Self {
            taken: HashMap::new(),
            joint,
            comparable,
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.taken.contains_key(&(self.comparable)(name))
    }

    /// The name, with a number after it if it is taken.
    pub fn take(&mut self, wanted: &str) -> String {
        let stem = (self.comparable)(wanted);
        let mut number = self.taken.get(&stem).copied().unwrap_or(1);
        let mut name = wanted.to_owned();
        while self.has(&name) {
            number += 1;
            name = format!("{wanted}{}{number}", self.joint);
        }
        self.taken.insert((self.comparable)(&name), 1);
        self.taken.insert(stem, number);
        name
    }
}

/// `blog-post` for `blogPost`, `blog_post` or `Blog post`.
pub fn kebab(name: &str) -> String {
    let mut spaced = String::new();
    let mut previous = ' ';
    let mut letters = name.chars().peekable();
    while let Some(letter) = letters.next() {
        let ends_acronym = letters.peek().is_some_and(char::is_ascii_lowercase);
        if letter.is_ascii_uppercase() && (!previous.is_ascii_uppercase() || ends_acronym) {
            spaced.push(' ');
        }
        spaced.push(letter.to_ascii_lowercase());
        previous = letter;
    }
    joined_words(&spaced, "-")
}

pub fn type_slug(name: &str) -> String {
    led_by_letter(kebab(name), "type-")
}

pub fn field_name(name: &str) -> String {
    if is_field_name(name) && name.len() <= NAME_BYTES {
        return name.to_owned();
    }
    led_by_letter(joined_words(name, "_"), "field_")
}

pub fn component_name(name: &str) -> String {
    if is_field_name(&name.replace(['-', '.'], "_")) && name.len() <= NAME_BYTES {
        return name.to_owned();
    }
    led_by_letter(joined_words(name, "-"), "component-")
}

fn joined_words(text: &str, joint: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    words.join(joint)
}

fn led_by_letter(mut name: String, prefix: &str) -> String {
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        name.insert_str(0, prefix);
    }
    name.truncate(NAME_BYTES);
    name.trim_end_matches(['-', '_']).to_owned()
}

/// One that cannot be a key as it is gets a hash, so that two such stay apart.
pub fn key(text: &str) -> String {
    if text.chars().count() <= KEY_CHARS + 20
        && let Ok(key) = valid_key(text)
    {
        return key;
    }
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '.');
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let readable: String = words.join("-").chars().take(KEY_CHARS).collect();
    let key = format!("{}-{readable}", hash_text(text));
    valid_key(&key).unwrap_or_else(|_| hash_text(text))
}

/// On one line, and short.
pub fn label(text: &str) -> Option<String> {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let label: String = words.join(" ").chars().take(LABEL_CHARS).collect();
    (!label.is_empty()).then_some(label)
}

/// A path or a key as it stands in an address.
pub fn encoded(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED).to_string()
}

pub fn decoded(path: &str) -> String {
    fluentcms_core::item::normal_key(&percent_decode_str(path).decode_utf8_lossy())
}

#[cfg(test)]
mod tests {
    use fluentcms_core::schema::is_slug;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn ids_become_kebab_case() {
        for (id, slug) in [
            ("blogPost", "blog-post"),
            ("SEOSettings", "seo-settings"),
            ("landing_page", "landing-page"),
            ("hero2Column", "hero2-column"),
            ("3d", "type-3d"),
            ("茶", "type"),
        ] {
            assert_eq!(type_slug(id), slug);
        }
    }

    #[test]
    fn names_that_would_collide_are_numbered() {
        let mut names = Names::of_types();
        let taken = ["blog-post", "blogpost", "blog-post"].map(|slug| names.take(slug));
        assert_eq!(taken, ["blog-post", "blogpost-2", "blog-post-3"]);
    }

    proptest! {
        #[test]
        fn any_text_gives_valid_names(text in ".{0,300}") {
            prop_assert!(is_slug(&type_slug(&text)));
            prop_assert!(is_field_name(&field_name(&text)));
            prop_assert!(valid_key(&key(&text)).is_ok());
        }
    }
}
