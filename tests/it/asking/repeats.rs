//! A task does not propose again what still waits, or what people turned down.

use super::model::*;
use super::*;
use crate::support::*;

with_both_apis!(what_waits_or_was_rejected_is_not_proposed_again);
on_both_databases!(
    what_was_left_out_or_reverted_is_not_proposed_again,
    what_it_took_back_itself_or_saw_published_is_free,
    a_rejection_bars_no_other_change_and_is_not_told_to_another_agent,
    an_unfinished_set_is_taken_up_though_another_was_talked_about_since,
);

const REFUSED: &str = "already_proposed";

fn shop_with_task(site: &Site, api: Api) -> Model {
    let model = shop_with_helper(site, api, &[]);
    add_task(
        site,
        "titles",
        &["--tools", "write_entries,remove_operation"],
    );
    model
}

fn titled(key: &str, title: &str) -> Reply {
    set_product(key, json!({"title": title}))
}

/// Runs the task with these calls, and gives its set.
fn proposes<const N: usize>(site: &Site, model: &Model, replies: [Reply; N]) -> Value {
    model.will(replies);
    run_task(site, "titles")["change_set_id"].take()
}

fn what_waits_or_was_rejected_is_not_proposed_again(site: &Site, api: Api) {
    let model = shop_with_task(site, api);
    let first = proposes(site, &model, [titled("mug", "Grand")]);
    let first = site.set(first.text());
    assert_eq!(
        proposes(site, &model, [titled("mug", "Grander")]),
        Value::Null
    );
    assert_eq!(model.codes(), [REFUSED]);
    assert!(model.was_told("Leave these items alone"));

    site.review("reject", &first, &["--reason", "Too grand."])
        .done();
    let second = proposes(
        site,
        &model,
        [titled("mug", "Grander"), titled("cup", "Cup")],
    );
    assert_eq!(model.codes(), [REFUSED, "ok"]);
    assert!(model.was_told("Too grand."));
    assert_eq!(site.set(second.text()).operations().list().len(), 1);

    // Once a person has changed the entry, only the very same change stays barred.
    site.seed(|set| set.edit("product", "mug", json!({"stock": 9})));
    let stock = set_product("mug", json!({"stock": 1}));
    let [grand, again] = [(); 2].map(|()| titled("mug", "Grand"));
    proposes(site, &model, [grand, stock, again, titled("mug", "Plain")]);
    assert_eq!(model.codes(), [REFUSED, "ok", REFUSED, "ok"]);
}

fn what_was_left_out_or_reverted_is_not_proposed_again(site: &Site) {
    let model = shop_with_task(site, Api::OpenAi);
    let set = proposes(site, &model, [titled("mug", "Grand"), titled("cup", "Cup")]);
    let set = site.set(set.text());
    site.review("leave-out", &set, &["entries/product/cup"])
        .done();
    site.publish(&set);
    site.revert(&set, &[]);
    proposes(
        site,
        &model,
        [titled("mug", "Grand"), titled("cup", "A cup")],
    );
    assert_eq!(model.codes(), [REFUSED; 2]);

    // A person may still ask for it.
    model.will([titled("cup", "Cup"), submit()]);
    ask(site, "Add the cup after all.", &["--for", HELPER]);
    ended_run(site, 3);
    assert_eq!(model.codes(), ["ok"; 2]);
}

fn what_it_took_back_itself_or_saw_published_is_free(site: &Site) {
    let model = shop_with_task(site, Api::Anthropic);
    let remove = json!({"session_id": "run", "item": "entries/product/cup"});
    let replies = [
        titled("cup", "Cup"),
        titled("mug", "Grand"),
        call("remove_operation", remove),
    ];
    site.publish(&site.set(proposes(site, &model, replies).text()));
    proposes(
        site,
        &model,
        [titled("cup", "Cup"), titled("mug", "Grander")],
    );
    assert_eq!(model.codes(), ["ok"; 2]);
    assert!(!model.was_told("Leave these items alone"));
}

fn an_unfinished_set_is_taken_up_though_another_was_talked_about_since(site: &Site) {
    let model = shop_with_task(site, Api::OpenAi);
    let waiting = site.set(proposes(site, &model, [titled("mug", "Grand")]).text());
    let failure = Reply::Raw(Answer::new(500, json!({})));
    let unfinished = proposes(site, &model, [titled("cup", "Cup"), failure]);
    model.will([call(
        "add_comment",
        json!({"session_id": "run", "text": "It is large."}),
    )]);
    site.comment(&waiting, "Why?", &[]);
    ended_run(site, 3);
    assert_eq!(proposes(site, &model, []), unfinished);
}

fn a_rejection_bars_no_other_change_and_is_not_told_to_another_agent(site: &Site) {
    let model = shop_with_task(site, Api::OpenAi);
    let entries = json!([{"key": "mug", "values": {}, "facts": {"price": {"source": "Hearsay"}}}]);
    let source = write(
        "write_entries",
        json!({"type": "product", "entries": entries}),
    );
    let set = site.set(proposes(site, &model, [source, titled("cup", "Cup")]).text());
    site.review("reject", &set, &["--reason", "The margin is 40%."])
        .done();
    site.seed(|set| set.edit("product", "mug", json!({"stock": 9})));
    site.cli(&[
        "agent",
        "add",
        "narrow",
        "--built-in",
        "--deny-fields",
        "product.code",
    ]);
    site.cli(&["task", "edit", "titles", "--agent", "narrow"]);

    proposes(site, &model, [titled("cup", "Cup"), titled("mug", "Plain")]);
    assert_eq!(model.codes(), [REFUSED, "ok"]);
    assert!(!model.was_told("margin"));
}
