//! Confirming facts in their list.

use super::{location, refusal};
use crate::desk_website::{assert_reads, hidden};
use crate::support::*;

fn confirming_needs_a_later_date_and_keeps_the_facts_own_source(site: &Site) {
    site.seed_shop();
    let record = json!({"source": "The list", "valid_until": "2001-01-31"});
    site.seed(|set| {
        let write = json!({
            "type": "product", "key": "mug", "base_version": 1, "facts": {"price": record},
        });
        set.call("update_entry", write)
    });
    let author = site.visitor("author");
    let as_author = |tool, arguments: Value| {
        let arguments = arguments.to_string();
        site.cli(&["call", tool, &arguments, "--as", "author@example.com"])
    };
    let about = json!({"rationale": "Other work", "sources": ["Another source"]});
    let draft = as_author("open_change_set", about)["change_set"]["id"].take();
    location(author.post(&format!("/sets/{}", draft.text()), &[("action", "work")]));

    let seen = hidden(&author.page("/facts"), "seen");
    let confirm = |until| {
        let fact = [("type", "product"), ("key", "mug"), ("field", "price")];
        let typed = [("seen", seen.as_str()), ("valid_until", until)];
        author.post("/facts", &[&fact[..], &typed].concat())
    };
    for until in ["", "2002-01-31"] {
        assert_reads(&refusal(confirm(until)), &["until it has a later one"]);
    }
    refusal(confirm("soon"));
    assert_eq!(location(confirm("2099-01-31")), "/facts?done=drafted");
    assert_reads(&refusal(confirm("2098-01-31")), &["has changed since"]);

    let mug = json!({"type": "product", "key": "mug", "change_set_id": draft});
    let fact = as_author("get_entry", mug)["entry"]["facts"]["price"].take();
    assert_eq!(fact["valid_until"], "2099-01-31");
    assert_eq!(fact["source"], "The list");
}

on_both_databases!(confirming_needs_a_later_date_and_keeps_the_facts_own_source);
