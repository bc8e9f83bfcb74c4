//! `serve`: starts the server.

use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use clap::builder::BoolishValueParser;
use fluentcms_engine::Engine;
use fluentcms_runner::Runner;
use fluentcms_tools::{Code, Fault};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};

use super::{sign_in, stop_signal};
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
    /// Ask every reader of the delivery API for a token
    #[arg(long, env = "FLUENTCMS_PRIVATE", value_parser = BoolishValueParser::new())]
    private: bool,
    /// The memory for remembered replies; by default it follows the site's size
    #[arg(long, env = "FLUENTCMS_CACHE_MB", value_name = "MEGABYTES")]
    cache_mb: Option<u32>,
    /// How long the logs of tool calls, runs and webhook deliveries are kept; 0 for ever
    #[arg(
        long,
        env = "FLUENTCMS_KEEP_CALLS_DAYS",
        default_value_t = 90,
        value_name = "DAYS"
    )]
    keep_calls_days: u32,
    /// The quiet after which notifications are sent, as one message
    #[arg(
        long,
        env = "FLUENTCMS_NOTIFY_AFTER",
        default_value_t = 10,
        value_name = "SECONDS"
    )]
    notify_after: u16,
}

pub async fn run(app: &App, common: &Common, options: Options) -> Outcome {
    let listener = listen(&options.listen).await?;
    let address = format!("http://{}", listener.local_addr().map_err(startup_failed)?);
    let public_url = match &common.public_url {
        Some(url) => url.clone(),
        None => address.parse().map_err(startup_failed)?,
    };
    let database = if options.demo && common.database.is_none() {
        demo::DATABASE
    } else {
        common.database()
    };
    let site = app.open(database, &public_url, common).await?;
    let advice = if options.demo {
        demo::prepare(&site, database).await?
    } else {
        first_steps(&site.engine, &common.invocation()).await?
    };
    let pause = Duration::from_secs(options.notify_after.into());
    site.engine.open_post(pause).await?;
    let cache_bytes = options.cache_mb.map(|size| u64::from(size) * 1_000_000);
    let router = server::router(&site, &public_url, options.private, cache_bytes).await?;
    if common.json {
        say(&json!({"listening": address, "advice": advice}).to_string());
    } else {
        say(&format!("Listening on {address}\n{advice}"));
    }

    let engine = site.engine.clone();
    let runner = Arc::new(Runner::new(site.toolbox.clone()));
    let background = tokio::spawn(async move {
        tokio::join!(
            engine.work(),
            engine.send_notices(),
            engine.run_agents(runner),
            engine.follow(),
            engine.keep_search_ready(),
            forget_old_calls(&engine, options.keep_calls_days)
        )
    });
    server::serve(listener, router, stop_signal(), GRACE).await;
    timeout(GRACE, site.engine.finish_own_jobs()).await.ok();
    background.abort();
    timeout(GRACE, site.engine.close()).await.ok();
    Ok(Output::default())
}

async fn listen(address: &str) -> Result<TcpListener, Fault> {
    TcpListener::bind(address).await.map_err(|error| {
        let message = format!("Cannot listen on {address}: {error}. Choose another --listen.");
        Fault::of(Code::StartupFailed, message)
    })
}

async fn forget_old_calls(engine: &Engine, days: u32) {
    if days == 0 {
        return;
    }
    loop {
        if let Err(error) = engine.forget_calls(days).await {
            tracing::warn!("old tool calls are kept for now, since {error}");
        }
        sleep(Duration::from_secs(60 * 60)).await;
    }
}

async fn first_steps(engine: &Engine, run: &str) -> fluentcms_engine::Result<String> {
    let public_url = &engine.settings().public_url;
    let desk = match engine.setup_link().await? {
        Some(link) => format!("Set up the desk, within 30 minutes:  {link}"),
        None => format!("The desk is at {public_url}/"),
    };
    let mut advice = format!("Agents connect to {public_url}/mcp\n{desk}");
    if engine.agents().await?.is_empty() {
        advice += &format!("\nAdd an agent:  {run} agent add NAME");
    }
    if let Some(warning) = sign_in::warning(engine, run).await? {
        advice += &format!("\n{warning}");
    }
    Ok(advice)
}
