//! Filters, order and paging over one type's entries, shared by delivery, the tools and the desk.

mod cache;
mod counts;
mod filter;
mod index;
mod key;
mod path;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use serde_json::{Value, json};

pub(crate) use self::cache::Indexes;
pub use self::counts::Count;
use self::filter::Filter;
pub use self::filter::OPERATORS;
use self::index::{Column, Place, Row};
use self::key::Key;
use self::path::Path;
use crate::entry::Entry;
use crate::fault::unless_faults;
use crate::schema::ContentType;
use crate::snapshot::{Collection, Snapshot};
use crate::{Code, Fault, cursor};

const SORTS: usize = 4;

pub struct Query<'a> {
    site: &'a Snapshot,
    collection: &'a Collection,
    /// The filter that the index answers, if one can, comes first. Then comes the order.
    columns: Vec<Column>,
    sought: Option<Key>,
    /// The filters that are tried on each entry.
    filters: Vec<Filter>,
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

/// The place that a cursor names.
struct Bookmark {
    keys: Vec<Option<Key>>,
    entry_key: String,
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
        let mut query = Self {
            site,
            collection,
            columns: Vec::new(),
            sought: None,
            filters: Vec::new(),
        };
        for filter in filter::read(site, content_type, filter, &mut faults) {
            if query.sought.is_none()
                && let Some(sought) = filter.sought()
            {
                query.sought = Some(sought);
                query.columns.push(Column::Sought(filter.path));
            } else {
                query.filters.push(filter);
            }
        }

        let terms: Vec<&str> = sort
            .split(',')
            .map(str::trim)
            .filter(|term| !term.is_empty())
            .collect();
        if terms.len() > SORTS {
            let message = format!("Sort by {SORTS} fields at most.");
            faults.push(Fault::of(Code::LimitExceeded, message).at("sort"));
        }
        for term in terms.into_iter().take(SORTS) {
            match read_order(site, content_type, term) {
                Ok(column) => query.columns.push(column),
                Err(fault) => faults.push(fault.at("sort")),
            }
        }
        unless_faults(query, faults)
    }

    /// Whether `page` takes no time in proportion to the number of entries.
    pub fn is_quick(&self) -> bool {
        if !self.filters.is_empty() {
            return false;
        }
        let indexes = &self.collection.indexes;
        let index = indexes.current(self.site, self.collection, &self.columns);
        index.is_some()
    }

    pub fn page(&self, window: Window) -> Result<Page, Fault> {
        let bookmark = match window.cursor {
            Some(cursor) => Some(self.bookmark(cursor)?),
            None => None,
        };
        let indexes = &self.collection.indexes;
        let index = indexes.get(self.site, self.collection, &self.columns);
        let mut rows = index.rows_with(self.sought.as_ref());
        let passing: Vec<Arc<Row>>;
        if !self.filters.is_empty() {
            passing = rows
                .iter()
                .filter(|row| self.passes(row))
                .cloned()
                .collect();
            rows = &passing;
        }
        let start = bookmark.map_or(0, |bookmark| self.rows_up_to(&bookmark, rows));
        let rest = rows
            .get(start.saturating_add(window.offset)..)
            .unwrap_or_default();
        let entries = rest
            .iter()
            .take(window.limit)
            .map(|row| row.entry.clone())
            .collect();
        Ok(Page {
            entries,
            total: rows.len(),
            has_more: rest.len() > window.limit,
        })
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
        let values: Vec<Value> = self
            .orders()
            .map(|(path, _)| path.sort_value(self.site, entry).0)
            .collect();
        json!([self.order_name(), values, entry.id.key]).to_string()
    }

    fn passes(&self, row: &Row) -> bool {
        self.filters
            .iter()
            .all(|filter| filter.passes(self.site, &row.entry))
    }

    fn bookmark(&self, cursor: &str) -> Result<Bookmark, Fault> {
        let place: String = cursor::decode(Some(cursor))?.unwrap_or_default();
        let (order, values, entry_key): (String, Vec<Value>, String) =
            serde_json::from_str(&place).map_err(|_| cursor::foreign())?;
        if order != self.order_name() || values.len() != self.orders().count() {
            return Err(cursor::foreign());
        }
        let mut keys = Vec::with_capacity(self.columns.len());
        if self.sought.is_some() {
            keys.push(self.sought.clone());
        }
        for ((path, _), value) in self.orders().zip(&values) {
            keys.push(path.kind.ordered(self.site, value));
        }
        Ok(Bookmark { keys, entry_key })
    }

    fn rows_up_to(&self, bookmark: &Bookmark, rows: &[Arc<Row>]) -> usize {
        let last = Place {
            keys: &bookmark.keys,
            entry_key: &bookmark.entry_key,
        };
        rows.partition_point(|row| index::compare(&self.columns, row.place(), last).is_le())
    }

    fn orders(&self) -> impl Iterator<Item = (&Path, bool)> {
        self.columns.iter().filter_map(|column| match column {
            Column::Order { path, descending } => Some((path, *descending)),
            Column::Sought(_) => None,
        })
    }

    fn order_name(&self) -> String {
        let mut name = String::new();
        for (path, descending) in self.orders() {
            if descending {
                name.push('-');
            }
            name.push_str(&path.name);
            name.push(',');
        }
        name
    }
}

fn read_order(site: &Snapshot, content_type: &ContentType, term: &str) -> Result<Column, Fault> {
    let path = Path::read(site, content_type, term.trim_start_matches(['-', '+']))?;
    Ok(Column::Order {
        path: path.sortable()?,
        descending: term.starts_with('-'),
    })
}
