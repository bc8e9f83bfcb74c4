//! What the tour does. Each step is chosen so that keys which are often absent or null appear.
//!
//! Steps may be added. Taking one away loses what it showed, and fails the test.

use std::fs;
use std::thread;

use super::tour::{Tour, TouringAgent};
use crate::support::*;

const ENTRY: &str = "/api/v1/entries/{type}/{key}";
const ENTRIES: &str = "/api/v1/entries/{type}";
const MARKDOWN: &str = "/content/{type}/{key}.md";
const MEDIA: &str = "/media/{key}";
const SEARCH: &str = "/api/v1/search";

const DESK_ROUTES: &str = "/ /sets /sets/{id} /entries /entries/{type} /entries/{type}/{key} \
    /edit/{type} /delete /facts /files /file-editor /import /types /type-editor /rules \
    /rule-editor /lookup /preview /people /agents /tokens /webhooks /audit /audit/export /calls \
    /backup /account /sign-in /sign-out /setup/{secret} /welcome/{secret} /demo/{secret} \
    /assets/{name} /account/{change} /ask /calendar /components /connections /draft /field \
    /forgot /move-in /redirects /replace /requests /requests/{id} /runs /runs/{id} /search \
    /settings /sign-in/sso /sign-in/sso/return /signing-in /site-check /tasks /translate/{type} \
    /translations /unreviewed /xliff";

pub fn run(tour: &Tour) {
    tour.read_help(&[]);
    manage_people(tour);
    let receiver = tour.run("webhook add", &[&tour.stand_in.url]);
    let agent = tour.agent("writer", &[]);
    agent.read_lists();

    fill_the_site(tour, &agent);
    publish_rules(tour, &agent);
    change_a_price(tour, &agent);
    read_the_site(&agent);
    read_delivery(tour);
    preview(tour, &agent);
    break_rules(tour, &agent);
    decide(tour, &agent);
    write_too_much(&agent);
    import_by_tool(&agent);
    import_by_command(tour, &agent);
    manage_keys(tour);
    fail(tour, &agent);
    read_logs(tour);
    tour.run("webhook list", &[]);
    tour.run("webhook enable", &[receiver["webhook"]["id"].text()]);
    tour.run("webhook remove", &[receiver["webhook"]["id"].text()]);
    keep_the_site(tour);
    super::website::run(tour, &agent);
    super::website::run_locales(tour, &agent);
    super::website::run_front_ends(tour, &agent);
    super::upkeep::run(tour, &agent);
    super::team::run(tour, &agent);

    for route in DESK_ROUTES.split(' ') {
        tour.try_methods(route, &route.replace(['{', '}'], ""));
    }
    tour.try_methods("/mcp", "/mcp");
}

pub fn publish(tour: &Tour, set: &ChangeSet) {
    set.submit();
    tour.run("review approve", &[&set.id, "--publish"]);
    thread::sleep(PROPAGATION);
}

fn manage_people(tour: &Tour) {
    const OTHER: &str = "other@example.com";
    tour.run("user add", &[EDITOR, "--name", "Editor"]);
    tour.database.set_variable("FLUENTCMS_AS", EDITOR);
    tour.run("user add", &[OTHER, "--role", "author"]);
    tour.run("user edit", &[OTHER, "--role", "reviewer"]);
    tour.run("user disable", &[OTHER]);
    tour.run("user list", &[]);
    tour.run("user enable", &[OTHER]);
    tour.run("user reset", &[OTHER]);
}

