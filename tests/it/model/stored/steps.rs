//! What can happen, and how often.

use proptest::prelude::*;
use proptest::sample::select;

use super::content::{Edit, KEYS, Rule};

/// Each has one undecided set at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Author {
    First,
    Second,
    /// Is denied `page.secret`.
    WithoutSecret,
    /// Sees only pages, and may not delete.
    PagesOnly,
    /// A person, who proposes the rules and the reverts.
    Admin,
}

impl Author {
    /// Another agent, with no scopes.
    pub fn colleague(self) -> Self {
        if self == Self::First {
            Self::Second
        } else {
            Self::First
        }
    }
}

pub const AGENTS: [Author; 4] = [
    Author::First,
    Author::Second,
    Author::WithoutSecret,
    Author::PagesOnly,
];

/// What becomes of the references to a deleted page.
#[derive(Clone, Copy, Debug)]
pub enum Links {
    Keep,
    Replace,
    Remove,
}

#[derive(Clone, Copy, Debug)]
pub enum Rewrite {
    Replace,
    Compute,
    Patch,
    Convert,
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// `variant` picks the length of lists, and whether a value breaks a rule or a later retyping.
    Write {
        key: usize,
        field: &'static str,
        variant: usize,
    },
    WriteFact {
        key: usize,
        field: &'static str,
    },
    WriteMemo,
    Delete {
        key: usize,
        links: Links,
    },
    /// To the first key that is free.
    Move {
        key: usize,
    },
    Restore {
        key: usize,
        version: Option<i64>,
    },
    /// Reverses the list of blocks, and changes nothing in it.
    Reorder {
        key: usize,
    },
    /// One of the writes that work from the values that pages have.
    Rewrite {
        key: usize,
        kind: Rewrite,
    },
    WriteSettings {
        variant: usize,
    },
    /// Adds a field to the component, or removes it.
    ReviseComponent,
    /// Edits the newest version of the type, whoever proposed it. With `fills`, then writes the
    /// edited field of that entry. With `stacked`, another agent then builds on the result.
    Revise {
        edit: Edit,
        fills: Option<usize>,
        stacked: Option<Edit>,
    },
    RemoveTypeOperation {
        others_rebase: bool,
    },
    Rebase,
    /// Publishes a rule, or retires it.
    ToggleRule(Rule),
    /// The scoped agents read the set, and the site as it would leave it.
    Pry {
        key: usize,
    },
    /// Takes the set as far as its approval.
    Approve,
    /// Takes the set all the way. If it fails its checks, it is discarded or reopened.
    Publish {
        gives_up: bool,
    },
    /// A reviewer moves one item to a new set, and the rest is published. The author goes on in the
    /// new one.
    Split {
        item: usize,
    },
    Revert {
        back: usize,
    },
}

const FIELDS: &[&str] = &[
    "size", "size", "seo", "seo", "body", "body", "secret", "extra", "next", "next", "byline",
];

fn work() -> impl Strategy<Value = Step> {
    let write = (0..KEYS, select(FIELDS), 0..6_usize);
    let fills = prop::option::weighted(0.7, 0..KEYS);
    let stacked = prop::option::weighted(0.25, select(Edit::ALL));
    let revise = (select(Edit::ALL), fills, stacked);
    let links = select(&[Links::Keep, Links::Replace, Links::Replace, Links::Remove][..]);
    let rewrite = select(
        &[
            Rewrite::Replace,
            Rewrite::Compute,
            Rewrite::Patch,
            Rewrite::Convert,
        ][..],
    );
    let version = prop::option::of(1..5_i64);
    prop_oneof![
        15 => write.prop_map(|(key, field, variant)| Step::Write { key, field, variant }),
        2 => (0..KEYS, select(FIELDS)).prop_map(|(key, field)| Step::WriteFact { key, field }),
        1 => Just(Step::WriteMemo),
        5 => (0..KEYS, links).prop_map(|(key, links)| Step::Delete { key, links }),
        2 => (0..KEYS).prop_map(|key| Step::Move { key }),
        2 => (0..KEYS, version).prop_map(|(key, version)| Step::Restore { key, version }),
        1 => (0..KEYS).prop_map(|key| Step::Reorder { key }),
        4 => (0..KEYS, rewrite).prop_map(|(key, kind)| Step::Rewrite { key, kind }),
        1 => (0..3_usize).prop_map(|variant| Step::WriteSettings { variant }),
        1 => Just(Step::ReviseComponent),
        8 => revise.prop_map(|(edit, fills, stacked)| Step::Revise { edit, fills, stacked }),
        1 => Just(Step::Rebase),
        1 => (0..KEYS).prop_map(|key| Step::Pry { key }),
    ]
}

fn ending() -> impl Strategy<Value = Vec<Step>> {
    let publish = prop::bool::weighted(0.8).prop_map(|gives_up| Step::Publish { gives_up });
    let remove = prop::bool::weighted(0.8)
        .prop_map(|others_rebase| Step::RemoveTypeOperation { others_rebase });
    let split = (
        (0..8_usize).prop_map(|item| Step::Split { item }),
        publish.clone(),
    );
    prop_oneof![
        4 => Just(Vec::new()),
        1 => Just(vec![Step::Approve]),
        2 => split.prop_map(|(split, publish)| vec![split, publish]),
        7 => publish.clone().prop_map(|publish| vec![publish]),
        4 => (remove, publish).prop_map(|(remove, publish)| vec![remove, publish]),
    ]
}

/// A few steps by one author. Steps drawn one by one would seldom build on each other.
fn turn() -> impl Strategy<Value = (Author, Vec<Step>)> {
    let agent = prop_oneof![
        3 => Just(Author::First),
        3 => Just(Author::Second),
        2 => Just(Author::WithoutSecret),
        1 => Just(Author::PagesOnly),
    ];
    let steps = (prop::collection::vec(work(), 1..4), ending())
        .prop_map(|(work, ending)| [work, ending].concat());
    let governing = prop_oneof![
        select(Rule::ALL).prop_map(Step::ToggleRule),
        (0..3_usize).prop_map(|back| Step::Revert { back }),
    ];
    prop_oneof![
        5 => (agent, steps),
        1 => governing.prop_map(|step| (Author::Admin, vec![step])),
    ]
}

/// A run starts under some of the rules.
pub fn turns() -> impl Strategy<Value = Vec<(Author, Vec<Step>)>> {
    let rules = prop::sample::subsequence(Rule::ALL, 0..=Rule::ALL.len());
    (rules, prop::collection::vec(turn(), 1..80)).prop_map(|(rules, mut turns)| {
        let steps = rules.into_iter().map(Step::ToggleRule).collect();
        turns.insert(0, (Author::Admin, steps));
        turns
    })
}
