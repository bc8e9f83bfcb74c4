//! Find and replace, in a selection or the whole site.

use fluentcms_core::Fault;
use fluentcms_core::editing::TextSearch;
use fluentcms_core::fault::clip;
use fluentcms_core::locale::Locale;
use fluentcms_core::media::MEDIA;
use fluentcms_engine::{Error, FoundText, Mode, Rewritten, View};
use maud::{Markup, html};

use super::chosen::Chosen;
use super::{check_seen, conclude, preview};
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::pages::PAGE_SIZE;
use crate::pages::listing::PICK;
use crate::show::{locales, text, urls, widgets};
use crate::visit::Visit;

pub async fn show(visit: Visit) -> PageResult {
    page(&visit, &Fields::default(), Vec::new()).await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    let chosen = Chosen::read(&visit, &visit.view().await?).await?;
    let stored = async {
        check_seen(&fields, &run(&visit, &fields, &chosen, Mode::DryRun).await?)?;
        run(&visit, &fields, &chosen, Mode::Store).await
    };
    match stored.await {
        Ok(stored) => conclude(&visit, &fields, stored).await,
        Err(error) => page(&visit, &fields, error.into_faults()).await,
    }
}

fn search(query: &Fields) -> TextSearch {
    let mut search = TextSearch::default();
    search.find = query.raw("find").to_owned();
    search.regex = query.has("regex");
    search.match_case = query.has("match_case");
    search.whole_word = query.has("whole_word");
    search.fields.extend(query.get("only").map(str::to_owned));
    search
}

async fn run(
    visit: &Visit,
    typed: &Fields,
    chosen: &Chosen,
    mode: Mode,
) -> Result<Rewritten, Error> {
    let search = search(&visit.query);
    let replacement = visit.query.raw("replace").to_owned();
    let what = match replacement.as_str() {
        "" => format!("Remove “{}”", clip(&search.find, 60)),
        new => format!(
            "Replace “{}” with “{}”",
            clip(&search.find, 60),
            clip(new, 60)
        ),
    };
    let target = visit.target(typed, &what);
    let selection = chosen.selection.clone();
    let engine = visit.engine_in_locale();
    let replacing =
        engine.replace_text(&visit.actor, &target, selection, search, replacement, mode);
    Ok(replacing.await?.rewritten)
}

async fn page(visit: &Visit, typed: &Fields, mut faults: Vec<Fault>) -> PageResult {
    let view = visit.view_in_locale().await?;
    let chosen = Chosen::read(visit, &view).await?;
    let form = form(visit, &view, &chosen);
    let locale = view.site().locale().cloned();
    let mut results = html! {};
    if !visit.query.raw("find").is_empty() {
        let start = visit.offset("page", PAGE_SIZE);
        let selection = chosen.selection.clone();
        match view
            .find_text(selection, search(&visit.query), start..start + PAGE_SIZE)
            .await
        {
            Ok(found) => {
                let outcome = outcome(visit, typed, &chosen, &found, &mut faults).await?;
                results = html! { (outcome) (matches(visit, locale.as_ref(), &chosen, &found)) };
            }
            Err(error) => faults = error.into_faults(),
        }
    }
    Ok(visit.page(
        "Find and replace",
        html! {},
        &faults,
        html! { (form) (results) },
    ))
}

/// Nothing until the person has asked to replace, so that a search offers no button that deletes.
async fn outcome(
    visit: &Visit,
    typed: &Fields,
    chosen: &Chosen,
    found: &FoundText,
    faults: &mut Vec<Fault>,
) -> Result<Markup, Failure> {
    let is_asked = !visit.query.raw("replace").is_empty() || visit.query.has("preview");
    if found.matches.total == 0 || !is_asked {
        return Ok(html! {});
    }
    match run(visit, typed, chosen, Mode::DryRun).await {
        Ok(dry_run) => preview(visit, typed, &dry_run).await,
        Err(error) => {
            *faults = error.into_faults();
            Ok(html! {})
        }
    }
}

