//! Posts, pages and custom types.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use fluentcms_core::schema::name_for_slug;
use serde_json::Value;

use super::attachments::Library;
use super::body::Bodies;
use super::catalogue::{Catalogue, Group, Member};
use super::custom_fields::CustomFields;
use super::wxr::Post;
use super::{authors, slug_field};
use crate::export::names::{self, Names};
use crate::export::{
    Destination, Export, Field, Kind, Record, Redirect, Rendition, Standing, Type,
};
use crate::html;
use crate::report::Cause;
use crate::status::{Stage, Status};

/// No custom field or taxonomy takes one of these names.
const OWN_FIELDS: [&str; 13] = [
    "title",
    "slug",
    "body",
    "excerpt",
    "date",
    "author",
    "featured_image",
    "featured_image_old_url",
    "parent",
    "order",
    "format",
    "sticky",
    "path",
];

/// WooCommerce shows it on its product's page.
const VARIATION: &str = "product_variation";

/// What a type of post has beside the fields that all have.
struct Shape<'a> {
    /// By taxonomy, the name of its field.
    taxonomies: BTreeMap<&'a str, String>,
    /// By a parent's type, the name of its field.
    parents: HashMap<String, String>,
    custom: CustomFields<'a>,
    has_markdown_excerpt: bool,
}

struct Converter<'a, 'b> {
    catalogue: &'b Catalogue<'a>,
    library: &'b mut Library<'a>,
    export: &'b mut Export,
    /// By login.
    authors: HashMap<&'a str, String>,
}

pub fn add<'a>(
    catalogue: &Catalogue<'a>,
    library: &mut Library<'a>,
    export: &mut Export,
    status: &Status,
) {
    let mut by_kind: HashMap<&str, Vec<&Post>> = HashMap::new();
    for member in catalogue.posts.iter().flat_map(|group| &group.members) {
        by_kind.entry(&member.of.kind).or_default().push(member.of);
    }
    let mut shapes = HashMap::new();
    for (kind, slug) in &catalogue.post_types {
        let posts = by_kind.remove(kind).unwrap_or_default();
        let (mut own, shape) = post_type(catalogue, slug, &posts);
        own.is_unlisted = *kind == VARIATION;
        export.types.push(own);
        shapes.insert(slug, shape);
    }
    let mut converter = Converter {
        authors: authors::add(catalogue, export),
        catalogue,
        library,
        export,
    };
    status.begin(Stage::Converting, catalogue.posts.len());
    for (done, group) in catalogue.posts.iter().enumerate() {
        if let Some(shape) = shapes.get(&group.slug) {
            converter.add_group(group, shape);
        }
        status.count.reach(done + 1);
    }
}

