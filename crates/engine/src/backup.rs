//! The whole site as one ZIP file, which restores into either database. `docs/backup.md` gives the format.

use std::collections::BTreeMap;
use std::io::{BufReader, BufWriter, Read, Seek, Write};

use fluentcms_core::media::FILE_BYTES;
use fluentcms_core::{Code, Fault};
use fluentcms_store::{SiteRow, TABLES};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::audit::Event;
use crate::error::refuse;
use crate::{ActorRef, Engine, Error, Person, Result, Role, now};

const FORMAT: u64 = 1;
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

impl Engine {
    pub async fn backup(&self, by: Option<&Person>, out: impl Write + Seek) -> Result<Manifest> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        writer
            .audit(Event::new(
                "site.backup_started",
                ActorRef::administrator(by),
                json!({}),
            ))
            .await?;
        writer.commit().await?;

        let (mut db, mut zip) = (self.0.store.read_frozen().await?, ZipWriter::new(out));
        let (site, release) = (db.site().await?, env!("CARGO_PKG_VERSION").to_owned());
        let mut manifest = Manifest {
            format: FORMAT,
            release,
            created_at: now(),
            site,
            tables: BTreeMap::new(),
        };
        let options = SimpleFileOptions::default().large_file(true);
        for table in TABLES {
            zip.start_file(format!("tables/{table}.jsonl"), options)
                .map_err(unwritable)?;
            let mut lines = BufWriter::with_capacity(1 << 16, &mut zip);
            manifest.tables.insert(
                table.to_string(),
                db.dump(table, &mut lines)
                    .await
                    .map_err(|error| blame(error, unwritable))?,
            );
            lines.flush().map_err(unwritable)?;
        }
        let files = db.media_files().await?;
        drop(db);
        for file in files {
            let lost = |cause: String| {
                Fault::of(
                    Code::MediaUnavailable,
                    format!("The media file {} cannot be read: {cause}.", file.sha256),
                )
            };
            let bytes = self
                .0
                .media
                .read(&file.sha256)
                .await
                .map_err(|error| lost(error.to_string()))?;
            if hex::encode(Sha256::digest(&bytes)) != file.sha256 {
                return Err(lost("its bytes have changed".to_owned()).into());
            }
            zip.start_file(
                format!("media/{}", file.sha256),
                options.compression_method(CompressionMethod::Stored),
            )
            .map_err(unwritable)?;
            zip.write_all(&bytes).map_err(unwritable)?;
        }
        zip.start_file(MANIFEST, options).map_err(unwritable)?;
        zip.write_all(&serde_json::to_vec_pretty(&manifest)?)
            .map_err(unwritable)?;
        zip.finish()
            .map_err(unwritable)?
            .flush()
            .map_err(unwritable)?;
        Ok(manifest)
    }

    /// Fills an empty site in one transaction.
    pub async fn restore(&self, archive: impl Read + Seek) -> Result<Manifest> {
        let mut zip = ZipArchive::new(archive).map_err(damaged)?;
        let manifest: Value =
            serde_json::from_slice(&read(&mut zip, MANIFEST)?).map_err(damaged)?;
        if manifest["format"].as_u64() > Some(FORMAT) {
            return refuse(
                Code::BackupNewer,
                "This backup was made by a newer release. Upgrade fluentcms to restore it.",
            );
        }
        let manifest: Manifest = serde_json::from_value(manifest).map_err(damaged)?;

        let mut writer = self.writer().await?;
        if !writer.is_empty().await? {
            return refuse(Code::SiteNotEmpty, "This database holds a site already.");
        }
        for table in TABLES {
            let lines = BufReader::new(
                zip.by_name(&format!("tables/{table}.jsonl"))
                    .map_err(damaged)?,
            );
            let count = writer
                .tx
                .load(table, lines)
                .await
                .map_err(|error| blame(error, damaged))?;
            if manifest.tables.get(*table) != Some(&count) {
                return Err(damaged(format!(
                    "{table} has {count} rows, which is not what its manifest says"
                )));
            }
        }
        writer.tx.save_site(&manifest.site).await?;
        // Every file is checked before any is stored.
        let files = writer.tx.media_files().await?;
        for file in &files {
            if hex::encode(Sha256::digest(read(
                &mut zip,
                &format!("media/{}", file.sha256),
            )?)) != file.sha256
            {
                return Err(damaged(format!(
                    "the media file {} has changed",
                    file.sha256
                )));
            }
        }
        for file in &files {
            self.0
                .media
                .write(
                    &file.sha256,
                    read(&mut zip, &format!("media/{}", file.sha256))?.into(),
                )
                .await?;
        }
        writer
            .audit(Event::new(
                "site.restored",
                ActorRef::administrator(None),
                json!({"backup_created_at": manifest.created_at}),
            ))
            .await?;
        writer.commit().await.map(|()| manifest)
    }
}

fn read(zip: &mut ZipArchive<impl Read + Seek>, name: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    zip.by_name(name)
        .map_err(damaged)?
        .take(FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(damaged)?;
    Ok(bytes)
}

/// Tells a fault of the archive from one of the database.
fn blame(error: fluentcms_store::Error, of_archive: fn(String) -> Error) -> Error {
    if let fluentcms_store::Error::Archive(cause) = error {
        of_archive(cause)
    } else {
        error.into()
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Fault::of(
        Code::BackupDamaged,
        format!("This is not a whole backup ({cause}). Nothing was changed; use another copy."),
    )
    .into()
}

fn unwritable(cause: impl std::fmt::Display) -> Error {
    Fault::of(
        Code::FileUnwritable,
        format!("The backup cannot be written: {cause}."),
    )
    .into()
}
