//! `call`: one tool, called from the shell.

use std::sync::Arc;

use clap::Args;
use fluentcms_tools::{Actor, Code, Fault, ToolError, ToolResult};
use serde_json::{Map, Value};
use url::Url;

use super::{close, open, read_stdin};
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
    /// Go through the server at this address instead of opening the database; needs
    /// FLUENTCMS_AGENT_KEY
    #[arg(long, value_parser = web_url)]
    url: Option<Url>,
}

impl Server {
    pub fn is_named(&self) -> bool {
        self.url.is_some()
    }

    pub fn connect(&self) -> Result<Option<Remote>, ToolError> {
        let Some(url) = &self.url else {
            return Ok(None);
        };
        let Some(key) = agent_key() else {
            let message = "--url is for agents: set FLUENTCMS_AGENT_KEY, or leave out --url.";
            return Err(Fault::of(Code::Usage, message).into());
        };
        Ok(Some(Remote::new(url, key)?))
    }
}

pub async fn run(app: &App, common: &Common, options: Options) -> Outcome {
    let arguments = json_object(&options.arguments)?.into();
    if let Some(remote) = options.server.connect()? {
        return remote.call(&options.tool, arguments).await.map(shown);
    }
    let site = open(app, common).await?;
    let result = call_here(&site, common, &options.tool, arguments).await;
    close(&site, result.map(shown)).await
}

async fn call_here(site: &Site, common: &Common, tool: &str, arguments: Value) -> ToolResult {
    let actor = caller(site, common).await?;
    site.toolbox.call(&actor, tool, arguments).await
}

fn shown(result: Value) -> Output {
    let text = pretty(&result);
    Output::new(result, text)
}

/// The agent whose key is set, or else the person who acts.
pub async fn caller(site: &Site, common: &Common) -> Result<Actor, ToolError> {
    if let Some(key) = agent_key() {
        return site.toolbox.authenticate(&key).await;
    }
    let person = site.engine.person(common.person()).await?;
    Ok(Actor::Person(Arc::new(person)))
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
