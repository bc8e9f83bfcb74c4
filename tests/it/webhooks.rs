//! What is sent, and what becomes of a delivery that fails. A client test verifies the signature.

use crate::support::*;

fn deliveries(site: &Site) -> Value {
    site.cli(&["webhook", "deliveries"])["items"].take()
}

fn each_event_is_sent_to_those_who_asked(site: &Site) {
    site.seed_pages();
    let receiver = StandIn::start(|_, _| Answer::new(200, json!({})));
    site.cli(&["webhook", "add", &format!("{}/build", receiver.url)]);
    site.cli(&[
        "webhook",
        "add",
        &format!("{}/chat", receiver.url),
        "--events",
        "review_needed,checks_failed",
    ]);

    let change = site.change(|set| set.update("product", "mug", 1, json!({"price": "12.00"})));
    let feed = site.another_server().get("/api/v1/changes?since=2").1;
    site.revert(&change, &[]);
    let broken = site.open();
    broken.create("page", "lost", json!({"product": "absent"}));
    broken.submit_failing();

    let received = receiver.received();
    let sent: Value = received
        .iter()
        .map(|each| json!([each.path, each.json()["type"]]))
        .collect();
    let expected = json!([
        ["/chat", "review_needed"],
        ["/build", "publish"],
        ["/build", "revert"],
        ["/chat", "checks_failed"]
    ]);
    assert_eq!(sent, expected);
    assert_eq!(
        received[1].json()["data"].pick(&["revision", "items"]),
        feed.pick(&["revision", "items"])
    );
}

fn a_redirect_is_not_followed_and_a_later_server_retries(site: &Site) {
    let receiver = StandIn::start(|_, earlier| match earlier {
        0 => Answer {
            headers: vec![("location", "/elsewhere".to_owned())],
            ..Answer::new(307, json!({}))
        },
        _ => Answer::new(200, json!({})),
    });
    site.cli(&["webhook", "add", &receiver.url]);
    site.seed_shop();
    assert_eq!(deliveries(site).pluck("state"), json!(["pending"]));

    site.server();
    eventually("it is delivered", || {
        deliveries(site)[0]["state"] == "delivered"
    });
    assert_eq!(
        deliveries(site)[0]["attempts"].pluck("outcome"),
        json!(["307 Temporary Redirect", "200 OK"])
    );
    let [first, second] = &receiver.received()[..] else {
        panic!("{:?}", receiver.received())
    };
    assert_eq!(("/", &first.body), (second.path.as_str(), &second.body));
    assert_eq!(first.headers["webhook-id"], second.headers["webhook-id"]);
}

fn a_receiver_that_is_gone_is_not_asked_again(site: &Site) {
    let receiver = StandIn::start(|_, _| Answer::new(410, json!({})));
    site.cli(&["webhook", "add", &receiver.url]);
    site.seed_shop();
    assert_eq!(
        deliveries(site)[0].pick(&["state", "next_attempt_at"]),
        json!(["failed", null])
    );
    site.seed(|set| set.update("product", "mug", 1, json!({"stock": 1})));
    assert_eq!(receiver.received().len(), 1);
    assert!(site.cli(&["webhook", "list"])["items"][0]["disabled_at"].is_string());
    assert_eq!(site.security_events("webhook.disabled"), 1);
    assert!(site.visitor("admin").page("/webhooks").contains("Enable"));

    let address = format!("{}/", receiver.url);
    site.cli(&["webhook", "enable", &address]);
    site.seed(|set| set.update("product", "mug", 2, json!({"stock": 2})));
    eventually("it is sent to again", || receiver.received().len() == 2);
    site.cli(&["webhook", "enable", &address]);
    site.cli(&["webhook", "remove", &address]);
    site.seed(|set| set.delete("product", "mug", 3));
    assert_eq!(receiver.received().len(), 2);
}

fn retry_after_is_obeyed_by_every_delivery_with_jitter(site: &Site) {
    let receiver = StandIn::start(|_, _| Answer {
        headers: vec![("retry-after", "3600".to_owned())],
        ..Answer::new(429, json!({}))
    });
    site.cli(&["webhook", "add", &receiver.url]);
    let started = jiff::Timestamp::now();
    for number in 0..4 {
        site.seed(|set| set.create_type(&format!("t{number}"), category()));
    }
    assert_eq!(receiver.received().len(), 1);
    let mut waits = Vec::new();
    for delivery in deliveries(site).list() {
        let next: jiff::Timestamp = delivery["next_attempt_at"].text().parse().unwrap();
        waits.push(next.duration_since(started).as_secs());
    }
    assert!(
        waits.iter().all(|wait| (3_600..4_020).contains(wait)),
        "{waits:?}"
    );
    assert!(waits.iter().any(|wait| *wait != waits[0]), "{waits:?}");
}

fn a_body_is_capped_by_bytes(site: &Site) {
    site.seed_shop();
    let receiver = StandIn::start(|_, _| Answer::new(200, json!({})));
    site.cli(&["webhook", "add", &receiver.url]);
    let entry = |number| json!({"key": format!("{number:0>200}"), "values": {"title": "P"}});
    let entries: Value = (0..150).map(entry).collect();
    site.seed(|set| {
        set.call(
            "write_entries",
            json!({"type": "product", "entries": entries}),
        )
    });
    let sent = &receiver.received()[0];
    assert!(
        (19_000..=20_000).contains(&sent.body.len()),
        "{}",
        sent.body.len()
    );
    assert_eq!(sent.json()["data"]["total"], 150);
}

fn a_receiver_finds_the_publish_on_every_server(site: &Site) {
    site.seed_shop();
    let second = site.another_server();
    let addresses =
        [&site.server().url, &second.url].map(|url| format!("{url}/api/v1/entries/product/mug"));
    let found = std::sync::Arc::new(std::sync::Mutex::new(Vec::new()));
    let versions = found.clone();
    let receiver = StandIn::start(move |_, _| {
        // The blocking client cannot run on the stand-in's own thread.
        let read = || {
            addresses.each_ref().map(|url| {
                http_client()
                    .get(url)
                    .send()
                    .unwrap()
                    .json::<Value>()
                    .unwrap()["version"]
                    .take()
            })
        };
        versions.lock().unwrap().push(std::thread::scope(|scope| {
            scope.spawn(read).join().unwrap()
        }));
        Answer::new(200, json!({}))
    });
    site.cli(&["webhook", "add", &receiver.url]);
    for version in 1..=5 {
        site.seed(|set| set.update("product", "mug", version, json!({"stock": 100 + version})));
        eventually("it is received", || {
            found.lock().unwrap().len() == version as usize
        });
    }
    assert_eq!(
        json!(*found.lock().unwrap()),
        json!([[2, 2], [3, 3], [4, 4], [5, 5], [6, 6]])
    );
}

on_both_databases!(
    retry_after_is_obeyed_by_every_delivery_with_jitter,
    a_body_is_capped_by_bytes,
    a_receiver_finds_the_publish_on_every_server,
    each_event_is_sent_to_those_who_asked,
    a_redirect_is_not_followed_and_a_later_server_retries,
    a_receiver_that_is_gone_is_not_asked_again
);
