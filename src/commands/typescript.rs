//! Prints TypeScript for the published schema, from the database or from a server.

use std::time::Duration;

use clap::Args;
use fluentcms_delivery::{TYPESCRIPT_HEADING, typescript, typescript_client};
use fluentcms_tools::{Code, Fault, ToolError};
use serde_json::json;
use url::Url;

use super::{close, open, refuse_agents};
use crate::app::{App, Site};
use crate::cli::{Common, web_url};
use crate::output::{Outcome, Output};
use crate::remote::{faults_in, unreachable_server};

#[derive(Args)]
pub struct Options {
    /// Add a typed client
    #[arg(long)]
    client: bool,
    /// Ask the server at this address instead of opening the database
    #[arg(long, value_parser = web_url)]
    url: Option<Url>,
    /// With --url, a token from `token add`, which a private site asks for
    #[arg(long, env = "FLUENTCMS_TOKEN", hide_env_values = true)]
    token: Option<String>,
}

pub async fn run(app: &App, common: &Common, options: Options) -> Outcome {
    if let Some(url) = &options.url {
        return Ok(output(&download(url, &options).await?));
    }
    refuse_agents()?;
    let site = open(app, common).await?;
    let outcome = generate(&site, &options).await;
    close(&site, outcome).await
}

async fn generate(site: &Site, options: &Options) -> Outcome {
    let published = site.engine.published().await?;
    if options.client {
        return Ok(output(&typescript_client(&published)));
    }
    Ok(output(&typescript(&published)))
}

fn output(code: &str) -> Output {
    Output::new(json!({"typescript": code}), code.trim_end())
}

async fn download(server: &Url, options: &Options) -> Result<String, ToolError> {
    let file = if options.client { "client" } else { "types" };
    // A site cannot be served under a path, so the address of any of its pages will do.
    let origin = server.origin().ascii_serialization();
    let address = format!("{origin}/api/v1/{file}.ts");
    let unreachable = |error| unreachable_server(&address, &error);
    let client = reqwest::Client::builder()
        .connect_timeout(Duration::from_secs(10))
        .timeout(Duration::from_secs(60))
        .build();
    let mut request = client.map_err(unreachable)?.get(&address);
    let token = options.token.as_deref().unwrap_or_default().trim();
    if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        let message = "The token has a space or another character that none has. Copy it again.";
        return Err(Fault::of(Code::TokenNotAccepted, message).into());
    }
    if !token.is_empty() {
        request = request.bearer_auth(token);
    }
    let response = request.send().await.map_err(unreachable)?;
    let status = response.status();
    let text = response.text().await.map_err(unreachable)?;
    if status.is_success() && text.starts_with(TYPESCRIPT_HEADING) {
        return Ok(text);
    }

    let faults = faults_in(&serde_json::from_str(&text).unwrap_or_default()).unwrap_or_default();
    let has = |code| faults.iter().any(|fault| fault.is(code));
    if has(Code::TokenRequired) {
        let message = "This site is private. Set FLUENTCMS_TOKEN, or --token, to a token from \
                       `fluentcms token add NAME`.";
        return Err(Fault::of(Code::TokenRequired, message).into());
    }
    if faults.is_empty() || has(Code::RouteNotFound) {
        let message = format!(
            "{address} answered {status}, with no TypeScript. Check that --url names a server of \
             release 0.2 or later."
        );
        return Err(Fault::of(Code::ServerRefused, message).into());
    }
    Err(faults.into())
}
