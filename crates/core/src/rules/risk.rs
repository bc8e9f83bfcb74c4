//! How much of a reviewer's attention a set deserves, and why. The score advises; routing
//! decides.

use std::cmp::Reverse;

use rust_decimal::prelude::ToPrimitive;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::field_types::parse_decimal;
use crate::item::{EntryId, ItemId};
use crate::proposal::{Kind, Proposal, field_changes};
use crate::settings;

const LARGEST_MOVE: &str = "Moves a figure by";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Risk {
    /// From 0 to 100.
    pub score: u32,
    /// `low`, `medium` or `high`.
    pub level: String,
    pub reasons: Vec<String>,
}

/// What became of an agent's earlier sets.
#[derive(Clone, Copy, Debug, Default)]
pub struct Record {
    pub published: usize,
    pub rejected_or_reverted: usize,
}

impl Record {
    /// It covers the latest so many.
    pub const SETS: usize = 500;
}

/// One cause of risk.
struct Factor {
    points: u32,
    reason: String,
}

impl Factor {
    fn new(points: u32, reason: String) -> Self {
        Self { points, reason }
    }
}

impl Risk {
    /// `record` is absent for a person's set.
    pub fn of(proposal: &Proposal, record: Option<Record>) -> Self {
        let values = ValueChanges::of(proposal);
        let mut factors = vec![
            size(proposal),
            reach(proposal),
            deletions(proposal),
            structure(proposal),
            unsourced_facts(values.unsourced),
            largest_move(values.largest_percent),
        ];
        if let Some(record) = record {
            factors.push(track_record(record));
        }
        factors.retain(|factor| factor.points > 0);
        factors.sort_by_key(|factor| Reverse(factor.points));
        let points: u32 = factors.iter().map(|factor| factor.points).sum();
        let score = points.min(100);
        let level = match score {
            0..25 => "low",
            25..55 => "medium",
            _ => "high",
        };
        Self {
            score,
            level: level.to_owned(),
            reasons: factors.into_iter().map(|factor| factor.reason).collect(),
        }
    }

    /// The item that one of the reasons is about, where it is about one.
    pub fn subject(reason: &str, proposal: &Proposal) -> Option<ItemId> {
        if !reason.starts_with(LARGEST_MOVE) {
            return None;
        }
        ValueChanges::of(proposal).furthest_moved.map(ItemId::Entry)
    }
}

fn size(proposal: &Proposal) -> Factor {
    let items = proposal.effects.len();
    let reason = format!("Changes {}.", count(items, "item"));
    Factor::new(by_decade(items, 1, 8, 25), reason)
}

fn reach(proposal: &Proposal) -> Factor {
    let affected = proposal.affected().len();
    let reason = format!("Makes {} read differently.", count(affected, "other item"));
    Factor::new(by_decade(affected, 6, 9, 35), reason)
}

fn deletions(proposal: &Proposal) -> Factor {
    let effects = proposal.effects.iter();
    let deletes = effects.filter(|effect| effect.kind == Kind::Delete);
    let deleted = deletes
        .filter(|effect| !proposal.moves_away(&effect.item))
        .count();
    let reason = format!("Deletes {}.", count(deleted, "item"));
    Factor::new(by_decade(deleted, 15, 10, 35), reason)
}

fn structure(proposal: &Proposal) -> Factor {
    let effects = proposal.effects.iter();
    let changed: Vec<&ItemId> = effects
        .map(|effect| &effect.item)
        .filter(|item| item.plain_entry().is_none())
        .collect();
    let reason = if changed == [&settings::item()] {
        "Changes the site's settings."
    } else {
        "Changes content types or rules."
    };
    Factor::new(by_decade(changed.len(), 20, 10, 30), reason.to_owned())
}

fn unsourced_facts(facts: usize) -> Factor {
    let reason = format!("Gives no source for {}.", count(facts, "fact"));
    Factor::new(by_decade(facts, 10, 5, 20), reason)
}

fn largest_move(percent: f64) -> Factor {
    let points = if percent >= 20.0 {
        (percent / 2.0).min(25.0) as u32
    } else {
        0
    };
    Factor::new(points, format!("{LARGEST_MOVE} {percent:.0}%."))
}

fn track_record(record: Record) -> Factor {
    let bad = record.rejected_or_reverted;
    let all = record.published + bad;
    if all == 0 {
        let reason = "Nothing from this agent has been published yet.";
        return Factor::new(10, reason.to_owned());
    }
    let decided = count(all, "decided set");
    let last = if all == Record::SETS { "last " } else { "" };
    let reason = format!("Of this agent's {last}{decided}, {bad} rejected or reverted.");
    Factor::new((30 * bad).div_ceil(all) as u32, reason)
}

/// `first` points for one, and `step` more for each tenfold.
fn by_decade(count: usize, first: u32, step: u32, most: u32) -> u32 {
    if count == 0 {
        return 0;
    }
    let more = (count as f64).log10() * f64::from(step);
    (first + more as u32).min(most)
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[derive(Default)]
struct ValueChanges {
    /// How many changed facts have no source.
    unsourced: usize,
    /// The largest change of a decimal.
    largest_percent: f64,
    furthest_moved: Option<EntryId>,
}

impl ValueChanges {
    fn of(proposal: &Proposal) -> Self {
        let mut changes = Self::default();
        for id in proposal
            .effects
            .iter()
            .filter_map(|effect| effect.item.plain_entry())
        {
            let [before, after] = proposal.sides_across_move(id);
            let Some(entry) = after else {
                continue;
            };
            for change in field_changes(before, after) {
                if change.after.is_null() {
                    continue;
                }
                let [_, fact] = change.facts;
                let takes_fact = entry.content_type.entity && change.locale.is_none();
                if takes_fact && fact.is_none_or(|fact| fact.source.is_none()) {
                    changes.unsourced += 1;
                }
                if change.field.type_name == "decimal"
                    && let Some(percent) = percent_moved(&change.before, &change.after)
                    && percent > changes.largest_percent
                {
                    changes.largest_percent = percent;
                    changes.furthest_moved = Some(id.clone());
                }
            }
        }
        changes
    }
}

fn percent_moved(before: &Value, after: &Value) -> Option<f64> {
    let old = parse_decimal(before)?.to_f64()?;
    let new = parse_decimal(after)?.to_f64()?;
    (old != 0.0).then(|| ((new - old) / old * 100.0).abs())
}