fn post_type<'a>(catalogue: &Catalogue<'a>, slug: &str, posts: &[&'a Post]) -> (Type, Shape<'a>) {
    let any = |has: fn(&Post) -> bool| posts.iter().any(|post| has(post));
    let reference = |target: &str| Kind::Reference(vec![target.to_owned()]);
    // WooCommerce keeps a short description there.
    let has_markdown_excerpt = slug == "product";
    let excerpt = if has_markdown_excerpt {
        Kind::Markdown
    } else {
        Kind::Text
    };
    let mut fields = vec![
        Field::new("title", Kind::Text),
        slug_field("title"),
        Field::new("body", Kind::Markdown),
        Field::new("excerpt", excerpt),
        Field::new("date", Kind::DateTime),
        Field::new("author", reference("author")),
        Field::new("featured_image", Kind::Media),
    ];
    let parents = posts.iter().filter_map(|post| catalogue.post(&post.parent));
    let mut parent_types: BTreeSet<&str> = parents.map(|(group, _)| &*group.slug).collect();
    if parent_types.remove(slug) || slug == "page" {
        fields.push(Field::new("parent", reference(slug)));
    }
    if slug == "page" || any(|post| post.order != 0) {
        fields.push(Field::new("order", Kind::Number));
    }
    if any(|post| post.terms_in("post_format").next().is_some()) {
        fields.push(Field::new("format", Kind::Text));
    }
    if any(|post| post.is_sticky) {
        fields.push(Field::new("sticky", Kind::Boolean));
    }
    let mut names = Names::of_fields();
    for name in OWN_FIELDS {
        names.take(name);
    }
    // A field for each type, so that an export which lacks one of them narrows no field.
    let mut parents = HashMap::from([(slug.to_owned(), "parent".to_owned())]);
    for target in parent_types {
        let name = names.take(&names::field_name(&format!("parent_{target}")));
        fields.push(Field::new(&name, reference(target)));
        parents.insert(target.to_owned(), name);
    }
    let mut used: BTreeSet<&str> = posts
        .iter()
        .flat_map(|post| &post.terms)
        .map(|term| &*term.taxonomy)
        .collect();
    if slug == "post" {
        used.extend(["category", "post_tag"]);
    }
    let mut taxonomies = BTreeMap::new();
    for (taxonomy, target) in catalogue
        .taxonomies
        .iter()
        .filter(|(name, _)| used.contains(*name))
    {
        let name = names.take(&match *taxonomy {
            "category" => "categories".to_owned(),
            "post_tag" => "tags".to_owned(),
            other => names::field_name(other),
        });
        fields.push(Field::list_of(&name, reference(target)));
        taxonomies.insert(*taxonomy, name);
    }
    let custom = CustomFields::of(posts, &mut names);
    fields.extend(custom.0.values().cloned());
    let is_translated = posts
        .iter()
        .any(|post| catalogue.languages.of_post(post).is_some());
    for field in &mut fields {
        field.localized = is_translated;
    }
    (
        Type::new(slug, &name_for_slug(slug), fields),
        Shape {
            taxonomies,
            parents,
            custom,
            has_markdown_excerpt,
        },
    )
}

fn is_more_than_text(html: &str) -> bool {
    let tags = ["<a ", "<img ", "<iframe "];
    tags.iter().any(|tag| html.contains(tag))
}

