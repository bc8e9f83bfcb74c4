//! Images at other sizes and in other formats: from memory, from a stored copy, or else made
//! within bounds on work and memory.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use bytes::Bytes;
use fluentcms_core::media::File;
use fluentcms_core::{Code, Fault};
use image::ImageFormat;
use parking_lot::Mutex;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use tokio::sync::OwnedSemaphorePermit;

use super::copies::Copies;
use super::inspect::readable_format;
use super::pixels::{Pixels, fitted};
use super::workshop::Workshop;
use crate::error::refuse;
use crate::{Engine, Error, Result, compute};

pub const LARGEST_SIDE: u32 = 4_000;
/// Raise it when pictures come out differently, so that the stored copies are made again.
const RENDERING: u8 = 1;
/// Small, since the stored copies are behind it.
const CACHE_BYTES: u64 = 8 << 20;
/// One decoding serves this many requests at most, so that nobody can keep it in memory.
const SHARERS: usize = 8;

/// The box that the image must fit in. It is never enlarged.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rendition {
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub format: Option<String>,
}

#[derive(Clone)]
struct BySize;

impl<Key> Weighter<Key, Bytes> for BySize {
    fn weight(&self, _: &Key, bytes: &Bytes) -> u64 {
        bytes.len() as u64 + 200
    }
}

pub(crate) struct Resizer {
    /// By the original's hash and the copy's name.
    cache: Cache<(String, String), Bytes, BySize>,
    pub(super) copies: Copies,
    workshop: Workshop,
    /// By hash, the originals that requests are waiting for.
    originals: Mutex<HashMap<String, Weak<Original>>>,
}

/// The requests that share it take turns, and the first decodes it.
#[derive(Default)]
struct Original {
    decoded: Arc<tokio::sync::Mutex<Option<std::result::Result<Decoded, Fault>>>>,
    sharers: AtomicUsize,
}

struct Decoded {
    pixels: Pixels,
    _room: OwnedSemaphorePermit,
}

impl Default for Resizer {
    fn default() -> Self {
        // The cache is split by the expected count, and no part holds an image larger than its
        // share.
        Self {
            cache: Cache::with_weighter(32, CACHE_BYTES, BySize),
            copies: Copies::default(),
            workshop: Workshop::default(),
            originals: Mutex::default(),
        }
    }
}

impl Resizer {
    fn original(&self, sha256: &str) -> Arc<Original> {
        let mut originals = self.originals.lock();
        if let Some(original) = originals.get(sha256).and_then(Weak::upgrade)
            && original.sharers.fetch_add(1, Ordering::Relaxed) + 1 < SHARERS
        {
            return original;
        }
        originals.retain(|_, original| original.strong_count() > 0);
        let original = Arc::default();
        originals.insert(sha256.to_owned(), Arc::downgrade(&original));
        original
    }
}

impl Engine {
    /// An image at another size or in another format, with its media type.
    pub async fn render_file(
        &self,
        file: &File,
        rendition: Rendition,
    ) -> Result<(Bytes, &'static str)> {
        let Some(from) = readable_format(&file.content_type) else {
            return refuse(
                Code::ArgumentInvalid,
                "Only JPEG, PNG, GIF and WebP are resized. Leave out `w`, `h` and `format`.",
            );
        };
        let (to, extension) = target_format(&rendition, from)?;
        let bounds = [rendition.width, rendition.height].map(|side| side.unwrap_or(LARGEST_SIDE));
        let name = copy_name(file, bounds, extension);
        let stored_or_made = async {
            if let Some(bytes) = self.stored_copy(&file.sha256, &name).await {
                return Result::Ok(bytes);
            }
            let bytes = self.resize(file, from, bounds, to).await?;
            self.store_copy(file, &name, bytes.clone());
            Ok(bytes)
        };
        let key = (file.sha256.clone(), name.clone());
        let cache = &self.0.resizer.cache;
        let bytes = cache.get_or_insert_async(&key, stored_or_made).await?;
        Ok((bytes, to.to_mime_type()))
    }

    async fn resize(
        &self,
        file: &File,
        from: ImageFormat,
        bounds: [u32; 2],
        to: ImageFormat,
    ) -> Result<Bytes> {
        let resizer = &self.0.resizer;
        let place = resizer.workshop.enter()?;
        let shared = resizer.original(&file.sha256);
        let mut original = shared.decoded.clone().lock_owned().await;
        if original.is_none() {
            let room = place.room_for(file).await?;
            let bytes = self.0.media.read(&file.sha256).await?;
            // The room goes with the work, which a caller who hangs up does not stop half way.
            let decoding = compute(move || {
                let pixels = Pixels::decode(&bytes, from);
                *original = Some(pixels.map(|pixels| Decoded {
                    pixels,
                    _room: room,
                }));
                original
            });
            original = decoding.await?;
        }
        let rendering = compute(move || match &*original {
            Some(Ok(decoded)) => Ok(decoded.pixels.render(bounds, to)?),
            Some(Err(fault)) => Err(fault.clone().into()),
            None => Err(Error::Internal("the image was not decoded".to_owned())),
        });
        rendering.await?
    }
}

/// By its own size where that is known, since many boxes give the same.
fn copy_name(file: &File, bounds: [u32; 2], extension: &str) -> String {
    let (kind, [width, height]) = match (file.width, file.height) {
        (Some(width @ 1..), Some(height @ 1..)) => ("", fitted([width, height], bounds)),
        _ => ("in-", bounds),
    };
    format!("{RENDERING}-{kind}{width}x{height}.{extension}")
}

/// With its extension.
fn target_format(rendition: &Rendition, from: ImageFormat) -> Result<(ImageFormat, &'static str)> {
    match (rendition.format.as_deref(), from) {
        (Some("jpeg" | "jpg"), _) | (None, ImageFormat::Jpeg) => Ok((ImageFormat::Jpeg, "jpeg")),
        (Some("webp"), _) | (None, ImageFormat::WebP) => Ok((ImageFormat::WebP, "webp")),
        (Some("png") | None, _) => Ok((ImageFormat::Png, "png")),
        (Some(_), _) => {
            let message = "`format` must be jpeg, png or webp.";
            Err(Fault::of(Code::ArgumentInvalid, message)
                .at("format")
                .into())
        }
    }
}
