//! `user`: people, their roles and their areas.

use clap::{Args, Subcommand};
use fluentcms_engine::{AreaChoice, Engine, NewPerson, Pace, Person, Role, Topic};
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
        #[command(flatten)]
        area: AreaOptions,
    },
    /// List the people
    List,
    /// Change a person's role or area
    Edit {
        email: String,
        /// admin, reviewer or author
        #[arg(long, required_unless_present_any = ["types", "locales"])]
        role: Option<Role>,
        #[command(flatten)]
        area: AreaOptions,
    },
    /// Sign a person out, and stop them from acting
    Disable { email: String },
    /// Let a disabled person back in
    Enable { email: String },
    /// Print a link by which a person chooses a new password
    Reset { email: String },
    /// Show or choose how soon a person is told by mail
    Notify {
        email: String,
        /// at_once, daily or never
        pace: Option<Pace>,
        /// Any of review_needed, changes_requested, reply, published, missed, facts_stale and
        /// answered
        /// [default: all]
        #[arg(long, value_delimiter = ',', value_name = "TOPIC,…", requires = "pace")]
        about: Vec<Topic>,
        /// The time zone in which the daily mail is sent at 08:00, such as Europe/Paris
        #[arg(long)]
        zone: Option<String>,
    },
}

#[derive(Args)]
pub struct AreaOptions {
    /// They write and approve only these types, with media for files; '' for all
    #[arg(long, value_delimiter = ',', value_name = "TYPE,…")]
    types: Option<Vec<String>>,
    /// They write and approve only these locales; '' for all
    #[arg(long, value_delimiter = ',', value_name = "LOCALE,…")]
    locales: Option<Vec<String>>,
}

impl From<AreaOptions> for AreaChoice {
    fn from(options: AreaOptions) -> Self {
        Self::new(options.types, options.locales)
    }
}

pub async fn run(site: &Site, common: &Common, command: Command) -> Outcome {
    let engine = &site.engine;
    let by = administrator(site, common).await?;
    let by = by.as_ref();
    let user = match command {
        Command::List => {
            let people = engine.people().await?;
            return Ok(Output::list(
                &people,
                ["EMAIL", "NAME", "ROLE", "AREA"],
                row,
            ));
        }
        Command::Add {
            email,
            name,
            role,
            password_stdin,
            area,
        } => {
            let line = password_stdin.then(read_stdin).transpose()?;
            let new_person = NewPerson {
                email: &email,
                name: name.as_deref(),
                role,
                password: line
                    .as_deref()
                    .map(|line| line.trim_end_matches(['\r', '\n'])),
            };
            let user = engine.add_person_in(by, new_person, &area.into()).await?;
            if !password_stdin {
                return with_link(engine, by, &user).await;
            }
            user
        }
        Command::Edit { email, role, area } => {
            engine.edit_person(by, &email, role, &area.into()).await?
        }
        Command::Disable { email } => engine.set_disabled(by, &email, true).await?,
        Command::Enable { email } => engine.set_disabled(by, &email, false).await?,
        Command::Notify {
            email,
            pace,
            about,
            zone,
        } => {
            let user = engine.person(Some(&email)).await?;
            return notify(engine, by, &user, pace.map(|pace| (pace, about)), zone).await;
        }
        Command::Reset { email } => {
            let user = engine.person(Some(&email)).await?;
            return with_link(engine, by, &user).await;
        }
    };
    Ok(shown(&user, None))
}

async fn with_link(engine: &Engine, by: Option<&Person>, user: &Person) -> Outcome {
    let link = engine.invite(by, &user.email).await?;
    let mut output = shown(user, link.as_deref());
    if link.is_none() {
        let site = &engine.settings().public_url;
        output.text +=
            &format!(" The site requires single sign-on, which they use here:\n  {site}/sign-in");
    }
    if engine.sends_mail().await? {
        output.text += "\nA running server mails them a link too.";
    }
    Ok(output)
}

async fn notify(
    engine: &Engine,
    by: Option<&Person>,
    user: &Person,
    choice: Option<(Pace, Vec<Topic>)>,
    zone: Option<String>,
) -> Outcome {
    let mut choices = engine.notice_choices(user).await?;
    if let Some((pace, about)) = choice {
        for topic in Topic::ALL {
            if about.is_empty() || about.contains(topic) {
                choices.paces.insert(*topic, pace);
            }
        }
    }
    choices.zone = zone.unwrap_or(choices.zone);
    engine.choose_notices(by, user, &choices).await?;
    let mut lines = Vec::new();
    for topic in Topic::ALL {
        lines.push(format!(
            "{:<18} {}",
            topic.name(),
            choices.pace(*topic).name()
        ));
    }
    lines.push(format!(
        "The daily mail is sent at 08:00, {}.",
        choices.zone
    ));
    let json = json!({"user": user, "notifications": choices});
    Ok(Output::new(json, lines.join("\n")))
}

fn shown(user: &Person, link: Option<&str>) -> Output {
    let mut text = format!("{}: {}.", harmless(&user.email), standing(user));
    if !user.area.is_everywhere() {
        text += &format!(" Area: {}.", harmless(&user.area.to_string()));
    }
    if let Some(link) = link {
        text += &format!(" They choose a password here, within 72 hours:\n  {link}");
    }
    Output::new(json!({"user": user, "link": link}), text)
}

fn row(person: &Person) -> [String; 4] {
    [
        person.email.clone(),
        person.name.clone(),
        standing(person).to_owned(),
        person.area.to_string(),
    ]
}

fn standing(person: &Person) -> &'static str {
    if person.disabled_at.is_some() {
        "disabled"
    } else {
        person.role.name()
    }
}
