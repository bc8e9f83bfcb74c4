//! Resized pictures are made once, and stored within a bound.

use std::fs;
use std::path::{Path, PathBuf};

use crate::cluster::on_s3;
use crate::support::*;

const MOST_COPIES: usize = 24;

fn site_with_picture() -> Site {
    let site = Site::from(Database::sqlite());
    site.seed(|set| set.call("upload_media", upload("front.png", &png(80, 40))));
    site
}

/// Those in the folders of `folder`.
fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = |folder: &Path| -> Vec<PathBuf> {
        let entries = fs::read_dir(folder).into_iter().flatten();
        entries.map(|entry| entry.unwrap().path()).collect()
    };
    paths(folder).iter().flat_map(|it| paths(it)).collect()
}

fn copies(site: &Site) -> Vec<PathBuf> {
    files_under(&site.folder().join("media/resized"))
}

fn width_served(server: &Server, width: usize) -> usize {
    let served = server.request(&format!("/media/front.png?w={width}"));
    assert_eq!(served.status(), 200);
    let image = image::load_from_memory(&served.bytes().unwrap());
    image.unwrap().width() as usize
}

#[test]
fn a_stored_copy_serves_another_server_but_no_backup_and_no_stranger() {
    let site = site_with_picture();
    let first = site.server();
    let widths = race(12, |asker| width_served(first, 10 + asker % 3));
    assert_eq!(widths, [10, 11, 12].repeat(4));
    eventually("the copies are stored", || copies(&site).len() == 3);

    let backup = site.cli(&["backup", "site.zip"]);
    assert_eq!(backup["lost_files"], json!([]));
    let archive = fs::File::open(site.folder().join("site.zip")).unwrap();
    let archive = zip::ZipArchive::new(archive).unwrap();
    let names = archive.file_names().map(Result::unwrap);
    assert_eq!(names.filter(|name| name.starts_with("media/")).count(), 1);

    // Without its original, only a copy can be served.
    let mut originals = files_under(&site.folder().join("media"));
    originals.retain(|path| path.is_file());
    fs::remove_file(&originals[0]).unwrap();
    assert_eq!(width_served(&site.another_server(), 11), 11);
    let backup = site.cli(&["backup", "later.zip"]);
    assert_eq!(backup["lost_files"].list().len(), 1);

    let private = Server::start(&mut site.command(&["serve", "--private"]));
    private.refuses(401, "/media/front.png?w=11&format=png");
    site.seed(|set| set.delete("_media", "front.png", 1));
    first.refuses(404, "/media/front.png?w=11&format=png");
}

#[test]
fn asking_for_every_width_keeps_only_the_latest() {
    let site = site_with_picture();
    for width in 1..=40 {
        assert_eq!(width_served(site.server(), width), width);
    }
    let has = |name: &str| copies(&site).iter().any(|path| path.ends_with(name));
    eventually("the last is stored", || has("2-40x20.png"));
    assert_eq!(copies(&site).len(), MOST_COPIES);
    assert!(!has("2-1x1.png"));
}

#[test]
fn boxes_that_give_the_same_size_share_a_copy_and_one_that_is_cut_short_is_made_again() {
    let site = site_with_picture();
    for width in [80, 81, 900] {
        assert_eq!(width_served(site.server(), width), 80);
    }
    for format in ["jpeg", "webp"] {
        site.server()
            .request(&format!("/media/front.png?w=80&format={format}"));
    }
    let stored = || -> Vec<Vec<u8>> {
        let mut copies = copies(&site);
        copies.sort();
        copies
            .iter()
            .filter_map(|path| fs::read(path).ok())
            .collect()
    };
    eventually("one is stored in each format", || stored().len() == 3);
    let whole = stored();
    for path in copies(&site) {
        let bytes = fs::read(&path).unwrap();
        fs::write(path, &bytes[..bytes.len() - 3]).unwrap();
    }
    let server = site.another_server();
    for (format, whole) in ["jpeg", "png", "webp"].iter().zip(whole) {
        let served = server.request(&format!("/media/front.png?w=80&format={format}"));
        assert_eq!(served.bytes().unwrap(), whole, "{format}");
    }
}

#[test]
fn a_storage_that_takes_no_copies_still_serves_pictures() {
    let site = site_with_picture();
    fs::write(site.folder().join("media/resized"), "In the way").unwrap();
    let server = site.server();
    for width in [10, 20, 10] {
        assert_eq!(width_served(server, width), width);
    }
    let warnings = || server.output().matches("without stored copies").count();
    eventually("it is logged", || warnings() > 0);
    assert_eq!(warnings(), 1);
}

#[test]
fn copies_are_shared_through_a_bucket() {
    let Some(site) = on_s3(Some(Database::sqlite())) else {
        return;
    };
    site.seed(|set| set.call("upload_media", upload("front.png", &png(80, 40))));
    assert_eq!(width_served(site.server(), 10), 10);
    // A picture that is taken for a GIF cannot be decoded, so only a copy can be served.
    site.tamper("UPDATE versions SET doc = REPLACE(doc, 'image/png', 'image/gif')");
    let second = site.another_server();
    second.refuses(400, "/media/front.png?w=11&format=png");
    eventually("the copy is there", || {
        second.request("/media/front.png?w=10&format=png").status() == 200
    });
    assert_eq!(width_served(&second, 10), 10);
}
