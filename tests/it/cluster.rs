//! Two servers on one PostgreSQL database and one S3 bucket are one site.

use std::io::Read;
use std::time::Duration;

use crate::support::*;

/// A site that keeps its media in a place of its own on the tests' S3 server, if there is one.
pub fn on_s3(database: Option<Database>) -> Option<Site> {
    let (Some(database), Ok(endpoint)) = (database, std::env::var("FLUENTCMS_TEST_S3")) else {
        eprintln!(
            "skipped: needs FLUENTCMS_TEST_POSTGRES and FLUENTCMS_TEST_S3; scripts/test sets them"
        );
        return None;
    };
    let place = format!("s3://tests/{}", uuid::Uuid::new_v4());
    database.set_variable("FLUENTCMS_MEDIA", &place);
    database.set_variable("AWS_ENDPOINT", &endpoint);
    database.set_variable("AWS_ALLOW_HTTP", "true");
    database.set_variable("AWS_ACCESS_KEY_ID", "tests");
    database.set_variable(
        "AWS_SECRET_ACCESS_KEY",
        &std::env::var("FLUENTCMS_TEST_S3_SECRET").unwrap(),
    );
    Some(Site::from(database))
}

#[test]
fn a_slow_reader_gets_the_whole_of_a_large_file() {
    let Some(site) = on_s3(Some(Database::sqlite())) else {
        return;
    };
    let size = 30 << 20;
    assert_eq!(
        site.visitor("author")
            .upload("large.txt", &vec![b'a'; size])
            .status(),
        303
    );
    let set = site.set(site.cli(&["review", "list"])["items"][0]["id"].text());
    set.checks();
    site.publish(&set);

    let mut download = site.server().request("/media/large.txt");
    let mut part = vec![0; size / 40];
    for _ in 0..40 {
        download.read_exact(&mut part).unwrap();
        // Slow enough that the server is still reading from S3 after 30 s, whatever is buffered.
        std::thread::sleep(Duration::from_millis(1_050));
    }
    assert_eq!(download.read(&mut part).unwrap(), 0);
}

#[test]
fn two_servers_behave_as_one_site() {
    let Some(site) = on_s3(Database::postgres()) else {
        return;
    };
    let reviewer = site.visitor("reviewer");
    let key = site.issue_key("writer", &[]);
    let token = site.token("preview", &["--preview"]);
    let first = site.server();
    let second = site.another_server();
    let bytes = png(30, 10);
    let receiver = StandIn::start(|_, _| Answer::new(200, json!({})));
    site.cli(&["webhook", "add", &receiver.url]);

    let here = first.connect(&key);
    let there = second.connect(&key);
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
