use serde_json::{Value, json};

use super::*;

const SITE: Issuer = Issuer("https://cms.example.com");
// The example of RFC 7636, appendix B.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

fn registering(metadata: Value) -> Result<Client, Reason> {
    let client = Client::registering("id".to_owned(), metadata.to_string().as_bytes());
    client.map_err(|refusal| refusal.reason)
}

fn parameters(text: &str) -> Parameters {
    Parameters::parse(text.as_bytes())
}

#[test]
fn a_redirect_must_be_the_clients_own_but_for_a_port_on_loopback() {
    let own = [
        "https://app.example/back",
        "http://localhost/back",
        "http://127.0.0.1:3000",
        "http://[::1]/back",
        "app://editor/back",
    ];
    let client = registering(json!({"redirect_uris": own})).unwrap();
    for (asked, host) in [
        ("https://app.example/back", Some("app.example")),
        ("http://localhost:49152/back", Some("localhost")),
        ("http://127.0.0.1:49152/", Some("127.0.0.1")),
        ("http://[::1]:1/back", Some("[::1]")),
        ("app://editor/back", Some("app://")),
        ("https://app.example/back/", None),
        ("https://app.example/back?more", None),
        ("https://app.example:8443/back", None),
        ("https://app.example.other.example/back", None),
        ("http://localhost:49152/other", None),
        ("http://localhost:49152/back?more", None),
        ("http://localhost:49152/back#part", None),
        ("https://localhost:49152/back", None),
        ("http://localhost.other.example/back", None),
        ("http://localhost:80@other.example/back", None),
        ("http://name@localhost/back", None),
        ("app://editor:1/back", None),
    ] {
        let found = client.redirect(Some(asked)).map(|it| it.host());
        assert_eq!(found.as_deref(), host, "{asked}");
    }
    assert!(client.redirect(None).is_none());
    let single = registering(json!({"redirect_uris": [own[0]]})).unwrap();
    assert_eq!(single.redirect(None).unwrap().as_str(), own[0]);
}

#[test]
fn a_redirect_that_could_leak_or_run_is_never_registered() {
    for uri in [
        "http://app.example/back",
        "javascript:alert(1)",
        " JavaScript:alert(1)",
        "data:text/html,x",
        "file:///back",
        "https://app.example/back#part",
        "/back",
    ] {
        let alone = registering(json!({"redirect_uris": [uri]}));
        assert_eq!(alone.unwrap_err(), Reason::InvalidRedirectUri, "{uri}");
        let beside = registering(json!({"redirect_uris": [uri, "https://app.example/ok"]}));
        let answer = beside.unwrap().registered(0, None);
        assert_eq!(answer["redirect_uris"], json!(["https://app.example/ok"]));
    }
}

#[test]
fn a_document_names_itself_and_can_do_without_authenticating() {
    let id = "https://app.example/client.json";
    for (patch, is_fit) in [
        (json!({}), true),
        (json!({"client_id": "https://app.example/other"}), false),
        (json!({"client_name": null}), false),
        (json!({"redirect_uris": "https://app.example/back"}), false),
        (json!({"grant_types": ["client_credentials"]}), false),
        (
            json!({"token_endpoint_auth_method": "private_key_jwt"}),
            false,
        ),
        (
            json!({
                "token_endpoint_auth_method": "private_key_jwt",
                "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"],
            }),
            true,
        ),
    ] {
        let mut document = json!({
            "client_id": id, "client_name": "App", "redirect_uris": ["https://app.example/back"],
        });
        for (name, value) in patch.as_object().unwrap() {
            document[name] = value.clone();
        }
        let client = Client::from_document(id, document.to_string().as_bytes());
        assert_eq!(client.is_ok(), is_fit, "{patch}");
    }
}

