//! How much of each entry is wanted.

use std::collections::BTreeSet;
use std::sync::Arc;

use fluentcms_core::fault::{clip, suggest};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};

use crate::Parameters;
use crate::reading::collection;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Extent {
    pub depth: u8,
    /// In order, with commas between, so that one choice has one spelling.
    fields: Option<Arc<str>>,
}

impl Extent {
    pub fn read(site: &Snapshot, slug: &str, parameters: &Parameters) -> Result<Self, Fault> {
        let fields = collection(site, slug)?.content_type.fields.iter();
        let public = fields
            .filter(|field| !field.private)
            .map(|field| field.name.as_str());
        let mut wanted = BTreeSet::new();
        for name in parameters
            .text("fields")
            .iter()
            .flat_map(|names| names.split(','))
        {
            let name = name.trim();
            if wanted.insert(name) && public.clone().all(|known| known != name) {
                let advice = suggest(name, public);
                let message = format!("There is no public field `{}`. {advice}", clip(name, 80));
                return Err(Fault::of(Code::FieldUnknown, message).at("fields"));
            }
        }
        let wanted = Vec::from_iter(wanted);
        Ok(Self {
            depth: parameters.number("depth", 0..=3)?.unwrap_or(1) as u8,
            fields: (!wanted.is_empty()).then(|| wanted.join(",").into()),
        })
    }

    pub fn wants(&self, field: &str) -> bool {
        let fields = self.fields.as_ref();
        fields.is_none_or(|fields| fields.split(',').any(|wanted| wanted == field))
    }

    /// The memory that its names take.
    pub fn bytes(&self) -> usize {
        self.fields.as_ref().map_or(0, |fields| fields.len())
    }
}
