//! A page with its product over GraphQL, beside the same over REST.

use crate::catalogue::Catalogue;
use crate::load::Load;
use crate::reads::rates;
use crate::report;
use crate::support::*;

const FIELDS: &str = "_type _key _version _provenance { aiInvolved humanReviewed publishedAt }";

/// Selects all that REST gives. `key` is a literal or a variable.
fn selection(key: &str) -> String {
    format!(
        "{{ page(key: {key}) {{ {FIELDS} title body section date rank tags \
         product {{ {FIELDS} title price stock }} }} }}"
    )
}

fn with_variable(number: usize) -> String {
    let query = format!("query($key: String!) {}", selection("$key"));
    json!({"query": query, "variables": {"key": format!("page-{number}")}}).to_string()
}

fn with_literal(number: usize) -> String {
    json!({"query": selection(&format!("\"page-{number}\""))}).to_string()
}

pub fn measure([small, _]: &[Catalogue; 2]) {
    let posting = |body: fn(usize) -> String| Load::new(small.pages, body).for_graphql().gzipped();
    let rest = Load::new(small.pages, |number| {
        format!("/api/v1/entries/page/page-{number}")
    })
    .gzipped();
    let variables = posting(with_variable);
    let literals = posting(with_literal);
    for (name, options) in [("warm", &[][..]), ("with no cache", &["--cache-mb", "0"])] {
        let server = Server::start(small.site.command(&["serve"]).args(options));
        assert_same_page(&server);
        let warmed = |load: &Load| {
            load.rate(&server.url);
            load.rate(&server.url)
        };
        let [rest, variables, literals] =
            rates([&|| warmed(&rest), &|| warmed(&variables), &|| {
                warmed(&literals)
            }]);
        let beside = Some(("REST", rest));
        report(
            &format!("GraphQL: a page with its product, {name}"),
            variables,
            "/s",
            beside,
        );
        report("  with its key in the query's text", literals, "/s", beside);
    }
}

/// An error is a 200 too, which `wrk` would count.
fn assert_same_page(server: &Server) {
    let rest = &server.delivered("page", "page-7")["values"];
    for body in [with_variable(7), with_literal(7)] {
        let request = http_client().post(format!("{}/graphql", server.url));
        let reply = request
            .header("Content-Type", "application/json")
            .body(body)
            .send();
        let page = reply.unwrap().json::<Value>().unwrap()["data"]["page"].take();
        assert_eq!(page["body"], rest["body"]);
        assert_eq!(page["product"]["price"], rest["product"]["values"]["price"]);
    }
}
