use crate::record::record;
use crate::{Db, Result, Tx};

record!(
    /// A file in the object store that some version names. Like versions, they are never removed.
    MediaFileRow in "media_files" {
    sha256: String,
    content_type: String,
    size: i64,
});

impl Db {
    pub async fn media_file(&mut self, sha256: &str) -> Result<Option<MediaFileRow>> {
        let mut rows = self.select("AND sha256 = $2", &[sha256.into()]).await?;
        Ok(rows.pop())
    }

    pub async fn media_files(&mut self) -> Result<Vec<MediaFileRow>> {
        self.select("", &[]).await
    }
}

impl Tx {
    pub async fn save_media_file(&mut self, file: MediaFileRow) -> Result<()> {
        self.upsert(&[file], "sha256").await
    }
}
