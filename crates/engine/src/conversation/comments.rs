//! Writing a comment, and resolving its thread.

use fluentcms_core::fault::{clip, top_field};
use fluentcms_core::item::ItemId;
use fluentcms_core::proposal::Proposal;
use fluentcms_core::scope::Power;
use fluentcms_core::{Code, Fault};
use fluentcms_store::CommentRow;
use serde_json::json;

use super::parts::all_parts_of;
use super::{Comment, Thread};
use crate::audit::Event;
use crate::change_set::TEXT_LIMIT;
use crate::error::{refuse, required_text};
use crate::notices::Notice;
use crate::writer::Writer;
use crate::{Actor, ChangeSet, Engine, Person, Result, Role, new_id};

const PATH_LIMIT: usize = 300;
/// For each writer, so that nobody can use up another's room.
const COMMENTS_PER_SET: usize = 1_000;

/// With neither an item nor `reply_to`, it starts a thread on the whole set.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NewComment {
    pub text: String,
    pub item: Option<ItemId>,
    pub path: Option<String>,
    /// Any comment of the thread.
    pub reply_to: Option<String>,
    /// The path comes from a page, and its field may have been renamed or removed since. It is
    /// then kept as it is, and counts as being about any field that a key may not see.
    pub path_may_be_outdated: bool,
}

/// The items that a comment may be on.
#[derive(PartialEq)]
pub(crate) enum Subjects {
    OfTheSet,
    /// A request for changes may also name what the set should have touched.
    Any,
}

impl NewComment {
    pub fn new(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            ..Self::default()
        }
    }
}

impl Engine {
    /// Any person may comment on a set, in any state, and so may its agent.
    pub async fn add_comment(&self, actor: &Actor, id: &str, new: NewComment) -> Result<Comment> {
        let (mut writer, actor) = self.writer_for(actor).await?;
        actor.scope().allows(Power::Write)?;
        let set = ChangeSet::load(&mut writer.tx, id).await?;
        if actor.agent().is_some() {
            set.owned_by(&actor)?;
        }
        let comment = writer
            .add_comment(&actor, set, new, Subjects::OfTheSet)
            .await?;
        writer.commit().await?;
        Ok(comment)
    }

    /// Resolves the thread that holds the comment, or opens it again. Gives its first comment.
    pub async fn resolve_thread(
        &self,
        person: &Person,
        id: &str,
        comment_id: &str,
        resolved: bool,
    ) -> Result<Comment> {
        let mut writer = self.writer().await?;
        let person = writer.person(person, Role::Author).await?;
        let set = ChangeSet::load(&mut writer.tx, id).await?;
        let (set, mut first) = writer.thread_start(set, comment_id).await?;
        if !Thread::from_row(&first)?.may_be_resolved_by(&person, &set) {
            person.require(Role::Reviewer)?;
        }
        writer.set_resolved(&person, &mut first, resolved).await?;
        writer.commit().await?;
        Comment::from_row(&first, resolved)
    }
}

impl Thread {
    /// An author cannot close what a reviewer has asked of somebody else.
    pub fn may_be_resolved_by(&self, person: &Person, set: &ChangeSet) -> bool {
        person.is(Role::Reviewer) || self.first.by.id == person.id || set.initiator.id == person.id
    }
}

