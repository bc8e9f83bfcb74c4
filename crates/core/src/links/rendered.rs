//! Each entry remembers its delivered bytes, and which other entries they were made from.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_128;

use super::Resolver;
use crate::Fault;
use crate::entry::Entry;
use crate::item::EntryId;
use crate::snapshot::{Lens, Snapshot};

/// Larger ones are rendered anew each time, so that memory stays in proportion to the site.
const REMEMBERED_BYTES: usize = 32 << 10;

pub struct Rendered {
    pub json: Box<[u8]>,
    pub hash: u128,
    /// Each entry looked up, with its serial if it was there.
    made_from: Box<[(EntryId, Option<u64>)]>,
    /// The serial of the snapshot in which that was last seen to hold.
    holds_in: AtomicU64,
}

/// One for each lens through which the entry has been read.
#[derive(Default)]
pub(crate) struct Memo(Mutex<Vec<(Lens, Arc<Rendered>)>>);

impl Memo {
    fn get(&self, lens: Lens) -> Option<Arc<Rendered>> {
        let all = self.0.lock();
        let (_, rendered) = all.iter().find(|(own, _)| *own == lens)?;
        Some(rendered.clone())
    }

    fn put(&self, lens: Lens, rendered: Arc<Rendered>) {
        let mut all = self.0.lock();
        all.retain(|(own, _)| *own != lens);
        all.reserve_exact(1);
        all.push((lens, rendered));
    }
}

impl Rendered {
    fn holds(&self, site: &Snapshot) -> bool {
        if self.holds_in.load(Ordering::Relaxed) == site.serial() {
            return true;
        }
        let holds = self
            .made_from
            .iter()
            .all(|(id, serial)| site.stored_entry(id).map(|entry| entry.serial) == *serial);
        if holds {
            self.holds_in.store(site.serial(), Ordering::Relaxed);
        }
        holds
    }
}

impl Snapshot {
    /// The entry as delivery gives it by default: every public field, with references embedded one
    /// level.
    pub fn rendered(&self, entry: &Entry) -> Result<Arc<Rendered>, Fault> {
        if let Some(known) = entry.rendered.get(self.lens())
            && known.holds(self)
        {
            return Ok(known);
        }
        let mut resolver = Resolver::new(self);
        // Copied, since shrinking the buffer in place would leave a gap behind each.
        let json: Box<[u8]> = resolver.entry(entry, 1)?.to_string().as_bytes().into();
        let rendered = Arc::new(Rendered {
            hash: xxh3_128(&json),
            json,
            made_from: resolver.looked_up(),
            holds_in: AtomicU64::new(self.serial()),
        });
        if rendered.json.len() <= REMEMBERED_BYTES {
            entry.rendered.put(self.lens(), rendered.clone());
        }
        Ok(rendered)
    }
}
