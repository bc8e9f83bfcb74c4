//! Proposing changes to the site's settings.
//!
//! The form carries the settings that it was opened on, and only what differs from those is
//! written. It therefore undoes nothing that was published while it was open.

use fluentcms_core::finding::Finding;
use fluentcms_core::{Code, Fault, settings};
use fluentcms_engine::View;
use maud::{Markup, html};
use serde_json::{Map, Value, json};

use super::destination::faults_for_a_person;
use super::settings_form::{self, at, put};
use super::unknown_action;
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::show::values::compact;
use crate::show::{setting_changes, text, widgets};
use crate::visit::Visit;

pub async fn show(visit: Visit) -> PageResult {
    let editor = SettingsEditor::open(&visit, None).await?;
    let control = settings_form::control(editor.view.site(), &editor.shown);
    let typed = control.typed(&editor.shown);
    editor.page(&visit, &Fields::default(), &typed, &[]).await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    let shown = serde_json::from_str(fields.raw("shown")).map_err(|_| unknown_action())?;
    let mut editor = SettingsEditor::open(&visit, Some(shown)).await?;
    let control = settings_form::control(editor.view.site(), &editor.shown);
    let typed = control.sent(&fields, "settings");
    let mut changes = settings_form::changes(editor.view.site(), &editor.shown, &typed);
    let clashes = editor.catch_up(&changes);
    if !clashes.is_empty() {
        return editor.page(&visit, &fields, &typed, &clashes).await;
    }
    if fields.serial("settles") == Some(editor.published_version) {
        editor.settle(&mut changes);
    }
    if changes.is_empty() && !visit.query.has("set") {
        return visit.conclude(&fields, None, "/settings").await;
    }
    let Visit { engine, actor, .. } = &visit;
    let target = visit.target(&fields, "Change the site's settings");
    let base = Some(editor.published_version);
    match engine
        .update_settings(actor, &target, patch(changes), base)
        .await
    {
        Ok(written) => {
            visit
                .conclude(&fields, Some(written.change_set), "/settings")
                .await
        }
        Err(error) => {
            editor
                .page(&visit, &fields, &typed, &faults_for_a_person(error))
                .await
        }
    }
}

struct SettingsEditor {
    view: View,
    /// What the form was opened on.
    shown: Value,
    published_version: i64,
    /// Where the set under review clashes with what has been published since it was written.
    contests: Vec<Finding>,
}

impl SettingsEditor {
    async fn open(visit: &Visit, shown: Option<Value>) -> Result<Self, Failure> {
        let Visit { engine, actor, .. } = visit;
        let published_version = engine.site_view(actor, None).await?.settings().version;
        let view = visit.view().await?;
        let mut contests = Vec::new();
        if let Some(set) = visit.query.get("set") {
            contests = engine.conflicts_on(actor, set, &settings::item()).await?;
        }
        Ok(Self {
            shown: shown.unwrap_or_else(|| settings_form::shown(&view)),
            view,
            published_version,
            contests,
        })
    }

    /// Gives a fault for each of the changed settings that someone else has changed too. From then
    /// on it counts as seen.
    fn catch_up(&mut self, changes: &Map<String, Value>) -> Vec<Fault> {
        let present = settings_form::shown(&self.view);
        let mut clashes = Vec::new();
        for (path, new) in changes {
            let theirs = at(&present, path);
            if theirs == at(&self.shown, path) || settings_form::stored(&present, path) == *new {
                continue;
            }
            let value = if theirs.is_null() {
                "empty".to_owned()
            } else {
                format!("`{}`", compact(theirs))
            };
            let message = format!(
                "{} has become {value} since you opened this form. Save again to let yours stand.",
                setting_changes::subject(path)
            );
            clashes.push(Fault::of(Code::VersionConflict, message).at(path));
            put(&mut self.shown, path, theirs.clone());
        }
        clashes
    }

    /// Naming a contested setting lets the set's value stand, though the person left it alone.
    fn settle(&self, changes: &mut Map<String, Value>) {
        for path in self
            .contests
            .iter()
            .filter_map(|contest| contest.path.as_ref())
        {
            let value = settings_form::stored(&self.shown, path);
            changes.entry(path).or_insert(value);
        }
    }

    async fn page(
        &self,
        visit: &Visit,
        fields: &Fields,
        typed: &Value,
        faults: &[Fault],
    ) -> PageResult {
        let control = settings_form::control(self.view.site(), &self.shown);
        let destination = visit.destination(fields, html! {}).await?;
        let body = html! {
            form.stack method="post" {
                input type="hidden" name="shown" value=(self.shown);
                (self.contest_notice())
                div.card.padded.settings { (control.render("settings", typed, faults)) }
                (destination)
            }
        };
        let actions = widgets::button_link("/redirects", "Redirects");
        Ok(visit.page("Edit the site's settings", actions, faults, body))
    }

    fn contest_notice(&self) -> Markup {
        html! {
            @if !self.contests.is_empty() {
                div.notice.warn role="status" {
                    @for contest in &self.contests {
                        @let (what, _) = contest.message.rsplit_once(". ").unwrap_or_default();
                        p { (text::message(what)) "." }
                    }
                    p { "What you save replaces it." }
                }
                input type="hidden" name="settles" value=(self.published_version);
            }
        }
    }
}

/// As a JSON merge patch.
fn patch(changes: Map<String, Value>) -> Map<String, Value> {
    let mut patch = json!({});
    for (path, value) in changes {
        put(&mut patch, &path, value);
    }
    patch.as_object().cloned().unwrap_or_default()
}
