//! Lays what a person changed in a form over the value as it is now.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap, HashSet};

use super::align::origins;
use super::row_edits::unused_id;
use super::typed::Row;
use super::{Clash, Control, Input, ORIGIN, Place, Typed};
use crate::fields::Fields;

/// The three sides of a merge. `mine` has the row ids of `base`, and the result those of `theirs`.
#[derive(Clone, Copy)]
struct Sides<'a> {
    base: &'a Typed,
    mine: &'a Typed,
    theirs: &'a Typed,
}

impl Sides<'_> {
    fn member(self, key: &str) -> Self {
        Self {
            base: self.base.member(key),
            mine: self.mine.member(key),
            theirs: self.theirs.member(key),
        }
    }
}

pub struct Merger<'a> {
    /// It holds the person's answers to the clashes that the form showed.
    answers: &'a Fields,
    pub clashes: Vec<Clash>,
}

impl<'a> Merger<'a> {
    pub fn new(answers: &'a Fields) -> Self {
        Self {
            answers,
            clashes: Vec::new(),
        }
    }

    /// Where both have changed something, mine stands unless the person has chosen theirs.
    pub fn merge(&mut self, form: &Control, base: &Typed, mine: &Typed, theirs: &Typed) -> Typed {
        self.merged(form, &Place::root(), Sides { base, mine, theirs })
    }

    fn merged(&mut self, control: &Control, place: &Place, sides: Sides) -> Typed {
        let Sides { base, mine, theirs } = sides;
        if mine == base || mine == theirs {
            return theirs.clone();
        }
        if theirs == base {
            return mine.clone();
        }
        let merged = match control {
            Control::List(of) => self.merged_rows(of, place, sides),
            _ => self.merged_members(control, place, sides),
        };
        if let Some(merged) = merged {
            return merged;
        }
        self.ask(control, place, mine, theirs)
    }

    fn ask(&mut self, control: &Control, place: &Place, mine: &Typed, theirs: &Typed) -> Typed {
        let clash = Clash::new(control, place, mine, theirs, self.answers);
        let chosen = if clash.takes_theirs() { theirs } else { mine };
        self.clashes.push(clash);
        chosen.clone()
    }

    fn merged_members(&mut self, control: &Control, place: &Place, sides: Sides) -> Option<Typed> {
        let Sides { mine, theirs, .. } = sides;
        // Objects of different kinds have nothing in common.
        if control.option(mine) != control.option(theirs) {
            return None;
        }
        let mut members = BTreeMap::new();
        let inputs = control.members_of(mine)?;
        for unit in inputs.chunk_by(|_, next| matches!(next.control, Control::Record(_))) {
            if let Some(chosen) = self.contested_fact(unit, place, sides) {
                let keys = unit.iter().map(|input| &input.key);
                members.extend(keys.map(|key| (key.clone(), chosen.member(key).clone())));
                continue;
            }
            for input in unit {
                let sides = sides.member(&input.key);
                let member = if input.key == ORIGIN {
                    sides.theirs.clone()
                } else {
                    self.merged(&input.control, &place.member(input), sides)
                };
                members.insert(input.key.clone(), member);
            }
        }
        Some(Typed::of_members(members))
    }

    /// A record vouches for one value. So where the values differ and both have changed either, the
    /// two are chosen together.
    fn contested_fact(&mut self, unit: &[Input], place: &Place, sides: Sides) -> Option<Typed> {
        let [value, _record] = unit else {
            return None;
        };
        let fact = |side: &Typed| {
            let keys = unit.iter().map(|input| &input.key);
            Typed::of_members(
                keys.map(|key| (key.clone(), side.member(key).clone()))
                    .collect(),
            )
        };
        let [base, mine, theirs] = [sides.base, sides.mine, sides.theirs].map(fact);
        if mine == base || theirs == base || mine.member(&value.key) == theirs.member(&value.key) {
            return None;
        }
        let control = Control::Group(unit.to_vec());
        Some(self.ask(&control, &place.member(value), &mine, &theirs))
    }

