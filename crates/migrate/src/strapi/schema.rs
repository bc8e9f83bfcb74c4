//! A project's content types and components.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::is_own;
use crate::export::names::{self, Names};
use crate::export::{Component, Export, Field, Kind, Type};
use crate::json::{items, text, whole_number};
use crate::report::Cause;

/// Strapi adds these to every type.
const SYSTEM: [&str; 8] = [
    "createdAt",
    "updatedAt",
    "publishedAt",
    "createdBy",
    "updatedBy",
    "locale",
    "localizations",
    "documentId",
];
/// Of those, the ones that a collection keeps, since a list is often sorted by one.
pub const TIMES: [&str; 2] = ["createdAt", "publishedAt"];
const NESTING: usize = 12;

/// By uid.
pub type Schema<'a> = HashMap<&'a str, Model<'a>>;

/// A content type or a component.
pub struct Model<'a> {
    /// A type's slug, or a component's name.
    pub name: String,
    pub attributes: Vec<Attribute<'a>>,
    pub has_drafts: bool,
    pub is_localized: bool,
}

pub struct Attribute<'a> {
    pub id: &'a str,
    pub source: &'a Value,
    pub field: Field,
}

struct Reader<'a, 'b> {
    sources: HashMap<&'a str, &'a Value>,
    /// By uid, for the project's own types.
    slugs: HashMap<&'a str, String>,
    component_names: Names,
    /// The components that are being read, each inside the one before.
    open: HashSet<&'a str>,
    schema: Schema<'a>,
    export: &'b mut Export,
}

pub fn read<'a>(lines: &'a [Value], export: &mut Export) -> Schema<'a> {
    let mut reader = Reader {
        sources: lines
            .iter()
            .map(|line| (text(&line["uid"]), line))
            .collect(),
        slugs: HashMap::new(),
        component_names: Names::of_components(),
        open: HashSet::new(),
        schema: Schema::new(),
        export,
    };
    let mut uids: Vec<&str> = reader.sources.keys().copied().collect();
    uids.sort_unstable();
    let mut taken = Names::of_types();
    for uid in uids.iter().filter(|uid| is_own(uid)) {
        let singular = reader.source(uid)["info"]["singularName"].as_str();
        let name = singular.or(uid.rsplit('.').next()).unwrap_or_default();
        reader
            .slugs
            .insert(uid, taken.take(&names::type_slug(name)));
    }
    for uid in uids {
        if is_own(uid) {
            reader.content_type(uid);
        } else if reader.source(uid)["modelType"] == "component" {
            reader.component(uid);
        }
    }
    reader.schema
}

fn is_localized(source: &Value) -> bool {
    source["pluginOptions"]["i18n"]["localized"] == true
}

