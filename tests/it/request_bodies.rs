//! The bound on all request bodies together. It touches no database, so SQLite is enough.

mod advice;

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use crate::support::*;

const MIB: usize = 1 << 20;
const MCP_LIMIT: usize = 4 * MIB;
const STALL: Duration = Duration::from_secs(20);
const LIST_TOOLS: &str = r#"{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}"#;

/// A POST that is sent bit by bit. As a browser does, it reads only once it has written.
struct Post(TcpStream);

impl Post {
    fn start(server: &Server, path: &str, headers: &[&str]) -> Self {
        let address = server.url.strip_prefix("http://").unwrap();
        let stream = TcpStream::connect(address).unwrap();
        let patience = Some(Duration::from_secs(60));
        stream.set_read_timeout(patience).unwrap();
        stream.set_write_timeout(patience).unwrap();
        let mut post = Self(stream);
        let headers = headers.join("\r\n");
        post.send(&format!("POST {path} HTTP/1.1\r\nHost: {address}\r\n"));
        post.send(&format!("Connection: close\r\n{headers}\r\n\r\n"));
        post
    }

    fn to_mcp(server: &Server, key: &str, framing: &str) -> Self {
        let bearer = format!("Authorization: Bearer {key}");
        let headers = ["Content-Type: application/json", &bearer, framing];
        Self::start(server, "/mcp", &headers)
    }

    fn send(&mut self, text: &str) {
        self.0.write_all(text.as_bytes()).unwrap();
    }

    fn send_spaces(&mut self, count: usize) {
        let block = vec![b' '; MIB];
        for start in (0..count).step_by(MIB) {
            self.0.write_all(&block[..MIB.min(count - start)]).unwrap();
        }
    }

    /// The reply's head, and as much as comes with it.
    fn reply(&mut self) -> String {
        let mut reply = vec![0; MIB];
        let length = self.0.read(&mut reply).unwrap();
        String::from_utf8_lossy(&reply[..length]).into_owned()
    }

    #[track_caller]
    fn gets(&mut self, status: u16, text: &str) {
        let reply = self.reply();
        assert!(reply.starts_with(&format!("HTTP/1.1 {status}")), "{reply}");
        assert!(reply.contains(text), "{reply}");
    }
}

fn length(bytes: usize) -> String {
    format!("Content-Length: {bytes}")
}

/// A whole call, padded to this size.
fn call(server: &Server, key: &str, bytes: usize) -> Post {
    let mut post = Post::to_mcp(server, key, &length(bytes));
    post.send(LIST_TOOLS);
    post.send_spaces(bytes - LIST_TOOLS.len());
    post
}

/// The largest call, but for its last kilobyte.
fn unfinished_call(server: &Server, key: &str) -> Post {
    let mut post = Post::to_mcp(server, key, &length(MCP_LIMIT));
    post.send(LIST_TOOLS);
    post.send_spaces(MCP_LIMIT - LIST_TOOLS.len() - 1024);
    post
}

/// Slow senders, of which there are enough to leave no room for another large body.
struct Crowd(Vec<Post>);

impl Crowd {
    fn gather(server: &Server, key: &str) -> Self {
        let mut crowd = Self((0..63).map(|_| unfinished_call(server, key)).collect());
        eventually("a large call is refused", || {
            crowd.0.push(unfinished_call(server, key));
            crowd.keep_moving();
            let reply = call(server, key, MCP_LIMIT).reply();
            reply.starts_with("HTTP/1.1 503")
        });
        crowd
    }

    fn keep_moving(&mut self) {
        for post in &mut self.0 {
            post.send(" ");
        }
    }
}

/// Sends the desk a form with a file of this size.
fn upload_to(site: &Site, cookie: &str, path: &str, bytes: usize) -> Post {
    let start = "--part\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a\"\r\n\r\n";
    let end = "\r\n--part--\r\n";
    let headers = [
        "Content-Type: multipart/form-data; boundary=part",
        "Sec-Fetch-Site: same-origin",
        &format!("Cookie: {cookie}"),
        &length(start.len() + bytes + end.len()),
    ];
    let mut post = Post::start(site.server(), path, &headers);
    post.send(start);
    post.send_spaces(bytes);
    post.send(end);
    post
}

fn session_cookie(site: &Site) -> String {
    site.visitor("admin");
    let form = [("email", "admin@example.com"), ("password", PASSWORD)];
    let signed_in = Visitor::stranger(site.server()).post("/sign-in", &form);
    let cookie = signed_in.headers()["set-cookie"].to_str().unwrap();
    cookie.split(';').next().unwrap().to_owned()
}

#[test]
fn past_the_budget_large_bodies_are_refused_until_the_slow_ones_stall() {
    let site = Site::from(Database::sqlite());
    let agent = site.agent("writer");
    let server = site.server();
    let mut crowd = Crowd::gather(server, &agent.key);

    // The refusal does not wait for the body's end, and the rest can still be sent.
    let mut refused = unfinished_call(server, &agent.key);
    refused.gets(503, "retry-after: 2");
    refused.send_spaces(1024);
    call(server, &agent.key, MCP_LIMIT).gets(503, "server_busy");

    call(server, &agent.key, 200_000).gets(200, "application/json");
    agent.open();
    assert_eq!(server.get("/api/v1/schema").0, 200);
    assert_eq!(server.request("/sign-in").status(), 200);

    let last_moved = Instant::now();
    crowd.keep_moving();
    crowd.0[0].gets(400, "request_incomplete");
    let waited = last_moved.elapsed();
    assert!((STALL..STALL * 2).contains(&waited), "{waited:?}");
    for post in &mut crowd.0[1..10] {
        post.gets(400, "request_incomplete");
    }
    call(server, &agent.key, MCP_LIMIT).gets(200, "application/json");
}

#[test]
fn a_body_that_is_too_long_needs_no_room_to_be_told_so() {
    let site = Site::from(Database::sqlite());
    let cookie = session_cookie(&site);
    let key = site.issue_key("writer", &[]);
    let mut crowd = Crowd::gather(site.server(), &key);
    call(site.server(), &key, 20 * MIB).gets(413, "request_too_large");
    for (path, mebibytes) in [("/file-editor", 96), ("/import", 300)] {
        crowd.keep_moving();
        let reply = upload_to(&site, &cookie, path, mebibytes * MIB).reply();
        assert!(reply.starts_with("HTTP/1.1 4"), "{reply}");
        assert!(reply.contains("content-type: text/html"), "{reply}");
    }
    call(site.server(), &key, MCP_LIMIT).gets(503, "server_busy");
}

#[test]
fn a_body_of_no_stated_length_gives_its_share_back_once_it_is_too_long() {
    let site = Site::from(Database::sqlite());
    let key = site.issue_key("writer", &[]);
    let mut drained = Vec::new();
    for _ in 0..80 {
        let mut post = Post::to_mcp(site.server(), &key, "Transfer-Encoding: chunked");
        post.send(&format!("{:x}\r\n", 5 * MIB));
        post.send_spaces(5 * MIB);
        drained.push(post);
    }
    call(site.server(), &key, MCP_LIMIT).gets(200, "application/json");
    let last = drained.last_mut().unwrap();
    last.send("\r\n0\r\n\r\n");
    last.gets(413, "request_too_large");
}

#[test]
fn the_largest_import_fits_and_is_given_back_when_it_is_answered() {
    let site = Site::from(Database::sqlite());
    let cookie = session_cookie(&site);
    for _ in 0..2 {
        // The form names no type, so the desk reads it all and imports nothing.
        upload_to(&site, &cookie, "/import", 200 * MIB).gets(422, "text/html");
    }
}
