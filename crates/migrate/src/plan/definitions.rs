//! An export's fields as a definition spells them.

use serde_json::{Map, Value, json};

use super::Plan;
use super::constraints::{Constraints, OfField, REQUIRED, UNIQUE};
use crate::export::{Field, Kind};
use crate::report::Cause;

/// The text field that has the old addresses of a media field's missing files.
pub fn old_url_name(field: &Field) -> String {
    format!("{}_old_url", field.name)
}

pub fn of_fields(
    owner: &str,
    fields: &[Field],
    constraints: &Constraints,
    plan: &mut Plan,
) -> Vec<Value> {
    let unconstrained = OfField::default();
    let mut definitions = Vec::new();
    for field in fields {
        let of_field = constraints
            .find(owner, &field.name)
            .unwrap_or(&unconstrained);
        for (constraint, cause) in &of_field.broken {
            let message = format!("`{}` has no `{constraint}`, since {cause}.", field.name);
            plan.skip(owner, Cause::ConstraintDropped, message);
        }
        definitions.push(of_field_named(field, of_field));
        let name = old_url_name(field);
        if of_field.lacks_file && fields.iter().all(|other| other.name != name) {
            definitions.push(of_field_named(&old_url_field(field), &unconstrained));
        }
    }
    definitions
}

fn old_url_field(field: &Field) -> Field {
    let name = old_url_name(field);
    let mut companion = match field.kind {
        Kind::List(_) => Field::list_of(&name, Kind::Text),
        _ => Field::new(&name, Kind::Text),
    };
    companion.description = Some(format!("Where the missing file of `{}` was.", field.name));
    companion.localized = field.localized;
    companion.private = field.private;
    companion
}

fn of_field_named(field: &Field, of_field: &OfField) -> Value {
    let mut definition = Map::new();
    definition.insert("name".to_owned(), field.name.as_str().into());
    definition.extend(shape(field, of_field));
    let holds = |constraint| !of_field.broken.contains_key(constraint);
    for (flag, is_set) in [
        (REQUIRED, field.required && holds(REQUIRED)),
        (UNIQUE, field.unique && holds(UNIQUE)),
        ("private", field.private),
        ("localized", field.localized),
    ] {
        if is_set {
            definition.insert(flag.to_owned(), true.into());
        }
    }
    for (key, text) in [("label", &field.label), ("description", &field.description)] {
        if let Some(text) = text {
            definition.insert(key.to_owned(), text.as_str().into());
        }
    }
    if let Some(default) = &field.default
        && of_field.allows_default(field, default)
    {
        definition.insert("default".to_owned(), default.clone());
    }
    definition.into()
}

/// Its `type` and `settings`.
fn shape(field: &Field, of_field: &OfField) -> Map<String, Value> {
    let mut settings = field.limits.clone();
    settings.retain(|setting, _| !of_field.broken.contains_key(setting));
    let mut type_name = field.kind.type_name();
    if let Some(values) = settings.remove("values") {
        type_name = "enum";
        settings = Map::from_iter([("values".to_owned(), values)]);
    }
    let own = match &field.kind {
        Kind::Slug { from: Some(from) } => Some(("from", json!(from))),
        Kind::Reference(types) => match types.as_slice() {
            [only] => Some(("target", json!(only))),
            _ => Some(("targets", json!(types))),
        },
        Kind::List(item) => Some(("of", shape(item, of_field).into())),
        Kind::Object(members) => {
            let unconstrained = OfField::default();
            let members = members
                .iter()
                .map(|member| of_field_named(member, &unconstrained));
            Some(("fields", members.collect()))
        }
        Kind::Component(name) => Some(("use", json!(name))),
        Kind::Blocks(names) => {
            let blocks = names.iter().map(|name| json!({"name": name, "use": name}));
            Some(("blocks", blocks.collect()))
        }
        _ => None,
    };
    settings.extend(own.map(|(setting, value)| (setting.to_owned(), value)));
    Map::from_iter([
        ("type".to_owned(), type_name.into()),
        ("settings".to_owned(), settings.into()),
    ])
}
