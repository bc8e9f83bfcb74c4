//! Readers and write transactions, with the statements that every table shares.

use std::ops::{Deref, DerefMut};

use futures_util::TryStreamExt;
use tokio::sync::OwnedMutexGuard;

use crate::Result;
use crate::connection::Connection;
use crate::postgres::CHANNEL;
use crate::record::{Arg, Record, Row};
use crate::source::Source;
use crate::writes::OpenWrite;

/// Rows or keys in one statement. SQLite looks each numbered argument up by a scan, so more would
/// be slower.
const BATCH: usize = 64;

pub struct Db {
    source: Source,
    /// This is a transaction that has added to the audit log, which others do not see yet.
    pub(crate) has_own_events: bool,
}

/// A write transaction. Dropping it rolls it back.
pub struct Tx {
    db: Db,
    _turn: OwnedMutexGuard<()>,
    write: OpenWrite,
}

impl Db {
    pub(crate) fn on(source: Source) -> Self {
        Self {
            source,
            has_own_events: false,
        }
    }

    pub(crate) fn is_postgres(&self) -> bool {
        self.source.is_postgres()
    }

    pub(crate) async fn rows(&mut self, sql: &str, args: &[Arg<'_>]) -> Result<Vec<Row>> {
        let mut held = self.source.hold().await?;
        let rows = held.connection().rows(sql, args).await?;
        held.finish();
        Ok(rows)
    }

    /// Reads the rows one at a time, so that they need not fit in memory.
    pub(crate) async fn each_row(
        &mut self,
        sql: &str,
        args: &[Arg<'_>],
        mut visit: impl FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        let mut held = self.source.hold().await?;
        {
            let mut ready = held.connection().ready().await;
            let mut rows = ready.stream(sql, args)?;
            while let Some(row) = rows.try_next().await? {
                visit(row)?;
            }
        }
        held.finish();
        Ok(())
    }

    /// Runs `sql` for batches of `keys`, which stand where it says `{keys}`.
    pub(crate) async fn rows_for(
        &mut self,
        sql: &str,
        args: &[Arg<'_>],
        keys: &[String],
    ) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        for batch in keys.chunks(BATCH) {
            let sql = sql.replace("{keys}", &placeholders(args.len() + 2, batch.len()));
            let mut args = args.to_vec();
            args.extend(batch.iter().map(Arg::from));
            rows.append(&mut self.rows(&sql, &args).await?);
        }
        Ok(rows)
    }

    /// The one number that `sql` selects; 0 if it is null or there is no row.
    pub(crate) async fn number(&mut self, sql: &str, args: &[Arg<'_>]) -> Result<i64> {
        let Some(row) = self.rows(sql, args).await?.pop() else {
            return Ok(0);
        };
        Ok(row.get::<Option<i64>>(0)?.unwrap_or(0))
    }

    /// The one column of text that `sql` selects.
    pub(crate) async fn texts(&mut self, sql: &str, args: &[Arg<'_>]) -> Result<Vec<String>> {
        let rows = self.rows(sql, args).await?;
        rows.iter().map(|row| row.get(0)).collect()
    }

    /// The site's records that match `rest`, the part of the statement after `WHERE site_id = $1`.
    pub(crate) async fn select<R: Record>(
        &mut self,
        rest: &str,
        args: &[Arg<'_>],
    ) -> Result<Vec<R>> {
        let sql = format!(
            "SELECT {} FROM {} WHERE site_id = $1 {rest}",
            R::columns(),
            R::TABLE
        );
        let rows = self.rows(&sql, args).await?;
        rows.iter().map(|row| R::read(row, &mut 0)).collect()
    }

    pub(crate) async fn count<R: Record>(&mut self, rest: &str, args: &[Arg<'_>]) -> Result<i64> {
        let sql = format!(
            "SELECT COUNT(*) FROM {} WHERE site_id = $1 {rest}",
            R::TABLE
        );
        self.number(&sql, args).await
    }
}

impl Tx {
    pub(crate) fn new(connection: Connection, turn: OwnedMutexGuard<()>) -> Self {
        Self {
            db: Db::on(Source::Writing(connection)),
            _turn: turn,
            write: OpenWrite::note(),
        }
    }

    pub async fn commit(self) -> Result<()> {
        self.write.note_commit();
        self.db.source.commit().await
    }

    /// Wakes the processes that watch the database, once this commits. SQLite's watch its log.
    pub async fn signal_others(&mut self) -> Result<()> {
        if self.is_postgres() {
            self.execute("SELECT pg_notify($2, '') WHERE $1 > 0", &[CHANNEL.into()])
                .await?;
        }
        Ok(())
    }

    /// Gives the number of rows changed.
    pub(crate) async fn execute(&mut self, sql: &str, args: &[Arg<'_>]) -> Result<u64> {
        let mut held = self.db.source.hold().await?;
        held.connection().execute(sql, args).await
    }

    pub(crate) async fn script(&mut self, sql: &'static str) -> Result<()> {
        let mut held = self.db.source.hold().await?;
        held.connection().script(sql).await
    }

    pub(crate) async fn insert<R: Record>(&mut self, records: &[R]) -> Result<()> {
        self.insert_with(records, "").await
    }

    /// Inserts the records, replacing any whose `key` columns are taken.
    pub(crate) async fn upsert<R: Record>(&mut self, records: &[R], key: &str) -> Result<()> {
        self.insert_with(records, &on_conflict(R::COLUMNS, key))
            .await
    }

    async fn insert_with<R: Record>(&mut self, records: &[R], ending: &str) -> Result<()> {
        for batch in records.chunks(BATCH) {
            let sql = insert_statement(R::TABLE, R::COLUMNS, batch.len(), ending);
            let args: Vec<Arg> = batch.iter().flat_map(R::args).collect();
            self.execute(&sql, &args).await?;
        }
        Ok(())
    }
}

impl Deref for Tx {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.db
    }
}

impl DerefMut for Tx {
    fn deref_mut(&mut self) -> &mut Db {
        &mut self.db
    }
}

fn insert_statement(table: &str, columns: &[&str], count: usize, ending: &str) -> String {
    let mut rows = Vec::new();
    for row in 0..count {
        let first = 2 + row * columns.len();
        rows.push(format!("($1, {})", placeholders(first, columns.len())));
    }
    let columns = columns.join(", ");
    let rows = rows.join(", ");
    format!("INSERT INTO {table} (site_id, {columns}) VALUES {rows} {ending}")
}

fn on_conflict(columns: &[&str], key: &str) -> String {
    let mut updates = Vec::new();
    for column in columns {
        if !key.split(", ").any(|part| part == *column) {
            updates.push(format!("{column} = excluded.{column}"));
        }
    }
    format!("ON CONFLICT ({key}) DO UPDATE SET {}", updates.join(", "))
}

pub(crate) fn placeholders(first: usize, count: usize) -> String {
    let numbered: Vec<String> = (first..first + count)
        .map(|number| format!("${number}"))
        .collect();
    numbered.join(", ")
}
