//! Files by their SHA-256, in a folder or an S3 bucket.

use std::ops::Range;
use std::time::Duration;

use bytes::Bytes;
use fluentcms_core::{Code, Fault};
use object_store::aws::AmazonS3Builder;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{GetOptions, GetResult, ObjectStore, ObjectStoreExt, RetryConfig};

use crate::{Error, Result};

pub(crate) struct Storage {
    store: Box<dyn ObjectStore>,
    root: Path,
}

impl Storage {
    /// Touches nothing until a file is stored or read.
    pub fn new(location: &str) -> std::result::Result<Self, Fault> {
        let unusable = |cause: String| {
            Fault::of(
                Code::MediaUnavailable,
                format!("Media cannot be kept there: {cause}."),
            )
        };
        match location.split_once("://") {
            Some(("s3", rest)) => {
                let (bucket, prefix) = rest.split_once('/').unwrap_or((rest, ""));
                let retry = RetryConfig {
                    max_retries: 3,
                    retry_timeout: Duration::from_secs(30),
                    ..RetryConfig::default()
                };
                let store = AmazonS3Builder::from_env()
                    .with_bucket_name(bucket)
                    .with_retry(retry)
                    .build();
                Ok(Self {
                    store: Box::new(store.map_err(|error| unusable(error.to_string()))?),
                    root: prefix.into(),
                })
            }
            Some(_) => Err(unusable("give a folder, or s3://BUCKET/PREFIX".to_owned())),
            None => {
                let folder =
                    std::path::absolute(location).map_err(|error| unusable(error.to_string()))?;
                // Going through a URL takes out `..`, which an object's path may not hold.
                let url = url::Url::from_file_path(folder)
                    .ok()
                    .and_then(|url| url::Url::parse(url.as_str()).ok());
                let root = Path::from_url_path(url.as_ref().map_or("", url::Url::path))
                    .map_err(|error| unusable(error.to_string()))?;
                Ok(Self {
                    store: Box::new(LocalFileSystem::new().with_fsync(true)),
                    root,
                })
            }
        }
    }

    pub async fn write(&self, sha256: &str, bytes: Bytes) -> Result<()> {
        self.store
            .put(&self.path(sha256), bytes.into())
            .await
            .map(drop)
            .map_err(failed)
    }

    pub async fn open(&self, sha256: &str, range: Option<Range<u64>>) -> Result<GetResult> {
        self.store
            .get_opts(
                &self.path(sha256),
                GetOptions {
                    range: range.map(Into::into),
                    ..GetOptions::default()
                },
            )
            .await
            .map_err(failed)
    }

    pub async fn read(&self, sha256: &str) -> Result<Bytes> {
        self.open(sha256, None).await?.bytes().await.map_err(failed)
    }

    fn path(&self, sha256: &str) -> Path {
        self.root
            .parts()
            .chain([sha256.get(..2).unwrap_or_default().into(), sha256.into()])
            .collect()
    }
}

fn failed(error: object_store::Error) -> Error {
    Error::Internal(format!("the media store failed: {error}"))
}
