//! Runs work that grows with the site without holding up other requests.

use fluentcms_engine::Engine;

use crate::failure::Failure;

type Work<T> = Box<dyn FnOnce() -> Result<T, Failure> + Send>;

/// In the visitor's turn. The work is boxed, so that this is compiled once for each result and not
/// for each page.
pub async fn run_blocking<T: Send + 'static>(
    engine: Engine,
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    let work: Work<T> = Box::new(work);
    engine.in_turn(work).await?
}
