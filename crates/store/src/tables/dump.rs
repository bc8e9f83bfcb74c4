//! Every table as lines of JSON, which mean the same in either database.

use std::io::{BufRead, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::change_sets::CheckReportRow;

use super::*;
use crate::record::Record;
use crate::{Db, Error, Result, Tx};

/// The longest row holds a file that waits to be imported.
const LINE_BYTES: u64 = 300 << 20;
const BATCH_BYTES: usize = 1 << 20;

macro_rules! tables {
    ($($row:ty),*) => {
        /// Every table but `sites`, `migrations` and `live_items`, which follows from the others.
        pub const TABLES: &[&str] = &[$(<$row>::TABLE),*];

        impl Db {
            /// Gives the number of rows written.
            pub async fn dump(&mut self, table: &str, out: &mut impl Write) -> Result<u64> {
                $(if table == <$row>::TABLE { return self.dump_rows::<$row>(out).await; })*
                Ok(0)
            }
        }

        impl Tx {
            /// Replaces the table's rows, and gives the number read.
            pub async fn load(&mut self, table: &str, lines: impl BufRead) -> Result<u64> {
                $(if table == <$row>::TABLE { return self.load_rows::<$row>(lines).await; })*
                Ok(0)
            }
        }
    };
}

tables!(
    PersonRow,
    SecretRow,
    SignInRulesRow,
    IdentityRow,
    SecondFactorRow,
    UnfinishedSignInRow,
    AgentRow,
    ConnectionRulesRow,
    OAuthClientRow,
    OAuthCodeRow,
    OAuthTokenRow,
    ChangeSetRow,
    VersionRow,
    OperationRow,
    PublicationRow,
    FormerPathRow,
    CheckReportRow,
    JobRow,
    ImportFileRow,
    AuditRow,
    ToolCallRow,
    ModelCallRow,
    RulingRow,
    MediaFileRow,
    MoveMarksRow,
    DownloadRow,
    WebhookRow,
    CurrentDraftRow,
    AutosaveRow,
    SentFormRow,
    CommentRow,
    AmendmentRow,
    LookRow,
    ViewedItemRow,
    NoticeRow,
    NoticeChoiceRow,
    MailSenderRow,
    StaleFactRow,
    RequestRow,
    TaskRow,
    TaskProposalRow,
    RunRow,
    RunStepRow
);

impl Db {
    async fn dump_rows<R: Record + Serialize>(&mut self, out: &mut impl Write) -> Result<u64> {
        let sql = format!(
            "SELECT {} FROM {} WHERE site_id = $1",
            R::columns(),
            R::TABLE
        );
        let mut count = 0;
        self.each_row(&sql, &[], |row| {
            let record = R::read(&row, &mut 0)?;
            serde_json::to_writer(&mut *out, &record).map_err(archive)?;
            count += 1;
            out.write_all(b"\n").map_err(archive)
        })
        .await?;
        Ok(count)
    }
}

impl Tx {
    async fn load_rows<R: Record + DeserializeOwned>(
        &mut self,
        mut lines: impl BufRead,
    ) -> Result<u64> {
        let sql = format!("DELETE FROM {} WHERE site_id = $1", R::TABLE);
        self.execute(&sql, &[]).await?;
        let mut batch: Vec<R> = Vec::new();
        let mut batch_bytes = 0;
        let mut count = 0;
        let mut line = Vec::new();
        while read_line(&mut lines, &mut line)? > 0 {
            batch.push(serde_json::from_slice(&line).map_err(archive)?);
            batch_bytes += line.len();
            count += 1;
            line.clear();
            if batch_bytes > BATCH_BYTES {
                self.insert(&batch).await?;
                batch.clear();
                batch_bytes = 0;
            }
        }
        self.insert(&batch).await?;
        Ok(count)
    }
}

/// Gives the number of bytes read, which is 0 at the end.
fn read_line(lines: &mut impl BufRead, line: &mut Vec<u8>) -> Result<usize> {
    let mut limited = lines.take(LINE_BYTES);
    limited.read_until(b'\n', line).map_err(archive)
}

fn archive(cause: impl ToString) -> Error {
    Error::Archive(cause.to_string())
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_table_is_dumped() {
        let migrations = crate::migrate::MIGRATIONS.iter();
        let sql: String = migrations.map(|migration| migration.tables).collect();
        let made = sql
            .split("CREATE TABLE ")
            .skip(1)
            .filter_map(|rest| rest.split(' ').next());
        let left_out: Vec<&str> = made
            .filter(|table| !super::TABLES.contains(table))
            .collect();
        assert_eq!(left_out, ["sites", "live_items"]);
    }
}
