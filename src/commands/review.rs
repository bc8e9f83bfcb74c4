//! `review`: reading and deciding sets.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::sync::Arc;

use clap::Subcommand;
use fluentcms_core::entry::Patch;
use fluentcms_core::fault::clip;
use fluentcms_core::finding::Finding;
use fluentcms_core::item::ItemId;
use fluentcms_core::state::State;
use fluentcms_engine::{
    Actor, ChangeSet, Earlier, Engine, EntryWrite, Expected, LaterChanges, Person, Role, SetQuery,
    Target, Thread,
};
use fluentcms_tools::builtin::shapes;
use fluentcms_tools::{Code, Fault, ToolError};
use serde_json::json;

use super::call::json_object;
use super::review_text::{self, Shown};
use super::{review_diff, review_threads};
use crate::app::Site;
use crate::cli::{Common, moment};
use crate::output::{BOLD, Outcome, Output, say};

/// An ID is a set's id, or its first four or more characters.
#[derive(Subcommand)]
pub enum Command {
    /// List the sets that are not decided yet, newest first
    List {
        /// List sets in every state
        #[arg(long)]
        all: bool,
        /// The most sets to list
        #[arg(long, default_value_t = 200, value_name = "N")]
        limit: u32,
    },
    /// Show a set's reasons, findings, diff and threads
    Show {
        id: String,
        /// Show only what differs from the set as it was at this submit
        #[arg(long, value_name = "ROUND")]
        since_round: Option<u32>,
    },
    /// Change an entry in a set, as your own edit; the set is checked again
    Edit {
        id: String,
        /// The entry's address, such as entries/product/belt
        item: String,
        /// New values as a JSON object, where null clears a field, or - to read them from standard
        /// input
        #[arg(value_name = "JSON")]
        values: String,
        /// The locale whose values these are [default: the base]
        #[arg(long, value_name = "CODE")]
        locale: Option<String>,
    },
    /// Approve a set's diff; on a terminal, show it first and ask
    Approve {
        id: String,
        /// Refuse unless the diff still has this digest, which `show` prints
        #[arg(long)]
        digest: Option<String>,
        /// Publish it too
        #[arg(long)]
        publish: bool,
        /// Do not show the diff and ask, even on a terminal
        #[arg(long)]
        yes: bool,
    },
    /// Make an approved set live
    Publish {
        id: String,
        /// Do it at this time, in UTC unless it has an offset; a server must be running then
        #[arg(long, value_name = "TIME", value_parser = moment)]
        at: Option<jiff::Timestamp>,
        /// Revert it at this time, on the approvals that it has; a set that is scheduled or running
        /// keeps its start
        #[arg(long, value_name = "TIME", value_parser = moment)]
        until: Option<jiff::Timestamp>,
    },
    /// Take back the times at which a set was to be published and ended
    Unschedule { id: String },
    /// Undo a published set, keeping later changes to other fields
    Revert {
        id: String,
        /// Why
        #[arg(long)]
        reason: String,
        /// Where a field has changed again since, keep the later value
        #[arg(long, conflicts_with = "overwrite")]
        keep_later: bool,
        /// Where a field has changed again since, restore the old value all the same
        #[arg(long)]
        overwrite: bool,
    },
    /// Turn a set down for good
    Reject {
        id: String,
        /// Why; its initiator reads this
        #[arg(long)]
        reason: String,
    },
    /// Send a set back to be fixed
    RequestChanges {
        id: String,
        /// What to change; its initiator reads this
        #[arg(long)]
        reason: String,
    },
    /// Give a draft of yours to someone else; you stay one of its authors
    HandOver { id: String, email: String },
    #[command(flatten)]
    Threads(review_threads::Command),
}

