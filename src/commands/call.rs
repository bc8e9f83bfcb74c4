use std::sync::Arc;

use clap::Args;
use fluentcms_tools::{Actor, Code, Fault, ToolError};
use serde_json::{Map, Value};
use url::Url;

use super::{on_site, read_stdin};
use crate::app::{App, Site};
use crate::cli::{Common, agent_key, web_url};
use crate::output::{Outcome, Output, pretty};
use crate::remote::Remote;

#[derive(Args)]
pub struct Options {
    /// The tool's name, such as list_content_types
    tool: String,
    /// Its arguments as a JSON object, or - to read them from standard input
    #[arg(value_name = "JSON", default_value = "{}")]
    arguments: String,
    #[command(flatten)]
    server: Server,
}

#[derive(Args)]
pub struct Server {
    /// Go through the server at this address instead of opening the database; needs FLUENTCMS_AGENT_KEY
    #[arg(long, value_parser = web_url)]
    url: Option<Url>,
}

impl Server {
    pub fn connect(&self) -> Result<Option<Remote>, ToolError> {
        let needs_key = || {
            Fault::of(
                Code::Usage,
                "--url is for agents: set FLUENTCMS_AGENT_KEY, or leave out --url.",
            )
        };
        self.url
            .as_ref()
            .map(|url| Remote::new(url, agent_key().ok_or_else(needs_key)?))
            .transpose()
    }
}

pub async fn run(app: &App, common: &Common, options: Options) -> Outcome {
    let arguments = json_object(&options.arguments)?.into();
    let shown = |result: Value| Output::new(result.clone(), pretty(&result));
    match options.server.connect()? {
        Some(remote) => remote.call(&options.tool, arguments).await.map(shown),
        None => {
            let call = async |site: &Site| {
                site.toolbox
                    .call(&caller(site, common).await?, &options.tool, arguments)
                    .await
                    .map(shown)
            };
            on_site(app, common, call).await
        }
    }
}

/// The agent whose key is set, or else the person who acts.
pub async fn caller(site: &Site, common: &Common) -> Result<Actor, ToolError> {
    match agent_key() {
        Some(key) => site.toolbox.authenticate(&key).await,
        None => Ok(Actor::Person(Arc::new(
            site.engine.person(common.person()).await?,
        ))),
    }
}

/// A JSON object given on the command line or, for `-`, on standard input.
pub fn json_object(given: &str) -> Result<Map<String, Value>, ToolError> {
    let text = if given == "-" {
        read_stdin()?
    } else {
        given.to_owned()
    };
    serde_json::from_str(&text)
        .map_err(|error| Fault::of(Code::Usage, format!("Give a JSON object: {error}.")).into())
}
