//! The use cases. Each authorises, writes and audits; tools and the command line only translate to
//! and from them.
//!
//! `actions` change something under the site's lock, and `reads` take no lock.

mod actions;
mod actor;
mod asking;
mod audit;
mod backup;
mod cache;
mod call_log;
mod change_set;
mod connections;
mod conversation;
mod coverage;
mod declaration;
mod error;
mod examine;
mod former_paths;
mod gate;
mod inverse;
mod jobs;
mod line;
mod live;
mod locale;
mod masks;
mod media;
mod memo;
mod models;
mod moves;
mod notices;
mod outbound;
mod partial;
mod passwords;
mod proposals;
mod reads;
mod refusals;
mod sample;
mod search;
mod secrets;
mod sessions;
mod sponsor;
mod standing;
mod stored;
mod strangers;
mod tokens;
mod turns;
mod type_chain;
mod versions;
mod watch;
mod webhooks;
mod workspace;
mod writer;

use std::sync::Arc;

use fluentcms_core::Code;
use fluentcms_core::check_types::CheckTypes;
use fluentcms_core::field_types::FieldTypes;

use fluentcms_store::Store;

pub use self::actions::*;
pub use self::actor::{Actor, ActorKind, ActorRef, Agent, Person, Policy, Role};
pub use self::asking::{
    Brief, Catalogue, Ending, FailureCause, LibraryTask, NewRequest, Operator, Request,
    RequestQuery, RequestStatus, RequestSubject, Run, RunLimits, RunQuery, RunState, RunStep,
    Shift, StepContent, Task, TaskDefinition, TaskEvent, Trigger,
};
pub use self::audit::{
    AuditEvent, AuditExport, AuditHead, AuditQuery, AuditSearch, CallSearch, LogChoices,
    Unreviewed, UnreviewedQuery,
};
pub use self::backup::{Contents, LostFile, Manifest};
pub use self::call_log::{LoggedCall, ToolCall};
pub use self::change_set::{ChangeSet, Decision, Verdict};
pub use self::connections::{
    Authorization, ConnectedClient, ConnectionRules, ConsentRequest, IssuedTokens, Limits,
    OAuthError,
};
pub use self::conversation::{Amended, Comment, Earlier, Interim, Look, Marks, NewComment, Thread};
pub use self::coverage::Shortfall;
pub use self::declaration::Declaration;
pub use self::error::{Error, Result};
pub use self::examine::Report;
pub use self::jobs::Progress;
pub use self::media::{LARGEST_SIDE, Rendition, Signer, Treatment};
pub use self::models::{Dialogue, Model, ModelApi, ModelCall, Spoken, WantedCall};
pub use self::notices::{MailStatus, NoticeChoices, Pace, Topic};
pub use self::outbound::{Download, Mailer, OutboundRules};
pub use self::partial::PartialFile;
pub use self::reads::*;
pub use self::search::{SEARCH_DEPTH, Searched};
pub use self::sponsor::{Initiator, Sponsor};
pub use self::standing::{Missed, Turn};
pub use self::tokens::Token;
pub use self::turns::Caller;
use self::turns::{compute, compute_at_once};
pub use self::webhooks::{
    Attempt, Delivery, WEBHOOK_EVENTS, Webhook, WebhookFormat, WebhookStatus,
};
pub use self::workspace::{Autosave, Sending, UnsavedForm};
pub use fluentcms_search::{Hit, Search};

#[derive(Clone, Default)]
pub struct Settings {
    /// Where people reach the site, without a slash at the end.
    pub public_url: String,
    pub field_types: FieldTypes,
    pub check_types: CheckTypes,
    /// With none, nothing is ever contacted.
    pub model: Option<Model>,
    /// Where media files are kept: a folder, or `s3://BUCKET/PREFIX`.
    pub media: String,
}

#[derive(Clone)]
pub struct Engine(Arc<Parts>, Terms);

/// What holds for the writes of one request.
#[derive(Clone, Default)]
struct Terms {
    premise: Option<Arc<standing::Premise>>,
    declaration: Option<Arc<Declaration>>,
    locale: locale::LocaleTerms,
    operator: Option<Arc<dyn Operator>>,
}

struct Parts {
    store: Store,
    settings: Settings,
    live: live::Live,
    /// Held by the task that polls the database.
    watching: tokio::sync::Mutex<()>,
    proposals: proposals::Proposals,
    rechecks: reads::Rechecks,
    reroutings: reads::Reroutings,
    masks: masks::Masks,
    rewrites: turns::Lane,
    gate: gate::Gate,
    strangers: strangers::Strangers,
    client_documents: connections::Documents,
    passwords: passwords::Passwords,
    entrance: actions::EntranceState,
    call_log: call_log::CallLog,
    jobs: jobs::Queue,
    editions: reads::Editions,
    search: search::Indexes,
    tokens: tokens::Tokens,
    media: media::Storage,
    resizer: media::Resizer,
    signer: tokio::sync::OnceCell<Signer>,
    outbound: outbound::Outbound,
    post: notices::Post,
    catalogue: std::sync::OnceLock<Catalogue>,
}

impl Engine {
    pub async fn open(database_url: &str, settings: Settings) -> Result<Self> {
        Self::open_within(database_url, settings, OutboundRules::default()).await
    }

    /// Opens a site that contacts only what `rules` allow.
    pub async fn open_within(
        database_url: &str,
        settings: Settings,
        rules: OutboundRules,
    ) -> Result<Self> {
        let media = media::Storage::new(&settings.media)?;
        let store = Store::open(database_url).await.map_err(|error| {
            let message = format!("The database cannot be opened: {error}.");
            fluentcms_core::Fault::of(Code::DatabaseUnavailable, message)
        })?;
        let parts = Parts {
            call_log: call_log::CallLog::start(store.clone()),
            store,
            settings,
            live: live::Live::default(),
            watching: Default::default(),
            proposals: Default::default(),
            rechecks: cache::new(),
            reroutings: cache::new(),
            masks: masks::Masks::default(),
            rewrites: turns::Lane::for_each_caller(),
            gate: gate::Gate::default(),
            strangers: Default::default(),
            client_documents: Default::default(),
            passwords: passwords::Passwords::default(),
            entrance: Default::default(),
            jobs: jobs::Queue::default(),
            editions: Default::default(),
            search: Default::default(),
            tokens: Default::default(),
            media,
            resizer: Default::default(),
            signer: Default::default(),
            outbound: outbound::Outbound::new(rules),
            post: Default::default(),
            catalogue: Default::default(),
        };
        Ok(Self(Arc::new(parts), Terms::default()))
    }

    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// Finishes the jobs that this process caused, writes out the call log and closes the database.
    pub async fn close(&self) -> Result<()> {
        let finished = self.finish_own_jobs().await;
        self.0.call_log.flush().await;
        self.0.store.close().await;
        finished
    }
}

fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// The present, at the precision that is stored.
fn now() -> jiff::Timestamp {
    time_of(jiff::Timestamp::now().as_microsecond())
}

fn time_of(micros: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_microsecond(micros).unwrap_or_default()
}
