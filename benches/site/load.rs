//! Load from `wrk`: 32 connections, with requests spread over a list.

use std::io::Write;
use std::process::Command;

use tempfile::NamedTempFile;

use crate::support::Run;

const SCRIPT: &str = r#"
local requests, next = {}, 0
function init(arguments)
  for line in io.lines(arguments[1]) do
    if line:sub(1, 1) == "/" then
      table.insert(requests, wrk.format("GET", line))
    else
      table.insert(requests, wrk.format("POST", "/mcp", nil, line))
    end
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
    /// Each request is a path to get, or a body to post to `/mcp`. Their order is scattered.
    pub fn new(count: usize, request: impl Fn(usize) -> String) -> Self {
        let lines: String = (0..count)
            .map(|index| request(index * 7_919 % count) + "\n")
            .collect();
        Self {
            script: file_with(SCRIPT),
            requests: file_with(&lines),
            headers: Vec::new(),
        }
    }

    pub fn with_key(mut self, key: &str) -> Self {
        self.headers = vec![
            "Content-Type: application/json".to_owned(),
            "Accept: application/json, text/event-stream".to_owned(),
            format!("Authorization: Bearer {key}"),
        ];
        self
    }

    /// Requests a second.
    pub fn rate(&self, url: &str) -> f64 {
        let mut wrk = Command::new("wrk");
        wrk.args(["--threads", "1", "--connections", "32"]);
        wrk.args(["--duration", "3s", "--timeout", "20s"]);
        for header in &self.headers {
            wrk.args(["--header", header]);
        }
        wrk.arg("--script").arg(self.script.path());
        wrk.args([url, "--"]).arg(self.requests.path());
        let printed = Run::of(&mut wrk).printed();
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

fn file_with(text: &str) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    file
}
