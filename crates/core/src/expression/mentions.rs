//! Finds the names in an expression that can only be meant as a type, a field or a kind.

use std::collections::BTreeSet;

use cel::common::ast::{CallExpr, EntryExpr, Expr, IdedExpr, LiteralValue, operators as op};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Type,
    Field,
    KindOfChange,
    KindOfInitiator,
}

/// The variables whose members are an entry's fields.
pub(super) const BY_FIELD: [&str; 4] = ["before", "after", "facts", "entry"];

pub(crate) type Mention = (Role, String);

pub(super) fn within(root: &IdedExpr) -> BTreeSet<Mention> {
    let mut walk = Walk::default();
    walk.visit(root);
    walk.found
}

/// The survey has bounded the depth.
#[derive(Default)]
struct Walk<'a> {
    found: BTreeSet<Mention>,
    /// The variables of the loops around, with what each runs over.
    locals: Vec<(&'a str, Option<Role>)>,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, node: &'a IdedExpr) {
        match &node.expr {
            Expr::Select(select) => {
                if self.is_entry(&select.operand) {
                    self.found.insert((Role::Field, select.field.clone()));
                }
                self.visit(&select.operand);
            }
            Expr::Call(call) => {
                self.compare(call);
                for argument in call.target.as_deref().into_iter().chain(&call.args) {
                    self.visit(argument);
                }
            }
            Expr::List(list) => {
                for element in &list.elements {
                    self.visit(element);
                }
            }
            Expr::Map(map) => {
                for entry in &map.entries {
                    if let EntryExpr::MapEntry(entry) = &entry.expr {
                        self.visit(&entry.value);
                    }
                }
            }
            Expr::Comprehension(macro_loop) => {
                self.visit(&macro_loop.iter_range);
                let role = self.role(&macro_loop.iter_range);
                self.locals.push((&macro_loop.iter_var, role));
                self.visit(&macro_loop.loop_step);
                self.locals.pop();
            }
            _ => {}
        }
    }

    fn compare(&mut self, call: &CallExpr) {
        let [left, right] = call.args.as_slice() else {
            return;
        };
        match call.func_name.as_str() {
            op::INDEX if self.is_entry(left) => self.note(Role::Field, right),
            op::IN if self.is_entry(right) => self.note(Role::Field, left),
            op::EQUALS | op::NOT_EQUALS | op::IN => {
                for (one, other) in [(left, right), (right, left)] {
                    if let Some(role) = self.role(one) {
                        self.note(role, other);
                    }
                }
            }
            _ => {}
        }
    }

    fn note(&mut self, role: Role, node: &IdedExpr) {
        match &node.expr {
            Expr::Literal(LiteralValue::String(text)) => {
                self.found.insert((role, text.inner().to_owned()));
            }
            Expr::List(list) => {
                for element in &list.elements {
                    self.note(role, element);
                }
            }
            _ => {}
        }
    }

    /// What its value names, or each of its values.
    fn role(&self, node: &IdedExpr) -> Option<Role> {
        if let Expr::Select(select) = &node.expr {
            let is_kind = select.field == "kind" && self.is_global(&select.operand, "initiator");
            return is_kind.then_some(Role::KindOfInitiator);
        }
        let Expr::Ident(name) = &node.expr else {
            return None;
        };
        if let Some((_, role)) = self.locals.iter().rfind(|(local, _)| local == name) {
            return *role;
        }
        match name.as_str() {
            "content_type" => Some(Role::Type),
            "fields" => Some(Role::Field),
            "kind" => Some(Role::KindOfChange),
            _ => None,
        }
    }

    fn is_entry(&self, node: &IdedExpr) -> bool {
        BY_FIELD.iter().any(|name| self.is_global(node, name))
    }

    fn is_global(&self, node: &IdedExpr, variable: &str) -> bool {
        matches!(&node.expr, Expr::Ident(name) if name == variable)
            && self.locals.iter().all(|(local, _)| *local != variable)
    }
}

#[cfg(test)]
mod tests {
    use super::Role::{self, *};
    use crate::expression::Expression;

    #[test]
    fn a_name_counts_only_where_it_must_name_something() {
        let cases: [(&str, &[(Role, &str)]); 8] = [
            ("'a' == content_type", &[(Type, "a")]),
            ("content_type in ['a', 'b']", &[(Type, "a"), (Type, "b")]),
            (
                "fields == ['a'] || 'b' in fields",
                &[(Field, "a"), (Field, "b")],
            ),
            ("fields.all(f, f in ['a'])", &[(Field, "a")]),
            (
                "has(after.a) && before['b'] == 'c'",
                &[(Field, "a"), (Field, "b")],
            ),
            ("after.a.exists(kind, kind == 'b')", &[(Field, "a")]),
            ("after.a.b == key && key == 'c'", &[(Field, "a")]),
            (
                "kind != 'a' && initiator.kind == 'b'",
                &[(KindOfChange, "a"), (KindOfInitiator, "b")],
            ),
        ];
        for (source, expected) in cases {
            let found = Expression::compile(source).unwrap().mentions();
            let found: Vec<_> = found.iter().map(|(role, name)| (*role, &**name)).collect();
            assert_eq!(found, expected, "{source}");
        }
    }
}