fn fill_the_site(tour: &Tour, agent: &TouringAgent) {
    let opening = json!({"rationale": "Open the shop", "sources": ["A made-up list"]});
    let opened = agent.call("open_change_set", opening);
    let set = agent.set(opened["change_set"]["id"].text());
    let photo = json!({"name": "photo", "type": "media"});
    set.create_type("product", product_with(photo));
    set.create_type("page", page());
    let about = json!({"caption": "A mug", "tags": ["shop"]});
    set.call("upload_media", merged(upload("mug.png", &png(8, 4)), about));
    set.call("upload_media", upload("notes.txt", b"Notes"));
    let fact = json!({"owner": "Sales", "valid_from": "2001-01-01", "valid_until": "2002-01-01"});
    let mug = json!({
        "type": "product",
        "key": "mug",
        "values": {"title": "Mug", "price": "10.00", "stock": 5, "photo": "mug.png"},
        "facts": {"price": fact},
    });
    set.call("create_entry", mug);
    let body = "A mug for {{product/mug#price}}.";
    let pages = json!([
        {"key": "home", "values": {"title": "Home", "body": body, "product": "mug"}},
        {"key": "offer", "values": {"title": "Mug offer", "price": "mug", "next": "home"}},
    ]);
    set.call("write_entries", json!({"type": "page", "entries": pages}));
    agent.call("list_content_types", json!({}));
    agent.call("get_content_type", json!({"slug": "product"}));
    set.ask("get_change_set_diff");
    publish(tour, &set);

    let unsourced = agent.open();
    unsourced.create("product", "cup", json!({"title": "Cup", "price": "4.00"}));
    publish(tour, &unsourced);
}

fn publish_rules(tour: &Tour, agent: &TouringAgent) {
    let wish = json!({"text": "Never say mug.", "type": "product"});
    agent.call("compile_rule", wish);
    let set = agent.open();
    set.propose("no-mugs", banning("page", "title", "mug"));
    set.propose("voice", json!({"text": "Be plain.", "kind": "style"}));
    publish(tour, &set);

    let sampling = json!({"then": "review", "sample_percent": 50});
    let proposal = json!({
        "key": "sample",
        "rule": routing_rule("content_type == 'product'", sampling),
        "session_id": "routing",
        "rationale": "Sample the products",
    });
    let proposed = tour.run("call", &["propose_rule", &proposal.to_string()]);
    let id = proposed["change_set"]["id"].text();
    let set = json!({"id": id}).to_string();
    tour.run("call", &["submit_change_set", &set]);
    tour.run("review approve", &[id]);
    tour.run("review publish", &[id]);
    thread::sleep(PROPAGATION);
}

fn change_a_price(tour: &Tour, agent: &TouringAgent) {
    let update = json!({
        "type": "product",
        "key": "mug",
        "base_version": 1,
        "values": {"price": "11.00"},
        "facts": {"price": {"valid_until": "2003-01-01"}},
        "session_id": "prices",
        "rationale": "Raise a price",
        "sources": ["A made-up letter"],
    });
    let written = agent.call("update_entry", update);
    let set = agent.set(written["change_set"]["id"].text());
    set.update("product", "cup", 1, json!({"stock": 1}));
    set.submit();
    for tool in ["get_change_set", "get_change_set_diff"] {
        agent.call(tool, json!({"id": set.id, "limit": 1}));
    }
    tour.run("review show", &[&set.id]);
    tour.run("review list", &[]);
    tour.run("review approve", &[&set.id]);
    tour.run("review publish", &[&set.id, "--at", "2999-01-01"]);
    set.read();
    tour.run("review unschedule", &[&set.id]);
    tour.run("review publish", &[&set.id]);
    thread::sleep(PROPAGATION);
}

