//! The undecided sets that the caller's earlier pushes have left. They are known by their session,
//! whose name also tells whether a set holds the same writes.

use fluentcms_core::fault::unless_faults;
use fluentcms_core::state::State;
use fluentcms_tools::{Code, Fault, ToolError};
use serde::Deserialize;
use serde_json::json;

use super::item::{Item, Kind, stable_hash};
use super::link::Link;
use super::writes::Write;

const SESSION_START: &str = "schema-push-";

#[derive(Deserialize)]
pub struct Pushed {
    pub id: String,
    pub state: State,
    session_id: Option<String>,
    round: u32,
}

#[derive(Deserialize)]
struct CurrentType {
    slug: String,
    proposed_in: Option<String>,
}

#[derive(Deserialize)]
struct ChangedItem {
    item: String,
    kind: String,
}

impl Pushed {
    pub fn is_of(&self, session: &str) -> bool {
        self.session_id.as_deref() == Some(session)
    }

    /// Its push was killed, or is still running.
    pub fn is_unfinished(&self) -> bool {
        self.round == 0
    }
}

pub fn session_of(writes: &[Write]) -> String {
    format!("{SESSION_START}{}", stable_hash(&json!(writes).to_string()))
}

pub async fn pushes(link: &Link<'_>) -> Result<Vec<Pushed>, ToolError> {
    let mut sets: Vec<Pushed> = Vec::new();
    for state in State::UNDECIDED {
        let arguments = json!({"state": state, "mine": true});
        for set in link.list::<Pushed>("list_change_sets", arguments).await? {
            // It may have moved on from a state that was listed before.
            sets.retain(|listed| listed.id != set.id);
            sets.push(set);
        }
    }
    sets.retain(|set| {
        let session = set.session_id.as_deref().unwrap_or_default();
        session.starts_with(SESSION_START)
    });
    Ok(sets)
}

/// Whether the set creates or changes entries, as it does once someone has mended some in it.
pub async fn holds_entries(link: &Link<'_>, id: &str) -> Result<bool, ToolError> {
    let arguments = json!({"id": id, "brief": true});
    let items: Vec<ChangedItem> = link.list("get_change_set_diff", arguments).await?;
    let is_entry = |own: &ChangedItem| own.item.starts_with("entries/") && own.kind != "delete";
    Ok(items.iter().any(is_entry))
}

/// A type has one line of versions, so a set that proposes one holds it until it is decided. Gives
/// each such type that is to be written, with its set's id.
pub async fn held_types(
    link: &Link<'_>,
    writes: &[Write],
) -> Result<Vec<(Item, String)>, ToolError> {
    let types: Vec<CurrentType> = link.list("list_content_types", json!({})).await?;
    let mut held = Vec::new();
    for CurrentType { slug, proposed_in } in types {
        let item = Item::new(Kind::Type, &slug);
        if let Some(id) = proposed_in
            && writes.iter().any(|write| write.item == item)
        {
            held.push((item, id));
        }
    }
    Ok(held)
}

/// The sets in `yielding` are about to make way.
pub fn refuse_held(held: &[(Item, String)], yielding: &[&Pushed]) -> Result<(), Vec<Fault>> {
    let mut faults = Vec::new();
    for (item, id) in held {
        if yielding.iter().all(|set| set.id != *id) {
            let message = format!(
                "Set {id} proposes {item} too. Push again when that set is published or rejected."
            );
            faults.push(Fault::of(Code::VersionConflict, message));
        }
    }
    unless_faults((), faults)
}
