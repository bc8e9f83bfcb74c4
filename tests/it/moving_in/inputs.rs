//! An export gives the same result however it is saved, and a wrong one a clear refusal.

use std::io::{Cursor, Write};
use std::time::{Duration, Instant};

use zip::write::SimpleFileOptions;

use super::wxr::*;
use super::*;

fn zip(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive
            .start_file(*name, SimpleFileOptions::default())
            .unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn an_export_is_the_same_however_it_is_saved() {
    let site = Site::from(Database::sqlite());
    let all = [
        post(1, "a").body("Thé\n\nvert\nnoir"),
        post(2, "b").body("<a href=\"/a/\">A</a>"),
    ];
    let clean = export(&[], &all);
    move_in(&site, "wordpress", &clean, &[]);
    let in_utf16 = format!("\u{feff}{clean}");
    let parts = [
        ("site/1.xml", export(&[], &all[..1]).into_bytes()),
        ("site/2.XML", export(&[], &all[1..]).into_bytes()),
        ("site/sitemap.xml", b"<urlset/>".to_vec()),
        ("__MACOSX/site/._1.xml", vec![0xff]),
    ];
    let variants = [
        format!("\u{feff}{clean}").into_bytes(),
        clean.replace('\n', "\r\n").into_bytes(),
        format!("<br />\n<b>Warning</b>: a plugin & its notice\n{clean}<!-- cached -->")
            .into_bytes(),
        clean
            .replace("wp:", "ns0:")
            .replace("xmlns:wp", "xmlns:ns0")
            .into_bytes(),
        in_utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        gzip(clean.as_bytes()),
        zip(&parts),
        gzip(&tar(&parts)),
    ];
    for (number, variant) in variants.iter().enumerate() {
        let result = migrate(&site, "wordpress", variant, &["--overwrite"]).done();
        assert_eq!(result["change_set"], Value::Null, "{number}");
        assert_eq!(
            result["skipped"].pluck("cause"),
            json!(["accounts"]),
            "{number}"
        );
    }
}

#[test]
fn a_wrong_file_is_refused_with_its_cause() {
    let site = Site::from(Database::sqlite());
    let clean = export(&[], &[post(1, "a").body("é")]);
    let refused = |system, bytes: &[u8]| migrate(&site, system, bytes, &[]).refused();
    refused("wordpress", &clean.as_bytes()[..clean.len() - 30])
        .is("file_malformed")
        .says("at line");
    refused("wordpress", b"{}").says("Tools, Export");
    refused("wordpress", b"<rss><channel><item/></channel></rss>").says("Tools, Export");
    refused("wordpress", &[clean.as_bytes(), &[0xe9]].concat()).is("encoding_invalid");
    refused("wordpress", &gzip(clean.as_bytes())[..200]).is("file_malformed");
    refused(
        "wordpress",
        format!("<!DOCTYPE rss [<!ENTITY a 'b'>]>{clean}").as_bytes(),
    )
    .says("entities");
    refused("contentful", clean.as_bytes()).says("contentful space export");
    refused("contentful", br#"{"entries": []}"#).says("--skip-content-model");
    refused("contentful", br#"{"entries": ["#).says("line 1");
    refused("strapi", &[7; 2_000]).says("strapi export --no-encrypt");
    put(&site, "export.tar.gz.enc", [7; 2_000]);
    site.run(&["migrate", "strapi", "export.tar.gz.enc"])
        .refused()
        .says("is encrypted")
        .says("--no-encrypt");
    site.run(&["migrate", "strapi", "none"])
        .refused()
        .is("file_unreadable");
    assert_eq!(table(&site, "change_sets"), "");
}

#[test]
fn an_export_past_a_limit_is_refused_quickly() {
    let site = Site::from(Database::sqlite());
    let claiming = |name: &str, size| {
        let mut header = tar::Header::new_ustar();
        header.set_path(name).unwrap();
        header.set_size(size);
        header.set_cksum();
        gzip(header.as_bytes())
    };
    let start = Instant::now();
    for (system, bytes, limit) in [
        ("strapi", claiming("assets/uploads/a.bin", 2 << 30), "1 GB"),
        ("strapi", claiming("entities/a.jsonl", 201 << 20), "200 MB"),
        ("wordpress", claiming("a.xml", 501 << 20), "500 MB"),
        (
            "wordpress",
            format!("<rss>{}", "<a>".repeat(1_000_000)).into_bytes(),
            "16 levels",
        ),
    ] {
        migrate(&site, system, bytes, &[])
            .refused()
            .is("limit_exceeded")
            .says(limit);
    }
    assert!(start.elapsed() < Duration::from_secs(30));
}
