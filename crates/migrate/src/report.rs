//! What a run did, and what it could not carry.

use std::collections::BTreeMap;

use fluentcms_core::fault::clip;
use fluentcms_core::hidden::{COMPONENT, REDIRECT, SETTINGS};
use fluentcms_core::item::ItemId;
use fluentcms_core::media::MEDIA;
use fluentcms_engine::{Bundled, ChangeSet};
use serde::Serialize;

const ITEM_CHARS: usize = 300;
const MESSAGE_CHARS: usize = 2_500;

pub struct Report {
    /// The set with what was published there. It is an earlier run's if that still waits.
    pub change_set: Option<ChangeSet>,
    pub drafts: Option<ChangeSet>,
    pub counts: Counts,
    pub skipped: Vec<Skipped>,
}

impl Report {
    pub fn has(&self, cause: Cause) -> bool {
        self.skipped.iter().any(|one| one.cause == cause)
    }
}

/// The items that this run wrote to a set.
#[derive(Debug, Default, Serialize)]
pub struct Counts {
    pub types: usize,
    pub components: usize,
    pub settings: usize,
    pub entries: usize,
    /// Of `entries`.
    pub by_type: BTreeMap<String, usize>,
    pub files: usize,
    pub redirects: usize,
    /// Entries that were live, and are no longer published there.
    pub unpublished: usize,
    /// Entries in the second set.
    pub drafts: usize,
}

impl Counts {
    pub(crate) fn of(bundled: &Bundled) -> Self {
        let mut counts = Self {
            unpublished: bundled.deleted.len(),
            ..Self::default()
        };
        for item in bundled.created.iter().chain(&bundled.updated) {
            let Some(id) = item.entry() else {
                counts.types += usize::from(matches!(item, ItemId::Schema(_)));
                continue;
            };
            match &*id.content_type {
                COMPONENT => counts.components += 1,
                SETTINGS => counts.settings += 1,
                MEDIA => counts.files += 1,
                REDIRECT => counts.redirects += 1,
                slug => {
                    counts.entries += 1;
                    *counts.by_type.entry(slug.to_owned()).or_default() += 1;
                }
            }
        }
        counts
    }

    /// Such as `2 types, 31 entries and 1 file`. It is empty if the first set gained nothing.
    pub fn in_words(&self) -> String {
        let all = [
            (self.types, "type", "types"),
            (self.components, "component", "components"),
            (
                self.settings,
                "change to the settings",
                "changes to the settings",
            ),
            (self.entries, "entry", "entries"),
            (self.files, "file", "files"),
            (self.redirects, "redirect", "redirects"),
            (
                self.unpublished,
                "entry to unpublish",
                "entries to unpublish",
            ),
        ];
        let mut parts = Vec::new();
        for (count, one, many) in all {
            match count {
                0 => {}
                1 => parts.push(format!("1 {one}")),
                _ => parts.push(format!("{count} {many}")),
            }
        }
        match parts.pop() {
            Some(last) if !parts.is_empty() => format!("{} and {last}", parts.join(", ")),
            last => last.unwrap_or_default(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Skipped {
    /// `TYPE/KEY`, `media/KEY` or `schema/TYPE` where it has such a name.
    pub item: String,
    pub cause: Cause,
    pub message: String,
}

impl Skipped {
    pub(crate) fn new(item: &str, cause: Cause, message: impl AsRef<str>) -> Self {
        Self {
            item: clip(item, ITEM_CHARS),
            cause,
            message: clip(message.as_ref(), MESSAGE_CHARS),
        }
    }
}

/// Those that most need a person's attention come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    EntryRefused,
    TypeLeftOut,
    ValueRefused,
    FileMissing,
    FileRefused,
    UnpublishedChanges,
    HeldBack,
    DraftWaiting,
    LinkUnresolved,
    AddressChanged,
    MarkupDropped,
    FieldDropped,
    ConstraintDropped,
    GoneHere,
    GoneThere,
    NotContent,
    Comments,
    Accounts,
}

impl Cause {
    pub fn heading(self) -> &'static str {
        match self {
            Self::EntryRefused => "Entries that could not be written",
            Self::TypeLeftOut => "Types that seem to hold what visitors sent",
            Self::ValueRefused => "Values that could not be written",
            Self::FileMissing => "Missing files, which keep their old addresses",
            Self::FileRefused => "Files that could not be taken",
            Self::UnpublishedChanges => "Exported only with unpublished changes",
            Self::HeldBack => "Not for everyone there, and so among the drafts",
            Self::DraftWaiting => "Drafts that wait for the next run",
            Self::LinkUnresolved => "Links to what is not published here",
            Self::AddressChanged => "Addresses that could not be kept",
            Self::MarkupDropped => "Markup that Markdown cannot hold",
            Self::FieldDropped => "Fields that were not carried",
            Self::ConstraintDropped => "Constraints that were not carried",
            Self::GoneHere => "Removed here since an earlier run, and not brought back",
            Self::GoneThere => "No longer in the export",
            Self::NotContent => "Not content",
            Self::Comments => "Comments, which are not imported",
            Self::Accounts => "Accounts, which are not imported",
        }
    }
}

pub fn by_cause(skipped: &[Skipped]) -> BTreeMap<Cause, Vec<&Skipped>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for one in skipped {
        groups.entry(one.cause).or_default().push(one);
    }
    groups
}
