//! Keeps what is private today out of earlier revisions and previews.

use std::sync::Arc;

use crate::item::{Doc, ItemId};
use crate::schema::{ContentType, Field};
use crate::snapshot::Snapshot;

impl Snapshot {
    /// This site, with every field private that is so in `current`.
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
        self.with(self.revision, updates)
    }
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
