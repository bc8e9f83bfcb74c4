//! `restore --as-copy`.

use std::fs::File;

use crate::support::*;

const ADMIN: &str = "admin@example.com";

/// Gives what the command printed for a person.
fn copy_into(copy: &Database, original: &Site) -> String {
    original.cli(&["backup", "site.zip"]);
    let file = original.folder().join("site.zip");
    let restore = ["restore", file.to_str().unwrap(), "--as-copy"];
    let printed = Run::of(&mut copy.command(&restore)).printed();
    copy.set_variable("FLUENTCMS_AS", EDITOR);
    printed
}

/// The rows of some tables, as a new backup of the database has them.
fn rows<const N: usize>(database: &Database, tables: [&str; N]) -> [String; N] {
    let name = format!("{}.zip", uuid::Uuid::new_v4());
    database.cli(&["backup", &name]);
    let file = File::open(database.folder().join(name)).unwrap();
    let mut zip = zip::ZipArchive::new(file).unwrap();
    tables.map(|table| {
        let member = zip.by_name(&format!("tables/{table}.jsonl")).unwrap();
        std::io::read_to_string(member).unwrap()
    })
}

fn nothing_that_opens_the_original_opens_the_copy(copy: &Database) {
    let site = Site::from(Database::sqlite());
    site.seed_shop();
    let admin = site.visitor("admin");
    let agent = site.agent_with("writer", &["--no-delete"]);
    let token = site.token("build", &["--preview"]);
    let assistant = site.server().assistant("Helper");
    let tokens = assistant.connect(&admin);
    let invited = site.cli(&["user", "add", "new@example.com"]);
    let (_, invitation) = invited["link"].text().split_once("/welcome/").unwrap();
    let invitation = format!("/welcome/{invitation}");
    admin.post("/account/second-factor", &[("password", PASSWORD)]);
    site.tamper(&format!(
        "INSERT INTO second_factors SELECT site_id, id, 'JBSWY3DPEHPK3PXP', 0, '[]', 0, 0, 0
         FROM people WHERE email = '{ADMIN}'"
    ));
    let waiting = agent.open();
    waiting.update("product", "mug", 1, json!({"stock": 1}));
    waiting.submit();
    let head = site.cli(&["audit", "verify"])["head"].take();

    assert!(copy_into(copy, &site).contains("People sign in with their passwords."));
    let event = &copy.cli(&["audit", "list", "--security"])["items"][0];
    assert_eq!(event["event"], "site.restored");
    assert_eq!(event["details"]["as_copy"], true);
    copy.cli(&["audit", "verify", "--head", head.text()]);
    let secret_tables = [
        "secrets",
        "second_factors",
        "unfinished_sign_ins",
        "oauth_clients",
        "oauth_codes",
        "oauth_tokens",
        "sent_forms",
    ];
    assert!(
        rows(&site, secret_tables)[..6]
            .iter()
            .all(|it| !it.is_empty())
    );
    assert_eq!(rows(copy, secret_tables).concat(), "");

    let server = Server::start(&mut copy.command(&["serve"]));
    assert_eq!(
        server.delivered("product", "mug"),
        site.delivered("product", "mug")
    );
    let with_key = |url: &str, key: &str| {
        let mut command = copy.command(&["call", "get_my_access", "--url", url, "--json"]);
        Run::of(command.env("FLUENTCMS_AGENT_KEY", key))
    };
    for key in [&agent.key, tokens.access()] {
        with_key(&site.server().url, key).done();
        with_key(&server.url, key).refused().is("key_not_accepted");
    }
    let same_client = server.assistant_as(&assistant.client_id, CALLBACK);
    assert!(same_client.refresh(tokens.refresh()).is_err());
    assert_eq!(server.get_as(&token, "/api/v1/entries/product").0, 401);
    assert_eq!(admin.get("/account").status(), 200);
    assert_eq!(admin.at(&server).get("/account").status(), 303);
    assert_eq!(
        Visitor::stranger(site.server()).get(&invitation).status(),
        200
    );
    assert_eq!(Visitor::stranger(&server).get(&invitation).status(), 404);

    let new_key = copy.cli(&["agent", "rotate", "writer"])["key"].take();
    assert_eq!(
        with_key(&server.url, new_key.text()).done()["scopes"]["no_delete"],
        true
    );
    with_key(&site.server().url, new_key.text()).refused();
    let writer = server.connect(new_key.text());
    let admin = Visitor::signed_in(&server, ADMIN);
    assert_eq!(admin.publish(&writer.set(&waiting.id)), 303);
    assert_eq!(server.delivered("product", "mug")["values"]["stock"], 1);
}