impl Writer {
    pub(crate) async fn add_comment(
        &mut self,
        actor: &Actor,
        mut set: ChangeSet,
        new: NewComment,
        subjects: Subjects,
    ) -> Result<Comment> {
        let id = new_id();
        let mut row = CommentRow {
            thread_id: id.clone(),
            id,
            change_set_id: set.id.clone(),
            author: actor.reference().encode(),
            item: new.item.as_ref().map(ItemId::to_string),
            path: valid_path(&new)?,
            field_id: None,
            text: required_text("text", &new.text, TEXT_LIMIT)?,
            round: set.round.into(),
            created_at: self.now.as_microsecond(),
            resolved_by: None,
            resolved_at: None,
        };
        let mut resolved = false;
        if let Some(comment_id) = &new.reply_to {
            let mut first;
            (set, first) = self.visible_thread_start(actor, set, comment_id).await?;
            // Otherwise its initiator would never hear of it.
            if let Actor::Person(person) = actor
                && person.id != set.initiator.id
            {
                self.set_resolved(person, &mut first, false).await?;
            }
            resolved = first.resolved_at.is_some();
            join_thread(&mut row, first, &set)?;
        } else if let Some(item) = &new.item {
            if subjects == Subjects::OfTheSet {
                set = self.holder_of(set, item).await?;
                row.change_set_id = set.id.clone();
                row.round = set.round.into();
            }
            let proposal = self.engine.proposal(&mut self.tx, &set).await?;
            if subjects == Subjects::OfTheSet {
                self.check_subject(actor, &set, &proposal, item).await?;
            }
            row.field_id = match field_id(actor, &proposal, item, row.path.as_deref()) {
                Err(fault) if new.path_may_be_outdated && fault.is(Code::FieldUnknown) => None,
                outcome => outcome?,
            };
        }

        let earlier = self.tx.comments(&set.id).await?;
        if let Some(first_time) = repeated(&earlier, &row) {
            return Comment::from_row(first_time, resolved);
        }
        let own = earlier.iter().filter(|other| other.author == row.author);
        if own.count() >= COMMENTS_PER_SET {
            let message = format!(
                "One writer may leave {COMMENTS_PER_SET} comments on a set. Go on in another set."
            );
            return refuse(Code::LimitExceeded, message);
        }
        // Their order is that of their times, which two servers' clocks must not upset.
        if let Some(last) = earlier.last() {
            row.created_at = row.created_at.max(last.created_at + 1);
        }
        let comment = Comment::from_row(&row, resolved)?;
        let details = json!({
            "id": comment.id,
            "reply_to": comment.reply_to,
            "path": comment.path,
            "text": comment.text,
        });
        let event = Event::new("comment.added", actor.reference(), details);
        self.audit(event.in_set(Some(&set.id)).on_item(row.item.clone()))
            .await?;
        self.tx.save_comments(&[row]).await?;
        self.tell(Notice::reply(&comment), &set).await?;
        Ok(comment)
    }

    async fn set_resolved(
        &mut self,
        person: &Person,
        first: &mut CommentRow,
        resolved: bool,
    ) -> Result<()> {
        if first.resolved_at.is_some() == resolved {
            return Ok(());
        }
        first.resolved_by = resolved.then(|| person.reference().encode());
        first.resolved_at = resolved.then_some(self.now.as_microsecond());
        self.tx.save_comments(std::slice::from_ref(first)).await?;
        let name = if resolved {
            "comment.resolved"
        } else {
            "comment.unresolved"
        };
        let event = Event::new(name, person.reference(), json!({"id": first.id}));
        let event = event.in_set(Some(&first.change_set_id));
        self.audit(event.on_item(first.item.clone())).await
    }

    /// An item that a colleague has just left out still takes the comment that was being written.
    async fn check_subject(
        &mut self,
        actor: &Actor,
        set: &ChangeSet,
        proposal: &Proposal,
        item: &ItemId,
    ) -> Result<()> {
        let address = item.to_string();
        let is_known = proposal.effect_on(item).is_some() || self.has_removed(set, item).await?;
        let engine = self.engine.clone();
        let scope = actor.scope();
        if is_known
            && engine
                .sees_item(&mut self.tx, scope, proposal, item)
                .await?
        {
            return Ok(());
        }
        let message = format!(
            "The set has no operation on `{}`. Name one of its items, or none for a comment on \
             the whole set.",
            clip(&address, 300)
        );
        Err(Fault::of(Code::OperationNotFound, message)
            .at("item")
            .into())
    }

    async fn visible_thread_start(
        &mut self,
        actor: &Actor,
        set: ChangeSet,
        comment_id: &str,
    ) -> Result<(ChangeSet, CommentRow)> {
        let (set, first) = self.thread_start(set, comment_id).await?;
        if actor.scope().hides_content() {
            let engine = self.engine.clone();
            let visible = engine.visible_threads(&mut self.tx, actor, &set).await?;
            if visible.iter().all(|thread| thread.first.id != first.id) {
                return Err(comment_not_found(comment_id).into());
            }
        }
        Ok((set, first))
    }

