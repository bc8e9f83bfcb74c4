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
use super::framing::Framing;
use super::inspect::readable_format;
use super::pixels::{Pixels, Recipe};
use super::treatment::{RENDERING, Rendition, Treatment, details};
use super::workshop::Workshop;
use crate::error::refuse;
use crate::{Engine, Error, Result, compute};

/// Small, since the stored copies are behind it.
const CACHE_BYTES: u64 = 8 << 20;
/// One decoding serves this many requests at most, so that nobody can keep it in memory.
const SHARERS: usize = 8;

#[derive(Clone)]
struct BySize;

impl<Key> Weighter<Key, Option<Bytes>> for BySize {
    fn weight(&self, _: &Key, bytes: &Option<Bytes>) -> u64 {
        bytes.as_ref().map_or(0, Bytes::len) as u64 + 200
    }
}

/// Whether the original may stand in for a copy that would be worse than it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Need {
    Copy,
    Either,
}

struct Made {
    bytes: Bytes,
    /// Stored, it would be found by requests that should get the animation or the original.
    is_exception: bool,
}

pub(crate) struct Resizer {
    /// By the original's hash and the copy's name. It holds no bytes where the original serves.
    cache: Cache<(String, String, Need), Option<Bytes>, BySize>,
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
    /// A still image at another size or in another format, with its media type.
    pub async fn render_file(
        &self,
        file: &File,
        rendition: Rendition,
    ) -> Result<(Bytes, &'static str)> {
        let copy = self.copy_of(file, &rendition.into(), Need::Copy).await?;
        copy.ok_or_else(|| Error::Internal("no copy was made".to_owned()))
    }

    /// The same for a page, which can ask without knowing what it has. Absent where the original
    /// serves better: for an animation, or a file that cannot be resized.
    pub async fn treat_file(
        &self,
        file: &File,
        treatment: &Treatment,
    ) -> Result<Option<(Bytes, &'static str)>> {
        // WebP is asked for to save bytes, and the others by a reader that may take nothing else.
        let need = match treatment.format()? {
            None if *treatment == Treatment::default() => return Ok(None),
            None | Some(ImageFormat::WebP) => Need::Either,
            Some(_) => Need::Copy,
        };
        self.copy_of(file, treatment, need).await
    }

    async fn copy_of(
        &self,
        file: &File,
        treatment: &Treatment,
        need: Need,
    ) -> Result<Option<(Bytes, &'static str)>> {
        let Some(from) = readable_format(&file.content_type) else {
            if need == Need::Either {
                return Ok(None);
            }
            let message = "Only JPEG, PNG, GIF and WebP are converted. Leave out `format`.";
            return refuse(Code::ArgumentInvalid, message);
        };
        let recipe = recipe(treatment, from)?;
        let name = copy_name(file, recipe);
        let stored_or_made = async {
            if let Some(bytes) = self.stored_copy(&file.sha256, &name).await {
                return Result::Ok(Some(bytes));
            }
            let made = match self.resize(file, from, recipe, need).await {
                // An upload's header is read, and not its pixels. A browser shows what it can.
                Err(Error::Refused(faults))
                    if need == Need::Either
                        && faults.iter().all(|fault| fault.is(Code::FileInvalid)) =>
                {
                    None
                }
                outcome => outcome?,
            };
            let Some(made) = made else {
                return Ok(None);
            };
            if !made.is_exception {
                self.store_copy(file, &name, made.bytes.clone());
            }
            Ok(Some(made.bytes))
        };
        let key = (file.sha256.clone(), name.clone(), need);
        let cache = &self.0.resizer.cache;
        let bytes = cache.get_or_insert_async(&key, stored_or_made).await?;
        Ok(bytes.map(|bytes| (bytes, recipe.format.to_mime_type())))
    }

    async fn resize(
        &self,
        file: &File,
        from: ImageFormat,
        recipe: Recipe,
        need: Need,
    ) -> Result<Option<Made>> {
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
            Some(Ok(decoded)) => make(&decoded.pixels, recipe, need),
            Some(Err(fault)) => Err(fault.clone().into()),
            None => Err(Error::Internal("the image was not decoded".to_owned())),
        });
        rendering.await?
    }
}

fn make(pixels: &Pixels, recipe: Recipe, need: Need) -> Result<Option<Made>> {
    let is_exception = pixels.is_animated || pixels.would_repeat(recipe);
    if is_exception && need == Need::Either {
        return Ok(None);
    }
    Ok(Some(Made {
        bytes: pixels.render(recipe)?,
        is_exception,
    }))
}

fn recipe(treatment: &Treatment, from: ImageFormat) -> Result<Recipe> {
    let format = match (treatment.format()?, from) {
        (Some(format), _) | (None, format @ (ImageFormat::Jpeg | ImageFormat::WebP)) => format,
        (None, _) => ImageFormat::Png,
    };
    let Rendition { width, height, .. } = treatment.rendition;
    let quality = treatment.quality.filter(|_| format != ImageFormat::Png);
    Ok(Recipe {
        framing: Framing::new(width, height, treatment.focus()),
        format,
        quality: quality.map(|quality| quality.clamp(1, 100)),
    })
}

/// By its own size where that is known, since many boxes give the same. A crop's shape is its box's.
fn copy_name(file: &File, recipe: Recipe) -> String {
    let Recipe { framing, .. } = recipe;
    let (kind, [width, height]) = match (file.width, file.height, framing.focus) {
        (Some(width @ 1..), Some(height @ 1..), None) => ("", framing.frame([width, height]).size),
        _ => ("in-", framing.bounds),
    };
    let details = details(framing.focus, recipe.quality);
    let extension = recipe.format.to_mime_type().trim_start_matches("image/");
    format!("{RENDERING}-{kind}{width}x{height}{details}.{extension}")
}
