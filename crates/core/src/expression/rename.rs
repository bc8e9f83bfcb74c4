//! Rewrites the names of fields in an expression, and leaves every other byte as it is.
//!
//! The parser keeps no places. So each word that may be such a name is swapped for a marker, and
//! the tree shows whether the marker then stands for a field.

use std::sync::LazyLock;

use cel::common::ast::{
    CallExpr, ComprehensionExpr, EntryExpr, Expr, IdedExpr, LiteralValue, operators as op,
};
use regex::Regex;

use super::mentions::{self, BY_FIELD};
use super::{Expression, Role, parse};

static WORD: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new("[A-Za-z0-9_]+").ok());

/// No field can have this name, and it is no longer than the shortest.
const MARKER: &str = "_";

/// `new_name` is given the names that lead to a field, and only those that end in one of
/// `candidates`.
pub(crate) fn with_renamed_fields(
    source: &str,
    candidates: &[&str],
    new_name: &mut dyn FnMut(&[String]) -> Option<String>,
) -> String {
    // This also bounds the depth of every tree below.
    if Expression::compile_routing(source).is_err() {
        return source.to_owned();
    }
    let mut result = String::new();
    let mut done = 0;
    for word in WORD.iter().flat_map(|words| words.find_iter(source)) {
        if !candidates.contains(&word.as_str()) {
            continue;
        }
        let marked = [&source[..word.start()], MARKER, &source[word.end()..]].concat();
        let Some(mut path) = parent_of_marker(&marked) else {
            continue;
        };
        path.push(word.as_str().to_owned());
        if let Some(name) = new_name(&path) {
            result += &source[done..word.start()];
            result += &name;
            done = word.end();
        }
    }
    result + &source[done..]
}

/// The names that lead to the marker, if it stands for a field.
fn parent_of_marker(source: &str) -> Option<Vec<String>> {
    let root = parse(source).ok()?;
    if mentions::within(&root).contains(&(Role::Field, MARKER.to_owned())) {
        return Some(Vec::new());
    }
    let mut walk = Walk::default();
    walk.visit(&root);
    walk.parent
}

#[derive(Default)]
struct Walk<'a> {
    parent: Option<Vec<String>>,
    /// The variables of the loops around, each with the path of the list that it runs over.
    locals: Vec<(&'a str, Option<Vec<String>>)>,
}

impl<'a> Walk<'a> {
    /// Gives the path of the field that the node stands for, if it does.
    fn visit(&mut self, node: &'a IdedExpr) -> Option<Vec<String>> {
        match &node.expr {
            Expr::Ident(name) => match self.locals.iter().rfind(|(local, _)| local == name) {
                Some((_, path)) => path.clone(),
                None => BY_FIELD.contains(&name.as_str()).then(Vec::new),
            },
            Expr::Select(select) => {
                let parent = self.visit(&select.operand)?;
                Some(self.step(parent, &select.field))
            }
            Expr::Call(call) => self.call(call),
            Expr::List(list) => {
                for element in &list.elements {
                    self.visit(element);
                }
                None
            }
            Expr::Map(map) => {
                for entry in &map.entries {
                    if let EntryExpr::MapEntry(entry) = &entry.expr {
                        self.visit(&entry.value);
                    }
                }
                None
            }
            Expr::Comprehension(macro_loop) => {
                let list = self.visit(&macro_loop.iter_range);
                self.locals.push((&macro_loop.iter_var, list));
                self.visit(&macro_loop.loop_step);
                let (_, list) = self.locals.pop()?;
                list.filter(|_| is_filter(macro_loop))
            }
            _ => None,
        }
    }

    fn call(&mut self, call: &'a CallExpr) -> Option<Vec<String>> {
        let arguments = call.target.as_deref().into_iter().chain(&call.args);
        let mut paths: Vec<_> = arguments.map(|argument| self.visit(argument)).collect();
        match (call.func_name.as_str(), call.args.as_slice()) {
            (op::INDEX, [_, index]) => {
                let parent = paths.swap_remove(0)?;
                match text_of(index) {
                    Some(name) => Some(self.step(parent, name)),
                    None => Some(parent),
                }
            }
            (op::IN, [name, _]) => {
                self.step(paths.pop()??, text_of(name)?);
                None
            }
            _ => None,
        }
    }

    fn step(&mut self, mut path: Vec<String>, name: &str) -> Vec<String> {
        if name == MARKER {
            self.parent = Some(path.clone());
        }
        path.push(name.to_owned());
        path
    }
}

/// Whether the loop's step adds the item itself, so that its result is some of the same list.
fn is_filter(macro_loop: &ComprehensionExpr) -> bool {
    if let Expr::Call(choice) = &macro_loop.loop_step.expr
        && let [_, kept, _] = choice.args.as_slice()
        && let Expr::Call(sum) = &kept.expr
        && let [_, added] = sum.args.as_slice()
        && let Expr::List(added) = &added.expr
        && let [item] = added.elements.as_slice()
    {
        return matches!(&item.expr, Expr::Ident(name) if *name == macro_loop.iter_var);
    }
    false
}

fn text_of(node: &IdedExpr) -> Option<&str> {
    match &node.expr {
        Expr::Literal(LiteralValue::String(text)) => Some(text.inner()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_names_the_field_is_rewritten() {
        let renames = [("price", "cost"), ("size", "width"), ("rows.price", "fee")];
        for (source, expected) in [
            (
                "after.price  >  before['price'] && 'price' in fields",
                "after.cost  >  before['cost'] && 'cost' in fields",
            ),
            (
                "has(facts.price.source) && key == 'price' && after.title.contains('price')",
                "has(facts.cost.source) && key == 'price' && after.title.contains('price')",
            ),
            ("size(after.size) > 1", "size(after.width) > 1"),
            (
                "after.rows.all(price, price.price > 0) && after.rows[0].price > after.seo.price",
                "after.rows.all(price, price.fee > 0) && after.rows[0].fee > after.seo.price",
            ),
            (
                "after.rows.filter(r, r.price > 0).all(r, r.price < 9)",
                "after.rows.filter(r, r.fee > 0).all(r, r.fee < 9)",
            ),
            ("after.price >", "after.price >"),
        ] {
            let rewritten = with_renamed_fields(source, &["price", "size"], &mut |path| {
                let found = renames.iter().find(|(old, _)| *old == path.join("."));
                found.map(|(_, new)| (*new).to_owned())
            });
            assert_eq!(rewritten, expected);
        }
    }
}
