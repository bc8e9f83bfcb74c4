//! A resource: a document that a client reads at a fixed or templated URI.

use std::sync::Arc;

use crate::handler::{self, Handler, ToolFuture};
use crate::{Context, ToolResult, UriParams};

/// A group of related resources.
pub trait ResourceProvider {
    fn resources(&self) -> Vec<Resource>;
}

#[derive(Clone)]
pub struct Resource {
    /// A URI, or a template such as `fluentcms://entries/{type}/{key}`, whose last variable may
    /// hold `/`.
    pub uri: String,
    pub name: String,
    pub description: String,
    /// Unless this is JSON, a handler that returns a string has it sent as it is.
    pub media_type: String,
    handler: Handler<UriParams>,
}

impl Resource {
    pub fn new<F, R>(uri: &str, name: &str, description: &str, media_type: &str, handler: F) -> Self
    where
        F: Fn(Context, UriParams) -> R + Send + Sync + 'static,
        R: Future<Output = ToolResult> + Send + 'static,
    {
        let boxed = move |context, params| -> ToolFuture { Box::pin(handler(context, params)) };
        Self::with_handler(uri, name, description, media_type, Arc::new(boxed))
    }

    fn with_handler(
        uri: &str,
        name: &str,
        description: &str,
        media_type: &str,
        handler: Handler<UriParams>,
    ) -> Self {
        Self {
            uri: uri.to_owned(),
            name: name.to_owned(),
            description: description.to_owned(),
            media_type: media_type.to_owned(),
            handler,
        }
    }

    pub fn is_template(&self) -> bool {
        self.uri.contains('{')
    }

    pub async fn read(&self, context: Context, params: UriParams) -> ToolResult {
        handler::run(&self.name, &self.handler, context, params).await
    }
}
