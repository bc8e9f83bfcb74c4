//! Start-up after one publish of an entry, and after 20,000.

use crate::catalogue::UNCAPPED;
use crate::support::*;
use crate::writes::{Connected, publish_stock};
use crate::{median, report, seconds};

const PUBLISHES: usize = 20_000;

pub fn measure(name: &str, database: Database) {
    let site = Site::from(database);
    site.seed(|set| {
        set.create_type("product", product());
        set.create("product", "mug", json!({"title": "Mug", "stock": 1}))
    });
    site.seed_rules([("everything", auto_publishing("true"))]);
    let after_one = start_milliseconds(&site);
    publish_again_and_again(&site);
    report(
        &format!("{name}: start after 20,000 publishes of one entry"),
        start_milliseconds(&site),
        "ms",
        Some(("after one", after_one)),
    );
}

fn publish_again_and_again(site: &Site) {
    let key = site.issue_key("publisher", &UNCAPPED);
    let server = site.another_server();
    let agent = Connected::new(server.connect(&key));
    for stock in 2..=PUBLISHES {
        publish_stock(&agent, "mug", stock);
    }
}

fn start_milliseconds(site: &Site) -> f64 {
    let mut times = Vec::new();
    for _ in 0..9 {
        let (time, _server) = seconds(|| {
            let server = site.another_server();
            assert_eq!(server.request("/api/v1/entries/product/mug").status(), 200);
            server
        });
        times.push(time * 1e3);
    }
    median(times)
}
