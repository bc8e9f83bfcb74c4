//! `fluentcms migrate` and `media import`, on exports that the tests make up.

mod again;
mod contentful;
mod files;
mod inputs;
mod plugins;
mod strapi;
mod wordpress;
mod wxr;

use std::fs;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::support::*;

fn put(site: &Site, name: &str, content: impl AsRef<[u8]>) {
    let path = site.folder().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn migrate(site: &Site, system: &str, export: impl AsRef<[u8]>, options: &[&str]) -> Run {
    put(site, "export", export);
    site.run(&[&["migrate", system, "export"], options].concat())
}

#[track_caller]
fn publish(site: &Site, result: &Value) {
    assert_eq!(
        result["change_set"]["state"], "awaiting_review",
        "{result:#}"
    );
    site.publish(&site.set(result["change_set"]["id"].text()));
}

/// Migrates, and publishes the set.
#[track_caller]
fn move_in(site: &Site, system: &str, export: impl AsRef<[u8]>, options: &[&str]) -> Value {
    let result = migrate(site, system, export, options).done();
    publish(site, &result);
    result
}

/// The items of the set under that member of a result.
fn items(site: &Site, set: &Value) -> Vec<String> {
    let operations = site.set(set["id"].text()).read()["operations"].pluck("item");
    let mut items: Vec<String> = serde_json::from_value(operations).unwrap();
    items.sort();
    items
}

/// All that is reported of the item for that cause.
fn reported(result: &Value, item: &str, cause: &str) -> String {
    let skipped = result["skipped"].list().iter();
    let own = skipped.filter(|one| one["item"] == item && one["cause"] == cause);
    own.map(|one| one["message"].text()).collect()
}

#[track_caller]
fn assert_reported(result: &Value, item: &str, cause: &str, part: &str) {
    let said = reported(result, item, cause);
    assert!(
        !said.is_empty() && said.contains(part),
        "{:#}",
        result["skipped"]
    );
}

fn resolve(site: &Site, path: &str) -> Value {
    let path = utf8_percent_encode(path, NON_ALPHANUMERIC);
    site.server().get(&format!("/api/v1/resolve?path={path}")).1
}

fn values(site: &Site, slug: &str, key: &str) -> Value {
    site.stored(slug, key)["values"].take()
}

fn values_in(site: &Site, locale: &str, slug: &str, key: &str) -> Value {
    site.call(
        "get_entry",
        json!({"type": slug, "key": key, "locale": locale}),
    )["entry"]["values"]
        .take()
}

fn field(site: &Site, slug: &str, name: &str) -> Value {
    let own = site.call("get_content_type", json!({"slug": slug}));
    own["content_type"]["definition"]["fields"]
        .find("name", name)
        .clone()
}

/// All that a table holds, as a backup has it.
fn table(site: &Site, name: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("site.zip");
    site.cli(&["backup", path.to_str().unwrap()]);
    let mut backup = zip::ZipArchive::new(fs::File::open(path).unwrap()).unwrap();
    let rows = backup.by_name(&format!("tables/{name}.jsonl")).unwrap();
    std::io::read_to_string(rows).unwrap()
}

fn tar(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_ustar();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, &bytes[..]).unwrap();
    }
    archive.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}
