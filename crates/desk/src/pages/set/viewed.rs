//! A person's marks on the items that they have read. A mark holds until its item changes.

use std::collections::HashMap;

use axum::http::StatusCode;
use axum::response::IntoResponse;
use fluentcms_core::proposal::ReviewedItem;
use maud::{Markup, html};
use sha2::{Digest, Sha256};

use super::Reading;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::visit::Visit;

impl Reading<'_> {
    /// The version is part of it, so an item that is changed and changed back is read again.
    fn fingerprint(&self, index: usize, item: &ReviewedItem) -> String {
        let operation = self.review.operations(index).next();
        let version = operation.and_then(|operation| operation.proposed_version);
        let shown = serde_json::to_vec(&(item, version)).unwrap_or_default();
        hex::encode(&Sha256::digest(shown)[..12])
    }

    pub(super) fn is_viewed(&self, index: usize, item: &ReviewedItem) -> bool {
        let mark = self.viewed.get(&item.diff.item.to_string());
        mark.is_some_and(|mark| *mark == self.fingerprint(index, item))
    }

    /// One box for all that a card or a table tells. The script sends back what it was drawn with.
    pub(super) fn viewed_box(&self, indexes: impl Iterator<Item = usize>) -> Markup {
        if !self.may_decide() {
            return html! {};
        }
        let mut marks = Fields::default();
        let mut viewed = 0;
        for index in indexes {
            if let Some(item) = self.review.items(index).next() {
                marks.insert(&item.diff.item.to_string(), &self.fingerprint(index, &item));
                viewed += usize::from(self.is_viewed(index, &item));
            }
        }
        html! {
            label.check {
                input type="checkbox" data-viewed=(marks.encode()) data-count=(viewed)
                    checked[viewed == marks.count()] autocomplete="off";
                " Viewed"
            }
        }
    }
}

/// Each field is an item with its fingerprint, which is empty to take the mark away.
pub async fn mark(visit: Visit, fields: Fields) -> PageResult {
    let owned = |(item, mark): (&str, &str)| (item.to_owned(), mark.to_owned());
    let marks: HashMap<String, String> = fields.all().map(owned).collect();
    let id = visit.segments.get("id");
    visit.engine.mark_viewed(&visit.person, id, marks).await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}
