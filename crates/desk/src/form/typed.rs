//! The texts in a form's inputs, as a tree.
//!
//! An input's name is its path, such as `values.3fa2.0.9c1b`. A row of a list keeps its id wherever
//! it is moved, and `PATH._rows` gives the order. The tree is read from the names alone, so it
//! holds whatever was sent even if the type has changed since.

use std::collections::BTreeMap;

use fluentcms_core::limits::NESTING;
use serde_json::{Map, Value};

use super::ROOT;
use crate::fields::Fields;

pub(super) const ROWS: &str = "_rows";
pub(super) const DEEPEST: usize = 3 * NESTING + 12;

/// An empty text, object or list is always `Blank`, and an object has no blank member.
#[derive(Clone, Debug, Default)]
pub enum Typed {
    #[default]
    Blank,
    Text(String),
    Members(BTreeMap<String, Typed>),
    Rows(Vec<Row>),
}

#[derive(Clone, Debug)]
pub struct Row {
    /// Its place in the value that the form showed, or a higher number if it is new.
    pub id: usize,
    pub typed: Typed,
}

/// Two are equal if they read the same, whatever their rows' ids.
impl PartialEq for Typed {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Blank, Self::Blank) => true,
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Members(a), Self::Members(b)) => a == b,
            (Self::Rows(a), Self::Rows(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.typed == b.typed)
            }
            _ => false,
        }
    }
}

impl Typed {
    pub fn of_text(text: String) -> Self {
        if text.is_empty() {
            return Self::Blank;
        }
        Self::Text(text)
    }

    pub fn of_members(mut members: BTreeMap<String, Self>) -> Self {
        members.retain(|_, member| !member.is_blank());
        if members.is_empty() {
            return Self::Blank;
        }
        Self::Members(members)
    }

    pub fn of_rows(rows: Vec<Row>) -> Self {
        if rows.is_empty() {
            return Self::Blank;
        }
        Self::Rows(rows)
    }

    pub fn is_blank(&self) -> bool {
        matches!(self, Self::Blank)
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Text(text) => text,
            _ => "",
        }
    }

    pub fn member(&self, key: &str) -> &Self {
        match self {
            Self::Members(members) => members.get(key).unwrap_or(&Self::Blank),
            _ => &Self::Blank,
        }
    }

    pub fn set_member(&mut self, key: &str, member: Self) {
        let mut members = match std::mem::take(self) {
            Self::Members(members) => members,
            _ => BTreeMap::new(),
        };
        members.insert(key.to_owned(), member);
        *self = Self::of_members(members);
    }

    pub fn rows(&self) -> &[Row] {
        match self {
            Self::Rows(rows) => rows,
            _ => &[],
        }
    }

    /// Its texts, in no order that a person would know.
    pub fn texts(&self) -> Vec<&str> {
        match self {
            Self::Blank => Vec::new(),
            Self::Text(text) => vec![text],
            Self::Members(members) => members.values().flat_map(Self::texts).collect(),
            Self::Rows(rows) => rows.iter().flat_map(|row| row.typed.texts()).collect(),
        }
    }

    /// The same for two that are equal.
    pub(super) fn fingerprint(&self) -> String {
        self.to_json().to_string()
    }

    fn to_json(&self) -> Value {
        match self {
            Self::Blank => Value::Null,
            Self::Text(text) => text.as_str().into(),
            Self::Members(members) => {
                let pairs = members.iter();
                pairs.map(|(key, member)| (key, member.to_json())).collect()
            }
            Self::Rows(rows) => rows.iter().map(|row| row.typed.to_json()).collect(),
        }
    }

    pub fn sent(fields: &Fields) -> Self {
        Self::from_inputs(fields.all())
    }

    /// As one text, for a hidden input.
    pub fn pack(&self) -> String {
        let mut inputs = Map::new();
        self.flatten(ROOT.to_owned(), &mut inputs);
        Value::Object(inputs).to_string()
    }

    pub fn unpack(packed: &str) -> Option<Self> {
        let inputs: BTreeMap<String, String> = serde_json::from_str(packed).ok()?;
        let pairs = inputs.iter();
        Some(Self::from_inputs(
            pairs.map(|(name, text)| (name.as_str(), text.as_str())),
        ))
    }

    fn flatten(&self, path: String, inputs: &mut Map<String, Value>) {
        match self {
            Self::Blank | Self::Text(_) => {
                inputs.insert(path, self.text().into());
            }
            Self::Members(members) => {
                for (key, member) in members {
                    member.flatten(format!("{path}.{key}"), inputs);
                }
            }
            Self::Rows(rows) => {
                inputs.insert(format!("{path}.{ROWS}"), order_of(rows).into());
                for row in rows {
                    row.typed.flatten(format!("{path}.{}", row.id), inputs);
                }
            }
        }
    }

    fn from_inputs<'a>(inputs: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let mut top = Node::default();
        for (name, text) in inputs {
            if !name.starts_with(ROOT) || name.matches('.').count() > DEEPEST {
                continue;
            }
            let mut node = &mut top;
            for key in name.split('.') {
                node = node.children.entry(key).or_default();
            }
            node.text = text;
        }
        top.children.remove(ROOT).unwrap_or_default().into_typed()
    }
}

pub(super) fn order_of(rows: &[Row]) -> String {
    let ids: Vec<String> = rows.iter().map(|row| row.id.to_string()).collect();
    ids.join(" ")
}

#[derive(Default)]
struct Node<'a> {
    text: &'a str,
    children: BTreeMap<&'a str, Node<'a>>,
}

impl Node<'_> {
    fn into_typed(mut self) -> Typed {
        if self.children.is_empty() {
            return Typed::of_text(self.text.to_owned());
        }
        let Some(order) = self.children.remove(ROWS) else {
            let members = self.children.into_iter();
            let members = members.map(|(key, node)| (key.to_owned(), node.into_typed()));
            return Typed::of_members(members.collect());
        };
        let mut rows = Vec::new();
        for key in order.text.split(' ') {
            if let Ok(id) = key.parse::<u32>()
                && let Some(node) = self.children.remove(key)
            {
                rows.push(Row {
                    id: id as usize,
                    typed: node.into_typed(),
                });
            }
        }
        Typed::of_rows(rows)
    }
}
