//! `token`: what front ends read with.

use clap::Subcommand;
use fluentcms_engine::Token;
use serde_json::json;

use super::administrator;
use crate::app::Site;
use crate::cli::Common;
use crate::output::{BOLD, Outcome, Output, harmless, time};

#[derive(Subcommand)]
pub enum Command {
    /// Add a token for a front end, and print it once
    Add {
        name: String,
        /// It also reads any undecided set, with ?change_set=ID
        #[arg(long)]
        preview: bool,
    },
    /// List the tokens
    List,
    /// Stop a token from working, in running servers too
    Revoke { name: String },
}

pub async fn run(site: &Site, common: &Common, command: Command) -> Outcome {
    let engine = &site.engine;
    let by = administrator(site, common).await?;
    match command {
        Command::Add { name, preview } => {
            let (token, secret) = engine.add_token(by.as_ref(), &name, preview).await?;
            let json = json!({"token": secret, "name": token.name, "preview": token.preview});
            let text = format!(
                "Send this as `Authorization: Bearer TOKEN`. It is shown only now:\n\n  \
                 {BOLD}{secret}{BOLD:#}"
            );
            Ok(Output::new(json, text))
        }
        Command::List => {
            let tokens = engine.tokens().await?;
            Ok(Output::list(&tokens, ["NAME", "READS", "ADDED"], row))
        }
        Command::Revoke { name } => {
            let token = engine.revoke_token(by.as_ref(), &name).await?;
            let text = format!("The token {} no longer works.", harmless(&token.name));
            Ok(Output::new(json!({"revoked": token}), text))
        }
    }
}

fn row(token: &Token) -> [String; 3] {
    let reads = if token.preview {
        "previews too"
    } else {
        "published"
    };
    [token.name.clone(), reads.to_owned(), time(token.created_at)]
}
