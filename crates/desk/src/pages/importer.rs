//! Importing a file, after a look at which column feeds which field.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::body::Bytes;
use fluentcms_core::field_types::FieldTypes;
use fluentcms_core::import::{Format, Options, Rows, Table};
use fluentcms_core::schema::{ContentType, Lineage};
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Import, ImportSummary, Progress, View};
use maud::{Markup, html};
use serde_json::json;

use crate::blocking::run_blocking;
use crate::body::FileLimit;
use crate::failure::{Failure, PageResult};
use crate::fields::{Fields, Upload, UploadedFile};
use crate::show::values::spelled;
use crate::show::{text, widgets};
use crate::visit::Visit;

/// Chosen for a column that feeds no field.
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
    let file_name = import.file_name.as_deref().unwrap_or_default();
    let target = visit.target(fields, &format!("Import {file_name} into {}", import.slug));
    let progress = Progress::default();
    let is_rehearsal = !fields.has("then");
    let file = bytes.to_vec();
    let imported = if is_rehearsal {
        engine
            .rehearse_import(actor, &target, &import, file, &progress)
            .await
    } else {
        engine
            .import(actor, &target, &import, file, &progress)
            .await
    };
    let (tally, faults) = match imported {
        Ok(rehearsed) if is_rehearsal => (tally(&rehearsed.summary), Vec::new()),
        Ok(imported) => return visit.conclude(fields, imported.change_set, "/import").await,
        Err(error) => (html! {}, error.into_faults()),
    };
    let columns = columns(&visit, fields, import, bytes).await?;
    page(&visit, fields, html! { (tally) (columns) }, &faults).await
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
    for (column, field) in fields.under("column ") {
        if field == SKIP {
            skips_any = true;
        } else {
            kept.push(column.to_owned());
            options.mapping.insert(column.to_owned(), field.to_owned());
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
    let look = html! { button name="then" value="" data-look { "Preview" } };
    let destination = visit.destination(fields, look).await?;
    let body = html! {
        form.stack method="post" enctype="multipart/form-data" data-keeps-file {
            div.card.padded.stack {
                (file_and_type_inputs(&view, fields))
                (option_inputs(fields))
            }
            div #outcome .stack aria-live="polite" { (preview) }
            (destination)
        }
    };
    Ok(visit.page("Import a file", html! {}, faults, body))
}

fn file_and_type_inputs(view: &View, fields: &Fields) -> Markup {
    let chosen = fields.raw("type");
    let is_entity = fields.has("entity");
    html! {
        div.inputs {
            label.field.wide {
                span { "File: CSV, TSV, Excel, JSON or Markdown" }
                input type="file" name="file" required
                    data-megabytes=(FileLimit::IMPORT.megabytes()) data-looks;
            }
            label.field {
                span { "Into" }
                select name="type" data-looks {
                    @for collection in view.collections() {
                        @let content_type = &collection.content_type;
                        (widgets::option(&content_type.slug, &content_type.name, chosen))
                    }
                    (widgets::option("", "A new type", chosen))
                }
            }
            label.field data-new-type {
                span { "Its slug, such as blog-post" }
                input name="slug" value=(fields.raw("slug")) data-looks;
            }
            div.flag data-new-type {
                (widgets::checkbox("entity", "Its values are facts that pages quote", is_entity))
            }
        }
    }
}

fn option_inputs(fields: &Fields) -> Markup {
    let confirms = fields.has("confirm");
    html! {
        details {
            summary { "What the file leaves open" }
            div.inputs {
                @for (name, label) in OPTIONS {
                    (widgets::input(fields, name, label, "text", false))
                }
                div.flag {
                    (widgets::checkbox("confirm", "Count unchanged facts as verified", confirms))
                }
            }
        }
    }
}

fn tally(summary: &ImportSummary) -> Markup {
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
        }
    }
}

/// Which column feeds which field; nothing if the file cannot be read.
async fn columns(
    visit: &Visit,
    fields: &Fields,
    import: Import,
    bytes: Bytes,
) -> Result<Markup, Failure> {
    let view = visit.view().await?;
    let known_type = view.site().content_type(&import.slug).cloned();
    let field_types = visit.engine.settings().field_types.clone();
    let typed = fields.clone();
    let columns = run_blocking(move || {
        let table = Table::read(&bytes, import.format, &import.options)?;
        let can_choose = known_type.is_some();
        let content_type = match known_type {
            Some(content_type) => content_type,
            None => Arc::new(inferred_type(&table, &import.options, &field_types)?),
        };
        let mapping = Mapping {
            rows: table.rows(&content_type, &import.options).ok(),
            content_type,
            can_choose,
            typed,
        };
        Ok(mapping.render(&table))
    });
    Ok(columns.await.unwrap_or_default())
}

fn inferred_type(
    table: &Table,
    options: &Options,
    field_types: &FieldTypes,
) -> Result<ContentType, Vec<Fault>> {
    let definition = table.infer_definition(options, false)?;
    ContentType::propose("new", "New", definition, &Lineage::default(), field_types)
}

struct Mapping {
    /// Without them, the file could not be read against the type, and the person's choices stand.
    rows: Option<Rows>,
    content_type: Arc<ContentType>,
    can_choose: bool,
    typed: Fields,
}

impl Mapping {
    fn render(&self, table: &Table) -> Markup {
        let rows = html! {
            @for (index, column) in table.columns().iter().enumerate() {
                (self.row(index, column))
            }
        };
        widgets::table("Columns", &["Column", "Field", "First value"], rows)
    }

    fn row(&self, index: usize, column: &str) -> Markup {
        let name = format!("column {column}");
        let fed_field = match &self.rows {
            Some(rows) => rows
                .columns
                .get(index)
                .and_then(|(_, field)| field.as_deref()),
            None => self.typed.get(&name),
        };
        let chosen = fed_field.unwrap_or(SKIP);
        let is_key = self
            .rows
            .as_ref()
            .is_some_and(|rows| rows.key_column == column);
        let first_row = self.rows.as_ref().and_then(|rows| rows.rows.first());
        let first_value = fed_field.and_then(|field| first_row?.values.get(field));
        html! {
            tr {
                th scope="row" {
                    (text::inline(column))
                    @if is_key {
                        " " span.badge.info { "key" }
                    }
                }
                td {
                    select name=[self.can_choose.then_some(&name)] disabled[!self.can_choose]
                        data-looks aria-label={ "Field for " (text::flat(column)) }
                    {
                        (widgets::option(SKIP, "Not imported", chosen))
                        @for field in &self.content_type.fields {
                            @let label = format!("{} ({})", field.name, field.type_name);
                            (widgets::option(&field.name, &label, chosen))
                        }
                    }
                }
                td.quiet {
                    @if let Some(value) = first_value { (text::clipped(&spelled(value), 60)) }
                }
            }
        }
    }
}
