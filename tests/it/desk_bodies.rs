//! How much of a request's body the desk reads, and for whom.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use crate::support::*;

const PUBLIC_FORMS: [&str; 3] = ["/sign-in", "/setup/secret", "/welcome/secret"];
const FORM: &str = "Content-Type: application/x-www-form-urlencoded";
const MULTIPART: &str = "Content-Type: multipart/form-data; boundary=part";
const SAME_ORIGIN: &str = "Sec-Fetch-Site: same-origin";
const CHUNKED: &str = "Transfer-Encoding: chunked";

/// A POST whose body is sent bit by bit. As a browser does, it reads only once it has written.
struct Post(TcpStream);

impl Post {
    fn start(server: &Server, path: &str, headers: &[&str]) -> Self {
        let address = server.url.strip_prefix("http://").unwrap();
        let mut stream = TcpStream::connect(address).unwrap();
        let patience = Some(Duration::from_secs(60));
        stream.set_read_timeout(patience).unwrap();
        stream.set_write_timeout(patience).unwrap();
        let headers = headers.join("\r\n");
        let head = format!(
            "POST {path} HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n{headers}\r\n\r\n"
        );
        stream.write_all(head.as_bytes()).unwrap();
        Self(stream)
    }

    fn send_filler(&mut self, bytes: usize) -> io::Result<()> {
        let block = [b'a'; 1 << 16];
        for start in (0..bytes).step_by(block.len()) {
            self.0.write_all(&block[..block.len().min(bytes - start)])?;
        }
        Ok(())
    }

    fn send_chunk(&mut self, bytes: &[u8]) {
        let size = format!("{:x}\r\n", bytes.len());
        let chunk = [size.as_bytes(), bytes, b"\r\n"].concat();
        self.0.write_all(&chunk).unwrap();
    }

    /// The status, and the whole reply.
    fn reply(mut self) -> (u16, String) {
        let mut reply = Vec::new();
        // A server that leaves a body unread resets the connection, after its reply.
        if let Err(error) = self.0.read_to_end(&mut reply) {
            assert_eq!(error.kind(), io::ErrorKind::ConnectionReset);
        }
        let reply = String::from_utf8(reply).unwrap();
        let status = reply.split(' ').nth(1).expect("a reply").parse().unwrap();
        (status, reply)
    }

    #[track_caller]
    fn assert_too_large(self, limit: &str) {
        let (status, reply) = self.reply();
        assert_eq!(status, 413, "{reply}");
        assert!(reply.contains("content-type: text/html"), "{reply}");
        assert!(
            reply.contains(&format!("may hold {limit} at most")),
            "{reply}"
        );
    }
}

fn length(bytes: usize) -> String {
    format!("Content-Length: {bytes}")
}

/// The most memory that the server has held so far.
#[cfg(target_os = "linux")]
fn peak_megabytes(server: &Server) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.process_id())).unwrap();
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    peak.unwrap().trim().parse::<u64>().unwrap() / 1024
}

#[cfg(target_os = "linux")]
#[test]
fn unfinished_sign_in_forms_take_no_memory() {
    let site = Site::from(Database::sqlite());
    let server = site.server();
    let before = peak_megabytes(server);
    let mut unfinished = Vec::new();
    for _ in 0..150 {
        let mut post = Post::start(server, "/sign-in", &[FORM, SAME_ORIGIN, &length(8_000_000)]);
        // The server hangs up somewhere along the way.
        post.send_filler(7_900_000).ok();
        unfinished.push(post);
    }
    let growth = peak_megabytes(server).saturating_sub(before);
    assert!(growth < 30, "{growth} MB");
    assert_eq!(server.request("/sign-in").status(), 200);
}

#[test]
fn a_form_that_needs_no_session_is_refused_past_16_kb_before_it_ends() {
    let site = Site::from(Database::sqlite());
    let limit = 16 << 10;
    for path in PUBLIC_FORMS {
        let announced = Post::start(
            site.server(),
            path,
            &[FORM, SAME_ORIGIN, &length(limit + 1)],
        );
        announced.assert_too_large("16 KB");

        let mut chunked = Post::start(site.server(), path, &[FORM, SAME_ORIGIN, CHUNKED]);
        chunked.send_chunk(&vec![b'a'; limit + 1]);
        chunked.assert_too_large("16 KB");
    }

    let mut full = Post::start(
        site.server(),
        "/sign-in",
        &[FORM, SAME_ORIGIN, &length(limit)],
    );
    full.send_filler(limit).unwrap();
    assert_eq!(full.reply().0, 422);
}

fn the_longest_password_and_name_fit_in_any_script(database: &Database) {
    let server = Server::start(&mut database.command(&["serve"]));
    eventually("the set-up link is printed", || {
        server.output().contains("/setup/")
    });
    let output = server.output();
    let link = &output[output.find("/setup/").unwrap()..];
    let path = link.split_whitespace().next().unwrap();

    let password = "𠮷".repeat(1_000);
    let name = "𠮷".repeat(254);
    let email = format!("{}@example.com", "𠮷".repeat(60));
    let fields = [("name", &*name), ("email", &email), ("password", &password)];
    for path in [path, "/sign-in"] {
        let reply = Visitor::stranger(&server).post(path, &fields);
        assert_eq!(reply.status(), 303, "{path}");
        assert!(reply.headers().contains_key("set-cookie"), "{path}");
    }
}

