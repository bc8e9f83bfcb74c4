//! The types and locales in which a person may write and approve. They read everything.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Area {
    /// Absent for every type.
    pub types: Option<Vec<String>>,
    /// Absent for every locale.
    pub locales: Option<Vec<String>>,
}

impl Area {
    pub const EVERYWHERE: &Self = &Self {
        types: None,
        locales: None,
    };

    pub fn is_everywhere(&self) -> bool {
        self == Self::EVERYWHERE
    }
}
