//! Filters, order and paging over one type's entries, shared by delivery, the tools and the desk.

mod cache;
mod counts;
mod filter;
mod index;
mod key;
mod loans;
mod needle;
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

use serde_json::Value;

pub(crate) use self::cache::Indexes;
pub use self::counts::Count;
use self::filter::Filter;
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
    filters: Vec<Filter>,
    order: Order,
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
        let content_type = &collection.content_type;
        let mut faults = Vec::new();
        let query = Self {
            site,
            collection,
            filters: filter::read(site, content_type, filter, &mut faults),
            order: Order::read(site, content_type, sort, &mut faults),
        };
        unless_faults(query, faults)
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
        page.ok_or_else(|| Fault::of(Code::InternalError, "A query found no index."))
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
        let (passing, total) = if self.filters.is_empty() {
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
