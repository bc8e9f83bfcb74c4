//! Bringing back an entry or a file as it was in one version.

use std::time::{Duration, Instant};

use fluentcms_core::proposal::entry_changes;
use fluentcms_core::{Code, Fault};
use maud::html;

use super::destination::faults_for_a_person;
use super::entry_in_query;
use crate::area::plots_between;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::comparison::Comparison;
use crate::show::pictures::Pictures;
use crate::show::urls;
use crate::visit::Visit;

const DIFFS_REFINED_FOR: Duration = Duration::from_millis(500);

pub async fn show(visit: Visit) -> PageResult {
    page(&visit, &Fields::default(), &[]).await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    let Visit { engine, actor, .. } = &visit;
    let id = entry_in_query(&visit)?;
    let version = version_in_query(&visit)?;
    let present = visit
        .view()
        .await?
        .site()
        .entry(&id)
        .map(|entry| entry.version());
    if fields.serial("seen") != present {
        let message = "It has changed since you opened this page. Read what would \
                       change now, then save again.";
        return page(
            &visit,
            &fields,
            &[Fault::of(Code::VersionConflict, message)],
        )
        .await;
    }
    let target = visit.target(&fields, &format!("Restore version {version} of {id}"));
    let restored = engine.restore_entry(actor, &target, &id.content_type, &id.key, Some(version));
    match restored.await {
        Ok(written) => {
            let back = urls::entry(&id);
            visit
                .conclude(&fields, Some(written.change_set), &back)
                .await
        }
        Err(error) => page(&visit, &fields, &faults_for_a_person(error)).await,
    }
}

async fn page(visit: &Visit, fields: &Fields, faults: &[Fault]) -> PageResult {
    let id = entry_in_query(visit)?;
    let version = version_in_query(visit)?;
    let view = visit.view().await?;
    let site = view.site().as_ref();
    let earlier = visit
        .engine
        .entry_version(&view, &id.content_type, &id.key, version)
        .await?;
    let present = site.entry(&id).map(AsRef::as_ref);
    let changes = entry_changes(present, Some(&earlier), |_| true);
    let plots = plots_between(present, Some(&earlier));
    let destination = visit.destination_in(&plots, fields).await?;
    let signer = visit.engine.signer().await?;
    let deadline = Instant::now() + DIFFS_REFINED_FOR;
    let pictures = Pictures::new([site, site], [present, Some(&earlier)], signer);
    let comparison = Comparison::new(&earlier.content_type, Some(&earlier), site, deadline)
        .with_pictures(pictures);
    let body = html! {
        form.stack method="post" {
            input type="hidden" name="seen" value=[present.map(|entry| entry.version())];
            p.notice {
                @if present.is_none() {
                    "It comes back with these values."
                } @else if changes.is_empty() {
                    "This version reads the same as the present one."
                } @else {
                    "This is what would change."
                }
            }
            @if !changes.is_empty() {
                div.card { (comparison.list(&changes)) }
            }
            (destination)
        }
    };
    let title = format!("Restore version {version} of {id}");
    Ok(visit.page(&title, html! {}, faults, body))
}

fn version_in_query(visit: &Visit) -> Result<i64, Fault> {
    let message = "Choose a version in the entry's history.";
    let version = visit.query.serial("version");
    version.ok_or_else(|| Fault::of(Code::ArgumentInvalid, message))
}
