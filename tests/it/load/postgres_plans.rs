//! What a request reads does not grow with the site's past, once PostgreSQL has its statistics.
//! Rows are counted, since times would depend on the machine.

use crate::support::*;

const PAST_ROWS: i64 = 20_000;

/// A backend reports what it has read at the latest when it ends.
fn rows_read_so_far(site: &Site, table: &str) -> i64 {
    site.tamper(
        "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
         WHERE datname = current_database() AND usename = current_user
           AND pid <> pg_backend_pid()",
    );
    site.number(&format!(
        "SELECT seq_tup_read
                + (SELECT SUM(idx_tup_read)::BIGINT FROM pg_stat_user_indexes
                   WHERE relname = '{table}')
         FROM pg_stat_user_tables WHERE relname = '{table}'"
    ))
}

#[track_caller]
fn assert_reads_little_of(table: &str, site: &Site, request: impl FnOnce(&Server)) {
    let before = rows_read_so_far(site, table);
    request(&site.another_server());
    let rows = rows_read_so_far(site, table) - before;
    assert!((1..PAST_ROWS / 4).contains(&rows), "{rows} rows of {table}");
}

#[test]
fn a_desk_list_does_not_read_a_large_set_that_is_published() {
    on_postgres(|database| {
        let site = Site::from(database);
        site.seed_shop();
        site.tamper(&format!(
            "INSERT INTO operations
                 (site_id, change_set_id, item, is_schema, position, ai_involved)
             SELECT site_id, change_set_id, item || n, is_schema, position + n, ai_involved
             FROM generate_series(1, {PAST_ROWS}) n, operations
             WHERE item = 'entries/product/mug';
             ANALYZE"
        ));
        let agent = site.agent("writer");
        for key in ["cup", "jug", "bowl"] {
            agent.open().create("product", key, json!({"title": key}));
        }
        let reviewer = site.visitor("reviewer");
        assert_reads_little_of("operations", &site, |server| {
            let list = reviewer.at(server).page("/entries/product");
            assert!(list.contains("jug"), "{list}");
        });
    });
}

#[test]
fn checks_read_only_the_latest_sets_of_their_agent() {
    on_postgres(|database| {
        let site = Site::from(database);
        site.seed_shop();
        let key = site.issue_key("writer", &[]);
        let restock = |agent: &Agent, stock: u32| {
            let set = agent.open();
            set.update("product", "mug", 1, json!({"stock": stock}));
            set.submit();
        };
        restock(&site.server().connect(&key), 6);
        site.tamper(&format!(
            "INSERT INTO change_sets (site_id, id, number, state, initiator_id, created_at, details)
             SELECT site_id, 'copy-' || n, number + n, 'published', initiator_id, n, details
             FROM generate_series(1, {PAST_ROWS}) n, change_sets
             WHERE number = (SELECT MAX(number) FROM change_sets);
             ANALYZE"
        ));
        assert_reads_little_of("change_sets", &site, |server| {
            restock(&server.connect(&key), 7);
        });
    });
}
