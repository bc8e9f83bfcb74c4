//! What a query may ask for, judged from its text with every fragment written out.

use std::collections::HashMap;

use apollo_compiler::ExecutableDocument;
use apollo_compiler::ast::{DirectiveList, Value};
use apollo_compiler::executable::{Field, Selection, SelectionSet};
use apollo_compiler::response::{JsonMap, JsonValue};
use fluentcms_core::{Code, Fault};

use super::outline::{Outline, Root};

/// Of fields inside one another.
const DEPTH: usize = 24;
/// Of brackets, and of fields and fragments together.
pub const NESTING: usize = 64;
/// Fields and fragments, in all operations.
const SELECTIONS: usize = 5_000;
/// Of those, inside `__schema` and `__type`. The usual introspection query has about 250.
const INTROSPECTED: usize = 600;
/// In arguments, in the same way; and in a request's variables.
const VALUES: usize = 5_000;
/// In a request's variables. Checking one reads every field of its type.
const OBJECTS: usize = 200;
const ROOTS: usize = 50;
const LISTS: usize = 10;
/// A variable's value is copied for each time that one field names it.
const MENTIONS: usize = 20;
/// Introspection's lists of a type's members. One inside another multiplies.
const MEMBER_LISTS: [&str; 4] = ["fields", "inputFields", "interfaces", "possibleTypes"];
const ATTRIBUTION: [&str; 3] = ["reviewers", "sources", "changeSetId"];

/// What a query that is within the limits does.
#[derive(Default)]
pub struct Survey {
    pub introspects: bool,
    pub names_reviewers: bool,
    /// Written in its arguments.
    pub values: usize,
}

#[derive(Clone, Copy, Default)]
struct Place {
    depth: usize,
    nesting: usize,
    is_introspection: bool,
    is_in_member_list: bool,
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
    introspected: usize,
    roots: Roots,
}

pub fn survey(outline: &Outline, document: &ExecutableDocument) -> Result<Survey, Fault> {
    let mut surveyor = Surveyor {
        outline,
        document,
        survey: Survey::default(),
        selections: 0,
        introspected: 0,
        roots: Roots::default(),
    };
    for operation in document.operations.iter() {
        surveyor.roots = Roots::default();
        for variable in &operation.variables {
            surveyor.values(variable.default_value.as_deref())?;
        }
        surveyor.selection_set(&operation.selection_set, Place::default())?;
    }
    Ok(surveyor.survey)
}

impl Surveyor<'_> {
    fn selection_set(&mut self, set: &SelectionSet, mut place: Place) -> Result<(), Fault> {
        place.nesting += 1;
        if place.nesting > NESTING {
            return Err(too_nested());
        }
        for selection in &set.selections {
            self.selections += 1;
            if self.selections > SELECTIONS {
                return Err(refusal(format!(
                    "With its fragments written out, a query may have {SELECTIONS} fields at most."
                )));
            }
            self.introspected += usize::from(place.is_introspection);
            if self.introspected > INTROSPECTED {
                return Err(refusal(format!(
                    "Ask for {INTROSPECTED} fields at most inside `__schema` and `__type`."
                )));
            }
            self.directives(selection.directives())?;
            match selection {
                Selection::Field(field) => self.field(field, &set.ty, place)?,
                Selection::InlineFragment(inline) => {
                    self.selection_set(&inline.selection_set, place)?
                }
                Selection::FragmentSpread(spread) => {
                    if let Some(fragment) = spread.fragment_def(self.document) {
                        self.directives(&fragment.directives)?;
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
            check_introspection(field, place)?;
            place.is_in_member_list |= MEMBER_LISTS.contains(&name);
        }
        self.values(field.arguments.iter().map(|argument| &*argument.value))?;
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
        Ok(())
    }

    fn directives(&mut self, directives: &DirectiveList) -> Result<(), Fault> {
        for directive in directives.iter() {
            self.count_value()?;
            self.values(directive.arguments.iter().map(|argument| &*argument.value))?;
        }
        Ok(())
    }

    /// Validation looks at each again wherever its fragment is used, and keeps what it finds.
    fn values<'a>(&mut self, values: impl IntoIterator<Item = &'a Value>) -> Result<(), Fault> {
        let mut pending = Vec::from_iter(values);
        let mut mentions: HashMap<&str, usize> = HashMap::new();
        while let Some(value) = pending.pop() {
            self.count_value()?;
            match value {
                Value::Variable(name) => *mentions.entry(name).or_default() += 1,
                Value::List(items) => pending.extend(items.iter().map(|item| &**item)),
                Value::Object(members) => {
                    pending.extend(members.iter().map(|(_, member)| &**member))
                }
                _ => {}
            }
        }
        if mentions.values().any(|count| *count > MENTIONS) {
            return Err(refusal(format!(
                "Name a variable {MENTIONS} times at most in one field."
            )));
        }
        Ok(())
    }

    fn count_value(&mut self) -> Result<(), Fault> {
        self.survey.values += 1;
        if self.survey.values > VALUES {
            return Err(refusal(format!(
                "With its fragments written out, a query may have {VALUES} values in its arguments \
                 at most."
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
    if place.is_in_member_list && MEMBER_LISTS.contains(&field.name.as_str()) {
        return Err(refusal(format!(
            "Put none of `{}` inside another. Ask for that type by its name.",
            MEMBER_LISTS.join("`, `")
        )));
    }
    Ok(())
}

/// How many values a request's variables hold.
pub fn survey_variables(variables: &JsonMap) -> Result<usize, Fault> {
    let mut pending = Vec::from_iter(variables.values());
    let mut values = 0;
    let mut objects = 0;
    while let Some(value) = pending.pop() {
        values += 1;
        match value {
            JsonValue::Array(items) => pending.extend(items),
            JsonValue::Object(members) => {
                objects += 1;
                pending.extend(members.values());
            }
            _ => {}
        }
    }
    if values > VALUES || objects > OBJECTS {
        return Err(refusal(format!(
            "The variables may hold {VALUES} values at most, of which {OBJECTS} may be objects."
        )));
    }
    Ok(values)
}

pub fn too_nested() -> Fault {
    refusal(format!(
        "Put {NESTING} brackets, or fields and fragments, inside one another at most, and no \
         fragment inside itself."
    ))
}

fn refusal(message: String) -> Fault {
    Fault::of(Code::LimitExceeded, message)
}
