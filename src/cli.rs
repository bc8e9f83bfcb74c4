//! The command line's grammar. Each command's own options stand beside its code, in `commands`.

use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use url::Url;

use crate::commands::{
    agent, audit, call, connection, import, media, migrate, request, review, schema, serve,
    sign_in, task, token, translations, typescript, user, webhook,
};
use crate::logging::LogOptions;
use crate::mail_options::MailOptions;
use crate::model_options::ModelOptions;
use crate::outbound_options::OutboundOptions;
use crate::sso_options::SsoOptions;

pub const DEFAULT_DATABASE: &str = "sqlite://fluentcms-data/site.db";
pub const DEFAULT_ADDRESS: &str = "127.0.0.1:8420";

/// A headless CMS that AI agents operate over MCP and people govern.
#[derive(Parser)]
#[command(
    name = "fluentcms",
    version,
    after_help = "Exit status: 0 done, 1 refused, 2 wrong usage."
)]
pub struct Cli {
    #[command(flatten)]
    pub common: Common,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Common {
    /// sqlite://PATH or postgres://…, created and migrated on first use [default:
    /// sqlite://fluentcms-data/site.db]
    #[arg(
        long,
        global = true,
        env = "FLUENTCMS_DATABASE",
        hide_env_values = true,
        value_name = "URL"
    )]
    pub database: Option<String>,
    /// Print one JSON value
    #[arg(long, global = true)]
    pub json: bool,
    /// The person who acts; not needed while the site has only one
    #[arg(long = "as", global = true, env = "FLUENTCMS_AS", value_name = "EMAIL")]
    pub person: Option<String>,
    /// Where people and agents reach the server [default: its listening address]
    #[arg(long, global = true, env = "FLUENTCMS_PUBLIC_URL", value_name = "URL")]
    #[arg(value_parser = site_url)]
    pub public_url: Option<Url>,
    /// Where media files are kept: a folder, or s3://BUCKET/PREFIX [default: media, beside the
    /// SQLite file]
    #[arg(long, global = true, env = "FLUENTCMS_MEDIA", value_name = "PLACE")]
    media: Option<String>,
    #[command(flatten)]
    pub log: LogOptions,
    #[command(flatten)]
    pub model: ModelOptions,
    #[command(flatten)]
    pub outbound: OutboundOptions,
    #[command(flatten)]
    pub mail: MailOptions,
    #[command(flatten)]
    pub sso: SsoOptions,
}

impl Common {
    pub fn database(&self) -> &str {
        self.database
            .as_deref()
            .filter(|url| !url.is_empty())
            .unwrap_or(DEFAULT_DATABASE)
    }

    pub fn media(&self, database: &str) -> String {
        match &self.media {
            Some(place) if !place.is_empty() => place.clone(),
            _ => default_media(database),
        }
    }

    /// The start of a command that a hint suggests, such that pasting it reaches this same site.
    pub fn invocation(&self) -> String {
        let mut command = invocation(self.database(), &self.media(self.database()));
        let implied = variable("FLUENTCMS_PUBLIC_URL").and_then(|url| Url::parse(&url).ok());
        if let Some(url) = &self.public_url
            && self.public_url != implied
        {
            let url = url.as_str().trim_end_matches('/');
            command += &format!(" --public-url {}", quoted(url));
        }
        command
    }

