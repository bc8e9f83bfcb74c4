//! An agent that writes, imports and publishes batches of rows, and remembers what was acknowledged.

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
        site.seed(|set| {
            set.create_type(
                "row",
                json!({"fields": [{"name": "batch", "type": "number"}]}),
            )
        });
        site.seed_rules([("all", auto_publishing("true"))]);
        Self {
            site,
            key: site.issue_key("worker", UNCAPPED),
            batches: 0.into(),
            acknowledged: Mutex::default(),
        }
    }

    pub fn agent(&self, server: &Server) -> Agent {
        server.connect(&self.key)
    }

    pub fn failures(&self) -> usize {
        self.acknowledged
            .lock()
            .unwrap()
            .values()
            .filter(|batch| !batch.is_published)
            .count()
    }

    /// Takes one batch as far as the server lets it.
    pub fn batch(&self, agent: &Agent) -> Option<()> {
        let (number, mut acknowledged) = (
            self.batches.fetch_add(1, Ordering::Relaxed),
            Acknowledged::default(),
        );
        let outcome = publish(agent, number, &mut acknowledged);
        self.acknowledged
            .lock()
            .unwrap()
            .insert(number, acknowledged);
        outcome
    }

    /// Delivery answers, and with whole batches only.
    pub fn assert_whole(&self, server: &Server) {
        assert_eq!(live_rows(server, "") % ROWS, 0, "a set is half published");
    }

    pub fn verify(&self, server: &Server) {
        let (agent, mut published, mut abandoned) = (self.agent(server), 0, 0);
        let is_idle =
            || agent.call("list_change_sets", json!({"state": "checks_running"}))["total"] == 0;
        eventually("no set is stuck in its checks", is_idle);
        let batches = self.acknowledged.lock().unwrap().clone();
        for (number, batch) in batches.iter().filter(|(_, batch)| !batch.set.is_null()) {
            let mut job = json!({"state": "none"});
            eventually("its import is over", || {
                if !batch.job.is_null() {
                    job = agent.call("get_job", json!({"id": batch.job}))["job"].take();
                }
                !matches!(job["state"].text(), "queued" | "running")
            });
            let set = agent.set(batch.set.text()).read();
            let (is_live, rows) = (
                set["state"] == "published",
                set["operation_count"].as_u64().unwrap() as usize,
            );
            let context = format!("{batch:?} {job} {set}");
            assert!(
                rows == ROWS || (rows == 0 && !batch.is_written && job["state"] != "done"),
                "{context}"
            );
            assert!(is_live || !batch.is_published, "{context}");
            assert!(set["state"] != "open" || !batch.is_submitted, "{context}");
            assert_eq!(
                live_rows(server, &format!("filter[batch]={number}")),
                usize::from(is_live) * ROWS,
                "{context}"
            );
            published += usize::from(is_live);
            abandoned += usize::from(job["state"] == "failed" || set["state"] == "checks_failed");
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

fn live_rows(server: &Server, query: &str) -> usize {
    let (status, page) = server.get(&format!("/api/v1/entries/row?{query}"));
    assert_eq!(status, 200, "{page}");
    page["total"].as_u64().unwrap() as usize
}

fn publish(agent: &Agent, number: usize, acknowledged: &mut Acknowledged) -> Option<()> {
    let call = |tool: &str, arguments: Value| {
        let request = agent
            .post("tools/call", json!({"name": tool, "arguments": arguments}))
            .bearer_auth(&agent.key);
        let mut reply: Value = request.send().ok()?.json().ok()?;
        (reply["result"]["isError"] == false).then(|| reply["result"]["structuredContent"].take())
    };
    let id = call(
        "open_change_set",
        json!({"rationale": format!("Batch {number}")}),
    )?["change_set"]["id"]
        .take();
    acknowledged.set = id.clone();
    let keys = (0..ROWS).map(|row| format!("{number}-{row}"));
    if number.is_multiple_of(2) {
        let entries: Value = keys
            .map(|key| json!({"key": key, "values": {"batch": number}}))
            .collect();
        call(
            "write_entries",
            json!({"change_set_id": id, "type": "row", "entries": entries}),
        )?;
    } else {
        let content = keys.fold("key,batch\n".to_owned(), |file, key| {
            format!("{file}{key},{number}\n")
        });
        let import =
            json!({"change_set_id": id, "type": "row", "format": "csv", "content": content});
        acknowledged.job = call("import_entries", import)?["job"]["id"].take();
        (call("get_job", json!({"id": acknowledged.job}))?["job"]["state"] == "done")
            .then_some(())?;
    }
    acknowledged.is_written = true;
    call("submit_change_set", json!({"id": id}))?;
    acknowledged.is_submitted = true;
    acknowledged.is_published =
        call("get_change_set_checks", json!({"id": id}))?["state"] == "published";
    acknowledged.is_published.then_some(())
}
