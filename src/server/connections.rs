//! Accepts connections. `axum::serve` would wait for ever on a client that never finishes its
//! request's head.

use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::time::timeout;

/// This also closes idle connections, so it is longer than the 60 s for which proxies commonly keep
/// theirs.
const HEAD_TIMEOUT: Duration = Duration::from_secs(75);

/// Serves until `stop`, and then lets the requests in flight finish within `grace`.
pub async fn serve(
    listener: TcpListener,
    router: Router,
    stop: impl Future<Output = ()>,
    grace: Duration,
) {
    let connections = GracefulShutdown::new();
    tokio::select! {
        () = accept(listener, router, &connections, HEAD_TIMEOUT) => {}
        () = stop => {}
    }
    timeout(grace, connections.shutdown()).await.ok();
}

async fn accept(
    mut listener: TcpListener,
    router: Router,
    connections: &GracefulShutdown,
    head_timeout: Duration,
) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new());
    http.header_read_timeout(head_timeout);
    loop {
        let (stream, _) = Listener::accept(&mut listener).await;
        stream.set_nodelay(true).ok();
        let service = TowerToHyperService::new(router.clone());
        let connection = http.serve_connection(TokioIo::new(stream), service);
        tokio::spawn(connections.watch(connection));
    }
}

#[cfg(test)]
mod tests {
    use axum::routing::get;
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpStream;

    use super::*;
    use crate::server::{Metrics, Watcher, for_any_origin};

    #[tokio::test]
    async fn no_time_out_cuts_a_download_that_is_slow_but_moving() {
        const BRIEF: Duration = Duration::from_millis(100);
        const SIZE: u64 = 32 << 20;
        let routes = Router::new().route("/", get(async || vec![0_u8; SIZE as usize]));
        let router = for_any_origin(routes, Watcher::new(Metrics::new().area("media"), BRIEF));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let mut client = TcpStream::connect(address).await.unwrap();
        client.write_all(b"GET / HTTP/1.1\r\n\r\n").await.unwrap();
        tokio::spawn(async { accept(listener, router, &GracefulShutdown::new(), BRIEF).await });

        let mut received = Vec::new();
        loop {
            let mut part = (&mut client).take(SIZE / 16);
            if part.read_to_end(&mut received).await.unwrap() == 0 {
                break;
            }
            tokio::time::sleep(BRIEF).await;
        }
        assert!(received.starts_with(b"HTTP/1.1 200"));
        let body = received.iter().rev().take_while(|byte| **byte == 0);
        assert_eq!(body.count() as u64, SIZE);
    }
}
