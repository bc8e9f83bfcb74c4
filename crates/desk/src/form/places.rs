//! Finds the input that a path in a value, such as `sections[1].title`, stands for.

use super::typed::Row;
use super::{Control, Input, ROOT, Typed};
use fluentcms_core::locale::Locale;

#[derive(Clone)]
pub struct Place {
    /// The input's name.
    pub name: String,
    /// The labels that lead to it.
    pub trail: Vec<String>,
    /// The language of its texts.
    pub(super) locale: Option<Locale>,
}

impl Place {
    pub(super) fn root() -> Self {
        Self {
            name: ROOT.to_owned(),
            trail: Vec::new(),
            locale: None,
        }
    }

    pub(super) fn member(&self, input: &Input) -> Self {
        let mut place = self.then(&input.key, input.label.clone());
        place.locale = input.locale.clone().or(place.locale);
        place
    }

    pub(super) fn row(&self, of: &Control, row: &Row, index: usize) -> Self {
        let label = match row.typed.member("name").text() {
            "" => format!("{} {}", of.row_name(&row.typed, "Item"), index + 1),
            name => name.to_owned(),
        };
        self.then(&row.id.to_string(), label)
    }

    fn then(&self, key: &str, label: String) -> Self {
        let mut trail = self.trail.clone();
        trail.push(label);
        Self {
            name: format!("{}.{key}", self.name),
            trail,
            locale: self.locale.clone(),
        }
    }

    /// The input at `path`, or the nearest that holds it.
    pub fn find(control: &Control, typed: &Typed, path: &str) -> Option<Self> {
        let steps = path.split(['.', '[', ']']).filter(|step| !step.is_empty());
        let steps: Vec<&str> = steps.collect();
        let place = Self::root().descend(control, typed, &steps);
        (!place.trail.is_empty()).then_some(place)
    }

    fn descend(self, control: &Control, typed: &Typed, steps: &[&str]) -> Self {
        let Some((step, rest)) = steps.split_first() else {
            return self;
        };
        if let Control::List(of) = control {
            // Blank rows are not in the value. A definition's paths name their fields.
            let rows = typed.rows().iter().enumerate();
            let mut filled = rows.filter(|(_, row)| !row.typed.is_blank());
            let found = match step.parse::<usize>() {
                Ok(index) => filled.nth(index),
                Err(_) => filled.find(|(_, row)| row.typed.member("name").text() == *step),
            };
            return match found {
                Some((index, row)) => self.row(of, row, index).descend(of, &row.typed, rest),
                None => self,
            };
        }
        let inputs = control.members_of(typed).unwrap_or_default();
        match inputs.iter().find(|input| input.name == *step) {
            Some(input) if !matches!(input.control, Control::Hidden | Control::Kind(_)) => {
                let member = typed.member(&input.key);
                self.member(input).descend(&input.control, member, rest)
            }
            _ => self,
        }
    }
}
