//! An editor's page.

use axum::response::Response;
use fluentcms_core::Fault;
use jiff::Timestamp;
use maud::{Markup, html};
use uuid::Uuid;

use super::filling::{Filling, SHOWN};
use super::{Editor, Preview, labelled};
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::form::{Clash, InputError, Place, Renderer, Typed, render_clashes};
use crate::once;
use crate::pages::autosave::{self, PAGE_ID};
use crate::show::{faults, text, widgets};
use crate::visit::Visit;

/// What sets one editor's page apart.
#[derive(Default)]
pub struct Dressing {
    pub title: String,
    /// Beside the title.
    pub actions: Markup,
    /// Inside the form, above its card.
    pub intro: Markup,
    /// Inside the card, above the inputs.
    pub first: Markup,
    /// Before those that save.
    pub buttons: Markup,
    /// What is wrong with the stored value.
    pub warnings: Vec<InputError>,
    pub preview: Option<Preview>,
    pub takes_file: bool,
    /// Saving leads back to the form.
    pub stays: bool,
    /// The script asks for findings as the person types.
    pub is_checked: bool,
}

pub struct Drawing<'a> {
    sent: &'a Fields,
    filling: &'a Filling,
    clashes: &'a [Clash],
    pub faults: Vec<Fault>,
    /// The path of the row that has just been added.
    pub added: Option<String>,
    pub report: Option<Markup>,
    /// When what it shows was typed, if that was on an earlier page.
    pub restored_at: Option<Timestamp>,
}

impl<'a> Drawing<'a> {
    pub fn new(sent: &'a Fields, filling: &'a Filling, clashes: &'a [Clash]) -> Self {
        Self {
            sent,
            filling,
            clashes,
            faults: Vec::new(),
            added: None,
            report: None,
            restored_at: None,
        }
    }

    pub async fn page(self, visit: &Visit, editor: &impl Editor) -> PageResult {
        let subject = editor.subject();
        let mut dressing = editor.dressing(visit);
        let mut errors = std::mem::take(&mut dressing.warnings);
        let faults = self.place_faults(editor, &mut errors);
        let page_id = match self.sent.get(PAGE_ID) {
            Some(id) if self.restored_at.is_none() => id.to_owned(),
            _ => Uuid::new_v4().to_string(),
        };
        let is_inline = visit.query.has("inline");
        let renderer = Renderer {
            site: subject.view.site(),
            signer: visit.engine.signer().await?,
            errors: &errors,
            added: self.added.as_deref(),
            id_prefix: if is_inline { &page_id } else { "" },
            locale: None,
        };
        let inputs = html! {
            (dressing.first)
            (editor.inputs(&renderer, self.sent, &self.filling.typed))
        };
        // Someone whose area was narrowed as they typed keeps their form, and what is in it.
        let outside_area = visit.outside_area(&[editor.plot(visit)].into());
        if let Some(notice) = &outside_area
            && self.sent.count() == 0
        {
            let body = html! {
                (notice)
                (dressing.intro)
                fieldset.card.padded.stack disabled aria-label="Values" { (inputs) }
            };
            return Ok(visit.page(&dressing.title, dressing.actions, &faults, body));
        }
        let ending = if is_inline {
            inline_ending()
        } else {
            visit.destination(self.sent, dressing.buttons).await?
        };
        let stays = dressing.stays && !is_inline && !visit.query.has("set");
        let address = visit.here(&[]);
        let autosave = autosave::url(visit, &address);
        let form = html! {
            form.stack method="post" action=(address) data-editor=(autosave)
                enctype=[dressing.takes_file.then_some("multipart/form-data")]
                data-title=(text::flat(&dressing.title)) data-checked[dressing.is_checked]
                data-changed[self.filling.is_changed()] data-stays[stays] autocomplete="off"
            {
                // Enter in an input presses a form's first button, which must not be a "Remove".
                button.offscreen name="edit" value="refresh" formnovalidate tabindex="-1"
                    aria-hidden="true" { "Refresh" }
                input type="hidden" name=(SHOWN) value=(self.filling.shown.pack());
                input type="hidden" name=(PAGE_ID) value=(page_id);
                (visit.zone.mark())
                @if let Some(at) = self.restored_at { (restored(at, &autosave)) }
                @if faults.is_empty() && let Some(notice) = outside_area { (notice) }
                (dressing.intro)
                @if let Some(report) = &self.report { div.stack.report { (report) } }
                (render_clashes(self.clashes))
                div.card.padded.stack { (inputs) }
                (ending)
            }
        };
        let Some(preview) = dressing.preview.filter(|_| !is_inline) else {
            return Ok(visit.page(&dressing.title, dressing.actions, &faults, form));
        };
        let actions = html! { (dressing.actions) (preview.switch()) };
        let body = html! { div.beside { (form) (preview.pane()) } };
        let mut response = visit.page(&dressing.title, actions, &faults, body);
        preview.allow_in(&mut response);
        Ok(response)
    }

    /// Gives the faults as the top of the page lists them, and adds each to its input's errors.
    fn place_faults(&self, editor: &impl Editor, errors: &mut Vec<InputError>) -> Vec<Fault> {
        let control = &editor.subject().control;
        let mut listed = Vec::new();
        for fault in &self.faults {
            let path = editor.path_of(fault);
            let place = path.and_then(|path| Place::find(control, &self.filling.typed, &path));
            let Some(Place { name, trail, .. }) = place else {
                listed.push(fault.clone());
                continue;
            };
            let label = trail.last().map_or("", String::as_str);
            let message = faults::plain(&labelled(fault, label));
            errors.push(InputError { name, message });
            listed.push(labelled(fault, &trail.join(" › ")));
        }
        listed
    }
}

fn restored(at: Timestamp, autosave: &str) -> Markup {
    html! {
        div.notice.row.spread.restored role="status" {
            span { "This form holds what you typed on " (widgets::time(at)) ", and did not save." }
            button.small name="edit" value="discard" formaction=(autosave) formnovalidate
                formenctype="application/x-www-form-urlencoded"
                data-confirm="Discard what you typed?" { "Discard it" }
        }
    }
}

/// For a form in a dialog, which makes something for another form to refer to.
fn inline_ending() -> Markup {
    html! {
        (once::mark())
        div.bar {
            div.standing { span.kept aria-live="polite" {} }
            button.primary name="then" value="keep" { "Create and choose" }
        }
    }
}

/// For typing whose form cannot be opened, so that it can still be read.
pub fn stranded(visit: &Visit, faults: &[Fault], typed: &Fields) -> Response {
    let typed = Typed::sent(typed);
    let body = html! {
        p {
            "What this form edits is gone, or is in another of " a href="/draft" { "your drafts" }
            ". This is what it held."
        }
        div.card.padded.stack {
            @for written in typed.texts() { (text::block(written)) }
        }
    };
    visit.page("Typed, and not saved", html! {}, faults, body)
}
