//! Changing one field in a selection, or in all that a list shows.

use std::sync::Arc;

use fluentcms_core::Fault;
use fluentcms_core::fault::clip;
use fluentcms_core::schema::{ContentType, Field};
use fluentcms_engine::{Error, Mode, Rewritten, View};
use maud::{Markup, html};

use super::chosen::Chosen;
use super::recipe::{Recipe, places};
use super::{check_seen, conclude, preview};
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::pages::listing::inputs::{Takes, ValueInput};
use crate::pages::unknown_action;
use crate::show::{text, widgets};
use crate::visit::Visit;

/// What the address asks for.
struct Edit<'a> {
    visit: &'a Visit,
    view: View,
    content_type: Arc<ContentType>,
    chosen: Chosen,
}

pub async fn show(visit: Visit) -> PageResult {
    Edit::read(&visit)
        .await?
        .page(&Fields::default(), Vec::new())
        .await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    let edit = Edit::read(&visit).await?;
    let stored = async {
        check_seen(&fields, &edit.run(&fields, Mode::DryRun).await?)?;
        edit.run(&fields, Mode::Store).await
    };
    match stored.await {
        Ok(stored) => conclude(&visit, &fields, stored).await,
        Err(error) => edit.page(&fields, error.into_faults()).await,
    }
}

impl<'a> Edit<'a> {
    async fn read(visit: &'a Visit) -> Result<Self, Failure> {
        let view = visit.view().await?;
        Ok(Self {
            visit,
            content_type: view
                .collection(visit.query.raw("type"))?
                .content_type
                .clone(),
            chosen: Chosen::read(visit, &view).await?,
            view,
        })
    }

    fn subject(&self) -> Option<(&Field, Recipe)> {
        let query = &self.visit.query;
        let field = self.content_type.field(query.raw("of"))?;
        let offered = Recipe::offered_for(field);
        let named = offered
            .iter()
            .find(|recipe| recipe.words().0 == query.raw("how"));
        Some((field, *named.or(offered.first())?))
    }

    fn is_complete(&self) -> bool {
        let has_value = self.visit.query.has("to");
        self.subject()
            .is_some_and(|(_, recipe)| has_value || recipe == Recipe::Empty)
    }

    async fn run(&self, typed: &Fields, mode: Mode) -> Result<Rewritten, Error> {
        let Visit {
            engine,
            actor,
            query,
            zone,
            ..
        } = self.visit;
        let subject = self.subject().filter(|_| self.is_complete());
        let (field, recipe) = subject.ok_or_else(unknown_action)?;
        let update = recipe.update(field, query.get("to").unwrap_or_default(), zone)?;
        let label = text::field_label(field);
        let what = format!("Change {} in {}", clip(&label, 80), self.content_type.name);
        let target = self.visit.target(typed, &what);
        let selection = self.chosen.selection.clone();
        engine
            .update_entries(actor, &target, selection, update, mode)
            .await
    }

    async fn page(&self, typed: &Fields, mut faults: Vec<Fault>) -> PageResult {
        let visit = self.visit;
        let Some((field, recipe)) = self.subject() else {
            return Ok(visit.page("Edit together", html! {}, &faults, self.field_choice()));
        };
        let mut outcome = html! {};
        if self.is_complete() {
            match self.run(typed, Mode::DryRun).await {
                Ok(dry_run) => outcome = preview(visit, typed, &dry_run).await?,
                Err(error) => faults = error.into_faults(),
            }
        }
        let another = visit.here(&[("of", ""), ("how", ""), ("to", "")]);
        let actions = widgets::button_link(&another, "Choose another field");
        let title = format!("Edit {} together", text::field_label(field));
        let body = html! { (self.form(field, recipe)) (outcome) };
        Ok(visit.page(&title, actions, &faults, body))
    }

    fn field_choice(&self) -> Markup {
        html! {
            form.card.padded.stack action="/edit-together" {
                (self.chosen.render(self.visit))
                h2 { "Which field?" }
                div.row {
                    @for field in &self.content_type.fields {
                        button name="of" value=(field.name) { (text::field_label(field)) }
                    }
                }
            }
        }
    }

    fn form(&self, field: &Field, recipe: Recipe) -> Markup {
        let visit = self.visit;
        html! {
            nav.tabs aria-label="How" {
                @for offered in Recipe::offered_for(field) {
                    @let (name, label) = offered.words();
                    a href=(visit.here(&[("how", name), ("to", "")]))
                        aria-current=[(offered == recipe).then_some("page")] { (label) }
                }
            }
            form.card.padded.stack action="/edit-together" data-previews {
                (self.chosen.render(visit))
                input type="hidden" name="of" value=(field.name);
                input type="hidden" name="how" value=(recipe.words().0);
                @if recipe != Recipe::Empty {
                    div.inputs { (self.input(field, recipe)) }
                    div.row { button.primary { "Preview" } }
                }
            }
        }
    }

    fn input(&self, field: &Field, recipe: Recipe) -> Markup {
        let name = &field.name;
        let (label, takes, help) = match recipe {
            Recipe::Percent => (
                "Per cent",
                Takes::Number,
                format!(
                    "A minus lowers it. It is rounded to {} decimal places.",
                    places(field)
                ),
            ),
            Recipe::Add => ("Amount", Takes::Number, "A minus lowers it.".to_owned()),
            Recipe::Formula => (
                "Formula",
                Takes::Text,
                format!("A CEL expression, in which entry.{name} is each entry's present value."),
            ),
            Recipe::AddItem | Recipe::RemoveItem => ("Item", Takes::of(field), String::new()),
            Recipe::Set | Recipe::Empty => ("New value", Takes::of(field), String::new()),
        };
        let input = ValueInput {
            name: "to",
            label,
            typed: self.visit.query.raw("to"),
            has_focus: !self.is_complete(),
        };
        html! {
            div.field {
                span aria-hidden="true" { (label) }
                (takes.render(&input, self.view.site(), &self.visit.zone))
                @if !help.is_empty() { span.quiet { (help) } }
            }
        }
    }
}
