//! What a test starts from. A `Database` is empty. A `Site` begins as a copy of one that has been
//! migrated, since migrating costs several times as much as copying.

use std::fs;
use std::sync::LazyLock;

use url::Url;

use super::{Database, Run, Site};

static SQLITE_FILE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let database = migrate(Database::sqlite());
    database.tamper("PRAGMA wal_checkpoint(TRUNCATE)");
    fs::read(database.sqlite_file()).unwrap()
});

/// A static is never dropped, so this is made only on a server that is thrown away.
static POSTGRES_TEMPLATE: LazyLock<Option<Database>> = LazyLock::new(|| {
    std::env::var_os("FLUENTCMS_TEST_THROWAWAY")?;
    Database::postgres().map(migrate)
});

/// Not through the pool, which would stay connected. Nobody may be while a template is copied.
fn migrate(database: Database) -> Database {
    Run::of(&mut database.command(&["user", "list"])).printed();
    database
}

/// What a test of `on_both_databases!` is given.
pub trait Start: Sized {
    fn on_sqlite() -> Self;

    /// `None` if the tests have no server.
    fn on_postgres() -> Option<Self>;
}

impl Start for Database {
    fn on_sqlite() -> Self {
        Self::sqlite()
    }

    fn on_postgres() -> Option<Self> {
        Self::postgres()
    }
}

impl Start for Site {
    fn on_sqlite() -> Self {
        let database = Database::sqlite();
        fs::write(database.sqlite_file(), &*SQLITE_FILE).unwrap();
        database.into()
    }

    fn on_postgres() -> Option<Self> {
        let database = match &*POSTGRES_TEMPLATE {
            Some(template) => {
                let url = Url::parse(&template.url).unwrap();
                let name = url.path().trim_start_matches('/');
                Database::postgres_with(&format!("TEMPLATE {name}"))
            }
            None => Database::postgres(),
        };
        database.map(Self::from)
    }
}

/// Runs a test on a new PostgreSQL database, or says that it is skipped.
pub fn on_postgres(test: impl FnOnce(Database)) {
    on_postgres_from(test);
}

pub fn on_postgres_from<S: Start>(test: impl FnOnce(S)) {
    match S::on_postgres() {
        Some(start) => test(start),
        None => eprintln!("skipped: FLUENTCMS_TEST_POSTGRES is not set; scripts/test sets it"),
    }
}
