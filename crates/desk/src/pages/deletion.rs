//! Proposing to delete an entry, a media file or a content type.

use fluentcms_core::item::ItemId;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::View;
use maud::html;

use super::destination::faults_for_a_person;
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::show::text;
use crate::visit::Visit;

pub async fn show(visit: Visit) -> PageResult {
    page(&visit, &Fields::default(), &[]).await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    let Visit { engine, actor, .. } = &visit;
    let item: ItemId = visit.query.raw("item").parse()?;
    let base = fields.serial("base").unwrap_or(0);
    let target = visit.target(&fields, &format!("Delete {item}"));
    let deleted = match &item {
        ItemId::Entry(id) => {
            engine
                .delete_entry(actor, &target, &id.content_type, &id.key, base)
                .await
        }
        ItemId::Schema(slug) => engine.delete_content_type(actor, &target, slug, base).await,
        ItemId::Rule(_) => Err(not_deleted().into()),
    };
    match deleted {
        Ok(set) => visit.conclude(&fields, Some(set), "/entries").await,
        Err(error) => page(&visit, &fields, &faults_for_a_person(error)).await,
    }
}

async fn page(visit: &Visit, fields: &Fields, faults: &[Fault]) -> PageResult {
    let view = visit.view().await?;
    let item: ItemId = visit.query.raw("item").parse()?;
    let (version, consequence) = version_and_consequence(&view, &item)?;
    let destination = visit.destination(fields, html! {}).await?;
    let body = html! {
        form.stack method="post" {
            input type="hidden" name="base" value=(version);
            p.notice { (consequence) " A revert brings back what is deleted." }
            (destination)
        }
    };
    Ok(visit.page(&format!("Delete {item}"), html! {}, faults, body))
}

fn version_and_consequence(view: &View, item: &ItemId) -> Result<(i64, String), Failure> {
    match item {
        ItemId::Entry(id) => {
            let users = view.where_used(&id.content_type, &id.key, None)?.len();
            let version = view.entry(&id.content_type, &id.key)?.version();
            if users == 0 {
                return Ok((version, "Nothing else uses it.".to_owned()));
            }
            let users = text::count(users, "entry uses", "entries use");
            Ok((
                version,
                format!("{users} it, and must change in the same set."),
            ))
        }
        ItemId::Schema(slug) => {
            let collection = view.collection(slug)?;
            let version = collection.published.version.number;
            let entries = text::count(collection.entry_count(), "entry", "entries");
            Ok((version, format!("Its {entries} would go too.")))
        }
        ItemId::Rule(_) => Err(not_deleted().into()),
    }
}

fn not_deleted() -> Fault {
    let message = "A rule is retired, not deleted. Edit it in the rule book.";
    Fault::of(Code::ArgumentInvalid, message)
}
