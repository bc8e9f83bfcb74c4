//! The commands by which a person takes part in a set's threads, and takes part of a set.

use clap::Subcommand;
use fluentcms_core::item::ItemId;
use fluentcms_engine::{Actor, Comment, Engine, NewComment, Person, Thread};
use fluentcms_tools::Fault;
use fluentcms_tools::builtin::shapes;
use serde_json::json;

use super::review::outcome;
use super::review_text::heading;
use crate::output::{DIM, Outcome, Output, harmless, time};

#[derive(Subcommand)]
pub enum Command {
    /// Start a thread on a set, an item or a field, or reply in one
    Comment {
        id: String,
        text: String,
        /// The address of one of the set's items, such as entries/product/belt
        #[arg(long)]
        item: Option<String>,
        /// A field of that item
        #[arg(long)]
        path: Option<String>,
        /// The id of the comment to answer, which `show` prints
        #[arg(long, value_name = "COMMENT")]
        reply_to: Option<String>,
    },
    /// Mark a comment's thread as resolved
    Resolve {
        id: String,
        comment: String,
        /// Open it again
        #[arg(long)]
        undo: bool,
    },
    /// Take items out of a set; it is checked again
    LeaveOut {
        id: String,
        #[arg(required = true, value_name = "ITEM")]
        items: Vec<String>,
    },
    /// Move items to a new set, which is sent back; the rest is checked again
    Split {
        id: String,
        #[arg(required = true, value_name = "ITEM")]
        items: Vec<String>,
        /// What to change in them; the set's initiator reads this
        #[arg(long)]
        reason: String,
    },
}

pub async fn run(engine: &Engine, person: &Person, command: Command, run: &str) -> Outcome {
    let actor = Actor::Person(person.clone().into());
    match command {
        Command::Comment {
            id,
            text,
            item,
            path,
            reply_to,
        } => {
            let id = engine.complete_set_id(&id).await?;
            let mut new = NewComment::new(&text);
            new.item = item.as_deref().map(str::parse).transpose()?;
            new.path = path;
            new.reply_to = reply_to;
            let comment = engine.add_comment(&actor, &id, new).await?;
            let Some(part) = engine.part_with_comment(&id, &comment.id).await? else {
                let text = format!("Comment {} is on the set.", comment.id);
                return Ok(Output::new(json!({"comment": comment}), text));
            };
            let text = format!("Comment {} is on set {part}, with its item.", comment.id);
            Ok(Output::new(
                json!({"comment": comment, "moved_to": part}),
                text,
            ))
        }
        Command::Resolve { id, comment, undo } => {
            let id = engine.complete_set_id(&id).await?;
            let first = engine.resolve_thread(person, &id, &comment, !undo).await?;
            let state = if undo { "open" } else { "resolved" };
            let text = format!("The thread is {state}.");
            Ok(Output::new(json!({"comment": first}), text))
        }
        Command::LeaveOut { id, items } => {
            let id = engine.complete_set_id(&id).await?;
            engine.leave_out(&actor, &id, &parsed(&items)?).await?;
            let set = engine.checks(&actor, &id).await?.change_set;
            outcome(engine, &actor, &set, run).await
        }
        Command::Split { id, items, reason } => {
            let id = engine.complete_set_id(&id).await?;
            let split = engine.split(person, &id, &parsed(&items)?, &reason).await?;
            let rest = engine.checks(&actor, &id).await?.change_set;
            let mut output = outcome(engine, &actor, &rest, run).await?;
            let part = shapes::change_set(engine, &actor, &split.part);
            shapes::extend(&mut output.json, json!({"part": part}));
            let owner = harmless(&split.part.initiator.name);
            let moved = format!(
                "Set {} has those items, and is back with {owner}.",
                split.part.id
            );
            output.text = format!("{moved}\n{}", output.text);
            Ok(output)
        }
    }
}

fn parsed(items: &[String]) -> Result<Vec<ItemId>, Fault> {
    items.iter().map(|item| item.parse()).collect()
}

pub fn thread_lines(threads: &[Thread]) -> Vec<String> {
    let mut lines = Vec::new();
    for thread in threads {
        let Comment { item, path, .. } = &thread.first;
        let mut title = match item {
            Some(item) => format!("Thread on {item}"),
            None => "Thread on the set".to_owned(),
        };
        if let Some(path) = path {
            title += &format!(", {path}");
        }
        if let Some((by, _)) = &thread.resolution {
            title += &format!(" (resolved by {})", by.name);
        }
        lines.push(heading(&harmless(&title)));
        for Comment {
            id, by, at, text, ..
        } in thread.comments()
        {
            let name = harmless(&by.name);
            lines.push(format!("  {name} {DIM}{} {id}{DIM:#}", time(*at)));
            lines.extend(text.lines().map(|line| format!("    | {}", harmless(line))));
        }
    }
    lines
}
