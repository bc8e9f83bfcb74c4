//! Translating one entry, or one file's texts, into one locale.

use std::sync::Arc;

use fluentcms_core::entry::{Entry, Patch};
use fluentcms_core::fault::clip;
use fluentcms_core::finding::Finding;
use fluentcms_core::item::ItemId;
use fluentcms_core::item::{EntryId, normal_key};
use fluentcms_core::locale::Locale;
use fluentcms_core::scope::Plot;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{EntryWrite, Error, FileChoice, View};
use maud::{Markup, html};
use serde_json::Value;

use super::pairs::{COPY, Pairs};
use super::sources::{STILL_RIGHT, Sources};
use super::{findings_in, progress, title_of, unsetting};
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::form::{Control, Input, Renderer, Typed};
use crate::pages::editor::{self, Dressing, Editor, Preview, Subject, Unsaved, Written};
use crate::pages::entry_editor::{Stored, moved_to};
use crate::pages::{entry_form, in_set};
use crate::show::{addresses, asking, locales, text, urls, widgets};
use crate::visit::{Visit, go};

/// The button that takes the whole translation away.
const REMOVE: &str = "remove";
const CHANGED: &str = "Nothing is removed yet: this translation has changed since you opened it. \
                       Read it, then remove it again.";
const UNPUBLISHED: &str = "This entry has been unpublished since your draft changed it. Save it in \
                           the base locale first, which creates it again with its translations.";

pub async fn show(mut visit: Visit) -> PageResult {
    let mut unsaved = Unsaved::load(&mut visit).await?;
    let typed = unsaved.fields_mut().cloned().unwrap_or_default();
    let opened = TranslationEditor::open(&visit, &typed).await;
    if let Ok(editor) = &opened
        && !unsaved.exists()
        && *editor.entry().id.key != normal_key(visit.query.raw("key"))
    {
        return Ok(go(&editor.url(&visit)));
    }
    editor::show(&visit, opened, unsaved).await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    editor::save(
        &visit,
        &TranslationEditor::open(&visit, &fields).await?,
        &fields,
    )
    .await
}

struct TranslationEditor {
    subject: Subject,
    stored: Stored,
    sources: Sources,
    live: Arc<Snapshot>,
    base_editor: String,
}

impl TranslationEditor {
    async fn open(visit: &Visit, sent: &Fields) -> Result<Self, Failure> {
        let view = visit.view().await?;
        let locale = view
            .site()
            .locales()
            .known_target(visit.query.raw("locale"))?
            .clone();
        let entry = find_entry(visit, &view).await?;
        if !progress::is_translatable(&entry) {
            let message = "No field of this type is localised, so there is nothing to translate.";
            return Err(Fault::of(Code::FieldNotLocalized, message).into());
        }
        let stored = Stored::read_in(visit, &entry, Some(&locale)).await?;
        let subject = Subject {
            control: Control::Group(inputs(visit, &view, &entry, &locale)?),
            view,
            present: contents(&stored.entry),
            is_new: false,
            follows_a_type: true,
            contest: stored.contest(contents),
        };
        let mut sources = Sources::new(entry, locale);
        // Live findings draw no source, and are asked for at every pause.
        if sent.raw("edit") != "check" {
            sources.recall(&visit.engine, sent).await?;
        }
        Ok(Self {
            base_editor: urls::editor_in(&stored.entry.id, "", visit.query.raw("set")),
            live: visit.engine.published().await?,
            subject,
            stored,
            sources,
        })
    }

    fn entry(&self) -> &Entry {
        &self.sources.entry
    }

    fn locale(&self) -> &Locale {
        &self.sources.locale
    }

    fn url(&self, visit: &Visit) -> String {
        urls::editor_in(
            &self.entry().id,
            self.locale().code(),
            visit.query.raw("set"),
        )
    }

    fn title(&self) -> String {
        clip(&title_of(self.subject.view.site(), self.entry()), 80)
    }

    fn patch(&self, value: &Value) -> Patch {
        let named = self.stored.fields_to_name();
        let content_type = &self.entry().content_type;
        unsetting(entry_form::patch(
            content_type,
            &self.subject.present,
            value,
            &named,
        ))
    }

