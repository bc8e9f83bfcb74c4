//! How much of each entry is wanted.

use std::sync::Arc;

use fluentcms_core::Fault;
use fluentcms_core::entry::Entry;
use fluentcms_core::links::{HOPS, Part, Resolver};
use fluentcms_core::schema::ContentType;
use fluentcms_core::snapshot::Snapshot;
use serde_json::Value;

use crate::Parameters;
use crate::reading::collection;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Extent {
    depth: u8,
    fields: Option<Arc<Part>>,
}

impl Extent {
    pub fn read(site: &Snapshot, slug: &str, parameters: &Parameters) -> Result<Self, Fault> {
        Self::read_for(site, &[&collection(site, slug)?.content_type], parameters)
    }

    /// For a reader who does not know which type is at a path.
    pub fn read_for_pages(site: &Snapshot, parameters: &Parameters) -> Result<Self, Fault> {
        let mut types = Vec::new();
        if parameters.text("fields").is_some() {
            let with_paths = site.collections().filter(|one| one.settings().has_urls());
            types.extend(with_paths.map(|one| &*one.content_type));
        }
        Self::read_for(site, &types, parameters)
    }

    /// For entries of several types, one of which must have each field.
    pub fn read_for(
        site: &Snapshot,
        types: &[&ContentType],
        parameters: &Parameters,
    ) -> Result<Self, Fault> {
        let fields = parameters
            .text("fields")
            .map(|paths| Part::read(site, types, paths));
        let fields = fields.transpose().map_err(|fault| fault.at("fields"))?;
        Ok(Self {
            depth: parameters.number("depth", 0..=HOPS)?.unwrap_or(1) as u8,
            fields: fields.map(Arc::new),
        })
    }

    pub fn of(&self, entry: &Entry, resolver: &mut Resolver) -> Result<Value, Fault> {
        match &self.fields {
            Some(part) => resolver.portion(entry, self.depth.into(), part),
            None => resolver.entry(entry, self.depth.into()),
        }
    }

    /// No more levels of references than these are embedded.
    pub fn levels(&self) -> u8 {
        let steps = self.fields.as_ref().map_or(0, |part| part.height());
        self.depth.max(steps.saturating_sub(1).min(HOPS) as u8)
    }

    /// The memory that its names take.
    pub fn bytes(&self) -> usize {
        self.fields.as_ref().map_or(0, |part| part.bytes())
    }
}
