//! What the program logs, on standard error.

use clap::{Args, ValueEnum};
use tracing::Level;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

#[derive(Args)]
pub struct LogOptions {
    /// How log lines are written
    #[arg(
        long,
        global = true,
        env = "FLUENTCMS_LOG_FORMAT",
        default_value = "text",
        value_name = "FORMAT"
    )]
    log_format: Format,
    /// error, warn, or info for a line on every request
    #[arg(
        long,
        global = true,
        env = "FLUENTCMS_LOG_LEVEL",
        default_value = "warn",
        value_name = "LEVEL"
    )]
    log_level: Level,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl LogOptions {
    pub fn start(&self) {
        // Below `warn`, libraries trace whole requests.
        let mut filter = Targets::new()
            .with_default(self.log_level.min(Level::WARN))
            .with_target("fluentcms", self.log_level);
        if self.log_level < Level::INFO {
            // It logs an error for each client that hangs up during a call.
            filter = filter.with_target("rmcp::service", LevelFilter::OFF);
        }
        let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
        let lines = match self.log_format {
            Format::Text => lines.boxed(),
            Format::Json => lines.json().flatten_event(true).boxed(),
        };
        tracing_subscriber::registry()
            .with(lines)
            .with(filter)
            .try_init()
            .ok();
    }
}
