//! Importing a file, after a look at which column feeds which field.

mod columns;

use std::collections::BTreeMap;

use axum::body::Bytes;
use fluentcms_core::import::{Format, Options};
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Import, ImportOrder, Imported, Mode, Progress, Skipping, View};
use maud::{Markup, html};
use percent_encoding::percent_decode_str;
use serde_json::json;

use crate::body::FileLimit;
use crate::failure::{Failure, PageResult};
use crate::fields::{Fields, Upload, UploadedFile};
use crate::show::{locales, text, urls, widgets};
use crate::visit::Visit;

/// Chosen for a column that feeds no field.
const SKIP: &str = "-";
const DECIMAL_MARKS: [(&str, &str); 3] = [
    ("", "As the file shows"),
    (".", "Point: 1,234.50"),
    (",", "Comma: 1.234,50"),
];
const DATE_ORDERS: [(&str, &str); 4] = [
    ("", "As the file shows"),
    ("dmy", "Day, month, year"),
    ("mdy", "Month, day, year"),
    ("ymd", "Year, month, day"),
];
/// Messages name the options by these labels, as they do the two choices.
const TYPED_OPTIONS: [(&str, &str); 5] = [
    ("key_column", "Key column"),
    ("group", "Group rows"),
    ("encoding", "Encoding"),
    ("list_separator", "List separator"),
    ("sheet", "Sheet"),
];

pub async fn show(visit: Visit) -> PageResult {
    page(&visit, &visit.query, html! {}, &[]).await
}

pub async fn save(visit: Visit, upload: Upload) -> PageResult {
    let fields = &upload.fields;
    let (import, bytes) = match read(fields, upload.file) {
        Ok(read) => read,
        Err(fault) => return page(&visit, fields, html! {}, &[fault]).await,
    };
    let Visit { engine, actor, .. } = &visit;
    if import.create_type
        && let Some(fault) = taken_slug(&visit, &import.slug).await?
    {
        return page(&visit, fields, html! {}, &[fault]).await;
    }
    let file_name = import.file_name.as_deref().unwrap_or_default();
    let target = visit.target(fields, &format!("Import {file_name} into {}", import.slug));
    let progress = Progress::default();
    let is_rehearsal = !fields.has("then");
    let file = bytes.to_vec();
    let mode = if is_rehearsal {
        Mode::DryRun
    } else {
        Mode::Store
    };
    let mut order = ImportOrder::from(import.clone());
    order.existing_only = fields.has("existing_only");
    order.locale = fields.get("locale").map(str::to_owned);
    order.group = fields.get("group").map(str::to_owned);
    let imported = engine
        .run_order(actor, &target, &order, file, &progress, mode)
        .await;
    let (tally, faults) = match imported {
        Ok(rehearsed) if is_rehearsal => (tally(&rehearsed), Vec::new()),
        Ok(imported) => {
            let list = urls::list(&import.slug);
            return visit
                .conclude(fields, imported.result.change_set, &list)
                .await;
        }
        Err(error) => (html! {}, error.into_faults()),
    };
    let columns = columns::table(&visit, fields, order, bytes).await?;
    page(&visit, fields, html! { (tally) (columns) }, &faults).await
}

/// The engine would write into that type, which suits a script that is run twice.
async fn taken_slug(visit: &Visit, slug: &str) -> Result<Option<Fault>, Failure> {
    let advice = if visit.view().await?.site().content_type(slug).is_some() {
        "already. Choose another slug, or choose that type under “Into”."
    } else if visit
        .engine
        .content_types(&visit.actor)
        .await?
        .contains_key(slug)
    {
        "in a set that is not published yet. Choose another slug."
    } else {
        return Ok(None);
    };
    let message = format!("There is a type `{slug}` {advice}");
    Ok(Some(Fault::of(Code::SlugTaken, message)))
}

fn read(fields: &Fields, file: Option<UploadedFile>) -> Result<(Import, Bytes), Fault> {
    let Some(UploadedFile { name, mut bytes }) = file else {
        return Err(invalid("Choose a file."));
    };
    let Some(format) = Format::from_file_name(&name) else {
        return Err(invalid(
            "Choose a file whose name ends in .csv, .tsv, .xlsx, .json, .jsonl or .md.",
        ));
    };
    if format == Format::Markdown {
        // Markdown is imported as a folder: each file's text, by its name.
        let text = str::from_utf8(&bytes).map_err(|_| invalid("Save the file as UTF-8."))?;
        bytes = json!({&name: text}).to_string().into();
    }
    let Some(slug) = fields.get("type").or(fields.get("slug")) else {
        return Err(invalid("Give the new type a slug."));
    };
    let create_type = !fields.has("type");
    let import = Import {
        slug: slug.to_owned(),
        format,
        file_name: Some(name),
        options: read_options(fields),
        create_type,
        entity: create_type && fields.has("entity"),
        confirm: fields.has("confirm"),
    };
    Ok((import, bytes))
}

