//! A query's filters, and the alternatives among them.

use jiff::Timestamp;
use serde_json::{Map, Value};

use super::filter::{Filter, OPERATORS};
use super::key::KeyKind;
use super::operand::Operands;
use super::path::Path;
use crate::fault::{child_path, clip};
use crate::schema::ContentType;
use crate::snapshot::Snapshot;
use crate::{Code, Fault};

/// Holds a list of filters, of which one must hold.
pub const OR: &str = "_or";
/// Holds a list of filters that must all hold, so that there can be more than one [`OR`].
pub const AND: &str = "_and";

const FILTERS: usize = 20;
/// The items of all those lists together, which also bounds how deep they lie.
const ITEMS: usize = 20;

/// An entry passes every filter, and one alternative of each choice.
#[derive(Default)]
pub struct Conditions {
    pub filters: Vec<Filter>,
    pub choices: Vec<Vec<Conditions>>,
}

impl Conditions {
    pub fn is_empty(&self) -> bool {
        self.filters.is_empty() && self.choices.is_empty()
    }
}

/// Where in a filter something stands.
#[derive(Clone, Default)]
struct Place {
    /// The fields that lead here, and perhaps an operator.
    name: String,
    /// The same with the lists and their indexes, for a fault.
    written: String,
}

impl Place {
    fn member(&self, name: &str) -> Self {
        Self {
            name: child_path(&self.name, name),
            written: child_path(&self.written, name),
        }
    }

    fn locate(&self, fault: Fault) -> Fault {
        fault.at(format!("filter.{}", clip(&self.written, 200)))
    }
}

pub struct Reader<'a> {
    content_type: &'a ContentType,
    operands: Operands<'a>,
    faults: &'a mut Vec<Fault>,
    filters: usize,
    items: usize,
    is_over_limit: bool,
}

impl<'a> Reader<'a> {
    pub fn new(
        site: &'a Snapshot,
        content_type: &'a ContentType,
        now: Timestamp,
        faults: &'a mut Vec<Fault>,
    ) -> Self {
        Self {
            content_type,
            operands: Operands::new(site, now),
            faults,
            filters: 0,
            items: 0,
            is_over_limit: false,
        }
    }

    pub fn read(&mut self, given: &Value) -> Conditions {
        let mut conditions = Conditions::default();
        if let Value::Object(members) = given {
            self.add_members(&Place::default(), members, &mut conditions);
        }
        conditions
    }

    /// Whether `now` stood for a date or a time.
    pub fn has_read_clock(&self) -> bool {
        self.operands.has_read_clock()
    }

    fn add_members(&mut self, parent: &Place, members: &Map<String, Value>, to: &mut Conditions) {
        // A path may be long, so this does not recurse. The last is first, to be popped in order.
        let mut pending = members_in_reverse(parent, members);
        while let Some((place, value)) = pending.pop() {
            if self.is_over_limit {
                return;
            }
            if self.filters >= FILTERS {
                return self.refuse(format!("Give {FILTERS} filters at most."));
            }
            let (holder, last) = place.name.rsplit_once('.').unwrap_or(("", &place.name));
            if last == OR || last == AND {
                self.add_list(&place, holder, last, value, to);
                continue;
            }
            let filter = match (self.path(&place.name), value) {
                (Ok(_), Value::Object(members)) => {
                    pending.extend(members_in_reverse(&place, members));
                    continue;
                }
                (Ok(path), _) => Filter::new(&self.operands, path, "eq", value),
                (Err(unknown), _) => self.with_operator(&place.name, value, unknown),
            };
            self.filters += 1;
            match filter {
                Ok(filter) => to.filters.push(filter),
                Err(fault) => self.faults.push(place.locate(fault)),
            }
        }
    }

    /// Each item goes on from the path that holds the list.
    fn add_list(
        &mut self,
        list: &Place,
        holder: &str,
        kind: &str,
        given: &Value,
        to: &mut Conditions,
    ) {
        let items = given.as_array();
        let Some(items) = items.filter(|items| items.iter().all(Value::is_object)) else {
            let message = format!(
                "`{kind}` takes a list of filters, such as [{{\"price\": {{\"lt\": 5}}}}, \
                 {{\"tag\": \"sale\"}}]."
            );
            self.filters += 1;
            return self
                .faults
                .push(list.locate(Fault::of(Code::ArgumentInvalid, message)));
        };
        self.items += items.len().max(1);
        if self.items > ITEMS {
            return self.refuse(format!(
                "Give {ITEMS} items at most in all `{OR}` and `{AND}`."
            ));
        }
        let mut alternatives = Vec::new();
        for (index, members) in items.iter().filter_map(Value::as_object).enumerate() {
            let item = Place {
                name: holder.to_owned(),
                written: format!("{}[{index}]", list.written),
            };
            if kind == AND {
                self.add_members(&item, members, to);
            } else {
                let mut alternative = Conditions::default();
                let faults_before = self.faults.len();
                self.add_members(&item, members, &mut alternative);
                if alternative.is_empty()
                    && self.faults.len() == faults_before
                    && !self.is_over_limit
                {
                    let message = "This alternative has no condition, so every entry would pass.";
                    self.faults
                        .push(item.locate(Fault::of(Code::ArgumentInvalid, message)));
                }
                alternatives.push(alternative);
            }
        }
        if kind == OR {
            to.choices.push(alternatives);
        }
    }

    fn path(&self, name: &str) -> Result<Path, Fault> {
        Path::read(self.operands.site, self.content_type, name)
    }

    /// A last step that names no field is the operator. `unknown` says why `name` is not a path.
    fn with_operator(&self, name: &str, operand: &Value, unknown: Fault) -> Result<Filter, Fault> {
        let Some((parent, last)) = name.rsplit_once('.') else {
            return Err(unknown);
        };
        let path = self.path(parent)?;
        let may_have_fields = matches!(path.kind, KeyKind::Opaque | KeyKind::Name);
        if may_have_fields && !OPERATORS.contains(&last) {
            let advice = format!("Or give an operator: {}.", OPERATORS.join(", "));
            return Err(unknown.advise(&advice));
        }
        Filter::new(&self.operands, path, last, operand)
    }

    fn refuse(&mut self, message: String) {
        self.is_over_limit = true;
        self.faults
            .push(Fault::of(Code::LimitExceeded, message).at("filter"));
    }
}

fn members_in_reverse<'a>(
    parent: &Place,
    members: &'a Map<String, Value>,
) -> Vec<(Place, &'a Value)> {
    let members = members.iter().rev();
    members
        .map(|(name, value)| (parent.member(name), value))
        .collect()
}
