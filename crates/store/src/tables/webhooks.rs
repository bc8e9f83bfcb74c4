//! Webhooks: where events are sent.

use crate::record::record;
use crate::{Db, Result, Tx};

record!(WebhookRow in "webhooks" {
    id: String,
    url: String,
    /// A JSON list.
    events: String,
    secret: String,
    created_at: i64,
    disabled_at: Option<i64>,
    paused_until: Option<i64>,
    /// JSON, if absent.
    format: Option<String>,
});

impl Db {
    pub async fn webhooks(&mut self) -> Result<Vec<WebhookRow>> {
        self.select("ORDER BY created_at", &[]).await
    }
}

impl Tx {
    pub async fn save_webhook(&mut self, webhook: WebhookRow) -> Result<()> {
        self.upsert(&[webhook], "id").await
    }

    pub async fn remove_webhook(&mut self, id: &str) -> Result<()> {
        let sql = "DELETE FROM webhooks WHERE site_id = $1 AND id = $2";
        self.execute(sql, &[id.into()]).await?;
        Ok(())
    }
}
