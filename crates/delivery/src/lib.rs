//! The read-only HTTP API. It answers from a snapshot in memory, and has no way to write.

mod body;
mod builds;
mod changes;
mod described;
mod documents;
mod entries;
mod extent;
mod filter_parameters;
mod graphql;
mod gzip;
mod markdown;
mod memory;
mod openapi;
mod parameters;
mod privileges;
mod reading;
mod recall;
mod rendering;
mod reply;
mod resolve;
mod search;
mod selection;
mod shapes;
mod sightings;
mod sitemap;
mod source;
mod typescript;

use std::sync::Arc;
use std::thread::available_parallelism;
use std::time::Duration;

use axum::Router;
use axum::http::header::{AUTHORIZATION, ETAG};
use axum::http::{HeaderMap, Method};
use axum::routing::get;
use fluentcms_core::{Code, Fault};
use tokio::sync::Semaphore;
use tower_http::cors::{AllowHeaders, Any, CorsLayer};

pub use self::graphql::REQUEST_BYTES as GRAPHQL_BYTES;
pub use self::memory::Memory;
pub use self::parameters::Parameters;
pub use self::reply::{Refusal, client_has};
pub use self::source::{Access, DeliveryResult, Hits, Sought, Source};
pub use self::typescript::{TYPESCRIPT_HEADING, typescript, typescript_client};

struct Delivery<S: Source> {
    source: S,
    memory: Arc<Memory>,
    /// With the serial of the site that each is for.
    builds: builds::Builds<(memory::Key, u64), S::Caller, body::Body>,
    /// One place for every two cores, so that hits keep most of their rate.
    misses: Semaphore,
    /// By the site's serial.
    sitemap_pages: quick_cache::sync::Cache<u64, usize>,
    graphql: graphql::Schemas,
}

/// They still need [`cors`] around them.
pub struct Routers {
    pub rest: Router,
    /// It also takes a `POST`, with a body of up to [`GRAPHQL_BYTES`].
    pub graphql: Router,
}

pub fn routers<S: Source>(source: S, memory: Arc<Memory>) -> Routers {
    let cores = available_parallelism().map_or(1, usize::from);
    let delivery = Arc::new(Delivery {
        source,
        memory,
        builds: Default::default(),
        misses: Semaphore::new(cores.div_ceil(2)),
        sitemap_pages: quick_cache::sync::Cache::new(64),
        graphql: graphql::Schemas::default(),
    });
    let rest = Router::new()
        .route("/api/v1/entries/{type}", get(entries::list::<S>))
        .route("/api/v1/entries/{type}/{*key}", get(entries::one::<S>))
        .route("/api/v1/resolve", get(resolve::resolve::<S>))
        .route("/api/v1/changes", get(changes::changes::<S>))
        .route("/api/v1/search", get(search::search::<S>))
        .route("/api/v1/schema", get(documents::schema::<S>))
        .route("/api/v1/openapi.json", get(documents::openapi::<S>))
        .route("/api/v1/types.ts", get(typescript::types_file::<S>))
        .route("/api/v1/client.ts", get(typescript::client_file::<S>))
        .route("/content/{type}/{*key}", get(documents::entry::<S>))
        .route("/llms.txt", get(documents::index::<S>))
        .route("/sitemap.xml", get(sitemap::sitemap::<S>))
        .with_state(delivery.clone());
    let graphql = Router::new()
        .route(
            "/graphql",
            get(graphql::graphql::<S>).post(graphql::graphql::<S>),
        )
        .with_state(delivery);
    Routers { rest, graphql }
}

/// Any page may read, since no cookie is ever looked at. It must be the outermost layer, so that it
/// sees every preflight and every error.
pub fn cors() -> CorsLayer {
    CorsLayer::new()
        .allow_origin(Any)
        .allow_methods([Method::GET, Method::HEAD])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([ETAG, reply::REVISION])
        .vary([AUTHORIZATION])
        .max_age(Duration::from_secs(86_400))
}

/// What the request's token allows, if it has one. A private site refuses a request without.
pub async fn admit(source: &impl Source, headers: &HeaderMap) -> Result<Option<Access>, Fault> {
    let Some(token) = bearer_token(headers) else {
        if source.is_private() {
            return Err(token_required("This site"));
        }
        return Ok(None);
    };
    let Some(access) = source.access(token).await else {
        let message = "This token is unknown or revoked. `fluentcms token add NAME` issues one.";
        return Err(Fault::of(Code::TokenNotAccepted, message));
    };
    Ok(Some(access))
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let authorization = headers.get(AUTHORIZATION)?.to_str().ok()?;
    let (scheme, token) = authorization.trim().split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token)
}

fn token_required(what: &str) -> Fault {
    let message = format!(
        "{what} needs a token. Send one from `fluentcms token add` as `Authorization: Bearer \
         TOKEN`."
    );
    Fault::of(Code::TokenRequired, message)
}
