//! Requests, tasks and runs in backups, and under the retention setting.

use super::model::*;
use super::*;
use crate::support::*;

on_both_databases!(
    a_backup_has_them_all_and_a_copy_runs_none,
    old_prompts_and_steps_are_forgotten,
);

fn a_backup_has_them_all_and_a_copy_runs_none(site: &Site) {
    let model = shop_with_helper(site, Api::OpenAi, &[]);
    add_task(
        site,
        "stock",
        &["--cron", "0 0 1 1 *", "--tools", "write_entries"],
    );
    model.will([set_product("mug", json!({"stock": 6}))]);
    let run = site.cli(&["task", "run", "stock", "--wait"])["run"].take();
    ask(site, "Count them.", &["--for", HELPER]);
    let file = site.folder().join("site.backup");
    let file = file.to_str().unwrap();
    site.cli(&["backup", file]);

    let restored = Database::sqlite();
    restored.cli(&["restore", file]);
    let log = ["task", "log", run["id"].text()];
    for command in [
        &["request", "list"][..],
        &["task", "list"],
        &["task", "runs"],
        &log,
    ] {
        assert_eq!(restored.cli(command), site.cli(command));
    }
    let model = Model::for_site(&restored, Api::Anthropic);
    model.will([set_product("mug", json!({"stock": 6}))]);
    restored.cli(&["task", "run", "stock", "--wait"]);
    assert_eq!(model.codes(), ["already_proposed"]);

    let copy = Database::sqlite();
    copy.cli(&["restore", file, "--as-copy"]);
    let model = Model::for_site(&copy, Api::OpenAi);
    let _server = Server::start(&mut copy.command(&["serve"]));
    eventually("the request's run is refused", || {
        copy.cli(&["task", "runs"])["items"][0]["cause"] == "refused"
    });
    assert!(model.requests().is_empty());
}

fn old_prompts_and_steps_are_forgotten(site: &Site) {
    let model = shop_with_helper(site, Api::OpenAi, &[]);
    add_task(site, "stock", &["--tools", "write_entries"]);
    model.will([set_product("mug", json!({"stock": 6}))]);
    let run = || site.cli(&["task", "run", "stock", "--wait"])["run"]["id"].take();
    let with_set = run();
    run();
    site.tamper("UPDATE runs SET created_at = created_at - 864000000000");
    let recent = run();
    let steps = |id: &Value| site.cli(&["task", "log", id.text()])["steps"].list().len();

    let _server = Server::start(&mut site.command(&["serve", "--keep-calls-days", "7"]));
    eventually("old runs are pruned", || runs(site).len() == 2);
    assert_eq!((steps(&with_set), steps(&recent)), (0, 3));
    let calls = site.cli(&["audit", "model-calls"]).to_string();
    assert!(!calls.contains("Tidy up."));
}
