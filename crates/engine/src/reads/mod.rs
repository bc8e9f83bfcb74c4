mod access;
mod change_sets;
mod content_types;
mod facts;
mod history;
mod rules;
mod view;

pub(crate) use self::access::DAY_MICROS;
pub use self::access::Remaining;
pub use self::change_sets::{Checked, OperationSummary, SetQuery, SetReview};
pub(crate) use self::content_types::type_not_found;
pub use self::facts::{FactStatus, ListedFact, Usage, Use};
pub use self::history::{HistoryItem, HistoryQuery};
pub use self::view::View;
pub use crate::type_chain::CurrentType;
