//! Which of an item's changes a finding or a thread stands beside.

use fluentcms_core::fault::top_field;
use fluentcms_core::finding::Finding;
use fluentcms_core::locale::split_path;
use fluentcms_core::proposal::{ItemDiff, ItemSince};
use fluentcms_engine::Thread;

#[derive(Clone, Copy, Default)]
pub struct Beside<'a> {
    pub findings: &'a [&'a Finding],
    pub threads: &'a [&'a Thread],
    /// Present if the changes are those since an earlier round.
    pub amendment: Option<&'a ItemSince>,
}

impl<'a> Beside<'a> {
    /// Those beside the change at `index` or, with none, those of the whole item.
    pub fn findings_at(&self, diff: &ItemDiff, index: Option<usize>) -> Vec<&'a Finding> {
        let is_there =
            |finding: &&Finding| change_concerned(diff, finding.path.as_deref()) == index;
        self.findings.iter().copied().filter(is_there).collect()
    }

    pub fn threads_at(&self, diff: &ItemDiff, index: Option<usize>) -> Vec<&'a Thread> {
        let is_there =
            |thread: &&Thread| change_concerned(diff, thread.first.path.as_deref()) == index;
        self.threads.iter().copied().filter(is_there).collect()
    }
}

/// The change at the path, or else the first in the same field and locale.
fn change_concerned(diff: &ItemDiff, path: Option<&str>) -> Option<usize> {
    diff.item.plain_entry()?;
    let path = path?;
    if let Some(exact) = diff.changes.iter().position(|change| change.path == path) {
        return Some(exact);
    }
    diff.changes.iter().position(|change| {
        top_field(&change.path) == top_field(path) && change.locale() == split_path(path).1
    })
}
