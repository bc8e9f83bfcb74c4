//! Backup and restore, within one kind of database and between the two.

use std::fs;
use std::io::{Cursor, Write};
use std::path::PathBuf;

use crate::support::*;

fn seed_everything(site: &Site) {
    site.seed_pages();
    site.seed(|set| {
        set.update(
            "product",
            "mug",
            1,
            json!({"title": "Mug \u{0} 音楽", "price": "12345678901234567.89"}),
        );
        set.propose("calm", banning("page", "body", "amazing"));
        set.call("upload_media", upload("logo.png", &png(8, 8)))
    });
}

fn back_up(database: &Database) -> PathBuf {
    database.cli(&["backup", "site.zip"]);
    database.folder().join("site.zip")
}

fn restore(database: &Database, file: &std::path::Path) -> Run {
    database.run(&["restore", file.to_str().unwrap()])
}

fn delivery(server: &Server) -> Vec<Vec<u8>> {
    let paths = [
        "/api/v1/entries/page",
        "/api/v1/entries/product",
        "/api/v1/changes?since=2",
        "/media/logo.png",
    ];
    paths
        .map(|path| {
            server
                .request(path)
                .error_for_status()
                .unwrap()
                .bytes()
                .unwrap()
                .to_vec()
        })
        .into()
}

#[test]
fn a_site_moves_to_postgresql_and_back() {
    let site = Site::from(Database::sqlite());
    seed_everything(&site);
    site.visitor("reviewer");
    let agent = site.agent("writer");
    let token = site.token("build", &[]);
    let waiting = agent.open();
    waiting.update("product", "mug", 2, json!({"stock": 1}));
    waiting.submit();
    let head = site.cli(&["audit", "verify"])["head"].take();

    let mut file = back_up(&site);
    let copies: Vec<Database> = Database::postgres()
        .into_iter()
        .chain([Database::sqlite()])
        .collect();
    for copy in &copies {
        restore(copy, &file).done();
        file = back_up(copy);
        let server = Server::start(&mut copy.command(&["serve"]));
        assert_eq!(delivery(&server), delivery(site.server()));
        copy.cli(&["audit", "verify", "--head", head.text()]);
        assert_eq!(
            server
                .get_as(&token, "/api/v1/entries/product/mug?revision=2")
                .1["values"]["price"],
            "10.00"
        );
        let reviewer = Visitor::signed_in(&server, "reviewer@example.com");
        assert_eq!(
            reviewer.publish(&server.connect(&agent.key).set(&waiting.id)),
            303
        );
        assert_eq!(server.delivered("product", "mug")["values"]["stock"], 1);
    }
}

fn a_backup_taken_during_writes_is_consistent(site: &Site) {
    site.seed_shop();
    site.seed_rules([("stock", auto_publishing(STOCK_ONLY))]);
    let agent = site.agent("counter");
    std::thread::scope(|scope| {
        let backup = scope.spawn(|| back_up(site));
        for version in (1..150).take_while(|_| !backup.is_finished()) {
            let set = agent.open();
            set.update("product", "mug", version, json!({"stock": 100 + version}));
            assert_eq!(set.routed()["state"], "published");
        }
        let copy = Database::sqlite();
        let revision = restore(&copy, &backup.join().unwrap()).done()["revision"].take();
        copy.cli(&["audit", "verify"]);
        assert_eq!(
            copy.cli(&["call", "list_change_sets", r#"{"state": "published"}"#])["total"],
            revision
        );
    });
}

/// The archive, with the members whose names start so replaced.
fn altered(archive: &[u8], start: &str, replacement: &[u8]) -> Vec<u8> {
    let mut old = zip::ZipArchive::new(Cursor::new(archive)).unwrap();
    let mut new = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..old.len() {
        let mut member = old.by_index(index).unwrap();
        let mut bytes = Vec::new();
        std::io::copy(&mut member, &mut bytes).unwrap();
        let name = member.enclosed_name().unwrap().display().to_string();
        new.start_file(&name, zip::write::SimpleFileOptions::default())
            .unwrap();
        new.write_all(if name.starts_with(start) {
            replacement
        } else {
            &bytes
        })
        .unwrap();
    }
    new.finish().unwrap().into_inner()
}

fn a_damaged_archive_changes_nothing_and_a_site_is_never_overwritten(database: &Database) {
    let site = Site::from(Database::sqlite());
    seed_everything(&site);
    let file = back_up(&site);
    site.run(&["backup", "site.zip"])
        .refused()
        .is("file_exists");
    let whole = fs::read(&file).unwrap();
    let mut flipped = whole.clone();
    flipped[whole
        .windows(14)
        .position(|name| name == b"versions.jsonl")
        .unwrap()
        + 100] ^= 1;
    for (bytes, code) in [
        (whole[..whole.len() / 2].to_vec(), "backup_damaged"),
        (flipped, "backup_damaged"),
        (
            altered(&whole, "tables/audit_events", b""),
            "backup_damaged",
        ),
        (altered(&whole, "media/", b"other"), "backup_damaged"),
        (
            altered(&whole, "manifest", br#"{"format": 999}"#),
            "backup_newer",
        ),
    ] {
        let damaged = database.folder().join("damaged.zip");
        fs::write(&damaged, bytes).unwrap();
        restore(database, &damaged).refused().is(code);
        assert_eq!(database.cli(&["user", "list"])["items"], json!([]));
    }
    restore(database, &file).done();
    restore(database, &file).refused().is("site_not_empty");
}

fn a_backup_from_before_a_table_existed_restores(database: &Database) {
    let site = Site::from(Database::sqlite());
    seed_everything(&site);
    let whole = fs::read(back_up(&site)).unwrap();
    let mut old = zip::ZipArchive::new(Cursor::new(&whole)).unwrap();
    let mut manifest: Value =
        serde_json::from_reader(old.by_name("manifest.json").unwrap()).unwrap();
    manifest["tables"]
        .as_object_mut()
        .unwrap()
        .remove("webhooks")
        .unwrap();
    let file = database.folder().join("older.zip");
    let mut older = zip::ZipWriter::new(fs::File::create(&file).unwrap());
    for name in old.clone().file_names().map(|name| name.unwrap()) {
        if name != "manifest.json" && name != "tables/webhooks.jsonl" {
            older.raw_copy_file(old.by_name(&name).unwrap()).unwrap();
        }
    }
    older
        .start_file("manifest.json", zip::write::SimpleFileOptions::default())
        .unwrap();
    older.write_all(manifest.to_string().as_bytes()).unwrap();
    older.finish().unwrap();

    restore(database, &file).done();
    assert_eq!(
        delivery(&Server::start(&mut database.command(&["serve"]))),
        delivery(site.server())
    );
}

on_both_databases!(
    a_backup_from_before_a_table_existed_restores,
    a_backup_taken_during_writes_is_consistent,
    a_damaged_archive_changes_nothing_and_a_site_is_never_overwritten
);
