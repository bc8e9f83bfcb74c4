//! The field type that points at another entry, or at one of its facts.

use std::collections::HashSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::text::spelled;
use super::{FieldType, ValueType, invalid_setting};
use crate::fault::Fault;
use crate::form::{Form, Subject};
use crate::item::valid_key;
use crate::schema::{Nested, Shape, is_slug};

pub struct ReferenceType;

#[derive(Deserialize, JsonSchema)]
pub struct Reference {
    /// The slug of the type that it refers to.
    pub target: String,
    /// The one field of that entity that it stands for.
    pub field: Option<String>,
    /// For a `media` field, the kinds of file that it takes.
    #[serde(skip)]
    pub accept: Vec<String>,
}

impl FieldType for ReferenceType {
    fn name(&self) -> &'static str {
        "reference"
    }

    fn summary(&self) -> &'static str {
        "Another entry's key; delivered as that entry, or with `field` as that one value. \
         Settings: target (a type's slug), field. Or targets (several slugs), for a value like \
         \"article/KEY\"."
    }

    fn configure(&self, settings: Value, nested: &mut Nested) -> Result<Shape, Vec<Fault>> {
        static FORM: Form<Reference> = Form::new(Subject::SETTING);
        if !settings["targets"].is_null() {
            return SeveralTargets::configure(settings, nested);
        }
        let reference = FORM.read(settings, nested.path())?;
        if !is_slug(&reference.target) {
            let wanted = "a content type's slug, such as \"product\"";
            return Err(invalid_setting(nested, "target", wanted).into());
        }
        Ok(Shape::Leaf(Arc::new(reference)))
    }
}

impl Reference {
    fn noun(&self) -> &str {
        if self.target == crate::media::MEDIA {
            "file"
        } else {
            &self.target
        }
    }
}

impl ValueType for Reference {
    fn accept(&self, given: &Value) -> Result<Value, String> {
        let key = given.as_str().and_then(|key| valid_key(key).ok());
        key.map(Value::from)
            .ok_or_else(|| format!("the key of a `{}`, as a string", self.noun()))
    }

    fn convert(&self, stored: &Value) -> Result<Value, String> {
        self.accept(&spelled(stored))
    }

    fn json_schema(&self) -> Value {
        let title = format!("The key of a {}", self.noun());
        json!({"type": "string", "minLength": 1, "maxLength": 200, "title": title})
    }

    fn example(&self) -> Option<Value> {
        Some(json!(format!("key-of-a-{}", self.noun())))
    }

    fn reference(&self) -> Option<&Reference> {
        Some(self)
    }
}

/// A reference whose value names the type too.
#[derive(Deserialize, JsonSchema)]
struct SeveralTargets {
    /// The slugs of the types that it may refer to.
    #[schemars(length(min = 1, max = 200))]
    targets: Vec<String>,
}

impl SeveralTargets {
    fn configure(settings: Value, nested: &mut Nested) -> Result<Shape, Vec<Fault>> {
        static FORM: Form<SeveralTargets> = Form::new(Subject::SETTING);
        for other in ["target", "field"] {
            if !settings[other].is_null() {
                return Err(invalid_setting(nested, other, "left out beside `targets`").into());
            }
        }
        let read = FORM.read(settings, nested.path())?;
        let distinct: HashSet<&String> = read.targets.iter().collect();
        if distinct.len() < read.targets.len() || !distinct.iter().all(|slug| is_slug(slug)) {
            let wanted = "a list of different types' slugs, such as [\"article\", \"page\"]";
            return Err(invalid_setting(nested, "targets", wanted).into());
        }
        Ok(Shape::Leaf(Arc::new(read)))
    }

    fn first(&self) -> &str {
        self.targets.first().map_or("", String::as_str)
    }
}

impl ValueType for SeveralTargets {
    fn accept(&self, given: &Value) -> Result<Value, String> {
        if let Some((slug, key)) = given.as_str().and_then(|text| text.split_once('/'))
            && self.targets.iter().any(|target| target == slug)
            && let Ok(key) = valid_key(key)
        {
            return Ok(format!("{slug}/{key}").into());
        }
        Err(format!(
            "a type and a key, such as \"{}/KEY\", where the type is one of {}",
            self.first(),
            self.targets.join(", ")
        ))
    }

    fn json_schema(&self) -> Value {
        let pattern = format!("^({})/.", self.targets.join("|"));
        json!({"type": "string", "pattern": pattern, "title": "A type's slug, a slash and a key"})
    }

    fn example(&self) -> Option<Value> {
        Some(json!(format!("{0}/key-of-a-{0}", self.first())))
    }

    fn several_targets(&self) -> &[String] {
        &self.targets
    }
}
