//! What every write to a set shares: finding the set, and staging operations in it. Nothing is
//! written until `commit`.

mod attempts;
mod bounds;
mod commit;
mod planning;
mod stage;
mod standing;
mod target;
mod weight;

use std::collections::HashMap;
use std::sync::Arc;

use fluentcms_core::entry::{Stamp, Writing};
use fluentcms_core::fault::{clip, suggest};
use fluentcms_core::hidden::Class;
use fluentcms_core::item::{EntryId, ItemId, Version, normal_key};
use fluentcms_core::proposal::Operation;
use fluentcms_core::schema::ContentType;
use fluentcms_core::scope::{Area, Power};
use fluentcms_core::settings::{self, SiteSettings};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use fluentcms_store::LoadedOperation;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

pub(crate) use self::attempts::{Attempts, Next};
pub(crate) use self::commit::Removal;
pub(crate) use self::planning::{Intent, Planning, Subject};
use self::stage::Staged;
pub(crate) use self::stage::Wanted;
use self::target::{check_editable, target_set};
pub(crate) use self::weight::Weight;
use super::rewrite::Planned;
use super::write_entry::number;
use crate::stored::StoredNote;
use crate::writer::Writer;
use crate::{Actor, ActorRef, ChangeSet, Engine, Result};

/// The set that a write goes to.
#[derive(Clone, Debug)]
pub enum Target {
    Set {
        id: String,
        sources: Vec<String>,
    },
    /// The caller's open set of this name, which the first write opens.
    Session {
        id: String,
        rationale: Option<String>,
        sources: Vec<String>,
    },
    New {
        rationale: String,
        sources: Vec<String>,
    },
}

impl Target {
    pub fn set(id: &str) -> Self {
        Self::Set {
            id: id.to_owned(),
            sources: Vec::new(),
        }
    }

    fn sources(&self) -> &[String] {
        match self {
            Self::Set { sources, .. }
            | Self::Session { sources, .. }
            | Self::New { sources, .. } => sources,
        }
    }
}

/// An operation that the set holds already.
#[derive(Clone)]
pub(crate) struct Pending {
    pub operation: Operation,
    pub note: Option<StoredNote>,
    position: i64,
}

impl Pending {
    pub fn deletes(&self, version: Option<i64>) -> bool {
        self.operation.proposed.is_none() && number(&self.operation.base) == version
    }
}

/// For an item that is replaced whole: the version that its operation builds on when the caller
/// names this one, or none. `None` if that is not a version to build on.
pub(crate) fn named_base(
    published: &Option<Version>,
    pending: Option<&Pending>,
    named: Option<i64>,
) -> Option<Option<Version>> {
    if named == number(published) {
        return Some(published.clone());
    }
    let operation = &pending?.operation;
    let is_own = named == number(&operation.base) || named == number(&operation.proposed);
    is_own.then(|| operation.base.clone())
}

pub(crate) struct Draft {
    pub writer: Writer,
    pub actor: Actor,
    /// Whom the versions and the audit log name: the actor, unless the server writes on its behalf.
    pub by: ActorRef,
    pub set: ChangeSet,
    pub site: Arc<Snapshot>,
    /// As the set leaves them, before what is staged.
    pub settings: Arc<SiteSettings>,
    pub writing: Writing,
    pub is_new: bool,
    /// A media file that a staged version names.
    pub file: Option<fluentcms_store::MediaFileRow>,
    has_new_sources: bool,
    has_new_declaration: bool,
    /// The operations that were read with the settings', each until it is asked for.
    fetched: HashMap<ItemId, Option<Pending>>,
    staged: Vec<Staged>,
    removed: Vec<String>,
    /// The writer's own, less what the people who asked for the set may not write.
    area: Area,
    /// Why something that is staged lies outside the writer's area or locales.
    denial: Option<Fault>,
}

