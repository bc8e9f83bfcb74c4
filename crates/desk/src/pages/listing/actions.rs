//! Does one thing to each selected entry, in the draft, and says what could not be done.

use std::collections::HashSet;
use std::sync::Arc;

use fluentcms_core::entry::{Entry, Patch};
use fluentcms_core::item::EntryId;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{ChangeSet, EntryWrite, Error, Expected, Target, View};
use maud::{Markup, html};
use serde_json::{Value, json};

use super::copies::copy_of;
use super::counted;
use crate::failure::Failure;
use crate::fields::Fields;
use crate::pages::usages;
use crate::show::{faults, text, urls, widgets};
use crate::visit::Visit;

/// A ticked box is named by this and its entry's key.
pub const PICK: &str = "pick.";

pub enum Action {
    Unpublish,
    Duplicate,
    Restore,
    Set {
        name: String,
        value: Value,
        /// Of a fact.
        source: Option<String>,
    },
}

pub struct Batch {
    visit: Visit,
    /// As the draft stood before the first of them.
    view: View,
    live: Arc<Snapshot>,
    slug: String,
    action: Action,
    /// Those that are left as they are, each with the reason.
    refused: Vec<(EntryId, String)>,
}

impl Batch {
    pub async fn new(visit: Visit, view: View, action: Action) -> Result<Self, Failure> {
        Ok(Self {
            live: visit.engine.published().await?,
            slug: visit.query.raw("type").to_owned(),
            visit,
            view,
            action,
            refused: Vec::new(),
        })
    }

    /// Gives what to tell the person.
    pub async fn run(mut self, fields: &Fields) -> Result<Markup, Failure> {
        let mut ids = Vec::new();
        for (key, version) in fields.under(PICK) {
            let id = EntryId::new(&self.slug, key);
            match self.hindrance(&id, version) {
                Some(reason) => self.refused.push((id, reason.to_owned())),
                None => ids.push(id),
            }
        }
        if matches!(self.action, Action::Unpublish) {
            ids = self.spare_those_in_use(ids)?;
        }
        let name = format!("{} {}", self.verbs().0, counted(&self.slug, ids.len()));
        let mut done = 0;
        for id in ids {
            match self.write(&self.visit.target(fields, &name), &id).await {
                Ok(set) => {
                    done += 1;
                    if done == 1 {
                        self.work_in(set).await?;
                    }
                }
                Err(error) => {
                    let causes: Vec<_> = error.into_faults().iter().map(faults::plain).collect();
                    self.refused.push((id, causes.join(" ")));
                }
            }
        }
        Ok(self.receipt(done))
    }

