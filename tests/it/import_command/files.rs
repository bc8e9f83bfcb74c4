//! Files as other programs write them: sites of Markdown, workbooks and shops' exports.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use super::{entry, file, publish, tally};
use crate::support::*;

on_both_databases!(
    a_generators_folder_is_read_and_its_other_files_are_counted,
    a_workbook_is_read_as_it_shows,
    variants_are_grouped_here_and_through_a_server,
    several_columns_make_a_key,
    a_job_keeps_its_grouping_and_its_remarks,
    the_desk_groups_rows,
);

const SHOP: &str = "Handle,Title,Option1 Value,Variant SKU,Variant Price\n\
                    top,Top,Small,,$60\ntop,,Large,,$65.50\ncap,Cap,Small,C1,$7\n";

fn through_server(site: &Site, key: &str, arguments: &[&str]) -> Run {
    let mut command = site.command(arguments);
    command.args(["--json", "--url", &site.server().url]);
    Run::of(command.env("FLUENTCMS_AGENT_KEY", key))
}

fn a_generators_folder_is_read_and_its_other_files_are_counted(site: &Site) {
    let toml = "+++\ntitle = \"Oak\"\ndate = 2031-03-04\ndraft = true\n+++\nText\n";
    file(site, "posts/a.md", toml);
    file(site, "posts/b.markdown", "{\"title\": \"Ash\"}\nText\n");
    file(site, "posts/c.mdx", "---\ntitle: Elm\n---\nText\n");
    file(site, "posts/D.MD", "Title: Fir\n\nText\n");
    file(site, "posts/pictures/oak.png", [0xff, 0]);
    file(site, "posts/old.rst", "Yew");
    let arguments = ["import", "posts", "--type", "post", "--create-type"];
    let rehearsal = [&arguments[..], &["--dry-run"]].concat();
    let printed = Run::of(&mut site.command(&rehearsal)).printed();
    assert!(
        printed.contains("skipped: 2 (old.rst, pictures/oak.png)"),
        "{printed}"
    );

    let result = through_server(site, &site.issue_key("bot", &[]), &arguments).done();
    assert_eq!(
        result.pick(&["created", "skipped_file_count", "skipped_files"]),
        json!([4, 2, ["old.rst", "pictures/oak.png"]])
    );
    publish(site, &result);
    assert_eq!(
        entry(site, "post", "a")["values"],
        json!({"title": "Oak", "date": "2031-03-04", "draft": true, "body": "Text\n"})
    );
    for (key, title) in [("b", "Ash"), ("c", "Elm"), ("D", "Fir")] {
        let values = entry(site, "post", key)["values"].take();
        assert_eq!(values, json!({"title": title, "body": "Text\n"}));
    }
}

