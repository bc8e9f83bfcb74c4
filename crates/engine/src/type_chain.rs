//! A content type has one line of versions: the published one, then the undecided proposals built
//! on it.

use std::collections::BTreeMap;
use std::sync::Arc;

use fluentcms_core::item::{ItemId, Version};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::state::State;
use fluentcms_store::Db;

use crate::{Engine, Result};

#[derive(Clone)]
pub struct CurrentType {
    /// The end of the line.
    pub version: Version,
    pub published_version: Option<i64>,
    /// The undecided set that proposed `version`.
    pub proposed_in: Option<String>,
    /// An undecided set that would delete it.
    pub deleted_in: Option<String>,
}

/// By slug.
pub(crate) type CurrentTypes = BTreeMap<Arc<str>, CurrentType>;

impl Engine {
    /// Every type's current version, by slug, leaving out the proposals of one set if asked.
    pub(crate) async fn current_types(
        &self,
        db: &mut Db,
        site: &Snapshot,
        except: Option<&str>,
    ) -> Result<CurrentTypes> {
        let mut types = BTreeMap::new();
        for collection in site.collections() {
            let version = collection.published.version.clone();
            let published_version = Some(version.number);
            let current = CurrentType {
                version,
                published_version,
                proposed_in: None,
                deleted_in: None,
            };
            types.insert(collection.content_type.slug.clone(), current);
        }
        let undecided = State::UNDECIDED.map(|state| state.name().to_owned());
        let mut proposals = db.schema_operations_in(&undecided).await?;
        // A version's number is above its base's, so this order walks each line from its start.
        proposals.sort_by_key(|loaded| (loaded.row.base_version, loaded.row.proposed_version));
        for loaded in proposals {
            let set = loaded.row.change_set_id.clone();
            if except == Some(set.as_str()) {
                continue;
            }
            let ItemId::Schema(slug) = loaded.row.item.parse()? else {
                continue;
            };
            let current = types.get_mut(&slug);
            if loaded.row.base_version != current.as_ref().map(|current| current.version.number) {
                continue;
            }
            if let Some(version) = self.operation(loaded)?.proposed {
                let proposed = CurrentType {
                    version,
                    published_version: current.and_then(|current| current.published_version),
                    proposed_in: Some(set),
                    deleted_in: None,
                };
                types.insert(slug, proposed);
            } else if let Some(current) = current {
                current.deleted_in = Some(set);
            }
        }
        Ok(types)
    }
}
