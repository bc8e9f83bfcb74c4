//! Whatever a site has been through, a planned query gives what a plain scan would.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Map, Value, json};

use super::super::path::Path;
use super::super::values::Trail;
use super::*;
use crate::entry::{EntryDoc, Writing};
use crate::fixtures::{self, blocks, field, list, patch, stamp, text};
use crate::links::{Lookups, Resolver};
use crate::settings;
use crate::snapshot::{Purpose, Update};

/// Enough for an index to have many blocks, and for a filter to leave few.
const THINGS: usize = 200;
const MAKERS: usize = 4;
const LOCALES: [&str; 3] = ["en", "sv", "de"];

fn localized(mut field: Value) -> Value {
    field["localized"] = json!(true);
    field
}

fn reference(name: &str, settings: Value) -> Value {
    json!({"name": name, "type": "reference", "settings": settings})
}

fn schemas() -> Vec<Update> {
    let mut name = localized(text("name"));
    name["required"] = json!(true);
    let maker = fixtures::entity("maker", json!([name, field("size", "number")]));
    let thing = fixtures::entity(
        "thing",
        json!([
            name,
            field("price", "decimal"),
            field("size", "number"),
            field("on", "boolean"),
            field("day", "date"),
            field("at", "date_time"),
            localized(list(text("tags"))),
            blocks("parts", "hero", json!([text("title")])),
            reference("maker", json!({"target": "maker"})),
            reference("made_by", json!({"target": "maker", "field": "name"})),
            reference("next", json!({"targets": ["thing", "maker"]})),
        ]),
    );
    vec![
        fixtures::put("schema/maker", fixtures::schema(1, &maker)),
        fixtures::put("schema/thing", fixtures::schema(1, &thing)),
    ]
}

fn start() -> Arc<Snapshot> {
    let mut doc = EntryDoc::default();
    let locales = LOCALES.map(|code| json!({"code": code}));
    doc.values.insert(settings::LOCALES.into(), json!(locales));
    let mut updates = schemas();
    let doc = Doc::Entry(Arc::new(doc));
    updates.push((settings::item(), Some(Published::draft(doc))));
    Arc::new(Snapshot::default().with(1, updates))
}

fn texts() -> impl Strategy<Value = Value> {
    let long = "a".repeat(200);
    let mut texts = ["a", "A", "ab", "a b", "ä", "a\u{308}b", "z", "Å", "b"]
        .map(str::to_owned)
        .to_vec();
    texts.extend([format!("{long}x"), format!("{long}y"), long]);
    texts.extend((0..MAKERS).map(|maker| format!("a{{{{maker/{maker}#size}}}}")));
    prop_oneof![3 => select(texts), 1 => "[a-c]{2,4}"].prop_map(Value::from)
}

fn prices() -> impl Strategy<Value = Value> {
    let prices = [
        "-12345678901234567.89",
        "-12345678901234567.88",
        "-1.5",
        "0",
        "0.1",
        "0.10000000000000000001",
        "0.09999999999999999999",
        "10.00",
        "12345678901234567.88",
        "12345678901234568",
        "12345678901234568.5",
    ];
    select(prices.to_vec()).prop_map(Value::from)
}

fn sizes() -> impl Strategy<Value = Value> {
    let unusual = select(vec![json!(-2.5), json!(1e30), json!(1e-40)]);
    prop_oneof![1 => unusual, 5 => (0..100).prop_map(Value::from)]
}

fn days() -> impl Strategy<Value = Value> {
    (1..4, 1..10).prop_map(|(month, day)| json!(format!("2030-0{month}-0{day}")))
}

fn times() -> impl Strategy<Value = Value> {
    let times = [
        "1969-12-31T23:59:59.5Z",
        "2030-01-31T09:00:00Z",
        "2030-01-31T09:00:00.5Z",
    ];
    select(times.to_vec()).prop_map(Value::from)
}

fn keys(count: usize) -> impl Strategy<Value = Value> {
    (0..count).prop_map(|key| json!(key.to_string()))
}

fn some(values: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    prop::option::weighted(0.8, values).prop_map(|value| json!(value))
}

fn tags() -> impl Strategy<Value = Value> {
    prop::collection::vec(texts(), 0..3).prop_map(Value::from)
}

