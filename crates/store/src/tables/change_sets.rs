use crate::record::{Arg, record};
use crate::{Db, Result, Tx};

record!(ChangeSetRow in "change_sets" {
    id: String,
    number: i64,
    state: String,
    initiator_id: String,
    open_session: Option<String>,
    created_at: i64,
    /// JSON: everything that no query looks for.
    details: String,
});

record!(CheckReportRow in "check_reports" {
    change_set_id: String,
    report: String,
});

#[derive(Default)]
pub struct SetFilter<'a> {
    /// Any state, if empty.
    pub states: Vec<&'a str>,
    pub initiator_id: Option<&'a str>,
    pub created_since: Option<i64>,
}

impl SetFilter<'_> {
    fn sql(&self) -> (String, Vec<Arg<'_>>) {
        let mut args: Vec<Arg> = self.states.iter().map(|state| (*state).into()).collect();
        let states: Vec<String> = (0..args.len())
            .map(|index| format!("${}", index + 2))
            .collect();
        let mut sql = if states.is_empty() {
            String::new()
        } else {
            format!("AND state IN ({})", states.join(", "))
        };
        let others = [
            ("initiator_id =", self.initiator_id.map(Arg::from)),
            ("created_at >", self.created_since.map(Arg::from)),
        ];
        for (test, arg) in others
            .into_iter()
            .filter_map(|(test, arg)| Some((test, arg?)))
        {
            args.push(arg);
            sql += &format!(" AND {test} ${}", args.len() + 1);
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
        self.select(
            "AND SUBSTR(id, 1, LENGTH($2)) = $2 LIMIT 2",
            &[prefix.into()],
        )
        .await
    }

    pub async fn change_set_of_session(
        &mut self,
        initiator_id: &str,
        session: &str,
    ) -> Result<Option<ChangeSetRow>> {
        Ok(self
            .select(
                "AND open_session = $2 AND initiator_id = $3",
                &[session.into(), initiator_id.into()],
            )
            .await?
            .pop())
    }

    /// Newest first, starting below the set numbered `before`.
    pub async fn change_sets(
        &mut self,
        filter: &SetFilter<'_>,
        before: i64,
        limit: i64,
    ) -> Result<Vec<ChangeSetRow>> {
        let (sql, mut args) = filter.sql();
        args.extend([before.into(), limit.into()]);
        self.select(
            &format!(
                "{sql} AND number < ${} ORDER BY number DESC LIMIT ${}",
                args.len(),
                args.len() + 1
            ),
            &args,
        )
        .await
    }

    pub async fn count_change_sets(&mut self, filter: &SetFilter<'_>) -> Result<i64> {
        let (sql, args) = filter.sql();
        self.count::<ChangeSetRow>(&sql, &args).await
    }

    pub async fn last_change_set_number(&mut self) -> Result<i64> {
        self.number(
            "SELECT number FROM change_sets WHERE site_id = $1 ORDER BY number DESC LIMIT 1",
            &[],
        )
        .await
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

    pub async fn save_check_report(&mut self, change_set_id: &str, report: String) -> Result<()> {
        self.upsert(
            &[CheckReportRow {
                change_set_id: change_set_id.to_owned(),
                report,
            }],
            "change_set_id",
        )
        .await
    }
}
