//! What has changed in a set since this person looked.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use fluentcms_core::item::ItemId;
use fluentcms_core::proposal::{ItemSince, Since};
use fluentcms_engine::{ChangeSet, Earlier, Interim, Look, Person, Result};
use maud::{Markup, html};

use super::causes::{Cause, unasked_badge};
use super::marks::Kept;
use super::{Reading, back_to};
use crate::show::text;
use crate::visit::Visit;

const ITEMS_LISTED: usize = 50;
/// How many earlier rounds are offered to compare with.
const ROUNDS_OFFERED: u32 = 10;

pub struct Changes {
    pub interim: Interim,
    pub earlier: Earlier,
    pub kept: Kept,
    positions: HashMap<ItemId, usize>,
}

impl Changes {
    /// Since the round that the address names, or else since they looked.
    pub async fn load(visit: &Visit, set: &ChangeSet, look: &Look) -> Result<Option<Self>> {
        let round = visit.query.number("since");
        let round = round.filter(|round| (1..=set.round()).contains(round));
        let Some(earlier) = round.map(Earlier::Round).or(look.earlier) else {
            return Ok(None);
        };
        let Visit { engine, actor, .. } = visit;
        let mut changes = Self {
            interim: engine.since(actor, &set.id, earlier).await?,
            earlier,
            kept: Kept::default(),
            positions: HashMap::new(),
        };
        if round.is_none() {
            changes.drop_edits_of(&visit.person);
            changes.kept = Kept::load(visit, set, look, &changes.interim).await?;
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

    /// Absent if it is since this person looked.
    pub fn round(&self) -> Option<u32> {
        match self.earlier {
            Earlier::Round(round) => Some(round),
            _ => None,
        }
    }

    pub fn has_items(&self) -> bool {
        !self.interim.items.is_empty() || !self.kept.carried.is_empty()
    }

    fn moment(&self) -> String {
        match self.round() {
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

    /// What has changed in the item lately, and then what is carried from earlier rounds.
    pub(super) fn amendments(&self, item: &ItemId) -> impl Iterator<Item = &ItemSince> {
        let carried = self.carried(item).iter().map(|it| &it.changed);
        self.change_to(item).into_iter().chain(carried)
    }

    /// What an item's header or row says of it.
    pub(super) fn change_badges(&self, item: &ItemId) -> Markup {
        html! {
            @if self.amendments(item).any(|it| it.since == Since::Added) {
                span.badge.info { "Added to the set" } " "
            }
            @if !self.carried(item).is_empty() {
                (unasked_badge())
            } @else if let Some(changed) = self.change_to(item) {
                (self.cause_badge(changed, None))
            }
        }
    }

    pub(super) fn round_notice(&self) -> Markup {
        let round = self.set.round();
        let offered = round.saturating_sub(ROUNDS_OFFERED).max(1)..round;
        let chosen = self.changes.and_then(Changes::round);
        let url = |since: &str| back_to(self.visit, &[("since", since), ("page", "")]);
        let has_changes = self.changes.is_some_and(Changes::has_items);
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
        let unasked = items
            .iter()
            .filter(|it| self.is_freshly_unasked(&it.diff.item));
        let unasked = unasked.count();
        let carried = changes.kept.carried.len();
        html! {
            @if items.is_empty() {
                "No item has changed since " (changes.moment()) "."
            } @else {
                (text::count(items.len(), "item has", "items have")) " changed since "
                (changes.moment()) "."
            }
            @if unasked > 0 {
                " " strong { (text::count(unasked, "has a change", "have changes")) }
                " that no comment on that item or field asked for."
            }
            @if carried > 0 {
                " " strong { (text::count(carried, "item keeps", "items keep")) }
                " an unasked change from an earlier round."
            }
        }
    }

    /// Each item with the name of the reviewer.
    pub(super) fn freshly_overruled(&self) -> Vec<(&ItemId, &String)> {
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
        overruled
    }

    /// To whoever did not see the reviewer's edit, undoing it is no change at all.
    pub(super) fn overruled(&self) -> Markup {
        let earlier = self.changes.iter().flat_map(|it| &it.kept.overruled);
        let overruled: BTreeMap<_, _> = earlier.chain(self.freshly_overruled()).collect();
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

    pub(super) fn left_out_items(&self) -> BTreeSet<&ItemId> {
        let recent = self.changes.iter().flat_map(|it| &it.interim.items);
        let carried = self.changes.iter().flat_map(|it| it.kept.carried.values());
        let all = recent.chain(carried.flatten().map(|it| &it.changed));
        let gone = all.filter(|it| it.since == Since::LeftOut);
        gone.map(|it| &it.diff.item).collect()
    }

    pub(super) fn left_out(&self) -> Markup {
        let Some(changes) = self.changes else {
            return html! {};
        };
        let mut gone: Vec<&ItemId> = self.left_out_items().into_iter().collect();
        gone.sort_by_key(|item| !self.is_unasked(item));
        html! {
            @if !gone.is_empty() {
                section.stack {
                    h2 { "Taken out since " (changes.moment()) }
                    ul.card.left-out {
                        @for item in gone.iter().take(ITEMS_LISTED) {
                            li.row {
                                span { (self.title(item)) }
                                (self.change_badges(item))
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
