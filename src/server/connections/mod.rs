//! Accepts connections, within bounds on their number and on what they hold. `axum::serve` has
//! neither, and would wait for ever on a client that never finishes its request's head.

mod busy;
mod capacity;
mod crowd;
mod member;
mod socket;
#[cfg(test)]
mod tests;
mod upload;

use std::convert::Infallible;
use std::io::ErrorKind;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::HttpBody;
use axum::http::{Method, Request};
use axum::response::Response;
use fluentcms_engine::Caller;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};

use self::busy::TurnedAway;
use self::crowd::{BUFFER_BYTES, Crowd, Limits, Seat};
use self::socket::Socket;
use self::upload::Upload;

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
    let limits = Limits {
        connections: capacity::most_connections(),
        unsent_bytes: 64 << 20,
        head_timeout: HEAD_TIMEOUT,
        write_timeout: Duration::from_secs(60),
        stalled_after: Duration::from_secs(2),
    };
    let connections = GracefulShutdown::new();
    tokio::select! {
        () = run(listener, router, &connections, limits) => {}
        () = stop => {}
    }
    timeout(grace, connections.shutdown()).await.ok();
}

async fn run(listener: TcpListener, router: Router, shutdown: &GracefulShutdown, limits: Limits) {
    let crowd = Arc::new(Crowd::new(limits));
    tokio::join!(accept(listener, router, shutdown, &crowd), crowd.watch());
}

async fn accept(
    listener: TcpListener,
    router: Router,
    shutdown: &GracefulShutdown,
    crowd: &Arc<Crowd>,
) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new());
    http.header_read_timeout(crowd.limits.head_timeout);
    http.max_buf_size(BUFFER_BYTES);
    let mut turned_away = TurnedAway::default();
    loop {
        let (stream, peer) = next_connection(&listener, crowd).await;
        let caller = Caller::at(peer.ip());
        let Some(seat) = crowd.admit(caller.clone()).await else {
            turned_away.add(stream).await;
            continue;
        };
        let routes = TowerToHyperService::new(router.clone());
        let socket = Socket::new(stream, seat.clone());
        let own_seat = seat.clone();
        let service = service_fn(move |request: Request<Incoming>| {
            let is_read = request.method() == Method::GET;
            let seat = own_seat.clone();
            let request = request.map(|body| Upload { body, seat });
            answer(routes.call(request), is_read, own_seat.clone())
        });
        let connection = shutdown.watch(http.serve_connection(TokioIo::new(socket), service));
        let task = tokio::spawn(caller.run(connection));
        seat.is_served_by(task.abort_handle());
    }
}

async fn next_connection(listener: &TcpListener, crowd: &Crowd) -> (TcpStream, SocketAddr) {
    use ErrorKind::{ConnectionAborted, ConnectionRefused, ConnectionReset};
    loop {
        let error = match listener.accept().await {
            Ok(accepted) => return accepted,
            Err(error) => error,
        };
        // Those three are about one client. Any other means that something has run out.
        if ![ConnectionAborted, ConnectionRefused, ConnectionReset].contains(&error.kind()) {
            crowd.note_failure_to_accept(&error);
            sleep(Duration::from_millis(50)).await;
        }
    }
}

async fn answer(
    reply: impl Future<Output = Result<Response, Infallible>>,
    is_read: bool,
    seat: Arc<Seat>,
) -> Result<Response, Infallible> {
    seat.begin_request();
    let Ok(mut response) = reply.await;
    let bytes = usize::try_from(response.body().size_hint().lower()).unwrap_or(usize::MAX);
    // What a write has done must be told.
    if !seat.end_request(bytes, is_read) {
        response = busy::instead_of_large_reply();
    }
    Ok(response)
}
