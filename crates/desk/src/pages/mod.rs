//! One file for each page, with what its forms do.

pub mod account;
pub mod agents;
mod area_form;
pub mod asking;
pub mod autosave;
pub mod calendar;
pub mod challenge;
pub mod component_editor;
pub mod components;
pub mod connections;
pub mod consent;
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
pub mod field;
mod first_steps;
mod history;
pub mod importer;
pub mod library;
pub mod listing;
pub mod logs;
pub mod lookup;
pub mod media_editor;
pub mod moving;
pub mod moving_in;
mod notice_choices;
pub mod own_sign_in;
mod pending;
pub mod people;
mod policy_form;
pub mod prose;
pub mod queue;
pub mod redirects;
pub mod rendering;
pub mod restoring;
pub mod rule_editor;
mod rule_form;
mod rule_seeds;
mod rule_trial;
pub mod rules;
pub mod search;
mod sending;
pub mod set;
mod set_rows;
pub mod settings;
pub mod settings_editor;
mod settings_form;
mod settings_locales;
pub mod signing_in;
pub mod site_audit;
pub mod sso;
mod standing;
pub mod tokens;
pub mod translation;
pub mod type_editor;
mod type_form;
pub mod types;
pub mod unreviewed;
pub mod upkeep;
pub mod uploads;
mod usages;
pub mod webhooks;

use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::{Code, Fault};

use crate::show::urls;
use crate::visit::Visit;

const PAGE_SIZE: usize = 50;

/// The entry or the file that the parameter `item` names.
fn entry_in_query(visit: &Visit) -> Result<EntryId, Fault> {
    let item: ItemId = visit.query.raw("item").parse()?;
    let message = "This can be done only with an entry or a file.";
    let id = item.plain_entry().cloned();
    id.ok_or_else(|| Fault::of(Code::ArgumentInvalid, message))
}

/// The address, inside the set that this page's own address names, if it names one.
fn in_set(visit: &Visit, url: &str) -> String {
    urls::with(url, &[("set", visit.query.raw("set"))])
}

fn unknown_action() -> Fault {
    Fault::of(
        Code::ArgumentInvalid,
        "This page has no such action. Load it again.",
    )
}
