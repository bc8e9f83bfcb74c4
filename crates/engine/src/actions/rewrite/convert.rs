//! Giving the existing entries of a revised type their values, once.

use std::collections::BTreeMap;
use std::sync::Arc;

use fluentcms_core::editing::Conversion;
use fluentcms_core::locale::Slot;
use fluentcms_core::schema::ContentType;

use super::super::draft::Draft;
use super::batch::Planned;
use super::repeats::EarlierRuns;
use crate::{Result, compute};

impl Draft {
    /// `amended` is what the set proposed for the type until now, if it revises `old` twice.
    pub(crate) async fn convert(
        &mut self,
        formulas: &BTreeMap<String, String>,
        old: &ContentType,
        amended: Option<&ContentType>,
        new: &Arc<ContentType>,
    ) -> Result<Planned> {
        let mut conversion = Conversion::new(formulas, old, amended, new)?;
        let slug = new.slug.clone();
        let converted = conversion.field_ids();
        let origins = self.origins(new, &converted).await?;
        let mut batch = self.batch(EarlierRuns::default()).await?;
        batch.revised = Some(new.clone());
        compute(move || {
            let site = batch.view.site.clone();
            let mut spared = Vec::new();
            for entry in site
                .collection(&slug)
                .into_iter()
                .flat_map(|all| all.entries())
            {
                let origin = match origins.of(entry, &batch.published) {
                    Ok(origin) => origin,
                    Err(fault) => {
                        batch.rewrite(entry, Err(fault.into()))?;
                        continue;
                    }
                };
                let mut settled = origin.settled.iter().map(|key| Slot::parse(key).field);
                if settled.any(|id| converted.iter().any(|own| **own == *id)) {
                    spared.push(entry.id.clone());
                }
                let patch = conversion.patch(&entry.id, &origin);
                batch.rewrite_and(entry, patch, &mut |doc| {
                    conversion.translate(&entry.id, &origin, site.locales(), doc)
                })?;
            }
            let mut planned = batch.finish()?;
            planned.rewritten.spared = spared;
            Ok(planned)
        })
        .await?
    }
}
