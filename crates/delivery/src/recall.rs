//! Answers from memory where it can, and otherwise builds, compresses and remembers.

use std::sync::Arc;

use fluentcms_core::snapshot::Snapshot;

use crate::body::{Body, Pieces};
use crate::builds::Start;
use crate::gzip::Encoding;
use crate::memory::{Key, Validity};
use crate::{Delivery, DeliveryResult, Source};

impl<S: Source> Delivery<S> {
    pub async fn recall<Build: Future<Output = DeliveryResult<Pieces>>>(
        &self,
        key: Key,
        site: &Snapshot,
        build: impl FnOnce(Start) -> Build,
    ) -> DeliveryResult<Body> {
        let last = self.memory.last(&key);
        if let Some(last) = last.as_ref().filter(|last| last.holds_in(site)) {
            return Ok(last.body.clone());
        }
        let shared = (key.clone(), site.serial());
        let building = |start| async {
            self.let_hits_go_first().await;
            let pieces = build(start).await?;
            let is_kept = pieces.is_lasting && (last.is_some() || self.earns_room(&key, &pieces));
            // Most publishes leave most replies as they were.
            let body = match last.filter(|last| last.body.hash == pieces.hash()) {
                Some(last) => last.body.clone(),
                None => self.join(pieces, key.reader().encoding).await?,
            };
            if is_kept {
                let validity = Validity::In(site.serial());
                self.memory.keep(key, site, body.clone(), validity);
            }
            Ok(body)
        };
        // Boxed, since this future is large, and every request would carry its size.
        Box::pin(self.builds.share(shared, self.source.caller(), building)).await
    }

    /// A list takes as much room as its entries, which cost far more to make again. So one that is
    /// asked for only once must not push them out.
    fn earns_room(&self, key: &Key, pieces: &Pieces) -> bool {
        let is_cheap = pieces.is_quick_to_gather && pieces.are_quick_to_join(key.reader().encoding);
        !is_cheap || self.memory.is_repeat(key)
    }

    /// As [`Self::recall`], for a document that takes long to write.
    pub async fn recall_document(
        &self,
        key: Key,
        site: &Arc<Snapshot>,
        write: impl FnOnce(&Snapshot) -> DeliveryResult<Pieces> + Send + 'static,
    ) -> DeliveryResult<Body> {
        let encoding = key.reader().encoding;
        let build = |start: Start| {
            let site = site.clone();
            self.source.in_turn(move || {
                let _under_way = start.announce();
                Ok(write(&site)?.joined(encoding)?)
            })
        };
        self.recall(key, site, build).await
    }

    /// A miss costs several times what a hit does. So only a few are answered in each round of the
    /// connections that are ready, however many of them miss.
    pub async fn let_hits_go_first(&self) {
        let _place = self.misses.acquire().await;
        tokio::task::yield_now().await;
    }

    pub async fn join(&self, pieces: Pieces, encoding: Encoding) -> DeliveryResult<Body> {
        if pieces.are_quick_to_join(encoding) {
            return Ok(pieces.join(encoding)?);
        }
        let joining = self.source.in_turn(move || Ok(pieces.join(encoding)?));
        Box::pin(joining).await
    }
}
