//! Reads a request's body, up to a limit.

use std::future::poll_fn;
use std::pin::Pin;

use axum::body::{Body, Bytes, HttpBody};
use fluentcms_tools::{Code, Fault};

const REQUEST_MIB: usize = 4;
/// The longest body that `/mcp` takes.
pub const REQUEST_BYTES: usize = REQUEST_MIB << 20;

/// A client that is cut off while it sends sees a broken pipe and not our reply, so this much is
/// read and dropped.
const DRAINED_BYTES: usize = 16 * REQUEST_BYTES;

pub async fn read(mut body: Body) -> Result<Vec<u8>, Fault> {
    if let Some(bytes) = read_within_limit(&mut body).await? {
        return Ok(bytes);
    }
    let mut drained = 0;
    while drained <= DRAINED_BYTES
        && let Ok(Some(chunk)) = next_chunk(&mut body).await
    {
        drained += chunk.len();
    }
    let message = format!("A request may hold at most {REQUEST_MIB} MiB.");
    Err(Fault::of(Code::RequestTooLarge, message))
}

/// `None` as soon as the body is known to be too long.
async fn read_within_limit(body: &mut Body) -> Result<Option<Vec<u8>>, Fault> {
    if body.size_hint().lower() > REQUEST_BYTES as u64 {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = next_chunk(body).await? {
        if bytes.len() + chunk.len() > REQUEST_BYTES {
            return Ok(None);
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(Some(bytes))
}

async fn next_chunk(body: &mut Body) -> Result<Option<Bytes>, Fault> {
    match poll_fn(|task| Pin::new(&mut *body).poll_frame(task)).await {
        None => Ok(None),
        Some(Ok(frame)) => Ok(Some(frame.into_data().unwrap_or_default())),
        Some(Err(_)) => {
            let message = "The request's body broke off. Send it again.";
            Err(Fault::of(Code::RequestIncomplete, message))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_limit_is_exact() {
        let spaces = |count| Body::from(vec![b' '; count]);
        let longest = read(spaces(REQUEST_BYTES)).await.unwrap();
        assert_eq!(longest.len(), REQUEST_BYTES);
        let fault = read(spaces(REQUEST_BYTES + 1)).await.unwrap_err();
        assert_eq!(fault.status(), 413);
        assert_eq!(fault.code, "request_too_large");
    }
}
