//! What names a field, and so must follow when that field is renamed.

mod definitions;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Value, json};

pub use self::definitions::{follow_own_renames, only_follows_renames};
use crate::entry::EntryDoc;
use crate::item::EntryId;
use crate::links::{Prose, Via, tokens};
use crate::locale::Locales;
use crate::schema::{ContentType, Field, Shape};
use crate::snapshot::Snapshot;

/// Types before and after they are revised. A field that keeps its id under another name is
/// renamed.
#[derive(Default)]
pub struct Renames(BTreeMap<Arc<str>, [Arc<ContentType>; 2]>);

impl Renames {
    pub fn of(old: &Arc<ContentType>, new: &Arc<ContentType>) -> Self {
        let mut renames = Self::default();
        renames.add(old, new);
        renames
    }

    pub fn add(&mut self, old: &Arc<ContentType>, new: &Arc<ContentType>) {
        let mut names = Vec::new();
        add_old_names(&old.fields, &new.fields, &mut names);
        if !names.is_empty() {
            self.0.insert(old.slug.clone(), [old.clone(), new.clone()]);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Of a top-level field, if it has another now.
    pub(crate) fn new_name(&self, slug: &str, name: &str) -> Option<&str> {
        let [old, new] = self.0.get(slug)?;
        let new_name = &new.field_by_id(&old.field(name)?.id)?.name;
        (new_name != name).then_some(new_name)
    }

    /// At any depth, in any type.
    pub(crate) fn old_names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for [old, new] in self.0.values() {
            add_old_names(&old.fields, &new.fields, &mut names);
        }
        names
    }

    /// What the field that these names lead to is called afterwards. Kinds of block that share a
    /// name for a field can give several answers, and a removed field gives none.
    pub(crate) fn successors(&self, content_type: &ContentType, path: &[String]) -> Vec<String> {
        let (old, new) = match self.0.get(&content_type.slug) {
            Some([old, new]) => (&**old, &**new),
            None => (content_type, content_type),
        };
        let mut names = Vec::new();
        add_successors(&old.fields, &new.fields, path, &mut names);
        names
    }

    /// The entries of `site` with a token that quotes a renamed field.
    pub fn holders(&self, site: &Snapshot) -> BTreeSet<EntryId> {
        let mut users = BTreeSet::new();
        for collection in self.0.keys().filter_map(|slug| site.collection(slug)) {
            for entry in collection.entries() {
                users.extend(site.referrers(&entry.id).map(|(holder, _)| holder));
            }
        }
        let mut holders = BTreeSet::new();
        for holder in users.into_iter().filter_map(|id| site.entry(id)) {
            let mut quotes = holder.links.iter().filter(|link| link.via == Via::Token);
            let quotes_renamed = quotes.any(|link| {
                let name = link.field.as_deref().unwrap_or_default();
                self.new_name(&link.target.content_type, name).is_some()
            });
            if quotes_renamed {
                holders.insert(holder.id.clone());
            }
        }
        holders
    }

    /// The entry with its tokens rewritten, in the fields that `content_type` has.
    pub fn in_entry(
        &self,
        doc: &EntryDoc,
        content_type: &ContentType,
        locales: &Locales,
    ) -> EntryDoc {
        doc.with_links(content_type, locales, &|leaf, text, _| match leaf.prose() {
            Some(prose) => Some(self.in_text(text, prose)),
            None => Some(text.to_owned()),
        })
    }

    pub(crate) fn in_text(&self, text: &str, prose: Prose) -> String {
        let mut result = String::with_capacity(text.len());
        let mut done = 0;
        for token in tokens(text, prose) {
            if !token.escaped
                && let Some(name) = self.new_name(&token.target.content_type, token.field)
                && let Some(hash) = text[token.range.clone()].find('#')
            {
                let start = token.range.start + hash + 1;
                result += &text[done..start];
                result += name;
                done = start + token.field.len();
            }
        }
        result + &text[done..]
    }

    /// A merge patch for the settings of `site`, if any names a renamed field.
    pub fn in_settings(&self, site: &Snapshot) -> Option<Value> {
        let mut patch = Value::Null;
        for slug in self.0.keys() {
            let settings = site.settings().of_type(slug);
            let new_name = |name: &str| self.new_name(slug, name);
            if let Some(title) = settings.title.as_deref().and_then(new_name) {
                patch["types"][&**slug]["title"] = json!(title);
            }
            for (code, url) in settings.urls() {
                let renamed = url.with_renamed_fields(&new_name);
                if renamed != url.as_str() {
                    patch["types"][&**slug]["url"][code] = json!(renamed);
                }
            }
            if let Some(url) = &settings.url
                && settings.urls().is_empty()
                && let renamed = url.with_renamed_fields(&new_name)
                && renamed != url.as_str()
            {
                patch["types"][&**slug]["url"] = json!(renamed);
            }
        }
        (!patch.is_null()).then_some(patch)
    }
}

/// The revised type with its renamed fields called as they were. A new field that has taken such a
/// name is left out.
pub(crate) fn under_old_names(old: &ContentType, new: &ContentType) -> ContentType {
    let mut content_type = new.clone();
    restore_names(&old.fields, &mut content_type.fields);
    content_type
}

fn restore_names(old: &[Field], new: &mut Vec<Field>) {
    let taken: Vec<&str> = old
        .iter()
        .filter(|field| continued(field, new).is_some())
        .map(|field| field.name.as_str())
        .collect();
    new.retain(|field| continued(field, old).is_some() || !taken.contains(&field.name.as_str()));
    for field in new {
        let Some(earlier) = continued(field, old) else {
            continue;
        };
        field.name = earlier.name.clone();
        if let Shape::Object(members) | Shape::Blocks(members) = &mut field.innermost_mut().shape {
            restore_names(earlier.children(), members);
        }
    }
}

fn continued<'a>(old: &Field, new: &'a [Field]) -> Option<&'a Field> {
    new.iter().find(|field| field.id == old.id)
}

fn add_old_names<'a>(old: &'a [Field], new: &[Field], names: &mut Vec<&'a str>) {
    for field in old {
        let Some(later) = continued(field, new) else {
            continue;
        };
        if later.name != field.name {
            names.push(&field.name);
        }
        add_old_names(field.children(), later.children(), names);
    }
}

fn add_successors(old: &[Field], new: &[Field], path: &[String], names: &mut Vec<String>) {
    let Some((name, rest)) = path.split_first() else {
        return;
    };
    let Some(field) = old.iter().find(|field| field.name == *name) else {
        return;
    };
    let Some(later) = continued(field, new) else {
        return;
    };
    if rest.is_empty() {
        names.push(later.name.clone());
    } else if let Shape::Blocks(kinds) = &field.innermost().shape {
        for kind in kinds {
            if let Some(later) = continued(kind, later.children()) {
                add_successors(kind.children(), later.children(), rest, names);
            }
        }
    } else {
        add_successors(field.children(), later.children(), rest, names);
    }
}
