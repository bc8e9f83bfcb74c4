//! Proposing to delete an entry, a media file or a content type.

use fluentcms_core::item::ItemId;
use fluentcms_core::{Code, Fault};
use maud::html;

use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::text;
use crate::visit::Visit;

async fn page(visit: &Visit, fields: &Fields, faults: &[Fault]) -> PageResult {
    let (view, item) = (
        visit.view().await?,
        visit.query.raw("item").parse::<ItemId>()?,
    );
    let (version, consequence) = match &item {
        ItemId::Entry(id) => {
            let users = view.where_used(&id.content_type, &id.key, None)?.len();
            let users = (users > 0).then(|| {
                format!(
                    "{} it, and must change in the same set.",
                    text::count(users, "entry uses", "entries use")
                )
            });
            (
                view.entry(&id.content_type, &id.key)?.version(),
                users.unwrap_or_else(|| "Nothing else uses it.".to_owned()),
            )
        }
        ItemId::Schema(slug) => {
            let collection = view.collection(slug)?;
            (
                collection.published.version.number,
                format!(
                    "Its {} would go too.",
                    text::count(collection.entry_count(), "entry", "entries")
                ),
            )
        }
        ItemId::Rule(_) => return Err(not_deleted().into()),
    };
    let destination = visit.destination(fields, html! {}).await?;
    Ok(visit.page(
        &format!("Delete {item}"),
        html! {},
        faults,
        html! { form.stack method="post" {
            input type="hidden" name="base" value=(version);
            p.notice { (consequence) " A revert brings back what is deleted." }
            (destination)
        } },
    ))
}

fn not_deleted() -> Fault {
    Fault::of(
        Code::ArgumentInvalid,
        "A rule is retired, not deleted. Edit it in the rule book.",
    )
}

pub async fn show(visit: Visit) -> PageResult {
    page(&visit, &Fields::default(), &[]).await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    let (item, base) = (
        visit.query.raw("item").parse::<ItemId>()?,
        fields.number("base").unwrap_or(0) as i64,
    );
    let target = visit.target(&fields, &format!("Delete {item}"));
    let deleted = match &item {
        ItemId::Entry(id) => {
            visit
                .engine
                .delete_entry(&visit.actor, &target, &id.content_type, &id.key, base)
                .await
        }
        ItemId::Schema(slug) => {
            visit
                .engine
                .delete_content_type(&visit.actor, &target, slug, base)
                .await
        }
        ItemId::Rule(_) => Err(not_deleted().into()),
    };
    match deleted {
        Ok(set) => visit.conclude(&fields, Some(set), "/entries").await,
        Err(error) => {
            page(
                &visit,
                &fields,
                &error
                    .into_faults()
                    .into_iter()
                    .map(super::destination::for_a_person)
                    .collect::<Vec<_>>(),
            )
            .await
        }
    }
}
