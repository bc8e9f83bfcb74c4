//! Creating, revising or retiring a component.

use fluentcms_core::component::{self, Component};
use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{ComponentWrite, Error};
use maud::html;
use serde_json::{Value, json};

use super::editor::{self, Contest, Dressing, Editor, Subject, Unsaved, Written};
use super::type_form::{self, Choices};
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::show::{text, urls};
use crate::visit::Visit;

pub async fn show(mut visit: Visit) -> PageResult {
    let unsaved = Unsaved::load(&mut visit).await?;
    editor::show(&visit, ComponentEditor::open(&visit).await, unsaved).await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    editor::save(&visit, &ComponentEditor::open(&visit).await?, &fields).await
}

struct ComponentEditor {
    subject: Subject,
    /// The version that a save builds on; absent for a new component.
    base: Option<i64>,
}

impl ComponentEditor {
    async fn open(visit: &Visit) -> Result<Self, Failure> {
        let name = visit.query.get("name");
        let view = visit.view().await?;
        let mut subject = Subject {
            control: type_form::component(Choices::load(visit, &view, false).await?, name),
            view,
            present: json!({"fields": [{"name": "title", "type": "text"}]}),
            is_new: name.is_none(),
            follows_a_type: false,
            contest: None,
        };
        let Some(name) = name else {
            return Ok(Self {
                subject,
                base: None,
            });
        };
        let components = subject.view.site().components();
        let Some(present) = components.get(name) else {
            let message = format!("There is no component `{}`.", clip(name, 80));
            return Err(Fault::of(Code::ComponentNotFound, message).into());
        };
        subject.present = contents(present);
        let mut base = present.version;
        let item = component::item(name);
        if let Some(set) = visit.set_id()
            && let Some(contest) = visit.engine.contest_on(&visit.person, set, &item).await?
            && let Some(earlier) = Component::of(name, &contest.base)
            && let Some(published) = Component::of(name, &contest.published)
        {
            base = published.version;
            subject.contest = Some(Contest {
                base: contents(&earlier),
                published: contents(&published),
            });
        }
        Ok(Self {
            subject,
            base: Some(base),
        })
    }
}

impl Editor for ComponentEditor {
    fn subject(&self) -> &Subject {
        &self.subject
    }

    fn dressing(&self, visit: &Visit) -> Dressing {
        let Some(name) = visit.query.get("name") else {
            return Dressing {
                title: "New component".to_owned(),
                stays: true,
                ..Dressing::default()
            };
        };
        let users = self.subject.view.site().users_of_component(name);
        let users: Vec<&str> = users.iter().map(|user| user.name.as_str()).collect();
        let intro = html! {
            @if !users.is_empty() {
                p.notice {
                    "The same set revises each type that uses it: "
                    (text::inline(&users.join(", "))) ". A renamed field keeps its values."
                }
            }
        };
        Dressing {
            title: format!("Edit the component {name}"),
            intro,
            stays: true,
            ..Dressing::default()
        }
    }

    async fn write(&self, visit: &Visit, sent: &Fields, value: Value) -> Result<Written, Error> {
        let mut definition = value;
        type_form::finish(&mut definition);
        let typed_name = definition["name"].as_str();
        let name = visit.query.get("name").or(typed_name).unwrap_or_default();
        if self.base.is_none() && self.subject.view.site().components().get(name).is_some() {
            let message = "A component has this name. Choose another, or edit that one.";
            return Err(Fault::of(Code::NameTaken, message).at("name").into());
        }
        let mut write = ComponentWrite::default();
        write.fields = Some(definition.get("fields").cloned().unwrap_or(json!([])));
        write.base_version = self.base;
        write.retired = definition["retired"] == true;
        let verb = match self.base {
            None => "Add",
            Some(_) if write.retired => "Retire",
            Some(_) => "Revise",
        };
        let target = visit.target(sent, &format!("{verb} the component {name}"));
        let writing = (visit.engine).propose_component(&visit.actor, &target, name, write);
        let set = writing.await?.change_set;
        let back = urls::editor(&component::item(name), "");
        Ok(Written::saved(Some(set), back))
    }
}

fn contents(component: &Component) -> Value {
    let mut contents = json!({"fields": component.fields, "retired": component.retired});
    type_form::remember_names(&mut contents);
    contents
}
