//! Nothing goes live that was in no diff.

use crate::support::*;

/// The ways in which a field can stand inside another, each with a value that fills it.
fn holder(kind: &str, inner: Value, value: Value) -> (Value, Value) {
    let object = json!({"type": "object", "settings": {"fields": inner}});
    let (field, value) = match kind {
        "object" => (object, value),
        "list" => (
            json!({"type": "list", "settings": {"of": object}}),
            json!([value]),
        ),
        "blocks" => {
            let blocks = json!([{"name": "card", "fields": inner}]);
            let block = merged(json!({"_block": "card"}), value);
            (
                json!({"type": "blocks", "settings": {"blocks": blocks}}),
                json!([block]),
            )
        }
        _ => {
            let fields = json!([merged(json!({"name": "deep"}), object)]);
            (
                json!({"type": "object", "settings": {"fields": fields}}),
                json!({"deep": value}),
            )
        }
    };
    (
        json!({"fields": [merged(json!({"name": "seo"}), field)]}),
        json!({"seo": value}),
    )
}

fn title() -> Value {
    json!({"name": "title", "type": "text"})
}

fn note() -> Value {
    json!({"name": "note", "type": "text"})
}

fn a_nested_value_does_not_outlive_the_operation_that_added_its_field(site: &Site) {
    let agent = site.agent("writer");
    for kind in ["object", "list", "blocks", "deeper"] {
        let (plain, start) = holder(kind, json!([title()]), json!({"title": "Old"}));
        let (noted, written) = holder(
            kind,
            json!([title(), note()]),
            json!({"title": "New", "note": "Unseen"}),
        );
        site.seed(|set| {
            set.create_type(kind, plain.clone());
            set.create(kind, "home", start.clone())
        });

        let first = agent.open();
        first.revise_type(kind, 1, noted.clone());
        first.update(kind, "home", 1, written.clone());
        first.create(kind, "new", written);
        let stacked = agent.open();
        stacked.revise_type(kind, 2, noted.clone());
        first.call(
            "remove_operation",
            json!({"item": format!("schema/{kind}")}),
        );
        let rebase = json!({"slug": kind, "base_version": 1, "amend": true, "definition": noted});
        stacked.call("revise_content_type", rebase);
        first
            .submit_failing()
            .are(&["field_unknown", "field_unknown"]);

        // Writing the entries again drops the value, as the finding says.
        first.ask("reopen_change_set");
        first.update(
            kind,
            "home",
            1,
            json!({"seo": holder(kind, json!([]), json!({"title": "New"})).1["seo"]}),
        );
        first.call(
            "write_entries",
            json!({"type": kind, "entries": [{"key": "new", "values": {}}]}),
        );
        site.publish(first.submit());
        site.publish(stacked.submit());
        for key in ["home", "new"] {
            let values = site.delivered(kind, key)["values"].to_string();
            assert!(
                values.contains("New") && !values.contains("Unseen"),
                "{kind}: {values}"
            );
        }
    }
}

fn a_removed_fields_value_may_stay_as_it_was_published(site: &Site) {
    let (noted, _) = holder("list", json!([title(), note()]), json!({}));
    let (plain, _) = holder("list", json!([title()]), json!({}));
    let items = json!([{"title": "A", "note": "First"}, {"title": "B", "note": "Second"}]);
    site.seed(|set| {
        set.create_type("page", noted);
        set.create("page", "home", json!({"seo": items}))
    });
    let removal = site.change(|set| set.revise_type("page", 1, plain));
    site.seed(|set| {
        set.update(
            "page",
            "home",
            1,
            json!({"seo": [{"title": "B"}, {"title": "A"}, {"title": "C"}]}),
        )
    });
    site.revert(&removal, &[]);
    assert_eq!(
        site.stored("page", "home")["values"]["seo"].pluck("note"),
        json!(["Second", "First", null])
    );
}

fn a_fact_does_not_outlive_the_operation_that_made_its_type_an_entity(site: &Site) {
    site.seed(|set| {
        set.create_type("tag", category());
        set.create("tag", "red", json!({"title": "Red"}))
    });
    let set = site.open();
    set.revise_type("tag", 1, merged(category(), json!({"entity": true})));
    let facts = json!({"title": {"source": "Unseen"}});
    set.call(
        "update_entry",
        json!({"type": "tag", "key": "red", "base_version": 1, "facts": facts}),
    );
    set.call("remove_operation", json!({"item": "schema/tag"}));
    set.submit_failing()
        .is("field_unknown")
        .says("a fact about `title`");
}

