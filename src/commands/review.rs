use std::sync::Arc;

use clap::Subcommand;
use fluentcms_core::entry::Patch;
use fluentcms_core::fault::clip;
use fluentcms_core::item::ItemId;
use fluentcms_core::state::State;
use fluentcms_engine::{
    Actor, ChangeSet, Engine, EntryWrite, Expected, LaterChanges, Role, SetQuery, Target,
};
use fluentcms_tools::builtin::shapes;
use fluentcms_tools::{Code, Fault, ToolError};
use serde_json::{Value, json};

use super::call::json_object;
use super::review_text;
use crate::app::Site;
use crate::cli::Common;
use crate::cli::moment;
use crate::output::{Outcome, Output};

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
    /// Show a set's reasons, findings and diff
    Show { id: String },
    /// Change an entry in a set, as your own edit; the set is checked again
    Edit {
        id: String,
        /// The entry's address, such as entries/product/belt
        item: String,
        /// New values as a JSON object, where null clears a field, or - to read them from standard input
        #[arg(value_name = "JSON")]
        values: String,
    },
    /// Approve a set's diff
    Approve {
        id: String,
        /// Refuse unless the diff still has this digest, which `show` prints
        #[arg(long)]
        digest: Option<String>,
        /// Publish it too
        #[arg(long)]
        publish: bool,
    },
    /// Make an approved set live
    Publish {
        id: String,
        /// Do it at this time, in UTC unless it has an offset; a server must be running then
        #[arg(long, value_name = "TIME", value_parser = moment)]
        at: Option<jiff::Timestamp>,
    },
    /// Take back the time at which a set was to be published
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
}

pub async fn run(site: &Site, common: &Common, command: Command) -> Outcome {
    let engine = &site.engine;
    // Every person sees the same, so reading does not need to know which of them asks.
    let only_reads = matches!(command, Command::List { .. } | Command::Show { .. });
    let anyone = if only_reads {
        engine
            .people()
            .await?
            .into_iter()
            .find(|person| person.is(Role::Author))
            .map(|person| person.email)
    } else {
        None
    };
    let person = Arc::new(engine.person(common.person().or(anyone.as_deref())).await?);
    let actor = Actor::Person(person.clone());
    let whole = async |id: &str| engine.complete_set_id(id).await;
    let set = match command {
        Command::List { all, limit } => return list(engine, &actor, all, limit).await,
        Command::Show { id } => {
            return show(engine, &actor, &whole(&id).await?, &common.invocation()).await;
        }
        Command::Edit { id, item, values } => {
            edit(engine, &actor, &whole(&id).await?, &item, &values).await?
        }
        Command::Approve {
            id,
            digest,
            publish,
        } => {
            let set = engine
                .approve(&person, &whole(&id).await?, digest.as_deref())
                .await?;
            if publish && set.state == State::Approved {
                engine.publish(&person, &set.id).await?
            } else {
                set
            }
        }
        Command::Publish { id, at: None } => engine.publish(&person, &whole(&id).await?).await?,
        Command::Publish { id, at } => engine.schedule(&person, &whole(&id).await?, at).await?,
        Command::Unschedule { id } => engine.schedule(&person, &whole(&id).await?, None).await?,
        Command::Revert {
            id,
            reason,
            keep_later,
            overwrite,
        } => {
            let later = match (keep_later, overwrite) {
                (true, _) => LaterChanges::Keep,
                (_, true) => LaterChanges::Overwrite,
                _ => LaterChanges::Refuse,
            };
            let undoing = engine
                .revert(&person, &whole(&id).await?, &reason, later)
                .await;
            undoing.map_err(|error| {
                ToolError::from(error)
                    .advising(Code::VersionConflict, "Choose --keep-later or --overwrite.")
            })?
        }
        Command::Reject { id, reason } => {
            engine.reject(&person, &whole(&id).await?, &reason).await?
        }
        Command::RequestChanges { id, reason } => {
            engine
                .request_changes(&person, &whole(&id).await?, &reason, &[])
                .await?
        }
    };
    Ok(Output::new(
        json!({"change_set": shapes::change_set(engine, &actor, &set)}),
        review_text::outcome(&set, &common.invocation()),
    ))
}

async fn list(engine: &Engine, actor: &Actor, all: bool, limit: u32) -> Outcome {
    let states = if all {
        Vec::new()
    } else {
        State::UNDECIDED.to_vec()
    };
    let (sets, total) = engine
        .change_sets(
            actor,
            &SetQuery {
                states,
                mine: false,
                before: None,
                limit,
            },
        )
        .await?;
    let table = Output::list(&sets, ["ID", "STATE", "ITEMS", "BY", "WHY"], |set| {
        let (state, items) = (set.state.name().to_owned(), set.operation_count.to_string());
        [
            set.id.clone(),
            state,
            items,
            set.initiator.name.clone(),
            clip(&set.rationale, 60),
        ]
    });
    let items: Value = sets
        .iter()
        .map(|set| shapes::change_set(engine, actor, set))
        .collect();
    Ok(Output {
        json: json!({"items": items, "total": total}),
        ..table
    })
}

async fn show(engine: &Engine, actor: &Actor, id: &str, run: &str) -> Outcome {
    let report = engine.checks(actor, id).await?.report;
    let review = engine.review(actor, id).await?;
    let (set, mut diffs): (_, Vec<_>) = (&review.change_set, review.diffs(0).collect());
    diffs.sort_by_key(|diff| {
        review
            .sample
            .as_ref()
            .is_some_and(|sample| !sample.contains(&diff.item))
    });
    let sample: Option<Vec<_>> = review.sample.as_ref().map(|sample| {
        diffs
            .iter()
            .take(sample.len())
            .map(|diff| &diff.item)
            .collect()
    });
    let mut whole = shapes::change_set(engine, actor, set);
    whole["operations"] = json!(review.operations(0).collect::<Vec<_>>());
    let affected: Vec<_> = review.affected(0).await?.1.collect();
    let json = json!({"change_set": whole, "diff": {"items": diffs, "affected": {"total": affected.len(), "items": affected}}, "findings": report.findings, "routing": report.routing, "risk": report.risk, "sample": sample});
    let text = review_text::whole(
        set,
        &report,
        &diffs,
        sample.as_ref().map(Vec::len),
        &affected,
    );
    Ok(Output::new(
        json,
        format!("{text}\n\n{}", review_text::outcome(set, run)),
    ))
}

async fn edit(
    engine: &Engine,
    actor: &Actor,
    id: &str,
    item: &str,
    values: &str,
) -> Result<ChangeSet, ToolError> {
    let ItemId::Entry(entry) = item.parse()? else {
        return Err(Fault::of(
            Code::Usage,
            "This edits entries. For a type, use `fluentcms call revise_content_type`.",
        )
        .into());
    };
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
