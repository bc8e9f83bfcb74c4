use fluentcms_core::advice::Reader;
use fluentcms_core::cursor;
use fluentcms_core::state::{State, Step};
use fluentcms_engine::{Checked, SetQuery};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::paging::{PAGE_BYTES, shorten, weight};
use super::{Paging, shapes};
use crate::{Context, Tool, ToolProvider, ToolResult};

pub struct ChangeSets;

impl ToolProvider for ChangeSets {
    fn tools(&self) -> Vec<Tool> {
        let step = |name, title, description, step: Step| {
            Tool::write(name, title, description, move |context, SetId { id }| {
                take_step(context, id, step)
            })
        };
        vec![
            Tool::write(
                "open_change_set",
                "Open a change set",
                "Opens a set: changes that a person reviews and publishes together. Pass its id to writes as change_set_id.",
                open,
            ),
            step(
                "submit_change_set",
                "Submit a change set",
                "Sends an open set to its checks, and then to a person. Call get_change_set_checks next.",
                Step::Submit,
            ),
            step(
                "reopen_change_set",
                "Reopen a change set",
                "Opens a set again after its checks failed or a reviewer asked for changes, so that you can fix it.",
                Step::Reopen,
            ),
            step(
                "withdraw_change_set",
                "Withdraw a change set",
                "Takes your set back from awaiting_review to open, so that you can change it.",
                Step::Withdraw,
            ),
            step(
                "discard_change_set",
                "Discard a change set",
                "Abandons your unpublished set for good.",
                Step::Discard,
            ),
            Tool::write(
                "remove_operation",
                "Remove an operation",
                "Takes one item's change out of an open set.",
                remove,
            ),
            Tool::read(
                "get_change_set",
                "Read a change set",
                "Gives a set's state, reviewers' decisions and a page of its operations.",
                get,
            ),
            Tool::read(
                "get_change_set_diff",
                "Read a change set's diff",
                "Shows what a reviewer sees: each item's changed fields, before and after, and in `affected` the other \
                 published pages that would read differently. next_cursor pages both.",
                diff,
            ),
            Tool::read(
                "get_change_set_checks",
                "Read a change set's checks",
                "Gives what the checks found, and any changes that a reviewer asked for. Waits up to 20 s while checks \
                 run. On an open set it runs them without submitting.",
                checks,
            ),
            Tool::read(
                "list_change_sets",
                "List change sets",
                "Lists sets, newest first.",
                list,
            ),
        ]
    }
}

#[derive(Deserialize, JsonSchema)]
struct Open {
    /// Why these changes are made, for the reviewer.
    rationale: String,
    /// Where the information came from: URLs, files, messages.
    sources: Option<Vec<String>>,
}

async fn open(context: Context, Open { rationale, sources }: Open) -> ToolResult {
    let (engine, actor) = context.site()?;
    let set = engine
        .open_change_set(actor, rationale, sources.unwrap_or_default())
        .await?;
    let next = "Write to it, passing its id as change_set_id, then call submit_change_set.";
    Ok(shapes::written(engine, actor, &set, json!({"next": next})))
}

#[derive(Deserialize, JsonSchema)]
struct SetId {
    /// The set's id.
    id: String,
}

async fn take_step(context: Context, id: String, step: Step) -> ToolResult {
    let (engine, actor) = context.site()?;
    let set = match step {
        Step::Submit => engine.submit(actor, &id).await?,
        Step::Reopen => engine.reopen(actor, &id).await?,
        Step::Withdraw => engine.withdraw(actor, &id).await?,
        _ => engine.discard(actor, &id).await?,
    };
    Ok(shapes::written(engine, actor, &set, json!({})))
}

#[derive(Deserialize, JsonSchema)]
struct Remove {
    /// The set's id.
    change_set_id: String,
    /// The operation's `item`.
    #[schemars(example = &"entries/product/belt", example = &"schema/product")]
    item: String,
}

async fn remove(
    context: Context,
    Remove {
        change_set_id,
        item,
    }: Remove,
) -> ToolResult {
    let item = item.parse()?;
    let (engine, actor) = context.site()?;
    let set = engine
        .remove_operation(actor, &change_set_id, &item)
        .await?;
    Ok(shapes::written(engine, actor, &set, json!({"item": item})))
}

