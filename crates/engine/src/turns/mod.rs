//! Costly work: it runs off the async workers, takes turns by caller, and stops when nobody wants
//! it. `docs/load.md` says what callers see of this.

mod caller;
mod lane;
mod lines;
mod queue;
mod revocation;
mod threads;

use fluentcms_core::interrupt::{Interrupt, Interrupted};
use tokio::sync::oneshot;

pub use self::caller::Caller;
use self::caller::Errand;
pub(crate) use self::caller::{Precedence, takes_turns, urgently};
pub(crate) use self::lane::Lane;
pub(crate) use self::lines::{InLine, Lines};
pub(crate) use self::queue::WAITING_FOR_ONE;
use self::threads::{Job, Place};
use crate::{Engine, Error, Result};

impl Engine {
    /// Runs costly work in the turn of the task's [`Caller`], at a low priority.
    ///
    /// Past capacity it fails at once, with `too_much_waiting` or `server_busy`. Dropping the
    /// future takes the work out of the queue, or ends it at its next
    /// [`checkpoint`](fluentcms_core::interrupt::checkpoint).
    pub async fn in_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        compute(work).await
    }

    /// Does the steps of an approval or a publish, which wait for no turn and are never refused.
    pub fn urgently<F: Future>(&self, work: F) -> impl Future<Output = F::Output> + use<F> {
        urgently(work)
    }
}

/// [`Engine::in_turn`]. For a task that holds the site's lock, or has no caller, it is
/// [`compute_at_once`].
pub(crate) async fn compute<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    run(Errand::taking_turns(), work).await
}

/// For work that others wait for. It is never refused or queued, and has the usual priority.
pub(crate) async fn compute_at_once<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    run(None, work).await
}

async fn run<T: Send + 'static>(
    errand: Option<Errand>,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    let (sender, mut receiver) = oneshot::channel();
    let job = Box::new(move || {
        sender.send(work()).ok();
    });
    finish(errand, job).await?;
    let crashed = |_| Error::Internal("costly work crashed".to_owned());
    receiver.try_recv().map_err(crashed)
}

/// Returns once the job has run, or crashed. It is not generic, so it is compiled once.
async fn finish(errand: Option<Errand>, job: Job) -> Result<()> {
    let interrupt = Interrupt::default();
    let _on_leaving = RaiseOnDrop(interrupt.clone());
    let (running, ended) = oneshot::channel::<()>();
    let job = move || {
        let _: std::result::Result<(), Interrupted> = interrupt.run(job);
        drop(running);
    };
    let Some(errand) = errand else {
        return Ok(tokio::task::spawn_blocking(job).await?);
    };
    let may_fail = errand.may_fail();
    if may_fail && let Some(fault) = errand.why_stopped() {
        return Err(fault.into());
    }
    let _place = Place::take(errand.line(), may_fail, Box::new(job))?;
    tokio::select! {
        biased;
        _ = ended => Ok(()),
        fault = errand.stopped(), if may_fail => Err(fault.into()),
    }
}

struct RaiseOnDrop(Interrupt);

impl Drop for RaiseOnDrop {
    fn drop(&mut self) {
        self.0.raise();
    }
}

#[cfg(test)]
mod tests;
