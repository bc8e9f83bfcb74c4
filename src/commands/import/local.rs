//! An import straight into the database.

use fluentcms_engine::{Actor, Engine, Error, Imported, Mode, Progress, Skipping, Target};
use fluentcms_tools::builtin::{ImportReport, shapes};
use fluentcms_tools::{Reader, ToolError};

use super::Task;
use super::report::{Report, Submission};
use crate::app::Site;
use crate::cli::Common;
use crate::commands::bar::Bar;
use crate::commands::call::caller;

pub async fn import(site: &Site, common: &Common, task: Task) -> Result<Report, ToolError> {
    let engine = &site.engine;
    let actor = caller(site, common).await?;
    engine.admit_call(&actor).await?;
    let dry_run = task.dry_run;
    let progress = Progress::default();
    let bar = Bar::of_rows(progress.clone());
    let imported = store(engine, &actor, task, &progress)
        .await
        .map_err(|error| ToolError::from(error).advised(reader(&actor)))?;
    let mut submission = Submission::default();
    if let Some(set) = &imported.result.change_set {
        bar.checking();
        submission = submit(engine, &actor, &set.id).await?;
    }
    Ok(Report {
        submission,
        import: ImportReport::new(&imported.result.summary, usize::MAX)
            .skipping(&imported.skipped_keys, usize::MAX)
            .remarking(&imported.remarks, usize::MAX),
        dry_run,
    })
}

async fn store(
    engine: &Engine,
    actor: &Actor,
    task: Task,
    progress: &Progress,
) -> Result<Skipping<Imported>, Error> {
    let target = Target::New {
        rationale: task.rationale,
        sources: Vec::new(),
    };
    let mode = if task.dry_run {
        Mode::DryRun
    } else {
        Mode::Store
    };
    let imported = engine
        .run_order(actor, &target, &task.order, task.bytes, progress, mode)
        .await;
    if let Err(Error::Refused(faults)) = &imported {
        engine.note_refusal(actor, "import", faults).await;
    }
    imported
}

pub async fn submit(engine: &Engine, actor: &Actor, id: &str) -> Result<Submission, Error> {
    engine.submit(actor, id).await?;
    checked(engine, actor, id).await
}

/// A submitted set, once the checks that this process began are over.
pub async fn checked(engine: &Engine, actor: &Actor, id: &str) -> Result<Submission, Error> {
    engine.finish_own_jobs().await?;
    let checked = engine.checks(actor, id).await?;
    let findings = checked.report.findings.into_iter();
    Ok(Submission {
        change_set: Some(shapes::change_set(engine, actor, &checked.change_set)),
        finding_count: findings.len(),
        findings: findings
            .map(|finding| finding.advised(reader(actor)))
            .collect(),
    })
}

/// An agent is told the same here as through a server.
pub fn reader(actor: &Actor) -> Reader {
    match actor {
        Actor::Agent(_) => Reader::Agent,
        Actor::Person(_) => Reader::Shell,
    }
}
