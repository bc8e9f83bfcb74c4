//! A plan as calls of tools, in an order in which each finds what it names.

use serde::Serialize;
use serde_json::{Value, json};

use super::fields::{components_used, has_hints};
use super::item::{Item, Kind};
use super::live::Live;
use super::plan::{Action, Change, Plan};
use super::reading::split_type;

#[derive(Serialize)]
pub struct Write {
    pub item: Item,
    pub tool: &'static str,
    /// An object, without the set that it goes to.
    pub arguments: Value,
}

pub fn of(plan: &Plan, live: &Live) -> Vec<Write> {
    let (components, mut others): (Vec<_>, Vec<_>) = plan
        .changes
        .iter()
        .filter(|change| change.action != Action::Follow)
        .partition(|it| it.item.kind == Kind::Component && it.action != Action::Delete);
    others.sort_by_key(|change| rank(change));
    let changes = inner_first(components).into_iter().chain(others);
    changes.map(|change| write(change, live)).collect()
}

/// Renames come first, so that they do not rewrite what already has the new names. Rules come last,
/// since their examples are read under the new types.
fn rank(change: &Change) -> u8 {
    match (change.item.kind, change.action) {
        (Kind::Type, Action::Update) if has_hints(&change.content) => 0,
        (Kind::Type, Action::Create | Action::Update) => 1,
        (Kind::Settings, _) => 2,
        (Kind::Type, _) => 3,
        (Kind::Component, _) => 4,
        (Kind::Rule, _) => 5,
    }
}

fn inner_first(mut waiting: Vec<&Change>) -> Vec<&Change> {
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let is_ready = |change: &&Change| {
            let used = components_used(&change.content);
            waiting.iter().all(|it| !used.contains(&it.item.name))
        };
        // None is ready only in a circle, which the site refuses.
        let next = waiting.iter().position(is_ready).unwrap_or(0);
        ordered.push(waiting.remove(next));
    }
    ordered
}

fn write(change: &Change, live: &Live) -> Write {
    let Change { item, content, .. } = change;
    let name = &item.name;
    let (tool, mut arguments) = match (item.kind, change.action) {
        (Kind::Component, Action::Delete) => {
            ("propose_component", json!({"name": name, "retired": true}))
        }
        (Kind::Component, _) => {
            let arguments = json!({"name": name, "fields": content["fields"]});
            ("propose_component", arguments)
        }
        (Kind::Type, Action::Delete) => ("delete_content_type", json!({"slug": name})),
        (Kind::Type, action) => {
            let (label, definition) = split_type(content);
            let mut arguments = json!({"slug": name, "name": label, "definition": definition});
            if action == Action::Create {
                ("create_content_type", arguments)
            } else {
                // A component or a rename may have put the type into the set already.
                arguments["amend"] = json!(true);
                ("revise_content_type", arguments)
            }
        }
        (Kind::Settings, _) => ("update_settings", json!({"settings": content})),
        (Kind::Rule, Action::Delete) => {
            let arguments = json!({"key": name, "rule": {"retired": true}});
            ("propose_rule", arguments)
        }
        (Kind::Rule, _) => ("propose_rule", json!({"key": name, "rule": content})),
    };
    if let Some(version) = live.versions.get(item) {
        arguments["base_version"] = json!(version);
    }
    Write {
        item: item.clone(),
        tool,
        arguments,
    }
}
