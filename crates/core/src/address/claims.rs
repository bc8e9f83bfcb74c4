//! The entries that claim each path. There is one, unless a set that fails its checks puts several
//! there.

use std::sync::Arc;

use imbl::{HashMap, OrdMap};

use crate::entry::Entry;
use crate::item::EntryId;

#[derive(Clone, Default)]
pub(super) struct Claims {
    /// The claimant with the least id. Every `resolve` asks for it, so it is one step away.
    first: HashMap<Arc<str>, Arc<Entry>>,
    rivals: OrdMap<(Arc<str>, EntryId), Arc<Entry>>,
}

impl Claims {
    pub fn add(&mut self, path: Arc<str>, entry: Arc<Entry>) {
        let rival = match self.first.get(&path) {
            Some(first) if first.id < entry.id => Some(entry),
            _ => self.first.insert(path.clone(), entry),
        };
        if let Some(rival) = rival {
            self.rivals.insert((path, rival.id.clone()), rival);
        }
    }

    pub fn remove(&mut self, path: Arc<str>, id: &EntryId) {
        if self.first(&path).is_none_or(|first| first.id != *id) {
            self.rivals.remove(&(path, id.clone()));
            return;
        }
        self.first.remove(&path);
        let next = self.rivals_at(&path).next().cloned();
        if let Some(next) = next {
            self.rivals.remove(&(path.clone(), next.id.clone()));
            self.first.insert(path, next);
        }
    }

    pub fn first(&self, path: &str) -> Option<&Arc<Entry>> {
        self.first.get(path)
    }

    /// In the order of their ids.
    pub fn all<'a>(&'a self, path: &str) -> impl Iterator<Item = &'a EntryId> + use<'a> {
        let claimants = self.first(path).into_iter().chain(self.rivals_at(path));
        claimants.map(|entry| &entry.id)
    }

    fn rivals_at<'a>(&'a self, path: &str) -> impl Iterator<Item = &'a Arc<Entry>> + use<'a> {
        let path = Arc::<str>::from(path);
        let before_all = EntryId {
            content_type: Arc::default(),
            key: Arc::default(),
        };
        self.rivals
            .range((path.clone(), before_all)..)
            .take_while(move |((claimed, _), _)| *claimed == path)
            .map(|(_, entry)| entry)
    }
}
