//! What a query may ask for, judged from its text with every fragment written out.

use std::collections::HashMap;

use apollo_compiler::ExecutableDocument;
use apollo_compiler::ast::Value;
use apollo_compiler::executable::{Field, Selection, SelectionSet};
use fluentcms_core::{Code, Fault};

use super::outline::{Outline, Root};

/// Of fields inside one another.
const DEPTH: usize = 24;
/// Of brackets, and of fields and fragments together.
pub const NESTING: usize = 64;
/// Fields and fragments, in all operations.
const SELECTIONS: usize = 5_000;
const ROOTS: usize = 50;
const LISTS: usize = 10;
/// A variable's value is copied for each time that one field names it.
const MENTIONS: usize = 20;
/// Introspection's lists of a type's members. One inside another multiplies.
const MEMBER_LISTS: [&str; 5] = [
    "types",
    "fields",
    "inputFields",
    "interfaces",
    "possibleTypes",
];
const MEMBER_LISTS_DEEP: usize = 2;
const ATTRIBUTION: [&str; 3] = ["reviewers", "sources", "changeSetId"];

/// What a query that is within the limits does.
#[derive(Default)]
pub struct Survey {
    pub introspects: bool,
    pub names_reviewers: bool,
}

#[derive(Clone, Copy, Default)]
struct Place {
    depth: usize,
    nesting: usize,
    is_introspection: bool,
    member_lists: usize,
}

/// The fields of `Query` in one operation.
#[derive(Default)]
struct Roots {
    all: usize,
    lists: usize,
    schemas: usize,
}

struct Surveyor<'a> {
    outline: &'a Outline,
    document: &'a ExecutableDocument,
    survey: Survey,
    selections: usize,
    roots: Roots,
}

pub fn survey(outline: &Outline, document: &ExecutableDocument) -> Result<Survey, Fault> {
    let mut surveyor = Surveyor {
        outline,
        document,
        survey: Survey::default(),
        selections: 0,
        roots: Roots::default(),
    };
    for operation in document.operations.iter() {
        surveyor.roots = Roots::default();
        surveyor.selection_set(&operation.selection_set, Place::default())?;
    }
    Ok(surveyor.survey)
}

impl Surveyor<'_> {
    fn selection_set(&mut self, set: &SelectionSet, mut place: Place) -> Result<(), Fault> {
        place.nesting += 1;
        if place.nesting > NESTING {
            return Err(refusal(format!(
                "Put {NESTING} fields and fragments inside one another at most, and no fragment \
                 inside itself."
            )));
        }
        for selection in &set.selections {
            self.selections += 1;
            if self.selections > SELECTIONS {
                return Err(refusal(format!(
                    "With its fragments written out, a query may have {SELECTIONS} fields at most."
                )));
            }
            match selection {
                Selection::Field(field) => self.field(field, &set.ty, place)?,
                Selection::InlineFragment(inline) => {
                    self.selection_set(&inline.selection_set, place)?
                }
                Selection::FragmentSpread(spread) => {
                    if let Some(fragment) = spread.fragment_def(self.document) {
                        self.selection_set(&fragment.selection_set, place)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn field(&mut self, field: &Field, owner: &str, mut place: Place) -> Result<(), Fault> {
        let name = field.name.as_str();
        place.depth += 1;
        if place.depth > DEPTH {
            return Err(refusal(format!(
                "A query may be {DEPTH} fields deep at most."
            )));
        }
        if place.depth == 1 {
            self.root(field)?;
            place.is_introspection = name == "__schema" || name == "__type";
            self.survey.introspects |= place.is_introspection;
        } else if place.is_introspection {
            place.member_lists += usize::from(MEMBER_LISTS.contains(&name));
            check_introspection(field, place)?;
        }
        self.survey.names_reviewers |= owner == "Provenance" && ATTRIBUTION.contains(&name);
        self.selection_set(&field.selection_set, place)
    }

    fn root(&mut self, field: &Field) -> Result<(), Fault> {
        let root = self.outline.roots.get(field.name.as_str());
        self.roots.all += 1;
        self.roots.lists += usize::from(matches!(root, Some(Root::List(_))));
        self.roots.schemas += usize::from(field.name == "__schema");
        if self.roots.all > ROOTS || self.roots.lists > LISTS || self.roots.schemas > 1 {
            return Err(refusal(format!(
                "A query may ask for {ROOTS} things at most, of which {LISTS} may be lists and one \
                 `__schema`. For many entries, filter a list by `_key`."
            )));
        }
        let mut mentions = HashMap::new();
        for argument in &field.arguments {
            count_variables(&argument.value, &mut mentions);
        }
        if mentions.values().any(|count| *count > MENTIONS) {
            return Err(refusal(format!(
                "Name a variable {MENTIONS} times at most in one field."
            )));
        }
        Ok(())
    }
}

/// The library answers introspection with no budget, so it must be bounded by its form.
fn check_introspection(field: &Field, place: Place) -> Result<(), Fault> {
    if field.alias.is_some() {
        return Err(refusal(
            "Use no alias inside `__schema` or `__type`.".to_owned(),
        ));
    }
    if place.member_lists > MEMBER_LISTS_DEEP {
        return Err(refusal(format!(
            "Put {MEMBER_LISTS_DEEP} of `{}` inside one another at most.",
            MEMBER_LISTS.join("`, `")
        )));
    }
    Ok(())
}

fn count_variables<'a>(value: &'a Value, mentions: &mut HashMap<&'a str, usize>) {
    match value {
        Value::Variable(name) => *mentions.entry(name).or_default() += 1,
        Value::List(items) => {
            for item in items {
                count_variables(item, mentions);
            }
        }
        Value::Object(members) => {
            for (_, member) in members {
                count_variables(member, mentions);
            }
        }
        _ => {}
    }
}

fn refusal(message: String) -> Fault {
    Fault::of(Code::LimitExceeded, message)
}
