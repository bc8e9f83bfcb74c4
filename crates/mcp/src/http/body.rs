//! Reads a request's body, up to a limit.

use std::future::poll_fn;
use std::pin::Pin;

use axum::body::{Body, HttpBody};
use axum::http::StatusCode;
use fluentcms_tools::{Code, Fault};

const LIMIT_MIB: usize = 4;
pub const LIMIT_BYTES: usize = LIMIT_MIB << 20;

/// A client that is cut off while it sends sees a broken pipe and not our reply, so this much is read and dropped.
const DRAINED_BYTES: usize = 16 * LIMIT_BYTES;

pub async fn read(mut body: Body) -> Result<Vec<u8>, (StatusCode, Fault)> {
    let mut kept = Vec::new();
    let mut received = 0;
    while received <= DRAINED_BYTES
        && let Some(frame) = poll_fn(|task| Pin::new(&mut body).poll_frame(task)).await
    {
        let Ok(frame) = frame else {
            let fault = Fault::of(
                Code::RequestIncomplete,
                "The request's body broke off. Send it again.",
            );
            return Err((StatusCode::BAD_REQUEST, fault));
        };
        let data = frame.into_data().unwrap_or_default();
        received += data.len();
        if received <= LIMIT_BYTES {
            kept.extend_from_slice(&data);
        }
    }
    if received > LIMIT_BYTES {
        let message = format!(
            "A request may hold at most {LIMIT_MIB} MiB. Split the content over several calls."
        );
        return Err((
            StatusCode::PAYLOAD_TOO_LARGE,
            Fault::of(Code::RequestTooLarge, message),
        ));
    }
    Ok(kept)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_limit_is_exact() {
        assert_eq!(
            read(Body::from(vec![b' '; LIMIT_BYTES]))
                .await
                .unwrap()
                .len(),
            LIMIT_BYTES
        );
        let (status, fault) = read(Body::from(vec![b' '; LIMIT_BYTES + 1]))
            .await
            .unwrap_err();
        assert_eq!(
            (status.as_u16(), fault.code.as_str()),
            (413, "request_too_large")
        );
    }
}
