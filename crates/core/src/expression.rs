//! CEL expressions over one operation.

use std::collections::BTreeSet;

use crate::check_types::Edit;

pub struct Expression;

impl Expression {
    /// An `Err` completes the sentence "It must be …".
    pub fn compile(_source: &str) -> Result<Self, String> {
        Err("implemented".to_owned())
    }

    /// An `Err` says why there is no answer.
    pub fn test(&self, _edit: &Edit) -> Result<bool, String> {
        Err("implemented".to_owned())
    }

    /// The member names and string literals in it, any of which may name a field or a type.
    pub fn names(&self) -> BTreeSet<String> {
        BTreeSet::new()
    }
}
