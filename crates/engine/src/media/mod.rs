//! The bytes of media files: storing them, telling what they are, and serving them.

mod by_url;
mod chunks;
mod colours;
mod copies;
mod encoding;
mod framing;
mod inspect;
mod kind;
mod pixels;
mod position;
mod presence;
mod resize;
mod signature;
mod storage;
mod svg;
mod treatment;
mod workshop;

use fluentcms_core::Code;
use fluentcms_core::media::File;

pub(crate) use self::inspect::take_in;
pub(crate) use self::resize::Resizer;
pub use self::signature::Signer;
pub(crate) use self::storage::Storage;
pub use self::treatment::{LARGEST_SIDE, Rendition, Treatment};
use crate::error::refuse;
use crate::{Engine, Result};

impl Engine {
    /// The stored bytes, or a range of them, to be streamed.
    pub async fn open_file(
        &self,
        file: &File,
        range: Option<std::ops::Range<u64>>,
    ) -> Result<object_store::GetResult> {
        self.0.media.open(&file.sha256, range).await
    }

    /// The file that a signed address names, while the signature holds.
    pub async fn signed_file(&self, sha256: &str, expires: i64, signature: &str) -> Result<File> {
        if self.signer().await?.holds(sha256, expires, signature) {
            let mut db = self.0.store.read().await?;
            if let Some(row) = db.media_file(sha256).await? {
                return Ok(File {
                    sha256: row.sha256,
                    content_type: row.content_type,
                    size: row.size as u64,
                    width: None,
                    height: None,
                });
            }
        }
        let message = "This address has expired, or was altered. Read the preview again.";
        refuse(Code::SignatureNotAccepted, message)
    }
}
