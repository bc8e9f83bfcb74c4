//! The settings that concern locales, in the shape that a form needs and in the stored one.

use fluentcms_core::locale::Locales;
use serde_json::{Map, Value, json};

use crate::form::{Control, Input};

const NO_FALLBACK: &str = "no_fallback";

pub fn input() -> Input {
    let locale = vec![
        Input::new("code", Control::Line)
            .required()
            .help("Such as fr or fr-CA."),
        Input::new("fallback", Control::Line)
            .labelled("Falls back to")
            .help("Codes with commas, in order. Left empty, it is the base."),
        Input::new(NO_FALLBACK, Control::Flag).labelled("Falls back to none"),
    ];
    Input::new("locales", Control::list(Control::Group(locale))).help(
        "The first is the base, for good: every translation is made from it. A removed locale's \
         translations are kept, and return with it.",
    )
}

pub fn shown(stored: &Value) -> Value {
    let Some(locales) = stored.as_array() else {
        return Value::Null;
    };
    let mut rows = Vec::new();
    for locale in locales {
        let mut row = json!({"code": locale["code"]});
        match locale["fallback"].as_array() {
            Some(codes) if codes.is_empty() => row[NO_FALLBACK] = true.into(),
            Some(codes) => {
                let codes: Vec<&str> = codes.iter().filter_map(Value::as_str).collect();
                row["fallback"] = codes.join(", ").into();
            }
            None => {}
        }
        rows.push(row);
    }
    rows.into()
}

pub fn stored(shown: &Value) -> Value {
    let Some(rows) = shown.as_array() else {
        return Value::Null;
    };
    let mut locales = Vec::new();
    for row in rows {
        let mut locale = json!({"code": row["code"]});
        if row[NO_FALLBACK] == true {
            locale["fallback"] = json!([]);
        } else if let Some(codes) = row["fallback"].as_str() {
            let codes = codes.split([',', ' ']).filter(|code| !code.is_empty());
            locale["fallback"] = codes.collect();
        }
        locales.push(locale);
    }
    locales.into()
}

/// One line where the site has no locales, and otherwise one for each. A pattern that is left from
/// a removed locale has one too, so that it can be emptied.
pub fn url_input(locales: &Locales, shown: &Value) -> Input {
    let mut codes: Vec<&str> = locales.all().iter().map(|locale| locale.code()).collect();
    for code in shown.as_object().into_iter().flat_map(Map::keys) {
        if !codes.contains(&code.as_str()) {
            codes.push(code);
        }
    }
    if codes.is_empty() {
        return Input::new("url", Control::Line).labelled("Address pattern");
    }
    let line = |code: &&str| Input::new(code, Control::Line).labelled(&format!("In {code}"));
    Input::new("url", Control::Group(codes.iter().map(line).collect()))
        .labelled("Address pattern")
        .help("A locale with none takes that of its fallback, or else the base's.")
}

/// A pattern for all locales stands as the base's, which means the same.
pub fn shown_url(locales: &Locales, stored: &Value) -> Value {
    match locales.base() {
        Some(base) if stored.is_string() => json!({base.code(): stored}),
        _ => stored.clone(),
    }
}

/// As a merge patch over `earlier`, in which a pattern that goes must be named.
pub fn stored_url(locales: &Locales, earlier: &Value, shown: &Value) -> Value {
    let Some(patterns) = shown.as_object() else {
        return shown.clone();
    };
    if patterns.len() == 1
        && let Some(only) = locales.base().and_then(|base| patterns.get(base.code()))
    {
        return only.clone();
    }
    let mut patch = patterns.clone();
    for code in earlier.as_object().into_iter().flat_map(Map::keys) {
        patch.entry(code).or_insert(Value::Null);
    }
    patch.into()
}
