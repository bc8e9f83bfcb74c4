//! Decides what a set needs before it can go live. Each operation is routed, and the strictest
//! answer holds.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edits::{as_the_rule_knows, changed_names, ending_in};
use super::locales::in_each_changed_locale;
use super::unforeseen::{unforeseen, unnamed_writing};
use super::{Bench, Risk, Rule};
use crate::Code;
use crate::check_types::Edit;
use crate::fault::{Fault, clip, top_field};
use crate::finding::Finding;
use crate::item::{ItemId, Version};
use crate::proposal::{Effect, Kind, Proposal, field_changes};
use crate::settings;
use crate::snapshot::Snapshot;

/// In order of strictness.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Then {
    AutoPublish,
    Review,
    Block,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Routing {
    pub then: Then,
    pub approvals: u32,
    pub not_by_author: bool,
    /// The share of the items that a reviewer must read; absent for all of them.
    pub sample_percent: Option<u32>,
    /// The rule that made the decision; absent where none did.
    pub rule: Option<String>,
    pub reasons: Vec<String>,
}

/// What a set's checks have made of it as a whole, which routing rules may ask about.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Assessment {
    pub risk: Risk,
    /// How many of its findings only warn.
    pub warnings: usize,
}

impl Assessment {
    pub fn new(risk: Risk, findings: &[Finding]) -> Self {
        let warnings = findings.iter().filter(|finding| !finding.blocks()).count();
        Self { risk, warnings }
    }

    /// For a caller who knows neither the set's findings nor its writer's record.
    fn of(proposal: &Proposal) -> Self {
        Self::new(Risk::of(proposal, None), &[])
    }
}

impl Default for Routing {
    fn default() -> Self {
        Self {
            then: Then::Review,
            approvals: 1,
            not_by_author: false,
            sample_percent: None,
            rule: None,
            reasons: Vec::new(),
        }
    }
}

impl Routing {
    /// Makes the set need at least one person's full review.
    pub fn require_review(&mut self, reason: &str) {
        if self.then == Then::AutoPublish || self.sample_percent.is_some() {
            self.tighten(Self::review(reason));
        }
    }

    /// One person's full review.
    fn review(reason: &str) -> Self {
        Self {
            reasons: vec![reason.to_owned()],
            ..Self::default()
        }
    }

    fn of(rule: &Rule) -> Option<Self> {
        let terms = rule.definition.routing.as_ref()?;
        Some(Self {
            then: terms.then,
            approvals: if terms.then == Then::AutoPublish {
                0
            } else {
                terms.approvals.unwrap_or(1)
            },
            not_by_author: terms.not_by_author.unwrap_or(false),
            sample_percent: terms.sample_percent.filter(|percent| *percent < 100),
            rule: Some(rule.key.to_string()),
            reasons: vec![format!(
                "Rule `{}`: {}",
                rule.key,
                clip(&rule.definition.text, 300)
            )],
        })
    }

    /// The share to be read, where an operation that needs no review asks for none.
    fn share(&self) -> u32 {
        if self.then == Then::AutoPublish {
            0
        } else {
            self.sample_percent.unwrap_or(100)
        }
    }

    fn strictness(&self) -> impl Ord + use<> {
        (
            self.then,
            self.approvals,
            self.not_by_author,
            self.share(),
            self.rule.is_some(),
        )
    }

    fn tighten(&mut self, other: Self) {
        if other.strictness() > self.strictness() {
            self.rule = other.rule.clone();
        }
        let share = self.share().max(other.share());
        self.sample_percent = (1..100).contains(&share).then_some(share);
        self.then = self.then.max(other.then);
        self.approvals = self.approvals.max(other.approvals);
        self.not_by_author |= other.not_by_author;
        for reason in other.reasons {
            if self.reasons.len() < 12 && !self.reasons.contains(&reason) {
                self.reasons.push(reason);
            }
        }
    }
}

