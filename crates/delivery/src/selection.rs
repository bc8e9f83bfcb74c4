//! Which entries a list is asked for.

use std::sync::Arc;

use fluentcms_core::entry::Entry;
use fluentcms_core::query::{Page, Query, Window};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault, cursor};
use jiff::Timestamp;
use serde_json::Value;

use crate::reading::{LARGEST, collection};
use crate::{DeliveryResult, Parameters};

pub const LIMIT: usize = 25;
pub const HIGHEST_LIMIT: usize = 200;

pub struct Selection {
    pub slug: String,
    pub filter: Value,
    pub sort: String,
    pub cursor: Option<String>,
    pub offset: Option<usize>,
    pub limit: usize,
    pub now: Timestamp,
}

pub struct Selected {
    pub entries: Vec<Arc<Entry>>,
    pub total: usize,
    pub next_cursor: Option<String>,
    /// The same are selected for as long as the site is the same.
    pub is_lasting: bool,
}

impl Selected {
    fn new(query: &Query, page: Page) -> Self {
        let last = page.entries.last().filter(|_| page.has_more);
        Self {
            next_cursor: last.map(|last| cursor::encode(query.place_after(last))),
            entries: page.entries,
            total: page.total,
            is_lasting: !query.reads_clock(),
        }
    }
}

impl Selection {
    pub fn read(slug: String, parameters: &Parameters, now: Timestamp) -> Result<Self, Fault> {
        Ok(Self {
            slug,
            offset: parameters.number("offset", 0..=LARGEST)?,
            limit: parameters
                .number("limit", 1..=HIGHEST_LIMIT)?
                .unwrap_or(LIMIT),
            filter: parameters.filter()?,
            sort: parameters.text("sort").unwrap_or_default().to_owned(),
            cursor: parameters.text("cursor").map(str::to_owned),
            now,
        })
    }

    fn query<'a>(&self, site: &'a Snapshot) -> DeliveryResult<Query<'a>> {
        if self.cursor.is_some() && self.offset.is_some() {
            let message = "Give `cursor` or `offset`, not both.";
            return Err(Fault::of(Code::ArgumentInvalid, message)
                .at("offset")
                .into());
        }
        let collection = collection(site, &self.slug)?;
        Query::read_at(site, collection, &self.filter, &self.sort, self.now)
    }

    fn window(&self) -> Window<'_> {
        Window {
            cursor: self.cursor.as_deref(),
            offset: self.offset.unwrap_or(0),
            limit: self.limit,
        }
    }

    pub fn quickly(&self, site: &Snapshot) -> DeliveryResult<Option<Selected>> {
        let query = self.query(site)?;
        let page = query.quick_page(self.window())?;
        Ok(page.map(|page| Selected::new(&query, page)))
    }

    pub fn at_any_cost(&self, site: &Snapshot) -> DeliveryResult<Selected> {
        let query = self.query(site)?;
        Ok(Selected::new(&query, query.page(self.window())?))
    }
}
