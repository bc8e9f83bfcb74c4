//! `schema pull` and `schema push`.

mod deleting;
mod files;
mod keys;
mod renames;
mod repeats;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::support::*;

/// A folder of schema files.
struct Files(TempDir);

impl Files {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    #[track_caller]
    fn pulled(site: &Site) -> Self {
        let files = Self::new();
        files.pull(site).done();
        files
    }

    fn dir(&self) -> &str {
        self.0.path().to_str().unwrap()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn pull(&self, site: &Site) -> Run {
        let mut command = site.command(&["schema", "pull", self.dir(), "--json"]);
        Run::of(command.env("TMPDIR", site.folder()))
    }

    fn push(&self, site: &Site, options: &[&str]) -> Run {
        site.run(&[&["schema", "push", self.dir()], options].concat())
    }

    /// Runs `schema ACTION` over HTTP, where no database can be opened.
    fn with_key(&self, site: &Site, key: &str, action: &str, options: &[&str]) -> Run {
        let url = &site.server().url;
        let mut command = site.command(&["schema", action, self.dir(), "--url", url, "--json"]);
        command.env("FLUENTCMS_DATABASE", "none");
        command.env("TMPDIR", site.folder());
        Run::of(command.env("FLUENTCMS_AGENT_KEY", key).args(options))
    }

    /// Pushes and publishes, and gives what the push printed.
    #[track_caller]
    fn publish(&self, site: &Site, options: &[&str]) -> Value {
        let pushed = self.push(site, options).done();
        site.publish(&set_of(site, &pushed));
        pushed
    }

    #[track_caller]
    fn assert_nothing_to_push(&self, site: &Site) {
        let pushed = self.push(site, &["--delete"]).done();
        assert_eq!(pushed.pick(&["changes", "change_set"]), json!([[], null]));
    }

    #[track_caller]
    fn read(&self, name: &str) -> Value {
        serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap()
    }

    fn write(&self, name: &str, content: impl ToString) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content.to_string()).unwrap();
    }

    #[track_caller]
    fn edit(&self, name: &str, change: impl FnOnce(&mut Value)) {
        let mut content = self.read(name);
        change(&mut content);
        self.write(name, content);
    }

    #[track_caller]
    fn add_field(&self, name: &str, field: Value) {
        self.edit(name, |it| it["fields"].as_array_mut().unwrap().push(field));
    }

    fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    /// Every file's text, by its path in the folder.
    fn texts(&self) -> BTreeMap<String, String> {
        let mut texts = BTreeMap::new();
        add_texts(self.0.path(), "", &mut texts);
        texts
    }
}

fn add_texts(folder: &Path, parent: &str, texts: &mut BTreeMap<String, String>) {
    for entry in fs::read_dir(folder).unwrap() {
        let entry = entry.unwrap();
        let name = format!("{parent}{}", entry.file_name().display());
        if entry.path().is_dir() {
            add_texts(&entry.path(), &format!("{name}/"), texts);
        } else {
            texts.insert(name, fs::read_to_string(entry.path()).unwrap());
        }
    }
}

#[track_caller]
fn set_of<'a>(site: &'a Site, pushed: &Value) -> ChangeSet<'a> {
    site.set(pushed["change_set"]["id"].text())
}

/// Each change as `action item`.
fn changes(pushed: &Value) -> Vec<String> {
    let line = |change: &Value| format!("{} {}", change["action"].text(), change["item"].text());
    pushed["changes"].list().iter().map(line).collect()
}

/// The states of every set, oldest first.
fn states(site: &Site) -> Vec<String> {
    let sets = site.call("list_change_sets", json!({}));
    let sets = sets["items"].list().iter().rev();
    sets.map(|set| set["state"].text().to_owned()).collect()
}

fn text_field(name: &str) -> Value {
    json!({"name": name, "type": "text"})
}

