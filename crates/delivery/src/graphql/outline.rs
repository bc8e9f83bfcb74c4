//! The GraphQL schema of one site, written out, with what its names stand for.

use std::collections::BTreeMap;

use fluentcms_core::entry::BLOCK_KEY;
use fluentcms_core::schema::{Field, Shape};
use fluentcms_core::snapshot::{Collection, Snapshot};

use super::filters::{self, filter_name};
use super::names::{Names, description, in_camel_case, inner_name};
use super::scalars::{JSON, Leaf};
use crate::shapes::{component_name, entry_name};

/// The interface of every type's entries.
pub const ENTRY: &str = "Entry";
pub const QUERY: &str = "Query";
const IN_LOCALE: &str =
    r#"locale: String, "False gives only the locale's own values." fallback: Boolean"#;
/// No field's name starts with `_`, so these are always free.
const ENTRY_FIELDS: &str = r#"
  _type: String!
  _key: String!
  _version: Int!
  "Its path on the site." _url: String
  _provenance: Provenance!
  "Only when a locale is named." _locale: String
  "The fields whose values come from another locale." _fallbacks: [Fallback!]
  "Its path in each locale. Only when a locale is named." _alternates: [Alternate!]
"#;

/// A field of the type `Query`.
#[derive(PartialEq, Eq, Hash)]
pub enum Root {
    One(String),
    List(String),
    Resolve,
    Revision,
}

/// Two sites with the same outline share a schema.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct Outline {
    pub text: String,
    pub roots: BTreeMap<String, Root>,
    /// For each union and for [`ENTRY`], the object type of each kind of block or each slug.
    pub members: BTreeMap<String, BTreeMap<String, String>>,
}

impl Outline {
    pub fn of(site: &Snapshot) -> Self {
        let mut writer = Writer {
            site,
            outline: Self::default(),
            types: Names::default(),
            components: BTreeMap::new(),
        };
        writer.outline.text = format!(
            "{}interface {ENTRY} {{{ENTRY_FIELDS}}}\n",
            include_str!("built_in.graphql")
        );
        writer.name_entries();
        for collection in site.collections() {
            writer.entry(collection);
        }
        writer.query();
        writer.outline.text += &filters::inputs(site, &mut writer.types);
        writer.outline
    }
}

struct Writer<'a> {
    site: &'a Snapshot,
    outline: Outline,
    types: Names,
    /// The type of each component that is written already.
    components: BTreeMap<&'a str, String>,
}

impl<'a> Writer<'a> {
    /// These go first, so that no other name takes their place.
    fn name_entries(&mut self) {
        let mut entries = BTreeMap::new();
        for collection in self.site.collections() {
            let slug = &collection.content_type.slug;
            self.types.claim(list_name(slug));
            self.types.claim(filter_name(slug));
            entries.insert(slug.to_string(), self.types.claim(entry_name(slug)));
        }
        self.outline.members.insert(ENTRY.to_owned(), entries);
    }

    fn entry(&mut self, collection: &'a Collection) {
        let content_type = &collection.content_type;
        let name = entry_name(&content_type.slug);
        let about = description(content_type.description.as_deref());
        let fields = self.fields(&name, &content_type.fields);
        let list = list_name(&content_type.slug);
        self.outline.text += &format!(
            "{about}type {name} implements {ENTRY} {{{ENTRY_FIELDS}{fields}}}\n\
             type {list} {{ items: [{name}!]! total: Int! nextCursor: String }}\n"
        );
    }

    /// Even a required field may be null. A draft in a preview may lack it, and kinds of block
    /// could not share a name in one query if only some required it.
    fn fields(&mut self, owner: &str, fields: &'a [Field]) -> String {
        let mut text = String::new();
        for field in fields.iter().filter(|field| !field.private) {
            let about = description(field.description.as_deref().or(field.label()));
            let held = self.type_of(&inner_name(owner, &field.name), field);
            text += &format!("  {about}{}: {held}\n", field.name);
        }
        text
    }

