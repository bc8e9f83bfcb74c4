//! A new address for every page, and then `resolve` and the sitemap.

use crate::catalogue::{Catalogue, SECTIONS};
use crate::load::{Figures, Load};
use crate::reads::page_path;
use crate::support::*;
use crate::writes::writer;
use crate::{median, report, seconds};

/// The pages start in folder 0, and move on this many times.
const CHANGES: usize = 5;

fn pattern(folder: usize) -> Value {
    let url = format!("/f{folder}/{{section}}/{{key}}");
    json!({"settings": {"types": {"page": {"url": url}}}})
}

fn path(folder: usize, number: usize) -> String {
    let section = number % SECTIONS;
    format!("/f{folder}/s{section}/page-{number}")
}

fn resolving(folder: usize, number: usize) -> String {
    format!("/api/v1/resolve?path={}", path(folder, number))
}

pub fn measure(name: &str, database: Database) {
    let catalogue = Catalogue::build(database, 1);
    let site = &catalogue.site;
    site.seed(|set| set.call("update_settings", pattern(0)));
    catalogue.link_pages();
    measure_changes(name, &catalogue);
    measure_resolve(&catalogue);
}

fn measure_changes(name: &str, catalogue: &Catalogue) {
    let agent = writer(catalogue);
    let reviewer = catalogue.site.visitor("reviewer");
    let mut changes = Vec::new();
    let mut first_sitemaps = Vec::new();
    let mut later_sitemaps = Vec::new();
    for folder in 1..=CHANGES {
        let (time, ()) = seconds(|| {
            let set = agent.open();
            set.call("update_settings", pattern(folder));
            assert_eq!(reviewer.publish(set.submit()), 303);
        });
        changes.push(time);
        first_sitemaps.push(sitemap_milliseconds(catalogue, folder));
        later_sitemaps.push(sitemap_milliseconds(catalogue, folder));
    }
    let slowest = changes.iter().copied().fold(0.0, f64::max);
    let typical = median(changes);
    let work = format!("{name}: a new pattern for 10,000 pages, to publish");
    report(&work, typical, "s", Some(("the target", 3.0)));
    report(
        "  the slowest of five",
        slowest,
        "s",
        Some(("own", typical)),
    );
    let first = median(first_sitemaps);
    report("The sitemap, first after a publish", first, "ms", None);
    let later = median(later_sitemaps);
    report("  again", later, "ms", Some(("the first", first)));
}

fn sitemap_milliseconds(catalogue: &Catalogue, folder: usize) -> f64 {
    let server = catalogue.site.server();
    let (time, sitemap) = seconds(|| server.request("/sitemap.xml").text().unwrap());
    let listed = sitemap.matches(&format!("/f{folder}/")).count();
    assert_eq!(listed, catalogue.pages);
    time * 1e3
}

fn measure_resolve(catalogue: &Catalogue) {
    let server = catalogue.site.another_server();
    let page = server.get(&page_path(0)).1;
    assert_eq!(server.get(&resolving(CHANGES, 0)).1["entry"], page);
    let redirect = server.get(&resolving(0, 0)).1["redirect"].take();
    assert_eq!(redirect["to"], path(CHANGES, 0));

    let loads = [
        Load::new(catalogue.pages, page_path),
        Load::new(catalogue.pages, |number| resolving(CHANGES, number)),
        Load::new(catalogue.pages, |number| resolving(0, number)),
    ];
    let [by_key, by_path, former] = in_turns(&loads, &server.url);
    report_load("One page by its key", &by_key, None);
    report_load("The same page by its path", &by_path, Some(&by_key));
    report_load("A former path", &former, Some(&by_key));
}

/// Each is the median of three runs. They take turns, so the machine's drift falls on all alike.
fn in_turns<const N: usize>(loads: &[Load; N], url: &str) -> [Figures; N] {
    // An entry is rendered on its first read, which the first load should not pay for alone.
    loads[0].run(url);
    let mut measured = [const { Vec::new() }; N];
    for _ in 0..3 {
        for (index, load) in loads.iter().enumerate() {
            measured[index].push(load.run(url));
        }
    }
    measured.map(|runs| Figures {
        rate: median(runs.iter().map(|run| run.rate).collect()),
        median_ms: median(runs.iter().map(|run| run.median_ms).collect()),
        p99_ms: median(runs.iter().map(|run| run.p99_ms).collect()),
    })
}

fn report_load(work: &str, own: &Figures, by_key: Option<&Figures>) {
    let rate = by_key.map(|by_key| ("by key", by_key.rate));
    let median = by_key.map(|by_key| ("by key", by_key.median_ms));
    let p99 = by_key.map(|by_key| ("by key", by_key.p99_ms));
    report(work, own.rate, "/s", rate);
    report("  median latency", own.median_ms, "ms", median);
    report("  99th percentile", own.p99_ms, "ms", p99);
}
