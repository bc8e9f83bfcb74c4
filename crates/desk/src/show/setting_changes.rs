//! A change to the site's settings, said in words.

use fluentcms_core::proposal::Change;

use super::values::compact;

/// Backticks set names apart.
pub fn sentence(change: &Change) -> String {
    let of_type = change.path.strip_prefix("types.");
    let Some((slug, name)) = of_type.and_then(|rest| rest.split_once('.')) else {
        return setting("The site's address", change);
    };
    match name {
        "url" => setting(&format!("The address pattern of `{slug}`"), change),
        "title" => setting(&format!("The title field of `{slug}`"), change),
        "singleton" if change.after == true => format!("`{slug}` has a single entry."),
        "singleton" => format!("`{slug}` may have any number of entries."),
        "listed" if change.after == false => {
            format!("`{slug}` is left out of search, the sitemap and llms.txt.")
        }
        "listed" => format!("`{slug}` is listed in search, the sitemap and llms.txt."),
        _ => setting(&format!("`{}`", change.path), change),
    }
}

fn setting(subject: &str, change: &Change) -> String {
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
