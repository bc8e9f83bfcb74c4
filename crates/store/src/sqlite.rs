//! What is particular to SQLite.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, SqlitePool};
use tokio::sync::Notify;

use crate::connection::Connection;
use crate::store::{LOCK_WAIT, READ_WAIT};
use crate::{Error, Result};

pub(crate) const READERS: u32 = 5;
const WATCHED_EVERY: Duration = Duration::from_millis(25);
/// The log is written before its commit can be read, so a change is signalled this many times.
const SIGNALS_PER_CHANGE: u32 = 4;

pub(crate) struct Sqlite {
    writer: SqlitePool,
    readers: SqlitePool,
    /// The write-ahead log, to which every commit is appended.
    log: PathBuf,
}

impl Sqlite {
    pub async fn open(path: &str) -> Result<Self> {
        if path.is_empty() || path == ":memory:" {
            return Err(Error::Url);
        }
        // A site that is kept under such a name still opens.
        if let Some((_, options)) = path.split_once('?')
            && !Path::new(path).exists()
        {
            return Err(Error::UrlOptions(options.to_owned()));
        }
        if let Some(folder) = Path::new(path).parent() {
            std::fs::create_dir_all(folder)?;
        }
        let options = SqliteConnectOptions::new()
            .filename(path)
            .create_if_missing(true)
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(LOCK_WAIT)
            // Lets the connection's thread read further ahead while a site loads.
            .row_buffer_size(512)
            // Large sets and waits for the lock are slow by design, and a warning would print SQL.
            .disable_statement_logging();
        let writer = connect_writer(options.clone().journal_mode(SqliteJournalMode::Wal)).await?;
        let readers =
            pool(READERS, READ_WAIT).connect_lazy_with(options.pragma("query_only", "ON"));
        let mut log = std::fs::canonicalize(path)?.into_os_string();
        log.push("-wal");
        Ok(Self {
            writer,
            readers,
            log: log.into(),
        })
    }

    pub async fn read(&self) -> Result<Connection> {
        Ok(Connection::Sqlite(self.readers.acquire().await?))
    }

    pub async fn read_frozen(&self) -> Result<Connection> {
        Ok(Connection::SqliteTx(self.readers.begin().await?))
    }

    /// SQLite has one writer at a time, so every write holds the site's lock.
    pub async fn begin(&self) -> Result<Connection> {
        let transaction = self.writer.begin_with("BEGIN IMMEDIATE").await?;
        Ok(Connection::SqliteTx(transaction))
    }

    pub async fn watch(&self, signal: &Notify) {
        let mut seen = self.log_stamp();
        let mut signals_left = 0;
        loop {
            tokio::time::sleep(WATCHED_EVERY).await;
            let stamp = self.log_stamp();
            if stamp != seen {
                seen = stamp;
                signals_left = SIGNALS_PER_CHANGE;
            }
            if signals_left > 0 {
                signals_left -= 1;
                signal.notify_one();
            }
        }
    }

    /// It must not open the file: on Unix, closing any handle to a file drops the process's locks.
    fn log_stamp(&self) -> Option<(SystemTime, u64)> {
        let metadata = std::fs::metadata(&self.log).ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}

fn pool(size: u32, wait: Duration) -> SqlitePoolOptions {
    SqlitePoolOptions::new()
        .max_connections(size)
        .acquire_timeout(wait)
        .test_before_acquire(false)
}

/// Entering WAL mode does not wait for a lock, so two first starts can collide here.
async fn connect_writer(options: SqliteConnectOptions) -> Result<SqlitePool> {
    let mut attempts = 0;
    loop {
        let connected = pool(1, LOCK_WAIT).connect_with(options.clone()).await;
        match connected.map_err(Error::from) {
            Err(error) if is_busy(&error) && attempts < 200 => attempts += 1,
            connected => return connected,
        }
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

/// The low byte of an extended result code is the primary one.
fn is_busy(error: &Error) -> bool {
    const SQLITE_BUSY: u32 = 5;
    let code = error.code().and_then(|code| code.parse::<u32>().ok());
    code.is_some_and(|code| code & 0xff == SQLITE_BUSY)
}
