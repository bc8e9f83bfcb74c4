//! Tables, migrations and transactions, the same on SQLite and PostgreSQL. It does not know why anything is written.
//!
//! Reads are methods of [`Db`]. Writes are methods of [`Tx`], which holds the site's lock.

mod connect;
mod migrate;
mod record;
mod session;
mod tables;

pub use connect::Store;
pub use session::{Db, Tx};
pub use tables::*;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the database URL must be sqlite://PATH or postgres://USER:PASSWORD@HOST/NAME")]
    Url,
    #[error(
        "the database was made by a newer release (format {found}; this one knows {known}). Upgrade fluentcms"
    )]
    Newer { found: i64, known: i64 },
    #[error("the database's folder cannot be made: {0}")]
    Folder(#[from] std::io::Error),
    #[error("{0}")]
    Archive(String),
    #[error("{0}")]
    Database(#[from] sqlx::Error),
}
