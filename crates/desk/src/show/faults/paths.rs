//! A path such as `rule.examples[0]`, said as a form shows it.

use crate::show::text;

/// Parts of a path that no form shows, unless they are all there is.
const WRAPPERS: [&str; 6] = [
    "rule",
    "routing",
    "check",
    "settings",
    "definition",
    "facts",
];

/// Any other name with a dot in it, such as a file's, is not a path.
pub fn in_words(message: &str, own_path: Option<&str>) -> String {
    if matches!(own_path, Some("key" | "new_key")) {
        return message.to_owned();
    }
    let parts: Vec<&str> = message.split('`').collect();
    let mut said = String::new();
    for (index, part) in parts.iter().enumerate() {
        if index % 2 == 0 {
            said.push_str(part);
            continue;
        }
        let is_path = part.contains('[') || (Some(*part) == own_path && part.contains('.'));
        match words(part).filter(|_| is_path) {
            Some(words) => said.push_str(&words),
            None if index + 1 == parts.len() => said.push_str(&format!("`{part}")),
            None => said.push_str(&format!("`{part}`")),
        }
    }
    said
}

fn words(path: &str) -> Option<String> {
    let steps: Vec<&str> = path.split('.').collect();
    let mut words = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        if index + 1 == steps.len() || !WRAPPERS.contains(step) {
            words.push(step_in_words(step)?);
        }
    }
    Some(words.join(" › "))
}

/// People count from 1.
fn step_in_words(step: &str) -> Option<String> {
    let mut parts = step.split('[');
    let name = parts.next()?;
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    if name.is_empty() || !name.chars().all(is_plain) {
        return None;
    }
    let mut words = match name {
        "examples" | "fields" | "blocks" | "types" if name != step => {
            text::label(name.trim_end_matches('s'))
        }
        _ => text::label(name),
    };
    for index in parts {
        let index: u32 = index.strip_suffix(']')?.parse().ok()?;
        words += &format!(" {}", u64::from(index) + 1);
    }
    Some(words)
}

#[cfg(test)]
mod tests {
    use super::in_words;

    #[test]
    fn a_path_is_said_in_words_and_any_other_name_is_kept() {
        for (message, path, expected) in [
            ("`rule.examples[0]` fails.", "", "Example 1 fails."),
            ("`rule.routing.when` is", "rule.routing.when", "When is"),
            ("Cut `faq[1].long_answer`.", "", "Cut Faq 2 › Long answer."),
            ("`fields[2].settings.max`", "", "Field 3 › Max"),
            ("`facts.pdf` exists.", "key", "`facts.pdf` exists."),
            ("`a[1].png` exists.", "key", "`a[1].png` exists."),
            ("It matches `a[0-9]`.", "a", "It matches `a[0-9]`."),
            ("One ` alone", "", "One ` alone"),
        ] {
            assert_eq!(in_words(message, Some(path)), expected);
        }
    }
}
