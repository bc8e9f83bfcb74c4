//! Uploading a media file, or changing one.

use fluentcms_core::entry::{Entry, Patch};
use fluentcms_core::item::{EntryId, normal_key};
use fluentcms_core::locale::Locale;
use fluentcms_core::media::{File, Focus, MEDIA};
use fluentcms_core::scope::Plot;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{EntryWrite, Error, Expected, FileChoice};
use maud::{Markup, html};
use serde_json::{Value, json};

use super::editor::{self, Dressing, Editor, Subject, Unsaved, Written};
use super::entry_editor::{Stored, translations};
use super::entry_form::KEY;
use crate::body::FileLimit;
use crate::failure::{Failure, PageResult};
use crate::fields::{Fields, Upload, UploadedFile};
use crate::form::{Control, Input, ROOT};
use crate::show::{focus, text, urls, values};
use crate::visit::Visit;

/// A hidden input tells of the file in words, so that two replacements conflict as texts do.
const FILE: &str = "file";
const FOCUS: &str = "focus";

pub async fn show(mut visit: Visit) -> PageResult {
    let mut unsaved = Unsaved::load(&mut visit).await?;
    if let Some(fields) = unsaved.fields_mut() {
        name_the_file(fields, None);
    }
    editor::show(&visit, MediaEditor::open(&visit, None).await, unsaved).await
}

pub async fn save(visit: Visit, upload: Upload) -> PageResult {
    let Upload { mut fields, file } = upload;
    name_the_file(&mut fields, file.as_ref());
    let editor = MediaEditor::open(&visit, file).await?;
    editor::save(&visit, &editor, &fields).await
}

fn name_the_file(fields: &mut Fields, chosen: Option<&UploadedFile>) {
    let words = match (chosen, editor::shown_in(fields)) {
        (Some(file), _) => format!("{}, which you have chosen", file.name),
        (None, shown) => shown.unwrap_or_default().member(FILE).text().to_owned(),
    };
    fields.insert(&format!("{ROOT}.{FILE}"), &words);
}

struct MediaEditor {
    subject: Subject,
    /// Absent for a new file.
    stored: Option<Stored>,
    picture: Markup,
    /// Of the copy on which the script has the focus set. Empty unless there is a picture.
    picture_address: String,
    chosen: Option<UploadedFile>,
}

impl MediaEditor {
    async fn open(visit: &Visit, chosen: Option<UploadedFile>) -> Result<Self, Failure> {
        let view = visit.view().await?;
        let mut stored = None;
        let mut picture = html! {};
        let mut picture_address = String::new();
        if let Some(key) = visit.query.get("key") {
            let entry = view.entry(MEDIA, key)?;
            let signer = visit.engine.signer().await?;
            picture = values::file(signer, &entry);
            if let Some(file) = File::of(&entry).filter(File::is_image) {
                picture_address = signer.path(&entry.id.key, &file) + "&w=960&h=960";
            }
            stored = Some(Stored::read(visit, &entry).await?);
        }
        let mut inputs = inputs(stored.is_none(), view.site().locales().base());
        if let Some(stored) = &stored {
            translations::warn_of_outdating(&mut inputs, &stored.entry);
        }
        let subject = Subject {
            view,
            control: Control::Group(inputs),
            present: stored
                .as_ref()
                .map_or(Value::Null, |stored| contents(&stored.entry)),
            is_new: stored.is_none(),
            follows_a_type: false,
            contest: stored.as_ref().and_then(|stored| stored.contest(contents)),
        };
        Ok(Self {
            subject,
            stored,
            picture,
            picture_address,
            chosen,
        })
    }

    fn new_key(&self, value: &Value, live: &Snapshot) -> Result<String, Fault> {
        let Some(file) = &self.chosen else {
            return Err(Fault::of(Code::ArgumentMissing, "Choose a file."));
        };
        let key = value[KEY].as_str().unwrap_or(&file.name);
        let id = EntryId::new(MEDIA, &normal_key(key));
        if self
            .subject
            .view
            .site()
            .entry(&id)
            .or(live.entry(&id))
            .is_some()
        {
            let message = format!("There is a file `{}` already. Choose another key.", id.key);
            return Err(Fault::of(Code::KeyTaken, message).at(KEY));
        }
        Ok(key.to_owned())
    }
}

impl Editor for MediaEditor {
    fn subject(&self) -> &Subject {
        &self.subject
    }

    fn plot(&self, visit: &Visit) -> Plot {
        visit.plot(MEDIA, None)
    }

