//! Gathers a filter from the parameters of an address.
//!
//! `filter[a][b]=c` is `{"a.b": "c"}`. `[in][]=` and `[in][0]=` give a list, whose items may hold
//! commas. What follows `[_or][0]` belongs to that alternative.

use std::collections::BTreeMap;

use fluentcms_core::query::{AND, OR};
use fluentcms_core::{Code, Fault};
use serde_json::{Map, Value};

use crate::parameters::repeated;

/// No fewer than a query takes.
const LEVELS: usize = 20;

#[derive(Default)]
pub struct WrittenFilter {
    operands: Map<String, Value>,
    /// By the path that ends in `_or` or `_and`, and then by index.
    lists: BTreeMap<String, BTreeMap<u32, WrittenFilter>>,
}

impl WrittenFilter {
    /// `steps` is what lies between the outermost brackets of the parameter's `name`.
    pub fn add(&mut self, name: &str, steps: &str, value: &str) -> Result<(), Fault> {
        let list = list_of(steps);
        let path = list.unwrap_or(steps).replace("][", ".");
        let mut holder = self;
        let mut walked = Vec::new();
        let mut levels = 0;
        let mut steps = path.split('.').peekable();
        while let Some(step) = steps.next() {
            walked.push(step);
            if step != OR && step != AND {
                continue;
            }
            let index = steps.next().and_then(|index| index.parse().ok());
            let Some(index) = index.filter(|_| steps.peek().is_some()) else {
                let message = format!(
                    "Number each item, as in filter[{step}][0][FIELD]=A&filter[{step}][1][FIELD]=B."
                );
                return Err(Fault::of(Code::ArgumentInvalid, message));
            };
            levels += 1;
            if levels > LEVELS {
                let message = format!("Put {LEVELS} lists inside one another at most.");
                return Err(Fault::of(Code::LimitExceeded, message));
            }
            let items = holder.lists.entry(walked.join(".")).or_default();
            holder = items.entry(index).or_default();
            walked.clear();
        }

        let path = walked.join(".");
        match holder.operands.get_mut(&path) {
            Some(Value::Array(items)) if list.is_some() => items.push(value.into()),
            Some(_) => return Err(repeated(name)),
            None if list.is_some() => {
                holder.operands.insert(path, vec![value].into());
            }
            None => {
                holder.operands.insert(path, value.into());
            }
        }
        Ok(())
    }
}

impl From<WrittenFilter> for Value {
    fn from(written: WrittenFilter) -> Self {
        let mut filter = written.operands;
        for (path, items) in written.lists {
            filter.insert(path, items.into_values().collect());
        }
        filter.into()
    }
}

/// The steps up to `in`, if these name one item of its list.
fn list_of(steps: &str) -> Option<&str> {
    let (list, index) = steps.rsplit_once("][")?;
    let is_item = list.ends_with("][in") && index.bytes().all(|byte| byte.is_ascii_digit());
    is_item.then_some(list)
}
