use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{FieldType, Reference, invalid_setting};
use crate::Fault;
use crate::form::{Form, Subject};
use crate::media::MEDIA;
use crate::schema::{Nested, Shape};

pub struct MediaType;

#[derive(Deserialize, JsonSchema)]
struct Settings {
    /// Such as "image/*" or "application/pdf".
    #[serde(default)]
    accept: Vec<String>,
}

impl FieldType for MediaType {
    fn name(&self) -> &'static str {
        "media"
    }

    fn summary(&self) -> &'static str {
        "The key of a file from upload_media. Settings: accept (such as [\"image/*\"])."
    }

    fn configure(&self, settings: Value, nested: &mut Nested) -> Result<Shape, Vec<Fault>> {
        static FORM: Form<Settings> = Form::new(Subject::SETTING);
        let given = FORM.read(settings, nested.path())?.accept;
        let accept: Vec<String> = given
            .iter()
            .flat_map(|kinds| kinds.split(','))
            .map(|kind| kind.trim().to_lowercase())
            .collect();
        if !accept.iter().all(|kind| has_known_family(kind)) {
            let wanted = "a list of media types, such as [\"image/*\", \"application/pdf\"]";
            return Err(invalid_setting(nested, "accept", wanted).into());
        }
        Ok(Shape::Leaf(Arc::new(Reference {
            target: MEDIA.to_owned(),
            field: None,
            accept,
        })))
    }
}

fn has_known_family(kind: &str) -> bool {
    matches!(
        kind.split('/').next(),
        Some("image" | "video" | "audio" | "font" | "text" | "application")
    )
}
