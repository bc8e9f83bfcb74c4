//! The steps that are calls to tools.

use fluentcms::core::component::{self, Component};
use fluentcms::core::state::State;

use super::content::{
    Edit, KEYS, MEMO, Rule, SECRET, page_definition, person_fields, toggle, value_for,
};
use super::driver::Driver;
use super::steps::{AGENTS, Author, Links, Rewrite};
use crate::support::*;

/// The page type, in one of its versions.
struct PageType {
    version: i64,
    definition: Value,
}

/// The word that marks what an author must never be told, and its name in the tally.
fn hidden_from(author: Author) -> Option<(&'static str, &'static str)> {
    match author {
        Author::WithoutSecret => Some((SECRET, "withheld: a denied field")),
        Author::PagesOnly => Some((MEMO, "withheld: a denied type")),
        Author::First | Author::Second | Author::Admin => None,
    }
}

impl Driver<'_> {
    /// Gives the reply, unless the call was refused. Neither may hold anything hidden.
    async fn call(&self, caller: Author, tool: &str, arguments: Value) -> Option<Value> {
        let outcome = self
            .tools
            .call(&self.actors[&caller], tool, arguments)
            .await;
        let told = match &outcome {
            Ok(reply) => reply.to_string(),
            Err(error) => {
                assert!(!error.has_code("internal_error"), "{tool} failed");
                self.tally
                    .count(&format!("refused: {}", error.errors[0].code));
                error.to_json().to_string()
            }
        };
        if let Some((hidden, _)) = hidden_from(caller) {
            assert!(
                !told.contains(hidden),
                "{tool} told {caller:?} too much: {told}"
            );
        }
        outcome.ok()
    }

    /// Once a set is submitted, its reviewer does the writing. A scoped key's set stays its own
    /// work, so that all of it can be held to the scopes.
    async fn write(&self, author: Author, tool: &str, arguments: Value) -> bool {
        let is_scoped = hidden_from(author).is_some();
        let caller = if is_scoped || self.state(author).await == State::Open {
            author
        } else {
            Author::Admin
        };
        let target = json!({"change_set_id": self.sets[&author].id});
        let reply = self.call(caller, tool, merged(arguments, target)).await;
        self.engine.finish_own_jobs().await.unwrap();
        if reply.is_some() {
            self.tally.count(&format!("called: {tool}"));
        }
        reply.is_some()
    }

    async fn write_entry(&self, author: Author, slug: &str, entry: Value) -> bool {
        let arguments = json!({"type": slug, "entries": [entry]});
        self.write(author, "write_entries", arguments).await
    }

    /// The type as it is published, and as the author's set would leave it.
    async fn page_types(&self, author: Author) -> [PageType; 2] {
        let review = self.review(author).await;
        review.sites().map(|site| {
            let pages = site.collection("page").unwrap();
            PageType {
                version: pages.published.version.number,
                definition: pages.content_type.definition(),
            }
        })
    }

    /// The component as the author's set would leave it.
    async fn person(&self, author: Author) -> Component {
        let review = self.review(author).await;
        let [_, site] = review.sites();
        let published = site.item(&component::item("person")).unwrap();
        Component::of("person", &published.version).unwrap()
    }

    /// A definition only names a component, so this adds the fields.
    async fn with_copy(&self, author: Author, field: &Value) -> Value {
        let mut field = field.clone();
        if field["type"] == "component" {
            field["settings"]["fields"] = self.person(author).await.fields;
        }
        field
    }

    pub async fn write_first_content(&mut self) {
        let author = Author::Admin;
        let person = json!({"name": "person", "fields": person_fields()});
        assert!(self.write(author, "propose_component", person).await);
        for (slug, definition) in [("page", page_definition()), ("memo", category())] {
            let arguments = json!({"name": slug, "slug": slug, "definition": definition});
            assert!(self.write(author, "create_content_type", arguments).await);
        }
        for key in 1..KEYS {
            let mut values = json!({});
            for field in page_definition()["fields"].list() {
                let field = self.with_copy(author, field).await;
                values[field["name"].text()] = value_for(&field, 0, self.next_serial());
            }
            let entry = json!({"key": key.to_string(), "values": values});
            assert!(self.write_entry(author, "page", entry).await);
        }
        self.write_memo(author).await;
    }

    pub async fn write_field(&mut self, author: Author, key: usize, name: &str, variant: usize) {
        let [_, proposed] = self.page_types(author).await;
        let fields = proposed.definition["fields"].list();
        let Some(field) = fields.iter().find(|field| field["name"] == name) else {
            return;
        };
        let field = self.with_copy(author, field).await;
        let value = value_for(&field, variant, self.next_serial());
        let entry = json!({"key": key.to_string(), "values": {name: value}});
        self.write_entry(author, "page", entry).await;
    }

    pub async fn write_fact(&mut self, author: Author, key: usize, name: &str) {
        let origin = if name == "secret" { SECRET } else { "List" };
        let fact = json!({"source": format!("{origin} {}", self.next_serial())});
        let entry = json!({"key": key.to_string(), "values": {}, "facts": {name: fact}});
        if self.write_entry(author, "page", entry).await {
            self.tally.count("called: write_entries, with a fact alone");
        }
    }

    pub async fn write_memo(&mut self, author: Author) {
        let title = format!("{MEMO} {}", self.next_serial());
        let entry = json!({"key": "0", "values": {"title": title}});
        self.write_entry(author, "memo", entry).await;
    }

    pub async fn delete(&mut self, author: Author, key: usize, links: Links) {
        let key = key.to_string();
        let site = self.engine.published().await.unwrap();
        let Ok(entry) = site.known_entry("page", &key) else {
            return;
        };
        let mut pages = site.collection("page").unwrap().entries();
        let other = pages.find(|other| other.id != entry.id);
        let mut arguments = json!({"type": "page", "key": key, "base_version": entry.version()});
        match links {
            Links::Keep => {}
            Links::Replace => arguments["replace_with"] = json!(other.map(|other| &other.id.key)),
            Links::Remove => arguments["unlink"] = json!(true),
        }
        if self.write(author, "delete_entry", arguments).await && matches!(links, Links::Remove) {
            self.sets.get_mut(&author).unwrap().unlinks = true;
        }
    }

    pub async fn move_page(&self, author: Author, key: usize) {
        let mut keys = (0..=KEYS).map(|key| key.to_string());
        let free = keys.find(|key| !self.live.has(&format!("entries/page/{key}")));
        if let Some(free) = free {
            let arguments = json!({"type": "page", "key": key.to_string(), "new_key": free});
            self.write(author, "move_entry", arguments).await;
        }
    }

    pub async fn restore(&mut self, author: Author, key: usize, version: Option<i64>) {
        let arguments = json!({"type": "page", "key": key.to_string(), "version": version});
        if self.write(author, "restore_entry", arguments).await {
            self.sets.get_mut(&author).unwrap().restores = true;
        }
    }

    pub async fn reorder(&self, author: Author, key: usize) {
        let key = key.to_string();
        let review = self.review(author).await;
        let [_, site] = review.sites();
        if let Ok(entry) = site.known_entry("page", &key)
            && let Some(blocks) = entry.values.get("body")
        {
            let body: Vec<&Value> = blocks.list().iter().rev().collect();
            let entry = json!({"key": key, "values": {"body": body}});
            self.write_entry(author, "page", entry).await;
        }
    }

    pub async fn rewrite(&mut self, author: Author, key: usize, kind: Rewrite) {
        let serial = self.next_serial();
        let [_, page] = self.page_types(author).await;
        let (tool, arguments) = match kind {
            Rewrite::Replace => {
                let arguments =
                    json!({"find": r"\d+", "regex": true, "replace": serial.to_string()});
                ("replace_text", arguments)
            }
            Rewrite::Compute => {
                let rest = "has(entry.body) ? entry.body.filter(it, it._block != 'quote') : null";
                (
                    "update_entries",
                    json!({"type": "page", "compute": {"body": rest}}),
                )
            }
            Rewrite::Patch => {
                let review = self.review(author).await;
                let [_, site] = review.sites();
                let entry = site.known_entry("page", &key.to_string());
                let arguments = json!({
                    "type": "page",
                    "key": key.to_string(),
                    "base_version": entry.map_or(1, |entry| entry.version()),
                    "patch": [{"op": "add", "path": "/body/0/title", "value": format!("P{serial}")}],
                });
                ("update_entry", arguments)
            }
            Rewrite::Convert => {
                let mut definition = page.definition;
                Edit::Extra.apply(&mut definition);
                let arguments = json!({
                    "slug": "page",
                    "base_version": page.version,
                    "definition": definition,
                    "amend": true,
                    "convert": {"extra": format!("key + ' {serial}'")},
                });
                ("revise_content_type", arguments)
            }
        };
        if self.write(author, tool, arguments).await {
            self.tally.count(&format!("rewritten: {kind:?}"));
        }
    }

    pub async fn write_settings(&mut self, author: Author, variant: usize) {
        let page = match variant {
            0 => json!({"url": format!("/{}/{{key}}", self.next_serial())}),
            1 => json!({"listed": false}),
            _ => json!({"url": null, "listed": null}),
        };
        let arguments = json!({"settings": {"types": {"page": page}}});
        self.write(author, "update_settings", arguments).await;
    }

    pub async fn revise_component(&self, author: Author) {
        let mut person = self.person(author).await;
        toggle(&mut person.fields, "note");
        let arguments = json!({
            "name": "person",
            "fields": person.fields,
            "base_version": person.version,
        });
        self.write(author, "propose_component", arguments).await;
    }

    /// Says whether the revision was accepted.
    pub async fn revise(&self, author: Author, edit: Edit) -> bool {
        let [published, mut base] = self.page_types(author).await;
        let mut is_stacked = false;
        if base.version == published.version {
            base = self.newest_page_type().await;
            is_stacked = base.version != published.version;
        }
        edit.apply(&mut base.definition);
        let is_accepted = self.propose_type(author, base).await;
        if is_accepted && is_stacked {
            self.tally.count("type: stacked");
        }
        is_accepted
    }

    async fn newest_page_type(&self) -> PageType {
        let arguments = json!({"slug": "page"});
        let reply = self
            .call(Author::Admin, "get_content_type", arguments)
            .await;
        let newest = &reply.unwrap()["content_type"];
        PageType {
            version: newest["version"].as_i64().unwrap(),
            definition: newest["definition"].clone(),
        }
    }

    async fn propose_type(&self, author: Author, base: PageType) -> bool {
        let arguments = json!({
            "slug": "page",
            "base_version": base.version,
            "definition": base.definition,
            "amend": true,
        });
        self.write(author, "revise_content_type", arguments).await
    }

    /// The version on which the author's set builds its revision of the type, if it has one.
    async fn type_base(&self, author: Author) -> Option<i64> {
        let review = self.review(author).await;
        let mut operations = review.operations(0);
        let operation = operations.find(|operation| operation.item == "schema/page")?;
        operation.base_version
    }

    pub async fn remove_type_operation(&self, author: Author, others_rebase: bool) {
        if self.type_base(author).await.is_none() {
            return;
        }
        let arguments = json!({"item": "schema/page"});
        if !self.write(author, "remove_operation", arguments).await {
            return;
        }
        self.tally.count("type: operation removed");
        if others_rebase {
            for other in AGENTS {
                self.rebase(other).await;
            }
        }
    }

    /// Moves the set's revision of the type onto the published version.
    pub async fn rebase(&self, author: Author) {
        let Some(base) = self.type_base(author).await else {
            return;
        };
        let [published, proposed] = self.page_types(author).await;
        let rebased = PageType {
            version: published.version,
            definition: proposed.definition,
        };
        if base != published.version && self.propose_type(author, rebased).await {
            self.tally.count("type: rebased");
        }
    }

    pub async fn toggle_rule(&self, rule: Rule) {
        let definition = if self.live.has_rule(rule.key()) {
            json!({"retired": true})
        } else {
            rule.definition()
        };
        let site = self.engine.published().await.unwrap();
        let published = site.item(&format!("rules/{}", rule.key()).parse().unwrap());
        let base = published.map(|published| published.version.number);
        let arguments = json!({"key": rule.key(), "rule": definition, "base_version": base});
        assert!(self.write(Author::Admin, "propose_rule", arguments).await);
    }

    pub async fn pry(&self, author: Author, key: usize) {
        let id = &self.sets[&author].id;
        let key = key.to_string();
        let calls = [
            ("get_change_set_diff", json!({"id": id})),
            ("get_change_set_checks", json!({"id": id})),
            ("list_entries", json!({"type": "page", "change_set_id": id})),
            ("list_entries", json!({"type": "memo", "change_set_id": id})),
            ("get_entry", json!({"type": "page", "key": key})),
            (
                "get_entry",
                json!({"type": "page", "key": key, "version": 1}),
            ),
            ("get_entry_history", json!({"type": "page", "key": key})),
            (
                "list_facts",
                json!({"status": "unsourced", "change_set_id": id}),
            ),
        ];
        for (tool, arguments) in calls {
            let whole = self.call(Author::Admin, tool, arguments.clone()).await;
            let whole = whole.unwrap_or_default().to_string();
            for agent in AGENTS {
                if let Some((hidden, event)) = hidden_from(agent)
                    && whole.contains(hidden)
                {
                    self.call(agent, tool, arguments.clone()).await;
                    self.tally.count(event);
                }
            }
        }
    }
}
