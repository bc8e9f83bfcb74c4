//! The tools for a set's comments and its reasons.

use fluentcms_engine::{Comment, NewComment, Thread};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Paging;
use super::paging::PAGE_BYTES;
use super::set_names::{InSet, SetId};
use super::views::Written;
use crate::{Code, Context, Fault, Hints, Tool, ToolProvider, ToolResult};

pub struct Conversation;

impl ToolProvider for Conversation {
    fn tools(&self) -> Vec<Tool> {
        vec![
            Tool::write(
                "add_comment",
                "Comment",
                "Answers a reviewer, or starts a thread.",
                add,
            )
            .hinting(Hints::HARMLESS),
            Tool::read(
                "list_comments",
                "List comments",
                "Lists a set's comments, oldest first.",
                list,
            )
            .hinting(Hints::HARMLESS),
            Tool::write(
                "update_change_set",
                "Correct reasons",
                "Replaces an open set's rationale or sources.",
                update,
            )
            .hinting(Hints::HARMLESS),
        ]
    }
}

#[derive(Deserialize, JsonSchema)]
struct Add {
    #[serde(flatten)]
    set: InSet,
    /// Plain text.
    text: String,
    /// One of the set's items.
    item: Option<String>,
    /// A field of that item.
    path: Option<String>,
    /// The id of the comment to answer.
    reply_to: Option<String>,
}

#[derive(Serialize)]
struct Added {
    comment: Comment,
    /// The set that has it, if its item was moved out of the one named.
    #[serde(skip_serializing_if = "Option::is_none")]
    moved_to: Option<String>,
}

async fn add(context: Context, arguments: Add) -> ToolResult {
    let mut new = NewComment::new(&arguments.text);
    new.item = arguments.item.as_deref().map(str::parse).transpose()?;
    new.path = arguments.path;
    new.reply_to = arguments.reply_to;
    let (engine, actor) = context.site()?;
    let id = &arguments.set.read(&context).await?;
    let comment = engine.add_comment(actor, id, new).await?;
    let moved_to = engine.part_with_comment(id, &comment.id).await?;
    Ok(json!(Added { comment, moved_to }))
}

#[derive(Deserialize, JsonSchema)]
struct List {
    #[serde(flatten)]
    set: InSet,
    #[serde(flatten)]
    paging: Paging,
}

async fn list(context: Context, List { set, paging }: List) -> ToolResult {
    let after: i64 = paging.place()?.unwrap_or(i64::MIN);
    let (engine, actor) = context.site()?;
    let threads = engine.threads(actor, &set.read(&context).await?).await?;
    let mut comments: Vec<&Comment> = threads.iter().flat_map(Thread::comments).collect();
    comments.sort_by_key(|comment| comment.at);
    let placed = comments
        .iter()
        .map(|comment| (comment.at.as_microsecond(), comment));
    let items = placed
        .filter(|(at, _)| *at > after)
        .map(|(at, comment)| (at, json!(comment)));
    Ok(json!(
        paging.take(PAGE_BYTES, items).listing(comments.len())
    ))
}

#[derive(Deserialize, JsonSchema)]
struct Update {
    #[serde(flatten)]
    set: SetId,
    /// Why these changes are made.
    rationale: Option<String>,
    /// The whole new list.
    sources: Option<Vec<String>>,
}

async fn update(
    context: Context,
    Update {
        set,
        rationale,
        sources,
    }: Update,
) -> ToolResult {
    if rationale.is_none() && sources.is_none() {
        let message = "Give `rationale`, `sources` or both.";
        return Err(Fault::of(Code::ArgumentMissing, message)
            .at("rationale")
            .into());
    }
    let id = set.read(&context).await?;
    let (engine, actor) = context.site()?;
    let set = engine
        .correct_reasons(actor, &id, rationale.as_deref(), sources.as_deref())
        .await?;
    Ok(json!(Written::new(engine, actor, &set)))
}
