//! An entry's delivered bytes, and which other entries such bytes were made from.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use xxhash_rust::xxh3::xxh3_128;

use super::Resolver;
use crate::Fault;
use crate::entry::Entry;
use crate::item::EntryId;
use crate::snapshot::{Seat, Snapshot};

#[non_exhaustive]
pub struct Rendered {
    pub json: Box<[u8]>,
    pub hash: u128,
}

impl Snapshot {
    /// The entry as delivery gives it by default: every public field, with references embedded one
    /// level.
    pub fn rendered(&self, entry: &Entry) -> Result<Arc<Rendered>, Fault> {
        let json = Resolver::new(self).entry(entry, 1)?.to_string();
        Ok(Arc::new(Rendered {
            hash: xxh3_128(json.as_bytes()),
            json: json.into_bytes().into(),
        }))
    }
}

/// What a resolver has looked up. Through the same lens, an entry reads the same in any snapshot
/// in which these hold.
pub struct Lookups {
    all: Box<[Lookup]>,
    /// The serial of the snapshot in which they were last seen to hold.
    held_in: AtomicU64,
}

enum Lookup {
    Found {
        slug: Arc<str>,
        seat: Seat,
        serial: u64,
    },
    Missed(Box<EntryId>),
}

impl Lookup {
    fn of(site: &Snapshot, id: EntryId) -> Self {
        match (site.seat_of(&id), site.stored_entry(&id)) {
            (Some(seat), Some(entry)) => Self::Found {
                slug: entry.id.content_type.clone(),
                seat,
                serial: entry.serial,
            },
            _ => Self::Missed(Box::new(id)),
        }
    }

    fn holds_in(&self, site: &Snapshot) -> bool {
        match self {
            Self::Found { slug, seat, serial } => site.collection(slug).is_some_and(|collection| {
                collection.seats.seating().get(*seat as usize) == Some(serial)
            }),
            Self::Missed(id) => site.stored_entry(id).is_none(),
        }
    }
}

impl Lookups {
    pub fn hold_in(&self, site: &Snapshot) -> bool {
        if self.held_in.load(Ordering::Relaxed) == site.serial() {
            return true;
        }
        let hold = self.all.iter().all(|lookup| lookup.holds_in(site));
        if hold {
            self.held_in.store(site.serial(), Ordering::Relaxed);
        }
        hold
    }

    /// The memory that they take.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.all)
    }
}

impl Resolver<'_> {
    pub fn into_lookups(self) -> Lookups {
        let site = self.site;
        let looked_up = self.looked_up().into_iter();
        Lookups {
            all: looked_up.map(|id| Lookup::of(site, id)).collect(),
            held_in: AtomicU64::new(site.serial()),
        }
    }
}
