//! One file for each command. They only translate between the terminal and the engine.

pub mod agent;
pub mod audit;
mod backup;
pub mod call;
mod client_settings;
pub mod import;
mod mcp;
pub mod review;
mod review_text;
pub mod serve;
pub mod token;
pub mod user;
pub mod webhook;

use fluentcms_engine::{Person, Role};
use fluentcms_tools::{Code, Fault, ToolError};

use crate::app::{App, Site, startup_failed};
use crate::cli::{Cli, Command, Common, DEFAULT_ADDRESS, agent_key};
use crate::output::Outcome;

pub async fn run(app: &App, Cli { common, command }: Cli) -> Outcome {
    if agent_key().is_some()
        && !matches!(
            command,
            Command::Serve(_) | Command::Mcp | Command::Call(_) | Command::Import(_)
        )
    {
        let message = "This command is for people, and FLUENTCMS_AGENT_KEY is set. Agents propose; a person decides.";
        return Err(Fault::of(Code::PersonRequired, message).into());
    }
    match command {
        Command::Serve(options) => serve::run(app, &common, options).await,
        Command::Call(options) => call::run(app, &common, options).await,
        Command::Import(options) => import::run(app, &common, *options).await,
        Command::Token(command) => {
            on_site(app, &common, async |site| {
                token::run(site, &common, command).await
            })
            .await
        }
        Command::Webhook(command) => {
            on_site(app, &common, async |site| {
                webhook::run(site, &common, command).await
            })
            .await
        }
        Command::Backup { file } => {
            on_site(app, &common, async |site| {
                backup::backup(site, &common, &file).await
            })
            .await
        }
        Command::Restore { file } => {
            on_site(app, &common, async |site| {
                backup::restore(site, &file).await
            })
            .await
        }
        Command::Typescript => on_site(app, &common, typescript).await,
        Command::Mcp => on_site(app, &common, mcp::run).await,
        Command::User(command) => {
            on_site(app, &common, async |site| {
                user::run(site, &common, command).await
            })
            .await
        }
        Command::Agent(command) => {
            on_site(app, &common, async |site| {
                agent::run(site, &common, command).await
            })
            .await
        }
        Command::Review(command) => {
            on_site(app, &common, async |site| {
                review::run(site, &common, command).await
            })
            .await
        }
        Command::Audit(command) => {
            on_site(app, &common, async |site| {
                audit::run(site, common.json, command).await
            })
            .await
        }
    }
}

async fn typescript(site: &Site) -> Outcome {
    let types = fluentcms_delivery::typescript(&*site.engine.published().await?);
    Ok(crate::output::Output::new(
        serde_json::json!({"typescript": types}),
        types.trim_end(),
    ))
}

/// Opens the database for one command, and sees the jobs that it causes finished.
async fn on_site(
    app: &App,
    common: &Common,
    command: impl AsyncFnOnce(&Site) -> Outcome,
) -> Outcome {
    let default_url = format!("http://{DEFAULT_ADDRESS}")
        .parse()
        .map_err(startup_failed)?;
    let public_url = common.public_url.as_ref().unwrap_or(&default_url);
    let site = app.open(common.database(), public_url, common).await?;
    let outcome = command(&site).await;
    if let Err(error) = site.engine.close().await {
        tracing::warn!("background work is left for the next process, since {error}");
    }
    outcome
}

/// Who to name in the audit log for administration, which anyone who can open the database may do.
async fn administrator(site: &Site, common: &Common) -> Result<Option<Person>, ToolError> {
    match site.engine.person(common.person()).await {
        Err(_) if common.person().is_none() || site.engine.people().await?.is_empty() => Ok(None),
        Ok(only) if common.person().is_none() && !only.is(Role::Admin) => Ok(None),
        person => Ok(Some(person?)),
    }
}

fn read_stdin() -> Result<String, ToolError> {
    const LIMIT: u64 = 256 << 20;
    let unreadable = |cause: String| {
        Fault::of(
            Code::ArgumentInvalid,
            format!("Standard input cannot be read: {cause}."),
        )
    };
    let text = std::io::read_to_string(std::io::Read::take(std::io::stdin(), LIMIT + 1));
    let text = text.map_err(|error| unreadable(error.to_string()))?;
    if text.len() as u64 > LIMIT {
        Err(unreadable("it is over 256 MB".to_owned()).into())
    } else {
        Ok(text)
    }
}

/// Resolves when the process is asked to stop.
async fn stop_signal() {
    #[cfg(unix)]
    if let Ok(mut terminate) =
        tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())
    {
        tokio::select! { _ = terminate.recv() => return, _ = tokio::signal::ctrl_c() => return }
    }
    tokio::signal::ctrl_c().await.ok();
}
