//! Folders as people leave them.

use super::*;

fn a_pull_leaves_what_is_not_the_sites(site: &Site) {
    site.seed_shop();
    let files = Files::pulled(site);
    let pulled = files.texts();
    files.write("README.md", "Ours");
    files.write("types/.product.json", "An editor's");
    files.write("types/package.json", json!({"private": true}));
    files.write("types/product copy.json", &pulled["types/product.json"]);
    files.write(
        "types/unpushed.json",
        merged(category(), json!({"name": "New"})),
    );
    files.add_field("types/product.json", text_field("unpushed"));
    let mut expected = files.texts();
    site.seed(|set| set.revise_type("product", 1, product_with(text_field("colour"))));

    let rehearsed = site.cli(&["schema", "pull", files.dir(), "--dry-run"]);
    assert_eq!(
        rehearsed["updated"],
        json!([files.path("types/product.json")])
    );
    assert_eq!(files.texts(), expected);

    let report = files.pull(site).done();
    assert_eq!(
        report["not_on_site"],
        json!([files.path("types/unpushed.json")])
    );
    assert_eq!(report["ignored"].list().len(), 2);
    let saved = Path::new(report["saved_in"].text()).join("types/product.json");
    assert_eq!(
        fs::read_to_string(saved).unwrap(),
        expected["types/product.json"]
    );
    expected.extend(Files::pulled(site).texts());
    assert_eq!(files.texts(), expected);
    let refused = files.push(site, &[]).refused();
    refused
        .says("package.json needs `fields`")
        .says("copy.json holds schema/product");

    let foreign = Files::new();
    foreign.write("settings.json", json!({"editor.tabSize": 2}));
    let before = foreign.texts();
    foreign
        .pull(site)
        .refused()
        .is("file_exists")
        .says("settings.json");
    assert_eq!(foreign.texts(), before);
}

fn any_key_gets_a_file_of_its_own(site: &Site) {
    let longest = "音".repeat(200);
    let keys = [
        "tone",
        "Tone",
        "brand/tone",
        "brand-tone",
        "..a\\b: c?",
        "nul",
        &longest,
    ];
    site.seed(|set| {
        set.create_type("con", category());
        for key in keys {
            set.propose(key, json!({"text": "Be kind.", "kind": "style"}));
        }
    });
    let files = Files::pulled(site);
    let names = files.texts().into_keys().map(|name| name.to_lowercase());
    let names = std::collections::BTreeSet::from_iter(names);
    assert_eq!(names.len(), keys.len() + 2);
    assert!(!names.contains("rules/nul.json") && !names.contains("types/con.json"));
    files.assert_nothing_to_push(site);

    let other = Site::from(Database::sqlite());
    files.publish(&other, &[]);
    assert_eq!(Files::pulled(&other).texts(), files.texts());
}

fn a_faulty_file_is_named_and_nothing_is_stored(site: &Site) {
    site.seed_shop();
    let files = Files::pulled(site);
    let text = &files.texts()["types/product.json"];
    files.write(
        "types/product.json",
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
    );
    files.assert_nothing_to_push(site);

    let holding = |field: Value| json!({"name": "X", "fields": [field]}).to_string();
    let reference = json!({"name": "a", "type": "reference", "settings": {"target": "prodcut"}});
    let itself = json!({"fields": [{"name": "a", "type": "component", "settings": {"use": "x"}}]});
    let misspelt = json!({"name": "a", "type": "text", "requierd": true});
    let nameless = json!({"renamed_from": "a", "settings": 3});
    let no_field = json!({"types": {"product": {"title": "nmae"}}});
    for (name, content, says) in [
        (
            "types/x.json",
            "{\r\n\"name\": \"X\",\r\n}".to_owned(),
            "line 3",
        ),
        ("types/x.json", String::new(), "line 1"),
        ("types/x.json", "[]".to_owned(), "a JSON object"),
        ("types/x.json", "[".repeat(100_000), "not JSON"),
        ("types/x.json", holding(json!(7)), "fields[0]"),
        ("types/x.json", holding(nameless), "`fields[0].type`"),
        ("types/x.json", holding(misspelt), "requierd"),
        (
            "types/x.json",
            holding(json!({"name": "a", "type": "txet"})),
            "txet",
        ),
        ("types/x.json", holding(reference), "prodcut"),
        (
            "types/X y.json",
            holding(text_field("a")),
            "cannot be a slug",
        ),
        (
            "components/x.json",
            itself.to_string(),
            "cannot hold itself",
        ),
        (
            "rules/x.json",
            json!({"text": "A", "kind": 1}).to_string(),
            "rule.kind",
        ),
        (
            "settings.json",
            json!({"types": [1]}).to_string(),
            "`types`",
        ),
        ("settings.json", no_field.to_string(), "nmae"),
    ] {
        files.write(name, content);
        for options in [&["--dry-run"][..], &[]] {
            files.push(site, options).refused().says(name).says(says);
        }
        files.remove(name);
    }
    fs::write(files.path("types/x.json"), b"\xff\xfe{\0}\0").unwrap();
    files.push(site, &[]).refused().is("encoding_invalid");
    assert_eq!(states(site), ["published"]);
}

on_both_databases!(
    a_faulty_file_is_named_and_nothing_is_stored,
    a_pull_leaves_what_is_not_the_sites,
    any_key_gets_a_file_of_its_own,
);

#[test]
fn a_member_that_stands_twice_is_refused() {
    let site = Site::from(Database::sqlite());
    let files = Files::new();
    let field = "{\"name\": \"a\",\n\"type\": \"text\", \"type\": \"date\"}";
    files.write("types/tea.json", format!("{{\"fields\": [{field}]}}"));
    let refused = files.push(&site, &[]).refused();
    refused.says("`type` stands a second time at line 2");
}
