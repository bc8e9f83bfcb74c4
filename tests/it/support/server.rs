//! A running `fluentcms serve` on a free port, killed on drop.

use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{fs, thread};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::blocking::Response;
use serde_json::Value;
use tempfile::NamedTempFile;

use super::timing::PATIENCE;
use super::{Agent, Faults, eventually, http_client};

const ESCAPED_IN_KEYS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.');

pub struct Server {
    pub url: String,
    process: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Server {
    /// Starts a `serve` command, and returns once it listens.
    pub fn start(serve: &mut Command) -> Self {
        let mut server = Self::spawn(serve);
        let line = server.first_line();
        let url = line.strip_prefix("Listening on ");
        server.url = url.expect("the address comes first").to_owned();
        server
    }

    /// The exit status of a `serve` command that should refuse to start.
    pub fn exit_status(serve: &mut Command) -> Option<i32> {
        Self::spawn(serve).wait()
    }

    fn spawn(serve: &mut Command) -> Self {
        let stdout = NamedTempFile::new().unwrap();
        let stderr = NamedTempFile::new().unwrap();
        serve
            .args(["--listen", "127.0.0.1:0"])
            .stdout(stdout.reopen().unwrap())
            .stderr(stderr.reopen().unwrap());
        Self {
            url: String::new(),
            process: serve.spawn().unwrap(),
            stdout,
            stderr,
        }
    }

    fn first_line(&mut self) -> String {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let printed = fs::read_to_string(&self.stdout).unwrap();
            if let Some((line, _)) = printed.split_once('\n') {
                return line.to_owned();
            }
            let exit = self.process.try_wait().unwrap();
            assert_eq!(exit, None, "the server exited before listening");
            assert!(Instant::now() < deadline, "the server never listened");
            thread::sleep(Duration::from_millis(5));
        }
    }

    pub fn process_id(&self) -> u32 {
        self.process.id()
    }

    pub fn signal(&self, name: &str) {
        let script = format!("kill -s {name} {}", self.process_id());
        let status = Command::new("sh").args(["-c", &script]).status().unwrap();
        assert!(status.success());
    }

    pub fn wait(&mut self) -> Option<i32> {
        eventually("the server exits", || {
            self.process.try_wait().unwrap().is_some()
        });
        self.process.wait().unwrap().code()
    }

    /// Everything printed so far, on both streams.
    pub fn output(&self) -> String {
        let stdout = fs::read_to_string(&self.stdout).unwrap_or_default();
        let stderr = fs::read_to_string(&self.stderr).unwrap_or_default();
        stdout + &stderr
    }

    pub fn connect(&self, key: &str) -> Agent {
        Agent {
            endpoint: format!("{}/mcp", self.url),
            key: key.to_owned(),
        }
    }

    pub fn request(&self, path: &str) -> Response {
        self.request_with(path, &[])
    }

    pub fn request_with(&self, path: &str, headers: &[(&str, &str)]) -> Response {
        let mut request = http_client().get(format!("{}{path}", self.url));
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        request.send().unwrap()
    }

    /// The status and JSON body of a GET with a bearer token.
    pub fn get_as(&self, token: &str, path: &str) -> (u16, Value) {
        let response = self.request_with(path, &[("Authorization", &format!("Bearer {token}"))]);
        (response.status().as_u16(), response.json().unwrap())
    }

    /// The errors of a GET that must fail with this status.
    #[track_caller]
    pub fn refuses(&self, status: u16, path: &str) -> Faults {
        let (actual, body) = self.get(path);
        assert_eq!(actual, status, "{path}: {body}");
        Faults::of(&body)
    }

    /// The status and JSON body of a GET.
    pub fn get(&self, path: &str) -> (u16, Value) {
        let response = self.request(path);
        (response.status().as_u16(), response.json().unwrap())
    }

    /// An entry as delivery serves it, or `null` for a 404.
    #[track_caller]
    pub fn delivered(&self, slug: &str, key: &str) -> Value {
        let key = utf8_percent_encode(key, ESCAPED_IN_KEYS);
        match self.get(&format!("/api/v1/entries/{slug}/{key}")) {
            (200, entry) => entry,
            (404, _) => Value::Null,
            (status, body) => panic!("delivery answered {status}: {body}"),
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
        if thread::panicking() {
            eprintln!("--- the server printed ---\n{}", self.output());
        }
    }
}
