//! Runs one SQL text on either database. In every statement `$1` is the site's id, and arguments
//! start at `$2`.
//!
//! Statement text is built only from this crate's constants; users' text travels as arguments.
//!
//! These futures are boxed because an `async fn` is compiled again in every crate that awaits it.

use futures_util::future::BoxFuture;
use futures_util::stream::{BoxStream, try_unfold};
use futures_util::{FutureExt, StreamExt, TryStreamExt};
use sqlx::pool::PoolConnection;
use sqlx::query::Query;
use sqlx::{AssertSqlSafe, Database, Encode, Sqlite, SqliteConnection, Transaction, Type};

use crate::Result;
use crate::postgres::{Link, Use, answered};
use crate::record::{Arg, Row};

const SITE: i64 = 1;

pub(crate) enum Connection {
    Sqlite(PoolConnection<Sqlite>),
    SqliteTx(Transaction<'static, Sqlite>),
    Postgres(Link),
}

/// A connection that is free for one statement.
pub(crate) enum Ready<'a> {
    Sqlite(&'a mut SqliteConnection),
    Postgres(Use<'a>),
}

impl Connection {
    pub fn is_postgres(&self) -> bool {
        matches!(self, Self::Postgres(_))
    }

    pub async fn ready(&mut self) -> Ready<'_> {
        match self {
            Self::Sqlite(connection) => Ready::Sqlite(connection),
            Self::SqliteTx(transaction) => Ready::Sqlite(transaction),
            Self::Postgres(link) => Ready::Postgres(link.take().await),
        }
    }

    pub fn rows<'a>(
        &'a mut self,
        sql: &'a str,
        args: &'a [Arg<'_>],
    ) -> BoxFuture<'a, Result<Vec<Row>>> {
        async move {
            let mut ready = self.ready().await;
            ready.stream(sql, args)?.try_collect().await
        }
        .boxed()
    }

    /// Gives the number of rows changed.
    pub fn execute<'a>(
        &'a mut self,
        sql: &'a str,
        args: &'a [Arg<'_>],
    ) -> BoxFuture<'a, Result<u64>> {
        async move {
            match self.ready().await {
                Ready::Sqlite(connection) => {
                    Ok(query(sql, args).execute(connection).await?.rows_affected())
                }
                Ready::Postgres(mut link) => {
                    let bytes = args.iter().map(Arg::bytes).sum();
                    link.announce_size(bytes).await?;
                    let running = query(sql, args).execute(link.connection()?);
                    let done = answered(Use::patience(bytes), running).await?;
                    Ok(done.rows_affected())
                }
            }
        }
        .boxed()
    }

    /// Several statements without arguments, which may take as long as they need.
    pub fn script(&mut self, sql: &'static str) -> BoxFuture<'_, Result<()>> {
        async move {
            match self.ready().await {
                Ready::Sqlite(connection) => {
                    sqlx::raw_sql(sql).execute(connection).await?;
                }
                Ready::Postgres(mut link) => {
                    sqlx::raw_sql(sql).execute(link.connection()?).await?;
                }
            }
            Ok(())
        }
        .boxed()
    }

    pub fn commit(self) -> BoxFuture<'static, Result<()>> {
        async move {
            match self {
                Self::SqliteTx(transaction) => Ok(transaction.commit().await?),
                Self::Postgres(link) => link.commit().await,
                Self::Sqlite(_) => Ok(()),
            }
        }
        .boxed()
    }
}

impl Ready<'_> {
    pub fn stream(&mut self, sql: &str, args: &[Arg<'_>]) -> Result<BoxStream<'_, Result<Row>>> {
        match self {
            Self::Sqlite(connection) => {
                let rows = query(sql, args).fetch(&mut **connection);
                Ok(rows.map(|row| Ok(Row::Sqlite(row?))).boxed())
            }
            Self::Postgres(link) => {
                let rows = query(sql, args).fetch(link.connection()?);
                let in_time = try_unfold(rows, |mut rows| async move {
                    let next = answered(Use::patience(0), rows.try_next()).await?;
                    Ok(next.map(|row| (Row::Postgres(row), rows)))
                });
                Ok(in_time.boxed())
            }
        }
    }
}

fn query<D: Database>(sql: &str, args: &[Arg<'_>]) -> Query<'static, D, D::Arguments>
where
    for<'a> Option<&'a str>: Encode<'a, D> + Type<D>,
    for<'a> Option<i64>: Encode<'a, D> + Type<D>,
    for<'a> bool: Encode<'a, D> + Type<D>,
{
    let mut query = sqlx::query(AssertSqlSafe(sql)).bind(Some(SITE));
    for arg in args {
        query = match arg {
            Arg::Text(text) => query.bind(text.as_deref()),
            Arg::Number(number) => query.bind(*number),
            Arg::Flag(flag) => query.bind(*flag),
        };
    }
    query
}
