//! Fills an empty site from a backup of this release or an earlier one.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, BufReader, Read, Seek};

use fluentcms_core::media::FILE_BYTES;
use fluentcms_core::{Code, Fault};
use fluentcms_store::{FORMAT, MediaFileRow, TABLES, Tx};
use serde_json::{Value, json};
use zip::ZipArchive;

use super::copy::LEFT_OUT;
use super::{Contents, LostFile, MANIFEST, Manifest, blame, has_digest};
use crate::audit::Event;
use crate::error::refuse;
use crate::{ActorRef, Engine, Error, Result};

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    SameSite,
    Copy,
}

impl Engine {
    /// Fills an empty site in one transaction.
    pub async fn restore(&self, archive: impl Read + Seek) -> Result<Manifest> {
        Ok(self.read_backup(archive).await?.manifest)
    }

    /// The same as `restore`, and it also tells which media files the backup lacks.
    pub async fn read_backup(&self, archive: impl Read + Seek) -> Result<Contents> {
        self.fill_from(archive, Purpose::SameSite).await
    }

    /// The same for a site that is to stand beside the original, without its keys, sessions,
    /// webhooks and mail.
    pub async fn restore_as_copy(&self, archive: impl Read + Seek) -> Result<Contents> {
        self.fill_from(archive, Purpose::Copy).await
    }

    async fn fill_from(&self, archive: impl Read + Seek, purpose: Purpose) -> Result<Contents> {
        let mut zip = ZipArchive::new(archive).map_err(damaged)?;
        let contents = read_contents(&mut zip)?;

        let mut writer = self.writer().await?;
        if !writer.is_empty().await? {
            return refuse(Code::SiteNotEmpty, "This database holds a site already.");
        }
        load_tables(&mut writer.tx, &mut zip, &contents.manifest, purpose).await?;
        let mut details = json!({"backup_created_at": contents.manifest.created_at});
        if purpose == Purpose::Copy {
            writer.cut_ties().await?;
            details["as_copy"] = json!(true);
        }

        let files = writer.tx.media_files().await?;
        self.restore_media(&mut zip, files, &contents.lost_files)
            .await?;
        let event = Event::new("site.restored", ActorRef::administrator(None), details);
        writer.audit(event).await?;
        writer.commit().await?;
        Ok(contents)
    }

    async fn restore_media(
        &self,
        zip: &mut ZipArchive<impl Read + Seek>,
        mut files: Vec<MediaFileRow>,
        lost: &[LostFile],
    ) -> Result<()> {
        let lost: HashSet<&String> = lost.iter().map(|file| &file.sha256).collect();
        files.retain(|file| !lost.contains(&file.sha256));
        // Every file is checked before any is stored.
        for MediaFileRow { sha256, .. } in &files {
            let bytes = read(zip, &format!("media/{sha256}"))?;
            if !has_digest(&bytes, sha256) {
                return Err(damaged(format!("the media file {sha256} has changed")));
            }
        }
        for MediaFileRow { sha256, .. } in &files {
            let bytes = read(zip, &format!("media/{sha256}"))?;
            self.0.media.write(sha256, bytes.into()).await?;
        }
        Ok(())
    }
}

fn read_contents(zip: &mut ZipArchive<impl Read + Seek>) -> Result<Contents> {
    let contents: Value = serde_json::from_slice(&read(zip, MANIFEST)?).map_err(damaged)?;
    if let Some(format) = contents["format"].as_u64()
        && format > FORMAT as u64
    {
        let message = "This backup was made by a newer release. Upgrade fluentcms to restore it.";
        return refuse(Code::BackupNewer, message);
    }
    serde_json::from_value(contents).map_err(damaged)
}

async fn load_tables(
    tx: &mut Tx,
    zip: &mut ZipArchive<impl Read + Seek>,
    manifest: &Manifest,
    purpose: Purpose,
) -> Result<()> {
    for table in TABLES {
        if purpose == Purpose::Copy && LEFT_OUT.contains(table) {
            // A server that has run on the empty database may have left rows there.
            tx.load(table, io::empty()).await?;
            continue;
        }
        // The backup may be from before the table existed.
        let Some(expected) = manifest.tables.get(*table) else {
            continue;
        };
        let member = zip
            .by_name(&format!("tables/{table}.jsonl"))
            .map_err(damaged)?;
        let count = tx
            .load(table, BufReader::new(member))
            .await
            .map_err(|error| blame(error, damaged))?;
        if count != *expected {
            return Err(damaged(format!(
                "{table} has {count} rows, which is not what its manifest says"
            )));
        }
    }
    tx.migrate_rows(manifest.format as usize).await?;
    tx.rebuild_live_items().await?;
    Ok(tx.save_site(&manifest.site).await?)
}

fn read(zip: &mut ZipArchive<impl Read + Seek>, name: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let member = zip.by_name(name).map_err(damaged)?;
    member
        .take(FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(damaged)?;
    Ok(bytes)
}

fn damaged(cause: impl Display) -> Error {
    let message =
        format!("This is not a whole backup ({cause}). Nothing was changed; use another copy.");
    Fault::of(Code::BackupDamaged, message).into()
}
