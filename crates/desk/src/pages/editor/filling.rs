//! What a form showed, what was typed into it, and what that makes of the value as it is now.

use fluentcms_core::Fault;
use serde_json::{Map, Value};

use super::Subject;
use crate::fields::Fields;
use crate::form::{Clash, Merger, Typed};

/// The hidden input that holds what the form showed.
pub(super) const SHOWN: &str = "shown";

pub struct Filling {
    pub shown: Typed,
    pub typed: Typed,
}

pub struct Settled {
    /// The person's changes, laid over the present value.
    merged: Typed,
    /// The same, laid over what has been published since the set changed it.
    rebased: Option<Typed>,
    pub clashes: Vec<Clash>,
    /// None of the clashes is with the present value.
    is_clear: bool,
}

pub fn shown_in(sent: &Fields) -> Option<Typed> {
    Typed::unpack(sent.raw(SHOWN))
}

impl Filling {
    pub fn fresh(subject: &Subject) -> Self {
        let shown = subject.control.typed(&subject.present);
        Self {
            typed: shown.clone(),
            shown,
        }
    }

    /// Without what it showed, a form would seem to empty whatever it does not name.
    pub fn sent(subject: &Subject, fields: &Fields) -> Option<Self> {
        Some(Self {
            shown: shown_in(fields).or(subject.is_new.then_some(Typed::Blank))?,
            typed: Typed::sent(fields),
        })
    }

    pub fn is_changed(&self) -> bool {
        self.typed != self.shown
    }

    /// `answers` holds the person's choices in the conflicts that they were shown.
    pub fn settle(&self, subject: &Subject, answers: &Fields) -> Settled {
        let control = &subject.control;
        let mut merger = Merger::new(answers);
        if subject.follows_a_type {
            merger.find_strays(control, &self.shown, &self.typed);
        }
        let merged = if subject.is_new {
            self.typed.clone()
        } else {
            let present = control.typed(&subject.present);
            merger.merge(control, &self.shown, &self.typed, &present)
        };
        let is_clear = merger.clashes.is_empty();
        let rebased = subject.contest.as_ref().map(|contest| {
            let base = control.typed(&contest.base);
            let ours = control.aligned(&base, &merged);
            merger.merge(control, &base, &ours, &control.typed(&contest.published))
        });
        Settled {
            merged,
            rebased,
            clashes: merger.clashes,
            is_clear,
        }
    }

    /// Takes in what others have changed, unless a conflict with them must still be shown.
    pub fn catch_up(&mut self, subject: &Subject, settled: &Settled) {
        if settled.is_clear && !subject.is_new {
            self.shown = subject.control.typed(&subject.present);
            self.typed = settled.merged.clone();
        }
    }

    /// For a value that has come back changed from a trial. Otherwise blank rows would be lost.
    pub fn replace_typed(&mut self, subject: &Subject, value: &Value, settled: &Settled) {
        if *value != settled.value(subject, &mut Vec::new()) {
            let control = &subject.control;
            self.typed = control.aligned(&self.shown, &control.typed(value));
        }
    }
}

impl Settled {
    /// Whether others' changes would be saved along with what the form shows.
    pub fn differs_from(&self, filling: &Filling) -> bool {
        self.merged != filling.typed
    }

    /// An object, whose members stay exactly as they are stored where they read the same.
    pub fn value(&self, subject: &Subject, faults: &mut Vec<Fault>) -> Value {
        let typed = self.rebased.as_ref().unwrap_or(&self.merged);
        let mut members = Map::new();
        for input in subject.control.members_of(typed).unwrap_or_default().iter() {
            let member = typed.member(&input.key);
            let mut original = &subject.present[&input.name];
            if let Some(contest) = &subject.contest
                && *member != input.control.typed(original)
            {
                original = &contest.published[&input.name];
            }
            let value = input.control.value(member, original, &input.name, faults);
            if !value.is_null() {
                members.insert(input.name.clone(), value);
            }
        }
        Value::Object(members)
    }
}
