//! The built-in agent: a model that is given the toolbox, and nothing else.
//!
//! Every call goes through [`Toolbox::call`] as the agent, so scopes, caps, the log and review hold
//! as they do for any other. The engine keeps a run to its limits and to one set.

mod briefing;
mod library;
mod session;
mod toolkit;

use std::pin::Pin;

use fluentcms_engine::{Ending, Operator, Shift};
use fluentcms_tools::Toolbox;

pub use self::library::library;
use self::session::Session;

pub struct Runner {
    toolbox: Toolbox,
}

impl Runner {
    pub fn new(toolbox: Toolbox) -> Self {
        Self { toolbox }
    }
}

impl Operator for Runner {
    fn operate(&self, shift: Shift) -> Pin<Box<dyn Future<Output = Ending> + Send + '_>> {
        Box::pin(async move {
            let work = async { Session::begin(&self.toolbox, shift).await?.work().await };
            match work.await {
                Ok(last_words) => Ending::Done(last_words),
                Err(ending) => ending,
            }
        })
    }
}
