//! The comments on sets.

use crate::record::record;
use crate::{Db, Result, Tx};

record!(CommentRow in "comments" {
    id: String,
    change_set_id: String,
    thread_id: String,
    author: String,
    item: Option<String>,
    path: Option<String>,
    /// Of the entry's field with which `path` starts. It outlasts a rename.
    field_id: Option<String>,
    text: String,
    round: i64,
    created_at: i64,
    resolved_by: Option<String>,
    resolved_at: Option<i64>,
});

impl Db {
    pub async fn comment(&mut self, id: &str) -> Result<Option<CommentRow>> {
        Ok(self.select("AND id = $2", &[id.into()]).await?.pop())
    }

    /// Oldest first.
    pub async fn comments(&mut self, change_set_id: &str) -> Result<Vec<CommentRow>> {
        let rest = "AND change_set_id = $2 ORDER BY created_at, id";
        self.select(rest, &[change_set_id.into()]).await
    }
}

impl Tx {
    pub async fn save_comments(&mut self, comments: &[CommentRow]) -> Result<()> {
        self.upsert(comments, "id").await
    }
}
