//! Rewrites what names a renamed field, each as an ordinary operation. What the writer may not see
//! or change is left, and the checks report it.

use std::sync::Arc;

use fluentcms_core::component::{self, Component, Components};
use fluentcms_core::item::{Doc, ItemId, Version};
use fluentcms_core::renames::Renames;
use fluentcms_core::schema::ContentType;
use fluentcms_core::settings::{self, SettingsWrite};

use super::draft::{Draft, Pending, Wanted};
use super::propose_component::TypeStart;
use super::rewrite::Planned;
use super::write_type::schema;
use crate::{Result, View};

impl Draft {
    /// Stages all that follows when the type `old` becomes `new`, but for that type itself, and
    /// gives the items. What is `planned` for entries is staged too, and counts theirs.
    pub(super) async fn carry_renames(
        &mut self,
        old: &Arc<ContentType>,
        new: &Arc<ContentType>,
        planned: &mut Planned,
    ) -> Result<Vec<ItemId>> {
        let renames = Renames::of(old, new);
        let mut carried = Vec::new();
        if !renames.is_empty() {
            let (view, _) = self.view_and_operations().await?;
            carried.extend(self.carry_into_types(&renames, &view, &new.slug).await?);
            carried.extend(self.carry_into_settings(&renames, &view).await?);
            carried.extend(self.carry_into_rules(&renames, &view).await?);
            let holders = self.carry_into_entries(&renames, &view, new, planned);
            carried.extend(holders.await?);
        }
        self.stage_plans(std::mem::take(&mut planned.plans)).await?;
        Ok(carried)
    }

    async fn carry_into_entries(
        &mut self,
        renames: &Renames,
        view: &View,
        revised: &Arc<ContentType>,
        planned: &mut Planned,
    ) -> Result<Vec<ItemId>> {
        let may_change_media = self.actor.scope().allows_changing_media().is_ok();
        let mut holders = renames.holders(&view.site);
        holders.retain(|holder| may_change_media || !holder.is_media());
        let items: Vec<ItemId> = holders.iter().cloned().map(ItemId::Entry).collect();
        let pending = self.pending_on_all(&items).await?;
        let mut carried = Vec::new();
        for (id, item) in holders.into_iter().zip(items) {
            let content_type = match view.site.content_type(&id.content_type) {
                Some(other) if other.slug != revised.slug => other,
                _ => revised,
            };
            let planner = self.planner(content_type, &id, pending.get(&item));
            let converted = planned.plans.remove(&id);
            let is_counted = converted.is_some();
            let Some(mut plan) = converted.or_else(|| planner.caught_up()) else {
                continue;
            };
            plan.doc = Arc::new(renames.in_entry(&plan.doc, content_type, self.settings.locales()));
            if !is_counted && let Some(entry) = view.site.entry(&id) {
                let rewritten = &mut planned.rewritten;
                rewritten.count(entry, content_type, &plan.doc);
                // A conversion has counted it as unchanged, if there was one.
                if id.content_type == revised.slug {
                    rewritten.unchanged = rewritten.unchanged.saturating_sub(1);
                }
            }
            planned.plans.insert(id, plan);
            carried.push(item);
            tokio::task::consume_budget().await;
        }
        Ok(carried)
    }

    /// The components that the writer may know of, with the references rewritten in those that it
    /// may change. Also gives the latter.
    pub(super) async fn components_following(
        &mut self,
        renames: &Renames,
    ) -> Result<(Components, Vec<Component>)> {
        let mut components = self.components().await?;
        let mut changed = Vec::new();
        for old in components.in_use() {
            let mut new = old.clone();
            renames.in_fields(&mut new.fields);
            if new != *old && self.actor.scope().allows_component(old, &self.site).is_ok() {
                changed.push(new);
            }
        }
        for component in &changed {
            components.put(component.clone());
        }
        Ok((components, changed))
    }

    async fn carry_into_types(
        &mut self,
        renames: &Renames,
        view: &View,
        revised: &str,
    ) -> Result<Vec<ItemId>> {
        let pending = self.pending_on_structure().await?;
        let (components, changed) = self.components_following(renames).await?;
        let mut carried = Vec::new();
        for component in changed {
            let item = component::item(&component.name);
            let pending = pending.get(&item);
            let base = self.standing_base(&item, pending);
            let doc = Doc::Entry(Arc::new(component.to_doc()));
            self.restage(item.clone(), pending, Wanted::new(base, Some(doc)));
            carried.push(item);
        }
        for collection in view.collections() {
            let slug = &collection.content_type.slug;
            let may_revise = self.actor.scope().allows_revising(slug).is_ok();
            let refers = renames.are_referred_to_in(&collection.content_type.fields);
            if **slug == *revised || !refers || !may_revise {
                continue;
            }
            let item = ItemId::Schema(slug.clone());
            let pending = pending.get(&item);
            let start = TypeStart::as_it_stands(pending, self.published(&item));
            let Some(standing) = schema(&start.standing) else {
                continue;
            };
            let mut definition = standing.definition();
            renames.in_fields(&mut definition["fields"]);
            if let Ok(new) = self.redefined(standing, definition, &start, &components, true) {
                let doc = Doc::Schema(Arc::new(new));
                self.restage(item.clone(), pending, Wanted::new(start.base, Some(doc)));
                carried.push(item);
            }
        }
        Ok(carried)
    }

    /// What the set's operation on the item builds on, or else what is published.
    fn standing_base(&self, item: &ItemId, pending: Option<&Pending>) -> Option<Version> {
        match pending {
            Some(pending) => pending.operation.base.clone(),
            None => self.published(item),
        }
    }

    async fn carry_into_settings(
        &mut self,
        renames: &Renames,
        view: &View,
    ) -> Result<Option<ItemId>> {
        let Some(patch) = renames.in_settings(&view.site) else {
            return Ok(None);
        };
        let item = settings::item();
        let published = self.published(&item);
        let pending = self.pending_on(&item).await?;
        let operation = pending.as_ref().map(|pending| &pending.operation);
        let write = SettingsWrite::new(published.as_ref(), operation);
        let (_, contested) = write.standing();
        let is_allowed = self.actor.scope().allows_settings_patch(&patch).is_ok();
        let (true, true, Ok(doc)) = (is_allowed, contested.is_empty(), write.apply(&patch)) else {
            return Ok(None);
        };
        let wanted = Wanted::new(published, Some(Doc::Entry(Arc::new(doc))));
        self.restage(item.clone(), pending.as_ref(), wanted);
        Ok(Some(item))
    }

    pub(super) async fn carry_into_rules(
        &mut self,
        renames: &Renames,
        view: &View,
    ) -> Result<Vec<ItemId>> {
        let mut carried = Vec::new();
        // Whole, since a masked rule lacks its examples.
        for (rule, _) in view.whole.rules() {
            if super::propose_rule::may_propose(&self.actor, rule, view).is_err() {
                continue;
            }
            let Some(definition) = rule.following(renames, &view.whole) else {
                continue;
            };
            let check_types = &self.writer.engine.settings().check_types;
            let new = rule.redefined(definition, check_types);
            let item = ItemId::Rule(rule.key.clone());
            let pending = self.pending_on(&item).await?;
            let base = self.standing_base(&item, pending.as_ref());
            let wanted = Wanted::new(base, Some(Doc::Rule(Arc::new(new))));
            self.restage(item.clone(), pending.as_ref(), wanted);
            carried.push(item);
        }
        Ok(carried)
    }
}
