//! The calls that need a job, a comment or a request first.

use super::{ANSWERED, DENIED, Row};
use crate::support::*;

/// Each import runs first, so that its job is there to be read.
pub fn imports(agent: &Agent) -> Vec<Row> {
    let import = |slug, content, session| {
        json!({
            "type": slug,
            "format": "csv",
            "key_column": "key",
            "content": content,
            "session_id": session,
            "rationale": "Import",
        })
    };
    let job = |content, session| {
        let queued = agent.call("import_entries", import("product", content, session));
        let id = json!({"id": queued["job"]["id"]});
        eventually("the job is over", || {
            matches!(
                agent.call("get_job", id.clone())["job"]["state"].text(),
                "done" | "failed"
            )
        });
        id
    };
    let allowed = job("key,stock\nmug,3\n", "stock");
    let denied = job("key,cost\nmug,1\n", "cost");
    assert_eq!(
        agent.call("get_job", denied.clone())["job"]["state"],
        "failed"
    );
    vec![
        (
            "import_entries",
            vec![(
                import("supplier", "key,title\nacme,Acme\n", "supplier"),
                DENIED,
            )],
        ),
        ("get_job", vec![(allowed, ANSWERED), (denied, ANSWERED)]),
    ]
}

/// A person has commented on what is hidden, in their own set and in the agent's.
pub fn conversation(site: &Site, theirs: &ChangeSet, agent: &Agent) -> Vec<Row> {
    let mine = agent.open();
    mine.edit("product", "mug", json!({"stock": 1}));
    let on_cost = ["--item", "entries/product/mug", "--path", "cost"];
    let hidden = site.comment(&mine, "It costs 7319.22.", &on_cost);
    site.comment(theirs, "Keep it hush.", &[]);
    let saying =
        |set: &ChangeSet, more| merged(json!({"change_set_id": set.id, "text": "Hm"}), more);
    let listing = |set: &ChangeSet| (json!({"change_set_id": set.id}), ANSWERED);
    let renaming = |set: &ChangeSet| json!({"id": set.id, "rationale": "Mine"});
    let not_mine = "agent_not_change_set_owner";
    vec![
        (
            "add_comment",
            vec![
                (saying(&mine, json!({})), ANSWERED),
                (
                    saying(&mine, json!({"reply_to": hidden})),
                    "comment_not_found",
                ),
                (saying(theirs, json!({})), not_mine),
            ],
        ),
        ("list_comments", vec![listing(&mine), listing(theirs)]),
        (
            "update_change_set",
            vec![(renaming(&mine), ANSWERED), (renaming(theirs), not_mine)],
        ),
    ]
}

/// Requests whose words are secret: for anyone, and for the key about what is hidden from it now.
pub fn requests(site: &Site) -> Vec<Row> {
    let ask = |text: &str, options: &[&str]| {
        let added = site.cli(&[&["request", "add", text], options].concat());
        json!({"id": added["request"]["id"], "status": "taken"})
    };
    let edit = |types: &str, fields: &str| {
        site.cli(&[
            "agent",
            "edit",
            "narrow",
            "--types",
            types,
            "--deny-fields",
            fields,
        ]);
    };
    let mug = ["--for", "narrow", "--about", "entries/product/mug"];
    let supplier = ["--for", "narrow", "--about", "entries/supplier/acme"];
    edit("", "");
    let on_cost = ask("hush", &[&mug[..], &["--path", "cost"]].concat());
    let on_supplier = ask("hush", &supplier);
    edit("product,page", "product.cost");
    site.settle();
    let hidden = "request_not_found";
    vec![
        ("list_requests", vec![(json!({}), ANSWERED)]),
        (
            "answer_request",
            vec![
                (ask("hush", &[]), hidden),
                (on_cost, hidden),
                (on_supplier, hidden),
            ],
        ),
    ]
}
