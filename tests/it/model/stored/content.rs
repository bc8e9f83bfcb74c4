//! The types, values and rules that the steps write.

use crate::support::*;

pub const KEYS: usize = 3;
/// In every value and fact of `page.secret`, and nowhere else.
pub const SECRET: &str = "CLASSIFIED";
/// In every memo, and nowhere else.
pub const MEMO: &str = "INTERNAL-MEMO";
pub const BANNED: &str = "wow";

fn text(name: &str) -> Value {
    json!({"name": name, "type": "text"})
}

fn object(name: &str, fields: Value) -> Value {
    json!({"name": name, "type": "object", "settings": {"fields": fields}})
}

pub fn page_definition() -> Value {
    let deep = object("deep", json!([text("title"), text("note")]));
    let blocks = json!([
        {"name": "card", "fields": [text("title")]},
        {"name": "quote", "fields": [text("title"), text("note")]},
    ]);
    json!({"entity": true, "fields": [
        {"name": "size", "type": "number"},
        text("secret"),
        object("seo", json!([text("title"), deep])),
        {"name": "body", "type": "blocks", "settings": {"blocks": blocks}},
        {"name": "next", "type": "reference", "settings": {"target": "page"}},
        {"name": "byline", "type": "component", "settings": {"use": "person"}},
    ]})
}

/// The fields of the component `person`.
pub fn person_fields() -> Value {
    json!([text("title"), text("note")])
}

/// A change to the page type. A field is added if it is absent, and removed if not.
#[derive(Clone, Copy, Debug)]
pub enum Edit {
    Extra,
    Secret,
    NoteInObject,
    NoteInInnerObject,
    NoteInBlock(usize),
    Entity,
    /// From a number to text, to a list of numbers, and back.
    RetypeSize,
    /// From an object to a list of them, and back.
    RetypeSeo,
}

impl Edit {
    pub const ALL: &[Self] = &[
        Self::Extra,
        Self::Secret,
        Self::NoteInObject,
        Self::NoteInObject,
        Self::NoteInInnerObject,
        Self::NoteInBlock(0),
        Self::NoteInBlock(0),
        Self::NoteInBlock(1),
        Self::Entity,
        Self::RetypeSize,
        Self::RetypeSize,
        Self::RetypeSeo,
    ];

    /// The top-level field that it concerns.
    pub fn field(self) -> &'static str {
        match self {
            Self::Extra => "extra",
            Self::Secret => "secret",
            Self::NoteInObject | Self::NoteInInnerObject | Self::RetypeSeo => "seo",
            Self::NoteInBlock(_) => "body",
            Self::Entity | Self::RetypeSize => "size",
        }
    }

    pub fn apply(self, definition: &mut Value) {
        let fields = &mut definition["fields"];
        match self {
            Self::Extra | Self::Secret => toggle(fields, self.field()),
            Self::NoteInObject => toggle(members(named(fields, "seo")), "note"),
            Self::NoteInInnerObject => {
                let deep = named(members(named(fields, "seo")), "deep");
                toggle(members(deep), "note");
            }
            Self::NoteInBlock(kind) => {
                let block = &mut named(fields, "body")["settings"]["blocks"][kind];
                toggle(&mut block["fields"], "note");
            }
            Self::Entity => definition["entity"] = json!(definition["entity"] != true),
            Self::RetypeSize => {
                let size = named(fields, "size");
                *size = match size["type"].text() {
                    "number" => text("size"),
                    "text" => list("size", json!({"type": "number"})),
                    _ => json!({"name": "size", "type": "number"}),
                };
            }
            Self::RetypeSeo => {
                let seo = named(fields, "seo");
                let inner = members(seo).clone();
                *seo = if seo["type"] == "list" {
                    object("seo", inner)
                } else {
                    list(
                        "seo",
                        json!({"type": "object", "settings": {"fields": inner}}),
                    )
                };
            }
        }
    }
}

fn list(name: &str, of: Value) -> Value {
    json!({"name": name, "type": "list", "settings": {"of": of}})
}

fn named<'a>(fields: &'a mut Value, name: &str) -> &'a mut Value {
    let fields = fields.as_array_mut().unwrap();
    fields
        .iter_mut()
        .find(|field| field["name"] == name)
        .unwrap()
}

fn members(field: &mut Value) -> &mut Value {
    if field["type"] == "list" {
        return members(&mut field["settings"]["of"]);
    }
    &mut field["settings"]["fields"]
}

pub fn toggle(fields: &mut Value, name: &str) {
    let fields = fields.as_array_mut().unwrap();
    if let Some(place) = fields.iter().position(|field| field["name"] == name) {
        fields.remove(place);
    } else {
        fields.push(text(name));
    }
}

/// A value that fills a field. Titles repeat, so that items seem to stay or move. The rest holds
/// `serial`, so that no write can pass for another.
pub fn value_for(field: &Value, variant: usize, serial: usize) -> Value {
    let settings = &field["settings"];
    match field["type"].text() {
        "number" => json!(serial),
        "reference" => json!(((variant + 1) % KEYS).to_string()),
        "object" | "component" => values_for(&settings["fields"], variant, serial),
        "list" => {
            let length = if variant < 4 { 1 } else { 2 };
            (0..length)
                .map(|place| value_for(&settings["of"], variant + place, serial))
                .collect()
        }
        "blocks" => {
            let mut blocks = Vec::new();
            for kind in settings["blocks"].list() {
                let values = values_for(&kind["fields"], variant, serial);
                blocks.push(merged(json!({"_block": kind["name"]}), values));
            }
            blocks.rotate_left(variant % 2);
            blocks.truncate(if variant == 1 { 1 } else { 2 });
            blocks.into()
        }
        _ => match field["name"].text() {
            "title" => json!(["Plain", "Calm", BANNED][variant % 3]),
            "secret" => json!(format!("{SECRET} {serial}")),
            "size" if variant < 5 => json!(serial.to_string()),
            _ => json!(format!("Text {serial}")),
        },
    }
}

fn values_for(fields: &Value, variant: usize, serial: usize) -> Value {
    let fields = fields.list().iter();
    fields
        .map(|field| (field["name"].text(), value_for(field, variant, serial)))
        .collect()
}

#[derive(Clone, Copy, Debug)]
pub enum Rule {
    BanInBlocks,
    SizeNeedsNoReview,
    SeoNeedsTwo,
    NoDeleting,
}

impl Rule {
    pub const ALL: &[Self] = &[
        Self::BanInBlocks,
        Self::SizeNeedsNoReview,
        Self::SeoNeedsTwo,
        Self::NoDeleting,
    ];

    pub fn key(self) -> &'static str {
        match self {
            Self::BanInBlocks => "ban",
            Self::SizeNeedsNoReview => "size",
            Self::SeoNeedsTwo => "seo",
            Self::NoDeleting => "keep",
        }
    }

    pub fn definition(self) -> Value {
        match self {
            Self::BanInBlocks => {
                let mut rule = banning("page", "body", BANNED);
                for example in rule["examples"].as_array_mut().unwrap() {
                    let body = &mut example["values"]["body"];
                    *body = json!([{"_block": "card", "title": body.take()}]);
                }
                rule
            }
            Self::SizeNeedsNoReview => auto_publishing("fields == ['size']"),
            Self::SeoNeedsTwo => {
                routing_rule("'seo' in fields", json!({"then": "review", "approvals": 2}))
            }
            Self::NoDeleting => routing_rule(
                "kind == 'delete' && content_type == 'page'",
                json!({"then": "block"}),
            ),
        }
    }
}
