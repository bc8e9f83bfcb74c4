//! Evaluates a parsed expression. The `cel` crate's own interpreter has no cost limit and no exact decimals.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use cel::common::ast::{
    CallExpr, ComprehensionExpr, EntryExpr, Expr, IdedExpr, LiteralValue, MapExpr, SelectExpr,
    operators as op,
};

use super::budget::Budget;
use super::datum::{Datum, decimal_of};
use super::functions::{apply, no_member};
use super::pattern::Pattern;

type Outcome = Result<Datum, String>;

/// The name under which macros keep their running result. No source text can spell it.
const ACCUMULATOR: &str = "@result";
/// How much of a pattern's worst-case cost counts as one step.
const PATTERN_COST_PER_STEP: usize = 256;

pub(super) struct Evaluation<'a> {
    patterns: &'a HashMap<String, Pattern>,
    /// Innermost last. An accumulator may hold an error, which a later item can still overrule.
    bindings: Vec<(&'a str, Outcome)>,
    budget: Budget,
}

impl<'a> Evaluation<'a> {
    pub fn new(
        patterns: &'a HashMap<String, Pattern>,
        variables: impl Iterator<Item = (&'a str, Datum)>,
    ) -> Self {
        Self {
            patterns,
            bindings: variables.map(|(name, value)| (name, Ok(value))).collect(),
            budget: Budget::new(),
        }
    }

    pub fn truth(&mut self, node: &'a IdedExpr) -> Result<bool, String> {
        match self.value(node)? {
            Datum::Bool(truth) => Ok(truth),
            other => Err(format!(
                "it gives {} where true or false is needed",
                other.noun()
            )),
        }
    }

    fn value(&mut self, node: &'a IdedExpr) -> Outcome {
        self.budget.spend(1)?;
        match &node.expr {
            Expr::Literal(literal) => self.literal(literal),
            Expr::Ident(name) => self.binding(name)?.clone(),
            Expr::Select(select) => self.select(select),
            Expr::Call(call) => self.call(call),
            Expr::List(list) => self.values(list.elements.iter()).map(Datum::list),
            Expr::Map(map) => self.map(map),
            Expr::Comprehension(comprehension) => self.comprehension(comprehension),
            Expr::Struct(_) | Expr::Unspecified => {
                Err("it uses syntax that is not supported".to_owned())
            }
        }
    }

    fn values(&mut self, nodes: impl Iterator<Item = &'a IdedExpr>) -> Result<Vec<Datum>, String> {
        nodes.map(|node| self.value(node)).collect()
    }

    fn binding(&mut self, name: &str) -> Result<&mut Outcome, String> {
        let found = self
            .bindings
            .iter_mut()
            .rev()
            .find(|(bound, _)| *bound == name);
        found
            .map(|(_, value)| value)
            .ok_or_else(|| format!("there is no variable `{name}`"))
    }

    fn literal(&self, literal: &LiteralValue) -> Outcome {
        Ok(match literal {
            LiteralValue::Null => Datum::Null,
            LiteralValue::Boolean(truth) => Datum::Bool(**truth),
            LiteralValue::Int(number) => Datum::Number((**number).into()),
            LiteralValue::UInt(number) => Datum::Number((**number).into()),
            LiteralValue::Double(number) => {
                decimal_of(**number).map_or(Datum::Oversized, Datum::Number)
            }
            LiteralValue::String(text) => {
                self.budget.spend_bytes(text.inner().len())?;
                Datum::text(text.inner())
            }
            LiteralValue::Bytes(_) => return Err("it uses bytes".to_owned()),
        })
    }

    fn select(&mut self, select: &'a SelectExpr) -> Outcome {
        let name = select.field.as_str();
        match self.value(&select.operand)? {
            Datum::Map(members) if select.test => Ok(Datum::Bool(members.contains_key(name))),
            Datum::Map(members) => members.get(name).cloned().ok_or_else(|| no_member(name)),
            other => Err(format!("{} has no member `{name}`", other.noun())),
        }
    }

    fn map(&mut self, map: &'a MapExpr) -> Outcome {
        let mut members = BTreeMap::new();
        for entry in &map.entries {
            let EntryExpr::MapEntry(entry) = &entry.expr else {
                continue;
            };
            let Datum::Text(name) = self.value(&entry.key)? else {
                return Err("a map's key is not a string".to_owned());
            };
            self.budget.spend_bytes(name.len())?;
            members.insert(name, self.value(&entry.value)?);
        }
        Ok(Datum::Map(Rc::new(members)))
    }

    fn call(&mut self, call: &'a CallExpr) -> Outcome {
        match (call.func_name.as_str(), call.args.as_slice()) {
            (op::LOGICAL_AND, [a, b]) => self.decide(a, b, false).map(Datum::Bool),
            (op::LOGICAL_OR, [a, b]) => self.decide(a, b, true).map(Datum::Bool),
            (op::NOT_STRICTLY_FALSE, [a]) => Ok(Datum::Bool(self.truth(a) != Ok(false))),
            (op::CONDITIONAL, [condition, yes, no]) => {
                let chosen = if self.truth(condition)? { yes } else { no };
                self.value(chosen)
            }
            (
                op::ADD,
                [
                    IdedExpr {
                        expr: Expr::Ident(name),
                        ..
                    },
                    more,
                ],
            ) if name == ACCUMULATOR => self.accumulate(more),
            (name, arguments) => {
                let arguments = self.values(call.target.as_deref().into_iter().chain(arguments))?;
                match (name, arguments.as_slice()) {
                    ("matches", [Datum::Text(text), Datum::Text(pattern)]) => {
                        self.matches(text, pattern)
                    }
                    _ => apply(name, &arguments, &self.budget),
                }
            }
        }
    }

    /// As CEL has it, a side that is `decisive` settles the answer even if the other is an error.
    fn decide(&mut self, a: &'a IdedExpr, b: &'a IdedExpr, decisive: bool) -> Result<bool, String> {
        let first = self.truth(a);
        if first == Ok(decisive) {
            return first;
        }
        let second = self.truth(b);
        if second == Ok(decisive) {
            second
        } else {
            first.and(second)
        }
    }

    /// Extends the running result in place, so that `map` and `filter` take linear time.
    fn accumulate(&mut self, more: &'a IdedExpr) -> Outcome {
        let more = self.value(more)?;
        match (
            std::mem::replace(self.binding(ACCUMULATOR)?, Ok(Datum::Null))?,
            more,
        ) {
            (Datum::List(mut items), Datum::List(more)) => {
                Rc::make_mut(&mut items).extend(more.iter().cloned());
                Ok(Datum::List(items))
            }
            (so_far, more) => apply(op::ADD, &[so_far, more], &self.budget),
        }
    }

    fn matches(&self, text: &str, pattern: &str) -> Outcome {
        let pattern = self
            .patterns
            .get(pattern)
            .ok_or("a pattern is not a string literal")?;
        self.budget
            .spend(pattern.cost(text) / PATTERN_COST_PER_STEP)?;
        Ok(Datum::Bool(pattern.regex.is_match(text)))
    }

    fn comprehension(&mut self, each: &'a ComprehensionExpr) -> Outcome {
        let items = match self.value(&each.iter_range)? {
            Datum::List(items) => items,
            Datum::Map(members) => {
                self.budget.spend(members.len())?;
                Rc::new(members.keys().cloned().map(Datum::Text).collect())
            }
            other => return Err(format!("it loops over {}", other.noun())),
        };
        let (outer, start) = (self.bindings.len(), self.value(&each.accu_init));
        self.bindings.extend([
            (each.accu_var.as_str(), start),
            (each.iter_var.as_str(), Ok(Datum::Null)),
        ]);
        let outcome = self.repeat(each, &items);
        self.bindings.truncate(outer);
        outcome
    }

    fn repeat(&mut self, each: &'a ComprehensionExpr, items: &[Datum]) -> Outcome {
        for item in items {
            if !self.truth(&each.loop_cond)? {
                break;
            }
            *self.binding(&each.iter_var)? = Ok(item.clone());
            let so_far = self.value(&each.loop_step);
            *self.binding(&each.accu_var)? = so_far;
        }
        self.value(&each.result)
    }
}
