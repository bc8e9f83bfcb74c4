//! Giving the existing entries of a revised type their values, once.

use std::collections::BTreeMap;
use std::sync::Arc;

use fluentcms_core::editing::Conversion;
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
        let origins = self.origins(&slug, &conversion.field_ids()).await?;
        let mut batch = self.batch(EarlierRuns::default()).await?;
        batch.revised = Some(new.clone());
        compute(move || {
            let site = batch.view.site.clone();
            for entry in site
                .collection(&slug)
                .into_iter()
                .flat_map(|all| all.entries())
            {
                let live = batch.published.entry(&entry.id).map(Arc::as_ref);
                let patch = match origins.of(entry, live) {
                    Ok(origin) => conversion.patch(&entry.id, origin),
                    Err(fault) => Err(fault.into()),
                };
                batch.rewrite(entry, patch)?;
            }
            batch.finish()
        })
        .await?
    }
}
