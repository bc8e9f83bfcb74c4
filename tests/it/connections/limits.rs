//! What a connection may do, who may make one, and who may end it.

use super::{let_trust_lapse, names};
use crate::support::*;

fn scopes(agent: &Agent) -> Value {
    let_trust_lapse();
    agent.call("get_my_access", json!({}))["scopes"].take()
}

fn a_person_narrows_what_the_client_asks_for(site: &Site) {
    site.seed_pages();
    let person = site.visitor("author");
    let ticked = [
        ("propose", "on"),
        ("type.product", "on"),
        ("denied", "product.stock"),
    ];
    let tokens = site
        .server()
        .assistant("Claude")
        .connect_with(&person, &ticked);
    assert_eq!(tokens.0["scope"], "read propose");
    let agent = site.server().connect(tokens.access());
    let mug = agent.call("get_entry", json!({"type": "product", "key": "mug"}));
    assert_eq!(mug["entry"]["values"]["stock"], Value::Null);
    let set = agent.open();
    set.update("product", "mug", 1, json!({"title": "Cup"}));
    for (tool, arguments) in [
        (
            "create_entry",
            json!({"type": "page", "key": "a", "values": {}}),
        ),
        (
            "delete_entry",
            json!({"type": "product", "key": "mug", "base_version": 1}),
        ),
    ] {
        set.refused(tool, arguments).is("agent_scope_denied");
    }

    // Nor can the form give more than the client asked for.
    let reader = site.server().assistant("Reader");
    let request = reader.request(&[("scope", "read offline_access")]);
    assert!(!person.page(&request).contains(r#"name="propose""#));
    let back = person.consent(&request, "connect", EVERY_POWER);
    let tokens = reader.exchange(&parameter(&back, "code").unwrap(), &[]);
    assert_eq!(tokens.unwrap().0["scope"], "read");
}

fn connecting_again_with_other_scopes_widens_no_earlier_token(site: &Site) {
    let person = site.visitor("author");
    let client = site.server().assistant("Claude");
    let narrow = client.connect_with(&person, &[]);
    let page = person.page(&client.request(&[]));
    assert!(
        page.contains(r#"name="propose" value="on">"#),
        "it starts unticked: {page}"
    );
    let wide = client.connect(&person);
    assert_eq!(site.server().connect(narrow.access()).status(), 401);
    assert_eq!(
        client.refresh(narrow.refresh()).unwrap_err(),
        "invalid_grant"
    );
    assert_eq!(
        scopes(&site.server().connect(wide.access()))["read_only"],
        false
    );
    assert_eq!(names(site), json!(["Claude, for author@example.com"]));
}

fn an_admin_sets_the_most_and_none_gets_more_than_was_agreed(site: &Site) {
    site.seed_pages();
    let person = site.visitor("author");
    let earlier = site.connected("Earlier", &person);
    let slow = site.server().assistant("Slow");
    let code = slow.code(&person, EVERY_POWER);
    site.cli(&[
        "connection",
        "allow",
        "--types",
        "product",
        "--no-schema",
        "--max-items",
        "3",
    ]);
    let late = site
        .server()
        .connect(slow.exchange(&code, &[]).unwrap().access());
    let later = site.connected("Later", &person);
    for agent in [&earlier, &late, &later] {
        assert_eq!(
            scopes(agent).pick(&["types", "no_schema"]),
            json!([["product"], true])
        );
    }

    site.cli(&[
        "connection",
        "allow",
        "--types",
        "",
        "--no-schema=false",
        "--max-items",
        "9",
    ]);
    let held = |agent| scopes(agent).pick(&["types", "no_schema", "no_delete"]);
    assert_eq!(held(&earlier), json!([null, false, false]));
    assert_eq!(held(&later), json!([["product"], true, false]));
    assert_eq!(
        later.call("get_my_access", json!({}))["caps"]["max_items"],
        9
    );
    site.cli(&["connection", "allow", "--types", "page"]);
    assert_eq!(scopes(&later)["types"], json!([]));

    let name = "Earlier, for author@example.com";
    for command in [
        &["agent", "edit", name, "--types", ""][..],
        &["agent", "rotate", name],
    ] {
        site.run(command).refused().says("is a connection");
    }
}

fn rename_stock(site: &Site) {
    let mut definition = product();
    let fields = definition["fields"].as_array_mut().unwrap();
    for field in fields.iter_mut().filter(|field| field["name"] == "stock") {
        field["name"] = "on_hand".into();
        field["renamed_from"] = "stock".into();
    }
    site.seed(|set| set.revise_type("product", 1, definition));
}

fn a_field_that_is_hidden_from_all_stays_so_through_a_rename(site: &Site) {
    site.seed_shop();
    site.cli(&["connection", "allow", "--deny-fields", "product.stock"]);
    rename_stock(site);
    let agent = site.connected("Claude", &site.visitor("author"));
    assert_eq!(scopes(&agent)["deny_fields"], json!(["product.on_hand"]));
}

/// The consent form as it stands, sent untouched.
fn untouched(person: &Visitor, client: &Assistant) -> Vec<(String, String)> {
    let page = person.page(&client.request(&[]));
    let mut sent = vec![(
        "denied".to_owned(),
        attribute_after(&page, r#"name="denied" value=""#),
    )];
    for input in page
        .split("<input ")
        .filter(|it| it.contains(r#"value="on" checked"#))
    {
        sent.push((attribute_after(input, r#"name=""#), "on".to_owned()));
    }
    sent
}

fn connecting_again_untouched_widens_nothing_and_signs_nobody_out(site: &Site) {
    site.seed_shop();
    site.seed(|set| set.create_type("category", category()));
    let person = site.visitor("author");
    let client = site.server().assistant("Claude");
    let again = |client: &Assistant| {
        let sent = untouched(&person, client);
        let sent: Vec<(&str, &str)> = sent
            .iter()
            .map(|(name, value)| (&**name, &**value))
            .collect();
        scopes(
            &site
                .server()
                .connect(client.connect_with(&person, &sent).access()),
        )
    };
    let ticked = [
        ("propose", "on"),
        ("type.category", "on"),
        ("denied", "product.stock"),
    ];
    let first = site
        .server()
        .connect(client.connect_with(&person, &ticked).access());

    rename_stock(site);
    site.seed(|set| {
        set.call(
            "delete_content_type",
            json!({"slug": "category", "base_version": 1}),
        )
    });
    site.cli(&["connection", "allow", "--types", "product,category"]);
    let agreed = scopes(&first);
    assert_eq!(
        agreed.pick(&["types", "deny_fields", "no_delete"]),
        json!([["category"], ["product.on_hand"], true])
    );
    assert_eq!(again(&client), agreed);
    assert_eq!(first.status(), 200);

    site.cli(&["connection", "revoke", "Claude, for author@example.com"]);
    let registered_anew = site.server().assistant("Claude");
    assert_eq!(again(&registered_anew), agreed);

    site.cli(&["connection", "allow", "--types", "product"]);
    let request = registered_anew.request(&[]);
    let shown = attribute_after(&person.page(&request), r#"name="shown" value=""#);
    let form = [
        ("action", "connect"),
        ("shown", &shown),
        ("type.category", "on"),
    ];
    assert!(
        person
            .post(&request, &form)
            .text()
            .unwrap()
            .contains("Tick others")
    );
}

fn an_admin_sets_who_may_connect(site: &Site) {
    let author = site.visitor("author");
    let reviewer = site.visitor("reviewer");
    let of_author = site.connected("Claude", &author);
    let of_reviewer = site.connected("Claude", &reviewer);
    let request = site.server().assistant("Next").request(&[]);

    site.cli(&["connection", "allow", "--who", "reviewers"]);
    assert_eq!([of_author.status(), of_reviewer.status()], [401, 200]);
    assert_eq!(author.get(&request).status(), 403);
    assert!(author.page("/connections").contains("You may not connect"));

    site.cli(&["connection", "allow", "--also", "Author@example.com"]);
    assert_eq!(author.get(&request).status(), 200);
    assert_eq!(of_author.status(), 401, "what has ended stays so");
    site.run(&["connection", "allow", "--also", "nobody@example.com"])
        .refused()
        .is("person_not_found");

    site.cli(&["user", "edit", "reviewer@example.com", "--role", "author"]);
    let_trust_lapse();
    assert_eq!(of_reviewer.status(), 401);
    let form = [("action", "rules"), ("who", "everyone")];
    assert_eq!(author.post("/connections", &form).status(), 403);
}

fn people_see_and_revoke_their_own_and_an_admin_anybodys(site: &Site) {
    let [author, reviewer, admin] = ["author", "reviewer", "admin"].map(|role| site.visitor(role));
    let agents = [&author, &reviewer].map(|person| site.connected("Claude", person));
    let listed = site.cli(&["connection", "list"])["items"].take();
    let sees = |person: &Visitor| {
        let page = person.page("/connections");
        [0, 1].map(|index| page.contains(listed[index]["name"].text()))
    };
    assert_eq!(
        [&author, &reviewer, &admin].map(sees),
        [[true, false], [false, true], [true, true]]
    );
    let revoke = |person: &Visitor, id: &Value| {
        let form = [("action", "revoke"), ("about", id.text())];
        person.post("/connections", &form).status()
    };
    assert_eq!(revoke(&reviewer, &listed[0]["id"]), 404);
    let keyed = site.cli(&["agent", "add", "writer"]);
    assert_eq!(revoke(&admin, &keyed["agent"]["id"]), 404);
    for _ in 0..2 {
        assert_eq!(revoke(&author, &listed[0]["id"]), 303);
    }
    assert_eq!(revoke(&admin, &listed[1]["id"]), 303);
    assert_eq!(agents.map(|agent| agent.status()), [401, 401]);
    assert_eq!(site.security_events("connection.ended"), 2);
}

on_both_databases!(
    a_person_narrows_what_the_client_asks_for,
    connecting_again_with_other_scopes_widens_no_earlier_token,
    an_admin_sets_the_most_and_none_gets_more_than_was_agreed,
    a_field_that_is_hidden_from_all_stays_so_through_a_rename,
    connecting_again_untouched_widens_nothing_and_signs_nobody_out,
    an_admin_sets_who_may_connect,
    people_see_and_revoke_their_own_and_an_admin_anybodys,
);
