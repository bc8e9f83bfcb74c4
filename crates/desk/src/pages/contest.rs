//! An entry's fields that a set changes, and that have been published anew since.

use std::sync::Arc;

use fluentcms_core::Code;
use fluentcms_core::entry::Entry;
use fluentcms_core::item::ItemId;
use maud::{Markup, html};

use crate::failure::Failure;
use crate::fields::Fields;
use crate::show::{text, values};
use crate::visit::Visit;

pub struct Contest {
    /// By name.
    pub fields: Vec<String>,
    published: Arc<Entry>,
}

impl Contest {
    /// Of an entry that is being edited in a set.
    pub async fn find(visit: &Visit, entry: &Entry) -> Result<Option<Self>, Failure> {
        let Some(set) = visit.query.get("set") else {
            return Ok(None);
        };
        let item = ItemId::Entry(entry.id.clone());
        let mut fields = Vec::new();
        for conflict in visit.engine.conflicts_on(&visit.actor, set, &item).await? {
            if conflict.code == Code::BaseVersionStale.name() {
                fields.extend(conflict.path);
            }
        }
        let site = visit.engine.published().await?;
        Ok(match site.entry(&entry.id) {
            Some(published) if !fields.is_empty() => Some(Self {
                fields,
                published: published.clone(),
            }),
            _ => None,
        })
    }

    /// The published version, if the form that was sent had shown it.
    pub fn version_seen_in(&self, sent: &Fields) -> Option<i64> {
        sent.serial("settles")
            .filter(|seen| *seen == self.published.version())
    }

    /// It shows the published values, and makes the form say that they were seen.
    pub fn notice(&self) -> Markup {
        html! {
            div.notice.warn role="status" {
                p { "This was published after the set was written. What you save replaces it." }
                @for name in &self.fields {
                    @let value = self.published.values.get(name.as_str()).map(values::compact);
                    p { code { (name) } " " (text::inline(value.as_deref().unwrap_or("(empty)"))) }
                }
            }
            input type="hidden" name="settles" value=(self.published.version());
        }
    }
}