    fn dressing(&self, visit: &Visit) -> Dressing {
        let (title, label) = match &self.stored {
            Some(stored) => (format!("Edit {}", stored.entry.id.key), "Replace the file"),
            None => ("Upload a file".to_owned(), "File"),
        };
        let megabytes = FileLimit::MEDIA.megabytes();
        let first = html! {
            (self.picture)
            label.field data-picture=(self.picture_address) {
                span { (label) ", of up to " (megabytes) " MB" }
                input type="file" name="file" required[self.stored.is_none()]
                    data-megabytes=(megabytes);
            }
        };
        let intro = html! {
            @if let Some(stored) = &self.stored {
                (translations::intro(visit, &stored.entry))
                (stored.other_contests(visit))
                @let advice = html! { "Tick “Private” below to stop that." };
                (values::privacy_advice(self.subject.view.site(), &stored.entry, advice))
            }
        };
        Dressing {
            title,
            first,
            intro,
            takes_file: true,
            ..Dressing::default()
        }
    }

    async fn write(&self, visit: &Visit, sent: &Fields, value: Value) -> Result<Written, Error> {
        let present = &self.subject.present;
        let named = self
            .stored
            .as_ref()
            .map(Stored::fields_to_name)
            .unwrap_or_default();
        let mut patch = Patch::default();
        for name in ["alt", "caption", "tags", FOCUS, "private"] {
            if value[name] != present[name] || named.iter().any(|other| other == name) {
                patch.values.insert(name.to_owned(), value[name].clone());
            }
        }
        if let Some(typed) = patch.values.get_mut(FOCUS) {
            *typed = read_focus(typed)?;
        }
        let live = visit.engine.published().await?;
        let (verb, key, expected) = match &self.stored {
            Some(stored) => ("Edit", stored.entry.id.key.to_string(), stored.expected()),
            None => ("Add", self.new_key(&value, &live)?, Expected::Nothing),
        };
        let back = urls::entry(&EntryId::new(MEDIA, &normal_key(&key)));
        let target = visit.target(sent, &format!("{verb} {key}"));
        let write = EntryWrite {
            key,
            expected,
            patch,
        };
        let is_contested = named.iter().any(|name| name == FILE);
        let file = match &self.chosen {
            Some(chosen) if value[FILE] == sent.raw(&format!("{ROOT}.{FILE}")) => {
                FileChoice::New(chosen.bytes.clone())
            }
            _ if is_contested && value[FILE] == present[FILE] => FileChoice::AsInSet,
            _ if is_contested => FileChoice::AsPublished,
            _ => FileChoice::Unchanged,
        };
        let read = self.stored.as_ref().map(|stored| stored.entry.version());
        let writing = (visit.engine).write_media_over(&visit.actor, &target, write, file, read);
        let refusal = |error| Stored::refusal_of(self.stored.as_ref(), error);
        let set = Some(writing.await.map_err(refusal)?.change_set);
        Ok(Written::saved(set, back))
    }

    fn path_of(&self, fault: &Fault) -> Option<String> {
        match fault.path.as_deref()? {
            "key" => Some(KEY.to_owned()),
            path => Some(path.to_owned()),
        }
    }
}

fn contents(entry: &Entry) -> Value {
    let mut contents = json!(entry.values);
    if let Some(file) = File::of(entry) {
        let kilobytes = file.size.div_ceil(1024);
        let digest = text::short_id(&file.sha256);
        contents[FILE] = format!("{}, {kilobytes} KB ({digest})", file.content_type).into();
    }
    if let Some(focus) = Focus::of(entry) {
        contents[FOCUS] = focus::typed(focus).into();
    }
    contents
}

fn read_focus(typed: &Value) -> Result<Value, Fault> {
    let Some(text) = typed.as_str().filter(|text| !text.trim().is_empty()) else {
        return Ok(Value::Null);
    };
    let message = "`focus` must be two percentages, such as 30% 60%.";
    let invalid = || Fault::of(Code::ArgumentInvalid, message).at(FOCUS);
    Ok(focus::read(text).ok_or_else(invalid)?.to_json())
}

fn inputs(is_new: bool, base: Option<&Locale>) -> Vec<Input> {
    let mut inputs = vec![
        Input::new(FILE, Control::Hidden),
        Input::new("alt", Control::Line)
            .labelled("Alt text")
            .wide()
            .help("What it shows, for someone who cannot see it."),
        Input::new("caption", Control::Line).wide(),
        Input::new("tags", Control::Lines).help("One on each line."),
        Input::new(FOCUS, Control::Line).wide().help(
            "What a picture's crops keep in view, from the left and from the top, such as 30% \
             60%. Left empty, it is the middle.",
        ),
        Input::new("private", Control::Flag).wide().help(
            "Only people in the desk see it, and only private fields may name it. Copies that \
             readers already have are not recalled.",
        ),
    ];
    for input in &mut inputs {
        if matches!(input.name.as_str(), "alt" | "caption") {
            input.locale = base.cloned();
        }
    }
    if is_new {
        let help = "Left empty, it is the file's name.";
        inputs.push(Input::new(KEY, Control::Line).wide().help(help));
    }
    inputs
}
