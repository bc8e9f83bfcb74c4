//! Keeps compiled schemas, and the queries that were checked against each, across publishes.

use std::sync::{Arc, Weak};

use apollo_compiler::collections::HashMap;
use apollo_compiler::schema::Implementers;
use apollo_compiler::validation::Valid;
use apollo_compiler::{Name, Schema};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use quick_cache::Weighter;
use quick_cache::sync::Cache;

use super::document::Document;
use super::errors::Errors;
use super::outline::Outline;

/// The live one, and a few of previews or earlier revisions.
const SCHEMAS: usize = 4;
const SITES: usize = 256;
/// For one schema. A query takes about thirty times its text once it is parsed.
const QUERY_BYTES: u64 = 256 << 10;
/// So few that the cache has one shard, with all of the capacity.
const EXPECTED_QUERIES: usize = 48;

pub struct Compiled {
    pub outline: Arc<Outline>,
    pub schema: Valid<Schema>,
    pub implementers: HashMap<Name, Implementers>,
}

struct Shelf {
    compiled: Arc<Compiled>,
    documents: Cache<String, Arc<Document>, ByText>,
}

#[derive(Clone)]
struct ByText;

impl Weighter<String, Arc<Document>> for ByText {
    fn weight(&self, text: &String, _: &Arc<Document>) -> u64 {
        text.len() as u64 + 50
    }
}

pub struct Schemas {
    by_outline: Cache<Arc<Outline>, Arc<Shelf>>,
    /// By the site's serial.
    by_site: Cache<u64, Weak<Shelf>>,
}

impl Default for Schemas {
    fn default() -> Self {
        Self {
            by_outline: Cache::new(SCHEMAS),
            by_site: Cache::new(SITES),
        }
    }
}

impl Schemas {
    pub(super) fn known_document(&self, site: &Snapshot, text: &str) -> Option<Arc<Document>> {
        self.known_shelf(site)?.documents.get(text)
    }

    /// May compile the schema and the query.
    pub(super) fn document(&self, site: &Snapshot, text: String) -> Result<Arc<Document>, Errors> {
        let shelf = self.shelf(site)?;
        if let Some(document) = shelf.documents.get(&text) {
            return Ok(document);
        }
        let document = Arc::new(Document::read(shelf.compiled.clone(), &text)?);
        shelf.documents.insert(text, document.clone());
        Ok(document)
    }

    fn known_shelf(&self, site: &Snapshot) -> Option<Arc<Shelf>> {
        self.by_site.get(&site.serial())?.upgrade()
    }

    fn shelf(&self, site: &Snapshot) -> Result<Arc<Shelf>, Fault> {
        if let Some(shelf) = self.known_shelf(site) {
            return Ok(shelf);
        }
        let outline = Arc::new(Outline::of(site));
        let shelf = self
            .by_outline
            .get_or_insert_with(&outline, || compile(outline.clone()))?;
        self.by_site.insert(site.serial(), Arc::downgrade(&shelf));
        Ok(shelf)
    }
}

fn compile(outline: Arc<Outline>) -> Result<Arc<Shelf>, Fault> {
    let schema = Schema::parse_and_validate(&outline.text, "schema").map_err(|invalid| {
        let first = invalid.errors.iter().next();
        let cause = first
            .map(|error| error.to_json().message)
            .unwrap_or_default();
        Fault::of(
            Code::InternalError,
            format!("The types have no GraphQL schema: {cause}."),
        )
    })?;
    let compiled = Compiled {
        implementers: schema.implementers_map(),
        schema,
        outline,
    };
    Ok(Arc::new(Shelf {
        compiled: Arc::new(compiled),
        documents: Cache::with_weighter(EXPECTED_QUERIES, QUERY_BYTES, ByText),
    }))
}
