//! Work that people give to agents: requests, tasks, and the runs in which a built-in agent does
//! either. None of it is content: these are rows, audited, and outside every digest.

mod binding;
mod built_in;
mod requests;
mod runs;
mod sight;
mod tasks;

pub(crate) use self::built_in::{Assignment, NEVER, refuse_downloads};
pub use self::requests::{NewRequest, Request, RequestQuery, RequestStatus, RequestSubject};
pub use self::runs::{
    Brief, Ending, FailureCause, Operator, Run, RunLimits, RunQuery, RunState, RunStep, Shift,
    StepContent, Trigger,
};
pub(crate) use self::tasks::Wish;
pub use self::tasks::{Catalogue, LibraryTask, Task, TaskDefinition, TaskEvent};
