//! Whatever is selected, filtered and sorted, in any locale and edition, both APIs say the same.

use std::collections::BTreeMap;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proptest::collection::vec;
use proptest::option::of as maybe;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::Map;

use super::*;

const MAKERS: usize = 4;
const POSTS: usize = 30;
const PATHS: [&str; 24] = [
    "name",
    "body",
    "price",
    "size",
    "on",
    "day",
    "at",
    "extra",
    "tags",
    "made_by",
    "venue.city",
    "venue.host.name",
    "seo.title",
    "seo.image",
    "parts.title",
    "parts.image",
    "parts.by.size",
    "maker.name",
    "maker.parent.name",
    "maker.parent.parent.size",
    "makers.name",
    "makers.size",
    "next.name",
    "next.size",
];
const OF_ENTRY: &str = "_type _key _version _url _locale _fallbacks { field locale } \
    _alternates { locale url } \
    _provenance { aiInvolved humanReviewed publishedAt reviewers changeSetId }";

fn words() -> impl Strategy<Value = Value> {
    select(vec!["a", "B", "é", "ab", "z {{maker/1#size}}"]).prop_map(Value::from)
}

fn makers() -> impl Strategy<Value = String> {
    (0..MAKERS).prop_map(|key| key.to_string())
}

fn posts() -> impl Strategy<Value = (Value, Option<Value>)> {
    let block = prop_oneof![
        (maybe(words()), maybe(makers()))
            .prop_map(|(title, by)| json!({"_block": "pull-quote", "title": title, "by": by})),
        words().prop_map(|title| json!({"_block": "meta", "title": title, "image": "pot.png"})),
    ];
    let next = prop_oneof![
        makers().prop_map(|key| format!("maker/{key}")),
        (0..POSTS).prop_map(|key| format!("blog-post/{key}")),
    ];
    let plain = (
        words(),
        maybe(words()),
        maybe(0..9),
        maybe(0..9),
        any::<Option<bool>>(),
        maybe(1..9),
    );
    let linked = (
        vec(makers(), 0..3),
        maybe(makers()),
        maybe(makers()),
        maybe(next),
    );
    let lists = (vec(words(), 0..3), vec(block, 0..3));
    (plain, linked, lists, maybe(words())).prop_map(|(plain, linked, (tags, parts), french)| {
        let (name, body, price, size, on, day) = plain;
        let (all, maker, host, next) = linked;
        let values = json!({
            "name": name, "body": body, "price": price.map(|price| format!("{price}.50")),
            "size": size,
            "on": on, "day": day.map(|day| format!("2030-01-0{day}")),
            "at": day.map(|day| format!("2030-01-0{day}T09:00:00Z")), "extra": {"size": size,
                "tags": tags},
            "tags": tags, "parts": parts, "secret": "s", "venue": {"city": body, "host": host,
                "secret": "s"},
            "seo": on.map(|_| json!({"title": body, "image": "pot.png"})),
            "maker": maker, "makers": all, "made_by": host, "next": next,
        });
        (values, french)
    })
}

/// The steps of a path with its operator, and the operand.
fn conditions() -> impl Strategy<Value = (Vec<&'static str>, Value)> {
    let texts = select(vec![
        "name",
        "tags",
        "parts.title",
        "maker.name",
        "next.name",
        "made_by",
        "venue.city",
    ]);
    let numbers = select(vec!["price", "size", "maker.size"]);
    let days = prop_oneof![
        Just(json!("now")),
        (1..9).prop_map(|day| json!(format!("2030-01-0{day}")))
    ];
    let order = || select(vec!["eq", "ne", "lt", "lte", "gt", "gte"]);
    let flags = || any::<bool>().prop_map(Value::from);
    let condition = prop_oneof![
        (
            texts,
            select(vec!["eq", "ne", "gt", "contains", "starts_with"]),
            words()
        ),
        (numbers, order(), (0..9).prop_map(Value::from)),
        (select(vec!["day", "at"]), order(), days),
        (
            select(vec!["maker", "makers", "_key"]),
            order(),
            makers().prop_map(Value::from)
        ),
        (
            select(vec!["seo", "parts", "extra", "seo.image", "on"]),
            Just("exists"),
            flags()
        ),
    ];
    condition.prop_map(|(path, operator, operand)| {
        (path.split('.').chain([operator]).collect(), operand)
    })
}

