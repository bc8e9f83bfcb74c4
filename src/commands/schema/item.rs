//! What a file stands for.

use std::collections::BTreeMap;
use std::fmt;

use fluentcms_core::item::ItemId;
use fluentcms_core::{component, settings};
use serde::{Serialize, Serializer};
use serde_json::Value;

/// In the order in which they can name one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Component,
    Type,
    Settings,
    Rule,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub kind: Kind,
    pub name: String,
}

/// Each item's JSON object, without the member that says which item it is.
pub type Bodies = BTreeMap<Item, Value>;

impl Kind {
    pub fn has_fields(self) -> bool {
        matches!(self, Self::Component | Self::Type)
    }
}

impl Item {
    pub fn new(kind: Kind, name: &str) -> Self {
        Self {
            kind,
            name: name.to_owned(),
        }
    }

    pub fn settings() -> Self {
        Self::new(Kind::Settings, "site")
    }

    pub fn id(&self) -> ItemId {
        match self.kind {
            Kind::Component => component::item(&self.name),
            Kind::Type => ItemId::Schema(self.name.as_str().into()),
            Kind::Settings => settings::item(),
            Kind::Rule => ItemId::Rule(self.name.as_str().into()),
        }
    }
}

/// Its address, as a set's diff has it.
impl fmt::Display for Item {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.id().fmt(formatter)
    }
}

impl Serialize for Item {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// FNV-1a. It goes into names that must be the same in every release, which Rust's own hasher does
/// not promise.
pub fn stable_hash(text: &str) -> String {
    let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
    for byte in text.bytes() {
        hash = (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    }
    format!("{hash:016x}")
}
