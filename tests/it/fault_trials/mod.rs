//! Crashes, outages, a full disk and races. `scripts/faults` runs them all at full length.

mod workload;

use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{env, fs, thread};

use self::workload::{UNCAPPED, Workload};
use crate::support::*;

fn random_below(limit: u64) -> u64 {
    uuid::Uuid::new_v4().as_u64_pair().1 % limit
}

fn nothing_acknowledged_is_lost_to_kill_9(site: &Site) {
    let workload = Workload::on(site);
    let kills = match env::var("FLUENTCMS_TEST_KILLS") {
        Ok(kills) => kills.parse().unwrap(),
        Err(_) => 5,
    };
    for _ in 0..kills {
        let server = site.another_server();
        workload.assert_whole(&server);
        let agent = workload.agent(&server);
        thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| while workload.batch(&agent).is_some() {});
            }
            thread::sleep(Duration::from_millis(random_below(500)));
            drop(server);
        });
    }
    eventually("a batch goes through", || {
        workload.batch(&workload.agent(site.server())).is_some()
    });
    workload.verify(site.server());
}

/// The result or the errors of a call that may be refused, but must not break the server.
fn call_in_race(agent: &dyn Caller, tool: &str, arguments: Value) -> Value {
    let reply = match agent.try_call(tool, arguments) {
        Ok(result) => result,
        Err(Faults(errors)) => errors,
    };
    assert!(!reply.to_string().contains("internal_error"), "{reply}");
    reply
}

/// Tries to add `mark` to the mug's title, and says whether that was published.
fn sign_mug(agent: &dyn Caller, mark: &str) -> bool {
    let mug = call_in_race(agent, "get_entry", json!({"type": "product", "key": "mug"}));
    let title = format!("{} {mark}", mug["entry"]["values"]["title"].text());
    let update = json!({
        "type": "product",
        "key": "mug",
        "base_version": mug["entry"]["version"],
        "values": {"title": title},
        "session_id": mark,
        "rationale": "Sign the mug",
    });
    let updated = call_in_race(agent, "update_entry", update);
    let Some(id) = updated["change_set"]["id"].as_str() else {
        return false;
    };
    call_in_race(agent, "submit_change_set", json!({"id": id}));
    let mut state = Value::Null;
    eventually("the checks end", || {
        let checks = call_in_race(agent, "get_change_set_checks", json!({"id": id}));
        state = checks["state"].clone();
        state != "checks_running"
    });
    state == "published"
}

fn thirty_two_racing_agents_lose_no_update(site: &Site) {
    // Its 18 processes fill two cores. Beside its twin, a call can wait past our patience.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    site.seed_shop();
    site.seed_rules([("all", auto_publishing("true"))]);
    let servers = [site.another_server(), site.another_server()];
    let mut agents: Vec<Box<dyn Caller>> = Vec::new();
    for number in 0..32 {
        let key = site.issue_key(&format!("agent {number}"), UNCAPPED);
        match number % 4 {
            0 => agents.push(Box::new(servers[0].connect(&key))),
            1 => agents.push(Box::new(servers[1].connect(&key))),
            _ => agents.push(Box::new(site.stdio(&key))),
        }
    }
    let marks_by_agent = race(32, |number| {
        let mut marks = Vec::new();
        for round in 0..3 {
            let mark = format!("{number}.{round}");
            if sign_mug(agents[number].as_ref(), &mark) {
                marks.push(mark);
            }
        }
        marks
    });
    let mut published = marks_by_agent.concat();
    let title = site.stored("product", "mug")["values"]["title"].take();
    let mut signed: Vec<&str> = title.text().split(' ').skip(1).collect();
    published.sort();
    signed.sort_unstable();
    assert!(
        !signed.is_empty() && signed == published,
        "{signed:?} are live, and {published:?} were published"
    );
    site.cli(&["audit", "verify"]);
}

/// Breaks and mends something three times, while an agent keeps working and a reader keeps reading.
fn under_load(site: &Site, break_it: impl Fn() + Sync, mend_it: impl Fn() + Sync) {
    let workload = Workload::on(site);
    let server = site.server();
    let is_over = AtomicBool::new(false);
    let agent = workload.agent(server);
    thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                workload.batch(&agent);
                thread::sleep(Duration::from_millis(10));
            }
        });
        let trial = scope.spawn(|| {
            for _ in 0..3 {
                thread::sleep(Duration::from_millis(300 + random_below(300)));
                let failures = workload.failures();
                break_it();
                eventually("a write fails", || {
                    workload.assert_whole(server);
                    workload.failures() > failures
                });
                mend_it();
                eventually("writes succeed again", || workload.batch(&agent).is_some());
            }
        });
        let outcome = trial.join();
        is_over.store(true, Ordering::Relaxed);
        outcome.unwrap();
    });
    workload.verify(server);
}

fn control_postgres(action: &str) {
    let pg_ctl = env::var("FLUENTCMS_TEST_PG_CTL").unwrap();
    let script = format!("{pg_ctl} {action} --mode immediate");
    let status = Command::new("sh")
        .args(["-c", &script])
        .current_dir("/")
        .status()
        .unwrap();
    assert!(status.success());
}

#[test]
#[ignore = "it stops the PostgreSQL server; run scripts/faults"]
fn delivery_goes_on_while_postgresql_restarts() {
    let site = Site::from(Database::postgres().unwrap());
    under_load(
        &site,
        || control_postgres("stop"),
        || control_postgres("restart"),
    );
}

#[test]
#[ignore = "it fills a file system; run scripts/faults"]
fn a_full_disk_refuses_writes_and_loses_nothing() {
    let small_disk = env::var("FLUENTCMS_TEST_SMALL_DISK").unwrap();
    let site = Site::from(Database::sqlite_in(small_disk.as_ref()));
    let ballast = site.folder().join("ballast");
    let fill = || {
        let full = fs::write(&ballast, vec![1; 64 << 20]).unwrap_err();
        assert_eq!(full.kind(), std::io::ErrorKind::StorageFull);
    };
    under_load(&site, fill, || fs::remove_file(&ballast).unwrap());
}

on_both_databases!(
    nothing_acknowledged_is_lost_to_kill_9,
    thirty_two_racing_agents_lose_no_update
);
