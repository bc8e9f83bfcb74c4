//! A set from opening to publish, before and after its agent and its entry have a long history.

use super::{Connected, publish_stock};
use crate::catalogue::UNCAPPED;
use crate::support::*;
use crate::{median, report, seconds};

const COPIES: &str =
    "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 14000)";

pub fn measure(name: &str, database: Database) {
    let site = Site::from(database);
    site.seed_shop();
    site.seed_rules([("everything", auto_publishing("true"))]);
    let agent = Connected::new(site.agent_with("publisher", &UNCAPPED));
    let publish = |stock| publish_stock(&agent, "mug", stock);
    let milliseconds = |first: usize| {
        let times = (first..first + 60).map(|stock| seconds(|| publish(stock)).0 * 1e3);
        median(times.collect())
    };
    let young = milliseconds(100);
    // Copied rows, since publishing so many takes minutes.
    site.tamper(&format!(
        "{COPIES} INSERT INTO change_sets
             (site_id, id, number, state, initiator_id, created_at, details)
         SELECT site_id, 'copy-' || n, number + n, state, initiator_id, created_at + n, details
         FROM copies, change_sets WHERE number = (SELECT MAX(number) FROM change_sets);
         {COPIES} INSERT INTO versions
         SELECT site_id, item, number + n, 'copy-' || n, author, doc, created_at
         FROM copies, versions WHERE item = 'entries/product/mug' AND number = 61"
    ));
    // As autovacuum would have, in the time that so many sets take.
    if name == "PostgreSQL" {
        site.tamper("ANALYZE");
    }
    report(
        &format!("{name}: an agent's 14,000th set, open to publish"),
        milliseconds(200),
        "ms",
        Some(("its first", young)),
    );
}