impl Engine {
    pub(crate) fn draft<'a>(
        &'a self,
        actor: &'a Actor,
        target: &'a Target,
    ) -> BoxFuture<'a, Result<Draft>> {
        self.open_draft(actor, target, Vec::new()).boxed()
    }

    /// The same for a write to one entry, whose operation is read together with its type's.
    pub(crate) async fn draft_of_entry(
        &self,
        actor: &Actor,
        target: &Target,
        slug: &str,
        key: &str,
    ) -> Result<Draft> {
        let id = EntryId::new(slug, &normal_key(key));
        let items = vec![ItemId::Schema(slug.into()), ItemId::Entry(id)];
        self.open_draft(actor, target, items).boxed().await
    }

    async fn open_draft(
        &self,
        actor: &Actor,
        target: &Target,
        needed: Vec<ItemId>,
    ) -> Result<Draft> {
        let (mut writer, actor) = self.writer_for(actor).await?;
        actor.scope().allows(Power::Write)?;
        let mut set = target_set(&mut writer, &actor, target).await?;
        if !writer.may_help(&actor, &set).await? {
            check_editable(&set, &actor)?;
        }
        let has_new_sources = set.add_sources(target.sources())?;
        // An edit would cost it its approvals and its schedule, and a source speaks for all of it.
        if let Actor::Person(person) = &actor
            && set.initiator.id != person.id
            && (has_new_sources || !set.approvals().is_empty())
        {
            writer.require_some_of(person, &set, "edit").await?;
        }
        let mut has_new_declaration = false;
        if let Some(declaration) = &self.1.declaration
            && set.initiator.id == actor.id()
        {
            has_new_declaration = set.standing.declaration.follow(declaration);
        }
        let draft = Draft::needing(writer, actor, set, needed).await?;
        Ok(Draft {
            has_new_sources,
            has_new_declaration,
            ..draft
        })
    }

    pub async fn open_change_set(
        &self,
        actor: &Actor,
        rationale: String,
        sources: Vec<String>,
    ) -> Result<ChangeSet> {
        let target = Target::New { rationale, sources };
        let draft = self.draft(actor, &target).await?;
        Ok(draft.commit().await?.set)
    }

    pub async fn remove_operation(
        &self,
        actor: &Actor,
        change_set_id: &str,
        item: &ItemId,
    ) -> Result<ChangeSet> {
        let mut draft = self.draft(actor, &Target::set(change_set_id)).await?;
        // An agent that helps with a person's draft writes to it, and its owner takes things out.
        draft.set.open_to(&draft.actor)?;
        if let Some(pending) = draft.pending_on(item).await? {
            draft.take_out_operation(item, &pending).await?;
        } else {
            draft.refuse_unless_removed(item).await?;
        }
        Ok(draft.commit().await?.set)
    }
}

impl Draft {
    /// It checks nobody's right to the set.
    pub async fn new(writer: Writer, actor: Actor, set: ChangeSet) -> Result<Self> {
        Self::needing(writer, actor, set, Vec::new()).await
    }

    async fn needing(
        mut writer: Writer,
        actor: Actor,
        set: ChangeSet,
        mut needed: Vec<ItemId>,
    ) -> Result<Self> {
        let site = writer.engine.catch_up(&mut writer.tx).await?;
        let mut area = actor.area().clone();
        if actor.agent().is_some() {
            area = area.shared_with(&set.asked_area(&mut writer.tx).await?);
        }
        let mut draft = Self {
            area,
            settings: site.shared_settings(),
            writing: Writing::default(),
            denial: None,
            writer,
            by: actor.reference(),
            actor,
            is_new: set.number == 0,
            set,
            site,
            file: None,
            has_new_sources: false,
            has_new_declaration: false,
            fetched: HashMap::new(),
            staged: Vec::new(),
            removed: Vec::new(),
        };
        needed.push(settings::item());
        let mut found = draft.pending_on_all(&needed).await?;
        for item in needed {
            let pending = found.remove(&item);
            draft.fetched.entry(item).or_insert(pending);
        }
        draft.take_own_settings().await?;
        draft.writing = draft
            .writer
            .engine
            .writing(&draft.actor, draft.settings.locales())?;
        Ok(draft)
    }

    /// The set's operations on these items.
    pub async fn pending_on_all(&mut self, items: &[ItemId]) -> Result<HashMap<ItemId, Pending>> {
        if self.set.operation_count == 0 {
            return Ok(HashMap::new());
        }
        let items: Vec<String> = items.iter().map(ItemId::to_string).collect();
        let rows = self.writer.tx.operations_on(&self.set.id, &items).await?;
        self.by_item(rows)
    }

    /// The set's operations on the entries of one type.
    pub async fn pending_on_entries(&mut self, slug: &str) -> Result<HashMap<ItemId, Pending>> {
        let mut rows = self.writer.tx.operations(&self.set.id).await?;
        let prefix = format!("entries/{slug}/");
        rows.retain(|loaded| loaded.row.item.starts_with(&prefix));
        self.by_item(rows)
    }

    /// The set's operations on types, components and the settings.
    pub async fn pending_on_structure(&mut self) -> Result<HashMap<ItemId, Pending>> {
        if self.set.operation_count == 0 {
            return Ok(HashMap::new());
        }
        let rows = self.writer.tx.schema_operations(&self.set.id).await?;
        self.by_item(rows)
    }

