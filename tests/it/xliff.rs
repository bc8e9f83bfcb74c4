//! `fluentcms translations`: what goes to an agency, and what becomes of its reply.

use std::fs;

use crate::support::*;

on_both_databases!(
    a_file_goes_out_and_comes_back_as_one_set,
    a_file_whose_source_has_changed_arrives_outdated,
    an_outdated_translation_is_confirmed_only_by_its_state,
    one_broken_placeholder_refuses_the_file,
    a_translation_made_meanwhile_is_not_overwritten_unasked,
    moves_and_renames_are_followed,
    what_is_gone_or_shared_is_reported,
    a_translations_own_members_and_items_are_not_lost,
    nested_texts_and_files_are_translated_and_private_ones_stay,
    an_agent_is_held_to_its_scopes_and_caps,
    another_language_must_be_named,
);

const GERMAN: [(&str, &str); 4] = [
    ("Brewing", "Der Aufguss"),
    ("Steep", "Ziehe"),
    ("It costs", "Er kostet"),
    ("Green tea", "Grüntee"),
];

fn export(site: &Site, locale: &str, options: &[&str]) -> String {
    let command = ["translations", "export", "out.xlf", "--locale", locale];
    site.cli(&[&command, options].concat());
    let path = site.folder().join("out.xlf");
    let file = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    file
}

/// Gives a target to each source that has any of the words.
fn translated(file: &str, words: &[(&str, &str)]) -> String {
    let mut lines = Vec::new();
    for line in file.lines() {
        lines.push(line.to_owned());
        let mut target = line.to_owned();
        for (source, translation) in words {
            target = target.replace(source, translation);
        }
        if line.contains("<source>") && target != line {
            lines.push(target.replace("source>", "target>"));
        }
    }
    lines.join("\n")
}

fn german(site: &Site) -> String {
    site.seed_locales();
    translated(&export(site, "de", &[]), &GERMAN)
}

fn import(site: &Site, file: &str, options: &[&str]) -> Run {
    fs::write(site.folder().join("in.xlf"), file).unwrap();
    site.run(&[&["translations", "import", "in.xlf"], options].concat())
}

#[track_caller]
fn import_and_publish(site: &Site, file: &str, options: &[&str]) -> Value {
    let report = import(site, file, options).done();
    assert_eq!(report["change_set"]["state"], "awaiting_review", "{report}");
    site.publish(&site.set(report["change_set"]["id"].text()));
    report
}

fn tally(report: &Value) -> Value {
    report.pick(&["translated", "confirmed", "unchanged", "untranslated"])
}

fn rows(list: &Value, keys: &[&str]) -> Value {
    list.list().iter().map(|row| row.pick(keys)).collect()
}

fn skipped(report: &Value) -> Value {
    rows(&report["skipped"], &["key", "field", "reason"])
}

fn to_do(site: &Site, locale: &str) -> Value {
    let listed = site.cli(&["translations", "list", "--locale", locale]);
    rows(&listed["items"], &["key", "field", "status"])
}

fn values(site: &Site, locale: &str, slug: &str, key: &str) -> Value {
    let arguments = json!({"type": slug, "key": key, "locale": locale});
    site.call("get_entry", arguments)["entry"]["values"].take()
}

fn edit(site: &Site, locale: &str, values: Value) {
    site.seed(|set| set.translate(locale, "story", "brewing", values));
}

