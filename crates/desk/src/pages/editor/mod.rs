//! What the editors of entries, files, types, components, rules and settings share.
//!
//! Each gives a control and the value as it is now. This reads the form, lays what the person
//! changed over that value, asks about what someone else has changed too, and has it written.

mod filling;
mod layout;
mod preview;

use axum::Json;
use axum::response::IntoResponse;
use fluentcms_core::finding::Finding;
use fluentcms_core::scope::Plot;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{ChangeSet, Error, View};
use jiff::Timestamp;
use maud::Markup;
use serde::Serialize;
use serde_json::Value;

use self::filling::Filling;
pub use self::filling::shown_in;
use self::layout::Drawing;
pub use self::layout::Dressing;
pub use self::preview::Preview;
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::form::{Control, Place, Renderer, Typed};
use crate::show::faults;
use crate::visit::{Visit, go};

const UNANSWERED: &str = "Nothing is saved yet. Choose what stands in each conflict, then save.";
const DRAFT_GONE: &str = "Nothing is saved yet: this form's draft has been submitted, discarded or \
                          handed over. The form now shows your last changes without it. Read it, \
                          then save again.";
const OVERTAKEN: &str = "Someone changed this just as you saved. Save again: their change is kept, \
                         and you are asked about any conflict.";

/// What is being edited.
pub struct Subject {
    pub view: View,
    pub control: Control,
    /// As the set has it, or what a new one starts with.
    pub present: Value,
    pub is_new: bool,
    /// Its inputs are a content type's fields, which may go while the form is open.
    pub follows_a_type: bool,
    pub contest: Option<Contest>,
}

/// For an item that has been published anew since the set changed it.
pub struct Contest {
    /// What the set's change was made to.
    pub base: Value,
    pub published: Value,
}

pub enum Written {
    /// With no set, there was nothing to write.
    Saved {
        set: Option<Box<ChangeSet>>,
        back: String,
    },
    /// Nothing is stored, and the form comes back with a report and this value.
    Tried { report: Markup, value: Value },
}

impl Written {
    pub fn saved(set: Option<ChangeSet>, back: String) -> Self {
        let set = set.map(Box::new);
        Self::Saved { set, back }
    }
}

pub trait Editor {
    fn subject(&self) -> &Subject;

    fn dressing(&self, visit: &Visit) -> Dressing;

    /// What the person's area must hold for them to save.
    fn plot(&self, _: &Visit) -> Plot {
        Plot::Structure
    }

    fn inputs(&self, renderer: &Renderer, _sent: &Fields, typed: &Typed) -> Markup {
        renderer.form(&self.subject().control, typed)
    }

    /// Does what a button of its own asks, which changes the form and stores nothing.
    fn edit(&self, _typed: &mut Typed, _edit: &str) {}

    /// Whether the form holds something to save besides its value.
    fn holds_more(&self, _sent: &Fields) -> bool {
        false
    }

    async fn write(&self, visit: &Visit, sent: &Fields, value: Value) -> Result<Written, Error>;

    /// What the checks would find, with paths in the value.
    async fn check(&self, _: &Visit, _value: Value) -> Result<Vec<Finding>, Error> {
        Ok(Vec::new())
    }

    /// Where in the form's value a fault lies.
    fn path_of(&self, fault: &Fault) -> Option<String> {
        fault.path.clone()
    }
}

/// What was typed into this page's form and never saved.
pub struct Unsaved(Option<(Fields, Timestamp)>);

impl Unsaved {
    /// It comes before the editor is opened, since its times are in the zone that it names.
    pub async fn load(visit: &mut Visit) -> Result<Self, Failure> {
        let unsaved = visit.unsaved_typing().await?;
        if let Some((fields, _)) = &unsaved {
            visit.follow_zone(fields);
        }
        Ok(Self(unsaved))
    }

    pub fn exists(&self) -> bool {
        self.0.is_some()
    }

    pub fn fields_mut(&mut self) -> Option<&mut Fields> {
        self.0.as_mut().map(|(fields, _)| fields)
    }
}

pub async fn show(
    visit: &Visit,
    opened: Result<impl Editor, Failure>,
    unsaved: Unsaved,
) -> PageResult {
    let editor = match (&opened, &unsaved.0) {
        (Ok(editor), _) => editor,
        (Err(Failure(faults)), Some((fields, _))) => {
            return Ok(layout::stranded(visit, faults, fields));
        }
        (Err(Failure(faults)), None) => return Err(faults.clone().into()),
    };
    let subject = editor.subject();
    if let Some((fields, at)) = &unsaved.0 {
        if let Some(mut filling) = Filling::sent(subject, fields)
            && (filling.is_changed()
                || editor.holds_more(fields)
                || fields.has("rationale")
                || fields.has("source"))
        {
            let settled = filling.settle(subject, fields);
            filling.catch_up(subject, &settled);
            let mut drawing = Drawing::new(fields, &filling, &settled.clashes);
            drawing.restored_at = Some(*at);
            return drawing.page(visit, editor).await;
        }
        visit.forget_typing(fields).await?;
    }
    let fields = Fields::default();
    let filling = Filling::fresh(subject);
    let settled = filling.settle(subject, &fields);
    let drawing = Drawing::new(&fields, &filling, &settled.clashes);
    drawing.page(visit, editor).await
}