    fn by_item(&self, rows: Vec<LoadedOperation>) -> Result<HashMap<ItemId, Pending>> {
        let mut by_item = HashMap::with_capacity(rows.len());
        for loaded in rows {
            let position = loaded.row.position;
            let note = StoredNote::of(&loaded.row)?;
            let operation = self.writer.engine.operation(loaded)?;
            let item = operation.item.clone();
            by_item.insert(
                item,
                Pending {
                    operation,
                    note,
                    position,
                },
            );
        }
        Ok(by_item)
    }

    pub async fn pending_on(&mut self, item: &ItemId) -> Result<Option<Pending>> {
        if let Some(pending) = self.fetched.remove(item) {
            return Ok(pending);
        }
        let mut pending = self.pending_on_all(std::slice::from_ref(item)).await?;
        Ok(pending.remove(item))
    }

    pub async fn subject(&mut self, content_type: &ContentType, key: &str) -> Result<Subject> {
        let id = EntryId::new(&content_type.slug, &normal_key(key));
        let pending = self.pending_on(&ItemId::Entry(id.clone())).await?;
        Ok(Subject { id, pending })
    }

    /// Whether the set once had an operation on the item, which makes a second removal a repeat.
    pub async fn has_removed(&mut self, item: &ItemId) -> Result<bool> {
        self.writer.has_removed(&self.set, item).await
    }

    pub async fn refuse_unless_removed(&mut self, item: &ItemId) -> Result<()> {
        if self.has_removed(item).await? {
            return Ok(());
        }
        let item = clip(&item.to_string(), 300);
        let message = format!("The set has no operation on `{item}`.");
        Err(Fault::of(Code::OperationNotFound, message)
            .at("item")
            .into())
    }

    /// With what only followed from it.
    pub async fn take_out_operation(&mut self, item: &ItemId, pending: &Pending) -> Result<()> {
        self.stage(item.clone(), Some(pending), None, None);
        if let ItemId::Schema(slug) = item
            && pending.operation.proposed.is_none()
        {
            self.spare_entries(slug).await?;
            self.spare_settings(slug).await?;
        }
        let Operation { base, proposed, .. } = &pending.operation;
        if let Some(proposed) = proposed.as_ref().and_then(Version::schema)
            && let Some(base) = base.as_ref().and_then(Version::schema)
        {
            self.carry_renames(proposed, base, &mut Planned::default())
                .await?;
        }
        if let Some(id) = item.entry()
            && id.class() == Class::Component
        {
            self.return_to_published_component(&id.key).await?;
        }
        Ok(())
    }

    /// The type as this set would leave it.
    pub async fn content_type(&mut self, slug: &str) -> Result<Arc<ContentType>> {
        self.actor.scope().allows_type(slug)?;
        if slug == fluentcms_core::media::MEDIA {
            let message =
                "Media is not written as an entry. Upload the file, or update it as media.";
            return Err(Fault::of(Code::ArgumentInvalid, message).at("type").into());
        }
        if Class::of(slug).is_structure() {
            let message = "The settings and components are not written as entries.";
            return Err(Fault::of(Code::ContentTypeNotFound, message)
                .at("type")
                .into());
        }
        let found = match self.pending_on(&ItemId::Schema(slug.into())).await? {
            Some(pending) => {
                let proposed = pending.operation.proposed.as_ref();
                proposed.and_then(Version::schema).cloned()
            }
            None => self.site.content_type(slug).cloned(),
        };
        if let Some(content_type) = found {
            return Ok(content_type);
        }
        let engine = &self.writer.engine;
        let mut types = engine
            .current_types(&mut self.writer.tx, &self.site, None)
            .await?;
        types.retain(|slug, _| self.actor.scope().sees_type(slug));
        let advice = match types.get(slug).map(|current| &current.proposed_in) {
            Some(Some(set)) => format!(
                "It is only proposed, in change set {set}. Write to that set, or wait for it."
            ),
            Some(None) => "This set deletes it.".to_owned(),
            None => suggest(slug, types.keys().map(|slug| &**slug)),
        };
        let message = format!(
            "This set has no content type `{}`. {advice}",
            clip(slug, 80)
        );
        Err(Fault::of(Code::ContentTypeNotFound, message)
            .at("type")
            .into())
    }

    pub fn stamp(&self) -> Stamp {
        Stamp {
            sources: self.set.sources.clone(),
            at: self.set.created_at,
            now: self.writer.now,
        }
    }
}
