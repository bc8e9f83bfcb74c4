//! Rewrites a rule so that it says the same of fields that are renamed.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::{Definition, Rule};
use crate::expression::with_renamed_fields;
use crate::links::Prose;
use crate::renames::Renames;
use crate::schema::ContentType;
use crate::snapshot::Snapshot;

/// The types that one part of a rule is about, as they are before the renames.
struct About<'a> {
    renames: &'a Renames,
    types: Vec<&'a ContentType>,
}

impl Rule {
    /// `None` if it needs no change, or if an expression's one name would have to become two: types
    /// that it covers would then call the field differently. The checks report that.
    pub fn following(&self, renames: &Renames, site: &Snapshot) -> Option<Definition> {
        let all = site
            .collections()
            .map(|collection| &*collection.content_type);
        let all: Vec<&ContentType> = all.collect();
        let about = |is_among: &dyn Fn(&ContentType) -> bool| About {
            renames,
            types: all.iter().copied().filter(|each| is_among(each)).collect(),
        };
        let covered = about(&|each| self.covers(&each.slug));
        // An expression that names types is taken to be about those alone.
        let names = self.names();
        let named = about(&|each| self.covers(&each.slug) && names.contains(&*each.slug));
        let tested = if named.types.is_empty() {
            &covered
        } else {
            &named
        };

        let mut definition = self.definition.clone();
        if let Some(scope) = &mut definition.scope {
            scope.fields = covered.list(&scope.fields);
        }
        if let Some(routing) = &mut definition.routing {
            routing.when = tested.expression(&routing.when)?;
        }
        if let Some(check) = &mut definition.check {
            if check.type_name == "expression"
                && let Some(Value::String(source)) = check.settings.get_mut("expression")
            {
                *source = tested.expression(source)?;
            }
            if check.type_name == "copied_fact"
                && let Some(fields) = check.settings.get_mut("fields")
                && let Ok(names) = serde_json::from_value::<Vec<String>>(fields.clone())
            {
                *fields = json!(about(&|each| each.entity).list(&names));
            }
        }
        if json!(definition) == json!(self.definition) {
            return None;
        }
        for example in &mut definition.examples {
            let sides = example.before.iter_mut().chain(&mut example.facts);
            for values in sides.chain([&mut example.values]) {
                tested.rename_members(values, &mut Vec::new());
            }
            for entry in &mut example.entries {
                let own = about(&|each| *each.slug == entry.slug);
                own.rename_members(&mut entry.values, &mut Vec::new());
            }
        }
        Some(definition)
    }

    /// The path and the new name of a renamed field, inside another, that its expression reads.
    pub(super) fn renamed_inside(
        &self,
        renames: &Renames,
        content_type: &ContentType,
    ) -> Option<(String, String)> {
        let source = match (&self.definition.routing, &self.definition.check) {
            _ if renames.is_empty() => return None,
            (Some(routing), _) => routing.when.as_str(),
            (_, check) => check.as_ref()?.settings.get("expression")?.as_str()?,
        };
        let mut found = None;
        with_renamed_fields(source, &renames.old_names(), &mut |path| {
            let mut successors = renames.successors(content_type, path).into_iter();
            if let [_, .., name] = path
                && let Some(new_name) = successors.find(|successor| successor != name)
            {
                found = Some((path.join("."), new_name));
            }
            None
        });
        found
    }
}

impl About<'_> {
    fn successors(&self, path: &[String]) -> BTreeSet<String> {
        let types = self.types.iter();
        types
            .flat_map(|each| self.renames.successors(each, path))
            .collect()
    }

    /// An old name stays beside the new one while some type still has it.
    fn list(&self, names: &[String]) -> Vec<String> {
        let mut list = Vec::new();
        for name in names {
            let mut successors = self.successors(std::slice::from_ref(name));
            if successors.is_empty() {
                successors.insert(name.clone());
            }
            successors.retain(|successor| !list.contains(successor));
            list.extend(successors);
        }
        list
    }

    fn expression(&self, source: &str) -> Option<String> {
        let mut is_torn = false;
        let rewritten = with_renamed_fields(source, &self.renames.old_names(), &mut |path| {
            let mut successors = self.successors(path);
            is_torn |= successors.len() > 1;
            successors.pop_first()
        });
        (!is_torn).then_some(rewritten)
    }

    fn rename_members(&self, members: &mut Map<String, Value>, path: &mut Vec<String>) {
        for (name, mut value) in std::mem::take(members) {
            path.push(name.clone());
            self.rename_inside(&mut value, path);
            let mut successors = self.successors(path);
            path.pop();
            let stays = successors.contains(&name);
            let successor = successors.pop_first().filter(|_| !stays);
            members.insert(successor.unwrap_or(name), value);
        }
    }

    fn rename_inside(&self, value: &mut Value, path: &mut Vec<String>) {
        match value {
            Value::String(text) => *text = self.renames.in_text(text, Prose::Plain),
            Value::Object(members) => self.rename_members(members, path),
            Value::Array(items) => {
                for item in items {
                    self.rename_inside(item, path);
                }
            }
            _ => {}
        }
    }
}
