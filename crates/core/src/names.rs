//! Short names that thousands of live entries repeat, such as fields' ids, are held once.

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::Arc;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer};

/// Past this many, they are forgotten, and each is held once more.
const NAMES: usize = 2_000;
const NAME_BYTES: usize = 100;

thread_local! {
    static KNOWN: RefCell<HashSet<Arc<str>>> = RefCell::default();
}

pub(crate) fn shared(name: &str) -> Arc<str> {
    if name.len() > NAME_BYTES {
        return name.into();
    }
    KNOWN.with_borrow_mut(|known| {
        if let Some(name) = known.get(name) {
            return name.clone();
        }
        if known.len() == NAMES {
            known.clear();
        }
        let name = Arc::<str>::from(name);
        known.insert(name.clone());
        name
    })
}

/// Is read as [`shared`] gives it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Name(pub Arc<str>);

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(stored: D) -> Result<Self, D::Error> {
        stored.deserialize_str(NameVisitor)
    }
}

struct NameVisitor;

impl Visitor<'_> for NameVisitor {
    type Value = Name;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a name")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Name, E> {
        Ok(Name(shared(name)))
    }
}