/// An entry's values in each locale that it has. With none, it is removed.
#[derive(Clone, Debug)]
struct Write {
    id: EntryId,
    values: Vec<(&'static str, Value)>,
}

fn thing_writes() -> impl Strategy<Value = Write> {
    let next = prop_oneof![
        (0..THINGS).prop_map(|key| json!(format!("thing/{key}"))),
        (0..MAKERS).prop_map(|key| json!(format!("maker/{key}"))),
    ];
    let plain = (
        some(prices()),
        some(sizes()),
        any::<Option<bool>>(),
        some(days()),
        some(times()),
    );
    let linked = (some(keys(MAKERS)), some(keys(MAKERS)), some(next));
    let written = (texts(), tags(), texts(), select(LOCALES.to_vec()));
    let swedish = prop::option::of((texts(), tags()));
    (0..THINGS, plain, linked, written, swedish).prop_map(
        |(key, plain, linked, written, swedish)| {
            let (price, size, on, day, at) = plain;
            let (maker, made_by, next) = linked;
            let (name, tags, title, first_locale) = written;
            let first = json!({
                "name": name, "price": price, "size": size, "on": on, "day": day, "at": at,
                "tags": tags, "parts": [{"_block": "hero", "title": title}],
                "maker": maker, "made_by": made_by, "next": next,
            });
            let mut values = vec![(first_locale, first)];
            values.extend(swedish.map(|(name, tags)| ("sv", json!({"name": name, "tags": tags}))));
            let id = EntryId::new("thing", &key.to_string());
            Write { id, values }
        },
    )
}

fn maker_writes() -> impl Strategy<Value = Write> {
    (0..MAKERS, select(LOCALES.to_vec()), "[a-c]", 0..3).prop_map(|(key, locale, name, size)| {
        Write {
            id: EntryId::new("maker", &key.to_string()),
            values: vec![(locale, json!({"name": name, "size": size}))],
        }
    })
}

fn writes(count: std::ops::Range<usize>) -> impl Strategy<Value = Vec<Write>> {
    let write = prop_oneof![6 => thing_writes(), 1 => maker_writes()];
    let or_removal = (write, 0..5).prop_map(|(mut write, chance)| {
        if chance == 0 {
            write.values.clear();
        }
        write
    });
    prop::collection::vec(or_removal, count)
}

fn update(site: &Snapshot, write: &Write) -> Update {
    let content_type = site.content_type(&write.id.content_type).unwrap();
    let mut doc = None;
    for (code, values) in &write.values {
        let locales = site.locales();
        let writing = Writing::new(locales.clone(), locales.find(code).cloned());
        let patch = patch(values.clone());
        doc = Some(
            writing
                .try_patch(&patch, content_type, doc.as_ref(), &stamp())
                .0,
        );
    }
    let published = doc.map(|doc| Published::draft(Doc::Entry(Arc::new(doc))));
    (ItemId::Entry(write.id.clone()), published)
}

#[derive(Clone, Debug)]
struct Step {
    /// As a preview or an earlier revision does, it builds on another snapshot than the last.
    branches_from: Option<Index>,
    revises_types: bool,
    writes: Vec<Write>,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = (
        prop::option::weighted(0.3, any::<Index>()),
        prop::bool::weighted(0.1),
        prop_oneof![3 => writes(1..4), 1 => writes(20..120)],
    );
    let step = step.prop_map(|(branches_from, revises_types, writes)| Step {
        branches_from,
        revises_types,
        writes,
    });
    prop::collection::vec(step, 3..7)
}

fn conditions() -> impl Strategy<Value = (String, Value)> {
    let on = |paths: &[&'static str], operand: BoxedStrategy<Value>, is_text: bool| {
        let mut operators = vec!["eq", "ne", "lt", "lte", "gt", "gte", "in", "exists"];
        if is_text {
            operators.extend(["contains", "starts_with"]);
        }
        let operands = prop::collection::vec(operand, 1..5);
        (
            select(paths.to_vec()),
            select(operators),
            operands,
            any::<bool>(),
        )
    };
    let texts_at = [
        "name",
        "tags",
        "parts.title",
        "made_by",
        "maker.name",
        "next.name",
    ];
    let condition = prop_oneof![
        4 => on(&texts_at, texts().boxed(), true),
        2 => on(&["size", "maker.size", "next.size"], sizes().boxed(), false),
        1 => on(&["price"], prices().boxed(), false),
        1 => on(&["on"], any::<bool>().prop_map(Value::from).boxed(), false),
        1 => on(&["day"], days().boxed(), true),
        1 => on(&["at"], times().boxed(), false),
        1 => on(&["at"], select(vec![json!("2030-01-31"), json!("1969-12-31")]).boxed(), false),
        2 => on(&["_key", "maker"], keys(THINGS).boxed(), true),
    ];
    condition.prop_map(|(path, operator, mut operands, flag)| {
        let operand = match operator {
            "in" => operands.into(),
            "exists" => flag.into(),
            _ => operands.remove(0),
        };
        (format!("{path}.{operator}"), operand)
    })
}

/// Both ends of a range, on one value or on several.
fn ranges() -> impl Strategy<Value = Vec<(String, Value)>> {
    let ends = prop_oneof![
        (Just("size"), sizes(), sizes()),
        (Just("day"), days(), days()),
        (Just("tags"), texts(), texts()),
    ];
    ends.prop_map(|(path, low, high)| {
        vec![(format!("{path}.gte"), low), (format!("{path}.lt"), high)]
    })
}

/// Alternatives, one of which has its own.
fn choices() -> impl Strategy<Value = Vec<(String, Value)>> {
    let few = || prop::collection::vec(conditions(), 1..3).prop_map(Map::from_iter);
    (few(), few(), few(), few(), few()).prop_map(|(all, first, mut second, third, fourth)| {
        second.insert(OR.to_owned(), json!([third, fourth]));
        let choice = (OR.to_owned(), json!([first, second]));
        all.into_iter().chain([choice]).collect()
    })
}

#[derive(Clone, Debug)]
struct Asked {
    filter: Value,
    sort: Vec<(&'static str, bool)>,
    locale: &'static str,
    purpose: Purpose,
    offset: usize,
    limit: usize,
}

fn queries() -> impl Strategy<Value = Vec<Asked>> {
    let filter =
        prop_oneof![4 => prop::collection::vec(conditions(), 0..4), 1 => ranges(), 2 => choices()];
    let paths = [
        "name",
        "price",
        "size",
        "on",
        "day",
        "at",
        "_key",
        "made_by",
        "next.size",
    ];
    let sort = prop::collection::vec((select(paths.to_vec()), any::<bool>()), 0..3);
    let purposes = vec![Purpose::Editing, Purpose::Delivery, Purpose::StrictDelivery];
    let reader = (select(LOCALES.to_vec()), select(purposes));
    let asked = (filter, sort, reader, 0..60_usize, 1..40_usize);
    let asked = asked.prop_map(|(filter, sort, (locale, purpose), offset, limit)| Asked {
        filter: Map::from_iter(filter).into(),
        sort,
        locale,
        purpose,
        offset,
        limit,
    });
    prop::collection::vec(asked, 12)
}

fn passes(conditions: &Conditions, site: &Snapshot, entry: &Entry) -> bool {
    let mut filters = conditions.filters.iter();
    let mut choices = conditions.choices.iter();
    filters.all(|filter| filter.passes(site, entry, &mut Trail::unlimited()))
        && choices.all(|choice| choice.iter().any(|one| passes(one, site, entry)))
}

/// Reads every entry, and compares keys as values, with no index and none of its bytes.
fn scanned(query: &Query, sort: &[(&str, bool)]) -> Vec<Arc<str>> {
    let site = query.site;
    let mut rows = Vec::new();
    for entry in site.entries_of(query.collection) {
        if !passes(&query.conditions, site, entry) {
            continue;
        }
        let mut keys = Vec::new();
        for (name, _) in sort {
            let path = Path::read(site, &query.collection.content_type, name).unwrap();
            keys.push(
                path.kind
                    .ordered(site, &path.sort_value(site, entry, &mut Trail::unlimited())),
            );
        }
        rows.push((keys, entry.id.key.clone()));
    }
    // The sort is stable, and entries come in the order of their keys.
    rows.sort_by(|(ours, _), (theirs, _)| {
        let columns = ours.iter().zip(theirs).zip(sort);
        columns.fold(Ordering::Equal, |order, (keys, (_, descending))| {
            order.then(match keys {
                (Some(ours), Some(theirs)) if *descending => theirs.cmp(ours),
                (Some(ours), Some(theirs)) => ours.cmp(theirs),
                (ours, theirs) => ours.is_none().cmp(&theirs.is_none()),
            })
        })
    });
    rows.into_iter().map(|(_, key)| key).collect()
}

fn keys_of(page: &Page) -> Vec<Arc<str>> {
    let entries = page.entries.iter();
    entries.map(|entry| entry.id.key.clone()).collect()
}

fn assert_equals_scan(site: &Arc<Snapshot>, asked: &Asked) {
    let site = site.seen_in(site.locales().find(asked.locale), asked.purpose);
    let term =
        |(name, descending): &(&str, bool)| format!("{}{name}", if *descending { "-" } else { "" });
    let sort: Vec<String> = asked.sort.iter().map(term).collect();
    let things = site.collection("thing").unwrap();
    let query = Query::read(&site, things, &asked.filter, &sort.join(",")).unwrap();
    let expected = scanned(&query, &asked.sort);

    let matches = query.matches().unwrap();
    for entry in things.entries() {
        let key = &entry.id.key;
        assert_eq!(matches.has(key), expected.contains(key), "{asked:?}");
    }

    let mut window = Window {
        cursor: None,
        offset: asked.offset,
        limit: asked.limit,
    };
    let quick = query.quick_page(window).unwrap();
    for page in quick.into_iter().chain([query.page(window).unwrap()]) {
        let rest = expected.get(asked.offset..).unwrap_or_default();
        assert_eq!(
            keys_of(&page),
            rest[..rest.len().min(asked.limit)],
            "{asked:?}"
        );
        assert_eq!(page.total, expected.len(), "{asked:?}");
        assert_eq!(page.has_more, rest.len() > asked.limit, "{asked:?}");
    }

    window.offset = 0;
    let mut page = query.page(window).unwrap();
    let mut paged = keys_of(&page);
    while page.has_more {
        let cursor = cursor::encode(query.place_after(page.entries.last().unwrap()));
        let cursor = Some(cursor.as_str());
        page = query.page(Window { cursor, ..window }).unwrap();
        paged.extend(keys_of(&page));
    }
    assert_eq!(paged, expected, "{asked:?}");
}

/// By the entry's serial.
type Renderings = BTreeMap<u64, (Value, Lookups)>;

fn assert_renderings_hold_only_while_true(site: &Arc<Snapshot>, known: &mut Renderings) {
    let site = site.seen_in(site.locales().find("sv"), Purpose::Delivery);
    for entry in site.entries_of(site.collection("thing").unwrap()).take(30) {
        let mut resolver = Resolver::new(&site);
        let rendered = resolver.entry(entry, 2).unwrap();
        match known.get(&entry.serial()) {
            Some((earlier, lookups)) if lookups.hold_in(&site) => assert_eq!(*earlier, rendered),
            _ => drop(known.insert(entry.serial(), (rendered, resolver.into_lookups()))),
        }
    }
}

/// The same runs each time. `PROPTEST_CASES` asks for more, and `PROPTEST_RNG_SEED` for others.
fn seeded() -> ProptestConfig {
    let mut config = ProptestConfig::default();
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = 24;
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config.failure_persistence = None;
    config.max_shrink_iters = 100;
    config
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn planned_queries_equal_a_plain_scan_across_publishes_previews_and_locales(
        first in writes(0..400),
        steps in steps(),
        queries in queries(),
    ) {
        let first = Step { branches_from: None, revises_types: false, writes: first };
        let mut sites = vec![start()];
        let mut renderings = Renderings::new();
        for step in [first].iter().chain(&steps) {
            let from = match step.branches_from {
                Some(index) => index.get(&sites),
                None => sites.last().unwrap(),
            };
            let mut updates: Vec<Update> = step.writes.iter().map(|write| update(from, write)).collect();
            if step.revises_types {
                updates.extend(schemas());
            }
            let site = Arc::new(from.with(from.revision + 1, updates));
            for asked in &queries {
                assert_equals_scan(&site, asked);
            }
            assert_renderings_hold_only_while_true(&site, &mut renderings);
            sites.push(site);
        }
    }
}
