//! A `session_id` gathers one caller's writes into one set.

use crate::support::*;

fn create_in(session: &str, slug: &str) -> Value {
    json!({
        "name": slug,
        "slug": slug,
        "definition": category(),
        "session_id": session,
        "rationale": format!("Add {slug}"),
    })
}

fn set_of(caller: &impl Caller, create: Value) -> String {
    caller.call("create_content_type", create)["change_set"]["id"]
        .text()
        .to_owned()
}

fn later_calls_join_the_set_and_add_their_sources(site: &Site) {
    let agent = site.agent("writer");
    let one = merged(create_in("s", "one"), json!({"sources": ["a.csv"]}));
    let two = merged(
        create_in("s", "two"),
        json!({"sources": ["a.csv", "b.csv"]}),
    );
    let three =
        json!({"name": "Three", "slug": "three", "definition": category(), "session_id": "s"});
    let id = set_of(&agent, one);
    set_of(&agent, two);
    set_of(&agent, three);
    let set = agent.set(&id).read();
    assert_eq!(
        set.pick(&["session_id", "rationale", "sources", "operation_count"]),
        json!(["s", "Add one", ["a.csv", "b.csv"], 3])
    );
}

fn racing_calls_from_two_processes_share_one_set(site: &Site) {
    let http = site.agent("writer");
    let stdio = site.stdio(&http.key);
    let ids = race(8, |n| {
        let create = create_in("s", &format!("type-{n}"));
        if n % 2 == 0 {
            set_of(&http, create)
        } else {
            set_of(&stdio, create)
        }
    });
    assert_eq!(ids, vec![ids[0].clone(); 8]);
    let set = http.set(&ids[0]).read();
    assert_eq!(set["operation_count"], 8);
    let first_item = set["operations"][0]["item"].text();
    assert_eq!(set["rationale"], first_item.replace("schema/", "Add "));
}

fn a_session_is_private_to_its_caller(site: &Site) {
    set_of(&site.agent("first"), create_in("s", "one"));
    set_of(&site.agent("second"), create_in("s", "two"));
    set_of(site, create_in("s", "three"));
    assert_eq!(
        site.call("list_change_sets", json!({}))["items"].pluck("operation_count"),
        json!([1, 1, 1])
    );
}

fn a_session_ends_when_its_set_leaves_open(site: &Site) {
    let agent = site.agent("writer");
    let first = agent.set(&set_of(&agent, create_in("s", "one")));
    first.submit();
    let second = set_of(&agent, create_in("s", "two"));
    assert_ne!(second, first.id);
    first.ask("withdraw_change_set");
    assert_eq!(set_of(&agent, create_in("s", "three")), second);
}

fn a_refused_first_call_opens_no_set(site: &Site) {
    let agent = site.agent("writer");
    agent
        .refused("create_content_type", create_in("s", "Bad Slug"))
        .is("slug_invalid");
    assert_eq!(agent.call("list_change_sets", json!({}))["total"], 0);
    let id = set_of(&agent, create_in("s", "good"));
    assert_eq!(agent.set(&id).read()["rationale"], "Add good");
}

on_both_databases!(
    later_calls_join_the_set_and_add_their_sources,
    racing_calls_from_two_processes_share_one_set,
    a_session_is_private_to_its_caller,
    a_session_ends_when_its_set_leaves_open,
    a_refused_first_call_opens_no_set
);
