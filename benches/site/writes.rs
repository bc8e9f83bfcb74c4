//! One write, and a repricing from write to publish.

use crate::catalogue::Catalogue;
use crate::support::*;
use crate::{baselines, median, report, seconds};

/// An agent that keeps its connection, as MCP clients do.
struct Connected(Agent, reqwest::blocking::Client);

impl Mcp for Connected {
    fn rpc(&self, method: &str, params: Value) -> Value {
        let request = self
            .0
            .post(method, params)
            .bearer_auth(&self.0.key)
            .build()
            .unwrap();
        self.1.execute(request).unwrap().json().unwrap()
    }
}

fn writer(catalogue: &Catalogue) -> Connected {
    let client = reqwest::blocking::Client::builder()
        .no_proxy()
        .build()
        .unwrap();
    Connected(
        catalogue.site.server().connect(&catalogue.writer_key),
        client,
    )
}

fn repricing_seconds(catalogue: &Catalogue) -> f64 {
    let (agent, reviewer) = (writer(catalogue), catalogue.site.visitor("reviewer"));
    let reprice = |price: usize| {
        let entries: Value = (0..180)
            .map(|number| json!({"key": format!("p{number}"), "values": {"price": price}}))
            .collect();
        let set = agent.open();
        set.call(
            "write_entries",
            json!({"type": "product", "entries": entries}),
        );
        assert_eq!(
            set.submit().ask("get_change_set_diff")["affected"]["total"],
            1_800
        );
        assert_eq!(reviewer.publish(&set), 303);
    };
    median((11..16).map(|price| seconds(|| reprice(price)).0).collect())
}

pub fn measure(sites @ [small, _]: &[Catalogue; 2]) {
    let (agent, baseline) = (writer(small), baselines::transaction() * 1e3);
    let set = agent.open();
    let update = |number| {
        seconds(|| {
            set.update(
                "page",
                &format!("page-{number}"),
                1,
                json!({"title": "New"}),
            )
        })
        .0 * 1e3
    };
    let times: Vec<f64> = (5_000..10_000).map(update).collect();
    let (first, last) = (
        median(times[..100].to_vec()),
        median(times[4_900..].to_vec()),
    );
    report(
        "One update_entry, durable",
        median(times),
        "ms",
        Some(("a bare transaction", baseline)),
    );
    report(
        "  the last 100 of 5,000 in a set",
        last,
        "ms",
        Some(("the first 100", first)),
    );

    let [own, tenfold] = sites.each_ref().map(repricing_seconds);
    report(
        "180 prices, 1,800 pages, 10 rules: write to publish",
        own,
        "s",
        None,
    );
    report("  on the tenfold site", tenfold, "s", Some(("own", own)));
}
