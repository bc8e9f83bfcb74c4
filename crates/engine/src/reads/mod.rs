//! The use cases that only read.

mod access;
mod browse;
mod campaigns;
mod change_sets;
mod checks;
mod content_types;
mod contests;
mod editions;
mod facts;
mod finding;
mod forecast;
mod history;
mod overview;
mod pending;
mod queue;
mod rules;
mod selection;
mod settings;
mod site_audit;
mod status;
mod text;
mod translations;
mod unpublished;
mod view;
mod xliff;

pub(crate) use self::access::DAY_MICROS;
pub use self::access::Remaining;
pub use self::browse::{Browse, Browsed, Shelf};
pub use self::change_sets::{OperationSummary, SetQuery, SetReview};
pub use self::checks::Checked;
pub(crate) use self::checks::Rechecks;
pub(crate) use self::content_types::type_not_found;
pub use self::contests::Contest;
pub(crate) use self::editions::Editions;
pub use self::facts::{FactStatus, ListedFact, Usage, Use};
pub use self::finding::Found;
pub use self::history::{HistoryItem, HistoryQuery};
pub use self::pending::{PendingChange, Stage};
pub(crate) use self::queue::Reroutings;
pub use self::queue::{Planned, Queued};
pub use self::selection::Selection;
pub use self::settings::SettingsRead;
pub use self::site_audit::Audited;
pub use self::status::Backlog;
pub use self::text::{FoundText, Matches, TextPlace};
pub use self::translations::{
    ListedTranslation, TranslationCounts, TranslationQuery, Translations,
};
pub use self::view::View;
pub use crate::type_chain::CurrentType;
pub use fluentcms_search::Typed;