impl<'a> Converter<'a, '_> {
    fn add_group(&mut self, group: &Group<&'a Post>, shape: &Shape) {
        let origins: Vec<String> = group
            .members
            .iter()
            .map(|member| member.of.origin())
            .collect();
        let (public, others): (Vec<_>, Vec<_>) = group
            .members
            .iter()
            .partition(|member| member.of.is_public());
        let unpublished = if public.is_empty() {
            Standing::Unpublished
        } else {
            Standing::Revised
        };
        for (standing, members) in [(Standing::Published, public), (unpublished, others)] {
            if members.is_empty() {
                continue;
            }
            let renditions = members
                .into_iter()
                .map(|member| self.rendition(group, member, shape));
            let record = Record {
                slug: group.slug.clone(),
                key: group.key.clone(),
                origins: origins.clone(),
                standing,
                renditions: renditions.collect(),
            };
            self.export.records.push(record);
        }
    }

    fn rendition(
        &mut self,
        group: &Group<&'a Post>,
        member: &Member<&'a Post>,
        shape: &Shape,
    ) -> Rendition {
        let catalogue = self.catalogue;
        let post = member.of;
        let item = group.name();
        let mut rendition = Rendition::in_locale(catalogue.languages.locale(member.language));
        self.add_addresses(group, member, &mut rendition);
        rendition.put("title", html::to_text(&post.title));
        rendition.put("slug", member.slug.as_str());
        let mut bodies = Bodies::new(catalogue, self.library, catalogue.path_of(post));
        rendition.put("body", bodies.of_post(post));
        for (field, value) in shape.custom.values(post, &item, self.export) {
            match (&field.kind, value) {
                (Kind::Markdown, Value::String(text)) => {
                    rendition.put(&field.name, bodies.of_html(&text))
                }
                (_, value) => rendition.put(&field.name, value),
            }
        }
        if shape.has_markdown_excerpt {
            rendition.put("excerpt", bodies.of_html(&post.excerpt));
        } else {
            rendition.put("excerpt", html::to_text(&post.excerpt));
        }
        bodies.report(&item, self.export);
        rendition.put("date", post.date.clone());
        rendition.put("author", self.authors.get(&*post.creator).cloned());
        self.add_featured_image(post, &item, &mut rendition);
        self.add_parent(post, shape, &item, &mut rendition);
        rendition.put("order", (post.order != 0).then_some(post.order));
        let format = post.terms_in("post_format").next();
        rendition.put(
            "format",
            format.map(|term| term.slug.trim_start_matches("post-format-")),
        );
        rendition.put("sticky", post.is_sticky.then_some(true));
        for (taxonomy, field) in &shape.taxonomies {
            let terms = post.terms.iter().filter(|term| term.taxonomy == *taxonomy);
            let groups = terms.filter_map(|term| catalogue.term(&term.taxonomy, &term.slug));
            rendition.put(field, groups.map(Group::name).collect::<Vec<_>>());
        }
        self.report_losses(post, shape, &item);
        rendition
    }

    fn add_addresses(
        &mut self,
        group: &Group<&Post>,
        member: &Member<&Post>,
        rendition: &mut Rendition,
    ) {
        let post = member.of;
        rendition.aliases.push(format!("?p={}", post.id));
        if post.kind == VARIATION {
            return;
        }
        let path = self.catalogue.path_of(post);
        // With its host, which may be its language's own.
        if path.is_some() {
            rendition.aliases.push(post.link.clone());
        }
        if !post.is_public() {
            return;
        }
        let Some(path) = path else {
            let message = format!(
                "It was at {}, and no redirect can start from a query.",
                post.link
            );
            self.export
                .skip(&group.name(), Cause::AddressChanged, message);
            return;
        };
        let own_slug = names::decoded(&post.slug);
        if let Some((before, after)) = path.rsplit_once(&own_slug).filter(|_| !own_slug.is_empty())
        {
            for (_, old) in post.meta.iter().filter(|(key, _)| key == "_wp_old_slug") {
                self.export.redirects.push(Redirect {
                    from: format!("{before}{}{after}", names::decoded(old.trim())),
                    to: Destination::Entry {
                        name: group.name(),
                        locale: rendition.locale.clone(),
                    },
                });
            }
        }
        rendition.permalink = Some(path);
    }

    fn add_featured_image(&mut self, post: &Post, item: &str, rendition: &mut Rendition) {
        let id = post.meta("_thumbnail_id");
        if let Some(asset) = self.library.with_id(id) {
            rendition.put("featured_image", asset.key.as_str());
        } else if !matches!(id, "" | "0" | "-1") {
            let message = format!("Its featured image, attachment {id}, is not in the export.");
            self.export.skip(item, Cause::FileMissing, message);
            rendition.unknown.push("featured_image".to_owned());
        }
    }

    fn add_parent(&mut self, post: &Post, shape: &Shape, item: &str, rendition: &mut Rendition) {
        if let Some((group, _)) = self.catalogue.post(&post.parent)
            && let Some(field) = shape.parents.get(&group.slug)
        {
            rendition.put(field, group.name());
        } else if !matches!(&*post.parent, "" | "0") {
            let id = &post.parent;
            let message = format!("Its parent, post {id}, is no content or not in the export.");
            self.export.skip(item, Cause::LinkUnresolved, message);
            if !self.catalogue.by_id.contains_key(id.as_str()) {
                rendition.unknown.push("parent".to_owned());
            }
        }
    }

    fn report_losses(&mut self, post: &Post, shape: &Shape, item: &str) {
        if !shape.has_markdown_excerpt && is_more_than_text(&post.excerpt) {
            let message = "It had links or pictures in its excerpt, of which the text is kept.";
            self.export.skip(item, Cause::MarkupDropped, message);
        }
        if post.comments > 0 {
            self.export
                .skip(item, Cause::Comments, format!("It had {}.", post.comments));
        }
        if post.has_password {
            let message = "It had a password, which is not imported. It counts as a draft, and \
                           would be public if you published it.";
            self.export.skip(item, Cause::FieldDropped, message);
        }
        if let Some(restriction) = post.restriction.filter(|_| post.status == "publish") {
            self.export
                .skip(item, Cause::HeldBack, restriction.message());
        }
    }
}
