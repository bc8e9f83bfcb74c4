//! Tables, migrations and transactions, the same on SQLite and PostgreSQL. It does not know why
//! anything is written.
//!
//! Reads are methods of [`Db`]. Writes are methods of [`Tx`], which holds the site's lock.

mod connection;
mod credentials;
mod migrate;
mod postgres;
mod readers;
mod record;
mod session;
mod source;
mod sqlite;
mod store;
mod tables;
mod writes;

pub use migrate::FORMAT;
pub use session::{Db, Tx};
pub use store::Store;
pub use tables::*;
pub use writes::Writes;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the database URL must be sqlite://PATH or postgres://USER:PASSWORD@HOST/NAME")]
    Url,
    #[error(
        "a SQLite URL is a path and takes no options, so leave out `?{0}`. The file is created if \
         it is missing"
    )]
    UrlOptions(String),
    #[error(
        "the database was made by a newer release (format {found}; this one knows {known}). \
         Upgrade fluentcms"
    )]
    Newer { found: i64, known: i64 },
    #[error(
        "its encoding is {0}, which cannot hold every language's text. Create one with ENCODING \
         'UTF8' TEMPLATE template0"
    )]
    Encoding(String),
    #[error(
        "it seems to be behind a pooler in transaction mode. Use session mode, or connect to \
         PostgreSQL itself"
    )]
    TransactionPooling,
    #[error(
        "it has another program's table `{0}`. Give fluentcms a database, or a PostgreSQL schema, \
         of its own"
    )]
    ForeignTable(String),
    #[error("the database's folder cannot be made: {0}")]
    Folder(#[from] std::io::Error),
    #[error("it gave no answer in {0} s")]
    Unanswered(u64),
    #[error("the site's lock was not free in {0} s")]
    Locked(u64),
    #[error("{0}")]
    Archive(String),
    #[error("{0}")]
    Database(#[from] sqlx::Error),
}

impl Error {
    /// The database's own code for it.
    fn code(&self) -> Option<String> {
        let Self::Database(sqlx::Error::Database(error)) = self else {
            return None;
        };
        error.code().map(String::from)
    }
}
