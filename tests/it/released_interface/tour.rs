//! A site on any binary, which notes down whatever is done to it.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard};

use reqwest::Method;
use reqwest::blocking::Response;

use super::description::Description;
use super::help;
use crate::support::*;

pub struct Tour {
    pub server: Server,
    /// The model, and the receiver of webhooks.
    pub stand_in: StandIn,
    pub database: Database,
    binary: PathBuf,
    description: Mutex<Description>,
}

/// An agent whose calls are noted.
pub struct TouringAgent<'a> {
    tour: &'a Tour,
    pub connection: Agent,
}

impl Tour {
    pub fn start(binary: &Path) -> Self {
        let stand_in = StandIn::start(|_, _| drafted_rule());
        let database = Database::sqlite();
        database.set_variable("FLUENTCMS_MODEL", "local");
        database.set_variable("FLUENTCMS_MODEL_URL", &format!("{}/v1", stand_in.url));
        database.set_variable("FLUENTCMS_MODEL_KEY", "made-up");
        Self {
            server: Server::start(&mut with_binary(binary, &database.command(&["serve"]))),
            stand_in,
            database,
            binary: binary.to_owned(),
            description: Mutex::default(),
        }
    }

    pub fn finish(self) -> Description {
        self.description.into_inner().unwrap()
    }

    pub fn note(&self, subject: &str, line: &str) {
        self.description().note(subject, line.to_owned());
    }

    pub fn note_result(&self, subject: &str, result: &Value) {
        self.description().note_result(subject, "", result);
    }

    fn description(&self) -> MutexGuard<'_, Description> {
        self.description.lock().unwrap()
    }

    /// Notes the grammar of a command, and of those below it.
    pub fn read_help(&self, words: &[&str]) {
        let subject = format!("command {}", words.join(" "));
        let subject = subject.trim_end();
        let text = Run::of(self.command(words).arg("--help")).printed();
        for line in help::grammar(&text) {
            self.note(subject, &line);
        }
        for name in help::subcommands(&text) {
            self.note(subject, &format!("has {name}"));
            self.read_help(&[words, &[name]].concat());
        }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        with_binary(&self.binary, &self.database.command(arguments))
    }

    /// Runs a command, such as `user add`, which must succeed.
    #[track_caller]
    pub fn run(&self, name: &str, arguments: &[&str]) -> Value {
        let words: Vec<&str> = name.split(' ').collect();
        self.run_prepared(name, self.command(&words).args(arguments))
    }

    #[track_caller]
    pub fn run_prepared(&self, name: &str, command: &mut Command) -> Value {
        let result = Run::of(command.arg("--json")).done();
        self.note_result(&format!("command {name}"), &result);
        result
    }

    /// Starts another server, for what it prints.
    pub fn run_serve(&self) {
        let mut serve = self.command(&["serve", "--json", "--listen", "127.0.0.1:0"]);
        let mut process = serve.stdout(Stdio::piped()).spawn().unwrap();
        let first_line = BufReader::new(process.stdout.take().unwrap())
            .lines()
            .next();
        process.kill().unwrap();
        process.wait().unwrap();
        let result = first_line.unwrap().unwrap().parse().unwrap();
        self.note_result("command serve", &result);
    }

    #[track_caller]
    pub fn agent(&self, name: &str, options: &[&str]) -> TouringAgent<'_> {
        let added = self.run("agent add", &[&[name], options].concat());
        TouringAgent {
            tour: self,
            connection: self.server.connect(added["key"].text()),
        }
    }

    /// Notes the methods that a route takes, by trying them on an address of it.
    pub fn try_methods(&self, route: &str, address: &str) {
        for method in [Method::GET, Method::POST] {
            let url = format!("{}{address}", self.server.url);
            let request = http_client().request(method.clone(), url);
            let response = request.header("Sec-Fetch-Site", "same-origin");
            let response = response.send().unwrap();
            if response.status() != 405 && !response.text().unwrap().contains("route_not_found") {
                self.note(&format!("route {route}"), &format!("takes {method}"));
            }
        }
    }

    /// Reads an address of a route, and notes what comes back and which parameters mattered.
    #[track_caller]
    pub fn get(&self, route: &str, address: &str, token: Option<&str>) -> Value {
        let subject = format!("route {route}");
        let response = self.request(address, token);
        assert_eq!(response.status(), 200, "{address}");
        for name in ["etag", "x-site-revision"] {
            if response.headers().contains_key(name) {
                self.note(&subject, &format!("sends {name}"));
            }
        }
        let content_type = response.headers()["content-type"].to_str().unwrap();
        self.note(&subject, &format!("sends {content_type}"));
        let result = response.json().unwrap_or_default();
        self.note_result(&subject, &result);
        self.try_methods(route, address);
        self.try_parameters(&subject, address, token);
        result
    }

    /// Some routes ignore what they do not know, so a parameter must make a difference.
    #[track_caller]
    fn try_parameters(&self, subject: &str, address: &str, token: Option<&str>) {
        let Some((path, query)) = address.split_once('?') else {
            return;
        };
        let reply = |address: &str| {
            let response = self.request(address, token);
            let caching = response.headers().get("cache-control").cloned();
            (response.status(), caching, response.bytes().unwrap())
        };
        let whole = reply(address);
        for pair in query.split('&') {
            let others: Vec<&str> = query.split('&').filter(|other| *other != pair).collect();
            let without = reply(&format!("{path}?{}", others.join("&")));
            assert!(without != whole, "`{pair}` does nothing in {address}");
            let name = pair.split(['=', '[']).next().unwrap();
            self.note(subject, &format!("takes ?{name}"));
        }
    }

    fn request(&self, address: &str, token: Option<&str>) -> Response {
        let mut request = http_client().get(format!("{}{address}", self.server.url));
        if let Some(token) = token {
            request = request.bearer_auth(token);
        }
        request.send().unwrap()
    }
}

