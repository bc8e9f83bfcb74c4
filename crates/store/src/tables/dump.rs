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
    AgentRow,
    ChangeSetRow,
    VersionRow,
    OperationRow,
    PublicationRow,
    CheckReportRow,
    JobRow,
    ImportFileRow,
    AuditRow,
    ToolCallRow,
    ModelCallRow,
    RulingRow,
    MediaFileRow,
    WebhookRow
);

impl Db {
    async fn dump_rows<R: Record + Serialize>(&mut self, out: &mut impl Write) -> Result<u64> {
        let mut count = 0;
        self.each_row(
            &format!(
                "SELECT {} FROM {} WHERE site_id = $1",
                R::columns(),
                R::TABLE
            ),
            &[],
            |row| {
                serde_json::to_writer(&mut *out, &R::read(&row, &mut 0)?).map_err(archive)?;
                count += 1;
                out.write_all(b"\n").map_err(archive)
            },
        )
        .await?;
        Ok(count)
    }
}

impl Tx {
    async fn load_rows<R: Record + DeserializeOwned>(
        &mut self,
        mut lines: impl BufRead,
    ) -> Result<u64> {
        self.execute(&format!("DELETE FROM {} WHERE site_id = $1", R::TABLE), &[])
            .await?;
        let (mut batch, mut bytes, mut count, mut line) = (Vec::<R>::new(), 0, 0, Vec::new());
        while lines
            .by_ref()
            .take(LINE_BYTES)
            .read_until(b'\n', &mut line)
            .map_err(archive)?
            > 0
        {
            batch.push(serde_json::from_slice(&line).map_err(archive)?);
            (bytes, count) = (bytes + line.len(), count + 1);
            line.clear();
            if bytes > BATCH_BYTES {
                self.insert(&std::mem::take(&mut batch)).await?;
                bytes = 0;
            }
        }
        self.insert(&batch).await.map(|()| count)
    }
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
        assert_eq!(
            made.filter(|table| !super::TABLES.contains(table))
                .collect::<Vec<_>>(),
            ["sites", "live_items"]
        );
    }
}
