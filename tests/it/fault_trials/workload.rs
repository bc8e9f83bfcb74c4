//! An agent that writes, imports and publishes batches of rows, and remembers what was
//! acknowledged.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::*;

pub const UNCAPPED: &[&str] = &[
    "--max-sets-per-day",
    "1000000",
    "--max-calls-per-minute",
    "1000000",
];
const ROWS: usize = 20;

/// What the server said that it had done with one batch.
#[derive(Clone, Debug, Default)]
struct Acknowledged {
    set: Value,
    job: Value,
    is_written: bool,
    is_submitted: bool,
    is_published: bool,
}

pub struct Workload<'a> {
    site: &'a Site,
    key: String,
    batches: AtomicUsize,
    acknowledged: Mutex<BTreeMap<usize, Acknowledged>>,
}

impl<'a> Workload<'a> {
    pub fn on(site: &'a Site) -> Self {
        let row = json!({"fields": [{"name": "batch", "type": "number"}]});
        site.seed(|set| set.create_type("row", row));
        site.seed_rules([("all", auto_publishing("true"))]);
        Self {
            site,
            key: site.issue_key("worker", UNCAPPED),
            batches: AtomicUsize::new(0),
            acknowledged: Mutex::default(),
        }
    }

    pub fn agent(&self, server: &Server) -> Agent {
        server.connect(&self.key)
    }

    pub fn failures(&self) -> usize {
        let batches = self.acknowledged.lock().unwrap();
        batches.values().filter(|batch| !batch.is_published).count()
    }

    /// Takes one batch as far as the server lets it.
    pub fn batch(&self, agent: &Agent) -> Option<()> {
        let number = self.batches.fetch_add(1, Ordering::Relaxed);
        let mut acknowledged = Acknowledged::default();
        let outcome = publish(agent, number, &mut acknowledged);
        let mut batches = self.acknowledged.lock().unwrap();
        batches.insert(number, acknowledged);
        outcome
    }

    /// Delivery answers, and with whole batches only.
    pub fn assert_whole(&self, server: &Server) {
        assert_eq!(live_rows(server, "") % ROWS, 0, "a set is half published");
    }

    pub fn verify(&self, server: &Server) {
        let agent = self.agent(server);
        eventually("no set is stuck in its checks", || {
            let running = agent.call("list_change_sets", json!({"state": "checks_running"}));
            running["total"] == 0
        });
        let mut published = 0;
        let mut abandoned = 0;
        let batches = self.acknowledged.lock().unwrap().clone();
        for (number, batch) in &batches {
            if batch.set.is_null() {
                continue;
            }
            let job = finished_import(&agent, batch);
            let set = agent.set(batch.set.text()).read();
            let is_live = set["state"] == "published";
            let rows = set["operation_count"].as_u64().unwrap() as usize;
            let context = format!("{batch:?} {job} {set}");
            assert!(
                rows == ROWS || (rows == 0 && !batch.is_written && job["state"] != "done"),
                "{context}"
            );
            assert!(is_live || !batch.is_published, "{context}");
            assert!(set["state"] != "open" || !batch.is_submitted, "{context}");
            let delivered = live_rows(server, &format!("filter[batch]={number}"));
            let expected = if is_live { ROWS } else { 0 };
            assert_eq!(delivered, expected, "{context}");
            if is_live {
                published += 1;
            }
            if job["state"] == "failed" || set["state"] == "checks_failed" {
                abandoned += 1;
            }
        }
        self.site.cli(&["audit", "verify"]);
        assert!(
            published > 0 && self.failures() > 0,
            "the trial proves nothing"
        );
        eprintln!(
            "{published} sets published, {} batches cut short, {abandoned} jobs given up",
            self.failures()
        );
    }
}

/// Waits for the batch's import job to end. A batch without one gives the state `none`.
fn finished_import(agent: &Agent, batch: &Acknowledged) -> Value {
    let mut job = json!({"state": "none"});
    if batch.job.is_null() {
        return job;
    }
    eventually("its import is over", || {
        job = agent.call("get_job", json!({"id": batch.job}))["job"].take();
        !matches!(job["state"].text(), "queued" | "running")
    });
    job
}

fn live_rows(server: &Server, query: &str) -> usize {
    let (status, page) = server.get(&format!("/api/v1/entries/row?{query}"));
    assert_eq!(status, 200, "{page}");
    page["total"].as_u64().unwrap() as usize
}

/// A tool's result, or `None` if the call is refused or the server is gone.
fn attempt(agent: &Agent, tool: &str, arguments: Value) -> Option<Value> {
    let params = json!({"name": tool, "arguments": arguments});
    let request = agent.post("tools/call", params).bearer_auth(&agent.key);
    let mut reply: Value = request.send().ok()?.json().ok()?;
    if reply["result"]["isError"] != false {
        return None;
    }
    Some(reply["result"]["structuredContent"].take())
}

fn rows_as_entries(number: usize) -> Value {
    (0..ROWS)
        .map(|row| json!({"key": format!("{number}-{row}"), "values": {"batch": number}}))
        .collect()
}

fn rows_as_csv(number: usize) -> String {
    let mut csv = "key,batch\n".to_owned();
    for row in 0..ROWS {
        csv += &format!("{number}-{row},{number}\n");
    }
    csv
}

fn publish(agent: &Agent, number: usize, acknowledged: &mut Acknowledged) -> Option<()> {
    let open = json!({"rationale": format!("Batch {number}")});
    let id = attempt(agent, "open_change_set", open)?["change_set"]["id"].take();
    acknowledged.set = id.clone();

    if number.is_multiple_of(2) {
        let entries = rows_as_entries(number);
        let write = json!({"change_set_id": id, "type": "row", "entries": entries});
        attempt(agent, "write_entries", write)?;
    } else {
        let csv = rows_as_csv(number);
        let import = json!({"change_set_id": id, "type": "row", "format": "csv", "content": csv});
        acknowledged.job = attempt(agent, "import_entries", import)?["job"]["id"].take();
        let polled = attempt(agent, "get_job", json!({"id": acknowledged.job}))?;
        if polled["job"]["state"] != "done" {
            return None;
        }
    }
    acknowledged.is_written = true;

    attempt(agent, "submit_change_set", json!({"id": id}))?;
    acknowledged.is_submitted = true;

    let checks = attempt(agent, "get_change_set_checks", json!({"id": id}))?;
    if checks["state"] != "published" {
        return None;
    }
    acknowledged.is_published = true;
    Some(())
}
