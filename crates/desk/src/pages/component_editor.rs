//! Creating, revising or retiring a component.

use fluentcms_core::advice::Reader;
use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{ComponentWrite, Error, WrittenComponent};
use maud::{Markup, html};
use serde_json::{Value, json};

use super::type_form::{self, Choices};
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::form::{self, Control};
use crate::show::{text, widgets};
use crate::visit::Visit;

pub async fn show(visit: Visit) -> PageResult {
    let editor = ComponentEditor::open(&visit).await?;
    let mut fields = Fields::default();
    if let Some(version) = editor.version {
        fields.insert("base", &version.to_string());
    }
    let typed = editor.control.typed(&editor.original);
    editor.page(&visit, &fields, &typed, &[]).await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    let editor = ComponentEditor::open(&visit).await?;
    let typed = editor.control.sent(&fields, "definition");
    if !fields.has("then") {
        return editor.page(&visit, &fields, &typed, &[]).await;
    }
    let mut faults = Vec::new();
    let mut definition = editor
        .control
        .value(&typed, &editor.original, "", &mut faults);
    if !faults.is_empty() {
        return editor.page(&visit, &fields, &typed, &faults).await;
    }
    type_form::finish(&mut definition);
    match editor.write(&visit, &fields, &definition).await {
        Ok(written) => {
            visit
                .conclude(&fields, Some(written.change_set), "/components")
                .await
        }
        Err(error) => {
            let faults = error.into_faults().into_iter();
            let faults: Vec<Fault> = faults.map(|fault| editor.reworded(fault)).collect();
            editor.page(&visit, &fields, &typed, &faults).await
        }
    }
}

struct ComponentEditor {
    control: Control,
    /// Absent for a new component.
    version: Option<i64>,
    original: Value,
    /// The names of the types that hold it.
    users: Vec<String>,
}

impl ComponentEditor {
    async fn open(visit: &Visit) -> Result<Self, Failure> {
        let name = visit.query.get("name");
        let control = type_form::component(Choices::load(visit).await?, name);
        let Some(name) = name else {
            return Ok(Self {
                control,
                version: None,
                original: json!({"fields": [{"name": "title", "type": "text"}]}),
                users: Vec::new(),
            });
        };
        let view = visit.view().await?;
        let components = view.site().components();
        let Some(component) = components.get(name) else {
            let message = format!("There is no component `{}`.", clip(name, 80));
            return Err(Fault::of(Code::ComponentNotFound, message).into());
        };
        let mut original = json!({"fields": component.fields, "retired": component.retired});
        type_form::remember_names(&mut original);
        let users = view.site().users_of_component(name);
        Ok(Self {
            control,
            version: Some(component.version),
            original,
            users: users.iter().map(|user| user.name.clone()).collect(),
        })
    }

    async fn write(
        &self,
        visit: &Visit,
        fields: &Fields,
        definition: &Value,
    ) -> Result<WrittenComponent, Error> {
        let name = visit.query.get("name").unwrap_or(fields.raw("name").trim());
        let mut write = ComponentWrite::default();
        write.fields = Some(definition.get("fields").cloned().unwrap_or(json!([])));
        write.base_version = fields.serial("base");
        write.retired = definition["retired"] == true;
        let verb = match self.version {
            None => "Add",
            Some(_) if write.retired => "Retire",
            Some(_) => "Revise",
        };
        let target = visit.target(fields, &format!("{verb} the component {name}"));
        visit
            .engine
            .propose_component(&visit.actor, &target, name, write)
            .await
    }

    /// A component is replaced whole, so saving again would undo the other person's change.
    fn reworded(&self, fault: Fault) -> Fault {
        if !fault.is(Code::VersionConflict) {
            return fault.advised(Reader::Person);
        }
        let message = match self.version {
            Some(_) => {
                "Someone has changed this component since you opened it. Open it again, and make \
                 your change there."
            }
            None => "A component has this name. Choose another, or edit that one.",
        };
        Fault::of(Code::VersionConflict, message)
    }

    async fn page(
        &self,
        visit: &Visit,
        fields: &Fields,
        typed: &Value,
        faults: &[Fault],
    ) -> PageResult {
        let title = match visit.query.get("name") {
            Some(name) => format!("Edit the component {name}"),
            None => "New component".to_owned(),
        };
        let name_label = "Name of the component, such as seo";
        let destination = visit.destination(fields, html! {}).await?;
        let body = html! {
            form.stack method="post" {
                (form::default_button())
                input type="hidden" name="base" value=[fields.serial("base")];
                (self.users_notice())
                div.card.padded.stack {
                    @if self.version.is_none() {
                        (widgets::input(fields, "name", name_label, "text", true))
                    }
                    (self.control.render("definition", typed, faults))
                }
                (destination)
            }
        };
        Ok(visit.page(&title, html! {}, faults, body))
    }

    fn users_notice(&self) -> Markup {
        html! {
            @if !self.users.is_empty() {
                p.notice {
                    "The same set revises each type that uses it: "
                    (text::inline(&self.users.join(", "))) ". A renamed field keeps its values."
                }
            }
        }
    }
}
