//! The fields that a push would delete although no list in a file lacks them: those inside a field
//! that changes its type or its component. They cannot be put back, so the push must be refused.

use fluentcms_core::component::Components;
use fluentcms_core::fault::child_path;
use fluentcms_core::schema::{Field, Lineage};
use serde_json::Value;

use super::fields::without_hints;
use super::item::{Bodies, Item, Kind};
use super::reading::{Parser, components_in};

/// Each type that would lose any, with their paths.
pub fn find(parser: &Parser, live: &Bodies, wanted: &Bodies) -> Vec<(Item, Vec<String>)> {
    let stages = Stages {
        parser,
        live: components_in(live, Value::clone),
        renaming: components_in(wanted, Value::clone),
        renamed: components_in(wanted, without_hints),
    };
    let mut losses = Vec::new();
    for (item, body) in wanted {
        if item.kind == Kind::Type
            && let Some(old) = live.get(item)
            && let Some(lost) = stages.lost_in(&item.name, old, body)
            && !lost.is_empty()
        {
            losses.push((item.clone(), lost));
        }
    }
    losses
}

/// The components at each step of a push.
struct Stages<'a> {
    parser: &'a Parser,
    live: Components,
    renaming: Components,
    renamed: Components,
}

impl Stages<'_> {
    /// Takes the steps that the site will: the components revise the type, and then its file does.
    fn lost_in(&self, slug: &str, live: &Value, wanted: &Value) -> Option<Vec<String>> {
        let read = |body, lineage: &Lineage, components| {
            let read = self.parser.content_type(slug, body, lineage, components);
            read.ok()
        };
        let base = read(live, &Lineage::default(), &self.live)?;
        let lineage = Lineage {
            change_set: "push",
            base: Some(&base),
            ..Lineage::default()
        };
        let amended = read(live, &lineage, &self.renaming);
        let lineage = Lineage {
            amended: amended.as_ref(),
            ..lineage
        };
        let revised = read(wanted, &lineage, &self.renamed)?;
        let mut lost = Vec::new();
        add_lost(&base.fields, &revised.fields, "", &mut lost);
        Some(lost)
    }
}

fn add_lost(old: &[Field], new: &[Field], parent: &str, lost: &mut Vec<String>) {
    for field in old {
        let path = child_path(parent, &field.name);
        match new.iter().find(|later| later.id == field.id) {
            Some(later) => add_lost(field.children(), later.children(), &path, lost),
            None => lost.push(path),
        }
    }
}
