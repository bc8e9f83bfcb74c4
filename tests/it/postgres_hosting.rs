//! PostgreSQL as hosts provide it: behind a firewall or a pooler, shared, and with other servers
//! on it.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{fs, thread};

use url::Url;

use crate::support::*;

const RESUMES_WITHIN: Duration = Duration::from_secs(30);

fn serve_at(site: &Site, url: &str) -> Server {
    Server::start(&mut site.command(&["serve", "--database", url]))
}

fn try_to_write(agent: &Agent) -> bool {
    agent
        .try_call("open_change_set", json!({"rationale": "Test"}))
        .is_ok()
}

#[test]
fn writes_resume_after_connections_are_silently_dropped() {
    on_postgres(|database| {
        let site = Site::from(database);
        let relay = Relay::to(&site.url);
        let server = serve_at(&site, &relay.url);
        let agent = server.connect(&site.issue_key("writer", &[]));
        for drop_them in [
            Relay::drop_connections,
            Relay::drop_connections_at_next_commit,
        ] {
            assert!(try_to_write(&agent));
            drop_them(&relay);
            let dropped = Instant::now();
            eventually("a write succeeds", || try_to_write(&agent));
            assert!(
                dropped.elapsed() < RESUMES_WITHIN,
                "{:?}",
                dropped.elapsed()
            );
        }
        site.seed_shop();
        eventually("publishes are followed", || {
            !server.delivered("product", "mug").is_null()
        });
        site.cli(&["audit", "verify"]);
    });
}

/// The writer's one connection is tested on its way back to its pool, and on its way out again.
#[test]
fn writes_resume_after_a_drop_between_two_writes() {
    on_postgres(|database| {
        let site = Site::from(database);
        let relay = Relay::to(&site.url);
        let server = serve_at(&site, &relay.url);
        let agent = server.connect(&site.issue_key("writer", &[]));
        for more_messages in 0..3 {
            let drops = relay.drops();
            relay.drop_connections_after_next_commit(more_messages);
            let started = Instant::now();
            eventually("a write succeeds after the drop", || {
                let is_after_drop = relay.drops() > drops;
                try_to_write(&agent) && is_after_drop
            });
            let waited = started.elapsed();
            assert!(waited < RESUMES_WITHIN, "{waited:?}, after {more_messages}");
        }
    });
}

/// A trigger makes the commit of one write slow, so that its server can be caught with the lock.
#[cfg(unix)]
#[test]
fn a_paused_server_loses_the_lock_and_health_shows_the_stall() {
    on_postgres(|database| {
        let site = Site::from(database);
        let key = site.issue_key("writer", &[]);
        let paused = site.another_server();
        let other = site.server();
        site.tamper(
            "CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql \
             AS 'BEGIN PERFORM pg_sleep(2); RETURN NEW; END';
             CREATE TRIGGER linger BEFORE INSERT ON change_sets FOR EACH ROW
             WHEN (NEW.details LIKE '%Caught%') EXECUTE FUNCTION linger()",
        );
        thread::scope(|scope| {
            let caught = scope.spawn(|| {
                paused
                    .connect(&key)
                    .try_call("open_change_set", json!({"rationale": "Caught"}))
            });
            site.tamper(
                "DO 'BEGIN WHILE NOT EXISTS (
                     SELECT FROM pg_stat_activity \
                     WHERE datname = current_database() AND wait_event = ''PgSleep''
                 ) LOOP PERFORM pg_stat_clear_snapshot(); END LOOP; END'",
            );
            paused.signal("STOP");
            let stopped = Instant::now();
            let waiting = scope.spawn(|| try_to_write(&other.connect(&key)));
            eventually("health shows it", || {
                other.get("/health").1["status"] == "writes_stalled"
            });
            assert_eq!(other.get("/health").0, 503);
            assert!(waiting.join().unwrap());
            assert!(
                stopped.elapsed() < RESUMES_WITHIN,
                "{:?}",
                stopped.elapsed()
            );
            assert_eq!(other.get("/health").0, 200);

            paused.signal("CONT");
            caught.join().unwrap().unwrap_err().is("internal_error");
        });
        assert!(try_to_write(&paused.connect(&key)));
        assert_eq!(
            site.cli(&["review", "list"])["items"].pluck("rationale"),
            json!(["Test", "Test"])
        );
    });
}

/// Its archive is slow to read, which keeps a restore at work under the lock with no statement.
#[test]
fn a_writer_that_is_only_slow_keeps_the_lock() {
    use std::io::{Cursor, Read, Seek, SeekFrom};

    struct Slow(Cursor<Vec<u8>>, Option<u64>);

    impl Read for Slow {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            if self
                .1
                .take_if(|place| *place == self.0.position())
                .is_some()
            {
                thread::sleep(Duration::from_secs(17));
            }
            self.0.read(buffer)
        }
    }

    impl Seek for Slow {
        fn seek(&mut self, to: SeekFrom) -> std::io::Result<u64> {
            self.0.seek(to)
        }
    }

    on_postgres(|database| {
        let bytes = fs::read(root().join("tests/releases/0.1.0/states/backup.zip")).unwrap();
        let mut zip = zip::ZipArchive::new(Cursor::new(&bytes)).unwrap();
        let place = zip.by_name("tables/versions.jsonl").unwrap().data_start();
        let mut archive = Slow(Cursor::new(bytes.clone()), place);
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let settings = fluentcms::engine::Settings {
                media: "unused".to_owned(),
                ..Default::default()
            };
            let engine = fluentcms::engine::Engine::open(&database.url, settings)
                .await
                .unwrap();
            engine.restore(&mut archive).await.unwrap();
        });
        assert_eq!(archive.1, None, "it was slow");
    });
}

