//! A site with one person. As a `Caller` it is that person, calling tools from the shell.

use std::ops::Deref;
use std::sync::OnceLock;
use std::thread;

use serde_json::{Value, json};

use super::seeder::Seeder;
use super::stdio::StdioAgent;
use super::{
    Agent, Caller, ChangeSet, Database, Faults, Json, Mcp, PROPAGATION, Run, Server, page, product,
};

pub const EDITOR: &str = "editor@example.com";

pub struct Site {
    // Declared first, so that the server stops before its database goes.
    server: OnceLock<Server>,
    database: Database,
}

impl From<Database> for Site {
    fn from(database: Database) -> Self {
        database.cli(&["user", "add", EDITOR]);
        Self {
            server: OnceLock::new(),
            database,
        }
    }
}

impl Deref for Site {
    type Target = Database;

    fn deref(&self) -> &Database {
        &self.database
    }
}

impl Caller for Site {
    #[track_caller]
    fn try_call(&self, tool: &str, arguments: Value) -> Result<Value, Faults> {
        self.run(&["call", tool, &arguments.to_string()]).outcome()
    }
}

impl Site {
    /// The site's server, started on first use.
    pub fn server(&self) -> &Server {
        self.server.get_or_init(|| self.another_server())
    }

    pub fn another_server(&self) -> Server {
        Server::start(&mut self.command(&["serve"]))
    }

    /// Adds an agent with these options of `agent add`, and returns its key.
    #[track_caller]
    pub fn issue_key(&self, name: &str, options: &[&str]) -> String {
        let added = self.cli(&[&["agent", "add", name], options].concat());
        added["key"].text().to_owned()
    }

    #[track_caller]
    pub fn agent(&self, name: &str) -> Agent {
        self.agent_with(name, &[])
    }

    #[track_caller]
    pub fn agent_with(&self, name: &str, options: &[&str]) -> Agent {
        let key = self.issue_key(name, options);
        self.server().connect(&key)
    }

    /// Adds a token with these options of `token add`.
    pub fn token(&self, name: &str, options: &[&str]) -> String {
        let added = self.cli(&[&["token", "add", name], options].concat());
        added["token"].text().to_owned()
    }

    /// The whole list, as a site with a model has it. Listing contacts nothing.
    pub fn every_tool(&self) -> Value {
        let key = self.issue_key("lister", &[]);
        let model = [
            "--model",
            "openai/made-up",
            "--model-url",
            "http://127.0.0.1:9",
        ];
        let mut serve = self.command(&[&["serve"][..], &model].concat());
        let server = Server::start(serve.env("FLUENTCMS_MODEL_KEY", "made-up"));
        server.connect(&key).tools()
    }

    pub fn stdio_agent(&self, name: &str) -> StdioAgent {
        self.stdio(&self.issue_key(name, &[]))
    }

    pub fn stdio(&self, key: &str) -> StdioAgent {
        StdioAgent::start(self.command(&["mcp"]).env("FLUENTCMS_AGENT_KEY", key))
    }

    /// Runs `review ACTION ID OPTIONS`.
    pub fn review(&self, action: &str, set: &ChangeSet, options: &[&str]) -> Run {
        self.run(&[&["review", action, &set.id], options].concat())
    }

    /// Comments with these options of `review comment`, and returns the comment's id.
    #[track_caller]
    pub fn comment(&self, set: &ChangeSet, text: &str, options: &[&str]) -> String {
        let added = self
            .review("comment", set, &[&[text], options].concat())
            .done();
        added["comment"]["id"].text().to_owned()
    }

    /// Approves and publishes a waiting set, and gives a running server the time it is allowed
    /// to notice.
    #[track_caller]
    pub fn publish(&self, set: &ChangeSet) {
        let approved = self.review("approve", set, &["--publish"]).done();
        assert_eq!(approved["change_set"]["state"], "published");
        self.settle();
    }

    /// Waits as long as a running server may take to learn what another process did.
    pub fn settle(&self) {
        if self.server.get().is_some() {
            thread::sleep(PROPAGATION);
        }
    }

    /// Publishes whatever `write` puts into a new set of the person's.
    #[track_caller]
    pub fn seed<T>(&self, write: impl FnOnce(&ChangeSet) -> T) {
        self.change(write);
    }

    /// Publishes the `product` type and the product `mug`, both at version 1.
    pub fn seed_shop(&self) {
        self.seed(|set| {
            set.create_type("product", product());
            let mug = json!({"title": "Mug", "price": "10.00", "stock": 5});
            set.create("product", "mug", mug)
        });
    }

    /// The shop, the `page` type, and three pages that use the mug: `field`, `token` and `whole`.
    pub fn seed_pages(&self) {
        self.seed_shop();
        self.seed(|set| {
            set.create_type("page", page());
            set.create("page", "field", json!({"price": "mug"}));
            let with_token = json!({"body": "Only ${{product/mug#price}}."});
            set.create("page", "token", with_token);
            set.create("page", "whole", json!({"product": "mug"}))
        });
    }

    /// Publishes like `seed`, and returns the set.
    #[track_caller]
    pub fn change<T>(&self, write: impl FnOnce(&ChangeSet) -> T) -> ChangeSet<'_> {
        let id = match Seeder::for_site(self) {
            Some(seeder) => {
                let id = propose(&seeder, write);
                seeder.close();
                id
            }
            None => propose(self, write),
        };
        let set = self.set(&id);
        self.publish(&set);
        set
    }

    /// Reverts a published set with these options of `review revert`, and returns the undoing set.
    #[track_caller]
    pub fn revert(&self, set: &ChangeSet, options: &[&str]) -> ChangeSet<'_> {
        let options = [&["--reason", "A mistake"], options].concat();
        let undoing = self.review("revert", set, &options).done();
        assert_eq!(undoing["change_set"]["state"], "published");
        self.settle();
        self.set(undoing["change_set"]["id"].text())
    }

    /// A published entry as the tools give it.
    #[track_caller]
    pub fn stored(&self, slug: &str, key: &str) -> Value {
        self.call("get_entry", json!({"type": slug, "key": key}))["entry"].take()
    }

    /// An entry as delivery serves it, or `null`.
    #[track_caller]
    pub fn delivered(&self, slug: &str, key: &str) -> Value {
        self.server().delivered(slug, key)
    }

    /// Audit events that match these options of `audit list`, oldest first.
    pub fn audit(&self, options: &[&str]) -> Value {
        self.log(&[&["list"], options].concat()).into()
    }

    /// One agent's tool calls as `[tool, succeeded, error_codes]`, oldest first.
    pub fn calls_by(&self, agent: &str) -> Value {
        self.log(&["calls"])
            .iter()
            .filter(|call| call["agent"] == agent)
            .map(|call| call.pick(&["tool", "succeeded", "error_codes"]))
            .collect()
    }

    /// How often a security event was recorded.
    pub fn security_events(&self, event: &str) -> usize {
        self.audit(&["--security"])
            .list()
            .iter()
            .filter(|item| item["event"] == event)
            .count()
    }

    fn log(&self, arguments: &[&str]) -> Vec<Value> {
        let newest_first = self.cli(&[&["audit"], arguments, &["--limit", "200"]].concat());
        newest_first["items"].list().iter().rev().cloned().collect()
    }

    pub fn set_count(&self) -> Value {
        self.call("list_change_sets", json!({}))["total"].take()
    }
}

/// Gives the id of the set, which awaits review.
#[track_caller]
fn propose<T>(caller: &impl Caller, write: impl FnOnce(&ChangeSet) -> T) -> String {
    let set = caller.open();
    write(&set);
    set.submit();
    set.id
}
