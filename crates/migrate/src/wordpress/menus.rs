//! Menus, each an entry with its items nested in it.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::catalogue::{Catalogue, free_key, slug};
use super::wxr::{Post, Term};
use crate::export::names::Names;
use crate::export::{Export, Field, Kind, Record, Rendition, Standing, Type};
use crate::html;
use crate::report::Cause;

/// Deeper items stand after their parent, at the last level.
const MOST_LEVELS: usize = 8;
/// The type has these even if no menu does.
const LEAST_LEVELS: usize = 3;

struct Item<'a> {
    post: &'a Post,
    /// Absent for one that is left out, whose children then take its place.
    value: Option<Value>,
}

/// One menu's items by their parents' ids, each in order.
struct Tree<'a> {
    children: HashMap<&'a str, Vec<Item<'a>>>,
    deepest: usize,
}

pub fn add(catalogue: &Catalogue, export: &mut Export) {
    let site = catalogue.site;
    let mut menus: BTreeMap<&str, (&Term, Vec<&Post>)> = BTreeMap::new();
    for term in site.terms.iter().filter(|term| term.taxonomy == "nav_menu") {
        menus.entry(&term.slug).or_insert((term, Vec::new()));
    }
    for post in site
        .posts
        .iter()
        .filter(|post| post.kind == "nav_menu_item")
    {
        let Some(term) = post
            .terms_in("nav_menu")
            .next()
            .filter(|_| post.is_public())
        else {
            let message = "It is in no menu, or was never saved to its own.";
            export.skip(
                &format!("menu item {}", post.id),
                Cause::NotContent,
                message,
            );
            continue;
        };
        let (_, items) = menus.entry(&term.slug).or_insert((term, Vec::new()));
        items.push(post);
    }
    let mut keys = Names::of_keys();
    let mut levels = LEAST_LEVELS;
    for (term, mut posts) in menus.into_values() {
        posts.sort_by_key(|post| (post.order, post.number()));
        let key = free_key(&mut keys, "menu", &slug(&term.slug, &term.name, &term.id));
        let mut tree = Tree::of(catalogue, &posts, &format!("menu/{key}"), export);
        let language = language_of(catalogue, &posts);
        let mut rendition = Rendition::in_locale(catalogue.languages.locale(language));
        let name = Some(html::to_text(&term.name)).filter(|name| !name.is_empty());
        rendition.put("name", name.unwrap_or(key.clone()));
        rendition.put("items", tree.all_items(&posts));
        levels = levels.max(tree.deepest);
        export.records.push(Record {
            slug: "menu".to_owned(),
            key,
            origins: Vec::new(),
            standing: Standing::Published,
            renditions: vec![rendition],
        });
    }
    export.types.push(menu_type(catalogue, levels));
}

fn menu_type(catalogue: &Catalogue, levels: usize) -> Type {
    let targets = catalogue
        .post_types
        .values()
        .chain(catalogue.taxonomies.values());
    let members = vec![
        Field::new("label", Kind::Text),
        Field::new("entry", Kind::Reference(targets.cloned().collect())),
        Field::new("url", Kind::Text),
        Field::new("description", Kind::Text),
        Field::new("new_tab", Kind::Boolean),
    ];
    let mut items = Field::list_of("items", Kind::Object(members.clone()));
    for _ in 1..levels {
        let with_children = [members.clone(), vec![items]].concat();
        items = Field::list_of("items", Kind::Object(with_children));
    }
    let mut name = Field::new("name", Kind::Text);
    name.required = true;
    let mut own = Type::new("menu", "Menu", vec![name, items]);
    for field in &mut own.fields {
        field.localized = !catalogue.languages.all.is_empty();
    }
    own.is_unlisted = true;
    own
}

/// That of the first page that it leads to, since the export does not say.
fn language_of(catalogue: &Catalogue, posts: &[&Post]) -> usize {
    let to_posts = posts
        .iter()
        .filter(|post| post.meta("_menu_item_type") == "post_type");
    let mut targets = to_posts.filter_map(|post| catalogue.post(post.meta("_menu_item_object_id")));
    targets.next().map_or(0, |(_, language)| language)
}

impl<'a> Tree<'a> {
    fn of(catalogue: &Catalogue, posts: &[&'a Post], name: &str, export: &mut Export) -> Self {
        let mut children: HashMap<&str, Vec<Item>> = HashMap::new();
        for post in posts {
            let value = item_value(catalogue, post);
            if let Err(problem) = &value {
                let message = format!("Its item {} {problem}, and is left out.", post.id);
                export.skip(name, Cause::LinkUnresolved, message);
            }
            let siblings = children
                .entry(post.meta("_menu_item_menu_item_parent"))
                .or_default();
            siblings.push(Item {
                post,
                value: value.ok(),
            });
        }
        Self {
            children,
            deepest: 0,
        }
    }

    /// Those whose parent is missing come last, at the top level.
    fn all_items(&mut self, posts: &[&'a Post]) -> Vec<Value> {
        let mut items = self.items_under("0", 1);
        for post in posts {
            items.extend(self.items_under(post.meta("_menu_item_menu_item_parent"), 1));
        }
        items
    }

    fn items_under(&mut self, parent: &str, level: usize) -> Vec<Value> {
        let mut waiting = self.children.remove(parent).unwrap_or_default();
        waiting.reverse();
        let mut items = Vec::new();
        while let Some(Item { post, value }) = waiting.pop() {
            self.deepest = self.deepest.max(level);
            match value {
                Some(mut value) if level < MOST_LEVELS => {
                    value["items"] = self.items_under(&post.id, level + 1).into();
                    items.push(value);
                }
                value => {
                    items.extend(value);
                    let own = self.children.remove(&*post.id).unwrap_or_default();
                    waiting.extend(own.into_iter().rev());
                }
            }
        }
        items
    }
}

/// An `Err` follows the words "Its item".
fn item_value(catalogue: &Catalogue, post: &Post) -> Result<Value, &'static str> {
    let id = post.meta("_menu_item_object_id");
    let url = post.meta("_menu_item_url");
    let lacking = "leads to something that is not published in the export";
    let (mut value, usual_label) = match post.meta("_menu_item_type") {
        "post_type" => {
            let target = catalogue.by_id.get(id).filter(|target| target.is_public());
            let ((group, _), target) = catalogue.post(id).zip(target).ok_or(lacking)?;
            (json!({"entry": group.name()}), target.title.as_str())
        }
        "taxonomy" => {
            let group = catalogue.term_with_id(id).ok_or(lacking)?;
            let member = group.members.iter().find(|member| member.of.id == id);
            (
                json!({"entry": group.name()}),
                member.map_or("", |member| &member.of.name),
            )
        }
        "post_type_archive" => {
            let kind = post.meta("_menu_item_object");
            (
                json!({"url": format!("{}/{kind}/", catalogue.root(0))}),
                kind,
            )
        }
        _ if url == "#pll_switcher" => return Err("is Polylang's language switcher"),
        _ => (json!({"url": url}), url),
    };
    let label = if post.title.trim().is_empty() {
        usual_label
    } else {
        &post.title
    };
    value["label"] = html::to_text(label).into();
    value["description"] = html::to_text(&post.content).into();
    if post.meta("_menu_item_target") == "_blank" {
        value["new_tab"] = true.into();
    }
    Ok(value)
}
