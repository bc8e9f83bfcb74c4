//! Shares out the memory for decoded images, by turns.

use std::sync::Arc;

use fluentcms_core::Code;
use fluentcms_core::media::File;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};

use crate::error::refuse;
use crate::turns::{InLine, Lines, WAITING_FOR_ONE};
use crate::{Error, Result};

/// An image that needs more is worked on alone.
const ROOM_KIB: u32 = 96 << 10;
/// Three for the decoded image, and the rest for the scaled one and the step between.
const BYTES_PER_PIXEL: u64 = 6;
const WAITING_IN_ALL: usize = 1_024;

pub struct Workshop {
    room: Arc<Semaphore>,
    places: Semaphore,
    /// Only a caller's first request queues for room.
    lines: Lines,
}

pub struct Place<'a> {
    workshop: &'a Workshop,
    line: InLine,
    _place: SemaphorePermit<'a>,
}

impl Default for Workshop {
    fn default() -> Self {
        Self {
            room: Arc::new(Semaphore::new(ROOM_KIB as usize)),
            places: Semaphore::new(WAITING_IN_ALL),
            lines: Lines::default(),
        }
    }
}

impl Workshop {
    pub fn enter(&self) -> Result<Place<'_>> {
        let Ok(place) = self.places.try_acquire() else {
            let message = "Too many images are waiting to be resized. Try again shortly.";
            return refuse(Code::ServerBusy, message);
        };
        let line = self.lines.join();
        if line.is_full() {
            let message = format!(
                "This caller has {WAITING_FOR_ONE} images waiting to be resized. Ask for fewer at \
                 once."
            );
            return refuse(Code::TooMuchWaiting, message);
        }
        Ok(Place {
            workshop: self,
            line,
            _place: place,
        })
    }
}

impl Place<'_> {
    pub async fn room_for(&self, file: &File) -> Result<OwnedSemaphorePermit> {
        // A signed address does not tell the size.
        let [width, height] = [file.width, file.height].map(|side| side.unwrap_or(u32::MAX));
        let pixels = u64::from(width) * u64::from(height);
        let kib = pixels / 1024 * BYTES_PER_PIXEL + file.size / 1024;
        let kib = kib.clamp(1, ROOM_KIB.into()) as u32;
        let _first = self.line.reach_front().await;
        let room = self.workshop.room.clone().acquire_many_owned(kib).await;
        room.map_err(|closed| Error::Internal(closed.to_string()))
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use futures_util::future::join_all;
    use parking_lot::Mutex;

    use super::*;
    use crate::Caller;

    #[tokio::test]
    async fn a_newcomer_does_not_wait_for_all_of_anothers_gallery() {
        let workshop = Workshop::default();
        let photograph = File {
            sha256: String::new(),
            content_type: "image/jpeg".to_owned(),
            size: 3 << 20,
            width: Some(4_032),
            height: Some(3_024),
        };
        let order = Mutex::new(String::new());
        let resize = async |name: char| {
            let place = workshop.enter().unwrap();
            let _room = place.room_for(&photograph).await.unwrap();
            order.lock().push(name);
            tokio::task::yield_now().await;
        };
        let as_caller = |name: char| Caller::with_token(&name.to_string()).run(resize(name));
        join_all("aaaaab".chars().map(as_caller)).await;
        assert_eq!(*order.lock(), "aabaaa");
    }

    #[test]
    fn one_caller_cannot_take_every_place() {
        let workshop = Workshop::default();
        let places: Vec<_> = std::iter::from_fn(|| workshop.enter().ok()).collect();
        assert_eq!(places.len(), WAITING_FOR_ONE);
    }

    #[test]
    fn a_place_counts_once_while_it_waits_for_the_front() {
        let workshop = Workshop::default();
        let first = workshop.enter().unwrap();
        let _front = first.line.reach_front().now_or_never().unwrap();
        let others: Vec<_> = std::iter::from_fn(|| workshop.enter().ok()).collect();
        assert_eq!(others.len(), WAITING_FOR_ONE - 1);
    }
}
