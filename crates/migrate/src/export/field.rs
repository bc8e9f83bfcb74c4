//! The types, components and fields of an export.

use serde_json::{Map, Value};

#[derive(Default)]
pub struct Type {
    pub slug: String,
    pub name: String,
    pub description: Option<String>,
    pub fields: Vec<Field>,
    /// Patterns, each with its locale unless it is for the base.
    pub urls: Vec<(Option<String>, String)>,
    pub title: Option<String>,
    pub is_singleton: bool,
    pub is_unlisted: bool,
}

pub struct Component {
    pub name: String,
    pub fields: Vec<Field>,
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub kind: Kind,
    pub label: Option<String>,
    pub description: Option<String>,
    pub required: bool,
    pub unique: bool,
    pub private: bool,
    pub localized: bool,
    pub default: Option<Value>,
    /// The settings that only narrow its values, so that it can do without each. A text with
    /// `values` is an `enum`.
    pub limits: Map<String, Value>,
}

#[derive(Clone)]
pub enum Kind {
    Text,
    Markdown,
    Slug {
        from: Option<String>,
    },
    Number,
    Decimal,
    Boolean,
    Date,
    DateTime,
    Json,
    Media,
    /// To these types.
    Reference(Vec<String>),
    List(Box<Field>),
    Object(Vec<Field>),
    Component(String),
    /// Each is a component.
    Blocks(Vec<String>),
}

impl Type {
    pub fn new(slug: &str, name: &str, fields: Vec<Field>) -> Self {
        let name = super::names::label(name).unwrap_or_else(|| slug.to_owned());
        Self {
            slug: slug.to_owned(),
            name,
            fields,
            ..Self::default()
        }
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

impl Field {
    pub fn new(name: &str, kind: Kind) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            label: None,
            description: None,
            required: false,
            unique: false,
            private: false,
            localized: false,
            default: None,
            limits: Map::new(),
        }
    }

    pub fn list_of(name: &str, kind: Kind) -> Self {
        Self::new(name, Kind::List(Box::new(Self::new("", kind))))
    }

    /// A null is no limit.
    pub fn limit(&mut self, setting: &str, value: impl Into<Value>) {
        let value = value.into();
        if !value.is_null() {
            self.limits.insert(setting.to_owned(), value);
        }
    }

    /// Of a list, its items.
    pub fn innermost(&self) -> &Self {
        match &self.kind {
            Kind::List(item) => item.innermost(),
            _ => self,
        }
    }
}

impl Kind {
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Markdown => "markdown",
            Self::Slug { .. } => "slug",
            Self::Number => "number",
            Self::Decimal => "decimal",
            Self::Boolean => "boolean",
            Self::Date => "date",
            Self::DateTime => "date_time",
            Self::Json => "json",
            Self::Media => "media",
            Self::Reference(_) => "reference",
            Self::List(_) => "list",
            Self::Object(_) => "object",
            Self::Component(_) => "component",
            Self::Blocks(_) => "blocks",
        }
    }

    /// Whether a default and `unique` make sense for it.
    pub fn is_plain(&self) -> bool {
        matches!(
            self,
            Self::Text
                | Self::Slug { .. }
                | Self::Number
                | Self::Decimal
                | Self::Boolean
                | Self::Date
                | Self::DateTime
        )
    }
}
