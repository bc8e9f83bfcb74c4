//! `request`: what people ask of agents.

use clap::Subcommand;
use fluentcms_core::fault::clip;
use fluentcms_engine::{Actor, NewRequest, Request, RequestQuery, RequestStatus};
use serde_json::json;

use crate::app::Site;
use crate::cli::Common;
use crate::output::{Outcome, Output, harmless, set_off, time};

#[derive(Subcommand)]
pub enum Command {
    /// Ask an agent for something
    Add {
        text: String,
        /// An item, such as entries/product/mug; give it once for each
        #[arg(long, value_name = "ITEM")]
        about: Vec<String>,
        /// A field of those items
        #[arg(long, requires = "about", value_name = "FIELD")]
        path: Option<String>,
        /// The locale that is meant
        #[arg(long, value_name = "CODE")]
        locale: Option<String>,
        /// The agent to ask [default: any connected assistant]
        #[arg(long = "for", value_name = "AGENT")]
        addressee: Option<String>,
        /// An open set of your own, for the agent to write in
        #[arg(long, value_name = "ID")]
        draft: Option<String>,
    },
    /// List the requests, newest first
    List {
        /// open, taken, done, declined or cancelled
        #[arg(long)]
        status: Option<RequestStatus>,
        /// The most requests to list
        #[arg(long, default_value_t = 50, value_name = "N")]
        limit: u32,
    },
    /// Show a request, with its answer
    Show { id: String },
    /// Take a request back; a set that was begun for it stays
    Cancel { id: String },
    /// Ask again, after a request was declined or cancelled
    Repeat { id: String },
}

pub async fn run(site: &Site, common: &Common, command: Command) -> Outcome {
    let engine = &site.engine;
    let person = engine.person(common.person()).await?;
    let request = match command {
        Command::Add {
            text,
            about,
            path,
            locale,
            addressee,
            draft,
        } => {
            let mut new = NewRequest::default();
            new.text = text;
            new.subject.about = about;
            new.subject.path = path;
            new.subject.locale = locale;
            new.addressee = addressee;
            new.draft = draft;
            engine.add_request(&person, new).await?
        }
        Command::List { status, limit } => {
            let mut query = RequestQuery::default();
            query.status = status;
            let actor = Actor::Person(person.into());
            let (requests, _) = engine.requests(&actor, &query, 0..limit as usize).await?;
            let headings = ["ID", "TIME", "STATUS", "ASKER", "AGENT", "TEXT"];
            return Ok(Output::list(&requests, headings, row));
        }
        Command::Show { id } => {
            let request = engine.request(&person, &id).await?;
            engine.mark_request_read(&person, &request).await?;
            request
        }
        Command::Cancel { id } => engine.cancel_request(&person, &id).await?,
        Command::Repeat { id } => engine.repeat_request(&person, &id).await?,
    };
    let text = format!("{}\n{}", describe(&request), request.url(engine));
    Ok(Output::new(json!({"request": request}), text))
}

fn agent_of(request: &Request) -> &str {
    let agent = request.taken_by.as_ref().or(request.addressee.as_ref());
    agent.map_or("any assistant", |agent| &agent.name)
}

fn row(request: &Request) -> [String; 6] {
    [
        request.id.clone(),
        time(request.created_at),
        request.status.name().to_owned(),
        request.asker.name.clone(),
        agent_of(request).to_owned(),
        clip(request.text.lines().next().unwrap_or_default(), 60),
    ]
}

fn describe(request: &Request) -> String {
    let mut text = format!(
        "Request {} is {}. {} asks {}:\n{}",
        request.id,
        request.status.name(),
        harmless(&request.asker.name),
        harmless(agent_of(request)),
        set_off(&request.text)
    );
    if !request.subject.about.is_empty() {
        text += &format!("\nAbout: {}", harmless(&request.subject.about.join(", ")));
    }
    if let Some(reply) = &request.reply {
        text += &format!("\nThe reply:\n{}", set_off(reply));
    }
    if let Some(id) = &request.change_set_id {
        text += &format!("\nSet: {id}");
    }
    text
}
