//! Ranked full-text search over a snapshot's public text.
//!
//! An index is an immutable value in memory. That of a later snapshot shares its segments, and adds
//! one for the entries that read differently. Results depend on the snapshot alone, and not on the
//! publishes that led to it.

mod filter;
mod folding;
mod index;
mod phrase;
mod query;
mod ranking;
mod segment;
mod snippet;
mod spelling;
mod stems;
#[cfg(test)]
mod tests;
mod text;
mod typed;
mod typos;
mod words;

use serde::Serialize;

pub use self::filter::Filter;
pub use self::index::Index;
pub use self::typed::Typed;

#[derive(Debug, Serialize)]
pub struct Hit {
    #[serde(rename = "type")]
    pub content_type: String,
    pub key: String,
    pub title: String,
    /// Plain text around the first match.
    pub snippet: String,
    pub score: f32,
}

pub struct Search {
    pub query: String,
    pub content_type: Option<String>,
    pub offset: usize,
    pub limit: usize,
}
