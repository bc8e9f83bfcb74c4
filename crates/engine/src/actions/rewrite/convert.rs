//! Giving the existing entries of a revised type their values, once.

use std::collections::BTreeMap;
use std::sync::Arc;

use fluentcms_core::editing::Conversion;
use fluentcms_core::schema::ContentType;
use serde_json::json;

use super::super::draft::Draft;
use super::batch::{Planned, doc_of};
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
        let mut batch = self.batch(&json!(["convert", slug, formulas])).await?;
        batch.revised = Some(new.clone());
        compute(move || {
            let names = conversion.names();
            let site = batch.view.site.clone();
            let published = batch.published.clone();
            for entry in site
                .collection(&slug)
                .into_iter()
                .flat_map(|all| all.entries())
            {
                if let Some(standing) = doc_of(entry)
                    && !batch.is_repeat(entry, &names)
                {
                    let live = published.entry(&entry.id).and_then(|live| doc_of(live));
                    batch.rewrite(entry, conversion.patch(&entry.id, standing, live))?;
                }
            }
            batch.finish()
        })
        .await?
    }
}
