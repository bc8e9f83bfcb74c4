//! Crashes, outages, a full disk and races. `scripts/faults` runs them all at full length.

mod workload;

use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, fs, thread};

use self::workload::{UNCAPPED, Workload};
use crate::support::*;

fn random_below(limit: u64) -> u64 {
    uuid::Uuid::new_v4().as_u64_pair().1 % limit
}

fn nothing_acknowledged_is_lost_to_kill_9(site: &Site) {
    let workload = Workload::on(site);
    let kills = env::var("FLUENTCMS_TEST_KILLS").map_or(5, |kills| kills.parse().unwrap());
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

fn thirty_two_racing_agents_lose_no_update(site: &Site) {
    site.seed_shop();
    site.seed_rules([("all", auto_publishing("true"))]);
    let servers = [site.another_server(), site.another_server()];
    let agents: Vec<Box<dyn Caller>> = (0..32)
        .map(|number| {
            match (
                number % 4,
                site.issue_key(&format!("agent {number}"), UNCAPPED),
            ) {
                (server @ (0 | 1), key) => {
                    Box::new(servers[server].connect(&key)) as Box<dyn Caller>
                }
                (_, key) => Box::new(site.stdio(&key)),
            }
        })
        .collect();
    let published = race(32, |number| {
        let call = |tool: &str, arguments| {
            let reply = agents[number]
                .try_call(tool, arguments)
                .unwrap_or_else(|faults| faults.0);
            assert!(!reply.to_string().contains("internal_error"), "{reply}");
            reply
        };
        let sign = |round: usize| {
            let (mug, mark) = (
                call("get_entry", json!({"type": "product", "key": "mug"})),
                format!("{number}.{round}"),
            );
            let title = format!("{} {mark}", mug["entry"]["values"]["title"].text());
            let update = json!({"type": "product", "key": "mug", "base_version": mug["entry"]["version"],
                "values": {"title": title}, "session_id": mark, "rationale": "Sign the mug"});
            let set = json!({"id": call("update_entry", update)["change_set"]["id"].as_str()?});
            call("submit_change_set", set.clone());
            let mut state = Value::Null;
            eventually("the checks end", || {
                state = call("get_change_set_checks", set.clone())["state"].clone();
                state != "checks_running"
            });
            (state == "published").then_some(mark)
        };
        (0..3).filter_map(sign).collect::<Vec<_>>()
    });
    let (mut published, title) = (
        published.concat(),
        site.stored("product", "mug")["values"]["title"].take(),
    );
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
    let (workload, server, is_over) = (Workload::on(site), site.server(), AtomicBool::new(false));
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

#[test]
#[ignore = "it stops the PostgreSQL server; run scripts/faults"]
fn delivery_goes_on_while_postgresql_restarts() {
    let control = |action: &str| {
        let script = format!(
            "{} {action} --mode immediate",
            env::var("FLUENTCMS_TEST_PG_CTL").unwrap()
        );
        assert!(
            Command::new("sh")
                .args(["-c", &script])
                .current_dir("/")
                .status()
                .unwrap()
                .success()
        );
    };
    under_load(
        &Database::postgres().unwrap().into(),
        || control("stop"),
        || control("restart"),
    );
}

#[test]
#[ignore = "it fills a file system; run scripts/faults"]
fn a_full_disk_refuses_writes_and_loses_nothing() {
    let site = Site::from(Database::sqlite_in(
        env::var("FLUENTCMS_TEST_SMALL_DISK").unwrap().as_ref(),
    ));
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
