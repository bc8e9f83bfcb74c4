//! What browsers and caches need of the public routes.

use reqwest::Method;
use reqwest::blocking::Response;

use crate::support::*;

/// One address of each route that any page may read.
const PUBLIC: [&str; 9] = [
    "/api/v1/entries/product/mug",
    "/api/v1/entries/product",
    "/api/v1/changes?since=0",
    "/api/v1/search?q=mug",
    "/api/v1/schema",
    "/api/v1/openapi.json",
    "/content/product/mug.md",
    "/llms.txt",
    "/media/mug.png",
];
/// Only a header names it; every request goes to the test's own server.
const ORIGIN: (&str, &str) = ("Origin", "https://shop.example");

fn seed(site: &Site) {
    site.seed_shop();
    site.seed(|set| set.call("upload_media", upload("mug.png", &png(8, 4))));
}

fn send(server: &Server, method: Method, path: &str, headers: &[(&str, &str)]) -> Response {
    let mut request = http_client().request(method, format!("{}{path}", server.url));
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    request.send().unwrap()
}

fn preflight(server: &Server, path: &str) -> Response {
    let headers = [
        ORIGIN,
        ("Access-Control-Request-Method", "GET"),
        ("Access-Control-Request-Headers", "authorization,range"),
    ];
    send(server, Method::OPTIONS, path, &headers)
}

/// All of a header's lines as one, which is empty if there are none.
fn header(response: &Response, name: &str) -> String {
    let lines = response.headers().get_all(name).iter();
    let lines: Vec<&str> = lines.map(|line| line.to_str().unwrap()).collect();
    lines.join(", ")
}

fn a_page_on_any_origin_may_send_a_token(site: &Site) {
    seed(site);
    let bearer = format!("Bearer {}", site.token("front-end", &[]));
    let private = Server::start(&mut site.command(&["serve", "--private"]));
    for server in [site.server(), &private] {
        for path in PUBLIC {
            let asked = preflight(server, path);
            assert_eq!(asked.status(), 200, "{path}");
            assert_eq!(header(&asked, "access-control-allow-origin"), "*");
            assert_eq!(header(&asked, "access-control-allow-methods"), "GET,HEAD");
            assert_eq!(
                header(&asked, "access-control-allow-headers"),
                "authorization,range"
            );
            let read = server.request_with(path, &[ORIGIN, ("Authorization", &bearer)]);
            assert_eq!(read.status(), 200, "{path}");
            assert_eq!(header(&read, "access-control-allow-origin"), "*");
        }
    }
    for path in ["/sign-in", "/mcp", "/metrics"] {
        let asked = preflight(site.server(), path);
        assert_eq!(header(&asked, "access-control-allow-origin"), "", "{path}");
    }
}

fn a_page_can_read_an_error_and_no_cache_keeps_it(site: &Site) {
    seed(site);
    let public = site.server();
    let private = Server::start(&mut site.command(&["serve", "--private"]));
    for (server, method, path, status) in [
        (public, Method::GET, "/api/v1/entries/product/absent", 404),
        (public, Method::GET, "/api/v1/entries/product?limit=0", 400),
        (public, Method::GET, "/api/v1/absent", 404),
        (public, Method::GET, "/content/product/absent.md", 404),
        (public, Method::GET, "/media/absent.png", 404),
        (public, Method::POST, "/api/v1/entries/product/mug", 405),
        (public, Method::DELETE, "/media/mug.png", 405),
        (&private, Method::GET, "/api/v1/schema", 401),
        (&private, Method::GET, "/media/mug.png", 401),
    ] {
        let response = send(server, method, path, &[ORIGIN]);
        assert_eq!(response.status(), status, "{path}");
        assert_eq!(header(&response, "cache-control"), "no-cache", "{path}");
        let allowed = header(&response, "access-control-allow-origin");
        assert_eq!(allowed, "*", "{path}");
        Faults::of(&response.json().unwrap());
    }
    let keyless = public.request("/mcp");
    assert_eq!(keyless.status(), 401);
    assert_eq!(header(&keyless, "cache-control"), "no-cache");
}

