//! On whose behalf a task works.

use std::net::{IpAddr, Ipv6Addr};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use fluentcms_core::Fault;
use fluentcms_store::Writes;
use tokio::sync::SetOnce;

use crate::Actor;

tokio::task_local! {
    static ERRAND: Option<Errand>;
}

/// Somebody whose costly work takes turns with that of others.
///
/// Each edge of the server names its caller with [`Caller::run`], and the innermost name holds. A
/// listener does so once for each connection:
///
/// ```text
/// tokio::spawn(Caller::at(peer.ip()).run(connection));
/// ```
///
/// A task that is spawned from there starts with no caller. Such a task is taken for the process's
/// own urgent work, which waits for no turn, so give background work to [`Caller::system`], and
/// work for a request to [`Caller::current`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Caller(Identity);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Identity {
    Address(IpAddr),
    Token(Arc<str>),
    Account(Arc<str>),
    Person(Arc<str>),
    System,
    /// Others wait for a caller's jobs, and for the builds that it has claimed. So neither waits
    /// behind that caller's own work.
    JobsOf(Arc<Identity>),
    SharedBy(Arc<Identity>),
}

impl Caller {
    /// An anonymous client. One IPv6 network counts once, since a client has all its addresses.
    pub fn at(address: IpAddr) -> Self {
        let address = match address.to_canonical() {
            IpAddr::V6(full) => IpAddr::V6(Ipv6Addr::from_bits(full.to_bits() >> 64 << 64)),
            short => short,
        };
        Self(Identity::Address(address))
    }

    /// A front end, on a route that refuses an unknown token before it does anything costly.
    pub fn with_token(token: &str) -> Self {
        Self(Identity::Token(token.into()))
    }

    /// A person or an agent. The agents of one sponsor count as one, apart from their sponsor.
    pub fn of(actor: &Actor) -> Self {
        match actor {
            Actor::Agent(agent) => Self::with_account(agent.account()),
            Actor::Person(_) => Self(Identity::Person(actor.id().into())),
        }
    }

    pub(crate) fn with_account(account: &str) -> Self {
        Self(Identity::Account(account.into()))
    }

    /// The server's own background work. It takes turns, but is never refused.
    pub fn system() -> Self {
        Self(Identity::System)
    }

    /// This task's caller, or else the system.
    pub fn current() -> Self {
        Errand::current().map_or_else(Self::system, |errand| errand.caller())
    }

    /// Does `work` as this caller.
    pub fn run<F: Future>(self, work: F) -> impl Future<Output = F::Output> {
        let must_finish = self.0 == Identity::System;
        Errand::new(self, must_finish).scope(work)
    }

    /// The same for a job, which has nobody to try again, and so is never refused.
    pub(crate) fn run_job<F: Future>(self, work: F) -> impl Future<Output = F::Output> {
        Errand::new(Self(Identity::JobsOf(Arc::new(self.0))), true).scope(work)
    }

    /// The same, but once `stop` gives a fault, whatever is costly in `work` fails with it. The
    /// rest goes on, and so does all of a `work` that has begun to write.
    pub async fn run_until<F: Future>(
        self,
        stop: impl Future<Output = Fault>,
        work: F,
    ) -> F::Output {
        let errand = Errand::new(self, false);
        let mut work = pin!(errand.clone().scope(work));
        tokio::select! {
            biased;
            output = &mut work => return output,
            fault = stop => errand.0.stop.set(fault).ok(),
        };
        work.await
    }
}

/// One request, connection or job of a caller.
#[derive(Clone)]
pub(super) struct Errand(Arc<Terms>);

struct Terms {
    caller: Caller,
    must_finish: bool,
    writes: Arc<Writes>,
    stop: SetOnce<Fault>,
    /// How many [`Precedence`]s it has.
    shared_builds: AtomicUsize,
}

impl Errand {
    fn new(caller: Caller, must_finish: bool) -> Self {
        Self(Arc::new(Terms {
            caller,
            must_finish,
            writes: Arc::default(),
            stop: SetOnce::new(),
            shared_builds: AtomicUsize::new(0),
        }))
    }

    fn scope<F: Future>(self, work: F) -> impl Future<Output = F::Output> {
        self.0.writes.clone().of(ERRAND.scope(Some(self), work))
    }

    fn current() -> Option<Self> {
        ERRAND.try_with(Option::clone).ok()?
    }

    /// This task's, unless its work must not wait.
    pub fn taking_turns() -> Option<Self> {
        let errand = Self::current()?;
        (!errand.0.writes.is_open()).then_some(errand)
    }

    pub fn caller(&self) -> Caller {
        self.0.caller.clone()
    }

    /// A failure after a commit would tell the caller that nothing was written. A connection's
    /// commits are those of earlier requests.
    pub fn may_fail(&self) -> bool {
        let is_one_request = matches!(self.0.caller.0, Identity::Account(_) | Identity::Person(_));
        let has_written = is_one_request && self.0.writes.has_committed();
        !self.0.must_finish && !has_written
    }

    /// Whose line its work waits in now.
    pub fn line(&self) -> Caller {
        let caller = self.caller();
        if self.0.shared_builds.load(Ordering::Relaxed) == 0 {
            return caller;
        }
        Caller(Identity::SharedBy(Arc::new(caller.0)))
    }

    pub fn why_stopped(&self) -> Option<Fault> {
        self.0.stop.get().cloned()
    }

    pub async fn stopped(&self) -> Fault {
        self.0.stop.wait().await.clone()
    }
}

/// False for a task that holds the site's lock, or has no caller.
pub(crate) fn takes_turns() -> bool {
    Errand::taking_turns().is_some()
}

/// Does `work` with no caller, so that it waits for no turn.
pub(crate) fn urgently<F: Future>(work: F) -> impl Future<Output = F::Output> {
    ERRAND.scope(None, work)
}

/// While it lives, this task's work has a line apart from its caller's, since other callers may
/// be waiting for the result.
pub(crate) struct Precedence(Option<Errand>);

impl Precedence {
    pub fn take() -> Self {
        let errand = Errand::current();
        if let Some(errand) = &errand {
            errand.0.shared_builds.fetch_add(1, Ordering::Relaxed);
        }
        Self(errand)
    }
}

impl Drop for Precedence {
    fn drop(&mut self) {
        if let Some(errand) = &self.0 {
            errand.0.shared_builds.fetch_sub(1, Ordering::Relaxed);
        }
    }
}
