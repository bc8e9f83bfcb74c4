//! Brings a database to this release's format. A released migration is never edited.

use crate::session::Db;
use crate::{Error, Result, Store};

pub(crate) const MIGRATIONS: &[&str] = &[include_str!("../migrations/0001_site.sql")];

pub(crate) async fn run(store: &Store) -> Result<()> {
    // The usual start finds nothing to do, and need not wait for a writer.
    if applied(&mut store.read().await?).await? == MIGRATIONS.len() {
        return Ok(());
    }
    let mut tx = store.begin().await?;
    if tx.is_postgres() {
        tx.script("SELECT pg_advisory_xact_lock(hashtext('fluentcms migrations'))")
            .await?;
    }
    tx.script("CREATE TABLE IF NOT EXISTS migrations (site_id BIGINT NOT NULL, number BIGINT PRIMARY KEY)").await?;
    for (number, migration) in (1_i64..).zip(MIGRATIONS).skip(applied(&mut tx).await?) {
        tx.script(migration).await?;
        tx.execute(
            "INSERT INTO migrations (site_id, number) VALUES ($1, $2)",
            &[number.into()],
        )
        .await?;
    }
    tx.commit().await
}

async fn applied(db: &mut Db) -> Result<usize> {
    let has_table = if db.is_postgres() {
        "SELECT COUNT(to_regclass('migrations')) WHERE $1 > 0"
    } else {
        "SELECT COUNT(*) FROM sqlite_master WHERE name = 'migrations' AND $1 > 0"
    };
    if db.number(has_table, &[]).await? == 0 {
        return Ok(0);
    }
    let found = db
        .number("SELECT MAX(number) FROM migrations WHERE site_id = $1", &[])
        .await?;
    let known = MIGRATIONS.len() as i64;
    if found > known {
        Err(Error::Newer { found, known })
    } else {
        Ok(found as usize)
    }
}