fn read_the_site(agent: &TouringAgent) {
    let mug = json!({"type": "product", "key": "mug"});
    for (tool, arguments) in [
        ("list_content_types", json!({})),
        ("list_entries", json!({"type": "product"})),
        ("search_entries", json!({"query": "mug"})),
        ("list_media", json!({})),
        ("get_entry_history", mug.clone()),
        ("get_where_used", mug.clone()),
        ("list_facts", json!({"status": "stale"})),
        ("list_facts", json!({"status": "unsourced"})),
        ("list_rules", json!({})),
        ("list_change_sets", json!({})),
    ] {
        agent.call(tool, merged(arguments.clone(), json!({"limit": 1})));
        agent.call(tool, arguments);
    }
    agent.call("get_schema_document", json!({}));
    agent.call("get_content_type", json!({"slug": "page"}));
    agent.call("get_entry", mug.clone());
    agent.call("get_entry", merged(mug, json!({"resolve": true})));
    agent.call("get_my_access", json!({}));
    for (template, uri) in [
        ("schema", "schema"),
        ("schema/{slug}", "schema/product"),
        ("entries/{type}/{key}", "entries/product/mug"),
        ("rules", "rules"),
    ] {
        agent.read_resource(
            &format!("fluentcms://{template}"),
            &format!("fluentcms://{uri}"),
        );
    }
}

fn read_delivery(tour: &Tour) {
    for (route, address) in [
        (ENTRY, "/api/v1/entries/page/home"),
        (ENTRY, "/api/v1/entries/page/home?depth=0&fields=product"),
        (ENTRIES, "/api/v1/entries/product?sort=-price&offset=1"),
        (ENTRIES, "/api/v1/entries/product?filter[title]=Mug"),
        (ENTRIES, "/api/v1/entries/page?depth=0&fields=product"),
        (SEARCH, "/api/v1/search?q=mug&type=page&offset=1"),
        ("/api/v1/changes", "/api/v1/changes?since=1"),
        (MARKDOWN, "/content/page/home.md"),
        (MEDIA, "/media/notes.txt"),
        (MEDIA, "/media/mug.png?w=4&format=jpeg"),
        (MEDIA, "/media/mug.png?h=2"),
    ] {
        tour.get(route, address, None);
    }
    for route in [
        "/api/v1/schema",
        "/api/v1/openapi.json",
        "/llms.txt",
        "/health",
        "/metrics",
    ] {
        tour.get(route, route, None);
    }
    for (route, first) in [
        (ENTRIES, "/api/v1/entries/product?limit=1"),
        (SEARCH, "/api/v1/search?q=mug&limit=1"),
    ] {
        let page = tour.get(route, first, None);
        let next = first.replace("limit=1", &format!("cursor={}", page["next_cursor"].text()));
        tour.get(route, &next, None);
    }
    let mug = tour.get(ENTRY, "/api/v1/entries/product/mug", None);
    tour.get(MEDIA, address_of_photo(&mug), None);
}

fn address_of_photo(product: &Value) -> &str {
    let url = product["values"]["photo"]["url"].text();
    &url[url.find("/media/").unwrap()..]
}

fn preview(tour: &Tour, agent: &TouringAgent) {
    let added = tour.run("token add", &["preview", "--preview"]);
    let token = Some(added["token"].text());
    let set = agent.open();
    let renamed = json!({"name": "count", "type": "number", "renamed_from": "stock"});
    let mut definition = product_with(renamed);
    let fields = definition["fields"].as_array_mut().unwrap();
    fields.push(json!({"name": "photo", "type": "media"}));
    set.revise_type("product", 1, definition);
    let new_bytes = merged(upload("mug.png", &png(6, 6)), json!({"base_version": 1}));
    set.call("update_media", new_bytes);
    set.ask("get_change_set_diff");

    let after_set = format!("change_set={}", set.id);
    for edition in ["revision=0", &after_set] {
        tour.get(
            "/api/v1/schema",
            &format!("/api/v1/schema?{edition}"),
            token,
        );
        tour.get(
            "/api/v1/openapi.json",
            &format!("/api/v1/openapi.json?{edition}"),
            token,
        );
    }
    for edition in ["revision=1", &after_set] {
        for (route, path) in [
            (ENTRY, "/api/v1/entries/product/mug"),
            (ENTRIES, "/api/v1/entries/product"),
            (MARKDOWN, "/content/product/mug.md"),
        ] {
            tour.get(route, &format!("{path}?{edition}"), token);
        }
    }
    let address = format!("/api/v1/entries/product/mug?{after_set}");
    let mug = tour.get(ENTRY, &address, token);
    tour.get(MEDIA, address_of_photo(&mug), None);

    set.ask("discard_change_set");
    tour.run("token list", &[]);
    tour.run("token revoke", &["preview"]);
}

