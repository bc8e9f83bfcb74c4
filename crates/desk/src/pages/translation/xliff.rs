//! The file that goes to an agency, and its return.

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use fluentcms_core::entry::TranslationStatus;
use fluentcms_core::media::MEDIA;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{FieldPlace, Mode, TranslationQuery, XliffImport, XliffReport};
use maud::{Markup, html};

use super::type_name;
use crate::body::FileLimit;
use crate::failure::PageResult;
use crate::fields::{Fields, Upload};
use crate::show::{locales, text, urls, widgets};
use crate::visit::Visit;

const FIELDS_LISTED: usize = 20;
const STATUSES: [(&str, &str); 4] = [
    ("", "Outdated or missing"),
    ("outdated", "Outdated"),
    ("missing", "Missing"),
    ("all", "All"),
];

pub async fn show(visit: Visit) -> PageResult {
    if visit.query.has("download") {
        return download(visit).await;
    }
    page(&visit, &visit.query, html! {}, &[]).await
}

/// Of the live site, since a draft's sources may never be published.
async fn download(visit: Visit) -> PageResult {
    let mut query = TranslationQuery::default();
    query.slug = visit.query.get("type").map(str::to_owned);
    query.statuses = match visit.query.raw("status") {
        "all" => Vec::new(),
        "outdated" => vec![TranslationStatus::Outdated],
        "missing" => vec![TranslationStatus::Missing],
        _ => vec![TranslationStatus::Outdated, TranslationStatus::Missing],
    };
    let code = visit.query.raw("locale");
    let exported = visit
        .engine
        .export_xliff(&visit.actor, None, code, query)
        .await?;
    if exported.units == 0 {
        let message = "The live site has no such text to translate. Choose other fields.";
        let fault = Fault::of(Code::ArgumentInvalid, message);
        return page(&visit, &visit.query, html! {}, &[fault]).await;
    }
    let disposition = format!("attachment; filename=\"{}.xlf\"", exported.locale);
    let headers = [
        (CONTENT_TYPE, "application/xliff+xml".to_owned()),
        (CONTENT_DISPOSITION, disposition),
    ];
    Ok((headers, exported.bytes).into_response())
}

pub async fn save(visit: Visit, upload: Upload) -> PageResult {
    let fields = &upload.fields;
    let Some(file) = upload.file else {
        let fault = Fault::of(Code::ArgumentInvalid, "Choose a file.");
        return page(&visit, fields, html! {}, &[fault]).await;
    };
    let target = visit.target(fields, &format!("Import translations from {}", file.name));
    let mut import = XliffImport::default();
    import.locale = fields.get("into").map(str::to_owned);
    import.overwrite = fields.has("overwrite");
    import.file_name = Some(file.name);
    let mode = if fields.has("then") {
        Mode::Store
    } else {
        Mode::DryRun
    };
    let imported = visit
        .engine
        .import_xliff(&visit.actor, &target, &import, file.bytes.to_vec(), mode)
        .await;
    match imported {
        Ok(imported) if mode == Mode::Store && imported.change_set.is_some() => {
            let back = urls::with("/translations", &[("locale", &imported.report.locale)]);
            visit.conclude(fields, imported.change_set, &back).await
        }
        // Where nothing was written, the report says why.
        Ok(imported) => page(&visit, fields, report(&imported.report), &[]).await,
        Err(error) => page(&visit, fields, html! {}, &error.into_faults()).await,
    }
}

async fn page(visit: &Visit, fields: &Fields, outcome: Markup, faults: &[Fault]) -> PageResult {
    let live = visit.engine.site_view(&visit.actor, None).await?;
    let site = live.site();
    if site.locales().others().is_empty() {
        let body = widgets::empty("The live site has no locale to translate into.");
        return Ok(visit.page("XLIFF", html! {}, faults, body));
    }
    let look = html! { button name="then" value="" { "Preview" } };
    let destination = visit.destination(fields, look).await?;
    let body = html! {
        h2 { "Send texts to an agency" }
        (download_form(site, fields))
        h2 { "Take their file back" }
        form.stack method="post" enctype="multipart/form-data" data-importer {
            div.card.padded { (upload_inputs(site, fields)) }
            div #outcome .stack aria-live="polite" { (outcome) }
            (destination)
        }
    };
    Ok(visit.page("XLIFF", html! {}, faults, body))
}

fn download_form(site: &Snapshot, fields: &Fields) -> Markup {
    let mut types = vec![("", "All")];
    for collection in site.collections().chain(site.collection(MEDIA)) {
        if collection.content_type.localized_fields().next().is_some() {
            types.push((&collection.content_type.slug, type_name(collection)));
        }
    }
    html! {
        form.card.padded.row.bottom action="/xliff" {
            label.field {
                span { "Locale" }
                select name="locale" { (locale_options(site, fields.raw("locale"))) }
            }
            (widgets::select(fields, "type", "Type", &types))
            (widgets::select(fields, "status", "Fields", &STATUSES))
            button name="download" value="yes" { "Download" }
        }
    }
}

fn upload_inputs(site: &Snapshot, fields: &Fields) -> Markup {
    let chosen = fields.raw("into");
    let overwrite = "Overwrite newer translations";
    html! {
        div.inputs {
            label.field.wide {
                span { "File: XLIFF 2" }
                input type="file" name="file" required
                    data-megabytes=(FileLimit::IMPORT.megabytes());
            }
            label.field {
                span { "Into" }
                select name="into" {
                    (widgets::option("", "As the file says", chosen))
                    (locale_options(site, chosen))
                }
            }
            div.flag { (widgets::checkbox("overwrite", overwrite, fields.has("overwrite"))) }
        }
    }
}

fn locale_options(site: &Snapshot, chosen: &str) -> Markup {
    html! { @for locale in site.locales().others() { (locales::option(locale, chosen)) } }
}

fn report(report: &XliffReport) -> Markup {
    let mut remarks: Vec<(&FieldPlace, &str)> = Vec::new();
    for field in &report.skipped {
        remarks.push((&field.place, &field.message));
    }
    for (places, remark) in [
        (&report.overwritten, "It overwrites a newer translation."),
        (
            &report.outdated,
            "It arrives outdated, since its source has changed.",
        ),
        (
            &report.followed,
            "It has been moved or renamed, and is now here.",
        ),
    ] {
        remarks.extend(places.iter().map(|place| (place, remark)));
    }
    let rows = html! {
        @for (place, remark) in remarks.iter().take(FIELDS_LISTED) {
            tr {
                th scope="row" { (text::inline(&format!("{}/{}", place.content_type, place.key))) }
                td data-label="Field" { (text::inline(&place.field)) }
                td { (text::inline(remark)) }
            }
        }
    };
    html! {
        p.notice.good[report.skipped.is_empty()] {
            "Fields in " (locales::name(&report.locale)) ": " (report.translated) " translated, "
            (report.confirmed) " confirmed, " (report.unchanged) " unchanged, "
            (report.untranslated) " not translated and " (report.skipped.len()) " skipped."
            @if let Some(id) = &report.already_proposed_in {
                " " a href=(urls::set(id)) { "A set" } " proposes these translations already."
            }
        }
        @if !remarks.is_empty() {
            (widgets::stacking_table("Fields to look at", &["Entry", "Field", "Remark"], rows))
        }
        @if remarks.len() > FIELDS_LISTED {
            p.quiet { "And " (remarks.len() - FIELDS_LISTED) " more." }
        }
    }
}
