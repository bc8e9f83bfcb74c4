//! Runs work that grows with the site without holding up other requests.

use fluentcms_engine::Error;

use crate::failure::Failure;

type Work<T> = Box<dyn FnOnce() -> Result<T, Failure> + Send>;

/// The work is boxed, so that tokio's task is compiled once for each result and not for each page.
pub async fn run_blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    let work: Work<T> = Box::new(work);
    tokio::task::spawn_blocking(work)
        .await
        .map_err(Error::from)?
}
