//! The style sheet, scripts and icon, which are part of the binary.

use std::sync::LazyLock;

use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::IntoResponse;
use sha2::{Digest, Sha256};

use crate::failure::PageResult;
use crate::visit::Stranger;

struct Asset {
    name: &'static str,
    content_type: &'static str,
    text: &'static str,
}

/// Later rules win, so the order matters.
const STYLES: &str = concat!(
    include_str!("../assets/styles/theme.css"),
    include_str!("../assets/styles/elements.css"),
    include_str!("../assets/styles/controls.css"),
    include_str!("../assets/styles/layout.css"),
    include_str!("../assets/styles/surfaces.css"),
    include_str!("../assets/styles/tables.css"),
    include_str!("../assets/styles/items.css"),
    include_str!("../assets/styles/forms.css"),
    include_str!("../assets/styles/narrow.css"),
);

const ASSETS: &[Asset] = &[
    Asset {
        name: "desk.css",
        content_type: "text/css; charset=utf-8",
        text: STYLES,
    },
    Asset {
        name: "forms.js",
        content_type: "text/javascript; charset=utf-8",
        text: include_str!("../assets/forms.js"),
    },
    Asset {
        name: "review.js",
        content_type: "text/javascript; charset=utf-8",
        text: include_str!("../assets/review.js"),
    },
    Asset {
        name: "icon.svg",
        content_type: "image/svg+xml",
        text: include_str!("../assets/icon.svg"),
    },
];

static VERSION: LazyLock<String> = LazyLock::new(|| {
    let mut hash = Sha256::new();
    for asset in ASSETS {
        hash.update(asset.text);
    }
    hex::encode(&hash.finalize()[..6])
});

/// It changes with the files, so they can be cached for good.
pub fn url(name: &str) -> String {
    format!("/assets/{name}?v={}", *VERSION)
}

pub async fn serve(stranger: Stranger) -> PageResult {
    let name = stranger.segments.get("name");
    let Some(asset) = ASSETS.iter().find(|asset| asset.name == name) else {
        return Ok(StatusCode::NOT_FOUND.into_response());
    };
    let headers = [
        (CONTENT_TYPE, asset.content_type),
        (CACHE_CONTROL, "public, max-age=31536000, immutable"),
    ];
    Ok((headers, asset.text).into_response())
}
