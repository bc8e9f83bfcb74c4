//! Filters, order and paging over one type's entries, shared by delivery, the tools and the desk.

mod filter;
mod index;
mod key;
mod path;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use serde_json::{Value, json};

use self::filter::Filter;
pub use self::filter::OPERATORS;
pub(crate) use self::index::Indexes;
use self::index::{Column, Index, Row};
use self::path::Path;
use crate::entry::Entry;
use crate::fault::unless_faults;
use crate::snapshot::{Collection, Snapshot};
use crate::{Code, Fault, cursor};

const SORTS: usize = 4;

pub struct Query<'a> {
    site: &'a Snapshot,
    collection: &'a Collection,
    /// The filter that the index answers, if one can, comes first. Then comes the order.
    columns: Vec<Column>,
    sought: Option<key::Key>,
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

impl<'a> Query<'a> {
    /// `filter` is like `{"price": {"gte": 10}}`, and `sort` like `-price,name`.
    pub fn read(
        site: &'a Snapshot,
        collection: &'a Collection,
        filter: &Value,
        sort: &str,
    ) -> Result<Self, Vec<Fault>> {
        let (content_type, mut faults) = (&*collection.content_type, Vec::new());
        let mut filters = filter::read(site, content_type, filter, &mut faults);
        let indexed = filters
            .iter()
            .position(|filter| filter.sought().is_some())
            .map(|index| filters.remove(index));
        let sought = indexed.as_ref().and_then(Filter::sought);
        let mut columns = Vec::from_iter(indexed.map(|filter| Column::Sought(filter.path)));

        let terms: Vec<&str> = sort
            .split(',')
            .map(str::trim)
            .filter(|term| !term.is_empty())
            .collect();
        if terms.len() > SORTS {
            faults.push(
                Fault::of(
                    Code::LimitExceeded,
                    format!("Sort by {SORTS} fields at most."),
                )
                .at("sort"),
            );
        }
        for term in terms.into_iter().take(SORTS) {
            match Path::read(site, content_type, term.trim_start_matches(['-', '+']))
                .and_then(Path::sortable)
            {
                Ok(path) => columns.push(Column::Order {
                    path,
                    descending: term.starts_with('-'),
                }),
                Err(fault) => faults.push(fault.at("sort")),
            }
        }
        unless_faults(
            Self {
                site,
                collection,
                columns,
                sought,
                filters,
            },
            faults,
        )
    }

    /// Whether `page` takes no time in proportion to the number of entries.
    pub fn is_quick(&self) -> bool {
        self.filters.is_empty()
            && self
                .collection
                .indexes
                .current(self.site, self.collection, &self.columns)
                .is_some()
    }

    pub fn page(&self, window: Window) -> Result<Page, Fault> {
        let after = window.cursor.map(|cursor| self.place(cursor)).transpose()?;
        let index: Arc<Index> =
            self.collection
                .indexes
                .get(self.site, self.collection, &self.columns);
        let mut rows = index.rows_with(self.sought.as_ref());
        let passing: Vec<Arc<Row>>;
        if !self.filters.is_empty() {
            let passes = |row: &&Arc<Row>| {
                self.filters
                    .iter()
                    .all(|filter| filter.passes(self.site, &row.entry))
            };
            passing = rows.iter().filter(passes).cloned().collect();
            rows = &passing;
        }
        let is_before = |row: &Arc<Row>, (keys, key): &(Vec<_>, String)| {
            index::compare(&self.columns, row.place(), (keys, key)).is_le()
        };
        let start = after.map_or(0, |after| {
            rows.partition_point(|row| is_before(row, &after))
        });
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

    /// The place just after an entry, for `cursor::encode`. It names values, so it survives that entry's removal.
    pub fn place_after(&self, entry: &Entry) -> String {
        let values: Vec<Value> = self
            .orders()
            .map(|(path, _)| path.sort_value(self.site, entry).0)
            .collect();
        json!([self.order_name(), values, entry.id.key]).to_string()
    }

    fn place(&self, cursor: &str) -> Result<(Vec<Option<key::Key>>, String), Fault> {
        let place: Option<String> = cursor::decode(Some(cursor))?;
        let read =
            serde_json::from_str::<(String, Vec<Value>, String)>(&place.unwrap_or_default()).ok();
        let (_, values, key) = read
            .filter(|(order, values, _)| {
                *order == self.order_name() && values.len() == self.orders().count()
            })
            .ok_or_else(cursor::foreign)?;
        let ordered = self
            .orders()
            .zip(&values)
            .map(|((path, _), value)| path.kind.ordered(value));
        Ok((
            self.sought
                .clone()
                .map(Some)
                .into_iter()
                .chain(ordered)
                .collect(),
            key,
        ))
    }

    fn orders(&self) -> impl Iterator<Item = (&Path, bool)> {
        self.columns.iter().filter_map(|column| match column {
            Column::Order { path, descending } => Some((path, *descending)),
            Column::Sought(_) => None,
        })
    }

    fn order_name(&self) -> String {
        self.orders()
            .map(|(path, descending)| {
                format!("{}{},", if descending { "-" } else { "" }, path.name)
            })
            .collect()
    }
}
