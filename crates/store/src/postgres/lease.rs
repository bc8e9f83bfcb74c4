//! A connection from a pool, which goes back in bounded time and outside any transaction.

use std::time::Duration;

use sqlx::pool::PoolConnection;
use sqlx::{Executor, PgConnection, PgPool, Postgres};
use tokio::time::timeout;

/// A connection that takes longer to go back is closed instead.
const RETURN_WAIT: Duration = Duration::from_secs(1);

/// It begins and ends transactions itself, since sqlx's own would keep the connection from `drop`.
pub(crate) struct Lease {
    /// Only `drop` takes it.
    connection: Option<PoolConnection<Postgres>>,
    in_transaction: bool,
}

impl Lease {
    pub async fn take(pool: &PgPool) -> sqlx::Result<Self> {
        Ok(Self {
            connection: Some(pool.acquire().await?),
            in_transaction: false,
        })
    }

    pub async fn begin(pool: &PgPool, statement: &'static str) -> sqlx::Result<Self> {
        let mut lease = Self::take(pool).await?;
        // Set first, since the server may begin although the answer is never awaited.
        lease.in_transaction = true;
        lease.connection()?.execute(statement).await?;
        Ok(lease)
    }

    pub async fn commit(mut self) -> sqlx::Result<()> {
        // After a failed statement, such as a heartbeat, `COMMIT` alone would roll back and report
        // no error.
        self.connection()?.execute("SELECT 1; COMMIT").await?;
        self.in_transaction = false;
        Ok(())
    }

    pub fn connection(&mut self) -> sqlx::Result<&mut PgConnection> {
        let connection = self.connection.as_deref_mut();
        connection.ok_or(sqlx::Error::PoolClosed)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let Some(mut connection) = self.connection.take() else {
            return;
        };
        // Unless `give_back` gets as far as the pool.
        connection.close_on_drop();
        let in_transaction = self.in_transaction;
        tokio::spawn(async move {
            timeout(RETURN_WAIT, give_back(connection, in_transaction))
                .await
                .ok();
        });
    }
}

/// The pool pings what comes back, with no time-out, whatever its hooks say. On a dropped
/// connection that would hold one of its places for good, and the writer's pool has only one.
/// `return_to_pool` is what sqlx's own `drop` runs, and the one way to put a limit on it.
async fn give_back(mut connection: PoolConnection<Postgres>, in_transaction: bool) {
    if in_transaction && connection.execute("ROLLBACK").await.is_err() {
        return;
    }
    connection.return_to_pool().await;
}

#[cfg(test)]
mod tests {
    use sqlx::postgres::PgPoolOptions;

    use super::*;

    #[tokio::test]
    async fn a_failed_transaction_does_not_commit_and_leaves_its_connection_usable() {
        let url = std::env::var("FLUENTCMS_TEST_POSTGRES").unwrap_or_default();
        if url.is_empty() {
            eprintln!("skipped: FLUENTCMS_TEST_POSTGRES is not set; scripts/test sets it");
            return;
        }
        let options = PgPoolOptions::new().max_connections(1);
        let pool = options.connect(&url).await.unwrap();

        let mut lease = Lease::begin(&pool, "BEGIN").await.unwrap();
        let connection = lease.connection().unwrap();
        assert!(connection.execute("SELECT 1 / 0").await.is_err());
        assert!(lease.commit().await.is_err());

        let next = Lease::begin(&pool, "BEGIN").await.unwrap();
        next.commit().await.unwrap();
    }
}
