//! Images at other sizes and in other formats, within bounds on work and memory.

use std::io::Cursor;
use std::sync::Arc;

use bytes::Bytes;
use fluentcms_core::media::File;
use fluentcms_core::{Code, Fault};
use image::codecs::jpeg::JpegEncoder;
use image::imageops::{FilterType, overlay};
use image::{DynamicImage, ImageDecoder, ImageFormat, Rgba, RgbaImage};
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use tokio::sync::Semaphore;

use super::inspect::{decoder, readable_format, unreadable};
use crate::error::refuse;
use crate::{Result, compute};

pub const LARGEST_SIDE: u32 = 4_000;
const CACHE_BYTES: u64 = 64 << 20;
const WAITING: usize = 128;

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
    cache: Cache<(String, Rendition), Bytes, BySize>,
    queue: Semaphore,
    working: Arc<Semaphore>,
}

impl Default for Resizer {
    fn default() -> Self {
        // The cache is split by the expected count, and no part holds an image larger than its
        // share.
        Self {
            cache: Cache::with_weighter(64, CACHE_BYTES, BySize),
            queue: Semaphore::new(WAITING),
            working: Arc::new(Semaphore::new(1)),
        }
    }
}

impl Resizer {
    pub async fn render(
        &self,
        file: &File,
        rendition: Rendition,
        original: impl Future<Output = Result<Bytes>>,
    ) -> Result<(Bytes, &'static str)> {
        let Some(from) = readable_format(&file.content_type) else {
            return refuse(
                Code::ArgumentInvalid,
                "Only JPEG, PNG, GIF and WebP are resized. Leave out `w`, `h` and `format`.",
            );
        };
        let to = target_format(&rendition, from)?;
        let key = (file.sha256.clone(), rendition.clone());
        let rendered = async {
            let Ok(_place) = self.queue.try_acquire() else {
                return refuse(
                    Code::ServerBusy,
                    "Too many images are waiting to be resized. Try again shortly.",
                );
            };
            // The turn goes with the work, which a caller who hangs up does not stop.
            let turn = self.working.clone().acquire_owned().await;
            let original = original.await?;
            let converting = compute(move || {
                let converted = convert(&original, from, to, &rendition);
                drop(turn);
                converted
            });
            Ok(converting.await??)
        };
        let bytes = self.cache.get_or_insert_async(&key, rendered).await?;
        Ok((bytes, to.to_mime_type()))
    }
}

fn target_format(rendition: &Rendition, from: ImageFormat) -> Result<ImageFormat> {
    match rendition.format.as_deref() {
        Some("jpeg" | "jpg") => Ok(ImageFormat::Jpeg),
        Some("png") => Ok(ImageFormat::Png),
        Some("webp") => Ok(ImageFormat::WebP),
        Some(_) => {
            let message = "`format` must be jpeg, png or webp.";
            Err(Fault::of(Code::ArgumentInvalid, message)
                .at("format")
                .into())
        }
        None if from == ImageFormat::Gif => Ok(ImageFormat::Png),
        None => Ok(from),
    }
}

fn convert(
    original: &[u8],
    from: ImageFormat,
    to: ImageFormat,
    rendition: &Rendition,
) -> std::result::Result<Bytes, Fault> {
    let mut decoder = decoder(original, from)?;
    let orientation = decoder.orientation();
    let mut image = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
    if let Ok(orientation) = orientation {
        image.apply_orientation(orientation);
    }
    let width = rendition.width.unwrap_or(LARGEST_SIDE);
    let height = rendition.height.unwrap_or(LARGEST_SIDE);
    if image.width() > 2 * width || image.height() > 2 * height {
        // Averaging is far quicker than a filter, and as good for the first part of a large
        // reduction.
        image = image.thumbnail(2 * width, 2 * height);
    }
    if image.width() > width || image.height() > height {
        image = image.resize(width, height, FilterType::CatmullRom);
    }
    encode(image, to).map_err(unreadable)
}

fn encode(image: DynamicImage, format: ImageFormat) -> image::ImageResult<Bytes> {
    let mut encoded = Cursor::new(Vec::new());
    if format == ImageFormat::Jpeg {
        let encoder = JpegEncoder::new_with_quality(&mut encoded, 82);
        on_white(image).write_with_encoder(encoder)?;
    } else if image.has_alpha() {
        image.into_rgba8().write_to(&mut encoded, format)?;
    } else {
        image.into_rgb8().write_to(&mut encoded, format)?;
    }
    Ok(encoded.into_inner().into())
}

fn on_white(mut image: DynamicImage) -> image::RgbImage {
    if image.has_alpha() {
        let mut canvas = RgbaImage::from_pixel(image.width(), image.height(), Rgba([255; 4]));
        overlay(&mut canvas, &image.into_rgba8(), 0, 0);
        image = canvas.into();
    }
    image.into_rgb8()
}
