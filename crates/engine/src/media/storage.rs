//! Files by their SHA-256, and their resized copies, in a folder or an S3 bucket.

use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use bytes::Bytes;
use fluentcms_core::{Code, Fault};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{
    ClientConfigKey, GetOptions, GetResult, ObjectMeta, ObjectStore, ObjectStoreExt, RetryConfig,
};
use tokio::task::spawn_blocking;
use url::Url;

use crate::partial::{PartialFile, sync_folder_of};
use crate::{Error, Result};

/// Holds a folder of resized copies for each original. No shelf has such a name.
const COPIES: &str = "resized";

pub(crate) struct Storage {
    store: Box<dyn ObjectStore>,
    root: Path,
    /// Absent for S3.
    folder: Option<PathBuf>,
}

impl Storage {
    /// Touches nothing until a file is stored or read.
    pub fn new(location: &str) -> std::result::Result<Self, Fault> {
        let storage = match location.split_once("://") {
            Some(("s3", rest)) => Self::in_bucket(rest),
            Some(_) => Err("give a folder, or s3://BUCKET/PREFIX".into()),
            None => Self::in_folder(location),
        };
        storage.map_err(|cause| {
            Fault::of(
                Code::MediaUnavailable,
                format!("Media cannot be kept there: {cause}."),
            )
        })
    }

    fn in_bucket(place: &str) -> std::result::Result<Self, Box<dyn std::error::Error>> {
        let (bucket, prefix) = place.split_once('/').unwrap_or((place, ""));
        let retry = RetryConfig {
            max_retries: 3,
            retry_timeout: Duration::from_secs(30),
            ..RetryConfig::default()
        };
        let store = AmazonS3Builder::from_env()
            .with_bucket_name(bucket)
            .with_retry(retry)
            // A download takes as long as its reader does, so only a stalled read times out.
            .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), "7days")
            .with_config(
                AmazonS3ConfigKey::Client(ClientConfigKey::ReadTimeout),
                "30s",
            )
            .build()?;
        Ok(Self {
            store: Box::new(store),
            root: prefix.into(),
            folder: None,
        })
    }

    fn in_folder(location: &str) -> std::result::Result<Self, Box<dyn std::error::Error>> {
        let url =
            Url::from_file_path(std::path::absolute(location)?).map_err(|()| "it is no path")?;
        // Parsing it again takes out `..`, which an object's path may not hold.
        let url = Url::parse(url.as_str())?;
        Ok(Self {
            store: Box::new(LocalFileSystem::new()),
            root: Path::from_url_path(url.path())?,
            folder: Some(url.to_file_path().map_err(|()| "it is no path")?),
        })
    }

    pub async fn write(&self, sha256: &str, bytes: Bytes) -> Result<()> {
        self.put(&[shelf(sha256), sha256], bytes).await
    }

    async fn put(&self, names: &[&str], bytes: Bytes) -> Result<()> {
        let Some(folder) = self.folder.clone() else {
            let put = self.store.put(&self.under_root(names), bytes.into()).await;
            return put.map(drop).map_err(failed);
        };
        let path = folder.join(PathBuf::from_iter(names));
        let writing = spawn_blocking(move || write_to_folder(&folder, &path, &bytes));
        writing.await?.map_err(failed)
    }

    pub async fn write_copy(&self, sha256: &str, name: &str, bytes: Bytes) -> Result<()> {
        self.put(&[COPIES, sha256, name], bytes).await
    }

    /// Absent if there is none.
    pub async fn read_copy(&self, sha256: &str, name: &str) -> Result<Option<Bytes>> {
        match self
            .store
            .get(&self.under_root(&[COPIES, sha256, name]))
            .await
        {
            Ok(found) => Ok(Some(found.bytes().await.map_err(failed)?)),
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(failed(error)),
        }
    }

    pub async fn copies_of(&self, sha256: &str) -> Result<Vec<ObjectMeta>> {
        let folder = self.under_root(&[COPIES, sha256]);
        let listed = self.store.list_with_delimiter(Some(&folder)).await;
        Ok(listed.map_err(failed)?.objects)
    }

    /// Another server may have removed it already.
    pub async fn remove_copy(&self, copy: &ObjectMeta) -> Result<()> {
        match self.store.delete(&copy.location).await {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => Ok(()),
            Err(error) => Err(failed(error)),
        }
    }

    pub async fn open(&self, sha256: &str, range: Option<Range<u64>>) -> Result<GetResult> {
        let options = GetOptions {
            range: range.map(Into::into),
            ..GetOptions::default()
        };
        self.store
            .get_opts(&self.path(sha256), options)
            .await
            .map_err(failed)
    }

    pub async fn read(&self, sha256: &str) -> Result<Bytes> {
        self.open(sha256, None).await?.bytes().await.map_err(failed)
    }

    /// Absent if the file is not there. A store that cannot tell is an error.
    pub async fn size(&self, sha256: &str) -> Result<Option<u64>> {
        match self.store.head(&self.path(sha256)).await {
            Ok(about) => Ok(Some(about.size)),
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(failed(error)),
        }
    }

    /// An upload to S3 is one request, which leaves no part.
    pub async fn clear_abandoned_parts(&self) {
        if let Some(folder) = self.folder.clone() {
            spawn_blocking(move || clear_folder(&folder)).await.ok();
        }
    }

    fn path(&self, sha256: &str) -> Path {
        self.under_root(&[shelf(sha256), sha256])
    }

    fn under_root(&self, names: &[&str]) -> Path {
        let names = names.iter().map(|name| (*name).into());
        self.root.parts().chain(names).collect()
    }
}

fn shelf(sha256: &str) -> &str {
    sha256.get(..2).unwrap_or_default()
}

fn write_to_folder(
    folder: &std::path::Path,
    path: &std::path::Path,
    bytes: &[u8],
) -> io::Result<()> {
    let shelf = path.parent().unwrap_or(folder);
    if !shelf.exists() {
        std::fs::create_dir_all(shelf)?;
        sync_folder_of(shelf)?;
        sync_folder_of(folder)?;
    }
    let partial = PartialFile::create_in(folder, false)?;
    partial.as_file().write_all(bytes)?;
    partial.finish(path)
}

fn clear_folder(folder: &std::path::Path) {
    PartialFile::clear_abandoned(folder);
    // Release 0.1 left its parts beside the files, as `SHA256#1`.
    for shelf in 0..=u8::MAX {
        let Ok(entries) = std::fs::read_dir(folder.join(format!("{shelf:02x}"))) else {
            continue;
        };
        for entry in entries.flatten() {
            if entry.file_name().as_encoded_bytes().get(64) == Some(&b'#') {
                std::fs::remove_file(entry.path()).ok();
            }
        }
    }
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::Internal(format!("the media store failed: {cause}"))
}
