//! Proposes a plan as one set, whole or not at all.

use fluentcms_core::finding::Finding;
use fluentcms_core::scope::Power;
use fluentcms_core::state::State;
use fluentcms_tools::{Code, Fault, ToolError};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::earlier::{self, Pushed};
use super::folder::Folder;
use super::item::Kind;
use super::link::Link;
use super::live::Live;
use super::reading::Parser;
use super::report::Report;
use super::writes::{self, Write};
use super::{PushOptions, plan};
use crate::commands::import::Submission;
use crate::output::Outcome;

const USUAL_RATIONALE: &str = "Push the schema from its files";
const EXAMPLE_ADVICE: &str =
    "If it relies on another site's entries, give it their values in its `entries`.";

#[derive(Deserialize)]
struct SetReply {
    change_set: Map<String, Value>,
}

#[derive(Deserialize)]
struct Written {
    change_set: WrittenSet,
}

#[derive(Deserialize)]
struct WrittenSet {
    id: String,
    operation_count: usize,
}

#[derive(Deserialize)]
struct Checks {
    state: State,
    findings: Vec<Finding>,
    total: usize,
}

#[derive(Deserialize)]
struct Rehearsal {
    warnings: Vec<Finding>,
}

struct Push<'a> {
    link: &'a Link<'a>,
    folder: &'a Folder,
    options: &'a PushOptions,
    writes: Vec<Write>,
    session: String,
}

pub async fn run(link: &Link<'_>, parser: &Parser, options: &PushOptions) -> Outcome {
    let folder = read_folder(options)?;
    let live = Live::read(link).await?;
    let plan = plan::make(parser, &folder, &live, options)?;
    let writes = writes::of(&plan, &live);
    let push = Push {
        link,
        folder: &folder,
        options,
        session: earlier::session_of(&writes),
        writes,
    };
    let mut report = Report::new(plan, options.dry_run);
    report.plan.notes.extend(push.limits_of_key(&live));
    push.propose(&live, &mut report).await?;
    Ok(report.into_output())
}

fn read_folder(options: &PushOptions) -> Result<Folder, ToolError> {
    let folder = Folder::read(&options.dir)?;
    if !folder.unusable.is_empty() {
        return Err(Vec::from_iter(folder.unusable.into_values()).into());
    }
    // With --delete, a mistyped folder would otherwise propose to delete the whole site.
    if folder.bodies.is_empty() {
        let message = format!(
            "{} has no settings.json, and no JSON file in types, components or rules. `fluentcms \
             schema pull` writes them.",
            options.dir.display()
        );
        return Err(Fault::of(Code::FileUnreadable, message).into());
    }
    Ok(folder)
}

