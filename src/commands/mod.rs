//! One file for each command. They only translate between the terminal and the engine.

pub mod agent;
pub mod audit;
mod backup;
mod bar;
pub mod call;
mod client_settings;
pub mod connection;
pub mod import;
mod mcp;
pub mod media;
pub mod migrate;
pub mod request;
pub mod review;
mod review_diff;
mod review_text;
mod review_threads;
pub mod schema;
pub mod serve;
pub mod sign_in;
pub mod task;
pub mod token;
pub mod translations;
pub mod typescript;
pub mod user;
pub mod webhook;

use std::io::{self, Read};

use fluentcms_engine::{Person, Role};
use fluentcms_tools::{Code, Fault, ToolError};

use crate::app::{App, Site, startup_failed};
use crate::cli::{Cli, Command, Common, DEFAULT_ADDRESS, ForPeople, agent_key};
use crate::output::Outcome;

pub async fn run(app: &App, cli: Cli) -> Outcome {
    let Cli { common, command } = cli;
    match command {
        Command::Serve(options) => serve::run(app, &common, options).await,
        Command::Call(options) => call::run(app, &common, options).await,
        Command::Import(options) => import::run(app, &common, *options).await,
        Command::Schema(command) => schema::run(app, &common, command).await,
        Command::Typescript(options) => typescript::run(app, &common, options).await,
        Command::Translations(command) => {
            let site = open(app, &common).await?;
            let outcome = translations::run(&site, &common, command).await;
            close(&site, outcome).await
        }
        Command::Media(command) => {
            let site = open(app, &common).await?;
            let outcome = media::run(&site, &common, command).await;
            close(&site, outcome).await
        }
        Command::Mcp => {
            let site = open(app, &common).await?;
            let outcome = mcp::run(&site).await;
            close(&site, outcome).await
        }
        Command::ForPeople(command) => {
            refuse_agents()?;
            let site = open(app, &common).await?;
            let outcome = run_for_person(&site, &common, command).await;
            close(&site, outcome).await
        }
    }
}

fn refuse_agents() -> Result<(), Fault> {
    if agent_key().is_none() {
        return Ok(());
    }
    let message = "This command is for people, and FLUENTCMS_AGENT_KEY is set. Agents propose; a \
                   person decides.";
    Err(Fault::of(Code::PersonRequired, message))
}

async fn run_for_person(site: &Site, common: &Common, command: ForPeople) -> Outcome {
    match command {
        ForPeople::User(command) => user::run(site, common, command).await,
        ForPeople::SignIn(command) => sign_in::run(site, common, command).await,
        ForPeople::Agent(command) => agent::run(site, common, command).await,
        ForPeople::Connection(command) => connection::run(site, common, command).await,
        ForPeople::Request(command) => request::run(site, common, command).await,
        ForPeople::Task(command) => Box::pin(task::run(site, common, *command)).await,
        ForPeople::Review(command) => review::run(site, common, command).await,
        ForPeople::Audit(command) => audit::run(site, common.json, command).await,
        ForPeople::Token(command) => token::run(site, common, command).await,
        ForPeople::Webhook(command) => webhook::run(site, common, command).await,
        ForPeople::Migrate(options) => migrate::run(site, common, options).await,
        ForPeople::Backup { file } => backup::backup(site, common, &file).await,
        ForPeople::Restore { file, as_copy } => backup::restore(site, common, &file, as_copy).await,
    }
}

/// Opens the database for one command, which must end with [`close`].
async fn open(app: &App, common: &Common) -> Result<Site, ToolError> {
    let default_url = format!("http://{DEFAULT_ADDRESS}");
    let default_url = default_url.parse().map_err(startup_failed)?;
    let public_url = common.public_url.as_ref().unwrap_or(&default_url);
    app.open(common.database(), public_url, common).await
}

/// Sees the jobs that a command caused finished, whatever its outcome.
async fn close(site: &Site, outcome: Outcome) -> Outcome {
    if let Err(error) = site.engine.close().await {
        tracing::warn!("background work is left for the next process, since {error}");
    }
    outcome
}

/// Who to name in the audit log for administration, which anyone who can open the database may do.
async fn administrator(site: &Site, common: &Common) -> Result<Option<Person>, ToolError> {
    let person = site.engine.person(common.person()).await;
    if common.person().is_none() {
        return Ok(person.ok().filter(|only| only.is(Role::Admin)));
    }
    if person.is_err() && site.engine.people().await?.is_empty() {
        return Ok(None);
    }
    Ok(Some(person?))
}

fn read_stdin() -> Result<String, ToolError> {
    const LIMIT: u64 = 256 << 20;
    let cause = match io::read_to_string(io::stdin().take(LIMIT + 1)) {
        Ok(text) if text.len() as u64 <= LIMIT => return Ok(text),
        Ok(_) => "it is over 256 MB".to_owned(),
        Err(error) => error.to_string(),
    };
    let message = format!("Standard input cannot be read: {cause}.");
    Err(Fault::of(Code::ArgumentInvalid, message).into())
}

/// Resolves when the process is asked to stop.
async fn stop_signal() {
    #[cfg(unix)]
    if let Ok(mut terminate) =
        tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())
    {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = tokio::signal::ctrl_c() => {}
        }
        return;
    }
    tokio::signal::ctrl_c().await.ok();
}
