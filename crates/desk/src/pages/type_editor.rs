//! Creating or revising a content type.

use fluentcms_core::field_types::slug_of;
use fluentcms_core::item::{ItemId, Version};
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Error, TypeRevision, View, WrittenType};
use maud::html;
use serde_json::{Value, json};

use super::editor::{self, Contest, Dressing, Editor, Subject, Unsaved, Written};
use super::type_form::{self, Choices};
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::show::{urls, widgets};
use crate::visit::Visit;

pub async fn show(mut visit: Visit) -> PageResult {
    let unsaved = Unsaved::load(&mut visit).await?;
    editor::show(&visit, TypeEditor::open(&visit).await, unsaved).await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    editor::save(&visit, &TypeEditor::open(&visit).await?, &fields).await
}

struct TypeEditor {
    subject: Subject,
    /// The version that a save builds on; absent for a new type.
    base: Option<i64>,
    /// Another undecided set, which proposes that version.
    follows: Option<String>,
}

impl TypeEditor {
    async fn open(visit: &Visit) -> Result<Self, Failure> {
        let slug = visit.query.get("slug");
        let view = visit.view().await?;
        let mut subject = Subject {
            control: type_form::definition(Choices::load(visit, &view, slug.is_none()).await?),
            view,
            present: json!({"fields": [{"name": "title", "type": "text", "required": true}]}),
            is_new: slug.is_none(),
            follows_a_type: false,
            contest: None,
        };
        let Some(slug) = slug else {
            return Ok(Self {
                subject,
                base: None,
                follows: None,
            });
        };
        let (version, follows) = edited_version(visit, &subject.view, slug).await?;
        subject.present = contents(&version);
        let mut base = version.number;
        let item = ItemId::Schema(slug.into());
        if let Some(set) = visit.set_id()
            && let Some(contest) = visit.engine.contest_on(&visit.person, set, &item).await?
        {
            base = contest.published.number;
            subject.contest = Some(Contest {
                base: contents(&contest.base),
                published: contents(&contest.published),
            });
        }
        Ok(Self {
            subject,
            base: Some(base),
            follows,
        })
    }

    async fn create(
        &self,
        visit: &Visit,
        sent: &Fields,
        name: &str,
        mut definition: Value,
    ) -> Result<WrittenType, Error> {
        let slug = take_text(&mut definition, "slug").or_else(|| slug_of(name));
        let slug = slug.unwrap_or_default();
        if self.subject.view.site().content_type(&slug).is_some() {
            let message = format!("There is a type `{slug}` already. Choose another slug.");
            return Err(Fault::of(Code::SlugTaken, message).at("slug").into());
        }
        type_form::name_itself(&mut definition, &slug);
        let target = visit.target(sent, &format!("Add the type {name}"));
        (visit.engine)
            .create_content_type(&visit.actor, &target, &slug, name, definition)
            .await
    }
}

impl Editor for TypeEditor {
    fn subject(&self) -> &Subject {
        &self.subject
    }

    fn dressing(&self, visit: &Visit) -> Dressing {
        let Some(name) = self.subject.present["name"].as_str() else {
            return Dressing {
                title: "New content type".to_owned(),
                stays: true,
                ..Dressing::default()
            };
        };
        let slug = visit.query.raw("slug");
        let actions = html! {
            @if self.subject.view.collection(slug).is_ok() && !visit.query.has("set")
                && visit.may_write(slug, None)
            {
                (widgets::button_link(&format!("/edit/{slug}"), "Write an entry"))
            }
        };
        let intro = html! {
            p.quiet.subtitle {
                "A renamed field keeps its values, and what quotes it follows. "
                "A removed one keeps them out of sight, for a revert."
            }
            @if let Some(set) = &self.follows {
                p.notice.warn {
                    "This is the type as " a href=(urls::set(set)) { "another set" }
                    " proposes it. Your change builds on that one, and can go live only after it. "
                    "To change the live type instead, have that set rejected or discarded first."
                }
            }
        };
        Dressing {
            title: format!("Edit the type {name}"),
            actions,
            intro,
            stays: true,
            ..Dressing::default()
        }
    }

    async fn write(&self, visit: &Visit, sent: &Fields, value: Value) -> Result<Written, Error> {
        let mut definition = value;
        let name = take_text(&mut definition, "name").unwrap_or_default();
        type_form::finish(&mut definition);
        let written = match self.base {
            None => self.create(visit, sent, &name, definition).await?,
            Some(base_version) => {
                let target = visit.target(sent, &format!("Revise the type {name}"));
                let revision = TypeRevision {
                    base_version,
                    definition,
                    name: Some(name),
                    amend: true,
                };
                let slug = visit.query.raw("slug");
                (visit.engine)
                    .revise_content_type(&visit.actor, &target, slug, revision)
                    .await?
            }
        };
        let slug = written
            .current
            .version
            .schema()
            .map(|saved| saved.slug.clone());
        let back = urls::editor(&ItemId::Schema(slug.unwrap_or_default()), "");
        Ok(Written::saved(Some(written.change_set), back))
    }
}

fn take_text(holder: &mut Value, key: &str) -> Option<String> {
    let taken = holder.as_object_mut()?.shift_remove(key)?;
    taken.as_str().map(str::to_owned)
}

/// The type as the form's value.
fn contents(version: &Version) -> Value {
    let Some(content_type) = version.schema() else {
        return Value::Null;
    };
    let mut contents = content_type.definition();
    type_form::remember_names(&mut contents);
    contents["name"] = content_type.name.as_str().into();
    contents
}

/// As the set has it, or else the latest, since a type's revisions build on one another. It comes
/// with the other set that proposes it, if one does.
async fn edited_version(
    visit: &Visit,
    view: &View,
    slug: &str,
) -> Result<(Version, Option<String>), Failure> {
    if let Ok(collection) = view.collection(slug) {
        let version = &collection.published.version;
        if Some(&*version.change_set) == visit.set_id() {
            return Ok((version.clone(), None));
        }
    }
    let current = visit.engine.content_type(&visit.actor, slug, None).await?;
    Ok((current.version, current.proposed_in))
}
