use clap::Subcommand;
use fluentcms_engine::{NewPerson, Person, Role};
use serde_json::json;

use super::{administrator, read_stdin};
use crate::app::Site;
use crate::cli::Common;
use crate::output::{Outcome, Output, harmless};

#[derive(Subcommand)]
pub enum Command {
    /// Add a person; without a password, print a link by which they choose one
    Add {
        email: String,
        /// The name shown beside their decisions [default: the address]
        #[arg(long)]
        name: Option<String>,
        /// admin, reviewer or author
        #[arg(long, default_value = "admin")]
        role: Role,
        /// Read their password from standard input
        #[arg(long)]
        password_stdin: bool,
    },
    /// List the people
    List,
    /// Change a person's role
    Edit {
        email: String,
        /// admin, reviewer or author
        #[arg(long)]
        role: Role,
    },
    /// Sign a person out, and stop them from acting
    Disable { email: String },
    /// Let a disabled person back in
    Enable { email: String },
    /// Print a link by which a person chooses a new password
    Reset { email: String },
}

pub async fn run(site: &Site, common: &Common, command: Command) -> Outcome {
    let (engine, by) = (&site.engine, administrator(site, common).await?);
    let by = by.as_ref();
    let (user, needs_link) = match command {
        Command::List => {
            return Ok(Output::list(
                &engine.people().await?,
                ["EMAIL", "NAME", "ROLE"],
                |person| {
                    [
                        person.email.clone(),
                        person.name.clone(),
                        standing(person).to_owned(),
                    ]
                },
            ));
        }
        Command::Add {
            email,
            name,
            role,
            password_stdin,
        } => {
            let line = password_stdin.then(read_stdin).transpose()?;
            let password = line
                .as_deref()
                .map(|line| line.trim_end_matches(['\r', '\n']));
            (
                engine
                    .add_person(
                        by,
                        NewPerson {
                            email: &email,
                            name: name.as_deref(),
                            role,
                            password,
                        },
                    )
                    .await?,
                !password_stdin,
            )
        }
        Command::Edit { email, role } => (engine.set_role(by, &email, role).await?, false),
        Command::Disable { email } => (engine.set_disabled(by, &email, true).await?, false),
        Command::Enable { email } => (engine.set_disabled(by, &email, false).await?, false),
        Command::Reset { email } => (engine.person(Some(&email)).await?, true),
    };
    let link = if needs_link {
        Some(engine.password_link(by, &user.email).await?)
    } else {
        None
    };
    let advice = link
        .as_ref()
        .map(|link| format!(" They choose a password here, within 72 hours:\n  {link}"));
    let text = format!(
        "{}: {}.{}",
        harmless(&user.email),
        standing(&user),
        advice.unwrap_or_default()
    );
    Ok(Output::new(json!({"user": user, "link": link}), text))
}

fn standing(person: &Person) -> &'static str {
    if person.disabled_at.is_some() {
        "disabled"
    } else {
        person.role.name()
    }
}
