//! The inputs for the site's settings, and what a person has changed in them.

use std::collections::BTreeSet;

use fluentcms_core::locale::Locales;
use fluentcms_core::schema::{ContentType, is_slug};
use fluentcms_core::settings::LOCALES;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::View;
use serde_json::{Map, Value, json};

use super::settings_locales;
use crate::form::{Control, Input};
use crate::show::text;

const OF_A_TYPE: [&str; 4] = ["url", "title", "singleton", "listed"];

/// The settings as the form holds them: with every type, and with `listed` spelled out.
/// `locales` are those for which the form has inputs.
pub fn shown(view: &View, locales: &Locales) -> Value {
    let mut settings = in_form(view.settings().settings, locales);
    for collection in view.collections() {
        let slug = &*collection.content_type.slug;
        settings["types"][slug]["listed"] = collection.settings().listed.into();
    }
    settings
}

/// Stored settings, with those that concern locales as their inputs take them.
pub fn in_form(mut settings: Value, locales: &Locales) -> Value {
    if let Some(stored) = settings.get_mut(LOCALES) {
        *stored = settings_locales::shown(stored);
    }
    if let Some(Value::Object(types)) = settings.get_mut("types") {
        for url in types.values_mut().filter_map(|own| own.get_mut("url")) {
            *url = settings_locales::shown_url(locales, url);
        }
    }
    settings
}

pub fn control(site: &Snapshot, shown: &Value) -> Control {
    let mut types = Vec::new();
    for slug in slugs(shown) {
        types.push(match site.content_type(slug) {
            Some(content_type) => {
                let url = &shown["types"][slug]["url"];
                type_input(
                    content_type,
                    settings_locales::url_input(site.locales(), url),
                )
            }
            None => gone_type_input(slug),
        });
    }
    Control::Group(vec![
        Input::new("site_url", Control::Line)
            .labelled("Site address")
            .wide()
            .help("Where the public reads the site, such as https://example.com."),
        settings_locales::input(),
        Input::new("types", Control::Group(types)).help(
            "A pattern such as /blog/{slug} takes {key} and fields with a single value. When it \
             changes, the old addresses redirect. A listed type is in search, the sitemap and \
             llms.txt.",
        ),
    ])
}

fn type_input(content_type: &ContentType, url: Input) -> Input {
    let mut titles = Vec::new();
    for field in &content_type.fields {
        if field.leaf().is_some() && field.type_name != "json" && !field.private {
            titles.push((field.name.clone(), text::field_label(field)));
        }
    }
    let inputs = vec![
        url,
        Input::new("title", Control::Labelled(titles)).labelled("Title field"),
        Input::new("singleton", Control::Flag).labelled("Has a single entry"),
        Input::new("listed", Control::Flag),
    ];
    Input::new(&content_type.slug, Control::Group(inputs)).labelled(&text::flat(&content_type.name))
}

fn gone_type_input(slug: &str) -> Input {
    let remove = Input::new("remove", Control::Flag)
        .labelled("Remove its settings")
        .wide()
        .help("This type is deleted.");
    Input::new(slug, Control::Group(vec![remove])).labelled(slug)
}

/// Each setting that `new` has otherwise than `shown`, by its path.
pub fn changes(site: &Snapshot, shown: &Value, new: &Value) -> Map<String, Value> {
    let mut paths = vec!["site_url".to_owned(), LOCALES.to_owned()];
    let mut changes = Map::new();
    for slug in slugs(shown) {
        if site.content_type(slug).is_some() {
            paths.extend(OF_A_TYPE.map(|name| format!("types.{slug}.{name}")));
        } else if new["types"][slug]["remove"] == true {
            changes.insert(format!("types.{slug}"), Value::Null);
        }
    }
    for path in paths {
        if at(new, &path) != at(shown, &path) {
            changes.insert(path.clone(), stored(site, shown, new, &path));
        }
    }
    changes
}

/// One setting of a form's value as it is stored, where null stands for the default.
pub fn stored(site: &Snapshot, shown: &Value, settings: &Value, path: &str) -> Value {
    let value = at(settings, path);
    if path == LOCALES {
        return settings_locales::stored(value);
    }
    if path.ends_with(".url") {
        return settings_locales::stored_url(site.locales(), at(shown, path), value);
    }
    if !path.ends_with(".listed") {
        return value.clone();
    }
    if *value == true {
        Value::Null
    } else {
        json!(false)
    }
}

/// An unticked box and a stored `false` are the same, and read as null.
pub fn at<'a>(settings: &'a Value, path: &str) -> &'a Value {
    let value = path.split('.').fold(settings, |outer, name| &outer[name]);
    if *value == false { &Value::Null } else { value }
}

pub fn put(settings: &mut Value, path: &str, value: Value) {
    let mut place = settings;
    for name in path.split('.') {
        if !place.is_object() {
            *place = json!({});
        }
        place = &mut place[name];
    }
    *place = value;
}

fn slugs(settings: &Value) -> BTreeSet<&String> {
    let types = settings["types"]
        .as_object()
        .into_iter()
        .flat_map(Map::keys);
    types.filter(|slug| is_slug(slug)).collect()
}
