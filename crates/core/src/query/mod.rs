//! Filters, order and paging over one type's entries, shared by delivery, the tools and the desk.

mod cache;
mod conditions;
mod counts;
mod filter;
mod index;
mod key;
mod loans;
mod needle;
mod operand;
mod order;
mod path;
mod plan;
mod rows;
mod span;
#[cfg(test)]
mod tests;
mod values;
mod walk;

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use jiff::Timestamp;
use serde_json::Value;

pub(crate) use self::cache::Indexes;
use self::conditions::Conditions;
pub use self::conditions::{AND, OR};
pub use self::counts::Count;
pub use self::filter::OPERATORS;
use self::index::{Effort, Subject};
use self::order::Order;
use self::walk::Passing;
use crate::entry::Entry;
use crate::fault::unless_faults;
use crate::snapshot::{Collection, Snapshot};
use crate::{Code, Fault};

pub struct Query<'a> {
    site: &'a Snapshot,
    collection: &'a Collection,
    conditions: Conditions,
    order: Order,
    reads_clock: bool,
}

/// The entries of a type that pass a query's filters.
pub struct Matches<'a> {
    collection: &'a Collection,
    seats: FixedBitSet,
}

impl Matches<'_> {
    pub fn has(&self, key: &str) -> bool {
        let seat = self.collection.seats.of(key);
        seat.is_some_and(|seat| self.seats.contains(seat as usize))
    }
}

#[derive(Clone, Copy)]
pub struct Window<'a> {
    pub cursor: Option<&'a str>,
    pub offset: usize,
    pub limit: usize,
}

pub struct Page {
    pub entries: Vec<Arc<Entry>>,
    pub total: usize,
    pub has_more: bool,
}

impl<'a> Query<'a> {
    /// `filter` is like `{"price": {"gte": 10}}`, and `sort` like `-price,name`.
    pub fn read(
        site: &'a Snapshot,
        collection: &'a Collection,
        filter: &Value,
        sort: &str,
    ) -> Result<Self, Vec<Fault>> {
        Self::read_at(site, collection, filter, sort, Timestamp::now())
    }

    /// The same, with the time that `now` stands for.
    pub fn read_at(
        site: &'a Snapshot,
        collection: &'a Collection,
        filter: &Value,
        sort: &str,
        now: Timestamp,
    ) -> Result<Self, Vec<Fault>> {
        let content_type = &collection.content_type;
        let mut faults = Vec::new();
        let mut reader = conditions::Reader::new(site, content_type, now, &mut faults);
        let conditions = reader.read(filter);
        let query = Self {
            site,
            collection,
            conditions,
            reads_clock: reader.has_read_clock(),
            order: Order::read(site, content_type, sort, &mut faults),
        };
        unless_faults(query, faults)
    }

    /// Whether a filter uses `now`, so that its answer may change while the site does not.
    pub fn reads_clock(&self) -> bool {
        self.reads_clock
    }

    /// For a caller who has the entries in an order of its own. It may build indexes.
    pub fn matches(&self) -> Result<Matches<'a>, Fault> {
        let order = self.index(Subject::Order(self.order.clone()), Effort::Any);
        let seats = order.and_then(|order| self.passing(order.rows.members(), Effort::Any));
        Ok(Matches {
            collection: self.collection,
            seats: seats.ok_or_else(no_index)?,
        })
    }

    /// Whether `page` reads no more than a few entries besides those that it gives.
    pub fn is_quick(&self) -> bool {
        let nothing = Window {
            cursor: None,
            offset: 0,
            limit: 0,
        };
        matches!(self.quick_page(nothing), Ok(Some(_)))
    }

    /// The page, if it [is quick](Self::is_quick).
    pub fn quick_page(&self, window: Window) -> Result<Option<Page>, Fault> {
        self.page_within(window, Effort::Quick)
    }

    pub fn page(&self, window: Window) -> Result<Page, Fault> {
        let page = self.page_within(window, Effort::Any)?;
        page.ok_or_else(no_index)
    }

    /// Every entry that matches, in order.
    pub fn all(&self) -> Result<Vec<Arc<Entry>>, Fault> {
        let everything = Window {
            cursor: None,
            offset: 0,
            limit: usize::MAX,
        };
        Ok(self.page(everything)?.entries)
    }

    /// The place just after an entry, for `cursor::encode`. It names values, so it survives that
    /// entry's removal.
    pub fn place_after(&self, entry: &Entry) -> String {
        self.order.place_after(self.site, entry)
    }

    fn page_within(&self, window: Window, effort: Effort) -> Result<Option<Page>, Fault> {
        let last_key = match window.cursor {
            Some(cursor) => Some(self.order.key_at(self.site, cursor)?),
            None => None,
        };
        let Some(order) = self.index(Subject::Order(self.order.clone()), effort) else {
            return Ok(None);
        };
        let order = &order.rows;
        let (passing, total) = if self.conditions.is_empty() {
            (Passing::All, order.len())
        } else if let Some(seats) = self.passing(order.members(), effort) {
            Passing::among(order, seats)
        } else {
            return Ok(None);
        };

        let start = last_key.map_or(0, |last| order.count_while(|key| *key <= *last));
        let seats = passing.page(order, start, window.offset, window.limit.saturating_add(1));
        let mut entries = Vec::with_capacity(seats.len());
        for seat in seats.iter().take(window.limit) {
            entries.extend(self.collection.seats.entry(*seat as usize).cloned());
        }
        Ok(Some(Page {
            entries,
            total,
            has_more: seats.len() > window.limit,
        }))
    }
}

fn no_index() -> Fault {
    Fault::of(Code::InternalError, "A query found no index.")
}
