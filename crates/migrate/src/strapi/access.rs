//! What a project's Public role may do. It tells content from what visitors sent, though not in
//! full: a front end may read with a token, of which an export says nothing.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::relations::Relations;
use super::{Dump, is_own};
use crate::export::{Export, Inclusions, is_named_for_visitors};
use crate::json::{text, whole_number};
use crate::report::Cause;

const PERMISSION: &str = "plugin::users-permissions.permission";
const ROLE: &str = "plugin::users-permissions.role";

/// The uids of the types that anyone may read, and of those that anyone may add to.
#[derive(Default)]
struct Public {
    reads: HashSet<String>,
    creates: HashSet<String>,
}

/// Takes out the documents of the types that visitors fill. The types themselves stay, since
/// others may refer to them.
pub fn leave_out_visitors_data(dump: &mut Dump, inclusions: &Inclusions, export: &mut Export) {
    let public = Public::of(dump);
    let mut documents: HashMap<&str, HashSet<&str>> = HashMap::new();
    for entity in &dump.entities {
        let ids = documents.entry(text(&entity["type"])).or_default();
        ids.insert(text(&entity["data"]["documentId"]));
    }
    let mut left_out = HashSet::new();
    for schema in &dump.schemas {
        let uid = text(&schema["uid"]);
        let name = uid.rsplit('.').next().unwrap_or(uid);
        let count = documents.get(uid).map_or(0, HashSet::len);
        if !is_own(uid) || count == 0 || public.reads.contains(uid) || inclusions.has(name) {
            continue;
        }
        let sign = if public.creates.contains(uid) {
            "Anyone may add to it there, and not read it."
        } else if is_named_for_visitors(name) && names_people(schema) {
            "Its name and its fields suggest it."
        } else {
            if !public.reads.is_empty() {
                let message = "The Public role cannot read it there, and anyone can here.";
                export.skip(&format!("schema/{name}"), Cause::ConstraintDropped, message);
            }
            continue;
        };
        let message = format!("{sign} The export has {count}.");
        export.skip(name, Cause::TypeLeftOut, message);
        left_out.insert(uid.to_owned());
    }
    dump.entities
        .retain(|entity| !left_out.contains(text(&entity["type"])));
}

fn names_people(schema: &Value) -> bool {
    let mut attributes = schema["attributes"].as_object().into_iter().flatten();
    attributes.any(|(name, own)| {
        let is_account = own["target"] == "plugin::users-permissions.user";
        is_account || own["type"] == "email" || name.to_lowercase().contains("email")
    })
}

impl Public {
    fn of(dump: &Dump) -> Self {
        let mut public = Self::default();
        let mut roles = dump.entities.iter().filter(|own| own["type"] == ROLE);
        let role = roles.find(|role| role["data"]["type"] == "public");
        let Some(role) = role.and_then(|role| whole_number(&role["id"])) else {
            return public;
        };
        let relations = Relations::of(&dump.links);
        let granted: HashSet<_> = relations.targets((ROLE, role), "permissions").collect();
        for entity in dump.entities.iter().filter(|own| own["type"] == PERMISSION) {
            let id = whole_number(&entity["id"]).unwrap_or_default();
            let action = text(&entity["data"]["action"]);
            if !granted.contains(&(PERMISSION, id)) || !is_own(action) {
                continue;
            }
            match action.rsplit_once('.') {
                Some((uid, "find" | "findOne")) => public.reads.insert(uid.to_owned()),
                Some((uid, "create")) => public.creates.insert(uid.to_owned()),
                _ => false,
            };
        }
        public
    }
}
