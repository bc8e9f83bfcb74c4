//! The whole site as one ZIP file, which restores into either database. `docs/backup.md` gives the
//! format.

mod copy;
mod restore;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{BufWriter, Seek, Write};

use bytes::Bytes;
use fluentcms_core::media::{File, MEDIA};
use fluentcms_core::{Code, Fault};
use fluentcms_store::{Db, FORMAT, SiteRow, TABLES};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::audit::Event;
use crate::{ActorRef, Engine, Error, Person, Result, Role, now};

const MANIFEST: &str = "manifest.json";

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub format: u64,
    pub release: String,
    pub created_at: Timestamp,
    pub site: SiteRow,
    /// The number of rows in each.
    pub tables: BTreeMap<String, u64>,
}

/// What a backup holds, and what it could not.
#[derive(Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contents {
    #[serde(flatten)]
    pub manifest: Manifest,
    #[serde(default)]
    pub lost_files: Vec<LostFile>,
}

/// A media file whose bytes were missing or changed when the backup was made.
#[derive(Serialize, Deserialize)]
#[non_exhaustive]
pub struct LostFile {
    pub sha256: String,
    /// The keys under which it is published; none if only an old version or a proposal has it.
    pub keys: Vec<String>,
}

impl Engine {
    pub async fn backup(&self, by: Option<&Person>, out: impl Write + Seek) -> Result<Manifest> {
        Ok(self.write_backup(by, out).await?.manifest)
    }

    /// The same as `backup`, and it also tells which media files are lost.
    pub async fn write_backup(
        &self,
        by: Option<&Person>,
        out: impl Write + Seek,
    ) -> Result<Contents> {
        self.audit_backup(by, "site.backup_started", json!({}))
            .await?;
        let mut db = self.0.store.read_frozen().await?;
        let mut manifest = Manifest {
            format: FORMAT as u64,
            release: env!("CARGO_PKG_VERSION").to_owned(),
            created_at: now(),
            site: db.site().await?,
            tables: BTreeMap::new(),
        };
        let mut zip = ZipWriter::new(out);
        let options = SimpleFileOptions::default().large_file(true);
        for table in TABLES {
            let count = write_table(&mut db, &mut zip, table, options).await?;
            manifest.tables.insert(table.to_string(), count);
        }
        let files = db.media_files().await?;
        drop(db);

        let mut lost_files = Vec::new();
        for file in files {
            let Some(bytes) = self.intact_bytes(&file.sha256).await? else {
                lost_files.push(self.lost_file(file.sha256).await?);
                continue;
            };
            let uncompressed = options.compression_method(CompressionMethod::Stored);
            zip.start_file(format!("media/{}", file.sha256), uncompressed)
                .map_err(unwritable)?;
            zip.write_all(&bytes).map_err(unwritable)?;
        }
        if !lost_files.is_empty() {
            let details = json!({"lost_files": lost_files});
            self.audit_backup(by, "site.backup_lacks_files", details)
                .await?;
        }
        let contents = Contents {
            manifest,
            lost_files,
        };
        zip.start_file(MANIFEST, options).map_err(unwritable)?;
        zip.write_all(&serde_json::to_vec_pretty(&contents)?)
            .map_err(unwritable)?;
        let mut out = zip.finish().map_err(unwritable)?;
        out.flush().map_err(unwritable)?;
        Ok(contents)
    }

    async fn audit_backup(
        &self,
        by: Option<&Person>,
        event: &'static str,
        details: serde_json::Value,
    ) -> Result<()> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let event = Event::new(event, ActorRef::administrator(by), details);
        writer.audit(event).await?;
        writer.commit().await
    }

    /// Absent if the file is lost. A store that does not answer stops the backup.
    async fn intact_bytes(&self, sha256: &str) -> Result<Option<Bytes>> {
        let cause = match self.0.media.read(sha256).await {
            Ok(bytes) => return Ok(has_digest(&bytes, sha256).then_some(bytes)),
            Err(cause) => cause,
        };
        if let Ok(None) = self.0.media.size(sha256).await {
            return Ok(None);
        }
        let message = format!("The media file {sha256} cannot be read: {cause}.");
        Err(Fault::of(Code::MediaUnavailable, message).into())
    }

    async fn lost_file(&self, sha256: String) -> Result<LostFile> {
        let site = self.published().await?;
        let mut keys = Vec::new();
        for entry in site.known_collection(MEDIA)?.entries() {
            if File::of(entry).is_some_and(|file| file.sha256 == sha256) {
                keys.push(entry.id.key.to_string());
            }
        }
        Ok(LostFile { sha256, keys })
    }
}

/// Gives the number of rows written.
async fn write_table(
    db: &mut Db,
    zip: &mut ZipWriter<impl Write + Seek>,
    table: &str,
    options: SimpleFileOptions,
) -> Result<u64> {
    let name = format!("tables/{table}.jsonl");
    zip.start_file(name, options).map_err(unwritable)?;
    let mut lines = BufWriter::with_capacity(1 << 16, zip);
    let dumped = db.dump(table, &mut lines).await;
    let count = dumped.map_err(|error| blame(error, unwritable))?;
    lines.flush().map_err(unwritable)?;
    Ok(count)
}

fn has_digest(bytes: &[u8], sha256: &str) -> bool {
    hex::encode(Sha256::digest(bytes)) == sha256
}

/// Tells a fault of the archive from one of the database.
fn blame(error: fluentcms_store::Error, of_archive: fn(String) -> Error) -> Error {
    match error {
        fluentcms_store::Error::Archive(cause) => of_archive(cause),
        other => other.into(),
    }
}

fn unwritable(cause: impl Display) -> Error {
    let message = format!("The backup cannot be written: {cause}.");
    Fault::of(Code::FileUnwritable, message).into()
}