fn a_waiting_revert_takes_no_writes(site: &Site) {
    site.seed_shop();
    let mistake = site.change(|set| {
        set.update("product", "mug", 1, json!({"stock": 9}));
        set.create("product", "jug", json!({"title": "Jug"}))
    });
    site.seed_rules([(
        "two",
        routing_rule("true", json!({"then": "review", "approvals": 2})),
    )]);
    let undoing = site
        .review("revert", &mistake, &["--reason", "A mistake"])
        .done();
    let undoing = site.set(undoing["change_set"]["id"].text());
    let operations = undoing.operations();

    let assert_closed = || {
        for (tool, arguments) in [
            (
                "create_entry",
                json!({"type": "product", "key": "new", "values": {"title": "New"}}),
            ),
            (
                "create_content_type",
                json!({"name": "Tag", "slug": "tag", "definition": category()}),
            ),
            (
                "propose_rule",
                json!({"key": "calm", "rule": banning("product", "title", "wow")}),
            ),
            ("upload_media", upload("logo.png", &png(1, 1))),
            ("remove_operation", json!({"item": "entries/product/jug"})),
        ] {
            undoing
                .refused(tool, arguments)
                .is("change_set_not_open")
                .says("undoes another");
        }
        let edit = site.review(
            "edit",
            &undoing,
            &["entries/product/mug", r#"{"stock": 1}"#],
        );
        edit.refused().is("change_set_not_open");
    };
    assert_eq!(undoing.state(), "awaiting_review");
    assert_closed();
    undoing.ask("withdraw_change_set");
    assert_closed();
    assert_eq!(undoing.submit().operations(), operations);
}

fn a_set_whose_only_item_is_left_out_cannot_be_published(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.update("product", "mug", 1, json!({"stock": 9}));
    set.submit();
    site.set(&set.id)
        .call("remove_operation", json!({"item": "entries/product/mug"}));
    let (state, findings) = set.checks();
    assert_eq!(state, "checks_failed");
    findings.is("operations_missing");
    site.review("approve", &set, &["--publish"])
        .refused()
        .is("transition_not_allowed");
}

/// `script` gives the command a terminal.
#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_approve_shows_the_diff_and_approves_only_that() {
    use std::io::{Read, Write};
    use std::process::{Command, Stdio};

    let site = Site::from(Database::sqlite());
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.update("product", "mug", 1, json!({"title": "First wording"}));
    set.submit();
    let approve = |meanwhile: &dyn Fn(), answer: &str| {
        let line = format!(
            "'{}' review approve {} --publish",
            env!("CARGO_BIN_EXE_fluentcms"),
            set.id
        );
        let mut terminal = Command::new("script");
        terminal.args(["--quiet", "--return", "--command", &line, "/dev/null"]);
        terminal
            .env("FLUENTCMS_DATABASE", &site.url)
            .env("FLUENTCMS_AS", EDITOR)
            .env_remove("FLUENTCMS_AGENT_KEY");
        let mut child = terminal
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut screen = child.stdout.take().unwrap();
        let mut shown = Vec::new();
        while !shown.ends_with(b"[y/N]") {
            let mut byte = [0];
            screen.read_exact(&mut byte).expect("it asks");
            shown.extend(byte);
        }
        meanwhile();
        writeln!(child.stdin.as_ref().unwrap(), "{answer}").unwrap();
        screen.read_to_end(&mut shown).unwrap();
        (
            child.wait().unwrap().code(),
            String::from_utf8(shown).unwrap(),
        )
    };

    let (status, shown) = approve(&|| {}, "");
    assert!(
        shown.contains("First wording") && shown.contains("approval_declined"),
        "{shown}"
    );
    assert_eq!(status, Some(1));

    let rewrite = || {
        set.ask("withdraw_change_set");
        set.update("product", "mug", 1, json!({"title": "Second wording"}));
        set.submit();
    };
    let (status, shown) = approve(&rewrite, "y");
    assert!(shown.contains("digest_mismatch"), "{shown}");
    assert_eq!((status, set.state()), (Some(1), json!("awaiting_review")));

    let (status, shown) = approve(&|| {}, "yes");
    assert!(shown.contains("Second wording"), "{shown}");
    assert_eq!((status, set.state()), (Some(0), json!("published")));
}

on_both_databases!(
    a_nested_value_does_not_outlive_the_operation_that_added_its_field,
    a_removed_fields_value_may_stay_as_it_was_published,
    a_fact_does_not_outlive_the_operation_that_made_its_type_an_entity,
    a_waiting_revert_takes_no_writes,
    a_set_whose_only_item_is_left_out_cannot_be_published,
);
