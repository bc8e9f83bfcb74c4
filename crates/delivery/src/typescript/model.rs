//! Each type's public fields as one TypeScript interface, from which the client works out what a
//! request gives and takes. `entries.ts` declares the kinds of field that it names.

use fluentcms_core::entry::BLOCK_KEY;
use fluentcms_core::field_types::Reference;
use fluentcms_core::media::MEDIA;
use fluentcms_core::schema::{Field, Shape};
use fluentcms_core::snapshot::Snapshot;
use serde_json::{Value, json};

use super::{comment, type_of};
use crate::shapes::follow_quote;

const UNKNOWN: &str = "JsonField";

pub fn model(site: &Snapshot) -> String {
    let mut text = "/** The fields of each type. */\nexport interface Model {\n".to_owned();
    for collection in site.collections() {
        let content_type = &collection.content_type;
        let writer = Writer { site, quotes: 0 };
        let fields = writer.object(None, &content_type.fields, "  ");
        text += &format!("  {}: {fields};\n", json!(content_type.slug));
    }
    text + "}\n"
}

#[derive(Clone, Copy)]
struct Writer<'a> {
    site: &'a Snapshot,
    /// References to one field that were followed on the way here.
    quotes: usize,
}

impl Writer<'_> {
    fn object(self, block: Option<&str>, fields: &[Field], indent: &str) -> String {
        let inner = format!("{indent}  ");
        let mut text = "{\n".to_owned();
        if let Some(name) = block {
            text += &format!("{inner}{BLOCK_KEY}: {};\n", json!(name));
        }
        for field in fields.iter().filter(|field| !field.private) {
            let mark = if field.required { "" } else { "?" };
            let value = self.value(field, &inner);
            text += &comment(field.description.as_deref(), &inner);
            text += &format!("{inner}{}{mark}: {value};\n", field.name);
        }
        text + indent + "}"
    }

    fn value(self, field: &Field, indent: &str) -> String {
        if field.reference().and_then(Reference::quoted_name).is_some() {
            let Some((quoted, quotes)) = follow_quote(self.site, field, self.quotes) else {
                return UNKNOWN.to_owned();
            };
            let writer = Self { quotes, ..self };
            return format!("QuotedField<{}>", writer.value(quoted, indent));
        }
        if !field.targets().is_empty() {
            return self.reference(field.targets());
        }
        match &field.shape {
            Shape::Leaf(leaf) => single_value(&field.type_name, &leaf.json_schema()),
            Shape::List { of, .. } => format!("Array<{}>", self.value(of, indent)),
            Shape::Object(fields) => self.object(None, fields, indent),
            Shape::Blocks(blocks) => {
                let mut kinds = Vec::new();
                for block in blocks {
                    kinds.push(self.object(Some(&block.name), block.children(), indent));
                }
                format!("Array<{}>", any_of(&kinds))
            }
        }
    }

    fn reference(self, targets: &[String]) -> String {
        if targets == [MEDIA] {
            return "MediaField".to_owned();
        }
        let slugs: Vec<String> = targets
            .iter()
            .filter(|slug| self.site.content_type(slug).is_some())
            .map(|slug| json!(slug).to_string())
            .collect();
        format!("ReferenceField<{}>", any_of(&slugs))
    }
}

fn single_value(type_name: &str, schema: &Value) -> String {
    match (type_name, schema["type"].as_str()) {
        ("decimal", _) => "DecimalField".to_owned(),
        ("date", _) => "DateField".to_owned(),
        ("date_time", _) => "TimeField".to_owned(),
        ("enum", _) => type_of(&json!({"enum": schema["enum"]}), ""),
        (_, Some(plain @ ("string" | "number" | "integer" | "boolean"))) => {
            type_of(&json!({"type": plain, "enum": schema["enum"]}), "")
        }
        _ => UNKNOWN.to_owned(),
    }
}

fn any_of(types: &[String]) -> String {
    if types.is_empty() {
        return "never".to_owned();
    }
    types.join(" | ")
}
