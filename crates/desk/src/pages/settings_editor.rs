//! Proposing changes to the site's settings.

use fluentcms_core::settings;
use fluentcms_engine::Error;
use serde_json::{Map, Value, json};

use super::editor::{self, Contest, Dressing, Editor, Subject, Unsaved, Written};
use super::settings_form::{self, at, put};
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::show::widgets;
use crate::visit::Visit;

pub async fn show(mut visit: Visit) -> PageResult {
    let unsaved = Unsaved::load(&mut visit).await?;
    editor::show(&visit, SettingsEditor::open(&visit).await, unsaved).await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    editor::save(&visit, &SettingsEditor::open(&visit).await?, &fields).await
}

struct SettingsEditor {
    subject: Subject,
    published_version: i64,
    /// The paths of the settings that the set changes, and that have been published anew since.
    contested: Vec<String>,
}

impl SettingsEditor {
    async fn open(visit: &Visit) -> Result<Self, Failure> {
        let Visit { engine, actor, .. } = visit;
        let live = engine.site_view(actor, None).await?;
        let view = visit.view().await?;
        let mut contested = Vec::new();
        let mut base = Value::Null;
        let locales = view.site().locales().clone();
        if let Some(set) = visit.set_id() {
            let conflicts = engine.conflicts_on(actor, set, &settings::item()).await?;
            contested.extend(conflicts.into_iter().filter_map(|conflict| conflict.path));
            let sides = engine
                .contest_on(&visit.person, set, &settings::item())
                .await?;
            if let Some(doc) = sides.as_ref().and_then(|sides| sides.base.entry()) {
                base = settings_form::in_form(settings::to_json(doc), &locales);
            }
        }
        let present = settings_form::shown(&view, &locales);
        let published = settings_form::shown(&live, &locales);
        let subject = Subject {
            control: settings_form::control(view.site(), &present),
            view,
            is_new: false,
            follows_a_type: false,
            contest: contest([&base, &present, &published], &contested),
            present,
        };
        Ok(Self {
            subject,
            published_version: live.settings().version,
            contested,
        })
    }
}

/// The two sides differ from the set's settings only in those that are contested.
fn contest([base, present, published]: [&Value; 3], contested: &[String]) -> Option<Contest> {
    if contested.is_empty() {
        return None;
    }
    let mut contest = Contest {
        base: present.clone(),
        published: present.clone(),
    };
    for path in contested {
        // A setting with parts is merged part by part.
        let earlier = match at(base, path) {
            parts @ (Value::Array(_) | Value::Object(_)) => parts.clone(),
            _ => json!("What neither has"),
        };
        put(&mut contest.base, path, earlier);
        put(&mut contest.published, path, at(published, path).clone());
    }
    Some(contest)
}

impl Editor for SettingsEditor {
    fn subject(&self) -> &Subject {
        &self.subject
    }

    fn dressing(&self, _: &Visit) -> Dressing {
        Dressing {
            title: "Edit the site's settings".to_owned(),
            actions: widgets::button_link("/redirects", "Redirects"),
            ..Dressing::default()
        }
    }

    async fn write(&self, visit: &Visit, sent: &Fields, value: Value) -> Result<Written, Error> {
        let site = self.subject.view.site();
        let mut changes = settings_form::changes(site, &self.subject.present, &value);
        // Naming a contested setting settles it, though it may be as the set has it.
        for path in &self.contested {
            let stored = settings_form::stored(site, &self.subject.present, &value, path);
            changes.insert(path.clone(), stored);
        }
        let back = "/settings".to_owned();
        if changes.is_empty() {
            return Ok(Written::saved(None, back));
        }
        let target = visit.target(sent, "Change the site's settings");
        let base = Some(self.published_version);
        let writing = (visit.engine).update_settings(&visit.actor, &target, patch(changes), base);
        let set = Some(writing.await.map_err(editor::overtaken)?.change_set);
        Ok(Written::saved(set, back))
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
