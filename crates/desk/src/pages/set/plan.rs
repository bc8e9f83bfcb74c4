//! Puts a set's items in the order in which they are best read, and cuts that into pages.

use std::collections::HashMap;

use fluentcms_core::field_types::parse_decimal;
use fluentcms_core::item::ItemId;
use fluentcms_core::proposal::{Change, ItemDiff, Kind, Remarks};
use rust_decimal::Decimal;
use serde_json::Value;

use super::translations::renews_a_whole_field;
use super::{Reading, folded};
use crate::show::changes::percent;
use crate::show::values::spelled;

/// From this many, like changes make a table.
const ALIKE: usize = 5;
/// A row weighs one.
const PAGE_WEIGHT: usize = 250;
const CARD_WEIGHT: usize = 5;
const BYTES_PER_WEIGHT: usize = 2_000;
const MARKUP_BYTES_PER_CHANGE: usize = 200;
const CELL_BYTES: usize = 40;
const CHANGES_PER_ROW: usize = 3;

pub struct Place {
    /// Among the set's operations.
    pub index: usize,
    pub part: Part,
    /// How many of the items that it tells this person has marked as viewed.
    pub viewed: usize,
    /// The same for all rows of one table: the index of the first.
    pub table: Option<usize>,
    /// The indexes of the operations that are told on its card.
    pub folded: Vec<usize>,
    item: ItemId,
    folded_items: Vec<ItemId>,
    /// The item on whose card it is told.
    host: Option<ItemId>,
    pub is_unasked: bool,
    rank: Rank,
    card_weight: usize,
    sort_key: SortKey,
}

/// The sections of the page, in the order of reading.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    /// Since this person looked.
    Changed,
    Sample,
    Rest,
}

/// In the order of reading, within a part.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    HasFindings,
    TypeOrRule,
    Entry,
}

/// A row's value in the column that its table is sorted by.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey {
    number: Option<Decimal>,
    text: String,
}

/// What the rows of one table have in common.
#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    part: Part,
    is_unasked: bool,
    slug: String,
    paths: Vec<String>,
}

impl Place {
    pub fn shares_table_with(&self, other: &Self) -> bool {
        self.table.is_some() && self.table == other.table
    }

    /// The order of cards and of whole tables.
    fn position(&self) -> (Part, bool, Rank, usize) {
        let index = self.table.unwrap_or(self.index);
        (self.part, !self.is_unasked, self.rank, index)
    }

    /// Those of all the operations that it tells.
    pub fn indexes(&self) -> impl Iterator<Item = usize> {
        std::iter::once(self.index).chain(self.folded.iter().copied())
    }

    /// Whether its diff would fill much of a screen.
    pub fn is_long(&self) -> bool {
        self.card_weight > CARD_WEIGHT
    }

    fn weight(&self) -> usize {
        if self.table.is_some() {
            1
        } else {
            self.card_weight
        }
    }
}

pub fn pages(reading: &Reading) -> Vec<Vec<Place>> {
    let sort = reading.visit.query.raw("sort");
    let is_descending = sort.starts_with('-');
    let mut places = places(reading, sort.trim_start_matches('-'));
    dissolve_small_tables(&mut places);
    let mut places = fold(places);
    places.sort_by(|a, b| {
        let by_column = if is_descending {
            b.sort_key.cmp(&a.sort_key)
        } else {
            a.sort_key.cmp(&b.sort_key)
        };
        a.position().cmp(&b.position()).then(by_column)
    });
    cut_into_pages(places)
}

/// From 1.
pub fn page_of(pages: &[Vec<Place>], item: &ItemId) -> Option<usize> {
    let tells = |place: &Place| place.item == *item || place.folded_items.contains(item);
    let index = pages.iter().position(|page| page.iter().any(tells))?;
    Some(index + 1)
}

fn part(reading: &Reading, item: &ItemId) -> Part {
    let sample = reading.review.sample.as_ref();
    if reading.amendments(item).next().is_some() {
        Part::Changed
    } else if sample.is_some_and(|sample| sample.contains(item)) {
        Part::Sample
    } else {
        Part::Rest
    }
}

fn places(reading: &Reading, sort_column: &str) -> Vec<Place> {
    let mut tables: HashMap<Likeness, usize> = HashMap::new();
    let mut places = Vec::new();
    for (index, item) in reading.review.items(0).enumerate() {
        let host = folded::host(&item).cloned();
        let viewed = reading.is_viewed(index, &item).into();
        let diff = item.diff;
        let mut place = Place {
            index,
            part: part(reading, &diff.item),
            viewed,
            is_unasked: reading.is_unasked(&diff.item),
            table: None,
            folded: Vec::new(),
            item: diff.item.clone(),
            folded_items: Vec::new(),
            host,
            rank: rank(reading, &diff),
            card_weight: card_weight(&diff),
            sort_key: SortKey::default(),
        };
        if place.rank == Rank::Entry
            && item.remarks == Remarks::default()
            && let Some(likeness) = likeness(reading, &diff, &place)
        {
            place.table = Some(*tables.entry(likeness).or_insert(index));
            place.sort_key = sort_key(&diff, sort_column).unwrap_or_default();
        }
        places.push(place);
    }
    places
}

