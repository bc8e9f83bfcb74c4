//! The longest that another agent's write takes beside the heaviest writes of one entry.

use std::thread;
use std::time::Duration;

use super::Connected;
use crate::catalogue::UNCAPPED;
use crate::prose::word;
use crate::support::*;
use crate::{report, seconds};

const BYTES: usize = 1_000_000;

fn seeded_site() -> Site {
    let site = Site::from(Database::sqlite());
    site.seed_locales();
    let block = json!({"name": "prose", "fields": [{"name": "text", "type": "markdown"}]});
    let fields = json!([
        {"name": "body", "type": "markdown", "localized": true},
        {"name": "copy", "type": "json"},
        {"name": "blocks", "type": "blocks", "settings": {"blocks": [block]}},
    ]);
    // Too long for a command line.
    let seeder = site.agent("seeder");
    let set = seeder.open();
    set.create_type("page", json!({"fields": fields}));
    set.create("page", "prose", json!({"body": markdown(0, BYTES)}));
    set.create("page", "short", json!({"body": "Tea."}));
    set.create("page", "blocks", json!({"blocks": blocks(0)}));
    site.publish(set.submit());
    site.seed(|set| {
        for number in 0..50 {
            let rule = banning("page", "body", &format!("banned{number}"));
            set.propose(&format!("rule-{number}"), rule);
        }
    });
    site
}

fn markdown(seed: usize, bytes: usize) -> String {
    let mut text = String::new();
    while text.len() < bytes - 100 {
        let word = word(seed + text.len());
        text += &format!("*{word}* {{{{tea/sencha#price}}}} [{word}](entry:story/brewing). ");
    }
    text
}

fn blocks(seed: usize) -> Value {
    let block = |number| json!({"_block": "prose", "text": word(seed + number * (seed + 1))});
    (0..12_000).map(block).collect()
}

pub fn measure() {
    let site = seeded_site();
    let heavy = site.agent_with("heavy", &UNCAPPED);
    let other = Connected::new(site.agent_with("other", &UNCAPPED));
    let own_set = other.open();
    let longest_beside = |work: &(dyn Fn() + Sync)| {
        thread::scope(|scope| {
            let working = scope.spawn(work);
            let mut longest = 0.0;
            while !working.is_finished() {
                let name = json!({"name": jiff::Timestamp::now().to_string()});
                let (time, _) = seconds(|| own_set.update("tea", "sencha", 2, name));
                longest = f64::max(longest, time * 1e3);
                thread::sleep(Duration::from_millis(5));
            }
            longest
        })
    };
    let alone = longest_beside(&|| thread::sleep(Duration::from_secs(1)));
    let beside = |what: &str, work: &(dyn Fn() + Sync)| {
        let work_name = format!("Longest write beside {what}");
        report(
            &work_name,
            longest_beside(work),
            "ms",
            Some(("alone", alone)),
        );
    };
    // The second write to a set has both of its operation's versions to read.
    let twice = |key: &str, change: &dyn Fn(usize) -> Value| {
        let set = heavy.open();
        for seed in [1, 2] {
            let address = json!({"type": "page", "key": key, "base_version": 1});
            set.call("update_entry", merged(address, change(seed)));
        }
    };
    let body = |seed| json!({"values": {"body": markdown(seed, BYTES)}});
    beside("1 MB of links and tokens", &|| twice("prose", &body));
    beside("four of those at once", &|| {
        race(4, |_| twice("prose", &body));
    });
    beside("12,000 blocks", &|| {
        twice(
            "blocks",
            &|seed| json!({"values": {"blocks": blocks(seed)}}),
        );
    });
    beside("a patch that copies them 100 times", &|| {
        let copy = json!({"op": "copy", "from": "/blocks", "path": "/copy"});
        twice("blocks", &|seed| {
            let mut patch = vec![copy.clone(); 100];
            patch.push(json!({"op": "replace", "path": "/copy", "value": seed}));
            json!({"patch": patch})
        });
    });
    beside("a translation of 1 MB", &|| {
        let set = heavy.open();
        for seed in [1, 2] {
            set.translate("fr", "page", "short", body(seed)["values"].take());
        }
    });
    beside("a move of 1 MB", &|| {
        let arguments = json!({"type": "page", "key": "prose", "new_key": "moved"});
        heavy.open().call("move_entry", arguments);
    });
    beside("a restore of 1 MB", &|| {
        let set = heavy.open();
        set.update("page", "prose", 1, json!({"body": "Tea."}));
        let arguments = json!({"type": "page", "key": "prose", "version": 1});
        set.call("restore_entry", arguments);
    });
    let author = site.visitor("author");
    beside("1 MB saved at the desk", &|| {
        for seed in [1, 2] {
            let form = author.open("/edit/page?key=prose");
            let saved = form.fill("Body", &markdown(seed, BYTES)).press("keep");
            assert_eq!(saved.status(), 303);
        }
    });
}
