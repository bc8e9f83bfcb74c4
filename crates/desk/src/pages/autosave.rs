//! Keeps what is typed into an editor until it is saved or given up.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use fluentcms_engine::Autosave;
use jiff::{SignedDuration, Timestamp};
use maud::{Markup, html};

use super::unknown_action;
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::once;
use crate::show::{text, urls, widgets};
use crate::visit::{Visit, go};

/// The input that names one loading of a form.
pub const PAGE_ID: &str = "page_id";

/// The body is the form as it would be sent. The reply is 410 for a page that has been saved.
pub async fn keep(visit: Visit, fields: Fields) -> PageResult {
    let form = urls::ours(visit.query.raw("form")).ok_or_else(unknown_action)?;
    let Visit { engine, person, .. } = &visit;
    // A browser's own copy may outlive its person's session.
    if visit.query.raw("person") != person.id {
        return Ok(StatusCode::FORBIDDEN.into_response());
    }
    if fields.raw("edit") == "discard" {
        engine
            .end_autosave(person, form, fields.raw(PAGE_ID))
            .await?;
        return Ok(go(urls::ours(visit.query.raw("back")).unwrap_or(form)));
    }
    let mut typed = Autosave::default();
    typed.form = form.to_owned();
    typed.page_id = fields.raw(PAGE_ID).to_owned();
    typed.title = visit.query.raw("title").to_owned();
    typed.content = fields.encode();
    // An age, since the browser's clock may be wrong.
    if let Some(milliseconds) = visit.query.get("age").and_then(|age| age.parse().ok()) {
        let age = SignedDuration::from_millis(milliseconds);
        typed.typed_at = Timestamp::now().checked_sub(age).ok();
    }
    if engine.autosave(person, typed).await? {
        Ok(StatusCode::NO_CONTENT.into_response())
    } else {
        Ok(StatusCode::GONE.into_response())
    }
}

impl Visit {
    /// What this page's form holds that was never saved, and since when.
    pub async fn unsaved_typing(&self) -> Result<Option<(Fields, Timestamp)>, Failure> {
        let kept = self.engine.autosaved(&self.person, &self.here(&[])).await?;
        Ok(kept.map(|(content, at)| (Fields::parse(content.as_bytes()), at)))
    }

    pub async fn forget_typing(&self, sent: &Fields) -> Result<(), Failure> {
        if let Some(page_id) = sent.get(PAGE_ID) {
            let form = self.here(&[]);
            self.engine
                .end_autosave(&self.person, &form, page_id)
                .await?;
        }
        Ok(())
    }
}

/// Where the form at this address is kept.
pub fn url(visit: &Visit, form: &str) -> String {
    urls::with("/autosave", &[("form", form), ("person", &visit.person.id)])
}

/// The way back to each form that was left with unsaved work.
pub async fn unsaved_forms(visit: &Visit) -> Result<Markup, Failure> {
    let forms = visit.engine.unsaved_forms(&visit.person).await?;
    Ok(html! {
        @if !forms.is_empty() {
            section.stack {
                h2 { "Typed, and not saved" }
                @for unsaved in &forms {
                    @let back = visit.here(&[]);
                    @let action = urls::with(&url(visit, &unsaved.form), &[("back", &back)]);
                    form.row.spread method="post" action=(action)
                        data-confirm="Discard what you typed there?"
                    {
                        (once::mark())
                        input type="hidden" name=(PAGE_ID) value="none";
                        span {
                            a href=(unsaved.form) { (text::clipped(&unsaved.title, 80)) }
                            span.quiet { " · " (widgets::time(unsaved.saved_at)) }
                        }
                        button.small name="edit" value="discard" { "Discard" }
                    }
                }
            }
        }
    })
}
