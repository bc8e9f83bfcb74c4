//! Translating entries and files.

pub mod editor;
pub mod overview;
mod pairs;
pub mod progress;
mod sources;
pub mod xliff;

use fluentcms_core::entry::{Entry, Patch};
use fluentcms_core::finding::Finding;
use fluentcms_core::locale::{Locale, split_path};
use fluentcms_core::media::MEDIA;
use fluentcms_core::snapshot::{Collection, Snapshot};

/// The findings in one locale, as its own form places and words them.
pub fn findings_in(locale: &Locale, findings: Vec<Finding>) -> Vec<Finding> {
    let prefix = format!("In {}: ", locale.code());
    let mut own = Vec::new();
    for mut finding in findings {
        let (path, code) = split_path(finding.path.as_deref().unwrap_or_default());
        if code == locale.tag() {
            finding.path = Some(path.into_owned());
            finding.message = finding.message.replacen(&prefix, "", 1);
            own.push(finding);
        }
    }
    own
}

/// The patch with its nulls as fields to unset. A null beside its source would keep a slug.
pub fn unsetting(mut patch: Patch) -> Patch {
    let emptied = patch.values.iter().filter(|(_, value)| value.is_null());
    patch.unset.extend(emptied.map(|(name, _)| name.clone()));
    patch.values.retain(|_, value| !value.is_null());
    patch
}

fn title_of(site: &Snapshot, entry: &Entry) -> String {
    if entry.id.is_media() {
        entry.id.key.to_string()
    } else {
        site.title(entry)
    }
}

fn type_name(collection: &Collection) -> &str {
    if *collection.content_type.slug == *MEDIA {
        "Files"
    } else {
        &collection.content_type.name
    }
}
