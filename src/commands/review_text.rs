//! A set as a person reads it in a terminal. Nothing is shortened: what is shown is what is
//! approved.

use std::sync::Arc;

use fluentcms_core::advice::Reader;
use fluentcms_core::finding::Finding;
use fluentcms_core::proposal::{AffectedPage, ReviewedItem};
use fluentcms_core::scope::Plot;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::state::State;
use fluentcms_engine::{
    Actor, ActorKind, ChangeSet, Decision, Engine, OperationSummary, Person, Report, Role,
    Shortfall, Thread, Verdict,
};
use fluentcms_tools::builtin::shapes::InLocales;
use serde_json::{Value, json};

use super::review_diff::{affected_lines, diff_lines};
use super::review_threads::thread_lines;
use crate::output::{BOLD, RED, YELLOW, harmless, time};

/// All that a reviewer reads of a set.
pub struct Shown {
    pub set: ChangeSet,
    pub report: Report,
    pub operations: Vec<OperationSummary>,
    /// Those of the sample come first.
    pub diffs: Vec<ReviewedItem>,
    pub sample_size: Option<usize>,
    pub affected: Vec<AffectedPage>,
    /// The same as the tools give them.
    pub affected_json: Vec<Value>,
    /// As the set would leave it.
    site: Arc<Snapshot>,
    pub threads: Vec<Thread>,
}

impl Shown {
    pub async fn read(engine: &Engine, actor: &Actor, id: &str) -> fluentcms_engine::Result<Self> {
        let report = engine.checks(actor, id).await?.report;
        let review = engine.review(actor, id).await?;
        let mut diffs: Vec<ReviewedItem> = review.items(0).collect();
        if let Some(sample) = &review.sample {
            diffs.sort_by_key(|item| !sample.contains(&item.diff.item));
        }
        let (_, affected) = review.affected(0).await?;
        let affected: Vec<AffectedPage> = affected.collect();
        let in_locales = |page| json!(InLocales::new(page, review.affected_locales(page)));
        let affected_json = affected.iter().map(in_locales).collect();
        let [_, site] = review.sites().map(Arc::clone);
        Ok(Self {
            set: review.change_set.clone(),
            report,
            operations: review.operations(0).collect(),
            diffs,
            sample_size: review.sample.as_ref().map(|sample| sample.len()),
            affected,
            affected_json,
            site,
            threads: engine.threads(actor, id).await?,
        })
    }

    fn is_waiting(&self) -> bool {
        self.set.state.is_waiting()
    }

    pub fn approvable_digest(&self) -> Option<&str> {
        if self.is_waiting() {
            self.set.digest.as_deref()
        } else {
            None
        }
    }

    pub fn is_overtaken(&self) -> bool {
        self.is_waiting() && self.report.blocks()
    }
}

/// The set's state, and what a person can do about it. `people` are all of the site's.
pub fn outcome(set: &ChangeSet, people: &[Person], run: &str) -> String {
    let id = short_id(set);
    let mut next = what_is_next(set, people, run);
    if let Some(until) = set.until() {
        next += &format!(" A server reverts it at {}.", time(until));
    }
    if set.sent_back().is_some() {
        return format!("Set {id} has {BOLD}changes requested{BOLD:#}.{next}");
    }
    format!("Set {id} is {BOLD}{}{BOLD:#}.{next}", set.state.name())
}

pub fn handed_over(set: &ChangeSet) -> String {
    let owner = harmless(&set.initiator.name);
    format!("Set {} is now a draft of {owner}.", short_id(set))
}

fn what_is_next(set: &ChangeSet, people: &[Person], run: &str) -> String {
    let id = short_id(set);
    if set.state == State::AwaitingReview
        && let Some(digest) = &set.digest
    {
        let lacking = set.approvals_lacking().max(1);
        let approve = format!("\n  {run} review approve {id} --publish --digest {digest}");
        let refuse = ways_to_refuse(id, run);
        let parts: String = set.shortfalls(people).iter().map(shortfall_line).collect();
        return format!(" Approvals still needed: {lacking}.{parts}{approve}{refuse}");
    }
    if set.state == State::Approved {
        return match set.publish_at {
            Some(at) => format!(" A server publishes it at {}.", time(at)),
            None => format!("{}\n  {run} review publish {id}", publishers(set, people)),
        };
    }
    if set.sent_back().is_some() {
        return format!(" It is back with {} to fix.", harmless(&set.initiator.name));
    }
    String::new()
}

fn shortfall_line(shortfall: &Shortfall) -> String {
    let names: Vec<&str> = shortfall
        .people
        .iter()
        .map(|person| &*person.name)
        .collect();
    let mut line = format!("{}: {}", Plot::list(&shortfall.plots), shortfall.approvals);
    if !names.is_empty() {
        line += &format!(", from {}", names.join(" or "));
    }
    if names.len() < shortfall.approvals {
        line += ". Too few people can approve that: an admin can widen an area, add a reviewer \
                 or retire the routing rule";
    }
    format!("\n  {}.", harmless(&line))
}

