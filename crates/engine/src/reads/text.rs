//! Finding text as it is stored.

use std::ops::Range;

use fluentcms_core::editing::{Finder, TextSearch};
use fluentcms_core::interrupt::checkpoint;
use fluentcms_core::item::EntryId;

use crate::{Result, Selection, View, compute};

const SPELLINGS: usize = 8;

/// What a search has matched, in all.
#[non_exhaustive]
pub struct Matches {
    pub total: usize,
    /// The commonest of the texts, each with its count.
    pub spellings: Vec<(String, usize)>,
    /// How many more lie in tokens and addresses that the search does not name.
    pub skipped: usize,
}

impl Matches {
    pub(crate) fn of(finder: &Finder) -> Self {
        Self {
            total: finder.total(),
            spellings: finder.spellings(SPELLINGS),
            skipped: finder.skipped(),
        }
    }
}

#[non_exhaustive]
pub struct FoundText {
    /// Those in the window.
    pub places: Vec<TextPlace>,
    /// How many entries have any.
    pub entries: usize,
    pub matches: Matches,
}

#[non_exhaustive]
pub struct TextPlace {
    pub id: EntryId,
    pub path: String,
    /// The words before the match, the match, and the words after it.
    pub context: [String; 3],
}

impl View {
    /// By type and key.
    pub async fn find_text(
        self,
        selection: Selection,
        search: TextSearch,
        window: Range<usize>,
    ) -> Result<FoundText> {
        compute(move || {
            let mut finder = self.finder(&selection, &search)?;
            let mut places = Vec::new();
            let mut total = 0;
            let mut entries = 0;
            for entry in self.select(&selection)? {
                checkpoint();
                let earlier = total;
                finder.search(&entry, &mut |found| {
                    if window.contains(&total) {
                        places.push(TextPlace {
                            id: entry.id.clone(),
                            path: found.path.to_owned(),
                            context: found.context(),
                        });
                    }
                    total += 1;
                })?;
                entries += usize::from(total > earlier);
            }
            Ok(FoundText {
                places,
                entries,
                matches: Matches::of(&finder),
            })
        })
        .await?
    }

    pub(crate) fn finder(&self, selection: &Selection, search: &TextSearch) -> Result<Finder> {
        let collections = self.selected_collections(selection)?;
        let types: Vec<_> = collections.iter().map(|each| &*each.content_type).collect();
        Ok(Finder::new(search, &types)?)
    }
}