/// Types that refer to each other, a component in a component, locales, settings and rules.
fn seed_magazine(site: &Site) {
    site.seed(|set| {
        let picture = json!([{"name": "file", "type": "media"}, text_field("caption")]);
        set.component("picture", None, picture);
        let meta = json!([
            text_field("summary"),
            {"name": "image", "type": "component", "settings": {"use": "picture"}},
        ]);
        set.component("meta", None, meta);
        let author = json!({"entity": true, "fields": [
            text_field("name"),
            {"name": "fee", "type": "decimal", "private": true},
            {"name": "best", "type": "reference", "settings": {"target": "post"}},
        ]});
        set.create_type("author", author);
        let post = json!({"description": "Ünï 音楽", "fields": [
            {"name": "title", "type": "text", "required": true, "localized": true},
            {"name": "slug", "type": "slug", "localized": true, "settings": {"from": "title"}},
            {"name": "by", "type": "reference", "settings": {"target": "author", "field": "name"}},
            {"name": "meta", "type": "component", "settings": {"use": "meta"}},
            {"name": "sections", "type": "blocks", "settings": {"blocks": [
                {"name": "hero", "fields": [text_field("heading"), text_field("note")]},
                {"name": "figure", "use": "picture"},
            ]}},
            {"name": "links", "type": "list", "settings": {"of": {
                "type": "object", "settings": {"fields": [text_field("href"), text_field("label")]},
            }}},
        ]});
        set.create_type("post", post);
        set.settings(json!({
            "site_url": "https://example.com",
            "locales": [{"code": "en"}, {"code": "fr"}, {"code": "de"}],
            "types": {
                "author": {"listed": false},
                "post": {"title": "title", "url": {"en": "/{slug}", "fr": "/fr/{slug}"}},
            },
        }));
        let mut calm = banning("post", "title", "amazing");
        calm["scope"]["locales"] = json!(["en"]);
        set.propose("calm", calm);
        set.propose("authors", auto_publishing("content_type == 'author'"));
        set.create("author", "ana", json!({"name": "Ana", "fee": "5"}));
        let hello = json!({
            "title": "Hello",
            "by": "ana",
            "meta": {"summary": "Short", "image": {"caption": "A cat"}},
            "sections": [{"_block": "hero", "heading": "Hi", "note": "Psst"}],
            "links": [{"href": "/a", "label": "A"}],
        });
        set.create("post", "hello", hello)
    });
}

fn pulling_twice_gives_the_same_bytes_and_pushing_them_changes_nothing(site: &Site) {
    seed_magazine(site);
    let files = Files::pulled(site);
    let texts = files.texts();
    assert_eq!(
        Vec::from_iter(texts.keys()),
        [
            "components/meta.json",
            "components/picture.json",
            "rules/authors.json",
            "rules/calm.json",
            "settings.json",
            "types/author.json",
            "types/post.json",
        ]
    );
    let start = "{\n  \"slug\": \"post\",\n  \"name\": \"post\",\n  \"entity\": false,\n  \
                 \"description\": \"Ünï 音楽\",\n  \"fields\": [\n";
    assert!(texts["types/post.json"].starts_with(start));

    // What only waits is not the site's schema.
    let waiting = site.open();
    waiting.create_type("draft", category());
    waiting.revise_type("author", 1, category());
    let again = files.pull(site).done();
    assert_eq!(again["unchanged"].list().len(), 7);
    assert_eq!(files.texts(), texts);
    files.assert_nothing_to_push(site);
    assert_eq!(states(site), ["published", "open"]);
}

fn a_whole_schema_reaches_an_empty_site_in_one_set(production: &Site) {
    let staging = Site::from(Database::sqlite());
    seed_magazine(&staging);
    let files = Files::pulled(&staging);

    let rehearsed = files.push(production, &["--dry-run"]).done();
    assert_eq!(
        rehearsed.pick(&["dry_run", "change_set"]),
        json!([true, null])
    );
    assert!(states(production).is_empty());

    let pushed = files.publish(production, &["--rationale", "Go live"]);
    assert_eq!(pushed["changes"], rehearsed["changes"]);
    assert_eq!(
        pushed["change_set"].pick(&["state", "rationale", "operation_count"]),
        json!(["awaiting_review", "Go live", 7])
    );
    assert_eq!(Files::pulled(production).texts(), files.texts());
    assert_eq!(states(production), ["published"]);
}

