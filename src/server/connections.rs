//! Accepts connections. `axum::serve` would wait for ever on a client that never finishes its request's head.

use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;

/// This also closes idle connections, so it is longer than the 60 s for which proxies commonly keep theirs.
const HEAD_TIMEOUT: Duration = Duration::from_secs(75);

/// Serves until `stop`, and then lets the requests in flight finish within `grace`.
pub async fn serve(
    mut listener: TcpListener,
    router: Router,
    stop: impl Future<Output = ()>,
    grace: Duration,
) {
    let (connections, mut stop, mut http) =
        (GracefulShutdown::new(), pin!(stop), http1::Builder::new());
    http.timer(TokioTimer::new())
        .header_read_timeout(HEAD_TIMEOUT);
    loop {
        let (stream, _) = tokio::select! { accepted = Listener::accept(&mut listener) => accepted, () = &mut stop => break };
        stream.set_nodelay(true).ok();
        tokio::spawn(connections.watch(http.serve_connection(
            TokioIo::new(stream),
            TowerToHyperService::new(router.clone()),
        )));
    }
    drop(listener);
    tokio::time::timeout(grace, connections.shutdown())
        .await
        .ok();
}