    fn removal(&self, sent: &Fields) -> Result<Patch, Fault> {
        if editor::shown_in(sent) != Some(self.subject.control.typed(&self.subject.present)) {
            return Err(Fault::of(Code::VersionConflict, CHANGED));
        }
        let mut patch = Patch::default();
        for field in self.entry().content_type.localized_fields() {
            patch.unset.push(field.name.clone());
        }
        Ok(patch)
    }

    /// Not where it is all that there is of an entry.
    fn may_remove(&self) -> bool {
        let entry = self.entry();
        let mut others = entry
            .locales()
            .all()
            .iter()
            .filter(|other| *other != self.locale());
        let has_more = entry.id.is_media() || others.any(|other| entry.is_written_in(other));
        entry.is_written_in(self.locale()) && has_more
    }

    fn intro(&self, visit: &Visit) -> Markup {
        let entry = self.entry();
        let content_type = &entry.content_type;
        html! {
            p.row.quiet.subtitle {
                a href=(urls::list(&content_type.slug)) { (text::inline(&content_type.name)) }
                @if let Some(url) = entry.url_in(self.locale()) {
                    span.path { (addresses::path(url)) }
                }
                (self.stored.badge())
            }
            (progress::editor_switcher(visit, entry, Some(self.locale())))
            (self.stored.misfit_mark())
            (self.stored.other_contests(visit))
            @if self.stored.is_unpublished { p.notice.warn { (UNPUBLISHED) } }
            div.row.spread {
                (self.fallback_note())
                @if self.may_remove() && visit.person.area.holds(&self.plot(visit)) {
                    button.small name="then" value=(REMOVE) formnovalidate
                        data-confirm="Remove every field's translation into this locale?" {
                        "Remove translation"
                    }
                }
            }
        }
    }

    fn fallback_note(&self) -> Markup {
        let entry = self.entry();
        let fallbacks: Vec<&Locale> = entry.locales().chain(self.locale()).skip(1).collect();
        html! {
            p.quiet {
                "Where you leave a field empty, readers get "
                @for (index, other) in fallbacks.iter().enumerate() {
                    @if index > 0 { ", or else " }
                    (locales::name(other.code()))
                }
                @if fallbacks.is_empty() { "nothing" }
                "."
                @if entry.content_type.localized_fields().any(|field| field.leaf().is_none()) {
                    " A field with several parts counts whole: a part left empty stays empty."
                }
                @if !entry.exists_in(self.locale()) {
                    " They do not get this entry at all until its required fields are filled."
                }
            }
        }
    }
}

impl Editor for TranslationEditor {
    fn subject(&self) -> &Subject {
        &self.subject
    }

    fn plot(&self, visit: &Visit) -> Plot {
        visit.plot(&self.entry().id.content_type, self.locale().tag())
    }

    fn dressing(&self, visit: &Visit) -> Dressing {
        let id = &self.entry().id;
        let code = self.locale().code();
        let page = in_set(visit, &urls::with(&urls::entry(id), &[("locale", code)]));
        let actions = html! {
            @if !visit.query.has("set") { (asking::button(&ItemId::Entry(id.clone()), code)) }
            (widgets::button_link(&in_set(visit, &urls::translations(code)), "More to translate"))
            (widgets::button_link(&page, "History and more"))
        };
        let preview = Preview::of_entry(visit, &self.live, &id.content_type, Some(&id.key));
        Dressing {
            title: format!("{} ({code})", self.title()),
            actions,
            intro: self.intro(visit),
            warnings: self.stored.misfit_errors(),
            preview: preview.map(|preview| preview.in_locale(code)),
            stays: true,
            is_checked: true,
            ..Dressing::default()
        }
    }

    fn inputs(&self, renderer: &Renderer, sent: &Fields, typed: &Typed) -> Markup {
        let pairs = Pairs {
            subject: &self.subject,
            sources: &self.sources,
            renderer,
            sent,
            typed,
        };
        pairs.render(&self.base_editor)
    }