fn form(visit: &Visit, view: &View, chosen: &Chosen) -> Markup {
    let query = &visit.query;
    let mut types = vec![("", "The whole site")];
    for collection in view.collections() {
        types.push((&collection.content_type.slug, &collection.content_type.name));
    }
    types.push((MEDIA, "Files' descriptions"));
    html! {
        form.card.padded.stack action="/replace" data-previews {
            div.inputs {
                (widgets::input(query, "find", "Find", "text", true))
                (widgets::input(query, "replace", "Replace with", "text", false))
                @if !chosen.is_narrowed() { (widgets::select(query, "type", "In", &types))
                    (locales::labelled_select(view.site().locales(), query)) }
                (widgets::input(query, "only", "Only in the field", "text", false))
            }
            div.row {
                (widgets::checkbox("match_case", "Match case", query.has("match_case")))
                (widgets::checkbox("whole_word", "Whole words", query.has("whole_word")))
                (widgets::checkbox("regex", "Regular expression", query.has("regex")))
            }
            @if chosen.is_narrowed() {
                (chosen.render(visit))
            } @else if let Some(set) = query.get("set") {
                input type="hidden" name="set" value=(set);
            }
            div.row {
                button.primary { "Find" }
                button name="preview" value="on" { "Preview the replacement" }
            }
        }
    }
}

fn matches(visit: &Visit, locale: Option<&Locale>, chosen: &Chosen, found: &FoundText) -> Markup {
    let rows = html! {
        @for place in &found.places {
            @let [before, matched, after] = &place.context;
            tr {
                td data-label="Entry" { (widgets::entry_link(&place.id)) }
                td data-label="Field" { (text::inline(&place.path)) }
                td data-label="Text" {
                    span lang=[locale.map(Locale::code)]
                        dir=(locale.map_or("auto", locales::direction)) {
                        (text::revealed(before, false))
                        mark { (text::revealed(matched, true)) }
                        (text::revealed(after, false))
                    }
                }
                td {
                    @if found.entries > 1 {
                        a href=(only_in(visit, &place.id.content_type, &place.id.key)) {
                            "Only this entry"
                        }
                    }
                }
            }
        }
    };
    let skipped = found.matches.skipped;
    html! {
        section.stack {
            h2 {
                (text::count(found.matches.total, "match", "matches"))
                @if found.matches.total > 0 { " in " (text::count(found.entries, "entry", "entries")) }
            }
            @if found.matches.spellings.len() > 1 {
                p.quiet {
                    "Written as: "
                    @for (index, (spelling, count)) in found.matches.spellings.iter().enumerate() {
                        @if index > 0 { ", " }
                        (text::inline(spelling)) " (" (count) ")"
                    }
                    ". The replacement is the same for all."
                }
            }
            @if skipped > 0 {
                p.quiet {
                    "Left alone in addresses and quoted facts: " (skipped) ". "
                    "To change those, search for a part with a slash, or for a whole host name."
                }
            }
            @if !found.places.is_empty() {
                (widgets::stacking_table("Matches", &["Entry", "Field", "Text", "Narrow"], rows))
            } @else if found.matches.total == 0 && chosen.is_narrowed() {
                (widgets::empty("None of the chosen entries has this text."))
            }
            (widgets::pager(visit, "page", found.matches.total.div_ceil(PAGE_SIZE)))
        }
    }
}

fn only_in(visit: &Visit, slug: &str, key: &str) -> String {
    let pick = format!("{PICK}{key}");
    let kept = [
        "find",
        "replace",
        "only",
        "regex",
        "match_case",
        "whole_word",
        "preview",
        "set",
        "locale",
    ];
    let mut parameters = kept.map(|name| (name, visit.query.raw(name))).to_vec();
    parameters.extend([("type", slug), (&pick, "on")]);
    urls::with("/replace", &parameters)
}