fn a_304_has_the_caching_headers_of_its_200(site: &Site) {
    seed(site);
    for path in PUBLIC {
        for encoding in ["gzip", "identity"] {
            let accept = ("Accept-Encoding", encoding);
            let whole = site.server().request_with(path, &[accept]);
            let etag = header(&whole, "etag");
            let held = [accept, ("If-None-Match", &etag)];
            let unchanged = site.server().request_with(path, &held);
            assert_eq!(unchanged.status(), 304, "{path}");
            for name in ["vary", "etag", "cache-control"] {
                assert_eq!(header(&unchanged, name), header(&whole, name), "{path}");
            }
            let vary = if path.starts_with("/media") {
                "authorization"
            } else {
                "accept-encoding, authorization"
            };
            assert_eq!(header(&unchanged, "vary"), vary, "{path}");
        }
    }
}

fn only_the_json_api_refuses_a_tracking_parameter(site: &Site) {
    seed(site);
    let server = site.server();
    for path in PUBLIC.into_iter().chain(["/media/mug.png?w=4"]) {
        let joint = if path.contains('?') { '&' } else { '?' };
        let tracked = format!("{path}{joint}utm_source=a&utm_source=b");
        if path.starts_with("/api/") {
            server.refuses(400, &tracked).is("argument_unknown");
            continue;
        }
        let response = server.request(&tracked);
        assert_eq!(response.status(), 200, "{tracked}");
        let untracked = server.request(path).bytes().unwrap();
        assert_eq!(response.bytes().unwrap(), untracked, "{tracked}");
    }
    for path in [
        "/media/mug.png?utm_source=a&w=0",
        "/content/product/mug.md?utm_source=a&revision=x",
    ] {
        server.refuses(400, path).is("argument_invalid");
    }
}

fn one_range_of_an_unchanged_file_is_served_and_any_other_gets_the_whole(site: &Site) {
    const WHOLE: &str = "0123456789";
    site.seed(|set| set.call("upload_media", upload("digits.txt", WHOLE.as_bytes())));
    let get = |headers: &[(&str, &str)]| site.server().request_with("/media/digits.txt", headers);
    let etag = header(&get(&[]), "etag");
    for (range, condition, text, content_range) in [
        ("bytes=2-4", None, "234", "bytes 2-4/10"),
        ("bytes=8-", None, "89", "bytes 8-9/10"),
        ("bytes=-3", None, "789", "bytes 7-9/10"),
        ("bytes=9-18446744073709551615", None, "9", "bytes 9-9/10"),
        ("bytes=2-4", Some(etag.as_str()), "234", "bytes 2-4/10"),
        ("bytes=2-4", Some("\"other\""), WHOLE, ""),
        ("bytes=2-4", Some("nonsense"), WHOLE, ""),
        ("bytes=0-1,4-5", None, WHOLE, ""),
        ("bytes=4-2", None, WHOLE, ""),
        ("bytes=10-", None, WHOLE, ""),
        ("bytes=-0", None, WHOLE, ""),
        ("bytes=-99", None, WHOLE, ""),
        ("bytes=-", None, WHOLE, ""),
        ("lines=1-2", None, WHOLE, ""),
    ] {
        let response = match condition {
            Some(condition) => get(&[("Range", range), ("If-Range", condition)]),
            None => get(&[("Range", range)]),
        };
        let status = if text == WHOLE { 200 } else { 206 };
        assert_eq!(response.status(), status, "{range}");
        assert_eq!(header(&response, "content-range"), content_range);
        assert_eq!(response.text().unwrap(), text, "{range}");
    }
    for (tags, status) in [
        (format!("\"other\", W/{etag}"), 304),
        ("*".to_owned(), 304),
        ("\"other\"".to_owned(), 200),
        ("nonsense".to_owned(), 200),
    ] {
        assert_eq!(get(&[("If-None-Match", &tags)]).status(), status, "{tags}");
    }
}

on_both_databases!(
    one_range_of_an_unchanged_file_is_served_and_any_other_gets_the_whole,
    a_page_on_any_origin_may_send_a_token,
    a_page_can_read_an_error_and_no_cache_keeps_it,
    a_304_has_the_caching_headers_of_its_200,
    only_the_json_api_refuses_a_tracking_parameter
);
