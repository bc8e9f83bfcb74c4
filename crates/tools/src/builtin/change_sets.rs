//! The tools that open, move and read sets.

mod diff;

use std::collections::BTreeMap;

use fluentcms_core::item::ItemId;
use fluentcms_core::rules::{Risk, Routing};
use fluentcms_core::state::{State, Step};
use fluentcms_engine::{Actor, ChangeSet, Checked, Engine, SetQuery};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::diff::diff;
use super::Paging;
use super::paging::{PAGE_BYTES, PageEnd, weight};
use super::set_names::{InSet, SetId};
use super::target::Declared;
use super::views::{Removed, SetView, Written, advised_finding, count_by_rule};
use crate::{Context, Hints, Tool, ToolError, ToolProvider, ToolResult};

const OVERTAKEN: &str = "The site has changed, and this set could not be published as it is. Call \
                         withdraw_change_set, fix what get_change_set_checks finds, and submit \
                         again.";

pub struct ChangeSets;

impl ToolProvider for ChangeSets {
    fn tools(&self) -> Vec<Tool> {
        vec![
            Tool::write(
                "open_change_set",
                "Open a set",
                "Opens a set, which a person reviews and publishes whole. A session_id needs none.",
                open,
            )
            .hinting(Hints::HARMLESS.but_not_idempotent()),
            Tool::write(
                "submit_change_set",
                "Submit a set",
                "Sends an open set to its checks, then to a person.",
                submit,
            )
            .hinting(Hints::HARMLESS.but_open_world()),
            step_tool(
                "reopen_change_set",
                "Reopen a set",
                "Reopens a set after failed checks or requested changes.",
                Step::Reopen,
            )
            .hinting(Hints::HARMLESS),
            step_tool(
                "withdraw_change_set",
                "Withdraw a set",
                "Takes your set back from review.",
                Step::Withdraw,
            )
            .hinting(Hints::HARMLESS),
            step_tool(
                "discard_change_set",
                "Discard a set",
                "Abandons your unpublished set for good.",
                Step::Discard,
            )
            .hinting(Hints::HARMLESS.but_destructive()),
            Tool::write(
                "remove_operation",
                "Remove an item",
                "Takes one item out of an open set.",
                remove,
            )
            .hinting(Hints::HARMLESS.but_destructive()),
            Tool::read(
                "get_change_set",
                "Read a set",
                "Gives a set's state, decisions and operations.",
                get,
            )
            .hinting(Hints::HARMLESS),
            Tool::read(
                "get_change_set_diff",
                "Read a diff",
                "Gives each item's changes, and the other pages `affected`. next_cursor pages both.",
                diff,
            )
            .hinting(Hints::HARMLESS),
            Tool::read(
                "get_change_set_checks",
                "Read checks",
                "Gives the findings and reviewers' requests, waiting up to 20 s for checks. On an \
                 open set it runs them without submitting.",
                checks,
            )
            .hinting(Hints::HARMLESS),
            Tool::read(
                "list_change_sets",
                "List sets",
                "Lists sets, newest first.",
                list,
            )
            .hinting(Hints::HARMLESS),
        ]
    }
}

fn step_tool(name: &str, title: &str, description: &str, step: Step) -> Tool {
    Tool::write(name, title, description, move |context, set: SetId| {
        take_step(context, set, step)
    })
}

#[derive(Deserialize, JsonSchema)]
struct Open {
    /// Why, for the reviewer.
    rationale: String,
    /// URLs, files, messages.
    sources: Option<Vec<String>>,
    #[serde(flatten)]
    declared: Declared,
}

async fn open(
    context: Context,
    Open {
        rationale,
        sources,
        declared,
    }: Open,
) -> ToolResult {
    let context = declared.read(context)?;
    let (engine, actor) = context.site()?;
    let set = engine
        .open_change_set(actor, rationale, sources.unwrap_or_default())
        .await?;
    let next = "Write to it, passing its id as change_set_id, then call submit_change_set.";
    Ok(json!(Written::new(engine, actor, &set).advising(next)))
}

#[derive(Deserialize, JsonSchema)]
struct Submit {
    #[serde(flatten)]
    set: SetId,
    /// Also give what get_change_set_checks would.
    wait: Option<bool>,
}

#[derive(Serialize)]
struct Submitted {
    change_set: Value,
    /// Every write has this key.
    warnings: [(); 0],
    #[serde(flatten)]
    checks: Checks,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    by_rule: BTreeMap<String, usize>,
}

async fn submit(context: Context, arguments: Submit) -> ToolResult {
    let id = arguments.set.read(&context).await?;
    let (engine, actor) = context.site()?;
    let set = engine.submit(actor, &id).await?;
    if arguments.wait != Some(true) {
        return Ok(json!(Written::new(engine, actor, &set)));
    }
    let checked = engine.checks(actor, &id).await?;
    // Warnings ask nothing of the caller, so a few of them do, with their counts.
    let limit = if checked.report.blocks() { 15 } else { 4 };
    let paging = Paging::default().or_limit(limit);
    Ok(json!(Submitted {
        by_rule: count_by_rule(&checked.report.findings),
        change_set: SetView::new(engine, actor, &checked.change_set).brief(),
        warnings: [],
        checks: Checks::new(&context, checked, &paging).await?,
    }))
}

