//! Reads an import's file into writes, without the site's lock or the database.

use std::sync::Arc;

use fluentcms_core::entry::Patch;
use fluentcms_core::import::{Remarks, Rows, Table};
use fluentcms_core::schema::{ContentType, Lineage, name_for_slug};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};

use super::{ImportOrder, ImportSummary};
use crate::actions::write_entries::Places;
use crate::error::refuse;
use crate::{Engine, EntryWrite, Expected, Result};

pub(super) struct Parsed {
    pub content_type: Arc<ContentType>,
    pub writes: Vec<EntryWrite>,
    pub lines: Lines,
    pub faults: Vec<Fault>,
    pub summary: ImportSummary,
    pub skipped_keys: Vec<String>,
    pub remarks: Remarks,
}

/// Where in the file each row is.
pub(super) struct Lines(Vec<String>);

impl Places for Lines {
    fn name(&self, index: usize) -> String {
        self.0.get(index).cloned().unwrap_or_default()
    }

    fn path(&self, _index: usize, inner: Option<&str>) -> String {
        inner.unwrap_or_default().to_owned()
    }
}

impl Engine {
    /// With `existing`, only the rows for that site's entries are read.
    pub(super) fn parse(
        &self,
        order: &ImportOrder,
        file: &[u8],
        known: Option<Arc<ContentType>>,
        existing: Option<&Snapshot>,
    ) -> Result<Parsed> {
        let import = &order.import;
        let group = order.group.as_deref();
        let table = Table::read_grouped(file, import.format, &import.options, group)?;
        let mut summary = ImportSummary::default();
        let content_type = match known {
            Some(content_type) => content_type,
            None => {
                let definition = table.infer_definition(&import.options, import.entity)?;
                summary.created_type = Some(definition.clone());
                let inferred = ContentType::propose(
                    &import.slug,
                    &name_for_slug(&import.slug),
                    definition,
                    &Lineage::default(),
                    &self.settings().field_types,
                )?;
                Arc::new(inferred)
            }
        };
        if import.confirm && !content_type.entity {
            let message = format!(
                "Only an entity's values are verified, and `{}` is not one. Leave out `confirm`.",
                import.slug
            );
            return refuse(Code::ArgumentInvalid, message);
        }
        let mut skipped_keys = Vec::new();
        let mut is_wanted = |key: &str| {
            let is_wanted = existing.is_none_or(|site| site.known_entry(&import.slug, key).is_ok());
            if !is_wanted {
                skipped_keys.push(key.to_owned());
            }
            is_wanted
        };
        let read = table.rows_where(&content_type, &import.options, &mut is_wanted)?;
        for (column, field) in &read.columns {
            if field.is_none() && !read.is_key(column) {
                summary.unmatched_columns.push(column.clone());
            }
        }
        let Rows {
            rows,
            faults,
            key_column,
            ..
        } = read;
        summary.key_column = key_column;
        let mut writes = Vec::with_capacity(rows.len());
        let mut places = Vec::with_capacity(rows.len());
        for row in rows {
            let patch = Patch {
                values: row.values,
                source: import.file_name.clone(),
                confirm: import.confirm,
                ..Patch::default()
            };
            writes.push(EntryWrite {
                key: row.key,
                expected: existing.map_or(Expected::Anything, |_| Expected::Something),
                patch,
            });
            places.push(row.place);
        }
        Ok(Parsed {
            content_type,
            writes,
            lines: Lines(places),
            faults,
            summary,
            skipped_keys,
            remarks: table.remarks().clone(),
        })
    }
}
