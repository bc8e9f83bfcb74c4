//! `translations`: their status, and XLIFF files.

mod export;
mod import;
mod overview;

use std::path::PathBuf;

use clap::{Args, Subcommand};
use fluentcms_core::entry::TranslationStatus;
use fluentcms_engine::TranslationQuery;
use serde_json::json;

use super::call::caller;
use super::import::reader;
use crate::app::Site;
use crate::cli::Common;
use crate::output::Outcome;

#[derive(Subcommand)]
pub enum Command {
    /// Count what is missing, outdated and current in each locale
    Status {
        /// Only this type's entries, or _media for files
        #[arg(long = "type", value_name = "SLUG")]
        slug: Option<String>,
    },
    /// List the fields that need translating
    List {
        #[command(flatten)]
        choice: Choice,
        /// How many to list at most
        #[arg(long, value_name = "N", default_value_t = 50)]
        limit: usize,
    },
    /// Write what needs translating to an XLIFF 2.0 file
    Export {
        /// The file to make, such as fr.xlf
        file: PathBuf,
        #[command(flatten)]
        choice: Choice,
    },
    /// Read a translated XLIFF 2 file into one set, and submit it
    Import(import::Options),
}

#[derive(Args)]
pub struct Choice {
    /// The locale to translate into
    #[arg(long, value_name = "CODE")]
    locale: String,
    /// Any of missing, outdated and current
    #[arg(long = "status", value_name = "STATUS,…", value_delimiter = ',')]
    #[arg(value_parser = status, default_value = "missing,outdated")]
    statuses: Vec<TranslationStatus>,
    /// Only this type's entries, or _media for files
    #[arg(long = "type", value_name = "SLUG")]
    slug: Option<String>,
}

impl Choice {
    fn query(&self) -> TranslationQuery {
        let mut query = TranslationQuery::default();
        query.statuses = self.statuses.clone();
        query.slug = self.slug.clone();
        query
    }
}

pub async fn run(site: &Site, common: &Common, command: Command) -> Outcome {
    let engine = &site.engine;
    let actor = caller(site, common).await?;
    engine.admit_call(&actor).await?;
    let outcome = match command {
        Command::Status { slug } => overview::status(engine, &actor, slug.as_deref()).await,
        Command::List { choice, limit } => overview::list(engine, &actor, &choice, limit).await,
        Command::Export { file, choice } => export::run(engine, &actor, &choice, &file).await,
        Command::Import(options) => import::run(engine, &actor, options).await,
    };
    if let Err(error) = &outcome {
        engine
            .note_refusal(&actor, "translations", &error.errors)
            .await;
    }
    outcome.map_err(|error| error.advised(reader(&actor)))
}

fn status(name: &str) -> Result<TranslationStatus, &'static str> {
    serde_json::from_value(json!(name.trim())).map_err(|_| "use missing, outdated or current")
}
