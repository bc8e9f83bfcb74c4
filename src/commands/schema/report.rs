//! What a push gives, for a program and for a person.

use serde::Serialize;
use serde_json::json;

use super::plan::{Action, Change, Kept, Left, Plan, Reason};
use crate::commands::import::{Submission, submission_lines};
use crate::output::{GREEN, Output, RED, YELLOW, harmless};

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub submission: Submission,
    #[serde(flatten)]
    pub plan: Plan,
    /// The set is an earlier push's.
    already_proposed: bool,
    /// The ids of earlier pushes' sets that make way for this one.
    pub replaced: Vec<String>,
    dry_run: bool,
}

impl Report {
    pub fn new(plan: Plan, dry_run: bool) -> Self {
        Self {
            submission: Submission::default(),
            plan,
            already_proposed: false,
            replaced: Vec::new(),
            dry_run,
        }
    }

    pub fn repeat(&mut self, submission: Submission) {
        self.submission = submission;
        self.already_proposed = true;
    }

    /// A set that cannot be published as it is fails the command, so that CI notices.
    pub fn into_output(self) -> Output {
        let blocking = self.submission.findings.iter().filter(|it| it.blocks());
        let faults = blocking.map(|finding| finding.to_fault()).collect();
        Output::new(json!(self), self.text()).failing_with(faults)
    }

    fn text(&self) -> String {
        let plan = &self.plan;
        let mut lines = Vec::new();
        for change in &plan.changes {
            lines.extend(change_lines(change));
        }
        if plan.changes.is_empty() {
            lines.push("There is nothing to propose.".to_owned());
        }
        if !plan.kept.is_empty() {
            lines.push(format!(
                "{YELLOW}Kept{YELLOW:#}, though the files lack them (see --delete):"
            ));
            lines.extend(plan.kept.iter().map(kept_line));
        }
        if !plan.left.is_empty() {
            lines.push(format!("{YELLOW}Left{YELLOW:#} for a person to push:"));
            lines.extend(plan.left.iter().map(left_line));
        }
        lines.extend(plan.notes.iter().map(|note| harmless(note)));
        for id in &self.replaced {
            let fate = if self.dry_run { "would be" } else { "was" };
            let id = harmless(id);
            lines.push(format!("Set {id}, of an earlier push, {fate} discarded."));
        }
        if self.already_proposed {
            lines.push("An earlier push proposes this already.".to_owned());
        }
        lines.extend(submission_lines(&self.submission, self.dry_run));
        lines.join("\n")
    }
}

fn change_lines(change: &Change) -> Vec<String> {
    let item = harmless(&change.item.to_string());
    let mut lines = vec![match change.action {
        Action::Create => format!("{GREEN}create{GREEN:#} {item}"),
        Action::Update => format!("{YELLOW}update{YELLOW:#} {item}"),
        Action::Delete => format!("{RED}delete{RED:#} {item}"),
        Action::Follow => format!("{YELLOW}update{YELLOW:#} {item}, which follows a rename"),
    }];
    for detail in &change.details {
        lines.push(format!("  {}", harmless(detail)));
    }
    lines
}

fn kept_line(Kept { item, path }: &Kept) -> String {
    match path {
        Some(path) => harmless(&format!("  {item}: `{path}`")),
        None => harmless(&format!("  {item}")),
    }
}

fn left_line(Left { item, reason }: &Left) -> String {
    let why = match reason {
        Reason::RoutingRule => "a routing rule, which an agent may not change",
        Reason::OutsideScope => "hidden from this key, so not compared",
    };
    harmless(&format!("  {item}: {why}"))
}