    fn hindrance(&self, id: &EntryId, version_seen: &str) -> Option<&'static str> {
        let live_version = self.live.entry(id).map(|live| live.version());
        match (&self.action, self.view.site().entry(id)) {
            (Action::Restore, None) => None,
            (Action::Restore, Some(_)) => Some("It is back already."),
            (_, None) => Some("It has been moved or unpublished since the list was loaded."),
            (_, Some(entry)) if entry.version().to_string() != version_seen => {
                Some("It has changed since the list was loaded. Look at it, and select it again.")
            }
            (Action::Unpublish, _) if live_version.is_none() => {
                Some("It is not live under this key. Its own page can take it out of your draft.")
            }
            (Action::Unpublish, Some(entry)) if live_version != Some(entry.version()) => {
                Some("Your draft's changes to it would be lost. Unpublish it on its own page.")
            }
            (Action::Set { name, value, .. }, Some(entry))
                if entry.values.get(name).unwrap_or(&Value::Null) == value =>
            {
                Some("It has that value already.")
            }
            _ => None,
        }
    }

    /// One that is spared keeps in turn what it uses.
    fn spare_those_in_use(&mut self, mut ids: Vec<EntryId>) -> Result<Vec<EntryId>, Failure> {
        loop {
            let going: HashSet<EntryId> = ids.iter().cloned().collect();
            let mut unused = Vec::new();
            for id in ids {
                let mut users = usages::by_others(&self.view, &id)?;
                users.retain(|usage| usage.item.entry().is_none_or(|user| !going.contains(user)));
                if users.is_empty() {
                    unused.push(id);
                } else {
                    let advice = "Unpublish it on its page, which asks what becomes of that.";
                    let reason = format!("{}. {advice}", usages::counted(&users));
                    self.refused.push((id, reason));
                }
            }
            if unused.len() == going.len() {
                return Ok(unused);
            }
            ids = unused;
        }
    }

    async fn write(&self, target: &Target, id: &EntryId) -> Result<ChangeSet, Error> {
        let Visit { engine, actor, .. } = &self.visit;
        let slug = &self.slug;
        let entry = || self.view.entry(slug, &id.key);
        let write = match &self.action {
            Action::Restore => {
                let restored = engine.restore_entry(actor, target, slug, &id.key, None);
                return Ok(restored.await?.change_set);
            }
            Action::Unpublish => {
                let base = entry()?.version();
                return engine
                    .delete_entry(actor, target, slug, &id.key, base)
                    .await;
            }
            Action::Duplicate => self.copy(entry()?.as_ref()).await?,
            Action::Set {
                name,
                value,
                source,
            } => {
                let mut patch = Patch::default();
                if source.is_some() && !value.is_null() {
                    patch.facts.insert(name.clone(), json!({"source": source}));
                }
                patch.values.insert(name.clone(), value.clone());
                EntryWrite {
                    key: id.key.to_string(),
                    expected: Expected::Version(entry()?.version()),
                    patch,
                }
            }
        };
        let written = engine.write_entry(actor, target, slug, write).await?;
        Ok(written.change_set)
    }

    async fn copy(&self, entry: &Entry) -> Result<EntryWrite, Error> {
        let collection = self.view.collection(&self.slug)?;
        if collection.settings().singleton {
            let message = "This type has only one entry.";
            return Err(Fault::of(Code::ArgumentInvalid, message).into());
        }
        copy_of(&self.visit, entry, collection).await
    }

    /// The other writes join the first one's draft. The next page must show it, though another tab
    /// may have switched drafts.
    async fn work_in(&mut self, set: ChangeSet) -> Result<(), Failure> {
        let Visit { engine, person, .. } = &self.visit;
        engine.choose_draft(person, Some(&set.id)).await?;
        self.visit.draft = Some(set);
        Ok(())
    }

    /// For the draft's name, and for the receipt.
    fn verbs(&self) -> (&'static str, &'static str) {
        match self.action {
            Action::Unpublish => ("Unpublish", "unpublishes"),
            Action::Duplicate => ("Duplicate", "duplicates"),
            Action::Restore => ("Restore", "restores"),
            Action::Set { .. } => ("Change", "changes"),
        }
    }

    fn receipt(&self, done: usize) -> Markup {
        let deed = format!("{} {}", self.verbs().1, counted(&self.slug, done));
        let advice = "The live site changes once the draft is published.";
        html! {
            @if done > 0 { (widgets::done(&format!("Your draft now {deed}. {advice}"))) }
            @if !self.refused.is_empty() {
                div.notice.warn role="alert" {
                    p { "Nothing was done to " (counted(&self.slug, self.refused.len())) ":" }
                    ul {
                        @for (id, reason) in &self.refused {
                            li {
                                a href=(urls::entry(id)) { (text::clipped(&self.name_of(id), 80)) }
                                ": " (text::message(reason))
                            }
                        }
                    }
                }
            }
        }
    }

    fn name_of(&self, id: &EntryId) -> String {
        let site = self.view.site();
        match site.entry(id) {
            Some(entry) if !id.is_media() => site.title(entry),
            _ => id.key.to_string(),
        }
    }
}
