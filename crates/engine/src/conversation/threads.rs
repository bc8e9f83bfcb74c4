//! A set's comments, and who may read which.

use std::collections::HashMap;

use fluentcms_core::finding::Finding;
use fluentcms_core::item::ItemId;
use fluentcms_core::proposal::Proposal;
use fluentcms_core::scope::Scope;
use fluentcms_core::{Code, Fault};
use fluentcms_store::{CommentRow, Db};
use jiff::Timestamp;
use serde::Serialize;

use crate::{Actor, ActorKind, ActorRef, ChangeSet, Engine, Result, time_of};

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comment {
    pub id: String,
    pub by: ActorRef,
    pub text: String,
    /// This, `path` and `resolved` are its thread's.
    pub item: Option<ItemId>,
    pub path: Option<String>,
    /// The thread's first comment, unless this is it.
    pub reply_to: Option<String>,
    pub resolved: bool,
    pub at: Timestamp,
    pub round: u32,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Thread {
    pub first: Comment,
    /// Oldest first.
    pub replies: Vec<Comment>,
    /// By whom, and when.
    pub resolution: Option<(ActorRef, Timestamp)>,
    field_id: Option<String>,
}

impl Comment {
    pub(super) fn from_row(row: &CommentRow, resolved: bool) -> Result<Self> {
        Ok(Self {
            id: row.id.clone(),
            by: ActorRef::decode(&row.author)?,
            text: row.text.clone(),
            item: row.item.as_deref().map(str::parse).transpose()?,
            path: row.path.clone(),
            reply_to: (row.thread_id != row.id).then(|| row.thread_id.clone()),
            resolved,
            at: time_of(row.created_at),
            round: row.round as u32,
        })
    }

    /// Whether a person wrote it to the set's initiator.
    pub fn is_by_reviewer_of(&self, set: &ChangeSet) -> bool {
        self.by.kind == ActorKind::Person && self.by.id != set.initiator.id
    }
}

impl Thread {
    pub(super) fn from_row(row: &CommentRow) -> Result<Self> {
        let resolver = row.resolved_by.as_deref().map(ActorRef::decode);
        let resolution = resolver.transpose()?.zip(row.resolved_at.map(time_of));
        Ok(Self {
            first: Comment::from_row(row, resolution.is_some())?,
            replies: Vec::new(),
            resolution,
            field_id: row.field_id.clone(),
        })
    }

    pub fn comments(&self) -> impl DoubleEndedIterator<Item = &Comment> {
        std::iter::once(&self.first).chain(&self.replies)
    }

    /// Whether it is open, and somebody else has had the last word.
    pub fn awaits_answer_from(&self, actor_id: &str) -> bool {
        let last = self.replies.last().unwrap_or(&self.first);
        self.resolution.is_none() && last.by.id != actor_id
    }

    /// What a reviewer said last, as a finding of a set that is sent back. What was asked in an
    /// earlier round, and answered, is not asked again.
    fn request(&self, set: &ChangeSet) -> Option<Finding> {
        if self.resolution.is_some() {
            return None;
        }
        let mut comments = self.comments();
        let last = comments.rfind(|comment| comment.is_by_reviewer_of(set))?;
        let is_answered = self
            .replies
            .last()
            .is_some_and(|reply| reply.by.id == set.initiator.id);
        if is_answered && last.round < set.round {
            return None;
        }
        let mut message = format!("{} comments: {}", last.by.name, last.text);
        if last.reply_to.is_some() {
            let first = &self.first;
            message += &format!("\n(In reply to {}: {})", first.by.name, first.text);
        }
        Some(Finding {
            item: self.first.item.as_ref().map(ItemId::to_string),
            path: self.first.path.clone(),
            ..Finding::about_set(Fault::of(Code::ChangesRequested, message))
        })
    }
}

/// All of them, oldest first.
pub(crate) async fn threads_of(db: &mut Db, change_set_id: &str) -> Result<Vec<Thread>> {
    let rows = db.comments(change_set_id).await?;
    let mut threads = Vec::new();
    let mut places = HashMap::new();
    for row in rows.iter().filter(|row| row.thread_id == row.id) {
        places.insert(&row.id, threads.len());
        threads.push(Thread::from_row(row)?);
    }
    for row in rows.iter().filter(|row| row.thread_id != row.id) {
        if let Some(place) = places.get(&row.thread_id) {
            let thread = &mut threads[*place];
            let reply = Comment::from_row(row, thread.first.resolved)?;
            thread.replies.push(reply);
        }
    }
    Ok(threads)
}

impl Engine {
    /// Oldest first. A key from which content is hidden gets none of another's set, and none about
    /// what is hidden.
    pub async fn threads(&self, actor: &Actor, id: &str) -> Result<Vec<Thread>> {
        let mut db = self.0.store.read().await?;
        let set = ChangeSet::load(&mut db, id).await?;
        self.visible_threads(&mut db, actor, &set).await
    }

    pub(crate) async fn visible_threads(
        &self,
        db: &mut Db,
        actor: &Actor,
        set: &ChangeSet,
    ) -> Result<Vec<Thread>> {
        let scope = actor.scope();
        if !scope.hides_content() {
            return threads_of(db, &set.id).await;
        }
        if set.initiator.id != actor.id() {
            return Ok(Vec::new());
        }
        let proposal = self.proposal(db, set).await?;
        let mut visible = Vec::new();
        for thread in threads_of(db, &set.id).await? {
            let is_visible = match &thread.first.item {
                Some(item) => {
                    self.sees_item(db, scope, &proposal, item).await?
                        && sees_path(scope, &proposal, item, &thread)
                }
                None => true,
            };
            if is_visible {
                visible.push(thread);
            }
        }
        Ok(visible)
    }

    /// The item need be neither in the set nor on the site any more.
    pub(crate) async fn sees_item(
        &self,
        db: &mut Db,
        scope: &Scope,
        proposal: &Proposal,
        item: &ItemId,
    ) -> Result<bool> {
        if let Some(id) = item.plain_entry() {
            return Ok(scope.sees_type(&id.content_type));
        }
        if let ItemId::Schema(slug) = item {
            return Ok(scope.sees_type(slug));
        }
        let sites = [&*proposal.before, &*proposal.after];
        let mut versions = Vec::new();
        for site in sites {
            versions.extend(site.item(item).map(|found| found.version.clone()));
        }
        if versions.is_empty() {
            let numbers = db.last_version_numbers(&[item.to_string()]).await?;
            if let Some(number) = numbers.into_values().next() {
                versions.extend(self.stored_version(db, item, number).await?);
            }
        }
        let mut versions = versions.iter();
        Ok(versions.all(|version| scope.mask_version(item, version, &sites).is_some()))
    }

    /// The open threads of a set that is sent back, as findings. What has been left out is not to
    /// be mended.
    pub(crate) async fn requested_changes(
        &self,
        db: &mut Db,
        actor: &Actor,
        set: &ChangeSet,
    ) -> Result<Vec<Finding>> {
        let threads = self.visible_threads(db, actor, set).await?;
        let mut requests: Vec<Finding> = threads.iter().filter_map(|it| it.request(set)).collect();
        let named: Vec<String> = requests.iter().filter_map(|it| it.item.clone()).collect();
        let left_out = db.left_out_among(&set.id, &named).await?;
        requests.retain(|request| {
            request
                .item
                .as_ref()
                .is_none_or(|it| !left_out.contains(it))
        });
        Ok(requests)
    }
}

/// Only an entry's path names one field. Any other could be about a hidden one.
fn sees_path(scope: &Scope, proposal: &Proposal, item: &ItemId, thread: &Thread) -> bool {
    if thread.first.path.is_none() {
        return true;
    }
    let slug = match (item, item.plain_entry()) {
        (ItemId::Schema(slug), _) => slug,
        (_, Some(id)) => &id.content_type,
        (ItemId::Rule(_), _) => return true,
        _ => return false,
    };
    for site in [&proposal.after, &proposal.before] {
        if let Some(content_type) = site.content_type(slug)
            && let Some(id) = &thread.field_id
            && let Some(field) = content_type.fields.iter().find(|field| *field.id == **id)
        {
            return scope.allows_field(content_type, &field.name).is_ok();
        }
    }
    scope.deny_fields.iter().all(|field| field.slug != **slug)
}