fn a_copy_sends_neither_what_was_queued_nor_what_happens_in_it(copy: &Database) {
    // The original has no server, so whatever it has to say stays queued.
    let site = Site::from(Database::sqlite());
    site.seed_shop();
    site.set_variable("FLUENTCMS_AS", EDITOR);
    site.mail_through(&free_address());
    site.tamper("INSERT INTO mail_senders VALUES (1, 'desk@example.com')");
    let receiver = StandIn::start(|_, _| Answer::new(500, json!({})));
    site.cli(&["webhook", "add", &receiver.url]);
    site.cli(&["webhook", "add", &receiver.url, "--format", "slack"]);
    site.cli(&["user", "add", ADMIN]);
    site.seed(|set| set.update("product", "mug", 1, json!({"stock": 1})));
    let waiting = site.open();
    waiting.update("product", "mug", 2, json!({"stock": 2}));
    waiting.submit();

    copy_into(copy, &site);
    let outgoing = ["jobs", "webhooks", "notices", "mail_senders"];
    let queued = rows(&site, outgoing);
    let [jobs, others @ ..] = rows(copy, outgoing);
    for kind in ["webhook", "chat", "mail"] {
        let member = format!(r#""kind":"{kind}""#);
        assert!(
            queued[0].contains(&member) && !jobs.contains(&member),
            "{kind}"
        );
    }
    assert!(queued.iter().all(|table| !table.is_empty()));
    assert_eq!(others.concat(), "");

    let Some(mailpit) = Mailpit::for_site(copy) else {
        return;
    };
    let heard = receiver.received().len();
    let _server = Server::start(&mut copy.command(&["serve"]));
    copy.cli(&["review", "comment", &waiting.id, "Unheard", "--as", ADMIN]);
    copy.cli(&["user", "notify", EDITOR, "at_once"]);
    copy.cli(&["review", "approve", &waiting.id, "--publish", "--as", ADMIN]);
    mailpit.awaited(EDITOR, &waiting.id);
    assert!(!mailpit.has_told(EDITOR, "Unheard"));
    assert!(mailpit.to(ADMIN).is_empty());
    assert_eq!(receiver.received().len(), heard);
}

fn a_site_that_requires_single_sign_on_gives_a_copy_that_an_admin_can_enter(copy: &Database) {
    let site = Site::from(Database::sqlite());
    site.visitor("admin");
    site.tamper("INSERT INTO sign_in_rules VALUES (1, TRUE, '[]', 'author', 'nobody')");
    assert!(copy_into(copy, &site).contains(&format!("user reset {EDITOR}")));

    let server = Server::start(&mut copy.command(&["serve"]));
    let stranger = Visitor::stranger(&server);
    let old = stranger.post("/sign-in", &[("email", ADMIN), ("password", PASSWORD)]);
    assert!(old.headers().get("set-cookie").is_none());
    let reset = copy.cli(&["user", "reset", EDITOR]);
    let (_, secret) = reset["link"].text().split_once("/welcome/").unwrap();
    stranger.post(&format!("/welcome/{secret}"), &[("password", PASSWORD)]);
    assert_eq!(
        Visitor::signed_in(&server, EDITOR).get("/people").status(),
        200
    );
}

on_both_databases!(
    a_copy_sends_neither_what_was_queued_nor_what_happens_in_it,
    a_site_that_requires_single_sign_on_gives_a_copy_that_an_admin_can_enter,
    nothing_that_opens_the_original_opens_the_copy,
);
