//! A change to the site's settings, said in words.

use fluentcms_core::proposal::Change;
use fluentcms_core::settings::{LOCALES, type_setting};
use serde_json::{Map, Value};

use super::values::compact;

/// Backticks set names apart.
pub fn sentence(change: &Change) -> String {
    let (slug, name) = type_setting(&change.path).unwrap_or_default();
    match name {
        _ if change.path == LOCALES => about_locales(change),
        "url" if change.before.is_object() || change.after.is_object() => about_patterns(change),
        "singleton" if change.after == true => format!("`{slug}` has a single entry."),
        "singleton" => format!("`{slug}` may have any number of entries."),
        "listed" if change.after == false => {
            format!("`{slug}` is left out of search, the sitemap and llms.txt.")
        }
        "listed" => format!("`{slug}` is listed in search, the sitemap and llms.txt."),
        _ => setting(&subject(&change.path), &change.before, &change.after),
    }
}

/// The setting at a path, to start a sentence with.
pub fn subject(path: &str) -> String {
    match type_setting(path) {
        None => "The site's address".to_owned(),
        Some((slug, "url")) => format!("The address pattern of `{slug}`"),
        Some((slug, "title")) => format!("The title field of `{slug}`"),
        Some((slug, name)) => format!("The setting `{name}` of `{slug}`"),
    }
}

fn about_locales(change: &Change) -> String {
    let [old, new] =
        [&change.before, &change.after].map(|side| side.as_array().map_or(&[][..], Vec::as_slice));
    let same = |all: &[Value], locale: &Value| {
        all.iter().position(|other| other["code"] == locale["code"])
    };
    let mut sentences = Vec::new();
    for (index, locale) in new.iter().enumerate() {
        let code = compact(&locale["code"]);
        let earlier = same(old, locale);
        if index == 0 && earlier != Some(0) {
            sentences.push(format!("`{code}` becomes the base locale, for good."));
            continue;
        }
        let fallback = fallback_of(locale);
        match earlier.map(|index| &old[index]) {
            None => sentences.push(format!(
                "Adds the locale `{code}`, which falls back to {fallback}."
            )),
            Some(earlier) if earlier != locale => sentences.push(format!(
                "`{code}` falls back to {fallback}, and no longer to {}.",
                fallback_of(earlier)
            )),
            Some(_) => {}
        }
    }
    for gone in old.iter().filter(|locale| same(new, locale).is_none()) {
        let code = compact(&gone["code"]);
        sentences.push(format!(
            "Removes the locale `{code}`. Its translations are no longer delivered, and are kept."
        ));
    }
    if !new
        .iter()
        .filter_map(|locale| same(old, locale))
        .is_sorted()
    {
        let codes: Vec<String> = new.iter().map(|locale| compact(&locale["code"])).collect();
        sentences.push(format!(
            "The locales are put in this order: {}.",
            codes.join(", ")
        ));
    }
    sentences.join(" ")
}

fn fallback_of(locale: &Value) -> String {
    let Some(codes) = locale["fallback"].as_array() else {
        return "the base".to_owned();
    };
    if codes.is_empty() {
        return "none".to_owned();
    }
    let codes: Vec<String> = codes
        .iter()
        .map(|code| format!("`{}`", compact(code)))
        .collect();
    codes.join(", then ")
}

/// Where either side has a pattern for each of some locales.
fn about_patterns(change: &Change) -> String {
    let mut parts = Vec::new();
    for side in [&change.before, &change.after] {
        let names = side.as_object().into_iter().flat_map(Map::keys);
        parts.extend(names.map(|code| Some(code.as_str())));
        parts.extend(side.is_string().then_some(None));
    }
    parts.sort_unstable();
    parts.dedup();
    let subject = subject(&change.path);
    let mut sentences = Vec::new();
    for code in parts {
        let [before, after] = [&change.before, &change.after].map(|side| match code {
            Some(code) => &side[code],
            None if side.is_string() => side,
            None => &Value::Null,
        });
        if before != after {
            let place = code.map_or("for all locales".to_owned(), |code| format!("in `{code}`"));
            sentences.push(setting(&format!("{subject} {place}"), before, after));
        }
    }
    sentences.join(" ")
}

fn setting(subject: &str, before: &Value, after: &Value) -> String {
    let old = compact(before);
    let new = compact(after);
    if before.is_null() {
        format!("{subject} is set to `{new}`.")
    } else if after.is_null() {
        format!("{subject}, `{old}`, is removed.")
    } else {
        format!("{subject} changes from `{old}` to `{new}`.")
    }
}
