//! The ways in which one entry uses another: `reference` fields, and `{{type/key#field}}` in
//! text.

mod escape;
mod plain;
mod rendered;
mod resolve;
mod token;

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Map, Value};

pub(crate) use self::rendered::Memo;
pub use self::rendered::Rendered;
pub use self::resolve::{Extras, REPLY_BYTES, Resolver};
pub use self::token::{Prose, Token, tokens};
use crate::Code;
use crate::fault::{Fault, suggest};
use crate::field_types::{Reference, ValueType};
use crate::item::EntryId;
use crate::media::File;
use crate::schema::{ContentType, Field, FieldId};
use crate::snapshot::Snapshot;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Via {
    Reference,
    Token,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub target: EntryId,
    /// The one field used, by name; absent for a reference to the whole entry.
    pub field: Option<String>,
    pub via: Via,
    /// Where it stands in the entry that holds it.
    pub path: String,
    /// The holder's top-level field.
    pub holder: FieldId,
    /// The kinds of file that a `media` field takes.
    accept: Vec<String>,
}

pub(crate) fn find(content_type: &ContentType, values: &Map<String, Value>) -> Vec<Link> {
    let mut links = Vec::new();
    for top in &content_type.fields {
        let Some(value) = values.get(&top.name) else {
            continue;
        };
        top.walk(value, &top.name, &mut |field, value, path| {
            if let Some(leaf) = field.leaf()
                && let Some(text) = value.as_str()
            {
                add_links(leaf, text, path, &top.id, &mut links);
            }
            true
        });
    }
    links.shrink_to_fit();
    links
}

fn add_links(
    leaf: &dyn ValueType,
    text: &str,
    path: &str,
    holder: &FieldId,
    links: &mut Vec<Link>,
) {
    if let Some(reference) = leaf.reference() {
        links.push(Link {
            target: EntryId::new(&reference.target, text),
            field: reference.field.clone(),
            via: Via::Reference,
            path: path.to_owned(),
            holder: holder.clone(),
            accept: reference.accept.clone(),
        });
    }
    let Some(prose) = leaf.prose() else {
        return;
    };
    let mut seen = HashSet::new();
    for token in tokens(text, prose) {
        if !token.escaped && seen.insert((token.target.clone(), token.field)) {
            links.push(Link {
                target: token.target,
                field: Some(token.field.to_owned()),
                via: Via::Token,
                path: path.to_owned(),
                holder: holder.clone(),
                accept: Vec::new(),
            });
        }
    }
}

impl Link {
    /// Why the link does not lead to something that can be delivered, if it does not.
    pub fn fault(&self, site: &Snapshot) -> Option<Fault> {
        let cause = self.follow(site).err()?;
        let target = &self.target;
        let used = match (self.via, &self.field) {
            (Via::Token, Some(field)) => format!("quotes {{{{{target}#{field}}}}}"),
            _ => format!("refers to `{target}`"),
        };
        let message = format!("`{}` {used}, but {cause}.", self.path);
        Some(Fault::of(Code::ReferenceBroken, message).at(&self.path))
    }

    /// An `Err` follows the word "but".
    fn follow(&self, site: &Snapshot) -> Result<(), String> {
        let target = &self.target;
        let slug = &target.content_type;
        if site.content_type(slug).is_none() {
            return Err(format!(
                "there would be no type `{slug}`. Change it, or keep that type"
            ));
        }
        let Some(entry) = site.entry(target) else {
            return Err(format!(
                "`{target}` would not exist. Change it, or create or keep that entry in this set"
            ));
        };
        let Some(name) = &self.field else {
            return File::of(entry).map_or(Ok(()), |file| self.accepts(&file));
        };
        let field = quotable(&entry.content_type, name)?;
        let Some(value) = entry.values.get(name) else {
            return Err(format!(
                "`{name}` of `{target}` would be empty. Change it, or give that field a value"
            ));
        };
        if self.via == Via::Token && !is_single(field, value) {
            return Err(format!(
                "`{name}` is not a single value. Quote a text, number, date or the like"
            ));
        }
        Ok(())
    }

    fn accepts(&self, file: &File) -> Result<(), String> {
        if file.is_among(&self.accept) {
            return Ok(());
        }
        Err(format!(
            "that is {}, and the field takes {}. Choose another file",
            file.content_type,
            self.accept.join(", ")
        ))
    }
}

fn is_single(field: &Field, value: &Value) -> bool {
    let is_entry = field
        .reference()
        .is_some_and(|reference| reference.field.is_none());
    !(is_entry || value.is_array() || value.is_object())
}

/// The field that a link may name, or why it may not.
fn quotable<'a>(content_type: &'a ContentType, name: &str) -> Result<&'a Field, String> {
    let slug = &content_type.slug;
    if !content_type.entity {
        return Err(format!(
            "`{slug}` is not an entity. Give that type `entity: true`"
        ));
    }
    let Some(field) = content_type.field(name) else {
        let public = content_type.fields.iter().filter(|field| !field.private);
        let advice = suggest(name, public.map(|field| field.name.as_str()));
        return Err(format!(
            "`{slug}` would have no field `{name}`. {advice} Change it in this set, or keep that \
             field"
        ));
    };
    if field.private {
        return Err(format!(
            "`{name}` of `{slug}` is private. Use a field that may be delivered"
        ));
    }
    Ok(field)
}

/// A fault for each `reference` field of the type whose settings name something that the site
/// lacks.
pub(crate) fn setting_faults(content_type: &ContentType, site: &Snapshot) -> Vec<Fault> {
    let mut faults = Vec::new();
    for field in &content_type.fields {
        add_setting_faults(field, &field.name, site, &mut faults);
    }
    faults
}

fn add_setting_faults(field: &Field, path: &str, site: &Snapshot, faults: &mut Vec<Fault>) {
    if let Some(reference) = field.innermost().reference()
        && let Some(cause) = broken_setting(reference, site)
    {
        let target = &reference.target;
        let message = format!("The field `{path}` refers to `{target}`, but {cause}.");
        faults.push(Fault::of(Code::ReferenceBroken, message).at(format!("fields.{path}")));
    }
    for child in field.children() {
        add_setting_faults(child, &format!("{path}.{}", child.name), site, faults);
    }
}

fn broken_setting(reference: &Reference, site: &Snapshot) -> Option<String> {
    let Some(target) = site.content_type(&reference.target) else {
        let cause =
            "there would be no such type. Create or keep it in this set, or change `target`";
        return Some(cause.to_owned());
    };
    quotable(target, reference.field.as_ref()?).err()
}
