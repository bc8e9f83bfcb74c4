//! Uploading a media file, or changing one.

use std::sync::Arc;

use fluentcms_core::Fault;
use fluentcms_core::entry::{Entry, Patch};
use fluentcms_core::media::MEDIA;
use fluentcms_engine::{EntryWrite, Expected};
use maud::html;
use serde_json::{Value, json};

use super::destination::for_a_person;
use crate::body::FileLimit;
use crate::failure::{Failure, PageResult};
use crate::fields::{Fields, Upload};
use crate::form::{Control, Input};
use crate::show::{values, widgets};
use crate::visit::Visit;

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

async fn current(visit: &Visit) -> Result<(Option<Arc<Entry>>, Value), Failure> {
    let view = visit.view().await?;
    let entry = visit
        .query
        .get("key")
        .map(|key| view.entry(MEDIA, key))
        .transpose()?;
    let values = json!(entry.as_ref().map(|entry| &entry.values));
    Ok((entry, values))
}

async fn page(
    visit: &Visit,
    entry: Option<&Entry>,
    fields: &Fields,
    typed: &Value,
    faults: &[Fault],
) -> PageResult {
    let (signer, destination) = (
        visit.engine.signer().await?,
        visit.destination(fields, html! {}).await?,
    );
    let title = entry.map_or("Upload a file".to_owned(), |entry| {
        format!("Edit {}", entry.id.key)
    });
    Ok(visit.page(&title, html! {}, faults, html! { form.stack method="post" enctype="multipart/form-data" data-keeps-file {
        div #outcome aria-live="polite" {}
        div.card.padded.stack {
            @if let Some(entry) = entry { input type="hidden" name="base" value=(entry.version()); (values::file(signer, entry)) }
            label.field { span { @if entry.is_some() { "Replace the file" } @else { "File" } ", of up to " (FileLimit::MEDIA.megabytes()) " MB" } input type="file" name="file" required[entry.is_none()] data-megabytes=(FileLimit::MEDIA.megabytes()); }
            @if entry.is_none() { (widgets::input(fields, "key", "Key, if not the file's name", "text", false)) }
            (control().render("values", typed, faults))
        }
        (destination)
    } }))
}

pub async fn show(visit: Visit) -> PageResult {
    let (entry, values) = current(&visit).await?;
    page(
        &visit,
        entry.as_deref(),
        &Fields::default(),
        &control().typed(&values),
        &[],
    )
    .await
}

pub async fn save(visit: Visit, Upload { fields, file }: Upload) -> PageResult {
    let ((entry, old), typed) = (current(&visit).await?, control().sent(&fields, "values"));
    let new = control().value(&typed, &old, "", &mut Vec::new());
    let changed = ["alt", "caption", "tags"]
        .into_iter()
        .filter(|name| new[name] != old[name]);
    let patch = Patch {
        values: changed
            .map(|name| (name.to_owned(), new[name].clone()))
            .collect(),
        ..Patch::default()
    };
    let (name, bytes) = file.map(|file| (file.name, file.bytes)).unzip();
    let (key, expected, bytes) = match &entry {
        Some(entry) => (
            entry.id.key.to_string(),
            Expected::Version(fields.number("base").unwrap_or(0) as i64),
            bytes,
        ),
        None => (
            fields
                .get("key")
                .map(str::to_owned)
                .or(name)
                .unwrap_or_default(),
            Expected::Nothing,
            Some(bytes.unwrap_or_default()),
        ),
    };
    let target = visit.target(
        &fields,
        &format!(
            "{} media/{key}",
            if entry.is_some() { "Edit" } else { "Add" }
        ),
    );
    match visit
        .engine
        .write_media(
            &visit.actor,
            &target,
            EntryWrite {
                key,
                expected,
                patch,
            },
            bytes,
        )
        .await
    {
        Ok(written) => {
            visit
                .conclude(&fields, Some(written.change_set), "/files")
                .await
        }
        Err(error) => {
            page(
                &visit,
                entry.as_deref(),
                &fields,
                &typed,
                &error
                    .into_faults()
                    .into_iter()
                    .map(for_a_person)
                    .collect::<Vec<_>>(),
            )
            .await
        }
    }
}
