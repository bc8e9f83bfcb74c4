//! How clients find the server and say who they are, as real ones do it.

use std::sync::{Arc, OnceLock};

use super::assert_logged;
use crate::support::*;

fn a_client_finds_its_way_from_the_address_alone(site: &Site) {
    let server = site.server();
    let url = &server.url;
    for (path, key) in [("/mcp", None), ("/mcp/", None), ("/mcp", Some("wrong"))] {
        let mut request = http_client().post(format!("{url}{path}"));
        if let Some(key) = key {
            request = request.bearer_auth(key);
        }
        let response = request.send().unwrap();
        assert_eq!(response.status(), 401);
        let challenge = response.headers()["www-authenticate"].to_str().unwrap();
        let metadata = attribute_after(challenge, r#"resource_metadata=""#);
        assert_eq!(
            metadata,
            format!("{url}/.well-known/oauth-protected-resource/mcp")
        );
        assert_eq!(challenge.contains("invalid_token"), key.is_some());
    }
    for path in ["", "/mcp"] {
        let (_, resource) = server.get(&format!("/.well-known/oauth-protected-resource{path}"));
        assert_eq!(
            resource.pick(&["resource", "authorization_servers"]),
            json!([format!("{url}/mcp"), [url]])
        );
    }
    let origin = [("Origin", "https://inspector.example")];
    let response = server.request_with("/.well-known/oauth-authorization-server", &origin);
    assert_eq!(response.headers()["access-control-allow-origin"], "*");
    let metadata: Value = response.json().unwrap();
    assert_eq!(metadata["issuer"], **url);
    assert_eq!(
        metadata["code_challenge_methods_supported"],
        json!(["S256"])
    );
    for name in ["token", "registration", "revocation"] {
        let endpoint = metadata[format!("{name}_endpoint")].text();
        let answer = http_client().post(endpoint).send().unwrap();
        assert_eq!(answer.status(), 400, "{name}");
        assert!(answer.json::<Value>().unwrap()["error"].is_string());
    }
    assert_logged(site, &["grant_type", "Client metadata", "with the token"]);
}

/// A server that may fetch from the host of a client's document, which is served with `headers`.
fn described(
    site: &Site,
    document: Value,
    headers: Vec<(&'static str, String)>,
) -> (Server, StandIn, String) {
    let address = Arc::new(OnceLock::<String>::new());
    let id = address.clone();
    let host = StandIn::start(move |request, _| match request.path.as_str() {
        "/moved.json" => Answer {
            headers: vec![("location", "/client.json".to_owned())],
            ..Answer::new(302, json!({}))
        },
        "/large.json" => Answer::new(200, json!({"padding": "x".repeat(20_000)})),
        _ => Answer {
            headers: headers.clone(),
            ..Answer::new(
                200,
                merged(json!({"client_id": id.get()}), document.clone()),
            )
        },
    });
    let id = address.get_or_init(|| format!("{}/client.json", host.url));
    let opened = host.url.trim_start_matches("http://");
    let server = Server::start(&mut site.command(&["serve", "--allow-private-fetch", opened]));
    (server, host, id.clone())
}

fn claude_code_takes_any_port_on_either_loopback_name(site: &Site) {
    let document = json!({
        "client_name": "Claude Code",
        "redirect_uris": ["http://localhost/callback", "http://127.0.0.1/callback"],
        "grant_types": ["authorization_code", "refresh_token"],
        "token_endpoint_auth_method": "none",
    });
    let caching = vec![("cache-control", "public, max-age=300".to_owned())];
    let (server, host, id) = described(site, document, caching);
    let person = site.visitor("author").at(&server);
    for redirect in [
        "http://localhost:51234/callback",
        "http://127.0.0.1:3118/callback",
    ] {
        let client = server.assistant_as(&id, redirect);
        let page = person.page(&client.request(&[]));
        assert!(page.contains("a program on this computer"), "{page}");
        let back = person.consent(&client.request(&[]), "connect", EVERY_POWER);
        assert!(back.as_str().starts_with(redirect), "{back}");
        let tokens = client.exchange(&parameter(&back, "code").unwrap(), &[]);
        assert_eq!(server.connect(tokens.unwrap().access()).status(), 200);
    }
    assert_eq!(
        host.received().len(),
        1,
        "the document is kept for its max-age"
    );
    assert_eq!(
        super::names(site),
        json!(["Claude Code, for author@example.com"])
    );
}

fn chatgpt_prefers_a_signed_assertion_and_also_lists_none(site: &Site) {
    let document = json!({
        "client_name": "ChatGPT",
        "redirect_uris": [CALLBACK],
        "token_endpoint_auth_method": "private_key_jwt",
        "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"],
        "token_endpoint_auth_signing_alg": "RS256",
        "jwks_uri": "https://assistant.example/jwks.json",
    });
    let (server, host, id) = described(site, document, Vec::new());
    let person = site.visitor("author").at(&server);
    let client = server.assistant_as(&id, CALLBACK);
    let assertion = [
        (
            "client_assertion_type",
            "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
        ),
        ("client_assertion", "a.b.c"),
    ];
    for extra in [&assertion[..], &[]] {
        let tokens = client.exchange(&client.code(&person, EVERY_POWER), extra);
        client.refresh(tokens.unwrap().refresh()).unwrap();
    }
    assert_eq!(host.received().len(), 4, "with no max-age it is not kept");
}

fn a_document_is_fetched_only_where_allowed_and_speaks_only_for_itself(site: &Site) {
    let document = json!({"client_name": "App", "redirect_uris": [CALLBACK]});
    let (opened, host, id) = described(site, document, Vec::new());
    let person = site.visitor("author");
    let request = |id: &str| opened.assistant_as(id, CALLBACK).request(&[]);

    let page = person.get(&request(&id)).text().unwrap();
    assert!(page.contains("is a private address"), "{page}");
    assert_eq!(Visitor::stranger(&opened).get(&request(&id)).status(), 303);
    assert!(host.received().is_empty());

    for (name, cause) in [
        ("other.json", "own address"),
        ("moved.json", "302"),
        ("large.json", "over 16384 bytes"),
    ] {
        let response = person
            .at(&opened)
            .get(&request(&format!("{}/{name}", host.url)));
        assert_eq!(response.status(), 422);
        let page = response.text().unwrap();
        assert!(page.contains(cause) && !page.contains(CALLBACK), "{page}");
    }
    assert_eq!(host.received().len(), 3);
    assert_logged(site, &["own address", "could not be fetched"]);
}

fn cursor_and_vs_code_register_more_than_we_offer(site: &Site) {
    let server = site.server();
    let person = site.visitor("author");
    let cursor = json!({
        "client_name": "Cursor",
        "redirect_uris": [
            "cursor://anysphere.cursor-mcp/oauth/callback",
            "https://www.cursor.com/agents/mcp/oauth/callback",
            "http://localhost:8787/callback",
        ],
        "token_endpoint_auth_method": "none",
    });
    let vs_code = json!({
        "client_name": "Visual Studio Code",
        "client_uri": null,
        "redirect_uris": ["https://vscode.dev/redirect", "http://127.0.0.1:33418/"],
        "grant_types":
            ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:device_code"],
        "application_type": "native",
    });
    for metadata in [cursor, vs_code] {
        let response = server.register(&metadata);
        assert_eq!(response.status(), 201);
        let registered: Value = response.json().unwrap();
        assert_eq!(
            registered.pick(&["redirect_uris", "grant_types", "client_secret"]),
            json!([
                metadata["redirect_uris"],
                ["authorization_code", "refresh_token"],
                null
            ])
        );
        for redirect in metadata["redirect_uris"].list() {
            let client = server.assistant_as(registered["client_id"].text(), redirect.text());
            assert_eq!(
                server.connect(client.connect(&person).access()).status(),
                200
            );
            let device = [("grant_type", "urn:ietf:params:oauth:grant-type:device_code")];
            assert_eq!(
                client.post("token", &device).unwrap_err(),
                "unsupported_grant_type"
            );
        }
    }
}

/// A browser repeats the form's POST at the target of a 307, which claude.ai refuses.
fn no_step_answers_with_a_307_and_consent_goes_on_by_a_page(site: &Site) {
    let server = site.server();
    site.visitor("author");
    let request = server.assistant("Claude").request(&[]);
    let stranger = Visitor::stranger(server);
    assert_eq!(
        stranger.post(&request, &[("action", "connect")]).status(),
        303
    );
    let asked = stranger.get(&request);
    assert_eq!(asked.status(), 303);
    let sign_in = asked.headers()["location"].to_str().unwrap();
    let credentials = [("email", "author@example.com"), ("password", PASSWORD)];
    let signed_in = stranger.post(sign_in, &credentials);
    assert_eq!(signed_in.status(), 303);
    assert_eq!(signed_in.headers()["location"], *request);

    let person = Visitor::signed_in(server, "author@example.com");
    let back = person.consent(&request, "connect", &[]);
    assert_eq!(parameter(&back, "state").unwrap(), "a b&c");
    assert_eq!(parameter(&back, "iss").unwrap(), server.url);
}

fn a_client_that_asks_for_a_secret_must_show_it(site: &Site) {
    let server = site.server();
    let metadata =
        json!({"redirect_uris": [CALLBACK], "token_endpoint_auth_method": "client_secret_basic"});
    let registered: Value = server.register(&metadata).json().unwrap();
    let secret = registered["client_secret"].text();
    let client = server.assistant_as(registered["client_id"].text(), CALLBACK);
    let code = client.code(&site.visitor("author"), &[]);
    for wrong in ["", "wrong"] {
        let refused = client.exchange(&code, &[("client_secret", wrong)]);
        assert_eq!(refused.unwrap_err(), "invalid_client");
    }
    assert_logged(site, &["secret is wrong"]);
    let tokens = client
        .exchange(&code, &[("client_secret", secret)])
        .unwrap();
    let by_header = http_client()
        .post(format!("{}/oauth/token", server.url))
        .basic_auth(&client.client_id, Some(secret))
        .body(format!(
            "grant_type=refresh_token&refresh_token={}",
            tokens.refresh()
        ));
    assert_eq!(by_header.send().unwrap().status(), 200);
    assert_eq!(
        super::names(site),
        json!(["assistant.example, for author@example.com"])
    );
}

fn registrations_are_capped_and_expire_when_unused(site: &Site) {
    let server = site.server();
    let person = site.visitor("author");
    let used = server.assistant("Used");
    let tokens = used.connect(&person);
    let pushed_out = server.assistant("Pushed out");
    let is_known = |client: &Assistant| person.get(&client.request(&[])).status() == 200;
    assert!(is_known(&pushed_out));

    site.tamper("UPDATE oauth_clients SET created_at = 0");
    site.tamper(
        "WITH RECURSIVE counted(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < 999)
         INSERT INTO oauth_clients (site_id, id, metadata, is_used, expires_at, created_at)
         SELECT 1, 'unused ' || n, '{}', FALSE, 9000000000000000, n FROM counted",
    );
    let expiring = server.assistant("Expiring");
    assert!(is_known(&used) && is_known(&expiring) && !is_known(&pushed_out));

    // A day and an hour pass.
    site.tamper("UPDATE oauth_clients SET expires_at = expires_at - 90000000000");
    assert!(is_known(&used) && !is_known(&expiring));
    assert_eq!(expiring.refresh("any").unwrap_err(), "invalid_client");
    used.refresh(tokens.refresh()).unwrap();

    site.tamper("UPDATE oauth_clients SET created_at = 9000000000000000 WHERE id LIKE 'unused 1%'");
    let metadata = json!({"redirect_uris": [CALLBACK]});
    let refused = server.register(&metadata);
    assert_eq!(refused.status(), 429);
    assert_eq!(refused.headers()["retry-after"], "60");
    let large = merged(metadata, json!({"client_name": "x".repeat(17_000)}));
    assert_eq!(server.register(&large).status(), 413);
}

fn a_strangers_refusal_leaves_an_empty_site_empty(database: &Database) {
    let server = Server::start(&mut database.command(&["serve"]));
    assert_eq!(
        server.assistant("App").refresh("wrong").unwrap_err(),
        "invalid_grant"
    );
    assert_eq!(database.cli(&["audit", "list"])["items"], json!([]));
}

on_both_databases!(
    a_client_finds_its_way_from_the_address_alone,
    claude_code_takes_any_port_on_either_loopback_name,
    chatgpt_prefers_a_signed_assertion_and_also_lists_none,
    a_document_is_fetched_only_where_allowed_and_speaks_only_for_itself,
    cursor_and_vs_code_register_more_than_we_offer,
    no_step_answers_with_a_307_and_consent_goes_on_by_a_page,
    a_client_that_asks_for_a_secret_must_show_it,
    registrations_are_capped_and_expire_when_unused,
    a_strangers_refusal_leaves_an_empty_site_empty,
);