impl Bench<'_> {
    /// The set's routing, and a finding for each operation that a rule blocks.
    pub fn route(&self, proposal: &Proposal, admins: u32) -> (Routing, Vec<Finding>) {
        self.route_assessed(proposal, &Assessment::of(proposal), admins)
    }

    /// The same, once the set has been checked.
    pub fn route_assessed(
        &self,
        proposal: &Proposal,
        assessment: &Assessment,
        admins: u32,
    ) -> (Routing, Vec<Finding>) {
        self.route_by(&self.routing_rules(), proposal, assessment, admins)
    }

    pub(super) fn routing_rules(&self) -> Vec<&Rule> {
        let rules = self.published.rules().map(|(rule, _)| rule);
        rules.filter(|rule| rule.is_routing()).collect()
    }

    pub(super) fn route_by(
        &self,
        rules: &[&Rule],
        proposal: &Proposal,
        assessment: &Assessment,
        admins: u32,
    ) -> (Routing, Vec<Finding>) {
        if rules.is_empty() || proposal.effects.is_empty() {
            let reason = "No routing rule matches, so one person approves.";
            return (Routing::review(reason), Vec::new());
        }
        let is_way_out = only_lifts_routing(proposal);
        let mut router = Router::new(
            self.published,
            assessment,
            !is_way_out && !proposal.is_revert,
        );
        for effect in &proposal.effects {
            self.each_edit(proposal, effect, &mut |edit| {
                router.route(rules, &effect.item, edit);
            });
        }

        let mut routing = router.routing;
        let mut items = proposal.effects.iter().map(|effect| &effect.item);
        if items.any(|item| item.plain_entry().is_none()) {
            routing.require_review("Changes to types and rules are always reviewed in full.");
        }
        if is_way_out {
            // Otherwise a rule could lock the site for good.
            routing.approvals = routing.approvals.min(admins.max(1));
            routing.not_by_author &= admins > routing.approvals;
        }
        (routing, router.findings)
    }

    /// Gives `answer` each thing that the effect counts as.
    pub(super) fn each_edit(
        &self,
        proposal: &Proposal,
        effect: &Effect,
        answer: &mut dyn FnMut(&Edit),
    ) {
        let blast_radius = || proposal.blast_radius(&effect.item);
        let edit = Edit {
            blast_radius: &blast_radius,
            ..self.operation(proposal, effect)
        };
        if effect.item != settings::item() {
            in_each_changed_locale(&edit, answer);
            if let Some(update) = as_update(proposal, effect, edit) {
                in_each_changed_locale(&update, answer);
            }
            return;
        }
        // Changing a type's settings counts as revising that type.
        let concerned = proposal.types_with_new_settings();
        let mut edit = Edit {
            kind: Kind::Update,
            ..edit
        };
        answer(&edit);
        for slug in &concerned {
            edit.content_type = slug;
            answer(&edit);
        }
    }

    fn operation<'a>(&'a self, proposal: &'a Proposal, effect: &'a Effect) -> Edit<'a> {
        let mut edit = Edit {
            kind: effect.kind,
            content_type: "",
            key: "",
            fields: Vec::new(),
            before: None,
            after: None,
            initiator: self.initiator,
            blast_radius: &|| 0,
            set_size: proposal.effects.len(),
        };
        match &effect.item {
            ItemId::Entry(id) if id.class().is_structure() => edit.key = &id.key,
            ItemId::Entry(id) => {
                let [before, after] = proposal.sides(id);
                edit.content_type = &id.content_type;
                edit.key = &id.key;
                edit.fields = changed_names(before, after);
                edit.before = before;
                edit.after = after;
            }
            ItemId::Rule(key) => edit.key = key,
            ItemId::Schema(slug) => {
                edit.content_type = slug;
                edit.fields = revised_fields(proposal, effect);
            }
        }
        edit
    }
}

/// Gathers the rules' answers, one operation at a time.
struct Router<'a> {
    published: &'a Snapshot,
    assessment: &'a Assessment,
    may_block: bool,
    routing: Routing,
    findings: Vec<Finding>,
    /// The keys of the rules that have had no answer. Each is reported once.
    unanswered: BTreeSet<&'a str>,
}

impl<'a> Router<'a> {
    fn new(published: &'a Snapshot, assessment: &'a Assessment, may_block: bool) -> Self {
        Self {
            published,
            assessment,
            may_block,
            routing: Routing {
                then: Then::AutoPublish,
                approvals: 0,
                ..Routing::default()
            },
            findings: Vec::new(),
            unanswered: BTreeSet::new(),
        }
    }

