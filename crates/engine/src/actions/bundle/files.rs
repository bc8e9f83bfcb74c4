//! The bytes of a bundle's files, which are stored one at a time before the bundle is written.

use bytes::Bytes;
use fluentcms_core::media::{FILE_BYTES, File};
use fluentcms_core::scope::Power;
use fluentcms_store::{DownloadRow, MediaFileRow};
use sha2::{Digest, Sha256};

use crate::media::take_in;
use crate::{Actor, Engine, Person, Result, compute};

/// What some bytes are. A set that names them fails its checks unless they are kept too.
#[derive(Clone)]
pub struct InspectedFile(pub(super) File);

impl InspectedFile {
    pub fn file(&self) -> &File {
        &self.0
    }

    pub(super) fn into_row(self) -> MediaFileRow {
        MediaFileRow {
            sha256: self.0.sha256,
            content_type: self.0.content_type,
            size: self.0.size as i64,
        }
    }
}

impl Engine {
    /// It stores nothing.
    pub async fn inspect_file(&self, bytes: Bytes) -> Result<InspectedFile> {
        let (file, _) = compute(move || take_in(bytes)).await??;
        Ok(InspectedFile(file))
    }

    pub async fn keep_file(&self, actor: &Actor, bytes: Bytes) -> Result<InspectedFile> {
        actor.scope().allows(Power::Write)?;
        actor.scope().allows_changing_media()?;
        self.keep_bytes(bytes).await
    }

    /// The file that `keep_download` once got from this address, if its bytes are still there.
    pub async fn earlier_download(&self, _: &Person, url: &str) -> Result<Option<InspectedFile>> {
        let row = self.0.store.read().await?.download(&hash_of(url)).await?;
        let Some(row) = row else {
            return Ok(None);
        };
        let file: File = serde_json::from_str(&row.file)?;
        Ok(self.holds(&file).await?.then_some(InspectedFile(file)))
    }

    /// It is remembered at once, so that work that is cut off can go on from there.
    pub async fn keep_download(&self, _: &Person, url: &str) -> Result<InspectedFile> {
        let download = self.download(url, FILE_BYTES).await?;
        let kept = self.keep_bytes(download.into_file(url)?.into()).await?;
        let row = DownloadRow {
            url_hash: hash_of(url),
            file: serde_json::to_string(&kept.0)?,
        };
        self.0.store.save_download(row).await?;
        Ok(kept)
    }

    async fn keep_bytes(&self, bytes: Bytes) -> Result<InspectedFile> {
        let (file, bytes) = compute(move || take_in(bytes)).await??;
        if !self.holds(&file).await? {
            self.0.media.write(&file.sha256, bytes).await?;
        }
        Ok(InspectedFile(file))
    }

    async fn holds(&self, file: &File) -> Result<bool> {
        Ok(self.0.media.size(&file.sha256).await? == Some(file.size))
    }
}

/// An address may hold a secret, so it is not stored.
fn hash_of(url: &str) -> String {
    hex::encode(Sha256::digest(url))
}
