//! What is missing and outdated, in every type and locale.

use fluentcms_core::entry::{Entry, TranslationStatus};
use fluentcms_core::item::ItemId;
use fluentcms_core::locale::Locale;
use fluentcms_core::media::MEDIA;
use fluentcms_core::schema::Field;
use fluentcms_core::snapshot::{Collection, Snapshot};
use fluentcms_engine::View;
use maud::{Markup, html};

use super::progress::Progress;
use super::type_name;
use crate::blocking::run_blocking;
use crate::failure::{Failure, PageResult};
use crate::pages::{PAGE_SIZE, in_set};
use crate::show::asking::{self, Wish};
use crate::show::{locales, text, urls, widgets};
use crate::visit::Visit;

const STATUSES: [(&str, &str); 4] = [
    ("", "Outdated or missing"),
    ("outdated", "Outdated"),
    ("missing", "Missing"),
    ("current", "Current"),
];

pub async fn show(visit: Visit) -> PageResult {
    let view = visit.view().await?;
    run_blocking(visit.engine.clone(), move || {
        let body = body(&visit, &view)?;
        let actions = html! {
            @if visit.has_translations {
                (widgets::button_link(&in_set(&visit, "/xliff"), "XLIFF"))
            }
        };
        Ok(visit.page("Translations", actions, &[], body))
    })
    .await
}

fn body(visit: &Visit, view: &View) -> Result<Markup, Failure> {
    let site = view.site();
    if site.locales().others().is_empty() {
        return Ok(html! {
            p.empty {
                "The site has no locale to translate into. Add some in "
                a href=(in_set(visit, "/settings-editor")) { "its settings" } "."
            }
        });
    }
    if let Some(slug) = visit.query.get("type") {
        view.collection(slug)?;
    }
    let survey = Survey::of(visit, site, visit.locale_in(site)?);
    Ok(html! {
        @if survey.types.is_empty() {
            p.empty {
                "Nothing is there to translate. Tick “Localised” on the fields of "
                a href="/types" { "a type" } ", and its entries appear here."
            }
        } @else {
            (survey.counts())
            (survey.filter_form())
            (survey.work())
        }
    })
}

/// Entries of one type in one locale. One may be both outdated and missing.
#[derive(Clone, Default)]
struct Tally {
    total: usize,
    complete: usize,
    outdated: usize,
    missing: usize,
}

struct Survey<'a> {
    visit: &'a Visit,
    site: &'a Snapshot,
    locale: Option<&'a Locale>,
    /// Each with a tally for each locale but the base.
    types: Vec<(&'a Collection, Vec<Tally>)>,
    /// What the filter lets through. Those in the person's area come first, and among them the
    /// outdated, since readers get wrong words there.
    rows: Vec<(&'a Entry, Progress<'a>)>,
}

impl<'a> Survey<'a> {
    fn of(visit: &'a Visit, site: &'a Snapshot, locale: Option<&'a Locale>) -> Self {
        let mut survey = Self {
            visit,
            site,
            locale,
            types: Vec::new(),
            rows: Vec::new(),
        };
        for collection in site.collections().chain(site.collection(MEDIA)) {
            if collection.content_type.localized_fields().next().is_some() {
                survey.add(collection);
            }
        }
        survey.rows.sort_by_key(|(entry, progress)| {
            let is_own = visit.may_write(&entry.id.content_type, progress.locale.tag());
            (!is_own, progress.outdated.is_empty())
        });
        survey
    }

    fn add(&mut self, collection: &'a Collection) {
        let mut tallies = vec![Tally::default(); self.site.locales().others().len()];
        for entry in collection.entries() {
            for (tally, progress) in tallies.iter_mut().zip(Progress::of(entry)) {
                if progress.is_empty() {
                    continue;
                }
                tally.total += 1;
                tally.complete += usize::from(progress.is_complete());
                tally.outdated += usize::from(!progress.outdated.is_empty());
                tally.missing += usize::from(!progress.missing.is_empty());
                if self.wants(entry, &progress) {
                    self.rows.push((entry, progress));
                }
            }
        }
        if tallies.iter().any(|tally| tally.total > 0) {
            self.types.push((collection, tallies));
        }
    }

    fn wants(&self, entry: &Entry, progress: &Progress) -> bool {
        let query = &self.visit.query;
        let has_status = match query.raw("status") {
            "outdated" => !progress.outdated.is_empty(),
            "missing" => !progress.missing.is_empty(),
            "current" => progress.is_complete(),
            _ => !progress.is_complete(),
        };
        has_status
            && self
                .locale
                .is_none_or(|locale| locale.code() == progress.locale.code())
            && query
                .get("type")
                .is_none_or(|slug| *slug == *entry.id.content_type)
    }