impl<'a> Reader<'a, '_> {
    fn source(&self, uid: &str) -> &'a Value {
        self.sources.get(uid).copied().unwrap_or(&Value::Null)
    }

    fn content_type(&mut self, uid: &'a str) {
        let source = self.source(uid);
        let slug = self.slugs.get(uid).cloned().unwrap_or_default();
        let is_single = source["kind"] == "singleType";
        let mut attributes = self.attributes(source, &format!("schema/{slug}"), true);
        for id in TIMES.into_iter().filter(|_| !is_single) {
            let field = Field::new(id, Kind::DateTime);
            attributes.push(Attribute {
                id,
                source: &Value::Null,
                field,
            });
        }
        let private = items(&source["options"]["privateAttributes"]);
        for Attribute {
            id,
            source: own,
            field,
        } in &mut attributes
        {
            field.private |= private.iter().any(|name| name == id);
            // Strapi keeps a relation and a uid for each locale, whatever their options say.
            let always = own.is_null() || matches!(text(&own["type"]), "relation" | "uid");
            field.localized = is_localized(source) && (always || is_localized(own));
            field.unique = (own["unique"] == true || own["type"] == "uid") && field.kind.is_plain();
        }
        let fields = attributes.iter().map(|own| own.field.clone()).collect();
        let mut own = Type::new(&slug, text(&source["info"]["displayName"]), fields);
        own.description = names::label(text(&source["info"]["description"]));
        own.is_singleton = is_single;
        self.export.types.push(own);
        let model = Model {
            name: slug,
            attributes,
            has_drafts: source["options"]["draftAndPublish"] == true,
            is_localized: is_localized(source),
        };
        self.schema.insert(uid, model);
    }

    /// Its name here. Absent if it is unknown, has no fields or holds itself.
    fn component(&mut self, uid: &'a str) -> Option<String> {
        if let Some(model) = self.schema.get(uid) {
            return Some(model.name.clone()).filter(|_| !model.attributes.is_empty());
        }
        let source = self.source(uid);
        if source["modelType"] != "component" || self.open.len() > NESTING || !self.open.insert(uid)
        {
            return None;
        }
        let name = self.component_names.take(&names::component_name(uid));
        let attributes = self.attributes(source, &format!("components/{name}"), false);
        self.open.remove(uid);
        if !attributes.is_empty() {
            let fields = attributes.iter().map(|own| own.field.clone()).collect();
            self.export.components.push(Component {
                name: name.clone(),
                fields,
            });
        }
        let model = Model {
            name,
            attributes,
            has_drafts: false,
            is_localized: false,
        };
        self.schema.insert(uid, model);
        self.component(uid)
    }

    fn attributes(&mut self, model: &'a Value, item: &str, is_type: bool) -> Vec<Attribute<'a>> {
        let mut names = Names::of_fields();
        for name in TIMES.into_iter().filter(|_| is_type) {
            names.take(name);
        }
        let mut attributes = Vec::new();
        for (id, source) in model["attributes"].as_object().into_iter().flatten() {
            if is_type && SYSTEM.contains(&id.as_str()) {
                continue;
            }
            match self.field(&names.take(&names::field_name(id)), source, model) {
                Ok(field) => attributes.push(Attribute { id, source, field }),
                Err((cause, why)) => self.export.skip(item, cause, format!("`{id}` {why}.")),
            }
            if let Some(other) = source["mappedBy"]
                .as_str()
                .filter(|_| is_own(text(&source["target"])))
            {
                let message = format!(
                    "`{id}` has its values, but no longer follows `{other}` on the other side."
                );
                self.export.skip(item, Cause::ConstraintDropped, message);
            }
        }
        attributes
    }

    /// An `Err` has what follows the field's name in the report.
    fn field(
        &mut self,
        name: &str,
        source: &'a Value,
        model: &Value,
    ) -> Result<Field, (Cause, &'static str)> {
        let mut single = Field::new("", self.kind(source, model)?);
        add_limits(&mut single, source);
        let is_list = source["repeatable"] == true
            || source["multiple"] == true
            || text(&source["relation"]).ends_with("Many");
        let mut field = if is_list {
            Field::new("", Kind::List(Box::new(single)))
        } else {
            single
        };
        if matches!(field.kind, Kind::List(_)) {
            field.limit("min_items", whole_number(&source["min"]));
            field.limit("max_items", whole_number(&source["max"]));
        }
        field.name = name.to_owned();
        field.required = source["required"] == true;
        field.private = source["private"] == true;
        field.default = source
            .get("default")
            .filter(|default| field.kind.is_plain() && *default != "")
            .cloned();
        Ok(field)
    }

    fn kind(&mut self, source: &'a Value, model: &Value) -> Result<Kind, (Cause, &'static str)> {
        let unusable = (
            Cause::FieldDropped,
            "has no component that can be used here",
        );
        Ok(match text(&source["type"]) {
            "string" | "text" | "email" | "time" | "enumeration" => Kind::Text,
            "richtext" | "blocks" => Kind::Markdown,
            "uid" => {
                let from = source["targetField"].as_str().filter(|name| {
                    let other = &model["attributes"][name];
                    other["type"] == "string"
                        && other["private"] != true
                        && !items(&model["options"]["privateAttributes"]).contains(&(*name).into())
                        && names::field_name(name) == *name
                });
                Kind::Slug {
                    from: from.map(str::to_owned),
                }
            }
            "integer" | "float" => Kind::Number,
            "biginteger" | "decimal" => Kind::Decimal,
            "boolean" => Kind::Boolean,
            "date" => Kind::Date,
            "datetime" => Kind::DateTime,
            "media" => Kind::Media,
            "password" => return Err((Cause::Accounts, "holds passwords")),
            "relation" => self.relation(source)?,
            "component" => {
                Kind::Component(self.component(text(&source["component"])).ok_or(unusable)?)
            }
            "dynamiczone" => {
                let uids = items(&source["components"]).iter();
                let names: Vec<String> = uids.filter_map(|uid| self.component(text(uid))).collect();
                Kind::Blocks(
                    Some(names)
                        .filter(|names| !names.is_empty())
                        .ok_or(unusable)?,
                )
            }
            _ => Kind::Json,
        })
    }

    fn relation(&self, source: &Value) -> Result<Kind, (Cause, &'static str)> {
        let Some(target) = source["target"].as_str() else {
            let mut slugs: Vec<String> = self.slugs.values().cloned().collect();
            slugs.sort();
            return Ok(Kind::Reference(slugs));
        };
        match self.slugs.get(target) {
            Some(slug) => Ok(Kind::Reference(vec![slug.clone()])),
            None if target.ends_with("user") => Err((Cause::Accounts, "refers to accounts")),
            None => Err((Cause::FieldDropped, "refers to a plugin's type")),
        }
    }
}

fn add_limits(field: &mut Field, source: &Value) {
    match text(&source["type"]) {
        "enumeration" => field.limit("values", source["enum"].clone()),
        "string" | "text" | "email" | "richtext" => {
            field.limit("min_length", source["minLength"].clone());
            field.limit("max_length", source["maxLength"].clone());
            field.limit(
                "pattern",
                source["regex"].as_str().filter(|regex| !regex.is_empty()),
            );
        }
        kind @ ("integer" | "float" | "biginteger" | "decimal") => {
            field.limit("integer", (kind == "integer").then_some(true));
            field.limit("min", source["min"].clone());
            field.limit("max", source["max"].clone());
        }
        "media" => {
            let kinds = items(&source["allowedTypes"])
                .iter()
                .map(|kind| match text(kind) {
                    "images" => Some("image/*"),
                    "videos" => Some("video/*"),
                    "audios" => Some("audio/*"),
                    _ => None,
                });
            let kinds: Option<Vec<&str>> = kinds.collect();
            field.limit("accept", kinds.filter(|kinds| !kinds.is_empty()));
        }
        _ => {}
    }
}