fn read_options(fields: &Fields) -> Options {
    let option = |name: &str| fields.get(name).map(str::to_owned);
    let mut options = Options {
        key_column: option("key_column"),
        mapping: BTreeMap::new(),
        only: None,
        decimal: option("decimal"),
        date_format: option("date_format"),
        encoding: option("encoding"),
        list_separator: option("list_separator"),
        sheet: option("sheet"),
    };
    let mut kept = Vec::new();
    let mut skips_any = false;
    for (encoded, field) in fields.under("column ") {
        let column = percent_decode_str(encoded).decode_utf8_lossy().into_owned();
        if field == SKIP {
            skips_any = true;
        } else {
            kept.push(column.clone());
            options.mapping.insert(column, field.to_owned());
        }
    }
    if skips_any {
        options.only = Some(kept);
    }
    options
}

fn invalid(message: &str) -> Fault {
    Fault::of(Code::ArgumentInvalid, message)
}

async fn page(visit: &Visit, fields: &Fields, preview: Markup, faults: &[Fault]) -> PageResult {
    let view = visit.view().await?;
    let look = html! { button name="then" value="" { "Preview" } };
    let destination = visit.destination(fields, look).await?;
    let body = html! {
        form.stack method="post" enctype="multipart/form-data" data-importer {
            div.card.padded.stack {
                (file_and_type_inputs(visit, &view, fields))
                (option_inputs(fields))
            }
            div #outcome .stack aria-live="polite" { (preview) }
            (destination)
        }
    };
    Ok(visit.page("Import a file", html! {}, faults, body))
}

fn file_and_type_inputs(visit: &Visit, view: &View, fields: &Fields) -> Markup {
    let chosen = fields.raw("type");
    let is_entity = fields.has("entity");
    html! {
        div.inputs {
            label.field.wide {
                span { "File: CSV, TSV, Excel, JSON or Markdown" }
                input type="file" name="file" required
                    data-megabytes=(FileLimit::IMPORT.megabytes());
            }
            label.field {
                span { "Into" }
                select name="type" {
                    @for collection in view.collections() {
                        @let content_type = &collection.content_type;
                        @if visit.locale_to_write(&content_type.slug, None).is_some() {
                            (widgets::option(&content_type.slug, &content_type.name, chosen))
                        }
                    }
                    @if visit.may_change_structure() { (widgets::option("", "A new type", chosen)) }
                }
            }
            (locales::labelled_select(view.site().locales(), fields))
            label.field data-new-type {
                span { "Its slug, such as blog-post" }
                input name="slug" value=(fields.raw("slug"));
            }
            div.flag data-new-type {
                (widgets::checkbox("entity", "Its values are facts that pages quote", is_entity))
            }
        }
    }
}

fn option_inputs(fields: &Fields) -> Markup {
    let confirms = fields.has("confirm");
    let skips = fields.has("existing_only");
    let typed_options = TYPED_OPTIONS.iter().map(|(name, _)| *name);
    let mut names = typed_options.chain(["decimal", "date_format", "confirm", "existing_only"]);
    let is_settled = names.any(|name| fields.has(name));
    html! {
        details #options open[is_settled] {
            summary { "What the file leaves open" }
            div.inputs {
                (widgets::select(fields, "decimal", "Decimal mark", &DECIMAL_MARKS))
                (widgets::select(fields, "date_format", "Date order", &DATE_ORDERS))
                @for (name, label) in TYPED_OPTIONS {
                    (widgets::input(fields, name, label, "text", false))
                }
                div.flag {
                    (widgets::checkbox("confirm", "Count unchanged facts as verified", confirms))
                }
                div.flag {
                    (widgets::checkbox("existing_only", "Skip rows with a new key", skips))
                }
            }
            p.quiet {
                "To make one entry of the rows that share a column, write that column and the \
                 list that holds them under “Group rows”, as in " code { "Handle=variants" } "."
            }
        }
        p.quiet { "A time in the file is read as UTC, unless it has an offset such as +01:00." }
    }
}

fn tally(rehearsed: &Skipping<Imported>) -> Markup {
    let summary = &rehearsed.result.summary;
    let skipped_keys = &rehearsed.skipped_keys;
    let tally = &summary.tally;
    let missing = summary.missing_keys.len();
    html! {
        p.notice.good {
            (tally.created) " new, " (tally.updated) " changed and " (tally.unchanged)
            " unchanged, keyed by " code { (text::inline(&summary.key_column)) } "."
            @if missing > 0 {
                " " (text::count(missing, "entry is", "entries are"))
                " not in the file, and will stay."
            }
            @if !skipped_keys.is_empty() {
                " " (text::count(skipped_keys.len(), "row is", "rows are")) " skipped: "
                (text::clipped(&skipped_keys.join(", "), 400))
            }
        }
        @for sentence in rehearsed.remarks.sentences() {
            p.notice { (text::inline(&sentence)) }
        }
    }
}
