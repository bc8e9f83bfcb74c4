//! The generated files, for a build that has the server's address and not its database.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use fluentcms_core::snapshot::Snapshot;

use super::{typescript, typescript_client};
use crate::body::Body;
use crate::reading::{EDITION, Reading};
use crate::reply::Reply;
use crate::{Delivery, Parameters, Source};

const TEXT: &str = "text/plain; charset=utf-8";

pub async fn types_file<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    file(&delivery, &uri, &headers, typescript).await
}

pub async fn client_file<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    file(&delivery, &uri, &headers, typescript_client).await
}

async fn file<S: Source>(
    delivery: &Delivery<S>,
    uri: &Uri,
    headers: &HeaderMap,
    generate: fn(&Snapshot) -> String,
) -> Reply {
    let parameters = Parameters::read(uri, &EDITION)?;
    let reading = Reading::of(&delivery.source, headers, &parameters).await?;
    let write = move |site: &Snapshot| Ok(Body::new(generate(site), TEXT).into());
    let key = reading.key(&parameters);
    let body = delivery.recall_document(key, &reading.site, write).await;
    Ok(reading.answer(headers, body))
}
