//! The 503s for which no route is asked.

use std::collections::VecDeque;
use std::io;
use std::time::Duration;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use fluentcms_core::{Code, Fault};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::JoinHandle;
use tokio::time::timeout;

const HEADERS: [(header::HeaderName, &str); 4] = [
    (header::CONTENT_TYPE, "application/json"),
    (header::CACHE_CONTROL, "no-store"),
    (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
    (header::RETRY_AFTER, "2"),
];
/// Each holds a file until its client has gone, so the oldest gives way to a newcomer.
const MOST_TURNED_AWAY: usize = 32;
const LINGER: Duration = Duration::from_secs(2);

pub fn instead_of_large_reply() -> Response {
    let body = body("The server holds as many large replies as it can. Try again shortly.");
    (StatusCode::SERVICE_UNAVAILABLE, HEADERS, body).into_response()
}

fn body(message: &str) -> String {
    json!({"errors": [Fault::of(Code::ServerBusy, message)]}).to_string()
}

/// The connections for which there is no room.
#[derive(Default)]
pub struct TurnedAway(VecDeque<JoinHandle<()>>);

impl TurnedAway {
    pub async fn add(&mut self, stream: TcpStream) {
        self.0.retain(|task| !task.is_finished());
        if self.0.len() == MOST_TURNED_AWAY
            && let Some(oldest) = self.0.pop_front()
        {
            oldest.abort();
            oldest.await.ok();
        }
        self.0.push_back(tokio::spawn(async {
            timeout(LINGER, refuse(stream)).await.ok();
        }));
    }
}

async fn refuse(mut stream: TcpStream) -> io::Result<()> {
    let body = body("The server has as many connections as it can hold. Try again shortly.");
    let mut reply = "HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\n".to_owned();
    for (name, value) in HEADERS {
        reply += &format!("{name}: {value}\r\n");
    }
    reply += &format!("content-length: {}\r\n\r\n{body}", body.len());
    // A client takes a reply that comes before its request for a broken connection.
    stream.read_u8().await?;
    stream.write_all(reply.as_bytes()).await?;
    stream.shutdown().await?;
    // Closing with the request unread would reset the connection, and might lose the reply.
    tokio::io::copy(&mut stream, &mut tokio::io::sink()).await?;
    Ok(())
}
