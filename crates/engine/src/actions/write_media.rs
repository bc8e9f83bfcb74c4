//! Proposing a media file, or what is said about one.

use bytes::Bytes;
use fluentcms_core::item::{EntryId, normal_key};
use fluentcms_core::media::{self, File};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use fluentcms_store::MediaFileRow;
use serde_json::json;

use super::draft::Draft;
use super::{EntryWrite, Target, WrittenEntry};
use crate::media::take_in;
use crate::{Actor, Engine, Result, compute};

/// Which file a write leaves under its key.
#[non_exhaustive]
pub enum FileChoice {
    Unchanged,
    New(Bytes),
    /// These two settle a conflict in which both have replaced the file.
    AsInSet,
    AsPublished,
}

/// The version that a write must find, or that it must find none.
type Read = Option<i64>;

impl Engine {
    /// The patch may name `alt`, `caption`, `tags`, `focus` and `private`. Only `bytes` can set the
    /// file.
    pub async fn write_media(
        &self,
        actor: &Actor,
        target: &Target,
        write: EntryWrite,
        bytes: Option<Bytes>,
    ) -> Result<WrittenEntry> {
        let choice = bytes.map_or(FileChoice::Unchanged, FileChoice::New);
        self.write_file(actor, target, write, choice, None).await
    }

    /// The same, on the terms of `write_entry_over`.
    pub async fn write_media_over(
        &self,
        actor: &Actor,
        target: &Target,
        write: EntryWrite,
        choice: FileChoice,
        read: Option<i64>,
    ) -> Result<WrittenEntry> {
        self.write_file(actor, target, write, choice, Some(read))
            .await
    }

    async fn write_file(
        &self,
        actor: &Actor,
        target: &Target,
        mut write: EntryWrite,
        choice: FileChoice,
        read: Option<Read>,
    ) -> Result<WrittenEntry> {
        if write.patch.fields(&media::content_type()).contains("file") {
            let message = "`file` is read from the bytes. Leave it out.";
            return Err(Fault::of(Code::ArgumentInvalid, message).at("file").into());
        }
        let FileChoice::New(bytes) = choice else {
            let mut draft = self.media_draft(actor, target, &write.key, read).await?;
            draft.check_privacy_is_kept(&write).await?;
            if let Some(file) = draft.stored_file(&write.key, &choice).await? {
                write.patch.values.insert("file".to_owned(), json!(file));
            }
            return draft.write_entry(media::content_type(), write).await;
        };

        let (file, bytes) = compute(move || take_in(bytes)).await??;
        write.patch.values.insert("file".to_owned(), json!(file));
        // Rehearsed first, so that a refused write stores no bytes; and they are stored outside the
        // lock.
        let rehearsal = self.media_draft(actor, target, &write.key, read).await?;
        rehearsal
            .rehearse_entry(&media::content_type(), &write)
            .await?;
        self.0.media.write(&file.sha256, bytes).await?;

        let mut draft = self.media_draft(actor, target, &write.key, read).await?;
        draft.file = Some(MediaFileRow {
            sha256: file.sha256,
            content_type: file.content_type,
            size: file.size as i64,
        });
        draft.write_entry(media::content_type(), write).await
    }

    async fn media_draft(
        &self,
        actor: &Actor,
        target: &Target,
        key: &str,
        read: Option<Read>,
    ) -> Result<Draft> {
        let mut draft = self.draft(actor, target).await?;
        draft.actor.scope().allows_changing_media()?;
        if let Some(read) = read {
            draft.check_read(&media::content_type(), key, read).await?;
        }
        Ok(draft)
    }
}

impl Draft {
    /// Routing and viewing guard the files that are private in the published site. Bytes that a set
    /// has brought back have only their own flag.
    async fn check_privacy_is_kept(&mut self, write: &EntryWrite) -> Result<()> {
        let patch = &write.patch;
        let is_lifted = patch
            .fields(&media::content_type())
            .contains(media::PRIVATE)
            && patch.values.get(media::PRIVATE) != Some(&json!(true));
        if self.actor.agent().is_none() || !is_lifted {
            return Ok(());
        }
        let id = EntryId::new(media::MEDIA, &normal_key(&write.key));
        let private_file =
            |site: &Snapshot| File::of(site.entry(&id).filter(|entry| media::is_private(entry))?);
        let in_set = private_file(&*self.visible_site().await?);
        if in_set.is_some() && in_set != private_file(&self.site) {
            let message =
                "This private file is not published, so only a person can make it public.";
            return Err(Fault::of(Code::AgentScopeDenied, message)
                .at(media::PRIVATE)
                .into());
        }
        Ok(())
    }

    async fn stored_file(&mut self, key: &str, choice: &FileChoice) -> Result<Option<File>> {
        let site = match choice {
            FileChoice::AsInSet => self.visible_site().await?,
            FileChoice::AsPublished => self.site.clone(),
            FileChoice::Unchanged | FileChoice::New(_) => return Ok(None),
        };
        let entry = site.entry(&EntryId::new(media::MEDIA, &normal_key(key)));
        Ok(entry.and_then(|entry| File::of(entry)))
    }
}
