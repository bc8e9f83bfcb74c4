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
      table.insert(requests, wrk.format("POST", arguments[2], nil, line))
    end
  end
end
function request()
  next = next % #requests + 1
  return requests[next]
end
function done(_, latency)
  print("Median: " .. latency:percentile(50) / 1000)
  print("P99: " .. latency:percentile(99) / 1000)
end
"#;

/// For a first look: one short run of each load.
pub fn is_quick() -> bool {
    std::env::var_os("BENCH_QUICK").is_some()
}

/// Whether `BENCH_ONLY`, a list of texts with `|` between them, leaves this row in.
pub fn is_wanted(work: &str) -> bool {
    let only = std::env::var("BENCH_ONLY").unwrap_or_default();
    only.split('|').any(|part| work.contains(part))
}

/// What one run measured.
pub struct Figures {
    /// Requests a second.
    pub rate: f64,
    pub median_ms: f64,
    pub p99_ms: f64,
}

pub struct Load {
    script: NamedTempFile,
    requests: NamedTempFile,
    headers: Vec<String>,
    posts_to: &'static str,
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
            posts_to: "/mcp",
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

    /// Posts its bodies there instead.
    pub fn for_graphql(mut self) -> Self {
        self.posts_to = "/graphql";
        self.with_header("Content-Type: application/json")
    }

    pub fn with_header(mut self, header: &str) -> Self {
        self.headers.push(header.to_owned());
        self
    }

    pub fn gzipped(self) -> Self {
        self.with_header("Accept-Encoding: gzip")
    }

    /// Requests a second.
    pub fn rate(&self, url: &str) -> f64 {
        self.run(url).rate
    }

    pub fn run(&self, url: &str) -> Figures {
        let mut wrk = Command::new("wrk");
        wrk.args(["--threads", "1", "--connections", "32"]);
        let duration = if is_quick() { "1s" } else { "2s" };
        wrk.args(["--duration", duration, "--timeout", "20s"]);
        for header in &self.headers {
            wrk.args(["--header", header]);
        }
        wrk.arg("--script").arg(self.script.path());
        wrk.args([url, "--"])
            .arg(self.requests.path())
            .arg(self.posts_to);
        let printed = Run::of(&mut wrk).printed();
        assert!(
            !printed.contains("Non-2xx") && !printed.contains("Socket errors"),
            "{printed}"
        );
        Figures {
            rate: figure_after("Requests/sec:", &printed),
            median_ms: figure_after("Median:", &printed),
            p99_ms: figure_after("P99:", &printed),
        }
    }
}

fn figure_after(label: &str, printed: &str) -> f64 {
    let rest = printed.lines().find_map(|line| line.strip_prefix(label));
    rest.unwrap().trim().parse().unwrap()
}

fn file_with(text: &str) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    file
}
