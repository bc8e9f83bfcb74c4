//! Learning the rules before breaking them.

use std::sync::Arc;

use fluentcms_core::Fault;
use fluentcms_core::check_types::Rulings;
use fluentcms_core::entry::{Entry, EntryDoc, Patch, Stamp, Writing};
use fluentcms_core::finding::Finding;
use fluentcms_core::item::{Doc, EntryId, ItemId, Published, normal_key};
use fluentcms_core::locale::{Locale, path_in};
use fluentcms_core::rules::{Outcome, Rule};
use fluentcms_core::schema::ContentType;
use fluentcms_core::settings::TypeSettings;
use fluentcms_core::snapshot::Snapshot;

use crate::examine::on_bench;
use crate::{Actor, ChangeSet, Engine, Result, View, compute, now};

impl View {
    /// The rules in force, each with its version; with `slug`, those that concern that type.
    pub fn rules(&self, slug: Option<&str>) -> Result<Vec<(&Rule, i64)>> {
        let mut rules: Vec<_> = self.site.rules().collect();
        if let Some(slug) = slug {
            let content_type = &self.collection(slug)?.content_type;
            rules.retain(|(rule, _)| rule.concerns(content_type));
        }
        Ok(rules)
    }

    /// Retired ones too.
    pub fn all_rules(&self) -> impl Iterator<Item = (&Rule, i64)> {
        self.site.all_rules()
    }

    /// What is wrong, in `site`, with those of an entry's links that the caller's scope allows.
    fn link_faults(&self, entry: &Entry, site: &Snapshot) -> Vec<Fault> {
        let mut faults = Vec::new();
        for (link, fault) in entry.broken_links(site) {
            let slug = &link.target.content_type;
            if self
                .scope
                .allows_link(&self.whole, slug, link.field.as_deref())
                .is_ok()
            {
                faults.push(fault);
            }
        }
        faults
    }
}

impl Engine {
    /// What the checks would find in these values, laid over the entry at `key` if there is one. It
    /// stores nothing.
    pub async fn check_draft(
        &self,
        actor: &Actor,
        change_set_id: Option<&str>,
        slug: &str,
        key: Option<&str>,
        patch: Patch,
    ) -> Result<Vec<Finding>> {
        let view = self.site_view(actor, change_set_id).await?;
        let published = self.in_locale(None).site_view(actor, None).await?.site;
        let content_type = view.collection(slug)?.content_type.clone();
        for name in patch.values.keys().chain(patch.facts.keys()) {
            view.allows_field(slug, name)?;
        }
        let mut sources = Vec::new();
        if let Some(id) = change_set_id {
            let mut db = self.0.store.read().await?;
            let set = ChangeSet::load(&mut db, id).await?;
            sources = set.shown_to(actor).sources;
        }
        let draft = Draft {
            id: EntryId::new(slug, &normal_key(key.unwrap_or("(draft)"))),
            is_keyed: key.is_some(),
            content_type,
            settings: view.site.settings().of_type(slug).clone(),
            writing: self.writing(actor, view.site.locales())?,
            patch,
            sources,
        };
        let actor = actor.clone();
        compute(move || draft.check(&actor, &view, &published)).await?
    }
}

/// Values that are checked and never stored.
struct Draft {
    id: EntryId,
    /// Otherwise its key is made up, and it is laid over no entry.
    is_keyed: bool,
    content_type: Arc<ContentType>,
    settings: Arc<TypeSettings>,
    writing: Writing,
    patch: Patch,
    sources: Vec<String>,
}

impl Draft {
    fn check(&self, actor: &Actor, view: &View, published: &Snapshot) -> Result<Vec<Finding>> {
        let start = self.start(view);
        let stamp = Stamp {
            sources: self.sources.clone(),
            at: now(),
            now: now(),
        };
        let (doc, mut faults) =
            self.writing
                .try_patch(&self.patch, &self.content_type, start, &stamp);
        let tag = self.writing.target().map(Locale::code);
        for path in faults.iter_mut().filter_map(|fault| fault.path.as_mut()) {
            *path = path_in(path, tag);
        }
        let entry = self.entry(doc);
        let earlier = self.entry(start.cloned().unwrap_or_default());
        actor
            .scope()
            .allows_new_links(&view.whole, &entry, &earlier)?;

        let item = ItemId::Entry(self.id.clone());
        let update = (item.clone(), Some(entry.published.clone()));
        let site = view.site.with(view.site.revision, vec![update]);
        faults.extend(view.link_faults(&entry, &site));
        let mut outcome = Outcome::default();
        for fault in faults {
            outcome.findings.push(Finding::blocking(&item, fault));
        }
        on_bench(published, &actor.as_initiator(), &Rulings::new(), |bench| {
            bench.check_entry(&entry, &site, &mut outcome)
        });
        Ok(outcome.findings)
    }

    /// The stored values that it is laid over.
    fn start<'a>(&self, view: &'a View) -> Option<&'a EntryDoc> {
        if !self.is_keyed {
            return None;
        }
        let existing = view.site.entry(&self.id)?;
        existing.published.version.entry().map(Arc::as_ref)
    }

    fn entry(&self, doc: EntryDoc) -> Entry {
        let published = Published::draft(Doc::Entry(Arc::new(doc)));
        Entry::new(self.id.key.clone(), self.content_type.clone(), published).under(&self.settings)
    }
}
