//! Gives the executor the JSON that REST delivers, as the objects of the schema.

use std::borrow::Cow;

use apollo_compiler::resolvers::{FieldError, ObjectValue, ResolveInfo, ResolvedValue};
use apollo_compiler::response::JsonValue;
use apollo_compiler::schema::{ExtendedType, ObjectType, Type};
use fluentcms_core::entry::BLOCK_KEY;
use serde_json::{Value, json};

use super::budget::Budget;
use super::outline::ENTRY;
use super::schemas::Compiled;
use super::selections::Overhead;

/// It never fails. Once the budget has run out it gives nothing, and the reply is thrown away.
#[derive(Clone, Copy)]
pub struct Completer<'a> {
    pub compiled: &'a Compiled,
    pub budget: &'a Budget,
}

struct Object<'a> {
    completer: Completer<'a>,
    definition: &'a ObjectType,
    value: Cow<'a, Value>,
}

impl<'a> Completer<'a> {
    /// An object that lies in no other value.
    pub fn own(self, info: &ResolveInfo<'a>, object: Value) -> ResolvedValue<'a> {
        let name = info.field_definition().ty.inner_named_type();
        self.or_null(self.object(info, name, Cow::Owned(object)))
    }

    fn or_null(self, completed: Option<ResolvedValue<'a>>) -> ResolvedValue<'a> {
        if self.budget.failure().is_some() {
            return ResolvedValue::SkipForPartialExecution;
        }
        completed.unwrap_or_else(ResolvedValue::null)
    }

    /// `None` for an entry that is not embedded, since its reader does not get it.
    fn complete(
        self,
        info: &'a ResolveInfo<'a>,
        held: &'a Type,
        value: &'a Value,
    ) -> Option<ResolvedValue<'a>> {
        if value.is_null() {
            return Some(ResolvedValue::null());
        }
        let name = match held {
            Type::List(item) | Type::NonNullList(item) => return self.list(info, item, value),
            Type::Named(name) | Type::NonNullNamed(name) => name,
        };
        match self.compiled.schema.types.get(name)? {
            ExtendedType::Scalar(_) => self.scalar(name, value).map(ResolvedValue::Leaf),
            _ => self.object(info, name, Cow::Borrowed(value)),
        }
    }

    fn list(
        self,
        info: &'a ResolveInfo<'a>,
        item: &'a Type,
        value: &'a Value,
    ) -> Option<ResolvedValue<'a>> {
        if let Value::Object(members) = value {
            let name = item.inner_named_type();
            let pairs = members.iter().map(|(key, member)| pair(name, key, member));
            let objects = pairs.filter_map(move |pair| self.object(info, name, Cow::Owned(pair)));
            return Some(ResolvedValue::list(objects));
        }
        let items = value.as_array()?;
        self.budget.spend(items.len(), 0)?;
        let items = items
            .iter()
            .filter_map(move |value| self.complete(info, item, value));
        Some(ResolvedValue::list(items))
    }

    fn scalar(self, name: &str, value: &Value) -> Option<JsonValue> {
        if name == "Float" {
            // The executor takes no whole number for one.
            return Some(value.as_f64()?.into());
        }
        let (steps, bytes) = size(value);
        self.budget.spend(steps, bytes)?;
        Some(value.clone().into())
    }

    fn object(
        self,
        info: &ResolveInfo<'a>,
        name: &str,
        value: Cow<'a, Value>,
    ) -> Option<ResolvedValue<'a>> {
        let schema = &self.compiled.schema;
        let definition = match self.compiled.outline.members.get(name) {
            Some(members) => {
                let kind = if name == ENTRY { "type" } else { BLOCK_KEY };
                schema.get_object(members.get(value[kind].as_str()?)?)?
            }
            None => schema.get_object(name)?,
        };
        if is_entry(definition) && value.get("values").is_none() {
            return None;
        }
        let is_other = |name: &str| definition.name != name && schema.get_object(name).is_some();
        let mut overhead = Overhead::default();
        for field in info.field_selections() {
            overhead.add(info.document(), &field.selection_set, &is_other);
        }
        self.budget.spend(overhead.steps, overhead.bytes)?;
        Some(ResolvedValue::object(Object {
            completer: self,
            definition,
            value,
        }))
    }
}

impl Object<'_> {
    fn member(&self, name: &str) -> Option<&Value> {
        if is_entry(self.definition) {
            return match name.strip_prefix('_') {
                Some(built_in) => self.value.get(built_in),
                None => self.value["values"].get(name),
            };
        }
        self.value.get(match (self.definition.name.as_str(), name) {
            ("Media", "contentType") => "content_type",
            ("Provenance", "aiInvolved") => "ai_involved",
            ("Provenance", "humanReviewed") => "human_reviewed",
            ("Provenance", "publishedAt") => "published_at",
            ("Provenance", "changeSetId") => "change_set_id",
            _ => name,
        })
    }
}

impl ObjectValue for Object<'_> {
    fn type_name(&self) -> &str {
        &self.definition.name
    }

    fn resolve_field<'a>(
        &'a self,
        info: &'a ResolveInfo<'a>,
    ) -> Result<ResolvedValue<'a>, FieldError> {
        let completer: Completer<'a> = self.completer;
        let member = self.member(info.field_name());
        let held = &info.field_definition().ty;
        Ok(completer.or_null(member.and_then(|member| completer.complete(info, held, member))))
    }
}

fn is_entry(definition: &ObjectType) -> bool {
    !definition.implements_interfaces.is_empty()
}

/// GraphQL has no maps, so each member of `alternates` and `fallbacks` is an object.
fn pair(type_name: &str, key: &str, member: &Value) -> Value {
    match type_name {
        "Alternate" => json!({"locale": key, "url": member}),
        _ => json!({"field": key, "locale": member}),
    }
}

/// The values inside it, and the bytes of its texts.
fn size(value: &Value) -> (usize, usize) {
    let add = |(steps, bytes): (usize, usize), (key, inner): (&str, &Value)| {
        let (inner_steps, inner_bytes) = size(inner);
        (steps + 1 + inner_steps, bytes + key.len() + inner_bytes)
    };
    match value {
        Value::String(text) => (0, text.len()),
        Value::Array(items) => items.iter().map(|item| ("", item)).fold((0, 0), add),
        Value::Object(members) => members
            .iter()
            .map(|(key, member)| (&**key, member))
            .fold((0, 0), add),
        _ => (0, 0),
    }
}
