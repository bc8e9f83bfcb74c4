//! Runs one SQL text on either database. In every statement `$1` is the site's id, and arguments start at `$2`.
//!
//! Statement text is built only from this crate's constants; users' text travels as arguments.

use std::ops::{Deref, DerefMut};

use futures_util::TryStreamExt;
use sqlx::pool::PoolConnection;
use sqlx::{AssertSqlSafe, Postgres, Sqlite, Transaction};

use crate::Result;
use crate::record::{Arg, Record, Row};

const SITE: i64 = 1;
/// Rows or keys in one statement. SQLite looks each numbered argument up by a scan, so more would be slower.
const BATCH: usize = 64;

pub(crate) enum Connection {
    Sqlite(PoolConnection<Sqlite>),
    SqliteTx(Transaction<'static, Sqlite>),
    Postgres(PoolConnection<Postgres>),
    PostgresTx(Transaction<'static, Postgres>),
}

pub struct Db(pub(crate) Connection);

/// A write transaction. Dropping it rolls it back.
pub struct Tx(pub(crate) Db);

macro_rules! on_either {
    ($db:expr, |$connection:ident, $row:pat_param| $body:expr) => {
        match &mut $db.0 {
            Connection::Sqlite(held) => on_either!(@ held, Row::Sqlite, $connection, $row, $body),
            Connection::SqliteTx(held) => on_either!(@ held, Row::Sqlite, $connection, $row, $body),
            Connection::Postgres(held) => on_either!(@ held, Row::Postgres, $connection, $row, $body),
            Connection::PostgresTx(held) => on_either!(@ held, Row::Postgres, $connection, $row, $body),
        }
    };
    (@ $held:ident, $wrap:path, $connection:ident, $row:pat_param, $body:expr) => {{
        let ($connection, $row) = (&mut **$held, $wrap);
        $body
    }};
}

macro_rules! query {
    ($sql:expr, $args:expr) => {
        $args.iter().fold(
            sqlx::query(AssertSqlSafe($sql)).bind(SITE),
            |query, arg| match arg {
                Arg::Text(text) => query.bind(text.as_deref()),
                Arg::Number(number) => query.bind(*number),
                Arg::Flag(flag) => query.bind(*flag),
            },
        )
    };
}

impl Db {
    pub(crate) fn is_postgres(&self) -> bool {
        matches!(self.0, Connection::Postgres(_) | Connection::PostgresTx(_))
    }

    pub(crate) async fn rows(&mut self, sql: &str, args: &[Arg<'_>]) -> Result<Vec<Row>> {
        on_either!(self, |connection, row| Ok(query!(sql, args)
            .fetch_all(connection)
            .await?
            .into_iter()
            .map(row)
            .collect()))
    }

    /// Reads the rows one at a time, so that they need not fit in memory.
    pub(crate) async fn each_row(
        &mut self,
        sql: &str,
        args: &[Arg<'_>],
        mut visit: impl FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        on_either!(self, |connection, row| {
            let mut rows = query!(sql, args).fetch(connection);
            while let Some(next) = rows.try_next().await? {
                visit(row(next))?;
            }
            Ok(())
        })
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
            let args: Vec<Arg> = args
                .iter()
                .cloned()
                .chain(batch.iter().map(Arg::from))
                .collect();
            rows.append(&mut self.rows(&sql, &args).await?);
        }
        Ok(rows)
    }

    /// The one number that `sql` selects; 0 if it is null or there is no row.
    pub(crate) async fn number(&mut self, sql: &str, args: &[Arg<'_>]) -> Result<i64> {
        let rows = self.rows(sql, args).await?;
        Ok(rows
            .first()
            .map(|row| row.get::<Option<i64>>(0))
            .transpose()?
            .flatten()
            .unwrap_or(0))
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
        self.rows(&sql, args)
            .await?
            .iter()
            .map(|row| R::read(row, &mut 0))
            .collect()
    }

    pub(crate) async fn count<R: Record>(&mut self, rest: &str, args: &[Arg<'_>]) -> Result<i64> {
        self.number(
            &format!(
                "SELECT COUNT(*) FROM {} WHERE site_id = $1 {rest}",
                R::TABLE
            ),
            args,
        )
        .await
    }
}

impl Tx {
    pub async fn commit(self) -> Result<()> {
        match self.0.0 {
            Connection::SqliteTx(tx) => tx.commit().await?,
            Connection::PostgresTx(tx) => tx.commit().await?,
            Connection::Sqlite(_) | Connection::Postgres(_) => {}
        }
        Ok(())
    }

    /// Gives the number of rows changed.
    pub(crate) async fn execute(&mut self, sql: &str, args: &[Arg<'_>]) -> Result<u64> {
        on_either!(self.0, |connection, _| Ok(query!(sql, args)
            .execute(connection)
            .await?
            .rows_affected()))
    }

    pub(crate) async fn script(&mut self, sql: &'static str) -> Result<()> {
        on_either!(self.0, |connection, _| sqlx::raw_sql(sql)
            .execute(connection)
            .await
            .map(drop)?);
        Ok(())
    }

    pub(crate) async fn insert<R: Record>(&mut self, records: &[R]) -> Result<()> {
        self.insert_with(records, "").await
    }

    /// Inserts the records, replacing any whose `key` columns are taken.
    pub(crate) async fn upsert<R: Record>(&mut self, records: &[R], key: &str) -> Result<()> {
        let others = R::COLUMNS
            .iter()
            .filter(|column| !key.split(", ").any(|part| part == **column));
        let updates: Vec<String> = others
            .map(|column| format!("{column} = excluded.{column}"))
            .collect();
        self.insert_with(
            records,
            &format!("ON CONFLICT ({key}) DO UPDATE SET {}", updates.join(", ")),
        )
        .await
    }

    async fn insert_with<R: Record>(&mut self, records: &[R], ending: &str) -> Result<()> {
        let width = R::COLUMNS.len();
        for batch in records.chunks(BATCH) {
            let rows: Vec<String> = (0..batch.len())
                .map(|row| format!("($1, {})", placeholders(2 + row * width, width)))
                .collect();
            let sql = format!(
                "INSERT INTO {} (site_id, {}) VALUES {} {ending}",
                R::TABLE,
                R::COLUMNS.join(", "),
                rows.join(", ")
            );
            let args: Vec<Arg> = batch.iter().flat_map(R::args).collect();
            self.execute(&sql, &args).await?;
        }
        Ok(())
    }
}

impl Deref for Tx {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.0
    }
}

impl DerefMut for Tx {
    fn deref_mut(&mut self) -> &mut Db {
        &mut self.0
    }
}

fn placeholders(first: usize, count: usize) -> String {
    (first..first + count)
        .map(|number| format!("${number}"))
        .collect::<Vec<_>>()
        .join(", ")
}
