use std::time::Duration;

use clap::Args;
use fluentcms_tools::Fault;
use serde_json::json;
use tokio::net::TcpListener;

use super::stop_signal;
use crate::app::{App, startup_failed};
use crate::cli::{Common, DEFAULT_ADDRESS};
use crate::output::{Outcome, Output, say};
use crate::{demo, server};

/// How long requests in flight, and then jobs, may take to finish once the server is asked to stop.
const GRACE: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct Options {
    /// The address and port to listen on
    #[arg(long, env = "FLUENTCMS_LISTEN", default_value = DEFAULT_ADDRESS, value_name = "ADDRESS")]
    listen: String,
    /// Start with a small shop and a set that waits for review, in fluentcms-data/demo.db
    #[arg(long)]
    demo: bool,
}

pub async fn run(app: &App, common: &Common, options: Options) -> Outcome {
    let listener = TcpListener::bind(&options.listen).await.map_err(|error| {
        Fault::new("startup_failed", format!("Cannot listen on {}: {error}. Choose another --listen.", options.listen))
    })?;
    let address = format!("http://{}", listener.local_addr().map_err(startup_failed)?);
    let public_url = common.public_url.clone().map_or_else(|| address.parse(), Ok).map_err(startup_failed)?;
    let database = if options.demo && common.database.is_none() { demo::DATABASE } else { common.database() };
    let site = app.open(database, &public_url, common.model.model()?).await?;
    let advice = if options.demo {
        demo::prepare(&site, database).await?
    } else {
        first_steps(&site.engine, &common.invocation()).await?
    };
    let router = server::router(&site, &public_url).await?;
    say(&if common.json {
        json!({"listening": address}).to_string()
    } else {
        format!("Listening on {address}\n{advice}")
    });

    let engine = site.engine.clone();
    let background = tokio::spawn(async move { tokio::join!(engine.work(), engine.follow()) });
    let serving = axum::serve(listener, router).with_graceful_shutdown(stop_signal());
    tokio::select! {
        served = serving => served.map_err(startup_failed)?,
        () = async { stop_signal().await; tokio::time::sleep(GRACE).await } => {}
    }
    tokio::time::timeout(GRACE, site.engine.finish_own_jobs()).await.ok();
    background.abort();
    tokio::time::timeout(GRACE, site.engine.close()).await.ok();
    Ok(Output::default())
}

async fn first_steps(engine: &fluentcms_engine::Engine, run: &str) -> fluentcms_engine::Result<String> {
    let mut advice = format!("Agents connect to {}/mcp", engine.settings().public_url);
    if engine.people().await?.is_empty() {
        advice += &format!("\nAdd yourself:  {run} user add you@example.com");
    }
    if engine.agents().await?.is_empty() {
        advice += &format!("\nAdd an agent:  {run} agent add NAME");
    }
    Ok(advice)
}
