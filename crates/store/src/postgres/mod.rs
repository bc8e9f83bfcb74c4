//! What is particular to PostgreSQL: a network that may drop anything, and a lock that others hold.

mod lease;
mod link;

use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgListener, PgPoolOptions};
use sqlx::{ConnectOptions, Connection as _, PgConnection, PgPool};
use tokio::sync::Notify;
use tokio::time::timeout;

use self::lease::Lease;
pub(crate) use self::link::{Link, Use, answered};
use crate::connection::Connection;
use crate::session::Db;
use crate::store::{Lock, READ_WAIT};
use crate::{Error, Result};

pub(crate) const READERS: u32 = 6;
const STATEMENTS_CACHED: usize = 100;
/// After a drop, one write may wait out a statement, and then a ping on every connection in turn.
const PING_WAIT: Duration = Duration::from_secs(1);
/// A listener cannot tell a dropped connection from a quiet one, so it is replaced this often.
const LISTENER_LIFE: Duration = Duration::from_secs(300);
pub(crate) const CHANNEL: &str = "fluentcms";
const LOCK_NOT_AVAILABLE: &str = "55P03";
/// A prepared statement exists twice, or not at all.
const CONNECTION_WAS_SWAPPED: [&str; 2] = ["42P05", "26000"];

/// Each statement must see what the lock's last holder committed, whatever the server's default is.
/// The time-outs end the transaction of a process that has stopped, between statements or in the
/// middle of a reply. A wait for the lock is cut into parts, so that silence means a lost
/// connection.
const BEGIN_WRITE: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; \
    SET LOCAL idle_in_transaction_session_timeout = '15s'; \
    SET LOCAL tcp_user_timeout = '15s'; \
    SET LOCAL lock_timeout = '5s'";
const BEGIN_FROZEN: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

pub(crate) struct Postgres {
    options: PgConnectOptions,
    writer: PgPool,
    readers: PgPool,
}

impl Postgres {
    pub async fn open(url: &str) -> Result<Self> {
        let options = url
            .parse::<PgConnectOptions>()?
            // PgBouncer refuses this parameter, and no column holds a float.
            .extra_float_digits(None)
            // Without its cache, sqlx mixes statements up behind a transaction pooler, unnoticed.
            .statement_cache_capacity(STATEMENTS_CACHED)
            .disable_statement_logging();
        // A pool retries a refused connection until it times out, and then hides the cause.
        let probe = answered(link::PATIENCE, options.connect()).await?;
        probe.close().await?;
        Ok(Self {
            writer: pool(1, &options),
            readers: pool(READERS, &options),
            options,
        })
    }

    pub async fn read(&self) -> Result<Connection> {
        let lease = Lease::take(&self.readers).await?;
        Ok(Connection::Postgres(Link::reading(lease)))
    }

    pub async fn read_frozen(&self) -> Result<Connection> {
        let lease = answered(link::PATIENCE, Lease::begin(&self.readers, BEGIN_FROZEN)).await?;
        Ok(Connection::Postgres(Link::reading(lease)))
    }

    /// Nothing has been written until it succeeds, so it goes on through an outage.
    pub async fn begin(&self, lock: Lock) -> Result<Connection> {
        loop {
            match self.try_begin(lock).await {
                Err(Error::Unanswered(_) | Error::Database(sqlx::Error::PoolTimedOut)) => {}
                Err(error) if error.code().as_deref() == Some(LOCK_NOT_AVAILABLE) => {}
                outcome => return outcome,
            }
        }
    }

    async fn try_begin(&self, lock: Lock) -> Result<Connection> {
        let lease = answered(link::PATIENCE, Lease::begin(&self.writer, BEGIN_WRITE)).await?;
        let mut connection = Connection::Postgres(Link::writing(lease));
        if lock == Lock::Site {
            connection
                .execute("UPDATE sites SET demo = demo WHERE id = $1", &[])
                .await?;
        }
        Ok(connection)
    }

    pub async fn watch(&self, signal: &Notify) {
        loop {
            if let Ok(Err(error)) = timeout(LISTENER_LIFE, self.listen(signal)).await {
                tracing::debug!("not listening for other servers, since {error}");
                tokio::time::sleep(Duration::from_secs(5)).await;
            }
        }
    }

    async fn listen(&self, signal: &Notify) -> Result<()> {
        let mut listener = PgListener::connect_with(&pool(1, &self.options)).await?;
        listener.eager_reconnect(false);
        listener.listen(CHANNEL).await?;
        loop {
            signal.notify_one();
            if listener.try_recv().await?.is_none() {
                return Ok(());
            }
        }
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}

/// A holder that is at work sends a heartbeat, so one that has missed two has stopped.
pub(crate) async fn lock_holder_is_silent(db: &mut Db) -> Result<bool> {
    let sql = "SELECT COUNT(*) FROM sites JOIN pg_stat_activity ON backend_xid = sites.xmax
               WHERE sites.id = $1 AND (state LIKE 'idle%' OR wait_event = 'ClientWrite')
               AND state_change < clock_timestamp() - INTERVAL '5 seconds'";
    Ok(db.number(sql, &[]).await? > 0)
}

pub(crate) fn name_pooling(error: Error) -> Error {
    match error.code() {
        Some(code) if CONNECTION_WAS_SWAPPED.contains(&&*code) => Error::TransactionPooling,
        _ => error,
    }
}

/// The pool's own test of a connection has no time-out, and would wait for ever on a dropped one.
fn pool(size: u32, options: &PgConnectOptions) -> PgPool {
    PgPoolOptions::new()
        .max_connections(size)
        .acquire_timeout(READ_WAIT)
        .test_before_acquire(false)
        .before_acquire(|connection, _| Box::pin(ping(connection)))
        .connect_lazy_with(options.clone())
}

/// On an error the pool drops the connection, without waiting for a goodbye.
async fn ping(connection: &mut PgConnection) -> sqlx::Result<bool> {
    match timeout(PING_WAIT, connection.ping()).await {
        Ok(Ok(())) => Ok(true),
        Ok(Err(error)) => Err(error),
        Err(elapsed) => Err(sqlx::Error::Io(elapsed.into())),
    }
}
