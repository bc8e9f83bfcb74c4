//! A JSON Patch (RFC 6902) on an entry's values.

use json_patch::jsonptr::Pointer;
use json_patch::{PatchErrorKind, PatchOperation};
use serde_json::{Map, Value};

use super::spell_out_empties;
use crate::entry::Entry;
use crate::fault::{clip, quote};
use crate::schema::{Field, Shape};
use crate::{Code, Fault, limits};

const OPERATIONS: usize = 200;

pub struct JsonPatch(Vec<PatchOperation>);

impl JsonPatch {
    pub fn read(operations: &[Value]) -> Result<Self, Fault> {
        if operations.len() > OPERATIONS {
            let message = format!("A patch may have {OPERATIONS} operations at most.");
            return Err(Fault::of(Code::LimitExceeded, message).at("patch"));
        }
        let mut read = Vec::new();
        for (index, given) in operations.iter().enumerate() {
            let operation: Option<PatchOperation> = serde_json::from_value(given.clone()).ok();
            let names_fields = |operation: &PatchOperation| {
                pointers(operation).iter().all(|pointer| !pointer.is_root())
            };
            let Some(operation) = operation.filter(names_fields) else {
                let problem = "It must be like {\"op\": \"replace\", \"path\": \"/tags/0\", \
                               \"value\": \"tea\"}, where op is add, remove, replace, test, move \
                               or copy. The last two take `from` and no `value`.";
                return Err(refusal(index, problem));
            };
            read.push(operation);
        }
        Ok(Self(read))
    }

    /// Of the top-level fields that it reads or writes.
    pub fn names(&self) -> Vec<String> {
        let pointers = self.0.iter().flat_map(pointers);
        let firsts = pointers.filter_map(Pointer::first);
        firsts.map(|name| name.decoded().into_owned()).collect()
    }

    /// The fields that change, each whole, as a client would write them.
    pub fn values(&self, entry: &Entry) -> Result<Map<String, Value>, Fault> {
        let fields = &entry.content_type.fields;
        let mut start = Map::new();
        for name in self.names() {
            let field = entry.content_type.known_field(&name)?;
            if start.contains_key(&name) {
                continue;
            }
            let mut value = entry.values.get(&name).cloned().unwrap_or_default();
            spell_out_empties(field, &mut value);
            start.insert(name, value);
        }
        let mut doc = Value::Object(start.clone());
        for (index, operation) in self.0.iter().enumerate() {
            apply(fields, &mut doc, operation).map_err(|problem| refusal(index, &problem))?;
        }
        let mut values = Map::new();
        for (name, old) in start {
            let new = doc.get_mut(&name).map(Value::take).unwrap_or_default();
            if new != old {
                values.insert(name, new);
            }
        }
        Ok(values)
    }
}

fn pointers(operation: &PatchOperation) -> Vec<&Pointer> {
    match operation {
        PatchOperation::Move(moving) => vec![&moving.from, &moving.path],
        PatchOperation::Copy(copying) => vec![&copying.from, &copying.path],
        other => vec![other.path()],
    }
}

fn apply(fields: &[Field], doc: &mut Value, operation: &PatchOperation) -> Result<(), String> {
    if matches!(
        operation,
        PatchOperation::Add(_) | PatchOperation::Copy(_) | PatchOperation::Move(_)
    ) {
        open_parent(fields, doc, operation.path());
    }
    if let Err(error) = json_patch::patch(doc, std::slice::from_ref(operation)) {
        return Err(explain(&error.kind, doc, operation));
    }
    match operation {
        PatchOperation::Remove(removing) => keep_empty(fields, doc, &removing.path),
        PatchOperation::Move(moving) => keep_empty(fields, doc, &moving.from),
        _ => {}
    }
    // A copy of a value into itself doubles its size and its depth.
    let is_too_large = matches!(operation, PatchOperation::Copy(_))
        && doc.to_string().len() > 4 * limits::ITEM_BYTES;
    if is_too_large || limits::depth(doc) > limits::NESTING + 1 {
        return Err("The entry would be too large, or nest too deep.".to_owned());
    }
    Ok(())
}

/// An empty list or object is not stored, and can be added to all the same.
fn open_parent(fields: &[Field], doc: &mut Value, pointer: &Pointer) {
    let Some(parent) = pointer.parent() else {
        return;
    };
    let empty = match field_at(fields, doc, parent).map(|field| &field.shape) {
        Some(Shape::List { .. } | Shape::Blocks(_)) => Value::Array(Vec::new()),
        Some(Shape::Object(_)) => Value::Object(Map::new()),
        _ => return,
    };
    if let Some(place @ Value::Null) = doc.pointer_mut(parent.as_str()) {
        *place = empty;
    }
}

/// A field that is removed is emptied, and does not go back to its default.
fn keep_empty(fields: &[Field], doc: &mut Value, pointer: &Pointer) {
    if let Some((parent, name)) = pointer.split_back()
        && field_at(fields, doc, pointer).is_some()
        && let Some(Value::Object(members)) = doc.pointer_mut(parent.as_str())
    {
        members.entry(name.decoded()).or_insert(Value::Null);
    }
}

fn field_at<'a>(fields: &'a [Field], doc: &Value, pointer: &Pointer) -> Option<&'a Field> {
    let mut field: Option<&Field> = None;
    let mut value = doc;
    for token in pointer.tokens() {
        let step = token.decoded();
        if let Value::Array(items) = value {
            value = items.get(step.parse::<usize>().ok()?)?;
            field = Some(field?.item_field(value)?);
        } else {
            value = &value[&*step];
            let members = field.map_or(fields, Field::children);
            field = Some(members.iter().find(|member| member.name == step)?);
        }
    }
    field
}

fn explain(kind: &PatchErrorKind, doc: &Value, operation: &PatchOperation) -> String {
    let pointer = match (kind, pointers(operation).first()) {
        (PatchErrorKind::InvalidFromPointer, Some(from)) => from,
        _ => operation.path(),
    };
    let shown = clip(pointer.as_str(), 200);
    if let (PatchErrorKind::TestFailed, Some(value)) = (kind, doc.pointer(pointer.as_str())) {
        return format!("The test fails: `{shown}` is {}.", quote(value));
    }
    if matches!(kind, PatchErrorKind::CannotMoveInsideItself) {
        return "A value cannot be moved into itself.".to_owned();
    }
    let mut known = pointer;
    while let Some(parent) = known.parent() {
        known = parent;
        let holds = match doc.pointer(known.as_str()) {
            None => continue,
            Some(Value::Array(items)) => format!("a list of {}, counted from 0", items.len()),
            Some(Value::Object(members)) => {
                let names: Vec<&str> = members.keys().map(String::as_str).collect();
                format!("an object with {}", clip(&names.join(", "), 200))
            }
            Some(Value::Null) => "empty".to_owned(),
            Some(_) => "a single value".to_owned(),
        };
        return format!(
            "There is no `{shown}`: `{}` is {holds}.",
            clip(known.as_str(), 200)
        );
    }
    format!("There is no `{shown}`.")
}

fn refusal(index: usize, problem: &str) -> Fault {
    let path = format!("patch[{index}]");
    Fault::of(Code::ArgumentInvalid, format!("{path}: {problem}")).at(path)
}