    /// Gives nothing if one has removed a row that the other edited, or both have changed the order.
    fn merged_rows(&mut self, of: &Control, place: &Place, sides: Sides) -> Option<Typed> {
        // A blank row was never stored, so nobody has removed it.
        let mut base = sides.base.rows().to_vec();
        base.retain(|row| !row.typed.is_blank());
        let base = base.as_slice();
        let my_rows = sides.mine.rows();
        let their_rows = sides.theirs.rows();
        let indexes: HashMap<usize, usize> = (base.iter().map(|row| row.id)).zip(0..).collect();
        let my_origins = my_rows.iter().map(|row| indexes.get(&row.id).copied());
        let mine = Rewrite::new(my_rows, my_origins.collect());
        let theirs = Rewrite::new(their_rows, origins(of, base, their_rows));
        if mine.removes_an_edit_of(&theirs, base) || theirs.removes_an_edit_of(&mine, base) {
            return None;
        }
        let my_order = mine.order_shared_with(&theirs);
        let their_order = theirs.order_shared_with(&mine);
        let order = if my_order.is_sorted() || my_order == their_order {
            their_order
        } else if their_order.is_sorted() {
            my_order
        } else {
            return None;
        };

        let mut their_additions = theirs.additions(&mine);
        let mut my_additions = mine.additions(&theirs);
        // Such as when a page is saved a second time.
        let known = their_additions.values().flatten();
        let known: HashSet<String> = known.map(|row| row.typed.fingerprint()).collect();
        let first_new_id = unused_id(their_rows);
        let mut rows = Vec::new();
        for origin in [None].into_iter().chain(order.into_iter().map(Some)) {
            if let Some(index) = origin {
                let my_row = mine.kept.get(&index)?;
                let their_row = theirs.kept.get(&index)?;
                let place = place.row(of, my_row, rows.len());
                let sides = Sides {
                    base: &base[index].typed,
                    mine: &my_row.typed,
                    theirs: &their_row.typed,
                };
                rows.push(Row {
                    id: their_row.id,
                    typed: self.merged(of, &place, sides),
                });
            }
            let added = their_additions.remove(&origin).unwrap_or_default();
            rows.extend(added.into_iter().cloned());
            for row in my_additions.remove(&origin).unwrap_or_default() {
                if !known.contains(&row.typed.fingerprint()) {
                    rows.push(Row {
                        id: first_new_id + rows.len(),
                        typed: row.typed.clone(),
                    });
                }
            }
        }
        Some(Typed::of_rows(rows))
    }

    /// Reports what was typed into fields that the type no longer has.
    pub fn find_strays(&mut self, control: &Control, shown: &Typed, mine: &Typed) {
        if mine == shown {
            return;
        }
        if let Control::List(of) = control {
            let rows = shown.rows().iter();
            let earlier: HashMap<_, _> = rows.map(|row| (row.id, &row.typed)).collect();
            for row in mine.rows() {
                let shown = earlier.get(&row.id).copied().unwrap_or(&Typed::Blank);
                self.find_strays(of, shown, &row.typed);
            }
        }
        let (Some(inputs), Typed::Members(members)) = (control.members_of(mine), mine) else {
            return;
        };
        for (key, member) in members {
            let input = inputs.iter().find(|input| input.key == *key);
            match input.filter(|input| input.control.can_hold(member)) {
                Some(input) => self.find_strays(&input.control, shown.member(key), member),
                None if member == shown.member(key) || key.starts_with('_') => {}
                None => self.clashes.push(Clash::stray(member, self.answers)),
            }
        }
    }
}

impl Control {
    fn can_hold(&self, typed: &Typed) -> bool {
        match self {
            Self::List(_) => matches!(typed, Typed::Rows(_)),
            Self::Group(_) | Self::Record(_) | Self::Variants(_) => {
                matches!(typed, Typed::Members(_))
            }
            _ => matches!(typed, Typed::Text(_)),
        }
    }
}

/// What one side has made of a list. An origin is an index in the list as it was.
struct Rewrite<'a> {
    rows: &'a [Row],
    origins: Vec<Option<usize>>,
    /// By origin.
    kept: HashMap<usize, &'a Row>,
}

impl<'a> Rewrite<'a> {
    fn new(rows: &'a [Row], origins: Vec<Option<usize>>) -> Self {
        let pairs = origins.iter().zip(rows);
        let kept = pairs.filter_map(|(origin, row)| Some(((*origin)?, row)));
        Self {
            rows,
            kept: kept.collect(),
            origins,
        }
    }

    fn removes_an_edit_of(&self, other: &Self, base: &[Row]) -> bool {
        let mut kept = other.kept.iter();
        kept.any(|(index, row)| !self.kept.contains_key(index) && row.typed != base[*index].typed)
    }

    fn order_shared_with(&self, other: &Self) -> Vec<usize> {
        let origins = self.origins.iter().flatten().copied();
        origins
            .filter(|index| other.kept.contains_key(index))
            .collect()
    }

    /// Its new rows, by the origin of the row that both have kept and that they follow.
    fn additions(&self, other: &Self) -> HashMap<Option<usize>, Vec<&'a Row>> {
        let mut additions: HashMap<_, Vec<_>> = HashMap::new();
        let mut after = None;
        for (origin, row) in self.origins.iter().zip(self.rows) {
            match origin {
                None => additions.entry(after).or_default().push(row),
                Some(index) if other.kept.contains_key(index) => after = *origin,
                Some(_) => {}
            }
        }
        additions
    }
}
