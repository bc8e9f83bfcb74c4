//! What the forms of a set's threads do.

use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Comment, NewComment, Result};

use super::back_to;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::visit::{Visit, go};

/// The script names the comments that a form carries, and keeps each until a page names it as
/// posted.
const SENDING: &str = "sending";
pub const POSTED: &str = "posted";

async fn post(visit: &Visit, about: &Fields, text: &str) -> Result<Comment> {
    if text.trim().is_empty() {
        return Err(Fault::of(Code::ArgumentMissing, "Write the comment first.").into());
    }
    let mut new = NewComment::new(text);
    new.item = about.get("item").map(str::parse).transpose()?;
    new.path = about.get("path").map(str::to_owned);
    new.reply_to = about.get("reply_to").map(str::to_owned);
    new.path_may_be_outdated = true;
    let id = visit.segments.get("id");
    visit.engine.add_comment(&visit.actor, id, new).await
}

pub async fn comment(visit: &Visit, fields: &Fields) -> PageResult {
    let comment = post(visit, fields, fields.raw("text")).await?;
    let thread = comment.reply_to.unwrap_or(comment.id);
    back_to_thread(visit, fields, &thread, "commented").await
}

/// If the set has changed meanwhile, this leads to the top of its page instead, which says so.
/// Otherwise what is read next would pass for what was read before.
async fn back_to_thread(visit: &Visit, fields: &Fields, thread_id: &str, done: &str) -> PageResult {
    let id = visit.segments.get("id");
    let set = visit.engine.change_set(&visit.actor, id).await?;
    let posted = (POSTED, fields.raw(SENDING));
    if fields.get("seen").is_some_and(|seen| seen != set.moment()) {
        let part = visit.engine.part_with_comment(id, thread_id).await?;
        let moved = ("thread", part.map_or("", |_| thread_id));
        let done = match done {
            "commented" => "commented-on-changed",
            _ => "set-changed",
        };
        return Ok(go(&back_to(
            visit,
            &[("done", done), ("page", ""), moved, posted],
        )));
    }
    Ok(go(&back_to(
        visit,
        &[("done", done), ("thread", thread_id), posted],
    )))
}

/// Posts the comments that were typed and not yet sent, whatever becomes of the form that brought
/// them.
pub async fn post_unsent(visit: &Visit, fields: &mut Fields) -> Result<()> {
    for (about, text) in fields.under("unsent ") {
        post(visit, &Fields::parse(about.as_bytes()), text).await?;
    }
    for (item, text) in fields.under("comment ") {
        let mut about = Fields::default();
        about.insert("item", item);
        post(visit, &about, text).await?;
    }
    let sending = fields.raw(SENDING).to_owned();
    fields.insert(POSTED, &sending);
    Ok(())
}

/// `seen` is the thread's id, and how many replies its page showed.
pub async fn resolve(visit: &Visit, fields: &Fields, seen: &str) -> PageResult {
    let Visit { engine, actor, .. } = visit;
    let id = visit.segments.get("id");
    let (thread_id, replies) = seen.split_once(' ').unwrap_or((seen, ""));
    let threads = engine.threads(actor, id).await?;
    let Some(thread) = threads.iter().find(|thread| thread.first.id == thread_id) else {
        let url = back_to(visit, &[("done", "thread-moved"), ("thread", thread_id)]);
        return Ok(go(&url));
    };
    if replies
        .parse()
        .is_ok_and(|seen: usize| thread.replies.len() > seen)
    {
        let url = back_to(visit, &[("done", "thread-grew")]);
        return Ok(go(&url));
    }
    engine
        .resolve_thread(&visit.person, id, thread_id, true)
        .await?;
    back_to_thread(visit, fields, thread_id, "").await
}

pub async fn unresolve(visit: &Visit, fields: &Fields, thread_id: &str) -> PageResult {
    let Visit { engine, person, .. } = visit;
    let id = visit.segments.get("id");
    engine.resolve_thread(person, id, thread_id, false).await?;
    back_to_thread(visit, fields, thread_id, "").await
}
