//! What an admin says of a task, and what makes that valid.

use std::str::FromStr;

use fluentcms_core::fault::{clip, suggest};
use fluentcms_core::{Code, Fault};
use serde::{Deserialize, Serialize};

use super::timer::Timetable;
use crate::asking::RunLimits;
use crate::error::required_text;
use crate::{Engine, Result};

const NAME_LIMIT: usize = 64;
const PROMPT_LIMIT: usize = 20_000;
const MODEL_LIMIT: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TaskDefinition {
    pub name: String,
    pub prompt: String,
    /// With none, every tool that its agent may call.
    pub tools: Vec<String>,
    /// Another model of the server's provider.
    pub model: Option<String>,
    pub cron: Option<String>,
    /// The time zone of `cron`. With none, UTC.
    pub zone: Option<String>,
    pub on: Vec<TaskEvent>,
    /// It runs only by hand.
    pub paused: bool,
    #[serde(flatten)]
    pub limits: RunLimits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TaskEvent {
    Publish,
    FactsStale,
    TranslationOutdated,
}

impl TaskEvent {
    pub const ALL: &[Self] = &[Self::Publish, Self::FactsStale, Self::TranslationOutdated];

    pub fn name(self) -> &'static str {
        match self {
            Self::Publish => "publish",
            Self::FactsStale => "facts_stale",
            Self::TranslationOutdated => "translation_outdated",
        }
    }

    /// What follows "It starts".
    pub fn occasion(self) -> &'static str {
        match self {
            Self::Publish => "after a publish",
            Self::FactsStale => "when a fact goes stale",
            Self::TranslationOutdated => "when a translation becomes outdated",
        }
    }
}

impl FromStr for TaskEvent {
    type Err = &'static str;

    fn from_str(name: &str) -> std::result::Result<Self, Self::Err> {
        match name.trim().replace('-', "_").as_str() {
            "publish" => Ok(Self::Publish),
            "facts_stale" | "fact_stale" | "stale_fact" => Ok(Self::FactsStale),
            "translation_outdated" | "outdated_translation" => Ok(Self::TranslationOutdated),
            _ => Err("use publish, facts_stale or translation_outdated"),
        }
    }
}

/// A task from which an admin can start, and that an assistant can be given as a prompt.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LibraryTask {
    pub name: String,
    pub title: String,
    pub description: String,
    pub prompt: String,
    pub tools: Vec<String>,
}

impl LibraryTask {
    pub fn new(name: &str, title: &str, description: &str, prompt: &str, tools: &[&str]) -> Self {
        Self {
            name: name.to_owned(),
            title: title.to_owned(),
            description: description.to_owned(),
            prompt: prompt.trim().to_owned(),
            tools: tools.iter().map(|tool| (*tool).to_owned()).collect(),
        }
    }

    /// A task of the same name, which nothing starts yet.
    pub fn definition(&self) -> TaskDefinition {
        TaskDefinition {
            name: self.name.clone(),
            prompt: self.prompt.clone(),
            tools: self.tools.clone(),
            ..TaskDefinition::default()
        }
    }
}

/// What tasks are made from. The engine itself knows no tool.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Catalogue {
    pub library: Vec<LibraryTask>,
    /// The names of the site's tools.
    pub tools: Vec<String>,
}

impl Catalogue {
    pub fn library_task(&self, name: &str) -> std::result::Result<&LibraryTask, Fault> {
        let wanted = name.trim().to_lowercase().replace('_', "-");
        if let Some(task) = self.library.iter().find(|task| task.name == wanted) {
            return Ok(task);
        }
        let names: Vec<&str> = self.library.iter().map(|task| &*task.name).collect();
        let message = format!(
            "The library has no task `{}`. Use one of: {}.",
            clip(name, 80),
            names.join(", ")
        );
        Err(Fault::of(Code::TaskNotFound, message))
    }
}

impl Engine {
    /// Only the first call counts.
    pub fn use_catalogue(&self, library: Vec<LibraryTask>, tools: Vec<String>) {
        self.0.catalogue.set(Catalogue { library, tools }).ok();
    }

    pub fn catalogue(&self) -> &Catalogue {
        static EMPTY: Catalogue = Catalogue {
            library: Vec::new(),
            tools: Vec::new(),
        };
        self.0.catalogue.get().unwrap_or(&EMPTY)
    }
}

impl TaskDefinition {
    /// When it starts, in a few words.
    pub fn occasions(&self) -> String {
        let mut occasions = Vec::new();
        if let Some(cron) = &self.cron {
            let zone = self.zone.as_deref().unwrap_or("UTC");
            occasions.push(format!("at {cron} ({zone})"));
        }
        occasions.extend(self.on.iter().map(|event| event.occasion().to_owned()));
        if occasions.is_empty() {
            return "by hand".to_owned();
        }
        if self.paused {
            return "by hand, while it is paused".to_owned();
        }
        occasions.join(", and ")
    }

    pub(super) fn valid(self, catalogue: &Catalogue) -> Result<Self> {
        let name = required_text("name", &self.name, NAME_LIMIT)?;
        if name.contains(char::is_control) {
            let message = "Give the task a name on one line.";
            return Err(Fault::of(Code::ArgumentInvalid, message).at("name").into());
        }
        let given = |text: Option<String>| {
            let text = text?.trim().to_owned();
            (!text.is_empty()).then_some(text)
        };
        let model = given(self.model).map(|name| required_text("model", &name, MODEL_LIMIT));
        let mut on = self.on;
        on.sort_unstable();
        on.dedup();
        let definition = Self {
            name,
            prompt: required_text("prompt", &self.prompt, PROMPT_LIMIT)?,
            tools: known_tools(&self.tools, catalogue)?,
            model: model.transpose()?,
            cron: given(self.cron),
            zone: given(self.zone),
            on,
            paused: self.paused,
            limits: self.limits.valid()?,
        };
        Timetable::of(&definition)?;
        Ok(definition)
    }
}

fn known_tools(given: &[String], catalogue: &Catalogue) -> Result<Vec<String>> {
    let mut tools: Vec<String> = Vec::new();
    for name in given.iter().map(|name| name.trim()) {
        if name.is_empty() || tools.iter().any(|known| known == name) {
            continue;
        }
        if catalogue.tools.iter().all(|known| known != name) {
            let advice = suggest(name, catalogue.tools.iter().map(String::as_str));
            let message = format!("There is no tool `{}`. {advice}", clip(name, 80));
            return Err(Fault::of(Code::ToolNotFound, message).at("tools").into());
        }
        tools.push(name.to_owned());
    }
    Ok(tools)
}
