//! A handler's way to the site, and who is calling.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Actor, Declaration, Engine};

use crate::{ToolError, ToolResult};

#[derive(Clone)]
pub struct Context(Link);

#[derive(Clone)]
enum Link {
    Site(Engine, Actor),
    Detached { asked: Arc<AtomicBool> },
}

impl Context {
    pub fn new(engine: Engine, actor: Actor) -> Self {
        Self(Link::Site(engine, actor))
    }

    /// A context with no site behind it, for testing what a tool does before it reads anything.
    pub fn detached() -> Self {
        Self(Link::Detached {
            asked: Arc::default(),
        })
    }

    pub fn site(&self) -> Result<(&Engine, &Actor), ToolError> {
        match &self.0 {
            Link::Site(engine, actor) => Ok((engine, actor)),
            Link::Detached { asked } => {
                asked.store(true, Ordering::Relaxed);
                let message = "This context is detached. Use `Context::new` for a site.";
                Err(Fault::of(Code::SiteUnavailable, message).into())
            }
        }
    }

    /// Works out a reply whose cost grows with the site, in the caller's turn.
    pub async fn in_turn(&self, work: impl FnOnce() -> ToolResult + Send + 'static) -> ToolResult {
        let work: Box<dyn FnOnce() -> ToolResult + Send> = Box::new(work);
        self.site()?.0.in_turn(work).await?
    }

    /// The same, but the sets that it writes to keep this declaration.
    pub(crate) fn declaring(self, declaration: Declaration) -> Self {
        self.with_engine(|engine| engine.declaring(declaration))
    }

    pub(crate) fn with_engine(self, change: impl FnOnce(&Engine) -> Engine) -> Self {
        match self.0 {
            Link::Site(engine, actor) => Self::new(change(&engine), actor),
            Link::Detached { .. } => self,
        }
    }

    /// Whether this detached context, or a clone of it, was asked for the site.
    pub fn site_was_asked(&self) -> bool {
        matches!(&self.0, Link::Detached { asked } if asked.load(Ordering::Relaxed))
    }
}