async fn take_step(context: Context, named: SetId, step: Step) -> ToolResult {
    let id = named.read(&context).await?;
    let (engine, actor) = context.site()?;
    let set = match step {
        Step::Reopen => engine.reopen(actor, &id).await?,
        Step::Withdraw => engine.withdraw(actor, &id).await?,
        _ => engine.discard(actor, &id).await?,
    };
    let mut written = Written::new(engine, actor, &set);
    if matches!(step, Step::Reopen | Step::Withdraw) {
        if named.is_by_session() {
            engine.resume_session(actor, &id).await?;
        }
        written = written.advising(&advice(set.state.advice(), engine, actor, &set).await?);
    }
    Ok(json!(written))
}

/// Adds what a set waits for: answers in its threads, or the other side of a split.
async fn advice(
    next: &str,
    engine: &Engine,
    actor: &Actor,
    set: &ChangeSet,
) -> fluentcms_engine::Result<String> {
    let mut advice = next.to_owned();
    if set.initiator.id != actor.id() || !set.state.is_undecided() {
        return Ok(advice);
    }
    let needed = engine.parts_maybe_needed_by(set).await?;
    if !needed.is_empty() {
        advice += &format!(
            " A reviewer has split the work, and these sets of it are not live yet: {}. If a check \
             fails for want of a type, a field or an entry there, wait for that set, and write \
             nothing to the entry meanwhile: that would drop such a field's value.",
            needed.join(", ")
        );
    }
    let mut threads = engine.threads(actor, &set.id).await?;
    threads.retain(|thread| thread.awaits_answer_from(actor.id()));
    if !threads.is_empty() {
        advice += &format!(
            " Unanswered threads: {}. Read them with list_comments, and answer with add_comment.",
            threads.len()
        );
    }
    Ok(advice)
}

#[derive(Deserialize, JsonSchema)]
struct Remove {
    #[serde(flatten)]
    set: InSet,
    /// The operation's `item`.
    #[schemars(example = &"entries/product/belt", example = &"schema/product")]
    item: String,
}

async fn remove(context: Context, arguments: Remove) -> ToolResult {
    let item: ItemId = arguments.item.parse()?;
    let (engine, actor) = context.site()?;
    let set = engine
        .remove_operation(actor, &arguments.set.read(&context).await?, &item)
        .await?;
    Ok(json!(Removed {
        written: Written::new(engine, actor, &set),
        item: item.to_string(),
    }))
}

#[derive(Deserialize, JsonSchema)]
struct SetPage {
    #[serde(flatten)]
    set: SetId,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
struct SetRead {
    change_set: SetWithOperations,
    #[serde(flatten)]
    end: PageEnd,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<&'static str>,
}

#[derive(Serialize)]
struct SetWithOperations {
    #[serde(flatten)]
    set: SetView,
    operations: Vec<Value>,
}

async fn get(context: Context, SetPage { set, paging }: SetPage) -> ToolResult {
    let id = set.read(&context).await?;
    let offset = paging.offset()?;
    let (engine, actor) = context.site()?;
    let review = engine.review(actor, &id).await?;
    let set = SetView::new(engine, actor, &review.change_set);
    let bytes = PAGE_BYTES.saturating_sub(weight(&json!(set)));
    let operations = review.operations(offset).map(|operation| json!(operation));
    let page = paging.take_from(offset, bytes, operations);
    let listing = page.listing(review.item_count());
    let is_in_conflict = engine.is_in_conflict(actor, &review.change_set).await?;
    Ok(json!(SetRead {
        change_set: SetWithOperations {
            set,
            operations: listing.items,
        },
        end: listing.end,
        next: is_in_conflict.then_some(OVERTAKEN),
    }))
}

#[derive(Serialize)]
struct Checks {
    state: State,
    findings: Vec<Value>,
    #[serde(flatten)]
    end: PageEnd,
    routing: Option<Routing>,
    risk: Option<Risk>,
    next: String,
}

async fn checks(context: Context, SetPage { set, paging }: SetPage) -> ToolResult {
    let id = set.read(&context).await?;
    let (engine, actor) = context.site()?;
    let checked = engine.checks(actor, &id).await?;
    Ok(json!(Checks::new(&context, checked, &paging).await?))
}

impl Checks {
    async fn new(context: &Context, checked: Checked, paging: &Paging) -> Result<Self, ToolError> {
        let offset = paging.offset()?;
        let (engine, actor) = context.site()?;
        let Checked { change_set, report } = checked;
        let next = match change_set.state {
            State::Open if report.blocks() => {
                "Fix the findings whose severity is `block`, then call submit_change_set."
            }
            State::ChecksFailed => {
                "Call reopen_change_set, fix the findings whose severity is `block`, and submit \
                 again."
            }
            State::AwaitingReview | State::Approved if report.blocks() => OVERTAKEN,
            state => state.advice(),
        };
        let next = advice(next, engine, actor, &change_set).await?;
        let findings = report.findings.iter().skip(offset).map(advised_finding);
        let page = paging.take_from(offset, PAGE_BYTES, findings);
        let listing = page.listing(report.findings.len());
        Ok(Self {
            state: change_set.state,
            findings: listing.items,
            end: listing.end,
            routing: report.routing,
            risk: report.risk,
            next,
        })
    }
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

async fn list(context: Context, arguments: List) -> ToolResult {
    let paging = arguments.paging;
    let query = SetQuery {
        states: arguments.state.into_iter().collect(),
        mine: arguments.mine.unwrap_or(false),
        before: paging.place()?,
        limit: paging.limit() as u32 + 1,
    };
    let (engine, actor) = context.site()?;
    let (sets, total) = engine.change_sets(actor, &query).await?;
    let items = sets
        .iter()
        .map(|set| (set.number, SetView::new(engine, actor, set).brief()));
    let page = paging.take(PAGE_BYTES, items);
    Ok(json!(page.listing(total as usize)))
}
