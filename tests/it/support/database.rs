//! An empty database and a working folder, both removed on drop.

use std::path::Path;
use std::process::Command;

use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::TempDir;
use url::Url;

use super::Run;
use super::command::fluentcms;

pub struct Database {
    pub url: String,
    folder: TempDir,
    _postgres: Option<PostgresDatabase>,
}

impl Database {
    pub fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        Self { url: format!("sqlite://{}", folder.path().join("site.db").display()), folder, _postgres: None }
    }

    /// A new database on the server that `FLUENTCMS_TEST_POSTGRES` names, if it names one.
    pub fn postgres() -> Option<Self> {
        let server = std::env::var("FLUENTCMS_TEST_POSTGRES").ok().filter(|url| !url.is_empty())?;
        let name = format!("fluentcms_test_{}", uuid::Uuid::new_v4().simple());
        execute(&server, format!("CREATE DATABASE {name}")).expect("create a PostgreSQL database");
        let mut url = Url::parse(&server).unwrap();
        url.set_path(&name);
        let postgres = PostgresDatabase { server, name };
        Some(Self { url: url.into(), folder: TempDir::new().unwrap(), _postgres: Some(postgres) })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The binary, in this folder and pointed at this database.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = fluentcms(self.folder());
        command.env("FLUENTCMS_DATABASE", &self.url).args(arguments);
        command
    }

    /// Runs a command with `--json`, whatever comes of it.
    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(self.command(arguments).arg("--json"))
    }

    /// Runs a command that must succeed, and returns what `--json` printed.
    #[track_caller]
    pub fn cli(&self, arguments: &[&str]) -> serde_json::Value {
        self.run(arguments).done()
    }
}

struct PostgresDatabase {
    server: String,
    name: String,
}

impl Drop for PostgresDatabase {
    fn drop(&mut self) {
        // A panic here could abort the run and hide the failure of the test itself.
        if let Err(error) = execute(&self.server, format!("DROP DATABASE {} WITH (FORCE)", self.name)) {
            eprintln!("could not drop {}: {error}", self.name);
        }
    }
}

fn execute(server: &str, statement: String) -> sqlx::Result<()> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let mut connection = PgConnection::connect(server).await?;
        sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await?;
        connection.close().await
    })
}
