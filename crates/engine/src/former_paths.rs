//! Keeps a snapshot's former paths in step with its revision.

use std::collections::HashSet;

use fluentcms_core::address::FormerPath;
use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_store::{Db, FormerPathRow};
use serde_json::json;

use crate::{Error, Result};

/// Those recorded after revision `since` and up to `until`, oldest first.
pub(crate) async fn between(db: &mut Db, since: i64, until: i64) -> Result<Vec<FormerPath>> {
    let rows = db.former_paths(since, until).await?;
    rows.iter().map(from_row).collect()
}

/// `site`, with its former paths as they were at an earlier revision.
pub(crate) async fn rewound(db: &mut Db, site: Snapshot, revision: i64) -> Result<Snapshot> {
    let later = db.former_paths(revision, i64::MAX).await?;
    if later.is_empty() {
        return Ok(site);
    }
    let paths: Vec<String> = later.into_iter().map(|row| row.path).collect();
    let changed: HashSet<&str> = paths.iter().map(String::as_str).collect();
    let mut earlier = between(db, 0, revision).await?;
    earlier.retain(|former| changed.contains(&*former.path));
    Ok(site.without_former_paths(&paths).with_former_paths(earlier))
}

pub(crate) fn to_row(former: &FormerPath, revision: i64) -> FormerPathRow {
    let holders: Vec<ItemId> = former.holders.iter().cloned().map(ItemId::Entry).collect();
    FormerPathRow {
        revision,
        path: former.path.to_string(),
        holders: json!(holders).to_string(),
    }
}

fn from_row(row: &FormerPathRow) -> Result<FormerPath> {
    let mut holders = Vec::new();
    for address in serde_json::from_str::<Vec<String>>(&row.holders)? {
        holders.push(entry_id(&address)?);
    }
    Ok(FormerPath::new(&row.path, holders))
}

fn entry_id(address: &str) -> Result<EntryId> {
    match address.parse()? {
        ItemId::Entry(id) => Ok(id),
        other => Err(Error::Internal(format!("a former path leads to {other}"))),
    }
}
