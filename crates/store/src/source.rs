//! Where a reader or a transaction gets the connection for its next statement.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use crate::Result;
use crate::connection::Connection;
use crate::readers::{Borrower, Loan};

pub(crate) enum Source {
    Borrowed(Borrower),
    Frozen(Loan),
    Writing(Connection),
}

/// A connection, for one statement.
pub(crate) enum Held<'a> {
    Borrowed(&'a Borrower, Loan),
    Own(&'a mut Connection),
}

impl Source {
    pub fn is_postgres(&self) -> bool {
        match self {
            Self::Borrowed(borrower) => borrower.is_postgres(),
            Self::Frozen(Loan { connection, .. }) | Self::Writing(connection) => {
                connection.is_postgres()
            }
        }
    }

    pub fn hold(&mut self) -> BoxFuture<'_, Result<Held<'_>>> {
        async move {
            match self {
                Self::Borrowed(borrower) => Ok(Held::Borrowed(borrower, borrower.borrow().await?)),
                Self::Frozen(Loan { connection, .. }) | Self::Writing(connection) => {
                    Ok(Held::Own(connection))
                }
            }
        }
        .boxed()
    }

    pub async fn commit(self) -> Result<()> {
        match self {
            Self::Writing(connection) => connection.commit().await,
            Self::Borrowed(_) | Self::Frozen(_) => Ok(()),
        }
    }
}

impl Held<'_> {
    pub fn connection(&mut self) -> &mut Connection {
        match self {
            Self::Borrowed(_, loan) => &mut loan.connection,
            Self::Own(connection) => connection,
        }
    }

    /// Says that the statement has run to its end.
    pub fn finish(self) {
        if let Self::Borrowed(borrower, loan) = self {
            borrower.give_back(loan);
        }
    }
}
