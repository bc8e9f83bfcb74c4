//! Opens a database, and hands out its connections and the site's lock.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::connection::Connection;
use crate::postgres::{self, Postgres};
use crate::readers::{Readers, Urgency};
use crate::session::{Db, Tx};
use crate::source::Source;
use crate::sqlite::{self, Sqlite};
use crate::{Error, Result, migrate};

/// A writer waits this long for the site's lock: far longer than the largest publish.
pub(crate) const LOCK_WAIT: Duration = Duration::from_secs(600);
pub(crate) const READ_WAIT: Duration = Duration::from_secs(10);
/// A writer that has waited this long for another process counts as stalled.
const STALLED_AFTER: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    database: Arc<Database>,
    readers: Arc<Readers>,
    /// This process's writers queue here for their one connection, so that those who wait for the
    /// lock never starve readers.
    turn: Arc<tokio::sync::Mutex<()>>,
    /// Since when the first in that queue has been asking for the lock.
    asking_since: Mutex<Option<Instant>>,
}

pub(crate) enum Database {
    Sqlite(Sqlite),
    Postgres(Box<Postgres>),
}

impl Database {
    pub fn reader_count(&self) -> usize {
        match self {
            Self::Sqlite(_) => sqlite::READERS as usize,
            Self::Postgres(_) => postgres::READERS as usize,
        }
    }

    pub async fn read(&self) -> Result<Connection> {
        match self {
            Self::Sqlite(sqlite) => sqlite.read().await,
            Self::Postgres(postgres) => postgres.read().await,
        }
    }

    pub async fn read_frozen(&self) -> Result<Connection> {
        match self {
            Self::Sqlite(sqlite) => sqlite.read_frozen().await,
            Self::Postgres(postgres) => postgres.read_frozen().await,
        }
    }
}

impl Store {
    /// Opens the database, creating and migrating it as needed.
    pub fn open(url: &str) -> BoxFuture<'_, Result<Self>> {
        async move {
            let database = match url.split_once("://") {
                Some(("sqlite", path)) => Database::Sqlite(Sqlite::open(path).await?),
                Some(("postgres" | "postgresql", _)) => {
                    Database::Postgres(Box::new(Postgres::open(url).await?))
                }
                _ => return Err(Error::Url),
            };
            let database = Arc::new(database);
            let store = Self(Arc::new(Shared {
                readers: Arc::new(Readers::of(database.clone())),
                database,
                turn: Arc::default(),
                asking_since: Mutex::default(),
            }));
            migrate::run(&store).await.map_err(postgres::name_pooling)?;
            Ok(store)
        }
        .boxed()
    }

    /// A reader that has a connection only while one of its statements runs.
    pub fn read(&self) -> BoxFuture<'_, Result<Db>> {
        self.reader(Urgency::Usual).boxed()
    }

    /// The same for brief statements that must not wait, however busy the other readers are.
    pub fn read_urgently(&self) -> BoxFuture<'_, Result<Db>> {
        self.reader(Urgency::Urgent).boxed()
    }

    async fn reader(&self, urgency: Urgency) -> Result<Db> {
        let borrower = self.0.readers.borrower(urgency).await?;
        Ok(Db::on(Source::Borrowed(borrower)))
    }

    /// A reader to which the database stands still. It holds up no writer.
    pub fn read_frozen(&self) -> BoxFuture<'_, Result<Db>> {
        async move { Ok(Db::on(Source::Frozen(self.0.readers.frozen().await?))) }.boxed()
    }

    /// Starts a transaction that holds the site's lock, waiting for it if need be.
    pub fn write(&self) -> BoxFuture<'_, Result<Tx>> {
        self.begin(Lock::Site).boxed()
    }

    /// Starts a transaction for what is in no order that the site's lock would have to protect.
    pub(crate) fn write_unordered(&self) -> BoxFuture<'_, Result<Tx>> {
        self.begin(Lock::None).boxed()
    }

    async fn begin(&self, lock: Lock) -> Result<Tx> {
        let begun = async {
            let turn = self.0.turn.clone().lock_owned().await;
            let _asking = Asking::start(&self.0.asking_since);
            let connection: Connection = match &*self.0.database {
                Database::Sqlite(sqlite) => sqlite.begin().await?,
                Database::Postgres(postgres) => postgres.begin(lock).await?,
            };
            Ok(Tx::new(connection, turn))
        };
        let outcome = tokio::time::timeout(LOCK_WAIT, begun).await;
        outcome.unwrap_or(Err(Error::Locked(LOCK_WAIT.as_secs())))
    }

    /// Whether another process holds the site's lock, and does not seem to be getting on.
    pub async fn is_stalled(&self) -> Result<bool> {
        let asking_since = *self.0.asking_since.lock();
        if asking_since.is_some_and(|since| since.elapsed() > STALLED_AFTER) {
            return Ok(true);
        }
        match &*self.0.database {
            Database::Sqlite(_) => Ok(false),
            Database::Postgres(_) => {
                postgres::lock_holder_is_silent(&mut self.read_urgently().await?).await
            }
        }
    }

    /// For as long as it is polled, signals when another process may have committed. It sends no
    /// statements while nothing happens. A signal can be missed, so it only hastens a poll.
    pub fn watch<'a>(&'a self, signal: &'a Notify) -> BoxFuture<'a, ()> {
        match &*self.0.database {
            Database::Sqlite(sqlite) => sqlite.watch(signal).boxed(),
            Database::Postgres(postgres) => postgres.watch(signal).boxed(),
        }
    }

    /// Waits for every connection to close, which lets SQLite fold its log into the database file.
    pub fn close(&self) -> BoxFuture<'_, ()> {
        match &*self.0.database {
            Database::Sqlite(sqlite) => sqlite.close().boxed(),
            Database::Postgres(postgres) => postgres.close().boxed(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lock {
    Site,
    None,
}

/// Marks the wait for the lock, until it ends or its caller leaves.
struct Asking<'a>(&'a Mutex<Option<Instant>>);

impl<'a> Asking<'a> {
    fn start(since: &'a Mutex<Option<Instant>>) -> Self {
        *since.lock() = Some(Instant::now());
        Self(since)
    }
}

impl Drop for Asking<'_> {
    fn drop(&mut self) {
        *self.0.lock() = None;
    }
}
