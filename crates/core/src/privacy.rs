//! Keeps the fields and files that are private today out of earlier revisions and previews.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::sync::Arc;

use crate::entry::Entry;
use crate::item::{Doc, EntryId, ItemId, Published};
use crate::media::{self, File, MEDIA};
use crate::schema::{ContentType, Field};
use crate::snapshot::Snapshot;

impl Snapshot {
    /// This site, with every field and file private that is so in `current`.
    pub fn as_private_as(&self, current: &Snapshot) -> Self {
        let mut updates = Vec::new();
        for collection in self.collections() {
            let Some(today) = current.content_type(&collection.content_type.slug) else {
                continue;
            };
            let mut content_type = ContentType::clone(&collection.content_type);
            if hide(&mut content_type.fields, &today.fields) {
                let mut published = collection.published.clone();
                published.version.doc = Doc::Schema(Arc::new(content_type));
                updates.push((ItemId::Schema(today.slug.clone()), Some(published)));
            }
        }
        if let (Some(own), Some(today)) = (self.collection(MEDIA), current.collection(MEDIA)) {
            // Finding them reads every file, and most editions change none.
            let private = LazyCell::new(|| current.private_files());
            for differing in own.differing(today.by_key()) {
                if let Some(file) = self.entry(&differing.id)
                    && private.cover(file)
                {
                    updates.push((ItemId::Entry(file.id.clone()), Some(made_private(file))));
                }
            }
        }
        self.with(self.revision, updates)
    }

    pub fn private_files(&self) -> PrivateFiles<'_> {
        let mut hashes = HashSet::new();
        for file in self
            .collection(MEDIA)
            .into_iter()
            .flat_map(|all| all.entries())
        {
            if media::is_private(file) {
                hashes.extend(hash_of(file));
            }
        }
        PrivateFiles { site: self, hashes }
    }

    /// Whether this is a public file that private fields name, and nothing else does.
    pub fn is_needlessly_public(&self, file: &Entry) -> bool {
        if !file.id.is_media() || media::is_private(file) {
            return false;
        }
        let mut holders = self.referrers(&file.id).peekable();
        holders.peek().is_some() && holders.all(|(holder, _)| self.keeps_private(holder, &file.id))
    }

    fn keeps_private(&self, holder: &EntryId, used: &EntryId) -> bool {
        let mut links = self.entry(holder).into_iter().flat_map(|it| &it.links);
        links.all(|link| link.is_private || link.target != *used)
    }
}

/// Those of one site.
pub struct PrivateFiles<'a> {
    site: &'a Snapshot,
    hashes: HashSet<String>,
}

impl PrivateFiles<'_> {
    /// Whether a file of another edition is one of them: by its key or, since it may have been
    /// moved, by its bytes.
    pub fn cover(&self, file: &Entry) -> bool {
        let hash = hash_of(file);
        match self.site.entry(&file.id) {
            Some(own) if media::is_private(own) => true,
            Some(own) if hash_of(own) == hash => false,
            _ => hash.is_some_and(|hash| self.hashes.contains(&hash)),
        }
    }
}

fn hash_of(file: &Entry) -> Option<String> {
    Some(File::of(file)?.sha256)
}

fn made_private(file: &Entry) -> Published {
    let mut published = file.published.clone();
    if let Doc::Entry(doc) = &mut published.version.doc {
        let values = &mut Arc::make_mut(doc).values;
        values.insert(media::PRIVATE.into(), true.into());
    }
    published
}

/// Says whether it hid anything.
fn hide(fields: &mut [Field], current: &[Field]) -> bool {
    let mut has_hidden = false;
    for field in fields {
        let Some(today) = current.iter().find(|today| today.id == field.id) else {
            continue;
        };
        has_hidden |= hide(field.children_mut(), today.children());
        if today.private && !field.private {
            field.private = true;
            has_hidden = true;
        }
    }
    has_hidden
}
