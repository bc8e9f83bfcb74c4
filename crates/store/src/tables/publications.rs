use super::StoredDoc;
use crate::record::{Record, Row, record};
use crate::{Db, Result, Tx};

record!(PublicationRow in "publications" {
    item: String,
    revision: i64,
    version: Option<i64>,
    previous_version: Option<i64>,
    change_set_id: String,
    provenance: String,
});

pub type LoadedPublication = (PublicationRow, Option<StoredDoc>);

/// A statement for each item's newest publication as of revision `$2`. The `+ 0` keeps the planner on the index by
/// item, even before the table has statistics.
fn latest(rest: &str) -> String {
    format!(
        "SELECT {}, v.number, v.change_set_id, v.doc FROM publications
         LEFT JOIN versions v ON v.item = publications.item AND v.number = version AND v.site_id = $1
         WHERE publications.site_id = $1 {rest} AND revision + 0 = (
             SELECT MAX(other.revision + 0) FROM publications other
             WHERE other.item = publications.item AND other.revision + 0 <= $2 AND other.site_id = $1)",
        PublicationRow::columns()
    )
}

fn load(row: Row) -> Result<LoadedPublication> {
    let next = &mut 0;
    Ok((
        PublicationRow::read(&row, next)?,
        StoredDoc::read(&row, next)?,
    ))
}

impl Db {
    pub async fn revision(&mut self) -> Result<i64> {
        self.number("SELECT revision FROM sites WHERE id = $1", &[])
            .await
    }

    /// One of the rows that a revision wrote.
    pub async fn publication_in(&mut self, revision: i64) -> Result<Option<PublicationRow>> {
        Ok(self
            .select("AND revision = $2 LIMIT 1", &[revision.into()])
            .await?
            .pop())
    }

    /// The state at revision `until` of every item that changed after revision `since`. Each row is `read` as it
    /// arrives, so that a whole site is never in memory twice.
    pub async fn published_between<T>(
        &mut self,
        since: i64,
        until: i64,
        read: impl Fn(LoadedPublication) -> T,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.each_row(
            &latest("AND revision > $3"),
            &[until.into(), since.into()],
            |row| load(row).map(|row| all.push(read(row))),
        )
        .await?;
        Ok(all)
    }

    /// The state at `revision` of those of `items` that had been published by then.
    pub async fn published_at(
        &mut self,
        revision: i64,
        items: &[String],
    ) -> Result<Vec<LoadedPublication>> {
        let rows = self
            .rows_for(
                &latest("AND publications.item IN ({keys})"),
                &[revision.into()],
                items,
            )
            .await?;
        rows.into_iter().map(load).collect()
    }

    pub async fn items_published_after(&mut self, revision: i64) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT item FROM publications WHERE site_id = $1 AND revision > $2";
        self.rows(sql, &[revision.into()])
            .await?
            .iter()
            .map(|row| row.get(0))
            .collect()
    }

    /// Oldest first.
    pub async fn publications_of(&mut self, item: &str) -> Result<Vec<PublicationRow>> {
        self.select("AND item = $2 ORDER BY revision + 0", &[item.into()])
            .await
    }

    pub async fn was_published(&mut self, item: &str, version: i64) -> Result<bool> {
        Ok(self
            .count::<PublicationRow>(
                "AND item = $2 AND version = $3",
                &[item.into(), version.into()],
            )
            .await?
            > 0)
    }
}

impl Tx {
    pub async fn publish(&mut self, revision: i64, publications: &[PublicationRow]) -> Result<()> {
        self.insert(publications).await?;
        self.execute(
            "UPDATE sites SET revision = $2 WHERE id = $1",
            &[revision.into()],
        )
        .await
        .map(drop)
    }
}
