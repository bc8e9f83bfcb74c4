//! A change to the site's settings, said in words.

use fluentcms_core::proposal::Change;

use super::values::compact;

/// Backticks set names apart.
pub fn sentence(change: &Change) -> String {
    let (slug, name) = of_type(&change.path).unwrap_or_default();
    match name {
        "singleton" if change.after == true => format!("`{slug}` has a single entry."),
        "singleton" => format!("`{slug}` may have any number of entries."),
        "listed" if change.after == false => {
            format!("`{slug}` is left out of search, the sitemap and llms.txt.")
        }
        "listed" => format!("`{slug}` is listed in search, the sitemap and llms.txt."),
        _ => setting(change),
    }
}

/// The setting at a path, to start a sentence with.
pub fn subject(path: &str) -> String {
    match of_type(path) {
        None => "The site's address".to_owned(),
        Some((slug, "url")) => format!("The address pattern of `{slug}`"),
        Some((slug, "title")) => format!("The title field of `{slug}`"),
        Some((slug, name)) => format!("The setting `{name}` of `{slug}`"),
    }
}

fn of_type(path: &str) -> Option<(&str, &str)> {
    path.strip_prefix("types.")?.split_once('.')
}

fn setting(change: &Change) -> String {
    let subject = subject(&change.path);
    let old = compact(&change.before);
    let new = compact(&change.after);
    if change.before.is_null() {
        format!("{subject} is set to `{new}`.")
    } else if change.after.is_null() {
        format!("{subject}, `{old}`, is removed.")
    } else {
        format!("{subject} changes from `{old}` to `{new}`.")
    }
}
