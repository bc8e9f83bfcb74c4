//! A place in a translation has its locale after its top-level field: `seo@fr.title`, or `@fr` for
//! the whole entry. Changes and findings are sent with the two apart.

use std::borrow::Cow;

use super::normal_code;
use crate::fault::top_field;

/// `path` in the locale with this tag. The base has none.
pub fn path_in(path: &str, tag: Option<&str>) -> String {
    let Some(tag) = tag else {
        return path.to_owned();
    };
    let field = top_field(path);
    format!("{field}@{tag}{}", &path[field.len()..])
}

/// The path without its locale, and that locale's code.
pub fn split_path(path: &str) -> (Cow<'_, str>, Option<&str>) {
    let field = top_field(path);
    if let Some(rest) = path[field.len()..].strip_prefix('@')
        && let code = top_field(rest)
        // A client may have put anything in the name of an unknown field.
        && normal_code(code).as_deref() == Some(code)
    {
        return (format!("{field}{}", &rest[code.len()..]).into(), Some(code));
    }
    (path.into(), None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_and_its_locale_come_apart_again() {
        for (path, joined) in [
            ("title", "title@fr-CA"),
            ("seo.title", "seo@fr-CA.title"),
            ("blocks[2].data.a@de", "blocks@fr-CA[2].data.a@de"),
            ("", "@fr-CA"),
        ] {
            assert_eq!(path_in(path, Some("fr-CA")), joined);
            assert_eq!(split_path(joined), (path.into(), Some("fr-CA")));
            assert_eq!(split_path(path), (path.into(), None));
        }
        assert_eq!(split_path("mail@work!"), ("mail@work!".into(), None));
    }
}
