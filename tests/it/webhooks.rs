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
    site.cli(&["webhook", "remove", &format!("{}/", receiver.url)]);
    site.seed(|set| set.delete("product", "mug", 1));
    assert_eq!(receiver.received().len(), 1);
}

on_both_databases!(
    each_event_is_sent_to_those_who_asked,
    a_redirect_is_not_followed_and_a_later_server_retries,
    a_receiver_that_is_gone_is_not_asked_again
);
