use std::path::Path;
use std::time::Duration;

use sqlx::postgres::PgPoolOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, PgPool, SqlitePool};

use crate::session::{Connection, Db, Tx};
use crate::{Error, Result, migrate};

/// A writer waits this long for the site's lock: far longer than the largest publish.
const LOCK_WAIT: Duration = Duration::from_secs(600);
const READ_WAIT: Duration = Duration::from_secs(10);

/// Writers have their own connection, so that those who wait for the lock never starve readers.
#[derive(Clone)]
pub struct Store(Pools);

#[derive(Clone)]
enum Pools {
    Sqlite {
        writer: SqlitePool,
        readers: SqlitePool,
    },
    Postgres {
        writer: PgPool,
        readers: PgPool,
    },
}

impl Store {
    /// Opens the database, creating and migrating it as needed.
    pub async fn open(url: &str) -> Result<Self> {
        let store = match url.split_once("://") {
            Some(("sqlite", path)) if !path.is_empty() && path != ":memory:" => {
                Self::sqlite(Path::new(path)).await?
            }
            Some(("postgres" | "postgresql", _)) => Self::postgres(url).await?,
            _ => return Err(Error::Url),
        };
        migrate::run(&store).await?;
        Ok(store)
    }

    async fn sqlite(path: &Path) -> Result<Self> {
        path.parent().map(std::fs::create_dir_all).transpose()?;
        let options = SqliteConnectOptions::new()
            .filename(path)
            .create_if_missing(true)
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(LOCK_WAIT)
            // Lets the connection's thread read further ahead while a site loads.
            .row_buffer_size(512)
            // Large sets and waits for the lock are slow by design, and a warning would print SQL in the terminal.
            .disable_statement_logging();
        let pool = |size, wait| {
            SqlitePoolOptions::new()
                .max_connections(size)
                .acquire_timeout(wait)
                .test_before_acquire(false)
        };
        let mut attempts = 0;
        let writer = loop {
            match pool(1, LOCK_WAIT)
                .connect_with(options.clone().journal_mode(SqliteJournalMode::Wal))
                .await
            {
                // Entering WAL mode does not wait for a lock, so two first starts can collide here.
                Err(sqlx::Error::Database(error))
                    if is_busy(error.code().as_deref()) && attempts < 200 =>
                {
                    attempts += 1
                }
                connected => break connected?,
            }
            tokio::time::sleep(Duration::from_millis(25)).await;
        };
        let readers = pool(4, READ_WAIT).connect_lazy_with(options.pragma("query_only", "ON"));
        Ok(Self(Pools::Sqlite { writer, readers }))
    }

    async fn postgres(url: &str) -> Result<Self> {
        let options = url
            .parse::<sqlx::postgres::PgConnectOptions>()?
            .disable_statement_logging();
        // A pool retries a refused connection until it times out, and then hides the cause.
        sqlx::Connection::close(options.connect().await?).await?;
        let pool = |size, wait| {
            PgPoolOptions::new()
                .max_connections(size)
                .acquire_timeout(wait)
        };
        let writer = pool(1, LOCK_WAIT).connect_lazy_with(options.clone());
        Ok(Self(Pools::Postgres {
            writer,
            readers: pool(6, READ_WAIT).connect_lazy_with(options),
        }))
    }

    pub async fn read(&self) -> Result<Db> {
        Ok(Db(match &self.0 {
            Pools::Sqlite { readers, .. } => Connection::Sqlite(readers.acquire().await?),
            Pools::Postgres { readers, .. } => Connection::Postgres(readers.acquire().await?),
        }))
    }

    /// A reader to which the database stands still. It holds up no writer.
    pub async fn read_frozen(&self) -> Result<Db> {
        Ok(Db(match &self.0 {
            Pools::Sqlite { readers, .. } => Connection::SqliteTx(readers.begin().await?),
            Pools::Postgres { readers, .. } => Connection::PostgresTx(
                readers
                    .begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
                    .await?,
            ),
        }))
    }

    /// Starts a transaction that holds the site's lock, waiting for it if need be.
    pub async fn write(&self) -> Result<Tx> {
        let mut tx = self.begin().await?;
        if tx.is_postgres() {
            tx.execute("UPDATE sites SET revision = revision WHERE id = $1", &[])
                .await?;
        }
        Ok(tx)
    }

    pub(crate) async fn begin(&self) -> Result<Tx> {
        Ok(Tx(Db(match &self.0 {
            Pools::Sqlite { writer, .. } => {
                Connection::SqliteTx(writer.begin_with("BEGIN IMMEDIATE").await?)
            }
            // Each statement must see what the lock's last holder committed, whatever the server's default is.
            Pools::Postgres { writer, .. } => Connection::PostgresTx(
                writer
                    .begin_with("BEGIN ISOLATION LEVEL READ COMMITTED")
                    .await?,
            ),
        })))
    }

    /// Waits for every connection to close, which lets SQLite fold its log into the database file.
    pub async fn close(&self) {
        match &self.0 {
            Pools::Sqlite { writer, readers } => {
                readers.close().await;
                writer.close().await;
            }
            Pools::Postgres { writer, readers } => {
                readers.close().await;
                writer.close().await;
            }
        }
    }
}

/// The low byte of an extended result code is the primary one.
fn is_busy(code: Option<&str>) -> bool {
    const SQLITE_BUSY: u32 = 5;
    code.and_then(|code| code.parse::<u32>().ok())
        .is_some_and(|code| code & 0xff == SQLITE_BUSY)
}
