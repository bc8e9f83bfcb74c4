//! Lends the readers' connections for one statement at a time, so that a reader which computes, or
//! waits for something else, holds none.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::Result;
use crate::connection::Connection;
use crate::store::{Database, READ_WAIT};

/// After this long, a connection goes through its pool again, which tests it.
const TRUSTED_FOR: Duration = Duration::from_millis(100);

pub(crate) struct Readers {
    database: Arc<Database>,
    /// With `reserved`, one permit for each connection of the pool.
    usual: Arc<Semaphore>,
    reserved: Arc<Semaphore>,
    /// Between statements, each with when it was last used. The pool would cost two round trips.
    spare: Mutex<Vec<(Connection, Instant)>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Urgency {
    Usual,
    /// It may also have the connection that no other reader may.
    Urgent,
}

/// Unless it is given back, its connection goes to the pool.
pub(crate) struct Loan {
    pub connection: Connection,
    _permit: OwnedSemaphorePermit,
}

/// One reader's right to borrow.
pub(crate) struct Borrower {
    readers: Arc<Readers>,
    urgency: Urgency,
}

impl Readers {
    pub fn of(database: Arc<Database>) -> Self {
        Self {
            usual: Arc::new(Semaphore::new(database.reader_count() - 1)),
            reserved: Arc::new(Semaphore::new(1)),
            spare: Mutex::default(),
            database,
        }
    }

    /// It fails if the database cannot be reached.
    pub async fn borrower(self: &Arc<Self>, urgency: Urgency) -> Result<Borrower> {
        let borrower = Borrower {
            readers: self.clone(),
            urgency,
        };
        borrower.give_back(borrower.borrow().await?);
        Ok(borrower)
    }

    /// A transaction keeps its connection to the end.
    pub async fn frozen(&self) -> Result<Loan> {
        let permit = self.permit(Urgency::Usual).await?;
        self.spare.lock().clear();
        Ok(Loan {
            connection: self.database.read_frozen().await?,
            _permit: permit,
        })
    }

    async fn permit(&self, urgency: Urgency) -> Result<OwnedSemaphorePermit> {
        let permit = tokio::select! {
            biased;
            permit = self.usual.clone().acquire_owned() => permit,
            permit = self.reserved.clone().acquire_owned(), if urgency == Urgency::Urgent => permit,
            () = tokio::time::sleep(READ_WAIT) => return Err(sqlx::Error::PoolTimedOut.into()),
        };
        Ok(permit.map_err(|_| sqlx::Error::PoolClosed)?)
    }

    fn take_spare(&self) -> Option<Connection> {
        let mut spare = self.spare.lock();
        spare.retain(|(_, used_at)| used_at.elapsed() < TRUSTED_FOR);
        Some(spare.pop()?.0)
    }
}

impl Borrower {
    pub fn is_postgres(&self) -> bool {
        matches!(*self.readers.database, Database::Postgres(_))
    }

    pub async fn borrow(&self) -> Result<Loan> {
        let permit = self.readers.permit(self.urgency).await?;
        let connection = match self.readers.take_spare() {
            Some(connection) => connection,
            None => self.readers.database.read().await?,
        };
        Ok(Loan {
            connection,
            _permit: permit,
        })
    }

    /// Only after a statement that has run to its end.
    pub fn give_back(&self, loan: Loan) {
        let mut spare = self.readers.spare.lock();
        spare.push((loan.connection, Instant::now()));
    }
}

/// So there are never more spare connections than readers, and none once all have gone.
impl Drop for Borrower {
    fn drop(&mut self) {
        self.readers.spare.lock().pop();
    }
}