pub async fn run(site: &Site, common: &Common, command: Command) -> Outcome {
    let engine = &site.engine;
    let person = Arc::new(acting_person(engine, common, &command).await?);
    let actor = Actor::Person(person.clone());
    let set = match command {
        Command::List { all, limit } => return list(engine, &actor, all, limit).await,
        Command::Threads(command) => {
            return review_threads::run(engine, &person, command, &common.invocation()).await;
        }
        Command::Show { id, since_round } => {
            let id = engine.complete_set_id(&id).await?;
            if let Some(round) = since_round {
                return show_since(engine, &actor, &id, round).await;
            }
            return show(engine, &actor, &id, &common.invocation()).await;
        }
        Command::Edit {
            id,
            item,
            values,
            locale,
        } => {
            let id = engine.complete_set_id(&id).await?;
            let engine = engine.in_locale(locale.as_deref());
            edit(&engine, &actor, &id, &item, &values).await?
        }
        Command::Approve {
            id,
            mut digest,
            publish,
            yes,
        } => {
            let id = engine.complete_set_id(&id).await?;
            if digest.is_none() && !yes && !common.json && is_interactive() {
                digest = confirm_approval(engine, &actor, &id, publish).await?;
            }
            let set = engine.approve(&person, &id, digest.as_deref()).await?;
            // Whoever completes the approvals of a set that spans areas may not hold all of it.
            if publish && set.state == State::Approved && set.is_within_area_of(&person) {
                engine.publish(&person, &set.id).await?
            } else {
                set
            }
        }
        Command::Publish { id, at, until } => {
            let id = engine.complete_set_id(&id).await?;
            if let Some(until) = until {
                engine.publish_until(&person, &id, at, until).await?
            } else if at.is_some() {
                engine.schedule(&person, &id, at).await?
            } else {
                engine.publish(&person, &id).await?
            }
        }
        Command::Unschedule { id } => {
            let id = engine.complete_set_id(&id).await?;
            engine.schedule(&person, &id, None).await?
        }
        Command::Revert {
            id,
            reason,
            keep_later,
            overwrite,
        } => {
            let later = if keep_later {
                LaterChanges::Keep
            } else if overwrite {
                LaterChanges::Overwrite
            } else {
                LaterChanges::Refuse
            };
            let id = engine.complete_set_id(&id).await?;
            let undoing = engine.revert(&person, &id, &reason, later).await;
            let advice = "Choose --keep-later or --overwrite.";
            undoing
                .map_err(|error| ToolError::from(error).advising(Code::VersionConflict, advice))?
        }
        Command::Reject { id, reason } => {
            let id = engine.complete_set_id(&id).await?;
            engine.reject(&person, &id, &reason).await?
        }
        Command::RequestChanges { id, reason } => {
            let id = engine.complete_set_id(&id).await?;
            engine.request_changes(&person, &id, &reason, &[]).await?
        }
        Command::HandOver { id, email } => {
            let id = engine.complete_set_id(&id).await?;
            return hand_over(engine, &person, &id, &email).await;
        }
    };
    outcome(engine, &actor, &set, &common.invocation()).await
}

/// Where the set stands after a step, and what would stop its publish.
pub(super) async fn outcome(engine: &Engine, actor: &Actor, set: &ChangeSet, run: &str) -> Outcome {
    let mut text = review_text::outcome(set, &engine.people().await?, run);
    let mut warnings = engine.schedule_warnings(set).await?;
    if !warnings.is_empty() {
        text += &review_text::schedule_warnings(&warnings);
    } else if set.state.is_waiting() {
        warnings = engine.checks(actor, &set.id).await?.report.findings;
        warnings.retain(Finding::blocks);
        if !warnings.is_empty() {
            text = review_text::overtaken(set, run);
        }
    }
    let change_set = shapes::change_set(engine, actor, set);
    let json = json!({"change_set": change_set, "warnings": warnings});
    Ok(Output::new(json, text))
}

async fn hand_over(engine: &Engine, person: &Arc<Person>, id: &str, email: &str) -> Outcome {
    let set = engine.hand_over(person, id, email).await?;
    let text = review_text::handed_over(&set);
    let change_set = shapes::change_set(engine, &Actor::Person(person.clone()), &set);
    Ok(Output::new(json!({"change_set": change_set}), text))
}

/// Every person sees the same, so reading does not need to know which of them asks.
async fn acting_person(
    engine: &Engine,
    common: &Common,
    command: &Command,
) -> fluentcms_engine::Result<Person> {
    let only_reads = matches!(command, Command::List { .. } | Command::Show { .. });
    if !only_reads {
        return engine.person(common.person()).await;
    }
    let people = engine.people().await?;
    let anyone = people.iter().find(|person| person.is(Role::Author));
    let anyone = anyone.map(|person| person.email.as_str());
    engine.person(common.person().or(anyone)).await
}

/// A script has a pipe or a file on at least one side.
fn is_interactive() -> bool {
    std::io::stdin().is_terminal() && std::io::stdout().is_terminal()
}

/// Gives the digest of the diff that the person read and said yes to.
async fn confirm_approval(
    engine: &Engine,
    actor: &Actor,
    id: &str,
    publish: bool,
) -> Result<Option<String>, ToolError> {
    let shown = Shown::read(engine, actor, id).await?;
    // In any other state the engine refuses, or takes it for a repeat, and there is nothing to ask.
    if shown.set.state == State::AwaitingReview || (shown.set.state == State::Approved && publish) {
        say(&review_text::whole(&shown));
        let question = if publish {
            "Approve and publish this?"
        } else {
            "Approve this?"
        };
        if !says_yes(question) {
            return Err(Fault::of(Code::ApprovalDeclined, "Nothing was approved.").into());
        }
    }
    // With nothing shown, no digest may match, whatever the set has become since.
    let digest = shown.approvable_digest().unwrap_or_default();
    Ok(Some(digest.to_owned()))
}