    /// Writes the types that a field needs, under a name like `name`.
    fn type_of(&mut self, name: &str, field: &'a Field) -> String {
        match &field.shape {
            Shape::List { of, .. } => {
                let item = self.type_of(name, of);
                // JSON's own null is a value.
                let required = if item == JSON { "" } else { "!" };
                format!("[{item}{required}]")
            }
            Shape::Object(_) => self.object(name, field, false),
            Shape::Blocks(blocks) => self.union(name, blocks),
            Shape::Leaf(_) => match Leaf::of(self.site, field) {
                Leaf::Scalar(scalar) => scalar.to_owned(),
                Leaf::File => "Media".to_owned(),
                Leaf::Entry([slug]) if self.site.content_type(slug).is_some() => entry_name(slug),
                Leaf::Entry(_) => ENTRY.to_owned(),
                Leaf::Quote(quoted) => self.type_of(name, quoted),
            },
        }
    }

    /// All copies of a component are alike, so the first stands for it.
    fn object(&mut self, name: &str, field: &'a Field, is_block: bool) -> String {
        let component = field.component();
        if let Some(written) = component.and_then(|component| self.components.get(component)) {
            return written.clone();
        }
        let name = self
            .types
            .claim(component.map_or_else(|| name.to_owned(), component_name));
        if let Some(component) = component {
            self.components.insert(component, name.clone());
        }
        let mut fields = self.fields(&name, field.children());
        // A component may be a block elsewhere, and a type must have a field.
        if is_block || component.is_some() || fields.is_empty() {
            fields += &format!("  \"Its kind, where it is a block.\" {BLOCK_KEY}: String\n");
        }
        self.outline.text += &format!("type {name} {{\n{fields}}}\n");
        name
    }

    fn union(&mut self, name: &str, blocks: &'a [Field]) -> String {
        if blocks.is_empty() {
            return JSON.to_owned();
        }
        let name = self.types.claim(name.to_owned());
        let mut members = BTreeMap::new();
        let mut types = Vec::new();
        for block in blocks {
            let member = self.object(&inner_name(&name, &block.name), block, true);
            if !types.contains(&member) {
                types.push(member.clone());
            }
            members.insert(block.name.clone(), member);
        }
        self.outline.text += &format!("union {name} = {}\n", types.join(" | "));
        self.outline.members.insert(name.clone(), members);
        format!("[{name}!]")
    }

    /// Lists are named before single entries, so a type `post-list` does not take `post`'s list.
    fn query(&mut self) {
        let mut names = Names::default();
        let mut text = String::new();
        let mut add = |name: String, root: Root, about: &str, rest: String| {
            let name = names.claim(name);
            text += &format!("  {}{name}{rest}\n", description(Some(about)));
            self.outline.roots.insert(name, root);
        };
        add(
            "_revision".to_owned(),
            Root::Revision,
            "The revision that is read.",
            ": Int!".to_owned(),
        );
        let rest = format!("(path: String!, {IN_LOCALE}): Resolved");
        add(
            "resolve".to_owned(),
            Root::Resolve,
            "What is at a path of the site.",
            rest,
        );
        for collection in self.site.collections() {
            let content_type = &collection.content_type;
            let slug = &content_type.slug;
            let rest = format!(
                "(filter: {}, \"Such as -price,name.\" sort: String, \"From 1 to 200; 25 if left \
                 out.\" limit: Int, cursor: String, offset: Int, {IN_LOCALE}): {}",
                filter_name(slug),
                list_name(slug)
            );
            let about = format!("List: {}", content_type.name);
            add(
                in_camel_case(slug) + "List",
                Root::List(slug.to_string()),
                &about,
                rest,
            );
        }
        for collection in self.site.collections() {
            let content_type = &collection.content_type;
            let slug = &content_type.slug;
            let required = if collection.settings().singleton {
                ""
            } else {
                "!"
            };
            let rest = format!("(key: String{required}, {IN_LOCALE}): {}", entry_name(slug));
            let about = format!("Read: {}", content_type.name);
            add(
                in_camel_case(slug),
                Root::One(slug.to_string()),
                &about,
                rest,
            );
        }
        self.outline.text += &format!("type {QUERY} {{\n{text}}}\n");
    }
}

fn list_name(slug: &str) -> String {
    entry_name(slug) + "List"
}
