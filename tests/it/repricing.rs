//! A price list changes on a site of 1,000 products and 10,000 pages, and changes back.

use std::collections::BTreeSet;
use std::sync::mpsc::{TryRecvError, channel};
use std::thread;

use crate::support::*;

const PRODUCTS: usize = 1_000;
const PAGES: usize = 10_000;
const REPRICED: usize = 180;

fn product_key(n: usize) -> String {
    format!("product-{n:04}")
}

fn price(product: usize, repriced: bool) -> String {
    format!(
        "{product}.{}",
        if repriced && product < REPRICED {
            "95"
        } else {
            "50"
        }
    )
}

/// Page `n` shows the price of product `n % PRODUCTS`, in one of the three ways.
fn page_values(n: usize) -> Value {
    let key = product_key(n % PRODUCTS);
    match n % 3 {
        0 => json!({"body": format!("{{{{product/{key}#price}}}}")}),
        1 => json!({"price": key}),
        _ => json!({"product": key}),
    }
}

fn shown_prices(list: &Value) -> Vec<String> {
    let places = [
        "/values/body",
        "/values/price",
        "/values/product/values/price",
    ];
    let shown = |page: &Value| {
        places
            .iter()
            .find_map(|place| page.pointer(place))
            .unwrap()
            .text()
            .to_owned()
    };
    list["items"].list().iter().map(shown).collect()
}

fn expected_prices(pages: usize, repriced: bool) -> Vec<String> {
    (0..pages).map(|n| price(n % PRODUCTS, repriced)).collect()
}

fn every_shown_price(server: &Server) -> Vec<String> {
    let mut prices = Vec::new();
    let mut cursor = String::new();
    loop {
        let list = server
            .get(&format!("/api/v1/entries/page?limit=200{cursor}"))
            .1;
        prices.extend(shown_prices(&list));
        let Some(next) = list["next_cursor"].as_str() else {
            return prices;
        };
        cursor = format!("&cursor={next}");
    }
}

/// The different readings of the first 200 pages, from before `act` until after it.
fn readings_during(server: &Server, act: impl FnOnce() + Send) -> Vec<Vec<String>> {
    let read = || shown_prices(&server.get("/api/v1/entries/page?limit=200").1);
    let mut seen = vec![read()];
    thread::scope(|scope| {
        // The channel closes when `act` ends, even by a panic.
        let (acting, finished) = channel::<()>();
        scope.spawn(|| {
            let _acting = acting;
            act();
        });
        while finished.try_recv() == Err(TryRecvError::Empty) {
            seen.push(read());
        }
    });
    eventually("the server follows", || {
        seen.push(read());
        seen.first() != seen.last()
    });
    seen.dedup();
    seen
}

fn write(set: &ChangeSet, slug: &str, entries: impl Iterator<Item = Value>) {
    for batch in entries.collect::<Vec<_>>().chunks(1_000) {
        set.call("write_entries", json!({"type": slug, "entries": batch}));
    }
}

fn one_set_reprices_1800_pages_at_once_and_one_revert_restores_them(site: &Site) {
    let agent = site.agent_with("pricer", &["--max-items", "20000"]);
    let server = site.server();
    let launch = agent.open();
    launch.create_type("product", product());
    launch.create_type("page", page());
    let product =
        |n| json!({"key": product_key(n), "values": {"title": "Thing", "price": price(n, false)}});
    write(&launch, "product", (0..PRODUCTS).map(product));
    write(
        &launch,
        "page",
        (0..PAGES).map(|n| json!({"key": format!("{n:05}"), "values": page_values(n)})),
    );
    site.publish(launch.submit());
    eventually("the pages are live", || {
        server.get("/api/v1/entries/page").1["total"] == PAGES
    });

    let set = agent.open();
    let mut prices: Vec<_> = (0..REPRICED)
        .map(|n| json!({"key": product_key(n), "values": {"price": price(n, true)}}))
        .collect();
    let right = std::mem::replace(&mut prices[77]["values"]["price"], json!("free"));
    set.refused(
        "write_entries",
        json!({"type": "product", "entries": prices}),
    )
    .is("value_invalid")
    .names("77");
    assert_eq!(set.operations(), json!([]));
    prices[77]["values"]["price"] = right;
    assert_eq!(
        set.call(
            "write_entries",
            json!({"type": "product", "entries": prices})
        )["updated"],
        REPRICED
    );

    let affected = set.submit().affected();
    assert_eq!(affected.list().len(), 1_800);
    let named: BTreeSet<usize> = affected
        .list()
        .iter()
        .map(|page| page["key"].text().parse().unwrap())
        .collect();
    assert_eq!(
        named,
        (0..PAGES).filter(|n| n % PRODUCTS < REPRICED).collect()
    );

    let old = expected_prices(200, false);
    let new = expected_prices(200, true);
    assert_eq!(
        readings_during(server, || site.publish(&set)),
        [old.clone(), new.clone()]
    );
    assert_eq!(every_shown_price(server), expected_prices(PAGES, true));
    assert_eq!(
        readings_during(server, || drop(site.revert(&set, &[]))),
        [new, old]
    );
    assert_eq!(every_shown_price(server), expected_prices(PAGES, false));
}

on_both_databases!(one_set_reprices_1800_pages_at_once_and_one_revert_restores_them);
