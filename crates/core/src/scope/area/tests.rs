use std::sync::Arc;

use serde_json::{Value, json};

use crate::entry::{EntryDoc, Writing};
use crate::fixtures::{content_type, entry, operation, patch, site, stamp, text};
use crate::item::ItemId;
use crate::locale::Locales;
use crate::proposal::Proposal;
use crate::schema::ContentType;
use crate::scope::{Area, Locator, Plot, Plots};

fn locales() -> Locales {
    Locales::from_stored(&json!([{"code": "en"}, {"code": "fr"}, {"code": "de"}]))
}

/// Each list has commas, and `*` is no limit.
fn area(types: &str, locales: &str) -> Area {
    let list = |names: &str| {
        let each = names.split_terminator(',').map(str::to_owned);
        (names != "*").then(|| each.collect())
    };
    Area::new(list(types), list(locales))
}

#[test]
fn an_area_holds_its_types_in_its_locales() {
    for (types, codes, slug, tag, is_held) in [
        ("*", "*", "_settings", None, true),
        ("page", "*", "page", Some("fr"), true),
        ("page", "*", "post", None, false),
        ("*", "fr", "post", Some("fr"), true),
        ("*", "fr", "post", None, false),
        ("*", "en", "post", None, true),
        ("page", "fr", "page", Some("de"), false),
        ("page", "fr", "post", Some("fr"), false),
        ("page", "*", "_media", None, false),
        ("media", "*", "_media", None, true),
        ("*", "en,fr,de", "_redirect", None, false),
        ("_redirect", "*", "_redirect", None, false),
        ("*", "en,fr,de", "_component", None, false),
        ("", "*", "page", None, false),
    ] {
        let area = area(types, codes);
        let plot = Plot::of(slug, tag, &locales());
        assert_eq!(area.holds(&plot), is_held, "{area}: {plot}");
    }
}

#[test]
fn a_site_without_locales_is_outside_every_list_of_them() {
    let plot = Plot::of("page", None, &Locales::default());
    assert!(area("page", "*").holds(&plot));
    assert!(!area("page", "en").holds(&plot));
}

#[test]
fn two_areas_share_what_both_hold() {
    for (ours, theirs, shared) in [
        (area("*", "*"), area("*", "*"), "everywhere"),
        (area("*", "*"), area("*", "fr"), "every type in fr"),
        (area("page,post", "*"), area("*", "fr"), "page, post in fr"),
        (area("page,post", "*"), area("post,tag", "*"), "post"),
        (area("page", "fr"), area("page", "de"), "nothing"),
    ] {
        assert_eq!(ours.shared_with(&theirs).to_string(), shared);
        assert_eq!(theirs.shared_with(&ours).to_string(), shared);
    }
}

fn page() -> Arc<ContentType> {
    let fields = json!([
        {"name": "title", "type": "text", "required": true, "localized": true},
        {"name": "shelf", "type": "text", "default": "top"},
    ]);
    content_type("page", fields)
}

/// `start` with these values in a locale.
fn written(page: &ContentType, start: Option<&EntryDoc>, code: &str, values: Value) -> EntryDoc {
    let locales = Arc::new(locales());
    let writing = Writing::new(locales.clone(), locales.find(code).cloned());
    let (doc, faults) = writing.try_patch(&patch(values), page, start, &stamp());
    assert!(faults.is_empty(), "{faults:?}");
    doc
}

#[test]
fn a_change_lies_in_the_locales_whose_values_it_changes() {
    let page = page();
    let english = written(&page, None, "en", json!({"title": "Home"}));
    let french = written(&page, None, "fr", json!({"title": "Accueil"}));
    let both = written(&page, Some(&english), "fr", json!({"title": "Accueil"}));
    let shelved = written(&page, Some(&both), "en", json!({"shelf": "low"}));
    let item: ItemId = "entries/page/home".parse().unwrap();
    let locales = locales();
    let locator = Locator::new(&item, Some(&page), &locales);
    for (before, after, settled, plots) in [
        (None, Some(&english), None, "page in en"),
        // Its default for a shared value is given to whoever creates it.
        (None, Some(&french), None, "page in fr"),
        (Some(&french), None, None, "page in fr"),
        (Some(&english), Some(&both), None, "page in fr"),
        (Some(&both), Some(&shelved), None, "page in en"),
        (Some(&both), None, None, "page in en, page in fr"),
        (
            Some(&english),
            Some(&shelved),
            None,
            "page in en, page in fr",
        ),
        (Some(&english), Some(&shelved), Some(&both), "page in en"),
        (None, Some(&both), Some(&english), "page in fr"),
        (Some(&both), Some(&both), None, ""),
    ] {
        assert_eq!(Plot::list(&locator.plots([before, after], settled)), plots);
    }
    let untyped = Locator::new(&item, None, &locales).plots([None, Some(&french)], None);
    assert_eq!(Plot::list(&untyped), "page in en, page in fr");

    let mut claimed = french.clone();
    let record = claimed.facts.entry(page.fields[1].id.clone()).or_default();
    record.valid_until = Some("2040-01-01".to_owned());
    let plots = locator.plots([None, Some(&claimed)], None);
    assert_eq!(Plot::list(&plots), "page in en, page in fr");

    let without_french = Locales::from_stored(&json!([{"code": "en"}, {"code": "de"}]));
    let plots = Locator::new(&item, Some(&page), &without_french).plots([Some(&both), None], None);
    assert_eq!(Plot::list(&plots), "page in en");
}

#[test]
fn an_operation_outside_the_area_is_a_finding() {
    let note = content_type("note", json!([text("title")]));
    let first = entry(&note, 1, None, json!({"title": "One"}));
    let second = entry(&note, 2, Some(&first), json!({"title": "Two"}));
    let operations = vec![operation("entries/note/a", Some(&first), Some(second))];
    let proposal = Proposal::new(Arc::new(site(&note, [("a", first)])), operations, false);
    assert_eq!(Plot::list(proposal.plots()), "note");
    assert!(area("note", "*").findings(&proposal, |_| true).is_empty());
    assert!(area("page", "*").findings(&proposal, |_| false).is_empty());
    let findings = area("page", "*").findings(&proposal, |_| true);
    assert_eq!(findings.len(), 1);
    assert!(findings[0].blocks() && findings[0].code == "outside_area");
}

#[test]
fn a_long_list_of_plots_is_cut() {
    let slugs = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let plots = Plots::from(slugs.map(|slug| Plot::of(slug, None, &Locales::default())));
    assert_eq!(Plot::list(&plots), "a, b, c, d, e, f, and 2 more");
}
