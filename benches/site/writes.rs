//! One write, a repricing from write to publish, and what makes a write wait.

mod aged;
mod waits;

use crate::catalogue::Catalogue;
use crate::support::*;
use crate::{baselines, median, report, seconds};

/// An agent that keeps its connection, as MCP clients do.
pub struct Connected {
    agent: Agent,
    client: reqwest::blocking::Client,
}

impl Connected {
    pub fn new(agent: Agent) -> Self {
        let client = reqwest::blocking::Client::builder()
            .no_gzip()
            .no_proxy()
            .build()
            .unwrap();
        Self { agent, client }
    }
}

impl Mcp for Connected {
    fn rpc(&self, method: &str, params: Value) -> Value {
        let request = self.agent.post(method, params).bearer_auth(&self.agent.key);
        let response = self.client.execute(request.build().unwrap()).unwrap();
        response.json().unwrap()
    }
}

pub fn writer(catalogue: &Catalogue) -> Connected {
    Connected::new(catalogue.site.server().connect(&catalogue.writer_key))
}

/// For an agent whose sets publish themselves.
pub fn publish_stock(agent: &impl Mcp, product: &str, stock: usize) {
    let set = agent.open();
    let entries = json!([{"key": product, "values": {"stock": stock}}]);
    set.call(
        "write_entries",
        json!({"type": "product", "entries": entries}),
    );
    assert_eq!(set.routed()["state"], "published");
}

fn repricing_seconds(catalogue: &Catalogue) -> f64 {
    let agent = writer(catalogue);
    let reviewer = catalogue.site.visitor("reviewer");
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

pub fn measure([small, large]: &[Catalogue; 2]) {
    let agent = writer(small);
    let baseline = baselines::transaction() * 1e3;
    let set = agent.open();
    let mut times = Vec::new();
    for number in 5_000..10_000 {
        let key = format!("page-{number}");
        let (time, _) = seconds(|| set.update("page", &key, 1, json!({"title": "New"})));
        times.push(time * 1e3);
    }
    let first = median(times[..100].to_vec());
    let last = median(times[4_900..].to_vec());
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

    let own = repricing_seconds(small);
    let tenfold = repricing_seconds(large);
    report(
        "180 prices, 1,800 pages, 10 rules: write to publish",
        own,
        "s",
        None,
    );
    report("  on the tenfold site", tenfold, "s", Some(("own", own)));

    waits::measure();
    aged::measure("SQLite", Database::sqlite());
    if let Some(database) = Database::postgres() {
        aged::measure("PostgreSQL", database);
    }
}
