//! Entries as one reader gets them. Each is rendered and compressed once, for all the replies that
//! it is in, and lasts until it or an entry that it reads is changed.

use std::collections::HashSet;
use std::sync::Arc;

use fluentcms_core::entry::Entry;
use fluentcms_core::interrupt::checkpoint;
use fluentcms_core::links::{REPLY_BYTES, Resolver};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};

use crate::body::{Body, Pieces};
use crate::extent::Extent;
use crate::memory::{Audience, Key, Memory, Reader, Validity};
use crate::privileges::{Privileges, sets_behind};
use crate::reading::Reading;
use crate::{Delivery, DeliveryResult, Source};

/// What is rendered and compressed in about a millisecond. More waits for its turn.
pub const QUICK_BYTES: usize = 16 << 10;
/// The same for following references, to learn whose reviewers to name.
const QUICK_LINKS: usize = 1_000;

impl<S: Source> Delivery<S> {
    pub async fn rendered(
        &self,
        reading: &Reading<S>,
        entries: &[Arc<Entry>],
        extent: &Extent,
    ) -> DeliveryResult<Pieces> {
        let reader = reading.reader();
        let mut bodies = Vec::with_capacity(entries.len());
        for entry in entries {
            let key = Key::of_entry(reader, entry, extent);
            let Some(body) = self.memory.get(&key, &reading.site) else {
                return Box::pin(self.render(reading, entries, extent, bodies)).await;
            };
            bodies.push(body);
        }
        check_size(&bodies)?;
        Ok(Pieces::of_json(bodies))
    }

    /// The entries that follow those whose `bodies` are known.
    async fn render(
        &self,
        reading: &Reading<S>,
        entries: &[Arc<Entry>],
        extent: &Extent,
        bodies: Vec<Body>,
    ) -> DeliveryResult<Pieces> {
        self.let_hits_go_first().await;
        let mut privileges = Privileges::of(reading);
        if reading.audience != Audience::Public {
            let rest = &entries[bodies.len()..];
            let sets = self
                .sets_behind(&reading.site, rest, extent.levels())
                .await?;
            privileges.attribute(&self.source, sets).await;
        }
        let mut rendering = Rendering {
            memory: self.memory.clone(),
            site: reading.site.clone(),
            reader: reading.reader(),
            extent: extent.clone(),
            privileges,
            entries: entries.to_vec(),
            bodies,
            is_lasting: true,
        };
        // Whatever failed here is found again there, with its true limit.
        if rendering.go_on(QUICK_BYTES).is_ok() {
            return Ok(rendering.into_pieces());
        }
        let finish = move || {
            rendering.go_on(usize::MAX)?;
            Ok(rendering.into_pieces())
        };
        self.source.in_turn(finish).await
    }

    async fn sets_behind(
        &self,
        site: &Arc<Snapshot>,
        entries: &[Arc<Entry>],
        depth: u8,
    ) -> DeliveryResult<HashSet<Arc<str>>> {
        if let Some(sets) = sets_behind(site, entries, depth, QUICK_LINKS) {
            return Ok(sets);
        }
        let site = site.clone();
        let entries = entries.to_vec();
        let find = move || Ok(sets_behind(&site, &entries, depth, usize::MAX).unwrap_or_default());
        self.source.in_turn(find).await
    }
}

struct Rendering<S: Source> {
    memory: Arc<Memory>,
    site: Arc<Snapshot>,
    reader: Reader,
    extent: Extent,
    privileges: Privileges<S>,
    entries: Vec<Arc<Entry>>,
    /// Of the first of those.
    bodies: Vec<Body>,
    is_lasting: bool,
}

impl<S: Source> Rendering<S> {
    /// Fails rather than render more than `allowance` bytes anew.
    fn go_on(&mut self, mut allowance: usize) -> Result<(), Fault> {
        while let Some(entry) = self.entries.get(self.bodies.len()).cloned() {
            checkpoint();
            check_size(&self.bodies)?;
            let key = Key::of_entry(self.reader, &entry, &self.extent);
            let body = match self.memory.get(&key, &self.site) {
                Some(body) => body,
                None => {
                    let body = self.render(&entry, key, allowance)?;
                    allowance = allowance.saturating_sub(body.text_bytes);
                    body
                }
            };
            self.bodies.push(body);
        }
        check_size(&self.bodies)
    }

    fn render(&mut self, entry: &Entry, key: Key, allowance: usize) -> Result<Body, Fault> {
        let resolver = Resolver::new(&self.site).with(&self.privileges);
        let mut resolver = resolver.within(allowance);
        let delivered = self.extent.of(entry, &mut resolver)?;
        let body = Pieces::from(Body::json(&delivered)).join(self.reader.encoding)?;
        if self.privileges.were_lasting() {
            let validity = Validity::While(resolver.into_lookups());
            self.memory.keep(key, &self.site, body.clone(), validity);
        } else {
            self.is_lasting = false;
        }
        Ok(body)
    }

    fn into_pieces(self) -> Pieces {
        let mut pieces = Pieces::of_json(self.bodies);
        pieces.is_lasting = self.is_lasting;
        pieces
    }
}

fn check_size(bodies: &[Body]) -> Result<(), Fault> {
    let bytes: usize = bodies.iter().map(|body| body.text_bytes + 1).sum();
    // One entry's size is the resolver's to judge.
    if bodies.len() > 1 && bytes > REPLY_BYTES {
        let message =
            "With its references resolved this is over 16 MB. Ask for a lower `depth` or `limit`.";
        return Err(Fault::of(Code::LimitExceeded, message));
    }
    Ok(())
}
