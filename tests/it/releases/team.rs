//! What a release stored for people and their agents beside the content: a connection, a second
//! factor, a draft, an unsaved form and a run. It is made here, since that takes the desk, an OAuth
//! client and a model.

use std::fs;
use std::path::{Path, PathBuf};

use super::{assert_holds, read_expected, releases};
use crate::asking::model::{Api, Model, set_product, submit, words};
use crate::signing_in::browser::Browser;
use crate::signing_in::second_factor::{CODE_PAGE, Holder, code_of};
use crate::support::*;

const FORM: &str = "/edit/product?key=mug";
const REVIEWER: &str = "reviewer@example.com";

#[test]
#[ignore = "records a release; see tests/releases/README.md"]
fn record_team() {
    let release = root()
        .join("tests/releases")
        .join(env!("CARGO_PKG_VERSION"));
    let folder = release.join("team");
    fs::create_dir(&folder).unwrap();

    let site = Site::from(Database::sqlite());
    let model = Model::for_site(&site, Api::OpenAi);
    site.seed_shop();
    site.cli(&["agent", "add", "helper", "--built-in"]);
    let grander = set_product("mug", json!({"title": "Grand mug"}));
    model.will([grander, submit(), words("It is grander.")]);
    site.cli(&["request", "add", "Make it grander.", "--for", "helper"]);

    let author = site.visitor("author");
    author.open(FORM).fill("Stock", "7").press("keep");
    assert_eq!(author.open(FORM).fill("Title", "Half a").autosave(), 204);
    let assistant = site.server().assistant("Made-up assistant");
    let tokens = assistant.connect(&author);

    let reviewer = Holder::new(&site, "reviewer", "reviewer");

    let run = || site.cli(&["task", "runs"])["items"][0].take();
    eventually("the run has ended", || run()["state"] == "done");
    // The fixture must outlive what it holds.
    for table in ["agents", "oauth_clients", "oauth_tokens"] {
        site.tamper(&format!("UPDATE {table} SET expires_at = expires_at * 3"));
    }
    let expected = json!({
        "client_id": assistant.client_id,
        "refresh_token": tokens.refresh(),
        "factor_key": reviewer.key,
        "recovery_code": reviewer.recovery_codes[0],
        "draft": author.draft(&site).unwrap().id,
        "run": run()["id"],
        "steps": site.cli(&["task", "log", run()["id"].text()])["steps"],
    });
    fs::write(folder.join("expected.json"), format!("{expected:#}\n")).unwrap();
    site.tamper(&format!("VACUUM INTO '{}/site.db'", folder.display()));
    site.cli(&["backup", folder.join("backup.zip").to_str().unwrap()]);
}

/// Release 0.1 had none of these things.
fn teams() -> Vec<PathBuf> {
    let later = releases().into_iter().filter(|it| !it.ends_with("0.1.0"));
    later.map(|release| release.join("team")).collect()
}

fn assert_team_carries_on(database: Database, team: &Path) {
    let kept = read_expected(team);
    database.set_variable("FLUENTCMS_AS", EDITOR);
    // Before a server starts, which clears the steps of old runs.
    let log = database.cli(&["task", "log", kept["run"].text()]);
    assert_holds(&log["steps"], &kept["steps"]);
    let server = Server::start(&mut database.command(&["serve"]));

    let author = Visitor::signed_in(&server, "author@example.com");
    assert!(author.page("/draft").contains(kept["draft"].text()));
    let form = author.open(FORM);
    assert_eq!([form.text("Title"), form.text("Stock")], ["Half a", "7"]);

    let assistant = server.assistant_as(kept["client_id"].text(), CALLBACK);
    let tokens = assistant.refresh(kept["refresh_token"].text()).unwrap();
    let mug = json!({"type": "product", "key": "mug"});
    let read = server.connect(tokens.access()).call("get_entry", mug);
    assert_eq!(read["entry"]["values"]["title"], "Mug");

    let next_code = code_of(kept["factor_key"].text(), 1);
    for code in [&next_code, kept["recovery_code"].text()] {
        let browser = Browser::new(&server);
        assert_eq!(browser.give_password(REVIEWER).leads_to(), CODE_PAGE);
        assert_eq!(browser.give_code(code).leads_to(), "/");
    }
}

#[test]
fn a_released_database_keeps_its_team() {
    for team in teams() {
        let database = Database::sqlite();
        fs::copy(team.join("site.db"), database.sqlite_file()).unwrap();
        assert_team_carries_on(database, &team);
    }
}

#[test]
fn every_released_backup_keeps_its_team() {
    for team in teams() {
        for database in Database::postgres().into_iter().chain([Database::sqlite()]) {
            database.cli(&["restore", team.join("backup.zip").to_str().unwrap()]);
            assert_team_carries_on(database, &team);
        }
    }
}
