//! How long the desk's lists, searches and a long form take to open.
//!
//! `FLUENTCMS_BENCH_SCALE=1` makes the site 10,000 pages instead of 100,000.

use std::cell::Cell;

use crate::catalogue::Catalogue;
use crate::support::*;
use crate::writes::writer;
use crate::{median, report, seconds};

const TARGET_MS: f64 = 300.0;
const RUNS: usize = 7;
const FIELDS: usize = 300;
const SMALL_SETS: usize = 200;
const LIST: &str = "/entries/page";

struct Desk<'a> {
    catalogue: &'a Catalogue,
    visitor: Visitor,
    saves: Cell<usize>,
}

pub fn measure(name: &str, database: Database) {
    let scale = std::env::var("FLUENTCMS_BENCH_SCALE").map_or(10, |scale| scale.parse().unwrap());
    let catalogue = Catalogue::build(database, scale);
    seed_long_form(&catalogue.site);
    let desk = Desk {
        visitor: catalogue.site.visitor("reviewer"),
        catalogue: &catalogue,
        saves: Cell::new(0),
    };
    println!("{name}: the desk, with {} pages", catalogue.pages);
    desk.time_first("A list, first after a start", LIST);
    desk.time_first("A search, first after a start", "/search?q=kettle");
    desk.time("A list", LIST, "page-", || {});
    desk.save();
    desk.time("  inside a draft", LIST, "Changed by you", || {});
    desk.time("  just after a save", LIST, "Changed by you", || {
        desk.save()
    });
    desk.leave_sets_waiting();
    desk.time("  with sets waiting", LIST, "Added by", || {});
    desk.time("  and just after a save", LIST, "by you", || desk.save());
    desk.time_the_rest();
}

fn seed_long_form(site: &Site) {
    let kinds = [
        ("text", json!("A few words")),
        ("number", json!(12)),
        ("boolean", json!(true)),
        ("date", json!("2030-01-31")),
        ("markdown", json!("Some **prose**.")),
    ];
    let mut fields = Vec::new();
    let mut values = json!({});
    for (number, (kind, value)) in kinds.iter().cycle().take(FIELDS).enumerate() {
        let name = format!("field_{number}");
        values[&name] = value.clone();
        fields.push(json!({"name": name, "type": kind}));
    }
    site.seed(|set| {
        set.create_type("survey", json!({"fields": fields}));
        set.create("survey", "long", values)
    });
}

impl Desk<'_> {
    /// Changes one more page in the person's draft.
    fn save(&self) {
        let number = self.saves.replace(self.saves.get() + 1);
        let pick = format!("pick.page-{number}");
        let fields = [
            ("action", "set"),
            ("field", "title"),
            ("value", "Saved"),
            (&pick, "1"),
        ];
        let answer = self.visitor.post("/selection?type=page", &fields);
        assert_eq!(answer.status(), 303);
    }

    /// Many small ones that each add a page and change one, and one that changes every tenth page.
    fn leave_sets_waiting(&self) {
        let agent = writer(self.catalogue);
        let write = |set: &ChangeSet, keys: &[String]| {
            let entry = |key| json!({"key": key, "values": {"title": "Waiting"}});
            let entries: Vec<Value> = keys.iter().map(entry).collect();
            set.call("write_entries", json!({"type": "page", "entries": entries}));
        };
        let large = agent.open();
        let numbers = (0..self.catalogue.pages).step_by(10);
        let keys: Vec<String> = numbers.map(|number| format!("page-{number}")).collect();
        for batch in keys.chunks(500) {
            write(&large, batch);
        }
        for number in 0..SMALL_SETS {
            let set = agent.open();
            write(&set, &[format!("new-{number}"), format!("page-{number}")]);
            set.submit();
        }
    }

    fn time_the_rest(&self) {
        let filters = "field.1=section&test.1=eq&value.1=s7&field.2=title&value.2=kettle";
        for (work, query, expected) in [
            ("  sorted by title", "sort=title", "page-"),
            ("  its hundredth page", "page=100", "page-"),
            ("  with two filters", filters, "page-"),
            ("  of what is in review", "status=review", "new-"),
            ("  searched", "q=kettle+ste", "page-"),
        ] {
            self.time(work, &format!("{LIST}?{query}"), expected, || {});
        }
        let last = self.catalogue.pages - 1;
        let key = format!("page-{last}");
        let lookup = format!("/lookup?offers=entries&type=page&q={key}");
        self.time("The picker, for the last page's key", &lookup, &key, || {});
        self.time(
            "Search, for a key",
            &format!("/search?q={key}"),
            &key,
            || {},
        );
        self.time("  for a start that all have", "/search?q=s", "page-", || {});
        self.time("An entry's page", "/entries/page/page-0", "Pending", || {});
        let work = format!("A form of {FIELDS} fields");
        self.time(&work, "/edit/survey?key=long", "Field 299", || {});
    }

    /// It builds an index.
    fn time_first(&self, work: &str, path: &str) {
        let (time, _) = seconds(|| self.visitor.page(path));
        report(work, time * 1e3, "ms", Some(("the target", TARGET_MS)));
    }

    /// Reports the median. `before` runs ahead of each request, and is not timed.
    fn time(&self, work: &str, path: &str, expected: &str, before: impl Fn()) {
        let mut times = Vec::new();
        for _ in 0..RUNS {
            before();
            let (time, page) = seconds(|| self.visitor.page(path));
            assert!(page.contains(expected), "{path} lacks `{expected}`");
            times.push(time * 1e3);
        }
        report(work, median(times), "ms", Some(("the target", TARGET_MS)));
    }
}
