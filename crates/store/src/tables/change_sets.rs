//! Sets, without their operations.

use crate::record::{Arg, record};
use crate::session::placeholders;
use crate::{Db, Result, Tx};

record!(ChangeSetRow in "change_sets" {
    id: String,
    number: i64,
    state: String,
    initiator_id: String,
    sponsor_id: Option<String>,
    open_session: Option<String>,
    created_at: i64,
    /// JSON: everything that no query looks for.
    details: String,
});

record!(CheckReportRow in "check_reports" {
    change_set_id: String,
    report: String,
});

/// Inside a JSON string the quotes would be escaped, so no text of a user's can match.
const HAS_ENDED: &str = r#"details LIKE '%"ended_after":%'"#;
const WAS_SUBMITTED: &str = r#"details LIKE '%"round":%'"#;
const WAS_MISSED: &str = r#"details LIKE '%"missed":%'"#;
const WAS_REOPENED: &str = r#"details LIKE '%"reopened_by":%'"#;

#[derive(Default)]
pub struct SetFilter<'a> {
    /// Any state, if empty.
    pub states: Vec<&'a str>,
    pub initiator_id: Option<&'a str>,
    pub sponsor_id: Option<&'a str>,
    pub created_since: Option<i64>,
}

impl SetFilter<'_> {
    fn sql(&self) -> (String, Vec<Arg<'_>>) {
        let mut sql = String::new();
        let mut args: Vec<Arg> = self.states.iter().map(|state| (*state).into()).collect();
        if !args.is_empty() {
            sql += &format!("AND state IN ({})", placeholders(2, args.len()));
        }
        if let Some(initiator_id) = self.initiator_id {
            args.push(initiator_id.into());
            sql += &format!(" AND initiator_id = ${}", args.len() + 1);
        }
        if let Some(sponsor_id) = self.sponsor_id {
            args.push(sponsor_id.into());
            sql += &format!(" AND sponsor_id = ${}", args.len() + 1);
        }
        if let Some(since) = self.created_since {
            args.push(since.into());
            sql += &format!(" AND created_at > ${}", args.len() + 1);
        }
        (sql, args)
    }
}

impl Db {
    pub async fn change_set(&mut self, id: &str) -> Result<Option<ChangeSetRow>> {
        Ok(self.select("AND id = $2", &[id.into()]).await?.pop())
    }

    /// Up to two sets, which is enough to tell whether the prefix is ambiguous.
    pub async fn change_sets_by_prefix(&mut self, prefix: &str) -> Result<Vec<ChangeSetRow>> {
        let rest = "AND SUBSTR(id, 1, LENGTH($2)) = $2 LIMIT 2";
        self.select(rest, &[prefix.into()]).await
    }

    pub async fn change_set_of_session(
        &mut self,
        initiator_id: &str,
        session: &str,
    ) -> Result<Option<ChangeSetRow>> {
        let rest = "AND open_session = $2 AND initiator_id = $3";
        let args = [session.into(), initiator_id.into()];
        Ok(self.select(rest, &args).await?.pop())
    }

    /// In any state. `quoted` is the session's name as a JSON string.
    pub async fn latest_set_of_session(
        &mut self,
        initiator_id: &str,
        quoted: &str,
    ) -> Result<Option<ChangeSetRow>> {
        // `LIKE` would ignore case on SQLite, and the two databases share no other search.
        let rest = "AND initiator_id = $2 AND REPLACE(details, $3, '') <> details
                    ORDER BY created_at DESC LIMIT 1";
        let member = format!(r#""session_id":{quoted}"#);
        let args = [initiator_id.into(), member.as_str().into()];
        Ok(self.select(rest, &args).await?.pop())
    }

    /// Newest first, starting below the set numbered `before`.
    pub async fn change_sets(
        &mut self,
        filter: &SetFilter<'_>,
        before: i64,
        limit: i64,
    ) -> Result<Vec<ChangeSetRow>> {
        let (sql, mut args) = filter.sql();
        args.push(before.into());
        let before_place = args.len() + 1;
        args.push(limit.into());
        let limit_place = args.len() + 1;
        let rest =
            format!("{sql} AND number < ${before_place} ORDER BY number DESC LIMIT ${limit_place}");
        self.select(&rest, &args).await
    }

    /// Those that have an operation on an item whose address starts so, newest first.
    pub async fn change_sets_touching(
        &mut self,
        filter: &SetFilter<'_>,
        prefix: &str,
    ) -> Result<Vec<ChangeSetRow>> {
        let (sql, mut args) = filter.sql();
        args.push(prefix.into());
        let place = args.len() + 1;
        // As a value and not as `EXISTS`, which PostgreSQL would turn into a join over every set's
        // operations. In order, or after one large set it would expect a match early in the table,
        // and read the table for each set.
        let rest = format!(
            "{sql} AND (SELECT 1 FROM operations WHERE change_set_id = change_sets.id
                        AND SUBSTR(item, 1, LENGTH(${place})) = ${place}
                        ORDER BY item LIMIT 1) = 1
             ORDER BY number + 0 DESC"
        );
        self.select(&rest, &args).await
    }

