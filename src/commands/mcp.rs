//! `mcp`: the tools on standard input and output.

use fluentcms_tools::{Code, Fault};

use super::stop_signal;
use crate::app::{Site, startup_failed};
use crate::cli::agent_key;
use crate::output::{Outcome, Output};

pub async fn run(site: &Site) -> Outcome {
    let Some(key) = agent_key() else {
        let message = "Set FLUENTCMS_AGENT_KEY to a key from `fluentcms agent add`.";
        return Err(Fault::of(Code::KeyNotAccepted, message).into());
    };
    site.toolbox.authenticate(&key).await?;
    let engine = site.engine.clone();
    let worker = tokio::spawn(async move { engine.work().await });
    let serving = fluentcms_mcp::serve_stdio(site.toolbox.clone(), key);
    tokio::select! {
        served = serving => served.map_err(startup_failed)?,
        () = stop_signal() => {}
    }
    site.engine.finish_own_jobs().await?;
    worker.abort();
    Ok(Output::default())
}
