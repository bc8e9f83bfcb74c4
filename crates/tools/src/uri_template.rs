//! URIs with `{variables}`, such as `fluentcms://entries/{type}/{key}`.

use percent_encoding::percent_decode_str;

/// The variables of a URI, percent-decoded.
#[derive(Clone, Debug, Default)]
pub struct UriParams(Vec<(String, String)>);

impl UriParams {
    /// Empty only if the template has no such variable.
    pub fn get(&self, name: &str) -> &str {
        self.0
            .iter()
            .find(|(known, _)| known == name)
            .map_or("", |(_, value)| value)
    }
}

/// The variables of `uri`, if it fits. None is empty, and only the last may hold a `/`.
pub fn capture(template: &str, uri: &str) -> Option<UriParams> {
    let (prefix, variables) = parse(template)?;
    let mut rest = uri.strip_prefix(prefix)?;
    let mut params = Vec::new();
    for (index, Variable { name, then }) in variables.iter().enumerate() {
        let (value, after) = if index + 1 == variables.len() {
            (rest.strip_suffix(then)?, "")
        } else {
            rest.split_once(then)
                .filter(|(value, _)| !value.contains('/'))?
        };
        if value.is_empty() {
            return None;
        }
        let value = percent_decode_str(value).decode_utf8().ok()?;
        params.push(((*name).to_owned(), value.into_owned()));
        rest = after;
    }
    rest.is_empty().then_some(UriParams(params))
}

/// The template without its variables' names: two with one shape match the same URIs. `None` if it
/// is malformed.
pub fn shape(template: &str) -> Option<String> {
    let (prefix, variables) = parse(template)?;
    let mut shape = prefix.to_owned();
    for variable in variables {
        shape += "{}";
        shape += variable.then;
    }
    Some(shape)
}

struct Variable<'a> {
    name: &'a str,
    /// The fixed text that follows it.
    then: &'a str,
}

fn parse(template: &str) -> Option<(&str, Vec<Variable<'_>>)> {
    let mut pieces = template.split('{');
    let prefix = pieces
        .next()
        .filter(|prefix| prefix.contains(':') && !prefix.contains('}'))?;
    let mut variables: Vec<Variable> = Vec::new();
    for piece in pieces {
        let (name, then) = piece.split_once('}')?;
        let plain = !name.is_empty()
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let ambiguous = variables
            .iter()
            .any(|earlier| earlier.name == name || earlier.then.is_empty());
        if !plain || ambiguous || then.contains('}') {
            return None;
        }
        variables.push(Variable { name, then });
    }
    Some((prefix, variables))
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENTRY: &str = "cms://entries/{type}/{key}";

    #[test]
    fn keys_of_any_kind_are_captured() {
        for (written, key) in [
            ("音楽", "音楽"),
            ("%E9%9F%B3%E6%A5%BD", "音楽"),
            ("guides/intro", "guides/intro"),
            ("guides%2Fintro", "guides/intro"),
            ("404.038.96", "404.038.96"),
            ("00123", "00123"),
            ("50%25%20off", "50% off"),
            ("50% off", "50% off"),
        ] {
            let params = capture(ENTRY, &format!("cms://entries/page/{written}")).unwrap();
            assert_eq!(
                (params.get("type"), params.get("key"), params.get("other")),
                ("page", key, "")
            );
        }
    }

    #[test]
    fn other_uris_do_not_fit() {
        for uri in [
            "cms://entries/page",
            "cms://entries/page/",
            "cms://entries//a",
            "cms://entries/a/%FF",
            "x://a/b",
        ] {
            assert!(capture(ENTRY, uri).is_none(), "{uri}");
        }
        assert!(capture("cms://schema", "cms://schema").is_some());
        assert!(capture("cms://schema", "cms://schema/page").is_none());
    }

    #[test]
    fn fixed_text_may_follow_the_last_variable() {
        assert_eq!(
            capture("cms://pages/{key}.md", "cms://pages/a.md/b.md")
                .unwrap()
                .get("key"),
            "a.md/b"
        );
    }

    #[test]
    fn malformed_templates_have_no_shape() {
        assert_eq!(shape(ENTRY).as_deref(), Some("cms://entries/{}/{}"));
        for template in [
            "schema",
            "a://{b",
            "a://b}",
            "a://{}",
            "a://{+b}",
            "a://{b}{c}",
            "a://{b}/{b}",
            "a://{b}}",
        ] {
            assert_eq!(shape(template), None, "{template}");
        }
    }
}
