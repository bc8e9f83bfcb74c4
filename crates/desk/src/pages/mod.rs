//! One file for each page, with what its forms do.

pub mod account;
pub mod agents;
pub mod content;
mod contest;
pub mod deletion;
mod destination;
pub mod downloads;
pub mod entrance;
pub mod entry;
pub mod entry_editor;
pub mod facts;
pub mod fragments;
pub mod importer;
pub mod library;
pub mod logs;
pub mod media_editor;
pub mod people;
mod policy_form;
pub mod queue;
pub mod rule_editor;
mod rule_form;
mod rule_seeds;
pub mod rules;
pub mod set;
pub mod tokens;
pub mod type_editor;
mod type_form;
pub mod types;
pub mod unreviewed;
pub mod webhooks;

use fluentcms_core::{Code, Fault};

const PAGE_SIZE: usize = 50;

fn unknown_action() -> Fault {
    Fault::of(
        Code::ArgumentInvalid,
        "This page has no such action. Load it again.",
    )
}
