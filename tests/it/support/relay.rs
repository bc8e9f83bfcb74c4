//! A loopback relay in front of the tests' PostgreSQL, which counts statements and can go silent.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use url::Url;

pub struct Relay {
    /// The database's URL, by way of the relay.
    pub url: String,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    /// A connection that was made at a lower count passes nothing on, and is never closed.
    drops: AtomicUsize,
    /// How many messages the next connection to commit may send before a drop, from its `COMMIT` on.
    allowance: Mutex<Option<usize>>,
    statements: AtomicUsize,
}

impl Relay {
    pub fn to(database_url: &str) -> Self {
        let mut url = Url::parse(database_url).unwrap();
        let server = url.socket_addrs(|| Some(5432)).unwrap()[0];
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        url.set_host(Some("127.0.0.1")).unwrap();
        url.set_port(Some(port)).unwrap();
        url.query_pairs_mut().append_pair("sslmode", "disable");
        let shared = Arc::new(Shared::default());
        let for_links = shared.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let server = TcpStream::connect(server).unwrap();
                Link::start(client, server, for_links.clone());
            }
        });
        Self {
            url: url.into(),
            shared,
        }
    }

    /// As a firewall does that forgets its connections. New ones work.
    pub fn drop_connections(&self) {
        self.shared.drops.fetch_add(1, Ordering::SeqCst);
    }

    /// The same, in the middle of a write that holds the site's lock.
    pub fn drop_connections_at_next_commit(&self) {
        *self.shared.allowance.lock().unwrap() = Some(0);
    }

    /// The same, once the next `COMMIT` and so many more messages of its connection are answered.
    pub fn drop_connections_after_next_commit(&self, more_messages: usize) {
        *self.shared.allowance.lock().unwrap() = Some(1 + more_messages);
    }

    pub fn drops(&self) -> usize {
        self.shared.drops.load(Ordering::SeqCst)
    }

    pub fn statements(&self) -> usize {
        self.shared.statements.load(Ordering::SeqCst)
    }
}

/// One client's connection through the relay.
struct Link {
    client: TcpStream,
    server: TcpStream,
    shared: Arc<Shared>,
    drops_at_start: usize,
}

impl Link {
    fn start(client: TcpStream, server: TcpStream, shared: Arc<Shared>) {
        let drops_at_start = shared.drops.load(Ordering::SeqCst);
        client.set_nodelay(true).unwrap();
        server.set_nodelay(true).unwrap();
        let link = Arc::new(Self {
            client,
            server,
            shared,
            drops_at_start,
        });
        let for_replies = link.clone();
        thread::spawn(move || for_replies.pass_replies());
        thread::spawn(move || link.pass_requests());
    }

    fn is_dropped(&self) -> bool {
        self.shared.drops.load(Ordering::SeqCst) != self.drops_at_start
    }

    fn pass_replies(&self) {
        let mut bytes = [0; 8192];
        while let Ok(count @ 1..) = (&self.server).read(&mut bytes) {
            if !self.is_dropped() {
                (&self.client).write_all(&bytes[..count]).ok();
            }
        }
        if !self.is_dropped() {
            self.client.shutdown(Shutdown::Both).ok();
        }
    }

    fn pass_requests(&self) {
        let shared = &self.shared;
        // The first message has no tag before its length.
        let mut tag_bytes = 0;
        let mut allowance = None;
        while let Ok(message) = read_message(&self.client, tag_bytes) {
            tag_bytes = 1;
            // A simple query, or the execution of a prepared one.
            if matches!(message[0], b'Q' | b'E') {
                shared.statements.fetch_add(1, Ordering::SeqCst);
            }
            if allowance.is_none() && message.ends_with(b"COMMIT\0") {
                allowance = shared.allowance.lock().unwrap().take();
            }
            if allowance == Some(0) {
                shared.drops.fetch_add(1, Ordering::SeqCst);
            }
            allowance = allowance.and_then(|left| left.checked_sub(1));
            if !self.is_dropped() {
                (&self.server).write_all(&message).ok();
            }
        }
        if !self.is_dropped() {
            self.server.shutdown(Shutdown::Both).ok();
        }
    }
}

fn read_message(mut stream: &TcpStream, tag_bytes: usize) -> std::io::Result<Vec<u8>> {
    let mut message = vec![0; tag_bytes + 4];
    stream.read_exact(&mut message)?;
    let length = u32::from_be_bytes(message[tag_bytes..].try_into().unwrap());
    message.resize(tag_bytes + length as usize, 0);
    stream.read_exact(&mut message[tag_bytes + 4..])?;
    Ok(message)
}
