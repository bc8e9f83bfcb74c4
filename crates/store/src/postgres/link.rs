//! One connection to PostgreSQL, on which no wait is endless.

use std::sync::{Arc, Weak};
use std::time::Duration;

use sqlx::pool::PoolConnection;
use sqlx::{PgConnection, Postgres, Transaction};
use tokio::sync::{Mutex, MutexGuard};

use crate::{Error, Result};

/// How long the server may be silent before the connection counts as lost.
pub(super) const PATIENCE: Duration = Duration::from_secs(15);
const HEARTBEAT: Duration = Duration::from_secs(2);

/// Shared with its heartbeat, if it has one.
pub(crate) struct Link(Arc<Mutex<State>>);

enum State {
    Plain(PoolConnection<Postgres>),
    InTransaction(Transaction<'static, Postgres>),
    Committed,
}

/// The connection, for one statement.
pub(crate) struct Use<'a>(MutexGuard<'a, State>);

impl Link {
    pub fn plain(connection: PoolConnection<Postgres>) -> Self {
        Self(Arc::new(Mutex::new(State::Plain(connection))))
    }

    pub fn reading(transaction: Transaction<'static, Postgres>) -> Self {
        Self(Arc::new(Mutex::new(State::InTransaction(transaction))))
    }

    /// The server ends a write that falls silent. A heartbeat tells long work from a paused
    /// process.
    pub fn writing(transaction: Transaction<'static, Postgres>) -> Self {
        let link = Self::reading(transaction);
        tokio::spawn(beat(Arc::downgrade(&link.0)));
        link
    }

    pub async fn take(&self) -> Use<'_> {
        Use(self.0.lock().await)
    }

    pub async fn commit(self) -> Result<()> {
        let state = std::mem::replace(&mut *self.0.lock().await, State::Committed);
        if let State::InTransaction(transaction) = state {
            answered(PATIENCE, transaction.commit()).await?;
        }
        Ok(())
    }
}

impl Use<'_> {
    pub fn connection(&mut self) -> Result<&mut PgConnection> {
        match &mut *self.0 {
            State::Plain(connection) => Ok(connection),
            State::InTransaction(transaction) => Ok(transaction),
            State::Committed => Err(sqlx::Error::PoolClosed.into()),
        }
    }

    /// How long to wait on a statement with so many bytes of arguments: a second more for each MB.
    pub fn patience(bytes: usize) -> Duration {
        PATIENCE + Duration::from_secs((bytes >> 20) as u64)
    }

    /// The server counts the time that a statement takes to arrive as silence.
    pub async fn announce_size(&mut self, bytes: usize) -> Result<()> {
        if bytes < 16 << 20 {
            return Ok(());
        }
        let query =
            sqlx::query("SELECT set_config('idle_in_transaction_session_timeout', $1, true)")
                .bind(Self::patience(bytes).as_millis().to_string());
        answered(PATIENCE, query.execute(self.connection()?)).await?;
        Ok(())
    }
}

pub(crate) async fn answered<T>(
    patience: Duration,
    asked: impl Future<Output = sqlx::Result<T>>,
) -> Result<T> {
    match tokio::time::timeout(patience, asked).await {
        Ok(answer) => Ok(answer?),
        Err(_) => Err(Error::Unanswered(patience.as_secs())),
    }
}

async fn beat(link: Weak<Mutex<State>>) {
    loop {
        tokio::time::sleep(HEARTBEAT).await;
        let Some(link) = link.upgrade() else {
            return;
        };
        // If it is in use, the server hears from it anyway.
        let Ok(mut state) = link.try_lock() else {
            continue;
        };
        let State::InTransaction(transaction) = &mut *state else {
            continue;
        };
        let heartbeat = sqlx::query("SELECT 1").execute(&mut **transaction);
        if answered(PATIENCE, heartbeat).await.is_err() {
            // The work's next statement fails too, and reports it.
            return;
        }
    }
}