    pub async fn count_change_sets(&mut self, filter: &SetFilter<'_>) -> Result<i64> {
        let (sql, args) = filter.sql();
        self.count::<ChangeSetRow>(&sql, &args).await
    }

    /// Whether at least so many match. Far below that it counts none, since the site has numbered
    /// no more sets since the first of them. The margin is for clocks that differ.
    pub async fn has_change_sets(&mut self, filter: &SetFilter<'_>, count: i64) -> Result<bool> {
        let (rest, args) = filter.sql();
        let sql = format!(
            "SELECT (SELECT MAX(number) FROM change_sets) - number + 1 FROM change_sets
             WHERE site_id + 0 = $1 {rest} ORDER BY created_at LIMIT 1"
        );
        if self.number(&sql, &args).await? < count / 2 {
            return Ok(false);
        }
        Ok(self.count_change_sets(filter).await? >= count)
    }

    /// The undecided sets that have been submitted, newest first.
    pub async fn sets_in_review(&mut self) -> Result<Vec<ChangeSetRow>> {
        let rest = format!(
            "AND state IN ('open', 'checks_running', 'checks_failed', 'awaiting_review', 'approved')
             AND {WAS_SUBMITTED} ORDER BY number + 0 DESC"
        );
        self.select(&rest, &[]).await
    }

    /// Those of them that could be waiting for this person. Agents' failed sets pile up, and are
    /// not read.
    pub async fn sets_that_may_wait_for(&mut self, person_id: &str) -> Result<Vec<ChangeSetRow>> {
        let rest = format!(
            "AND state IN ('open', 'checks_failed', 'awaiting_review', 'approved')
             AND (state IN ('awaiting_review', 'approved') OR initiator_id IN ($2, 'campaign')
                  OR {WAS_MISSED} OR {WAS_REOPENED})"
        );
        self.select(&rest, &[person_id.into()]).await
    }

    pub async fn ended_or_reverted_sets(&mut self) -> Result<Vec<ChangeSetRow>> {
        let rest = format!("AND (state = 'reverted' OR {HAS_ENDED})");
        self.select(&rest, &[]).await
    }

    /// Of the newest `limit` that were published or rejected: how many there are, and how many were
    /// rejected, or reverted other than by a campaign's end.
    pub async fn count_judged_sets(
        &mut self,
        filter: &SetFilter<'_>,
        limit: i64,
    ) -> Result<(i64, i64)> {
        let (rest, mut args) = filter.sql();
        args.push(limit.into());
        // `IS TRUE` leaves the index by time as the only one to choose. Unlike `+ 0`, it keeps
        // PostgreSQL's estimate of the rows, without which it would sort them all.
        let sql = format!(
            "SELECT COUNT(*), COUNT(failed) FROM (
                 SELECT CASE WHEN state = 'published' THEN NULL
                             WHEN state = 'reverted' AND {HAS_ENDED} THEN NULL
                             ELSE 1 END AS failed
                 FROM change_sets
                 WHERE (site_id = $1 AND state IN ('published', 'rejected', 'reverted')) IS TRUE
                   {rest}
                 ORDER BY created_at DESC LIMIT ${}
             ) newest",
            args.len() + 1
        );
        let row = self.rows(&sql, &args).await?.pop();
        let row = row.ok_or(sqlx::Error::RowNotFound)?;
        Ok((row.get(0)?, row.get(1)?))
    }

    pub async fn last_change_set_number(&mut self) -> Result<i64> {
        let sql = "SELECT number FROM change_sets WHERE site_id = $1 ORDER BY number DESC LIMIT 1";
        self.number(sql, &[]).await
    }

    pub async fn check_report(&mut self, change_set_id: &str) -> Result<Option<String>> {
        let mut rows: Vec<CheckReportRow> = self
            .select("AND change_set_id = $2", &[change_set_id.into()])
            .await?;
        Ok(rows.pop().map(|row| row.report))
    }
}

impl Tx {
    pub async fn save_change_set(&mut self, change_set: ChangeSetRow) -> Result<()> {
        self.upsert(&[change_set], "id").await
    }

    /// For a stored set whose other columns are as they were. It rewrites no index.
    pub async fn save_details(&mut self, change_set: ChangeSetRow) -> Result<()> {
        let sql = "UPDATE change_sets SET details = $3 WHERE site_id = $1 AND id = $2";
        let args = [(&change_set.id).into(), (&change_set.details).into()];
        self.execute(sql, &args).await?;
        Ok(())
    }

    pub async fn save_check_report(&mut self, change_set_id: &str, report: String) -> Result<()> {
        let row = CheckReportRow {
            change_set_id: change_set_id.to_owned(),
            report,
        };
        self.upsert(&[row], "change_set_id").await
    }
}