fn says_yes(question: &str) -> bool {
    say(&format!("\n{BOLD}{question}{BOLD:#} [y/N]"));
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).ok();
    matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

async fn list(engine: &Engine, actor: &Actor, all: bool, limit: u32) -> Outcome {
    let states = if all {
        Vec::new()
    } else {
        State::UNDECIDED.to_vec()
    };
    let query = SetQuery {
        states,
        mine: false,
        before: None,
        limit,
    };
    let (sets, total) = engine.change_sets(actor, &query).await?;
    let mut in_conflict = HashSet::new();
    for set in &sets {
        if engine.is_in_conflict(actor, set).await? {
            in_conflict.insert(&set.id);
        }
    }
    let table = Output::list(&sets, ["ID", "STATE", "ITEMS", "BY", "WHY"], |set| {
        set_row(set, in_conflict.contains(&set.id))
    });
    let mut items = Vec::new();
    for set in &sets {
        let mut item = shapes::change_set(engine, actor, set);
        item["in_conflict"] = json!(in_conflict.contains(&set.id));
        items.push(item);
    }
    Ok(Output {
        json: json!({"items": items, "total": total}),
        ..table
    })
}

fn set_row(set: &ChangeSet, is_in_conflict: bool) -> [String; 5] {
    let mut state = set.state.name().to_owned();
    if set.sent_back().is_some() {
        state += ", changes requested";
    }
    if set.missed().is_some() {
        state += ", missed its time";
    }
    if is_in_conflict {
        state += ", in conflict";
    }
    [
        set.id.clone(),
        state,
        set.operation_count.to_string(),
        set.initiator.name.clone(),
        clip(&set.rationale, 60),
    ]
}

async fn show(engine: &Engine, actor: &Actor, id: &str, run: &str) -> Outcome {
    let shown = Shown::read(engine, actor, id).await?;
    let mut change_set = shapes::change_set(engine, actor, &shown.set);
    change_set["operations"] = json!(shown.operations);
    let sample: Option<Vec<&ItemId>> = shown.sample_size.map(|size| {
        let sampled = shown.diffs.iter().take(size);
        sampled.map(|item| &item.diff.item).collect()
    });
    let json = json!({
        "change_set": change_set,
        "diff": {
            "items": shown.diffs,
            "affected": {"total": shown.affected.len(), "items": shown.affected_json},
        },
        "findings": shown.report.findings,
        "routing": shown.report.routing,
        "risk": shown.report.risk,
        "sample": sample,
        "comments": shown.threads.iter().flat_map(Thread::comments).collect::<Vec<_>>(),
    });
    let ending = if shown.is_overtaken() {
        review_text::overtaken(&shown.set, run)
    } else {
        review_text::outcome(&shown.set, &engine.people().await?, run)
    };
    let text = format!("{}\n\n{ending}", review_text::whole(&shown));
    Ok(Output::new(json, text))
}

async fn show_since(engine: &Engine, actor: &Actor, id: &str, round: u32) -> Outcome {
    let items = engine.since(actor, id, Earlier::Round(round)).await?.items;
    let text = review_diff::since_lines(&items, round).join("\n");
    let json = json!({"diff": {"items": items}, "since_round": round});
    Ok(Output::new(json, text))
}

async fn edit(
    engine: &Engine,
    actor: &Actor,
    id: &str,
    item: &str,
    values: &str,
) -> Result<ChangeSet, ToolError> {
    let item: ItemId = item.parse()?;
    let Some(entry) = item.plain_entry() else {
        let message = "This edits entries. For anything else, use `fluentcms call` with its tool, \
                       such as revise_content_type.";
        return Err(Fault::of(Code::Usage, message).into());
    };
    // The entry must exist, or the write would create it.
    engine
        .site_view(actor, Some(id))
        .await?
        .entry(&entry.content_type, &entry.key)?;
    let patch = Patch {
        values: json_object(values)?,
        ..Patch::default()
    };
    let write = EntryWrite {
        key: entry.key.to_string(),
        expected: Expected::Anything,
        patch,
    };
    engine
        .write_entry(actor, &Target::set(id), &entry.content_type, write)
        .await?;
    Ok(engine.checks(actor, id).await?.change_set)
}
