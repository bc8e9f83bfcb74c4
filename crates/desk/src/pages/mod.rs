//! One file for each page, with what its forms do.

pub mod account;
pub mod agents;
pub mod autosave;
pub mod component_editor;
pub mod components;
pub mod content;
pub mod deletion;
mod destination;
pub mod downloads;
pub mod drafts;
mod editor;
pub mod entrance;
pub mod entry;
pub mod entry_editor;
mod entry_form;
pub mod facts;
mod history;
pub mod importer;
pub mod library;
pub mod logs;
pub mod lookup;
pub mod media_editor;
pub mod moving;
pub mod people;
mod policy_form;
pub mod prose;
pub mod queue;
pub mod redirects;
pub mod restoring;
pub mod rule_editor;
mod rule_form;
mod rule_seeds;
mod rule_trial;
pub mod rules;
mod sending;
pub mod set;
pub mod settings;
pub mod settings_editor;
mod settings_form;
pub mod tokens;
pub mod type_editor;
mod type_form;
pub mod types;
mod unpublished;
pub mod unreviewed;
pub mod uploads;
mod usages;
pub mod webhooks;

use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::{Code, Fault};

use crate::visit::Visit;

const PAGE_SIZE: usize = 50;

/// The entry or the file that the parameter `item` names.
fn entry_in_query(visit: &Visit) -> Result<EntryId, Fault> {
    let item: ItemId = visit.query.raw("item").parse()?;
    let message = "This can be done only with an entry or a file.";
    let id = item.plain_entry().cloned();
    id.ok_or_else(|| Fault::of(Code::ArgumentInvalid, message))
}

fn unknown_action() -> Fault {
    Fault::of(
        Code::ArgumentInvalid,
        "This page has no such action. Load it again.",
    )
}
