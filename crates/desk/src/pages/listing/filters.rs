//! A list's filters by field. Each is `field.N`, `test.N` and `value.N` in the address.

use fluentcms_core::schema::ContentType;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use maud::{Markup, html};
use serde_json::{Map, Value, json};

use super::inputs::{Takes, ValueInput};
use crate::show::{text, widgets};
use crate::visit::Visit;

const MOST: usize = 12;

/// An operator, or one of the two below, with its label.
type Test = (&'static str, &'static str);

const FILLED: Test = ("filled", "has a value");
const EMPTY: Test = ("empty", "is empty");
const IS: Test = ("eq", "is");
const IS_NOT: Test = ("ne", "is not");
const BEFORE: Test = ("lt", "is before");
const AFTER: Test = ("gt", "is after");

/// Something that a list can be filtered by.
struct Subject {
    name: String,
    label: String,
    takes: Takes,
}

struct Filter {
    /// What its parameters' names end with.
    suffix: String,
    subject: usize,
    test: Test,
    typed: String,
    is_new: bool,
}

pub struct Filters<'a> {
    visit: &'a Visit,
    subjects: Vec<Subject>,
    chosen: Vec<Filter>,
    pub faults: Vec<Fault>,
}

impl<'a> Filters<'a> {
    pub fn read(visit: &'a Visit, content_type: &ContentType) -> Self {
        let mut filters = Self {
            visit,
            subjects: subjects(content_type),
            chosen: Vec::new(),
            faults: Vec::new(),
        };
        let given = visit.query.under("field");
        if given.len() > MOST {
            filters.refuse(format!("A list takes {MOST} filters at most."));
        }
        for (suffix, name) in given.iter().take(MOST) {
            filters.choose(suffix, name, false);
        }
        let mut suffixes = (1..=MOST).map(|number| format!(".{number}"));
        if let Some(name) = visit.query.get("add")
            && let Some(free) = suffixes.find(|suffix| !given.contains_key(suffix.as_str()))
        {
            filters.choose(&free, name, true);
        }
        filters.chosen.sort_by_key(|filter| filter.suffix.len());
        filters
    }

    fn choose(&mut self, suffix: &str, name: &str, is_new: bool) {
        let Some(subject) = self.subjects.iter().position(|each| each.name == name) else {
            let message = "A filter names a field that this type does not have, and is left out.";
            return self.refuse(message.to_owned());
        };
        let query = &self.visit.query;
        let offered = tests(&self.subjects[subject].takes);
        let asked = query.raw(&format!("test{suffix}"));
        let test = offered.iter().find(|(operator, _)| *operator == asked);
        self.chosen.push(Filter {
            suffix: suffix.to_owned(),
            subject,
            test: *test.or(offered.first()).unwrap_or(&FILLED),
            typed: query.raw(&format!("value{suffix}")).trim().to_owned(),
            is_new,
        });
    }

    fn refuse(&mut self, message: String) {
        self.faults.push(Fault::of(Code::ArgumentInvalid, message));
    }

    /// As the engine takes them. One object cannot hold a test of a field twice, so there may be
    /// several.
    pub fn conditions(&mut self) -> Vec<Value> {
        let mut objects: Vec<Map<String, Value>> = Vec::new();
        let mut messages = Vec::new();
        for filter in &self.chosen {
            let subject = &self.subjects[filter.subject];
            match self.condition(filter, subject) {
                Ok(None) => {}
                Ok(Some((operator, operand))) => {
                    let condition = json!({operator: operand});
                    let name = subject.name.clone();
                    match objects.iter_mut().find(|all| !all.contains_key(&name)) {
                        Some(object) => drop(object.insert(name, condition)),
                        None => objects.push(Map::from_iter([(name, condition)])),
                    }
                }
                Err(wanted) => messages.push(format!(
                    "The filter on {} must be {wanted}, and is left out.",
                    subject.label
                )),
            }
        }
        for message in messages {
            self.refuse(message);
        }
        objects.into_iter().map(Value::Object).collect()
    }

    /// None while its value is blank.
    fn condition(
        &self,
        filter: &Filter,
        subject: &Subject,
    ) -> Result<Option<(&'static str, Value)>, &'static str> {
        if filter.test == FILLED || filter.test == EMPTY {
            return Ok(Some(("exists", json!(filter.test == FILLED))));
        }
        if filter.typed.is_empty() {
            return Ok(None);
        }
        let value = subject.takes.read(&filter.typed, &self.visit.zone)?;
        // A box that was never ticked has no value.
        if value == false {
            return Ok(Some(("ne", json!(true))));
        }
        Ok(Some((filter.test.0, value)))
    }

    pub fn render(&self, site: &Snapshot) -> Markup {
        html! {
            @if self.chosen.len() < MOST {
                details.list-menu {
                    summary.button { "Add a filter" }
                    div.card {
                        @for subject in &self.subjects {
                            button name="add" value=(subject.name) { (subject.label) }
                        }
                    }
                }
            }
            @if !self.chosen.is_empty() {
                div.filters {
                    @for filter in &self.chosen { (self.row(site, filter)) }
                    div { button { "Apply filters" } }
                }
            }
        }
    }

    fn row(&self, site: &Snapshot, filter: &Filter) -> Markup {
        let Subject { name, label, takes } = &self.subjects[filter.subject];
        let [field, test, value] =
            ["field", "test", "value"].map(|part| format!("{part}{}", filter.suffix));
        let input = ValueInput {
            name: &value,
            label,
            typed: &filter.typed,
            has_focus: filter.is_new,
        };
        let without = [&*field, &test, &value, "add", "page"].map(|name| (name, ""));
        html! {
            div.list-filter {
                input type="hidden" name=(field) value=(name);
                span.why { (label) }
                select name=(test) aria-label={ "Test of " (label) } {
                    @for (operator, words) in tests(takes) {
                        (widgets::option(operator, words, filter.test.0))
                    }
                }
                span.operand { (takes.render(&input, site, &self.visit.zone)) }
                a href=(self.visit.here(&without)) aria-label={ "Remove the filter on " (label) } {
                    "Remove"
                }
            }
        }
    }
}

fn subjects(content_type: &ContentType) -> Vec<Subject> {
    let mut subjects = Vec::new();
    for field in content_type.fields.iter().filter(|field| !field.private) {
        subjects.push(Subject {
            name: field.name.clone(),
            label: text::field_label(field),
            takes: Takes::of(field),
        });
    }
    for (name, label, takes) in [
        ("_key", "Key", Takes::Text),
        ("_published_at", "Last change", Takes::Time),
    ] {
        subjects.push(Subject {
            name: name.to_owned(),
            label: label.to_owned(),
            takes,
        });
    }
    subjects
}

/// The first is the default.
fn tests(takes: &Takes) -> &'static [Test] {
    match takes {
        Takes::Text => &[
            ("contains", "contains"),
            IS,
            IS_NOT,
            ("starts_with", "starts with"),
            FILLED,
            EMPTY,
        ],
        Takes::Number => &[
            IS,
            IS_NOT,
            ("lt", "is below"),
            ("lte", "is at most"),
            ("gt", "is above"),
            ("gte", "is at least"),
            FILLED,
            EMPTY,
        ],
        Takes::YesOrNo => &[IS],
        Takes::Day => &[IS, BEFORE, AFTER, FILLED, EMPTY],
        Takes::Time => &[AFTER, BEFORE, FILLED, EMPTY],
        Takes::Choice(_) | Takes::Target { .. } => &[IS, IS_NOT, FILLED, EMPTY],
        Takes::Nothing => &[FILLED, EMPTY],
    }
}
