//! All that delivery can ask of the rest of the program.

use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use fluentcms_core::Fault;
use fluentcms_core::changes::LocaleChanges;
use fluentcms_core::links::Extras;
use fluentcms_core::snapshot::Snapshot;
use jiff::Timestamp;
use serde_json::Value;

pub type DeliveryResult<T> = Result<T, Vec<Fault>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Preview,
}

/// What a search asks for.
pub struct Sought {
    pub words: String,
    pub slug: Option<String>,
    /// As a list takes it.
    pub filter: Option<Value>,
    pub now: Timestamp,
    pub page: Range<usize>,
}

pub struct Hits {
    /// Those of the page. Each has its `type` and `key`.
    pub hits: Vec<Value>,
    pub total: usize,
    /// The same are found for as long as the site is the same.
    pub is_lasting: bool,
}

pub trait Source: Send + Sync + 'static {
    /// Signs the addresses of files that are not published.
    type Signer: Extras + Clone + Send + Sync + 'static;

    /// Whose turn costly work takes.
    type Caller: Eq + Hash + Send + 'static;

    fn caller(&self) -> Self::Caller;

    fn is_private(&self) -> bool;

    /// Runs work that would hold up other requests, once its caller's turn has come.
    fn in_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> DeliveryResult<T> + Send + 'static,
    ) -> impl Future<Output = DeliveryResult<T>> + Send;

    /// Each request asks once, so that it reads one revision throughout.
    fn published(&self) -> Arc<Snapshot>;

    fn access(&self, token: &str) -> impl Future<Output = Option<Access>> + Send;

    fn at_revision(
        &self,
        revision: i64,
    ) -> impl Future<Output = DeliveryResult<Arc<Snapshot>>> + Send;

    fn after_change_set(
        &self,
        id: &str,
    ) -> impl Future<Output = DeliveryResult<(Arc<Snapshot>, Self::Signer)>> + Send;

    /// Reads the parameter `at`.
    fn moment(&self, written: &str) -> Result<Timestamp, Fault>;

    /// Once every schedule up to a time has run.
    fn as_of(
        &self,
        time: Timestamp,
    ) -> impl Future<Output = DeliveryResult<(Arc<Snapshot>, Self::Signer)>> + Send;

    /// With the revision that they lead to.
    fn changes_since(
        &self,
        revision: i64,
    ) -> impl Future<Output = DeliveryResult<(i64, Arc<Vec<LocaleChanges>>)>> + Send;

    fn search(
        &self,
        site: Arc<Snapshot>,
        sought: Sought,
    ) -> impl Future<Output = DeliveryResult<Hits>> + Send;

    /// `{reviewers, sources}` of a set, unless that cannot be learned now.
    fn attribution(&self, change_set_id: &str) -> impl Future<Output = Option<Arc<Value>>> + Send;
}
