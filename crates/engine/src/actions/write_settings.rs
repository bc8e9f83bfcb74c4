//! Proposing changes to the site's settings.

use std::sync::Arc;

use fluentcms_core::entry::EntryDoc;
use fluentcms_core::fault::unless_faults;
use fluentcms_core::item::{Doc, Published, Version};
use fluentcms_core::settings::{self, SettingsWrite, SiteSettings};
use fluentcms_core::{Code, Fault};
use serde_json::{Map, Value};

use super::draft::{Draft, Pending, Wanted};
use super::write_entry::number;
use crate::{Actor, ChangeSet, Engine, Error, Result, SettingsRead, Target};

const FAULTS: usize = 20;

#[non_exhaustive]
pub struct WrittenSettings {
    pub change_set: ChangeSet,
    pub read: SettingsRead,
    /// False when the write left the settings as they are published.
    pub in_set: bool,
}

impl Engine {
    /// `patch` is a JSON merge patch. With `base_version`, only if the settings are still at that.
    pub async fn update_settings(
        &self,
        actor: &Actor,
        target: &Target,
        patch: Map<String, Value>,
        base_version: Option<i64>,
    ) -> Result<WrittenSettings> {
        let patch = Value::Object(patch);
        let mut draft = self.draft(actor, target).await?;
        let item = settings::item();
        let published = draft.published(&item);
        let StagedSettings { doc, kept, in_set } =
            draft.stage_settings(&patch, base_version).await?;
        let whole = Published::draft(Doc::Entry(doc)).version;
        let visible = draft
            .actor
            .scope()
            .mask_version(&item, &whole, &[&draft.site]);
        let committed = draft.commit().await?;
        let version = committed.version_of(&item).or(kept).or(number(&published));
        Ok(WrittenSettings {
            change_set: committed.set,
            read: SettingsRead {
                version: version.unwrap_or(0),
                ..SettingsRead::of(visible.as_ref())
            },
            in_set,
        })
    }
}

pub(super) struct StagedSettings {
    doc: Arc<EntryDoc>,
    /// The version that stands, where no new one is needed.
    kept: Option<i64>,
    in_set: bool,
}

impl Draft {
    pub(super) async fn stage_settings(
        &mut self,
        patch: &Value,
        base_version: Option<i64>,
    ) -> Result<StagedSettings> {
        self.actor.scope().allows_settings_patch(patch)?;
        let item = settings::item();
        let published = self.published(&item);
        let pending = self.pending_on(&item).await?;
        check_version(&published, pending.as_ref(), base_version)?;

        let write = SettingsWrite::new(
            published.as_ref(),
            pending.as_ref().map(|own| &own.operation),
        );
        let (start, _) = write.standing();
        let doc = Arc::new(write.apply(patch)?);
        self.check_named_fields(&start, &doc).await?;

        let present = published.as_ref().and_then(Version::entry).cloned();
        let in_set = doc != present.unwrap_or_default();
        let wanted = if in_set {
            Wanted::new(published.clone(), Some(Doc::Entry(doc.clone())))
        } else {
            Wanted::new(None, None)
        };
        let kept = self.restage(item, pending.as_ref(), wanted);
        Ok(StagedSettings { doc, kept, in_set })
    }

    /// Only for the types that this write is about: the set's checks look at the others.
    async fn check_named_fields(&mut self, start: &EntryDoc, doc: &EntryDoc) -> Result<()> {
        let earlier = SiteSettings::read(start);
        let written = SiteSettings::read(doc);
        written.keeps_base_of(self.site.settings())?;
        let mut faults = Vec::new();
        for slug in settings::types_concerned(start, doc) {
            if !written.names_type(&slug) {
                continue;
            }
            faults.extend(
                written
                    .of_type(&slug)
                    .unknown_locales(&slug, earlier.of_type(&slug)),
            );
            match self.content_type(&slug).await {
                Ok(content_type) => faults.extend(written.of_type(&slug).faults_for(&content_type)),
                Err(Error::Refused(found)) => {
                    let path = format!("types.{slug}");
                    faults.extend(found.into_iter().map(|fault| fault.at(&path)));
                    // Each unknown type costs a search for what was meant.
                    if faults.len() >= FAULTS {
                        break;
                    }
                }
                Err(error) => return Err(error),
            }
        }
        Ok(unless_faults((), faults)?)
    }
}

/// A site that has never had settings is at version 0.
fn check_version(
    published: &Option<Version>,
    pending: Option<&Pending>,
    named: Option<i64>,
) -> Result<()> {
    let version = number(published).unwrap_or(0);
    let own = pending.and_then(|pending| number(&pending.operation.proposed));
    if named.is_none() || named == Some(version) || named == own {
        return Ok(());
    }
    let message = format!(
        "The settings are at version {version}. Read them, and use base_version: {version}."
    );
    Err(Fault::of(Code::VersionConflict, message)
        .at("base_version")
        .into())
}
