//! Load from `wrk`: 32 connections, with requests spread over a list.

use std::io::Write;
use std::process::Command;

use tempfile::NamedTempFile;

use crate::support::Run;

const SCRIPT: &str = r#"
local requests, next = {}, 0
function init(arguments)
  for line in io.lines(arguments[1]) do
    local request = line:sub(1, 1) == "/" and wrk.format("GET", line) or wrk.format("POST", "/mcp", nil, line)
    table.insert(requests, request)
  end
end
function request()
  next = next % #requests + 1
  return requests[next]
end
"#;

pub struct Load {
    script: NamedTempFile,
    requests: NamedTempFile,
    headers: Vec<String>,
}

impl Load {
    /// Each request is a path to get, or a body to post to `/mcp`. They are sent in a scattered order.
    pub fn new(count: usize, request: impl Fn(usize) -> String) -> Self {
        let lines: String = (0..count)
            .map(|index| request(index * 7_919 % count) + "\n")
            .collect();
        let [script, requests] = [SCRIPT, &lines].map(|text| {
            let mut file = NamedTempFile::new().unwrap();
            file.write_all(text.as_bytes()).unwrap();
            file
        });
        Self {
            script,
            requests,
            headers: Vec::new(),
        }
    }

    pub fn with_key(self, key: &str) -> Self {
        let headers = [
            "Content-Type: application/json",
            "Accept: application/json, text/event-stream",
        ];
        Self {
            headers: headers
                .map(String::from)
                .into_iter()
                .chain([format!("Authorization: Bearer {key}")])
                .collect(),
            ..self
        }
    }

    /// Requests a second.
    pub fn rate(&self, url: &str) -> f64 {
        let mut wrk = Command::new("wrk");
        wrk.args([
            "--threads",
            "1",
            "--connections",
            "32",
            "--duration",
            "3s",
            "--timeout",
            "20s",
        ]);
        wrk.args(self.headers.iter().flat_map(|header| ["--header", header]));
        let printed = Run::of(
            wrk.arg("--script")
                .arg(self.script.path())
                .args([url, "--"])
                .arg(self.requests.path()),
        )
        .printed();
        assert!(
            !printed.contains("Non-2xx") && !printed.contains("Socket errors"),
            "{printed}"
        );
        printed
            .lines()
            .find_map(|line| line.strip_prefix("Requests/sec:"))
            .unwrap()
            .trim()
            .parse()
            .unwrap()
    }
}