/// Nothing, unless some reviewer's area keeps them from publishing it.
fn publishers(set: &ChangeSet, people: &[Person]) -> String {
    let is_kept_out = |person: &Person| person.is(Role::Reviewer) && !set.is_within_area_of(person);
    if !people.iter().any(is_kept_out) {
        return String::new();
    }
    let able = people
        .iter()
        .filter(|person| set.may_be_published_by(person));
    let names: Vec<&str> = able.map(|person| &*person.name).collect();
    harmless(&format!(" {} can publish it.", names.join(" or ")))
}

fn ways_to_refuse(id: &str, run: &str) -> String {
    format!(
        "\n  {run} review request-changes {id} --reason …\n  {run} review reject {id} --reason …"
    )
}

/// For a waiting set that could no longer be published.
pub fn overtaken(set: &ChangeSet, run: &str) -> String {
    let id = short_id(set);
    let state = set.state.name();
    let refuse = ways_to_refuse(id, run);
    format!(
        "Set {id} is {BOLD}{state}{BOLD:#}, but {RED}would fail its checks now{RED:#}: the site \
         has changed since they ran.{refuse}"
    )
}

pub fn schedule_warnings(warnings: &[Finding]) -> String {
    let mut text = format!("\n{YELLOW}Warning:{YELLOW:#} this schedule is likely to fail.");
    for warning in warnings {
        text += &format!("\n{}", finding_line(warning));
    }
    text
}

pub fn short_id(set: &ChangeSet) -> &str {
    set.id.get(..8).unwrap_or(&set.id)
}

pub fn whole(shown: &Shown) -> String {
    let mut lines = header_lines(&shown.set);
    lines.extend(shown.set.decisions.iter().map(decision_line));
    lines.extend(risk_and_routing_lines(&shown.report));
    lines.extend(diff_lines(&shown.diffs, shown.sample_size, &shown.site));
    lines.extend(affected_lines(&shown.affected));
    lines.extend(thread_lines(&shown.threads));
    if !shown.report.findings.is_empty() {
        lines.push(heading("Findings"));
        lines.extend(shown.report.findings.iter().map(finding_line));
    }
    lines.join("\n")
}

pub fn heading(text: &str) -> String {
    format!("\n{BOLD}{text}{BOLD:#}")
}

fn header_lines(set: &ChangeSet) -> Vec<String> {
    let name = harmless(&set.initiator.name);
    let kind = match set.initiator.kind {
        ActorKind::Agent => "agent",
        ActorKind::System => "the server",
        _ => "person",
    };
    let mut lines = vec![
        format!("{BOLD}Change set {}{BOLD:#}", set.id),
        format!("By       {name} ({kind}), {}", time(set.created_at)),
        format!("Why      {}", harmless(&set.rationale)),
    ];
    let declared = set.declaration();
    for (heading, claim) in [("Model", &declared.model), ("Task", &declared.task)] {
        if let Some(claim) = claim {
            lines.push(format!("{heading:9}{} (as declared)", harmless(claim)));
        }
    }
    if set.round() > 1 {
        lines.push(format!("Round    {}", set.round()));
    }
    if let Some(missed) = set.missed() {
        lines.push(format!(
            "Missed   {}: {}",
            time(missed.at),
            harmless(&missed.cause)
        ));
    }
    for source in &set.sources {
        lines.push(format!("Source   {}", harmless(source)));
    }
    lines
}

fn decision_line(decision: &Decision) -> String {
    let verdict = match decision.decision {
        Verdict::Approved if decision.has_lapsed() => {
            "approved, but has since been disabled or demoted, or lost the area"
        }
        Verdict::Approved => "approved",
        Verdict::ChangesRequested => "asked for changes",
        Verdict::Rejected => "rejected",
    };
    let mut line = format!("Decision {} {verdict}", decision.by.name);
    if !decision.has_lapsed() && !decision.area().is_everywhere() {
        line += &format!(", for {}", decision.area());
    }
    if let Some(reason) = &decision.reason {
        line += &format!(": {reason}");
    }
    harmless(&line)
}

fn risk_and_routing_lines(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(risk) = &report.risk {
        let reasons = risk.reasons.join(" ");
        lines.push(format!(
            "Risk     {} ({}). {reasons}",
            risk.level, risk.score
        ));
    }
    if let Some(routing) = &report.routing {
        for reason in &routing.reasons {
            lines.push(format!("Routing  {}", harmless(reason)));
        }
    }
    lines
}

fn finding_line(finding: &Finding) -> String {
    let (label, colour) = if finding.blocks() {
        ("blocks", RED)
    } else {
        ("warns", YELLOW)
    };
    format!(
        "  {colour}{label}{colour:#} {}",
        harmless(&finding.clone().advised(Reader::Shell).to_fault().message)
    )
}
