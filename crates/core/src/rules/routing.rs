//! Decides what a set needs before it can go live. Each operation is routed, and the strictest answer holds.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::apply::changed_names;
use super::{Bench, Rule};
use crate::Code;
use crate::check_types::Edit;
use crate::fault::{Fault, clip, top_field};
use crate::finding::Finding;
use crate::item::{ItemId, Version};
use crate::proposal::{Effect, Proposal};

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
            self.tighten(Self {
                reasons: vec![reason.to_owned()],
                ..Self::default()
            });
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

    fn tighten(&mut self, other: Self) {
        let rank = |each: &Self| {
            (
                each.then,
                each.approvals,
                each.not_by_author,
                each.share(),
                each.rule.is_some(),
            )
        };
        if rank(&other) > rank(self) {
            self.rule = other.rule.clone();
        }
        self.sample_percent =
            Some(self.share().max(other.share())).filter(|share| (1..100).contains(share));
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
        let rules: Vec<&Rule> = self
            .published
            .rules()
            .map(|(rule, _)| rule)
            .filter(|rule| rule.is_routing())
            .collect();
        let is_way_out = only_lifts_routing(proposal);
        let review = |reason: &str| Routing {
            reasons: vec![reason.to_owned()],
            ..Routing::default()
        };
        let mut routing = Routing {
            then: Then::AutoPublish,
            approvals: 0,
            ..Routing::default()
        };
        let (mut findings, mut failed) = (Vec::new(), BTreeSet::new());
        if rules.is_empty() || proposal.effects.is_empty() {
            return (
                review("No routing rule matches, so one person approves."),
                findings,
            );
        }
        for effect in &proposal.effects {
            let blast_radius = || proposal.blast_radius(&effect.item);
            let edit = Edit {
                blast_radius: &blast_radius,
                ..self.operation(proposal, effect)
            };
            let mut is_matched = false;
            for rule in rules.iter().filter(|rule| rule.covers(edit.content_type)) {
                match rule.when.as_ref().map_or_else(
                    || Err("it does not compile".to_owned()),
                    |when| when.test(&edit),
                ) {
                    Ok(false) => continue,
                    Ok(true) => {
                        let mut answer = Routing::of(rule).unwrap_or_default();
                        if answer.then == Then::Block && (is_way_out || proposal.is_revert) {
                            answer.then = Then::Review;
                        }
                        findings.extend(
                            (answer.then == Then::Block).then(|| blocked(rule, &effect.item)),
                        );
                        routing.tighten(answer);
                    }
                    Err(cause) if failed.insert(&rule.key) => {
                        routing.tighten(review(&format!(
                            "Rule `{}` has no answer for {}: {}",
                            rule.key,
                            effect.item,
                            clip(&cause, 200)
                        )));
                    }
                    Err(_) => {}
                }
                is_matched = true;
            }
            if !is_matched {
                routing.tighten(review(
                    "No routing rule matches some of the changes, so one person approves.",
                ));
            }
        }
        if proposal
            .effects
            .iter()
            .any(|effect| effect.item.entry().is_none())
        {
            routing.require_review("Changes to types and rules are always reviewed in full.");
        }
        if is_way_out {
            // Otherwise a rule could lock the site for good.
            routing.approvals = routing.approvals.min(admins.max(1));
            routing.not_by_author &= admins > routing.approvals;
        }
        (routing, findings)
    }

    fn operation<'a>(&'a self, proposal: &'a Proposal, effect: &'a Effect) -> Edit<'a> {
        let [before, after] = effect
            .item
            .entry()
            .map(|id| proposal.sides(id))
            .unwrap_or_default();
        let (content_type, key, fields): (&str, &str, _) = match &effect.item {
            ItemId::Entry(id) => (&id.content_type, &id.key, changed_names(before, after)),
            ItemId::Rule(key) => ("", key, Vec::new()),
            ItemId::Schema(slug) => {
                let changes = proposal.diff(effect).changes;
                let names: BTreeSet<_> = changes
                    .iter()
                    .filter_map(|each| each.path.strip_prefix("fields."))
                    .map(top_field)
                    .collect();
                (slug, "", names.into_iter().map(str::to_owned).collect())
            }
        };
        let (kind, initiator, set_size) = (effect.kind, self.initiator, proposal.effects.len());
        Edit {
            kind,
            content_type,
            key,
            fields,
            before,
            after,
            initiator,
            blast_radius: &|| 0,
            set_size,
        }
    }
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
