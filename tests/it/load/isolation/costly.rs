//! Agents start work that would take minutes.

use std::time::{Duration, Instant};
use std::{fs, thread};

use super::unanswered::{Unanswered, first_reply};
use crate::support::*;

on_both_databases!(
    costly_work_stops_when_its_agent_hangs_up_or_is_revoked,
    with_every_slot_taken_the_site_goes_on_and_a_flood_is_refused,
    a_rewrite_is_planned_without_the_lock_and_loses_no_write,
    a_rewrite_is_held_to_a_scope_that_is_narrowed_while_it_is_planned,
    an_agent_with_costly_work_holds_up_no_check_or_diff_of_anothers,
    slow_checks_hold_up_no_other_agents_checks_and_a_publish_no_write,
);

const PRODUCTS: usize = 600;
const SPARE_SLOTS: usize = 3;
const WAITING_FOR_ONE: usize = 256;
const UNCAPPED: [&str; 4] = ["--max-calls-per-minute", "100000", "--max-items", "1000"];

fn seed_products(site: &Site, count: usize) {
    let product =
        |number| json!({"key": format!("p{number}"), "values": {"title": "Mug", "stock": 5}});
    let entries: Vec<Value> = (0..count).map(product).collect();
    site.seed(|set| {
        set.create_type("product", crate::support::product());
        set.call(
            "write_entries",
            json!({"type": "product", "entries": entries}),
        )
    });
}

/// True, after most of the steps that one expression may take.
fn slowly_true() -> String {
    let list = json!((0..100).collect::<Vec<_>>());
    format!("{list}.all(a, {list}.all(b, a + b >= 0))")
}

/// Its examples are quick, and each published product is slow.
fn propose_costly_rule(site: &Site, key: &str) -> Unanswered {
    let expression = format!(
        "after.title == 'Mug' ? {} : after.title == 'Cup'",
        slowly_true()
    );
    let check = json!({"type": "expression", "settings": {"expression": expression}});
    let rule = field_rule("product", "title", check, ["Jug", "Cup"]);
    let arguments = json!({"key": "slow", "rule": rule, "session_id": "s", "rationale": "Slow"});
    Unanswered::call(site.server(), key, "propose_rule", arguments)
}

fn busy_slots(server: &Server) -> usize {
    let mut busy = 0;
    for task in fs::read_dir(format!("/proc/{}/task", server.process_id())).unwrap() {
        let stat = fs::read_to_string(task.unwrap().path().join("stat")).unwrap_or_default();
        busy += usize::from(stat.contains("(costly-work) R"));
    }
    busy
}

/// For several looks in a row, so that brief work does not count.
#[track_caller]
fn await_busy_slots(server: &Server, count: usize) {
    let mut in_a_row = 0;
    eventually(&format!("{count} slots are busy"), || {
        in_a_row = if busy_slots(server) == count {
            in_a_row + 1
        } else {
            0
        };
        in_a_row == 4
    });
}

fn costly_work_stops_when_its_agent_hangs_up_or_is_revoked(site: &Site) {
    seed_products(site, PRODUCTS);
    let key = site.issue_key("hasty", &UNCAPPED);
    let server = site.server();

    let calls = [(); 2].map(|()| propose_costly_rule(site, &key));
    await_busy_slots(server, 2);
    drop(calls);
    await_busy_slots(server, 0);
    eventually("both are logged", || {
        site.calls_by("hasty").list().len() == 2
    });
    let cancelled = json!(["propose_rule", false, ["call_cancelled"]]);
    assert_eq!(site.calls_by("hasty"), json!([cancelled, cancelled]));

    let calls = [(); 2].map(|()| propose_costly_rule(site, &key));
    await_busy_slots(server, 2);
    site.cli(&["agent", "revoke", "hasty"]);
    let revoked = Instant::now();
    for call in calls {
        let reply = call.reply();
        assert!(reply.contains("key_not_accepted"), "{reply}");
    }
    await_busy_slots(server, 0);
    assert!(revoked.elapsed() < Duration::from_secs(15));
    let sets = site.call("list_change_sets", json!({"state": "open"}));
    assert_eq!(sets["total"], 0);
}

