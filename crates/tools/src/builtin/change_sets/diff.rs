//! `get_change_set_diff`, whose one cursor pages two lists.

use fluentcms_core::cursor;
use fluentcms_engine::Earlier;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::builtin::excerpts::Excerpts;
use crate::builtin::paging::{Listing, PAGE_BYTES, Paging, shorten};
use crate::builtin::set_names::SetId;
use crate::builtin::views::InLocales;
use crate::{Context, ToolResult};

const SHORTENED: &str =
    "get_entry or get_content_type gives whole values, and with change_set_id the proposed ones.";

/// How far the diff's two lists have been read.
#[derive(Clone, Copy, Default)]
struct DiffPlace {
    items: usize,
    affected: usize,
}

impl std::str::FromStr for DiffPlace {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (items, affected) = text.split_once(' ').unwrap_or_default();
        Ok(Self {
            items: items.parse::<u32>()? as usize,
            affected: affected.parse::<u32>()? as usize,
        })
    }
}

#[derive(Serialize)]
struct Diff<'a> {
    #[serde(flatten)]
    changed: Listing,
    affected: Listing,
    digest: Option<&'a str>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct DiffPage {
    #[serde(flatten)]
    set: SetId,
    /// Only what differs from this earlier submit.
    since_round: Option<u32>,
    /// Only the words that differ.
    brief: Option<bool>,
    #[serde(flatten)]
    paging: Paging,
}

pub(super) async fn diff(
    context: Context,
    DiffPage {
        set,
        since_round,
        brief,
        paging,
    }: DiffPage,
) -> ToolResult {
    let id = set.read(&context).await?;
    let place: DiffPlace = paging.place()?.unwrap_or_default();
    let (engine, actor) = context.site()?;
    let review = engine.review(actor, &id).await?;
    let (affected_total, _) = review.affected(0).await?;
    let mut since = None;
    if let Some(round) = since_round {
        since = Some(engine.since(actor, &id, Earlier::Round(round)).await?.items);
    }
    let page = move || {
        let total = since.as_ref().map_or(review.item_count(), Vec::len);
        let both_remain = place.items < total && place.affected < affected_total;
        let bytes = if both_remain {
            PAGE_BYTES / 2
        } else {
            PAGE_BYTES
        };
        let changed: Box<dyn Iterator<Item = Value>> = match &since {
            Some(items) => Box::new(items.iter().skip(place.items).map(|item| json!(item))),
            None => Box::new(review.items(place.items).map(|item| json!(item))),
        };
        let excerpts = Excerpts::wanted(brief);
        let changed = changed.map(|diff| shorten(excerpts.cut_item(diff), bytes, SHORTENED));
        let mut changed = paging.take_from(place.items, bytes, changed).listing(total);
        let affected = review.affected_pages(place.affected).map(|page| {
            let page = InLocales::new(&page, review.affected_locales(&page));
            shorten(excerpts.cut_item(json!(page)), bytes, SHORTENED)
        });
        let mut affected = paging
            .take_from(place.affected, bytes, affected)
            .listing(affected_total);
        share_cursor(place, &mut changed, &mut affected);
        Ok(json!(Diff {
            changed,
            affected,
            digest: review.change_set.digest.as_deref(),
        }))
    };
    context.in_turn(page).await
}

/// One cursor pages both lists, so the outer one is null only when both have ended.
fn share_cursor(start: DiffPlace, changed: &mut Listing, affected: &mut Listing) {
    let next = cursor::encode(format!(
        "{} {}",
        start.items + changed.items.len(),
        start.affected + affected.items.len()
    ));
    if affected.end.next_cursor.is_some() {
        affected.end.next_cursor = Some(next.clone());
        changed.end.next_cursor = Some(next);
    } else if changed.end.next_cursor.is_some() {
        changed.end.next_cursor = Some(next);
    }
}
