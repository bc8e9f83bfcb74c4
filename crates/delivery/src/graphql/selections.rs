//! Reads what a query selects, through its fragments. The limits bound every walk here.

use apollo_compiler::ExecutableDocument;
use apollo_compiler::ast::Value;
use apollo_compiler::executable::{Field, Selection, SelectionSet};
use apollo_compiler::response::JsonMap;
use fluentcms_core::links::Part;

#[derive(Clone, Copy)]
pub struct Selections<'a> {
    pub document: &'a ExecutableDocument,
    pub variables: &'a JsonMap,
}

impl<'a> Selections<'a> {
    /// The fields with this name, under any alias, that are selected inside `outer`.
    pub fn named_inside(self, outer: &[&'a Field], name: &str) -> Vec<&'a Field> {
        let inner = outer
            .iter()
            .flat_map(|field| self.fields_in(&field.selection_set));
        inner.filter(|field| field.name == name).collect()
    }

    /// What must be read of the entries that these fields give.
    pub fn part(self, entries: &[&'a Field]) -> Part {
        let mut part = Part::default();
        for entry in entries {
            self.add(&entry.selection_set, &mut part);
        }
        part
    }

    fn add(self, set: &'a SelectionSet, part: &mut Part) {
        for field in self.fields_in(set) {
            if !field.name.starts_with('_') {
                self.add(&field.selection_set, part.want(&field.name));
            }
        }
    }

    /// Those that are selected directly, on any type.
    fn fields_in(self, set: &'a SelectionSet) -> Vec<&'a Field> {
        let mut fields = Vec::new();
        for selection in &set.selections {
            if self.condition(selection, "skip") == Some(true)
                || self.condition(selection, "include") == Some(false)
            {
                continue;
            }
            if let Selection::Field(field) = selection {
                fields.push(&**field);
            } else if let Some(inner) = fragment(self.document, selection) {
                fields.extend(self.fields_in(inner));
            }
        }
        fields
    }

    fn condition(self, selection: &Selection, directive: &str) -> Option<bool> {
        let directive = selection.directives().get(directive)?;
        match &**directive.specified_argument_by_name("if")? {
            Value::Variable(name) => self.variables.get(name.as_str())?.as_bool(),
            written => written.to_bool(),
        }
    }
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
