//! Uploading a media file, or changing one.

use std::sync::Arc;

use fluentcms_core::Fault;
use fluentcms_core::entry::{Entry, Patch};
use fluentcms_core::media::MEDIA;
use fluentcms_engine::{EntryWrite, Expected};
use maud::html;
use serde_json::{Value, json};

use super::destination::faults_for_a_person;
use crate::body::FileLimit;
use crate::failure::{Failure, PageResult};
use crate::fields::{Fields, Upload};
use crate::form::{Control, Input};
use crate::show::{values, widgets};
use crate::visit::Visit;

pub async fn show(visit: Visit) -> PageResult {
    let editor = MediaEditor::open(&visit).await?;
    let typed = editor.control.typed(&editor.original);
    editor.page(&visit, &Fields::default(), &typed, &[]).await
}

pub async fn save(visit: Visit, upload: Upload) -> PageResult {
    let Upload { fields, file } = upload;
    let editor = MediaEditor::open(&visit).await?;
    let typed = editor.control.sent(&fields, "values");
    let patch = editor.patch(&typed);
    let file_name = file.as_ref().map(|file| file.name.clone());
    let mut bytes = file.map(|file| file.bytes);
    let (verb, write) = match &editor.entry {
        Some(entry) => {
            let key = entry.id.key.to_string();
            let expected = Expected::Version(fields.serial("base").unwrap_or(0));
            (
                "Edit",
                EntryWrite {
                    key,
                    expected,
                    patch,
                },
            )
        }
        None => {
            let key = fields
                .get("key")
                .map(str::to_owned)
                .or(file_name)
                .unwrap_or_default();
            let expected = Expected::Nothing;
            // With no file chosen, the engine says that it is empty.
            bytes.get_or_insert_default();
            (
                "Add",
                EntryWrite {
                    key,
                    expected,
                    patch,
                },
            )
        }
    };
    let target = visit.target(&fields, &format!("{verb} media/{}", write.key));
    let Visit { engine, actor, .. } = &visit;
    match engine.write_media(actor, &target, write, bytes).await {
        Ok(written) => {
            visit
                .conclude(&fields, Some(written.change_set), "/files")
                .await
        }
        Err(error) => {
            let faults = faults_for_a_person(error);
            editor.page(&visit, &fields, &typed, &faults).await
        }
    }
}

struct MediaEditor {
    control: Control,
    /// Absent for a new file.
    entry: Option<Arc<Entry>>,
    original: Value,
}

impl MediaEditor {
    async fn open(visit: &Visit) -> Result<Self, Failure> {
        let view = visit.view().await?;
        let entry = match visit.query.get("key") {
            Some(key) => Some(view.entry(MEDIA, key)?),
            None => None,
        };
        let original = match &entry {
            Some(entry) => json!(entry.values),
            None => Value::Null,
        };
        Ok(Self {
            control: control(),
            entry,
            original,
        })
    }

    /// Only what was changed.
    fn patch(&self, typed: &Value) -> Patch {
        // None of these inputs can hold a fault.
        let values = self
            .control
            .value(typed, &self.original, "", &mut Vec::new());
        let mut patch = Patch::default();
        for name in ["alt", "caption", "tags"] {
            if values[name] != self.original[name] {
                patch.values.insert(name.to_owned(), values[name].clone());
            }
        }
        patch
    }

    async fn page(
        &self,
        visit: &Visit,
        fields: &Fields,
        typed: &Value,
        faults: &[Fault],
    ) -> PageResult {
        let signer = visit.engine.signer().await?;
        let destination = visit.destination(fields, html! {}).await?;
        let title = match &self.entry {
            Some(entry) => format!("Edit {}", entry.id.key),
            None => "Upload a file".to_owned(),
        };
        let is_new = self.entry.is_none();
        let file_label = if is_new { "File" } else { "Replace the file" };
        let key_label = "Key, if not the file's name";
        let megabytes = FileLimit::MEDIA.megabytes();
        let body = html! {
            form.stack method="post" enctype="multipart/form-data" data-keeps-file {
                div #outcome aria-live="polite" {}
                div.card.padded.stack {
                    @if let Some(entry) = &self.entry {
                        input type="hidden" name="base" value=(entry.version());
                        (values::file(signer, entry))
                    }
                    label.field {
                        span { (file_label) ", of up to " (megabytes) " MB" }
                        input type="file" name="file" required[is_new] data-megabytes=(megabytes);
                    }
                    @if is_new { (widgets::input(fields, "key", key_label, "text", false)) }
                    (self.control.render("values", typed, faults))
                }
                (destination)
            }
        };
        Ok(visit.page(&title, html! {}, faults, body))
    }
}

fn control() -> Control {
    Control::Group(vec![
        Input::new("alt", Control::Line)
            .labelled("Alt text")
            .wide()
            .help("What it shows, for someone who cannot see it."),
        Input::new("caption", Control::Line).wide(),
        Input::new("tags", Control::Lines).help("One on each line."),
    ])
}
