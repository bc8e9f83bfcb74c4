//! Lists, search and the media library at the desk.

use jiff::{SignedDuration, Timestamp};

use crate::desk_website::{assert_reads, words};
use crate::support::*;

const LIST: &str = "/entries/note";

/// The notes `a` to `d`, of which `b` refers to `a`, and `c` to `b`.
fn seed_notes(site: &Site) {
    site.seed(|set| {
        let fields = json!([
            {"name": "title", "type": "text"},
            {"name": "slug", "type": "slug", "unique": true, "settings": {"from": "title"}},
            {"name": "body", "type": "markdown"},
            {"name": "rank", "type": "number"},
            {"name": "next", "type": "reference", "settings": {"target": "note"}},
        ]);
        set.create_type("note", json!({"fields": fields}));
        let alder = json!({"title": "Alder", "rank": 1, "body": "Grows by rivers."});
        set.create("note", "a", alder);
        set.create(
            "note",
            "b",
            json!({"title": "Birch", "rank": 2, "next": "a"}),
        );
        set.create(
            "note",
            "c",
            json!({"title": "Cedar", "rank": 3, "next": "b"}),
        );
        set.create("note", "d", json!({"title": "Damson", "rank": 4}))
    });
}

/// The keys of the notes that a page lists, in its order.
fn listed(visitor: &Visitor, query: &str) -> Vec<String> {
    keys_after(
        &visitor.page(&format!("{LIST}?{query}")),
        r#"scope="row"><a"#,
    )
}

fn found(visitor: &Visitor, sought: &str) -> Vec<String> {
    keys_after(
        &visitor.page(&format!("/search?q={sought}")),
        r#"class="result""#,
    )
}

