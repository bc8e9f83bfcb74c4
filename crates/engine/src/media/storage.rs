//! Files by their SHA-256, in a folder or an S3 bucket.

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
    ClientConfigKey, GetOptions, GetResult, ObjectStore, ObjectStoreExt, RetryConfig,
};
use url::Url;

use crate::partial::{PartialFile, sync_folder_of};
use crate::{Error, Result, compute};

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
        let Some(folder) = self.folder.clone() else {
            self.store
                .put(&self.path(sha256), bytes.into())
                .await
                .map_err(failed)?;
            return Ok(());
        };
        let sha256 = sha256.to_owned();
        compute(move || write_to_folder(&folder, &sha256, &bytes))
            .await?
            .map_err(failed)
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
            compute(move || clear_folder(&folder)).await.ok();
        }
    }

    fn path(&self, sha256: &str) -> Path {
        self.root
            .parts()
            .chain([shelf(sha256).into(), sha256.into()])
            .collect()
    }
}

fn shelf(sha256: &str) -> &str {
    sha256.get(..2).unwrap_or_default()
}

fn write_to_folder(folder: &std::path::Path, sha256: &str, bytes: &[u8]) -> io::Result<()> {
    let shelf = folder.join(shelf(sha256));
    if !shelf.exists() {
        std::fs::create_dir_all(&shelf)?;
        sync_folder_of(&shelf)?;
        sync_folder_of(folder)?;
    }
    let partial = PartialFile::create_in(folder, false)?;
    partial.as_file().write_all(bytes)?;
    partial.finish(&shelf.join(sha256))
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