    pub fn person(&self) -> Option<&str> {
        self.person.as_deref().filter(|email| !email.is_empty())
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve MCP at /mcp and the delivery API, and do background work
    Serve(serve::Options),
    /// Serve MCP on standard input and output, as the agent whose key is in FLUENTCMS_AGENT_KEY
    Mcp,
    /// Call any tool, as a person or as the agent whose key is in FLUENTCMS_AGENT_KEY
    Call(call::Options),
    /// Import a file or a folder of Markdown into one set, and submit it
    Import(Box<import::Options>),
    /// Import media files
    #[command(subcommand)]
    Media(media::Command),
    /// See what needs translating, and exchange it with an agency as XLIFF
    #[command(subcommand)]
    Translations(translations::Command),
    /// Keep the types, components, rules and settings in files
    #[command(subcommand)]
    Schema(schema::Command),
    /// Print TypeScript types for the published schema, and a client
    Typescript(typescript::Options),
    #[command(flatten)]
    ForPeople(ForPeople),
}

// Commands that are refused while an agent's key is set.
#[derive(Subcommand)]
pub enum ForPeople {
    /// Manage people
    #[command(subcommand)]
    User(user::Command),
    /// Manage single sign-on and second factors
    #[command(subcommand)]
    SignIn(sign_in::Command),
    /// Manage agents and their keys
    #[command(subcommand)]
    Agent(agent::Command),
    /// Manage the assistants that people connect, and who may
    #[command(subcommand)]
    Connection(connection::Command),
    /// Ask an agent for something, and follow it
    #[command(subcommand)]
    Request(request::Command),
    /// Manage the work that built-in agents repeat, and their runs
    #[command(subcommand)]
    Task(Box<task::Command>),
    /// Read change sets and decide on them
    #[command(subcommand)]
    Review(review::Command),
    /// Read the audit log and the tool call log
    #[command(subcommand)]
    Audit(audit::Command),
    /// Manage the tokens with which front ends read
    #[command(subcommand)]
    Token(token::Command),
    /// Manage webhooks
    #[command(subcommand)]
    Webhook(webhook::Command),
    /// Move in from a WordPress, Contentful or Strapi export, as one set
    Migrate(migrate::Options),
    /// Write the whole site to one file; servers may keep running
    Backup { file: PathBuf },
    /// Fill an empty database from a backup
    Restore {
        file: PathBuf,
        /// Make a staging site, with no keys, sessions, webhooks or mail
        #[arg(long)]
        as_copy: bool,
    },
}

impl Cli {
    /// Reads the process's arguments. `--model` is global, but typed after `task add` or
    /// `task edit` it can only be meant for the task.
    pub fn read() -> Result<Self, clap::Error> {
        let matches = Self::command().try_get_matches()?;
        let mut cli = Self::from_arg_matches(&matches)?;
        if matches.value_source("model") == Some(ValueSource::CommandLine)
            && let Command::ForPeople(ForPeople::Task(command)) = &mut cli.command
            && let Some(model) = command.model_mut()
        {
            let typed = cli.common.model.take_name();
            *model = model.take().or(typed);
        }
        Ok(cli)
    }
}

/// The program, with the flags for whichever of these its environment does not imply.
pub fn invocation(database: &str, media: &str) -> String {
    let program = std::env::args_os().next().unwrap_or_default();
    let mut command = quoted(&program.to_string_lossy());
    if database != variable("FLUENTCMS_DATABASE").unwrap_or(DEFAULT_DATABASE.to_owned()) {
        if database.starts_with("sqlite://") {
            command += &format!(" --database {}", quoted(database));
        } else {
            // It may hold a password.
            command += " --database POSTGRES_URL";
        }
    }
    if media != variable("FLUENTCMS_MEDIA").unwrap_or(default_media(database)) {
        command += &format!(" --media {}", quoted(media));
    }
    command
}

fn default_media(database: &str) -> String {
    let file = database.strip_prefix("sqlite://");
    let file = Path::new(file.unwrap_or("fluentcms-data/site.db"));
    file.with_file_name("media").display().to_string()
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).map(String::from).unwrap_or_default()
}

/// One that is empty counts as unset.
fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
    Some(value.to_string_lossy().into_owned())
}

/// A time without an offset is in UTC.
pub fn moment(text: &str) -> Result<Timestamp, &'static str> {
    if let Ok(timestamp) = text.parse() {
        return Ok(timestamp);
    }
    text.parse()
        .and_then(|time| TimeZone::UTC.to_timestamp(time))
        .map_err(|_| "give a date such as 2030-01-31, or a time such as 2030-01-31T09:00:00Z")
}

pub fn web_url(text: &str) -> Result<Url, &'static str> {
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => Err("give an address that starts with http:// or https://"),
    }
}

/// Links are made by adding a path to it, and the desk's own links start at the root.
fn site_url(text: &str) -> Result<Url, String> {
    let url = web_url(text)?;
    let cause = if !url.username().is_empty() || url.password().is_some() {
        "its name and password would be in every link"
    } else if url.path() != "/" {
        "the site needs a host of its own, and cannot be served under a path"
    } else if url.query().is_some() || url.fragment().is_some() {
        "no link can be made from an address with a query or a fragment"
    } else {
        return Ok(url);
    };
    let origin = url.origin().ascii_serialization();
    Err(format!("{cause}; give an address such as {origin}"))
}

/// It has no flag, since a command's arguments are visible to other users of the machine.
pub fn agent_key() -> Option<String> {
    variable("FLUENTCMS_AGENT_KEY")
}