    fn edit(&self, typed: &mut Typed, edit: &str) {
        let inputs = self.subject.control.members_of(typed).unwrap_or_default();
        if let Some(input) = inputs
            .iter()
            .find(|input| edit.strip_prefix(COPY) == Some(&input.key))
            && let Some(source) = self.entry().values.get(&input.name)
        {
            let control = &input.control;
            let copy = control.aligned(typed.member(&input.key), &control.typed(source));
            typed.set_member(&input.key, copy);
        }
    }

    fn holds_more(&self, sent: &Fields) -> bool {
        !sent.under(STILL_RIGHT).is_empty()
    }

    async fn write(&self, visit: &Visit, sent: &Fields, value: Value) -> Result<Written, Error> {
        if self.stored.is_unpublished {
            return Err(Fault::of(Code::VersionConflict, UNPUBLISHED).into());
        }
        self.stored.check_misfits_seen(sent)?;
        let code = self.locale().code();
        let (patch, value, what) = if sent.raw("then") == REMOVE {
            let what = format!("Remove the {code} translation of {}", self.title());
            (self.removal(sent)?, Value::Null, what)
        } else {
            (
                self.patch(&value),
                value,
                format!("Translate {} into {code}", self.title()),
            )
        };
        let sides = [&self.subject.present, &value];
        let (engine, confirms) = self.sources.engine_for(&visit.engine, sent, sides)?;
        if patch.values.is_empty() && patch.unset.is_empty() && !confirms {
            return Ok(Written::saved(None, self.url(visit)));
        }

        let id = &self.entry().id;
        let actor = &visit.actor;
        let target = visit.target(sent, &what);
        let write = EntryWrite {
            key: id.key.to_string(),
            expected: self.stored.expected(),
            patch,
        };
        let read = Some(self.entry().version());
        let written = if id.is_media() {
            engine
                .write_media_over(actor, &target, write, FileChoice::Unchanged, read)
                .await
        } else {
            engine
                .write_entry_over(actor, &target, &id.content_type, write, read)
                .await
        };
        let set = written
            .map_err(|error| Stored::refusal_of(Some(&self.stored), error))?
            .change_set;
        Ok(Written::saved(Some(set), self.url(visit)))
    }

    async fn check(&self, visit: &Visit, value: Value) -> Result<Vec<Finding>, Error> {
        let EntryId { content_type, key } = &self.entry().id;
        let engine = visit.engine.in_locale(Some(self.locale().code()));
        let patch = self.patch(&value);
        let checking =
            engine.check_draft(&visit.actor, visit.set_id(), content_type, Some(key), patch);
        Ok(findings_in(self.locale(), checking.await?))
    }
}

/// The one that the address names, wherever it has moved since.
async fn find_entry(visit: &Visit, view: &View) -> Result<Arc<Entry>, Failure> {
    let slug = visit.segments.get("slug");
    let mut id = EntryId::new(slug, &normal_key(visit.query.raw("key")));
    view.collection(slug)?;
    if view.site().entry(&id).is_none() {
        id = moved_to(visit, &id).await?.unwrap_or(id);
    }
    Ok(view.entry(slug, &id.key)?)
}

/// One for each localised field, in their order.
fn inputs(
    visit: &Visit,
    view: &View,
    entry: &Entry,
    locale: &Locale,
) -> Result<Vec<Input>, Failure> {
    let content_type = &entry.content_type;
    let mut inputs = entry_form::inputs(view, content_type, &visit.zone, Some(locale))?;
    inputs.retain(|input| input.locale.is_some());
    for input in &mut inputs {
        input.wide = true;
        input.spread = true;
        input.required &= !entry.exists_in(locale);
        if entry.id.is_media() {
            input.control = Control::Line;
            if input.name == "alt" {
                input.label = "Alt text".to_owned();
            }
        }
    }
    Ok(inputs)
}

/// The entry's own words in its locale, as the form's value.
fn contents(entry: &Entry) -> Value {
    let mut values = entry.values.clone();
    values.retain(|name, _| {
        entry
            .content_type
            .field(name)
            .is_some_and(|field| field.is_localized())
    });
    Value::Object(values)
}