#[derive(Debug)]
struct Asked {
    paths: Vec<&'static str>,
    required: Option<(Vec<&'static str>, Value)>,
    alternatives: Vec<(Vec<&'static str>, Value)>,
    sort: &'static str,
    limit: usize,
    locale: &'static str,
    is_strict: bool,
    /// The public, a token, or a preview.
    audience: usize,
}

fn queries() -> impl Strategy<Value = Asked> {
    let sort = select(vec!["", "name", "-price,day", "maker.name", "-at"]);
    let reader = (select(vec!["", "en", "fr"]), any::<bool>(), 0..3_usize);
    (
        subsequence(PATHS.to_vec(), 1..8),
        maybe(conditions()),
        vec(conditions(), 0..3),
        sort,
        3..20_usize,
        reader,
    )
        .prop_map(
            |(paths, required, alternatives, sort, limit, (locale, is_strict, audience))| Asked {
                paths,
                required,
                alternatives,
                sort,
                limit,
                locale,
                is_strict,
                audience,
            },
        )
}

#[derive(Default)]
struct Tree(BTreeMap<&'static str, Tree>);

impl Tree {
    fn of(paths: &[&'static str]) -> Self {
        let mut tree = Self::default();
        for path in paths {
            path.split('.')
                .fold(&mut tree, |tree, step| tree.0.entry(step).or_default());
        }
        tree
    }

    /// The selection of those members that pass.
    fn selection(&self, has: impl Fn(&str) -> bool) -> String {
        let members = self.0.iter().filter(|(name, _)| has(name));
        members
            .map(|(name, inner)| format!("{name} {} ", inner.inside(name)))
            .collect()
    }

    fn inside(&self, name: &str) -> String {
        let all = self.selection(|_| true);
        match name {
            "image" => "{ key url alt caption contentType width height }".to_owned(),
            "venue" | "seo" => format!("{{ {all} }}"),
            "maker" | "makers" | "parent" | "host" | "by" => format!("{{ {OF_ENTRY} {all} }}"),
            "next" => format!(
                "{{ {OF_ENTRY} ... on MakerEntry {{ {all} }} ... on BlogPostEntry {{ {all} }} }}"
            ),
            "parts" => format!(
                "{{ ... on SeoComponent {{ _block {} }} \
                 ... on BlogPostEntry_parts_pull_quote {{ _block {} }} }}",
                self.selection(|name| name != "by"),
                self.selection(|name| name != "image"),
            ),
            _ => String::new(),
        }
    }

    /// What GraphQL must give for a value of REST's.
    fn expected(&self, name: &str, rest: &Value) -> Value {
        match (name, rest) {
            ("extra", _) | (_, Value::Null) => rest.clone(),
            (_, Value::Array(items)) => {
                let items = items.iter().map(|item| self.expected(name, item));
                items.filter(|item| !item.is_null()).collect()
            }
            ("size", _) => json!(rest.as_f64()),
            ("image", _) => json!({
                "key": rest["key"], "url": rest["url"], "alt": rest["alt"],
                "caption": rest["caption"],
                "contentType": rest["content_type"], "width": rest["width"],
                "height": rest["height"],
            }),
            ("venue" | "seo", _) => self.members(rest).into(),
            ("parts", _) => {
                let mut members = self.members(rest);
                members.remove(if rest["_block"] == "meta" {
                    "by"
                } else {
                    "image"
                });
                merged(members.into(), json!({"_block": rest["_block"]}))
            }
            (_, Value::Object(_)) => self.entry(rest),
            _ => rest.clone(),
        }
    }

    fn members(&self, rest: &Value) -> Map<String, Value> {
        let members = self.0.iter();
        members
            .map(|(name, inner)| (name.to_string(), inner.expected(name, &rest[name])))
            .collect()
    }

    fn entry(&self, rest: &Value) -> Value {
        let Some(values) = rest.get("values") else {
            return Value::Null;
        };
        let pairs = |member: &str, key: &str, value: &str| {
            let members = rest[member].as_object()?.iter();
            Some(
                members
                    .map(|(name, held)| json!({key: name, value: held}))
                    .collect::<Value>(),
            )
        };
        let trust = &rest["provenance"];
        merged(
            self.members(values).into(),
            json!({
                "_type": rest["type"], "_key": rest["key"], "_version": rest["version"],
                "_url": rest["url"],
                "_locale": rest["locale"], "_fallbacks": pairs("fallbacks", "field", "locale"),
                "_alternates": pairs("alternates", "locale", "url"),
                "_provenance": {
                    "aiInvolved": trust["ai_involved"], "humanReviewed": trust["human_reviewed"],
                    "publishedAt": trust["published_at"], "reviewers": trust["reviewers"],
                    "changeSetId": trust["change_set_id"],
                },
            }),
        )
    }
}

impl Asked {
    fn rest_query(&self) -> String {
        let parameter = |start: String, (steps, operand): &(Vec<&str>, Value)| {
            let operand = operand.as_str().map_or(operand.to_string(), str::to_owned);
            format!(
                "&filter{start}[{}]={}",
                steps.join("]["),
                utf8_percent_encode(&operand, NON_ALPHANUMERIC)
            )
        };
        let fallback = if self.is_strict { "none" } else { "" };
        let mut query = format!(
            "fields={}&sort={}&limit={}&locale={}&fallback={fallback}",
            self.paths.join(","),
            self.sort,
            self.limit,
            self.locale
        );
        query.extend(
            self.required
                .iter()
                .map(|one| parameter(String::new(), one)),
        );
        for (index, one) in self.alternatives.iter().enumerate() {
            query += &parameter(format!("[_or][{index}]"), one);
        }
        query
    }

    fn filter(&self) -> Value {
        let nested = |(steps, operand): &(Vec<&str>, Value)| {
            steps
                .iter()
                .rfold(operand.clone(), |inner, step| json!({*step: inner}))
        };
        let mut filter = self.required.as_ref().map_or(json!({}), nested);
        if !self.alternatives.is_empty() {
            filter["_or"] = self.alternatives.iter().map(nested).collect();
        }
        filter
    }
}

/// Gives how many entries it compared.
fn compare(server: &Server, asked: &Asked, edition: &str, token: Option<&str>) -> usize {
    let tree = Tree::of(&asked.paths);
    let query = format!(
        "query($filter: BlogPostEntryFilter, $cursor: String) {{ \
         blogPostList(filter: $filter, cursor: $cursor, \
         sort: {:?}, limit: {}, locale: {:?}, fallback: {}) {{ \
         total nextCursor items {{ {OF_ENTRY} {} }} }} }}",
        asked.sort,
        asked.limit,
        asked.locale,
        !asked.is_strict,
        tree.selection(|_| true)
    );
    let mut cursor = String::new();
    let mut compared = 0;
    loop {
        let path = format!(
            "/api/v1/entries/blog-post?{}&cursor={cursor}&{edition}",
            asked.rest_query()
        );
        let (status, rest) =
            token.map_or_else(|| server.get(&path), |token| server.get_as(token, &path));
        assert_eq!(status, 200, "{path}: {rest}");
        let items: Value = rest["items"]
            .list()
            .iter()
            .map(|entry| tree.entry(entry))
            .collect();
        compared += items.list().len();
        let page =
            json!({"total": rest["total"], "nextCursor": rest["next_cursor"], "items": items});
        let body =
            json!({"query": query, "variables": {"filter": asked.filter(), "cursor": cursor}});
        let (_, reply) = post(server, edition, token, &body);
        assert_eq!(reply, json!({"data": {"blogPostList": page}}), "{path}");
        match rest["next_cursor"].as_str() {
            Some(next) => cursor = next.to_owned(),
            None => return compared,
        }
    }
}

fn graphql_gives_what_rest_gives(site: &Site) {
    let mut runner = TestRunner::new(seeded(100));
    let posts = vec(posts(), POSTS).new_tree(&mut runner).unwrap().current();
    site.seed(|set| {
        model(set);
        for key in 0..MAKERS {
            let parent = ((key + 1) % MAKERS).to_string();
            set.create(
                "maker",
                &key.to_string(),
                json!({"name": format!("a{key}"), "size": key, "parent": parent}),
            );
        }
        set.translate("fr", "maker", "0", json!({"name": "é"}));
        let english = posts
            .iter()
            .enumerate()
            .map(|(key, (values, _))| json!({"key": key.to_string(), "values": values}));
        set.call(
            "write_entries",
            json!({"type": "blog-post", "entries": Value::from_iter(english)}),
        );
        let french = posts.iter().enumerate().filter_map(|(key, (_, name))| {
            Some(json!({"key": key.to_string(), "values": {"name": name.as_ref()?}}))
        });
        set.call(
            "write_entries",
            json!({"type": "blog-post", "locale": "fr", "entries": Value::from_iter(french)}),
        );
    });
    let token = site.token("front end", &["--preview"]);
    let agent = site.agent("writer");
    let draft = agent.open();
    draft.edit("maker", "1", json!({"size": 8}));
    draft.edit("blog-post", "2", json!({"price": "0.10"}));
    let preview = format!("change_set={}", draft.id);

    let compared = std::cell::Cell::new(0);
    let outcome = runner.run(&queries(), |asked| {
        let (edition, token) =
            [("", None), ("", Some(&*token)), (&preview, Some(&token))][asked.audience];
        compared.set(compared.get() + compare(site.server(), &asked, edition, token));
        Ok(())
    });
    outcome.unwrap();
    assert!(
        compared.get() > 100,
        "only {} entries passed the filters",
        compared.get()
    );
}

on_both_databases!(graphql_gives_what_rest_gives);