fn break_rules(tour: &Tour, agent: &TouringAgent) {
    let values = json!({"title": "Another mug"});
    agent.call("check_draft", json!({"type": "page", "values": values}));
    let set = agent.open();
    set.create("page", "first", values.clone());
    set.update("page", "home", 1, values.clone());
    let entries = json!([{"key": "second", "values": values}]);
    set.call("write_entries", json!({"type": "page", "entries": entries}));
    set.delete("product", "cup", 2);
    set.read();
    set.call("remove_operation", json!({"item": "entries/product/cup"}));
    set.submit_failing();
    agent.call("get_change_set_checks", json!({"id": set.id, "limit": 1}));
    tour.run("review show", &[&set.id]);
    set.ask("reopen_change_set");
    set.ask("discard_change_set");

    let deleting = agent.open();
    let page_type = json!({"slug": "page", "base_version": 1});
    deleting.call("delete_content_type", page_type);
    deleting.ask("get_change_set_diff");
    deleting.ask("discard_change_set");

    let as_published = json!({
        "type": "page",
        "entries": [{"key": "home", "values": {"title": "Home"}}],
        "session_id": "nothing",
        "rationale": "Change nothing",
    });
    agent.call("write_entries", as_published);
}

fn decide(tour: &Tour, agent: &TouringAgent) {
    let set = agent.open();
    set.create("page", "about", json!({"title": "About"}));
    set.submit();
    set.ask("withdraw_change_set");
    set.submit();
    tour.run("review request-changes", &[&set.id, "--reason", "Longer"]);
    set.checks();
    set.read();
    set.ask("reopen_change_set");
    set.submit();
    let edit = r#"{"title": "About us"}"#;
    tour.run("review edit", &[&set.id, "entries/page/about", edit]);
    tour.run("review approve", &[&set.id, "--publish"]);
    let undoing = tour.run("review revert", &[&set.id, "--reason", "Too soon"]);
    thread::sleep(PROPAGATION);
    agent.set(undoing["change_set"]["id"].text()).read();

    let unwanted = agent.open();
    unwanted.create("page", "terms", json!({"title": "Terms"}));
    unwanted.submit();
    tour.run("review reject", &[&unwanted.id, "--reason", "Not needed"]);
    tour.run("review list", &["--all"]);
    agent.call("list_change_sets", json!({}));
}

/// Replies that are cut short say so.
fn write_too_much(agent: &TouringAgent) {
    let set = agent.open();
    set.create("page", "a-long", json!({"body": "word ".repeat(8000)}));
    for number in 0..6 {
        let values = json!({"body": "word ".repeat(1000)});
        set.create("page", &format!("b-{number}"), values);
    }
    set.call("list_entries", json!({"type": "page"}));
    set.ask("get_change_set_diff");

    let options: Vec<String> = (0..900).map(|number| format!("{number:060}")).collect();
    let field = json!({"name": "title", "type": "enum", "settings": {"values": options}});
    set.create_type("large", json!({"fields": [field]}));
    set.call("get_schema_document", json!({}));
    set.ask("discard_change_set");
}

fn file(slug: &str, content: &str) -> Value {
    json!({"type": slug, "format": "csv", "key_column": "Key", "content": content})
}

