//! What a person has typed into a form, and not saved. Only they can read it.

use fluentcms_core::Code;
use fluentcms_core::fault::clip;
use fluentcms_store::AutosaveRow;
use jiff::Timestamp;

use crate::error::{refuse, required_text};
use crate::reads::DAY_MICROS;
use crate::{Engine, Person, Result, now, time_of};

/// The longest key fits, percent-encoded, and the whole fits a row of PostgreSQL's index.
const ADDRESS_CHARACTERS: usize = 2_560;
const FORMS_PER_PERSON: usize = 100;
/// As long as a page can lie open in one session.
const EMPTY_ROWS_KEPT_FOR: i64 = 14 * DAY_MICROS;

#[derive(Default)]
#[non_exhaustive]
pub struct Autosave {
    /// The form's address.
    pub form: String,
    /// Which loading of the form it was typed into.
    pub page_id: String,
    pub title: String,
    pub content: String,
    /// For a copy that a browser has held back.
    pub typed_at: Option<Timestamp>,
}

#[non_exhaustive]
pub struct UnsavedForm {
    pub form: String,
    pub title: String,
    pub saved_at: Timestamp,
}

impl Engine {
    /// Replaces what is kept for the form. It gives false if that page has been saved or given up,
    /// or another has been kept since it was typed, so that a late request undoes nothing.
    pub async fn autosave(&self, person: &Person, typed: Autosave) -> Result<bool> {
        if let Some(typed_at) = typed.typed_at {
            let mut db = self.0.store.read().await?;
            if let Some(row) = db.autosave(&person.id, &typed.form).await?
                && row.page_id != typed.page_id
                && time_of(row.saved_at) > typed_at
            {
                return Ok(false);
            }
        }
        let unsaved = self.unsaved_forms(person).await?;
        let is_new = unsaved.iter().all(|other| other.form != typed.form);
        if is_new && unsaved.len() >= FORMS_PER_PERSON {
            let message = format!(
                "You have {FORMS_PER_PERSON} forms with unsaved work, and no more can be kept. \
                 Save or discard some of them."
            );
            return refuse(Code::LimitExceeded, message);
        }
        let row = AutosaveRow {
            title: clip(&typed.title, 200),
            content: Some(typed.content),
            ..empty_row(person, &typed.form, &typed.page_id)?
        };
        self.store_autosave(row).await
    }

    /// For a page that has been saved or given up.
    pub async fn end_autosave(&self, person: &Person, form: &str, page_id: &str) -> Result<()> {
        self.store_autosave(empty_row(person, form, page_id)?)
            .await?;
        Ok(())
    }

    /// What is kept for the form, and since when.
    pub async fn autosaved(
        &self,
        person: &Person,
        form: &str,
    ) -> Result<Option<(String, Timestamp)>> {
        let mut db = self.0.store.read().await?;
        let Some(row) = db.autosave(&person.id, form).await? else {
            return Ok(None);
        };
        Ok(row.content.map(|content| (content, time_of(row.saved_at))))
    }

    /// Newest first.
    pub async fn unsaved_forms(&self, person: &Person) -> Result<Vec<UnsavedForm>> {
        let mut db = self.0.store.read().await?;
        let mut forms = Vec::new();
        for (form, title, saved_at) in db.autosave_titles(&person.id).await? {
            forms.push(UnsavedForm {
                form,
                title,
                saved_at: time_of(saved_at),
            });
        }
        Ok(forms)
    }

    async fn store_autosave(&self, row: AutosaveRow) -> Result<bool> {
        let empty_since = row.saved_at - EMPTY_ROWS_KEPT_FOR;
        Ok(self.0.store.save_autosave(&row, empty_since).await?)
    }
}

fn empty_row(person: &Person, form: &str, page_id: &str) -> Result<AutosaveRow> {
    Ok(AutosaveRow {
        person_id: person.id.clone(),
        form: required_text("form", form, ADDRESS_CHARACTERS)?,
        page_id: required_text("page", page_id, 100)?,
        title: String::new(),
        content: None,
        saved_at: now().as_microsecond(),
    })
}
