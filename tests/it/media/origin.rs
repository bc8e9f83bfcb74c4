//! A loopback server with one file, which records what it is asked.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::support::*;

pub struct Origin {
    /// Its host and port.
    pub place: String,
    state: Arc<State>,
}

struct State {
    reply: Vec<u8>,
    requests: Mutex<Vec<String>>,
    is_holding: AtomicBool,
}

impl Origin {
    /// `head` is the status and any headers. Closing the connection ends the body.
    pub fn answering(head: &str, body: &[u8]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let place = listener.local_addr().unwrap().to_string();
        let head = format!("HTTP/1.1 {head}\r\nConnection: close\r\n\r\n");
        let state = Arc::new(State {
            reply: [head.as_bytes(), body].concat(),
            requests: Mutex::default(),
            is_holding: AtomicBool::new(false),
        });
        // The listener outlives the test, and a large reply should not.
        let shared = Arc::downgrade(&state);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let Some(state) = shared.upgrade() else {
                    break;
                };
                thread::spawn(move || state.answer(stream));
            }
        });
        Self { place, state }
    }

    pub fn with(bytes: &[u8]) -> Self {
        Self::answering("200 OK", bytes)
    }

    pub fn url(&self) -> String {
        format!("http://{}/file", self.place)
    }

    /// The head of each request.
    pub fn requests(&self) -> Vec<String> {
        self.state.requests.lock().unwrap().clone()
    }

    /// While it holds, requests wait for their replies.
    pub fn hold(&self, is_holding: bool) {
        self.state.is_holding.store(is_holding, Ordering::SeqCst);
    }
}

impl State {
    fn answer(&self, mut stream: TcpStream) {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        self.requests.lock().unwrap().push(head.join("\n"));
        eventually("the reply is let go", || {
            !self.is_holding.load(Ordering::SeqCst)
        });
        // A client hangs up on a file that is too large.
        stream.write_all(&self.reply).ok();
    }
}

/// Lets the site's later processes download from these.
pub fn open_to(site: &Site, origins: &[&Origin]) {
    let places: Vec<&str> = origins.iter().map(|it| it.place.as_str()).collect();
    site.set_variable("FLUENTCMS_ALLOW_PRIVATE_FETCH", &places.join(","));
}
