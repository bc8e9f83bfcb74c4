//! The style sheet, scripts and icon, which are part of the binary.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::IntoResponse;
use include_dir::{Dir, include_dir};
use sha2::{Digest, Sha256};

use crate::failure::PageResult;
use crate::visit::Stranger;

static SCRIPTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/scripts");
static STYLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/styles");

/// Later rules win, so these come first, and the sheets of single features after them.
const BASE_STYLES: [&str; 9] = [
    "theme.css",
    "elements.css",
    "controls.css",
    "layout.css",
    "surfaces.css",
    "tables.css",
    "items.css",
    "forms.css",
    "narrow.css",
];

static STYLE_SHEET: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut sheets: Vec<_> = STYLES.files().collect();
    sheets.sort_by_key(|sheet| {
        let mut names = BASE_STYLES.iter();
        let place = names.position(|name| sheet.path().ends_with(name));
        (place.unwrap_or(BASE_STYLES.len()), sheet.path())
    });
    let contents = sheets.iter().flat_map(|sheet| sheet.contents());
    contents.copied().collect()
});

static ASSETS: LazyLock<BTreeMap<&str, &[u8]>> = LazyLock::new(|| {
    let mut assets: BTreeMap<&str, &[u8]> = BTreeMap::new();
    assets.insert("desk.css", &STYLE_SHEET);
    assets.insert("icon.svg", include_bytes!("../assets/icon.svg"));
    assets.insert(
        "editor.js",
        include_bytes!(concat!(env!("OUT_DIR"), "/editor.js")),
    );
    for script in SCRIPTS.files() {
        let name = script.path().to_str().unwrap_or_default();
        assets.insert(name, script.contents());
    }
    assets
});

static VERSION: LazyLock<String> = LazyLock::new(|| {
    let mut hash = Sha256::new();
    for contents in ASSETS.values() {
        hash.update(contents);
    }
    hex::encode(&hash.finalize()[..6])
});

/// It changes with the files, so they can be cached for good. The version is a folder, so that one
/// script's import of another has it too.
pub fn url(name: &str) -> String {
    format!("/assets/{}/{name}", *VERSION)
}

pub async fn serve(stranger: Stranger) -> PageResult {
    let path = stranger.segments.get("path");
    let name = path.rsplit('/').next().unwrap_or_default();
    let Some(contents) = ASSETS.get(name) else {
        return Ok(StatusCode::NOT_FOUND.into_response());
    };
    let content_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    let headers = [
        (CONTENT_TYPE, content_type),
        (CACHE_CONTROL, "public, max-age=31536000, immutable"),
    ];
    Ok((headers, *contents).into_response())
}
