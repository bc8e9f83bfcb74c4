//! An empty database and a working folder, both removed on drop.

use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection};
use tempfile::TempDir;
use url::Url;

use super::command::{Run, fluentcms};

pub struct Database {
    pub url: String,
    folder: TempDir,
    variables: Mutex<Vec<(String, String)>>,
    _postgres: Option<PostgresDatabase>,
}

impl Database {
    pub fn sqlite() -> Self {
        Self::sqlite_in(&std::env::temp_dir())
    }

    pub fn sqlite_in(parent: &Path) -> Self {
        let folder = TempDir::new_in(parent).unwrap();
        let url = format!("sqlite://{}", folder.path().join("site.db").display());
        Self {
            url,
            folder,
            variables: Mutex::default(),
            _postgres: None,
        }
    }

    /// A new database on the server that `FLUENTCMS_TEST_POSTGRES` names, if it names one.
    pub fn postgres() -> Option<Self> {
        Self::postgres_with("")
    }

    /// The same, with these options of `CREATE DATABASE`.
    pub fn postgres_with(options: &str) -> Option<Self> {
        let server = std::env::var("FLUENTCMS_TEST_POSTGRES").ok()?;
        if server.is_empty() {
            return None;
        }
        let name = format!("fluentcms_test_{}", uuid::Uuid::new_v4().simple());
        execute(
            &pooled(&server),
            format!("CREATE DATABASE {name} {options}"),
        )
        .expect("create a PostgreSQL database");
        let mut url = Url::parse(&server).unwrap();
        url.set_path(&name);
        let postgres = PostgresDatabase { server, name };
        Some(Self {
            url: url.into(),
            folder: TempDir::new().unwrap(),
            variables: Mutex::default(),
            _postgres: Some(postgres),
        })
    }

    pub fn sqlite_file(&self) -> &Path {
        Path::new(self.url.strip_prefix("sqlite://").unwrap())
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Gives every later command this environment variable.
    pub fn set_variable(&self, name: &str, value: &str) {
        let mut variables = self.variables.lock().unwrap();
        variables.push((name.to_owned(), value.to_owned()));
    }

    pub fn variables(&self) -> Vec<(String, String)> {
        self.variables.lock().unwrap().clone()
    }

    /// Changes the database behind the product's back, as time or an intruder would.
    #[track_caller]
    pub fn tamper(&self, statement: &str) {
        execute(&self.url, statement.to_owned()).unwrap();
    }

    pub fn refuses(&self, statement: &str) -> bool {
        execute(&self.url, statement.to_owned()).is_err()
    }

    /// The `BIGINT` that a query on PostgreSQL selects.
    #[track_caller]
    pub fn number(&self, query: &str) -> i64 {
        let query = sqlx::query_scalar(AssertSqlSafe(query.to_owned()));
        let number = block_on(async {
            let mut connection = PgConnection::connect(&self.url).await?;
            query.fetch_one(&mut connection).await
        });
        number.unwrap()
    }

    /// The binary, in this folder and pointed at this database.
    pub fn command(&self, arguments: &[&str]) -> Command {
        self.command_at(&self.url, arguments)
    }

    fn command_at(&self, url: &str, arguments: &[&str]) -> Command {
        let mut command = fluentcms(self.folder());
        command
            .env("FLUENTCMS_DATABASE", url)
            .envs(self.variables())
            .args(arguments);
        command
    }

    /// Runs a command with `--json`, whatever comes of it.
    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(self.command_at(&pooled(&self.url), arguments).arg("--json"))
    }

    /// Runs a command that must succeed, and returns what `--json` printed.
    #[track_caller]
    pub fn cli(&self, arguments: &[&str]) -> serde_json::Value {
        self.run(arguments).done()
    }
}

/// Through the PgBouncer of `scripts/test`, if there is one. Servers always connect directly.
pub fn pooled(url: &str) -> String {
    match std::env::var("FLUENTCMS_TEST_POOL") {
        Ok(port) if url.starts_with("postgres") => {
            let mut url = Url::parse(url).unwrap();
            url.set_port(port.parse().ok()).unwrap();
            url.into()
        }
        _ => url.to_owned(),
    }
}

struct PostgresDatabase {
    server: String,
    name: String,
}

impl Drop for PostgresDatabase {
    fn drop(&mut self) {
        let statement = format!("DROP DATABASE {} WITH (FORCE)", self.name);
        // A panic here could abort the run and hide the failure of the test itself.
        if let Err(error) = execute(&pooled(&self.server), statement) {
            eprintln!("could not drop {}: {error}", self.name);
        }
    }
}

fn execute(url: &str, statement: String) -> sqlx::Result<()> {
    let statement = sqlx::raw_sql(AssertSqlSafe(statement));
    block_on(async {
        if url.starts_with("sqlite:") {
            let mut connection = SqliteConnection::connect(url).await?;
            statement.execute(&mut connection).await?;
            return connection.close().await;
        }
        let mut connection = PgConnection::connect(url).await?;
        statement.execute(&mut connection).await?;
        connection.close().await
    })
}

fn block_on<T>(work: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(work)
}