#[derive(Deserialize, JsonSchema)]
struct SetPage {
    /// The set's id.
    id: String,
    #[serde(flatten)]
    paging: Paging,
}

async fn get(context: Context, SetPage { id, paging }: SetPage) -> ToolResult {
    let offset = paging.offset()?;
    let (engine, actor) = context.site()?;
    let review = engine.review(actor, &id).await?;
    let mut whole = shapes::change_set(engine, actor, &review.change_set);
    let page = paging.take_from(
        offset,
        PAGE_BYTES.saturating_sub(weight(&whole)),
        review.operations(offset).map(|each| json!(each)),
    );
    let mut reply = page.into_json("change_set", review.item_count());
    whole["operations"] = reply["change_set"].take();
    reply["change_set"] = whole;
    Ok(reply)
}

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

async fn diff(context: Context, SetPage { id, paging }: SetPage) -> ToolResult {
    let place: DiffPlace = paging.place()?.unwrap_or_default();
    let (engine, actor) = context.site()?;
    let review = engine.review(actor, &id).await?;
    let (affected_total, pages) = review.affected(place.affected).await?;
    let both_remain = place.items < review.item_count() && place.affected < affected_total;
    let bytes = if both_remain {
        PAGE_BYTES / 2
    } else {
        PAGE_BYTES
    };
    let whole = "get_entry or get_content_type gives whole values, and with change_set_id the proposed ones.";
    let items = paging.take_from(
        place.items,
        bytes,
        review
            .diffs(place.items)
            .map(|diff| shorten(json!(diff), bytes, whole)),
    );
    let pages = paging.take_from(
        place.affected,
        bytes,
        pages.map(|page| shorten(json!(page), bytes, whole)),
    );
    let next = cursor::encode(format!(
        "{} {}",
        place.items + items.items.len(),
        place.affected + pages.items.len()
    ));
    let (more_items, more_pages) = (items.next_cursor.is_some(), pages.next_cursor.is_some());
    let mut reply = items.into_json("items", review.item_count());
    reply["affected"] = pages.into_json("items", affected_total);
    reply["affected"]["next_cursor"] = json!(more_pages.then_some(&next));
    reply["next_cursor"] = json!((more_items || more_pages).then_some(&next));
    reply["digest"] = json!(review.change_set.digest);
    Ok(reply)
}

async fn checks(context: Context, SetPage { id, paging }: SetPage) -> ToolResult {
    let offset = paging.offset()?;
    let (engine, actor) = context.site()?;
    let Checked { change_set, report } = engine.checks(actor, &id).await?;
    let next = match change_set.state {
        State::Open if report.blocks() => {
            "Fix the findings whose severity is `block`, then call submit_change_set."
        }
        State::ChecksFailed => {
            "Call reopen_change_set, fix the findings whose severity is `block`, and submit again."
        }
        state => state.advice(),
    };
    let findings = paging.take_from(
        offset,
        PAGE_BYTES,
        report
            .findings
            .iter()
            .skip(offset)
            .map(|each| json!(each.clone().advised(Reader::Agent))),
    );
    let mut reply = json!({"state": change_set.state});
    shapes::extend(
        &mut reply,
        findings.into_json("findings", report.findings.len()),
    );
    shapes::extend(
        &mut reply,
        json!({"routing": report.routing, "risk": report.risk, "next": next}),
    );
    Ok(reply)
}

#[derive(Deserialize, JsonSchema)]
struct List {
    /// Only sets in this state.
    state: Option<State>,
    /// Only your own.
    mine: Option<bool>,
    #[serde(flatten)]
    paging: Paging,
}

async fn list(
    context: Context,
    List {
        state,
        mine,
        paging,
    }: List,
) -> ToolResult {
    let (states, limit) = (state.into_iter().collect(), paging.limit() as u32 + 1);
    let query = SetQuery {
        states,
        mine: mine.unwrap_or(false),
        before: paging.place()?,
        limit,
    };
    let (engine, actor) = context.site()?;
    let (sets, total) = engine.change_sets(actor, &query).await?;
    let items = sets
        .iter()
        .map(|set| (set.number, shapes::brief_change_set(engine, actor, set)));
    Ok(paging
        .take(PAGE_BYTES, items)
        .into_json("items", total as usize))
}