/// None of these bodies is ever sent, so a server that waited for one would not reply.
fn no_body_is_read_before_the_origin_and_the_session_have_passed(site: &Site) {
    let cookie = format!("Cookie: {}", site.visitor("admin").cookie());
    for (path, content_type) in [
        ("/tokens", FORM),
        ("/edit/page", FORM),
        ("/preview", FORM),
        ("/file-editor", MULTIPART),
        ("/import", MULTIPART),
        ("/move-in", MULTIPART),
    ] {
        let status_with = |cookie: &str, origin: &str| {
            let headers = [content_type, cookie, origin, &length(1_000_000)];
            Post::start(site.server(), path, &headers).reply().0
        };
        assert_eq!(status_with("Cookie: other=1", SAME_ORIGIN), 303, "{path}");
        assert_eq!(
            status_with("Cookie: fluentcms=ended", SAME_ORIGIN),
            303,
            "{path}"
        );
        assert_eq!(
            status_with(&cookie, "Sec-Fetch-Site: cross-site"),
            403,
            "{path}"
        );
    }
}

#[test]
fn a_body_over_its_limit_is_taken_to_its_end_and_gets_a_page_that_names_the_limit() {
    let site = Site::from(Database::sqlite());
    let cookie = format!("Cookie: {}", site.visitor("admin").cookie());
    #[cfg(target_os = "linux")]
    let before = peak_megabytes(site.server());
    for (path, content_type, megabytes, limit) in [
        ("/file-editor", MULTIPART, 96, "50 MB"),
        ("/import", MULTIPART, 240, "200 MB"),
        ("/edit/page", FORM, 96, "8 MB"),
        ("/sign-out", FORM, 40, "8 MB"),
    ] {
        let headers = [content_type, SAME_ORIGIN, &cookie, &length(megabytes << 20)];
        let mut post = Post::start(site.server(), path, &headers);
        post.send_filler(megabytes << 20).unwrap();
        post.assert_too_large(limit);
    }
    #[cfg(target_os = "linux")]
    {
        let growth = peak_megabytes(site.server()).saturating_sub(before);
        assert!(growth < 20, "{growth} MB");
    }
}

#[test]
fn a_body_of_no_stated_length_has_the_same_limits() {
    let site = Site::from(Database::sqlite());
    let cookie = format!("Cookie: {}", site.visitor("admin").cookie());
    let send = |path: &str, content_type: &str, megabytes: usize| {
        let headers = [content_type, SAME_ORIGIN, &cookie, CHUNKED];
        let mut post = Post::start(site.server(), path, &headers);
        post.send_chunk(b"--part\r\nContent-Disposition: form-data; name=\"then\"\r\n\r\nkeep\r\n");
        post.send_chunk(b"--part\r\nContent-Disposition: form-data; name=\"file\"; ");
        post.send_chunk(b"filename=\"letters\"\r\n\r\n");
        for _ in 0..megabytes {
            post.send_chunk(&vec![b'a'; 1 << 20]);
        }
        post.send_chunk(b"\r\n--part--\r\n");
        post.send_chunk(b"");
        post
    };
    send("/file-editor", MULTIPART, 96).assert_too_large("50 MB");
    send("/tokens", FORM, 40).assert_too_large("8 MB");
    assert_eq!(send("/file-editor", MULTIPART, 3).reply().0, 303);
}

#[test]
fn a_body_past_1_gb_or_one_that_asks_first_is_refused_unsent() {
    let site = Site::from(Database::sqlite());
    let cookie = format!("Cookie: {}", site.visitor("admin").cookie());
    let huge = [MULTIPART, SAME_ORIGIN, &cookie, &length((1 << 30) + 1)];
    Post::start(site.server(), "/import", &huge).assert_too_large("200 MB");
    let expect = "Expect: 100-continue";
    let asking = [MULTIPART, SAME_ORIGIN, &cookie, expect, &length(96 << 20)];
    Post::start(site.server(), "/file-editor", &asking).assert_too_large("50 MB");
}

#[test]
fn an_upload_that_is_not_whole_is_refused() {
    let site = Site::from(Database::sqlite());
    let cookie = format!("Cookie: {}", site.visitor("admin").cookie());
    for content_type in [MULTIPART, FORM] {
        let headers = [content_type, SAME_ORIGIN, &cookie, &length(1 << 20)];
        let mut post = Post::start(site.server(), "/file-editor", &headers);
        post.send_filler(1 << 20).unwrap();
        let (status, reply) = post.reply();
        assert_eq!(status, 422);
        assert!(reply.contains("did not arrive whole"), "{reply}");
    }
}

on_both_databases!(
    the_longest_password_and_name_fit_in_any_script,
    no_body_is_read_before_the_origin_and_the_session_have_passed
);