fn dissolve_small_tables(places: &mut [Place]) {
    let mut rows_by_table = vec![0; places.len()];
    for table in places.iter().filter_map(|place| place.table) {
        rows_by_table[table] += 1;
    }
    for place in places {
        if place
            .table
            .is_some_and(|table| rows_by_table[table] < ALIKE)
        {
            place.table = None;
        }
    }
}

/// A card is read as early as anything that it tells would be.
fn fold(places: Vec<Place>) -> Vec<Place> {
    let (guests, mut places): (Vec<_>, Vec<_>) =
        places.into_iter().partition(|place| place.host.is_some());
    let positions: HashMap<ItemId, usize> = places
        .iter()
        .map(|place| place.item.clone())
        .zip(0..)
        .collect();
    for guest in guests {
        let Some(position) = guest.host.as_ref().and_then(|host| positions.get(host)) else {
            places.push(guest);
            continue;
        };
        let host = &mut places[*position];
        host.folded.push(guest.index);
        host.folded_items.push(guest.item);
        host.part = host.part.min(guest.part);
        host.viewed += guest.viewed;
        host.is_unasked |= guest.is_unasked;
        host.rank = host.rank.min(guest.rank);
    }
    places
}

fn cut_into_pages(places: Vec<Place>) -> Vec<Vec<Place>> {
    let mut pages = Vec::new();
    let mut page = Vec::new();
    let mut weight = 0;
    for place in places {
        weight += place.weight();
        page.push(place);
        if weight >= PAGE_WEIGHT {
            pages.push(page);
            page = Vec::new();
            weight = 0;
        }
    }
    if !page.is_empty() {
        pages.push(page);
    }
    pages
}

fn rank(reading: &Reading, diff: &ItemDiff) -> Rank {
    if !reading.findings_on(&diff.item).is_empty() {
        Rank::HasFindings
    } else if diff.item.plain_entry().is_some() {
        Rank::Entry
    } else {
        Rank::TypeOrRule
    }
}

fn card_weight(diff: &ItemDiff) -> usize {
    let bytes: usize = diff
        .changes
        .iter()
        .map(|change| size(&change.before) + size(&change.after) + MARKUP_BYTES_PER_CHANGE)
        .sum();
    CARD_WEIGHT + bytes / BYTES_PER_WEIGHT
}

fn size(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        _ => value.to_string().len(),
    }
}

/// Absent unless it is an update that a row can show whole.
fn likeness(reading: &Reading, diff: &ItemDiff, place: &Place) -> Option<Likeness> {
    let id = diff.item.entry()?;
    let fits_a_row = |change: &Change| {
        fits_a_cell(&change.before)
            && fits_a_cell(&change.after)
            && change.movement().is_none()
            && !change.path.ends_with(']')
            && !reading.names_a_file(id, &change.path)
    };
    let is_brief = |diff: &ItemDiff| {
        (1..=CHANGES_PER_ROW).contains(&diff.changes.len()) && diff.changes.iter().all(fits_a_row)
    };
    // A translation's row has its source too.
    let source_fits = |change: &Change| {
        change.locale().is_none()
            || reading
                .current_source(diff, change)
                .is_some_and(fits_a_cell)
    };
    let mut amendments = reading.amendments(&diff.item);
    if diff.kind != Kind::Update
        || id.is_media()
        || !is_brief(diff)
        || !diff.changes.iter().all(source_fits)
        || renews_a_whole_field(reading.sides_of(diff))
        || amendments.any(|since| !is_brief(&since.diff))
    {
        return None;
    }
    let paths = diff
        .changes
        .iter()
        .map(|change| change.path.clone())
        .collect();
    Some(Likeness {
        part: place.part,
        is_unasked: place.is_unasked,
        slug: id.content_type.to_string(),
        paths,
    })
}

fn fits_a_cell(value: &Value) -> bool {
    !value.is_array() && !value.is_object() && size(value) <= CELL_BYTES
}

/// `column` is `key`, or `old`, `new` or `percent` with the number of a change.
fn sort_key(diff: &ItemDiff, column: &str) -> Option<SortKey> {
    let (name, index) = column.split_once('.').unwrap_or((column, "0"));
    if name == "key" {
        return Some(SortKey {
            number: None,
            text: diff.item.to_string(),
        });
    }
    let change = diff.changes.get(index.parse::<usize>().ok()?)?;
    match name {
        "old" => Some(value_key(&change.before)),
        "new" => Some(value_key(&change.after)),
        "percent" => Some(SortKey {
            number: percent(change),
            text: String::new(),
        }),
        _ => None,
    }
}

fn value_key(value: &Value) -> SortKey {
    SortKey {
        number: parse_decimal(value),
        text: spelled(value).to_lowercase(),
    }
}
