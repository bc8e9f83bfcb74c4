//! Clients that hold connections, or do not read, keep nobody else out.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::time::Duration;

use crate::support::*;

/// A server that starts under these options of `ulimit`.
fn server_under(site: &Site, limits: &str) -> Server {
    let serve = site.command(&[]);
    let mut shell = Command::new("sh");
    for (name, value) in serve.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    let script = format!(r#"ulimit {limits} && exec "$0" serve "$@""#);
    shell.current_dir(site.folder()).args(["-c", &script]);
    Server::start(shell.arg(serve.get_program()))
}

fn connect(server: &Server) -> TcpStream {
    TcpStream::connect(server.url.trim_start_matches("http://")).unwrap()
}

fn ask(mut client: &TcpStream, path: &str) -> u16 {
    write!(client, "GET {path} HTTP/1.1\r\nhost: localhost\r\n\r\n").unwrap();
    let mut line = [0; 12];
    client.read_exact(&mut line).unwrap();
    String::from_utf8_lossy(&line[9..]).parse().unwrap()
}

#[test]
fn a_low_soft_limit_on_files_is_raised() {
    let site = Site::from(Database::sqlite());
    let server = server_under(&site, "-S -n 64");
    let clients: Vec<TcpStream> = (0..100).map(|_| connect(&server)).collect();
    for client in &clients {
        assert_eq!(ask(client, "/api/v1/search?q=tea"), 200);
    }
}

fn idle_connections_make_room_and_leave_files_for_the_database(site: &Site) {
    let key = site.issue_key("writer", &[]);
    let server = server_under(site, "-n 200");
    let _idle: Vec<TcpStream> = (0..300).map(|_| connect(&server)).collect();
    eventually("a newcomer is served", || {
        let reply = server.request("/health");
        if reply.status() == 503 {
            assert_eq!(reply.headers()["retry-after"], "2");
        }
        reply.status() == 200
    });
    assert_eq!(server.connect(&key).open().state(), "open");
    let log = server.output();
    assert_eq!(log.matches("50 connections are open").count(), 1, "{log}");
    assert!(!log.contains("cannot be accepted"), "{log}");
}

#[test]
fn readers_that_stop_are_cut_off_to_make_room() {
    let site = Site::from(Database::sqlite());
    let agent = site.agent("writer");
    let set = agent.open();
    set.create_type(
        "page",
        json!({"fields": [{"name": "body", "type": "json"}]}),
    );
    for key in ["a", "b", "c", "d", "e", "f", "g", "h"] {
        set.create("page", key, json!({"body": "a".repeat(1_000_000)}));
    }
    site.publish(set.submit());
    let server = site.server();
    let list = "/api/v1/entries/page";
    let stopped: Vec<TcpStream> = (0..12).map(|_| connect(server)).collect();
    let statuses: Vec<u16> = stopped.iter().map(|client| ask(client, list)).collect();
    assert!(statuses.iter().all(|status| [200, 503].contains(status)));
    assert_eq!(server.request("/health").status(), 200);
    eventually("a reader gets the list", || {
        server.request(list).bytes().unwrap().len() > 8_000_000
    });
    assert!(server.output().contains("hardly read or send are cut off"));
    let is_cut = |(mut client, status): (&TcpStream, &u16)| {
        let mut received = Vec::new();
        client
            .set_read_timeout(Some(Duration::from_secs(1)))
            .unwrap();
        client.read_to_end(&mut received).ok();
        *status == 200 && received.len() < 8_000_000
    };
    assert!(stopped.iter().zip(&statuses).any(is_cut));
}

on_both_databases!(idle_connections_make_room_and_leave_files_for_the_database);