#[test]
fn an_idle_server_sends_under_five_statements_a_second_and_still_follows() {
    on_postgres(|database| {
        let site = Site::from(database);
        let relay = Relay::to(&site.url);
        let server = serve_at(&site, &relay.url);
        thread::sleep(Duration::from_secs(2));
        let before = relay.statements();
        let started = Instant::now();
        thread::sleep(Duration::from_secs(5));
        let rate = (relay.statements() - before) as f64 / started.elapsed().as_secs_f64();
        assert!((1.0..5.0).contains(&rate), "{rate} a second");

        site.seed_shop();
        thread::sleep(PROPAGATION);
        assert_eq!(server.delivered("product", "mug")["version"], 1);
    });
}

struct Pooler(Child);

impl Drop for Pooler {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// From 1.21 it can carry prepared statements between connections, which is not what is tested.
fn without_statement_tracking(program: &str) -> &'static str {
    let printed = Run::of(Command::new(program).arg("--version")).stdout;
    let minor: u32 = printed.split('.').nth(1).unwrap().parse().unwrap();
    if minor >= 21 {
        "max_prepared_statements = 0\n"
    } else {
        ""
    }
}

/// Points the database's commands at a new PgBouncer.
fn put_behind_pgbouncer(database: &Database, mode: &str) -> Option<Pooler> {
    let Ok(program) = std::env::var("FLUENTCMS_TEST_PGBOUNCER") else {
        eprintln!("skipped: FLUENTCMS_TEST_PGBOUNCER is not set; scripts/test sets it");
        return None;
    };
    let mut url = Url::parse(&database.url).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    drop(listener);
    let settings = format!(
        "[databases]\n* = host={} port={} user={} password={}\n\
         [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n\
         auth_type = any\npool_mode = {mode}\n{}",
        url.host_str().unwrap(),
        url.port().unwrap_or(5432),
        url.username(),
        url.password().unwrap_or("none"),
        without_statement_tracking(&program),
    );
    let file = database.folder().join("pgbouncer.ini");
    fs::write(&file, settings).unwrap();
    let mut command = Command::new(program);
    // It refuses to run as root.
    if Run::of(Command::new("id").arg("-u")).stdout.trim() == "0" {
        command.args(["--user", "nobody"]);
    }
    let pooler = Pooler(command.arg("--quiet").arg(file).spawn().unwrap());
    eventually("it listens", || {
        TcpStream::connect(("127.0.0.1", port)).is_ok()
    });

    url.set_host(Some("127.0.0.1")).unwrap();
    url.set_port(Some(port)).unwrap();
    url.query_pairs_mut()
        .append_pair("statement-cache-capacity", "0");
    database.set_variable("FLUENTCMS_DATABASE", url.as_str());
    Some(pooler)
}

#[test]
fn a_site_runs_behind_pgbouncer_in_session_mode() {
    on_postgres(|database| {
        let Some(_pooler) = put_behind_pgbouncer(&database, "session") else {
            return;
        };
        let site = Site::from(database);
        let agent = site.agent("writer");
        let set = agent.open();
        set.create_type("product", product());
        set.create("product", "mug", json!({"title": "音楽"}));
        site.publish(set.submit());
        assert_eq!(site.delivered("product", "mug")["values"]["title"], "音楽");
        assert_eq!(site.server().get("/health").0, 200);
        site.cli(&["backup", "site.zip"]);
    });
}

#[test]
fn pgbouncer_in_transaction_mode_is_named() {
    on_postgres(|database| {
        let Some(_pooler) = put_behind_pgbouncer(&database, "transaction") else {
            return;
        };
        // The first process leaves its statements on the pooler's connection.
        database.run(&["user", "list"]);
        let refusal = database.run(&["user", "list"]).refused();
        refusal.is("database_unavailable").says("Use session mode");
    });
}

#[test]
fn a_database_that_cannot_hold_every_language_is_refused() {
    if let Some(database) =
        Database::postgres_with("ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
    {
        database
            .run(&["user", "list"])
            .refused()
            .is("database_unavailable")
            .says("LATIN1")
            .says("UTF8");
    }
}

#[test]
fn a_private_schema_keeps_clear_of_another_programs_tables() {
    on_postgres(|database| {
        database.tamper(
            "CREATE TABLE migrations (name TEXT); CREATE TABLE jobs (name TEXT); CREATE SCHEMA cms",
        );
        let private = format!("{}?options=-c%20search_path%3Dcms,public", database.url);
        database.set_variable("FLUENTCMS_DATABASE", &private);
        let site = Site::from(database);
        site.seed_shop();
        assert_eq!(site.delivered("product", "mug")["version"], 1);
        site.tamper("SELECT name FROM public.migrations; SELECT number FROM cms.migrations");
    });
}
