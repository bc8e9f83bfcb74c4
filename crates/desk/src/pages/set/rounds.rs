//! What has changed in a set since this person looked.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use fluentcms_core::item::ItemId;
use fluentcms_core::proposal::{ItemSince, Since};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::{ChangeSet, Earlier, Interim, Look, Person, Result, Thread};
use maud::{Markup, html};

use super::causes::{Cause, Requests};
use super::{Reading, back_to, threads};
use crate::show::text;
use crate::visit::Visit;

const ITEMS_LISTED: usize = 50;
/// How many earlier rounds are offered to compare with.
const ROUNDS_OFFERED: u32 = 10;

pub struct Changes {
    pub interim: Interim,
    /// Absent if it is since this person looked.
    pub round: Option<u32>,
    earlier: Earlier,
    /// How many items differ from then.
    fresh: usize,
    positions: HashMap<ItemId, usize>,
    /// The items that are shown from further back, each with that moment and the site as it was.
    carried: HashMap<ItemId, (Earlier, Arc<Snapshot>)>,
}

impl Changes {
    /// Since the round that the address names, or else since they looked.
    pub async fn load(
        visit: &Visit,
        set: &ChangeSet,
        look: &Look,
        threads: &[Thread],
    ) -> Result<Option<Self>> {
        let round = visit.query.number("since");
        let round = round.filter(|round| (1..=set.round()).contains(round));
        let Some(earlier) = round.map(Earlier::Round).or(look.earlier) else {
            return Ok(None);
        };
        let Visit { engine, actor, .. } = visit;
        let mut changes = Self {
            interim: engine.since(actor, &set.id, earlier).await?,
            round,
            earlier,
            fresh: 0,
            positions: HashMap::new(),
            carried: HashMap::new(),
        };
        if round.is_none() {
            changes.drop_edits_of(&visit.person);
        }
        changes.fresh = changes.interim.items.len();
        if round.is_none() {
            let threads = &threads::by_item(threads);
            for (moment, items) in &look.unsettled {
                let further_back = engine.since(actor, &set.id, *moment).await?;
                changes.carry_unasked(*moment, items, further_back, &Requests { set, threads });
            }
        }
        let items = changes.interim.items.iter();
        changes.positions = items.map(|it| it.diff.item.clone()).zip(0..).collect();
        Ok(Some(changes))
    }

    fn drop_edits_of(&mut self, person: &Person) {
        let Interim { items, amended, .. } = &mut self.interim;
        items.retain(|item| {
            let writers = amended
                .get(&item.diff.item)
                .map(|it| it.writers(item.since));
            writers.is_none_or(|writers| writers.iter().any(|by| by.id != person.id))
        });
    }

    /// Takes over those of the `marked` items that still have a change which nobody asked for, from
    /// before the last look.
    fn carry_unasked(
        &mut self,
        moment: Earlier,
        marked: &HashSet<ItemId>,
        mut further_back: Interim,
        requests: &Requests,
    ) {
        let mut unasked = std::mem::take(&mut further_back.items);
        unasked.retain(|item| marked.contains(&item.diff.item));
        unasked.retain(|item| requests.cause(&further_back, item, None) == Some(Cause::Unasked));
        unasked.retain(|item| {
            let first_at = |interim: &Interim| Some(interim.amended.get(&item.diff.item)?.first_at);
            first_at(&further_back) != first_at(&self.interim)
        });
        for ItemSince { diff, .. } in &unasked {
            self.carried
                .insert(diff.item.clone(), (moment, further_back.site.clone()));
            self.interim
                .amended
                .extend(further_back.amended.remove_entry(&diff.item));
        }
        let items = &mut self.interim.items;
        let taken: HashSet<&ItemId> = unasked.iter().map(|item| &item.diff.item).collect();
        items.retain(|item| !taken.contains(&item.diff.item));
        items.append(&mut unasked);
    }

    pub fn is_carried(&self, item: &ItemId) -> bool {
        self.carried.contains_key(item)
    }

    pub fn earlier_site(&self, item: &ItemId) -> &Arc<Snapshot> {
        let carried = self.carried.get(item);
        carried.map_or(&self.interim.site, |(_, site)| site)
    }

    /// The moment from which the item's changes are shown.
    pub fn start_of(&self, item: &ItemId) -> Earlier {
        let carried = self.carried.get(item);
        carried.map_or(self.earlier, |(moment, _)| *moment)
    }

    fn moment(&self) -> String {
        match self.round {
            Some(round) => format!("round {round}"),
            None => "you last looked".to_owned(),
        }
    }
}