pub async fn save(visit: &Visit, editor: &impl Editor, sent: &Fields) -> PageResult {
    let subject = editor.subject();
    let mut filling = Filling::sent(subject, sent).ok_or_else(super::unknown_action)?;
    if sent.raw("edit") == "check" {
        return live_findings(visit, editor, &filling).await;
    }
    if !sent.has("then") {
        editor.edit(&mut filling.typed, sent.raw("edit"));
        let added = subject
            .control
            .edit_rows(&mut filling.typed, sent.raw("edit"));
        let clashes = filling.settle(subject, sent).clashes;
        let mut drawing = Drawing::new(sent, &filling, &clashes);
        drawing.added = added;
        return drawing.page(visit, editor).await;
    }

    let settled = filling.settle(subject, sent);
    let would_surprise = has_lost_its_draft(visit, sent) && settled.differs_from(&filling);
    filling.catch_up(subject, &settled);
    let mut faults = Vec::new();
    let value = settled.value(subject, &mut faults);
    if would_surprise {
        faults = vec![Fault::of(Code::VersionConflict, DRAFT_GONE)];
    }
    if settled.clashes.iter().any(|clash| clash.is_open()) {
        faults = vec![Fault::of(Code::VersionConflict, UNANSWERED)];
    }
    let mut report = None;
    if faults.is_empty() {
        match editor.write(visit, sent, value).await {
            Ok(Written::Saved { set, back }) => {
                return conclude(visit, sent, set.map(|set| *set), &back).await;
            }
            Ok(Written::Tried {
                report: tried,
                value,
            }) => {
                report = Some(tried);
                filling.replace_typed(subject, &value, &settled);
            }
            Err(error) => faults = error.into_faults(),
        }
    }
    let mut drawing = Drawing::new(sent, &filling, &settled.clashes);
    drawing.faults = faults;
    drawing.report = report;
    drawing.page(visit, editor).await
}

fn has_lost_its_draft(visit: &Visit, sent: &Fields) -> bool {
    sent.has("draft") && sent.get("draft") != visit.set_id()
}

async fn conclude(visit: &Visit, sent: &Fields, set: Option<ChangeSet>, back: &str) -> PageResult {
    let onward = visit.conclude(sent, set, back).await?;
    // The form that opened the dialog learns the new key from this address.
    if visit.query.has("inline") {
        return Ok(go(back));
    }
    Ok(onward)
}

/// The form has merged with the version that it read, so the engine can only have met a later one.
pub fn overtaken(error: Error) -> Error {
    let faults = error.into_faults().into_iter().map(|fault| {
        if fault.is(Code::VersionConflict) {
            Fault::of(Code::VersionConflict, OVERTAKEN)
        } else {
            fault
        }
    });
    faults.collect::<Vec<_>>().into()
}

#[derive(Serialize)]
struct LiveFinding {
    input: String,
    message: String,
    text: Option<String>,
    replacement: Option<String>,
    blocks: bool,
}

/// Of the form as it reads, so that each finding has its input.
async fn live_findings(visit: &Visit, editor: &impl Editor, filling: &Filling) -> PageResult {
    let Subject {
        control, present, ..
    } = editor.subject();
    let mut malformed = Vec::new();
    let value = control.value(&filling.typed, present, "", &mut malformed);
    let mut findings = editor.check(visit, value).await?;
    findings.extend(malformed.into_iter().map(Finding::about_set));
    let mut placed = Vec::new();
    for mut finding in findings {
        finding.item = None;
        let fault = finding.to_fault();
        let path = editor.path_of(&fault);
        let Some(place) = path.and_then(|path| Place::find(control, &filling.typed, &path)) else {
            continue;
        };
        let label = place.trail.last().map_or("", String::as_str);
        placed.push(LiveFinding {
            message: faults::plain(&labelled(&fault, label)).replace('`', ""),
            input: place.name,
            blocks: finding.blocks(),
            text: finding.text,
            replacement: finding.replacement,
        });
    }
    Ok(Json(placed).into_response())
}

/// The fault with a label where its message has its path.
fn labelled(fault: &Fault, label: &str) -> Fault {
    let path = format!("`{}`", fault.path.as_deref().unwrap_or_default());
    Fault {
        message: fault.message.replacen(&path, &label.replace('`', "'"), 1),
        ..fault.clone()
    }
}
