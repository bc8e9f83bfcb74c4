//! The engine, as far as delivery may use it.

use std::sync::Arc;
use std::time::Duration;

use fluentcms_core::changes::LocaleChanges;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use fluentcms_delivery::{Access, DeliveryResult, Hits, Memory, Sought, Source};
use fluentcms_engine::{Caller, Engine, Error, Search, Signer};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::cli::moment;

#[derive(Clone)]
pub struct Reader {
    pub engine: Engine,
    pub is_private: bool,
    pub memory: Arc<Memory>,
}

impl Reader {
    async fn preview(
        &self,
        site: Result<Arc<Snapshot>, Error>,
    ) -> DeliveryResult<(Arc<Snapshot>, Signer)> {
        let site = site.map_err(Error::into_faults)?;
        let signer = self.engine.signer().await.map_err(Error::into_faults)?;
        Ok((site, signer.clone()))
    }
}

impl Source for Reader {
    type Signer = Signer;
    type Caller = Caller;

    fn caller(&self) -> Caller {
        Caller::current()
    }

    fn is_private(&self) -> bool {
        self.is_private
    }

    async fn in_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> DeliveryResult<T> + Send + 'static,
    ) -> DeliveryResult<T> {
        self.engine
            .in_turn(work)
            .await
            .map_err(Error::into_faults)?
    }

    fn published(&self) -> Arc<Snapshot> {
        self.engine.snapshot().unwrap_or_default()
    }

    async fn access(&self, token: &str) -> Option<Access> {
        let token = Box::pin(self.engine.token_of(token)).await?;
        if token.preview {
            Some(Access::Preview)
        } else {
            Some(Access::Read)
        }
    }

    async fn at_revision(&self, revision: i64) -> DeliveryResult<Arc<Snapshot>> {
        self.engine
            .edition_at(revision)
            .await
            .map_err(Error::into_faults)
    }

    async fn after_change_set(&self, id: &str) -> DeliveryResult<(Arc<Snapshot>, Signer)> {
        self.preview(self.engine.edition_after(id).await).await
    }

    fn moment(&self, written: &str) -> Result<Timestamp, Fault> {
        // In a query, the `+` of an offset that is not encoded arrives as a space.
        let time = moment(written).or_else(|_| moment(&written.replace(' ', "+")));
        time.map_err(|advice| {
            Fault::of(Code::ArgumentInvalid, format!("For `at`, {advice}.")).at("at")
        })
    }

    async fn as_of(&self, time: Timestamp) -> DeliveryResult<(Arc<Snapshot>, Signer)> {
        self.preview(self.engine.edition_as_of(time).await).await
    }

    async fn changes_since(&self, revision: i64) -> DeliveryResult<(i64, Arc<Vec<LocaleChanges>>)> {
        self.engine
            .locale_changes_since(revision)
            .await
            .map_err(Error::into_faults)
    }

    async fn search(&self, site: Arc<Snapshot>, sought: Sought) -> DeliveryResult<Hits> {
        let search = Search {
            query: sought.words,
            content_type: sought.slug,
            offset: sought.page.start,
            limit: sought.page.len(),
        };
        let found = self
            .engine
            .search_published_where(site, search, sought.filter, sought.now);
        let found = found.await.map_err(Error::into_faults)?;
        Ok(Hits {
            hits: found.hits.iter().map(|hit| json!(hit)).collect(),
            total: found.total,
            is_lasting: !found.reads_clock,
        })
    }

    async fn attribution(&self, change_set_id: &str) -> Option<Arc<Value>> {
        // The entry is worth more than its reviewers' names, so a database that is down holds it up
        // only briefly.
        let attribution = self.engine.attribution(change_set_id);
        let in_time = tokio::time::timeout(Duration::from_secs(1), attribution).await;
        in_time.ok()?.ok()
    }
}
