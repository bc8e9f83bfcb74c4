//! One call that changes, or reads, every page of the site.

use crate::catalogue::Catalogue;
use crate::support::*;
use crate::writes::writer;
use crate::{median, report, seconds};

const TARGET_SECONDS: f64 = 2.0;
const RUNS: usize = 5;

pub fn measure(name: &str, database: Database) {
    let catalogue = Catalogue::build(database, 1);
    let agent = writer(&catalogue);
    let pages = catalogue.pages;
    println!("{name}: one call on {pages} pages");
    let time = |work: &str, tool: &str, arguments: Value, (counted, count): (&str, usize)| {
        let mut times = Vec::new();
        for _ in 0..RUNS {
            let set = agent.open();
            let (time, reply) = seconds(|| match tool {
                "audit_site" => agent.call(tool, arguments.clone()),
                _ => set.call(tool, arguments.clone()),
            });
            assert_eq!(reply.pointer(counted), Some(&json!(count)), "{reply}");
            times.push(time);
            set.ask("discard_change_set");
        }
        let target = (tool == "replace_text").then_some(("the target", TARGET_SECONDS));
        report(work, median(times), "s", target);
    };
    let word = json!({"find": "the", "replace": "pot", "type": "page"});
    time("Replace a word", "replace_text", word, ("/updated", pages));
    let pattern =
        json!({"find": r"(\w+) the", "regex": true, "replace": "${1} pot", "type": "page"});
    time(
        "  by a regular expression",
        "replace_text",
        pattern,
        ("/updated", pages),
    );
    let search = json!({"find": "the", "type": "page"});
    time("Find it", "find_text", search, ("/entries", pages));
    let compute = json!({"type": "page", "compute": {"title": "entry.title + '!'"}});
    time(
        "Compute a field",
        "update_entries",
        compute,
        ("/updated", pages),
    );
    time(
        "Audit under ten rules",
        "audit_site",
        json!({}),
        ("/total", 0),
    );
    let cost = json!({"name": "cost", "type": "decimal", "renamed_from": "price"});
    let rename = json!({"slug": "product", "base_version": 1, "definition": product_with(cost)});
    let work = "Rename a field that all quote, with its checks";
    time(
        work,
        "revise_content_type",
        rename,
        ("/carried/entries", pages),
    );
}
