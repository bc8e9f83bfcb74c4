use axum::body::Bytes;
use axum::routing::{get, post};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::*;
use crate::server::{Metrics, Watcher, for_any_origin};

const BRIEF: Duration = Duration::from_millis(100);
const LONG: Duration = Duration::from_secs(600);
const SIZE: usize = 32 << 20;

const ROOMY: Limits = Limits {
    connections: 100,
    unsent_bytes: 100 * SIZE,
    head_timeout: LONG,
    write_timeout: LONG,
    stalled_after: LONG,
};

async fn serving(limits: Limits) -> SocketAddr {
    let large = async || vec![0_u8; SIZE];
    let routes = Router::new()
        .route("/large", get(large).post(large))
        .route("/small", get(async || "tea"))
        .route("/upload", post(async |_: Bytes| "thanks"))
        .route("/never", get(std::future::pending::<()>));
    let watcher = Watcher::new(Metrics::new().area("media"), limits.head_timeout);
    let router = for_any_origin(routes, watcher);
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move { run(listener, router, &GracefulShutdown::new(), limits).await });
    address
}

async fn ask(address: SocketAddr, request: &str) -> TcpStream {
    let mut client = TcpStream::connect(address).await.unwrap();
    let head = format!("{request} HTTP/1.1\r\nconnection: close\r\n\r\n");
    client.write_all(head.as_bytes()).await.unwrap();
    client
}

async fn status(client: &mut TcpStream) -> u16 {
    let mut line = [0; 12];
    client.read_exact(&mut line).await.unwrap();
    String::from_utf8_lossy(&line[9..]).parse().unwrap()
}

async fn rest(mut client: TcpStream) -> Vec<u8> {
    let mut received = Vec::new();
    client.read_to_end(&mut received).await.ok();
    received
}

#[tokio::test]
async fn no_time_out_cuts_a_download_that_is_slow_but_moving() {
    let limits = Limits {
        head_timeout: 5 * BRIEF,
        write_timeout: 10 * BRIEF,
        stalled_after: BRIEF,
        ..ROOMY
    };
    let address = serving(limits).await;
    let stopped = ask(address, "GET /large").await;
    let mut moving = ask(address, "GET /large").await;
    let mut received = Vec::new();
    loop {
        let mut part = (&mut moving).take(SIZE as u64 / 24);
        if part.read_to_end(&mut received).await.unwrap() == 0 {
            break;
        }
        sleep(BRIEF).await;
    }
    assert!(received.starts_with(b"HTTP/1.1 200"));
    assert!(received.ends_with(&vec![0; SIZE]));
    assert!(rest(stopped).await.len() < SIZE);
}

#[tokio::test]
async fn without_room_a_large_read_is_refused_and_nothing_else() {
    let limits = Limits {
        unsent_bytes: SIZE,
        ..ROOMY
    };
    let address = serving(limits).await;
    let mut holding = ask(address, "GET /large").await;
    assert_eq!(status(&mut holding).await, 200);
    let mut refused = ask(address, "GET /large").await;
    assert_eq!(status(&mut refused).await, 503);
    assert!(String::from_utf8_lossy(&rest(refused).await).contains("retry-after: 2"));
    for request in ["GET /small", "POST /large"] {
        let reply = rest(ask(address, request).await).await;
        assert!(reply.starts_with(b"HTTP/1.1 200"));
    }
    assert!(rest(holding).await.len() > SIZE);
    assert_eq!(status(&mut ask(address, "GET /large").await).await, 200);
}

#[tokio::test]
async fn a_connection_that_awaits_its_reply_is_not_closed_for_a_newcomer() {
    let limits = Limits {
        connections: 1,
        ..ROOMY
    };
    let address = serving(limits).await;
    let mut waiting = ask(address, "GET /never").await;
    sleep(7 * BRIEF).await;
    let reply = rest(ask(address, "GET /small").await).await;
    let reply = String::from_utf8_lossy(&reply);
    assert!(reply.starts_with("HTTP/1.1 503") && reply.contains("retry-after: 2"));
    assert!(
        reply.contains(r#"{"errors":[{"code":"server_busy""#),
        "{reply}"
    );
    assert!(timeout(BRIEF, waiting.read_u8()).await.is_err());
}

#[tokio::test]
async fn a_body_that_trickles_makes_way_for_a_newcomer_and_one_that_flows_does_not() {
    let limits = Limits {
        connections: 1,
        stalled_after: BRIEF,
        ..ROOMY
    };
    for (sent, expected) in [(1, 200), (900_000, 503)] {
        let address = serving(limits).await;
        let mut sending = TcpStream::connect(address).await.unwrap();
        let head = b"POST /upload HTTP/1.1\r\ncontent-length: 1000000\r\n\r\n";
        sending.write_all(head).await.unwrap();
        sending.write_all(&vec![0; sent]).await.unwrap();
        sleep(7 * BRIEF).await;
        assert_eq!(
            status(&mut ask(address, "GET /small").await).await,
            expected
        );
    }
}

#[tokio::test]
async fn a_caller_who_holds_all_the_room_keeps_only_itself_out() {
    let crowd = Arc::new(Crowd::new(Limits {
        unsent_bytes: SIZE,
        ..ROOMY
    }));
    let seat = async |name: &str| crowd.admit(Caller::with_token(name)).await.unwrap();
    let seats = [
        seat("a").await,
        seat("a").await,
        seat("b").await,
        seat("c").await,
    ];
    let are_sent = seats.each_ref().map(|seat| seat.end_request(SIZE, true));
    assert_eq!(are_sent, [true, false, true, false]);
}

#[tokio::test]
async fn only_those_whose_replies_take_the_room_are_cut_off_for_it() {
    let crowd = Arc::new(Crowd::new(Limits {
        unsent_bytes: SIZE,
        stalled_after: Duration::ZERO,
        ..ROOMY
    }));
    let mut blocked = Vec::new();
    for bytes in [0, SIZE / 4, SIZE / 2] {
        let seat = crowd.admit(Caller::system()).await.unwrap();
        let task = tokio::spawn(std::future::pending::<()>());
        seat.is_served_by(task.abort_handle());
        assert!(seat.end_request(bytes, true));
        seat.note_blocked();
        blocked.push((seat, task));
    }
    let newcomer = crowd.admit(Caller::system()).await.unwrap();
    assert!(newcomer.end_request(SIZE / 2, true));
    sleep(BRIEF).await;
    let are_cut: Vec<bool> = blocked.iter().map(|(_, task)| task.is_finished()).collect();
    assert_eq!(are_cut, [false, false, true]);
}
