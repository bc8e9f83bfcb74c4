//! Learning the rules before breaking them.

use std::sync::Arc;

use fluentcms_core::check_types::Rulings;
use fluentcms_core::entry::{Entry, Patch, Stamp};
use fluentcms_core::finding::Finding;
use fluentcms_core::item::{Doc, EntryId, ItemId, Published, normal_key};
use fluentcms_core::rules::{Outcome, Rule};

use crate::examine::on_bench;
use crate::{Actor, ChangeSet, Engine, Result, View, compute, now};

impl View {
    /// The rules in force, each with its version; with `slug`, those that concern that type.
    pub fn rules(&self, slug: Option<&str>) -> Result<Vec<(&Rule, i64)>> {
        let content_type = slug
            .map(|slug| self.collection(slug))
            .transpose()?
            .map(|collection| &collection.content_type);
        Ok(self
            .site
            .rules()
            .filter(|(rule, _)| content_type.is_none_or(|each| rule.concerns(each)))
            .collect())
    }

    /// Retired ones too.
    pub fn all_rules(&self) -> impl Iterator<Item = (&Rule, i64)> {
        self.site.all_rules()
    }
}

impl Engine {
    /// What the checks would find in these values, laid over the entry at `key` if there is one. It stores nothing.
    pub async fn check_draft(
        &self,
        actor: &Actor,
        change_set_id: Option<&str>,
        slug: &str,
        key: Option<&str>,
        patch: Patch,
    ) -> Result<Vec<Finding>> {
        let (view, published) = (
            self.site_view(actor, change_set_id).await?,
            self.site_view(actor, None).await?.site,
        );
        let content_type = view.collection(slug)?.content_type.clone();
        patch
            .values
            .keys()
            .chain(patch.facts.keys())
            .try_for_each(|name| view.allows_field(slug, name))?;
        let sources = match change_set_id {
            Some(id) => {
                ChangeSet::load(&mut self.0.store.read().await?, id)
                    .await?
                    .shown_to(actor)
                    .sources
            }
            None => Vec::new(),
        };
        let (id, is_keyed, actor) = (
            EntryId::new(slug, &normal_key(key.unwrap_or("(draft)"))),
            key.is_some(),
            actor.clone(),
        );
        compute(move || {
            let existing = view.site.entry(&id).filter(|_| is_keyed);
            let start = existing
                .and_then(|entry| entry.published.version.entry())
                .map(|doc| &**doc);
            let (doc, faults) = patch.attempt(
                &content_type,
                start,
                None,
                &Stamp {
                    sources,
                    at: now(),
                    now: now(),
                },
            );
            let faults = doc.validate(&content_type, faults);
            let read = |doc| {
                Entry::new(
                    id.key.clone(),
                    content_type.clone(),
                    Published::draft(Doc::Entry(Arc::new(doc))),
                )
            };
            let (entry, item) = (read(doc), ItemId::Entry(id.clone()));
            actor.scope().allows_new_links(
                &view.whole,
                &entry,
                &read(start.cloned().unwrap_or_default()),
            )?;
            let site = view.site.with(
                view.site.revision,
                vec![(item.clone(), Some(entry.published.clone()))],
            );
            let in_scope = entry.links.iter().filter(|link| {
                view.scope
                    .allows_link(
                        &view.whole,
                        &link.target.content_type,
                        link.field.as_deref(),
                    )
                    .is_ok()
            });
            let faults = faults
                .into_iter()
                .chain(in_scope.filter_map(|link| link.fault(&site)));
            let mut outcome = Outcome {
                findings: faults
                    .map(|fault| Finding::blocking(&item, fault))
                    .collect(),
                ..Outcome::default()
            };
            on_bench(&published, &actor.reference(), &Rulings::new(), |bench| {
                bench.check_entry(&entry, &site, &mut outcome)
            });
            Ok(outcome.findings)
        })
        .await?
    }
}
