//! Turns values into markup. Whatever an agent may have written goes through `text` or
//! `markdown`.

pub mod changes;
pub mod frame;
pub mod markdown;
pub mod text;
pub mod type_changes;
pub mod urls;
pub mod values;
pub mod widgets;
pub mod word_diff;