fn with_every_slot_taken_the_site_goes_on_and_a_flood_is_refused(site: &Site) {
    seed_products(site, PRODUCTS);
    let waiting = site.open();
    waiting.update("product", "p1", 1, json!({"title": "Urgent"}));
    let digest = waiting.submit().read()["digest"].take();
    let previewed = site.open();
    previewed.update("product", "p2", 1, json!({"title": "Soon"}));
    let build_token = site.token("build", &[]);
    let preview_token = site.token("preview", &["--preview"]);
    let keys = [0, 1, 2, 3].map(|number| site.issue_key(&format!("hog{number}"), &UNCAPPED));
    let server = site.server();
    let reviewer = site.visitor("reviewer");

    let cores = thread::available_parallelism().unwrap().get().max(2);
    let mut hogs = Vec::new();
    hogs.extend((0..cores + 2).map(|_| propose_costly_rule(site, &keys[0])));
    await_busy_slots(server, cores);
    for key in &keys[1..] {
        hogs.extend([(); 2].map(|()| propose_costly_rule(site, key)));
    }
    await_busy_slots(server, cores + SPARE_SLOTS);

    let path = format!("/api/v1/entries/product/p2?change_set={}", previewed.id);
    let previews = [(); 8].map(|()| Unanswered::get(server, &preview_token, &path));
    let fields = [("action", "publish"), ("digest", digest.text())];
    let decided = reviewer.post(&format!("/sets/{}", waiting.id), &fields);
    assert_eq!(decided.status(), 303);
    assert_eq!(
        server.get("/health"),
        (200, json!({"status": "ok", "revision": 2}))
    );
    assert_eq!(
        server.delivered("product", "p1")["values"]["title"],
        "Urgent"
    );

    let pinned = || {
        Unanswered::get(
            server,
            &build_token,
            "/api/v1/entries/product/p1?revision=1",
        )
    };
    let refusal = first_reply((0..=WAITING_FOR_ONE).map(|_| pinned()).collect());
    assert!(refusal.starts_with("HTTP/1.1 429"), "{refusal}");
    assert!(refusal.contains("retry-after: "), "{refusal}");

    let list = || Unanswered::call(server, &keys[0], "list_entries", json!({"type": "product"}));
    let refusal = first_reply((0..=WAITING_FOR_ONE).map(|_| list()).collect());
    assert!(refusal.contains("too_much_waiting"), "{refusal}");
    assert!(refusal.contains("Wait 2 s"), "{refusal}");

    drop(hogs);
    for preview in previews {
        let reply = preview.reply();
        assert!(reply.contains(r#""title":"Soon""#), "{reply}");
    }
    let (_, entry) = server.get_as(&build_token, "/api/v1/entries/product/p1?revision=1");
    assert_eq!(entry["values"]["title"], "Mug");
}

/// Returns while it is being planned.
fn slow_rewrite(site: &Site, key: &str, set: &ChangeSet) -> Unanswered {
    let stock = format!("{} ? entry.stock + 1 : 0", slowly_true());
    let arguments =
        json!({"change_set_id": set.id, "type": "product", "compute": {"stock": stock}});
    let rewrite = Unanswered::call(site.server(), key, "update_entries", arguments);
    // Work under the lock takes no slot.
    await_busy_slots(site.server(), 1);
    rewrite
}

fn a_rewrite_is_planned_without_the_lock_and_loses_no_write(site: &Site) {
    seed_products(site, 12);
    let agent = site.agent("writer");
    let set = agent.open();
    let rewrite = slow_rewrite(site, &agent.key, &set);
    set.update("product", "p3", 1, json!({"title": "Cup"}));

    let reply = rewrite.reply();
    assert!(reply.contains(r#""updated":12"#), "{reply}");
    let read = set.call("get_entry", json!({"type": "product", "key": "p3"}));
    assert_eq!(read["entry"]["values"], json!({"title": "Cup", "stock": 6}));
}

fn a_rewrite_is_held_to_a_scope_that_is_narrowed_while_it_is_planned(site: &Site) {
    seed_products(site, 40);
    let agent = site.agent("writer");
    let set = agent.open();
    let title = format!("{} ? string(entry.stock) : ''", slowly_true());
    let arguments =
        json!({"change_set_id": set.id, "type": "product", "compute": {"title": title}});
    let rewrite = Unanswered::call(site.server(), &agent.key, "update_entries", arguments);
    await_busy_slots(site.server(), 1);
    site.cli(&["agent", "edit", "writer", "--deny-fields", "product.stock"]);

    let reply = rewrite.reply();
    assert!(reply.contains("field_unknown"), "{reply}");
    assert_eq!(set.operations(), json!([]));
}

fn an_agent_with_costly_work_holds_up_no_check_or_diff_of_anothers(site: &Site) {
    seed_products(site, PRODUCTS);
    let hog = site.agent_with("hog", &UNCAPPED);
    let other = site.agent("other");
    let sets = [hog.open(), other.open()];
    for set in &sets {
        set.update("product", "p1", 1, json!({"title": "Cup"}));
    }
    let server = site.server();
    let cores = thread::available_parallelism().unwrap().get().max(2);
    let _backtests: Vec<_> = (0..cores)
        .map(|_| propose_costly_rule(site, &hog.key))
        .collect();
    await_busy_slots(server, cores);

    let diff = json!({"change_set_id": sets[1].id});
    let _claimed = Unanswered::call(server, &hog.key, "get_change_set_diff", diff);
    let submit = json!({"change_set_id": sets[0].id});
    let _submitted = Unanswered::call(server, &hog.key, "submit_change_set", submit);
    thread::sleep(Duration::from_millis(300));
    sets[1].ask("get_change_set_diff");
    sets[1].submit();
    // The backtests have yet to run out of time.
    await_busy_slots(server, cores);
}

fn slow_checks_hold_up_no_other_agents_checks_and_a_publish_no_write(site: &Site) {
    seed_products(site, 40);
    let expression = format!(
        "after.title == 'Slow' ? {} : after.title != 'Jug'",
        slowly_true()
    );
    let check = json!({"type": "expression", "settings": {"expression": expression}});
    site.seed_rules([(
        "slow",
        field_rule("product", "title", check, ["Jug", "Cup"]),
    )]);
    let [slow, other] = ["slow", "other"].map(|name| site.agent(name));
    let slow_set = slow.open();
    let update = json!({"type": "product", "values": {"title": "Slow"}});
    slow_set.call("update_entries", update);
    let quick_set = other.open();
    quick_set.create("product", "new", json!({"title": "Cup"}));

    slow_set.ask("submit_change_set");
    quick_set.submit();
    assert_eq!(slow_set.state(), "checks_running");

    eventually("the slow checks end", || {
        slow_set.state() == "awaiting_review"
    });
    site.review("approve", &slow_set, &[]).done();
    thread::scope(|scope| {
        let publishing = scope.spawn(|| site.review("publish", &slow_set, &[]).done());
        let set = other.open();
        let began = Instant::now();
        let mut longest = Duration::ZERO;
        while !publishing.is_finished() {
            let writing = Instant::now();
            set.create("product", "other", json!({"title": "Cup"}));
            longest = longest.max(writing.elapsed());
            thread::sleep(Duration::from_millis(50));
        }
        assert!(longest < began.elapsed() / 2, "{longest:?}");
    });
}
