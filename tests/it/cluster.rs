//! Two servers on one PostgreSQL database and one S3 bucket are one site.

use crate::support::*;

#[test]
fn two_servers_behave_as_one_site() {
    let (Some(database), Ok(endpoint)) = (Database::postgres(), std::env::var("FLUENTCMS_TEST_S3"))
    else {
        return eprintln!(
            "skipped: needs FLUENTCMS_TEST_POSTGRES and FLUENTCMS_TEST_S3; scripts/test sets them"
        );
    };
    let secret = std::env::var("FLUENTCMS_TEST_S3_SECRET").unwrap();
    for (name, value) in [
        (
            "FLUENTCMS_MEDIA",
            format!("s3://tests/{}", uuid::Uuid::new_v4()).as_str(),
        ),
        ("AWS_ENDPOINT", &endpoint),
        ("AWS_ALLOW_HTTP", "true"),
        ("AWS_ACCESS_KEY_ID", "tests"),
        ("AWS_SECRET_ACCESS_KEY", &secret),
    ] {
        database.set_variable(name, value);
    }
    let site = Site::from(database);
    let (reviewer, key, token) = (
        site.visitor("reviewer"),
        site.issue_key("writer", &[]),
        site.token("preview", &["--preview"]),
    );
    let (first, second, bytes) = (site.server(), site.another_server(), png(30, 10));
    let receiver = StandIn::start(|_, _| Answer::new(200, json!({})));
    site.cli(&["webhook", "add", &receiver.url]);

    let (here, there) = (first.connect(&key), second.connect(&key));
    let set = here.open();
    set.call("upload_media", upload("logo.png", &bytes));
    let same = there.set(&set.id);
    same.create_type(
        "page",
        json!({"fields": [{"name": "logo", "type": "media"}]}),
    );
    set.create("page", "home", json!({"logo": "logo.png"}));
    same.submit();

    let preview = first
        .get_as(
            &token,
            &format!("/api/v1/entries/page/home?change_set={}", set.id),
        )
        .1;
    let signed = preview["values"]["logo"]["url"]
        .text()
        .strip_prefix(&first.url)
        .unwrap();
    assert_eq!(
        second.request(signed).bytes().unwrap(),
        bytes,
        "one server's signature holds on the other"
    );

    assert_eq!(
        reviewer.at(&second).publish(&set),
        303,
        "one server's session holds on the other"
    );
    site.settle();
    for server in [first, &second] {
        assert_eq!(
            server.delivered("page", "home")["values"]["logo"]["width"],
            30
        );
        assert_eq!(server.request("/media/logo.png").bytes().unwrap(), bytes);
        assert_eq!(server.get("/api/v1/search?q=home").1["total"], 1);
        let small =
            image::load_from_memory(&server.request("/media/logo.png?w=3").bytes().unwrap())
                .unwrap();
        assert_eq!(small.height(), 1);
    }
    eventually("the webhook is sent", || {
        site.cli(&["webhook", "deliveries"])["items"][0]["state"] == "delivered"
    });
    assert_eq!(receiver.received().len(), 1);
    assert!(
        !site.folder().join("fluentcms-data").exists(),
        "nothing is kept on a server's own disk"
    );
    assert_eq!(
        site.cli(&["backup", "site.zip"])["tables"]["media_files"],
        1
    );

    site.cli(&["agent", "revoke", "writer"]);
    site.settle();
    assert_eq!([here.status(), there.status()], [401, 401]);
}
