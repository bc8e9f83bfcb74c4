//! The use cases that change something. Each authorises, writes and audits.

mod agents;
mod areas;
mod bundle;
mod carry_renames;
mod check;
mod decide;
mod delete_entry;
mod delete_type;
mod draft;
mod end_campaign;
mod hand_over;
mod import;
mod import_job;
mod lapse;
mod leave_out;
mod move_entry;
mod people;
mod propose_component;
mod propose_rule;
mod publish;
mod reasons;
mod relink;
mod restore_entry;
mod revert;
mod revise_type;
mod rewrite;
mod rule_trial;
mod schedule;
mod scopes;
mod sign_in;
mod split;
mod steps;
mod warnings;
mod write_entries;
mod write_entry;
mod write_media;
mod write_settings;
mod write_type;
mod xliff;

pub use self::agents::IssuedKey;
pub(crate) use self::agents::find_agent;
pub use self::areas::AreaChoice;
pub use self::bundle::{Bundle, Bundled, InspectedFile, LocalValues, PastMarks};
pub use self::delete_entry::{DeletedEntry, Links};
pub use self::draft::Target;
pub(crate) use self::hand_over::own_draft;
pub use self::import::{Import, ImportOrder, ImportSummary, Imported, Skipping};
pub use self::import_job::{ImportJob, JobState};
pub use self::move_entry::MovedEntry;
pub use self::people::NewPerson;
pub(crate) use self::people::person_row;
pub use self::propose_component::{ComponentWrite, WrittenComponent};
pub use self::propose_rule::{ProposedRule, TriedRule};
pub use self::reasons::Correction;
pub use self::revert::LaterChanges;
pub use self::revise_type::{RevisedType, TypeRevision};
pub use self::rewrite::{EditedEntry, EntriesUpdate, Example, Mode, Replaced, Rewritten};
pub(crate) use self::rewrite::{PastRewrite, Reshaping, Reshapings};
pub use self::rule_trial::{Judging, PastSet, RuleTrial};
pub(crate) use self::scopes::{audited_policy, edited};
pub(crate) use self::sign_in::EntranceState;
pub use self::sign_in::{
    Answered, Arrival, Challenge, Departure, Enrolment, Entrance, Roles, SignInRules, SsoReturn,
    WaysIn,
};
pub use self::split::Split;
pub use self::write_entries::{Tally, WrittenEntries};
pub use self::write_entry::{EntryWrite, Expected, WrittenEntry};
pub use self::write_media::FileChoice;
pub use self::write_settings::WrittenSettings;
pub use self::write_type::WrittenType;
pub use self::xliff::{
    FieldPlace, SkipReason, SkippedField, XliffImport, XliffImported, XliffReport,
};
