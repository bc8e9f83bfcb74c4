use super::*;

#[track_caller]
fn check_page(text: &str, expected: Value) {
    let expected = match expected {
        Value::Object(_) => json!({"a": expected}),
        phrases => phrases,
    };
    let folder = json!({"a.md": text}).to_string();
    check(Format::Markdown, folder, json!({}), expected);
}

#[test]
fn every_generators_form_gives_the_same_fields() {
    let yaml = "name: Oak\nadded: 2031-03-04\ntags: [a, b]\n";
    let toml = "name = \"Oak\"\nadded = 2031-03-04\ntags = ['a', 'b']\n";
    let members = "\"name\": \"Oak\",\n\"added\": \"2031-03-04\", \"tags\": [\"a\", \"b\"]\n";
    for front_matter in [
        format!("---\n{yaml}---\n"),
        format!("---\n{yaml}...\n"),
        format!("\n\n---\n{yaml}---\n"),
        format!("-----\n{yaml}-----\n"),
        format!("--- # Notes\n{yaml}---\n"),
        format!("---yaml\n{yaml}---\n"),
        format!("= yaml =\n{yaml}= yaml =\n"),
        format!("title: T\n{yaml}---\n"),
        format!("+++\n{toml}+++\n"),
        format!("\u{feff}\n+++ \n{toml}+++ \n"),
        format!("---toml\n{toml}---\n"),
        format!("--- TOML\n{toml}---\n"),
        format!("{{\n{members}}}\n"),
        format!("---json\n{{{members}}}\n---\n"),
        format!("---\n{{{members}}}\n---\n"),
        format!(";;;\n{members};;;\n"),
        format!(";;;\n{{{members}}}\n;;;\n"),
        format!("{members};;;\n"),
        "Title: T: 1\nName: Oak\nAdded: 2031-03-04\nTags: a, b\n\n".to_owned(),
        "Title: T\nName: Oak\nAdded: 4 March 2031\nTags: a\n    b\n\n".to_owned(),
        "#+NAME: Oak\n#+added: 2031-03-04 Tue\n#+tags[]: a b\n".to_owned(),
        "<!--\n.. name: Oak\n.. added: 2031-03-04\n.. tags: a; b\n-->\n".to_owned(),
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            let text = format!("{front_matter}Text\n\n---\n+++\n").replace('\n', line_end);
            let body = "Text\n\n---\n+++\n".replace('\n', line_end);
            let values =
                json!({"name": "Oak", "added": "2031-03-04", "tags": ["a", "b"], "body": body});
            check_page(&text, values);
        }
    }
}

#[test]
fn toml_keeps_its_values() {
    let text = "+++\nprice = 1_012.50\nstock = 0x10\non_sale = true\n\
                seen = 2031-03-04 10:00:00+01:00\n[seo]\ntitle = 'x'\n+++\nText";
    let values = json!({
        "price": "1012.50", "stock": 16, "on_sale": true, "seen": "2031-03-04T09:00:00Z",
        "seo": {"title": "x"}, "body": "Text",
    });
    check_page(text, values);
}

#[test]
fn text_that_only_resembles_front_matter_stays() {
    for text in [
        "Note: this is prose.\n\nMore.",
        "Note: a heading\n---\nText",
        "Question: why?\nAnswer: because.",
        "Status: accepted\nDate: 2030-01-31\n\n# A decision",
        "Q: Why?\n\nA: Because.\n\n---\n",
        "https://example.com\nhttps://example.org\n",
        "\n---\n\nAfter a rule\n\n---\n",
        "-----\nAfter a rule\n",
        "{{< figure src=\"a.png\" >}}\n",
        "{% include top.html %}\n",
        "{/* A comment */}\n",
        "{:toc}\n",
        "\"Quoted\", she said.\n\n---\n",
        "<!-- A comment -->\nText",
    ] {
        check_page(text, json!({"body": text}));
    }
}

#[test]
fn front_matter_that_cannot_be_read_is_named() {
    let deep = format!("+++\na = {}{}\n+++\n", "[".repeat(50), "]".repeat(50));
    let long = format!("Title: {}\n", "x".repeat(1 << 20));
    for (text, phrase) in [
        ("---js\n{ name: 'x' }\n---\n", "front matter in `js`"),
        ("{:title \"x\"}\n", "in EDN"),
        ("export const metadata = {}\n", "in JavaScript"),
        ("% Title\n% Author\n", "title block"),
        ("<!--\n---\nname: x\n---\n-->\n", "in a comment"),
        (
            "Date: 2030-01-31\n\nNote: a\n\nWhy: b\n---\nText",
            "front matter or text",
        ),
        ("Author: Ada\n\nText", "front matter or text"),
        (
            "\n+++\nname = 'x'\n",
            "line 2 is not closed. End it with a line of `+++`",
        ),
        (
            "+++\nname = 'x'\nprice = \n+++\n",
            "a.md: line 3 of the front matter's TOML",
        ),
        ("\n{\n  name: 'x'\n}\n", "line 3 of the front matter's JSON"),
        (
            "{\"name\": \"x\"\n\nText",
            "line 3 of the front matter's JSON",
        ),
        ("{\"name\": 1, \"name\": 2}", "has `name` twice"),
        ("+++\nbody = 'x'\n+++\n", "which the text fills"),
        (&deep, "levels deep"),
        (&long, "over 1 MB"),
    ] {
        check_page(text, json!([phrase]));
    }
}

#[test]
fn every_markdown_ending_is_read_and_other_files_are_counted() {
    let folder =
        json!({"D.MD": "", "a.md": "", "b.markdown": "", "c.mdx": "", "e.rst": "", "f": ""});
    let options = Options::default();
    let table = Table::read(folder.to_string().as_bytes(), Format::Markdown, &options).unwrap();
    let rows = table.rows(&product(), &options).unwrap().rows;
    let keys: Vec<&str> = rows.iter().map(|row| row.key.as_str()).collect();
    assert_eq!(keys, ["D", "a", "b", "c"]);
    assert_eq!(table.remarks().skipped_files, ["e.rst", "f"]);
    for (folder, phrase) in [
        (json!({"a.md": "", "a.mdx": ""}), "also on a.md"),
        (json!({"a.rst": ""}), "all are skipped: a.rst"),
    ] {
        check(
            Format::Markdown,
            folder.to_string(),
            json!({}),
            json!([phrase]),
        );
    }
}

#[test]
fn markdown_keeps_its_text() {
    let laughs: String = (1..30)
        .map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1))
        .collect();
    for (text, expected) in [
        (
            "---\r\nname: 1.10\r\ntags: [a, 007]\r\n---\r\n\r\n# Hi  \r\n---\r\n",
            json!({"en/a": {
                "name": "1.10", "tags": ["a", "007"], "body": "\r\n# Hi  \r\n---\r\n",
            }}),
        ),
        ("# Hi\n", json!({"en/a": {"body": "# Hi\n"}})),
        ("---\n---\nHi", json!({"en/a": {"body": "Hi"}})),
        ("---\nname: x\n", json!(["en/a.md", "not closed"])),
        (
            "---\nname: x\nname: y\n---\n",
            json!(["en/a.md: line 3", "twice"]),
        ),
        (
            &format!("---\na0: &a0 x\n{laughs}---\n"),
            json!(["aliases"]),
        ),
        (
            &format!("---\na: {}{}\n---\n", "[".repeat(99), "]".repeat(99)),
            json!(["levels deep"]),
        ),
    ] {
        check(
            Format::Markdown,
            json!({"en/a.md": text, "logo.svg": ""}).to_string(),
            json!({}),
            expected,
        );
    }
}
