//! Turns values into markup. Whatever an agent may have written goes through `text` or
//! `markdown`.

pub mod addresses;
pub mod asking;
pub mod campaigns;
pub mod changes;
pub mod comparison;
pub mod faults;
pub mod focus;
pub mod frame;
pub mod locales;
pub mod markdown;
mod notices;
pub mod pictures;
pub mod places;
mod prose_diff;
pub mod qr;
pub mod schedule_events;
pub mod setting_changes;
pub mod standing;
pub mod text;
pub mod type_changes;
pub mod urls;
pub mod values;
pub mod widgets;
pub mod word_diff;
