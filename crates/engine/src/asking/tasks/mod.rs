//! Work that a built-in agent does again and again: by hand, on a schedule, or on an event.

mod definition;
mod editing;
mod events;
mod memory;
mod timer;

use fluentcms_core::Code;
use fluentcms_core::fault::{clip, suggest};
use fluentcms_store::Db;
use jiff::Timestamp;
use serde::Serialize;

pub use self::definition::{Catalogue, LibraryTask, TaskDefinition, TaskEvent};
pub(crate) use self::memory::Wish;
use crate::error::refuse;
use crate::{ActorRef, Engine, Result};

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Task {
    pub id: String,
    pub agent: ActorRef,
    #[serde(flatten)]
    pub definition: TaskDefinition,
    /// When its schedule next starts it.
    pub next_run_at: Option<Timestamp>,
    pub created_at: Timestamp,
}

impl Task {
    /// Oldest first.
    pub(crate) async fn all(db: &mut Db) -> Result<Vec<Self>> {
        let mut tasks = Vec::new();
        for row in db.tasks().await? {
            tasks.push(Self::from_row(db, row).await?);
        }
        Ok(tasks)
    }

    pub(super) async fn with_id(db: &mut Db, id: &str) -> Result<Option<Self>> {
        match db.tasks().await?.into_iter().find(|row| row.id == id) {
            Some(row) => Ok(Some(Self::from_row(db, row).await?)),
            None => Ok(None),
        }
    }

    /// By its name, in any letter case, or by its id.
    pub(super) async fn find(db: &mut Db, name: &str) -> Result<Self> {
        let tasks = Self::all(db).await?;
        let wanted = name.trim().to_lowercase();
        for task in &tasks {
            if task.id == wanted || task.definition.name.to_lowercase() == wanted {
                return Ok(task.clone());
            }
        }
        let names = tasks.iter().map(|task| task.definition.name.as_str());
        let advice = suggest(name, names);
        let message = format!("There is no task `{}`. {advice}", clip(name, 80));
        refuse(Code::TaskNotFound, message)
    }
}

impl Engine {
    pub async fn tasks(&self) -> Result<Vec<Task>> {
        Task::all(&mut self.0.store.read().await?).await
    }

    pub async fn task(&self, name: &str) -> Result<Task> {
        Task::find(&mut self.0.store.read().await?, name).await
    }
}
