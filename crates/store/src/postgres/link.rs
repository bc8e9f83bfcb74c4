//! One connection to PostgreSQL, on which only a script may wait without end.

use std::sync::{Arc, Weak};
use std::time::Duration;

use sqlx::PgConnection;
use tokio::sync::{Mutex, MutexGuard};

use super::lease::Lease;
use crate::{Error, Result};

/// How long the server may be silent before the connection counts as lost.
pub(super) const PATIENCE: Duration = Duration::from_secs(15);
const HEARTBEAT: Duration = Duration::from_secs(2);
const LOST: Error = Error::Unanswered(PATIENCE.as_secs());

/// Shared with its heartbeat, if it has one. It is empty once it has committed, or is lost.
pub(crate) struct Link(Arc<Mutex<Option<Lease>>>);

/// The connection, for one statement.
pub(crate) struct Use<'a>(MutexGuard<'a, Option<Lease>>);

impl Link {
    pub fn reading(lease: Lease) -> Self {
        Self(Arc::new(Mutex::new(Some(lease))))
    }

    /// The server ends a write that falls silent. A heartbeat tells long work from a paused
    /// process.
    pub fn writing(lease: Lease) -> Self {
        let link = Self::reading(lease);
        tokio::spawn(beat(Arc::downgrade(&link.0)));
        link
    }

    pub async fn take(&self) -> Use<'_> {
        Use(self.0.lock().await)
    }

    pub async fn commit(self) -> Result<()> {
        let lease = self.0.lock().await.take();
        answered(PATIENCE, lease.ok_or(LOST)?.commit()).await
    }
}

impl Use<'_> {
    pub fn connection(&mut self) -> Result<&mut PgConnection> {
        let lease = self.0.as_mut().ok_or(LOST)?;
        Ok(lease.connection()?)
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

async fn beat(link: Weak<Mutex<Option<Lease>>>) {
    loop {
        tokio::time::sleep(HEARTBEAT).await;
        let Some(link) = link.upgrade() else {
            return;
        };
        // If it is in use, the server hears from it anyway.
        let Ok(mut lease) = link.try_lock() else {
            continue;
        };
        let Some(Ok(connection)) = lease.as_mut().map(Lease::connection) else {
            return;
        };
        let heartbeat = sqlx::query("SELECT 1").execute(connection);
        match answered(PATIENCE, heartbeat).await {
            Ok(_) => {}
            Err(Error::Unanswered(_)) => {
                // The work's next statement then fails at once, instead of waiting as long again.
                *lease = None;
                return;
            }
            // The work's next statement fails too, and reports it.
            Err(_) => return,
        }
    }
}
