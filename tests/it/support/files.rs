//! The repository's files, and made-up media.

use std::io::Cursor;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let image = image::RgbImage::from_fn(width, height, |x, y| [x as u8, y as u8, 90].into());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// The arguments of `upload_media`.
pub fn upload(key: &str, bytes: &[u8]) -> Value {
    json!({"key": key, "content_base64": BASE64_STANDARD.encode(bytes), "alt": "A gradient"})
}
