//! Handlers of any type behind one type, run so that a panic is an ordinary failure.

use std::future::{poll_fn, ready};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::Poll;

use fluentcms_core::{Code, Fault};

use crate::{Context, ToolError, ToolResult};

/// A future that is not boxed is compiled again in every crate that awaits it.
pub type Boxed<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;
pub type ToolFuture = Boxed<'static, ToolResult>;
pub type Handler<Input> = Arc<dyn Fn(Context, Input) -> ToolFuture + Send + Sync>;

pub async fn run<Input>(
    name: &str,
    handler: &Handler<Input>,
    context: Context,
    input: Input,
) -> ToolResult {
    // Calling the handler inside the future also catches a panic from before its first await.
    let mut reply = pin!(async { handler(context, input).await });
    poll_fn(|task| {
        catch_unwind(AssertUnwindSafe(|| reply.as_mut().poll(task)))
            .unwrap_or_else(|_| Poll::Ready(Err(crashed(name))))
    })
    .await
}

pub fn refused(faults: Vec<Fault>) -> ToolFuture {
    Box::pin(ready(Err(faults.into())))
}

pub fn crashed(name: &str) -> ToolError {
    tracing::error!(name, "a handler crashed");
    let message = format!(
        "`{name}` failed inside the server. Try again, and tell the site's operator if it repeats."
    );
    Fault::of(Code::InternalError, message).into()
}
