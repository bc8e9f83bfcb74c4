//! The read-only HTTP API.

use std::sync::mpsc::{TryRecvError, channel};
use std::thread;

use crate::support::*;

fn an_entry_carries_its_provenance(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.create("product", "cup", json!({"title": "Cup"}));
    let before = jiff::Timestamp::now().as_second();
    site.publish(set.submit());

    let flags =
        |key| site.delivered("product", key)["provenance"].pick(&["ai_involved", "human_reviewed"]);
    assert_eq!(
        [flags("mug"), flags("cup")],
        [json!([false, true]), json!([true, true])]
    );
    let provenance = site.delivered("product", "cup")["provenance"].take();
    let published_at: jiff::Timestamp = provenance["published_at"].text().parse().unwrap();
    assert!(published_at.as_second() >= before);
    assert_eq!(
        provenance.pick(&["reviewers", "sources", "change_set_id"]),
        json!([null, null, null])
    );
}

fn lists_are_ordered_by_key_and_paged(site: &Site) {
    let agent = site.agent("writer");
    let set = agent.open();
    set.create_type("page", category());
    let keys: Vec<_> = (0..30).map(|n| format!("page-{n:02}")).collect();
    for key in keys.iter().rev() {
        set.create("page", key, json!({"title": key}));
    }
    site.publish(set.submit());
    agent
        .open()
        .create("page", "draft", json!({"title": "Not yet"}));

    let list = |query: &str| site.server().get(&format!("/api/v1/entries/page{query}")).1;
    let first = list("");
    assert_eq!(first["items"].pluck("key"), json!(keys[..25]));
    assert_eq!(first["total"], 30);
    assert_eq!(first["items"][0], site.delivered("page", "page-00"));
    let rest = list(&format!("?cursor={}", first["next_cursor"].text()));
    assert_eq!(rest["items"].pluck("key"), json!(keys[25..]));
    assert_eq!(rest["next_cursor"], Value::Null);
    assert_eq!(list("?limit=2")["items"].pluck("key"), json!(keys[..2]));
}

fn errors_have_the_tools_shape(site: &Site) {
    site.seed_shop();
    for (path, expected_status, code) in [
        ("product/absent", 404, "entry_not_found"),
        ("absent/mug", 404, "content_type_not_found"),
        ("absent", 404, "content_type_not_found"),
        ("product?limit=many", 400, "argument_invalid"),
        ("product?limit=201", 400, "argument_invalid"),
        ("product?limti=2", 400, "argument_unknown"),
    ] {
        site.server()
            .refuses(expected_status, &format!("/api/v1/entries/{path}"))
            .is(code);
    }
}

fn delivery_cannot_write(site: &Site) {
    site.seed_shop();
    let url = format!("{}/api/v1/entries/product/mug", site.server().url);
    for request in [
        http_client().post(&url),
        http_client().put(&url),
        http_client().delete(&url),
    ] {
        assert_eq!(request.send().unwrap().status(), 405);
    }
}

fn private_fields_are_never_delivered(site: &Site) {
    let fields = json!([
        {"name": "title", "type": "text"},
        {"name": "cost", "type": "text", "private": true},
    ]);
    let part = json!({"type": "object", "settings": {"fields": fields}});
    let mut outer = fields.list().to_vec();
    outer.push(json!({"name": "parts", "type": "list", "settings": {"of": part}}));
    let values =
        json!({"title": "Kit", "cost": "secret", "parts": [{"title": "Bolt", "cost": "secret"}]});
    site.seed(|set| {
        set.create_type("kit", json!({"fields": outer}));
        set.create("kit", "basic", values.clone())
    });
    let public = json!({"title": "Kit", "parts": [{"title": "Bolt"}]});
    assert_eq!(site.delivered("kit", "basic")["values"], public);
    assert_eq!(
        site.server().get("/api/v1/entries/kit").1["items"][0]["values"],
        public
    );
    assert_eq!(
        site.call("get_entry", json!({"type": "kit", "key": "basic"}))["entry"]["values"],
        values
    );
}

fn a_publish_reaches_every_server_within_250_ms(site: &Site) {
    site.seed_shop();
    let servers = [site.another_server(), site.another_server()];
    let stocks = || {
        servers
            .each_ref()
            .map(|server| server.delivered("product", "mug")["values"]["stock"].take())
    };
    assert_eq!(stocks(), [5, 5]);
    site.seed(|set| set.update("product", "mug", 1, json!({"stock": 4})));
    thread::sleep(PROPAGATION);
    assert_eq!(stocks(), [4, 4]);
}

fn a_reader_never_sees_half_a_publish(site: &Site) {
    let agent = site.agent("writer");
    let set = agent.open();
    set.create_type("page", category());
    site.publish(set.submit());
    let set = agent.open();
    for n in 0..50 {
        set.create("page", &format!("page-{n}"), json!({"title": "New"}));
    }
    set.submit();

    let total = || {
        site.server().get("/api/v1/entries/page").1["total"]
            .as_u64()
            .unwrap()
    };
    let mut seen = vec![total()];
    thread::scope(|scope| {
        // The channel closes when the publisher ends, even by a panic.
        let (publishing, finished) = channel::<()>();
        scope.spawn(|| {
            let _publishing = publishing;
            site.publish(&set);
        });
        while finished.try_recv() == Err(TryRecvError::Empty) {
            seen.push(total());
        }
    });
    seen.push(total());
    seen.dedup();
    assert_eq!(seen, [0, 50]);
}

fn health_needs_no_key(site: &Site) {
    let (status, health) = site.server().get("/health");
    assert_eq!((status, health["status"].text()), (200, "ok"));
}

on_both_databases!(
    an_entry_carries_its_provenance,
    lists_are_ordered_by_key_and_paged,
    errors_have_the_tools_shape,
    delivery_cannot_write,
    private_fields_are_never_delivered,
    a_publish_reaches_every_server_within_250_ms,
    a_reader_never_sees_half_a_publish,
    health_needs_no_key
);
