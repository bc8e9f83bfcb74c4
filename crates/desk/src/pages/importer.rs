//! Importing a file, after a look at which column feeds which field.

use std::sync::Arc;

use axum::body::Bytes;
use fluentcms_core::fault::clip;
use fluentcms_core::import::{Format, Options, Rows, Table};
use fluentcms_core::schema::{ContentType, Lineage};
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Import, ImportSummary, Progress};
use maud::{Markup, html};
use serde_json::json;

use crate::blocking::run_blocking;
use crate::body::FileLimit;
use crate::failure::{Failure, PageResult};
use crate::fields::{Fields, Upload, UploadedFile};
use crate::show::values::spelled;
use crate::show::{text, widgets};
use crate::visit::Visit;

const SKIP: &str = "-";
/// Each with the flag by which messages know it.
const OPTIONS: [(&str, &str); 6] = [
    ("key_column", "Key column (--key)"),
    ("decimal", "Decimal mark (--decimal)"),
    ("date_format", "Date order: dmy or mdy (--date-format)"),
    ("encoding", "Encoding (--encoding)"),
    ("list_separator", "List separator (--list-separator)"),
    ("sheet", "Sheet (--sheet)"),
];

async fn page(visit: &Visit, fields: &Fields, preview: Markup, faults: &[Fault]) -> PageResult {
    let view = visit.view().await?;
    let types = view
        .collections()
        .map(|each| (&*each.content_type.slug, each.content_type.name.clone()));
    let destination = visit
        .destination(
            fields,
            html! { button name="then" value="" data-look { "Preview" } },
        )
        .await?;
    Ok(visit.page("Import a file", html! {}, faults, html! { form.stack method="post" enctype="multipart/form-data" data-keeps-file {
        div.card.padded.stack {
            div.inputs {
                label.field.wide { span { "File: CSV, TSV, Excel, JSON or Markdown" } input type="file" name="file" required data-megabytes=(FileLimit::IMPORT.megabytes()) data-looks; }
                label.field { span { "Into" } select name="type" data-looks { (widgets::options(types.chain([("", "A new type".to_owned())]), fields.raw("type"))) } }
                label.field data-new-type { span { "Its slug, such as blog-post" } input name="slug" value=(fields.raw("slug")) data-looks; }
                div.flag data-new-type { (widgets::checkbox("entity", "Its values are facts that pages quote", fields.get("entity").is_some())) }
            }
            details { summary { "What the file leaves open" } div.inputs {
                @for (name, label) in OPTIONS { (widgets::input(fields, name, label, "text", false)) }
                div.flag { (widgets::checkbox("confirm", "Count unchanged facts as verified", fields.get("confirm").is_some())) }
            } }
        }
        div #outcome .stack aria-live="polite" { (preview) }
        (destination)
    } }))
}

pub async fn show(visit: Visit) -> PageResult {
    page(&visit, &visit.query, html! {}, &[]).await
}

pub async fn save(visit: Visit, Upload { fields, file }: Upload) -> PageResult {
    let (import, bytes) = match read(&fields, file) {
        Ok(read) => read,
        Err(fault) => return page(&visit, &fields, html! {}, &[fault]).await,
    };
    let (Visit { engine, actor, .. }, progress) = (&visit, Progress::default());
    let target = visit.target(
        &fields,
        &format!(
            "Import {} into {}",
            import.file_name.as_deref().unwrap_or_default(),
            import.slug
        ),
    );
    let imported = match fields.get("then") {
        Some(_) => {
            engine
                .import(actor, &target, &import, bytes.to_vec(), &progress)
                .await
        }
        None => {
            engine
                .rehearse_import(actor, &target, &import, bytes.to_vec(), &progress)
                .await
        }
    };
    let (summary, faults) = match imported {
        Ok(imported) if fields.get("then").is_some() => {
            return visit
                .conclude(&fields, imported.change_set, "/import")
                .await;
        }
        Ok(rehearsed) => (Some(rehearsed.summary), Vec::new()),
        Err(error) => (None, error.into_faults()),
    };
    let (known, field_types, typed) = (
        visit
            .view()
            .await?
            .site()
            .content_type(&import.slug)
            .cloned(),
        engine.settings().field_types.clone(),
        fields.clone(),
    );
    let mapping = run_blocking(move || {
        let table = Table::read(&bytes, import.format, &import.options)?;
        let inferred = || {
            ContentType::propose(
                "new",
                "New",
                table.infer_definition(&import.options, false)?,
                &Lineage::default(),
                &field_types,
            )
            .map(Arc::new)
        };
        let content_type = known.clone().map_or_else(inferred, Ok)?;
        Ok::<_, Failure>(mapping(
            &table,
            table.rows(&content_type, &import.options).ok(),
            &content_type,
            known.is_some(),
            &typed,
        ))
    });
    let preview = html! { @if let Some(summary) = &summary { (tally(summary)) } (mapping.await.unwrap_or_default()) };
    page(&visit, &fields, preview, &faults).await
}

