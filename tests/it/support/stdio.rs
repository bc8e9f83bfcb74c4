//! An agent that runs its own `fluentcms mcp`, which is killed on drop.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, channel};
use std::thread;

use serde_json::{Value, json};

use super::Mcp;
use super::timing::PATIENCE;

pub struct StdioAgent {
    /// The result of `initialize`.
    pub greeting: Value,
    pipes: Mutex<Pipes>,
}

struct Pipes {
    process: Child,
    lines: Receiver<String>,
    last_id: u64,
}

impl StdioAgent {
    pub fn start(mcp: &mut Command) -> Self {
        let mut process = mcp
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let stdout = BufReader::new(process.stdout.take().unwrap());
        // Reading on a thread lets a reply that never comes fail the test instead of hanging it.
        let (sender, lines) = channel();
        thread::spawn(move || {
            for line in stdout.lines().map_while(Result::ok) {
                if sender.send(line).is_err() {
                    break;
                }
            }
        });

        let mut pipes = Pipes {
            process,
            lines,
            last_id: 0,
        };
        let client = json!({"name": "tests", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        let greeting = pipes.request("initialize", hello)["result"].take();
        pipes.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        Self {
            greeting,
            pipes: Mutex::new(pipes),
        }
    }
}

impl Mcp for StdioAgent {
    fn rpc(&self, method: &str, params: Value) -> Value {
        self.pipes.lock().unwrap().request(method, params)
    }
}

impl Pipes {
    fn send(&mut self, message: Value) {
        let stdin = self.process.stdin.as_mut().unwrap();
        stdin.write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}),
        );
        loop {
            let line = self
                .lines
                .recv_timeout(PATIENCE)
                .expect("a reply on stdout");
            let message: Value = serde_json::from_str(&line).expect("stdout carries only JSON-RPC");
            if message["id"] == self.last_id {
                return message;
            }
        }
    }
}

impl Drop for Pipes {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