#[test]
fn only_a_plain_secure_address_is_fetched() {
    assert_eq!(document_url("7d3b-made-up"), Ok(None));
    assert!(
        document_url("https://app.example/c.json")
            .unwrap()
            .is_some()
    );
    for id in [
        "http://app.example/c.json",
        "https://app.example",
        "https://app.example/a/../c.json",
        "https://name@app.example/c.json",
        "https://app.example/c.json#part",
        "file:///c.json",
    ] {
        assert!(document_url(id).is_err(), "{id}");
    }
}

#[test]
fn a_request_needs_a_challenge_that_only_its_verifier_meets() {
    let request = |rest: &str| {
        let query = parameters(&format!("response_type=code&{rest}"));
        AuthorizationRequest::of(&query, SITE)
    };
    let good = format!("code_challenge={CHALLENGE}&code_challenge_method=S256");
    let challenge = request(&good).unwrap().challenge;
    assert!(challenge.is_met_by(VERIFIER));
    assert!(!challenge.is_met_by(CHALLENGE));
    for rest in [
        String::new(),
        format!("code_challenge={CHALLENGE}"),
        format!("code_challenge={CHALLENGE}&code_challenge_method=plain"),
        "code_challenge=short&code_challenge_method=S256".to_owned(),
        format!("{good}&{good}"),
    ] {
        assert_eq!(request(&rest).unwrap_err().reason, Reason::InvalidRequest);
    }
}

#[test]
fn a_resource_is_this_site_in_any_spelling() {
    let local = Issuer("http://127.0.0.1:8420");
    for (issuer, resource, is_ours) in [
        (SITE, "https://cms.example.com/mcp", true),
        (SITE, "HTTPS://CMS.example.com:443/mcp/", true),
        (SITE, "https://cms.example.com", true),
        (SITE, "https://cms.example.com/api", false),
        (SITE, "http://cms.example.com/mcp", false),
        (SITE, "https://localhost/mcp", false),
        (SITE, "cms.example.com", false),
        (local, "http://localhost:8420/mcp", true),
        (local, "http://localhost:8421/mcp", false),
    ] {
        let checked = issuer.check_resources(&parameters(&format!("resource={resource}")));
        assert_eq!(checked.is_ok(), is_ours, "{resource}");
    }
    let resource = |issuer: Issuer, host| issuer.resource_metadata(host)["resource"].take();
    assert_eq!(
        resource(local, "localhost:8420"),
        "http://localhost:8420/mcp"
    );
    assert_eq!(
        resource(local, "other.example"),
        "http://127.0.0.1:8420/mcp"
    );
    assert_eq!(resource(SITE, "localhost"), "https://cms.example.com/mcp");
}

#[test]
fn scopes_that_are_not_ours_are_passed_over() {
    for (asked, given) in [
        (None, "read propose delete schema"),
        (Some("openid offline_access"), "read propose delete schema"),
        (Some("read offline_access"), "read"),
        (Some("delete"), "read propose delete"),
    ] {
        assert_eq!(Scopes::asked(asked).to_string(), given);
    }
}

#[test]
fn the_way_back_keeps_its_query_and_adds_the_state_and_the_issuer() {
    let client = registering(json!({"redirect_uris": ["https://app.example/back?a=b"]})).unwrap();
    let callback = Callback::of(&parameters("state=x%26y"), &client, SITE).unwrap();
    assert_eq!(
        callback.with_code("c").as_str(),
        "https://app.example/back?a=b&code=c&state=x%26y&iss=https%3A%2F%2Fcms.example.com"
    );
}

#[test]
fn a_client_names_itself_in_one_of_three_ways() {
    let id_of =
        |form: &str, basic| Credentials::of(&parameters(form), basic).map(|it| it.client_id);
    assert_eq!(id_of("client_id=a", None).unwrap(), "a");
    assert_eq!(id_of("", Some(("a%3Ab", ""))).unwrap(), "a:b");
    assert_eq!(
        id_of("client_assertion=x.eyJzdWIiOiJhIn0.y", None).unwrap(),
        "a"
    );
    assert!(id_of("client_id=a", Some(("b", ""))).is_err());
    assert!(id_of("", None).is_err());
}