fn keys_after(page: &str, marker: &str) -> Vec<String> {
    let start = format!(r#"{marker} href="{LIST}/"#);
    let rests = page.split(&start).skip(1);
    let keys = rests.filter_map(|rest| rest.split(['"', '?']).next());
    keys.map(str::to_owned).collect()
}

/// Sends a form, and gives the page to which it leads.
#[track_caller]
fn send(visitor: &Visitor, path: &str, fields: &[(&str, &str)]) -> String {
    let response = visitor.post(path, fields);
    let location = response.headers().get("location").cloned();
    let location = location.unwrap_or_else(|| panic!("{}", words(&response.text().unwrap())));
    visitor.page(location.to_str().unwrap())
}

#[track_caller]
fn select(visitor: &Visitor, fields: &[(&str, &str)]) -> String {
    send(visitor, "/selection?type=note", fields)
}

#[track_caller]
fn retitle(visitor: &Visitor, key: &str, version: &str, title: &str) -> String {
    let pick = format!("pick.{key}");
    let fields = [
        ("action", "set"),
        ("field", "title"),
        ("value", title),
        (&pick, version),
    ];
    select(visitor, &fields)
}

fn each_status_lists_its_entries_whoever_wrote_them(site: &Site) {
    seed_notes(site);
    site.seed(|set| set.delete("note", "d", 1));
    let agent = site.agent("writer");
    let draft = agent.open();
    draft.create("note", "drafted", json!({"title": "Elm"}));
    let reviewed = agent.open();
    reviewed.update("note", "a", 1, json!({"title": "Aspen"}));
    reviewed.move_entry("note", "c", "cypress");
    reviewed.submit();
    let scheduled = agent.open();
    scheduled.create("note", "later", json!({"title": "Larch"}));
    site.review("approve", scheduled.submit(), &[]).done();
    let at = (Timestamp::now() + SignedDuration::from_hours(24)).to_string();
    site.review("publish", &scheduled, &["--at", &at]).done();
    let discarded = agent.open();
    discarded.create("note", "never", json!({"title": "Nettle"}));
    discarded.ask("discard_change_set");

    let author = site.visitor("author");
    for (status, expected) in [
        ("", vec!["later", "cypress", "drafted", "a", "b", "c"]),
        ("live", vec!["a", "b", "c"]),
        ("draft", vec!["drafted"]),
        ("review", vec!["cypress", "a"]),
        ("scheduled", vec!["later"]),
        ("unpublished", vec!["d"]),
    ] {
        let query = format!("status={status}");
        assert_eq!(listed(&author, &query), expected, "{status}");
    }
    assert_eq!(listed(&author, "status=review&q=ald"), ["a"]);
    assert_eq!(listed(&author, "status=unpublished&q=dams"), ["d"]);
    for (key, expected) in [
        ("a", "Changed by writer"),
        ("c", "Moved by writer, to cypress"),
        ("later", "Added by writer · goes live"),
        ("drafted", "It is not live yet"),
        ("d", "It is unpublished, and can be restored"),
    ] {
        assert_reads(&author.page(&format!("{LIST}/{key}")), &[expected]);
    }
    assert_eq!(author.get("/entries/note/never").status(), 404);
}

fn a_large_waiting_set_is_listed_apart_and_still_marks_what_it_changes(site: &Site) {
    seed_notes(site);
    let set = site.open();
    set.update("note", "a", 1, json!({"rank": 9}));
    for batch in 0..2 {
        let entry = |number| json!({"key": format!("n{batch}-{number}"), "values": {}});
        let entries: Vec<Value> = (0..500).map(entry).collect();
        set.call("write_entries", json!({"type": "note", "entries": entries}));
    }
    let author = site.visitor("author");
    let page = author.page(LIST);
    assert_reads(&page, &["4 entries", "with 1,001 changes", "Changed by "]);
    let inside = format!("set={}", set.id);
    assert!(page.contains(&format!("{LIST}?{inside}")));
    assert_reads(
        &author.page(&format!("{LIST}?{inside}")),
        &["1,004 entries"],
    );
    assert_eq!(listed(&author, &format!("{inside}&q=n1-499")), ["n1-499"]);
    assert!(!author.page("/files").contains("1,001"));
}

fn filters_hold_together_and_one_that_cannot_be_read_is_named(site: &Site) {
    seed_notes(site);
    let author = site.visitor("author");
    let not = |number, rank| format!("field.{number}=rank&test.{number}=ne&value.{number}={rank}");
    let query = format!("{}&{}&sort=-rank", not(1, 1), not(2, 3));
    assert_eq!(listed(&author, &query), ["d", "b"]);
    assert_eq!(listed(&author, "field=next&test=empty"), ["a", "d"]);
    for (query, expected) in [
        (
            "field.1=rank&value.1=many",
            "The filter on Rank must be a number",
        ),
        (
            "field.1=gone&value.1=1",
            "a field that this type does not have",
        ),
        (&format!("q={}", "a".repeat(201)), "200 characters at most"),
    ] {
        let response = author.get(&format!("{LIST}?{query}"));
        assert_eq!(response.status(), 422);
        assert_reads(&response.text().unwrap(), &[expected]);
    }
    let beyond = author.page(&format!("{LIST}?page=4000000000"));
    assert_reads(&beyond, &["The list ends before this page"]);
}

fn the_search_sees_the_draft_unlisted_types_and_everything_else(site: &Site) {
    seed_notes(site);
    site.seed(|set| {
        let note = json!({"listed": false, "url": "/woods/{slug}"});
        set.call(
            "update_settings",
            json!({"settings": {"types": {"note": note}}}),
        );
        let fields = json!([{"name": "depth", "type": "text"}]);
        set.call(
            "propose_component",
            json!({"name": "riverbed", "fields": fields}),
        );
        set.call("upload_media", upload("river.png", &png(2, 2)));
        set.redirect("old", "/riverside", "/woods/alder")
    });
    site.seed_rules([("no-riverboats", banning("note", "body", "boat"))]);
    let author = site.visitor("author");
    retitle(&author, "d", "1", "Riverine");

    assert_eq!(found(&author, "riv"), ["d", "a"]);
    assert_eq!(found(&author, "grows+by+r"), ["a"]);
    assert_eq!(found(&author, "/woods/birch"), ["b"]);
    assert_eq!(found(&author, "woods+ced"), ["c"]);
    assert_eq!(listed(&author, "q=riv"), ["d", "a"]);
    assert_eq!(listed(&author, "q=riv&sort=rank"), ["a", "d"]);
    assert_eq!(listed(&author, "q=riv&field=rank&value=1"), ["a"]);
    assert_eq!(listed(&author, "q=riv&status=live"), ["a"]);
    assert_eq!(found(&author, "%3F%21"), [""; 0]);
    let others = ["riverbed", "river.png", "/riverside"];
    assert_reads(&author.page("/search?q=river"), &others);
    assert_reads(&author.page("/search?q=no-river"), &["no-riverboats"]);
    assert_reads(&author.page("/search?q=change+1+ent"), &["Change 1 entry"]);
    assert_reads(&author.page("/search?q=not"), &["Edit its fields"]);
    assert_reads(&author.page("/search?q=webhooks"), &["Nothing has all"]);
    // The public's search shares the index.
    let (_, public) = site.server().get("/api/v1/search?q=rivers");
    assert_eq!(public["total"], 0, "{public}");
}

fn a_selection_acts_once_and_says_what_it_could_not_do(site: &Site) {
    seed_notes(site);
    let author = site.visitor("author");
    let duplicate = [("action", "duplicate"), ("pick.d", "1"), ("once", "1")];
    select(&author, &duplicate);
    select(&author, &duplicate);
    assert_eq!(listed(&author, "status=draft"), ["d-copy"]);
    select(&author, &[("action", "duplicate"), ("pick.d", "1")]);
    let copy = author.page("/entries/note/d-copy-2");
    assert_reads(&copy, &["Damson (copy 2)", "damson-copy-2", "Discard"]);

    // `c` has changed since the page was loaded. It keeps `b` in use, and that keeps `a`.
    site.seed(|set| set.update("note", "c", 1, json!({"rank": 5})));
    let mut fields = vec![("action", "unpublish")];
    let picks = [
        "pick.a",
        "pick.b",
        "pick.c",
        "pick.d",
        "pick.d-copy",
        "pick.x",
    ];
    fields.extend(picks.map(|pick| (pick, "1")));
    let expected = [
        "Your draft now unpublishes 1 entry",
        "Nothing was done to 5 entries",
        "Alder: 1 entry uses it",
        "Birch: 1 entry uses it",
        "Cedar: It has changed since",
        "Damson (copy): It is not live",
        "x: It has been moved or unpublished",
    ];
    assert_reads(&select(&author, &fields), &expected);

    let all = [
        ("action", "unpublish"),
        ("pick.a", "1"),
        ("pick.b", "1"),
        ("pick.c", "2"),
    ];
    assert_reads(&select(&author, &all), &["unpublishes 3 entries"]);
    assert_eq!(listed(&author, "sort=_key"), ["d-copy", "d-copy-2"]);
    assert_eq!(listed(&author, "status=live").len(), 4);
    let none = author.post("/selection?type=note", &[("action", "unpublish")]);
    assert_eq!(none.status(), 422);
}

fn a_stale_page_does_not_undo_a_later_save_to_the_draft(site: &Site) {
    seed_notes(site);
    let author = site.visitor("author");
    retitle(&author, "d", "1", "Date palm");
    assert_reads(
        &retitle(&author, "d", "1", "Dogwood"),
        &["It has changed since"],
    );
    let unpublish = "/delete?item=entries/note/d";
    let stale = author.post(unpublish, &[("base", "1")]);
    assert_reads(&stale.text().unwrap(), &["It has changed since"]);
    assert_reads(&author.page("/entries/note/d"), &["Date palm"]);

    let page = send(&author, unpublish, &[("base", "2")]);
    assert_reads(&page, &["Saved to your draft", "your draft unpublishes it"]);
}

fn what_is_only_in_the_draft_is_marked_moved_and_discarded_there(site: &Site) {
    let author = site.visitor("author");
    let start = [("action", "start"), ("rationale", "A new site")];
    let drafts = send(&author, "/draft", &start);
    let (_, rest) = drafts.split_once(r#"href="/sets/"#).unwrap();
    let set = site.set(rest.split('"').next().unwrap());
    set.create_type("note", category());
    set.create("note", "a", json!({"title": "Alder"}));
    set.call("upload_media", upload("a.png", &png(2, 2)));
    set.redirect("old", "/old", "https://example.com/");
    for path in ["/entries", "/types", LIST, "/files", "/redirects"] {
        assert_reads(&author.page(path), &["Draft Added by you"]);
    }
    assert_eq!(listed(&author, "status=live"), [""; 0]);
    let other = site.visitor("reviewer");
    assert_reads(&other.page("/entries"), &["In another change set"]);

    for (item, new_key) in [("entries/note/a", "b"), ("media/a.png", "b.png")] {
        let page = send(
            &author,
            &format!("/move?item={item}"),
            &[("new_key", new_key)],
        );
        assert_reads(&page, &[new_key, "It is only in your draft"]);
    }
    let discard = "/delete?item=entries/note/b";
    assert_reads(&author.page(discard), &["Discard note/b", "gone for good"]);
    let list = send(&author, discard, &[("base", "1")]);
    assert_reads(&list, &["Saved to your draft", "There are no entries yet"]);
}

on_both_databases!(
    each_status_lists_its_entries_whoever_wrote_them,
    a_large_waiting_set_is_listed_apart_and_still_marks_what_it_changes,
    filters_hold_together_and_one_that_cannot_be_read_is_named,
    the_search_sees_the_draft_unlisted_types_and_everything_else,
    a_selection_acts_once_and_says_what_it_could_not_do,
    a_stale_page_does_not_undo_a_later_save_to_the_draft,
    what_is_only_in_the_draft_is_marked_moved_and_discarded_there,
);
