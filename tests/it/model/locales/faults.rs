//! What is wrong with a site, and would fail the set that led to it.

use std::collections::BTreeSet;

use super::content::{Code, Field};
use super::rendering::{Piece, quoted_field, referred};
use super::site::Site;
use crate::support::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// What a reader would meet. It may never be live.
    Delivered,
    /// Also in an entry that does not exist in the locale yet. The checks may refuse that too.
    Written,
}

impl Site {
    pub fn faults(&self, reach: Reach) -> Vec<String> {
        let mut faults = Vec::new();
        for id in self.pages.keys().filter(|id| !self.exists_somewhere(id)) {
            faults.push(format!("{id} exists in no locale"));
        }
        for code in self.codes() {
            let mut slugs = BTreeSet::new();
            for id in self.pages.keys() {
                let exists = self.exists(id, code, true);
                if !exists && reach == Reach::Delivered {
                    continue;
                }
                for &field in Field::all_of(id) {
                    let value = self.value(id, field, code);
                    let is_own = self.localized.contains(&field)
                        && self.pages[id].slots.contains_key(&(field, code));
                    if (exists || is_own) && !self.links_hold(field, value, code) {
                        faults.push(format!("{id} has a broken link in {code}: {value}"));
                    }
                    if field == Field::Slug && !value.is_null() && !slugs.insert(value.text()) {
                        faults.push(format!("{id} shares the slug {value} in {code}"));
                    }
                }
            }
        }
        faults
    }

    fn links_hold(&self, field: Field, value: &Value, code: Code) -> bool {
        if let Some(target) = referred(field, value) {
            return self.exists(&target, code, true);
        }
        let Some(body) = value.as_str().filter(|_| field == Field::Body) else {
            return true;
        };
        Piece::all(body).all(|piece| match piece {
            Piece::Token(id, name) => {
                self.exists(id, code, true) && self.name_of(quoted_field(name)) == name
            }
            Piece::Link(id) => self.url(id, code).is_some(),
            Piece::Word(_) => true,
        })
    }
}
