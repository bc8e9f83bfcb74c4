//! Start-up and `get_entry` under load, and what the parts that send load share.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use crate::baselines::Bare;
use crate::catalogue::{Catalogue, SECTIONS};
use crate::load::{Load, is_quick};
use crate::support::*;
use crate::{median, report, seconds};

/// How many different lists a warm run repeats.
pub const WARM_LISTS: usize = 300;

pub fn page_path(number: usize) -> String {
    format!("/api/v1/entries/page/page-{number}")
}

pub fn list_path(number: usize) -> String {
    format!(
        "/api/v1/entries/page?filter[section]=s{}&sort=title&offset={}",
        number % SECTIONS,
        number / SECTIONS * 5
    )
}

/// Each is the median of three runs. They take turns, so the machine's drift falls on all alike.
pub fn rates<const N: usize>(runs: [&dyn Fn() -> f64; N]) -> [f64; N] {
    let mut measured = [const { Vec::new() }; N];
    for _ in 0..if is_quick() { 1 } else { 3 } {
        for (index, run) in runs.iter().enumerate() {
            measured[index].push(run());
        }
    }
    measured.map(median)
}

/// Retitles a page, and changes a product that ten pages embed.
fn publish(agent: &Agent, number: u32) {
    let set = agent.open();
    let stamp = jiff::Timestamp::now().as_microsecond();
    let write = |slug: &str, key: String, values: Value| {
        let entries = json!([{"key": key, "values": values}]);
        set.call("write_entries", json!({"type": slug, "entries": entries}));
    };
    write(
        "page",
        format!("page-{number}"),
        json!({"title": format!("Edition {stamp}")}),
    );
    write("product", format!("p{number}"), json!({"stock": stamp}));
    assert_eq!(set.routed()["state"], "published");
}

/// Publishes five sets a second meanwhile.
pub fn while_publishing(catalogue: &Catalogue, server: &Server, run: impl Fn() -> f64) -> f64 {
    let agent = server.connect(&catalogue.publisher_key);
    let is_over = AtomicBool::new(false);
    let started = Instant::now();
    thread::scope(|scope| {
        let publisher = scope.spawn(|| {
            let mut published = 0;
            while !is_over.load(Ordering::Relaxed) {
                published += 1;
                publish(&agent, published);
                let due = Duration::from_millis(200) * published;
                thread::sleep(due.saturating_sub(started.elapsed()));
            }
            published
        });
        let rate = run();
        is_over.store(true, Ordering::Relaxed);
        let each_second = f64::from(publisher.join().unwrap()) / started.elapsed().as_secs_f64();
        if each_second < 4.5 {
            println!("(only {each_second:.1} publishes a second were reached)");
        }
        rate
    })
}

/// The most that it has held.
pub fn megabytes(server: &Server) -> f64 {
    peak_megabytes(server.process_id()).unwrap()
}

/// Absent once the process has ended.
pub fn peak_megabytes(process: u32) -> Option<f64> {
    status_megabytes(process, "VmHWM:")
}

pub fn resident_megabytes(server: &Server) -> f64 {
    status_megabytes(server.process_id(), "VmRSS:").unwrap()
}

fn status_megabytes(process: u32, label: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let mut lines = status.lines();
    let kib = lines.find_map(|line| line.strip_prefix(label)?.strip_suffix("kB"))?;
    Some(kib.trim().parse::<f64>().unwrap() * 1024.0 / 1e6)
}

fn start_seconds(catalogue: &Catalogue) -> f64 {
    let start = || {
        let server = catalogue.site.another_server();
        assert_eq!(server.request(&page_path(0)).status(), 200);
        server
    };
    median((0..3).map(|_| seconds(start).0).collect())
}

pub fn measure([small, large]: &[Catalogue; 2]) {
    let small_start = start_seconds(small);
    let large_start = start_seconds(large);
    report("Start to first answer", small_start, "s", None);
    report(
        "  on the tenfold site",
        large_start,
        "s",
        Some(("own", small_start)),
    );

    let server = small.site.another_server();
    measure_get_entry(small, &server);
}

fn measure_get_entry(small: &Catalogue, server: &Server) {
    let arguments = |number| json!({"type": "page", "key": format!("page-{number}")});
    assert!(
        server
            .connect(&small.writer_key)
            .call("get_entry", arguments(0))["entry"]
            .is_object()
    );
    let call = |number| {
        let params = json!({"name": "get_entry", "arguments": arguments(number)});
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).to_string()
    };
    let calls = Load::new(small.pages, call).with_key(&small.writer_key);
    let bare = Bare::empty_tool();
    let [baseline, own] = rates([&|| calls.rate(&bare.url), &|| calls.rate(&server.url)]);
    report(
        "get_entry over MCP, authenticated and logged",
        own,
        "/s",
        Some(("an empty tool", baseline)),
    );
}