fn a_file_goes_out_and_comes_back_as_one_set(site: &Site) {
    let file = german(site);
    assert_eq!(file.matches("<unit ").count(), 3, "{file}");
    assert!(file.contains(r#"<data id="d2">{{tea/sencha#price}}</data>"#));
    let status = site.cli(&["translations", "status"]);
    let counts = rows(&status["items"], &["locale", "missing", "current"]);
    assert_eq!(counts, json!([["fr", 0, 4], ["fr-CA", 4, 0], ["de", 4, 0]]));

    let untouched = import(site, &export(site, "de", &[]), &[]).done();
    assert_eq!(tally(&untouched), json!([0, 0, 0, 3]));
    assert_eq!(untouched["empty_units"], 3);
    let rehearsed = import(site, &file, &["--dry-run"]).done();
    assert_eq!(tally(&rehearsed), json!([3, 0, 0, 0]));
    assert_eq!(site.set_count(), 1);

    let first = import(site, &file, &["--rationale", "From the agency"]).done();
    let set = site.set(first["change_set"]["id"].text());
    let reasons = set.read().pick(&["rationale", "sources"]);
    assert_eq!(reasons, json!(["From the agency", ["in.xlf"]]));
    let waiting = import(site, &file, &[]).done();
    assert_eq!(waiting["already_proposed_in"], json!(set.id));
    site.publish(&set);
    assert_eq!(
        values(site, "de", "story", "brewing").pick(&["title", "slug", "body"]),
        json!([
            "Der Aufguss",
            "der-aufguss",
            "Ziehe {{tea/sencha#name}} for 2 minutes. Er kostet {{tea/sencha#price}}."
        ])
    );
    assert_eq!(to_do(site, "de"), json!([]));
    let again = Run::of(&mut site.command(&["translations", "import", "in.xlf"])).printed();
    assert!(again.contains("0 confirmed, 3 unchanged"), "{again}");

    let current = export(site, "de", &["--status", "current", "--type", "story"]);
    assert_eq!(
        tally(&import(site, &current, &[]).done()),
        json!([0, 0, 3, 0])
    );
    let nothing = import(site, &export(site, "de", &[]), &[]).done();
    assert_eq!(tally(&nothing), json!([0, 0, 0, 0]));
    assert_eq!(site.set_count(), 2);
    let over = site.run(&["translations", "export", "in.xlf", "--locale", "de"]);
    over.refused().is("file_exists");
}

fn a_file_whose_source_has_changed_arrives_outdated(site: &Site) {
    let file = german(site);
    let sent = site.stored("story", "brewing")["values"]["body"].take();
    edit(site, "en", json!({"body": "Just pour."}));
    let report = import_and_publish(site, &file, &[]);
    assert_eq!(report["outdated"].pluck("field"), json!(["body"]));
    let listed = site.cli(&["translations", "list", "--locale", "de"]);
    let shown = rows(&listed["items"], &["field", "status", "source_before"]);
    assert_eq!(shown, json!([["body", "outdated", sent]]));
    assert_eq!(tally(&import(site, &file, &[]).done()), json!([0, 0, 3, 0]));
    edit(site, "en", json!({"body": sent}));
    assert_eq!(to_do(site, "de"), json!([]));
}

fn an_outdated_translation_is_confirmed_only_by_its_state(site: &Site) {
    site.seed_locales();
    edit(site, "en", json!({"title": "Steeping"}));
    let file = export(site, "fr", &[]);
    assert!(file.contains("The source was: Brewing") && file.contains("<target>Infusion<"));
    let untouched = import(site, &file, &[]).done();
    assert_eq!(
        skipped(&untouched),
        json!([["brewing", "title", "unconfirmed"]])
    );
    assert_eq!(untouched["change_set"], Value::Null);
    let report = import_and_publish(site, &file.replace("initial", "reviewed"), &[]);
    assert_eq!(tally(&report), json!([0, 1, 0, 0]));
    assert_eq!(to_do(site, "fr"), json!([]));
}

fn one_broken_placeholder_refuses_the_file(site: &Site) {
    let file = german(site);
    let broken = file
        .replace(
            r#"Er kostet <ph id="2" dataRef="d2""#,
            r#"Er kostet <sm id="2""#,
        )
        .replace("Grüntee", "Grüntee von https://other.example");
    import(site, &broken, &[])
        .refused()
        .at(&["body", "name"])
        .says("`story/brewing`: In `body`: The target lacks placeholder 2")
        .says(
            "`tea/sencha`: In `name`: The target has the token or address `https://other.example`",
        );
    let old = file.replace("version=\"2.0\"", "version=\"1.2\"");
    import(site, &old, &[]).refused().is("file_malformed");
    assert_eq!(site.set_count(), 1);
}

fn a_translation_made_meanwhile_is_not_overwritten_unasked(site: &Site) {
    let file = german(site);
    edit(site, "de", json!({"title": "Aufbrühen"}));
    let report = import_and_publish(site, &file, &[]);
    assert_eq!(
        skipped(&report),
        json!([["brewing", "title", "translation_changed"]])
    );
    assert_eq!(values(site, "de", "story", "brewing")["title"], "Aufbrühen");
    let report = import_and_publish(site, &file, &["--overwrite"]);
    assert_eq!(report["overwritten"].pluck("field"), json!(["title"]));
    assert_eq!(
        values(site, "de", "story", "brewing")["title"],
        "Der Aufguss"
    );
}

fn moves_and_renames_are_followed(site: &Site) {
    let file = german(site);
    site.seed(|set| {
        let moving = json!({"type": "tea", "key": "sencha", "new_key": "green"});
        set.call("move_entry", moving)
    });
    let mut renamed = story();
    renamed["fields"][2]["name"] = json!("text");
    renamed["fields"][2]["renamed_from"] = json!("body");
    site.seed(|set| set.revise_type("story", 1, renamed));
    let report = import_and_publish(site, &file, &[]);
    let followed = rows(&report["followed"], &["key", "field"]);
    assert_eq!(followed, json!([["brewing", "text"], ["green", "name"]]));
    assert_eq!(
        values(site, "de", "story", "brewing")["text"],
        "Ziehe {{tea/green#name}} for 2 minutes. Er kostet {{tea/green#price}}."
    );
    assert_eq!(to_do(site, "de"), json!([]));
}

fn what_is_gone_or_shared_is_reported(site: &Site) {
    let file = german(site);
    let mut smaller = story();
    smaller["fields"][0]["localized"] = json!(false);
    smaller["fields"].as_array_mut().unwrap().drain(2..4);
    site.seed(|set| set.revise_type("story", 1, smaller));
    site.seed(|set| set.delete("tea", "sencha", 2));
    let mut expected = json!([
        ["brewing", "title", "field_shared"],
        ["brewing", "body", "field_gone"],
        ["sencha", "name", "entry_gone"],
    ]);
    assert_eq!(skipped(&import(site, &file, &[]).done()), expected);

    let elsewhere = file.replace(".tea.sencha.", ".tea.oolong.");
    site.seed(|set| set.create("tea", "oolong", json!({"name": "Oolong"})));
    expected[2] = json!(["oolong", "name", "source_unknown"]);
    assert_eq!(skipped(&import(site, &elsewhere, &[]).done()), expected);
}

fn a_translations_own_members_and_items_are_not_lost(site: &Site) {
    site.seed_locales();
    let members = json!([
        {"name": "say", "type": "text"},
        {"name": "price", "type": "decimal"},
        {"name": "extra", "type": "text"},
    ]);
    let of = json!({"type": "object", "settings": {"fields": members}});
    let offers =
        json!({"name": "offers", "type": "list", "localized": true, "settings": {"of": of}});
    let offer = |say: &str, price: &str| json!({"say": say, "price": price});
    let own = merged(offer("Salut", "6"), json!({"extra": "En France"}));
    site.seed(|set| {
        set.create_type("shelf", json!({"fields": [offers]}));
        for (key, french) in [
            ("kept", json!([own])),
            ("longer", json!([offer("Salut", "5"), offer("Encore", "5")])),
            ("repriced", json!([own])),
        ] {
            set.create("shelf", key, json!({"offers": [offer("Hi", "5")]}));
            set.translate("fr", "shelf", key, json!({"offers": french}));
        }
    });
    site.seed(|set| {
        for (key, price) in [("kept", "5"), ("longer", "5"), ("repriced", "7")] {
            set.edit("shelf", key, json!({"offers": [offer("Hello", price)]}));
        }
    });
    let sent = export(site, "fr", &[]).replace("<target>Salut</target>", "");
    let file = translated(&sent, &[("Hello", "Bonjour")]);
    let report = import_and_publish(site, &file, &[]);
    let expected = json!([
        ["longer", "offers", "own_values"],
        ["repriced", "offers", "own_values"]
    ]);
    assert_eq!(skipped(&report), expected);
    let kept = site.call(
        "get_entry",
        json!({"type": "shelf", "key": "kept", "locale": "fr"}),
    );
    let expected = json!([{"say": "Bonjour", "price": "6", "extra": "En France"}]);
    assert_eq!(kept["entry"]["values"]["offers"], expected);
}

fn nested_texts_and_files_are_translated_and_private_ones_stay(site: &Site) {
    site.seed_locales();
    let step = json!([
        {"name": "say", "type": "text", "description": "An order.", "settings": {"max_length": 12}},
        {"name": "anchor", "type": "slug", "settings": {"from": "say"}},
        {"name": "tips", "type": "list", "settings": {"of": {"type": "text"}}},
        {"name": "minutes", "type": "number"},
        {"name": "memo", "type": "text", "private": true},
    ]);
    site.seed(|set| {
        let blocks = json!({"blocks": [{"name": "step", "fields": step}]});
        let fields = json!([
            {"name": "steps", "type": "blocks", "localized": true, "settings": blocks},
            {"name": "aside", "type": "text", "localized": true, "private": true},
        ]);
        set.create_type("guide", json!({"fields": fields}));
        let step =
            json!({"_block": "step", "say": "Boil", "tips": ["Slowly"], "minutes": 3, "memo": "Secret"});
        set.create("guide", "eau/été", json!({"steps": [step], "aside": "Secret"}));
        set.call("upload_media", upload("pot.png", &png(4, 4)))
    });
    let file = export(site, "fr", &[]);
    assert!(file.contains("An order.") && file.contains("At most 12 characters."));
    assert!(!file.contains("Secret"), "{file}");

    let half = import(site, &translated(&file, &[("Boil", "Bouillir")]), &[]).done();
    assert_eq!(skipped(&half), json!([["eau/été", "steps", "incomplete"]]));
    assert!(
        half["skipped"][0]["message"]
            .text()
            .contains("steps[0].tips[0]")
    );
    let words = [
        ("Boil", "Bouillir"),
        ("Slowly", "Lentement"),
        ("A gradient", "Un dégradé"),
    ];
    let file = translated(&file, &words);
    import(site, &file.replace("Bouillir", "Porter à ébullition"), &[])
        .refused()
        .at(&["steps[0].say"])
        .says("`guide/eau/été`");
    import_and_publish(site, &file, &[]);
    assert_eq!(
        values(site, "fr", "guide", "eau/été")["steps"],
        json!([{"_block": "step", "say": "Bouillir", "anchor": "bouillir", "tips": ["Lentement"],
                "minutes": 3, "memo": "Secret"}])
    );
    assert_eq!(to_do(site, "fr"), json!([["eau/été", "aside", "missing"]]));
    assert_eq!(tally(&import(site, &file, &[]).done()), json!([0, 0, 2, 0]));
}

fn an_agent_is_held_to_its_scopes_and_caps(site: &Site) {
    fs::write(site.folder().join("in.xlf"), german(site)).unwrap();
    let run_as = |name: &str, scopes: &[&str], arguments: &[&str]| {
        let key = site.issue_key(name, scopes);
        let mut command = site.command(&[&["translations", "--json"], arguments].concat());
        Run::of(command.env("FLUENTCMS_AGENT_KEY", key))
    };
    let importing = ["import", "in.xlf"];
    for (name, scopes, code) in [
        ("french", &["--locales", "fr"][..], "agent_scope_denied"),
        ("reader", &["--read-only"], "agent_scope_denied"),
        ("teas", &["--types", "tea"], "agent_scope_denied"),
        ("small", &["--max-items", "1"], "agent_cap_exceeded"),
    ] {
        run_as(name, scopes, &importing).refused().is(code);
    }
    assert_eq!(site.set_count(), 1);
    let denied = ["--deny-fields", "story.body", "--locales", "de"];
    run_as("sender", &denied, &["export", "own.xlf", "--locale", "de"]).done();
    let own = fs::read_to_string(site.folder().join("own.xlf")).unwrap();
    assert!(own.contains("Brewing") && !own.contains("Steep"), "{own}");
    let report = run_as("receiver", &denied, &importing).done();
    assert_eq!(tally(&report), json!([2, 0, 0, 0]));
    assert_eq!(skipped(&report), json!([["brewing", "body", "field_gone"]]));
}

fn another_language_must_be_named(site: &Site) {
    let file = german(site);
    let claiming = |code: &str| file.replace("trgLang=\"de\"", &format!("trgLang=\"{code}\""));
    let report = import(site, &claiming("DE-de"), &["--dry-run"]).done();
    assert_eq!(report["locale"], "de");
    import(site, &claiming("fr-CA"), &[])
        .refused()
        .says("exported for `de`")
        .says("--locale");
    import_and_publish(site, &claiming("fr-CA"), &["--locale", "fr-CA"]);
    assert_eq!(values(site, "fr-CA", "tea", "sencha")["name"], "Grüntee");
    assert_eq!(to_do(site, "de").list().len(), 4);
}
