//! What is published, as far as the caller may see it.

use std::collections::BTreeMap;

use fluentcms_core::scope::{DeniedField, Scope};
use fluentcms_tools::{Code, Fault, ToolError};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::item::{Bodies, Item, Kind};
use super::link::Link;

pub struct Live {
    /// It always has the settings, if only as an empty object.
    pub bodies: Bodies,
    pub versions: BTreeMap<Item, i64>,
    pub scope: Scope,
    pub is_agent: bool,
}

#[derive(Deserialize)]
struct Access {
    agent: Option<Value>,
    scopes: Scopes,
}

#[derive(Deserialize)]
struct Scopes {
    read_only: bool,
    no_schema: bool,
    types: Option<Vec<String>>,
    /// Each is `type.field`.
    deny_fields: Vec<String>,
}

#[derive(Deserialize)]
struct Document {
    content_types: Vec<ListedType>,
    components: Vec<ListedComponent>,
}

#[derive(Deserialize)]
struct ListedType {
    slug: String,
    version: i64,
}

#[derive(Deserialize)]
struct ListedComponent {
    name: String,
    version: i64,
    /// A large site's document leaves them out.
    fields: Option<Value>,
}

#[derive(Deserialize)]
struct TypeReply {
    content_type: WholeType,
}

#[derive(Deserialize)]
struct WholeType {
    name: String,
    definition: Map<String, Value>,
}

#[derive(Deserialize)]
struct SettingsReply {
    settings: Map<String, Value>,
    version: i64,
}

#[derive(Deserialize)]
struct RuleBook {
    items: Vec<ListedRule>,
}

#[derive(Deserialize)]
struct ListedRule {
    key: String,
    version: i64,
    #[serde(flatten)]
    definition: Map<String, Value>,
}

impl Live {
    pub async fn read(link: &Link<'_>) -> Result<Self, ToolError> {
        let access: Access = link.call("get_my_access", json!({})).await?;
        let mut live = Self {
            bodies: Bodies::new(),
            versions: BTreeMap::new(),
            scope: access.scopes.into_scope(),
            is_agent: access.agent.is_some(),
        };
        let document: Document = link.call("get_schema_document", json!({})).await?;
        for ListedType { slug, version } in document.content_types {
            // Without the version, it would give what a waiting set proposes.
            let arguments = json!({"slug": slug, "version": version});
            let reply: TypeReply = link.call("get_content_type", arguments).await?;
            let WholeType { name, definition } = reply.content_type;
            let body = type_body(&name, definition.into());
            live.add(Item::new(Kind::Type, &slug), version, body);
        }
        for listed in document.components {
            let item = Item::new(Kind::Component, &listed.name);
            let fields = match listed.fields {
                Some(fields) => fields,
                None => fields_of_component(link, &item).await?,
            };
            live.add(item, listed.version, json!({"fields": fields}));
        }
        let reply: SettingsReply = link.call("get_settings", json!({})).await?;
        live.add(Item::settings(), reply.version, reply.settings.into());
        // The tool that lists rules cuts a long one short.
        let book: RuleBook = link.read_resource("fluentcms://rules").await?;
        for mut rule in book.items {
            rule.definition.shift_remove("enforced");
            let item = Item::new(Kind::Rule, &rule.key);
            live.add(item, rule.version, rule.definition.into());
        }
        Ok(live)
    }

    fn add(&mut self, item: Item, version: i64, body: Value) {
        self.versions.insert(item.clone(), version);
        self.bodies.insert(item, body);
    }
}

/// A type's name for people, and then the members of its definition.
pub fn type_body(name: &str, definition: Value) -> Value {
    let mut body = Map::from_iter([("name".to_owned(), json!(name))]);
    if let Value::Object(members) = definition {
        body.extend(members);
    }
    body.into()
}

async fn fields_of_component(link: &Link<'_>, item: &Item) -> Result<Value, ToolError> {
    let arguments = json!({"slug": item});
    let mut document: Document = link.call("get_schema_document", arguments).await?;
    let fields = document.components.pop().and_then(|listed| listed.fields);
    fields.ok_or_else(|| {
        let message = format!("The server does not give the fields of {item}. Upgrade it.");
        Fault::of(Code::ServerRefused, message).into()
    })
}

impl Scopes {
    fn into_scope(self) -> Scope {
        let mut deny_fields = Vec::new();
        for (slug, name) in self.deny_fields.iter().filter_map(|it| it.split_once('.')) {
            deny_fields.push(DeniedField {
                slug: slug.to_owned(),
                // Files know fields only by name.
                id: "".into(),
                name: name.to_owned(),
            });
        }
        Scope {
            read_only: self.read_only,
            no_schema: self.no_schema,
            types: self.types,
            deny_fields,
            ..Scope::default()
        }
    }
}
