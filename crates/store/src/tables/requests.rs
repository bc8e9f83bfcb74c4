//! What people have asked of agents.

use crate::record::{Arg, given_conditions, record};
use crate::{Db, Result, Tx};

record!(RequestRow in "requests" {
    id: String,
    number: i64,
    status: String,
    asker_id: String,
    text: String,
    subject: String,
    draft_id: Option<String>,
    addressee_id: Option<String>,
    taker_id: Option<String>,
    reply: Option<String>,
    change_set_id: Option<String>,
    is_unread: bool,
    created_at: i64,
    changed_at: i64,
});

#[derive(Default)]
pub struct RequestFilter<'a> {
    pub status: Option<&'a str>,
    pub asker_id: Option<&'a str>,
    pub taker_id: Option<&'a str>,
    pub addressee_id: Option<&'a str>,
    pub draft_id: Option<&'a str>,
    /// Those that are addressed to this agent, or to none.
    pub open_to: Option<&'a str>,
}

impl RequestFilter<'_> {
    fn sql(&self) -> (String, Vec<Arg<'_>>) {
        let conditions = [
            ("status = ?", self.status),
            ("asker_id = ?", self.asker_id),
            ("taker_id = ?", self.taker_id),
            ("addressee_id = ?", self.addressee_id),
            ("draft_id = ?", self.draft_id),
            ("(addressee_id IS NULL OR addressee_id = ?)", self.open_to),
        ];
        given_conditions(&conditions)
    }
}

impl Db {
    pub async fn request(&mut self, id: &str) -> Result<Option<RequestRow>> {
        Ok(self.select("AND id = $2", &[id.into()]).await?.pop())
    }

    /// Newest first.
    pub async fn requests(
        &mut self,
        filter: &RequestFilter<'_>,
        skip: i64,
        limit: i64,
    ) -> Result<Vec<RequestRow>> {
        let (conditions, args) = filter.sql();
        let rest = format!("{conditions} ORDER BY number DESC LIMIT {limit} OFFSET {skip}");
        self.select(&rest, &args).await
    }

    pub async fn count_requests(&mut self, filter: &RequestFilter<'_>) -> Result<i64> {
        let (conditions, args) = filter.sql();
        self.count::<RequestRow>(&conditions, &args).await
    }

    pub async fn count_unread_requests(&mut self, asker_id: &str) -> Result<i64> {
        let args = [asker_id.into(), (&true).into()];
        self.count::<RequestRow>("AND asker_id = $2 AND is_unread = $3", &args)
            .await
    }

    pub async fn last_request_number(&mut self) -> Result<i64> {
        let sql = "SELECT MAX(number) FROM requests WHERE site_id = $1";
        self.number(sql, &[]).await
    }
}

impl Tx {
    pub async fn save_request(&mut self, request: RequestRow) -> Result<()> {
        self.upsert(&[request], "id").await
    }
}
