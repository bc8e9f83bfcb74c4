//! What the rules say of entries as they are written, so that an agent learns it before it
//! submits. They run once the site's lock is free, and cannot fail the write.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use fluentcms_core::check_types::Rulings;
use fluentcms_core::entry::Entry;
use fluentcms_core::finding::{Finding, Severity};
use fluentcms_core::item::{Doc, EntryId, ItemId, Published};
use fluentcms_core::rules::{NOT_JUDGED, Outcome};
use fluentcms_core::schema::ContentType;
use fluentcms_core::settings::SiteSettings;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use fluentcms_store::LoadedOperation;
use parking_lot::Mutex;
use tokio::time::timeout;

use super::draft::{Draft, Weight};
use crate::examine::on_bench;
use crate::{Actor, Engine, Error, Initiator, Result, compute};

/// For all the warnings of one call, with their wait for a turn.
const BUDGET: Duration = Duration::from_secs(5);

/// Entries to be held to the rules, with what that needs of their draft.
pub(super) struct Warnings {
    engine: Engine,
    actor: Actor,
    site: Arc<Snapshot>,
    settings: Arc<SiteSettings>,
    by: Initiator,
    /// Absent if it held nothing before this write.
    set_id: Option<String>,
    docs: Vec<(Arc<ContentType>, EntryId, Doc)>,
    /// So far, since the work may be cut short.
    found: Mutex<Vec<Finding>>,
}

impl Draft {
    pub(super) fn warnings(&self) -> Warnings {
        Warnings {
            engine: self.writer.engine.clone(),
            actor: self.actor.clone(),
            site: self.site.clone(),
            settings: self.settings.clone(),
            by: self.set.initiator_in_full(),
            set_id: (self.set.operation_count > 0).then(|| self.set.id.clone()),
            docs: Vec::new(),
            found: Mutex::default(),
        }
    }
}

impl Warnings {
    pub fn add(&mut self, content_type: &Arc<ContentType>, docs: Vec<(EntryId, Doc)>) {
        let is_checked = self
            .site
            .rules()
            .any(|(rule, _)| rule.check().is_some() && rule.covers(&content_type.slug));
        if !is_checked {
            return;
        }
        let content_type = self.actor.scope().visible_type(content_type);
        for (id, doc) in docs {
            self.docs.push((content_type.clone(), id, doc));
        }
    }

    /// Call it once the draft is gone.
    pub async fn find(self) -> Vec<Finding> {
        if self.docs.is_empty() {
            return Vec::new();
        }
        let warnings = Arc::new(self);
        let outcome = timeout(BUDGET, warnings.clone().run_rules()).await;
        let mut found = std::mem::take(&mut *warnings.found.lock());
        match outcome {
            Ok(Ok(())) => return found,
            Ok(Err(Error::Refused(_))) | Err(_) => {}
            Ok(Err(error)) => tracing::error!("a write has no warnings, since {error}"),
        }
        let message = "There was not time to run every rule on this, so warnings may be missing. \
                       The set's checks will run them all.";
        let notice = Finding {
            severity: Severity::Warn,
            ..Finding::about_set(Fault::of(Code::ErrorsOmitted, message))
        };
        // A reply shows only the first of many.
        found.insert(0, notice);
        found
    }

    /// It reads only the entries that these link to, never the whole set, so that filling a set
    /// stays linear.
    async fn run_rules(self: Arc<Self>) -> Result<()> {
        let engine = &self.engine;
        let published = engine.visible_site(&self.actor, self.site.clone()).await?;
        let (entries, linked) = if self.is_light() {
            self.entries_and_links()
        } else {
            let warnings = self.clone();
            compute(move || warnings.entries_and_links()).await?
        };
        let mut operations = Vec::new();
        if let Some(set_id) = &self.set_id
            && !linked.is_empty()
        {
            let items: Vec<String> = linked.iter().map(ItemId::to_string).collect();
            let mut db = engine.0.store.read().await?;
            operations = db.operations_on(set_id, &items).await?;
        }
        compute(move || {
            let site = self.with_linked(&published, &linked, operations)?;
            on_bench(&published, &self.by, &Rulings::new(), |bench| {
                for entry in &entries {
                    let mut outcome = Outcome::default();
                    bench.check_entry(entry, &site, &mut outcome);
                    let findings = outcome.findings.into_iter();
                    let judged = findings.filter(|finding| finding.code != NOT_JUDGED);
                    self.found.lock().extend(judged);
                }
            });
            Ok(())
        })
        .await?
    }

    fn is_light(&self) -> bool {
        let mut weight = Weight::default();
        for (_, _, doc) in &self.docs {
            if let Doc::Entry(doc) = doc {
                weight.add_doc(doc);
            }
        }
        weight.is_light()
    }

    /// With the entries that they link to, and those of their types that are not published.
    fn entries_and_links(&self) -> (Vec<Entry>, BTreeSet<ItemId>) {
        let mut entries = Vec::new();
        let mut linked = BTreeSet::new();
        for (content_type, id, doc) in &self.docs {
            let version = Published::draft(doc.clone());
            let entry = Entry::new(id.key.clone(), content_type.clone(), version);
            let entry = entry.under(self.settings.of_type(&content_type.slug));
            for link in &entry.links {
                let slug = &link.target.content_type;
                if self.site.collection(slug).is_none() {
                    linked.insert(ItemId::Schema(slug.clone()));
                }
                linked.insert(ItemId::Entry(link.target.clone()));
            }
            entries.push(entry);
        }
        (entries, linked)
    }

    /// The site with the linked items as the set has them, or would after a dry run.
    fn with_linked(
        &self,
        published: &Snapshot,
        linked: &BTreeSet<ItemId>,
        operations: Vec<LoadedOperation>,
    ) -> Result<Snapshot> {
        let mut versions = BTreeMap::new();
        for loaded in operations {
            let operation = self.engine.operation(loaded)?;
            versions.insert(operation.item, operation.proposed);
        }
        for (_, id, doc) in &self.docs {
            let item = ItemId::Entry(id.clone());
            if linked.contains(&item) {
                versions.insert(item, Some(Published::draft(doc.clone()).version));
            }
        }
        let scope = self.actor.scope();
        let mut updates = Vec::new();
        for (item, version) in versions {
            let masked = version.and_then(|version| scope.mask_version(&item, &version, &[]));
            updates.push((item, masked.map(|version| Published::draft(version.doc))));
        }
        Ok(published.with(published.revision, updates))
    }
}
