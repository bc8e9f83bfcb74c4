//! How much of a reviewer's attention a set deserves, and why. The score advises; routing decides.

use rust_decimal::prelude::ToPrimitive;
use serde::{Deserialize, Serialize};

use crate::field_types::parse_decimal;
use crate::proposal::{Kind, Proposal, field_changes};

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

impl Risk {
    /// `record` is absent for a person's set.
    pub fn of(proposal: &Proposal, record: Option<Record>) -> Self {
        let effects = &proposal.effects;
        let deletions = effects
            .iter()
            .filter(|effect| effect.kind == Kind::Delete)
            .count();
        let structural = effects
            .iter()
            .filter(|effect| effect.item.entry().is_none())
            .count();
        let (unsourced, largest) = value_changes(proposal);
        let affected = proposal.affected().len();
        let mut parts = vec![
            (
                by_decade(effects.len(), 1, 8, 25),
                format!("Changes {}.", count(effects.len(), "item")),
            ),
            (
                by_decade(affected, 6, 9, 35),
                format!("Makes {} read differently.", count(affected, "other item")),
            ),
            (
                by_decade(deletions, 15, 10, 35),
                format!("Deletes {}.", count(deletions, "item")),
            ),
            (
                by_decade(structural, 20, 10, 30),
                "Changes content types or rules.".to_owned(),
            ),
            (
                by_decade(unsourced, 10, 5, 20),
                format!("Gives no source for {}.", count(unsourced, "fact")),
            ),
            (
                if largest >= 20.0 {
                    (largest / 2.0).min(25.0) as u32
                } else {
                    0
                },
                format!("Moves a figure by {largest:.0}%."),
            ),
        ];
        parts.extend(record.map(
            |Record {
                 published,
                 rejected_or_reverted: bad,
             }| match published + bad {
                0 => (
                    10,
                    "Nothing from this agent has been published yet.".to_owned(),
                ),
                all => (
                    (30 * bad).div_ceil(all) as u32,
                    format!(
                        "Of this agent's {}, {bad} rejected or reverted.",
                        count(all, "decided set")
                    ),
                ),
            },
        ));
        parts.retain(|(points, _)| *points > 0);
        parts.sort_by_key(|(points, _)| std::cmp::Reverse(*points));
        let score = parts.iter().map(|(points, _)| points).sum::<u32>().min(100);
        let level = match score {
            0..25 => "low",
            25..55 => "medium",
            _ => "high",
        };
        Self {
            score,
            level: level.to_owned(),
            reasons: parts.into_iter().map(|(_, reason)| reason).collect(),
        }
    }
}

/// `first` points for one, and `step` more for each tenfold.
fn by_decade(count: usize, first: u32, step: u32, most: u32) -> u32 {
    if count == 0 {
        0
    } else {
        (first + ((count as f64).log10() * f64::from(step)) as u32).min(most)
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// How many changed facts have no source, and the largest change of a decimal in per cent.
fn value_changes(proposal: &Proposal) -> (usize, f64) {
    let (mut unsourced, mut largest) = (0, 0.0_f64);
    for [before, after] in proposal
        .effects
        .iter()
        .filter_map(|effect| effect.item.entry())
        .map(|id| proposal.sides(id))
    {
        let Some(entry) = after else { continue };
        for change in field_changes(before, after)
            .iter()
            .filter(|change| !change.after.is_null())
        {
            unsourced += usize::from(
                entry.content_type.entity
                    && change.facts[1].is_none_or(|fact| fact.source.is_none()),
            );
            let [old, new] =
                [change.before, change.after].map(|side| parse_decimal(side)?.to_f64());
            if let (Some(old), Some(new), "decimal") = (
                old.filter(|old| *old != 0.0),
                new,
                change.field.type_name.as_str(),
            ) {
                largest = largest.max(((new - old) / old * 100.0).abs());
            }
        }
    }
    (unsourced, largest)
}
