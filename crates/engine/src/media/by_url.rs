//! Proposing a file that the server downloads.
//!
//! An address can carry content out of the site, so nothing is sent to it for a write that would
//! be refused.

use fluentcms_core::item::ItemId;
use fluentcms_core::media::{self, FILE_BYTES, File};
use fluentcms_core::scope::denied;
use fluentcms_core::{Code, Fault};
use serde_json::json;

use crate::outbound::Address;
use crate::{Actor, Engine, EntryWrite, Expected, Result, Target, WrittenEntry};

impl Engine {
    /// [`Self::write_media`] with the bytes at `url`, which joins the set's sources.
    pub async fn write_media_from(
        &self,
        actor: &Actor,
        target: &Target,
        write: EntryWrite,
        url: &str,
    ) -> Result<WrittenEntry> {
        let address = Address::parse(url)?;
        let target = with_source(target, address.without_secrets());
        self.rehearse_download(actor, &target, &write).await?;
        // It is held until the bytes are stored, since it is what bounds their memory.
        let _turn = self.0.outbound.file_downloads.enter().await?;
        // The wait may have outlasted the caller's rights, or the room in the set.
        self.rehearse_download(actor, &target, &write).await?;
        let download = self.download_from(address, FILE_BYTES).await?;
        let bytes = Some(download.into_file(&write.key)?.into());
        self.write_media(actor, &target, write, bytes).await
    }

    /// Refuses whatever can be refused without the bytes, and stores nothing.
    async fn rehearse_download(
        &self,
        actor: &Actor,
        target: &Target,
        write: &EntryWrite,
    ) -> Result<()> {
        let content_type = media::content_type();
        let mut write = write.clone();
        let mut draft = self.draft(actor, target).await?;
        draft.actor.scope().allows_changing_media()?;
        if !draft.actor.may_download() {
            return Err(refusal(&draft.actor).at("url").into());
        }
        let subject = draft.subject(&content_type, &write.key).await?;
        if write.expected == Expected::Nothing
            && let Some(pending) = subject.pending
            && let Some(proposed) = pending.operation.proposed
            && draft
                .published(&ItemId::Entry(subject.id.clone()))
                .is_some()
        {
            // A published key is free only for a repeat of the set's own write, which this may be.
            let own = draft.read(&subject.id.key, &content_type, proposed.doc);
            let repeat = with_file(&write, File::of(&own));
            draft.rehearse_entry(&content_type, &repeat).await?;
            // That changed nothing, and so tried nobody's right to change the file.
            write.expected = Expected::Something;
            draft = self.draft(actor, target).await?;
        }
        let write = with_file(&write, None);
        draft.rehearse_entry(&content_type, &write).await
    }
}

fn refusal(actor: &Actor) -> Fault {
    if actor.is_connection() {
        let message = "A connection may never upload by URL. Send the file's bytes, or ask your \
                       person to upload it.";
        return Fault::of(Code::AgentScopeDenied, message);
    }
    denied("upload by URL")
}

/// With no file, it gets one that differs from every real one.
fn with_file(write: &EntryWrite, file: Option<File>) -> EntryWrite {
    let file = file.unwrap_or(File {
        sha256: String::new(),
        content_type: String::new(),
        size: 0,
        width: None,
        height: None,
    });
    let mut write = write.clone();
    write.patch.values.insert("file".to_owned(), json!(file));
    write
}

fn with_source(target: &Target, source: String) -> Target {
    let mut target = target.clone();
    match &mut target {
        Target::Set { sources, .. }
        | Target::Session { sources, .. }
        | Target::New { sources, .. } => sources.push(source),
    }
    target
}
