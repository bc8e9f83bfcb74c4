//! The tools that list and answer people's requests.

use fluentcms_engine::{Request, RequestQuery, RequestStatus};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::paging::{PAGE_BYTES, shorten};
use super::{Paging, set_names};
use crate::{Context, Hints, Tool, ToolProvider, ToolResult};

const SHORTENED: &str = "Taking the request gives all of it.";

pub struct Requests;

impl ToolProvider for Requests {
    fn tools(&self) -> Vec<Tool> {
        vec![
            Tool::read(
                "list_requests",
                "List requests",
                "Lists what people ask you.",
                list,
            )
            .hinting(Hints::HARMLESS),
            Tool::write(
                "answer_request",
                "Answer request",
                "Say taken first, then done or declined.",
                answer,
            )
            .hinting(Hints::HARMLESS),
        ]
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Open,
    Taken,
    Done,
    Declined,
    Cancelled,
}

impl From<Status> for RequestStatus {
    fn from(status: Status) -> Self {
        match status {
            Status::Open => Self::Open,
            Status::Taken => Self::Taken,
            Status::Done => Self::Done,
            Status::Declined => Self::Declined,
            Status::Cancelled => Self::Cancelled,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
struct List {
    /// Only these.
    status: Option<Status>,
    #[serde(flatten)]
    paging: Paging,
}

async fn list(context: Context, List { status, paging }: List) -> ToolResult {
    let window = paging.window()?;
    let mut query = RequestQuery::default();
    query.status = status.map(Into::into);
    let (engine, actor) = context.site()?;
    let (requests, total) = engine.requests(actor, &query, window.clone()).await?;
    let items = requests
        .iter()
        .map(|request| shorten(json!(request), PAGE_BYTES, SHORTENED));
    let page = paging.take_from(window.start, PAGE_BYTES, items);
    Ok(json!(page.listing(total)))
}

#[derive(Deserialize, JsonSchema)]
struct Answer {
    /// Its id.
    id: String,
    /// `open` gives it back.
    status: Status,
    /// For the asker.
    reply: Option<String>,
    /// Your set.
    change_set_id: Option<String>,
    /// Or session.
    session_id: Option<String>,
}

#[derive(Serialize)]
struct Answered {
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
    request: Request,
}

async fn answer(context: Context, arguments: Answer) -> ToolResult {
    let (engine, actor) = context.site()?;
    let set = set_names::find(&context, &arguments.change_set_id, &arguments.session_id).await?;
    let request = engine
        .answer_request(
            actor,
            &arguments.id,
            arguments.status.into(),
            arguments.reply.as_deref(),
            set.as_deref(),
        )
        .await?;
    let next = (request.status == RequestStatus::Taken).then(|| advice(&request));
    Ok(json!(Answered { next, request }))
}

fn advice(request: &Request) -> String {
    let work = match &request.draft {
        Some(id) => format!(
            "Read and write with change_set_id {id}, the asker's draft, and leave it to them to \
             submit."
        ),
        None => format!("Write with session_id {}, and submit that set.", request.id),
    };
    format!("It is yours. {work} Then call answer_request with done and a reply.")
}
