//! A loopback HTTP server that stands in for someone else's, and records what it is sent.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{AppendHeaders, IntoResponse, Response};
use serde_json::Value;
use tokio::runtime::Runtime;

#[derive(Clone, Debug)]
pub struct Received {
    pub path: String,
    pub headers: HeaderMap,
    pub body: String,
}

impl Received {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

#[derive(Clone, Default)]
pub struct Answer {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Value,
    pub after: Duration,
}

impl Answer {
    pub fn new(status: u16, body: Value) -> Self {
        Self {
            status,
            body,
            ..Self::default()
        }
    }

    async fn respond(self) -> Response {
        tokio::time::sleep(self.after).await;
        let status = StatusCode::from_u16(self.status).unwrap();
        (status, AppendHeaders(self.headers), axum::Json(self.body)).into_response()
    }
}

pub struct StandIn {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
    _runtime: Runtime,
}

impl StandIn {
    /// `answer` gets each request, and how many came before it.
    pub fn start(answer: impl Fn(&Received, usize) -> Answer + Send + Sync + 'static) -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let received = Arc::new(Mutex::new(Vec::new()));
        let log = received.clone();
        let answer_to = Arc::new(answer);
        let handler = move |uri: Uri, headers: HeaderMap, body: Bytes| async move {
            let request = Received {
                path: uri.to_string(),
                headers,
                body: String::from_utf8(body.into()).unwrap(),
            };
            let answer = {
                let mut log = log.lock().unwrap();
                log.push(request.clone());
                answer_to(&request, log.len() - 1)
            };
            answer.respond().await
        };
        runtime.spawn(async { axum::serve(listener, axum::Router::new().fallback(handler)).await });
        Self {
            url,
            received,
            _runtime: runtime,
        }
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}
