//! Keeps a person's "Not asked for" marks from round to round. A mark is never judged again: it
//! holds while its field differs from what they had seen before it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use fluentcms_core::fault::top_field;
use fluentcms_core::item::ItemId;
use fluentcms_core::proposal::{ItemSince, Since};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::{ChangeSet, Interim, Look, Marks, Result};

use super::Reading;
use super::causes::{Cause, is_by_reviewers};
use super::plan::Place;
use crate::show::places::is_at_or_under;
use crate::visit::Visit;

/// An item's marked changes from an earlier round.
pub struct Carried {
    pub changed: ItemSince,
    /// As the set would have left it before them.
    pub site: Arc<Snapshot>,
}

/// The marks of this person's earlier visits that still hold.
#[derive(Default)]
pub struct Kept {
    /// Oldest first.
    pub carried: BTreeMap<ItemId, Vec<Carried>>,
    /// By item, the reviewer whose edit was written over in an earlier round.
    pub overruled: BTreeMap<ItemId, String>,
    /// Both of those, as they are stored.
    older: Vec<Marks>,
    /// The paths that were marked in this round, by item.
    fresh: HashMap<ItemId, Vec<String>>,
}

/// What a page has shown its reader.
pub struct Shown {
    pub marks: Vec<Marks>,
    /// No mark is left to view.
    pub settles: bool,
}

impl Kept {
    /// `recent` is what has changed since the look.
    pub async fn load(
        visit: &Visit,
        set: &ChangeSet,
        look: &Look,
        recent: &Interim,
    ) -> Result<Self> {
        let recent = recent.items.iter().map(|it| (&it.diff.item, it)).collect();
        let mut kept = Self::default();
        for marks in &look.marks {
            if Some(marks.since) == look.earlier {
                kept.fresh.clone_from(&marks.paths);
                continue;
            }
            let Visit { engine, actor, .. } = visit;
            let interim = engine.since(actor, &set.id, marks.since).await?;
            kept.carry(set, marks, interim, &recent);
        }
        Ok(kept)
    }

    fn carry(
        &mut self,
        set: &ChangeSet,
        marks: &Marks,
        interim: Interim,
        recent: &HashMap<&ItemId, &ItemSince>,
    ) {
        let mut holding = HashMap::new();
        for item in marks.paths.keys() {
            let amended = interim.amended.get(item);
            if let Some(reviewer) = amended.and_then(|it| it.overruled.as_ref()) {
                self.overruled.insert(item.clone(), reviewer.name.clone());
                holding.insert(item.clone(), Vec::new());
            }
        }
        for mut changed in interim.items {
            let item = changed.diff.item.clone();
            let amended = interim.amended.get(&item);
            let Some((paths, amended)) = marks.paths.get(&item).zip(amended) else {
                continue;
            };
            if is_by_reviewers(set, amended, changed.since)
                || !narrow(&mut changed, paths, recent.get(&item).copied())
            {
                continue;
            }
            holding.insert(item.clone(), paths_of(&changed, |_| true));
            let site = interim.site.clone();
            let carried = self.carried.entry(item).or_default();
            carried.push(Carried { changed, site });
        }
        self.older.push(Marks {
            since: marks.since,
            paths: holding,
        });
    }

    /// Whether the item, or with a path that change, has been marked in this round.
    pub fn is_fresh(&self, item: &ItemId, path: Option<&str>) -> bool {
        self.fresh
            .get(item)
            .is_some_and(|marked| path.is_none_or(|path| marked.iter().any(|it| overlap(it, path))))
    }
}

/// Leaves only the changes at the `marked` paths. Gives whether anything of the mark is left.
fn narrow(changed: &mut ItemSince, marked: &[String], recent: Option<&ItemSince>) -> bool {
    match changed.since {
        Since::Added => return true,
        Since::LeftOut => return marked.is_empty(),
        _ if changed.diff.changes.is_empty() => return true,
        _ => {}
    }
    let recent = recent.iter().flat_map(|it| &it.diff.changes);
    let rewritten: Vec<&str> = recent.map(|change| top_field(&change.path)).collect();
    // A list that has been written again may have shifted, so all of it keeps the mark.
    let places: Vec<&str> = marked
        .iter()
        .map(|path| match path.split_once('[') {
            Some((list, _)) if rewritten.contains(&top_field(path)) => list,
            _ => path,
        })
        .collect();
    let changes = &mut changed.diff.changes;
    changes.retain(|change| places.iter().any(|place| overlap(place, &change.path)));
    !changes.is_empty()
}

fn overlap(one: &str, other: &str) -> bool {
    is_at_or_under(one, other) || is_at_or_under(other, one)
}

/// Leaving an item out is marked as a whole.
fn paths_of(changed: &ItemSince, is_marked: impl Fn(&str) -> bool) -> Vec<String> {
    if changed.since == Since::LeftOut {
        return Vec::new();
    }
    let paths = changed.diff.changes.iter().map(|change| &change.path);
    paths.filter(|path| is_marked(path)).cloned().collect()
}

impl Reading<'_> {
    pub(super) fn carried(&self, item: &ItemId) -> &[Carried] {
        let carried = self.changes.and_then(|it| it.kept.carried.get(item));
        carried.map_or(&[], Vec::as_slice)
    }

    /// Absent where a round is compared with, which shows none of this person's marks.
    pub(super) fn shown(&self, pages: &[Vec<Place>]) -> Option<Shown> {
        let Some(changes) = self.changes else {
            return Some(Shown::nothing());
        };
        if changes.round().is_some() {
            return None;
        }
        let mut fresh = HashMap::new();
        for (item, _) in self.freshly_overruled() {
            fresh.insert(item.clone(), Vec::new());
        }
        for changed in &changes.interim.items {
            if self.is_freshly_unasked(&changed.diff.item) {
                let is_marked =
                    |path: &str| self.cause(changed, Some(path)) == Some(Cause::Unasked);
                fresh.insert(changed.diff.item.clone(), paths_of(changed, is_marked));
            }
        }
        let mut marks = changes.kept.older.clone();
        marks.push(Marks {
            since: changes.earlier,
            paths: fresh,
        });

        let mut items = marks.iter().flat_map(|marks| marks.paths.keys());
        let left_out = self.left_out_items();
        let can_be_viewed = |item| self.is_unasked(item) && !left_out.contains(item);
        let mut places = pages.iter().flatten().filter(|place| place.is_unasked);
        let settles =
            items.all(can_be_viewed) && places.all(|place| place.viewed == place.indexes().count());
        Some(Shown { marks, settles })
    }
}

impl Shown {
    pub fn nothing() -> Self {
        Self {
            marks: Vec::new(),
            settles: true,
        }
    }
}
