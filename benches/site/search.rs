//! Searches that no cache has seen, of one to three words as common as they are in the pages.

use std::cell::Cell;
use std::collections::BTreeSet;

use crate::baselines::Bare;
use crate::catalogue::Catalogue;
use crate::load::Load;
use crate::prose::{Dice, word};
use crate::reads::{megabytes, page_path, rates, while_publishing};
use crate::support::*;
use crate::{report, seconds};

/// More than one run sends.
const QUERIES: usize = 40_000;

/// Each differs from the others, and from those of every other run.
fn distinct_searches(run: usize) -> Load {
    let mut dice = Dice::new(run);
    let mut queries = BTreeSet::new();
    while queries.len() < QUERIES {
        let words: Vec<&str> = (0..=dice.below(3)).map(|_| dice.word()).collect();
        queries.insert(words.join("+"));
    }
    let queries: Vec<String> = queries.into_iter().collect();
    // Punctuation is not sought.
    let mark = "!".repeat(run);
    Load::new(QUERIES, |number| {
        format!("/api/v1/search?q={}{mark}", queries[number])
    })
    .gzipped()
}

/// Each is one word with two letters swapped, which few pages have as it is.
fn mistyped_searches(run: usize) -> Load {
    Load::new(QUERIES, |number| {
        let mut letters: Vec<char> = word(1_000 + number % 10_000).chars().collect();
        letters.swap(1, 2);
        let mistyped: String = letters.into_iter().collect();
        let mark = "!".repeat(4 * run + number / 10_000);
        format!("/api/v1/search?q={mistyped}{mark}")
    })
    .gzipped()
}

/// A server with its index.
fn start(catalogue: &Catalogue, work: &str) -> Server {
    let (to_page, server) = seconds(|| {
        let server = catalogue.site.another_server();
        assert_eq!(server.request(&page_path(0)).status(), 200);
        server
    });
    let loaded = megabytes(&server);
    let (to_search, (status, _)) = seconds(|| server.get("/api/v1/search?q=tea"));
    assert_eq!(status, 200);
    let ready = to_page + to_search;
    report(work, ready, "s", Some(("the first page", to_page)));
    let indexed = megabytes(&server);
    report("    peak memory", indexed, "MB", Some(("at first", loaded)));
    server
}

pub fn measure([small, large]: &[Catalogue; 2]) {
    let server = start(small, "Start until search is ready");
    let large_server = start(large, "  on the tenfold site");
    let sample = server.request(&format!("/api/v1/search?q={}", word(100)));
    let bare = Bare::answering(sample.bytes().unwrap().len());
    let runs = Cell::new(0);
    let next_run = || runs.replace(runs.get() + 1);
    let load = || distinct_searches(next_run());
    let [baseline, own, tenfold, both, mistyped] = rates([
        &|| load().rate(&bare.url),
        &|| load().rate(&server.url),
        &|| load().rate(&large_server.url),
        &|| {
            let load = load();
            while_publishing(large, &large_server, || load.rate(&large_server.url))
        },
        &|| mistyped_searches(next_run()).rate(&large_server.url),
    ]);
    report(
        "Distinct searches, gzipped",
        own,
        "/s",
        Some(("bare axum", baseline)),
    );
    report("  on the tenfold site", tenfold, "/s", Some(("own", own)));
    report(
        "  and with five publishes a second",
        both,
        "/s",
        Some(("own", own)),
    );
    report(
        "Mistyped searches at tenfold",
        mistyped,
        "/s",
        Some(("spelt right", tenfold)),
    );
    let memory = megabytes(&server);
    report("Peak memory after those searches", memory, "MB", None);
    report(
        "  on the tenfold site",
        megabytes(&large_server),
        "MB",
        Some(("own", memory)),
    );
}
