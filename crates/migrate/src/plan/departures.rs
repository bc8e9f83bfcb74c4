//! What earlier runs brought and the export no longer has in that state.

use std::collections::HashSet;

use fluentcms_core::item::EntryId;

use super::keys::{Keys, brought};
use super::{Plan, Situation, item_of};
use crate::marks::ItemMarks;
use crate::report::Cause;

/// An entry that is no longer published there leaves the site. One that the export lacks stays,
/// since an export may be partial.
pub fn of_published(situation: &Situation, keys: &Keys, plan: &mut Plan) {
    for id in &keys.withdrawn {
        plan.bundle.delete(id.clone());
        // Its redirects go with it, and all come back if it is published there again.
        let redirects = situation.site.redirects_to(id).into_iter();
        for gone in redirects.map(|redirect| &redirect.id).chain([id]) {
            plan.marks.insert(item_of(gone), ItemMarks::new());
        }
    }
    for id in &keys.replaced {
        let message = "Another entry there has its address, its unique value or its place as the \
                       only one, so the set deletes it.";
        plan.skip(&id.to_string(), Cause::GoneThere, message);
    }
    for id in &keys.absent {
        let message = "It is kept, since an export may be partial.";
        plan.skip(&id.to_string(), Cause::GoneThere, message);
    }
}

/// Someone may have worked on such a draft here, so it is left to them.
pub fn of_drafts(situation: &Situation, keys: &Keys, plan: &mut Plan) {
    let Some(waiting) = &situation.drafts.waiting else {
        return;
    };
    let drafts = situation.export.drafts();
    let drafts: HashSet<&EntryId> = drafts
        .filter_map(|record| keys.ids.get(&record.name()))
        .collect();
    for (id, _) in brought(&situation.drafts.marks) {
        let version = situation
            .site
            .entry(&id)
            .map(|entry| &entry.published.version);
        let waits = version.is_some_and(|version| *version.change_set == *waiting.id);
        if waits && id.is_content() && !drafts.contains(&id) {
            let message = "It is no draft there any more. Take it out of the set of drafts.";
            plan.skip(&id.to_string(), Cause::GoneThere, message);
        }
    }
}