    fn counts(&self) -> Markup {
        let others = self.site.locales().others();
        html! {
            div.card.scroll.stacking tabindex="0" role="region"
                aria-label="Entries by type and locale" {
                table.tallies {
                    thead { tr {
                        th scope="col" { "Type" }
                        @for locale in others { th scope="col" { (locales::name(locale.code())) } }
                    } }
                    tbody {
                        @for (collection, tallies) in &self.types {
                            tr {
                                th scope="row" { (text::inline(type_name(collection))) }
                                @for (locale, tally) in others.iter().zip(tallies) {
                                    td data-label=(locale.code()) {
                                        (self.cell(collection, locale, tally))
                                    }
                                }
                            }
                        }
                    }
                }
            }
        }
    }

    fn cell(&self, collection: &Collection, locale: &Locale, tally: &Tally) -> Markup {
        let link = |status: &str, tone: &str, count: usize| {
            let url = self.visit.here(&[
                ("type", &collection.content_type.slug),
                ("locale", locale.code()),
                ("status", status),
                ("page", ""),
            ]);
            html! {
                @if count > 0 {
                    a.badge.(tone) href={ (url) "#work" } {
                        (text::count(count, status, status))
                    }
                    " "
                }
            }
        };
        html! {
            div.tally {
                progress max=(tally.total.max(1)) value=(tally.complete) aria-hidden="true" {}
                span.quiet { (tally.complete) " of " (tally.total) " current" }
                span {
                    (link("outdated", "warn", tally.outdated)) (link("missing", "", tally.missing))
                }
            }
        }
    }

    fn filter_form(&self) -> Markup {
        let query = &self.visit.query;
        let chosen = self.locale.map_or("", Locale::code);
        let mut types = vec![("", "All")];
        for (collection, _) in &self.types {
            types.push((&collection.content_type.slug, type_name(collection)));
        }
        html! {
            form #work .row.bottom action="/translations#work" {
                @if let Some(set) = query.get("set") { input type="hidden" name="set" value=(set); }
                label.field {
                    span { "Locale" }
                    select name="locale" {
                        (widgets::option("", "All", chosen))
                        @for locale in self.site.locales().others() {
                            (locales::option(locale, chosen))
                        }
                    }
                }
                (widgets::select(query, "type", "Type", &types))
                (widgets::select(query, "status", "Status", &STATUSES))
                button { "Filter" }
            }
        }
    }

    fn work(&self) -> Markup {
        if self.rows.is_empty() {
            return widgets::empty(match self.visit.query.raw("status") {
                "" => "Nothing here is outdated or missing.",
                _ => "No translation here has this status.",
            });
        }
        // The last page may have been emptied by the work done on it.
        let pages = self.rows.len().div_ceil(PAGE_SIZE);
        let start = (self.visit.page_number("page").min(pages) - 1) * PAGE_SIZE;
        let shown = self.rows.iter().skip(start).take(PAGE_SIZE);
        let rows = html! { @for (entry, progress) in shown { (self.row(entry, progress)) } };
        html! {
            (widgets::stacking_table("Translations", &["Entry", "Locale", "Fields"], rows))
            div.row.spread {
                p.quiet { (text::count(self.rows.len(), "translation", "translations")) }
                (widgets::pager_to(self.visit, "page", pages, "#work"))
            }
        }
    }

    fn row(&self, entry: &Entry, progress: &Progress) -> Markup {
        let code = progress.locale.code();
        let url = urls::editor_in(&entry.id, code, self.visit.query.raw("set"));
        html! {
            tr {
                th scope="row" {
                    a href=(url) { (text::clipped(&super::title_of(self.site, entry), 100)) } " "
                    span.beneath { (text::inline(&entry.id.to_string())) }
                }
                td data-label="Locale" { (locales::name(code)) }
                td {
                    (fields(TranslationStatus::Outdated, &progress.outdated))
                    (fields(TranslationStatus::Missing, &progress.missing))
                    @if progress.is_complete() {
                        (fields(TranslationStatus::Current, &progress.current))
                    } @else if !self.visit.query.has("set") {
                        @let item = ItemId::Entry(entry.id.clone());
                        (asking::link(&asking::url(&item, "", code, Wish::Translation)))
                    }
                }
            }
        }
    }
}

fn fields(status: TranslationStatus, fields: &[&Field]) -> Markup {
    let labels: Vec<String> = fields
        .iter()
        .map(|field| text::field_label(field))
        .collect();
    html! {
        @if !labels.is_empty() {
            div { (locales::status(status)) " " (text::clipped(&labels.join(", "), 160)) }
        }
    }
}
