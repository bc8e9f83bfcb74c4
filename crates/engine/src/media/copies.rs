//! Keeps resized copies beside their originals. They can be made again, so no failure here is a
//! request's.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use fluentcms_core::media::File;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::{Engine, Error, Result};

/// For each original. The oldest make room, so that odd sizes cannot keep the usual ones out.
const MOST_COPIES: usize = 24;
const MOST_BYTES: u64 = 8 << 20;
/// A small original gets less, so that all copies stay in proportion to all originals.
const TIMES_THE_ORIGINAL: u64 = 4;
const LEAST_BYTES: u64 = 256 << 10;
/// Of the copies that wait to be written.
const WAITING_BYTES: usize = 16 << 20;
const READ_WAIT: Duration = Duration::from_secs(3);
const WRITE_WAIT: Duration = Duration::from_secs(60);
const WARNS_EVERY: Duration = Duration::from_secs(600);

pub struct Copies {
    waiting: Arc<Semaphore>,
    /// Held from counting an original's copies to adding one.
    writing: tokio::sync::Mutex<()>,
    warned_at: Mutex<Option<Instant>>,
}

impl Default for Copies {
    fn default() -> Self {
        Self {
            waiting: Arc::new(Semaphore::new(WAITING_BYTES)),
            writing: Default::default(),
            warned_at: Mutex::default(),
        }
    }
}

impl Copies {
    async fn attempt<T>(&self, wait: Duration, work: impl Future<Output = Result<T>>) -> Option<T> {
        let error = match timeout(wait, work).await {
            Ok(Ok(done)) => return Some(done),
            Ok(Err(error)) => error,
            Err(_) => Error::Internal("the media store is too slow".to_owned()),
        };
        let mut warned_at = self.warned_at.lock();
        if warned_at.is_none_or(|at| at.elapsed() > WARNS_EVERY) {
            *warned_at = Some(Instant::now());
            tracing::warn!("resized images are served without stored copies, since {error}");
        }
        None
    }
}

impl Engine {
    pub(super) async fn stored_copy(&self, sha256: &str, name: &str) -> Option<Bytes> {
        let reading = self.0.media.read_copy(sha256, name);
        let copy = self.0.resizer.copies.attempt(READ_WAIT, reading).await?;
        copy.filter(|bytes| is_whole(bytes))
    }

    /// In the background, and only if there is room.
    pub(super) fn store_copy(&self, file: &File, name: &str, bytes: Bytes) {
        let allowed = file
            .size
            .saturating_mul(TIMES_THE_ORIGINAL)
            .clamp(LEAST_BYTES, MOST_BYTES);
        if bytes.len() as u64 > allowed {
            return;
        }
        let waiting = self.0.resizer.copies.waiting.clone();
        // A small one is charged for its task too.
        let Ok(room) = waiting.try_acquire_many_owned(bytes.len().max(4_096) as u32) else {
            return;
        };
        let engine = self.clone();
        let sha256 = file.sha256.clone();
        let name = name.to_owned();
        tokio::spawn(async move {
            let copies = &engine.0.resizer.copies;
            let _turn = copies.writing.lock().await;
            let writing = engine.make_room_and_write(&sha256, &name, bytes, allowed);
            copies.attempt(WRITE_WAIT, writing).await;
            drop(room);
        });
    }

    /// Nothing is added where nothing can be listed or removed, so the bound holds there too.
    async fn make_room_and_write(
        &self,
        sha256: &str,
        name: &str,
        bytes: Bytes,
        allowed: u64,
    ) -> Result<()> {
        let storage = &self.0.media;
        let mut others = storage.copies_of(sha256).await?;
        others.retain(|copy| copy.location.filename() != Some(name));
        others.sort_by_key(|copy| Reverse(copy.last_modified));
        let mut total = bytes.len() as u64;
        for (newer, copy) in others.iter().enumerate() {
            total += copy.size;
            if newer + 1 >= MOST_COPIES || total > allowed {
                storage.remove_copy(copy).await?;
            }
        }
        storage.write_copy(sha256, name, bytes).await
    }
}

/// Whether it ends as its format does. A copy of the folder may have been cut short.
fn is_whole(copy: &[u8]) -> bool {
    if let Some(length) = copy.strip_prefix(b"RIFF").and_then(<[u8]>::first_chunk) {
        return u32::from_le_bytes(*length) as usize == copy.len() - 8;
    }
    copy.ends_with(b"\xff\xd9") || copy.ends_with(b"IEND\xae\x42\x60\x82")
}
