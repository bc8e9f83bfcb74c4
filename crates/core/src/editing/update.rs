//! The same change to many entries: fixed values, and values computed from each entry.

use std::collections::BTreeMap;

use crate::entry::{Entry, Patch};
use crate::expression::Formulas;
use crate::fault::{clip, unless_faults};
use crate::schema::ContentType;
use crate::{Code, Fault};

pub struct Update {
    fixed: Patch,
    formulas: Formulas,
}

impl Update {
    /// `content_type` is as the writer may see it. `compute` has CEL by field name.
    pub fn new(
        content_type: &ContentType,
        fixed: Patch,
        compute: &BTreeMap<String, String>,
    ) -> Result<Self, Vec<Fault>> {
        // What is wrong for every entry is said once.
        let mut faults = Vec::new();
        for name in fixed.names() {
            faults.extend(content_type.known_field(name).err());
        }
        for (name, value) in &fixed.values {
            if let Some(field) = content_type.field(name)
                && !value.is_null()
            {
                field.store(value, name, &mut faults);
            }
        }
        for name in compute
            .keys()
            .filter(|name| fixed.values.contains_key(*name))
        {
            let name = clip(name, 80);
            let message = format!("`{name}` has both a value and an expression. Keep one.");
            faults.push(Fault::of(Code::ArgumentInvalid, message).at("compute"));
        }
        match Formulas::compile(compute, content_type, content_type, "compute") {
            Ok(formulas) => unless_faults(Self { fixed, formulas }, faults),
            Err(found) => Err([faults, found].concat()),
        }
    }

    /// Of the fields that its expressions give values, and of any that they may read.
    pub fn computing_names(&self) -> Vec<String> {
        self.formulas.names()
    }

    pub fn patch(&mut self, entry: &Entry) -> Result<Patch, Vec<Fault>> {
        let computed = self.formulas.values(entry, &[])?;
        let mut patch = self.fixed.clone();
        patch.values.extend(computed);
        Ok(patch)
    }
}
