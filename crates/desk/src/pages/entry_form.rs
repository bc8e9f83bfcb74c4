//! The inputs for an entry's values, for the records of its facts, and for a new entry's key.

use fluentcms_core::entry::{Entry, Patch};
use fluentcms_core::hidden::REDIRECT;
use fluentcms_core::locale::Locale;
use fluentcms_core::rules::Rule;
use fluentcms_core::schema::{ContentType, Field, Shape};
use fluentcms_engine::View;
use serde_json::{Map, Value, json};

use super::redirects;
use crate::failure::Failure;
use crate::form::{Control, Input, inputs_for, starting_value};
use crate::show::locales;
use crate::zone::Zone;

/// No field's name starts with an underscore.
pub const KEY: &str = "_key";
const RECORD_KEYS: [&str; 4] = ["source", "owner", "valid_from", "valid_until"];

/// Each input carries the rules that name its field, and a fact is followed by its record.
/// `locale` is that of the localised fields, unless it is the base.
pub fn inputs(
    view: &View,
    content_type: &ContentType,
    zone: &Zone,
    locale: Option<&Locale>,
) -> Result<Vec<Input>, Failure> {
    if *content_type.slug == *REDIRECT {
        let control = redirects::control();
        let inputs = control.members_of(&Default::default()).unwrap_or_default();
        return Ok(inputs.into_owned());
    }
    let locale = locale.or(view.site().locales().base());
    let rules = view.rules(Some(&content_type.slug))?;
    let mut inputs = Vec::new();
    for (field, mut input) in
        (content_type.fields.iter()).zip(inputs_for(&content_type.fields, zone))
    {
        input.locale = locales::of_field(field, locale).cloned();
        let code = input
            .locale
            .as_ref()
            .or(view.site().locales().base())
            .map(Locale::code);
        for (rule, _) in &rules {
            let applies = rule.locales().is_empty()
                || rule
                    .locales()
                    .iter()
                    .any(|only| Some(only.as_str()) == code);
            if applies && rule.fields().contains(&input.name) {
                input.rules.push(reminder(rule));
            }
        }
        // A translation has no record: its source's stands for it.
        let has_record = content_type.entity && input.locale.as_ref().is_none_or(Locale::is_base);
        let record = has_record.then(|| record_input(field, &input));
        input.wide |= record.is_some();
        inputs.push(input);
        inputs.extend(record);
    }
    Ok(inputs)
}

pub fn key_input(content_type: &ContentType) -> Input {
    let help = if *content_type.slug == *REDIRECT {
        "Left empty, it is made from the path."
    } else {
        "Its permanent name in links and imports, such as a path or a SKU. Left empty, it is \
         made from the title."
    };
    Input::new(KEY, Control::Line).wide().help(help)
}

/// The member of the form's value that holds a field's record.
pub fn record_name(field_name: &str) -> String {
    format!("_record_{field_name}")
}

fn record_input(field: &Field, value: &Input) -> Input {
    let record = Control::Record(vec![
        Input::new("source", Control::Line).wide(),
        Input::new("owner", Control::Line),
        Input::new("valid_from", Control::Date),
        Input::new("valid_until", Control::Date),
        Input::new("confirm", Control::Flag).labelled("I have just verified it"),
    ]);
    Input {
        key: record_name(&field.id),
        label: format!("Source of {}", value.label),
        section: value.section.clone(),
        ..Input::new(&record_name(&field.name), record)
    }
}

/// The entry as the form's value.
pub fn contents(entry: &Entry) -> Value {
    let mut contents = entry.values.clone();
    for field in &entry.content_type.fields {
        if let Some(fact) = entry.fact(field) {
            contents.insert(record_name(&field.name), json!(fact));
        }
    }
    Value::Object(contents)
}

/// A localised field's default is in the base locale's words, so a translation starts without it.
pub fn defaults(content_type: &ContentType, is_translation: bool) -> Value {
    let fields = content_type
        .fields
        .iter()
        .filter(|field| !(is_translation && field.is_localized()));
    let defaults = fields.map(|field| (field.name.clone(), starting_value(field)));
    Value::Object(defaults.collect())
}

/// The entry under a title of its own, and without what a second one cannot share.
pub fn copy_of(entry: &Entry) -> Value {
    let mut contents = contents(entry);
    if let Some(field) = entry
        .title_field()
        .filter(|field| field.type_name == "text")
        && let Value::String(title) = &mut contents[&field.name]
    {
        title.push_str(" (copy)");
    }
    for field in &entry.content_type.fields {
        if field.unique || field.type_name == "slug" {
            contents[&field.name] = Value::Null;
            contents[record_name(&field.name)] = Value::Null;
        }
    }
    contents
}

/// What differs between two of the form's values, and the fields in `named` whether they do or not.
pub fn patch(content_type: &ContentType, old: &Value, new: &Value, named: &[String]) -> Patch {
    let mut patch = Patch::default();
    for field in &content_type.fields {
        let name = &field.name;
        let is_changed = new[name] != old[name];
        if is_changed || named.contains(name) {
            // In a form, emptying a slug asks for it to be made again.
            let slug =
                (new.as_object()).and_then(|all| field.slug_among(&content_type.fields, all));
            let mut value = slug.unwrap_or_else(|| new[name].clone());
            spell_out_empty_members(field, &mut value);
            patch.values.insert(name.clone(), value);
        }
        let record = record_name(name);
        // A new value starts a new record, which must hold what the form showed.
        let earlier = if is_changed {
            &Value::Null
        } else {
            &old[&record]
        };
        let changes = record_patch(earlier, &new[&record]);
        let is_emptied = is_changed && new[name].is_null();
        if !changes.is_empty() && !is_emptied {
            patch.facts.insert(name.clone(), Value::Object(changes));
        }
    }
    patch
}

/// A member that is left out would take its default, though the form shows it empty.
fn spell_out_empty_members(field: &Field, value: &mut Value) {
    match (&field.shape, value) {
        (Shape::Object(fields), Value::Object(members)) => {
            for member in fields {
                if let Some(inner) = members.get_mut(&member.name) {
                    spell_out_empty_members(member, inner);
                } else if member.default.is_some() {
                    members.insert(member.name.clone(), Value::Null);
                }
            }
        }
        (Shape::List { .. } | Shape::Blocks(_), Value::Array(items)) => {
            for item in items {
                if let Some(item_field) = field.item_field(item) {
                    spell_out_empty_members(item_field, item);
                }
            }
        }
        _ => {}
    }
}

fn record_patch(old: &Value, new: &Value) -> Map<String, Value> {
    let mut patch = Map::new();
    for key in RECORD_KEYS {
        if new[key] != old[key] {
            patch.insert(key.to_owned(), new[key].clone());
        }
    }
    if new["confirm"] == true {
        patch.insert("verified_at".to_owned(), json!("now"));
        // Otherwise the set's sources would take its place.
        if new["source"].is_string() {
            patch.insert("source".to_owned(), new["source"].clone());
        }
    }
    patch
}

pub fn reminder(rule: &Rule) -> String {
    let standing = if rule.is_enforced() { "Rule" } else { "Advice" };
    format!("{standing}: {}", rule.definition.text)
}