    fn route(&mut self, rules: &[&'a Rule], item: &ItemId, edit: &Edit) {
        let mut is_matched = false;
        for rule in rules.iter().filter(|rule| rule.covers(edit.content_type)) {
            match is_match(rule, edit, self.published, self.assessment) {
                Ok(false) => continue,
                Ok(true) => match unforeseen(rule, item, edit) {
                    None => self.obey(rule, item),
                    Some(_) if auto_publishes(rule) => continue,
                    Some(reason) => self.obey_strictly(rule, item, reason),
                },
                Err(cause) => self.fall_back(rule, item, &cause),
            }
            is_matched = true;
        }
        if !is_matched {
            let reason = "No routing rule matches some of the changes, so one person approves.";
            self.routing.tighten(Routing::review(reason));
        }
    }

    fn obey(&mut self, rule: &Rule, item: &ItemId) {
        let mut answer = Routing::of(rule).unwrap_or_default();
        if answer.then == Then::Block {
            if self.may_block {
                self.findings.push(blocked(rule, item));
            } else {
                answer.then = Then::Review;
            }
        }
        self.routing.tighten(answer);
    }

    /// Takes what the rule asks for, and none of what it lets off.
    fn obey_strictly(&mut self, rule: &Rule, item: &ItemId, reason: &str) {
        self.obey(rule, item);
        self.routing.require_review(reason);
    }

    fn fall_back(&mut self, rule: &'a Rule, item: &ItemId, cause: &str) {
        let key = &*rule.key;
        if self.unanswered.insert(key) {
            let reason = format!(
                "Rule `{key}` has no answer for {item}: {}",
                clip(cause, 200)
            );
            self.routing.tighten(Routing::review(&reason));
        }
    }
}

pub(super) fn is_match(
    rule: &Rule,
    edit: &Edit,
    published: &Snapshot,
    assessment: &Assessment,
) -> Result<bool, String> {
    let when = rule.when.as_ref().ok_or("it does not compile")?;
    let is_passed_over = auto_publishes(rule) && unnamed_writing(rule, edit).is_some();
    if !rule.covers_locale(edit.locale()) || is_passed_over {
        return Ok(false);
    }
    match edit
        .after
        .and_then(|after| as_the_rule_knows(rule, published, after))
    {
        Some(after) => when.test_in(&ending_in(edit, &after), assessment),
        None => when.test_in(edit, assessment),
    }
}

/// What is changed in an entry as it is moved answers to the rules on updates too.
fn as_update<'a>(proposal: &'a Proposal, effect: &Effect, edit: Edit<'a>) -> Option<Edit<'a>> {
    let id = effect.item.entry()?;
    proposal.moved_from(id)?;
    let [before, after] = proposal.sides_across_move(id);
    (!field_changes(before, after).is_empty()).then_some(Edit {
        kind: Kind::Update,
        before,
        fields: changed_names(before, after),
        ..edit
    })
}

fn auto_publishes(rule: &Rule) -> bool {
    Routing::of(rule).is_some_and(|answer| answer.then == Then::AutoPublish)
}

/// The names of the top-level fields that a change to a type concerns, sorted.
fn revised_fields(proposal: &Proposal, effect: &Effect) -> Vec<String> {
    let changes = proposal.diff(effect).changes;
    let names: BTreeSet<&str> = changes
        .iter()
        .filter_map(|change| change.path.strip_prefix("fields."))
        .map(top_field)
        .collect();
    names.into_iter().map(str::to_owned).collect()
}

/// Whether the set does nothing but retire or revert routing rules.
fn only_lifts_routing(proposal: &Proposal) -> bool {
    proposal.effects.iter().all(|effect| {
        let current = effect
            .current
            .as_ref()
            .and_then(|current| current.version.rule());
        let result = effect.result.as_ref().and_then(Version::rule);
        current.is_some_and(|rule| rule.is_routing())
            && (proposal.is_revert || result.is_some_and(|rule| rule.definition.retired))
    })
}

fn blocked(rule: &Rule, item: &ItemId) -> Finding {
    let message = format!(
        "This change is not allowed. Remove the operation. (Rule `{}`: {})",
        rule.key,
        clip(&rule.definition.text, 300)
    );
    Finding {
        rule: Some(rule.key.to_string()),
        ..Finding::blocking(item, Fault::of(Code::RoutingBlocked, message))
    }
}