fn a_push_says_what_changes_however_the_files_spell_it(site: &Site) {
    seed_magazine(site);
    let files = Files::pulled(site);
    files.edit("types/author.json", |author| {
        author["fields"][0]["required"] = json!(false);
        author["fields"][0]["settings"] = json!({});
    });
    files.edit("settings.json", |it| it["locales"][1]["code"] = json!("FR"));
    files.assert_nothing_to_push(site);

    files.add_field("components/picture.json", text_field("credit"));
    files.edit("types/post.json", |post| {
        post["name"] = json!("Post");
        post["fields"][0]["label"] = json!("Headline");
        post["fields"].as_array_mut().unwrap().swap(2, 3);
    });
    files.edit("rules/calm.json", |it| it["severity"] = json!("warn"));
    files.edit("settings.json", |it| {
        it["types"]["author"]["title"] = json!("name")
    });
    let printed = Run::of(&mut site.command(&["schema", "push", files.dir(), "--dry-run"]));
    assert_eq!(
        printed.printed(),
        "update components/picture\n  add `credit`\n\
         update schema/post\n  change its name\n  change `title`: its label\n  \
         reorder the fields\n\
         update settings/site\n  set `types.author.title` to \"name\"\n\
         update rules/calm\n  change its severity\n\
         This was a dry run: nothing is stored.\n"
    );
    files.publish(site, &[]);
    files.assert_nothing_to_push(site);
    assert_eq!(
        site.stored("post", "hello")["values"]["meta"]["summary"],
        "Short"
    );
}

fn a_schema_too_large_for_one_reply_is_pulled_whole(site: &Site) {
    let long = "word ".repeat(4_000);
    let files = Files::new();
    for name in ["a", "b", "c", "d"] {
        let fields = json!([{"name": "text", "type": "text", "description": long}]);
        files.write(
            &format!("components/{name}.json"),
            json!({"fields": fields}),
        );
    }
    let fields: Vec<Value> = ["a", "b", "c"]
        .map(|name| json!({"name": name, "type": "text", "description": long}))
        .into();
    files.write("types/big.json", json!({"name": "Big", "fields": fields}));
    let mut rule = banning("big", "a", "amazing");
    rule["examples"][1]["values"]["a"] = json!(long.repeat(2));
    files.write("rules/long.json", &rule);
    files.publish(site, &[]);

    let pulled = Files::new();
    let key = site.issue_key("ci", &[]);
    pulled.with_key(site, &key, "pull", &[]).done();
    assert_eq!(
        pulled.read("components/d.json")["fields"][0]["description"],
        long
    );
    assert_eq!(pulled.read("types/big.json")["fields"], json!(fields));
    assert_eq!(pulled.read("rules/long.json")["examples"], rule["examples"]);
}

#[test]
fn the_demos_schema_needs_none_of_its_content() {
    let demo = Database::sqlite();
    let _server = Server::start(&mut demo.command(&["serve", "--demo"]));
    let files = Files::new();
    demo.cli(&["schema", "pull", files.dir()]);
    let site = Site::from(Database::sqlite());
    files.publish(&site, &[]);
    assert_eq!(Files::pulled(&site).texts(), files.texts());
}

on_both_databases!(
    a_push_says_what_changes_however_the_files_spell_it,
    a_schema_too_large_for_one_reply_is_pulled_whole,
    a_whole_schema_reaches_an_empty_site_in_one_set,
    pulling_twice_gives_the_same_bytes_and_pushing_them_changes_nothing,
);
