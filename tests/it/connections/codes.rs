//! The consent page, and the code that it gives.

use super::{assert_logged, let_trust_lapse, names, refusals};
use crate::support::*;

fn consent_names_the_client_and_where_the_access_goes(site: &Site) {
    let person = site.visitor("author");
    let client = site.server().assistant("<b>Claude</b>, for the boss");
    let page = person.page(&client.request(&[]));
    assert!(
        page.contains("&lt;b&gt;Claude&lt;/b&gt; for the boss"),
        "{page}"
    );
    assert!(page.contains("assistant.example") && !page.contains("<b>"));

    let back = person.consent(&client.request(&[]), "decline", EVERY_POWER);
    let answer = ["error", "state", "iss", "code"].map(|name| parameter(&back, name));
    assert_eq!(
        json!(answer),
        json!(["access_denied", "a b&c", site.server().url, null])
    );
    client.code(&person, EVERY_POWER);
    assert_eq!(
        names(site),
        json!([]),
        "a code that is never used connects nothing"
    );
}

fn consent_comes_only_from_the_page_that_this_person_read(site: &Site) {
    let person = site.visitor("author");
    let request = site.server().assistant("Claude").request(&[]);
    let shown = attribute_after(&person.page(&request), r#"name="shown" value=""#);
    let form = [("action", "connect"), ("shown", &shown)];
    let forged = person
        .form(&request, &form)
        .header("Sec-Fetch-Site", "cross-site");
    assert_eq!(forged.send().unwrap().status(), 403);

    let is_asked_again = |visitor: &Visitor| {
        let page = visitor.post(&request, &form).text().unwrap();
        page.contains("Read it again") && !page.contains("code=")
    };
    assert!(is_asked_again(&site.visitor("reviewer")));
    assert!(!is_asked_again(&person));
    site.cli(&["connection", "allow", "--no-delete"]);
    assert!(is_asked_again(&person));
}

fn a_bad_request_gets_no_code_and_nobody_is_sent_on_unasked(site: &Site) {
    let person = site.visitor("author");
    let client = site.server().assistant("Claude");
    for (change, error) in [
        (("client_id", "unknown"), None),
        (("client_id", ""), None),
        (("redirect_uri", "https://other.example/callback"), None),
        (
            ("redirect_uri", "https://assistant.example/callback/more"),
            None,
        ),
        (("code_challenge", ""), Some("invalid_request")),
        (("code_challenge_method", "plain"), Some("invalid_request")),
        (
            ("response_type", "token"),
            Some("unsupported_response_type"),
        ),
        (
            ("resource", "https://other.example/mcp"),
            Some("invalid_target"),
        ),
    ] {
        let request = client.request(&[change]);
        for response in [
            person.get(&request),
            person.post(&request, &[("action", "connect")]),
        ] {
            assert_eq!(response.status(), 422, "{change:?}");
            let page = response.text().unwrap();
            assert!(!page.contains("http-equiv") && !page.contains("code="));
            let told = page.contains(r#"href="https:"#).then(|| {
                let back = format!("https:{}", attribute_after(&page, r#"href="https:"#));
                parameter(&back.parse().unwrap(), "error").unwrap()
            });
            assert_eq!(told.as_deref(), error, "{change:?}");
        }
    }
    let twice = format!("{}&redirect_uri={CALLBACK}", client.request(&[]));
    assert_eq!(person.get(&twice).status(), 422);
    assert_logged(
        site,
        &[
            "not registered",
            "redirect_uri",
            "code_challenge",
            "resource",
        ],
    );
}

fn a_code_works_only_with_its_client_verifier_and_redirect(site: &Site) {
    let server = site.server();
    let client = server.assistant("Claude");
    let other = server.assistant("Other");
    let code = client.code(&site.visitor("author"), EVERY_POWER);
    let wrong_verifier = VERIFIER.replace('d', "e");
    for (change, error) in [
        (("code", "wrong"), "invalid_grant"),
        (("client_id", &other.client_id), "invalid_grant"),
        (("code_verifier", &wrong_verifier), "invalid_grant"),
        (("code_verifier", ""), "invalid_request"),
        (
            ("redirect_uri", "https://other.example/callback"),
            "invalid_grant",
        ),
        (("resource", "https://other.example/mcp"), "invalid_target"),
    ] {
        for _ in 0..2 {
            assert_eq!(client.exchange(&code, &[change]).unwrap_err(), error);
        }
    }
    assert_eq!(
        refusals(site).len(),
        6,
        "each once, however often it is tried"
    );
    assert_eq!(server.connect(&code).status(), 401);

    let resource = format!("{}/mcp", server.url);
    let tokens = client.exchange(&code, &[("resource", &resource)]).unwrap();
    assert_eq!(
        tokens.0.pick(&["token_type", "expires_in", "scope"]),
        json!(["Bearer", 3600, "read propose delete schema"])
    );
    assert_eq!(server.connect(tokens.access()).status(), 200);
}

fn a_code_that_comes_again_takes_its_tokens_with_it(site: &Site) {
    let client = site.server().assistant("Claude");
    let code = client.code(&site.visitor("author"), EVERY_POWER);
    let tokens = client.exchange(&code, &[]).unwrap();
    let agent = site.server().connect(tokens.access());

    let guess = VERIFIER.replace('d', "e");
    client
        .exchange(&code, &[("code_verifier", &guess)])
        .unwrap_err();
    assert_eq!(
        agent.status(),
        200,
        "seeing a code is not enough to spoil it"
    );

    assert_eq!(client.exchange(&code, &[]).unwrap_err(), "invalid_grant");
    let_trust_lapse();
    assert_eq!(agent.status(), 401);
    assert_eq!(
        client.refresh(tokens.refresh()).unwrap_err(),
        "invalid_grant"
    );
    assert_eq!(names(site), json!([]));
    assert_logged(site, &["code was used already"]);
}

fn a_code_is_spent_once_across_servers(site: &Site) {
    let servers = [site.server(), &site.another_server()];
    let client = servers[0].assistant("Claude");
    let code = client.code(&site.visitor("author").at(servers[1]), EVERY_POWER);
    let answers = race(6, |turn| {
        let there = servers[turn % 2].assistant_as(&client.client_id, CALLBACK);
        there.exchange(&code, &[]).is_ok()
    });
    assert_eq!(answers.iter().filter(|is_given| **is_given).count(), 1);
}

fn a_code_expires_and_goes_with_its_connection_or_its_person(site: &Site) {
    let person = site.visitor("author");
    let client = site.server().assistant("Claude");
    let code = client.code(&person, EVERY_POWER);
    site.tamper("UPDATE oauth_codes SET expires_at = expires_at - 300000000");
    assert_eq!(client.exchange(&code, &[]).unwrap_err(), "invalid_grant");

    let code = client.code(&person, EVERY_POWER);
    client.connect(&person);
    site.cli(&["connection", "revoke", "Claude, for author@example.com"]);
    assert_eq!(client.exchange(&code, &[]).unwrap_err(), "invalid_grant");

    let code = client.code(&person, EVERY_POWER);
    for command in ["disable", "enable"] {
        site.cli(&["user", command, "author@example.com"]);
        assert_eq!(client.exchange(&code, &[]).unwrap_err(), "invalid_grant");
    }
    assert_logged(site, &["code has expired", "withdrawn"]);
}

on_both_databases!(
    consent_names_the_client_and_where_the_access_goes,
    consent_comes_only_from_the_page_that_this_person_read,
    a_bad_request_gets_no_code_and_nobody_is_sent_on_unasked,
    a_code_works_only_with_its_client_verifier_and_redirect,
    a_code_that_comes_again_takes_its_tokens_with_it,
    a_code_is_spent_once_across_servers,
    a_code_expires_and_goes_with_its_connection_or_its_person,
);
