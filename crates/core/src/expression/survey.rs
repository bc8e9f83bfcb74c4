//! Walks a parsed expression once, to refuse what could never run and to note what it uses.

use std::collections::{BTreeSet, HashMap};

use cel::common::ast::{CallExpr, EntryExpr, Expr, IdedExpr, LiteralValue, operators as op};

use super::VARIABLES;
use super::functions::FUNCTIONS;
use super::pattern::Pattern;
use crate::fault::{clip, suggest};

/// It bounds the evaluator's recursion.
const DEPTH: usize = 64;
const PATTERNS: usize = 8;

#[derive(Default)]
pub(super) struct Survey {
    pub variables: BTreeSet<String>,
    pub names: BTreeSet<String>,
    pub patterns: HashMap<String, Pattern>,
}

impl Survey {
    /// An `Err` completes the sentence "It must be …".
    pub fn of(root: &IdedExpr) -> Result<Self, String> {
        let mut survey = Self::default();
        survey.visit(root, &[], 0)?;
        if may_be_boolean(&root.expr) {
            Ok(survey)
        } else {
            Err("an expression that is true or false, such as `after.stock >= 0`".to_owned())
        }
    }

    fn visit(&mut self, node: &IdedExpr, locals: &[&str], depth: usize) -> Result<(), String> {
        let children: Vec<&IdedExpr> = match &node.expr {
            _ if depth > DEPTH => {
                return Err(format!(
                    "an expression that nests at most {DEPTH} operations deep"
                ));
            }
            Expr::Ident(name) if locals.contains(&name.as_str()) => Vec::new(),
            Expr::Ident(name) => return self.variable(name),
            Expr::Literal(LiteralValue::Bytes(_)) | Expr::Struct(_) | Expr::Unspecified => {
                return Err("an expression without bytes or message literals".to_owned());
            }
            Expr::Literal(_) => {
                self.names.extend(string_literal(node).map(str::to_owned));
                Vec::new()
            }
            Expr::Select(select) => {
                self.names.insert(select.field.clone());
                vec![&select.operand]
            }
            Expr::Call(call) => self.call(call)?,
            Expr::List(list) => list.elements.iter().collect(),
            Expr::Map(map) => (map.entries.iter())
                .flat_map(|entry| match &entry.expr {
                    EntryExpr::MapEntry(entry) => vec![&entry.key, &entry.value],
                    EntryExpr::StructField(field) => vec![&field.value],
                })
                .collect(),
            Expr::Comprehension(each) => {
                let inner = [locals, &[&each.iter_var, &each.accu_var]].concat();
                for part in [&each.loop_cond, &each.loop_step, &each.result] {
                    self.visit(part, &inner, depth + 1)?;
                }
                vec![&each.iter_range, &each.accu_init]
            }
        };
        children
            .into_iter()
            .try_for_each(|child| self.visit(child, locals, depth + 1))
    }

    fn variable(&mut self, name: &str) -> Result<(), String> {
        if !VARIABLES.contains(&name) {
            return Err(unknown("variable", name, &VARIABLES));
        }
        self.variables.insert(name.to_owned());
        Ok(())
    }

    /// Gives the call's arguments, the receiver first.
    fn call<'a>(&mut self, call: &'a CallExpr) -> Result<Vec<&'a IdedExpr>, String> {
        let name = call.func_name.as_str();
        let arguments: Vec<&IdedExpr> = call
            .target
            .as_deref()
            .into_iter()
            .chain(&call.args)
            .collect();
        let is_operator = name.contains(|c: char| c.is_ascii_punctuation() && !"_.".contains(c));
        match FUNCTIONS.iter().find(|(known, _)| *known == name) {
            None if is_operator => {}
            None => {
                return Err(unknown(
                    "function",
                    name,
                    &FUNCTIONS.map(|(known, _)| known),
                ));
            }
            Some((_, count)) if *count != arguments.len() => {
                let usage = if *count == 1 {
                    format!("{name}(a)")
                } else {
                    format!("a.{name}(b)")
                };
                return Err(format!("an expression that calls `{name}` as `{usage}`"));
            }
            Some(_) => {}
        }
        if let ("matches", [_, pattern]) = (name, arguments.as_slice()) {
            self.pattern(pattern)?;
        }
        Ok(arguments)
    }

    fn pattern(&mut self, node: &IdedExpr) -> Result<(), String> {
        let source = string_literal(node)
            .ok_or("an expression that gives `matches` its pattern as a string literal")?;
        if !self.patterns.contains_key(source) {
            if self.patterns.len() == PATTERNS {
                return Err(format!("an expression with at most {PATTERNS} patterns"));
            }
            let pattern = Pattern::compile(source)
                .map_err(|wanted| format!("an expression that gives `matches` {wanted}"))?;
            self.patterns.insert(source.to_owned(), pattern);
        }
        Ok(())
    }
}

fn unknown(noun: &str, name: &str, known: &[&str]) -> String {
    let advice = suggest(name, known.iter().copied());
    format!(
        "an expression without the unknown {noun} `{}` ({})",
        clip(name, 80),
        advice.trim_end_matches('.')
    )
}

fn string_literal(node: &IdedExpr) -> Option<&str> {
    if let Expr::Literal(LiteralValue::String(text)) = &node.expr {
        Some(text.inner())
    } else {
        None
    }
}

fn may_be_boolean(expr: &Expr) -> bool {
    match expr {
        Expr::Literal(literal) => matches!(literal, LiteralValue::Boolean(_)),
        Expr::Ident(_) | Expr::List(_) | Expr::Map(_) => false,
        Expr::Call(call) => ![
            op::ADD,
            op::SUBSTRACT,
            op::MULTIPLY,
            op::DIVIDE,
            op::MODULO,
            op::NEGATE,
            "size",
        ]
        .contains(&call.func_name.as_str()),
        _ => true,
    }
}
