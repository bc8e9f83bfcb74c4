//! Keeps what is private today out of earlier revisions and previews.

use std::sync::Arc;

use crate::item::{Doc, ItemId};
use crate::schema::{ContentType, Field};
use crate::snapshot::Snapshot;

impl Snapshot {
    /// This site, with every field private that is so in `current`.
    pub fn as_private_as(&self, current: &Snapshot) -> Self {
        let updates = self.collections().filter_map(|collection| {
            let today = current.content_type(&collection.content_type.slug)?;
            let mut content_type = ContentType::clone(&collection.content_type);
            hide(&mut content_type.fields, &today.fields).then(|| {
                let mut published = collection.published.clone();
                published.version.doc = Doc::Schema(Arc::new(content_type));
                (ItemId::Schema(today.slug.clone()), Some(published))
            })
        });
        self.with(self.revision, updates.collect())
    }
}

/// Says whether it hid anything.
fn hide(fields: &mut [Field], current: &[Field]) -> bool {
    let mut has_hidden = false;
    for field in fields {
        let Some(today) = current.iter().find(|each| each.id == field.id) else {
            continue;
        };
        has_hidden |=
            hide(field.children_mut(), today.children()) || (today.private && !field.private);
        field.private |= today.private;
    }
    has_hidden
}