impl TouringAgent<'_> {
    /// Notes every tool with its arguments, and every resource.
    pub fn read_lists(&self) {
        for tool in self.connection.tools().list() {
            let subject = format!("tool {}", tool["name"].text());
            let mut description = self.tour.description();
            description.note_arguments(&subject, "", &tool["inputSchema"]);
        }
        for (method, list, uri) in [
            ("resources/list", "resources", "uri"),
            (
                "resources/templates/list",
                "resourceTemplates",
                "uriTemplate",
            ),
        ] {
            for resource in self.connection.rpc(method, json!({}))["result"][list].list() {
                let subject = format!("resource {}", resource[uri].text());
                let line = format!("is named {}", resource["name"].text());
                self.tour.note(&subject, &line);
            }
        }
    }

    #[track_caller]
    pub fn read_resource(&self, template: &str, uri: &str) {
        let document = self.connection.resource(uri);
        self.tour
            .note_result(&format!("resource {template}"), &document);
    }
}

impl Caller for TouringAgent<'_> {
    fn try_call(&self, tool: &str, arguments: Value) -> Result<Value, Faults> {
        let outcome = self.connection.try_call(tool, arguments);
        match &outcome {
            Ok(result) => self.tour.note_result(&format!("tool {tool}"), result),
            Err(Faults(errors)) => self.tour.note_result("failure of a tool", errors),
        }
        outcome
    }
}

fn with_binary(binary: &Path, model: &Command) -> Command {
    let mut command = Command::new(binary);
    command.args(model.get_args());
    command.current_dir(model.get_current_dir().unwrap());
    command.stdin(Stdio::null());
    for (name, value) in model.get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command
}

fn drafted_rule() -> Answer {
    let rule = banning("product", "title", "mug");
    let message = json!({"role": "assistant", "content": rule.to_string()});
    let reply = json!({
        "model": "local",
        "choices": [{"message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 9000, "completion_tokens": 10, "total_tokens": 9010},
    });
    Answer::new(200, reply)
}