/// Keys in the format `00000`, a hidden second row, and one price merged over both.
fn workbook(price: &str) -> Vec<u8> {
    let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let links = |kind: &str, to: &str| {
        let link = format!(r#"<Relationship Id="r" Type="{kinds}/{kind}" Target="{to}"/>"#);
        format!("<Relationships>{link}</Relationships>")
    };
    let book = format!(
        r#"<workbook xmlns:r="{kinds}"><sheets><sheet name="S" r:id="r"/></sheets></workbook>"#
    );
    let styles = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts>
        <cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>"#;
    let sheet = format!(
        r#"<worksheet><sheetData>
        <row><c t="str"><v>key</v></c><c t="str"><v>price</v></c></row>
        <row><c s="1"><v>123</v></c><c>{price}</c></row>
        <row hidden="1"><c s="1"><v>124</v></c></row>
        </sheetData><mergeCells><mergeCell ref="B2:B3"/></mergeCells></worksheet>"#
    );
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("_rels/.rels", links("officeDocument", "xl/workbook.xml")),
        (
            "xl/_rels/workbook.xml.rels",
            links("worksheet", "/xl/s.xml"),
        ),
        ("xl/workbook.xml", book),
        ("xl/styles.xml", styles.to_owned()),
        ("xl/s.xml", sheet),
    ] {
        archive
            .start_file(name, SimpleFileOptions::default())
            .unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn a_workbook_is_read_as_it_shows(site: &Site) {
    let arguments = [
        "import",
        "p.xlsx",
        "--type",
        "part",
        "--create-type",
        "--json",
    ];
    file(site, "p.xlsx", workbook("<f>10*2</f><v/>"));
    Run::of(&mut site.command(&arguments))
        .refused()
        .says("cell B2");

    file(site, "p.xlsx", workbook("<f>10*2</f><v>20</v>"));
    let result = Run::of(&mut site.command(&arguments)).done();
    assert_eq!(result["hidden_rows"], json!([3]));
    assert!(
        result["message"]
            .text()
            .contains("hidden rows are read too: 3")
    );
    publish(site, &result);
    for key in ["00123", "00124"] {
        assert_eq!(
            entry(site, "part", key)["values"],
            json!({"key": key, "price": "20"})
        );
    }
}

fn variants_are_grouped_here_and_through_a_server(site: &Site) {
    file(site, "shop.csv", SHOP);
    let plain = ["import", "shop.csv", "--type", "product", "--create-type"];
    Run::of(site.command(&plain).args(["--json", "--key", "Handle"]))
        .refused()
        .is("key_taken")
        .says("--group");

    let grouped = [&plain[..], &["--group", "Handle=variants"]].concat();
    let result = site.cli(&grouped);
    assert_eq!(
        result.pick(&["created", "key_column", "unmatched_columns"]),
        json!([2, "Handle", []])
    );
    publish(site, &result);
    assert_eq!(
        entry(site, "product", "top")["values"],
        json!({"handle": "top", "title": "Top", "variants": [
            {"option1_value": "Small", "variant_price": "60"},
            {"option1_value": "Large", "variant_price": "65.50"},
        ]})
    );
    assert_eq!(tally(&site.cli(&grouped)), json!([0, 0, 2]));

    file(site, "shop.csv", SHOP.replace("65.50", "70"));
    let result = through_server(site, &site.issue_key("bot", &[]), &grouped).done();
    assert_eq!(tally(&result), json!([0, 1, 1]));
    publish(site, &result);
    let top = entry(site, "product", "top");
    assert_eq!(top["values"]["variants"][1]["variant_price"], "70");
}

fn several_columns_make_a_key(site: &Site) {
    site.seed_shop();
    file(
        site,
        "sizes.csv",
        "Style,Size,Title\ntop,S,Small top\ntop,L,Large top\n",
    );
    let arguments = [
        "import",
        "sizes.csv",
        "--type",
        "product",
        "--key",
        "style+size",
    ];
    let result = site.cli(&arguments);
    assert_eq!(
        result.pick(&["created", "key_column", "unmatched_columns"]),
        json!([2, "Style+Size", []])
    );
    publish(site, &result);
    assert_eq!(
        entry(site, "product", "top-L")["values"]["title"],
        "Large top"
    );
    let again = through_server(site, &site.issue_key("bot", &[]), &arguments).done();
    assert_eq!(tally(&again), json!([0, 0, 2]));
}

fn a_job_keeps_its_grouping_and_its_remarks(site: &Site) {
    let agent = site.agent("bot");
    let folder = json!({
        "a.md": "---\nbook: oak\n---\nOne", "b.md": "---\nbook: oak\n---\nTwo", "c.png": "",
    });
    let call = |group: &str| {
        json!({
            "type": "book", "format": "markdown", "content": folder.to_string(),
            "options": {"create_type": true, "group": group},
            "session_id": "s", "rationale": "Books",
        })
    };
    let outcome = |group: &str| {
        let id = agent.call("import_entries", call(group))["job"]["id"].take();
        let mut job = Value::Null;
        eventually("the job is over", || {
            job = agent.call("get_job", json!({"id": id}))["job"].take();
            job["state"] == "done" || job["state"] == "failed"
        });
        job
    };
    let job = outcome("book=chapters");
    assert_eq!(
        job.pick(&["created", "skipped_files"]),
        json!([1, ["c.png"]])
    );
    // Another grouping is another job, and not a repeat of the first.
    assert_eq!(outcome("shelf=chapters")["state"], "failed");
}

fn the_desk_groups_rows(site: &Site) {
    let admin = site.visitor("admin");
    let preview = |group: &str| {
        let mut body = String::new();
        for (name, value) in [
            ("name=\"slug\"", "product"),
            ("name=\"group\"", group),
            ("name=\"file\"; filename=\"shop.csv\"", SHOP),
        ] {
            body += &format!("--b\r\nContent-Disposition: form-data; {name}\r\n\r\n{value}\r\n");
        }
        let mut headers = reqwest::header::HeaderMap::new();
        headers.insert(
            "content-type",
            "multipart/form-data; boundary=b".parse().unwrap(),
        );
        let request = admin.form("/import", &[]).headers(headers);
        let request = request.header("Sec-Fetch-Site", "same-origin");
        request
            .body(body + "--b--\r\n")
            .send()
            .unwrap()
            .text()
            .unwrap()
    };
    let refusal = preview("");
    assert!(refusal.contains("Fill in “Group rows”"), "{refusal}");
    let page = preview("Handle=variants");
    assert!(page.contains("2 new"), "{page}");
    assert!(page.contains("variants.variant_price (decimal)"), "{page}");
}
