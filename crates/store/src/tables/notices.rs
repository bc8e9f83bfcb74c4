//! What people are yet to be told, and how they want it.

use crate::record::record;
use crate::{Db, Result, Tx};

record!(NoticeRow in "notices" {
    id: String,
    job_id: String,
    /// JSON.
    content: String,
    created_at: i64,
});

record!(NoticeChoiceRow in "notice_choices" {
    person_id: String,
    /// JSON.
    paces: String,
    zone: String,
});

record!(MailSenderRow in "mail_senders" {
    address: String,
});

record!(StaleFactRow in "stale_facts" {
    id: String,
});

impl Db {
    /// Oldest first.
    pub async fn notices(&mut self, job_id: &str) -> Result<Vec<NoticeRow>> {
        self.select("AND job_id = $2 ORDER BY created_at, id", &[job_id.into()])
            .await
    }

    pub async fn notice_choices(&mut self) -> Result<Vec<NoticeChoiceRow>> {
        self.select("", &[]).await
    }

    pub async fn mail_sender(&mut self) -> Result<Option<String>> {
        let mut rows: Vec<MailSenderRow> = self.select("", &[]).await?;
        Ok(rows.pop().map(|row| row.address))
    }

    pub async fn stale_facts(&mut self) -> Result<Vec<String>> {
        self.texts("SELECT id FROM stale_facts WHERE site_id = $1", &[])
            .await
    }
}

impl Tx {
    pub async fn add_notice(&mut self, notice: NoticeRow) -> Result<()> {
        self.insert(&[notice]).await
    }

    pub async fn remove_notices(&mut self, ids: &[String]) -> Result<()> {
        let sql = "DELETE FROM notices WHERE site_id = $1 AND id IN ({keys})";
        self.rows_for(sql, &[], ids).await?;
        Ok(())
    }

    pub async fn save_notice_choice(&mut self, choice: NoticeChoiceRow) -> Result<()> {
        self.upsert(&[choice], "person_id").await
    }

    pub async fn save_mail_sender(&mut self, address: Option<String>) -> Result<()> {
        self.execute("DELETE FROM mail_senders WHERE site_id = $1", &[])
            .await?;
        match address {
            Some(address) => self.insert(&[MailSenderRow { address }]).await,
            None => Ok(()),
        }
    }

    pub async fn add_stale_facts(&mut self, facts: &[StaleFactRow]) -> Result<()> {
        self.insert(facts).await
    }

    pub async fn remove_stale_facts(&mut self, ids: &[String]) -> Result<()> {
        let sql = "DELETE FROM stale_facts WHERE site_id = $1 AND id IN ({keys})";
        self.rows_for(sql, &[], ids).await?;
        Ok(())
    }
}
