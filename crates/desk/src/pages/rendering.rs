//! A text of Markdown as it will read.

use axum::response::{Html, IntoResponse};
use fluentcms_core::links::{Prose, Resolver};

use crate::blocking::run_blocking;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::markdown;
use crate::visit::Visit;

pub async fn preview(visit: Visit, fields: Fields) -> PageResult {
    let view = visit.view().await?;
    let signer = visit.engine.signer().await?.clone();
    run_blocking(visit.engine.clone(), move || {
        let site = view.site();
        let resolved = Resolver::new(site).text(fields.raw("text"), Prose::Markdown)?;
        Ok(Html(markdown::render(site, &signer, &resolved).0).into_response())
    })
    .await
}
