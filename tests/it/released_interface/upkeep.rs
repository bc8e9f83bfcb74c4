//! The part of the tour that changes content in bulk, and carries it in and out as files.

use std::fs;

use super::tour::{Tour, TouringAgent};
use crate::support::*;

const WORDPRESS: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"
     xmlns:wp="http://wordpress.org/export/1.2/"><channel>
  <link>https://blog.example</link><wp:wxr_version>1.2</wp:wxr_version>
  <item>
    <title>Hello</title><link>https://blog.example/hello/</link>
    <content:encoded>Some words.</content:encoded>
    <wp:post_id>1</wp:post_id><wp:post_name>hello</wp:post_name>
    <wp:status>publish</wp:status><wp:post_type>post</wp:post_type>
  </item>
</channel></rss>"#;

pub fn run(tour: &Tour, agent: &TouringAgent) {
    edit_in_bulk(tour, agent);
    translate(tour);
    keep_the_schema_as_code(tour);
    move_in(tour);
}

fn edit_in_bulk(tour: &Tour, agent: &TouringAgent) {
    agent.call("find_text", json!({"find": "mug"}));
    agent.call("audit_site", json!({}));
    agent.call(
        "list_entries",
        json!({"type": "product", "count_by": "title"}),
    );
    let set = agent.open();
    for is_dry_run in [true, false] {
        let words = json!({"find": "Cup", "replace": "Bowl", "dry_run": is_dry_run});
        set.call("replace_text", words);
        let compute = json!({"price": "entry.price + 1.0"});
        set.call(
            "update_entries",
            json!({"type": "product", "compute": compute, "dry_run": is_dry_run}),
        );
    }
    set.ask("discard_change_set");
    tour.run("audit unreviewed", &[]);
}

fn translate(tour: &Tour) {
    tour.run("translations status", &[]);
    tour.run("translations list", &["--locale", "de"]);
    tour.run(
        "translations export",
        &["--locale", "de", "--type", "tea", "de.xlf"],
    );
    let file = tour.database.folder().join("de.xlf");
    let sent = fs::read_to_string(&file).unwrap();
    fs::write(
        &file,
        sent.replace("</source>", "</source><target>Grün</target>"),
    )
    .unwrap();
    tour.run("translations import", &["de.xlf"]);
}

fn keep_the_schema_as_code(tour: &Tour) {
    tour.run("schema pull", &["schema"]);
    let file = tour.database.folder().join("schema/types/tea.json");
    let pulled = fs::read_to_string(&file).unwrap();
    fs::write(&file, pulled.replace("\"price\"", "\"cost\"")).unwrap();
    tour.run("schema push", &["schema", "--dry-run"]);
    tour.run("schema push", &["schema"]);
}

fn move_in(tour: &Tour) {
    let folder = tour.database.folder();
    fs::create_dir(folder.join("photos")).unwrap();
    fs::write(folder.join("photos/pot.png"), png(2, 2)).unwrap();
    fs::write(folder.join("photos/empty.png"), "").unwrap();
    tour.run("media import", &["photos"]);
    fs::write(folder.join("blog.xml"), WORDPRESS).unwrap();
    tour.run("migrate", &["wordpress", "blog.xml"]);
}
