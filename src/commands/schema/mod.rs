//! The site's types, components, rules and settings as files. Everything goes through tools, so a
//! database and a server give the same result.

mod distinct;
mod earlier;
mod fields;
mod folder;
mod following;
mod item;
mod link;
mod live;
mod losses;
mod plan;
mod pull;
mod push;
mod reading;
mod report;
mod settings;
mod writes;

use std::path::PathBuf;

use clap::{Args, Subcommand};

use self::link::Link;
use self::reading::Parser;
use super::call::{Server, caller};
use super::{close, open};
use crate::app::{App, Site};
use crate::cli::Common;
use crate::output::Outcome;

#[derive(Subcommand)]
pub enum Command {
    /// Write the published types, components, rules and settings to a folder
    Pull(PullOptions),
    /// Propose how a folder differs from the site as one set, and submit it
    Push(PushOptions),
}

#[derive(Args)]
pub struct PullOptions {
    /// The folder, which is made if it is missing
    dir: PathBuf,
    /// Say which files would change, and write none
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    server: Server,
}

#[derive(Args)]
pub struct PushOptions {
    /// A folder as `schema pull` writes it
    dir: PathBuf,
    /// Also delete what the files lack, and a deleted type's entries
    #[arg(long)]
    delete: bool,
    /// Say what would change, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Why, for the reviewer [default: Push the schema from its files]
    #[arg(long, value_name = "TEXT")]
    rationale: Option<String>,
    #[command(flatten)]
    server: Server,
}

pub async fn run(app: &App, common: &Common, command: Command) -> Outcome {
    let server = match &command {
        Command::Pull(options) => &options.server,
        Command::Push(options) => &options.server,
    };
    if let Some(remote) = server.connect()? {
        return run_through(app, &Link::Remote(remote), &command).await;
    }
    let site = open(app, common).await?;
    let outcome = run_here(app, &site, common, &command).await;
    close(&site, outcome).await
}

async fn run_here(app: &App, site: &Site, common: &Common, command: &Command) -> Outcome {
    let actor = caller(site, common).await?;
    run_through(app, &Link::Here { site, actor }, command).await
}

async fn run_through(app: &App, link: &Link<'_>, command: &Command) -> Outcome {
    match command {
        Command::Pull(options) => pull::run(link, options).await,
        Command::Push(options) => {
            let parser = Parser {
                field_types: app.all_field_types()?,
                check_types: app.all_check_types()?,
            };
            push::run(link, &parser, options).await
        }
    }
}
