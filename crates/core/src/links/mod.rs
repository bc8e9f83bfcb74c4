//! The ways in which one entry uses another: `reference` fields, and `{{type/key#field}}` in text.

mod escape;
mod plain;
mod rendered;
mod resolve;
mod token;

use serde::Serialize;

pub(crate) use self::rendered::Memo;
pub use self::rendered::Rendered;
pub use self::resolve::{Extras, REPLY_BYTES, Resolver};
pub use self::token::{Prose, Token, tokens};
use crate::Code;
use crate::fault::{Fault, suggest};
use crate::item::EntryId;
use crate::schema::{ContentType, Field, FieldId};
use crate::snapshot::Snapshot;
use serde_json::{Map, Value};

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
    for (top, value) in content_type
        .fields
        .iter()
        .filter_map(|field| Some((field, values.get(&field.name)?)))
    {
        top.walk(value, &top.name, &mut |field, value, path| {
            let (Some(leaf), Some(text)) = (field.leaf(), value.as_str()) else {
                return true;
            };
            let link = |target, field, via| Link {
                target,
                field,
                via,
                path: path.to_owned(),
                holder: top.id.clone(),
                accept: Vec::new(),
            };
            if let Some(reference) = leaf.reference() {
                let link = link(
                    EntryId::new(&reference.target, text),
                    reference.field.clone(),
                    Via::Reference,
                );
                links.push(Link {
                    accept: reference.accept.clone(),
                    ..link
                });
            }
            let mut seen = std::collections::HashSet::new();
            for token in leaf
                .prose()
                .into_iter()
                .flat_map(|prose| tokens(text, prose))
                .filter(|token| !token.escaped)
            {
                if seen.insert((token.target.clone(), token.field)) {
                    links.push(link(token.target, Some(token.field.to_owned()), Via::Token));
                }
            }
            true
        });
    }
    links.shrink_to_fit();
    links
}

impl Link {
    /// Why the link does not lead to something that can be delivered, if it does not.
    pub fn fault(&self, site: &Snapshot) -> Option<Fault> {
        let target = &self.target;
        let cause = match (site.entry(target), &self.field) {
            (None, _) if site.content_type(&target.content_type).is_none() => {
                format!(
                    "there would be no type `{}`. Change it, or keep that type",
                    target.content_type
                )
            }
            (None, _) => format!(
                "`{target}` would not exist. Change it, or create or keep that entry in this set"
            ),
            (Some(entry), None) => {
                let file =
                    crate::media::File::of(entry).filter(|file| !file.is_among(&self.accept))?;
                format!(
                    "that is {}, and the field takes {}. Choose another file",
                    file.content_type,
                    self.accept.join(", ")
                )
            }
            (Some(entry), Some(name)) => match quotable(&entry.content_type, name) {
                Err(cause) => cause,
                Ok(field) => match entry.values.get(name) {
                    None => format!(
                        "`{name}` of `{target}` would be empty. Change it, or give that field a value"
                    ),
                    Some(value) if self.via == Via::Token && !is_single(field, value) => {
                        format!(
                            "`{name}` is not a single value. Quote a text, number, date or the like"
                        )
                    }
                    Some(_) => return None,
                },
            },
        };
        let used = match (self.via, &self.field) {
            (Via::Token, Some(field)) => format!("quotes {{{{{target}#{field}}}}}"),
            _ => format!("refers to `{target}`"),
        };
        Some(
            Fault::of(
                Code::ReferenceBroken,
                format!("`{}` {used}, but {cause}.", self.path),
            )
            .at(&self.path),
        )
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
    match content_type.field(name) {
        _ if !content_type.entity => Err(format!(
            "`{slug}` is not an entity. Give that type `entity: true`"
        )),
        Some(field) if field.private => Err(format!(
            "`{name}` of `{slug}` is private. Use a field that may be delivered"
        )),
        Some(field) => Ok(field),
        None => {
            let public = content_type
                .fields
                .iter()
                .filter(|field| !field.private)
                .map(|field| field.name.as_str());
            let advice = suggest(name, public);
            Err(format!(
                "`{slug}` would have no field `{name}`. {advice} Change it in this set, or keep that field"
            ))
        }
    }
}

/// A fault for each `reference` field of the type whose settings name something that the site lacks.
pub(crate) fn setting_faults(content_type: &ContentType, site: &Snapshot) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut pending: Vec<(&Field, String)> = content_type
        .fields
        .iter()
        .rev()
        .map(|field| (field, field.name.clone()))
        .collect();
    while let Some((field, path)) = pending.pop() {
        pending.extend(
            field
                .children()
                .iter()
                .rev()
                .map(|child| (child, format!("{path}.{}", child.name))),
        );
        let Some(reference) = field.innermost().reference() else {
            continue;
        };
        let cause = match (site.content_type(&reference.target), &reference.field) {
            (None, _) => Some(
                "there would be no such type. Create or keep it in this set, or change `target`"
                    .to_owned(),
            ),
            (Some(target), Some(name)) => quotable(target, name).err(),
            (Some(_), None) => None,
        };
        let message = cause.map(|cause| {
            format!(
                "The field `{path}` refers to `{}`, but {cause}.",
                reference.target
            )
        });
        faults.extend(
            message.map(|message| {
                Fault::of(Code::ReferenceBroken, message).at(format!("fields.{path}"))
            }),
        );
    }
    faults
}
