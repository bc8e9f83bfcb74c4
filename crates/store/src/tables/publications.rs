//! Which versions went live in which revision, and which are live now.

use super::StoredDoc;
use crate::record::{Row, record};
use crate::{Db, Result, Tx};

record!(PublicationRow in "publications" {
    item: String,
    revision: i64,
    version: Option<i64>,
    previous_version: Option<i64>,
    change_set_id: String,
    provenance: String,
});

/// An item as one publish left it.
pub struct PublishedItem {
    pub item: String,
    pub provenance: String,
    /// Absent if it was deleted.
    pub doc: Option<StoredDoc>,
}

impl PublishedItem {
    fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            item: row.get(0)?,
            provenance: row.get(1)?,
            doc: StoredDoc::read(row, &mut 2)?,
        })
    }
}

/// A statement for each item's newest publication among those that match. They are picked out
/// first, so that a planner without statistics has one index to choose.
fn newest_where(condition: &str) -> String {
    format!(
        "WITH matching AS MATERIALIZED (
             SELECT item, revision, version, provenance FROM publications
             WHERE site_id = $1 AND {condition}
         ), aged AS (
             SELECT item, version, provenance,
                 ROW_NUMBER() OVER (PARTITION BY item ORDER BY revision DESC) AS age
             FROM matching
         )
         SELECT aged.item, provenance, v.number, v.change_set_id, v.doc FROM aged
         LEFT JOIN versions v ON v.item = aged.item AND v.number = version AND v.site_id = $1
         WHERE age = 1"
    )
}

impl Db {
    pub async fn revision(&mut self) -> Result<i64> {
        self.number("SELECT live_revision FROM sites WHERE id = $1", &[])
            .await
    }

    /// Up to `limit` of the rows that a revision wrote.
    pub async fn publications_in(
        &mut self,
        revision: i64,
        limit: i64,
    ) -> Result<Vec<PublicationRow>> {
        let rest = "AND revision = $2 LIMIT $3";
        self.select(rest, &[revision.into(), limit.into()]).await
    }

    /// Everything that is live. Each is visited as it arrives, so that a site is never in memory
    /// twice.
    pub async fn live_items(&mut self, mut visit: impl FnMut(PublishedItem)) -> Result<()> {
        let sql = "SELECT live.item, provenance, v.number, v.change_set_id, v.doc
                   FROM live_items live
                   LEFT JOIN versions v
                       ON v.item = live.item AND v.number = version AND v.site_id = $1
                   WHERE live.site_id = $1";
        self.each_row(sql, &[], |row| {
            visit(PublishedItem::read(&row)?);
            Ok(())
        })
        .await
    }

    /// The state at revision `until` of every item that changed after revision `since`.
    pub async fn published_between(
        &mut self,
        since: i64,
        until: i64,
        mut visit: impl FnMut(PublishedItem),
    ) -> Result<()> {
        let sql = newest_where("revision > $2 AND revision <= $3");
        self.each_row(&sql, &[since.into(), until.into()], |row| {
            visit(PublishedItem::read(&row)?);
            Ok(())
        })
        .await
    }

    /// The state at `revision` of those of `items` that had been published by then.
    pub async fn published_at(
        &mut self,
        revision: i64,
        items: &[String],
    ) -> Result<Vec<PublishedItem>> {
        // The `+ 0` keeps the planner off the index by revision.
        let sql = newest_where("item IN ({keys}) AND revision + 0 <= $2");
        let rows = self.rows_for(&sql, &[revision.into()], items).await?;
        rows.iter().map(PublishedItem::read).collect()
    }

    /// The items whose addresses start so and that are no longer live, each with the set that
    /// deleted it, and as it was until then.
    pub async fn deleted_items(&mut self, prefix: &str) -> Result<Vec<(String, PublishedItem)>> {
        let sql = "SELECT gone.item, gone.provenance, v.number, v.change_set_id, v.doc,
                          gone.change_set_id
                   FROM publications gone
                   JOIN versions v
                     ON v.item = gone.item AND v.number = gone.previous_version AND v.site_id = $1
                   WHERE gone.site_id = $1 AND gone.version IS NULL
                     AND SUBSTR(gone.item, 1, LENGTH($2)) = $2
                     AND NOT EXISTS (SELECT 1 FROM publications later
                                     WHERE later.item = gone.item AND later.site_id = $1
                                       AND later.revision + 0 > gone.revision)";
        let mut items = Vec::new();
        for row in self.rows(sql, &[prefix.into()]).await? {
            items.push((row.get(5)?, PublishedItem::read(&row)?));
        }
        Ok(items)
    }

    /// It may name an item several times.
    pub async fn items_published_after(&mut self, revision: i64) -> Result<Vec<String>> {
        let sql = "SELECT item FROM publications WHERE site_id = $1 AND revision > $2";
        self.texts(sql, &[revision.into()]).await
    }

    /// Oldest first.
    pub async fn publications_of(&mut self, item: &str) -> Result<Vec<PublicationRow>> {
        self.select("AND item = $2 ORDER BY revision + 0", &[item.into()])
            .await
    }

    /// The publishes of these items with this revision or a later one.
    pub async fn revisions_since(
        &mut self,
        revision: i64,
        items: &[String],
    ) -> Result<Vec<(String, i64)>> {
        let sql = "SELECT item, revision FROM publications
                   WHERE site_id = $1 AND revision + 0 >= $2 AND item IN ({keys})";
        let mut found = Vec::new();
        for row in self.rows_for(sql, &[revision.into()], items).await? {
            found.push((row.get(0)?, row.get(1)?));
        }
        Ok(found)
    }

    pub async fn was_published(&mut self, item: &str, version: i64) -> Result<bool> {
        // From the newest, since it is asked about a version that was read a moment ago.
        let sql = "SELECT revision FROM publications
                   WHERE site_id + 0 = $1 AND item = $2 AND version = $3
                   ORDER BY item DESC, revision DESC LIMIT 1";
        let args = [item.into(), version.into()];
        Ok(!self.rows(sql, &args).await?.is_empty())
    }
}

impl Tx {
    /// After the publications have been loaded from a backup.
    pub async fn rebuild_live_items(&mut self) -> Result<()> {
        self.script(
            "DELETE FROM live_items;
             INSERT INTO live_items (site_id, item, version, provenance)
             SELECT site_id, item, version, provenance FROM (
                 SELECT site_id, item, version, provenance,
                     ROW_NUMBER() OVER (PARTITION BY item, site_id ORDER BY revision DESC) AS age
                 FROM publications
             ) aged WHERE age = 1 AND version IS NOT NULL",
        )
        .await
    }

    pub async fn publish(&mut self, revision: i64, publications: &[PublicationRow]) -> Result<()> {
        self.insert(publications).await?;
        let put = "INSERT INTO live_items (site_id, item, version, provenance)
                   SELECT site_id, item, version, provenance FROM publications
                   WHERE site_id = $1 AND revision = $2 AND version IS NOT NULL
                   ON CONFLICT (item, site_id)
                   DO UPDATE SET version = excluded.version, provenance = excluded.provenance";
        self.execute(put, &[revision.into()]).await?;
        let deleted: Vec<String> = publications
            .iter()
            .filter(|row| row.version.is_none())
            .map(|row| row.item.clone())
            .collect();
        let remove = "DELETE FROM live_items WHERE site_id = $1 AND item IN ({keys})";
        self.rows_for(remove, &[], &deleted).await?;
        let advance = "UPDATE sites SET live_revision = $2 WHERE id = $1";
        self.execute(advance, &[revision.into()]).await?;
        Ok(())
    }
}
