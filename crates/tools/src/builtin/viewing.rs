//! Showing a model a file's picture.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use fluentcms_core::entry::Entry;
use fluentcms_core::media::{self, File};
use fluentcms_engine::{Actor, Engine, Error, Rendition};
use serde_json::{Value, json};

use crate::{Code, Fault, Picture, ToolError};

/// Enough to describe a picture, for a few hundred tokens.
const SIDE: u32 = 512;
/// No API takes an SVG as a picture, but a model can read a short one.
const SVG_BYTES: u64 = 20_000;

/// What an agent sees goes to its model's provider. A set of its own cannot lift that.
pub async fn check_may_see(engine: &Engine, actor: &Actor, file: &Entry) -> Result<(), ToolError> {
    if actor.agent().is_none() {
        return Ok(());
    }
    if media::is_private(file) || engine.published().await?.private_files().cover(file) {
        let message = "This file is private, so only people see it. Leave out `view`.";
        return Err(Fault::of(Code::AgentScopeDenied, message).at("view").into());
    }
    Ok(())
}

pub async fn add_picture(
    engine: &Engine,
    file: Option<File>,
    result: &mut Value,
) -> Result<(), ToolError> {
    match file {
        Some(file) if file.is_resizable() => {
            small_copy(engine, &file).await?.put_in(result);
        }
        Some(file) if file.content_type == "image/svg+xml" && file.size <= SVG_BYTES => {
            let bytes = engine.open_file(&file, None).await?.bytes().await;
            let bytes = bytes.map_err(|error| Error::Internal(error.to_string()))?;
            result["svg"] = json!(String::from_utf8_lossy(&bytes));
        }
        _ => {
            let message = "Only a JPEG, PNG, GIF or WebP, or an SVG of up to 20 KB, can be viewed.";
            return Err(Fault::of(Code::ArgumentInvalid, message).at("view").into());
        }
    }
    Ok(())
}

async fn small_copy(engine: &Engine, file: &File) -> Result<Picture, ToolError> {
    let rendition = Rendition {
        width: Some(SIDE),
        height: Some(SIDE),
        format: Some("jpeg".to_owned()),
    };
    let (bytes, media_type) = engine.render_file(file, rendition).await?;
    Ok(Picture {
        media_type: media_type.to_owned(),
        base64: BASE64_STANDARD.encode(bytes),
    })
}
