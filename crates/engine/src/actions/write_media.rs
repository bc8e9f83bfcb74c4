//! Proposing a media file, or what is said about one.

use bytes::Bytes;
use fluentcms_core::media::{self, File};
use fluentcms_core::{Code, Fault};
use fluentcms_store::MediaFileRow;
use serde_json::json;

use super::draft::Draft;
use super::{EntryWrite, Target, WrittenEntry};
use crate::media::inspect;
use crate::{Actor, Engine, Result, compute};

impl Engine {
    /// The patch may name `alt`, `caption` and `tags`. Only `bytes` can set the file.
    pub async fn write_media(
        &self,
        actor: &Actor,
        target: &Target,
        mut write: EntryWrite,
        bytes: Option<Bytes>,
    ) -> Result<WrittenEntry> {
        if write.patch.fields(&media::content_type()).contains("file") {
            let message = "`file` is read from the bytes. Leave it out.";
            return Err(Fault::of(Code::ArgumentInvalid, message).at("file").into());
        }
        let Some(bytes) = bytes else {
            let draft = self.media_draft(actor, target).await?;
            return draft.write_entry(media::content_type(), write).await;
        };
        let inspected = bytes.clone();
        let file: File = compute(move || inspect(&inspected)).await??;
        write.patch.values.insert("file".to_owned(), json!(file));

        // Rehearsed first, so that a refused write stores no bytes; and they are stored outside the
        // lock.
        let rehearsal = self.media_draft(actor, target).await?;
        rehearsal
            .rehearse_entry(&media::content_type(), &write)
            .await?;
        self.0.media.write(&file.sha256, bytes).await?;
        let mut draft = self.media_draft(actor, target).await?;
        draft.file = Some(MediaFileRow {
            sha256: file.sha256,
            content_type: file.content_type,
            size: file.size as i64,
        });
        draft.write_entry(media::content_type(), write).await
    }

    async fn media_draft(&self, actor: &Actor, target: &Target) -> Result<Draft> {
        let draft = self.draft(actor, target).await?;
        draft.actor.scope().allows_changing_media()?;
        Ok(draft)
    }
}