fn read(fields: &Fields, file: Option<UploadedFile>) -> Result<(Import, Bytes), Fault> {
    let invalid = |message: &str| Fault::of(Code::ArgumentInvalid, message);
    let UploadedFile { name, mut bytes } = file.ok_or_else(|| invalid("Choose a file."))?;
    let format = Format::from_file_name(&name).ok_or_else(|| {
        invalid("Choose a file whose name ends in .csv, .tsv, .xlsx, .json, .jsonl or .md.")
    })?;
    if format == Format::Markdown {
        bytes =
            json!({&name: str::from_utf8(&bytes).map_err(|_| invalid("Save the file as UTF-8."))?})
                .to_string()
                .into();
    }
    let slug = fields
        .get("type")
        .or(fields.get("slug"))
        .ok_or_else(|| invalid("Give the new type a slug."))?
        .to_owned();
    let chosen = fields.under("column ");
    let kept = chosen.iter().filter(|(_, field)| **field != SKIP);
    let only = chosen
        .values()
        .any(|field| *field == SKIP)
        .then(|| kept.clone().map(|(column, _)| column.to_string()).collect());
    let mapping = kept
        .map(|(column, field)| (column.to_string(), field.to_string()))
        .collect();
    let [
        key_column,
        decimal,
        date_format,
        encoding,
        list_separator,
        sheet,
    ] = OPTIONS.map(|(name, _)| fields.get(name).map(str::to_owned));
    let options = Options {
        key_column,
        mapping,
        only,
        decimal,
        date_format,
        encoding,
        list_separator,
        sheet,
    };
    let (create_type, confirm) = (
        fields.get("type").is_none(),
        fields.get("confirm").is_some(),
    );
    Ok((
        Import {
            slug,
            format,
            file_name: Some(name),
            options,
            create_type,
            entity: create_type && fields.get("entity").is_some(),
            confirm,
        },
        bytes,
    ))
}

fn tally(summary: &ImportSummary) -> Markup {
    html! { p.notice.good {
        (summary.tally.created) " new, " (summary.tally.updated) " changed and " (summary.tally.unchanged) " unchanged, keyed by " code { (text::inline(&summary.key_column)) } "."
        @if !summary.missing_keys.is_empty() { " " (text::count(summary.missing_keys.len(), "entry is", "entries are")) " not in the file, and will stay." }
    } }
}

/// Without `rows`, the file could not be read against the type, and the person's own choices stand.
fn mapping(
    table: &Table,
    rows: Option<Rows>,
    content_type: &ContentType,
    can_choose: bool,
    typed: &Fields,
) -> Markup {
    widgets::table(
        "Columns",
        &["Column", "Field", "First value"],
        html! { @for (index, column) in table.columns().iter().enumerate() { tr {
            @let name = format!("column {column}");
            @let fed = rows.as_ref().map_or(typed.get(&name), |rows| rows.columns.get(index).and_then(|(_, field)| field.as_deref()));
            @let choices = content_type.fields.iter().map(|field| (field.name.as_str(), format!("{} ({})", field.name, field.type_name)));
            th scope="row" { (text::inline(column)) @if rows.as_ref().is_some_and(|rows| rows.key_column == *column) { " " span.badge.info { "key" } } }
            td { select name=[can_choose.then_some(&name)] disabled[!can_choose] data-looks aria-label={ "Field for " (text::flat(column)) } {
                (widgets::options([(SKIP, "Not imported".to_owned())].into_iter().chain(choices), fed.unwrap_or(SKIP)))
            } }
            td.quiet { @if let Some(value) = fed.and_then(|field| rows.as_ref()?.rows.first()?.values.get(field)) { (text::inline(&clip(&spelled(value), 60))) } }
        } } },
    )
}
