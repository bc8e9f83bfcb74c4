//! The entry or file that a form edits: as its set has it, and as it is published.

use std::sync::Arc;

use fluentcms_core::entry::{Entry, EntryDoc, Fallback};
use fluentcms_core::item::{Doc, ItemId, Published, Version};
use fluentcms_core::locale::{Locale, Slot, split_path};
use fluentcms_core::schema::Field;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Error, Expected};
use maud::{Markup, html};
use serde_json::Value;

use crate::failure::Failure;
use crate::fields::Fields;
use crate::form::{InputError, ROOT};
use crate::pages::editor::{self, Contest};
use crate::show::values::compact;
use crate::show::{locales, urls};
use crate::visit::Visit;

const MISFITS: &str = "misfits";
const CONTESTED_TWICE: &str = "Nothing is saved yet: this entry has a conflict in another locale \
                               too, and yours can stand only in the last that is settled. Settle \
                               that one first, or take theirs here.";

pub struct Stored {
    /// With the values of the form's locale.
    pub entry: Arc<Entry>,
    live: Option<Arc<Entry>>,
    /// The fields that the set changes, and that have been published anew since.
    contested: Vec<String>,
    /// The other locales that have such fields; `None` is the base.
    contested_elsewhere: Vec<Option<String>>,
    /// If there are such: the entry that the set changed, and the published one.
    sides: Option<[Entry; 2]>,
    is_in_set: bool,
    /// The set creates it, and another has been published under its key.
    pub is_rival: bool,
    /// The set changes it, and it has been unpublished since.
    pub is_unpublished: bool,
}

impl Stored {
    pub async fn read(visit: &Visit, entry: &Arc<Entry>) -> Result<Self, Failure> {
        Self::read_in(visit, entry, None).await
    }

    /// For a form in another locale than the base, if one is given.
    pub async fn read_in(
        visit: &Visit,
        entry: &Arc<Entry>,
        locale: Option<&Locale>,
    ) -> Result<Self, Failure> {
        let Visit { engine, actor, .. } = visit;
        let mut stored = Self {
            entry: match locale {
                Some(locale) => Arc::new(entry.in_locale(locale, Fallback::None)),
                None => entry.clone(),
            },
            live: engine.published().await?.entry(&entry.id).cloned(),
            contested: Vec::new(),
            contested_elsewhere: Vec::new(),
            sides: None,
            is_in_set: visit.set_id() == Some(&entry.published.version.change_set),
            is_rival: false,
            is_unpublished: false,
        };
        let Some(set) = visit.set_id() else {
            return Ok(stored);
        };
        let item = ItemId::Entry(entry.id.clone());
        let entry_tag = locale.and_then(Locale::tag);
        for conflict in engine.conflicts_on(actor, set, &item).await? {
            stored.is_unpublished |= stored.live.is_none();
            stored.is_rival |= conflict.is(Code::KeyTaken);
            if let Some(path) = conflict
                .path
                .as_deref()
                .filter(|_| conflict.is(Code::BaseVersionStale))
            {
                let (name, code) = split_path(path);
                let code = code.map(str::to_owned);
                if code.as_deref() == entry_tag {
                    stored.contested.push(name.into_owned());
                } else if !stored.contested_elsewhere.contains(&code) {
                    stored.contested_elsewhere.push(code);
                }
            }
        }
        if let Some(contest) = engine.contest_on(&visit.person, set, &item).await? {
            stored.sides = stored.sides_of(&contest.base, &contest.published);
        }
        Ok(stored)
    }

    /// They differ only in the contested fields, since the form shows the others merged already.
    fn sides_of(&self, base: &Version, published: &Version) -> Option<[Entry; 2]> {
        let content_type = &self.entry.content_type;
        let published = published.entry()?;
        let mut earlier = EntryDoc::clone(published);
        for name in &self.contested {
            if let Some(field) = content_type.field(name) {
                let slot = self
                    .locale()
                    .map_or(field.id.clone(), |locale| Slot::key(field, locale));
                earlier.take_field(base.entry()?, &slot);
            }
        }
        Some([Arc::new(earlier), published.clone()].map(|doc| {
            let version = Published::draft(Doc::Entry(doc));
            let entry = Entry::new(self.entry.id.key.clone(), content_type.clone(), version)
                .under(self.entry.settings());
            match self.locale() {
                Some(locale) => entry.in_locale(locale, Fallback::None),
                None => entry,
            }
        }))
    }

