//! Walks a parsed expression once, to refuse what could never run and to note what it uses.

use std::collections::{BTreeSet, HashMap};

use cel::common::ast::{
    CallExpr, EntryExpr, Expr, IdedExpr, LiteralValue, MapExpr, operators as op,
};

use super::datum::MapKey;
use super::functions::FUNCTIONS;
use super::pattern::Pattern;
use crate::fault::{clip, suggest};

/// It bounds the evaluator's recursion.
const DEPTH: usize = 64;
const PATTERNS: usize = 8;
const NEVER_BOOLEAN: [&str; 11] = [
    op::ADD,
    op::SUBSTRACT,
    op::MULTIPLY,
    op::DIVIDE,
    op::MODULO,
    op::NEGATE,
    "size",
    "round",
    "split",
    "join",
    "replace",
];

#[derive(Default)]
pub(super) struct Survey {
    known_variables: Vec<&'static str>,
    pub variables: BTreeSet<String>,
    pub names: BTreeSet<String>,
    pub patterns: HashMap<String, Pattern>,
}

impl Survey {
    /// An `Err` completes the sentence "It must be …".
    pub fn of(root: &IdedExpr, known_variables: &[&'static str]) -> Result<Self, String> {
        let mut survey = Self {
            known_variables: known_variables.to_vec(),
            ..Self::default()
        };
        survey.visit(root, &[], 0)?;
        Ok(survey)
    }

    fn visit(&mut self, node: &IdedExpr, locals: &[&str], depth: usize) -> Result<(), String> {
        if depth > DEPTH {
            return Err(format!(
                "an expression that nests at most {DEPTH} operations deep"
            ));
        }
        let children: Vec<&IdedExpr> = match &node.expr {
            Expr::Ident(name) if locals.contains(&name.as_str()) => Vec::new(),
            Expr::Ident(name) => return self.variable(name),
            Expr::Literal(LiteralValue::Bytes(_)) | Expr::Struct(_) | Expr::Unspecified => {
                return Err("an expression without bytes or message literals".to_owned());
            }
            Expr::Literal(LiteralValue::String(text)) => {
                self.names.insert(text.inner().to_owned());
                Vec::new()
            }
            Expr::Literal(_) => Vec::new(),
            Expr::Select(select) => {
                self.names.insert(select.field.clone());
                if select.field == "sponsor"
                    && matches!(&select.operand.expr, Expr::Ident(name) if name == "initiator")
                    && !locals.contains(&"initiator")
                {
                    self.variables.insert(select.field.clone());
                }
                vec![&select.operand]
            }
            Expr::Call(call) => self.call(call)?,
            Expr::List(list) => list.elements.iter().collect(),
            Expr::Map(map) => keys_and_values(map)?,
            Expr::Comprehension(macro_loop) => {
                let inner = [locals, &[&macro_loop.iter_var, &macro_loop.accu_var]].concat();
                for part in [
                    &macro_loop.loop_cond,
                    &macro_loop.loop_step,
                    &macro_loop.result,
                ] {
                    self.visit(part, &inner, depth + 1)?;
                }
                vec![&macro_loop.iter_range, &macro_loop.accu_init]
            }
        };
        for child in children {
            self.visit(child, locals, depth + 1)?;
        }
        Ok(())
    }

    fn variable(&mut self, name: &str) -> Result<(), String> {
        if !self.known_variables.contains(&name) {
            return Err(unknown("variable", name, &self.known_variables));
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
        if !is_operator {
            check_function(name, arguments.len())?;
        }
        if name == "matches"
            && let [_, pattern] = arguments.as_slice()
        {
            self.pattern(pattern)?;
        }
        Ok(arguments)
    }

    fn pattern(&mut self, node: &IdedExpr) -> Result<(), String> {
        let Expr::Literal(LiteralValue::String(source)) = &node.expr else {
            let wanted = "an expression that gives `matches` its pattern as a string literal";
            return Err(wanted.to_owned());
        };
        let source = source.inner();
        if self.patterns.contains_key(source) {
            return Ok(());
        }
        if self.patterns.len() == PATTERNS {
            return Err(format!("an expression with at most {PATTERNS} patterns"));
        }
        let pattern = Pattern::compile_re2(source)
            .map_err(|wanted| format!("an expression that gives `matches` {wanted}"))?;
        self.patterns.insert(source.to_owned(), pattern);
        Ok(())
    }
}

fn check_function(name: &str, arguments: usize) -> Result<(), String> {
    let Some((_, wanted)) = FUNCTIONS.iter().find(|(known, _)| *known == name) else {
        let known = FUNCTIONS.map(|(known, _)| known);
        return Err(unknown("function", name, &known));
    };
    if wanted.contains(&arguments) {
        return Ok(());
    }
    let usage = match wanted.end() {
        _ if name == "round" => "round(a, places)".to_owned(),
        1 => format!("{name}(a)"),
        2 => format!("a.{name}(b)"),
        _ => format!("a.{name}(b, c)"),
    };
    Err(format!("an expression that calls `{name}` as `{usage}`"))
}

/// Refuses the keys that are wrong as they are written. Computed ones are checked when it runs.
fn keys_and_values(map: &MapExpr) -> Result<Vec<&IdedExpr>, String> {
    let mut parts = Vec::new();
    let mut seen = BTreeSet::new();
    for entry in &map.entries {
        let entry = match &entry.expr {
            EntryExpr::MapEntry(entry) => entry,
            EntryExpr::StructField(field) => {
                parts.push(&field.value);
                continue;
            }
        };
        if let Some(key) = literal_key(&entry.key)?
            && let Some(repeated) = seen.replace(key)
        {
            let key = clip(&repeated.to_string(), 80);
            return Err(format!(
                "an expression in which no map has the key `{key}` twice"
            ));
        }
        parts.push(&entry.key);
        parts.push(&entry.value);
    }
    Ok(parts)
}

/// `None` for a key that is computed.
fn literal_key(node: &IdedExpr) -> Result<Option<MapKey>, String> {
    let key = match &node.expr {
        Expr::Literal(LiteralValue::Boolean(truth)) => MapKey::Bool(**truth),
        Expr::Literal(LiteralValue::Int(number)) => MapKey::Number((**number).into()),
        Expr::Literal(LiteralValue::UInt(number)) => MapKey::Number((**number).into()),
        Expr::Literal(LiteralValue::String(text)) => MapKey::text(text.inner()),
        Expr::Literal(_) | Expr::List(_) | Expr::Map(_) => {
            let wanted = "an expression whose maps have strings, integers or booleans as keys";
            return Err(wanted.to_owned());
        }
        _ => return Ok(None),
    };
    Ok(Some(key))
}

fn unknown(noun: &str, name: &str, known: &[&str]) -> String {
    let advice = suggest(name, known.iter().copied());
    format!(
        "an expression without the unknown {noun} `{}` ({})",
        clip(name, 80),
        advice.trim_end_matches('.')
    )
}

pub(super) fn may_be_boolean(expr: &Expr) -> bool {
    match expr {
        Expr::Literal(literal) => matches!(literal, LiteralValue::Boolean(_)),
        Expr::Ident(_) | Expr::List(_) | Expr::Map(_) => false,
        Expr::Call(call) => !NEVER_BOOLEAN.contains(&call.func_name.as_str()),
        _ => true,
    }
}
