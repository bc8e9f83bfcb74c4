//! What became of each field in a returned file.

use fluentcms_core::fault::clip;
use fluentcms_core::item::EntryId;
use serde::Serialize;

/// The counts are of fields, unless they say otherwise.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct XliffReport {
    pub locale: String,
    /// Written with new words.
    pub translated: usize,
    /// Their words stay, now for the source that was sent.
    pub confirmed: usize,
    pub unchanged: usize,
    /// With no target at all.
    pub untranslated: usize,
    /// Units with no target, or an empty one.
    pub empty_units: usize,
    /// Written, for a source that has changed since.
    pub outdated: Vec<FieldPlace>,
    /// Written over what would otherwise have had them skipped.
    pub overwritten: Vec<FieldPlace>,
    /// Written under another key or name than they were sent with.
    pub followed: Vec<FieldPlace>,
    pub skipped: Vec<SkippedField>,
    /// An undecided set that holds all of these translations already.
    pub already_proposed_in: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FieldPlace {
    #[serde(rename = "type")]
    pub content_type: String,
    pub key: String,
    pub field: String,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SkippedField {
    #[serde(flatten)]
    pub place: FieldPlace,
    pub reason: SkipReason,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SkipReason {
    Incomplete,
    Unconfirmed,
    EntryGone,
    FieldGone,
    FieldShared,
    SourceUnknown,
    TranslationChanged,
    OwnValues,
}

impl FieldPlace {
    pub(super) fn new(id: &EntryId, field: &str) -> Self {
        Self {
            content_type: clip(&id.content_type, 200),
            key: clip(&id.key, 200),
            field: field.to_owned(),
        }
    }
}

impl SkipReason {
    fn message(self) -> &'static str {
        match self {
            Self::Incomplete => "A field is taken whole, and some of its text is not translated.",
            Self::Unconfirmed => {
                "Its outdated translation came back unchanged, and not marked as translated."
            }
            Self::EntryGone => "The site no longer has the entry.",
            Self::FieldGone => "The field has been removed or made private, or is out of scope.",
            Self::FieldShared => "The field is now shared by every locale.",
            Self::SourceUnknown => {
                "The entry never had the source that was translated. Export it again."
            }
            Self::TranslationChanged => "Its translation has changed since the export.",
            Self::OwnValues => {
                "Its translation has items or values of its own that the file would replace."
            }
        }
    }
}

impl XliffReport {
    pub(super) fn skip(&mut self, place: FieldPlace, reason: SkipReason) {
        self.skipped.push(SkippedField {
            place,
            reason,
            message: reason.message().to_owned(),
        });
    }

    pub(super) fn skip_incomplete(&mut self, place: FieldPlace, lacking: &[String]) {
        let reason = SkipReason::Incomplete;
        let paths = clip(&lacking.join(", "), 300);
        self.skipped.push(SkippedField {
            place,
            reason,
            message: format!("{} Translate or confirm: {paths}.", reason.message()),
        });
    }

    /// For when another set has made all of its writes.
    pub(super) fn repeat_of(&mut self, change_set_id: String) {
        self.unchanged += self.translated + self.confirmed;
        self.translated = 0;
        self.confirmed = 0;
        self.outdated.clear();
        self.overwritten.clear();
        self.followed.clear();
        self.already_proposed_in = Some(change_set_id);
    }
}
