//! 10,000 pages in five locales: each locale's rate beside the base's, and what it costs in memory.

use std::fs;

use crate::catalogue::{Catalogue, page_row};
use crate::load::Load;
use crate::reads::{WARM_LISTS, list_path, megabytes, page_path, rates};
use crate::support::*;
use crate::{report, seconds};

const OTHERS: [&str; 4] = ["fr", "de", "es", "sv"];

pub fn measure(database: Database) {
    let catalogue = Catalogue::build(database, 1);
    let site = &catalogue.site;
    site.seed(|set| set.settings(json!({"types": {"page": {"url": "/en/{key}"}}})));
    let alone = memory_after_reading(&catalogue, &[]);

    localise(site);
    let mut added = 0;
    for (index, code) in OTHERS.iter().enumerate() {
        added += translate(&catalogue, index + 1, code);
    }
    let added = added as f64 / 1e6;
    let together = memory_after_reading(&catalogue, &OTHERS);
    report(
        "Memory with every page read, in one locale",
        alone,
        "MB",
        None,
    );
    report("  in five", together, "MB", Some(("one", alone)));
    report(
        "  the growth",
        together - alone,
        "MB",
        Some(("the added text", added)),
    );

    measure_rates(&catalogue);
    measure_listing(&catalogue);
}

fn localise(site: &Site) {
    let mut read = site.call("get_content_type", json!({"slug": "page"}));
    let mut definition = read["content_type"]["definition"].take();
    for field in definition["fields"].as_array_mut().unwrap() {
        field["localized"] = json!(field["name"] == "title" || field["name"] == "body");
    }
    let mut locales = vec![json!({"code": "en"})];
    let mut url = json!({"en": "/en/{key}"});
    for code in OTHERS {
        locales.push(json!({"code": code}));
        url[code] = json!(format!("/{code}/{{key}}"));
    }
    site.seed(|set| {
        set.revise_type("page", 1, definition);
        set.settings(json!({"locales": locales, "types": {"page": {"url": url}}}))
    });
}

/// Gives the bytes of the text. Each locale has other words, of the same length on average.
fn translate(catalogue: &Catalogue, seed: usize, code: &str) -> usize {
    let mut bytes = 0;
    let mut lines = String::new();
    for number in 0..catalogue.pages {
        let other = page_row(number + seed * catalogue.pages, catalogue.pages / 10);
        bytes += other["title"].text().len() + other["body"].text().len();
        let key = format!("page-{number}");
        lines += &format!(
            "{}\n",
            json!({"key": key, "title": other["title"], "body": other["body"]})
        );
    }
    let site = &catalogue.site;
    fs::write(site.folder().join("rows.jsonl"), lines).unwrap();
    let (time, ()) = seconds(|| {
        let imported = site.cli(&["import", "rows.jsonl", "--type", "page", "--locale", code]);
        site.publish(&site.set(imported["change_set"]["id"].text()));
    });
    let work = format!("Import, check and publish 10,000 translations into {code}");
    report(
        &work,
        time,
        "s",
        Some(("the pages", catalogue.import_seconds)),
    );
    bytes
}

/// The peak of a new server that has given every page and a list, in the base and in these locales.
fn memory_after_reading(catalogue: &Catalogue, codes: &[&str]) -> f64 {
    let server = catalogue.site.another_server();
    let client = reqwest::blocking::Client::builder()
        .no_gzip()
        .no_proxy()
        .no_gzip()
        .build()
        .unwrap();
    let named = codes.iter().map(|code| format!("locale={code}"));
    for query in named.chain([String::new()]) {
        let pages = (0..catalogue.pages).map(|number| format!("{}?{query}", page_path(number)));
        for path in pages.chain([format!("{}&{query}", list_path(0))]) {
            let response = client.get(format!("{}{path}", server.url)).send().unwrap();
            assert_eq!(response.status(), 200, "{path}");
            response.bytes().unwrap();
        }
    }
    megabytes(&server)
}

fn measure_rates(catalogue: &Catalogue) {
    let server = catalogue.site.another_server();
    let french = server.get(&format!("{}?locale=fr", page_path(0))).1;
    assert_eq!(french.pick(&["locale", "fallbacks"]), json!(["fr", {}]));
    let pages = catalogue.pages;
    let page = |number| format!("{}?", page_path(number));
    let list = |number| format!("{}&", list_path(number));
    compare("page", &server, pages, &page);
    compare("list of 25", &server, WARM_LISTS, &list);
}

/// `path` ends where a parameter can follow.
fn compare(name: &str, server: &Server, count: usize, path: &dyn Fn(usize) -> String) {
    let with = |query: &str| Load::new(count, |number| path(number) + query).gzipped();
    let loads = [with(""), with("locale=en"), with("locale=fr")];
    // An entry is rendered on its first read.
    for load in &loads {
        load.run(&server.url);
    }
    let [plain, base, translated] = rates([
        &|| loads[0].rate(&server.url),
        &|| loads[1].rate(&server.url),
        &|| loads[2].rate(&server.url),
    ]);
    report(&format!("A {name} with no locale"), plain, "/s", None);
    report("  with locale=en", base, "/s", Some(("no locale", plain)));
    report(
        "  with locale=fr",
        translated,
        "/s",
        Some(("locale=en", base)),
    );
    report(
        "  with locale=fr",
        translated,
        "/s",
        Some(("no locale", plain)),
    );
}

fn measure_listing(catalogue: &Catalogue) {
    let agent = catalogue.site.server().connect(&catalogue.writer_key);
    let arguments = json!({"locale": "fr", "status": "outdated"});
    agent.call("list_translations", arguments.clone());
    let (time, listed) = seconds(|| agent.call("list_translations", arguments));
    assert_eq!(listed["counts"]["current"], 2 * catalogue.pages);
    report(
        "list_translations over 20,000 fields",
        time * 1e3,
        "ms",
        None,
    );
}