    /// The first comment of a thread, with the set that has it: this one, or a part that was moved
    /// out of it.
    async fn thread_start(
        &mut self,
        set: ChangeSet,
        comment_id: &str,
    ) -> Result<(ChangeSet, CommentRow)> {
        let comment = self.tx.comment(&comment_id.trim().to_lowercase()).await?;
        let first = match comment {
            Some(comment) => self.tx.comment(&comment.thread_id).await?,
            None => None,
        };
        let first = first.ok_or_else(|| comment_not_found(comment_id))?;
        if first.change_set_id == set.id {
            return Ok((set, first));
        }
        let mut parts = all_parts_of(&mut self.tx, &set).await?.into_iter();
        match parts.find(|part| part.id == first.change_set_id) {
            Some(part) => Ok((part, first)),
            None => Err(comment_not_found(comment_id).into()),
        }
    }

    /// The set itself, unless the item has been moved to a part on which a comment can still tell.
    async fn holder_of(&mut self, set: ChangeSet, item: &ItemId) -> Result<ChangeSet> {
        let items = [item.to_string()];
        if set.parts().is_empty() || !self.tx.operation_rows_on(&set.id, &items).await?.is_empty() {
            return Ok(set);
        }
        for part in all_parts_of(&mut self.tx, &set).await? {
            if !part.state.is_undecided() {
                continue;
            }
            let operations = self.tx.operation_rows_on(&part.id, &items).await?;
            if !operations.is_empty() {
                return Ok(part);
            }
        }
        Ok(set)
    }
}

fn comment_not_found(id: &str) -> Fault {
    let message = format!(
        "This set has no comment `{}`. Give the whole `id` of one that it lists.",
        clip(id, 80)
    );
    Fault::of(Code::CommentNotFound, message).at("reply_to")
}

fn valid_path(new: &NewComment) -> Result<Option<String>> {
    let Some(path) = new.path.as_deref().filter(|path| !path.trim().is_empty()) else {
        return Ok(None);
    };
    if new.item.is_none() && new.reply_to.is_none() {
        let message = "A `path` is a place in one item. Give `item` too.";
        return Err(Fault::of(Code::ArgumentMissing, message).at("item").into());
    }
    required_text("path", path, PATH_LIMIT).map(Some)
}

fn join_thread(reply: &mut CommentRow, first: CommentRow, set: &ChangeSet) -> Result<()> {
    let is_elsewhere = (reply.item.is_some() && reply.item != first.item)
        || (reply.path.is_some() && reply.path != first.path);
    if is_elsewhere {
        let message = "A reply stands where its thread does. Give it no `item` and no `path`.";
        return Err(Fault::of(Code::ArgumentInvalid, message).at("item").into());
    }
    reply.change_set_id = first.change_set_id;
    reply.thread_id = first.id;
    reply.item = first.item;
    reply.path = first.path;
    reply.round = set.round.into();
    Ok(())
}

/// Of the entry's field with which the path starts.
fn field_id(
    actor: &Actor,
    proposal: &Proposal,
    item: &ItemId,
    path: Option<&str>,
) -> std::result::Result<Option<String>, Fault> {
    let (Some(id), Some(path)) = (item.plain_entry(), path) else {
        return Ok(None);
    };
    let mut refusal = None;
    for site in [&proposal.after, &proposal.before] {
        let Some(content_type) = site.content_type(&id.content_type) else {
            continue;
        };
        actor.scope().allows_field(content_type, top_field(path))?;
        let visible = actor.scope().visible_type(content_type);
        match visible.known_field(top_field(path)) {
            Ok(field) => return Ok(Some(field.id.to_string())),
            Err(fault) => refusal = refusal.or(Some(fault)),
        }
    }
    match refusal {
        Some(fault) => Err(fault.at("path")),
        None => Ok(None),
    }
}

/// The same words by the same writer, with nothing said in that place since, are a retry.
fn repeated<'a>(earlier: &'a [CommentRow], new: &CommentRow) -> Option<&'a CommentRow> {
    let is_reply = new.thread_id != new.id;
    let last = earlier.iter().rfind(|other| {
        if is_reply {
            return other.thread_id == new.thread_id;
        }
        other.item == new.item && other.path == new.path
    })?;
    let is_same = last.author == new.author
        && last.text == new.text
        && last.round == new.round
        && last.resolved_at.is_none()
        && (last.thread_id != last.id) == is_reply;
    is_same.then_some(last)
}