impl Reading<'_> {
    pub(super) fn change_to(&self, item: &ItemId) -> Option<&ItemSince> {
        let changes = self.changes?;
        changes.interim.items.get(*changes.positions.get(item)?)
    }

    /// As in "since …".
    pub(super) fn earlier_moment(&self) -> String {
        self.changes.map(Changes::moment).unwrap_or_default()
    }

    /// What an item's header or row says of it.
    pub(super) fn change_badges(&self, item: &ItemId) -> Markup {
        html! {
            @if let Some(changed) = self.change_to(item) {
                @if changed.since == Since::Added { span.badge.info { "Added to the set" } " " }
                (self.cause_badge(changed, None))
            }
        }
    }

    pub(super) fn round_notice(&self) -> Markup {
        let round = self.set.round();
        let offered = round.saturating_sub(ROUNDS_OFFERED).max(1)..round;
        let chosen = self.changes.and_then(|changes| changes.round);
        let url = |since: &str| back_to(self.visit, &[("since", since), ("page", "")]);
        let has_changes = self.changes.is_some_and(|it| !it.interim.items.is_empty());
        if offered.is_empty() && !has_changes {
            return html! {};
        }
        html! {
            div.notice.rounds {
                p {
                    strong { "Round " (round) ". " }
                    @if let Some(changes) = self.changes { (self.tally(changes)) }
                    @if self.corrections.iter().any(|it| it.round + 1 >= round) {
                        " " strong { "Its reasons have been changed." }
                    }
                }
                @if !offered.is_empty() {
                    p.row {
                        "Compare with"
                        @for earlier in offered {
                            a href=(url(&earlier.to_string()))
                                aria-current=[(chosen == Some(earlier)).then_some("true")]
                            { "round " (earlier) }
                        }
                        @if chosen.is_some() {
                            a href=(url("")) { "your last look" }
                        }
                    }
                }
            }
        }
    }

    pub(super) fn tally(&self, changes: &Changes) -> Markup {
        let items = &changes.interim.items;
        let unasked = items.iter().filter(|it| self.is_unasked(&it.diff.item));
        let unasked = unasked.count();
        let fresh = changes.fresh;
        html! {
            @if fresh > 0 {
                (text::count(fresh, "item has", "items have")) " changed since "
                (changes.moment()) "."
            } @else if items.is_empty() {
                "No item has changed since " (changes.moment()) "."
            }
            @if !changes.carried.is_empty() {
                " " (text::count(changes.carried.len(), "item is", "items are"))
                " still to be viewed from an earlier round."
            }
            @if unasked > 0 {
                " " strong { (text::count(unasked, "has a change", "have changes")) }
                " that no comment on that item or field asked for."
            }
        }
    }

    /// To whoever did not see the reviewer's edit, undoing it is no change at all.
    pub(super) fn overruled(&self) -> Markup {
        let mut overruled = Vec::new();
        for (item, amended) in self.changes.iter().flat_map(|it| &it.interim.amended) {
            if let Some(reviewer) = &amended.overruled
                && self
                    .change_to(item)
                    .is_none_or(|it| self.cause(it, None) != Some(Cause::Asked))
            {
                overruled.push((item, &reviewer.name));
            }
        }
        overruled.sort_unstable();
        html! {
            @if !overruled.is_empty() {
                div.notice.warn.overruled {
                    @for (item, name) in overruled.iter().take(ITEMS_LISTED) {
                        p {
                            (self.title(item)) " was written again after " (text::inline(name))
                            " had edited it or left it out."
                        }
                    }
                    @if overruled.len() > ITEMS_LISTED {
                        p { "And " (overruled.len() - ITEMS_LISTED) " more." }
                    }
                }
            }
        }
    }

    pub(super) fn left_out(&self) -> Markup {
        let Some(changes) = self.changes else {
            return html! {};
        };
        let items = changes.interim.items.iter();
        let mut gone: Vec<&ItemSince> = items.filter(|it| it.since == Since::LeftOut).collect();
        gone.sort_by_key(|item| !self.is_unasked(&item.diff.item));
        html! {
            @if !gone.is_empty() {
                section.stack {
                    h2 { "Taken out since " (changes.moment()) }
                    ul.card.left-out {
                        @for item in gone.iter().take(ITEMS_LISTED) {
                            li.row {
                                span { (self.title(&item.diff.item)) }
                                (self.cause_badge(item, None))
                            }
                        }
                        @if gone.len() > ITEMS_LISTED {
                            li.quiet { "And " (gone.len() - ITEMS_LISTED) " more." }
                        }
                    }
                }
            }
        }
    }
}