impl Push<'_> {
    async fn propose(&self, live: &Live, report: &mut Report) -> Result<(), ToolError> {
        // In this order, so that a set which a push beside this one opens meanwhile is known as one.
        let held = earlier::held_types(self.link, &self.writes).await?;
        let pushes = earlier::pushes(self.link).await?;
        if self.writes.is_empty() {
            for set in &pushes {
                let note = format!("Set {}, of an earlier push, is still undecided.", set.id);
                report.plan.notes.push(note);
            }
            return Ok(());
        }
        if let Some(submission) = self.standing_twin(&pushes).await? {
            report.repeat(submission);
            return Ok(());
        }
        // What a person has approved is theirs to publish or reject.
        let is_yielding = |set: &&Pushed| set.state != State::Approved;
        let yielding: Vec<&Pushed> = pushes.iter().filter(is_yielding).collect();
        if let Err(faults) = earlier::refuse_held(&held, &yielding) {
            if !self.options.dry_run {
                return Err(faults.into());
            }
            let notes = faults.into_iter().map(|fault| fault.message);
            report.plan.notes.extend(notes);
            return Ok(());
        }
        for set in yielding.iter().filter(|set| !set.is_unfinished()) {
            if earlier::holds_entries(self.link, &set.id).await? {
                let message = format!(
                    "Set {}, of an earlier push, also changes entries, and a push would lose that \
                     work. Push again when that set is published, rejected or discarded.",
                    set.id
                );
                return Err(Fault::of(Code::VersionConflict, message).into());
            }
        }
        for set in yielding {
            // Repeating a write is harmless, so the same push can go on in it.
            if set.is_of(&self.session) && set.is_unfinished() {
                continue;
            }
            if !self.options.dry_run {
                self.discard(&set.id).await?;
            }
            report.replaced.push(set.id.clone());
        }
        if self.options.dry_run {
            report.submission.findings = self.rehearse(live).await;
            report.submission.finding_count = report.submission.findings.len();
            return Ok(());
        }
        match self.write_and_submit().await {
            Ok(Some(id)) => report.submission = self.submission(&id).await?,
            Ok(None) => report.plan.changes.clear(),
            Err(error) => {
                let submission = self.recover(error, &report.replaced).await?;
                report.repeat(submission);
            }
        }
        Ok(())
    }

    fn limits_of_key(&self, live: &Live) -> Vec<String> {
        let mut notes = Vec::new();
        if live.scope.hides_content() {
            notes.push("Types or fields are hidden from this key, and those were not compared.");
        }
        let is_denied = live.scope.allows(Power::Schema).is_err();
        if self.options.dry_run && is_denied && !self.writes.is_empty() {
            notes.push("This key may not change the schema, so its push would be refused.");
        }
        notes.into_iter().map(str::to_owned).collect()
    }

    /// The set that proposes just this already. One that only its checks hold up does not count,
    /// since the site may have been mended.
    async fn standing_twin(&self, pushes: &[Pushed]) -> Result<Option<Submission>, ToolError> {
        let mut twins = pushes.iter().filter(|set| set.is_of(&self.session));
        let Some(twin) = twins.find(|set| !set.is_unfinished()) else {
            return Ok(None);
        };
        let submission = self.submission(&twin.id).await?;
        let findings = &submission.findings;
        let is_with_a_person = matches!(twin.state, State::Open | State::Approved)
            || findings.iter().any(|it| it.is(Code::ChangesRequested));
        let stands = is_with_a_person || !findings.iter().any(Finding::blocks);
        Ok(stands.then_some(submission))
    }

    /// Gives the set's id, unless the site found nothing in the writes to change.
    async fn write_and_submit(&self) -> Result<Option<String>, ToolError> {
        let mut set: Option<WrittenSet> = None;
        for write in &self.writes {
            let mut arguments = write.arguments.clone();
            if let Some(set) = &set {
                arguments["change_set_id"] = json!(set.id);
            } else {
                let rationale = self.options.rationale.as_deref();
                arguments["session_id"] = json!(self.session);
                arguments["rationale"] = json!(rationale.unwrap_or(USUAL_RATIONALE));
            }
            let written = self.write(write.tool, arguments).await.map_err(|error| {
                let error = error.advising(Code::RuleExampleFailed, EXAMPLE_ADVICE);
                let faults = error.errors.into_iter();
                Vec::from_iter(faults.map(|fault| self.folder.blame(&write.item, fault)))
            })?;
            set = Some(written.change_set);
        }
        let Some(set) = set else {
            return Ok(None);
        };
        if set.operation_count == 0 {
            self.discard(&set.id).await?;
            return Ok(None);
        }
        let pushes = earlier::pushes(self.link).await?;
        let is_twin = |it: &Pushed| it.is_of(&self.session) && !it.is_unfinished();
        if pushes.iter().any(is_twin) {
            let message = "The same push has been submitted meanwhile.";
            return Err(Fault::of(Code::VersionConflict, message).into());
        }
        let arguments = json!({"id": set.id});
        let _: Value = self.link.call("submit_change_set", arguments).await?;
        Ok(Some(set.id))
    }

    async fn write(&self, tool: &str, mut arguments: Value) -> Result<Written, ToolError> {
        let result = self.link.call(tool, arguments.clone()).await;
        // No tool lists a retired rule or component, so only this refusal gives its version.
        if let Err(error) = &result
            && matches!(tool, "propose_rule" | "propose_component")
            && arguments["base_version"].is_null()
            && let Some(version) = error.errors.first().and_then(version_asked_for)
        {
            arguments["base_version"] = json!(version);
            return self.link.call(tool, arguments).await;
        }
        result
    }

    /// After a refusal: discards the half set. It is no refusal if the same push, running beside
    /// this one, has submitted the whole.
    async fn recover(
        &self,
        mut error: ToolError,
        replaced: &[String],
    ) -> Result<Submission, ToolError> {
        let mut aftermath = Vec::new();
        match self.clear_up().await {
            Ok(Some(id)) => return self.submission(&id).await,
            Ok(None) => {}
            Err(_) => aftermath.push("The next push clears any set that is left open.".to_owned()),
        }
        for id in replaced {
            aftermath.push(format!("Set {id}, of an earlier push, was discarded."));
        }
        if let Some(last) = error.errors.last_mut() {
            aftermath.insert(0, last.message.clone());
            last.message = aftermath.join(" ");
        }
        Err(error)
    }

    /// Gives the id of a submitted set with these writes, if there is one.
    async fn clear_up(&self) -> Result<Option<String>, ToolError> {
        let mut submitted = None;
        for set in earlier::pushes(self.link).await? {
            if !set.is_of(&self.session) {
                continue;
            }
            if set.is_unfinished() {
                self.discard(&set.id).await?;
            } else {
                submitted = Some(set.id);
            }
        }
        Ok(submitted)
    }

    async fn discard(&self, id: &str) -> Result<Value, ToolError> {
        self.link
            .call("discard_change_set", json!({"id": id}))
            .await
    }

    /// The set and its findings, once its checks have ended.
    async fn submission(&self, id: &str) -> Result<Submission, ToolError> {
        let link = self.link;
        link.run_checks().await?;
        let checks = loop {
            let arguments = json!({"id": id, "limit": 200});
            let checks: Checks = link.call("get_change_set_checks", arguments).await?;
            if checks.state != State::ChecksRunning {
                break checks;
            }
        };
        let mut reply: SetReply = link.call("get_change_set", json!({"id": id})).await?;
        reply.change_set.shift_remove("operations");
        Ok(Submission {
            change_set: Some(reply.change_set.into()),
            findings: checks.findings,
            finding_count: checks.total,
        })
    }

    /// Some of the entries that would not fit their revised types. The site can try only one
    /// revision at a time, without the rest of the push, so all else that it says is passed over.
    async fn rehearse(&self, live: &Live) -> Vec<Finding> {
        let mut findings = Vec::new();
        let has_components = self.writes.iter().any(|it| it.item.kind == Kind::Component);
        for write in &self.writes {
            let slug = &write.item.name;
            let may_revise = live.scope.allows_revising(slug).is_ok();
            if write.tool != "revise_content_type" || has_components || !may_revise {
                continue;
            }
            let mut arguments = write.arguments.clone();
            arguments["dry_run"] = json!(true);
            if let Ok(Rehearsal { warnings }) = self.link.call(write.tool, arguments).await {
                findings.extend(warnings.into_iter().filter(is_about_a_value));
            }
        }
        findings
    }
}

fn is_about_a_value(finding: &Finding) -> bool {
    let codes = [Code::ValueInvalid, Code::ValueMissing, Code::ValueNotUnique];
    codes.into_iter().any(|code| finding.is(code))
}

fn version_asked_for(fault: &Fault) -> Option<u32> {
    if !fault.is(Code::VersionConflict) {
        return None;
    }
    let (_, rest) = fault.message.rsplit_once("base_version: ")?;
    rest.split('.').next()?.parse().ok()
}
