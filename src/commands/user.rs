use clap::Subcommand;
use serde_json::json;

use super::{administrator, read_stdin};
use crate::app::Site;
use crate::cli::Common;
use crate::output::{Outcome, Output, harmless};

#[derive(Subcommand)]
pub enum Command {
    /// Add a person
    Add {
        email: String,
        /// The name shown beside their decisions [default: the address]
        #[arg(long)]
        name: Option<String>,
        /// Read their password from standard input
        #[arg(long)]
        password_stdin: bool,
    },
    /// List the people
    List,
}

pub async fn run(site: &Site, common: &Common, command: Command) -> Outcome {
    match command {
        Command::Add { email, name, password_stdin } => {
            let password = password_stdin.then(read_stdin).transpose()?;
            let password = password.map(|line| line.trim_end_matches(['\r', '\n']).to_owned());
            let by = administrator(site, common).await?;
            let user = site.engine.add_person(by.as_ref(), &email, name.as_deref(), password).await?;
            Ok(Output::new(json!({"user": user}), format!("Added {} as {}.", harmless(&user.email), user.role)))
        }
        Command::List => Ok(Output::list(&site.engine.people().await?, ["EMAIL", "NAME", "ROLE"], |person| {
            [&person.email, &person.name, &person.role].map(String::clone)
        })),
    }
}
