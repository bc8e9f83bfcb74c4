//! A request whose reply is read later, or never. Dropping it hangs up.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use crate::support::*;

pub struct Unanswered(TcpStream);

impl Unanswered {
    pub fn get(server: &Server, token: &str, path: &str) -> Self {
        Self::send(server, token, &format!("GET {path}"), "")
    }

    pub fn call(server: &Server, key: &str, tool: &str, arguments: Value) -> Self {
        let params = json!({"name": tool, "arguments": arguments});
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        Self::send(server, key, "POST /mcp", &message.to_string())
    }

    fn send(server: &Server, secret: &str, line: &str, body: &str) -> Self {
        let host = server.url.trim_start_matches("http://");
        let request = format!(
            "{line} HTTP/1.1\r\nHost: {host}\r\nAuthorization: Bearer {secret}\r\n\
             Content-Type: application/json\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}",
            body.len()
        );
        let mut stream = TcpStream::connect(host).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        Self(stream)
    }

    pub fn is_answered(&self) -> bool {
        self.0.set_nonblocking(true).unwrap();
        let has_bytes = self.0.peek(&mut [0]).is_ok();
        self.0.set_nonblocking(false).unwrap();
        has_bytes
    }

    /// With its status line and headers.
    pub fn reply(mut self) -> String {
        let patience = Duration::from_secs(60);
        self.0.set_read_timeout(Some(patience)).unwrap();
        let mut reply = String::new();
        self.0.read_to_string(&mut reply).unwrap();
        reply
    }
}

/// The reply that comes first. The others are hung up on.
pub fn first_reply(mut requests: Vec<Unanswered>) -> String {
    eventually("one of them is answered", || {
        requests.iter().any(Unanswered::is_answered)
    });
    let first = requests.iter().position(Unanswered::is_answered).unwrap();
    requests.swap_remove(first).reply()
}
