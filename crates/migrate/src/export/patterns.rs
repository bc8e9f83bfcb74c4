//! Addresses for the entries of a headless system, whose export does not say where they were shown.

use std::collections::{HashMap, HashSet};

use super::{Export, Kind, Record, Type, spelled_path};

impl Export {
    /// A type gets paths if its slugs tell its entries apart, or if it is among those `linked` to
    /// from Markdown, since such a link needs a path.
    pub fn propose_patterns(&mut self, linked: &HashSet<String>) {
        let mut by_type: HashMap<&str, Vec<&Record>> = HashMap::new();
        for record in self.records.iter().filter(|record| record.is_published()) {
            by_type.entry(&record.slug).or_default().push(record);
        }
        for own in &mut self.types {
            let records = by_type.remove(own.slug.as_str()).unwrap_or_default();
            let part = match slug_field(own).filter(|name| tells_apart(name, &records)) {
                Some(name) => name,
                None if linked.contains(&own.slug) => "key",
                None => continue,
            };
            own.urls = vec![(None, format!("/{}/{{{part}}}", own.slug))];
        }
    }
}

fn slug_field(own: &Type) -> Option<&str> {
    let public = own.fields.iter().filter(|field| !field.private);
    let mut slugs = public.filter(|field| match field.kind {
        Kind::Slug { .. } => field.name != "key",
        Kind::Text => field.name == "slug",
        _ => false,
    });
    slugs.next().map(|field| field.name.as_str())
}

fn tells_apart(name: &str, records: &[&Record]) -> bool {
    let mut holders = HashMap::new();
    for record in records {
        let renditions = record.renditions.iter();
        let slugs: Vec<&str> = renditions
            .filter_map(|rendition| rendition.values.get(name)?.as_str())
            .collect();
        if slugs.is_empty() {
            return false;
        }
        for slug in slugs {
            let slug = spelled_path(slug.trim());
            let is_path = !slug.split('/').any(|part| part == "." || part == "..");
            if !is_path || *holders.entry(slug).or_insert(&record.key) != &record.key {
                return false;
            }
        }
    }
    true
}
