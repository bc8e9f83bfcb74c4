//! Media's bytes are outside the database, where they can be misplaced, lost or left half written.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::*;

fn keeping_media_in(site: &Site, name: &str) -> PathBuf {
    let folder = site.folder().join(name);
    site.set_variable("FLUENTCMS_MEDIA", folder.to_str().unwrap());
    folder
}

fn parts_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|ending| ending == "partial"))
        .collect()
}

fn a_publish_needs_its_bytes(site: &Site) {
    keeping_media_in(site, "elsewhere");
    let set = site.open();
    set.call("upload_media", upload("logo.png", &png(4, 4)));
    set.submit();

    keeping_media_in(site, "media");
    site.review("approve", &set, &["--publish"])
        .refused()
        .is("media_unavailable")
        .names("media/logo.png");
    set.ask("reopen_change_set");
    set.call("upload_media", upload("logo.png", &png(4, 4)));
    site.publish(set.submit());
    assert_eq!(
        site.server().request("/media/logo.png").bytes().unwrap(),
        png(4, 4)
    );
}

fn a_backup_names_a_lost_file_and_goes_on(site: &Site) {
    let media = keeping_media_in(site, "media");
    let files = [
        ("lost.png", png(1, 1)),
        ("changed.png", png(2, 2)),
        ("kept.png", png(3, 3)),
    ];
    site.seed(|set| {
        for (key, bytes) in &files {
            set.call("upload_media", upload(key, bytes));
        }
    });
    for shelf in fs::read_dir(media).unwrap() {
        for file in fs::read_dir(shelf.unwrap().path()).unwrap() {
            let path = file.unwrap().path();
            let bytes = fs::read(&path).unwrap();
            if bytes == files[0].1 {
                fs::remove_file(path).unwrap();
            } else if bytes == files[1].1 {
                fs::write(path, "Other bytes").unwrap();
            }
        }
    }
    let printed = Run::of(&mut site.command(&["backup", "site.zip"])).printed();
    assert!(
        printed.contains("(lost.png)")
            && printed.contains("(changed.png)")
            && !printed.contains("kept"),
        "{printed}"
    );
    assert_eq!(site.security_events("site.backup_lacks_files"), 1);

    let admin = site.visitor("admin");
    let warning = admin.post("/backup", &[]).text().unwrap();
    assert!(warning.contains("lack 2 media files") && warning.contains("lost.png"));
    let rest = admin.post("/backup", &[("without_lost_files", "on")]);
    assert!(rest.bytes().unwrap().starts_with(b"PK"));

    let copy = Database::sqlite();
    let restored = copy.cli(&["restore", site.folder().join("site.zip").to_str().unwrap()]);
    assert_eq!(restored["lost_files"].list().len(), 2);
    let server = Server::start(&mut copy.command(&["serve"]));
    assert_eq!(
        server.request("/media/kept.png").bytes().unwrap(),
        files[2].1
    );
}

/// A named pipe in place of a media file holds the backup up, until it is killed.
#[cfg(unix)]
fn the_part_of_a_killed_backup_is_cleared_and_a_live_one_is_not(site: &Site) {
    let media = keeping_media_in(site, "media");
    site.seed(|set| set.call("upload_media", upload("logo.png", &png(1, 1))));
    let shelf = fs::read_dir(media).unwrap().next().unwrap().unwrap().path();
    let file = fs::read_dir(shelf).unwrap().next().unwrap().unwrap().path();
    fs::remove_file(&file).unwrap();
    Run::of(std::process::Command::new("mkfifo").arg(&file)).printed();

    let mut stuck = site.command(&["backup", "stuck.zip"]).spawn().unwrap();
    eventually("it has begun", || {
        site.security_events("site.backup_started") == 1
    });
    site.cli(&["backup", "first.zip", "--media", "nowhere"]);
    assert_eq!(parts_in(site.folder()).len(), 1);
    stuck.kill().unwrap();
    stuck.wait().unwrap();
    site.cli(&["backup", "second.zip", "--media", "nowhere"]);
    assert_eq!(parts_in(site.folder()), Vec::<PathBuf>::new());
    assert!(!site.folder().join("stuck.zip").exists());
}

#[test]
fn the_parts_of_killed_uploads_are_cleared_at_start() {
    let site = Site::from(Database::sqlite());
    let media = keeping_media_in(&site, "media");
    let whole = media.join("ab").join("ab".repeat(32));
    let parts = [
        media.join(".fluentcms-dead.partial"),
        whole.with_file_name(format!("{}#1", "ab".repeat(32))),
    ];
    fs::create_dir_all(whole.parent().unwrap()).unwrap();
    for path in parts.iter().chain([&whole]) {
        fs::write(path, "Bytes").unwrap();
    }
    site.server();
    eventually("they are cleared", || {
        parts.iter().all(|part| !part.exists())
    });
    assert!(whole.exists());
}

on_both_databases!(
    a_publish_needs_its_bytes,
    a_backup_names_a_lost_file_and_goes_on
);
#[cfg(unix)]
on_both_databases!(the_part_of_a_killed_backup_is_cleared_and_a_live_one_is_not);
