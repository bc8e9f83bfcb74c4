//! Pages built from a choice of blocks.

use crate::support::*;

fn landing(heading: Value) -> Value {
    let blocks = json!([
        {"name": "hero", "fields": [heading, {"name": "note", "type": "text", "private": true}]},
        {"name": "quote", "fields": [{"name": "text", "type": "text"}]},
    ]);
    json!({"fields": [{"name": "sections", "type": "blocks", "settings": {"blocks": blocks}}]})
}

fn heading() -> Value {
    json!({"name": "heading", "type": "text", "required": true})
}

fn faults_in_blocks_are_named_by_place(site: &Site) {
    let set = site.open();
    set.create_type("landing", landing(heading()));
    let sections =
        json!([{"_block": "hero"}, {"_block": "qoute"}, {"_block": "quote", "heading": "Hi"}]);
    set.refused(
        "create_entry",
        json!({"type": "landing", "key": "home", "values": {"sections": sections}}),
    )
    .at(&[
        "sections[0].heading",
        "sections[1]._block",
        "sections[2].heading",
    ])
    .says("quote");
}

fn a_field_in_a_block_is_renamed_and_reverted(site: &Site) {
    let sections = json!([
        {"_block": "quote", "text": "Good"},
        {"_block": "hero", "heading": "Hi", "note": "secret"},
    ]);
    site.seed(|set| {
        set.create_type("landing", landing(heading()));
        set.create("landing", "home", json!({"sections": sections}))
    });
    let title = json!({"name": "title", "type": "text", "renamed_from": "heading"});
    let rename = site.change(|set| set.revise_type("landing", 1, landing(title)));
    assert_eq!(
        site.delivered("landing", "home")["values"]["sections"],
        json!([sections[0], {"_block": "hero", "title": "Hi"}])
    );
    site.revert(&rename, &[]);
    assert_eq!(
        site.stored("landing", "home")["values"]["sections"],
        sections
    );
}

on_both_databases!(
    faults_in_blocks_are_named_by_place,
    a_field_in_a_block_is_renamed_and_reverted
);
