//! Brings a database, or the rows of a backup, to this release's format. A released migration is
//! never edited.

use crate::session::Db;
use crate::{Error, Result, Store, TABLES, Tx};

pub(crate) struct Migration {
    pub tables: &'static str,
    /// What it does to the rows that were there. It also runs on those of an older backup, in
    /// today's tables.
    rows: Option<&'static str>,
}

pub(crate) const MIGRATIONS: &[Migration] = &[
    Migration {
        tables: include_str!("../migrations/0001_site.sql"),
        rows: None,
    },
    Migration {
        tables: include_str!("../migrations/0002_live_items.sql"),
        rows: Some(include_str!("../migrations/0002_live_items.rows.sql")),
    },
    Migration {
        tables: include_str!("../migrations/0003_addresses.sql"),
        rows: None,
    },
    Migration {
        tables: include_str!("../migrations/0004_desk.sql"),
        rows: None,
    },
    Migration {
        tables: include_str!("../migrations/0005_conversation.sql"),
        rows: Some(include_str!("../migrations/0005_conversation.rows.sql")),
    },
    Migration {
        tables: include_str!("../migrations/0006_declarations.sql"),
        rows: None,
    },
    Migration {
        tables: include_str!("../migrations/0007_locales.sql"),
        rows: None,
    },
    Migration {
        tables: concat!(
            include_str!("../migrations/0008_areas.sql"),
            include_str!("../migrations/0008_connections.sql"),
            include_str!("../migrations/0008_signing_in.sql"),
        ),
        rows: None,
    },
    Migration {
        tables: include_str!("../migrations/0009_moving_in.sql"),
        rows: None,
    },
    Migration {
        tables: include_str!("../migrations/0010_asking.sql"),
        rows: None,
    },
    Migration {
        tables: include_str!("../migrations/0011_pictures.sql"),
        rows: Some(include_str!("../migrations/0011_pictures.rows.sql")),
    },
];

/// The version of what this release stores, in a database and in a backup.
pub const FORMAT: usize = MIGRATIONS.len();

pub(crate) async fn run(store: &Store) -> Result<()> {
    let mut db = store.read().await?;
    let found = applied(&mut db).await?;
    check_encoding(&mut db, found).await?;
    drop(db);
    // The usual start finds nothing to do, and need not wait for a writer.
    if found == FORMAT {
        return Ok(());
    }
    let mut tx = store.write_unordered().await?;
    if tx.is_postgres() {
        let lock = "SET LOCAL lock_timeout = 0; \
                    SELECT pg_advisory_xact_lock(hashtext('fluentcms migrations'))";
        tx.script(lock).await?;
    }
    let found = applied(&mut tx).await?;
    if found == 0 {
        check_no_foreign_tables(&mut tx).await?;
        tx.script("CREATE TABLE migrations (site_id BIGINT NOT NULL, number BIGINT PRIMARY KEY)")
            .await?;
    }
    for (index, migration) in MIGRATIONS.iter().enumerate().skip(found) {
        tx.script(migration.tables).await?;
        if let Some(rows) = migration.rows {
            tx.script(rows).await?;
        }
        let number = index as i64 + 1;
        let sql = "INSERT INTO migrations (site_id, number) VALUES ($1, $2)";
        tx.execute(sql, &[number.into()]).await?;
    }
    tx.commit().await
}

impl Tx {
    /// For rows that were loaded from a backup of this `format`.
    pub async fn migrate_rows(&mut self, format: usize) -> Result<()> {
        for migration in MIGRATIONS.iter().skip(format) {
            if let Some(rows) = migration.rows {
                self.script(rows).await?;
            }
        }
        Ok(())
    }
}

async fn applied(db: &mut Db) -> Result<usize> {
    let columns = if db.is_postgres() {
        "SELECT CAST(attname AS TEXT) FROM pg_attribute
         WHERE attrelid = to_regclass('migrations') AND attnum > 0 AND $1 > 0 ORDER BY attnum"
    } else {
        "SELECT name FROM pragma_table_info('migrations') WHERE $1 > 0 ORDER BY cid"
    };
    // Many programs have a table of this name.
    if db.texts(columns, &[]).await? != ["site_id", "number"] {
        return Ok(0);
    }
    let sql = "SELECT MAX(number) FROM migrations WHERE site_id = $1";
    let found = db.number(sql, &[]).await?;
    let known = FORMAT as i64;
    if found > known {
        return Err(Error::Newer { found, known });
    }
    Ok(found as usize)
}

async fn check_no_foreign_tables(db: &mut Db) -> Result<()> {
    let sql = if db.is_postgres() {
        "SELECT CAST(tablename AS TEXT) FROM pg_tables
         WHERE schemaname = current_schema() AND $1 > 0"
    } else {
        "SELECT LOWER(name) FROM sqlite_master WHERE type = 'table' AND $1 > 0"
    };
    for table in db.texts(sql, &[]).await? {
        if TABLES.contains(&table.as_str())
            || ["migrations", "sites", "live_items"].contains(&table.as_str())
        {
            return Err(Error::ForeignTable(table));
        }
    }
    Ok(())
}

/// A site that is in such a database already must still open, if only to be backed up.
async fn check_encoding(db: &mut Db, format: usize) -> Result<()> {
    if !db.is_postgres() {
        return Ok(());
    }
    let sql = "SELECT current_setting('server_encoding') WHERE $1 > 0";
    let encoding = db.texts(sql, &[]).await?.concat();
    // SQL_ASCII stores any bytes as they come.
    if encoding == "UTF8" || encoding == "SQL_ASCII" {
        return Ok(());
    }
    if format == 0 {
        return Err(Error::Encoding(encoding));
    }
    tracing::warn!(
        "the database's encoding is {encoding}, so some text cannot be stored; back the site up, \
         and restore it into a UTF8 one"
    );
    Ok(())
}
