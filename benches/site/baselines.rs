//! The least that the same libraries can do for the same request.

use axum::Router;
use axum::body::Bytes;
use axum::serve::ListenerExt;
use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection};
use tokio::runtime::Runtime;

use crate::{median, seconds};

/// It serves until it is dropped.
pub struct Bare {
    pub url: String,
    _runtime: Runtime,
}

#[derive(Clone)]
struct EmptyTool;

impl ServerHandler for EmptyTool {
    async fn call_tool(
        &self,
        _: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        Ok(CallToolResult::success(Vec::new()).into())
    }
}

impl Bare {
    pub fn answering(bytes: usize) -> Self {
        let body = Bytes::from(vec![b' '; bytes]);
        Self::serve(Router::new().route("/{*path}", axum::routing::get(async move || body)))
    }

    pub fn empty_tool() -> Self {
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true);
        let service = StreamableHttpService::new(
            || Ok(EmptyTool),
            NeverSessionManager::default().into(),
            config,
        );
        Self::serve(Router::new().route_service("/mcp", service))
    }

    fn serve(router: Router) -> Self {
        let runtime = Runtime::new().unwrap();
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(async {
            axum::serve(
                listener.tap_io(|stream| stream.set_nodelay(true).unwrap()),
                router,
            )
            .await
        });
        Self {
            url,
            _runtime: runtime,
        }
    }
}

/// The median seconds of five inserts in one transaction, as durable as the product's.
pub fn transaction() -> f64 {
    let folder = tempfile::tempdir().unwrap();
    let runtime = Runtime::new().unwrap();
    let options = SqliteConnectOptions::new()
        .filename(folder.path().join("bare.db"))
        .create_if_missing(true);
    let options = options
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full);
    let mut connection = runtime.block_on(options.connect()).unwrap();
    runtime
        .block_on(
            sqlx::query("CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT)")
                .execute(&mut connection),
        )
        .unwrap();
    let mut write = async || {
        let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await?;
        for _ in 0..5 {
            sqlx::query("INSERT INTO notes (text) VALUES ($1)")
                .bind("A short row")
                .execute(&mut *transaction)
                .await?;
        }
        transaction.commit().await
    };
    median(
        (0..1_000)
            .map(|_| seconds(|| runtime.block_on(write()).unwrap()).0)
            .collect(),
    )
}
