//! Lays a file's fields over the site's: which renames are still to be made, and what is missing.

use std::collections::BTreeSet;

use fluentcms_core::fault::child_path;
use fluentcms_tools::{Code, Fault};
use serde_json::Value;

use super::{
    RENAMED_FROM, former_name, holds_blocks, members, members_mut, name, named, predecessor,
    remove_hint, top_level,
};

/// What came of laying a file's fields over the site's.
#[derive(Default)]
pub struct Overlay {
    /// Otherwise what the file lacks is put back.
    pub deletes: bool,
    /// The paths of the site's fields that the file lacks.
    pub missing: Vec<String>,
    pub notes: Vec<String>,
    pub faults: Vec<Fault>,
}

impl Overlay {
    /// Leaves `renamed_from` only where the rename is still to be made, since the site refuses any
    /// other. `live` is absent where the site has no such list.
    pub fn lay(&mut self, body: &mut Value, live: Option<&Value>) {
        if let Some(Value::Array(fields)) = body.get_mut("fields") {
            self.lay_level(fields, live.map_or(&[], top_level), "");
        }
    }

    fn lay_level(&mut self, fields: &mut Vec<Value>, live: &[Value], parent: &str) {
        let pending = pending_renames(fields, live);
        for (index, field) in fields.iter().enumerate() {
            if !pending.contains(&index) {
                self.doubt_rename(field, fields, live, parent);
            }
        }
        for (index, field) in fields.iter_mut().enumerate() {
            if !pending.contains(&index) && former_name(field).is_some() {
                remove_hint(field);
            }
        }
        let earlier: Vec<Option<&Value>> = fields
            .iter()
            .map(|field| predecessor(field, fields, live))
            .collect();
        for (field, earlier) in fields.iter_mut().zip(&earlier) {
            let path = child_path(parent, name(field));
            let earlier = earlier.filter(|earlier| holds_blocks(earlier) == holds_blocks(field));
            if let Some(inner) = members_mut(field) {
                self.lay_level(inner, earlier.map_or(&[], members), &path);
            }
        }
        self.put_back(fields, earlier, live, parent);
    }

    /// Each goes after the field that it follows on the site.
    fn put_back<'a>(
        &mut self,
        fields: &mut Vec<Value>,
        mut earlier: Vec<Option<&'a Value>>,
        live: &'a [Value],
        parent: &str,
    ) {
        let mut next = 0;
        for old in live {
            let is_old = |each: &Option<&Value>| each.map(name) == Some(name(old));
            if let Some(index) = earlier.iter().position(is_old) {
                next = index + 1;
                continue;
            }
            self.missing.push(child_path(parent, name(old)));
            if !self.deletes {
                fields.insert(next, old.clone());
                earlier.insert(next, Some(old));
                next += 1;
            }
        }
    }

    /// For a `renamed_from` that will not be sent. Usually its rename is live already.
    fn doubt_rename(&mut self, field: &Value, fields: &[Value], live: &[Value], parent: &str) {
        let Some(old) = former_name(field).filter(|old| *old != name(field)) else {
            return;
        };
        let path = child_path(parent, name(field));
        if named(live, old).is_none() {
            if !live.is_empty() && named(live, name(field)).is_none() {
                self.notes.push(format!(
                    "`{path}` is renamed from `{old}`, which the site lacks, so it starts empty."
                ));
            }
            return;
        }
        let mut others = fields.iter().filter(|other| name(other) != name(field));
        let is_spoken_for = others.any(|it| name(it) == old || former_name(it) == Some(old));
        let message = if is_in_a_circle(field, fields) {
            format!(
                "`{path}` and `{old}` trade names, and nothing shows whether they have done so \
                 already. Rename one to a third name first, and publish that."
            )
        } else if !is_spoken_for {
            format!(
                "`{path}` is renamed from `{old}`, and the site has both. Remove `renamed_from`, \
                 or first delete `{path}` in a push of its own."
            )
        } else {
            return;
        };
        let fault = Fault::of(Code::DefinitionMalformed, message);
        self.faults.push(fault.at(format!("{path}.{RENAMED_FROM}")));
    }
}

/// The positions of the fields whose old names the site has, and whose new ones it lacks or is
/// about to give up.
fn pending_renames(fields: &[Value], live: &[Value]) -> BTreeSet<usize> {
    let mut pending = BTreeSet::new();
    let mut vacated = BTreeSet::new();
    loop {
        let count = pending.len();
        for (index, field) in fields.iter().enumerate() {
            if let Some(old) = former_name(field)
                && named(live, old).is_some()
                && (vacated.contains(name(field)) || named(live, name(field)).is_none())
            {
                pending.insert(index);
                vacated.insert(old);
            }
        }
        if pending.len() == count {
            return pending;
        }
    }
}

fn is_in_a_circle(start: &Value, fields: &[Value]) -> bool {
    let mut field = start;
    for _ in fields {
        match former_name(field).and_then(|old| named(fields, old)) {
            Some(next) if name(next) == name(start) => return true,
            Some(next) => field = next,
            None => break,
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// `b<a` is the field `b`, renamed from `a`.
    fn body(fields: &str) -> Value {
        let field = |text: &str| match text.split_once('<') {
            Some((name, old)) => json!({"name": name, "renamed_from": old}),
            None => json!({"name": text}),
        };
        json!({"fields": fields.split_whitespace().map(field).collect::<Vec<_>>()})
    }

    #[test]
    fn a_rename_is_sent_once_and_what_is_missing_keeps_its_place() {
        for (file, live, sent, missing) in [
            ("b<a", "a", "b<a", ""),
            ("b<a", "b", "b", ""),
            ("b<a", "", "b", ""),
            ("a<a", "a", "a", ""),
            ("b<a a", "a", "b<a a", ""),
            ("b<a a", "b a", "b a", ""),
            ("b<a c<b", "a b", "b<a c<b", ""),
            ("b<a c<b", "b c", "b c", ""),
            ("b<a d<a", "b a", "b d<a", ""),
            ("new c<b", "a b x y", "a new c<b x y", "a x y"),
        ] {
            let mut overlay = Overlay::default();
            let mut laid = body(file);
            overlay.lay(&mut laid, Some(&body(live)));
            assert_eq!(laid, body(sent), "{file} over {live}");
            assert_eq!(overlay.missing.join(" "), missing, "{file} over {live}");
            assert_eq!(overlay.faults, [], "{file} over {live}");
        }
    }

    #[test]
    fn a_rename_that_could_mean_two_things_is_refused() {
        for (file, live, says) in [
            ("a<b b<a", "a b", "trade names"),
            ("b<a", "a b", "has both"),
        ] {
            let mut overlay = Overlay::default();
            overlay.lay(&mut body(file), Some(&body(live)));
            assert!(overlay.faults[0].message.contains(says), "{file}");
        }
    }
}