fn import_by_tool(agent: &TouringAgent) {
    let set = agent.open();
    let products = file("product", "Key,Title,Colour\njug,Jug,red\n");
    let rehearsal = json!({"options": {"dry_run": true}});
    set.call("import_entries", merged(products.clone(), rehearsal));
    let inferring = json!({"options": {"create_type": true}});
    let shops = merged(file("shop", "Key,Title\nmain,Main\n"), inferring);
    let faulty = file("product", "Key,Title,Price\na,A,free\nb,B,dear\n");
    for arguments in [products, shops, faulty] {
        let queued = set.call("import_entries", arguments);
        let job = json!({"id": queued["job"]["id"], "limit": 1});
        eventually("the import ends", || {
            let state = agent.connection.call("get_job", job.clone())["job"]["state"].take();
            state == "done" || state == "failed"
        });
        agent.call("get_job", job);
    }
    set.ask("discard_change_set");
}

fn import_by_command(tour: &Tour, agent: &TouringAgent) {
    let write = |content: &str| fs::write(tour.database.folder().join("rows.csv"), content);
    let import = |slug: &str, options: &[&str]| {
        let mut command = tour.command(&["import", "rows.csv", "--key", "Key", "--type", slug]);
        command.args(options);
        command
    };
    write("Key,Title,Colour\nsale,Mug sale,red\n").unwrap();
    tour.run_prepared("import", &mut import("page", &[]));
    tour.run_prepared(
        "import",
        &mut import("shop", &["--create-type", "--dry-run"]),
    );

    let url = tour.server.url.as_str();
    for mut remote in [
        import("page", &["--url", url]),
        import("shop", &["--url", url, "--create-type", "--dry-run"]),
    ] {
        remote.env("FLUENTCMS_AGENT_KEY", &agent.connection.key);
        tour.run_prepared("import --url", &mut remote);
    }
    tour.note("command import --url", "reads FLUENTCMS_AGENT_KEY");
}

fn manage_keys(tour: &Tour) {
    let scopes = ["--types", "product", "--deny-fields", "product.stock"];
    let narrow = tour.agent("narrow", &scopes);
    narrow.call("get_my_access", json!({}));
    tour.run("call", &["get_my_access"]);
    tour.run("agent edit", &["narrow", "--max-items", "5"]);
    tour.run("agent rotate", &["narrow"]);
    tour.run("agent revoke", &["narrow"]);
    tour.run("agent list", &[]);
}

fn fail(tour: &Tour, agent: &TouringAgent) {
    agent.refused("get_entry", json!({}));
    let refusal = tour.server.refuses(400, "/api/v1/entries/page?limit=0");
    tour.note_result("failure of a route", &refusal.0);
    let refusal = Run::of(&mut tour.command(&["call", "get_entry", "--json"])).refused();
    tour.note_result("failure of a command", &refusal.0);
}

fn read_logs(tour: &Tour) {
    thread::sleep(PROPAGATION);
    for log in ["audit list", "audit calls", "audit model-calls"] {
        tour.run(log, &["--limit", "1000"]);
    }
    tour.run("audit verify", &[]);
    // `--help` does not list these two names.
    let period = ["--since", "2001-01-01", "--until", "2999-01-01"];
    tour.run("audit export", &period);
    tour.note("command audit export", "takes --since VALUE");
    tour.note("command audit export", "takes --until VALUE");

    let model_call = tour.stand_in.received();
    let model_call = model_call.iter().find(|call| call.path.starts_with("/v1"));
    assert_eq!(
        model_call.unwrap().headers["authorization"],
        "Bearer made-up"
    );
    tour.note("command serve", "reads FLUENTCMS_MODEL_KEY");

    eventually("every webhook is sent", || {
        let mut list = tour.command(&["webhook", "deliveries", "--json"]);
        let deliveries = Run::of(&mut list).done();
        let mut items = deliveries["items"].list().iter();
        items.all(|delivery| delivery["attempts"] != json!([]))
    });
    tour.run("webhook deliveries", &[]);
}

fn keep_the_site(tour: &Tour) {
    tour.run("typescript", &[]);
    tour.run("backup", &["site.zip"]);
    let elsewhere = ["site.zip", "--database", "sqlite://restored/site.db"];
    tour.run("restore", &elsewhere);
    tour.run_serve();
}