    /// The form's, unless it is the base.
    fn locale(&self) -> Option<&Locale> {
        self.entry.locale().filter(|locale| !locale.is_base())
    }

    /// Leads to the conflicts that this form cannot show.
    pub fn other_contests(&self, visit: &Visit) -> Markup {
        let base = self.entry.locales().base().map_or("", Locale::code);
        html! {
            @for code in &self.contested_elsewhere {
                @let tag = code.as_deref().unwrap_or_default();
                p.notice.warn {
                    "Someone has published another change to this entry in "
                    (locales::name(code.as_deref().unwrap_or(base))) ". "
                    a href=(urls::editor_in(&self.entry.id, tag, visit.query.raw("set"))) {
                        "Choose what stands there"
                    } "."
                }
            }
        }
    }

    /// Why the engine has refused a save, for a person.
    pub fn refusal_of(stored: Option<&Self>, error: Error) -> Error {
        if stored.is_none_or(|stored| stored.contested_elsewhere.is_empty()) {
            return editor::overtaken(error);
        }
        let mut faults = error.into_faults();
        if faults.iter().any(|fault| fault.is(Code::VersionConflict)) {
            faults = vec![Fault::of(Code::VersionConflict, CONTESTED_TWICE)];
        }
        faults.into()
    }

    /// `contents` gives the form's value for an entry.
    pub fn contest(&self, contents: fn(&Entry) -> Value) -> Option<Contest> {
        let [base, published] = self.sides.as_ref()?;
        Some(Contest {
            base: contents(base),
            published: contents(published),
        })
    }

    /// The form shows the set's changes laid over the published version, so that one has been read.
    /// To say so settles every conflict, so it waits while another locale has one.
    pub fn expected(&self) -> Expected {
        let read = match &self.live {
            Some(_) if !self.contested_elsewhere.is_empty() => &self.entry,
            Some(live) if self.is_in_set && !self.is_rival => live,
            _ => &self.entry,
        };
        Expected::Version(read.version())
    }

    /// Those that a write must name, changed or not, to be accepted.
    pub fn fields_to_name(&self) -> Vec<String> {
        let mut names = self.contested.clone();
        names.extend(self.misfits().map(|(field, _)| field.name.clone()));
        names
    }

    /// The fields whose stored values do not convert to their present type.
    fn misfits(&self) -> impl Iterator<Item = (&Field, &Value)> {
        let doc = self.entry.published.version.entry();
        let fields = self.entry.content_type.fields.iter();
        fields.filter_map(move |field| {
            let stored = match self.locale() {
                Some(locale) => doc?.translation(field, locale)?.value,
                None => doc?.values.get(&field.id)?,
            };
            let is_read = stored.is_null() || self.entry.values.contains_key(&field.name);
            (!is_read).then_some((field, stored))
        })
    }

    /// Tells the next save which of those the form has warned of.
    pub fn misfit_mark(&self) -> Markup {
        let ids: Vec<&str> = self.misfits().map(|(field, _)| &*field.id).collect();
        html! { input type="hidden" name=(MISFITS) value=(ids.join(" ")); }
    }

    /// A save replaces them, so it must come from a form that said so.
    pub fn check_misfits_seen(&self, sent: &Fields) -> Result<(), Fault> {
        let mut misfits = self.misfits();
        if misfits.all(|(field, _)| sent.raw(MISFITS).contains(&*field.id)) {
            return Ok(());
        }
        let message = "Nothing is saved yet: a field has got a type that its value does not fit. \
                       See what is marked, then save again.";
        Err(Fault::of(Code::ValueInvalid, message))
    }

    pub fn misfit_errors(&self) -> Vec<InputError> {
        let errors = self.misfits().map(|(field, stored)| {
            let live = self.live.as_ref().filter(|_| self.locale().is_none());
let earlier = live.and_then(|live| {
                let then = live.content_type.field_by_id(&field.id)?;
                live.values.get(&then.name)
            });
            let held = compact(earlier.unwrap_or(stored)).replace('`', "'");
            InputError {
                name: format!("{ROOT}.{}", field.id),
                message: format!(
                    "It holds `{held}`, which does not fit its new type. What you save replaces that."
                ),
            }
        });
        errors.collect()
    }

    pub fn badge(&self) -> Markup {
        html! {
            @match &self.live {
                None => span.badge.warn { "Not live yet" },
                Some(_) if self.is_in_set => span.badge.warn { "Changed, not live yet" },
                Some(_) => span.badge.good { "Live" },
            }
        }
    }
}
