//! Evaluates a parsed expression. The `cel` crate's own interpreter has no cost limit and no
//! exact decimals.

use std::collections::HashMap;
use std::rc::Rc;

use cel::common::ast::{
    CallExpr, ComprehensionExpr, EntryExpr, Expr, IdedExpr, LiteralValue, MapExpr, SelectExpr,
    operators as op,
};

use super::budget::Budget;
use super::datum::{Datum, MapKey, Members, decimal_of};
use super::functions::{apply, member};
use super::pattern::Pattern;

type Evaluated = Result<Datum, String>;

/// The name under which macros keep their running result. No source text can spell it.
const ACCUMULATOR: &str = "@result";
/// How much of a pattern's worst-case cost counts as one step.
const PATTERN_COST_PER_STEP: usize = 256;

pub(super) struct Evaluation<'a> {
    patterns: &'a HashMap<String, Pattern>,
    /// Innermost last. An accumulator may hold an error, which a later item can still overrule.
    bindings: Vec<(&'a str, Evaluated)>,
    budget: &'a Budget,
}

impl<'a> Evaluation<'a> {
    pub fn new(
        patterns: &'a HashMap<String, Pattern>,
        variables: impl Iterator<Item = (&'a str, Datum)>,
        budget: &'a Budget,
    ) -> Self {
        Self {
            patterns,
            bindings: variables.map(|(name, value)| (name, Ok(value))).collect(),
            budget,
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

    pub fn value(&mut self, node: &'a IdedExpr) -> Evaluated {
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

    fn binding(&mut self, name: &str) -> Result<&mut Evaluated, String> {
        let found = self
            .bindings
            .iter_mut()
            .rev()
            .find(|(bound, _)| *bound == name);
        found
            .map(|(_, value)| value)
            .ok_or_else(|| format!("there is no variable `{name}`"))
    }

    fn literal(&self, literal: &LiteralValue) -> Evaluated {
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

    fn select(&mut self, select: &'a SelectExpr) -> Evaluated {
        let name = &select.field;
        let members = match self.value(&select.operand)? {
            Datum::Map(members) => members,
            other => return Err(format!("{} has no member `{name}`", other.noun())),
        };
        let key = MapKey::text(name);
        if select.test {
            return Ok(Datum::Bool(members.contains_key(&key)));
        }
        member(&members, &key)
    }

    fn map(&mut self, map: &'a MapExpr) -> Evaluated {
        let mut members = Members::new();
        for entry in &map.entries {
            let EntryExpr::MapEntry(entry) = &entry.expr else {
                continue;
            };
            let key = self.key(&entry.key)?;
            if members.contains_key(&key) {
                return Err("a map has the same key twice".to_owned());
            }
            members.insert(key, self.value(&entry.value)?);
        }
        Ok(Datum::Map(Rc::new(members)))
    }

    fn key(&mut self, node: &'a IdedExpr) -> Result<MapKey, String> {
        let key = match self.value(node)? {
            Datum::Number(number) if !number.is_integer() => None,
            other => other.as_key(),
        };
        let key = key.ok_or("a map's key is not a string, a whole number or a boolean")?;
        self.budget.spend_bytes(key.bytes())?;
        Ok(key)
    }

    fn call(&mut self, call: &'a CallExpr) -> Evaluated {
        match (call.func_name.as_str(), call.args.as_slice()) {
            (op::LOGICAL_AND, [a, b]) => self.decide(a, b, false).map(Datum::Bool),
            (op::LOGICAL_OR, [a, b]) => self.decide(a, b, true).map(Datum::Bool),
            (op::NOT_STRICTLY_FALSE, [a]) => Ok(Datum::Bool(self.truth(a) != Ok(false))),
            (op::CONDITIONAL, [condition, yes, no]) => {
                let chosen = if self.truth(condition)? { yes } else { no };
                self.value(chosen)
            }
            (op::ADD, [so_far, more]) if is_accumulator(so_far) => self.accumulate(more),
            _ => self.strict_call(call),
        }
    }

    /// A call that needs the values of all its arguments.
    fn strict_call(&mut self, call: &'a CallExpr) -> Evaluated {
        let name = call.func_name.as_str();
        let arguments = self.values(call.target.as_deref().into_iter().chain(&call.args))?;
        if name == "matches"
            && let [text, Datum::Text(pattern)] = arguments.as_slice()
            && let Some(text) = text.as_text()
        {
            return self.matches(text, pattern);
        }
        apply(name, &arguments, self.budget)
    }

    /// As CEL has it, a side that is `decisive` settles the answer even if the other is an error.
    fn decide(&mut self, a: &'a IdedExpr, b: &'a IdedExpr, decisive: bool) -> Result<bool, String> {
        let first = self.truth(a);
        if first == Ok(decisive) {
            return first;
        }
        let second = self.truth(b);
        if second == Ok(decisive) {
            return second;
        }
        first.and(second)
    }

    /// Extends the running result in place, so that `map` and `filter` take linear time.
    fn accumulate(&mut self, more: &'a IdedExpr) -> Evaluated {
        let more = self.value(more)?;
        let so_far = std::mem::replace(self.binding(ACCUMULATOR)?, Ok(Datum::Null))?;
        match (so_far, more) {
            (Datum::List(mut items), Datum::List(more)) => {
                Rc::make_mut(&mut items).extend(more.iter().cloned());
                Ok(Datum::List(items))
            }
            (so_far, more) => apply(op::ADD, &[so_far, more], self.budget),
        }
    }

    fn matches(&self, text: &str, pattern: &str) -> Evaluated {
        let pattern = self
            .patterns
            .get(pattern)
            .ok_or("a pattern is not a string literal")?;
        self.budget
            .spend(pattern.cost(text) / PATTERN_COST_PER_STEP)?;
        Ok(Datum::Bool(pattern.regex.is_match(text)))
    }

    fn comprehension(&mut self, macro_loop: &'a ComprehensionExpr) -> Evaluated {
        let items = match self.value(&macro_loop.iter_range)? {
            Datum::List(items) => items,
            Datum::Map(members) => {
                self.budget.spend(members.len())?;
                Rc::new(members.keys().map(MapKey::datum).collect())
            }
            other => return Err(format!("it loops over {}", other.noun())),
        };
        let outer = self.bindings.len();
        let start = self.value(&macro_loop.accu_init);
        self.bindings.push((&macro_loop.accu_var, start));
        self.bindings.push((&macro_loop.iter_var, Ok(Datum::Null)));
        let result = self.repeat(macro_loop, &items);
        self.bindings.truncate(outer);
        result
    }

    fn repeat(&mut self, macro_loop: &'a ComprehensionExpr, items: &[Datum]) -> Evaluated {
        for item in items {
            if !self.truth(&macro_loop.loop_cond)? {
                break;
            }
            *self.binding(&macro_loop.iter_var)? = Ok(item.clone());
            let so_far = self.value(&macro_loop.loop_step);
            *self.binding(&macro_loop.accu_var)? = so_far;
        }
        self.value(&macro_loop.result)
    }
}

fn is_accumulator(node: &IdedExpr) -> bool {
    matches!(&node.expr, Expr::Ident(name) if name == ACCUMULATOR)
}
