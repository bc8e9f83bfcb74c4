//! What a writer says that it is. Nothing checks this, so it is shown as a claim.

use std::sync::Arc;

use serde::Serialize;

use crate::error::required_text;
use crate::{ChangeSet, Engine, Result};

const CHARACTERS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Declaration {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
}

impl Declaration {
    pub fn new(model: Option<&str>, task: Option<&str>) -> Result<Self> {
        let read = |name, text: Option<&str>| {
            text.map(|text| required_text(name, text, CHARACTERS))
                .transpose()
        };
        Ok(Self {
            model: read("model", model)?,
            task: read("task", task)?,
        })
    }

    /// Takes what `later` says, and keeps the rest. Says whether anything is new.
    pub(crate) fn follow(&mut self, later: &Self) -> bool {
        let earlier = self.clone();
        self.model = later.model.clone().or(self.model.take());
        self.task = later.task.clone().or(self.task.take());
        *self != earlier
    }
}

impl Engine {
    /// The same engine, but the sets that it writes to keep this declaration.
    pub fn declaring(&self, declaration: Declaration) -> Self {
        let mut engine = self.clone();
        engine.1.declaration = Some(Arc::new(declaration));
        engine
    }
}

impl ChangeSet {
    /// The latest that its initiator has given.
    pub fn declaration(&self) -> &Declaration {
        &self.standing.declaration
    }
}
