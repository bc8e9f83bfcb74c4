//! Every name here resolves to loopback, where only these tests' own servers are asked.

use std::io::{BufRead, BufReader, Write};
use std::net::{IpAddr, Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::fetch::Resolver;
use super::rules::is_public;
use super::*;

struct Loopback;

impl Resolver for Loopback {
    async fn addresses(&self, _: &str) -> std::io::Result<Vec<IpAddr>> {
        Ok(vec![Ipv4Addr::LOCALHOST.into()])
    }
}

struct Peer {
    port: u16,
    requests: Arc<AtomicUsize>,
}

impl Peer {
    /// `reply` follows `HTTP/1.1 `.
    fn answering(reply: String) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let requests = Arc::new(AtomicUsize::new(0));
        let counter = requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                counter.fetch_add(1, Ordering::SeqCst);
                for line in BufReader::new(&stream).lines() {
                    if line.unwrap().is_empty() {
                        break;
                    }
                }
                write!(stream, "HTTP/1.1 {reply}").unwrap();
            }
        });
        Self { port, requests }
    }

    fn with_file() -> Self {
        Self::answering("200 OK\r\nConnection: close\r\n\r\nMade up.".to_owned())
    }

    fn redirecting(to: &str) -> Self {
        Self::answering(format!(
            "302 Found\r\nLocation: {to}\r\nContent-Length: 0\r\n\r\n"
        ))
    }

    fn place(&self, host: &str) -> String {
        format!("{host}:{}", self.port)
    }

    fn requests(&self) -> usize {
        self.requests.load(Ordering::SeqCst)
    }
}

fn opening(places: &[String]) -> OutboundRules {
    OutboundRules::default().with_private(places).unwrap()
}

async fn fetch(rules: OutboundRules, place: &str, limit: usize) -> Result<Vec<u8>, Unanswered> {
    let url = format!("http://{place}/file").parse().unwrap();
    let fetched = Outbound::new(rules).fetch(url, limit, &Loopback).await;
    fetched.map(|download| download.bytes)
}

#[tokio::test]
async fn a_private_address_is_refused_unless_its_host_and_port_are_named() {
    let peer = Peer::with_file();
    let place = peer.place("files.test");
    for host in [
        "files.test",
        "127.0.0.1",
        "2130706433",
        "[::ffff:127.0.0.1]",
    ] {
        let others = [
            peer.place("other.test"),
            format!("files.test:{}", peer.port - 1),
        ];
        let refusal = fetch(opening(&others), &peer.place(host), 100).await;
        assert!(
            matches!(refusal, Err(Unanswered::Private(_))),
            "{host}: {refusal:?}"
        );
    }
    assert_eq!(peer.requests(), 0);
    let opened = opening(&[place.to_uppercase()]);
    assert_eq!(fetch(opened, &place, 100).await.unwrap(), b"Made up.");
}

#[tokio::test]
async fn each_redirect_is_checked_again() {
    let inner = Peer::with_file();
    let outer = Peer::redirecting(&format!("http://{}/", inner.place("inner.test")));
    let start = outer.place("outer.test");
    let both = opening(&[start.clone(), inner.place("inner.test")]);

    let refusal = fetch(opening(std::slice::from_ref(&start)), &start, 100).await;
    assert_eq!(refusal, Err(Unanswered::Private("inner.test".to_owned())));
    let narrowed = both.clone().only(&["outer.test".to_owned()]).unwrap();
    let refusal = fetch(narrowed, &start, 100).await;
    assert_eq!(
        refusal,
        Err(Unanswered::NotAllowed("inner.test".to_owned()))
    );
    assert_eq!(inner.requests(), 0);

    assert_eq!(fetch(both, &start, 100).await.unwrap(), b"Made up.");
}

#[tokio::test]
async fn the_allow_list_opens_no_private_address() {
    let peer = Peer::with_file();
    let rules = OutboundRules::default()
        .only(&["files.test".to_owned()])
        .unwrap();
    let refusal = fetch(rules, &peer.place("files.test"), 100).await;
    assert_eq!(refusal, Err(Unanswered::Private("files.test".to_owned())));
    assert_eq!(peer.requests(), 0);
}

#[tokio::test]
async fn size_and_redirects_are_limited() {
    let peer = Peer::with_file();
    let circle = Peer::redirecting("/again");
    let places = [peer.place("a.test"), circle.place("a.test")];
    assert_eq!(
        fetch(opening(&places), &places[0], 8).await.unwrap().len(),
        8
    );
    assert_eq!(
        fetch(opening(&places), &places[0], 7).await,
        Err(Unanswered::TooLarge(7))
    );
    let cause = fetch(opening(&places), &places[1], 8).await.unwrap_err();
    assert_eq!(cause.to_string(), "it redirects more than 5 times");
    assert_eq!(circle.requests(), 6);
}

/// These are only classified. Nothing is sent to them.
#[test]
fn special_addresses_are_not_public() {
    let special = "0.0.0.0 10.1.2.3 100.64.0.1 127.8.0.1 169.254.1.1 172.31.0.1 192.0.0.8 \
        192.168.0.1 198.18.0.1 203.0.113.1 224.0.0.1 255.255.255.255 :: ::1 ::ffff:10.0.0.1 \
        64:ff9b::7f00:1 2001::1 2001:db8::1 2002:7f00:1:: fc00::1 fe80::1 ff02::1";
    for address in special.split_whitespace() {
        assert!(!is_public(address.parse().unwrap()), "{address}");
    }
    for address in ["100.128.0.1", "172.32.0.1", "::ffff:172.32.0.1", "2a00::1"] {
        assert!(is_public(address.parse().unwrap()), "{address}");
    }
}

#[test]
fn the_allow_list_names_whole_hosts() {
    let hosts = ["Hooks.example".to_owned(), "::1".to_owned()];
    let rules = OutboundRules::default().only(&hosts).unwrap();
    for (url, is_allowed) in [
        ("https://hooks.example:8443/a", true),
        ("https://HOOKS.example./a", true),
        ("http://[::1]:80/", true),
        ("https://a.hooks.example/", false),
        ("https://hooks.example.other.example/", false),
        ("https://hooks.example@other.example/", false),
    ] {
        assert_eq!(
            rules.allows_host(&url.parse().unwrap()).is_ok(),
            is_allowed,
            "{url}"
        );
    }
    for wrong in ["https://hooks.example", "hooks.example:443", "*.example"] {
        assert!(
            OutboundRules::default().only(&[wrong.to_owned()]).is_err(),
            "{wrong}"
        );
    }
    assert!(
        OutboundRules::default()
            .with_private(&["files.test".to_owned()])
            .is_err()
    );
}

#[test]
fn retry_after_is_seconds_or_a_date() {
    let wait = |text: &str| {
        let mut headers = HeaderMap::new();
        headers.insert(RETRY_AFTER, text.parse().unwrap());
        retry_after(&headers)
    };
    assert_eq!(wait("120"), Some(Duration::from_secs(120)));
    assert_eq!(wait("Fri, 31 Dec 1999 23:59:59 GMT"), Some(Duration::ZERO));
    assert!(
        wait("Fri, 31 Dec 2999 23:59:59 GMT").is_none(),
        "that day is a Tuesday"
    );
    assert!(wait("Tue, 31 Dec 2999 23:59:59 GMT").unwrap() > Duration::from_secs(1 << 30));
    assert_eq!(wait("soon"), None);
}
