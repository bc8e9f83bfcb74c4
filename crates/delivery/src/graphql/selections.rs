//! Reads what a query selects, through its fragments. The limits bound every walk here.

use apollo_compiler::ExecutableDocument;
use apollo_compiler::executable::{Field, Selection, SelectionSet};
use fluentcms_core::links::Part;

/// The fields that are selected directly, on any type.
pub fn fields_in<'a>(document: &'a ExecutableDocument, set: &'a SelectionSet) -> Vec<&'a Field> {
    let mut fields = Vec::new();
    for selection in &set.selections {
        if let Selection::Field(field) = selection {
            fields.push(&**field);
        } else if let Some(inner) = fragment(document, selection) {
            fields.extend(fields_in(document, inner));
        }
    }
    fields
}

fn fragment<'a>(
    document: &'a ExecutableDocument,
    selection: &'a Selection,
) -> Option<&'a SelectionSet> {
    match selection {
        Selection::Field(_) => None,
        Selection::InlineFragment(inline) => Some(&inline.selection_set),
        Selection::FragmentSpread(spread) => Some(&spread.fragment_def(document)?.selection_set),
    }
}

/// Those with this name, under any alias, that are selected inside `outer`.
pub fn named_inside<'a>(
    document: &'a ExecutableDocument,
    outer: &[&'a Field],
    name: &str,
) -> Vec<&'a Field> {
    let inner = outer
        .iter()
        .flat_map(|field| fields_in(document, &field.selection_set));
    inner.filter(|field| field.name == name).collect()
}

/// What must be read of the entries that these fields give.
pub fn part(document: &ExecutableDocument, entries: &[&Field]) -> Part {
    let mut part = Part::default();
    for entry in entries {
        add(document, &entry.selection_set, &mut part);
    }
    part
}

fn add(document: &ExecutableDocument, set: &SelectionSet, part: &mut Part) {
    for field in fields_in(document, set) {
        if !field.name.starts_with('_') {
            add(document, &field.selection_set, part.want(&field.name));
        }
    }
}

/// What one object costs besides its values. It counts `__typename`, which no resolver sees.
#[derive(Default)]
pub struct Overhead {
    pub steps: usize,
    pub bytes: usize,
}

impl Overhead {
    /// `is_other` says whether a fragment's type is another object's.
    pub fn add(
        &mut self,
        document: &ExecutableDocument,
        set: &SelectionSet,
        is_other: &dyn Fn(&str) -> bool,
    ) {
        self.steps += set.selections.len();
        for selection in &set.selections {
            if let Selection::Field(field) = selection {
                self.bytes += field.response_key().len();
            } else if let Some(inner) = fragment(document, selection)
                && !is_other(&inner.ty)
            {
                self.add(document, inner, is_other);
            }
        }
    }
}
