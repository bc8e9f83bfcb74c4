//! Categories, tags and the terms of custom taxonomies.

use std::collections::HashSet;

use fluentcms_core::schema::name_for_slug;

use super::attachments::Library;
use super::body::Bodies;
use super::catalogue::{Catalogue, Group, Member};
use super::slug_field;
use super::wxr::Term;
use crate::export::{Export, Field, Kind, Record, Rendition, Standing, Type};
use crate::html;
use crate::report::Cause;

pub fn add<'a>(catalogue: &Catalogue<'a>, library: &mut Library<'a>, export: &mut Export) {
    let mut nested = HashSet::from(["category"]);
    for group in &catalogue.terms {
        let members = group.members.iter();
        let renditions = members.map(|member| rendition(catalogue, library, group, member, export));
        let renditions: Vec<Rendition> = renditions.collect();
        if renditions
            .iter()
            .any(|rendition| rendition.values.contains_key("parent"))
        {
            nested.insert(&group.slug);
        }
        export.records.push(Record {
            slug: group.slug.clone(),
            key: group.key.clone(),
            origins: Vec::new(),
            standing: Standing::Published,
            renditions,
        });
    }
    for slug in catalogue.taxonomies.values() {
        let mut fields = vec![
            Field::new("name", Kind::Text),
            slug_field("name"),
            Field::new("description", Kind::Markdown),
        ];
        if nested.contains(slug.as_str()) {
            fields.push(Field::new("parent", Kind::Reference(vec![slug.clone()])));
        }
        for field in &mut fields {
            field.localized = !catalogue.languages.all.is_empty();
        }
        export
            .types
            .push(Type::new(slug, &name_for_slug(slug), fields));
    }
}

fn rendition<'a>(
    catalogue: &Catalogue<'a>,
    library: &mut Library<'a>,
    group: &Group<&'a Term>,
    member: &Member<&'a Term>,
    export: &mut Export,
) -> Rendition {
    let term = member.of;
    let mut rendition = Rendition::in_locale(catalogue.languages.locale(member.language));
    rendition.put("name", html::to_text(&term.name));
    rendition.put("slug", member.slug.as_str());
    // Co-Authors Plus has a term for each writer, described by their login and mail address.
    if term.taxonomy == "author" && term.description.contains('@') {
        let message = "Its description holds an account's details.";
        export.skip(&group.name(), Cause::Accounts, message);
    } else {
        let mut bodies = Bodies::new(catalogue, library, None);
        rendition.put("description", bodies.of_html(&term.description));
        bodies.report(&group.name(), export);
    }
    let parent = catalogue
        .term(&term.taxonomy, &term.parent)
        .filter(|_| !term.parent.is_empty());
    rendition.put("parent", parent.map(Group::name));

    // The export does not say where a term's page was, so this is WordPress's default.
    let base = if term.taxonomy == "post_tag" {
        "tag"
    } else {
        &term.taxonomy
    };
    let root = catalogue.root(member.language);
    rendition.permalink = Some(format!("{root}/{base}/{}", member.lineage));
    if term.taxonomy == "category" && !term.id.is_empty() {
        rendition.aliases.push(format!("?cat={}", term.id));
    }
    let dropped = term
        .meta_keys
        .iter()
        .filter(|key| !key.starts_with("_pll_"));
    let dropped: Vec<String> = dropped.map(|key| format!("`{key}`")).collect();
    if !dropped.is_empty() {
        let message = format!(
            "A term's custom fields are not carried: {}.",
            dropped.join(", ")
        );
        export.skip(&group.name(), Cause::FieldDropped, message);
    }
    rendition
}
